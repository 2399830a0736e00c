// Arithmetic, comparisons, math, shuffles and atomics on the types of narrow_float.h, which says what must be set.

#define __XL_EACH_1(name, single)                                                                                      \
    __XL_ANYWHERE __XL_H2 name(__XL_H2 __a) { return {single(__a.x), single(__a.y)}; }
#define __XL_EACH_2(name, single)                                                                                      \
    __XL_ANYWHERE __XL_H2 name(__XL_H2 __a, __XL_H2 __b) { return {single(__a.x, __b.x), single(__a.y, __b.y)}; }
#define __XL_EACH_3(name, single)                                                                                      \
    __XL_ANYWHERE __XL_H2 name(__XL_H2 __a, __XL_H2 __b, __XL_H2 __c) {                                                \
        return {single(__a.x, __b.x, __c.x), single(__a.y, __b.y, __c.y)};                                             \
    }

// A native value as the struct, without a call.
#define __XL_WRAP(value) __builtin_bit_cast(__XL_H, __XL_NATIVE(value))

#define __XL_CANONICAL_NAN __builtin_bit_cast(__XL_H, short(0x7fff))

// To the range from 0 to 1, and NaN to 0.
__XL_ANYWHERE __XL_H __xl_saturate(__XL_H __a) {
    return __XL_WRAP(__a.__x > 0 ? __builtin_fminf(float(__a.__x), 1) : 0);
}

#define __XL_OPERATOR(symbol)                                                                                          \
    __XL_INLINE_REPLACEABLE __XL_H operator symbol(const __XL_H &__a, const __XL_H &__b) {                             \
        return __XL_WRAP(__a.__x symbol __b.__x);                                                                      \
    }                                                                                                                  \
    __XL_INLINE_REPLACEABLE __XL_H2 operator symbol(const __XL_H2 &__a, const __XL_H2 &__b) {                          \
        return {__XL_WRAP(__a.x.__x symbol __b.x.__x), __XL_WRAP(__a.y.__x symbol __b.y.__x)};                         \
    }                                                                                                                  \
    __XL_INLINE_REPLACEABLE __XL_H &operator symbol##=(__XL_H &__a, const __XL_H &__b) {                               \
        __a.__x symbol##= __b.__x;                                                                                     \
        return __a;                                                                                                    \
    }                                                                                                                  \
    __XL_INLINE_REPLACEABLE __XL_H2 &operator symbol##=(__XL_H2 &__a, const __XL_H2 &__b) {                            \
        __a.x.__x symbol##= __b.x.__x;                                                                                 \
        __a.y.__x symbol##= __b.y.__x;                                                                                 \
        return __a;                                                                                                    \
    }

