"""Compute shaders: choosing an entry point, settling its constants, and dispatching it.

A Vulkan device runs a shader as it is. For any other it is lowered to a kernel, once for each `Variant` of its calls.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from crosslane import registry
from crosslane.abi.encoding import decode, encode
from crosslane.abi.executable import Dim3, Executable, LaunchShape
from crosslane.abi.interface import EntryPoint
from crosslane.abi.shaders import ShaderSignature, Variant, kernel_signature
from crosslane.compilers import forks
from crosslane.compilers.executables import Loader, cached_executable
from crosslane.compilers.lookup import KernelNameError
from crosslane.compilers.observed import ShaderCode
from crosslane.compilers.pickling import Pickled
from crosslane.compilers.prepared import Prepared
from crosslane.compilers.request import Request
from crosslane.compilers.translation import Unit
from crosslane.errors import CompileError, LaunchError, Location
from crosslane.runtime import Device, Function, Stream
from crosslane.runtime.arguments import pack_number
from crosslane.runtime.binding import Binder, Call
from crosslane.runtime.geometry import Geometry, check_geometry, check_groups, check_shared_memory
from crosslane.runtime.observing import hooks, observers
from crosslane.runtime.observing.reach import buffer_of
from crosslane.runtime.resources import ShaderFunction
from crosslane.toolchain import cache

if TYPE_CHECKING:
    from crosslane.core.ir import Module

COMPUTE = "GLCompute"


class Shaders:
    """The entry points of one source, with the user's choice among them and of constants."""

    def __init__(self, request: Request, unit: Unit, constants: Mapping[str | int, object] | None = None) -> None:
        self.request, self.unit = request, unit
        self.constants = dict(sorted(self._constant_bits(constants or {})))
        known, entry, stage = unit.interface.entry_points, request.entry, request.stage
        self.entry_points = [one for one in known if entry in (None, one.name) and stage in (None, one.stage)]
        if not self.entry_points:
            wanted = f" named '{entry}'" * bool(entry) + f" for the stage '{stage}'" * bool(stage)
            raise CompileError.at(Location(request.file), f"there is no entry point{wanted}; {_listed(known)}")

    @property
    def names(self) -> list[str]:
        return [one.name for one in self.entry_points if one.stage == COMPUTE]

    def find(self, name: str) -> EntryPoint:
        named = [one for one in self.entry_points if one.name == name]
        if not named:
            message = f"no entry point is named '{name}'; {_listed(self.entry_points)}"
            raise KernelNameError.at(Location(self.request.file), message)
        for entry in named:
            if entry.stage == COMPUTE:
                return entry
        message = f"'{name}' is a {named[0].stage} shader, and only compute shaders can be run"
        raise CompileError.at(Location(self.request.file), message)

    def settled(self, entry: EntryPoint) -> Module:
        from crosslane.transforms.shaders.settle import settle

        return settle(self.unit.module(), entry.symbol, self.constants)

    def lowered(self, entry: EntryPoint, signature: ShaderSignature, variant: Variant, checked: bool = False) -> Module:
        from crosslane.transforms.shaders.lowering import lower_shader

        return lower_shader(self.settled(entry), signature, variant, checked)

    def signature(self, entry: EntryPoint) -> ShaderSignature:
        key = cache.key(cache.fingerprint(), self.unit.text, entry.symbol, repr(self.constants))
        if not (stored := cache.IR.get(key)):
            with forks.held_off(), self.request.reporting():
                from crosslane.transforms.shaders.signature import signature_of

                stored = json.dumps(encode(signature_of(self.settled(entry)))).encode()
            cache.IR.put(key, stored)
        signature: ShaderSignature = decode(json.loads(stored))
        return signature

    def _constant_bits(self, given: Mapping[str | int, object]) -> list[tuple[int, int]]:
        if not isinstance(given, Mapping):
            raise TypeError(f"constants is a dict of names or ids and their values, not a {type(given).__name__}")
        known, bits = self.unit.interface.constants, dict[int, int]()
        for name, value in given.items():
            try:
                if not (found := [one for one in known if name != "" and name in (one.name, one.id)]):
                    listed = ", ".join(f"{one.name} (id {one.id})" if one.name else f"id {one.id}" for one in known)
                    raise ValueError(f"there is none such; the module has {listed or 'none'}")
                number = int.from_bytes(pack_number(found[0].layout, value), "little")
                if bits.setdefault(found[0].id, number) != number:
                    raise ValueError(f"its id, {found[0].id}, is given another value too")
            except (TypeError, ValueError) as error:
                message = f"specialization constant {name!r}: {error}"
                raise CompileError.at(Location(self.request.file), message) from None
        return list(bits.items())


def _listed(entry_points: tuple[EntryPoint, ...] | list[EntryPoint]) -> str:
    return "the module has " + ", ".join(f"{one.name} ({one.stage})" for one in entry_points)


