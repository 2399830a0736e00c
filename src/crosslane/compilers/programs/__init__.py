"""Whole HIP and CUDA programs: from a compiler's command line to an executable, and serving it when it runs.

- A `Job` is what a command line asks for, in no vendor's spelling. Only `flags.py` knows those.
- An object holds its host code and an image of its device code, which depends on no device.
- An executable holds the host API, and gets all else from the crosslane that is installed when it starts. Images and
  `abi/driver.h` are therefore stored formats: what one release wrote, every later one must take.
"""
