// Read between the user's defines and the source.

// `assert` follows NDEBUG as it stands at each inclusion.
#include <assert.h>

#include "host/default_stream.h"

// Clang registers no file that has only device functions, though other files may call them.
#if defined(__XL_HOST_PASS) && defined(__CUDACC_RDC__)
static __device__ __attribute__((used)) char __xl_registered;
#endif
