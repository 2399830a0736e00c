"""Functions that return a reference to one of their arguments, as C++ code has everywhere."""

import numpy as np

import crosslane as xl
from crosslane.dialects import memory
from crosslane.frontends.cpp.translation import translate_cuda
from crosslane.frontends.source import Options, Source
from crosslane.transforms.pipelines import optimise

SOURCE = """#include <algorithm>
struct Pair { int key, value; };
__global__ void k(const int *in, int *out) {
    int t = threadIdx.x, a = in[t], b = in[32 + t], row[3];
    for (int i = 0; i < 3; ++i) row[i] = in[32 * i + t];
    int best = 0;
    for (int i = 1; i < 3; ++i) best += std::max(row[i - 1], row[i]);
    Pair x{a, 1}, y{b, 2}, smaller = a < b ? x : y;
    (a & 1 ? x : y).value = 7;
    out[t] = std::clamp(a, -20, 20);
    out[32 + t] = std::max(std::min(a, b), in[64 + t]);
    out[64 + t] = smaller.key * smaller.value + x.value;
    out[96 + t] = best;
    out[128 + t] = t < 16 ? in[80 + t] : a;
}"""


def test_locals_that_are_chosen_by_address_become_values():
    module = translate_cuda(Source(SOURCE, "k.cu", None), Options()).module
    optimise(module)
    assert not [local for op in module.body if op.attributes.get("signature") for local in op.walk(memory.Local)]


def test_they_keep_their_meaning():
    a, b, c = numbers = np.random.default_rng(0).integers(-50, 50, (3, 32), np.int32)
    out = np.zeros((5, 32), np.int32)
    xl.compile(SOURCE, language="cuda", device="cpu")["k"][1, 32](numbers, out)
    expected = [
        a.clip(-20, 20),
        np.maximum(np.minimum(a, b), c),
        np.where(a < b, a, 2 * b) + np.where(a & 1, 7, 1),
        np.maximum(a, b) + np.maximum(b, c),
        np.concatenate([c[16:], a[16:]]),
    ]
    np.testing.assert_array_equal(out, expected)


def test_a_long_run_of_swaps_is_not_split_into_every_path():
    source = """__global__ void k(const int *p, const int *q, int *out) {
        int sum = 0;
        #pragma unroll
        for (int i = 0; i < 12; i++)
            if ((sum = sum * 3 + *p - *q) & 4) { const int *t = p; p = q, q = t; }
        *out = sum;
    }"""
    module = translate_cuda(Source(source, "k.cu", None), Options()).module
    optimise(module)
    assert len(module.walk(memory.Load)) < 100
