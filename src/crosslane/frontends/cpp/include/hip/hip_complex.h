// Complex numbers.
#pragma once

#include <hip/hip_runtime.h>
#include <crosslane/complex.h>

__XL_COMPLEX(hip)
