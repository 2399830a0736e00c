// Read between the user's defines and the source.

// `assert` follows NDEBUG as it stands at each inclusion.
#include <assert.h>

// Clang registers no file that has only device functions, though other files may call them.
#ifdef __XL_RELOCATABLE_HOST_PASS
static __device__ __attribute__((used)) char __xl_registered;
#endif
