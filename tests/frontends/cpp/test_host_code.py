import numpy as np
import pytest

import crosslane as xl

TORCH = "#include <torch/extension.h>\n"

EXTENSION = """
#include <torch/extension.h>
#include <ATen/cuda/CUDAContext.h>
#include "cublas_v2.h"
#ifndef TORCH_CHECK
#define TORCH_CHECK AT_CHECK
#endif
#define CHECK(x) TORCH_CHECK(x.is_cuda(), #x " must be on the device }")
#define BOTH __host__ __device__
using namespace at;
using torch::Tensor;
namespace py = pybind11;
static cublasHandle_t out;
constexpr int three() { return 3; }
BOTH int twice(int x) { return 2 * x; }
Tensor twice(Tensor x) {
#define LATE 5
#if TORCH_VERSION_MAJOR > 1
  if (x.dim()) {
#else
  if (x.ndim()) {
#endif
    CHECK(x); }
  return x;
}
#define ALIGN(n) __align__(n)
struct ALIGN(8) Pair {
  int a, b;
  void fill(const at::Tensor &t) { a = t.size(0); }
  __device__ int sum() const;
};
int Pair::sum() const { return a + b; }
namespace ops {
template <class T> __global__ void k(T *out) {
  out[0] = twice(three()), out[1] = Pair{LATE, 2}.sum(), out[2] = __LINE__;
}
class Op : public torch::autograd::Function<Op> {
 public:
  Op(int n) : n_{n} { at::init(); }
  int n_;
};
template <class T> void launch(Op op, Tensor x) {
  AT_DISPATCH_FLOATING_TYPES(x.type(), "k", ([&] { k<scalar_t><<<1, 1>>>(x.data_ptr<scalar_t>()); }));
}
#define INSTANTIATE(T) template void launch<T>(Op, Tensor);
INSTANTIATE(float)
INSTANTIATE(at::Half)
}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("f", &ops::launch<float>); }
"""


def diagnose(source, **options):
    with pytest.raises(xl.CompileError) as caught:
        xl.compile(source, language="cuda", device="cpu", name="bad.cu", **options)
    return caught.value.diagnostics


def test_an_extension_gives_its_kernels(values):
    assert values(EXTENSION, 3, kernel="ops::k<int>") == [6, 7, 35]


def test_a_host_function_may_be_wrapped_by_a_macro_of_its_name(values):
    source = """#include <cublas_v2.h>
        void check(cublasStatus_t status, int line) {}
        #define check(status) check(status, __LINE__)
        __global__ void k(int *p) { *p = 4; }"""
    assert values(source, 1) == [4]


def test_host_code_may_call_what_the_runtime_headers_lack(values):
    source = "void f(cudaNovel_t x) { cudaDoSomethingNovel(x); }\n__global__ void k(int *p) { *p = 4; }"
    assert values(source, 1) == [4]


@pytest.mark.parametrize(
    ("code", "line", "thing"),
    [
        ("__global__ void k(at::Half *p) { p[0] = at::Half(1); }", 2, "at::Half"),
        ("typedef at::Half H;\n__global__ void k(H *p) {}", 3, "at::Half"),
        ("struct S { at::Tensor t; int n; };\n__global__ void k(S *s) { s->n = 1; }", 3, "at::Tensor"),
        ("typedef at::Half half;\n__global__ void k(half *p) {}", 3, "at::Half"),
        ("using c10::max;\n__global__ void k(int *p) { *p = max(1, 2); }", 3, "c10::max"),
        ("int const N = 1; namespace n { int const N = C10_N;\n__global__ void k(int *p) { *p = N; } }", 3, "C10_N"),
        ("__device__ int f(long) { return 1; }\nC10_DEVICE int f(int) { return 2; }", 3, "C10_DEVICE"),
        ("__device__ char f(long); at::Half f(int);\n__device__ int n = sizeof(f(1));", 3, "at::Half"),
        ("__global__ void k(int *p) {\n#if TORCH_VERSION_MAJOR > 1\n*p = 1;\n#endif\n}", 3, "TORCH_VERSION_MAJOR"),
        ("#ifndef C10_WARP_SIZE\n#define C10_WARP_SIZE 8\n#endif\n__device__ int n = C10_WARP_SIZE;", 5, "C10_WARP"),
    ],
)
def test_device_code_that_needs_the_library_gets_one_message(code, line, thing):
    (error,) = diagnose(TORCH + code)
    assert (error.file, error.line) == ("bad.cu", line)
    assert thing in error.message
    assert "<torch/extension.h>" in error.message


