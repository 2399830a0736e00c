// The part that g++ always compiles.
#include <omp.h>

#include <cstddef>

void in_other_region(void (*work)()) {
#pragma omp parallel num_threads(3)
    work();
}

void in_other_critical(void (*work)()) {
#pragma omp critical
    work();
}

std::size_t other_lock_sizes() { return sizeof(omp_lock_t) * 100 + sizeof(omp_nest_lock_t); }
