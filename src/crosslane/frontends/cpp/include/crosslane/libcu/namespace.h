// `cuda::std` is the C++ library itself, but for the few parts that it does not let device code call.
#pragma once

#include <cstddef>
#include <cuda_runtime.h>
#include <type_traits>

namespace cuda {
namespace std {
using namespace ::std;
}

enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread = 10 };
}  // namespace cuda
