"""Values of code that a pass has wrapped in a construct."""

from __future__ import annotations

from crosslane.core.ir import Operation, Value
from crosslane.dialects.builder import Builder


def pass_through_locals(wrapper: Operation, home: Operation | None = None) -> None:
    """Keep the values that are used beyond the wrapper in locals, which stand before `home` or else before it."""
    inside = set(wrapper.walk())
    for op in wrapper.body:
        for value in op.results:
            if later := [user for user in value.users if user not in inside]:
                slot = Builder.before(home or wrapper).variable(value.type)
                Builder.after(op).store(slot, value)
                read_from(slot, value, later)


def read_from(slot: Value, value: Value, users: list[Operation]) -> None:
    for user in users:
        value.replace_in([user], Builder.before(user).load(slot, value.type))
