// The entry points that only the driver of a whole program calls.
#include "../core/core.h"

namespace stand_in {

ENTRY cuMemHostRegister_v2(Address address, uint64_t size, unsigned flags) {
    return call(__func__, CONTEXT, {address, size, flags}, [&] {
        require(flags < 16, INVALID_VALUE, "flags"), register_memory(address, size);
    });
}
ENTRY cuMemHostUnregister(Address address) {
    return call(__func__, CONTEXT, {address}, [&] { unregister_memory(address); });
}
ENTRY cuMemHostGetDevicePointer_v2(Address* seen, Address address, unsigned flags) {
    return call(__func__, CONTEXT, {address}, [&] {
        require(!flags, INVALID_VALUE, "flags"), *seen = on_device(address);
    });
}
ENTRY cuMemsetD16Async(Address to, uint16_t value, uint64_t count, Handle stream) {
    return call(__func__, CONTEXT, {to, value, count, stream}, [&] { fill(to, value, 2, {2 * count}, stream); });
}
ENTRY cuMemsetD32Async(Address to, uint32_t value, uint64_t count, Handle stream) {
    return call(__func__, CONTEXT, {to, value, count, stream}, [&] { fill(to, value, 4, {4 * count}, stream); });
}
ENTRY cuMemsetD2D8Async(Address to, uint64_t pitch, uint8_t value, uint64_t width, uint64_t height, Handle stream) {
    return call(__func__, CONTEXT, {to, pitch, value, width, height, stream}, [&] {
        require(width <= pitch, INVALID_VALUE, "rows overlap"), fill(to, value, 1, {width, height, pitch}, stream);
    });
}
ENTRY cuMemPrefetchAsync(Address address, uint64_t size, int device, Handle stream) {
    return call(__func__, CONTEXT, {address, size, uint32_t(device), stream}, [&] {
        check_hint(address, size, device), enqueue(stream, nullptr);
    });
}
ENTRY cuMemAdvise(Address address, uint64_t size, unsigned advice, int device) {
    return call(__func__, CONTEXT, {address, size, advice, uint32_t(device)}, [&] {
        check_hint(address, size, device);
    });
}
ENTRY cuStreamCreateWithPriority(Handle* stream, unsigned flags, int priority) {
    return call(__func__, CONTEXT, {flags, uint32_t(priority)}, [&] { *stream = create_stream(flags); });
}
ENTRY cuDevicePrimaryCtxReset_v2(int device) {
    return call(__func__, DRIVER, {uint64_t(device)}, [&] { reset_card(device); });
}

static bool is_on_card(Address address) {
    return find_allocation(address) && find_allocation(address)->kind == Kind::DEVICE;
}

// One half of a CUDA_MEMCPY2D.
struct Side {
    uint64_t x, y;
    enum { HOST = 1, DEVICE = 2, UNIFIED = 4 } type;
    Address host, device, array;
    uint64_t pitch;

    Address start() const {
        bool is_so = type == UNIFIED || (type == HOST ? !is_on_card(host) : type == DEVICE && find_allocation(device));
        require(is_so, INVALID_VALUE, "not that type of memory");
        return (type == HOST ? host : device) + y * pitch + x;
    }
};
struct RowsCopy {
    Side from, to;
    uint64_t width, height;
};

ENTRY cuMemcpy2DAsync_v2(const RowsCopy* rows, Handle stream) {
    return call(__func__, CONTEXT, {rows->width, rows->height, stream}, [&] {
        auto [from, to, width, height] = *rows;
        require(width + from.x <= from.pitch && width + to.x <= to.pitch, INVALID_VALUE, "rows overlap");
        bool is_within = is_on_card(to.start()) && is_on_card(from.start());
        require(!is_within || (from.pitch | to.pitch) % 256 == 0, INVALID_VALUE, "not a pitch of cuMemAllocPitch's");
        copy(to.start(), from.start(), {width, height, to.pitch, from.pitch}, stream, true);
    });
}

}  // namespace stand_in
