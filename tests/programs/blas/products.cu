// Makes the products that it reads, and writes each status and C. With an argument, it checks the rest of the library.
// The test respells it for HIP.
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <cstring>
#include <vector>

#ifndef CUBLAS_VERSION
#define PICK(first, second) second
#else
#define PICK(first, second) first
#endif
using Half = PICK(__half, hipblasHalf);

enum Form { PLAIN, STRIDED, ARRAYS };
struct Case {
    long long letter, form, on_device, op_a, op_b, m, n, k, count, input_type, result_type, compute_type;
    long long leading[3], stride[3], first[3], element[3], bytes[3];
    char scalars[2][8];
};

cublasHandle_t handle;

template <class T, class Plain, class Strided, class Arrays>
cublasStatus_t typed(const Case &it, char **at, const char *scalars, Plain plain, Strided strided, Arrays arrays) {
    auto op_a = (cublasOperation_t)it.op_a, op_b = (cublasOperation_t)it.op_b;
    auto alpha = (const T *)scalars, beta = (const T *)(scalars + 8);
    const long long *ld = it.leading, *by = it.stride;
    if (it.form == PLAIN)
        return plain(handle, op_a, op_b, it.m, it.n, it.k, alpha, (T *)at[0], ld[0], (T *)at[1], ld[1], beta,
                     (T *)at[2], ld[2]);
    if (it.form == STRIDED)
        return strided(handle, op_a, op_b, it.m, it.n, it.k, alpha, (T *)at[0], ld[0], by[0], (T *)at[1], ld[1], by[1],
                       beta, (T *)at[2], ld[2], by[2], it.count);
    return arrays(handle, op_a, op_b, it.m, it.n, it.k, alpha, (T **)at[0], ld[0], (T **)at[1], ld[1], beta,
                  (T **)at[2], ld[2], it.count);
}

cublasStatus_t of_any_type(const Case &it, char **at, const char *scalars) {
    auto op_a = (cublasOperation_t)it.op_a, op_b = (cublasOperation_t)it.op_b;
    auto in = (cudaDataType)it.input_type, out = (cudaDataType)it.result_type;
    auto how = (cublasComputeType_t)it.compute_type;
    const long long *ld = it.leading, *by = it.stride;
    if (it.form == PLAIN)
        return cublasGemmEx(handle, op_a, op_b, it.m, it.n, it.k, scalars, at[0], in, ld[0], at[1], in, ld[1],
                            scalars + 8, at[2], out, ld[2], how, CUBLAS_GEMM_DEFAULT);
    if (it.form == STRIDED)
        return cublasGemmStridedBatchedEx(handle, op_a, op_b, it.m, it.n, it.k, scalars, at[0], in, ld[0], by[0], at[1],
                                          in, ld[1], by[1], scalars + 8, at[2], out, ld[2], by[2], it.count, how,
                                          CUBLAS_GEMM_DEFAULT);
    return cublasGemmBatchedEx(handle, op_a, op_b, it.m, it.n, it.k, scalars, (const void **)at[0], in, ld[0],
                               (const void **)at[1], in, ld[1], scalars + 8, (void **)at[2], out, ld[2], it.count, how,
                               CUBLAS_GEMM_DEFAULT);
}

char *on_device(const void *from, size_t size) {
    char *memory;
    cudaMalloc(&memory, size);
    cublasSetVector(size, 1, from, 1, memory, 1);
    return memory;
}