class Shader(Loader, Pickled):
    """`shader[groups](*descriptors, **members)` dispatches it. A stream may follow the groups."""

    _kind = "Shader"
    __iter__ = None  # or Python would iterate by subscripts, without end

    def __init__(self, shaders: Shaders, name: str, device: Device) -> None:
        self._shaders, self._entry = shaders, shaders.find(name)
        self._signature = shaders.signature(self._entry)
        self.name = name
        self.device = device
        self.workgroup_size = self._signature.workgroup
        self._binder = Binder(self._signature, device)
        self._code = ShaderCode(self._signature, shaders, self._entry)
        self._native: ShaderFunction | None = None
        self._functions: dict[tuple[Variant, LaunchShape], Function] = {}
        self._prepared = Prepared()

    def __getitem__(self, configuration: Any) -> Callable[..., None]:
        if type(configuration) is int and 0 < configuration <= self.device.limits.grid[0]:
            return partial(self._dispatch, (configuration, 1, 1), None)
        groups, stream = configuration, None
        if isinstance(groups, tuple) and len(groups) > 1 and isinstance(groups[-1], Stream | None):
            groups, stream = groups[0] if len(groups) == 2 else groups[:-1], groups[-1]
        if stream is not None and stream.device is not self.device:
            raise LaunchError(f"{self.name}: the stream is on {stream.device.name}, not on {self.device.name}")
        return partial(self._dispatch, check_groups(self.name, self.device.limits, groups), stream)

    def _dispatch(self, groups: Dim3, stream: Stream | None, /, *arguments: object, **keywords: object) -> None:
        call = self._binder.bind(arguments, keywords)
        if 0 in groups:
            return
        if not observers:
            return self._run(groups, stream, call)
        buffers = [
            (buffer_of(resource.data, descriptor.is_written), isinstance(resource.data, np.ndarray))
            for descriptor, each in zip(self._signature.descriptors, call.resources, strict=True)
            for resource in each
            if resource.data is not None
        ]
        geometry = Geometry(groups, self.workgroup_size, 0)
        with hooks.launching(self._code, self.device, stream, geometry, call.push_constants, buffers, call):
            self._run(groups, stream, call)

    def _run(self, groups: Dim3, stream: Stream | None, call: Call) -> None:
        if self.device.target == "spirv":
            self._native = self._native or self._load_natively()
            self._native.dispatch(groups, call.resources, call.push_constants, stream)
        else:
            if not (launch := self._prepared.launches.get(key := (call.variant, groups, stream))):
                self._prepared.keep(key, launch := self._prepare_kernel(*key), stream)
            launch(*self._kernel_arguments(call))
        call.finish()

    def _load_natively(self) -> ShaderFunction:
        def compile_shader() -> Executable:
            from crosslane.targets import spirv

            assert self.device.machine
            return spirv.compile_shader(self._shaders.settled(self._entry), self.device.machine)

        return self.device.load_shader(self._executable(compile_shader), self._signature, self._shaders.request.locate)

    def _prepare_kernel(self, variant: Variant, groups: Dim3, stream: Stream | None) -> Callable[..., None]:
        kernel, device = kernel_signature(self._signature, variant), self.device
        geometry = check_geometry(kernel, device.limits, groups, self.workgroup_size)
        shape = replace(geometry.shape, instrument=self._instrument)

        def compile_kernel() -> Executable:
            lowered = self._shaders.lowered(self._entry, self._signature, variant, self._instrument == "check")
            executable: Executable = registry.targets[device.target](lowered, kernel.symbol, shape, device.machine)
            return executable

        if (key := (variant, shape)) not in self._functions:
            executable = self._executable(compile_kernel, repr(key))
            check_shared_memory(kernel, device.limits, executable.static_shared_bytes, 0)
            self._functions[key] = self._load(executable, kernel, [], self._shaders.request.locate)
        return self._functions[key].prepare(geometry, stream)

    def _executable(self, make: Callable[[], Executable], *assumptions: str) -> Executable:
        shaders = self._shaders
        with shaders.request.reporting():
            key: list[str | bytes] = [shaders.unit.text, self._entry.symbol, repr(shaders.constants), *assumptions]
            return cached_executable(key, self.device, make)

    def _kernel_arguments(self, call: Call) -> list[object]:
        """As `kernel_signature` lists them."""
        arguments: list[object] = []
        for descriptor, resources in zip(self._signature.descriptors, call.resources, strict=True):
            fields = [
                (data if lender is None else lender, *extent)
                for data, extent, _, lender in resources
                if data is not None
            ]
            if fields:
                arguments += fields[0] if descriptor.count is None else [(fields,)]
        if self._signature.push_constants:
            arguments.append(call.push_constants)
        return arguments

    def __call__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise LaunchError(f"{self.name}: dispatch it as shader[groups](...)")

    def __repr__(self) -> str:
        descriptors = ", ".join(descriptor.names[0] for descriptor in self._signature.descriptors)
        return f"<crosslane.Shader {self.name}({descriptors}) on {self.device.name}>"
