"""A folder that build systems take for an installed CUDA toolkit and ROCm at once.

Its compilers are `crosslane cc`. Its headers only include ours, so a build that names the folder with `-I` reads the
same files as one that does not. Nothing outside the folder is touched, and in it only what its manifest lists.
"""
