// What a GPU's driver must get right, one scene to an argument.
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <string>
#include <thread>

#include <cooperative_groups.h>

#define SHOW(call) printf("%s ", cudaGetErrorName(call))

struct Target {
    char tag;
    int *at;
};
__constant__ int offsets[2] = {10, 20};
__managed__ int totals[2000] = {5};
static int neighbours[3000];

__global__ void add(short scale, Target target) { target.at[threadIdx.x] += scale * offsets[1] + totals[0]; }
__global__ void say(int number) {
    assert(number > 0);
    printf("%s %d.%d ", "said", number, threadIdx.x);
}
__global__ void store(int *to) { *to = 1; }
__global__ void meet(int *count) {
    extern __shared__ int own[];
    own[0] = atomicAdd(count, 1);
    cooperative_groups::this_grid().sync();
    if (own[0] == 0) count[1] = *(volatile int *)count;
}

static void arguments() {
    int *memory, back[3] = {1, 2, 3};
    cudaMalloc(&memory, sizeof back);
    cudaMemcpy(memory, back, sizeof back, cudaMemcpyHostToDevice);
    std::thread([=] { add<<<1, 3>>>(-2, {'x', memory}); }).join();
    cudaMemcpy(back, memory, sizeof back, cudaMemcpyDeviceToHost);
    printf("%p %d", memory, back[2]);
}

static void host_memory() {
    int *memory, *seen;
    add<<<1, 2>>>(1, {0, totals + 1998});
    cudaHostRegister(neighbours + 1000, 8, cudaHostRegisterMapped);
    cudaHostGetDevicePointer(&seen, neighbours + 1001, 0);
    store<<<1, 1>>>(seen);
    cudaMemsetAsync(neighbours + 1000, 1, 1);
    cudaMemsetAsync(totals + 1, 2, 1);
    cudaMalloc(&memory, sizeof neighbours);
    SHOW(cudaMemcpy(memory, neighbours, sizeof neighbours, cudaMemcpyDefault));  // pageable, pinned, pageable
    SHOW(cudaMemcpy(totals + 2, memory + 1000, 8, cudaMemcpyDefault));
    cudaGetSymbolAddress((void **)&seen, totals);
    printf("%d %d %d %d %d", totals[1999], totals[1], totals[2], totals[3], seen == totals);
}

static void output() {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    say<<<1, 1, 0, stream>>>(1);
    cudaStreamDestroy(stream);
    say<<<1, 1>>>(2);
    printf("queued ");
    cudaDeviceSynchronize();
    printf("waited ");
    say<<<1, 1>>>(3);
    fflush(stdout);
    if (!fork()) exit(0);
    wait(nullptr);
}

// The failure lies behind an event, in a stream that has more to do.
static void assertion() {
    cudaStream_t stream;
    cudaEvent_t event;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaEventCreate(&event);
    say<<<1, 1, 0, stream>>>(0);
    cudaEventRecord(event, stream);
    cudaLaunchHostFunc(stream, [](void *) {}, nullptr);
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaDeviceReset());
    say<<<1, 1>>>(4);
    SHOW(cudaDeviceSynchronize());
}

static void fault() {
    add<<<1, 2>>>(1, {0, totals});
    store<<<1, 1>>>(nullptr);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaDeviceReset());
    totals[0] = 1, totals[1] = 0;
    std::thread([] { add<<<1, 2>>>(1, {0, totals + 1}); }).join();
    SHOW(cudaDeviceSynchronize());
    printf("%d", totals[1]);
}

static void cooperation() {
    int *count, each, processors, shared = 60 << 10;
    cudaMallocManaged(&count, 8);
    cudaMemset(count, 0, 8);
    cudaMemAdvise(count, 8, cudaMemAdviseSetReadMostly, 0);
    cudaMemPrefetchAsync(count, 8, cudaCpuDeviceId);
    cudaFuncSetAttribute(meet, cudaFuncAttributeMaxDynamicSharedMemorySize, shared);
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, meet, 1, shared);
    void *given[] = {&count};
    SHOW(cudaLaunchCooperativeKernel(meet, each * processors + 1, 1, given, shared));
    SHOW(cudaLaunchCooperativeKernel(meet, each * processors, 1, given, shared));
    cudaDeviceSynchronize();
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, meet, 1, 4);
    printf("%d %d", count[1], each);
}

static void callback() {
    cudaStream_t stream;
    cudaStreamCreateWithPriority(&stream, 0, -1);
    cudaLaunchHostFunc(stream, [](void *) { SHOW(cudaMalloc((void **)neighbours, 4)); }, nullptr);
    SHOW(cudaStreamSynchronize(stream));
}

// The first launch takes far longer to prepare than to run.
static void timing() {
    cudaEvent_t start, end;
    int *memory;
    float milliseconds;
    cudaMalloc(&memory, 4);
    cudaEventCreate(&start), cudaEventCreate(&end);
    cudaEventRecord(start);
    store<<<1, 1>>>(memory);
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    SHOW(cudaEventElapsedTime(&milliseconds, start, end));
}

static void name() {
    cudaDeviceProp device;
    SHOW(cudaGetDeviceProperties(&device, 0));
    printf("%s %d %d %zu", device.name, device.warpSize, device.multiProcessorCount, device.sharedMemPerBlockOptin);
}

// It is destroyed after the vendor's library has shut down.
static struct Late {
    void *memory;
    ~Late() {
        if (memory) SHOW(cudaFree(memory));
    }
} late;

int main(int, char **words) {
#define SCENE(scene) if (words[1] == std::string(#scene)) scene()
    SCENE(arguments); SCENE(host_memory); SCENE(output); SCENE(assertion); SCENE(fault);
    SCENE(cooperation); SCENE(callback); SCENE(timing); SCENE(name);
    if (words[1] == std::string("late")) cudaMalloc(&late.memory, 4);
}
