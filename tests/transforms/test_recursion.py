"""Recursive kernels, against the same functions in Python."""

import functools
import math

import numpy as np
import pytest
from routes import every_route, load

import crosslane as xl

SOURCE = """
__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
__device__ int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
__device__ double down(int n, double x);
__device__ bool up(short n, float x) { return n <= 0 ? x > 2 : down(n - 1, x + 1) > n; }
__device__ double down(int n, double x) { return n <= 0 ? x : up(n - 1, x) + 0.5 * n + gcd(n, 12); }

struct Link { const Link *outer; char digit; };
__device__ int queens(const Link *placed, int row, int size) {
    if (row == size) return 1;
    int count = 0;
    for (Link here{placed, 0}; here.digit < size; ++here.digit) {
        int distance = 1;
        const Link *other = placed;
        for (; other; other = other->outer, ++distance)
            if (other->digit == here.digit || abs(other->digit - here.digit) == distance) break;
        if (other) continue;
        count += queens(&here, row + 1, size);
    }
    return count;
}

struct Node {
    const Node *left, *right;
    __device__ virtual int value() const = 0;
};
struct Leaf : Node {
    int number;
    __device__ int value() const override { return number; }
};
struct Difference : Node {
    __device__ int value() const override { return 2 * left->value() - right->value(); }
};
__device__ int tree(int n) {
    Leaf leaf;
    leaf.number = n;
    Difference nodes[4];
    for (int i = 0; i < 4; ++i) nodes[i].left = i ? &nodes[i - 1] : (Node *)&leaf, nodes[i].right = &leaf;
    leaf.number += 4;
    nodes[3].right = &nodes[1];
    return ((const Node *)&nodes[n % 4])->value();
}

__device__ int collatz(int n);
__device__ int halve(int n) { return 1 + collatz(n / 2); }
__device__ int triple(int n) { return 1 + collatz(3 * n + 1); }
__device__ int (*moves[])(int) = {halve, triple};
__device__ int collatz(int n) { return n == 1 ? 0 : moves[n % 2](n); }

struct Pair { int a; long b; };
__device__ Pair swaps(Pair p, int n) {
    int a = p.a, b = p.b;
    for (int turn = 0; turn < n; ++turn) {
        switch (turn) {
        case 1: a += swaps({a, b}, n - 2).b; break;
        case 3: return swaps({b, a}, n - 3);
        }
        int t = a; a = b; b = t;
    }
    return {a, b + 1};
}

__global__ void functions(long *out) {
    int i = threadIdx.x;
    out += 7 * i;
    out[0] = fib(i % 9);
    out[1] = gcd(i * 91, 364);
    out[2] = 2 * down(i % 7, i % 3) + 1000 * up(i % 5, 1);
    __syncthreads();
    out[3] = i % 8 ? 0 : queens(nullptr, 0, i / 8 + 1);
    out[4] = tree(i);
    out[5] = collatz(i % 12 + 1);
    Pair p = swaps({i, 100}, i % 8);
    out[6] = p.a * 1000 + p.b;
}

// What each lane sees depends on exactly which lanes run together.
__device__ unsigned meet(int n, int depth) {
    unsigned hash = __activemask();
    for (int turn = 0; turn < n % 3 + 1; ++turn) {
        if ((n + turn) % 4 == 0 && depth < 2) hash += 3 * meet(n / 2 + turn, depth + 1);
        else if (n % 5 == turn) continue;
        else if (n % 7 == 3 && depth < 3) return meet(n - 1, depth + 1);
        hash = hash * 31 + __activemask();
    }
    return hash * 17 + __activemask();
}
__device__ unsigned arms(int n, int depth) {
    unsigned hash = __activemask();
    if (depth == 2) return hash;
    if (n % 3) hash += 3 * arms(n / 2, depth + 1);
    else hash ^= 5 * arms(n + 1, depth + 1);
    return hash + __activemask();
}
__device__ int warp_sum(int x, int distance) {
    return distance ? warp_sum(x + __shfl_xor_sync(~0u, x, distance), distance / 2) : x;
}
__global__ void warps(unsigned *out) {
    out[threadIdx.x] = meet(threadIdx.x, 0) + arms(threadIdx.x, 0);
    out[64 + threadIdx.x] = warp_sum(threadIdx.x, 16);
}

__device__ void quicksort(int *a, int low, int high) {
    if (low >= high) return;
    int pivot = a[(low + high) / 2], i = low, j = high;
    while (i <= j) {
        while (a[i] < pivot) ++i;
        while (a[j] > pivot) --j;
        if (i <= j) { int t = a[i]; a[i++] = a[j]; a[j--] = t; }
    }
    quicksort(a, low, j);
    quicksort(a, i, high);
}
__global__ void sort(int *rows, int length) {
    quicksort(rows + (blockIdx.x * blockDim.x + threadIdx.x) * length, 0, length - 1);
}

__device__ unsigned deep(unsigned n) {
    return n ? deep(n - 1) * 3 + n : 0;  // HERE
}
__device__ unsigned long add_up(unsigned n, unsigned long sum) { return n ? add_up(n - 1, sum + n) : sum; }
__global__ void depths(unsigned long *out, unsigned n) {
    out[threadIdx.x] = threadIdx.x == 5 ? deep(n) : add_up(100000, threadIdx.x);
}
"""


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def up(n, x):
    return x > 2 if n <= 0 else down(n - 1, x + 1) > n


