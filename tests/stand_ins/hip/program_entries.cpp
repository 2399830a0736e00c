// The entry points that only the driver of a whole program calls.
#include "../core/core.h"

namespace stand_in {

ENTRY hipHostRegister(Address address, uint64_t size, unsigned flags) {
    return call(__func__, CONTEXT, {address, size, flags}, [&] {
        require(flags < 16, INVALID_VALUE, "flags"), register_memory(address, size);
    });
}
ENTRY hipHostUnregister(Address address) {
    return call(__func__, CONTEXT, {address}, [&] { unregister_memory(address); });
}
ENTRY hipHostGetDevicePointer(Address* seen, Address address, unsigned flags) {
    return call(__func__, CONTEXT, {address}, [&] {
        require(!flags, INVALID_VALUE, "flags"), *seen = on_device(address);
    });
}
ENTRY hipMemsetD16Async(Address to, uint16_t value, uint64_t count, Handle stream) {
    return call(__func__, CONTEXT, {to, value, count, stream}, [&] { fill(to, value, 2, {2 * count}, stream); });
}
ENTRY hipMemsetD32Async(Address to, uint32_t value, uint64_t count, Handle stream) {
    return call(__func__, CONTEXT, {to, value, count, stream}, [&] { fill(to, value, 4, {4 * count}, stream); });
}
ENTRY hipMemset2DAsync(Address to, uint64_t pitch, uint8_t value, uint64_t width, uint64_t height, Handle stream) {
    return call(__func__, CONTEXT, {to, pitch, value, width, height, stream}, [&] {
        require(width <= pitch, INVALID_VALUE, "rows overlap"), fill(to, value, 1, {width, height, pitch}, stream);
    });
}
ENTRY hipMemPrefetchAsync(Address address, uint64_t size, int device, Handle stream) {
    return call(__func__, CONTEXT, {address, size, uint32_t(device), stream}, [&] {
        check_hint(address, size, device), enqueue(stream, nullptr);
    });
}
ENTRY hipMemAdvise(Address address, uint64_t size, unsigned advice, int device) {
    return call(__func__, CONTEXT, {address, size, advice, uint32_t(device)}, [&] {
        check_hint(address, size, device);
    });
}
ENTRY hipStreamCreateWithPriority(Handle* stream, unsigned flags, int priority) {
    return call(__func__, CONTEXT, {flags, uint32_t(priority)}, [&] { *stream = create_stream(flags); });
}
ENTRY hipDeviceReset() {
    return call(__func__, DRIVER, {}, [&] { reset_card(current_card()); });
}
ENTRY hipDeviceGet(int* device, int index) {
    return call(__func__, DRIVER, {uint64_t(index)}, [&] { card(index), *device = index; });
}
ENTRY hipDeviceGetName(char* name, int size, int device) {
    return call(__func__, DRIVER, {}, [&] { snprintf(name, size, "Stand-in %s", card(device).architecture.c_str()); });
}
ENTRY hipMemcpy2DAsync(Address to, uint64_t to_pitch, Address from, uint64_t from_pitch, uint64_t width,
                       uint64_t height, unsigned kind, Handle stream) {
    return call(__func__, CONTEXT, {to, from, width, height, stream, kind}, [&] {
        require(kind <= 4 && width <= to_pitch && width <= from_pitch, INVALID_VALUE, "no such copy");
        copy(to, from, {width, height, to_pitch, from_pitch}, stream, true);
    });
}

}  // namespace stand_in
