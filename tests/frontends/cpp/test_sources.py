"""Files, macros and standards: everything around the kernels."""

import numpy as np
import pytest

import crosslane as xl
from crosslane.frontends.cpp import prelude, translate_cuda
from crosslane.frontends.source import Options, Source

OUR_HEADERS = "".join(
    f"#include <{path.relative_to(prelude.HEADERS)}>\n"
    for path in sorted(prelude.HEADERS.rglob("*.h"))
    if path.relative_to(prelude.HEADERS).parts[0] not in ("crosslane", "fallback")
)

PROGRAM = """
#include <chrono>
#include <omp.h>
#include <stdio.h>
#include <vector>
__constant__ int bias;
template <int N> __global__ void add(int *out) { out[threadIdx.x] = N + bias; }
#define CHECK(call) if (apiError_t e = call) { fprintf(stderr, "%s", apiGetErrorString(e)); exit(1); }
int main() {
    std::vector<int> host(32);
    int *device, count;
    apiStream_t stream;
    apiEvent_t event;
    PROPERTIES properties;
    CHECK(apiGetDeviceProperties(&properties, 0));
    CHECK(apiMalloc(&device, sizeof(int) * properties.warpSize));
    CHECK(apiStreamCreateWithFlags(&stream, apiStreamNonBlocking));
    CHECK(apiMemcpyToSymbol(bias, host.data(), sizeof(int)));
    CHECK(apiOccupancyMaxActiveBlocksPerMultiprocessor(&count, add<3>, 32, 0));
    dim3 gridDim(1), blockDim(min(32, properties.maxThreadsPerBlock));
    add<3><<<gridDim, blockDim, 0, stream>>>(device);
    LAUNCH;
    CHECK(apiEventCreate(&event));
    CHECK(apiMemcpyAsync(host.data(), device, 128, apiMemcpyDeviceToHost, stream));
    return apiFree(device) != apiSuccess;
}
"""


@pytest.mark.parametrize(
    ("language", "properties", "launch"),
    [
        ("cuda", "cudaDeviceProp", "add<4><<<1, 1>>>(device)"),
        ("hip", "hipDeviceProp_t", "hipLaunchKernelGGL(HIP_KERNEL_NAME(add<4>), 1, dim3(1, 1), 0, 0, device)"),
    ],
)
def test_a_whole_program_yields_its_kernels(values, language, properties, launch):
    defines = {"PROPERTIES": properties, "LAUNCH": launch}
    assert values(PROGRAM.replace("api", language), 1, language, kernel="add<4>", defines=defines) == [4]


@pytest.mark.parametrize(
    ("language", "defines", "expected"),
    [
        ("cuda", {}, [800, 1, 0, 0]),
        ("cuda", {"__CUDA_ARCH__": 610}, [610, 1, 0, 0]),
        ("hip", {}, [0, 0, 1, 0]),
    ],
)
def test_predefined_macros(values, language, defines, expected):
    source = """
        __global__ void k(int *out) {
        #ifdef __CUDA_ARCH__
            out[0] = __CUDA_ARCH__;
        #endif
        #if defined(__CUDACC__) && CUDART_VERSION >= 12000
            out[1] = 1;
        #endif
        #if defined(__HIPCC__) && __HIP_DEVICE_COMPILE__
            out[2] = 1;
        #endif
        #if defined(__HIP_PLATFORM_AMD__) || defined(__AMDGCN_WAVEFRONT_SIZE) || !__CROSSLANE__
            out[3] = 1;
        #endif
        }
    """
    assert values(source, 4, language, defines=defines) == expected


@pytest.mark.parametrize("language", ["cuda", "hip"])
def test_common_words_as_macros_leave_our_headers_alone(values, language):
    words = ["N", "M", "V", "H", "C", "SIZE", "a", "b", "i", "n", "mask", "value", "count", "result", "block", "Size"]
    source = (
        OUR_HEADERS
        + """
        __global__ void k(int *out) {
            auto tile = cooperative_groups::tiled_partition<1>(cooperative_groups::this_thread_block());
            *out = min(T(N), __half2float(hsqrt(half(81)))) + tile.shfl(SQUARE(2), 0) + __shfl_sync(1, mask, 0);
        }"""
    )
    defines = dict.fromkeys(words, 4) | {"T": "float", "SQUARE(p)": "((p) * (p))"}
    assert values(source, 1, language, defines=defines) == [12]


@pytest.mark.parametrize(("std", "version"), [("c++11", 201103), ("c++20", 202002)])
def test_standards(values, std, version):
    source = (
        OUR_HEADERS + "__global__ void k(int *out) { *out = __cplusplus + (make_int2(1, 0) * 2).y + int(half(0.f)); }"
    )
    assert values(source, 1, std=std) == [version]


def test_defines_stay_text(values):
    source = "__global__ void k(int *out) { out[0] = sizeof TEXT, out[1] = TEXT[3]; }"
    assert values(source, 2, defines={"TEXT": r'"a $\"=;`b`"'}) == [10, ord('"')]


def test_odd_bytes_and_paths(tmp_path):
    folder = tmp_path / 'it\'s a "folder"; -é $HOME'
    (folder / "sub").mkdir(parents=True)
    (folder / "sub" / "first one.h").write_bytes(b'\xef\xbb\xbf#include "../second.h" // \xe9\r\n')
    (folder / "second.h").write_text("__device__ void fail() {\n assert(0); }")
    main = folder / "-main file.cu"
    main.write_bytes(
        b'\xef\xbb\xbf// caf\xe9\r\n#include "sub/first one.h"\r\n'
        b"__global__ void k(int *out) { if (*out) fail(); *out = __LINE__ * 100 + sizeof __FILE__; }\r\n"
    )
    kernel, out = xl.load(main, device="cpu")["k"], np.zeros(1, np.int32)
    kernel[1, 1](out)
    assert out[0] == 300 + len(main.name) + 1
    with pytest.raises(xl.LaunchError, match=r"second\.h:2"):
        kernel[1, 1](out)


def test_dependencies_are_the_users_files(tmp_path):
    for name in ("beside.h", 'far "away"/found.h', "unused.h"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("#include <cuda_fp16.h>\n#include <cstdarg>")
    source = Source('#include "beside.h"\n#include <found.h>\n#include "beside.h"', "main.cu", tmp_path)
    translation = translate_cuda(source, Options(include_dirs=(tmp_path / 'far "away"',)))
    assert translation.dependencies == (tmp_path / "beside.h", tmp_path / 'far "away"' / "found.h")


def test_a_toolkit_among_the_include_folders_is_ignored(values, tmp_path):
    (tmp_path / "cuda_fp16.h").write_text("#error the vendor's header")
    source = "#include <cuda_fp16.h>\n__global__ void k(int *out) { *out = sizeof(half); }"
    assert values(source, 1, include_dirs=[tmp_path]) == [2]
