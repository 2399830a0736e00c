// What the edits of repairs.py are written with.
#pragma once

// Within this form Clang works out whatever it can, as g++ does anywhere, and takes the result for a constant.
#define __XL_FOLDED(value) (__builtin_constant_p(__xl_read(value)) ? __xl_read(value) : (value))
template <class T> constexpr T __xl_read(T __value) { return __value; }

// The first is for a variable of the program's that has the name of a built-in one.
template <class T> __XL_ANYWHERE T &&__xl_copy(T &&__variable) { return static_cast<T &&>(__variable); }
__XL_ANYWHERE uint3 __xl_copy(const __xl_threadIdx &__all) { return __all; }
__XL_ANYWHERE uint3 __xl_copy(const __xl_blockIdx &__all) { return __all; }
__XL_ANYWHERE dim3 __xl_copy(const __xl_blockDim &__all) { return {__all.x, __all.y, __all.z}; }
__XL_ANYWHERE dim3 __xl_copy(const __xl_gridDim &__all) { return {__all.x, __all.y, __all.z}; }

// `p + n` on a pointer to void becomes `p + __xl_bytes() + n`, and `p += n` becomes `p += __xl_bytes() = n`. The edit
// may be in a macro or a template that other types go through too, and must mean nothing to those.
template <class T> constexpr T __xl_countable(T __value) { return __value; }
__XL_ANYWHERE char *__xl_countable(void *__at) { return (char *)__at; }
__XL_ANYWHERE const char *__xl_countable(const void *__at) { return (const char *)__at; }

template <class T> struct __xl_operand {
    T __value;
    template <class U>
    constexpr auto operator+(U __b) const -> decltype(__xl_countable(__value) + __xl_countable(__b)) {
        return __xl_countable(__value) + __xl_countable(__b);
    }
    template <class U>
    constexpr auto operator-(U __b) const -> decltype(__xl_countable(__value) - __b) {
        return __xl_countable(__value) - __b;
    }
};

struct __xl_bytes {
    template <class T> constexpr __xl_operand<T> operator=(T __value) const { return {__value}; }
};

template <class T> constexpr __xl_operand<T> operator+(T __value, __xl_bytes) { return {__value}; }
template <class T, class U> __XL_ANYWHERE T &operator+=(T &__a, __xl_operand<U> __b) {
    return __a = __xl_countable(__a) + __b.__value;
}
template <class T, class U> __XL_ANYWHERE T &operator-=(T &__a, __xl_operand<U> __b) {
    return __a = __xl_countable(__a) - __b.__value;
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
