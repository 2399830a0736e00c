"""What a build may choose about a shader, beyond its text."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType

from crosslane.frontends.shading.records import Record

# The rules of `shading.layouts` for constant buffers, and for all others.
LAYOUTS = {
    "default": ("relaxed140", "relaxed430"),
    "dx": ("dx_constants", "dx_structured"),
    "gl": ("std140", "std430"),
    "scalar": ("dx_structured", "dx_structured"),  # unlike GLSL's, it pads structs as C does
}


class Settings(Record):
    entry: str | None = None  # else each function whose attributes tell its stage, or "main"
    stage: str | None = None  # a SPIR-V execution model; else the entry point's attributes must tell
    defines: Mapping[str, str] = MappingProxyType({})
    spirv_version: tuple[int, int] = (1, 6)
    version: int = 2021
    shader_model: tuple[int, int] = (6, 6)
    has_16_bit_types: bool = False  # `half` and the `min16` types have 16 bits rather than 32
    infers_16_bit_types: bool = True  # a shader that names such as `float16_t` has them; else it is refused
    has_vector_logic: bool = False  # `&&`, `||` and `?:` take vectors, even in HLSL 2021
    is_precise: bool = False  # every function is
    is_row_major: bool = False  # where a matrix does not say
    has_legacy_matrix_order: bool = False  # those in byte-address buffers lie row by row
    layout: str = "default"  # one of `LAYOUTS`
    default_space: int = 0
    bases: Mapping[tuple[str, bool], int] = MappingProxyType({})  # of bindings, by letter and being a storage buffer
    # A set and a binding for what has no register: "$Globals", each of the heaps by its name, and "heap counters".
    places: Mapping[str, tuple[int, int]] = MappingProxyType({})
    places_of_registers: Mapping[tuple[str, int], tuple[int, int]] = MappingProxyType({})  # by such as "t3", and space
    shifts_unnumbered: bool = False  # the resources with no register start at the shift of their type's letter
    shifts: Mapping[tuple[str, int | None], int] = MappingProxyType({})  # by a register's letter and space; None is any
    parts_clashes: bool = False  # if such as `b0` and `u0` meet on a binding, all descriptors are numbered anew
    splits_arrays: bool = False  # of resources: each element has a binding of its own
    keeps_unused: bool = True  # resources
    is_library: bool = False  # its entry points are all the functions that have `[shader]`, whatever `entry` is
    demotes: bool = False  # `discard` leaves a helper thread even before SPIR-V 1.6; else it is `OpKill`
    names_semantics: bool = False  # each variable of a stage has its semantic as a `UserSemantic`
    sorts_semantics: bool = False  # implicit locations go by the alphabet, not by the order of declaration
    inverts_y: bool = False  # of each position that is output
    has_dx_position_w: bool = False  # a pixel's position has w itself, not its reciprocal
    subtracts_base_vertex: bool = False  # from SV_VertexID
    subtracts_base_instance: bool = False  # from SV_InstanceID
