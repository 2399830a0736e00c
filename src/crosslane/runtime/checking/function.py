"""A checked kernel, launched from Python."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_uint32, c_uint64
from functools import partial

from crosslane.abi.checks import Problem
from crosslane.abi.executable import Executable
from crosslane.abi.interface import Signature
from crosslane.errors import CheckError, DeviceError, LaunchError
from crosslane.runtime.arguments import by_position
from crosslane.runtime.arrays import Array
from crosslane.runtime.base import Device, Stream
from crosslane.runtime.checking.library import NO_SIZE, Ending, Verdict, checker
from crosslane.runtime.checking.plans import Plan
from crosslane.runtime.checking.reader import CUT_SHORT, Reader
from crosslane.runtime.checking.reports import log_as_json
from crosslane.runtime.cpu.function import CpuFunction
from crosslane.runtime.cpu.instruments import Listener
from crosslane.runtime.geometry import Geometry
from crosslane.runtime.observing import hooks, observers


class CheckedFunction(CpuFunction):
    """If it runs `on_behalf_of` another device, an address that is in none of its arrays is one of that device's."""

    shadow_bytes = 0  # of the last launch

    def __init__(
        self,
        executable: Executable,
        signature: Signature,
        variables: Sequence[Array],
        locate: Callable[[str], str],
        cpu: Device,
        on_behalf_of: Device | None = None,
    ) -> None:
        super().__init__(executable, signature, variables, locate, lambda: 1, cpu)
        self._checks, self._locate, self._on_behalf_of = Plan(executable, signature), locate, on_behalf_of
        self._packed_plans: dict[int, bytes] = {}

    def prepare(self, geometry: Geometry, stream: Stream | None) -> Callable[..., None]:
        def launch(*arguments: object, **named: object) -> None:
            if named:
                raise by_position(self._signature.name, named)
            packed, uses = self._packer.pack(arguments)
            run = partial(self.run, geometry, packed, {use.offset: use.memory.size for use in uses})
            with contextlib.ExitStack() as observed:
                if observers:
                    buffers = hooks.buffers_of(uses)
                    observed.enter_context(hooks.launching(self.code, self._device, stream, geometry, packed, buffers))
                hooks.running(run)

        return launch

    def run(self, geometry: Geometry, packed: bytes, sizes: Mapping[int, int] | None = None) -> None:
        """`sizes` has the bytes behind pointers, by their offsets. Any other is bounded by its `Array`."""
        if (threads := math.prod(geometry.block)) not in self._packed_plans:
            self._packed_plans[threads] = self._checks.packed(threads, allows_host_memory=not self._on_behalf_of)
        given = [(sizes or {}).get(argument.offset, NO_SIZE) for argument in self._checks.arguments]
        native, grid = checker(), (c_uint32 * 3)(*geometry.grid)
        check = native.begin(
            self._packed_plans[threads], grid, geometry.shared_bytes, packed, (c_uint64 * len(given))(*given)
        )
        if not check:
            raise DeviceError(f"cpu is out of memory for checking kernel '{self._signature.name}'")
        try:
            failure = None
            try:
                if native.verdict(check).contents.ending == Ending.COMPLETED:
                    self.run_probed(geometry, packed, Listener(native.probe, check))
            except LaunchError as error:
                failure = error
            reader = Reader(self._checks, self._signature.name, geometry, packed, self._locate)
            self._judge(reader, native.verdict(check).contents, failure)
        finally:
            native.end(check)

    def _judge(self, reader: Reader, verdict: Verdict, failure: LaunchError | None) -> None:
        self.shadow_bytes = verdict.shadow_bytes
        if refusal := reader.refusal(verdict):
            raise refusal
        raw = verdict.findings[: verdict.count]
        strays = [one for one in raw if one.problem == Problem.UNKNOWN_MEMORY and one.start]
        if self._on_behalf_of and strays:
            (stray,), name = reader.findings(strays[:1]), self._on_behalf_of.name
            raise LaunchError(
                f"{stray.file}:{stray.line}: '{stray.kernel}' follows an address that is in none of its arguments. "
                f"Only those are copied from {name} to be checked, so load it for cpu"
            )
        if findings := reader.findings(raw):
            log_as_json(findings)
            error = CheckError(findings)
            if failure:
                error.add_note(
                    CUT_SHORT if verdict.ending == Ending.CUT_SHORT else f"then the launch failed: {failure}"
                )
            raise error
        if failure:
            raise failure
