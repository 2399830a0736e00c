// Prints the seconds that one launch of an empty kernel takes, with its wait: the median of the best round.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

__global__ void empty(float *) {}

int main() {
    int cores;
    float *memory;
    cudaDeviceGetAttribute(&cores, cudaDevAttrMultiProcessorCount, 0);
    cudaMalloc(&memory, sizeof *memory);
    double best = 1;
    for (int round = 0; round < 7; round++) {
        std::vector<double> seconds(2001);
        for (double &one : seconds) {
            auto start = std::chrono::steady_clock::now();
            empty<<<cores, 32>>>(memory);
            if (cudaDeviceSynchronize() != cudaSuccess) return 1;
            one = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        }
        std::sort(seconds.begin(), seconds.end());
        best = std::min(best, seconds[seconds.size() / 2]);
    }
    printf("%g\n", best);
}
