"""The target that stops at the IR, for devices that other packages add: optimised code for one thread, as text."""

from __future__ import annotations

from crosslane.abi.executable import Executable, LaunchShape
from crosslane.core.ir import Module
from crosslane.core.limits import deep_recursion
from crosslane.core.passes import PassManager
from crosslane.core.printer import print_module
from crosslane.dialects import memory
from crosslane.transforms.expand_math import expand_math
from crosslane.transforms.pipelines import AFTER_INLINING, CLEAN_UP, opening_passes
from crosslane.transforms.specialise import extract_kernel
from crosslane.transforms.thread_code import require_thread_code


def compile_kernel(module: Module, symbol: str, shape: LaunchShape, machine: str | None = None) -> Executable:
    passes = [*opening_passes(shape), *AFTER_INLINING, expand_math, *CLEAN_UP]
    with deep_recursion():
        kernel = extract_kernel(module, symbol)
        require_thread_code(kernel)
        PassManager().run(kernel, passes, original=lambda: module)
        text = print_module(kernel)
    variables = tuple(op.symbol for op in kernel.walk(memory.Global) if op.variable)
    return Executable(text.encode(), symbol, variables, memory.static_shared_bytes(kernel.body))
