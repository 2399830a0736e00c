// Complex numbers.
#pragma once

#include <vector_types.h>

#include "crosslane/complex.h"

__XL_COMPLEX(cu)