// The `_rn` forms are never fused with a neighbour.
#define __XL_OPERATION(name, symbol)                                                                                   \
    __XL_OPERATOR(symbol)                                                                                              \
    __XL_ANYWHERE __XL_H name(__XL_H __a, __XL_H __b) { return __XL_WRAP(__a.__x symbol __b.__x); }                    \
    __XL_ANYWHERE __XL_H name##_sat(__XL_H __a, __XL_H __b) { return __xl_saturate(name(__a, __b)); }                  \
    __XL_ANYWHERE __XL_H name##_rn(__XL_H __a, __XL_H __b) {                                                           \
        _Pragma("clang fp contract(off)") return __XL_WRAP(__a.__x symbol __b.__x);                                    \
    }                                                                                                                  \
    __XL_EACH_2(name##2, name)                                                                                         \
    __XL_EACH_2(name##2_sat, name##_sat)                                                                               \
    __XL_EACH_2(name##2_rn, name##_rn)

__XL_OPERATION(__hadd, +)
__XL_OPERATION(__hsub, -)
__XL_OPERATION(__hmul, *)
__XL_OPERATOR(/)
__XL_ANYWHERE __XL_H __hdiv(__XL_H __a, __XL_H __b) { return __XL_WRAP(__a.__x / __b.__x); }
__XL_EACH_2(__h2div, __hdiv)

__XL_ANYWHERE __XL_H __hfma(__XL_H __a, __XL_H __b, __XL_H __c) {
    return __XL_WRAP(__builtin_elementwise_fma(__a.__x, __b.__x, __c.__x));
}
__XL_ANYWHERE __XL_H __hfma_sat(__XL_H __a, __XL_H __b, __XL_H __c) { return __xl_saturate(__hfma(__a, __b, __c)); }
__XL_ANYWHERE __XL_H __hfma_relu(__XL_H __a, __XL_H __b, __XL_H __c) {
    __XL_NATIVE __sum = __hfma(__a, __b, __c).__x;
    return __sum != __sum ? __XL_CANONICAL_NAN : __XL_WRAP(__sum < 0 ? __XL_NATIVE(0) : __sum);
}
__XL_EACH_3(__hfma2, __hfma)
__XL_EACH_3(__hfma2_sat, __hfma_sat)
__XL_EACH_3(__hfma2_relu, __hfma_relu)

__XL_ANYWHERE __XL_H __hneg(__XL_H __a) { return __XL_WRAP(-__a.__x); }
__XL_ANYWHERE __XL_H __habs(__XL_H __a) { return __XL_WRAP(__builtin_elementwise_abs(__a.__x)); }
__XL_EACH_1(__hneg2, __hneg)
__XL_EACH_1(__habs2, __habs)

// Pairs as complex numbers.
__XL_ANYWHERE __XL_H2 __hcmadd(__XL_H2 __a, __XL_H2 __b, __XL_H2 __c) {
    return {__hfma(__hneg(__a.y), __b.y, __hfma(__a.x, __b.x, __c.x)),
            __hfma(__a.y, __b.x, __hfma(__a.x, __b.y, __c.y))};
}

#define __XL_UNARY_OPERATORS(T, negate, ...)                                                                           \
    __XL_INLINE_REPLACEABLE T operator+(const T &__a) { return __a; }                                                  \
    __XL_INLINE_REPLACEABLE T operator-(const T &__a) { return negate(__a); }                                          \
    __XL_INLINE_REPLACEABLE T &operator++(T &__a) { return __a += T(__VA_ARGS__); }                                    \
    __XL_INLINE_REPLACEABLE T &operator--(T &__a) { return __a -= T(__VA_ARGS__); }                                    \
    __XL_INLINE_REPLACEABLE T operator++(T &__a, int) { T __old = __a; return ++__a, __old; }                          \
    __XL_INLINE_REPLACEABLE T operator--(T &__a, int) { T __old = __a; return --__a, __old; }

__XL_UNARY_OPERATORS(__XL_H, __hneg, 1.0f)
__XL_UNARY_OPERATORS(__XL_H2, __hneg2, __XL_H(1.0f), __XL_H(1.0f))

__XL_ANYWHERE bool __hisnan(__XL_H __a) { return __a.__x != __a.__x; }
__XL_ANYWHERE int __hisinf(__XL_H __a) { return (__a.__x == __builtin_inff()) - (__a.__x == -__builtin_inff()); }
__XL_ANYWHERE __XL_H2 __hisnan2(__XL_H2 __a) { return {__XL_WRAP(__hisnan(__a.x)), __XL_WRAP(__hisnan(__a.y))}; }

#define __XL_PAIR __XL_NAMED(__xl_, _pair)

// A function of two numbers and its form for pairs, through builtins. `result` is an expression of `__a` and `__b`.
#define __XL_BINARY(name, name2, builtin, builtin2, result)                                                            \
    extern "C" __XL_ANYWHERE __XL_NATIVE builtin(__XL_NATIVE __a, __XL_NATIVE __b) { return result; }                  \
    extern "C" __XL_ANYWHERE __XL_PAIR builtin2(__XL_NATIVE __a, __XL_NATIVE __b, __XL_NATIVE __c, __XL_NATIVE __d) {  \
        return {builtin(__a, __c), builtin(__b, __d)};                                                                 \
    }                                                                                                                  \
    __XL_ANYWHERE __XL_H name(__XL_H __a, __XL_H __b) { return __XL_WRAP(builtin(__a.__x, __b.__x)); }                 \
    __XL_ANYWHERE __XL_H2 name2(__XL_H2 __a, __XL_H2 __b) {                                                            \
        __XL_PAIR __pair = builtin2(__a.x.__x, __a.y.__x, __b.x.__x, __b.y.__x);                                       \
        return {__XL_WRAP(__pair.__x), __XL_WRAP(__pair.__y)};                                                         \
    }

struct __XL_PAIR { __XL_NATIVE __x, __y; };

// Equal numbers differ at most in the sign of zero, and +0 counts as the greater.
#define __XL_EXTREME(name, combine)                                                                                    \
    __XL_ANYWHERE __XL_NATIVE __xl_##name(__XL_NATIVE __a, __XL_NATIVE __b) {                                          \
        short __either = __builtin_bit_cast(short, __a) combine __builtin_bit_cast(short, __b);                        \
        __XL_NATIVE __chosen = __XL_NATIVE(__builtin_f##name##f(float(__a), float(__b)));                              \
        if (__chosen != __chosen) return __XL_CANONICAL_NAN.__x;                                                       \
        return __a == __b ? __builtin_bit_cast(__XL_NATIVE, __either) : __chosen;                                      \
    }                                                                                                                  \
    __XL_BINARY(__h##name, __h##name##2, __XL_NAMED(__xl_builtin_##name##_, ), __XL_NAMED(__xl_builtin_##name##_, 2),  \
                __xl_##name(__a, __b))                                                                                 \
    __XL_BINARY(__h##name##_nan, __h##name##2_nan, __XL_NAMED(__xl_builtin_##name##_nan_, ),                           \
                __XL_NAMED(__xl_builtin_##name##_nan_, 2),                                                             \
                (__a != __a) | (__b != __b) ? __XL_CANONICAL_NAN.__x : __xl_##name(__a, __b))

__XL_EXTREME(min, |)
__XL_EXTREME(max, &)

// For one number; for both of a pair (`b`); for each as 1.0 or 0.0; and for each as 16 bits of a mask.
#define __XL_TEST(single, both, test)                                                                                  \
    __XL_ANYWHERE bool single(__XL_H __left, __XL_H __right) {                                                         \
        __XL_NATIVE __a = __left.__x, __b = __right.__x;                                                               \
        return test;                                                                                                   \
    }                                                                                                                  \
    __XL_ANYWHERE bool both(__XL_H2 __a, __XL_H2 __b) { return single(__a.x, __b.x) & single(__a.y, __b.y); }          \
    __XL_ANYWHERE __XL_H2 single##2(__XL_H2 __a, __XL_H2 __b) {                                                        \
        return {__XL_WRAP(single(__a.x, __b.x)), __XL_WRAP(single(__a.y, __b.y))};                                     \
    }                                                                                                                  \
    __XL_ANYWHERE unsigned single##2_mask(__XL_H2 __a, __XL_H2 __b) {                                                  \
        return single(__a.x, __b.x) * 0xffffu | single(__a.y, __b.y) * 0xffff0000u;                                    \
    }

// Where an operand is NaN, the plain test is false and the one with `u` is true.
#define __XL_COMPARISON(name, symbol, ordered, opposite)                                                               \
    __XL_TEST(__h##name, __hb##name##2, ordered)                                                                       \
    __XL_TEST(__h##name##u, __hb##name##u2, !(opposite))                                                               \
    __XL_INLINE_REPLACEABLE bool operator symbol(const __XL_H &__a, const __XL_H &__b) {                               \
        return __a.__x symbol __b.__x;                                                                                 \
    }                                                                                                                  \
    __XL_INLINE_REPLACEABLE bool operator symbol(const __XL_H2 &__a, const __XL_H2 &__b) {                             \
        return (__a.x.__x symbol __b.x.__x) & (__a.y.__x symbol __b.y.__x);                                            \
    }

__XL_COMPARISON(eq, ==, __a == __b, (__a < __b) | (__a > __b))
__XL_COMPARISON(ne, !=, (__a < __b) | (__a > __b), __a == __b)
__XL_COMPARISON(lt, <, __a < __b, __a >= __b)
__XL_COMPARISON(le, <=, __a <= __b, __a > __b)
__XL_COMPARISON(gt, >, __a > __b, __a <= __b)
__XL_COMPARISON(ge, >=, __a >= __b, __a < __b)

#ifdef __XL_KERNEL_LANGUAGE
#define __XL_FUNCTION(name, through_float)                                                                             \
    __XL_DEVICE __XL_H h##name(__XL_H __a) { return __XL_WRAP(through_float(float(__a.__x))); }                        \
    __XL_DEVICE __XL_H2 h2##name(__XL_H2 __a) { return {h##name(__a.x), h##name(__a.y)}; }

__XL_FUNCTION(ceil, ceilf)
__XL_FUNCTION(floor, floorf)
__XL_FUNCTION(rint, rintf)
__XL_FUNCTION(trunc, truncf)
__XL_FUNCTION(rcp, 1.0f /)
__XL_FUNCTION(sqrt, sqrtf)
__XL_FUNCTION(rsqrt, rsqrtf)
__XL_FUNCTION(exp, expf)
__XL_FUNCTION(exp2, exp2f)
__XL_FUNCTION(exp10, exp10f)
__XL_FUNCTION(log, logf)
__XL_FUNCTION(log2, log2f)
__XL_FUNCTION(log10, log10f)
__XL_FUNCTION(sin, sinf)
__XL_FUNCTION(cos, cosf)
__XL_FUNCTION(tanh, tanhf)
__XL_FUNCTION(tanh_approx, __tanhf)

#define __XL_SHUFFLE_AS(T, Bits, name, By)                                                                             \
    __XL_DEVICE T name##_sync(unsigned __mask, T __a, By __operand, int __width = 32) {                                \
        int __word = __builtin_bit_cast(Bits, __a);                                                                    \
        return __builtin_bit_cast(T, Bits(name##_sync(__mask, __word, __operand, __width)));                           \
    }                                                                                                                  \
    __XL_DEVICE T name(T __a, By __operand, int __width = 32) {                                                        \
        return name##_sync(__xl_active(), __a, __operand, __width);                                                    \
    }
#define __XL_SHUFFLES(name, By) __XL_SHUFFLE_AS(__XL_H, short, name, By) __XL_SHUFFLE_AS(__XL_H2, int, name, By)

__XL_SHUFFLES(__shfl, int)
__XL_SHUFFLES(__shfl_up, unsigned)
__XL_SHUFFLES(__shfl_down, unsigned)
__XL_SHUFFLES(__shfl_xor, int)

__XL_SCOPED_ATOMIC(__xl_atomic_add, __XL_NATIVE, 2, "fadd", "device")
__XL_SCOPED_ATOMIC(__xl_atomic_add_first, __XL_NATIVE, 4, "fadd", "device")

// Only each element of a pair is atomic. A GPU joins the two, because they are adjacent and the first is aligned.
#define __XL_ATOMIC_ADD(name)                                                                                          \
    __XL_REPLACEABLE __XL_DEVICE __XL_H name(__XL_H *__to, __XL_H __a) {                                               \
        return __XL_WRAP(__xl_atomic_add(&__to->__x, __a.__x));                                                        \
    }                                                                                                                  \
    __XL_REPLACEABLE __XL_DEVICE __XL_H2 name(__XL_H2 *__to, __XL_H2 __a) {                                            \
        __XL_NATIVE __x = __a.x.__x, __y = __a.y.__x;                                                                  \
        __x = __xl_atomic_add_first(&__to->x.__x, __x), __y = __xl_atomic_add(&__to->y.__x, __y);                      \
        return {__XL_WRAP(__x), __XL_WRAP(__y)};                                                                       \
    }

__XL_ATOMIC_ADD(atomicAdd)
__XL_ATOMIC_ADD(atomicAdd_block)
__XL_ATOMIC_ADD(atomicAdd_system)
__XL_ATOMIC_ADD(unsafeAtomicAdd)
#endif
