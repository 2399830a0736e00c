#include <cooperative_groups/reduce.h>
#include <cub/cub.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/cmath>
#include <cuda/functional>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/complex>
#include <cuda/std/utility>

#include "table.h"

namespace cg = cooperative_groups;

// It does not commute, so the order of operands shows.
struct Later {
    __device__ int operator()(int earlier, int later) const { return later % 4 ? earlier : later; }
};

__global__ void block_collectives(Cell *table, const int *a_, int *out) {
    typedef cub::BlockReduce<int, 70> Reduce;
    typedef cub::BlockScan<int, 70> Scan;
    __shared__ Reduce::TempStorage reduce;
    __shared__ Scan::TempStorage scan;
    int i = start(table), items[2], all, last;
    cub::BlockLoad<int, 70, 2>().Load(a_, items, 135, 0);
    int sum = Reduce(reduce).Sum(items);
    int key = cub::BlockReduce<cub::KeyValuePair<int, int>, 70>().Reduce({i, items[0] / 10}, cub::ArgMax(), 40).key;
    if (i == 0) PUT(sum), PUT(key);
    Scan(scan).InclusiveScan(items[0], last, Later());
    __syncthreads();
    Scan(scan).ExclusiveSum(items, items, all);
    PUT(last), PUT(all);
    cub::BlockStore<int, 70, 2>().Store(out, items, 137);
}

__global__ void warp_collectives(Cell *table, const int *a_) {
    int i = start(table), a = a_[i], before, all, last;
    int sum = cub::WarpReduce<int>().Sum(a), least = cub::WarpReduce<int, 8>().Reduce(a, cub::Min(), 5);
    int segment = cub::WarpReduce<int, 8>().HeadSegmentedSum(a, i % 8 % 3 == 0);
    if (i % 32 == 0) PUT(sum);
    if (i % 8 == 0) PUT(least);
    if (i % 8 % 3 == 0) PUT(segment);
    cub::WarpScan<int, 16> scan;
    scan.ExclusiveSum(a, before, all), scan.InclusiveScan(a, last, Later());
    PUT(before), PUT(all), PUT(last), PUT(scan.Broadcast(a, 5));
}

__global__ void utilities(Cell *table, const unsigned *a_) {
    unsigned a = a_[start(table)];
    cuda::std::array<unsigned, 2> row{1, a};
    cuda::std::swap(row[0], row[1]);
    PUT(row[0]), PUT(cuda::ceil_div(a, 7)), PUT(cuda::round_up(a, 10)), PUT(cuda::ilog2(a));
    PUT(cuda::std::bit_ceil(a)), PUT(cuda::std::rotr(a, 36)), PUT(cuda::maximum<>{}(a, 500000l));
    PUT(cuda::round_down(a, 10)), PUT(cuda::minimum<>{}(a, 500000l)), PUT(cuda::is_power_of_two(a % 9));
    PUT(cuda::next_power_of_two(a)), PUT(cuda::prev_power_of_two(a));
    PUT_AS(exchanged, cuda::proclaim_return_type<long>(cuda::std::identity{})(cuda::std::exchange(row[1], 9u)));
    cuda::std::complex<double> z(a * 0x1p-20, 0.5);
    PUT((z * z + exp(z)).imag()), PUT(sqrt(conj(z)).imag()), PUT(pow(z, z).real()), PUT(log(z).real());
    PUT((sin(z) + cos(z) + sinh(z) + cosh(z)).real()), PUT(cuda::std::polar(abs(z) + norm(z), arg(z)).imag());
}

struct Totals {
    cuda::atomic<int, cuda::thread_scope_device> count;
    cuda::std::atomic<float> sum;
    int greatest, reduced;
    unsigned char bytes[4];
    unsigned short halves[2];
};

// Every order and scope is there, although only a lost update would show.
__global__ void orders(Cell *table, void *memory, long long *own) {
    __shared__ int shared[64];
    Totals &totals = *(Totals *)memory;
    int i = start(table);
    ++totals.count;
    totals.sum.fetch_add(0.5f * i, cuda::memory_order_relaxed);
    cuda::atomic_ref<int, cuda::thread_scope_device>(totals.greatest).fetch_max(i % 77, cuda::memory_order_acq_rel);
    cuda::atomic_ref<unsigned char>(totals.bytes[i % 3]).fetch_add(7, cuda::memory_order_release);
    cuda::atomic_ref<unsigned short>(totals.halves[1]).fetch_xor(i * i, cuda::memory_order_acquire);
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    cg::reduce_update_async(warp, cuda::atomic_ref<int>(totals.reduced), i, cg::plus<int>());

    cuda::atomic_ref<long long, cuda::thread_scope_system> wide(own[i]);
    long long guess = i % 2;
    wide.store(1, cuda::memory_order_release);
    PUT(wide.compare_exchange_strong(guess, 1ll << 40)), PUT(guess), PUT(wide.load(cuda::memory_order_acquire));
    cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::thread_scope_device);
    cuda::atomic_ref<int, cuda::thread_scope_block> near(shared[threadIdx.x]);
    near.store(i);
    PUT(near.exchange(3, cuda::memory_order_acq_rel)), PUT(near.load());
}

// Plain data goes from the first block to the second, ordered by the flag alone.
__global__ void release_acquire(Cell *table, int *flags, int *letters) {
    int i = start(table);
    cuda::atomic_ref<int, cuda::thread_scope_device> flag(flags[threadIdx.x]);
    if (blockIdx.x == 0) {
        letters[i] = 3 * i;
        flag.store(1, cuda::memory_order_release);
    } else {
        while (!flag.load(cuda::memory_order_acquire)) {}
        PUT(letters[threadIdx.x]);
    }
}

__global__ void pipelines(Cell *table, const int *in) {
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ int stages[2][64];
    int i = start(table), sum = 0;
    auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int fetched = 0, used = 0; used < 3; ++used) {
        for (; fetched < 3 && fetched < used + 2; ++fetched) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, stages[fetched % 2], in + 64 * fetched, cuda::aligned_size_t<4>(256), pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        sum += stages[used % 2][63 - i];
        pipeline.consumer_release();
    }
    PUT(sum);
}

// The last 64 threads leave early, and the others go on without them.
__global__ void barriers(Cell *table, int *data) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int room[128];
    auto block = cg::this_thread_block();
    int i = start(table);
    if (i == 0) init(&barrier, 128);
    block.sync();
    cuda::memcpy_async(block, room, data, sizeof room, barrier);
    barrier.arrive_and_wait();
    PUT(room[127 - i]);
    if (i >= 64) return barrier.arrive_and_drop();
    for (int turn = 0; turn < 2; ++turn) {
        int next = room[(i + 1) % 64];
        auto token = barrier.arrive();
        barrier.wait(cuda::std::move(token));
        room[i] = next;
        barrier.arrive_and_wait();
    }
    PUT(room[i]);
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock(1);
__device__ cuda::counting_semaphore<cuda::thread_scope_device, 2> seats(2);

__global__ void semaphores(int *total) {
    if (threadIdx.x % 64) return;
    seats.acquire(), lock.acquire();
    *total = 3 * *total + 1;
    lock.release(), seats.release();
}
