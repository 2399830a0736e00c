// Cooperative groups: the grid, the block, tiles, and sets of lanes within one warp.
#pragma once

#include "cooperative_groups/wide_tiles.h"

namespace cooperative_groups {

// The block, or part of a warp.
class thread_group {
  public:
    unsigned __mask;  // its lanes, or none for the whole block

    __device__ void sync() const {
        if (__mask) __syncwarp(__mask);
        else __syncthreads();
    }
    __device__ unsigned num_threads() const { return __mask ? __popc(__mask) : blockDim.x * blockDim.y * blockDim.z; }
    __device__ unsigned size() const { return num_threads(); }
    __device__ unsigned thread_rank() const {
        return __mask ? __popc(__mask & ((1u << __xl_lane()) - 1)) : __xl_thread_index();
    }
};

class thread_block : public thread_group {
  public:
    struct arrival_token {};

    static __device__ void sync() { __syncthreads(); }
    static __device__ arrival_token barrier_arrive() { return {}; }
    static __device__ void barrier_wait(arrival_token &&) { __syncthreads(); }
    static __device__ unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    static __device__ unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static __device__ unsigned thread_rank() { return __xl_thread_index(); }
    static __device__ dim3 group_index() { return blockIdx; }
    static __device__ dim3 thread_index() { return threadIdx; }
    static __device__ dim3 dim_threads() { return blockDim; }
    static __device__ dim3 group_dim() { return blockDim; }
};

class grid_group {
    typedef unsigned long long __count;

  public:
    struct arrival_token {};

