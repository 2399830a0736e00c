"""What the compiler and the runtime agree on: signatures, layouts, executables and launch descriptors.

Everything here is plain, immutable data that converts to and from JSON values. Nothing here knows the IR. The C
headers are what a built program and the installed crosslane agree on.
"""
