// A launch between two events.
#pragma once

#include "hip_runtime.h"

template <class... _Parameters>
void __xl_launch_between(const void *__kernel, dim3 __grid, dim3 __block, uint32_t __shared, hipStream_t __stream,
                         hipEvent_t __start, hipEvent_t __stop, uint32_t __flags, _Parameters... __values) {
    void *__arguments[] = {(void *)__builtin_addressof(__values)..., nullptr};
    hipExtLaunchKernel(__kernel, __grid, __block, __arguments, __shared, __stream, __start, __stop, __flags);
}

template <class... _Parameters, class... _Arguments>
void hipExtLaunchKernelGGL(void (*__kernel)(_Parameters...), dim3 __grid, dim3 __block, uint32_t __shared,
                           hipStream_t __stream, hipEvent_t __start, hipEvent_t __stop, uint32_t __flags,
                           _Arguments... __arguments) {
    __xl_launch_between<_Parameters...>((const void *)__kernel, __grid, __block, __shared, __stream, __start, __stop,
                                        __flags, __arguments...);
}
