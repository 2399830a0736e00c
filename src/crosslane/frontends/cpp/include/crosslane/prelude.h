// What a source sees before its first line: the kernel language, and the runtime API under its language's names.
#pragma once

#ifndef __CUDA_ARCH__
#define __XL_HOST_PASS 1
#endif

#include "qualifiers.h"

// The standard library brings the global functions into std:: as it finds them, so the device's come first.
#include "c_library.h"
#include "min_max.h"
#include "crosslane/math.h"

// What the vendors' runtime headers include, and programs therefore take for granted.
#include <cctype>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>
// These two bring the overloads out of std::. Without them, abs(0.5f) on the host would be the C function of an int.
#include <math.h>
#include <stdlib.h>

#include "host_math.h"
#include "allocation.h"
#include "vectors.h"
#include "threads.h"
#include "atomics.h"
#include "warp.h"
#include "integer.h"
#include "packed_integer.h"
#include "fused_min_max.h"
#include "access.h"
#include "textures.h"
#include "launch.h"
#include "repairs.h"

#undef __CUDA__
#undef __NVPTX__
#undef __PTX__

#ifdef __CROSSLANE_HIP__
#undef __CUDA_ARCH__
#define __HIP__ 1
#include <hip/hip_runtime.h>
#else
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 4
#define __CUDACC_VER_BUILD__ 0
#define __CUDA_ARCH_LIST__ 800
#define __NVCC_DIAG_PRAGMA_SUPPORT__ 1
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#include <cuda_runtime.h>
#endif
