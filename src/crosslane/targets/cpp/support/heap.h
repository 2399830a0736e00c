#include <cstdio>
#include <map>
#include <mutex>
#include <new>

// A kernel's malloc and free. The heap belongs to the program, and outlives launches.
struct Heap {
    static constexpr u64 capacity = u64(1) << 30;
    static constexpr std::align_val_t alignment{16};
    std::mutex lock;
    std::map<Address, u64> sizes;
    u64 used = 0;

    Address allocate(u64 size) {
        const std::lock_guard<std::mutex> hold(lock);
        void* const memory = size <= capacity - used ? ::operator new(size, alignment, std::nothrow) : nullptr;
        if (memory) used += sizes[address_of(memory)] = size;
        return address_of(memory);
    }

    // Says whether the launch goes on.
    bool release(Launch& launch, Address address) {
        const std::lock_guard<std::mutex> hold(lock);
        if (const auto found = sizes.find(address); found != sizes.end()) {
            used -= found->second;
            sizes.erase(found);
            ::operator delete(pointer_to(address), alignment);
        } else if (address) {
            char cause[128];
            std::snprintf(cause, sizeof cause,
                          "it freed the address %p, which is free already or did not come from malloc or new",
                          pointer_to(address));
            launch.stop(Status::kernel_failed, "kernel '" + std::string(launch.kernel.name) + "' failed: " + cause);
            return false;
        }
        return true;
    }
};

inline Heap& heap() {
    static Heap* const only = new Heap;  // never destroyed, since a destructor may launch a kernel
    return *only;
}
