"""What the lowerings share."""

from __future__ import annotations

from crosslane.abi.encoding import encode
from crosslane.abi.gpu import SERVICE_BYTES, Service
from crosslane.abi.interface import Variable
from crosslane.abi.layout import ArrayOf, Scalar
from crosslane.core.ir import Module, Value
from crosslane.core.types import I8, Space, pointer
from crosslane.dialects import flow, memory
from crosslane.dialects.builder import Builder

_ALIGNMENT = 256


def service_address(module: Module, function: flow.Function, service: Service, size: int = 0) -> Value:
    """Valid throughout the function. The module gets the variable at its first use."""
    if service not in module.symbols():
        size = size or SERVICE_BYTES[service]
        variable = encode(Variable("", service.value, ArrayOf(Scalar("uint8", 1), size, size), _ALIGNMENT))
        Builder.at_start(module.body).op(
            memory.Global, symbol=service.value, space=Space.GLOBAL, size=size, alignment=_ALIGNMENT, variable=variable
        )
    return Builder.at_start(function.body)(memory.Address, type=pointer(Space.GLOBAL), symbol=service.value)


def atomic(
    b: Builder, kind: str, address: Value, value: Value, scope: str = "device", ordering: str = "relaxed"
) -> Value:
    return b(memory.Atomic, address, value, kind=kind, alignment=value.type.size, scope=scope, ordering=ordering)


def copy_bytes(b: Builder, to: Value, source: Value, count: Value) -> None:
    with b.counting(count, unroll=1) as index:
        b.store(b.offset(to, (index, 1)), b.load(b.offset(source, (index, 1)), I8))
