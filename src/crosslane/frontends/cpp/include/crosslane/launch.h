// What Clang makes `<<<...>>>` call.
#pragma once

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0, void *stream = 0);

// Clang takes the type from whatever has this name, and calls the C function. HIP source has no other declaration.
int cudaLaunchKernel(struct __xl_no_kernel ***, dim3 grid, dim3 block, void **arguments, size_t shared, void *stream);
