def test_pipelined_copies_and_the_barriers_other_names(values):
    source = """
        #include <cuda_pipeline.h>
        __global__ void k(int *out) {
            __shared__ int2 staged[2];
            int i = threadIdx.x;
            int2 mine = {i + 1, 9};
            __pipeline_memcpy_async(&staged[i], &mine, 8, 4 * i);
            __pipeline_commit();
            __pipeline_wait_prior(0);
            __barrier_sync(0);
            out[i] = staged[1 - i].x * 10 + staged[1 - i].y;
            out[2] = syncthreads_count(true) * 100 + syncthreads_or(i) * 10 + syncthreads_and(i);
        }"""
    assert values(source, 3, threads=2) == [20, 19, 210]
