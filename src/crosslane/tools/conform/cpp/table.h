// The kernels' side of tables.py. Include it last.
#pragma once

#include <type_traits>

typedef unsigned long long u64;
typedef u64 Cell;
constexpr int COLUMNS = 256, FIRST_ROW = __COUNTER__ + 1;

__device__ inline int thread_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

__device__ inline int thread_in_grid() {
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return block * (blockDim.x * blockDim.y * blockDim.z) + thread_in_block();
}

// Moves to the thread's own column, and gives its number.
__device__ inline int start(Cell *&table) {
    int i = thread_in_grid();
    table += i;
    return i;
}

template <class T> __device__ Cell cell_of(T value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) return Cell(value);
    else if constexpr (std::is_floating_point_v<T>) return __double_as_longlong(value);
    else return cell_of(float(value));
}

// Rows are counted in the text, so these must not be used in another macro's definition, nor in an `#if` that
// more rows follow.
#define PUT(...) (table[(__COUNTER__ - FIRST_ROW) * COLUMNS] = cell_of(__VA_ARGS__))
#define PUT_AS(name, ...) PUT(__VA_ARGS__)
