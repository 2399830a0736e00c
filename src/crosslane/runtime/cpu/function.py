"""A kernel's shared object, loaded, and the calls that launch it."""

from __future__ import annotations

import ctypes
import sys
import weakref
from collections.abc import Callable, Sequence
from functools import partial

from crosslane.abi.executable import Executable
from crosslane.abi.interface import Parameter, Signature
from crosslane.abi.layout import Pointer, Scalar, Struct
from crosslane.runtime.arguments import Packer, by_position, host_memory
from crosslane.runtime.arrays import Array
from crosslane.runtime.base import Device, Function, Stream
from crosslane.runtime.cpu.failures import Failures
from crosslane.runtime.cpu.instruments import Listener
from crosslane.runtime.cpu.library import (
    Descriptor,
    Outcome,
    Plan,
    Rule,
    RuleKind,
    Status,
    check_loadable,
    descriptor_for,
    native,
)
from crosslane.runtime.dtypes import integer_range, pointee_rule, scalar_dtype
from crosslane.runtime.geometry import Geometry
from crosslane.runtime.observing import Code, hooks, observers
from crosslane.runtime.output import write_output
from crosslane.runtime.tracking import tracking
from crosslane.systems import host


class CpuFunction(Function):
    def __init__(
        self,
        executable: Executable,
        signature: Signature,
        variables: Sequence[Array],
        locate: Callable[[str], str],
        count_threads: Callable[[], int],
        device: Device,
    ) -> None:
        self.code, self._device = Code(signature), device
        tracking.has_loaded_code = True
        check_loadable(executable)
        library = host.load_library(executable.code)
        weakref.finalize(self, host.unload_library, library).atexit = False  # a daemon thread may still be in it
        self._entry = ctypes.c_void_p.from_buffer(library[executable.entry]).value
        self._executable = executable
        self._signature = signature
        self._variables = variables
        self._addresses = (ctypes.c_void_p * len(variables))(*(variable.address for variable in variables))
        self._rules = (Rule * len(signature.parameters))(*map(_rule, signature.parameters))
        self._packer = Packer(signature, host_memory)
        self._failures = Failures(executable, signature.name, self._entry or 0, locate)
        self._count_threads = count_threads

    def prepare(self, geometry: Geometry, stream: Stream | None) -> Callable[..., None]:
        plan = ctypes.byref(self._plan(geometry, self._count_threads()))
        launch_objects, launch_bytes = native().xl_launch_objects, native().xl_launch_bytes

        def launch_observed(arguments: Sequence[object]) -> None:
            packed, uses = self._packer.pack(arguments)
            with hooks.launching(self.code, self._device, stream, geometry, packed, hooks.buffers_of(uses)):
                try:
                    status = hooks.running(partial(launch_bytes, plan, packed))
                finally:
                    _write_output()
                self.check(status)

        def launch(*arguments: object, **named: object) -> None:
            if named:
                raise by_position(self._signature.name, named)
            if observers:
                return launch_observed(arguments)
            try:
                status = launch_objects(plan, arguments)
                if status and status == Status.DECLINED:
                    packed, _alive = self._packer.pack(arguments)
                    status = launch_bytes(plan, packed)
            except BaseException:  # Python's own handler for Ctrl-C raises as soon as the call returns
                _write_output()
                raise
            if status:
                _write_output()
                self.check(status)

        return launch

    def run_probed(self, geometry: Geometry, packed: bytes, listener: Listener, prints: bool = True) -> None:
        """Launch an instrumented executable. It runs on this thread alone, so its probes come in a fixed order."""
        plan = self._plan(geometry, threads=1)
        plan.launch.probe, plan.launch.instrument = ctypes.cast(listener.function, ctypes.c_void_p), listener.state
        try:
            status = native().xl_launch_bytes(ctypes.byref(plan), packed)
        finally:
            _write_output(prints)
        self.check(status)

    def descriptor(self, threads: int) -> Descriptor:
        """Without the geometry."""
        descriptor = descriptor_for(self._executable, threads)
        descriptor.entry, descriptor.variables = self._entry, self._addresses
        return descriptor

    def _plan(self, geometry: Geometry, threads: int) -> Plan:
        descriptor = self.descriptor(threads)
        descriptor.grid, descriptor.dynamic_shared_bytes = geometry.grid, geometry.shared_bytes
        descriptor.scratch_bytes += geometry.shared_bytes
        return Plan(descriptor, self._rules, len(self._rules), self._signature.size)

    def check(self, status: int) -> None:
        if status not in (Status.DONE, Status.PRINTED):
            outcome = native().xl_last_outcome()
            raise self._failures.explain(Status(status), outcome.contents if outcome else Outcome())


def _rule(parameter: Parameter) -> Rule:
    """What the native code may accept for a parameter without asking `Packer`."""
    layout = parameter.layout
    rule = Rule(RuleKind.OTHER, parameter.offset, layout.size)
    if isinstance(layout, Pointer):
        rule.kind = RuleKind.CONST_POINTER if layout.const else RuleKind.POINTER
        element, rule.alignment = pointee_rule(layout)
        if element is not None:
            rule.dtype = element
    elif isinstance(layout, Struct):
        rule.kind = RuleKind.STRUCT
    elif isinstance(layout, Scalar):
        dtype = scalar_dtype(layout.dtype)
        if dtype.kind in "biu":
            least, most = integer_range(dtype)
            rule.kind, rule.least, rule.most = RuleKind.INTEGER, least, min(most, sys.maxsize)
        elif layout.dtype in ("float32", "float64"):
            rule.kind = RuleKind.REAL
        if dtype.kind in "biuf":
            rule.scalar_type = dtype.type
    return rule


def _write_output(is_wanted: bool = True) -> None:
    last = native().xl_last_outcome()
    if not last:
        return
    outcome = last.contents
    output, dropped = ctypes.string_at(outcome.output, outcome.output_size), outcome.dropped_prints
    outcome.output_size = outcome.dropped_prints = 0
    if is_wanted:
        write_output(output, dropped)
