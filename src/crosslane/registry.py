"""Languages, passes, targets and devices, found by name.

Each entry is a "module:attribute" string, imported on first use. Another package adds entries through the entry
point group of each registry; docs/extending.md says which of those are public. They are slow to scan, so they are read
only for a name that is not built in, or for a listing.
"""

from __future__ import annotations

import importlib
import os
from operator import attrgetter
from typing import Any

from crosslane.errors import Error


class UnknownNameError(Error, LookupError):
    """A registry has nothing of that name."""


class Registry:
    def __init__(self, kind: str, group: str, built_in: dict[str, str]) -> None:
        self._kind = kind
        self._group = group
        self._entries: dict[str, Any] = dict(built_in)
        self._scanned = False

    def register(self, name: str, entry: Any) -> None:
        """Add an object, or the "module:attribute" that names it."""
        self._entries[name] = entry

    def names(self) -> list[str]:
        self._scan()
        return sorted(self._entries)

    def is_known(self, name: str) -> bool:
        """Like `in`, but never scans the entry points."""
        return name in self._entries

    def has_known(self) -> bool:
        return bool(self._entries)

    def __contains__(self, name: str) -> bool:
        if name not in self._entries:
            self._scan()
        return name in self._entries

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise UnknownNameError(f"no {self._kind} is named '{name}'; the known ones are {', '.join(self.names())}")
        entry = self._entries[name]
        if isinstance(entry, str):
            # Not `pkgutil.resolve_name`, whose first call would take a fifth of a cached load.
            module, _, attribute = entry.partition(":")
            entry = self._entries[name] = attrgetter(attribute)(importlib.import_module(module))
        return entry

    def _scan(self) -> None:
        if not self._scanned:
            from importlib.metadata import entry_points

            for point in entry_points(group=self._group):
                self._entries.setdefault(point.name, point.value)
            self._scanned = True


# A function from (Source, Options) to Translation.
languages = Registry(
    "language",
    "crosslane.languages",
    {
        "cuda": "crosslane.frontends.cpp:translate_cuda",
        "hip": "crosslane.frontends.cpp:translate_hip",
        "hlsl": "crosslane.frontends.hlsl:translate",
        "glsl": "crosslane.frontends.glsl:translate",
        "llvm": "crosslane.frontends.llvm:translate",
        "spirv": "crosslane.frontends.spirv:translate",
        "ir": "crosslane.compilers.ir_text:translate",
    },
)

# By the extension of its files: a function from a path to a ModelSource.
model_formats = Registry(
    "format of model",
    "crosslane.model_formats",
    {
        "mlir": "crosslane.frontends.tosa:open_model",
        "onnx": "crosslane.frontends.onnx:open_model",
        "xlm": "crosslane.compilers.models.xlm:open_model",
    },
)

