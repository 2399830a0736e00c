// The GEMM calls: checking their arguments, and leaving out what their scalars make needless.
#include "blas.h"

#include <stdarg.h>

struct matrices {
    const void *start;
    int type, leading;
    int64_t stride;  // in elements
};

struct gemm {
    int transposes_a, transposes_b, m, n, k;
    const void *alpha, *beta;
    struct matrices a, b, c;
    int count, scalar_type;
    bool has_pointer_arrays;
};

enum { NO_TYPE = -1, HIP_OP_N = 111 };

// Few programs look at the status, and a product that was not made must not pass unseen.
static status refuse(status why, const char *name, const char *format, ...) {
    char text[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "crosslane: error: %s: %s\n", name, text);
    return why;
}

static status failure(const char *name, cudaError_t error) {
    return refuse(error == cudaErrorMemoryAllocation ? ALLOC_FAILED : EXECUTION_FAILED, name,
                  "the product was not queued: %s", cudaGetErrorString(error));
}

// hipBLAS before release 7 has numbers of its own, from 150.
static int data_type(int type) {
    switch (type) {
    case 150: return CUDA_R_16F;
    case 151: return CUDA_R_32F;
    case 152: return CUDA_R_64F;
    case 160: return CUDA_R_8I;
    case 162: return CUDA_R_32I;
    case 168: return CUDA_R_16BF;
    default: return type;
    }
}

// Of alpha and beta. Older programs give a data type as the compute type.
static int scalar_type(enum vendor vendor, int compute_type) {
    switch (compute_type + (vendor == HIP) * 1000) {
    case 64 ... 65: case 1000 ... 1001: return CUDA_R_16F;
    case 68 ... 69: case 74 ... 75: case 77: case 1002 ... 1006: return CUDA_R_32F;
    case 70 ... 71: case 1007 ... 1008: return CUDA_R_64F;
    case 72 ... 73: case 1009 ... 1010: return CUDA_R_32I;
    default: return vendor == CUDA || compute_type >= 150 ? data_type(compute_type) : NO_TYPE;
    }
}

static bool is_supported(int input, int result, int scalar) {
    switch (scalar) {
    case CUDA_R_16F:
    case CUDA_R_64F: return input == scalar && result == scalar;
    case CUDA_R_32I: return input == CUDA_R_8I && result == scalar;
    case CUDA_R_32F:
        if (input == CUDA_R_16F || input == CUDA_R_16BF) return result == input || result == scalar;
        return (input == CUDA_R_8I || input == scalar) && result == scalar;
    default: return false;
    }
}

static size_t size_of(int type) {
    return type == CUDA_R_8I ? 1 : type == CUDA_R_16F || type == CUDA_R_16BF ? 2 : type == CUDA_R_64F ? 8 : 4;
}

static bool equals(const void *scalar, int type, bool one) {
    switch (type) {
    case CUDA_R_16F: return one ? *(const uint16_t *)scalar == 0x3c00 : !(*(const uint16_t *)scalar & 0x7fff);
    case CUDA_R_32F: return *(const float *)scalar == one;
    case CUDA_R_64F: return *(const double *)scalar == one;
    default: return *(const int32_t *)scalar == one;
    }
}

static status check_sizes(enum vendor vendor, const char *name, const struct gemm *call) {
    if (call->m < 0 || call->n < 0 || call->k < 0 || call->count < 0)
        return refuse(INVALID_VALUE, name, "m, n, k and the batch count must not be negative");
    const struct { char letter; int leading, rows; } sides[] = {
        {'a', call->a.leading, call->transposes_a ? call->k : call->m},
        {'b', call->b.leading, call->transposes_b ? call->n : call->k},
        {'c', call->c.leading, call->m},
    };
    for (int i = 0; i < 3; i++) {
        int least = sides[i].rows ?: vendor == CUDA;
        if (sides[i].leading < least)
            return refuse(INVALID_VALUE, name, "ld%c is %d, and must be at least %d", sides[i].letter, sides[i].leading,
                          least);
    }
    return SUCCESS;
}

static struct operand operand_of(const struct gemm *call, struct matrices given) {
    int64_t stride = call->has_pointer_arrays ? (int64_t)sizeof(void *) : given.stride * (int64_t)size_of(given.type);
    return (struct operand){given.start, stride};
}

static status multiply(const char *name, const struct handle *handle, struct gemm call, bool are_on_device) {
    int type = call.scalar_type, k = call.k;
    if (!are_on_device && k && equals(call.alpha, type, 0)) k = 0;
    if (!are_on_device && !k && equals(call.beta, type, 1)) return SUCCESS;
    if (!call.c.start || (k && (!call.a.start || !call.b.start)))
        return refuse(INVALID_VALUE, name, "a matrix is null");
    struct xl_product product = {call.a.type, call.c.type, type, 0, call.m, call.n, k, 1, 1, call.c.leading};
    if (k) {
        product.flags = call.transposes_a * XL_TRANSPOSES_A | call.transposes_b * XL_TRANSPOSES_B;
        product.lda = call.a.leading;
        product.ldb = call.b.leading;
    }
    product.flags |= are_on_device ? XL_SCALARS_ON_DEVICE : equals(call.beta, type, 0) * XL_OVERWRITES_C;
    product.flags |= call.has_pointer_arrays * XL_POINTER_ARRAYS;
    if ((int64_t)product.lda * (call.transposes_a ? call.m : k) > INT32_MAX ||
        (int64_t)product.ldb * (call.transposes_b ? k : call.n) > INT32_MAX ||
        (int64_t)product.ldc * call.n > INT32_MAX)
        return refuse(NOT_SUPPORTED, name, "a matrix of 2^31 elements or more is not supported");
    struct batch batch = {operand_of(&call, call.a), operand_of(&call, call.b), operand_of(&call, call.c),
                          call.alpha ?: call.beta, call.beta, call.count};
    cudaError_t error = run_products(handle, &product, &batch);
    return error ? failure(name, error) : SUCCESS;
}

