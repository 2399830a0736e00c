"""`malloc`, `free`, `new` and `delete` in device code."""

import numpy as np
import pytest
from routes import every_route, load

import crosslane as xl

SOURCE = """
__device__ int destroyed;
struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() { atomicAdd(&destroyed, 1); }
};
struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};
struct alignas(128) Strip : Shape {
    int *cells, count;
    __device__ Strip(int count) : cells(new int[count]), count(count) {
        for (int i = 0; i < count; ++i) cells[i] = i;
    }
    __device__ ~Strip() { delete[] cells; }
    __device__ int area() const override {
        int sum = size_t(this) % 128;
        for (int i = 0; i < count; ++i) sum += cells[i];
        return sum;
    }
};
__device__ Shape *shapes[80];
__device__ int *words[80];

__global__ void make() {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i % 3) shapes[i] = new Square(i);
    else shapes[i] = new Strip(i);
    *(words[i] = (int *)malloc(4)) = i;
}

__global__ void use(int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = shapes[79 - i]->area() + *words[i] + size_t(words[i]) % 16;
    delete shapes[79 - i];
    free(words[i]);
    free(nullptr);
}

__global__ void count(int *out) {
    out[0] = destroyed;
    out[1] = malloc(size_t(1) << 40) == nullptr;
}

__global__ void free_badly(int *other, int way) {
    int *p = (int *)malloc(64);
    if (way == 0) free(p);
    free(way == 0 ? p : way == 1 ? p + 4 : other);  // HERE
}

__global__ void exhaust(int *out) {
    void *parts[8];
    int count = 0;
    while (count < 8 && (parts[count] = malloc(200 << 20))) ++count;
    for (*out = count; count;) free(parts[--count]);
}

__global__ void churn(int *wrong) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int turn = 0; turn < 20; ++turn) {
        int size = (i + turn) % 13 + 1, *p = new int[size];
        for (int j = 0; j < size; ++j) p[j] = i;
        __syncthreads();
        for (int j = 0; j < size; ++j) if (p[j] != i) *wrong = 1;
        delete[] p;
    }
}
"""


@every_route
def test_objects_outlive_their_launch(route):
    run, out, index = load(route, SOURCE), np.zeros(80, np.int32), np.arange(80)
    run("make", 2, 40)
    run("use", 2, 40, out)
    np.testing.assert_array_equal(out, np.where(index % 3, index**2, index * (index - 1) // 2)[::-1] + index)
    run("count", 1, 1, out)
    assert out[:2].tolist() == [80, 1]
    line = SOURCE[: SOURCE.index("HERE")].count("\n") + 1
    for way in range(3):
        with pytest.raises(xl.LaunchError, match=f":{line}\\b.*free already or did not come from malloc"):
            run("free_badly", 1, 1, out, way)


def test_a_full_heap_gives_null_and_freed_memory_is_used_again():
    run, out = load("cpu", SOURCE), np.zeros(1, np.int32)
    run("churn", 200, 64, out)
    assert out[0] == 0
    for _ in range(3):
        run("exhaust", 1, 1, out)
        assert out[0] in (3, 4)  # quarters of the heap, of which other tests may have left one begun
