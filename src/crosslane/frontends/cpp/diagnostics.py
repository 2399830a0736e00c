"""Clang's messages, as diagnostics at the user's lines."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from crosslane.errors import Diagnostic
from crosslane.frontends.cpp import instances
from crosslane.frontends.cpp.files import Files
from crosslane.toolchain.clang import Complaint

_MOST_NOTES = 8
NESTED_LAUNCH = "dynamic parallelism: launching a kernel from device code"

# Clang's advice for these would be wrong here.
_REWORDINGS = {
    "requires relocatable device code": f"{NESTED_LAUNCH} is not supported",
    **{
        f"no template named '{kind}'": f"{kind} references are not supported; use a {kind} object"
        for kind in ("texture", "surface")
    },
}
_PARTLY_HERE = {"cub": "CUB", "hipcub": "hipCUB", "cooperative_groups": "cooperative groups", "cuda::std": "libcu++"}
_NOT_IN_NAMESPACE = re.compile(r"no \w+ named '\w+' in namespace '([\w:]+)'")


def for_user(complaints: Sequence[Complaint], files: Files, names: Sequence[str]) -> list[Diagnostic]:
    """`names` are the template instances that were asked for."""

    def own(messages: Sequence[Diagnostic]) -> list[Diagnostic]:
        return [replace(one, file=files.name(one.file)) for one in messages if not files.is_library(one.file)]

    diagnostics = []
    whole_file = cause = Diagnostic(files.source.name, 0, 0, "")
    for complaint in complaints:
        error, notes = complaint.diagnostic, own(complaint.notes)
        if error.severity != "error" or error.message.startswith("too many errors emitted"):
            continue
        message = next((ours for theirs, ours in _REWORDINGS.items() if theirs in error.message), error.message)
        if (found := _NOT_IN_NAMESPACE.match(message)) and (library := _PARTLY_HERE.get(found[1])):
            message = f"{found[0]} (crosslane has only part of {library}){message[found.end() :]}"
        if error.file == instances.FILE:
            place = whole_file
            message = f"'{names[min(error.line, len(names)) - 1]}' does not name a kernel: {message}"
        elif files.is_library(error.file):
            # Clang tells how it came to a place only for the first error there.
            place = cause = [*notes, *own(complaint.includers), cause][0]
        else:
            place = own([error])[0]
        diagnostics.append(replace(place, message=message, severity="error", notes=tuple(notes[:_MOST_NOTES])))
    return list(dict.fromkeys(diagnostics))
