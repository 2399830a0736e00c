// How the vendors' libraries name the type of an element.
#pragma once

#include <crosslane/data_types.h>

typedef enum hipDataType { __XL_DATA_TYPES(HIP) } hipDataType;
