"""What cannot run is refused at the user's line."""

import pytest
from frontends.llvm.support import assert_refused, from_cuda

from crosslane.frontends.llvm.refusals import source_name

REFUSED = {
    "length is not a constant": """
        __global__ void k(int* p) {
            int* row = (int*)__builtin_alloca(*p);  // HERE
            *p = row[0];
        }""",
    "the function 'ns::missing' is not defined": """
        namespace ns { __device__ int missing(int); }
        __global__ void k(int* p) {
            *p = ns::missing(1);  // HERE
        }""",
    "the variable 'elsewhere' is not defined": """
        extern __device__ int elsewhere;
        __global__ void k(int* p) {
            *p = elsewhere;  // HERE
        }""",
    "the variable 'absent' is not defined": """
        extern __device__ int absent;
        __device__ int* pointer = &absent;  // HERE""",
    "the PTX instruction 'made.up'": """
        __global__ void k(int* p) {
            asm volatile("" ::: "memory");
            asm("made.up %0;" : "=r"(*p));  // HERE
        }""",
    "'Opaque::operator new' is not defined": """
        struct Opaque { __device__ static void* operator new(size_t); };
        __global__ void k(void** p) {
            *p = new Opaque;  // HERE
        }""",
    "'Less::operator()' is not defined": """
        #include <algorithm>
        struct Less { __device__ bool operator()(int a, int b) const; };
        __global__ void k(int* p) {
            *p = std::min(p[0], p[1], Less());  // HERE
        }""",
    "address of a label": """
        __global__ void k(int* p) {
            void* target = *p ? &&a : &&b;  // HERE
            goto *target;
            a: *p = 1;
            b: *p = 2;
        }""",
}


@pytest.mark.parametrize("message", REFUSED)
def test_refused(message):
    assert_refused(from_cuda, REFUSED[message], message)


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("plain", "plain"),
        ("_Z3foo3Bar", "foo"),
        ("_ZL5localv", "local"),
        ("_ZNK2ns5Thing3getEv", "ns::Thing::get"),
        ("_ZN12_GLOBAL__N_15ThingD2Ev", "Thing::~Thing"),
        ("_ZSt9terminatev", "std::terminate"),
        ("_Znam", "operator new[]"),
    ],
)
def test_source_names(symbol, name):
    assert source_name(symbol) == name
