"""The forms that products take on a processor: attention, transformed windows, and pairs of small integers."""

import random
from dataclasses import replace
from itertools import permutations

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator
from sampling import seeds
from transforms.tensors.launching import run_lowered

import crosslane as xl
from crosslane.abi import sizes
from crosslane.analysis.attention import attention_in
from crosslane.analysis.nests import product_in
from crosslane.compilers.models.model import model_of
from crosslane.dialects import formulas, math
from crosslane.dialects.nests import loops_in, models_in, read_nest
from crosslane.frontends.onnx.source import OnnxSource
from crosslane.frontends.tensors import operators as ops
from crosslane.frontends.tensors.graph import Graph
from crosslane.frontends.tensors.numbers import where
from crosslane.interpreter.tensors import run_model
from crosslane.transforms.tensors import loop_passes
from crosslane.transforms.tensors.tilings import tiling_for
from crosslane.transforms.widen import VectorUnit

TILINGS = [tiling_for(unit) for unit in (VectorUnit(), VectorUnit(32, 16))]


class Model:
    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.graph, self.inputs, self.sizes, self.tiling = Graph(), [], {}, TILINGS[seed % 2]

    def floats(self, *shape):
        return self.numbers.standard_normal(shape).astype(np.float32)

    def input(self, array, open_axes=()):
        shape = list(array.shape)
        for axis in open_axes:
            self.sizes[variable := sizes.Variable(f"s{shape[axis]}")] = shape[axis]
            shape[axis] = variable.dim
        self.inputs.append(array)
        return self.graph.input(f"x{len(self.inputs)}", array.dtype.name, shape)

    def run(self, output):
        self.module = self.graph.finish({"y": output})
        (result,) = run_lowered(self.module, self.inputs, self.sizes, xl.device("cpu"), self.tiling)
        self.kernels = [name for name in self.module.symbols() if name != "main"]
        return result

    def interpret(self, output):
        """After the passes. It also gives the products that they leave."""
        module = self.graph.finish({"y": output})
        for run in loop_passes(self.tiling):
            run(module)
        products = filter(None, (product_in(read_nest(loop)) for loop in loops_in(self.graph.model)))
        return run_model(self.graph.model, self.inputs)[0], list(products)


def attention(queries, keys, values, mask, zeros_for_nan):
    scores = ops.elementwise(lambda x, y: x * 0.25 + y, ops.matmul(queries, ops.transpose(keys, [0, 2, 1])), mask)
    powers = ops.elementwise(lambda x, top: (x - top).apply(math.Exp), scores, ops.reduce_axes(scores, [2], "max"))
    shares = ops.elementwise(lambda x, total: x / total, powers, ops.reduce_axes(powers, [2], "sum"))
    if zeros_for_nan:
        shares = ops.elementwise(lambda x: where(x.differs(x), 0, x), shares)
    return ops.matmul(shares, values)


@pytest.mark.parametrize("seed", seeds(3, 60))
def test_attention_is_one_kernel_with_the_answer_of_three(seed):
    model = Model(seed)
    choose, zeros_for_nan = model.random.choice, seed % 4 < 2
    rows, count = choose([17, 32, 75] if seed % 5 % 2 else [6, 7]), choose([3, 64, 70, 131])
    depth, channels = choose([5, 32, 45]), choose([4, 11, 24, 70])
    q, k, v = model.floats(2, rows, depth), model.floats(2, count, depth), model.floats(2, count, channels)
    mask = np.where(model.floats(rows, count) > 0.5, -np.inf, 0).astype(np.float32)
    mask[0], mask[1, :-1], mask[2], mask[3, 1], mask[4, 0] = -np.inf, -np.inf, np.finfo("f").min, np.nan, np.inf
    mask[5] = np.linspace(-300, 300, count)
    is_open = [1] * (seed % 3 > 0)
    tensors = [model.input(one, is_open) for one in (q, k, v)] + [model.input(mask, [0, 1] * len(is_open))]
    if seed % 7 % 2 == 0:  # each key's numbers are then far apart
        tensors[1] = ops.transpose(model.input(k.swapaxes(1, 2).copy(), [2] * len(is_open)), [0, 2, 1])
    with np.errstate(invalid="ignore"):
        scores = q @ k.swapaxes(1, 2) * np.float32(0.25) + mask
        powers = np.exp(scores - scores.max(2, keepdims=True))
        shares = powers / powers.sum(2, keepdims=True)
    expected = (np.nan_to_num(shares) if zeros_for_nan else shares) @ v
    np.testing.assert_allclose(model.run(attention(*tensors, zeros_for_nan)), expected, atol=1e-4, equal_nan=True)
    kinds = [name.rpartition("_")[0] for name in model.kernels]
    assert kinds == [
        "map",
        *["attention"] * (rows > 7 or bool(is_open)),
        *["few_queries"] * (rows < 8 or bool(is_open)),
    ]


