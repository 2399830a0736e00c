// All that this name stands for is in the runtime header.
#include <hip/hip_runtime.h>
