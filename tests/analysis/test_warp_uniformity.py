"""Whatever is called uniform is so in every warp, by brute force; and the usual forms are found."""

import numpy as np
import pytest

from crosslane.abi.executable import LaunchShape
from crosslane.analysis.warp_uniformity import WarpUniformity
from crosslane.dialects import flow, memory
from crosslane.frontends.cpp import translate_cuda
from crosslane.frontends.source import Options, Source
from crosslane.interpreter import launch
from crosslane.transforms.pipelines import optimise
from crosslane.transforms.specialise import extract_kernel, specialise

USUAL = [
    "x / 32",
    "x >> 6",
    "x < 32",
    "x > 63",
    "x <= 95",
    "64 > x",
    "x & ~31",
    "y",
    "(int)(blockIdx.x * 128 + x) / 32",
]
USUAL += ["(int)(blockIdx.x * 128 + x) / 32", "x < 32 * n", "__ballot(x & 1)", "__shfl(x, n)"]
OTHERS = ["x / 16", "x / 48", "x < 33", "x > 32", "x == 32", "(x + 1) / 32", "(x + n) / 32", "(x + 32 * x) >> 5", "z"]
OTHERS += [
    "(x | 2 * x) / 32",
    "(x - 64) / 32",
    "x & 48",
    "(x ^ n) >> 5",
    "x < n",
    "__shfl_down(n, 1)",
    "__shfl(x, n, 8)",
]
FORMS = USUAL + OTHERS


@pytest.fixture(scope="module")
def translated():
    stores = "".join(f"out[{n * 256} + t] = {form};\n" for n, form in enumerate(FORMS))
    source = f"""extern "C" __global__ void k(int* out, int n) {{
        int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z, t = x + blockDim.x * (y + blockDim.y * z);
        {stores} }}"""
    return translate_cuda(Source(source), Options()).module


def uniform_forms(translated, block, lanes):
    module = extract_kernel(translated, "k")
    optimise(module)
    specialise(module, LaunchShape(block))
    (kernel,) = module.walk(flow.Function)
    uniformity = WarpUniformity(kernel, block, lanes)
    stores = zip(FORMS, kernel.walk(memory.Store), strict=True)
    return [form for form, store in stores if uniformity.is_uniform(store.operands[1])]


@pytest.mark.parametrize("lanes", [32, 64])
@pytest.mark.parametrize("block", [(128, 2, 1), (100, 1, 1), (48, 3, 1), (32, 3, 2), (16, 2, 3), (8, 3, 4)], ids=str)
def test_what_is_called_uniform_is(translated, block, lanes):
    out = np.zeros((len(FORMS), 256), np.int32)
    launch(translated, "k", 1, block, out, 3)
    for form in uniform_forms(translated, block, lanes):
        values = out[FORMS.index(form), : np.prod(block)]
        assert all(len(set(values[first : first + lanes])) == 1 for first in range(0, len(values), lanes)), form


def test_the_usual_forms_are_found(translated):
    assert set(uniform_forms(translated, (128, 2, 1), 32)) >= set(USUAL)
