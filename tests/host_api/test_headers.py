"""The host API's headers under the system's own C and C++ compilers."""

import subprocess
from pathlib import Path

import pytest

import crosslane
from crosslane.cli import main

INCLUDE = Path(crosslane.__file__).parent / "frontends/cpp/include"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{INCLUDE}"]

IN_C = """
#include <cuda.h>
#include <hip/hip_runtime_api.h>
#include <vector_types.h>
#if defined(__CUDACC__) || defined(__HIPCC__) || defined(__CUDA_ARCH__)
#error "this is no kernel file"
#endif

float through_c(const void *kernel) {
    struct cudaDeviceProp properties;
    enum cudaMemcpyKind kind = cudaMemcpyDeviceToHost;
    float4 given = make_float4(1, 2, 3, 4);
    dim3 one = {1, 1, 1};
    float sum = 0;
    void *memory, *arguments[2];
    arguments[0] = &memory, arguments[1] = &given;
    if (cudaGetDeviceProperties(&properties, 0) || hipMalloc(&memory, sizeof sum)) return -1;
    if (cudaLaunchKernel(kernel, one, one, arguments, 0, 0) || cudaMemcpy(&sum, memory, sizeof sum, kind)) return -2;
    return sum + (float)properties.warpSize;
}
"""

IN_CPP = """
typedef struct CUstream_st *cudaStream_t;
extern "C" {
#include <cuda_runtime_api.h>
}
#include <cuda_bf16.h>
#include <cuda_fp8.h>

__host__ __device__ __forceinline__ float last(float3 vector) { return vector.z; }
float through_cpp(cudaStream_t stream, dim3 size, __half half, __nv_bfloat16 brain) {
    return float(cudaStreamSynchronize(stream)) + last(make_float3(0, 0, float(size.y))) + float(half) + float(brain);
}
unsigned narrowed_by_gcc(float number) {
    __nv_bfloat16 brain = __float2bfloat16(number);
    brain *= __float2bfloat16_rz(number);
    return __bfloat16_as_ushort(brain) << 16 | __half_as_ushort(__hmax(__float2half_ru(number), -__half(number)));
}
"""

KERNEL_FILE = """
#include <cuda_bf16.h>
extern "C" float through_c(const void *kernel);
float through_cpp(cudaStream_t, dim3, __half, __nv_bfloat16);
unsigned narrowed_by_gcc(float);

__global__ void add_up(float *sum, float4 given) { *sum = given.x + given.y + given.z + given.w; }

int main() {
    printf("%g %g ", through_c((const void *)add_up), through_cpp(0, dim3(1, 100), 0.5f, 0.25f));
    int differences = 0;
    for (unsigned bits = 0x30000000; bits < 0x50000000; bits += 0x4000) {
        float number = __builtin_bit_cast(float, bits | bits << 17);
        if (number != number) continue;
        __nv_bfloat16 brain = __float2bfloat16(number) * __float2bfloat16_rz(number);
        __half half = __hmax(__float2half_ru(number), -__half(number));
        differences += narrowed_by_gcc(number) != (__bfloat16_as_ushort(brain) << 16 | __half_as_ushort(half));
    }
    printf("%d\\n", differences);
}
"""


def test_objects_from_gcc_share_types_and_calls_with_kernel_files(reference_tool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"c.c": IN_C, "cpp.cpp": IN_CPP, "main.cu": KERNEL_FILE}.items():
        Path(name).write_text(text)
    subprocess.run([reference_tool("gcc"), "-std=c99", *STRICT, "-c", "c.c"], check=True)
    subprocess.run([reference_tool("g++"), "-std=c++11", *STRICT, "-c", "cpp.cpp"], check=True)
    assert main(["cc", "main.cu", "c.o", "cpp.o"]) == 0
    assert subprocess.check_output(["./a.out"], text=True, timeout=120) == "42 100.75 0\n"


@pytest.mark.parametrize(("compiler", "name"), [("gcc", "app.c"), ("g++", "app.cpp")])
def test_a_lacking_call_is_named_only_where_it_is_used(compiler, name, reference_tool, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text("""
        #include <cuda_runtime.h>
        static inline int share(void *memory) { cudaIpcMemHandle_t to; return cudaIpcGetMemHandle(&to, memory); }
        int main(void) { return RESULT; }
    """)
    for result, status in (("0", 0), ("share(0)", 1)):
        subprocess.run([reference_tool(compiler), *STRICT, f"-DRESULT={result}", "-c", name], check=True)
        assert main(["cc", "app.o"]) == status
    (message,) = capfd.readouterr().err.splitlines()
    assert "cudaIpcGetMemHandle" in message
