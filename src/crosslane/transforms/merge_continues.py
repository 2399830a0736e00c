"""Give each loop one `continue`, last in its body. The others become exits from a scope around the body."""

from __future__ import annotations

from crosslane.core.passes import function_pass
from crosslane.dialects import flow
from crosslane.dialects.builder import Builder


@function_pass
def merge_continues(function: flow.Function) -> None:
    for loop in function.walk(flow.Loop):
        continues = loop.continues
        if not continues or [jump.parent for jump in continues] == [loop.body]:
            continue
        body = list(loop.body)
        b = Builder(loop.body, location=loop.location)
        scope = b.op(flow.Scope, types=[argument.type for argument in loop.body.arguments])
        scope.body.take(body)
        for jump in continues:
            Builder.before(jump).exit(scope, *jump.operands)
            jump.erase()
        b.continue_(loop, *scope.results)
