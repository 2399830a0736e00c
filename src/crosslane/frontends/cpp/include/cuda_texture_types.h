// All that this name stands for is in the runtime header.
#include <cuda_runtime.h>
