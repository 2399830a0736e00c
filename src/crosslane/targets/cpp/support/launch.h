#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <new>
#include <thread>

enum class Cooperation {
    independent,
    cooperative,         // it waits for its grid, so each block needs a thread
    cooperative_if_few,  // it spins, and so may be making a barrier of its own
};

struct Kernel {
    const char* name;
    Cooperation cooperation;
    Dim3 max_grid;
    Dim3 fixed_block;  // zeros where any block will do
    u32 max_threads;
    u32 max_dynamic_shared_bytes;
    u64 scratch_bytes;  // of shared and private memory; the dynamic shared memory follows
    u64 scratch_alignment;
};

inline u64 volume(Dim3 size) { return u64(size.x) * size.y * size.z; }

inline std::string text_of(Dim3 size) {
    char text[48];
    std::snprintf(text, sizeof text, "(%u, %u, %u)", unsigned(size.x), unsigned(size.y), unsigned(size.z));
    return text;
}

inline u64 nanoseconds() {
    return u64(std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

// What the blocks of one launch share.
struct Launch {
    const Kernel& kernel;
    const Dim3 grid, block;
    const u32 dynamic_shared_bytes;
    u64 unfinished = volume(grid), waiting = 0, meetings = 0;  // for the barrier of the grid
    std::atomic<bool> stopped{false};
    Status status{};
    std::mutex lock{};
    std::condition_variable changed{};

    void stop(Status::Code code, const std::string& message) {
        const std::lock_guard<std::mutex> hold(lock);
        if (!stopped.exchange(true)) status = {code, message};
        changed.notify_all();
    }

    void fail(const char* message, Dim3 block_id, Dim3 thread_id) {
        const std::string place = "block " + text_of(block_id) + ", thread " + text_of(thread_id);
        stop(Status::kernel_failed, std::string(message) + " (kernel '" + kernel.name + "', " + place + ")");
    }

    // These two say whether the launch goes on.
    bool give_way() {
        std::this_thread::yield();
        return !stopped;
    }

    bool wait_for_grid() {
        std::unique_lock<std::mutex> hold(lock);
        const u64 meeting = meetings;
        ++waiting;
        meet_if_all_wait();
        while (meetings == meeting && !stopped) changed.wait(hold);
        return !stopped;
    }

    void leave_grid() {
        const std::lock_guard<std::mutex> hold(lock);
        --unfinished;
        meet_if_all_wait();
    }

    void meet_if_all_wait() {
        if (waiting < unfinished) return;
        waiting = 0;
        ++meetings;
        changed.notify_all();
    }
};

// Gives the reason why a launch is refused, or nothing.
inline std::string refusal(const Kernel& kernel, Dim3 grid, Dim3 block, std::size_t shared_bytes) {
    const auto fits = [](Dim3 size, Dim3 most) {
        return size.x - 1 < most.x && size.y - 1 < most.y && size.z - 1 < most.z;
    };
    const Dim3 max_block{1024, 1024, 64}, fixed = kernel.fixed_block;
    if (!fits(grid, kernel.max_grid))
        return "the grid " + text_of(grid) + " is outside the limit of (1, 1, 1) to " + text_of(kernel.max_grid);
    if (!fits(block, max_block))
        return "the block " + text_of(block) + " is outside the limit of (1, 1, 1) to " + text_of(max_block);
    if (fixed.x && !(fits(block, fixed) && fits(fixed, block)))
        return "the block is " + text_of(block) + ", but the kernel was compiled for " + text_of(fixed);
    if (volume(block) > kernel.max_threads)
        return "a block of " + std::to_string(volume(block)) + " threads is past the limit of " +
               std::to_string(kernel.max_threads);
    if (shared_bytes > kernel.max_dynamic_shared_bytes)
        return std::to_string(shared_bytes) + " bytes of dynamic shared memory are past the limit of " +
               std::to_string(kernel.max_dynamic_shared_bytes);
    if (kernel.cooperation == Cooperation::cooperative && volume(grid) > 4096)
        return "it waits for its grid, so it may have at most 4096 blocks";
    return {};
}

template <class Work> inline bool start_thread(std::thread& thread, Work work) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        thread = std::thread(work);
    } catch (const std::exception&) {
    }
#else
    thread = std::thread(work);
#endif
    return thread.joinable();
}

using RunBlock = void (*)(const void* arguments, Launch& launch, Dim3 block_id, Address scratch);

// Hands out blocks in increasing order, so that one may wait for an earlier one. The caller works too.
inline void run_blocks(Launch& launch, RunBlock run, const void* arguments) {
    const Kernel& kernel = launch.kernel;
    const Dim3 grid = launch.grid;
    const u64 blocks = volume(grid);
    const bool together = kernel.cooperation == Cooperation::cooperative ||
                          (kernel.cooperation == Cooperation::cooperative_if_few && blocks <= 256);
    static const unsigned cores = greater(std::thread::hardware_concurrency(), 1u);
    const u64 workers = together ? blocks : lesser<u64>(blocks, settings.threads ? settings.threads : cores);
    const u64 chunk = kernel.cooperation == Cooperation::independent ? greater<u64>(blocks / workers / 16, 1) : 1;
    const auto aligned = [&](u64 bytes) { return bytes + (0 - bytes) % kernel.scratch_alignment; };
    const u64 scratch_bytes = aligned(kernel.scratch_bytes + launch.dynamic_shared_bytes);
    const std::unique_ptr<void, void (*)(void*)> scratch(
        std::calloc(workers * scratch_bytes + kernel.scratch_alignment, 1), [](void* memory) { std::free(memory); });
    const std::unique_ptr<std::thread[]> threads(new (std::nothrow) std::thread[workers]);
    if (!scratch || !threads)
        return launch.stop(Status::out_of_resources, std::string(kernel.name) + ": there is no memory for its blocks");

    std::atomic<u64> next{0};
    const auto work = [&](u64 worker) {
        const Address own = aligned(address_of(scratch.get())) + worker * scratch_bytes;
        const auto run_block = [&](u64 n) {
            run(arguments, launch, Dim3(u32(n % grid.x), u32(n / grid.x % grid.y), u32(n / grid.x / grid.y)), own);
        };
        if (together) {
            if (launch.wait_for_grid()) run_block(worker);  // none starts unless all can
            return launch.leave_grid();
        }
        for (u64 first; !launch.stopped && (first = next.fetch_add(chunk)) < blocks;)
            for (u64 n = first; n < lesser(first + chunk, blocks) && !launch.stopped; ++n) run_block(n);
    };
    u64 started = 1;
    while (started < workers && start_thread(threads[started], [&work, started] { work(started); })) ++started;
    if (together && started < workers)
        launch.stop(Status::out_of_resources, std::string(kernel.name) + ": there is no thread for each of its blocks");
    work(0);
    while (--started) threads[started].join();
}

template <class Body>
inline Status launch_kernel(const Kernel& kernel, Dim3 grid, Dim3 block, std::size_t shared_bytes, const Body& body) {
    if (const std::string reason = refusal(kernel, grid, block, shared_bytes); !reason.empty())
        return {Status::bad_launch, kernel.name + (": " + reason)};
    Launch launch{kernel, grid, block, u32(shared_bytes)};
    const RunBlock run = [](const void* arguments, Launch& shared, Dim3 block_id, Address scratch) {
        (*static_cast<const Body*>(arguments))(shared, block_id, scratch);
    };
    run_blocks(launch, run, &body);
    return launch.status;
}
