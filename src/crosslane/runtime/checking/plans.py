"""An executable's sites, as the tables that `native/check.h` declares."""

from __future__ import annotations

import struct

from crosslane.abi.checks import Details, Event, Home, Option, Role
from crosslane.abi.executable import Executable
from crosslane.abi.interface import Signature, pointers_among


class Plan:
    def __init__(self, executable: Executable, signature: Signature) -> None:
        self._executable = executable
        self.sites = executable.sites
        self.details = [Details(*site.details) for site in self.sites]  # type: ignore[arg-type]
        self.objects = {details.object: details for details in self.of_event(Event.DECLARE)}
        self.arguments = pointers_among(signature)

    def of_event(self, event: Event) -> list[Details]:
        return [details for site, details in zip(self.sites, self.details, strict=True) if site.kind == event.name]

    def packed(self, threads: int, allows_host_memory: bool) -> bytes:
        executable, objects = self._executable, [Details(), *(self.objects[n] for n in sorted(self.objects))]
        written = {one.number for one in objects if one.home == Home.ARGUMENT and one.role == Role.WRITE}
        places = {argument.offset: place for place, argument in enumerate(self.arguments)}
        writes_anywhere = any(start.options & Option.WIDE for start in self.of_event(Event.START))
        counts = (len(self.sites), len(objects), len(places), threads)
        traits = (executable.scratch_bytes, bool(executable.cooperation), writes_anywhere, allows_host_memory)
        parts = [struct.pack("4IQI2H", *counts, *traits)]
        parts += [struct.pack("2I", offset, offset in written) for offset in places]
        parts += [struct.pack("2IQ", one.home, places.get(one.number, 0), one.size) for one in objects]
        for site, one in zip(self.sites, self.details, strict=True):
            size = 0 if site.kind == Event.DECLARE.name else one.size
            parts.append(struct.pack("4B2I", Event[site.kind], one.role, one.options, one.alignment, size, one.object))
        return b"".join(parts)
