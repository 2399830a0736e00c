// Allocations, copies and fills. A device address is mapped with no access, and is never used twice.
#include <sys/mman.h>

#include <cstring>
#include <map>

#include "core.h"

namespace stand_in {
namespace {

constexpr uint64_t ALIGNMENT = 256;  // no more than is promised
constexpr uint64_t GARBAGE_BYTES = 1 << 20;
auto& allocations = *new std::map<Address, Allocation>;
auto& registered = *new std::map<Address, Address>;  // where the host sees it, and where kernels do

char* map(uint64_t size, int access) {
    void* start = mmap(nullptr, size + ALIGNMENT, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(start != MAP_FAILED, OUT_OF_MEMORY, "the host has no room");
    return static_cast<char*>(start) + ALIGNMENT;
}

Address past_registration(Address address) {
    for (auto [host, seen] : registered)
        if (address - host < allocations[seen].size) return seen + (address - host);
    return address;
}

uint64_t extent(const Rows& rows, uint64_t pitch) { return (rows.height - 1) * pitch + rows.width; }

void copy_rows(char* to, const char* from, const Rows& rows) {
    for (uint64_t y = 0; y < rows.height; y++) memmove(to + y * rows.to_pitch, from + y * rows.from_pitch, rows.width);
}

}  // namespace

Allocation allocate(Kind kind, uint64_t size) {
    require(size > 0, INVALID_VALUE, "an allocation of no bytes");
    Card& owner = card(current_card());
    require(size <= memory_bytes() - owner.used_bytes, OUT_OF_MEMORY, "the card is full");
    char* host = map(size, PROT_READ | PROT_WRITE);
    memset(host, 0xA5, std::min(size, GARBAGE_BYTES));
    auto address = reinterpret_cast<Address>(kind == Kind::DEVICE ? map(size, PROT_NONE) : host);
    if (kind == Kind::DEVICE) owner.used_bytes += size;
    note("address", std::to_string(address));
    return allocations[address] = {address, size, host, kind, current_card()};
}

void release(Address address, bool pinned) {
    auto found = allocations.find(address);
    require(found != allocations.end(), INVALID_VALUE, "not the start of an allocation");
    Allocation& gone = found->second;
    require((gone.kind == Kind::PINNED) == pinned, INVALID_VALUE, "another kind of memory");
    if (gone.kind == Kind::DEVICE) card(gone.card).used_bytes -= gone.size;
    mmap(gone.host - ALIGNMENT, gone.size + ALIGNMENT, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    allocations.erase(found);
}

void register_memory(Address address, uint64_t size) {
    require(address && size, INVALID_VALUE, "no memory");
    for (auto [host, seen] : registered)
        require(address + size <= host || host + allocations[seen].size <= address, ALREADY_REGISTERED, "an overlap");
    require(!find_allocation(address), INVALID_VALUE, "the driver's own memory");
    bool is_moved = !setting("STAND_IN_MOVES_REGISTERED").empty();
    Address seen = is_moved ? Address(map(size + ALIGNMENT, PROT_NONE)) + address % ALIGNMENT : address;
    allocations[seen] = {seen, size, reinterpret_cast<char*>(address), Kind::PINNED, current_card()};
    registered[address] = seen;
}

void unregister_memory(Address address) {
    require(registered.count(address), NOT_REGISTERED, "not the start of registered memory");
    allocations.erase(registered.extract(address).mapped());
}

Address on_device(Address address) {
    const Allocation* found = find_allocation(address = past_registration(address));
    require(found && found->kind == Kind::PINNED, INVALID_VALUE, "not pinned");
    return address;
}

void check_hint(Address address, uint64_t size, int device) {
    device_bytes(address, size);
    require(find_allocation(address)->kind == Kind::MANAGED, INVALID_VALUE, "not managed memory");
    if (device != -1) card(device);
}

void reset_card(int index) {
    while (!registered.empty()) unregister_memory(registered.begin()->first);
    for (auto [address, allocation] : std::map(allocations))
        if (allocation.card == index) release(address, allocation.kind == Kind::PINNED);
    card(index).fault = SUCCESS;
}

const Allocation* find_allocation(Address address) {
    auto after = allocations.upper_bound(address);
    if (after == allocations.begin()) return nullptr;
    const Allocation& before = (--after)->second;
    return address - before.address < before.size ? &before : nullptr;
}

char* device_bytes(Address address, uint64_t size, int failure) {
    const Allocation* found = find_allocation(address);
    require(found && size <= found->address + found->size - address, failure, "not within one allocation");
    return found->host + (address - found->address);
}

void copy(Address to, Address from, Rows rows, Handle stream, bool is_async) {
    card_of_stream(stream);
    if (!rows.width || !rows.height) return;
    require(to && from, INVALID_VALUE, "a null pointer");
    to = past_registration(to), from = past_registration(from);
    const Allocation *target = find_allocation(to), *source = find_allocation(from);
    uint64_t to_size = extent(rows, rows.to_pitch), from_size = extent(rows, rows.from_pitch);
    if (target) device_bytes(to, to_size);
    if (source) device_bytes(from, from_size);
    // Pageable memory is read before the call returns, but may reach the card later.
    if (!source && (!is_async || !target)) synchronize_stream(stream);
    auto staged = std::make_shared<std::string>(source ? "" : std::string(reinterpret_cast<char*>(from), from_size));
    auto work = enqueue(stream, [=] {
        copy_rows(target ? device_bytes(to, to_size, ILLEGAL_ADDRESS) : reinterpret_cast<char*>(to),
                  source ? device_bytes(from, from_size, ILLEGAL_ADDRESS) : staged->data(), rows);
    });
    auto is_host = [](const Allocation* side) { return side && side->kind != Kind::DEVICE; };
    if (!target || (!is_async && (is_host(target) || is_host(source)))) finish(work);
}

void fill(Address to, uint32_t value, uint32_t value_size, Rows rows, Handle stream) {
    card_of_stream(stream);
    if (!rows.width || !rows.height) return;
    require(to % value_size == 0 && rows.to_pitch % value_size == 0, INVALID_VALUE, "misaligned");
    device_bytes(to, extent(rows, rows.to_pitch));
    enqueue(stream, [=] {
        char* start = device_bytes(to, extent(rows, rows.to_pitch), ILLEGAL_ADDRESS);
        for (uint64_t y = 0; y < rows.height; y++) {
            char* row = start + y * rows.to_pitch;
            if (value_size == 1) memset(row, value, rows.width);
            else for (uint64_t x = 0; x < rows.width; x += value_size) memcpy(row + x, &value, value_size);
        }
    });
}

// Where a test finds device memory as it is now, or null if it is not all there.
ENTRY stand_in_host_pointer(Address address, uint64_t size, char** host) {
    const Allocation* found = find_allocation(address);
    *host = found && size <= found->address + found->size - address ? device_bytes(address, size) : nullptr;
    return SUCCESS;
}

}  // namespace stand_in
