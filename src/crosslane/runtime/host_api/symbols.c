// Device variables, which host code names by their shadows.
#include "api.h"

static status find_symbol(const void *symbol, void **address, size_t *size) {
    TRY(ready());
    enum xl_result result = xl_find_variable(symbol, address, size);
    return noted(result == XL_NOT_FOUND ? cudaErrorInvalidSymbol : from_driver(result));
}

API cudaGetSymbolAddress(void **address, const void *symbol) {
    VALID(address);
    return find_symbol(symbol, address, &(size_t){0});
}
ALSO_HIP(GetSymbolAddress);

API cudaGetSymbolSize(size_t *size, const void *symbol) {
    VALID(size);
    return find_symbol(symbol, &(void *){NULL}, size);
}
ALSO_HIP(GetSymbolSize);

static status find_part_of_symbol(const void *symbol, size_t offset, size_t size, void **part) {
    size_t whole;
    TRY(find_symbol(symbol, part, &whole));
    VALID(offset <= whole && size <= whole - offset);
    *part = (char *)*part + offset;
    return cudaSuccess;
}

static status describe_copy_to_symbol(struct work *work, const void *symbol, const void *from, size_t size,
                                      size_t offset, cudaMemcpyKind kind) {
    void *to;
    TRY(find_part_of_symbol(symbol, offset, size, &to));
    REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost, InvalidMemcpyDirection);
    return describe_linear_copy(work, to, from, size, kind);
}

static status describe_copy_from_symbol(struct work *work, void *to, const void *symbol, size_t size, size_t offset,
                                        cudaMemcpyKind kind) {
    void *from;
    TRY(find_part_of_symbol(symbol, offset, size, &from));
    REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice, InvalidMemcpyDirection);
    return describe_linear_copy(work, to, from, size, kind);
}

API cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset, cudaMemcpyKind kind) {
    struct work work;
    return describe_copy_to_symbol(&work, symbol, from, size, offset, kind) ?: submit_and_wait(&work, NULL);
}
ALSO_HIP(MemcpyToSymbol);

API cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    struct work work;
    return describe_copy_to_symbol(&work, symbol, from, size, offset, kind) ?: submit(&work, stream);
}
ALSO_HIP(MemcpyToSymbolAsync);

API cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset, cudaMemcpyKind kind) {
    struct work work;
    return describe_copy_from_symbol(&work, to, symbol, size, offset, kind) ?: submit_and_wait(&work, NULL);
}
ALSO_HIP(MemcpyFromSymbol);

API cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset, cudaMemcpyKind kind,
                              cudaStream_t stream) {
    struct work work;
    return describe_copy_from_symbol(&work, to, symbol, size, offset, kind) ?: submit(&work, stream);
}
ALSO_HIP(MemcpyFromSymbolAsync);
