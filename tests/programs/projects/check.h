// What the projects share. Each of their programs compares a kernel's result with the host's.
#pragma once

// Multiplies device memory by FACTOR and adds each element's index.
void scale(int *values, int count);

inline bool is_scaled(const int *values, int count, int from) {
    for (int i = 0; i < count; i++)
        if (values[i] != from * FACTOR + i) return false;
    return true;
}