void multiply_all() {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cublasSetStream(handle, stream);
    for (Case it; fread(&it, sizeof it, 1, stdin);) {
        char *whole[3], *at[3];
        std::vector<char> bytes;
        for (int i = 0; i < 3; i++) {
            bytes.resize(it.bytes[i]);
            bytes.resize(fread(bytes.data(), 1, bytes.size(), stdin));
            at[i] = (whole[i] = on_device(bytes.data(), bytes.size())) + it.first[i] * it.element[i];
            std::vector<char *> each;
            for (int n = 0; n < it.count; n++) each.push_back(at[i] + n * it.stride[i] * it.element[i]);
            if (it.form == ARRAYS) at[i] = on_device(each.data(), 8 * each.size());
        }
        cublasSetPointerMode(handle, it.on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
        const char *scalars = it.on_device ? on_device(it.scalars, 16) : it.scalars[0];
#define TYPED(T, L) typed<T>(it, at, scalars, cublas##L##gemm, cublas##L##gemmStridedBatched, cublas##L##gemmBatched)
        int status = it.letter == 'S' ? TYPED(float, S) : it.letter == 'D' ? TYPED(double, D)
                   : it.letter == 'H' ? TYPED(Half, H) : of_any_type(it, at, scalars);
        cublasGetVector(bytes.size(), 1, whole[2], 1, bytes.data(), 1);
        putchar(status);
        fwrite(bytes.data(), 1, bytes.size(), stdout);
    }
}

#define CHECK(condition) ((condition) || printf("line %d: %s\n", __LINE__, #condition))
#define GIVES(status, call) CHECK((call) == CUBLAS_STATUS_##status)
#define BAD_ENUM(call) CHECK((call) == PICK(CUBLAS_STATUS_INVALID_VALUE, HIPBLAS_STATUS_INVALID_ENUM))

const float one = 1, zero = 0;
const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;

void check_settings() {
    cublasPointerMode_t pointers;
    cublasMath_t math;
    cudaStream_t stream;
    CHECK(!cublasGetPointerMode(handle, &pointers) && pointers == CUBLAS_POINTER_MODE_HOST);
    CHECK(!cublasGetStream(handle, &stream) && !stream);
    CHECK(!cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH) && !cublasGetMathMode(handle, &math));
    CHECK(math == CUBLAS_TF32_TENSOR_OP_MATH);
    BAD_ENUM(cublasSetMathMode(handle, (cublasMath_t)7));
    GIVES(NOT_INITIALIZED, cublasSetStream(nullptr, 0));
    GIVES(INVALID_VALUE, cublasSetWorkspace(handle, (void *)8, 1024));
    const char *name = PICK(cublasGetStatusName, hipblasStatusToString)(CUBLAS_STATUS_NOT_SUPPORTED);
    CHECK(!strcmp(name, "CUBLAS_STATUS_NOT_SUPPORTED"));
}

void check_copies(float *x) {
    float from[] = {1, 2, -1, 3, 4, -1}, to[6] = {};
    GIVES(SUCCESS, cublasSetMatrix(2, 2, 4, from, 3, x, 4));
    GIVES(SUCCESS, cublasGetVector(2, 4, x + 1, 4, to, 3));
    GIVES(SUCCESS, cublasGetMatrixAsync(1, 2, 4, x, 4, to + 4, 1, 0));
    cudaDeviceSynchronize();
    CHECK(to[0] == 2 && to[1] == 0 && to[3] == 4 && to[4] == 1 && to[5] == 3);
    GIVES(INVALID_VALUE, cublasSetVector(2, 4, from, 0, x, 1));
    GIVES(INVALID_VALUE, cublasGetMatrix(-1, 2, 4, x, 4, to, 4));
}

