#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <cuComplex.h>
#include <limits>
#include <tuple>

#include "table.h"

static_assert(char(-1) < 0 && sizeof(long) == 8 && sizeof(void *) == 8 && sizeof(long double) == 8);

#if __CUDA_ARCH__ != 800 || CUDART_VERSION != 12040 || !defined __CROSSLANE__ || !defined __CUDACC__ || defined __HIP__
#error the macros must be the same on every device
#endif

#define LAYOUTS(name, size)                                                                                 \
    static_assert(sizeof(name##1) == size && sizeof(name##3) == 3 * size && sizeof(name##4) == 4 * size);   \
    static_assert(alignof(name##2) == 2 * size && alignof(name##3) == size);                                \
    static_assert(alignof(name##4) == std::min(4 * size, 16));
LAYOUTS(char, 1) LAYOUTS(uchar, 1) LAYOUTS(short, 2) LAYOUTS(ushort, 2) LAYOUTS(int, 4) LAYOUTS(uint, 4)
LAYOUTS(long, 8) LAYOUTS(ulong, 8) LAYOUTS(longlong, 8) LAYOUTS(ulonglong, 8) LAYOUTS(float, 4) LAYOUTS(double, 8)

struct Logged {
    int &log, mark;
    __device__ Logged(int &log, int mark) : log(log), mark(mark) {}
    __device__ ~Logged() { log = 10 * log + mark; }
};

__device__ void leave_scopes(int a, int &log) {
    Logged outer(log, 1);
    for (int turn = 0; turn < 3; ++turn) {
        Logged inner(log, 2 + turn);
        if (a % 4 == turn) continue;
        if (a % 5 == turn) break;
        if (a % 7 == turn) return;
    }
    Logged last(log, 9);
}

__device__ int duffs_device(int count) {
    int turns = (count + 2) / 3, sum = 0;
    switch (count % 3) {
    case 0: do { sum = 2 * sum;
    case 2:      sum += 1;
    case 1:      sum += 2;
            } while (--turns);
    }
    return sum;
}

struct Shape {
    int size;
    __device__ virtual int width() const { return size; }
    __device__ virtual int area() const { return width() * width(); }
};
struct Named { __device__ virtual int name() const = 0; };
struct Wide : Shape { __device__ int width() const override { return 2 * size; } };
struct Both : Named, Shape {
    __device__ int area() const override { return size + 1; }
    __device__ int name() const override { return -size; }
};

__host__ __device__ int negated(int a) { return -a; }
__device__ int squared(int a) { return a * a; }
__device__ int (*const operations[])(int) = {negated, nullptr, squared};

template <class F> __forceinline__ __device__ int twice(F f, int a) { return f(f(a)); }

template <int N> __device__ int power(int a) {
    if constexpr (N == 0) return 1;
    else return a * power<N - 1>(a);
}

struct Bits { int low : 3; unsigned middle : 11; long long high : 37; };
union Word { unsigned whole; unsigned char bytes[4]; };
struct Halves { short low; double high; };
__device__ Halves split(int a) { return {short(a % 10), a / 10 * 0.5}; }

__global__ void features(Cell *table, const int *a_) {
    int a = a_[start(table)], log = 0, calls = 0, sum = 0;
    leave_scopes(a, log);
    PUT_AS(destructors, log);
    PUT(duffs_device(a % 11 + 1));

    Shape plain;
    Wide wide;
    Both both;
    Shape *shapes[] = {&plain, &wide, &both};
    for (Shape *shape : shapes) shape->size = a;
    PUT(shapes[a % 3]->area()), PUT(static_cast<Named &>(both).name());
    PUT_AS(function_pointer, operations[a % 3] ? operations[a % 3](a) : 5);
    PUT_AS(member_pointer, (wide.*(a & 1 ? &Shape::width : &Shape::area))());
    PUT_AS(lambda, twice([&calls, a](auto v) { return v * ++calls + a; }, 7));
    PUT(power<3>(a));

    Bits bits{a, unsigned(a), -(long long)a << 20};
    bits.middle += 2000;
    PUT(bits.low), PUT(bits.middle), PUT(bits.high);
    Word word{0x04030201};
    word.bytes[a % 4] = 0;
    PUT(word.whole);
    auto [low, high] = split(a);
    PUT(low + high), PUT("conform"[a % 8]);
#pragma unroll
    for (int n = 0; n < 4; ++n) sum += a >> n;
#pragma unroll 3
    for (int n = 0; n < a % 8; ++n) sum += n;
    PUT_AS(unrolled, sum);
}

__global__ void library(Cell *table, const double *a_, const double *b_) {
    int i = start(table);
    double a = a_[i], b = b_[i];
    PUT(std::min(a, b)), PUT(std::clamp(a, 1.25, 1.5)), PUT(std::sqrt(float(a))), PUT(std::abs(i - 9));
    PUT(std::array<double, 2>{a, b}[i % 2]), PUT(std::get<1>(std::make_tuple(1, a)));
    PUT(std::numeric_limits<float>::denorm_min()), PUT(dim3(i).x + dim3(i).z + make_uchar3(1, 2, i).z);

    _Complex double p{a, b}, q{b, -3 * a}, endless{INFINITY, NAN};
    PUT(__real__(p * q)), PUT(__imag__(p * 1e300 / (q * 1e300))), PUT(__real__(endless * p));
    cuDoubleComplex u = make_cuDoubleComplex(a, b), v = make_cuDoubleComplex(b, -3 * a);
    PUT(cuCreal(cuCmul(u, v))), PUT(cuCimag(cuCdiv(u, v))), PUT(cuCabs(cuCadd(u, cuConj(v))));
}

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ int divisor(int a, int b) { return b ? divisor(b, a % b) : a; }
__device__ double down(int n);
__device__ double up(int n) { return n ? down(n - 1) * 2 : 1; }
__device__ double down(int n) { return n ? up(n - 1) + 0.5 : 0; }

struct Link { const Link *outer; int digit; };
__device__ int digits(const Link *outer, int left) {
    Link here{outer, left % 10};
    if (left >= 10) return digits(&here, left / 10) + 1;
    int number = 0;
    for (const Link *link = &here; link; link = link->outer) number = 10 * number + link->digit;
    return 10 * number;
}

__device__ int depth(int n) { return n ? depth(n - 1) * 3 % 1009 + n : 0; }

__device__ int company(int n) { return n ? __popc(__activemask()) + 64 * company(n - 1) : 0; }

__global__ void recursion(Cell *table, const int *a_) {
    int a = a_[start(table)];
    PUT(fibonacci(a % 7)), PUT(divisor(a, 360)), PUT(up(a % 6)), PUT(digits(nullptr, a)), PUT(depth(a % 4 * 40));
    PUT(company(a % 4)), PUT(__activemask());
}

__global__ void overflow(int *n) { *n = depth(*n); }
