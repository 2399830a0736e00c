#pragma once

#include "../core/core.h"

namespace stand_in {

constexpr int DEFAULT_SHARED_BYTES = 48 << 10;  // a kernel must opt in for more

int driver_version();
int capability(const Card&);
Module load_ptx(const char* text);

}  // namespace stand_in
