// NVIDIA's driver API, under the symbols that cuda.h gives it. A context's handle is `FIRST_CONTEXT` plus its card.
#include <dlfcn.h>

#include <cstring>
#include <map>

#include "../core/core.h"
#include "modules.h"

namespace stand_in {

const bool NEEDS_CONTEXTS = true;
std::string configured_cards() { return setting("STAND_IN_CUDA_CARDS", "sm_90"); }
int driver_version() { return std::stoi(setting("STAND_IN_CUDA_VERSION", "13000")); }
int capability(const Card& card) { return std::stoi(card.architecture.substr(3)); }

uint32_t max_shared_bytes(const Card& card) {
    int number = capability(card);
    return 1024 * (number < 80 ? 64 : number == 80 || number == 87 ? 163 : number / 10 % 12 > 8 ? 227 : 99);
}

namespace {

constexpr Handle FIRST_CONTEXT = 0x1000;

int card_of_context(Handle context) {
    require(context - FIRST_CONTEXT < Handle(card_count()), INVALID_CONTEXT, "no such context");
    return context - FIRST_CONTEXT;
}

int attribute_of(const Card& card, int attribute) {
    int shared = max_shared_bytes(card);
    const std::map<int, int> values = {
        {1, 1024}, {2, 1024}, {3, 1024}, {4, 64},   // a block's threads, and along each axis
        {5, INT32_MAX}, {6, 65535}, {7, 65535},     // the grid
        {8, DEFAULT_SHARED_BYTES}, {81, shared + 1024}, {97, shared},  // for a block, a processor, and by opting in
        {9, 65536}, {10, 32}, {12, 65536}, {82, 65536},  // constant memory, the warp, registers
        {13, 1500000}, {16, PROCESSORS}, {38, 4 << 20}, {39, THREADS_PER_PROCESSOR}, {106, 16},
        {41, 1}, {83, 1}, {89, 1}, {95, 1},  // unified addresses, managed memory, concurrent use of it, cooperation
        {75, capability(card) / 10}, {76, capability(card) % 10},
    };
    require(0 < attribute && attribute < 150, INVALID_VALUE, "no such attribute");
    return values.count(attribute) ? values.at(attribute) : 0;
}

void describe_error(int result, const char** text) {
    const std::map<int, const char*> names = {
        {0, "CUDA_SUCCESS"},
        {1, "CUDA_ERROR_INVALID_VALUE"},
        {2, "CUDA_ERROR_OUT_OF_MEMORY"},
        {3, "CUDA_ERROR_NOT_INITIALIZED"},
        {100, "CUDA_ERROR_NO_DEVICE"},
        {201, "CUDA_ERROR_INVALID_CONTEXT"},
        {218, "CUDA_ERROR_INVALID_PTX"},
        {222, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"},
        {400, "CUDA_ERROR_INVALID_HANDLE"},
        {700, "CUDA_ERROR_ILLEGAL_ADDRESS"},
        {716, "CUDA_ERROR_MISALIGNED_ADDRESS"},
        {719, "CUDA_ERROR_LAUNCH_FAILED"},
        {999, "CUDA_ERROR_UNKNOWN"},
    };
    *text = names.count(result) ? names.at(result) : nullptr;
    require(*text, INVALID_VALUE, "no such error");
}

// A copy whose name says which sides are the device's.
int copy_between(const char* name, Address to, bool to_device, Address from, bool from_device, uint64_t size,
                 Handle stream, bool is_async) {
    return call(name, CONTEXT, {to, from, size, stream}, [&] {
        if (size && to_device) device_bytes(to, size);
        if (size && from_device) device_bytes(from, size);
        copy(to, from, {size}, stream, is_async);
    });
}

}  // namespace

ENTRY cuGetProcAddress_v2(const char* name, void** address, int version, uint64_t, int* status) {
    Dl_info self;
    dladdr(reinterpret_cast<void*>(driver_version), &self);
    void* library = dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD);
    *address = dlsym(library, (std::string(name) + "_v2").c_str());
    if (!*address) *address = dlsym(library, name);
    if (version > driver_version()) *address = nullptr;
    if (status) *status = !*address;
    return SUCCESS;
}

ENTRY cuGetErrorName(int result, const char** text) {
    return call(__func__, NOTHING, {}, [&] { describe_error(result, text); });
}
ENTRY cuGetErrorString(int result, const char** text) {
    return call(__func__, NOTHING, {}, [&] { describe_error(result, text), *text = "an error of the stand-in"; });
}
ENTRY cuInit(unsigned flags) {
    return call(__func__, NOTHING, {flags}, [&] { require(!flags, INVALID_VALUE, "flags"), initialise(); });
}
ENTRY cuDriverGetVersion(int* version) {
    return call(__func__, NOTHING, {}, [&] { *version = driver_version(); });
}

// Cards and contexts

ENTRY cuDeviceGetCount(int* count) {
    return call(__func__, DRIVER, {}, [&] { *count = card_count(); });
}
ENTRY cuDeviceGet(int* device, int index) {
    return call(__func__, DRIVER, {uint64_t(index)}, [&] { card(index), *device = index; });
}
ENTRY cuDeviceGetName(char* name, int size, int device) {
    return call(__func__, DRIVER, {}, [&] { snprintf(name, size, "Stand-in %s", card(device).architecture.c_str()); });
}
ENTRY cuDeviceTotalMem_v2(uint64_t* bytes, int device) {
    return call(__func__, DRIVER, {}, [&] { card(device), *bytes = memory_bytes(); });
}
ENTRY cuDeviceGetAttribute(int* value, int attribute, int device) {
    return call(__func__, DRIVER, {uint64_t(attribute)}, [&] { *value = attribute_of(card(device), attribute); });
}
ENTRY cuDevicePrimaryCtxRetain(Handle* context, int device) {
    return call(__func__, DRIVER, {uint64_t(device)}, [&] {
        card(device).retained++;
        *context = FIRST_CONTEXT + device;
    });
}
ENTRY cuDevicePrimaryCtxRelease_v2(int device) {
    return call(__func__, DRIVER, {uint64_t(device)}, [&] {
        require(card(device).retained, INVALID_CONTEXT, "not retained");
        card(device).retained--;
    });
}
ENTRY cuCtxGetCurrent(Handle* context) {
    return call(__func__, DRIVER, {}, [&] {
        *context = context_stack().empty() ? 0 : FIRST_CONTEXT + context_stack().back();
    });
}
ENTRY cuCtxSetCurrent(Handle context) {
    return call(__func__, DRIVER, {context}, [&] {
        int index = context ? card_of_context(context) : 0;
        if (!context_stack().empty()) context_stack().pop_back();
        if (context) context_stack().push_back(index);
    });
}
ENTRY cuCtxPushCurrent_v2(Handle context) {
    return call(__func__, DRIVER, {context}, [&] { context_stack().push_back(card_of_context(context)); });
}
ENTRY cuCtxPopCurrent_v2(Handle* context) {
    return call(__func__, DRIVER, {}, [&] {
        require(!context_stack().empty(), INVALID_CONTEXT, "no context is current");
        if (context) *context = FIRST_CONTEXT + context_stack().back();
        context_stack().pop_back();
    });
}
ENTRY cuCtxGetDevice(int* device) {
    return call(__func__, DRIVER, {}, [&] { *device = current_card(); });
}
ENTRY cuCtxSynchronize() {
    return call(__func__, CONTEXT, {}, [&] { synchronize_card(current_card()); });
}

// Memory. Freeing waits for nothing, since the documentation does not promise that it does.

ENTRY cuMemAlloc_v2(Address* address, uint64_t size) {
    return call(__func__, CONTEXT, {size}, [&] { *address = allocate(Kind::DEVICE, size).address; });
}
ENTRY cuMemAllocManaged(Address* address, uint64_t size, unsigned flags) {
    return call(__func__, CONTEXT, {size, flags}, [&] {
        require(flags == 1 || flags == 2, INVALID_VALUE, "flags");
        *address = allocate(Kind::MANAGED, size).address;
    });
}
ENTRY cuMemHostAlloc(Address* address, uint64_t size, unsigned flags) {
    return call(__func__, CONTEXT, {size, flags}, [&] { *address = allocate(Kind::PINNED, size).address; });
}
ENTRY cuMemFree_v2(Address address) {
    return call(__func__, CONTEXT, {address}, [&] { release(address); });
}
ENTRY cuMemFreeHost(Address address) {
    return call(__func__, CONTEXT, {address}, [&] { release(address, true); });
}
ENTRY cuMemGetInfo_v2(uint64_t* free, uint64_t* total) {
    return call(__func__, CONTEXT, {}, [&] { *free = (*total = memory_bytes()) - card(current_card()).used_bytes; });
}
ENTRY cuPointerGetAttribute(void* value, int attribute, Address address) {
    return call(__func__, DRIVER, {uint64_t(attribute), address}, [&] {
        const Allocation* found = find_allocation(address);
        require(found, INVALID_VALUE, "not the driver's memory");
        if (attribute == 2) *static_cast<unsigned*>(value) = found->kind == Kind::PINNED ? 1 : 2;
        else if (attribute == 8) *static_cast<unsigned*>(value) = found->kind == Kind::MANAGED;
        else if (attribute == 9) *static_cast<int*>(value) = found->card;
        else fail(NOT_SUPPORTED, "the stand-in lacks this attribute");
    });
}
ENTRY cuMemcpyHtoD_v2(Address to, Address from, uint64_t size) {
    return copy_between(__func__, to, true, from, false, size, 0, false);
}
ENTRY cuMemcpyDtoH_v2(Address to, Address from, uint64_t size) {
    return copy_between(__func__, to, false, from, true, size, 0, false);
}
ENTRY cuMemcpyHtoDAsync_v2(Address to, Address from, uint64_t size, Handle stream) {
    return copy_between(__func__, to, true, from, false, size, stream, true);
}
ENTRY cuMemcpyDtoHAsync_v2(Address to, Address from, uint64_t size, Handle stream) {
    return copy_between(__func__, to, false, from, true, size, stream, true);
}
ENTRY cuMemcpyDtoDAsync_v2(Address to, Address from, uint64_t size, Handle stream) {
    return copy_between(__func__, to, true, from, true, size, stream, true);
}
ENTRY cuMemcpyAsync(Address to, Address from, uint64_t size, Handle stream) {
    return copy_between(__func__, to, false, from, false, size, stream, true);
}
ENTRY cuMemsetD8Async(Address to, unsigned char value, uint64_t size, Handle stream) {
    return call(__func__, CONTEXT, {to, value, size, stream}, [&] { fill(to, value, 1, {size}, stream); });
}

// Streams and events

ENTRY cuStreamCreate(Handle* stream, unsigned flags) {
    return call(__func__, CONTEXT, {flags}, [&] { *stream = create_stream(flags); });
}
ENTRY cuStreamDestroy_v2(Handle stream) {
    return call(__func__, CONTEXT, {stream}, [&] { destroy_stream(stream); });
}
ENTRY cuStreamSynchronize(Handle stream) {
    return call(__func__, CONTEXT, {stream}, [&] { synchronize_stream(stream); });
}
ENTRY cuStreamQuery(Handle stream) {
    return call(__func__, CONTEXT, {stream}, [&] { query_stream(stream); });
}
ENTRY cuStreamWaitEvent(Handle stream, Handle event, unsigned flags) {
    return call(__func__, CONTEXT, {stream, event, flags}, [&] { wait_for_event(stream, event); });
}
ENTRY cuLaunchHostFunc(Handle stream, void (*function)(void*), void* argument) {
    return call(__func__, CONTEXT, {stream}, [&] { enqueue(stream, [=] { function(argument); }); });
}
ENTRY cuEventCreate(Handle* event, unsigned flags) {
    return call(__func__, CONTEXT, {flags}, [&] { *event = create_event(flags); });
}
ENTRY cuEventDestroy_v2(Handle event) {
    return call(__func__, CONTEXT, {event}, [&] { destroy_event(event); });
}
ENTRY cuEventRecord(Handle event, Handle stream) {
    return call(__func__, CONTEXT, {event, stream}, [&] { record_event(event, stream); });
}
ENTRY cuEventSynchronize(Handle event) {
    return call(__func__, CONTEXT, {event}, [&] { synchronize_event(event); });
}
ENTRY cuEventQuery(Handle event) {
    return call(__func__, CONTEXT, {event}, [&] { query_event(event); });
}
ENTRY cuEventElapsedTime(float* milliseconds, Handle first, Handle second) {
    return call(__func__, CONTEXT, {first, second}, [&] { *milliseconds = milliseconds_between(first, second); });
}
ENTRY cuEventElapsedTime_v2(float* milliseconds, Handle first, Handle second) {
    return cuEventElapsedTime(milliseconds, first, second);
}

// Modules and launches

ENTRY cuModuleLoadDataEx(Handle* loaded, const char* text, unsigned count, const int* options, void** values) {
    return call(__func__, CONTEXT, {count}, [&] {
        std::map<int, void*> given;
        for (unsigned n = 0; n < count; n++) given[options[n]] = values[n];
        try {
            *loaded = add_module(load_ptx(text));
        } catch (Failure& failure) {
            auto [log, size] = std::pair(static_cast<char*>(given[5]), uint32_t(uint64_t(given[6])));
            if (log) snprintf(log, size, "%s", failure.why.c_str());
            throw;
        }
    });
}
ENTRY cuModuleLoadData(Handle* loaded, const char* text) {
    return call(__func__, CONTEXT, {}, [&] { *loaded = add_module(load_ptx(text)); });
}
ENTRY cuModuleUnload(Handle loaded) {
    return call(__func__, CONTEXT, {loaded}, [&] { unload_module(loaded); });
}
ENTRY cuModuleGetFunction(Handle* kernel, Handle loaded, const char* name) {
    return call(__func__, CONTEXT, {loaded}, [&] { *kernel = find_function(loaded, name); });
}
ENTRY cuModuleGetGlobal_v2(Address* address, uint64_t* size, Handle loaded, const char* name) {
    return call(__func__, CONTEXT, {loaded}, [&] {
        auto found = module(loaded).variable(name);
        require(found.has_value(), NOT_FOUND, "no such variable");
        if (address) *address = found->address;
        if (size) *size = found->size;
    });
}
ENTRY cuFuncGetAttribute(int* value, int attribute, Handle handle) {
    return call(__func__, CONTEXT, {uint64_t(attribute), handle}, [&] {
        const Function& kernel = function(handle);
        std::map<int, uint32_t> values = {{0, kernel.max_threads}, {1, kernel.static_shared_bytes},
                                          {3, kernel.local_bytes}, {4, 32}, {8, kernel.max_dynamic_shared_bytes}};
        *value = values[attribute];
    });
}
ENTRY cuFuncSetAttribute(Handle handle, int attribute, int value) {
    return call(__func__, CONTEXT, {handle, uint64_t(attribute), uint64_t(value)}, [&] {
        Function& kernel = function(handle);
        require(attribute == 8, NOT_SUPPORTED, "the stand-in lacks this attribute");
        require(value >= 0 && value + kernel.static_shared_bytes <= max_shared_bytes(card(kernel.card)), INVALID_VALUE,
                "too much shared memory");
        kernel.max_dynamic_shared_bytes = value;
    });
}
ENTRY cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Handle kernel, int threads, uint64_t shared) {
    return call(__func__, CONTEXT, {kernel}, [&] { *blocks = resident_blocks(function(kernel), threads, shared); });
}
ENTRY cuLaunchKernel(Handle kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                     unsigned shared, Handle stream, void** parameters, void** extra) {
    return call(__func__, CONTEXT, {kernel}, [&] {
        require(bz <= 64, INVALID_VALUE, "the block is out of range");
        launch(kernel, {{gx, gy, gz}, {bx, by, bz}, shared, false}, stream, parameters, extra);
    });
}
ENTRY cuLaunchCooperativeKernel(Handle kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                                unsigned bz, unsigned shared, Handle stream, void** parameters) {
    return call(__func__, CONTEXT, {kernel}, [&] {
        launch(kernel, {{gx, gy, gz}, {bx, by, bz}, shared, true}, stream, parameters, nullptr);
    });
}

}  // namespace stand_in
