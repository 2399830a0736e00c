"""Reading a report, as `abi.gpu` lays it out."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from crosslane.abi.gpu import SERVICE_BYTES, Report, Service
from crosslane.abi.printing import format_text


class Failure(NamedTuple):
    message: str
    kernel: str
    place: tuple[int, ...]  # the block, then the thread

    def text(self, locate: Callable[[str], str] = str) -> str:
        return f"{locate(self.message)} (kernel '{self.kernel}', block {self.place[:3]}, thread {self.place[3:]})"


class Findings(NamedTuple):
    output: bytes
    dropped_prints: int
    failure: Failure | None


def record_bytes(head: bytes) -> int:
    """How much there is to read after the head."""
    (used,) = struct.unpack_from("<Q", head, Report.USED)
    return min(int(used), SERVICE_BYTES[Service.REPORT] - Report.RECORDS)


def read_report(head: bytes, records: bytes) -> Findings:
    failed, dropped = (struct.unpack_from("<I", head, offset)[0] for offset in (Report.FAILED, Report.DROPPED))
    failure = None
    if failed:
        message, kernel = (text.decode(errors="replace") for text in head[Report.MESSAGE :].split(b"\0")[:2])
        failure = Failure(message, kernel, struct.unpack_from("<6I", head, Report.PLACE))
    return Findings(b"".join(map(_printed, _split(records))), dropped, failure)


def _split(records: bytes) -> Iterator[bytes]:
    at = 0
    while size := int.from_bytes(records[at : at + 4], "little"):
        yield records[at : at + size]
        at += size


def _printed(record: bytes) -> bytes:
    def string_at(offset: int) -> bytes:
        return record[offset:].partition(b"\0")[0]

    _, count = struct.unpack_from("<II", record)
    return format_text(string_at(8 + 8 * count), struct.unpack_from(f"<{count}Q", record, 8), string_at)