DECODER = """<ir_version: 8, opset_import: ["": 17]>
g (float[b,s,{width}] x, float[b,1,p,{depth}] k0, float[b,1,p,{depth}] v0, float[b,1,s,t] mask)
=> (float[b,{heads},s,{depth}] y, float[b,1,t,{depth}] k, float[b,1,t,{depth}] v)
<float scale = {{0.4}}, int64[4] shape = {{0, 0, -1, {depth}}}, int64[3] parts = {{{heads}, 1, 1}}> {{
    wide = MatMul(x, weights)
    by_token = Reshape(wide, shape)
    by_head = Transpose <perm = [0, 2, 1, 3]> (by_token)
    q, k1, v1 = Split <axis = 1> (by_head, parts)
    k = Concat <axis = 2> (k0, k1)
    v = Concat <axis = 2> (v0, v1)
    turned = Transpose <perm = [0, 1, 3, 2]> (k)
    scaled = Mul(turned, scale)
    products = MatMul(q, scaled)
    scores = Add(products, mask)
    shares = Softmax(scores)
    y = MatMul(shares, v)
}}"""


@pytest.mark.parametrize("seed", seeds(1, 12))
def test_a_decoder_takes_any_number_of_tokens_and_copies_its_cache_once(seed, tmp_path):
    model, heads, depth, width = Model(seed), (3, 1, 2)[seed % 3], (37, 64, 5, 96)[seed % 4], 19
    graph = onnx.parser.parse_model(DECODER.format(heads=heads, depth=depth, width=width))
    graph.graph.initializer.append(
        onnx.numpy_helper.from_array(model.floats(width, (heads + 2) * depth) / 4, "weights")
    )
    onnx.save(graph, path := tmp_path / "decoder.onnx")
    ours, theirs = xl.load_model(path, "cpu"), ReferenceEvaluator(graph)
    for batch, tokens, past in (
        (1, 1, 1),
        (1, 1, 31),
        (1, 1, 76),
        (2, 1, 32),
        (2, 2, 9),
        (1, 7, 70),
        (1, 8, 3),
        (2, 35, 2),
    ):
        inputs = {"x": model.floats(batch, tokens, width), "mask": model.floats(batch, 1, tokens, past + tokens)}
        inputs |= {name: model.floats(batch, 1, past, depth) for name in ("k0", "v0")}
        inputs["mask"][..., : past // 2] = -np.inf
        for result, expected in zip(ours.run(inputs).values(), theirs.run(None, inputs), strict=True):
            np.testing.assert_allclose(result, expected, atol=2e-5)
    module = OnnxSource(graph).translate(None)
    for run in loop_passes(model.tiling):
        run(module)
    (attention,) = filter(None, (attention_in(read_nest(loop)) for loop in loops_in(models_in(module)[0])))
    assert attention.key_side.tensor in models_in(module)[0].body.terminator.operands


def test_the_attention_operator_is_one_kernel_and_gives_zeros_for_a_row_that_is_masked_out():
    text = """<ir_version: 10, opset_import: ["": 23]>
    g (float[1,4,19,8] q, float[1,2,70,8] k, float[1,2,70,5] v, bool[19,70] mask) => (float[1,4,19,5] y) {
        y = Attention <is_causal = 1, softcap = 2.0> (q, k, v, mask)
    }"""
    model, graph = Model(0), onnx.parser.parse_model(text)
    inputs = [model.floats(1, 4, 19, 8), model.floats(1, 2, 70, 8), model.floats(1, 2, 70, 5), model.floats(19, 70) > 0]
    inputs[3][2] = False
    (expected,) = ReferenceEvaluator(graph).run(None, dict(zip(("q", "k", "v", "mask"), inputs, strict=True)))
    module = OnnxSource(graph).translate(None)
    (result,) = run_lowered(module, inputs, {}, xl.device("cpu"), model.tiling)
    np.testing.assert_allclose(result, expected, atol=1e-5)
    assert not result[:, :, 2].any() and any(name.startswith("attention") for name in module.symbols())


def test_scores_in_double_precision_keep_it():
    text = """<ir_version: 10, opset_import: ["": 20]>
    g (double[1,2] q, double[t,2] k, float[t,4] v) => (float[1,4] y) {
        wide = Gemm <transB = 1> (q, k)
        scores = Cast <to = 1> (wide)
        shares = Softmax(scores)
        y = MatMul(shares, v)
    }"""
    inputs = [np.array([[1.0, -1]]), np.log([[1, 1], [2, 1], [5, 1]]) + 1e9, np.eye(3, 4, dtype=np.float32)]
    result = model_of(OnnxSource(onnx.parser.parse_model(text)), "cpu").run(dict(zip("qkv", inputs, strict=True)))
    np.testing.assert_allclose(result["y"], [[1 / 8, 2 / 8, 5 / 8, 0]], atol=1e-6)


def test_a_product_has_rows_whose_divisor_is_zero_at_the_sizes_that_are_guessed():
    text = """<ir_version: 10, opset_import: ["": 20]>
    g (float[a,b] x, float[k,16] w) => (float[?,16] y) <int64[1] rest = {-1}, int64[1] parts = {128}> {
        width = Shape <start = 1> (x)
        depth = Div(width, parts)
        shape = Concat <axis = 0> (rest, depth)
        rows = Reshape(x, shape)
        y = MatMul(rows, w)
    }"""
    x, w = map(Model(0).floats, (3, 2), (256, 16))
    result = model_of(OnnxSource(onnx.parser.parse_model(text)), "cpu").run({"x": x, "w": w})
    np.testing.assert_allclose(result["y"], x.reshape(-1, 2) @ w, atol=1e-5)


def convolved(x, weights, padding):
    padded = np.pad(x, [(0, 0), (0, 0), (padding, padding), (padding, padding)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape[2:], (2, 3))
    return np.einsum("ncxyrs,fcrs->nfxy", windows, weights, optimize=True)


def convolution(x, weights, padding):
    size = weights.shape[2]
    return ops.convolve(
        x, weights, [ops.Window(size, n + 2 * padding - size + 1, padding=padding) for n in x.shape[2:]]
    )


@pytest.mark.parametrize("seed", seeds(2, 40, start=1))
def test_transformed_windows_keep_the_answer_and_where_a_nan_reaches(seed):
    model = Model(seed)
    choose, padding = model.random.choice, seed % 3
    x = model.floats(choose([1, 2]), choose([64, 67]), choose([14, 15]), choose([16, 17]))
    weights = model.floats(choose([64, 70]), x.shape[1], 3, 3)
    x[0, 5, choose(range(14)), choose(range(16))] = np.nan
    result = model.run(convolution(model.input(x, [2, 3] * (seed % 2)), model.graph.constant(weights), padding))
    np.testing.assert_allclose(result, convolved(x, weights, padding), atol=2e-4, equal_nan=True)


def test_only_windows_that_move_by_one_are_transformed():
    for stride, dilation, turns in ((1, 1, 64), (2, 1, 9 * 64), (1, 2, 9 * 64)):
        model = Model(0)
        windows = [ops.Window(3, 12, stride, dilation)] * 2
        x, weights = model.input(model.floats(1, 64, 25, 25)), model.graph.constant(model.floats(64, 64, 3, 3))
        _, (product,) = model.interpret(ops.convolve(x, weights, windows))
        assert sizes.product(index.extent for index in product.sum.indices) == turns


def centred(x, zero):
    return ops.elementwise(lambda x: x.cast("int32") - zero, x)


@pytest.mark.parametrize("seed", seeds(3, 60))
def test_products_of_bytes_are_exact(seed):
    model = Model(seed)
    model.tiling = replace(model.tiling, byte_packing=formulas.Packing.MIXED_BYTES if seed % 3 == 1 else None)
    depth, columns = model.random.choice([3, 16, 33]), model.random.choice([5, 64, 70])
    shapes = ((2, depth, 6, 7), (columns, depth, 3, 3)) if seed % 2 else ((13, depth), (depth, columns))
    a = model.numbers.choice([0, 1, 77, 255], shapes[0]).astype(np.uint8)
    b = model.numbers.choice([-128, -3, 0, 127], shapes[1]).astype(np.int8)
    right = model.graph.constant(b) if seed % 4 < 2 else model.input(b)
    sides, wide = (centred(model.input(a), 255), centred(right, 127)), (a.astype(int) - 255, b.astype(int) - 127)
    result = model.run(convolution(*sides, 1) if seed % 2 else ops.matmul(*sides))
    np.testing.assert_array_equal(result, convolved(*wide, 1) if seed % 2 else wide[0] @ wide[1])


BYTE_UNITS = [VectorUnit(byte_products="mixed"), VectorUnit(16, byte_products="signed")]


def quantised_product(model, seed):
    """With zero points of each kind, and the bytes at their extremes. It also gives the result."""
    choose = model.random.choice
    depth, columns = choose([6, 7, 16, 33]), choose([5, 64, 70])
    is_convolution, sides, wide = seed % 3 == 2, [], []
    shapes = ((2, depth, 6, 7), (columns, depth, 3, 3)) if is_convolution else ((13, depth), (depth, columns))
    own_points = ((), (columns, 1, 1, 1)) if is_convolution else ((13, 1), (columns,))
    for shape, points, may_be_constant in zip(shapes, own_points, (False, True), strict=True):
        limits, is_constant = np.iinfo(choose([np.uint8, np.int8])), may_be_constant and choose([True, False])
        bytes_ = np.array([limits.min, limits.min + 1, 3, limits.max], limits.dtype)
        array = model.numbers.choice(bytes_, shape)
        zero = np.asarray(model.numbers.choice(bytes_, () if is_constant else choose([(), points])))
        number = model.graph.constant(array) if is_constant else model.input(array)
        point = model.input(zero) if zero.shape or choose([True, False]) else model.graph.constant(zero)
        sides.append(ops.elementwise(lambda x, zero: x.cast("int32") - zero.cast("int32"), number, point))
        wide.append(array.astype(int) - zero)
    return (convolution(*sides, 0), convolved(*wide, 0)) if is_convolution else (ops.matmul(*sides), wide[0] @ wide[1])


@pytest.mark.parametrize("seed", seeds(6, 200))
def test_bytes_go_four_to_a_word_whatever_their_zero_points(seed):
    model = Model(seed)
    model.tiling = tiling_for(BYTE_UNITS[seed % 2])
    output, expected = quantised_product(model, seed)
    result, (product,) = model.interpret(output)
    np.testing.assert_array_equal(result, expected)
    orders = permutations((product.left, product.right))
    assert product.sum.body in [formulas.word_product(model.tiling.byte_packing, *sides) for sides in orders]


@pytest.mark.parametrize("seed", seeds(1, 24))
def test_kernels_for_four_bytes_are_exact(seed):
    """Where the unit is not the host's, the code is plain arithmetic."""
    model = Model(seed)
    model.tiling = tiling_for(BYTE_UNITS[seed % 2])
    output, expected = quantised_product(model, seed)
    np.testing.assert_array_equal(model.run(output), expected)


@pytest.mark.parametrize(("largest", "is_paired"), [(32767, True), (32768, False)])
def test_only_what_fits_in_16_bits_is_paired(largest, is_paired):
    model = Model(0)
    a, b = np.full((3, 7), -128, np.int8), np.full((7, 8), largest, np.int32)
    result, (product,) = model.interpret(ops.matmul(centred(model.input(a), 0), model.graph.constant(b)))
    np.testing.assert_array_equal(result, a @ b)
    assert product.is_packed == is_paired
