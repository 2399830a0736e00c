#pragma once

#include "../core/core.h"

namespace stand_in {

Module load_code_object(const char* image);

}  // namespace stand_in
