// Device code has placement `new`, and `new` and `delete` on the heap of `malloc`.
#pragma once

__XL_DEVICE void *operator new(size_t, void *place) noexcept { return place; }
__XL_DEVICE void *operator new[](size_t, void *place) noexcept { return place; }
__XL_DEVICE void operator delete(void *, void *) noexcept {}
__XL_DEVICE void operator delete[](void *, void *) noexcept {}

// There are no exceptions, so these give null when the heap is full. A program may define its own in their place.
#define __XL_HEAP_OPERATORS(New, Delete)                                                                               \
    __device__ void *operator New(size_t) __XL_IS("memory.allocate:" #New);                                            \
    __device__ void operator Delete(void *) noexcept __XL_IS("memory.free:" #Delete);                                  \
    __XL_DEVICE void operator Delete(void *address, size_t) noexcept { operator Delete(address); }

__XL_HEAP_OPERATORS(new, delete)
__XL_HEAP_OPERATORS(new[], delete[])

#if __cpp_aligned_new
// For a type that is aligned to more than the heap is. The word before the object says what to free.
#define __XL_ALIGNED_HEAP_OPERATORS(New, Delete)                                                                       \
    __XL_DEVICE void *operator New(size_t size, std::align_val_t alignment) {                                          \
        char *whole = (char *)malloc(size + size_t(alignment));                                                        \
        if (!whole) return nullptr;                                                                                    \
        void **object = (void **)(whole + size_t(alignment) - size_t(whole) % size_t(alignment));                      \
        object[-1] = whole;                                                                                            \
        return object;                                                                                                 \
    }                                                                                                                  \
    __XL_DEVICE void operator Delete(void *object, std::align_val_t) noexcept {                                        \
        if (object) free(((void **)object)[-1]);                                                                       \
    }                                                                                                                  \
    __XL_DEVICE void operator Delete(void *object, size_t, std::align_val_t alignment) noexcept {                      \
        operator Delete(object, alignment);                                                                            \
    }

__XL_ALIGNED_HEAP_OPERATORS(new, delete)
__XL_ALIGNED_HEAP_OPERATORS(new[], delete[])
#endif

// Fills the slot of a pure virtual function.
extern "C" __XL_DEVICE void __cxa_pure_virtual() { __trap(); }