    static __device__ void sync() __XL_IS("gpu.grid_barrier");
    static __device__ arrival_token barrier_arrive() { return {}; }
    static __device__ void barrier_wait(arrival_token &&) { sync(); }
    static __device__ bool is_valid() { return true; }
    static __device__ __count num_blocks() { return __count(gridDim.x) * gridDim.y * gridDim.z; }
    static __device__ __count block_rank() {
        return (__count(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static __device__ __count num_threads() { return num_blocks() * thread_block::size(); }
    static __device__ __count size() { return num_threads(); }
    static __device__ __count thread_rank() { return block_rank() * thread_block::size() + __xl_thread_index(); }
    static __device__ dim3 block_index() { return blockIdx; }
    static __device__ dim3 dim_blocks() { return gridDim; }
    static __device__ dim3 group_dim() { return gridDim; }
    static __device__ dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    static __device__ dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
};

// One of the parts that a group was cut into.
class __part : public thread_group {
  public:
    unsigned __number, __parts;

    __device__ unsigned meta_group_rank() const { return __number; }
    __device__ unsigned meta_group_size() const { return __parts; }
};

template <unsigned _Size> class __narrow_tile : public __part {
    static_assert(_Size && !(_Size & (_Size - 1)), "the size of a tile must be a power of two");

    static __device__ unsigned __first_lane() { return __xl_thread_index() & (32 - _Size); }
    static __device__ unsigned __lanes() { return ~0u >> (32 - _Size) % 32 << __first_lane(); }

  public:
    template <class _Parent> __device__ void __cut_from(const _Parent &) { __mask = __lanes(); }

    static constexpr unsigned num_threads() { return _Size; }
    static constexpr unsigned size() { return _Size; }
    static __device__ unsigned thread_rank() { return __xl_thread_index() % _Size; }
    static __device__ void sync() { __syncwarp(__lanes()); }

#define __XL_TILE_SHUFFLE(name)                                                                                        \
    template <class _T> __device__ _T name(_T __value, unsigned __operand) const {                                     \
        if constexpr (__is_arithmetic(_T) && sizeof(_T) <= 8 && sizeof(_T) >= 4) {                                     \
            return __##name##_sync(__mask, __value, __operand, _Size);                                                 \
        } else {                                                                                                       \
            return __by_words(__value, [&](unsigned __word) { return name(__word, __operand); });                      \
        }                                                                                                              \
    }
    __XL_TILE_SHUFFLE(shfl)
    __XL_TILE_SHUFFLE(shfl_up)
    __XL_TILE_SHUFFLE(shfl_down)
    __XL_TILE_SHUFFLE(shfl_xor)

    __device__ int any(int __vote) const { return __xl_ballot(__mask, __vote) != 0; }
    __device__ int all(int __vote) const { return __xl_ballot(__mask, !__vote) == 0; }
    __device__ __xl_lanes ballot(int __vote) const { return __xl_ballot(__mask, __vote) >> __first_lane(); }
    template <class _T> __device__ __xl_lanes match_any(_T __value) const {
        return __match_any_sync(__mask, __value) >> __first_lane();
    }
    template <class _T> __device__ __xl_lanes match_all(_T __value, int &__same) const {
        return __match_all_sync(__mask, __value, &__same) >> __first_lane();
    }
};

template <unsigned _Size, class _Parent = void> class thread_block_tile;

template <unsigned _Size>
class thread_block_tile<_Size, void>
    : public ::std::conditional<_Size <= 32, __narrow_tile<_Size>, __wide_tile<_Size>>::type {};

template <unsigned _Size, class _Parent> class thread_block_tile : public thread_block_tile<_Size, void> {};

// Any lanes of one warp, ranked in the order of the lanes.
class coalesced_group : public __part {
    // From a bit for each lane to a bit for each rank.
    __device__ unsigned __by_rank(unsigned __lanes) const {
        unsigned __ranks = 0;
        for (; __lanes; __lanes &= __lanes - 1) __ranks |= 1u << __popc(__mask & (__lanes - 1) & ~__lanes);
        return __ranks;
    }

  public:
    __device__ void sync() const { __syncwarp(__mask); }
    __device__ unsigned num_threads() const { return __popc(__mask); }
    __device__ unsigned size() const { return __popc(__mask); }
    __device__ unsigned thread_rank() const { return __popc(__mask & ((1u << __xl_lane()) - 1)); }

    template <class _T> __device__ _T shfl(_T __value, unsigned __rank) const {
        unsigned __lane = __fns(__mask, 0, __rank % size() + 1);
        return __by_words(__value, [&](unsigned __word) { return __shfl_sync(__mask, __word, __lane); });
    }
    template <class _T> __device__ _T shfl_up(_T __value, unsigned __distance) const {
        unsigned __rank = thread_rank();
        return shfl(__value, __distance <= __rank ? __rank - __distance : __rank);
    }
    template <class _T> __device__ _T shfl_down(_T __value, unsigned __distance) const {
        unsigned __rank = thread_rank();
        return shfl(__value, __distance < size() - __rank ? __rank + __distance : __rank);
    }

    __device__ int any(int __vote) const { return __xl_ballot(__mask, __vote) != 0; }
    __device__ int all(int __vote) const { return __xl_ballot(__mask, !__vote) == 0; }
    __device__ __xl_lanes ballot(int __vote) const { return __by_rank(__xl_ballot(__mask, __vote)); }
    template <class _T> __device__ __xl_lanes match_any(_T __value) const {
        return __by_rank(__match_any_sync(__mask, __value));
    }
    template <class _T> __device__ __xl_lanes match_all(_T __value, int &__same) const {
        return __by_rank(__match_all_sync(__mask, __value, &__same));
    }
};

__XL_DEVICE coalesced_group __make_part(unsigned __mask, unsigned __number, unsigned __parts) {
    coalesced_group __group;
    __group.__mask = __mask;
    __group.__number = __number;
    __group.__parts = __parts;
    return __group;
}

__XL_DEVICE thread_block this_thread_block() { return {}; }

// Tiles of several warps find their own room.
template <unsigned _Threads = 1024> struct block_tile_memory {};
template <unsigned _Threads> __XL_DEVICE thread_block this_thread_block(block_tile_memory<_Threads> &) { return {}; }

__XL_DEVICE grid_group this_grid() { return {}; }
__XL_DEVICE coalesced_group coalesced_threads() { return __make_part(__xl_active(), 0, 1); }

template <unsigned _Size, class _Parent>
__XL_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &__parent) {
    thread_block_tile<_Size, _Parent> __tile;
    __tile.__number = __parent.thread_rank() / _Size;
    __tile.__parts = (__parent.size() + _Size - 1) / _Size;
    __tile.__cut_from(__parent);
    return __tile;
}

template <int = 0> __XL_DEVICE thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

[[noreturn]] __device__ void __xl_bad_tile_size()
    __XL_IS("gpu.trap:message=a tile size must be 1 to 32 and a power of two");

// A size that is known only at run time.
template <class _Parent> __XL_DEVICE coalesced_group tiled_partition(const _Parent &__parent, unsigned __size) {
    if (__size - 1 > 31 || __size & (__size - 1)) __xl_bad_tile_size();
    unsigned __number = __parent.thread_rank() / __size, __count = __parent.size(), __mask = __parent.__mask;
    if (!__mask) __mask = ~0u >> (32 - min(__count - (__xl_thread_index() & ~31u), 32u));
    return __make_part(__xl_match(__mask, __number), __number, (__count + __size - 1) / __size);
}

template <class _Label> __XL_DEVICE coalesced_group labeled_partition(const __part &__parent, _Label __label) {
    unsigned __mask = __xl_match(__parent.__mask, (unsigned long long)__label);
    unsigned __below = (__mask - 1) & ~__mask;
    unsigned __leaders = __xl_ballot(__parent.__mask, __below + 1 == 1u << __xl_lane());
    return __make_part(__mask, __popc(__leaders & __below), __popc(__leaders));
}

__XL_DEVICE coalesced_group binary_partition(const __part &__parent, bool __side) {
    unsigned __ones = __xl_ballot(__parent.__mask, __side), __zeros = __parent.__mask & ~__ones;
    return __make_part(__side ? __ones : __zeros, __side && __zeros, (__ones != 0) + (__zeros != 0));
}

template <class _Group> __XL_DEVICE void sync(const _Group &__group) { __group.sync(); }
template <class _Group> __XL_DEVICE void synchronize(const _Group &__group) { __group.sync(); }
template <class _Group> __XL_DEVICE auto thread_rank(const _Group &__group) -> decltype(__group.thread_rank()) {
    return __group.thread_rank();
}
template <class _Group> __XL_DEVICE auto group_size(const _Group &__group) -> decltype(__group.size()) {
    return __group.size();
}

template <class _Group, class _Function, class... _Arguments>
__XL_DEVICE void invoke_one(const _Group &__group, _Function &&__function, _Arguments &&...__arguments) {
    if (__group.thread_rank() == 0) __function(std::forward<_Arguments>(__arguments)...);
}

template <class _Group, class _Function, class... _Arguments>
__XL_DEVICE auto invoke_one_broadcast(const _Group &__group, _Function &&__function, _Arguments &&...__arguments)
    -> typename std::decay<decltype(__function(std::forward<_Arguments>(__arguments)...))>::type {
    typename std::decay<decltype(__function(std::forward<_Arguments>(__arguments)...))>::type __result{};
    if (__group.thread_rank() == 0) __result = __function(std::forward<_Arguments>(__arguments)...);
    return __group.shfl(__result, 0);
}

}  // namespace cooperative_groups
