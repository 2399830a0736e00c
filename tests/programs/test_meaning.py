"""What host code and device code of one source see of each other."""

import pytest


def test_the_standard_library_on_both_sides(project):
    text = r"""
        #include <algorithm>
        #include <array>
        #include <cmath>
        #include <complex>
        #include <iostream>
        #include <limits>
        #include <numeric>
        #include <tuple>
        #include <vector>
        template <class F, class T> __global__ void apply(F f, T *x) { x[threadIdx.x] = f(threadIdx.x); }
        template <class T> __global__ void unpack(T both, std::array<int, 3> more, float *x) {
            static_assert(std::is_same_v<std::decay_t<decltype(std::get<0>(both))>, char>);
            x[0] = std::get<0>(both) + std::get<1>(both) + std::min(more[0], more.back());
            x[1] = std::sqrt(16.f) + std::abs(-2) + std::isinf(std::numeric_limits<float>::infinity());
            x[2] = (std::complex<float>(1, 2) * std::complex<float>(3, x[1])).real();
        }
        int main() {
            float *x;
            cudaMallocManaged(&x, 32);
            std::vector<int> host(5);
            std::iota(host.begin(), host.end(), 1);
            int last = host.back();
            apply<<<1, 8>>>([=] __device__(int i) { return i * last; }, x);
            unpack<<<1, 1>>>(std::make_tuple('\1', 0.5), {9, 8, 7}, x);
            cudaDeviceSynchronize();
            try { host.at(9); } catch (const std::out_of_range &) { std::cout << "thrown"; }
            for (int i : {0, 1, 2, 7}) std::cout << ' ' << x[i];
        }
    """
    assert project.output_of(text) == "thrown 8.5 7 -11 35"


@pytest.mark.parametrize(
    ("name", "macros", "expected"),
    [
        ("app.cu", ("__CUDACC__", "__CUDA_ARCH__", "__HIPCC__"), "100 110"),
        ("app.hip", ("__HIPCC__", "__HIP_DEVICE_COMPILE__", "__CUDACC__"), "100 110"),
    ],
)
def test_each_pass_has_its_macros(project, name, macros, expected):
    tests = "".join(f'\n#ifdef {macro}\n"1"\n#else\n"0"\n#endif\n' for macro in macros)
    text = f"""
        __host__ __device__ void show() {{ printf({tests}); }}
        __global__ void k() {{ show(); }}
        int main() {{ k<<<1, 1>>>(); show(); printf(" "); }}
    """
    assert project.output_of(text, name=name) == expected


def test_variables_work_before_main(project):
    text = r"""
        struct Pair { int a; double b; };
        __managed__ Pair pair = {1, 2.5};
        __device__ __managed__ int table[1000];
        __device__ int hidden = 5, *to_hidden = &hidden;
        int copied = pair.a;
        __global__ void k() { table[threadIdx.x] = pair.a + *to_hidden; pair.b = 3; }
        struct Early { Early() { pair.a = 10; k<<<1, 64>>>(); cudaDeviceSynchronize(); } } early;
        int main() {
            hidden = 6;  // only its shadow on the host
            printf("%d %d %d %g ", copied, table[63], table[64], pair.b);
            k<<<1, 1>>>();
            cudaDeviceSynchronize();
            printf("%d", table[0]);
        }
    """
    assert project.output_of(text, "-O2") == "1 15 0 3 15"


def test_a_fault_names_its_line_and_comes_from_the_next_wait(project):
    text = r"""#include <cassert>
        __global__ void k(int *x, bool fine) { printf("before\n");
            assert(fine);
            *x = 1;
        }
        int main(int count, char **) {
            k<<<1, 1>>>(nullptr, count == 1);
            printf("%s\n", cudaGetErrorName(cudaGetLastError()));
            printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
        }
    """
    project.write({"app.cu": text})
    project.cc("app.cu")
    done = project.attempt("./a.out")
    assert done.stdout == "before\ncudaSuccess\ncudaErrorIllegalAddress\n"
    assert done.stderr.startswith("crosslane: error: app.cu:4: kernel 'k' failed: illegal memory access")
    done = project.attempt("./a.out", "fail")
    assert done.stdout.endswith("cudaErrorAssert\n")
    assert "app.cu:3" in done.stderr and "assertion failed: fine" in done.stderr


def test_threads_and_child_processes(project):
    text = r"""
        #include <sys/wait.h>
        #include <thread>
        #include <unistd.h>
        #include <vector>
        __managed__ int total;
        __global__ void count() { atomicAdd(&total, 1); }
        int main() {
            if (!fork()) {
                count<<<2, 3>>>();
                return cudaDeviceSynchronize() + total;
            }
            std::vector<std::thread> threads;
            for (int i = 0; i < 4; i++)
                threads.emplace_back([i] { for (int n = 0; n < 100; n++) count<<<5, 1 + i % 2>>>(); });
            for (auto &thread : threads) thread.join();
            cudaDeviceSynchronize();
            for (int status; wait(&status) > 0;) printf("%d ", WEXITSTATUS(status));
            printf("%d", total);
        }
    """
    assert project.output_of(text) == "6 3000"


