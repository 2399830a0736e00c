"""Print the name of the extra in pyproject.toml whose CuPy and NVRTC suit the installed NVIDIA driver."""

import ctypes
import sys

OLDEST, NEWEST = 12, 13  # a newer driver runs what these compile


def main() -> None:
    version = ctypes.c_int()
    try:
        ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    except OSError as error:
        sys.exit(f"This needs an NVIDIA card and its driver: {error}")
    major = version.value // 1000
    if major < OLDEST:
        sys.exit(f"The driver is for CUDA {major}, and CuPy needs one for CUDA {OLDEST} or later")
    print(f"bench-cuda{min(major, NEWEST)}")


if __name__ == "__main__":
    main()
