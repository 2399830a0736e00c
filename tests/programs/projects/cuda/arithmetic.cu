__device__ int scaled(int value, int index) { return value * FACTOR + index; }
