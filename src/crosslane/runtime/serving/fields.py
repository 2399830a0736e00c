"""Parts of answers that the drivers of all GPUs take."""

from __future__ import annotations

import struct

from crosslane.abi.interface import Signature, pointers_among
from crosslane.abi.reports import Findings
from crosslane.runtime.output import note_of_dropped
from crosslane.runtime.serving.channel import Field


def report_fields(findings: Findings) -> list[Field]:
    """The text for standard output and for standard error, whether a kernel failed, and if by `assert`."""
    output, dropped, failure = findings
    notes = f"{note_of_dropped(dropped)}\n" if dropped else ""
    if not failure:
        return [output, notes, False, False]
    return [output, f"{notes}crosslane: error: {failure.text()}\n", True, "assertion failed" in failure.message]


def pointers_field(signature: Signature) -> bytes:
    """Where there are pointers among the packed arguments."""
    offsets = [pointer.offset for pointer in pointers_among(signature)]
    return struct.pack(f"{len(offsets)}I", *offsets)
