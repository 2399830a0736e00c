// What the edits of repairs.py are written with.
#pragma once

// Within this form Clang works out whatever it can, as g++ does anywhere, and takes the result for a constant.
#define __XL_FOLDED(value) (__builtin_constant_p(__xl_read(value)) ? __xl_read(value) : (value))
template <class T> constexpr T __xl_read(T __value) { return __value; }

// `p + n` on a pointer to void becomes `p + __xl_bytes() + n`, and `p += n` becomes `p += __xl_bytes() = n`.
struct __xl_bytes {
    long __count;
    __XL_ANYWHERE __xl_bytes operator=(long __n) const { return {__n}; }
};

template <class Void> struct __xl_byte_pointer {
    Void *__at;
    __XL_ANYWHERE Void *operator+(long __n) const { return (char *)__at + __n; }
    __XL_ANYWHERE Void *operator-(long __n) const { return (char *)__at - __n; }
};

template <class Void> __XL_ANYWHERE __xl_byte_pointer<Void> operator+(Void *__at, __xl_bytes) { return {__at}; }
__XL_ANYWHERE __xl_bytes operator+(long __n, __xl_bytes) { return {__n}; }
template <class Void> __XL_ANYWHERE Void *operator+(__xl_bytes __n, Void *__at) { return __at + __n + __n.__count; }
template <class Void> __XL_ANYWHERE Void *&operator+=(Void *&__at, __xl_bytes __n) {
    return __at = __at + __n + __n.__count;
}
template <class Void> __XL_ANYWHERE Void *&operator-=(Void *&__at, __xl_bytes __n) {
    return __at = __at + __n - __n.__count;
}

// Room for an object whose constructor is not run, as in shared memory.
template <class T> union __xl_unconstructed {
    typename std::remove_reference<T>::type __value;
    __device__ __xl_unconstructed() {}
    __device__ ~__xl_unconstructed() {}
};

// What goes after the declaration of a __shared__ object that has a constructor.
#define __XL_UNCONSTRUCTED(name)                                                                                       \
    __shared__ __align__(__alignof__(__xl_type_of_##name)) __align__(__alignof__(*__xl_type_of_##name))                \
        __xl_unconstructed<decltype(*__xl_type_of_##name)> __xl_storage_of_##name;                                     \
    static constexpr auto &name = __xl_storage_of_##name.__value;

// And after that of an array of variable size, in place of its `= {0}`.
#define __XL_ZEROED(name)                                                                                              \
    static_assert(__is_trivially_constructible(__remove_all_extents(__typeof__(name))),                                \
                  "an array of variable size takes an initialiser only if its elements have no constructor");          \
    __builtin_memset((void *)name, 0, sizeof name);
