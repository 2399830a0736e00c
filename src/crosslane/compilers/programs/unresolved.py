"""A linker's report of symbols that are not defined, as one message where the cause is something that we lack."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from crosslane.errors import NOWHERE, CompileError, Location
from crosslane.frontends.cpp import libraries, needs, prelude
from crosslane.frontends.cpp.refused_kernels import PREFIX, Refusal

# GNU ld and gold put the place before the symbol. LLD and mold put it on the lines after.
_BEFORE = re.compile(r"^(?:\S*ld(?:\.\w+)?: )?(.*?)(?:error: )?undefined reference to [`'](.*)'$", re.M)
_AFTER = re.compile(r"undefined (?:symbol|reference): (.*)\n((?:>>> .*\n)*)")
_REFERRER = re.compile(r"referenced by (?:.* \((?=/))?(.*?:\d+)\)?$", re.M)
_PLACE = re.compile(r"(.+?):(\d+)(?::.*)?")


def refusal(report: str) -> CompileError | None:
    """For the call that comes first in the user's files."""
    found = [Refusal(what, _near(place)) for what, place in _refusals(report)]
    if not found:
        return None
    found.sort(key=lambda one: (not one.place.line, needs.is_constant(one.what), one.place, one.what))
    return CompileError.at(found[0].place, needs.refusal(found[0].what, (one.what for one in found)))


def readable(report: str, folder: str) -> str:
    """Without the objects in that passing folder, and with kernels under their own names."""
    if any(found[2] == "main" for found in _BEFORE.finditer(report)):
        return "none of the files has a main function"
    report = re.sub(rf"{re.escape(folder)}/\d+\.o: (?=in function)", "", report)
    return re.sub(r"^collect2: .*", "", report, flags=re.M).replace("__device_stub__", "").rstrip()


def _refusals(report: str) -> Iterator[Refusal]:
    references = [(found[2], found[1]) for found in _BEFORE.finditer(report)]
    references += [(found[1], at) for found in _AFTER.finditer(report) for at in _REFERRER.findall(found[2]) or [""]]
    for symbol, referrer in references:
        if symbol.startswith(PREFIX):
            what, place = Refusal.of_symbol(symbol)
            yield Refusal(what, place if place.file else _place(referrer))
        elif symbol.startswith("__kmpc_"):
            yield Refusal(f"the OpenMP construct that needs {symbol}", _place(referrer))
        # An object from another compiler, or C without a prototype, has the library's own symbol.
        elif symbol.isidentifier() and (lacking := needs.of_name(symbol.removesuffix("_v2"), libraries.VENDOR_HEADERS)):
            yield Refusal(lacking, _place(referrer))


def _place(referrer: str) -> Location:
    if not (found := _PLACE.fullmatch(referrer)) or found[1].startswith(str(prelude.HEADERS)):
        return NOWHERE
    return Location(found[1], int(found[2]))


def _near(place: Location) -> Location:
    return place._replace(file=place.file and os.path.normpath(place.file).removeprefix(os.getcwd() + os.sep))
