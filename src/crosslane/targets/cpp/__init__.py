"""Portable C++17: one file that needs only the standard library, with a launch function for each kernel.

Blocks go to `std::thread`s. A block is loops over its threads, cut at its barriers; code that needs a warp in step,
or is mostly arithmetic, is widened and becomes loops over 32 lanes. Vectorising is left to the C++ compiler.

Invariants
- The output has no undefined behaviour unless the kernel has: integers and addresses are unsigned numbers, memory is
  reached by `memcpy`, and every operation that the IR may speculate is defined for all operands.
- Floats round as written. The only contractions are the emitter's own.
- What the user wrote reaches the output only through `names` and the escapes in `spelling`.
- `support/interface.h` is shared by all generated files of a program, whichever release made them. A change to it
  needs a new number.
"""

from __future__ import annotations

from collections.abc import Sequence

from crosslane.abi.executable import LaunchShape
from crosslane.core.ir import Module
from crosslane.core.limits import deep_recursion
from crosslane.core.passes import PassManager, check_lowered
from crosslane.targets.cpp.declarations import Declarations
from crosslane.targets.cpp.kernels import KernelEmitter
from crosslane.targets.cpp.pipeline import passes_for
from crosslane.targets.cpp.source import source_text
from crosslane.transforms.specialise import checked_shared_bytes, extract_kernel
from crosslane.transforms.thread_code import require_thread_code

__all__ = ["Declarations", "compile_module"]


def compile_module(
    module: Module, symbols: Sequence[str], shape: LaunchShape | None = None, namespace: str = "kernels"
) -> str:
    """Without a `shape`, the launch functions take any block."""
    declarations = Declarations(module, symbols, namespace)
    with deep_recursion():
        return source_text(declarations, [_emit(module, symbol, shape, declarations) for symbol in symbols])


def _emit(module: Module, symbol: str, shape: LaunchShape | None, declarations: Declarations) -> KernelEmitter:
    kernel = extract_kernel(module, symbol)
    require_thread_code(kernel)
    shared_bytes = checked_shared_bytes(kernel, KernelEmitter.MAX_SHARED_BYTES)
    max_threads = declarations.functions[symbol].max_threads
    PassManager().run(kernel, passes_for(shape, max_threads), original=lambda: module)
    check_lowered(kernel, KernelEmitter.accepts, module)
    return KernelEmitter(kernel, declarations, shape, shared_bytes)
