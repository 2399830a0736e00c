"""`crosslane cc` in builds of several files."""

import pytest

SHOW = r"""
    #include <cstdio>
    template <class T> T fetch(const T &variable) {
        T value;
        cudaMemcpyFromSymbol(&value, variable, sizeof value);
        return value;
    }
"""

MAKEFILE = """
CXX = g++
app: main.o report.o libscale.a
\t$(CC) -arch=sm_70 -L. -lscale main.o report.o -o $@ -lcublas
libscale.a: scale.o offset.o
\tar rcs $@ $^
report.o: report.cpp
\t$(CXX) -c $< -o $@
%.o: %.cu
\t$(CC) -O2 -Xcompiler -Wall -std=c++17 -Iinclude -MMD -MP -c $< -o $@
%.o: %.c
\t$(CC) -c $<
-include main.d scale.d
"""


def test_a_makefile_with_a_library_and_an_object_from_gxx(project, reference_tool):
    project.write(
        {
            "Makefile": MAKEFILE,
            "include/the factor.h": "#define FACTOR 3",
            "offset.c": "int offset(void) { int class = 1; return class; }",
            "scale.cu": """
                #include "the factor.h"
                static __global__ void kernel(int *x) { x[threadIdx.x] *= FACTOR; }
                void scale(int *x) { kernel<<<1, 4>>>(x); }
            """,
            "report.cpp": """
                #include <iostream>
                #include <vector>
                void report(const std::string &name, const std::vector<int> &values) {
                    std::cout << name;
                    for (int value : values) std::cout << ' ' << value;
                }
            """,
            "main.cu": """
                #include <string>
                #include <vector>
                extern "C" int offset();
                void scale(int *), report(const std::string &, const std::vector<int> &);
                static __global__ void kernel(int *x) { x[threadIdx.x] = threadIdx.x + 1; }
                int main() {
                    int *x;
                    cudaMallocManaged(&x, 16);
                    kernel<<<offset(), 4>>>(x);
                    scale(x);
                    cudaDeviceSynchronize();
                    report("scaled", {x, x + 4});
                }
            """,
        }
    )
    make = reference_tool("make"), "CC=crosslane-cc"
    project.run(*make)
    assert project.run("./app") == "scaled 3 6 9 12"
    project.write({"include/the factor.h": "#define FACTOR 5"})
    commands = project.run(*make)
    assert "scale.cu" in commands and "main.cu" not in commands
    assert project.run("./app") == "scaled 5 10 15 20"


SEPARATE = {
    "shapes.h": """
        struct Shape { __device__ virtual int area() const = 0; };
        __device__ const Shape *square(void *place, int side);
        __device__ int twice(int);
        extern __device__ int calls;
        extern __managed__ int shared_total;
        extern __constant__ int bias;
        template <int N> __global__ void add(int *x) { *x += N; }
        void add_elsewhere(int *);
    """,
    "one/part.cu": """
        #include "../shapes.h"
        struct Square : Shape {
            int side;
            __device__ Square(int side) : side(side) {}
            __device__ int area() const { return side * side; }
        };
        static __device__ int factor() { return 2; }
        __device__ const Shape *square(void *place, int side) { return new (place) Square(side); }
        __device__ int twice(int x) { return atomicAdd(&calls, 1), x * factor() + bias; }
    """,
    "two/part.cu": """
        #include "../shapes.h"
        __device__ int calls = 100;
        __managed__ int shared_total = 7;
        __constant__ int bias;
        static __device__ int own = 1000;
        static __global__ void kernel(int *x) { *x += own; }
        void add_elsewhere(int *x) { kernel<<<1, 1>>>(x), add<10000><<<1, 1>>>(x); }
    """,
    "main.cu": SHOW
    + """
        #include "shapes.h"
        static __device__ int own = 3;
        static __device__ int factor() { return own; }
        static __global__ void kernel(int *x) {
            alignas(8) char place[16];
            *x = twice(square(place, factor())->area());
            shared_total += 1;
        }
        int main() {
            int *x, one = 1;
            cudaMallocManaged(&x, 4);
            cudaMemcpyToSymbol(bias, &one, 4);
            kernel<<<1, 1>>>(x);
            add_elsewhere(x), add<10000><<<1, 1>>>(x);
            cudaDeviceSynchronize();
            printf("%d %d %d %d", *x, fetch(calls), fetch(own), shared_total);
        }
    """,
}


def test_device_functions_and_variables_across_files(project):
    project.write(SEPARATE)
    for folder in ("one", "two"):
        project.cc("-dc", f"{folder}/part.cu", "-o", f"{folder}.o")
    project.cc("-rdc=true", "-c", "main.cu")
    project.cc("-lib", "one.o", "two.o", "-o", "parts.a")
    project.cc("-dlink", "main.o", "one.o", "two.o")
    project.cc("one.o", "two.o", "main.o", "a_dlink.o")
    assert project.run("./a.out") == "21019 101 3 8"

    message = project.refusal("-dlink", "main.o", "two.o")
    assert message.startswith("main.cu:14:") and "'square' is not defined in device code" in message
    assert "is defined in another file too" in project.refusal("-dlink", "one.o", "one.o")
    assert "-rdc=true" in project.refusal("-c", "main.cu")


def test_a_shared_library_serves_a_program_and_python(project):
    project.write(
        {
            "library.cu": """
                __global__ void increment(int *x) { ++*x; }
                extern "C" int next(int *x) { return increment<<<1, 1>>>(x), cudaDeviceSynchronize(); }
            """,
            "use.py": "import ctypes as c; x = c.c_int(4); print(c.CDLL('./libnext.so').next(c.byref(x)), x.value)",
        }
    )
    project.cc("-shared", "-Xcompiler", "-fPIC", "library.cu", "-o", "libnext.so")
    assert project.run("python", "use.py") == "0 5\n"
    main = """
        extern "C" int next(int *);
        __global__ void set(int *x) { *x = 41; }
        int main() { int *x; cudaMallocManaged(&x, 4); set<<<1, 1>>>(x); next(x); printf("%d", *x); }
    """
    assert project.output_of(main, "-L.", "-lnext", "-Xlinker", "-rpath,.") == "42"