def test_a_specialisation_is_not_lost_silently():
    code = """template <class T> struct S { static const int n = 1; };
        template <> struct S<int> { static const int n = C10_N; };
        __global__ void k(int *p) { *p = S<int>::n; }"""
    (error,) = diagnose(TORCH + code)
    assert (error.line, "C10_N" in error.message) == (4, True)


@pytest.mark.parametrize(
    "code",
    [
        "__global__ void k(int *p) { *p = 1 }",
        "constexpr int f() { return slip; }\n__global__ void k(int *p) { *p = f(); }",
        "__global__ void k(int *p) { if (*p) *p = 1; } p[1] = 2; }",
        "__globl__ void k(int *p) {}",
        "HD int f(int) { return 1; }\n__device__ int f(long) { return 2; }\n__global__ void k(int *p) { *p = f(1); }",
        '#include "config.h"',
        '#include "cublas_utils.h"',
    ],
)
def test_a_mistake_is_still_an_error(code):
    errors = diagnose(TORCH + "void host(at::Tensor t) { t.zero_(); }\n" + code)
    assert {error.line for error in errors} == {3}


def test_an_instance_that_needs_the_library():
    source = TORCH + "using H = at::Half;\ntemplate <class T> __global__ void k(T *p) { *p = gpuAtomicAdd(p, 1); }"
    module = xl.compile(source, language="cuda", device="cpu")
    with pytest.raises(xl.CompileError, match=r"'at::Half' from <torch/extension.h>"):
        module["k<H>"]
    with pytest.raises(xl.CompileError, match=r":3:.*'gpuAtomicAdd' from <torch/extension.h>"):
        module["k<int>"]


def test_device_code_never_runs_an_emptied_body():
    code = "#define JOIN(a, b) a##b\nJOIN(__dev, ice__) int f() { return 1; }\n__global__ void k(int *p) { *p = f(); }"
    assert diagnose(TORCH + code)[0].line in (3, 4)


def test_the_runtime_version_comes_along(values):
    source = "__global__ void k(int *p) {\n#if CUDA_VERSION >= 11000\n*p = 1;\n#endif\n}"
    assert values("#include <ATen/cuda/CUDAContext.h>\n#include <vector>\n" + source, 1) == [1]


def test_a_header_that_is_only_asked_about_stays_absent(values):
    source = "#if __has_include(<nccl.h>)\n#include <nccl.h>\n#error\n#endif\n__global__ void k(int *p) { *p = 1; }"
    assert values(TORCH + source, 1) == [1]


def test_a_header_is_used_once_it_exists(tmp_path):
    (tmp_path / "own.h").write_text("#include <mpi.h>\ninline void sync(MPI_Comm c) { MPI_Barrier(c); }\n")
    (tmp_path / "k.cu").write_text(
        '#include "own.h"\n#include <nccl.h>\n#ifndef N\n#define N 1\n#endif\n__global__ void k(int *p) { *p = N; }'
    )
    (library := tmp_path / "library").mkdir()
    out = np.zeros(1, np.int32)
    for expected in (1, 2):
        xl.load(tmp_path / "k.cu", device="cpu", include_dirs=[library])["k"][1, 1](out)
        assert out[0] == expected
        (library / "nccl.h").write_text("#define N 2\n")
