"""Runs kernels by each way through crosslane: in the interpreter, before and after optimising, and on `cpu`."""

import functools

import pytest

import crosslane as xl
from crosslane import interpreter
from crosslane.frontends.cpp import translate_cuda
from crosslane.frontends.source import Options, Source
from crosslane.transforms.pipelines import optimise

every_route = pytest.mark.parametrize("route", ["imported", "optimised", "cpu"])


def load(route, source):
    """A function of (kernel name, grid, block, *arguments). Launches share the module's variables."""
    if route == "cpu":
        module = xl.compile(source, language="cuda", device="cpu")
        return lambda name, grid, block, *arguments: module[name][grid, block](*arguments)
    return interpreter.Interpreter(_translated(source, route == "optimised")).launch


@functools.cache
def _translated(source, optimised):
    module = translate_cuda(Source(source, "test.cu"), Options()).module
    if optimised:
        optimise(module)
    return module
