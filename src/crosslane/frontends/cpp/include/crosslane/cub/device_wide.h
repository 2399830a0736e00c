// CUB's device-wide algorithms are refused, but a file whose host code calls one still gives its kernels.
#pragma once

// A template with no body could not be given a lambda.
#define __XL_CUB_CALL(name)                                                                                            \
    template <class... _A> static __XL_AT_THE_CALLER __host__ __device__ _Error name(_A...) { return __refuse(); }

#define __XL_CUB_ALGORITHM(name, calls)                                                                                \
    struct name {                                                                                                      \
        static __host__ __device__ _Error __refuse() __XL_REFUSED("cub::" #name);                                      \
        calls                                                                                                          \
    };

#define __XL_CUB_REDUCTIONS                                                                                            \
    __XL_CUB_CALL(Reduce) __XL_CUB_CALL(Sum) __XL_CUB_CALL(Min) __XL_CUB_CALL(Max) __XL_CUB_CALL(ArgMin)               \
    __XL_CUB_CALL(ArgMax)
#define __XL_CUB_SCANS                                                                                                 \
    __XL_CUB_CALL(ExclusiveSum) __XL_CUB_CALL(ExclusiveScan) __XL_CUB_CALL(InclusiveSum)                               \
    __XL_CUB_CALL(InclusiveScan) __XL_CUB_CALL(ExclusiveSumByKey) __XL_CUB_CALL(ExclusiveScanByKey)                    \
    __XL_CUB_CALL(InclusiveSumByKey) __XL_CUB_CALL(InclusiveScanByKey)
#define __XL_CUB_SORTS                                                                                                 \
    __XL_CUB_CALL(SortKeys) __XL_CUB_CALL(SortPairs) __XL_CUB_CALL(SortKeysDescending)                                 \
    __XL_CUB_CALL(SortPairsDescending)
#define __XL_CUB_STABLE_SORTS __XL_CUB_CALL(StableSortKeys) __XL_CUB_CALL(StableSortPairs)
#define __XL_CUB_CHOICES __XL_CUB_CALL(If) __XL_CUB_CALL(Flagged)

// Expanded in cub and in hipcub, whose error types differ.
#define __XL_CUB_DEVICE_WIDE(Error)                                                                                    \
    typedef Error _Error;                                                                                              \
    __XL_CUB_ALGORITHM(DeviceReduce, __XL_CUB_REDUCTIONS __XL_CUB_CALL(ReduceByKey) __XL_CUB_CALL(TransformReduce))    \
    __XL_CUB_ALGORITHM(DeviceSegmentedReduce, __XL_CUB_REDUCTIONS)                                                     \
    __XL_CUB_ALGORITHM(DeviceScan, __XL_CUB_SCANS)                                                                     \
    __XL_CUB_ALGORITHM(DeviceRadixSort, __XL_CUB_SORTS)                                                                \
    __XL_CUB_ALGORITHM(DeviceSegmentedRadixSort, __XL_CUB_SORTS)                                                       \
    __XL_CUB_ALGORITHM(DeviceSegmentedSort, __XL_CUB_SORTS __XL_CUB_STABLE_SORTS)                                      \
    __XL_CUB_ALGORITHM(DeviceMergeSort, __XL_CUB_CALL(SortKeys) __XL_CUB_CALL(SortPairs) __XL_CUB_STABLE_SORTS)        \
    __XL_CUB_ALGORITHM(DeviceSelect, __XL_CUB_CHOICES __XL_CUB_CALL(Unique) __XL_CUB_CALL(UniqueByKey))                \
    __XL_CUB_ALGORITHM(DevicePartition, __XL_CUB_CHOICES)                                                              \
    __XL_CUB_ALGORITHM(DeviceRunLengthEncode, __XL_CUB_CALL(Encode) __XL_CUB_CALL(NonTrivialRuns))                     \
    __XL_CUB_ALGORITHM(DeviceHistogram, __XL_CUB_CALL(HistogramEven) __XL_CUB_CALL(HistogramRange))

namespace __xl_cub {

template <class _T> struct DoubleBuffer {
    _T *d_buffers[2];
    int selector;

    __XL_ANYWHERE DoubleBuffer(_T *__current = nullptr, _T *__alternate = nullptr)
        : d_buffers{__current, __alternate}, selector(0) {}
    __XL_ANYWHERE _T *Current() { return d_buffers[selector]; }
    __XL_ANYWHERE _T *Alternate() { return d_buffers[!selector]; }
};

}  // namespace __xl_cub
