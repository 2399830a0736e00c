#if defined(__XL_KERNEL_LANGUAGE) && !defined(__CUDA_MMA_H__)
#define __CUDA_MMA_H__

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#if __XL_PICK_FOR_CUDA(1, 0)
namespace nvcuda {
namespace experimental {}
namespace wmma {
#else
namespace rocwmma {
#endif

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision { struct tf32; }
enum layout_t { mem_row_major, mem_col_major };

template <class _Use, int _M, int _N, int _K, class _T, class _Layout = void> struct fragment {
    __XL_ABSENT_CLASS(fragment, __XL_PICK_FOR_CUDA("wmma", "rocwmma") "::fragment for tensor cores");
};

}
#if __XL_PICK_FOR_CUDA(1, 0)
}
#endif

#endif