def test_flags_reach_both_sides(project):
    project.write({"forced.h": "#define FORCED 5"})
    text = (
        SHOW
        + r"""
        enum Small { ONE };
        __device__ int seen[4];
        __device__ float fused;
        __global__ void k(float a, float b) {
            seen[0] = sizeof(Small), seen[1] = char(200), seen[2] = FORCED + GIVEN, seen[3] = __cplusplus;
            fused = a * a + b;
        }
        int main() {
            k<<<1, 1>>>(4097, -16785408);
            int got[4];
            cudaMemcpyFromSymbol(got, seen, sizeof got);
            printf("%d %d %d %d %g %s", got[0], got[1], got[2], got[3], fetch(fused), __FILE__);
            printf(" %zu %d", sizeof(Small), _GLIBCXX_USE_CXX11_ABI);
        }
    """
    )
    given = "-Xcompiler=-fshort-enums,-funsigned-char -include forced.h -DGIVEN=2 -std=c++20 --fmad=false -g"
    assert project.output_of(text, *given.split(), "-D_GLIBCXX_USE_CXX11_ABI=0") == "1 200 7 202002 0 app.cu 1 0"
    assert "app.cu" in project.run("readelf", "--debug-dump=decodedline", "a.out")


def test_preprocessing_and_dependencies_alone(project):
    project.write({"a.cu": '#include "b.h"\nint x = VALUE;', "b.h": "#define VALUE 12345"})
    assert "int x = 12345;" in project.cc("-E", "a.cu")
    assert project.cc("-M", "a.cu").replace("\\ ", " ") == f"a.o: a.cu \\\n  {project.folder}/b.h\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__global__ void k() {\n  missing();\n}", "app.cu:2:3: error: use of undeclared identifier 'missing'\n  mis"),
        ("#ifndef __CUDA_ARCH__\nint x = y;\n#endif", "app.cu:2:9: error: use of undeclared identifier 'y'"),
        ("\n#include <absent.h>", "app.cu:2:10: error: 'absent.h' file not found"),
        ("void f(); int main() { f(); }", "undefined reference to `f()'"),
        ("__device__ int x;\n__managed__ int *p = &x;", "app.cu:2: error: the __managed__ variable 'p' cannot start"),
    ],
)
def test_mistakes_are_reported_and_nothing_is_written(project, text, message):
    project.write({"app.cu": text})
    assert message in project.refusal("app.cu")


def test_wrong_command_lines(project):
    project.write({"a.cu": "", "b.cu": "", "c.f90": ""})
    assert "no input files" in project.refusal("-O2", status=2)
    assert "several sources" in project.refusal("-c", "a.cu", "b.cu", "-o", "a.o", status=2)
    assert "would replace the input" in project.refusal("a.cu", "-o", "./a.cu", status=2)
    assert project.refusal("gone.cu").startswith("gone.cu: error: cannot read the file")
    assert "name one with -x" in project.refusal("c.f90")
    assert "-fno-such-thing" in project.refusal("a.cu", "-fno-such-thing")
    assert "no host compiler 'g++-0'" in project.refusal("a.cu", "-ccbin", "g++-0")


def test_a_library_gives_the_members_that_only_device_code_needs(project):
    project.write(
        {
            "function.cu": "extern __device__ int base; __device__ int plus_base(int x) { return x + base; }",
            "variable.cu": "__device__ int base = 40;",
            "unused.cu": '__device__ int other() { return 0; }\nint noise = puts("linked in vain");',
            "user.cu": r"""
                __device__ int plus_base(int);
                extern __shared__ int tile[];
                __global__ void k() {
                    int *own = new int(tile[0] = 2);
                    assert(own);
                    printf("%d\n", plus_base(*own));
                    delete own;
                }
                void launch() { k<<<1, 1, 4>>>(); cudaDeviceSynchronize(); }
            """,
            "main.cpp": "void launch(); int main() { launch(); }",
        }
    )
    project.cc("-rdc=true", "-lib", "unused.cu", "variable.cu", "function.cu", "-o", "libparts.a")
    project.cc("-rdc=true", "-shared", "-include", "cassert", "user.cu", "libparts.a", "-o", "libuser.so")
    project.cc("main.cpp", "./libuser.so")
    assert project.run("./a.out") == "42\n"


def test_static_variables_of_relocatable_code_that_the_host_uses_after_the_kernel(project):
    text = """
        static __constant__ int factor = 1;
        static __device__ int term = 1;
        namespace { __managed__ int total = 100; }
        __global__ void k() { total += factor * 10 + term; }
        int main() {
            int two = 2, three = 3;
            cudaMemcpyToSymbol(factor, &two, 4), cudaMemcpyToSymbol(term, &three, 4);
            k<<<1, 1>>>();
            cudaDeviceSynchronize();
            printf("%d", total);
        }
    """
    assert project.output_of(text, "-rdc=true") == "123"


def test_a_link_that_fails_speaks_of_the_users_names(project):
    project.write({"only.cu": "__global__ void k() {}", "app.cu": "__global__ void k(); int main() { k<<<1, 1>>>(); }"})
    assert "none of the files has a main function" in project.refusal("only.cu")
    message = project.refusal("app.cu")
    assert "`k()'" in message and "crosslane-" not in message