void check_arguments(float *x) {
    GIVES(NOT_INITIALIZED, cublasSgemm(nullptr, N, N, 2, 2, 2, &one, x, 2, x, 2, &one, x, 2));
    BAD_ENUM(cublasSgemm(handle, (cublasOperation_t)3, N, 2, 2, 2, &one, x, 2, x, 2, &one, x, 2));
    GIVES(INVALID_VALUE, cublasSgemm(handle, N, N, -1, 2, 2, &one, x, 2, x, 2, &one, x, 2));
    GIVES(INVALID_VALUE, cublasSgemm(handle, T, N, 2, 2, 3, &one, x, 2, x, 3, &one, x, 2));
    GIVES(INVALID_VALUE, cublasSgemm(handle, N, T, 2, 3, 2, &one, x, 2, x, 2, &one, x, 2));
    GIVES(INVALID_VALUE, cublasSgemm(handle, N, N, 2, 2, 2, &one, x, 2, x, 2, &one, x, 1));
    GIVES(INVALID_VALUE, cublasSgemm(handle, N, N, 2, 2, 2, nullptr, x, 2, x, 2, &one, x, 2));
    GIVES(INVALID_VALUE, cublasSgemm(handle, N, N, 2, 2, 2, &one, x, 2, x, 2, &one, nullptr, 2));
    GIVES(INVALID_VALUE, cublasSgemmStridedBatched(handle, N, N, 2, 2, 2, &one, x, 2, 0, x, 2, 0, &one, x, 2, 0, -1));
    GIVES(NOT_SUPPORTED, cublasSgemm(handle, N, N, 2, 1 << 16, 2, &one, x, 2, x, 2, &one, x, 1 << 15));
    GIVES(NOT_SUPPORTED, cublasGemmEx(handle, N, N, 2, 2, 2, &one, x, CUDA_R_32F, 2, x, CUDA_R_32F, 2, &one, x,
                                      CUDA_R_16F, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    GIVES(SUCCESS, cublasSgemm(handle, N, N, 0, 2, 2, nullptr, nullptr, 1, nullptr, 2, nullptr, nullptr, 1));
    GIVES(SUCCESS, cublasSgemm(handle, N, N, 2, 2, 2, &zero, nullptr, 2, nullptr, 2, &one, nullptr, 2));
    float *scalars = (float *)on_device(std::vector<float>{0, 1}.data(), 8);
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    GIVES(SUCCESS, cublasSgemm(handle, N, N, 2, 2, 2, scalars, nullptr, 2, nullptr, 2, scalars + 1, nullptr, 2));
    GIVES(INVALID_VALUE, cublasSgemm(handle, N, N, 2, 2, 2, scalars + 1, nullptr, 2, x, 2, scalars, x, 2));
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
    CHECK(!cudaDeviceSynchronize() && !cudaGetLastError());
}

void check_compute_types(float *x) {
    for (auto how : {CUBLAS_COMPUTE_32F_PEDANTIC, CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF,
                     CUBLAS_COMPUTE_32F_FAST_TF32}) {
        float given[] = {1, 2, 3, 4, 0, 0, 0, 0}, last;
        cublasSetVector(8, 4, given, 1, x, 1);
        GIVES(SUCCESS, cublasGemmEx(handle, N, N, 2, 2, 2, &one, x, CUDA_R_32F, 2, x, CUDA_R_32F, 2, &one, x + 4,
                                    CUDA_R_32F, 2, how, CUBLAS_GEMM_DEFAULT));
        CHECK(!cublasGetVector(1, 4, x + 7, 1, &last, 1) && last == 22);
    }
}

// With the older enumeration of types, and with and without a workspace of the program's.
void check_graphs(float *x, void *workspace) {
    float given[] = {1, 2, 3, 4, 0, 0, 0, 0}, found[4];
    cublasSetVector(8, 4, given, 1, x, 1);
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamCreate(&stream);
    cublasSetStream(handle, stream);
    if (workspace) cublasSetWorkspace(handle, workspace, 1 << 16);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    auto single = PICK(CUDA_R_32F, HIPBLAS_R_32F);
    GIVES(SUCCESS, cublasGemmEx(handle, N, N, 2, 2, 2, &one, x, single, 2, x, single, 2, &one, x + 4, single, 2, single,
                                CUBLAS_GEMM_DEFAULT));
    CHECK(!cudaStreamEndCapture(stream, &graph) && !cudaGraphInstantiateWithFlags(&executable, graph, 0));
    CHECK(!cudaGraphLaunch(executable, stream) && !cudaGraphLaunch(executable, stream));
    cublasGetVector(4, 4, x + 4, 1, found, 1);
    CHECK(found[0] == 14 && found[1] == 20 && found[2] == 30 && found[3] == 44);
}

void check_a_stream_that_is_gone(float *x) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cublasSetStream(handle, stream);
    cudaStreamDestroy(stream);
    GIVES(EXECUTION_FAILED, cublasSgemm(handle, N, N, 2, 2, 2, &one, x, 2, x, 2, &one, x + 4, 2));
}

int main(int count, char **) {
    if (cublasCreate(&handle)) return 1;
    if (count == 1) {
        multiply_all();
    } else {
        float *x;
        cudaMalloc(&x, 1 << 17);
        check_settings();
        check_copies(x);
        check_arguments(x);
        check_compute_types(x);
        check_graphs(x, nullptr);
        check_graphs(x, x + 64);
        check_a_stream_that_is_gone(x);
    }
    return cublasDestroy(handle);
}