def down(n, x):
    return x if n <= 0 else up(n - 1, x) + 0.5 * n + math.gcd(n, 12)


def collatz(n):
    return 0 if n == 1 else 1 + collatz(3 * n + 1 if n % 2 else n // 2)


def swaps(a, b, n):
    for turn in range(n):
        if turn == 1:
            a += swaps(a, b, n - 2)[1]
        if turn == 3:
            return swaps(b, a, n - 3)
        a, b = b, a
    return a, b + 1


@every_route
def test_functions(route):
    out = np.zeros((40, 7), np.int64)
    load(route, SOURCE)("functions", 1, 40, out)
    for i, row in enumerate(out):
        a, b = swaps(i, 100, i % 8)
        mutual = 2 * down(i % 7, i % 3) + 1000 * up(i % 5, 1)
        queens = 0 if i % 8 else (1, 0, 0, 2, 10)[i // 8]
        expected = [fib(i % 9), math.gcd(i * 91, 364), mutual, queens, i + 4, collatz(i % 12 + 1), a * 1000 + b]
        assert row.tolist() == expected, i


def test_lanes_meet_where_real_calls_would_have_them():
    results = {route: np.zeros(128, np.uint32) for route in ("imported", "cpu")}
    for route, out in results.items():
        load(route, SOURCE)("warps", 1, 64, out)
        assert out[64:].tolist() == [sum(range(32))] * 32 + [sum(range(32, 64))] * 32
        np.testing.assert_array_equal(out, results["imported"])


def test_quicksort():
    rows = np.random.default_rng(2).integers(0, 1000, (300, 200), dtype=np.int32)
    expected = np.sort(rows)
    load("cpu", SOURCE)("sort", 3, 100, rows, 200)
    np.testing.assert_array_equal(rows, expected)


def test_overflow_is_an_error_and_a_tail_call_needs_no_stack():
    run, out = load("cpu", SOURCE), np.zeros(8, np.uint64)
    run("depths", 1, 8, out, 4095)
    assert out[5] == functools.reduce(lambda total, n: (3 * total + n) % 2**32, range(4096))
    assert out[7] == sum(range(100001)) + 7
    line = SOURCE[: SOURCE.index("HERE")].count("\n") + 1
    with pytest.raises(xl.LaunchError, match=rf":{line}:\d+: stack overflow.* 4,096 calls.*thread \(5, 0, 0\)"):
        run("depths", 1, 8, out, 4096)


@every_route
def test_endless_recursion(route):
    source = "__device__ int f(int n) { return f(n + 1) ^ n; }\n__global__ void k(int *p) { *p = f(*p); }"
    with pytest.raises(xl.LaunchError, match="stack overflow"):
        load(route, source)("k", 1, 1, np.zeros(1, np.int32))


def test_a_barrier_is_refused():
    source = "__device__ void f(int n) {\n__syncthreads();\nif (n) f(n - 1); }\n__global__ void k(int n) { f(n); }"
    with pytest.raises(xl.CompileError, match=r":2:\d+: error: a barrier within a recursive function"):
        load("cpu", source)("k", 1, 32, 3)
