// What comes with NVIDIA's CUB and cooperative groups. It is read only for a source that fails without.
#pragma once

#include <cuda/atomic>
#include <cuda/functional>
#include <cuda/std/limits>