static status gemm(enum vendor vendor, const char *name, const struct handle *handle, struct gemm call) {
    if (!is_live(handle)) return refuse(NOT_INITIALIZED, name, "the handle was not created, or was destroyed");
    int *operations[] = {&call.transposes_a, &call.transposes_b};
    for (int i = 0; i < 2; i++) {
        unsigned operation = (unsigned)*operations[i] - (vendor == HIP) * HIP_OP_N;
        if (operation > 2) return refuse(INVALID_ENUM, name, "%d is no operation on a matrix", *operations[i]);
        *operations[i] = operation > 0;
    }
    status fault = check_sizes(vendor, name, &call);
    if (fault) return fault;
    if (call.a.type != call.b.type || !is_supported(call.a.type, call.c.type, call.scalar_type))
        return refuse(NOT_SUPPORTED, name, "these types of A, B, C and of the computation are not supported");
    if (!call.m || !call.n || !call.count) return SUCCESS;
    if (!call.beta || (call.k && !call.alpha)) return refuse(INVALID_VALUE, name, "alpha or beta is null");
    if (!handle->pointer_mode || (call.a.start && call.b.start && call.c.start) || (!call.k && call.c.start))
        return multiply(name, handle, call, handle->pointer_mode);

    // Whether a matrix may be null depends on the scalars.
    union { double widest; char bytes[8]; } alpha = {0}, beta;
    size_t size = size_of(call.scalar_type);
    cudaError_t error;
    if ((call.k && (error = cudaMemcpyAsync(&alpha, call.alpha, size, cudaMemcpyDefault, handle->stream))) ||
        (error = cudaMemcpyAsync(&beta, call.beta, size, cudaMemcpyDefault, handle->stream)) ||
        (error = cudaStreamSynchronize(handle->stream)))
        return failure(name, error);
    call.alpha = &alpha;
    call.beta = &beta;
    return multiply(name, handle, call, false);
}

// The parameters and the call, from what each matrix has beside its address and its leading dimension.
#define TYPED(x) int x##_type,
#define STRIDED(x) , int64_t x##_stride
#define NOTHING(x)
#define PARAMETERS(before, after, ...)                                                                                 \
    (struct handle *handle, int op_a, int op_b, int m, int n, int k, const void *alpha, const void *a,                \
     before(a) int lda after(a), const void *b, before(b) int ldb after(b), const void *beta, void *c,                 \
     before(c) int ldc after(c) __VA_ARGS__)
#define GEMM(type_of, stride_of, ...)                                                                                  \
    gemm(vendor, name, handle,                                                                                         \
         (struct gemm){op_a, op_b, m, n, k, alpha, beta, {a, type_of(a), lda, stride_of(a)},                           \
                       {b, type_of(b), ldb, stride_of(b)}, {c, type_of(c), ldc, stride_of(c)}, __VA_ARGS__})
#define GIVEN_TYPE(x) data_type(x##_type)
#define GIVEN_STRIDE(x) x##_stride
#define NO_STRIDE(x) 0
#define HALF(x) CUDA_R_16F
#define SINGLE(x) CUDA_R_32F
#define DOUBLE(x) CUDA_R_64F

#define OF_ONE_TYPE(letter, type_of)                                                                                   \
    FOR_BOTH(letter##gemm, PARAMETERS(NOTHING, NOTHING), GEMM(type_of, NO_STRIDE, 1, type_of(), false))                \
    FOR_BOTH(letter##gemmBatched, PARAMETERS(NOTHING, NOTHING, , int count),                                           \
             GEMM(type_of, NO_STRIDE, count, type_of(), true))                                                         \
    FOR_BOTH(letter##gemmStridedBatched, PARAMETERS(NOTHING, STRIDED, , int count),                                    \
             GEMM(type_of, GIVEN_STRIDE, count, type_of(), false))
OF_ONE_TYPE(H, HALF)
OF_ONE_TYPE(S, SINGLE)
OF_ONE_TYPE(D, DOUBLE)
ALSO_V2(cublasSgemm);
ALSO_V2(cublasDgemm);

#define HOW int compute_type, __attribute__((unused)) int algorithm
FOR_BOTH(GemmEx, PARAMETERS(TYPED, NOTHING, , HOW),
         GEMM(GIVEN_TYPE, NO_STRIDE, 1, scalar_type(vendor, compute_type), false))
FOR_BOTH(GemmBatchedEx, PARAMETERS(TYPED, NOTHING, , int count, HOW),
         GEMM(GIVEN_TYPE, NO_STRIDE, count, scalar_type(vendor, compute_type), true))
FOR_BOTH(GemmStridedBatchedEx, PARAMETERS(TYPED, STRIDED, , int count, HOW),
         GEMM(GIVEN_TYPE, GIVEN_STRIDE, count, scalar_type(vendor, compute_type), false))
FOR_VENDOR(CUDA, cublasSgemmEx, PARAMETERS(TYPED, NOTHING), (GEMM(GIVEN_TYPE, NO_STRIDE, 1, CUDA_R_32F, false)))
ALSO_V2(hipblasGemmEx);
ALSO_V2(hipblasGemmBatchedEx);
ALSO_V2(hipblasGemmStridedBatchedEx);
