#include <atomic>
#include <mutex>

// C++17 has no atomic access to plain memory. Where the compiler has none either, one lock guards them all.
#if defined(__ATOMIC_SEQ_CST) && !defined(CROSSLANE_STANDARD_ONLY)
#define CROSSLANE_ATOMIC(T, built_in) if constexpr (sizeof(T) <= 8) { return built_in; }
#else
#define CROSSLANE_ATOMIC(T, built_in)
#endif

inline std::mutex atomic_lock;

template <class T, class Update> inline T update_under_lock(Address address, Update update) {
    const std::lock_guard<std::mutex> hold(atomic_lock);
    const T old = load<T>(address), updated = update(old);
    if (updated != old) store<T>(address, updated);
    return old;
}

template <class T> inline T atomic_load(Address address) {
    CROSSLANE_ATOMIC(T, __atomic_load_n(pointer_to<T>(address), __ATOMIC_SEQ_CST))
    return update_under_lock<T>(address, [](T old) { return old; });
}

template <class T> inline T atomic_exchange(Address address, T value) {
    CROSSLANE_ATOMIC(T, __atomic_exchange_n(pointer_to<T>(address), value, __ATOMIC_SEQ_CST))
    return update_under_lock<T>(address, [=](T) { return value; });
}

template <class T> inline void relaxed_store(Address address, T value) {
    CROSSLANE_ATOMIC(T, __atomic_store_n(pointer_to<T>(address), value, __ATOMIC_RELAXED))
    atomic_exchange<T>(address, value);
}

template <class T> inline T atomic_add(Address address, T value) {
    CROSSLANE_ATOMIC(T, __atomic_fetch_add(pointer_to<T>(address), value, __ATOMIC_SEQ_CST))
    return update_under_lock<T>(address, [=](T old) { return T(old + value); });
}

template <class T> inline T atomic_sub(Address address, T value) { return atomic_add<T>(address, T(T(0) - value)); }

template <class T> inline T compare_exchange(Address address, T expected, T value) {
    CROSSLANE_ATOMIC(T, (__atomic_compare_exchange_n(pointer_to<T>(address), &expected, value, false, __ATOMIC_SEQ_CST,
                                                     __ATOMIC_SEQ_CST), expected))
    return update_under_lock<T>(address, [=](T old) { return old == expected ? value : old; });
}

inline void fence() { std::atomic_thread_fence(std::memory_order_seq_cst); }

#undef CROSSLANE_ATOMIC
