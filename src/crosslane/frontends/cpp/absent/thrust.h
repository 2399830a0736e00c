// Only what a declaration may name. A function that uses anything else is refused as a whole.
#ifndef THRUST_VERSION
#define THRUST_VERSION 200301

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <iterator>
#include <limits>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace thrust {

namespace cuda {}
namespace placeholders {}
namespace random {}
namespace system {}

using std::divides, std::minus, std::modulus, std::multiplies, std::negate, std::plus;
using std::equal_to, std::greater, std::greater_equal, std::less, std::less_equal, std::not_equal_to;

template <class _A, class _R> struct unary_function {
    typedef _A argument_type;
    typedef _R result_type;
};
template <class _A, class _B, class _R> struct binary_function {
    typedef _A first_argument_type;
    typedef _B second_argument_type;
    typedef _R result_type;
};

// These have the true sizes, since a program may measure or copy one without making it.
#define __XL_IT(name) __XL_ABSENT_CLASS(name, "thrust::" #name " from Thrust")
template <class _T> struct alignas(2 * sizeof(_T)) complex { __XL_IT(complex); _T __parts[2]; };
template <class _A, class _B> struct pair { __XL_IT(pair); _A first; _B second; };
template <class _T> struct device_ptr { __XL_IT(device_ptr); _T *__address; };
template <class... _T> struct alignas(std::tuple<_T...>) tuple {
    __XL_IT(tuple);
    char __bytes[sizeof(std::tuple<_T...>)];
};

template <class...> struct counting_iterator { __XL_IT(counting_iterator); };
template <class...> struct zip_iterator { __XL_IT(zip_iterator); };
template <class...> struct transform_iterator { __XL_IT(transform_iterator); };
template <class...> struct permutation_iterator { __XL_IT(permutation_iterator); };
template <class...> struct constant_iterator { __XL_IT(constant_iterator); };
template <class...> struct discard_iterator { __XL_IT(discard_iterator); };
struct default_random_engine { __XL_IT(default_random_engine); };

#define __XL_VECTOR(name)                                                                                              \
    template <class _T, class = void> struct name {                                                                    \
        __XL_IT(name);                                                                                                 \
        typedef _T value_type;                                                                                         \
        typedef device_ptr<_T> iterator, const_iterator;                                                               \
    };
__XL_VECTOR(device_vector) __XL_VECTOR(host_vector) __XL_VECTOR(universal_vector)
#undef __XL_VECTOR
#undef __XL_IT

}  // namespace thrust

#endif
