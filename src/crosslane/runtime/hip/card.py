"""The HIP runtime's calls."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable, Sequence
from functools import partial

from crosslane.abi.amd import machine_for
from crosslane.abi.executable import MAX_GRID, Dim3, Executable
from crosslane.abi.interface import Signature
from crosslane.errors import DeviceError
from crosslane.runtime import dlpack
from crosslane.runtime.geometry import Geometry, Limits
from crosslane.runtime.gpu.api import Arguments, Card, DriverError, Facts, Handle, Node, Result, usable
from crosslane.runtime.hip.library import DEVICE_ORDINAL, NO_TIMING, SHARED_SIZE_BYTES, Attribute, KernelNode, Library

_MAX_BLOCK = (1024, 1024, 64)
_OLDEST_RELEASE = (6, 1)  # 6.0 cannot read the arguments of a kernel that has `hidden_dynamic_lds_size` among them


class _Thread(threading.local):
    def __init__(self) -> None:
        self.earlier_cards: list[int] = []


class HipCard(Card):
    kind, target, dlpack_type = "hip", "amdgpu", dlpack.ROCM
    default_stream = 0
    max_threads_along_axis = 2**32 - 1

    def __init__(self, hip: Library, path: str, software: str, count: int, index: int) -> None:
        self._hip, self._index, self._is_alone, self._thread = hip, index, count == 1, _Thread()
        properties = hip.get("hipGetDevicePropertiesR0600", index)
        name = properties.name.decode(errors="replace") or "AMD GPU"
        try:
            machine = machine_for(properties.gcnArchName.decode())
        except DeviceError as reason:
            raise DeviceError(f"{name}: {reason}") from None
        limits = Limits(
            self._get(Attribute.MaxThreadsPerBlock),
            self._get_sizes(Attribute.MaxBlockDimX, _MAX_BLOCK),
            self._get(Attribute.MaxSharedMemoryPerBlock),
            self._get_sizes(Attribute.MaxGridDimX, MAX_GRID),
        )
        memory_bytes, processors = properties.totalGlobalMem, self._get(Attribute.MultiprocessorCount)
        can_cooperate = bool(self._get(Attribute.CooperativeLaunch))
        super().__init__(Facts(index, name, machine, memory_bytes, processors, limits, can_cooperate, path, software))

    def _get(self, attribute: int) -> int:
        return int(self._hip.get("hipDeviceGetAttribute", attribute, self._index)) % 2**32

    def _get_sizes(self, first: Attribute, most: Dim3) -> Dim3:
        """No more than every other device has, which is what the compiler assumes."""
        x, y, z = (min(self._get(first + axis), most[axis]) for axis in range(3))
        return x, y, z

    def enter(self) -> None:
        if not self._is_alone:
            earlier = self._hip.get("hipGetDevice")
            if earlier != self._index:
                self._hip.call("hipSetDevice", self._index)
            self._thread.earlier_cards.append(earlier)

    def leave(self) -> None:
        if not self._is_alone and (earlier := self._thread.earlier_cards.pop()) != self._index:
            self._hip.call("hipSetDevice", earlier)

    def synchronize(self) -> None:
        self._hip.call("hipDeviceSynchronize")

    def allocate(self, size: int) -> int:
        return int(self._hip.get("hipMalloc", size))

    def free(self, address: int) -> None:
        self._hip.call("hipFree", address)

    def index_of(self, address: int) -> int:
        return int(self._hip.get("hipPointerGetAttribute", DEVICE_ORDINAL, address))

    def upload(self, to: int, source: int, size: int, stream: int) -> None:
        self._hip.call("hipMemcpyHtoDAsync", to, source, size, stream)

    def download(self, to: int, source: int, size: int, stream: int) -> None:
        self._hip.call("hipMemcpyDtoHAsync", to, source, size, stream)

    def copy(self, to: int, source: int, size: int, stream: int) -> None:
        self._hip.call("hipMemcpyDtoDAsync", to, source, size, stream)

    def zero(self, address: int, size: int, stream: int) -> None:
        self._hip.call("hipMemsetD8Async", address, 0, size, stream)

    def create_stream(self) -> int:
        return int(self._hip.get("hipStreamCreateWithFlags", 0))

    def destroy_stream(self, stream: int) -> None:
        self._hip.call("hipStreamDestroy", stream)

    def is_idle(self, stream: int) -> bool:
        return self._hip.query("hipStreamQuery", stream)

    def synchronize_stream(self, stream: int) -> None:
        self._hip.call("hipStreamSynchronize", stream)

    def hold_until(self, stream: int, event: Handle) -> None:
        self._hip.call("hipStreamWaitEvent", stream, event, 0)

    def create_event(self, timed: bool) -> Handle:
        return self._hip.get("hipEventCreateWithFlags", 0 if timed else NO_TIMING)

    def destroy_event(self, event: Handle) -> None:
        self._hip.call("hipEventDestroy", event)

    def record(self, event: Handle, stream: int) -> None:
        self._hip.call("hipEventRecord", event, stream)

    def has_happened(self, event: Handle) -> bool:
        return self._hip.query("hipEventQuery", event)

    def synchronize_event(self, event: Handle) -> None:
        self._hip.call("hipEventSynchronize", event)

    def milliseconds_between(self, first: Handle, second: Handle) -> float:
        return float(self._hip.get("hipEventElapsedTime", first, second))

    def load(self, code: bytes) -> Handle:
        return self._hip.get("hipModuleLoadData", code)

    def unload(self, module: Handle) -> None:
        self._hip.call("hipModuleUnload", module)

    def find_function(self, module: Handle, executable: Executable, signature: Signature) -> Handle:
        return self._hip.get("hipModuleGetFunction", module, executable.entry.encode())

    def static_shared_bytes(self, function: Handle) -> int:
        return int(self._hip.get("hipFuncGetAttribute", SHARED_SIZE_BYTES, function))

    def allow_shared_bytes(self, function: Handle, dynamic_bytes: int) -> None:
        """A kernel may have all that the card has, without asking."""

    def resident_blocks(self, function: Handle, threads: int, dynamic_shared_bytes: int) -> int:
        name = "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor"
        return int(self._hip.get(name, function, threads, dynamic_shared_bytes))

    def launcher(
        self, function: Handle, geometry: Geometry, stream: int, cooperative: bool
    ) -> Callable[[Arguments], None]:
        name = "hipModuleLaunchCooperativeKernel" if cooperative else "hipModuleLaunchKernel"
        sizes = map(ctypes.c_uint, (*geometry.grid, *geometry.block, geometry.shared_bytes))
        bound = partial(self._hip.functions[name], ctypes.c_void_p(function), *sizes, ctypes.c_void_p(stream))

        def launch(arguments: Arguments) -> None:
            table = arguments.table_address
            if result := bound(table) if cooperative else bound(table, None):
                raise self._hip.error(name, result)

        return launch

    def create_graph(self, nodes: Sequence[Node]) -> Handle:
        graph, last = self._hip.get("hipGraphCreate", 0), None
        try:
            for function, (grid, block, shared_bytes), arguments in nodes:
                node = KernelNode(block, None, function, grid, arguments.table_address, shared_bytes)
                before = ctypes.byref(ctypes.c_void_p(last)) if last else None
                last = self._hip.get("hipGraphAddKernelNode", graph, before, bool(last), node)
            return self._hip.get("hipGraphInstantiate", graph, None, None, 0)
        finally:
            self._hip.call("hipGraphDestroy", graph)

    def launch_graph(self, graph: Handle, stream: int) -> None:
        self._hip.call("hipGraphLaunch", graph, stream)

    def destroy_graph(self, graph: Handle) -> None:
        self._hip.call("hipGraphExecDestroy", graph)


def find_cards(library: ctypes.CDLL, path: str) -> list[Card]:
    try:
        hip = Library(library)
        count, version = hip.get("hipGetDeviceCount"), hip.get("hipRuntimeGetVersion")
    except AttributeError as error:
        raise DeviceError(f"{error}; install ROCm 6.1 or later") from None
    except DriverError as error:
        if error.result != Result.NO_DEVICE:
            raise DeviceError(f"the HIP runtime does not start ({error}); `rocminfo` may say why") from None
        count = version = 0
    if not count:
        raise DeviceError(
            "the HIP runtime finds no card; check the amdgpu driver, your access to /dev/kfd and /dev/dri "
            "(the group 'render'), and $HIP_VISIBLE_DEVICES"
        )
    release = divmod(version // 100_000, 100)
    software = "ROCm {}.{}".format(*release)
    if release < _OLDEST_RELEASE:
        raise DeviceError(f"{path} is from {software}; install ROCm 6.1 or later")
    return usable(range(count), partial(HipCard, hip, path, software, count))
