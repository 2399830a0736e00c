"""The calls that each vendor provides. Addresses, and the handles of streams, are ints."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, Protocol, TypeVar

from crosslane.abi.executable import Executable
from crosslane.abi.interface import Signature
from crosslane.errors import DeviceError
from crosslane.runtime.geometry import Geometry, Limits

T = TypeVar("T")
U = TypeVar("U")
Handle = Any  # of an event, a module or a function

_SPIN_SECONDS, _NAP_SECONDS = 0.1, 0.0005


class Result(IntEnum):
    """Both vendors number these alike."""

    INVALID_VALUE = 1
    OUT_OF_MEMORY = 2
    NO_DEVICE = 100
    NOT_READY = 600
    LAUNCH_OUT_OF_RESOURCES = 701
    COOPERATIVE_LAUNCH_TOO_LARGE = 720


class DriverError(DeviceError):
    def __init__(self, message: str, result: int = 0) -> None:
        super().__init__(message)
        self.result = result


class DeviceLost(DriverError):
    """The driver has given up, and does not say whose fault that is."""


class Facts(NamedTuple):
    """All that is known of a card without a context."""

    ordinal: int
    name: str
    machine: str
    memory_bytes: int
    processors: int
    limits: Limits
    can_cooperate: bool
    library: str  # the vendor's, as `dlopen` takes it
    software: str  # its name and version


class Arguments(Protocol):
    """Of one launch, the hidden ones included."""

    content: Any  # a buffer in which they are packed
    table_address: int  # of a table with the address of each


class Node(NamedTuple):
    """One launch of a graph."""

    function: Handle
    geometry: Geometry
    arguments: Arguments


class Card(ABC):
    """One card, through its vendor's library. A call that fails raises DriverError."""

    kind: str
    target: str
    dlpack_type: int
    default_stream: int  # the legacy one, as both the library and DLPack spell it
    max_threads_along_axis: int | None = None  # of a whole grid
    shares_memory = True  # with other libraries, by its addresses
    downloads_return_for_ctrl_c = False  # while they wait for the work before them

    def __init__(self, facts: Facts) -> None:
        self.facts = facts

    @abstractmethod
    def enter(self) -> None:
        """Make this the thread's current card. The calls below need that."""

    @abstractmethod
    def leave(self) -> None:
        """Undo the thread's last `enter`."""

    @abstractmethod
    def synchronize(self) -> None: ...

    @abstractmethod
    def allocate(self, size: int) -> int:
        """Aligned to 256 bytes."""

    @abstractmethod
    def free(self, address: int) -> None: ...

    @abstractmethod
    def index_of(self, address: int) -> int:
        """The card that holds this memory."""

    @abstractmethod
    def upload(self, to: int, source: int, size: int, stream: int) -> None: ...

    @abstractmethod
    def download(self, to: int, source: int, size: int, stream: int) -> None: ...

    @abstractmethod
    def copy(self, to: int, source: int, size: int, stream: int) -> None: ...

    @abstractmethod
    def zero(self, address: int, size: int, stream: int) -> None: ...

    @abstractmethod
    def create_stream(self) -> int:
        """A blocking one."""

    @abstractmethod
    def destroy_stream(self, stream: int) -> None: ...

    @abstractmethod
    def is_idle(self, stream: int) -> bool: ...

    @abstractmethod
    def synchronize_stream(self, stream: int) -> None: ...

    @abstractmethod
    def hold_until(self, stream: int, event: Handle) -> None: ...

    @abstractmethod
    def create_event(self, timed: bool) -> Handle: ...

    @abstractmethod
    def destroy_event(self, event: Handle) -> None: ...

    @abstractmethod
    def record(self, event: Handle, stream: int) -> None: ...

    @abstractmethod
    def has_happened(self, event: Handle) -> bool: ...

    @abstractmethod
    def synchronize_event(self, event: Handle) -> None: ...

    def wait_for(self, event: Handle) -> None:
        """Unlike `synchronize_event`, this returns for Ctrl-C."""
        patience = time.monotonic() + _SPIN_SECONDS
        while not self.has_happened(event):
            if time.monotonic() > patience:
                time.sleep(_NAP_SECONDS)
        self.synchronize_event(event)

    @abstractmethod
    def milliseconds_between(self, first: Handle, second: Handle) -> float: ...

    @abstractmethod
    def load(self, code: bytes) -> Handle: ...

    @abstractmethod
    def unload(self, module: Handle) -> None: ...

    @abstractmethod
    def find_function(self, module: Handle, executable: Executable, signature: Signature) -> Handle: ...

    @abstractmethod
    def static_shared_bytes(self, function: Handle) -> int:
        """With what the compiler added to the source's."""

    @abstractmethod
    def allow_shared_bytes(self, function: Handle, dynamic_bytes: int) -> None:
        """Let launches from now on have this much, which is within the card's limit."""

    @abstractmethod
    def resident_blocks(self, function: Handle, threads: int, dynamic_shared_bytes: int) -> int:
        """How many fit on one processor at once."""

    @abstractmethod
    def launcher(
        self, function: Handle, geometry: Geometry, stream: int, cooperative: bool
    ) -> Callable[[Arguments], None]:
        """The result launches, and has copied the arguments when it returns."""

    @abstractmethod
    def create_graph(self, nodes: Sequence[Node]) -> Handle:
        """Launches that run one after another, with copies of their arguments. There is at least one."""

    @abstractmethod
    def launch_graph(self, graph: Handle, stream: int) -> None: ...

    @abstractmethod
    def destroy_graph(self, graph: Handle) -> None: ...


def usable(found: Iterable[T], describe: Callable[[T], U]) -> list[U]:
    """The cards that can be used, of one or more. If there are none, this raises the reason why the first cannot."""
    cards, reasons = [], []
    for one in found:
        try:
            cards.append(describe(one))
        except DeviceError as reason:
            reasons.append(reason)
    if not cards:
        raise reasons[0]
    return cards
