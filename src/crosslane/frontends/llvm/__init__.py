"""Imports LLVM IR text: what our Clang writes before any pass has run, and others' for NVPTX or AMDGPU.

Invariants
- Only kernels, what they reach, and the user's variables are parsed; the rest of the text is merely indexed.
- The result holds only scalars and pointers. Aggregates and vectors are flattened, and pointers are generic once born.
- A call to `xl:OPERATION[:name=value,...][:anything]` is that IR operation: this is how device headers reach the IR.
- The vendors' intrinsics and library functions become IR by name. What has no meaning on every device is refused.
- A location is the user's or `NOWHERE`. A refusal within a library names the user's line that led there.
- Text that cannot be read is a `CompileError` at its line.
"""

from crosslane.frontends.llvm.importer import import_module, translate

__all__ = ["import_module", "translate"]
