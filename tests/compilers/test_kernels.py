import pickle

import numpy as np
import pytest

import crosslane as xl

SOURCE = """
__constant__ float weights[2][2] = {{1, 2}, {3, 4}};
__device__ int calls;
struct View { float* data; short size; double scale; };

__global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
namespace ns {
__global__ void __launch_bounds__(64) weigh(View view) {
    if (threadIdx.x < view.size) view.data[threadIdx.x] = weights[1][threadIdx.x] * view.scale;
    if (threadIdx.x == 0) calls++;
}
}
template <typename T, int N> __global__ void fill(T* out) {
    static_assert(N > 0, "N must be positive");
    out[threadIdx.x] = N;
    if (threadIdx.x == 0) calls++, printf("%s %d\\n", sizeof(T) == 4 ? "narrow" : "wide", N);
}
__global__ void twice(int* ints) { *ints = 1; }
__global__ void twice(float* floats) { *floats = 2; }
__global__ void reverse(int* data) {
    extern __shared__ int tile[];
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
"""


@pytest.fixture
def module():
    return xl.compile(SOURCE, device="cpu")


def test_numpy_and_device_arrays_with_several_block_shapes(module):
    x, y = np.arange(100, dtype=np.float32), module.device.zeros(100, np.float32)
    module["saxpy"][4, 32](100, 2, x, y)
    module["saxpy"][[2], (50, 1), 0, module.device.stream()](np.int32(100), 0.5, x, y)
    np.testing.assert_array_equal(y.numpy(), 2.5 * x)


def test_dynamic_shared_memory_up_to_the_limit(module):
    data = np.arange(40, dtype=np.int32)
    module["reverse"][1, 40, 227 * 1024](data)
    assert data.tolist() == list(range(40))[::-1]
    with pytest.raises(xl.LaunchError, match="shared memory"):
        module["reverse"][1, 40, 227 * 1024 + 1](data)


def test_kernels_and_instances_share_the_globals_of_their_own_module(module, capsys):
    weights, out = module.globals["weights"], np.zeros(2, np.float32)
    assert (weights.numpy().tolist(), weights.dtype) == ([[1, 2], [3, 4]], np.float32)
    weights.copy_from([[0, 0], [5, 6]])
    module["ns::weigh"][1, 32]({"data": out, "size": 2, "scale": 2})
    assert out.tolist() == [10, 12]
    module["fill<float, 1 + 2>"][1, 2](out)
    module["fill<double, 4>"][1, 2](np.zeros(2))
    assert out.tolist() == [3, 3]
    assert capsys.readouterr().out == "narrow 3\nwide 4\n"
    assert module.globals["calls"].numpy() == 3
    assert xl.compile(SOURCE).globals["calls"].numpy() == 0
    with pytest.raises(xl.Error, match=r"no variable is named 'wieghts'.*weights"):
        module.globals["wieghts"]


@pytest.mark.parametrize("name", ["saxby", "weigh", "fill", "fil<int, 1>", "fill<int>", "calls", "", "a b;\n}"])
def test_an_unknown_name_lists_the_kernels(module, name):
    with pytest.raises(KeyError, match="saxpy, ns::weigh") as caught:
        module[name]
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), xl.CompileError)


def test_an_instance_that_does_not_compile_is_an_error_at_its_line(module):
    with pytest.raises(xl.CompileError, match="N must be positive") as caught:
        module["fill<int, 0>"]
    assert "static_assert" in caught.value.diagnostics[0].source_line


def test_overloads_are_chosen_by_symbol(module):
    with pytest.raises(xl.Error, match=r"ambiguous.*_Z5twicePi \(ints\); _Z5twicePf"):
        module["twice"]
    out = np.zeros(1, np.float32)
    module["_Z5twicePf"][1, 1](out)
    assert out[0] == 2


@pytest.mark.parametrize(
    ("launch", "words"),
    [
        (lambda kernel: kernel(None), r"kernel\[grid, block\]"),
        (lambda kernel: kernel[1], r"kernel\[grid, block\]"),
        (lambda kernel: kernel[1, 65], "__launch_bounds__"),
        (lambda kernel: kernel[1, 1, 0, "fast"], "stream"),
        (lambda kernel: kernel[1, 32]((np.zeros(2), 2, 1.0)), "parameter 'view': field 'data'.*float32"),
    ],
)
def test_a_wrong_launch_runs_nothing(module, launch, words):
    with pytest.raises(xl.LaunchError, match=words):
        launch(module["ns::weigh"])
    assert module.globals["calls"].numpy() == 0


def test_a_null_pointer_is_a_launch_error(module):
    with pytest.raises(xl.LaunchError, match=r"'saxpy'.*null pointer"):
        module["saxpy"][4, 32](100, 2, None, None)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"language": "cobol"}, "no language is named 'cobol'.*cuda, .*hip"),
        ({"entry": "main"}, "for shaders"),
        ({"defines": {"A B": 1}}, "cannot define"),
        ({"device": "tpu"}, "no device"),
    ],
)
def test_options_that_are_refused(options, words):
    with pytest.raises(xl.Error, match=words):
        xl.compile("", **options)


def test_kernels_and_shaders_are_no_sequences(module):
    for one in (module["saxpy"], xl.compile("#version 450\nvoid main() {}", "glsl")["main"]):
        with pytest.raises(TypeError, match="not iterable"):
            iter(one)


def test_a_misspelt_option():
    with pytest.raises(TypeError, match="no option 'define'"):
        xl.compile("", define={})


def test_files_that_cannot_be_loaded(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.cu: error: cannot read"):
        xl.load(tmp_path / "absent.cu")
    (notes := tmp_path / "notes.txt").touch()
    (model := tmp_path / "net.onnx").touch()
    for path, words in [(tmp_path, "cannot read"), (notes, "extension"), (model, "load_model")]:
        with pytest.raises(xl.CompileError, match=words):
            xl.load(path)


def test_options_as_programs_pass_them_on(tmp_path):
    path = tmp_path / "KERNEL.CU"
    path.write_text("static_assert(ON); __global__ void k() {}")
    assert xl.load(bytes(path), defines={"ON": np.True_}, include_dirs=None, std=None).kernels == ["k"]
    with pytest.raises(TypeError, match="defines is a dict"):
        xl.load(path, defines=["ON=1"])


def test_arguments_by_name_are_a_wrong_launch(module):
    with pytest.raises(xl.LaunchError, match="by position, but got 'data='"):
        module["reverse"][1, 1, 4](data=np.zeros(1, np.int32))


def test_a_variable_may_be_past_two_gigabytes():
    module = xl.compile("__device__ float4 pool[2][1 << 26]; __device__ char sea[1ull << 60];")
    assert module.globals["pool"].shape == (2, 1 << 26, 4)
    with pytest.raises(xl.DeviceError, match="out of memory for the variable 'sea'"):
        module.globals["sea"]


def test_a_lambda_in_a_kernels_name_goes_by_its_line_and_column():
    text = "template <class F> __global__ void each(F f) { f(); }\nvoid go() { each<<<1, 1>>>([] __device__() {}); }"
    assert xl.compile(text, "cuda").kernels == ["each<(lambda at 2:28)>"]
