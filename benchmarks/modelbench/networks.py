"""MiniLM comes from Hugging Face. The others are built here, with random weights."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_LAYERS, _HEADS, _HEAD_SIZE = 6, 12, 64  # of the decoder


def minilm() -> str:
    from huggingface_hub import hf_hub_download

    return hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")


def tokens(batch: int, length: int) -> dict[str, np.ndarray]:
    """Every sentence but the first is padded."""
    random = np.random.default_rng(batch * 1000 + length)
    mask = (np.arange(length) < np.append(length, random.integers(1, length + 1, batch - 1))[:, None]).astype(np.int64)
    ids = random.integers(1000, 30000, mask.shape) * mask
    return {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}


def floats(*shape: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def product(side: int) -> onnx.ModelProto:
    """Neither operand is a constant, so as for NumPy nothing can be packed beforehand."""
    graph, square = _Graph(), [side, side]
    return graph.model({"a": square, "b": square}, {graph.node("MatMul", "a", "b"): square})


def resnet50() -> onnx.ModelProto:
    """Version 1.5, as PyTorch exports it: each batch normalisation is folded into its convolution."""
    graph = _Graph()
    node, weight = graph.node, graph.weight

    def convolution(x: str, before: int, after: int, side: int, stride: int = 1) -> str:
        filters, bias = weight(after, before, side, side, scale=before**-0.5 / side), weight(after, scale=0.1)
        return node("Conv", x, filters, bias, kernel_shape=[side] * 2, strides=[stride] * 2, pads=[side // 2] * 4)

    x = node("Relu", convolution("image", 3, 64, 7, 2))
    x, channels = node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4), 64
    for width, blocks in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for block in range(blocks):
            stride = 2 if block == 0 and width > 64 else 1
            y = node("Relu", convolution(x, channels, width, 1))
            y = convolution(node("Relu", convolution(y, width, width, 3, stride)), width, 4 * width, 1)
            shortcut = x if block else convolution(x, channels, 4 * width, 1, stride)
            x, channels = node("Relu", node("Add", y, shortcut)), 4 * width
    x = node("Flatten", node("GlobalAveragePool", x))
    logits = node("Gemm", x, weight(1000, channels, scale=channels**-0.5), weight(1000, scale=0.1), transB=1)
    return graph.model({"image": ["batch", 3, 224, 224]}, {logits: ["batch", 1000]})


def decoder() -> onnx.ModelProto:
    """The layers of DistilGPT-2, without its embeddings. Each takes a cache of keys and values, and extends it."""
    graph, width = _Graph(), _HEADS * _HEAD_SIZE
    node, weight, constant = graph.node, graph.weight, graph.constant

    def dense(x: str, before: int, after: int) -> str:
        return node("Add", node("MatMul", x, weight(before, after, scale=before**-0.5)), weight(after, scale=0.1))

    def normalised(x: str) -> str:
        return node("LayerNormalization", x, weight(width, scale=1), weight(width, scale=0.1))

    def by_head(x: str) -> str:
        split = node("Reshape", dense(x, width, width), constant(np.array([0, 0, _HEADS, _HEAD_SIZE])))
        return node("Transpose", split, perm=[0, 2, 1, 3])

    x, tokens, caches = "x", ["batch", "new", width], {}
    for layer in range(_LAYERS):
        y = normalised(x)
        keys, values = (node("Concat", f"{name}{layer}", by_head(y), axis=2) for name in "kv")
        caches |= dict.fromkeys((keys, values), ("batch", _HEADS, "all", _HEAD_SIZE))
        scores = node("MatMul", by_head(y), node("Transpose", keys, perm=[0, 1, 3, 2]))
        scores = node("Add", node("Mul", scores, constant(np.float32(_HEAD_SIZE**-0.5))), "mask")
        y = node("Transpose", node("MatMul", node("Softmax", scores), values), perm=[0, 2, 1, 3])
        x = node("Add", x, dense(node("Reshape", y, constant(np.array([0, 0, width]))), width, width))
        y = node("Gelu", dense(normalised(x), width, 4 * width), approximate="tanh")
        x = node("Add", x, dense(y, 4 * width, width))
    pasts = {f"{name}{layer}": ["batch", _HEADS, "past", _HEAD_SIZE] for layer in range(_LAYERS) for name in "kv"}
    return graph.model({"x": tokens, "mask": ["new", "all"], **pasts}, {x: tokens, **caches}, opset=20)


def decoder_inputs(past: int, new: int) -> dict[str, np.ndarray]:
    mask = np.triu(np.full((new, past + new), -np.inf, np.float32), past + 1)
    names = [f"{name}{layer}" for layer in range(_LAYERS) for name in "kv"]
    pasts = {name: floats(1, _HEADS, past, _HEAD_SIZE, seed=seed) for seed, name in enumerate(names)}
    return {"x": floats(1, new, _HEADS * _HEAD_SIZE), "mask": mask, **pasts}


class _Graph:
    def __init__(self) -> None:
        self.nodes, self.weights = [], []

    def node(self, kind: str, *inputs: str, **attributes: object) -> str:
        name = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def constant(self, array: np.ndarray) -> str:
        self.weights.append(numpy_helper.from_array(array, f"w{len(self.weights)}"))
        return self.weights[-1].name

    def weight(self, *shape: int, scale: float) -> str:
        return self.constant(floats(*shape, seed=len(self.weights)) * scale)

    def model(self, inputs: dict, outputs: dict, opset: int = 17) -> onnx.ModelProto:
        ports = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in side.items()]
            for side in (inputs, outputs)
        )
        graph = helper.make_graph(self.nodes, "main", *ports, self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=9)
