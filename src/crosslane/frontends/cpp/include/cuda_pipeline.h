// Only the primitives: the classes are in <cuda/pipeline>.
#pragma once

#include <cuda_pipeline_primitives.h>
