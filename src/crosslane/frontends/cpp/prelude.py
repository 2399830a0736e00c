"""Our headers: where they are, the flags that they need, and their precompiled form."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from crosslane.errors import NOWHERE, CompileError
from crosslane.toolchain import cache, clang, system, zig

HEADERS = Path(__file__).absolute().parent / "include"

_STANDARD = re.compile(r"(c|gnu)\+\+(11|14|17|20|23)")


@dataclass(frozen=True)
class Prelude:
    """What a source is read after, in one pass."""

    language: str
    std: str
    side: clang.Pass = field(default_factory=lambda: clang.device_pass(system.bundled()))
    settings: tuple[str, ...] = ()  # further flags, such as the macros that configure the standard library

    @property
    def flags(self) -> list[str]:
        """Our headers come before the user's folders, which may well name a vendor's toolkit."""
        if not _STANDARD.fullmatch(self.std):
            problem = f"there is no standard '{self.std}'; std takes c++11, c++14, c++17, c++20 or c++23"
            raise CompileError.at(NOWHERE, problem)
        folders = [f"-I{HEADERS}", "-idirafter", str(HEADERS / "fallback")]
        return [f"-std={self.std}", f"-D__CROSSLANE_{self.language.upper()}__", *folders, *self.settings]

    def precompiled(self) -> Path:
        compiler = zig.zig_path()
        identity = f"{compiler} {compiler.stat().st_size} {self.side}"
        ours = cache.fingerprint("frontends/cpp/include"), cache.fingerprint("toolchain")
        key = cache.key(*ours, identity, *self.flags)
        return cache.one_time_file(key, lambda: self.side.precompile(HEADERS / "crosslane" / "prelude.h", self.flags))


def has_identifier(precompiled: bytes, name: str) -> bool:
    """Whether the header may define or use the name: its table of them is plain text."""
    return f"{name}\0".encode(errors="replace") in precompiled
