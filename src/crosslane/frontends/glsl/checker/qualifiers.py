"""A declaration's qualifiers, which the code that understands each takes, so that what is left is a mistake."""

from __future__ import annotations

from collections.abc import Iterable

from crosslane.frontends.glsl import keywords, syntax
from crosslane.frontends.glsl.checker.context import Context
from crosslane.frontends.glsl.checker.expressions import check_integer
from crosslane.frontends.glsl.layout_names import LAYOUT_NAMES
from crosslane.frontends.shading.reports import suggestion
from crosslane.frontends.shading.stages import RAY_STAGES
from crosslane.frontends.shading.tokens import Token
from crosslane.frontends.shading.types import Access, Decorations

_COHERENCE = {
    "coherent": "QueueFamily",
    "devicecoherent": "Device",
    "queuefamilycoherent": "QueueFamily",
    "workgroupcoherent": "Workgroup",
    "subgroupcoherent": "Subgroup",
    "shadercallcoherent": "ShaderCallKHR",
    "nonprivate": "NonPrivate",
}
_STAGES_OF_SCOPES = {"Workgroup": "CKTM", "ShaderCallKHR": RAY_STAGES}


class Qualifiers:
    def __init__(self, context: Context, written: syntax.Qualifiers) -> None:
        self._context = context
        self._words: dict[str, Token] = {}
        self._layout: dict[str, syntax.Setting] = {}  # in order, since a later one overrides an earlier
        self._clauses = list(written.clauses)
        for word in written.words:
            if self._words.setdefault(word.text, word) is not word:
                context.error(word, f"'{word.text}' is given twice")
        for setting in written.layout:
            self._add(setting)

    def _add(self, setting: syntax.Setting) -> None:
        at, context = setting.at, self._context
        name = at.text if at.text in LAYOUT_NAMES else at.text.lower()
        if not (known := LAYOUT_NAMES.get(name)):
            context.is_incomplete = True
            context.error(at, f"no layout qualifier is named '{at.text}'{suggestion(name, LAYOUT_NAMES)}")
        elif known.has_value != bool(setting.values):
            context.error(at, f"'{name}' {'needs a' if known.has_value else 'takes no'} value")
        else:
            context.language.require(at, f"'{name}'", known.needs)
            self._layout.pop(name, None)
            self._layout[name] = setting

    def has(self, name: str) -> bool:
        """A word or a layout qualifier, without taking it."""
        return name in self._words or name in self._layout

    def word(self, *names: str) -> Token | None:
        """The one of these that is given. They exclude each other."""
        found = [self._words.pop(name) for name in list(self._words) if name in names]
        if found[1:]:
            self._context.error(found[1], f"'{found[1].text}' cannot go with '{found[0].text}'")
        return found[0] if found else None

    def choice(self, names: Iterable[str]) -> str:
        """The last of these layout qualifiers that is given, or nothing."""
        given = [name for name in list(self._layout) if name in names and self._layout.pop(name)]
        return given[-1] if given else ""

    def flag(self, name: str) -> bool:
        return bool(self.choice([name]))

    def place_of(self, name: str) -> Token | None:
        return self._layout[name].at if name in self._layout else None

    def number(self, name: str) -> int | None:
        """0 stands in for a value with a mistake."""
        if not (setting := self._layout.pop(name, None)):
            return None
        return check_integer(self._context, setting.values[0], f"'{name}'") or 0

    def power_of_two(self, name: str) -> int | None:
        at, number = self.place_of(name), self.number(name)
        if at and number is not None and number.bit_count() != 1:
            self._context.error(at, f"'{name}' must be a power of two, not {number}")
            return 1
        return number

    def clauses(self, beginning: str) -> list[syntax.SpirvClause]:
        taken = [clause for clause in self._clauses if clause.at.text.startswith(beginning)]
        self._clauses = [clause for clause in self._clauses if clause not in taken]
        return taken

    def enumerants(self, beginning: str) -> Decorations:
        """The decorations or the modes that such clauses give."""
        if not (clauses := self.clauses(beginning)):
            return ()
        from crosslane.frontends.glsl.checker.spirv_clauses.declarations import enumerant

        return tuple(filter(None, (enumerant(self._context, clause) for clause in clauses)))

    def precision(self) -> str:
        return word.text if (word := self.word(*keywords.PRECISIONS)) else ""

    def access(self) -> Access:
        coherent = self.word(*(name for name in _COHERENCE if name != "nonprivate"))
        shared = self.word("nonprivate")
        self.word("nontemporal")
        scope = _COHERENCE[word.text] if (word := coherent or shared) else ""
        if scope in _STAGES_OF_SCOPES and not self._context.language.is_in(_STAGES_OF_SCOPES[scope]):
            scope = "QueueFamily"  # the next wider one that this stage has
        return Access(
            is_readable=not self.word("writeonly"),
            is_writable=not self.word("readonly"),
            is_volatile=bool(self.word("volatile")),
            is_restricted=bool(self.word("restrict")),
            coherence=scope,
        )

    def finish(self, what: str) -> None:
        """Several that are left mostly have one cause, such as a missing `uniform`, so only the first is reported."""
        if left := [*self._words.values(), *(each.at for each in (*self._layout.values(), *self._clauses))]:
            self._context.error(left[0], f"'{left[0].text}' does not apply to {what}")
