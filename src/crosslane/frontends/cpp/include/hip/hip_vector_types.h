// HIP's vectors, with their constructors and operators.
#pragma once
#pragma GCC system_header

#include "../crosslane/qualifiers.h"

#if !defined(__XL_KERNEL_LANGUAGE) && !defined(__CROSSLANE_HIP__)
#define __CROSSLANE_HIP__ 1
#endif

#ifdef __cplusplus
extern "C++" {
#include "../crosslane/vectors.h"
#include "../crosslane/vector_operators.h"
}
#else
#include "../crosslane/vectors.h"
#endif