# A function that changes a module in place. Most are in a file of their own name.
_PASSES = (
    "buffer_rows",
    "check_warp_meetings",
    "choose_assembly",
    "expand_atomics",
    "expand_copies",
    "expand_edge_cases",
    "expand_half_conversions",
    "expand_math",
    "expand_narrow_floats",
    "expand_textures",
    "expand_wide_integers",
    "flatten_branches",
    "flatten_scopes",
    "form_gangs",
    "forward_memory",
    "hoist_invariants",
    "infer_address_spaces",
    "inline",
    "insert_prefetches",
    "interleave_grid_loops",
    "localise_variables",
    "locate_probes",
    "locate_traps",
    "lower_recursion",
    "lower_switches",
    "lower_warp_operations",
    "merge_continues",
    "outline_long_code",
    "overlay_locals",
    "promote_locals",
    "promote_shader_locals",
    "remove_dead_code",
    "separate_lanes",
    "share_reciprocals",
    "simplify",
    "split_barriers",
    "split_inductions",
    "split_vectors",
    "version_bounds",
    "version_interior",
    "widen",
)
_TENSOR_PASSES = (
    "choose_layouts",
    "fold_tensors",
    "fuse_attention",
    "fuse_loops",
    "group_bytes",
    "outline_reductions",
    "pack_operands",
    "pair_factors",
    "plan_buffers",
    "split_indices",
    "split_reductions",
    "tile_loops",
    "transform_windows",
)
passes = Registry(
    "pass",
    "crosslane.passes",
    {name.replace("_", "-"): f"crosslane.transforms.{name}:{name}" for name in _PASSES}
    | {
        f"lower-{name}".replace("_", "-"): f"crosslane.transforms.gpu_services:lower_{name}"
        for name in ("grid_barriers", "heap", "prints", "traps")
    }
    | {name.replace("_", "-"): f"crosslane.transforms.tensors:{name}" for name in _TENSOR_PASSES}
    | {
        "free-chosen-locals": "crosslane.transforms.pipelines:free_chosen_locals",
        "expand-collectives": "crosslane.transforms.gpu_warps:expand_collectives",
        "gather-at-barriers": "crosslane.transforms.gpu_warps:gather_at_barriers",
        "let-lanes-take-turns": "crosslane.transforms.gpu_warps:let_lanes_take_turns",
        "order-volatile-accesses": "crosslane.transforms.gpu_warps:order_volatile_accesses",
        "pin-leaving-arms": "crosslane.transforms.gpu_warps:pin_leaving_arms",
        "select-amd-lanes": "crosslane.transforms.gpu_warps:select_amd_lanes",
        "select-nvidia-lanes": "crosslane.transforms.gpu_warps:select_nvidia_lanes",
        "lower-sparse": "crosslane.transforms.sparse.lowering:lower_sparse",
        "schedule-sparse": "crosslane.transforms.sparse.schedule:schedule_sparse",
        "split-sparse-sums": "crosslane.transforms.sparse.temporaries:split_sparse_sums",
        "optimise": "crosslane.transforms.pipelines:optimise",
        "optimise-shaders": "crosslane.transforms.shader_pipelines:optimise_shaders",
        "remove-dead-symbols": "crosslane.transforms.remove_dead_code:remove_dead_symbols",
        "spread-gang-locals": "crosslane.transforms.spread_locals:spread_gang_locals",
        "unroll": "crosslane.transforms.pipelines:unroll",
    },
)

# A `Dialect`, by what the names of its operations start with. The built-in ones need no lowering, and are not here.
dialects = Registry("dialect", "crosslane.dialects", {})

# A pass that adds probes to one inlined kernel. `LaunchShape.instrument` names it.
instruments = Registry(
    "instrument",
    "crosslane.instruments",
    {
        "check": "crosslane.transforms.checking:add_checks",
        "confine": "crosslane.transforms.confining:add_confinement",
        "count": "crosslane.transforms.counting:add_counting",
        "follow": "crosslane.transforms.following:add_following",
    },
)

# A function from (module, kernel symbol, LaunchShape, machine) to Executable.
targets = Registry(
    "target",
    "crosslane.targets",
    {
        "amdgpu": "crosslane.targets.amdgpu:compile_kernel",
        "cpu": "crosslane.targets.cpu:compile_kernel",
        "ir": "crosslane.targets.ir:compile_kernel",
        "ptx": "crosslane.targets.ptx:compile_kernel",
        "spirv": "crosslane.targets.spirv.kernels:compile_kernel",
    },
)

# A function that returns the devices of one kind, or raises DeviceError to say why there are none.
devices = Registry(
    "kind of device",
    "crosslane.devices",
    {kind: f"crosslane.runtime.{kind}:find_devices" for kind in ("cpu", "cuda", "hip", "vulkan")},
)


def is_model(path: str) -> bool:
    """By its extension. Every command asks, so this does not scan the entry points."""
    return model_formats.is_known(os.path.splitext(path)[1][1:].lower())
