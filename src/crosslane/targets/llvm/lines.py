"""Debug metadata that maps machine code to source lines, and says nothing else."""

from __future__ import annotations

from crosslane.errors import Location
from crosslane.targets.llvm.spelling import quoted


class LineTable:
    def __init__(self) -> None:
        self._nodes = [
            '!{i32 2, !"Debug Info Version", i32 3}',
            '!DIFile(filename: "kernel", directory: "")',
            "distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)",
        ]
        self._known: dict[str, str] = {}
        self.function = ""

    def start_function(self) -> None:
        self.function = self._add(
            "distinct !DISubprogram(type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !2)"
        )

    def at(self, location: Location) -> str:
        """What to append to an instruction of the current function."""
        file = self._shared(f'!DIFile(filename: {quoted(location.file)}, directory: "")')
        scope = self._shared(f"!DILexicalBlockFile(scope: {self.function}, file: {file}, discriminator: 0)")
        return ", !dbg " + self._shared(f"!DILocation(line: {location.line % 2**32}, scope: {scope})")

    def _shared(self, node: str) -> str:
        if node not in self._known:
            self._known[node] = self._add(node)
        return self._known[node]

    def _add(self, node: str) -> str:
        self._nodes.append(node)
        return f"!{len(self._nodes) - 1}"

    def lines(self) -> list[str]:
        return [
            "!llvm.module.flags = !{!0}",
            "!llvm.dbg.cu = !{!2}",
            *(f"!{n} = {node}" for n, node in enumerate(self._nodes)),
        ]


class NoLineTable(LineTable):
    """For code in which nothing looks up a line."""

    def at(self, location: Location) -> str:
        return ""
