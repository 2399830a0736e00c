// Half precision, which HIP spells as CUDA does.
#pragma once

#include <hip/hip_runtime.h>
#include <cuda_fp16.h>