def test_the_device_is_chosen_at_the_start(project):
    text = 'int main() { int count = 0, error = cudaGetDeviceCount(&count); printf("%d %d", error, count); }'
    assert project.output_of(text) == "0 1"
    done = project.attempt("./a.out", CROSSLANE_DEVICE="tpu")
    assert done.stdout == "100 0" and done.stderr.startswith("crosslane: error: there is no device 'tpu'")
    for python in ("/nonexistent", "false"):
        done = project.attempt("./a.out", CROSSLANE_PYTHON=python)
        assert done.stdout == "100 0" and "set $CROSSLANE_PYTHON" in done.stderr


def test_large_copies_and_allocations_that_come_and_go(project):
    text = r"""
        #include <algorithm>
        #include <vector>
        int main() {
            int wrong = 0;
            for (size_t turn = 0; turn < 200; turn++) {
                size_t size = 1 + turn * turn * turn * 7919 % (turn % 10 ? 300000 : 9000000);
                std::vector<char> given(size), got(size);
                for (size_t i = 0; i < size; i += 13) given[i] = i * turn >> 4;
                char *a, *b;
                cudaMalloc(&a, size), cudaMalloc(&b, size);
                cudaMemcpy(a, given.data(), size, cudaMemcpyDefault);
                cudaMemset(b, 1, size);
                cudaMemcpy(b, a, size - size / 3, cudaMemcpyDefault);
                cudaMemcpy(got.data(), b, size, cudaMemcpyDefault);
                std::fill(given.end() - size / 3, given.end(), 1);
                wrong += got != given || (size_t)a % 256 || cudaFree(a) || (turn % 3 && cudaFree(b));
            }
            printf("%d", wrong);
        }
    """
    assert project.output_of(text, "-O2") == "0"


def test_a_host_check_that_overflows_agrees_with_the_device(project):
    text = """
        __global__ void square(int *p) { int i = blockIdx.x * 256 + threadIdx.x; p[i] = i * i; }
        int main() {
            int *p;
            cudaMallocManaged(&p, 4 << 17);
            square<<<512, 256>>>(p);
            cudaDeviceSynchronize();
            for (int i = 0; i < 1 << 17; i++)
                if (p[i] != i * i) return printf("%d %d %d", i, i * i, p[i]);
            printf("same");
        }
    """
    assert project.output_of(text, "-O2") == "same"


def test_long_double_is_for_either_side_alone(project):
    text = """typedef long double wide;
        __global__ void show(const wide *x) { printf("%g", double(*x)); }
        __global__ void scale(double x) { printf("%g", double(x * 2.0L)); }
        int main() { LAUNCH; }
    """
    assert project.output_of(text, "-DLAUNCH=scale<<<1, 1>>>(4)") == "8"
    message = project.refusal("app.cu", "-DLAUNCH=show<<<1, 1>>>(0)")
    assert message.startswith("app.cu:2") and "passing long double data to a kernel is not supported" in message


def test_a_class_with_long_double_cannot_cross_to_the_device(project):
    text = """
        template <class T> struct Sum { T total; int count; };
        __global__ void k(Sum<SHARED> sum, int *out) { *out = sum.count; }
        int launch(Sum<long double> own) { k<<<1, 1>>>({}, nullptr); return own.count; }
    """
    project.write({"app.cu": text})
    assert "'Sum', whose long double" in project.refusal("-c", "app.cu", "-DSHARED=long double")
    project.cc("-c", "app.cu", "-DSHARED=double")


def test_a_lambda_that_one_pass_lacks_does_not_shift_the_others(project):
    text = """template <class F> __global__ void call(F f) { f(); }
        int main() {
        #ifndef __CUDA_ARCH__
            [] { puts("host"); }();
        #endif
            call<<<1, 1>>>([] __device__ { printf("first"); });
            call<<<1, 1>>>([] __device__ { printf("second"); });
        }
    """
    project.write({"app.cu": text})
    assert "another lambda in only one of host and device code" in project.refusal("app.cu")


def test_a_kernel_may_wait_for_the_host_or_for_another_stream(project):
    text = r"""
        __global__ void await(volatile int *flag) { while (!*flag) {} }
        __global__ void set(volatile int *flag) { *flag = 1; }
        __global__ void append(int *number, int digit) { *number = *number * 10 + digit; }
        int main() {
            int *pinned, *number, pageable;
            cudaMallocHost(&pinned, 16), cudaMalloc(&number, 4);
            memset(pinned, 0, 16);
            cudaStream_t first, second, third;
            cudaStreamCreate(&first), cudaStreamCreate(&second), cudaStreamCreate(&third);
            cudaEvent_t event;
            cudaEventCreate(&event);

            await<<<1, 1, 0, first>>>(pinned);
            cudaMemcpyAsync(number, pinned + 2, 4, cudaMemcpyHostToDevice, first);
            await<<<3, 40, 0, first>>>(pinned + 1);
            append<<<1, 1, 0, first>>>(number, 2);
            cudaEventRecord(event, first);
            cudaStreamWaitEvent(second, event);
            append<<<1, 1, 0, second>>>(number, 3);
            printf("%d %d ", cudaEventQuery(event), cudaStreamQuery(second));
            cudaEventRecord(event, third);
            cudaEventDestroy(event), cudaStreamDestroy(first);

            pinned[2] = 1;
            __atomic_store_n(pinned, 1, __ATOMIC_RELEASE);
            set<<<1, 1, 0, third>>>(pinned + 1);
            cudaMemcpyAsync(&pageable, number, 4, cudaMemcpyDeviceToHost, second);
            printf("%d ", pageable);
            printf("%d", cudaDeviceSynchronize());
        }
    """
    assert project.output_of(text) == "600 600 123 0"
