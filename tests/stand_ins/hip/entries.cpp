// AMD's HIP runtime, as of ROCm 6. A thread has a current card rather than a context.
#include <cstring>
#include <map>

#include "../core/core.h"
#include "code_objects.h"

namespace stand_in {

const bool NEEDS_CONTEXTS = false;
std::string configured_cards() { return setting("STAND_IN_HIP_CARDS", "gfx90a:sramecc+:xnack-"); }
uint32_t max_shared_bytes(const Card&) { return 64 << 10; }

namespace {

constexpr int PROPERTIES_BYTES = 1472, TOTAL_MEMORY_AT = 288, ARCHITECTURE_AT = 1160;  // of hipDeviceProp_tR0600

int attribute_of(const Card& card, int attribute) {
    const std::map<int, int> values = {
        {56, 1024}, {26, 1024}, {27, 1024}, {28, 1024},  // a block's threads, and along each axis
        {29, INT32_MAX}, {30, 65536}, {31, 65536},       // the grid
        {74, int(max_shared_bytes(card))}, {87, card.architecture[3] == '9' ? 64 : 32},
        {5, 1500000}, {10017, 100000}, {19, 4 << 20},    // the two clocks, the cache
        {63, PROCESSORS}, {57, THREADS_PER_PROCESSOR}, {16, 0}, {9, 1},  // managed memory may be used concurrently
        {10, card.architecture[3] == '9'},               // cooperative launches
    };
    require(values.count(attribute), INVALID_VALUE, "the stand-in lacks this attribute");
    return values.at(attribute);
}

const char* name_of_error(int result) {
    const std::map<int, const char*> names = {
        {0, "hipSuccess"},
        {1, "hipErrorInvalidValue"},
        {2, "hipErrorOutOfMemory"},
        {3, "hipErrorNotInitialized"},
        {100, "hipErrorNoDevice"},
        {200, "hipErrorInvalidImage"},
        {209, "hipErrorNoBinaryForGpu"},
        {400, "hipErrorInvalidHandle"},
        {700, "hipErrorIllegalAddress"},
        {719, "hipErrorLaunchFailure"},
    };
    return names.count(result) ? names.at(result) : "hipErrorUnknown";
}

void launch_within_32_bits(Handle kernel, Launch given, Handle stream, void** parameters, void** extra) {
    for (int axis = 0; axis < 3; axis++)
        require(uint64_t(given.grid[axis]) * given.block[axis] <= UINT32_MAX, INVALID_CONFIGURATION, "a huge grid");
    launch(kernel, given, stream, parameters, extra);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" const char* hipGetErrorName(int result) { return name_of_error(result); }
extern "C" const char* hipGetErrorString(int) { return "an error of the stand-in"; }
#pragma GCC visibility pop

ENTRY hipGetLastError() {
    return call(__func__, NOTHING, {}, [] {});
}
ENTRY hipInit(unsigned flags) {
    return call(__func__, DRIVER, {flags}, [&] { require(!flags, INVALID_VALUE, "flags"); });
}
ENTRY hipRuntimeGetVersion(int* version) {
    return call(__func__, NOTHING, {}, [&] { *version = std::stoi(setting("STAND_IN_HIP_VERSION", "60342134")); });
}

// Cards

ENTRY hipGetDeviceCount(int* count) {
    return call(__func__, DRIVER, {}, [&] { *count = card_count(); });
}
ENTRY hipGetDevice(int* device) {
    return call(__func__, DRIVER, {}, [&] { *device = current_card(); });
}
ENTRY hipSetDevice(int device) {
    return call(__func__, DRIVER, {uint64_t(device)}, [&] { card(device), context_stack().back() = device; });
}
ENTRY hipDeviceGetAttribute(int* value, int attribute, int device) {
    return call(__func__, DRIVER, {uint64_t(attribute)}, [&] { *value = attribute_of(card(device), attribute); });
}
ENTRY hipGetDevicePropertiesR0600(char* properties, int device) {
    return call(__func__, DRIVER, {uint64_t(device)}, [&] {
        const std::string& architecture = card(device).architecture;
        uint64_t bytes = memory_bytes();
        memset(properties, 0, PROPERTIES_BYTES);
        strcpy(properties, ("Stand-in " + architecture.substr(0, architecture.find(':'))).c_str());
        memcpy(properties + TOTAL_MEMORY_AT, &bytes, sizeof bytes);
        strcpy(properties + ARCHITECTURE_AT, architecture.c_str());
    });
}
ENTRY hipDeviceSynchronize() {
    return call(__func__, CONTEXT, {}, [&] { synchronize_card(current_card()); });
}

// Memory. Freeing waits for the card.

ENTRY hipMalloc(Address* address, uint64_t size) {
    return call(__func__, CONTEXT, {size}, [&] { *address = size ? allocate(Kind::DEVICE, size).address : 0; });
}
ENTRY hipMallocManaged(Address* address, uint64_t size, unsigned flags) {
    return call(__func__, CONTEXT, {size, flags}, [&] {
        require(flags == 1 || flags == 2, INVALID_VALUE, "flags");
        *address = allocate(Kind::MANAGED, size).address;
    });
}
ENTRY hipHostMalloc(Address* address, uint64_t size, unsigned flags) {
    return call(__func__, CONTEXT, {size, flags}, [&] { *address = size ? allocate(Kind::PINNED, size).address : 0; });
}
ENTRY hipFree(Address address) {
    return call(__func__, CONTEXT, {address}, [&] {
        if (address) synchronize_card(current_card()), release(address);
    });
}
ENTRY hipHostFree(Address address) {
    return call(__func__, CONTEXT, {address}, [&] {
        if (address) synchronize_card(current_card()), release(address, true);
    });
}
ENTRY hipMemGetInfo(uint64_t* free, uint64_t* total) {
    return call(__func__, CONTEXT, {}, [&] { *free = (*total = memory_bytes()) - card(current_card()).used_bytes; });
}
ENTRY hipPointerGetAttribute(int* value, int attribute, Address address) {
    return call(__func__, DRIVER, {uint64_t(attribute), address}, [&] {
        require(attribute == 9, NOT_SUPPORTED, "the stand-in lacks this attribute");
        require(find_allocation(address), INVALID_VALUE, "not the driver's memory");
        *value = find_allocation(address)->card;
    });
}
ENTRY hipMemcpyHtoDAsync(Address to, Address from, uint64_t size, Handle stream) {
    return call(__func__, CONTEXT, {to, from, size, stream}, [&] {
        device_bytes(to, size), copy(to, from, {size}, stream, true);
    });
}
ENTRY hipMemcpyDtoHAsync(Address to, Address from, uint64_t size, Handle stream) {
    return call(__func__, CONTEXT, {to, from, size, stream}, [&] {
        device_bytes(from, size), copy(to, from, {size}, stream, true);
    });
}
ENTRY hipMemcpyDtoDAsync(Address to, Address from, uint64_t size, Handle stream) {
    return call(__func__, CONTEXT, {to, from, size, stream}, [&] {
        device_bytes(to, size), device_bytes(from, size), copy(to, from, {size}, stream, true);
    });
}
ENTRY hipMemcpyAsync(Address to, Address from, uint64_t size, unsigned kind, Handle stream) {
    return call(__func__, CONTEXT, {to, from, size, stream, kind}, [&] {
        require(kind <= 4, INVALID_VALUE, "no such kind of copy");
        copy(to, from, {size}, stream, true);
    });
}
ENTRY hipMemsetD8Async(Address to, unsigned char value, uint64_t size, Handle stream) {
    return call(__func__, CONTEXT, {to, value, size, stream}, [&] { fill(to, value, 1, {size}, stream); });
}

// Streams and events

ENTRY hipStreamCreateWithFlags(Handle* stream, unsigned flags) {
    return call(__func__, CONTEXT, {flags}, [&] { *stream = create_stream(flags); });
}
ENTRY hipStreamDestroy(Handle stream) {
    return call(__func__, CONTEXT, {stream}, [&] { destroy_stream(stream); });
}
ENTRY hipStreamSynchronize(Handle stream) {
    return call(__func__, CONTEXT, {stream}, [&] { synchronize_stream(stream); });
}
ENTRY hipStreamQuery(Handle stream) {
    return call(__func__, CONTEXT, {stream}, [&] { query_stream(stream); });
}
ENTRY hipStreamWaitEvent(Handle stream, Handle event, unsigned flags) {
    return call(__func__, CONTEXT, {stream, event, flags}, [&] { wait_for_event(stream, event); });
}
ENTRY hipLaunchHostFunc(Handle stream, void (*function)(void*), void* argument) {
    return call(__func__, CONTEXT, {stream}, [&] { enqueue(stream, [=] { function(argument); }); });
}
ENTRY hipEventCreateWithFlags(Handle* event, unsigned flags) {
    return call(__func__, CONTEXT, {flags}, [&] { *event = create_event(flags); });
}
ENTRY hipEventDestroy(Handle event) {
    return call(__func__, CONTEXT, {event}, [&] { destroy_event(event); });
}
ENTRY hipEventRecord(Handle event, Handle stream) {
    return call(__func__, CONTEXT, {event, stream}, [&] { record_event(event, stream); });
}
ENTRY hipEventSynchronize(Handle event) {
    return call(__func__, CONTEXT, {event}, [&] { synchronize_event(event); });
}
ENTRY hipEventQuery(Handle event) {
    return call(__func__, CONTEXT, {event}, [&] { query_event(event); });
}
ENTRY hipEventElapsedTime(float* milliseconds, Handle first, Handle second) {
    return call(__func__, CONTEXT, {first, second}, [&] { *milliseconds = milliseconds_between(first, second); });
}

// Modules and launches

ENTRY hipModuleLoadData(Handle* loaded, const char* image) {
    return call(__func__, CONTEXT, {}, [&] { *loaded = add_module(load_code_object(image)); });
}
ENTRY hipModuleUnload(Handle loaded) {
    return call(__func__, CONTEXT, {loaded}, [&] { unload_module(loaded); });
}
ENTRY hipModuleGetFunction(Handle* kernel, Handle loaded, const char* name) {
    return call(__func__, CONTEXT, {loaded}, [&] { *kernel = find_function(loaded, name); });
}
ENTRY hipFuncGetAttribute(int* value, int attribute, Handle handle) {
    return call(__func__, CONTEXT, {uint64_t(attribute), handle}, [&] {
        require(attribute <= 1, NOT_SUPPORTED, "the stand-in lacks this attribute");
        *value = attribute ? function(handle).static_shared_bytes : function(handle).max_threads;
    });
}
ENTRY hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Handle kernel, int threads, uint64_t shared) {
    return call(__func__, CONTEXT, {kernel}, [&] { *blocks = resident_blocks(function(kernel), threads, shared); });
}
ENTRY hipModuleLaunchKernel(Handle kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                            unsigned shared, Handle stream, void** parameters, void** extra) {
    return call(__func__, CONTEXT, {kernel}, [&] {
        launch_within_32_bits(kernel, {{gx, gy, gz}, {bx, by, bz}, shared, false}, stream, parameters, extra);
    });
}
ENTRY hipModuleLaunchCooperativeKernel(Handle kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                                       unsigned bz, unsigned shared, Handle stream, void** parameters) {
    return call(__func__, CONTEXT, {kernel}, [&] {
        require(attribute_of(card(current_card()), 10), LAUNCH_FAILED, "this card has no cooperative launches");
        launch_within_32_bits(kernel, {{gx, gy, gz}, {bx, by, bz}, shared, true}, stream, parameters, nullptr);
    });
}

}  // namespace stand_in
