// Shared memory, atomics, events and the C++ library:  crosslane run examples/histogram.cu -- 1000000
#include <cuda_runtime.h>

#include <iostream>
#include <random>
#include <string>
#include <vector>

template <int Bins> __global__ void histogram(const unsigned char *bytes, size_t size, unsigned *counts) {
    __shared__ unsigned own[Bins];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
        atomicAdd(&own[bytes[i] % Bins], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

int main(int count, char **words) {
    constexpr int bins = 128;
    std::vector<unsigned char> bytes(count > 1 ? std::stoul(words[1]) : 1000000);
    std::vector<unsigned> expected(bins), counts(bins);
    std::mt19937 random;
    for (auto &byte : bytes) expected[(byte = random()) % bins]++;

    unsigned char *device_bytes;
    unsigned *device_counts;
    cudaMalloc(&device_bytes, bytes.size());
    cudaMalloc(&device_counts, bins * sizeof(unsigned));
    cudaMemcpy(device_bytes, bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
    cudaMemset(device_counts, 0, bins * sizeof(unsigned));

    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    histogram<bins><<<64, bins>>>(device_bytes, bytes.size(), device_counts);
    cudaEventRecord(stop);
    cudaMemcpy(counts.data(), device_counts, bins * sizeof(unsigned), cudaMemcpyDeviceToHost);

    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
    std::cout << (counts == expected ? "right" : "wrong") << ", in " << milliseconds << " ms\n";
    return counts != expected;
}
