"""Passes, and running them with timing, dumps and verification."""

from __future__ import annotations

import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TextIO

from crosslane.core.ir import Module, Operation
from crosslane.core.limits import deep_recursion
from crosslane.core.printer import print_module
from crosslane.core.verifier import InvalidIR, verify, verify_bottom
from crosslane.errors import Error, InternalError

P = ParamSpec("P")


def function_pass(run: Callable[Concatenate[Any, P], None]) -> Callable[Concatenate[Module, P], None]:
    """Make a pass over modules from one over a single function."""

    @wraps(run)
    def over_functions(module: Module, /, *arguments: P.args, **options: P.kwargs) -> None:
        for op in module.body:
            if op.regions:
                run(op, *arguments, **options)

    return over_functions


Pass = Callable[[Module], None]


def name_of(run: Pass) -> str:
    """A pass goes by its function's name, also where `functools.partial` gave it options."""
    return str(getattr(run, "func", run).__name__).replace("_", "-")


def _flag(name: str) -> bool:
    return os.environ.get(name, "") not in ("", "0")


def _only_last() -> bool:
    return os.environ.get("CROSSLANE_VERIFY") == "last"


@dataclass
class PassManager:
    timing: bool = field(default_factory=lambda: _flag("CROSSLANE_TIME_PASSES"))
    dump: bool = field(default_factory=lambda: _flag("CROSSLANE_DUMP_IR"))
    verify_each: bool = field(default_factory=lambda: _flag("CROSSLANE_VERIFY") and not _only_last())
    verify_last: bool = field(default_factory=_only_last)
    log: TextIO | None = None  # standard error by default

    def run(self, module: Module, passes: Iterable[Pass], original: Callable[[], Module] | None = None) -> None:
        """`original` gives the module as it was before, to be saved if a pass fails."""
        log = self.log or sys.stderr
        seconds: dict[str, float] = defaultdict(float)
        passes = list(passes)
        with deep_recursion():
            for count, run in enumerate(passes, 1):
                name, start = name_of(run), time.perf_counter()
                try:
                    run(module)
                    seconds[name] += time.perf_counter() - start
                    if self.dump:
                        log.write(f"// after {name}\n{print_module(module, locations=False)}")
                    if self.verify_each or (self.verify_last and count == len(passes)):
                        verify(module)
                except Error:
                    raise
                except Exception as failure:
                    raise internal_error(name, failure, original() if original else module) from failure
        if self.timing:
            log.writelines(f"{1e3 * spent:9.2f} ms  {name}\n" for name, spent in seconds.items())


def check_lowered(lowered: Module, accepts: Callable[[Operation], bool], original: Module) -> None:
    """What a pipeline leaves that its emitter does not accept is our bug, and is reported with the `original`."""
    try:
        verify_bottom(lowered, accepts)
    except InvalidIR as failure:
        raise internal_error("verify-bottom", failure, original) from failure


def internal_error(stage: str, failure: Exception, module: Module) -> InternalError:
    import tempfile

    with tempfile.NamedTemporaryFile("w", prefix="crosslane-", suffix=".xlir", delete=False) as saved:
        saved.write(print_module(module))
    cause = f"{type(failure).__name__}: {failure}"
    return InternalError(f"a bug in crosslane, in '{stage}' ({cause}); please report it with the IR in {saved.name}")
