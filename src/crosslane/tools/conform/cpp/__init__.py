"""The part for CUDA and HIP. `table.h` is the kernels' side of a table."""

from crosslane.tools.conform.cpp import blocks, control, warps

_MODULES = (blocks, control, warps)
GROUPS = [module.group for module in _MODULES]
