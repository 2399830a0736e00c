// How the vendors' libraries name the type of an element.
#pragma once

#include "crosslane/data_types.h"

typedef enum cudaDataType_t { __XL_DATA_TYPES(CUDA) } cudaDataType, cudaDataType_t;
