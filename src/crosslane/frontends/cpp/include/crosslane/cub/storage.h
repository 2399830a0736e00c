// The shared memory of CUB's collectives.
#pragma once

namespace __xl_cub {

struct NullType {};

// Room for an object, with no constructor, so that it can be __shared__ and a member of a union.
template <class _T> struct Uninitialized {
    alignas(_T) unsigned char __bytes[sizeof(_T)];
    __XL_ANYWHERE _T &Alias() { return *reinterpret_cast<_T *>(__bytes); }
};

// An axis that a collective was not told of does not count, so each row of a block may have one of its own.
template <int _X, int _Y, int _Z> __XL_DEVICE int __rank_within() {
    return (_Z > 1 ? threadIdx.z * _X * _Y : 0) + (_Y > 1 ? threadIdx.y * _X : 0) + threadIdx.x;
}

template <class _Storage> __XL_DEVICE _Storage &__private_storage() {
    __shared__ _Storage __storage;
    return __storage;
}

}  // namespace __xl_cub
