"""Outcomes as text, fit to paste into a bug."""

from __future__ import annotations

import contextlib
import itertools
import os
import platform
import shlex
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib import metadata
from pathlib import Path

import crosslane
from crosslane.tools.conform.cases import Case
from crosslane.tools.conform.running import Outcome, Verdict

_PACKAGES = ("ziglang", "llvmlite", "numpy", "ml-dtypes", "cuda-bindings")
_SHOWN_LINES = 40  # of one failure, unless it is run alone


def listing(cases: Sequence[Case]) -> str:
    width = max(len(case.name) for case in cases)
    return "\n".join(f"{case.name:<{width}}  {' '.join(case.rules)}" for case in cases)


def report(device: crosslane.Device, outcomes: Sequence[Outcome], unfinished: Sequence[Case] = ()) -> str:
    groups = itertools.groupby(outcomes, lambda outcome: outcome.case.group)
    failed = [outcome for outcome in outcomes if outcome.verdict is Verdict.FAILED]
    skipped = [outcome for outcome in outcomes if outcome.verdict is Verdict.SKIPPED]
    ending = [f"{_counts(outcomes)} on {device.name}"]
    if unfinished:
        ending.append(f"interrupted in {unfinished[0].name}, with {len(unfinished)} cases unfinished")
    paragraphs: list[Iterable[str]] = [
        _setting(device),
        (f"{group:<20}{_counts(members)}" for group, members in groups),
        (f"SKIPPED {outcome.case.name}: {outcome.reasons[0]}" for outcome in skipped),
        *(_failure(device, outcome, is_alone=len(outcomes) == 1) for outcome in failed),
        ending,
    ]
    return _without_private_paths("\n\n".join(filter(None, map("\n".join, paragraphs))))


def _setting(device: crosslane.Device) -> Iterator[str]:
    versions = [f"crosslane {crosslane.__version__}", f"Python {platform.python_version()}"]
    for package in _PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions.append(f"{package} {metadata.version(package)}")
    yield f"versions  {', '.join(versions)}"
    yield f"system    {platform.platform()}"
    yield f"device    {device.name}: {device.description}"
    yield f"target    {device.target}" + (f", {device.machine}" if device.machine else "")


def _counts(outcomes: Iterable[Outcome]) -> str:
    counts = Counter(outcome.verdict for outcome in outcomes)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict]) or "nothing ran"


def _failure(device: crosslane.Device, outcome: Outcome, is_alone: bool) -> Iterator[str]:
    lines = textwrap.indent("\n".join(outcome.reasons), "  ").splitlines()
    shown = lines if is_alone else lines[:_SHOWN_LINES]
    yield f"FAILED {outcome.case.name} (rules: {', '.join(outcome.case.rules)})"
    yield from shown
    if len(shown) < len(lines):
        yield f"  and {len(lines) - len(shown)} more lines"
    yield f"  to run it alone: {shlex.join(['crosslane', 'conform', '--device', device.name, outcome.case.name])}"


def _without_private_paths(text: str) -> str:
    text = text.replace(f"{Path(crosslane.__file__).parents[1]}{os.sep}", "")
    home = os.path.expanduser("~").rstrip(os.sep)
    return text.replace(home + os.sep, "~" + os.sep) if home else text
