"""The driver API's calls. Those used here are the same in `cuda-bindings` 12.9 and 13."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from cuda.bindings import driver as cu

from crosslane.abi.executable import Executable
from crosslane.abi.interface import Signature
from crosslane.abi.nvidia import machine_for
from crosslane.errors import DeviceError
from crosslane.runtime import dlpack
from crosslane.runtime.cuda import LIBRARY
from crosslane.runtime.geometry import Geometry, Limits
from crosslane.runtime.gpu.api import Arguments, Card, DriverError, Facts, Handle, Node, Result, usable

_NO_TIMING = 2  # CU_EVENT_DISABLE_TIMING
_LOG_BYTES = 16 << 10


def _error(function: Any, result: int) -> DriverError:
    known = next((member for member in cu.CUresult if member == result), None)
    name, text = (known.name, cu.cuGetErrorString(known)[1]) if known is not None else (f"error {result}", None)
    return DriverError(f"{function.__name__} gave {name}" + (f": {text.decode()}" if text else ""), int(result))


def _call(function: Any, *arguments: object) -> Any:
    """The bindings return the result, and then any output."""
    returned = function(*arguments)
    if returned[0]:
        raise _error(function, returned[0])
    return returned[-1]


def _query(function: Any, handle: Handle) -> bool:
    (result,) = function(handle)
    if result and result != Result.NOT_READY:
        raise _error(function, result)
    return not result


class CudaCard(Card):
    kind, target, dlpack_type = "cuda", "ptx", dlpack.CUDA
    default_stream = 1  # CU_STREAM_LEGACY; an environment variable can make 0 mean the thread's own

    def __init__(self, library: ctypes.CDLL, version: int, software: str, index: int) -> None:
        self._library = library
        self._device = _call(cu.cuDeviceGet, index)
        self._context = None
        name = _call(cu.cuDeviceGetName, 256, self._device).partition(b"\0")[0].decode(errors="replace")
        try:
            machine = machine_for(
                (self._get("COMPUTE_CAPABILITY_MAJOR"), self._get("COMPUTE_CAPABILITY_MINOR")), version
            )
        except DeviceError as reason:
            raise DeviceError(f"{name}: {reason}") from None
        limits = Limits(
            self._get("MAX_THREADS_PER_BLOCK"),
            (self._get("MAX_BLOCK_DIM_X"), self._get("MAX_BLOCK_DIM_Y"), self._get("MAX_BLOCK_DIM_Z")),
            self._get("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"),
            (self._get("MAX_GRID_DIM_X"), self._get("MAX_GRID_DIM_Y"), self._get("MAX_GRID_DIM_Z")),
        )
        memory_bytes, processors = _call(cu.cuDeviceTotalMem, self._device), self._get("MULTIPROCESSOR_COUNT")
        can_cooperate = bool(self._get("COOPERATIVE_LAUNCH"))
        super().__init__(
            Facts(index, name, machine, memory_bytes, processors, limits, can_cooperate, LIBRARY, software)
        )

    def _get(self, attribute: str) -> int:
        member = getattr(cu.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{attribute}")
        return int(_call(cu.cuDeviceGetAttribute, member, self._device))

    def enter(self) -> None:
        if self._context is None:  # never released, so it does no harm if two threads retain it
            self._context = _call(cu.cuDevicePrimaryCtxRetain, self._device)
        if result := cu.cuCtxPushCurrent(self._context)[0]:
            raise _error(cu.cuCtxPushCurrent, result)

    def leave(self) -> None:
        if result := cu.cuCtxPopCurrent()[0]:
            raise _error(cu.cuCtxPopCurrent, result)

    def synchronize(self) -> None:
        _call(cu.cuCtxSynchronize)

    def allocate(self, size: int) -> int:
        return int(_call(cu.cuMemAlloc, size))

    def free(self, address: int) -> None:
        _call(cu.cuMemFree, address)

    def index_of(self, address: int) -> int:
        return int(_call(cu.cuPointerGetAttribute, cu.CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address))

    def upload(self, to: int, source: int, size: int, stream: int) -> None:
        _call(cu.cuMemcpyHtoDAsync, to, source, size, stream)

    def download(self, to: int, source: int, size: int, stream: int) -> None:
        _call(cu.cuMemcpyDtoHAsync, to, source, size, stream)

    def copy(self, to: int, source: int, size: int, stream: int) -> None:
        _call(cu.cuMemcpyDtoDAsync, to, source, size, stream)

    def zero(self, address: int, size: int, stream: int) -> None:
        _call(cu.cuMemsetD8Async, address, 0, size, stream)

    def create_stream(self) -> int:
        return int(_call(cu.cuStreamCreate, 0))

    def destroy_stream(self, stream: int) -> None:
        _call(cu.cuStreamDestroy, stream)

    def is_idle(self, stream: int) -> bool:
        return _query(cu.cuStreamQuery, stream)

    def synchronize_stream(self, stream: int) -> None:
        _call(cu.cuStreamSynchronize, stream)

    def hold_until(self, stream: int, event: Handle) -> None:
        _call(cu.cuStreamWaitEvent, stream, event, 0)

    def create_event(self, timed: bool) -> Handle:
        return _call(cu.cuEventCreate, 0 if timed else _NO_TIMING)

    def destroy_event(self, event: Handle) -> None:
        _call(cu.cuEventDestroy, event)

    def record(self, event: Handle, stream: int) -> None:
        _call(cu.cuEventRecord, event, stream)

    def has_happened(self, event: Handle) -> bool:
        return _query(cu.cuEventQuery, event)

    def synchronize_event(self, event: Handle) -> None:
        _call(cu.cuEventSynchronize, event)

    def milliseconds_between(self, first: Handle, second: Handle) -> float:
        """Version 13 of the bindings asks for a form of this call that drivers before 12.8 lack."""
        elapsed, measure = ctypes.c_float(), self._library.cuEventElapsedTime
        if result := measure(ctypes.byref(elapsed), ctypes.c_void_p(int(first)), ctypes.c_void_p(int(second))):
            raise _error(measure, result)
        return elapsed.value

    def load(self, code: bytes) -> Handle:
        log = bytearray(_LOG_BYTES)
        options = [cu.CUjit_option.CU_JIT_ERROR_LOG_BUFFER, cu.CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]
        try:
            return _call(cu.cuModuleLoadDataEx, code + b"\0", len(options), options, [log, len(log)])
        except DriverError as error:
            text = log.partition(b"\0")[0].decode(errors="replace")
            raise DriverError(f"{error}\n{text}".strip(), error.result) from None

    def unload(self, module: Handle) -> None:
        _call(cu.cuModuleUnload, module)

    def find_function(self, module: Handle, executable: Executable, signature: Signature) -> Handle:
        return _call(cu.cuModuleGetFunction, module, executable.entry.encode())

    def static_shared_bytes(self, function: Handle) -> int:
        return int(_call(cu.cuFuncGetAttribute, cu.CUfunction_attribute.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function))

    def allow_shared_bytes(self, function: Handle, dynamic_bytes: int) -> None:
        attribute = cu.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        _call(cu.cuFuncSetAttribute, function, attribute, dynamic_bytes)

    def resident_blocks(self, function: Handle, threads: int, dynamic_shared_bytes: int) -> int:
        return int(_call(cu.cuOccupancyMaxActiveBlocksPerMultiprocessor, function, threads, dynamic_shared_bytes))

    def launcher(
        self, function: Handle, geometry: Geometry, stream: int, cooperative: bool
    ) -> Callable[[Arguments], None]:
        entry = cu.cuLaunchCooperativeKernel if cooperative else cu.cuLaunchKernel
        bound = partial(entry, function, *geometry.grid, *geometry.block, geometry.shared_bytes, cu.CUstream(stream))

        def launch(arguments: Arguments) -> None:
            table = arguments.table_address
            if result := (bound(table) if cooperative else bound(table, 0))[0]:
                raise _error(entry, result)

        return launch

    def create_graph(self, nodes: Sequence[Node]) -> Handle:
        """Node by node, since a capture is spoilt if any thread waits for the card meanwhile."""
        graph = _call(cu.cuGraphCreate, 0)
        before: list[Handle] = []
        try:
            for function, geometry, arguments in nodes:
                node = cu.CUDA_KERNEL_NODE_PARAMS()
                node.func, node.sharedMemBytes = function, geometry.shared_bytes
                node.gridDimX, node.gridDimY, node.gridDimZ = geometry.grid
                node.blockDimX, node.blockDimY, node.blockDimZ = geometry.block
                node.kernelParams = arguments.table_address
                before = [_call(cu.cuGraphAddKernelNode, graph, before, len(before), node)]
            return _call(cu.cuGraphInstantiate, graph, 0)
        finally:
            cu.cuGraphDestroy(graph)

    def launch_graph(self, graph: Handle, stream: int) -> None:
        _call(cu.cuGraphLaunch, graph, stream)

    def destroy_graph(self, graph: Handle) -> None:
        _call(cu.cuGraphExecDestroy, graph)


def find_cards(library: ctypes.CDLL, version: int, software: str) -> list[Card]:
    try:
        _call(cu.cuInit, 0)
        count = _call(cu.cuDeviceGetCount)
    except DriverError as error:
        if error.result != Result.NO_DEVICE:
            raise DeviceError(f"the NVIDIA driver does not start ({error}); `nvidia-smi` may say why") from None
        count = 0
    except Exception as error:  # the bindings have exceptions of their own, which differ between versions
        raise DeviceError(f"cuda-bindings cannot call the NVIDIA driver ({error}); update both") from None
    if not count:
        raise DeviceError("the NVIDIA driver finds no card; check `nvidia-smi` and $CUDA_VISIBLE_DEVICES")
    return usable(range(count), partial(CudaCard, library, version, software))
