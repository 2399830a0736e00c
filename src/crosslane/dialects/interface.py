"""What a module offers to its caller."""

from crosslane.abi.encoding import decode
from crosslane.abi.interface import Interface, Obstacle
from crosslane.core.ir import Module
from crosslane.dialects.flow import Function
from crosslane.dialects.memory import Global
from crosslane.dialects.ptx import Assembly


def interface_of(module: Module) -> Interface:
    return Interface(
        tuple(decode(op.signature) for op in module.body if isinstance(op, Function) and op.is_kernel),
        tuple(decode(op.variable) for op in module.body if isinstance(op, Global) and op.variable),
        next((Obstacle(*op.location, op.refusal) for op in module.walk(Assembly) if op.refusal), None),
    )
