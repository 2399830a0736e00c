import pytest


@pytest.mark.parametrize("language", ["cuda", "hip"])
def test_a_program_may_define_its_own(language, values):
    source = """
        static __inline__ __device__ double atomicAdd(double *, double) { return 1; }
        __device__ float atomicMax(float *, float) { return 2; }
        __host__ __device__ inline int min(int, int) { return 3; }
        __device__ int __shfl_xor(int, int, int = 32) { return 4; }
        __global__ void k(int *out) {
            out[0] = atomicAdd((double *)0, 1.0), out[1] = atomicMax((float *)0, 1.0f);
            out[2] = min(0, 1), out[3] = __shfl_xor(0, 0);
        }
    """
    assert values(source, 4, language) == [1, 2, 3, 4]
