"""CUDA and HIP: Clang turns the source into LLVM IR, against the headers in `include/`, and the importer takes that.

Both languages are one dialect to Clang; the headers tell them apart. What C++ cannot express, a header declares as a
function whose assembler label names an IR operation: `asm("xl:gpu.barrier")`.

- `include/crosslane/prelude.h` is precompiled once for each language and standard, before the user's macros exist.
  Every other header is read after them, and so spells its own names with two underscores.
- `layers.py` precompiles the costly headers that a source opens with, where that cannot change what it means.
- A source may include a library that is not here. For kernels alone, `host_code.py` leaves out the host code. In a
  whole program, whatever needs the library calls an undefined `xl:unsupported:` symbol, so that the linker decides
  whether it is reached: `absent/` declares the common names so, `missing_libraries.py` does it to a function that uses
  any other, and `refused_kernels.py` to the launch of a kernel.
- No repair of the source moves a line, and every diagnostic points into a file of the user's.
"""

from crosslane.frontends.cpp.translation import translate_cuda, translate_hip

__all__ = ["translate_cuda", "translate_hip"]
