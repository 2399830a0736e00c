# Read this file with `.` to make builds in this shell use crosslane, whatever else is installed.
CUDA_HOME=@prefix@
export CUDA_HOME CUDA_PATH="$CUDA_HOME" ROCM_PATH="$CUDA_HOME" HIP_PATH="$CUDA_HOME"
export CUDACXX="$CUDA_HOME/bin/nvcc" HIPCXX="$CUDA_HOME/llvm/bin/clang++"
export PATH="$CUDA_HOME/bin:$PATH" CMAKE_PREFIX_PATH="$CUDA_HOME${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
