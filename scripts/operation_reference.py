"""Print docs/operations.md, from the operations' declarations."""

import inspect
import itertools
import re
import sys

import crosslane.dialects  # noqa: F401  (declares the operations)
from crosslane.core import typing_rules
from crosslane.core.ir import OPERATIONS, REQUIRED, Operation
from crosslane.dialects.arith import Computation

EFFECTS = {
    "pure": "it may be moved, repeated, speculated or dropped",
    "reads": "it reads memory",
    "writes": "it changes memory, or anything else that can be observed",
    "convergent": "its meaning depends on which threads reach it together",
    "terminator": "it ends its region",
    "commutative": "its two operands may be swapped",
    "top_only": "no machine has it, so it is gone before code is emitted",
}
HEAD = """# Operations

Every operation of the IR. `make operations` generates this page from their declarations. In the
[text form](architecture.md#the-ir) a name starts with `xl.`, and [other packages can add more](extending.md).
"""


def table(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return "".join(f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |\n" for line in lines)


def one_line(text):
    return re.sub(r"\s+", " ", re.sub(r"\n\s*(?=- )", "<br>", text.strip()))


def meaning(kind):
    """Its own words, and then those of the families that it belongs to."""
    families = [base for base in kind.__mro__ if issubclass(base, Operation) and base not in (Operation, Computation)]
    return " ".join(one_line(text) for base in families if (text := vars(base).get("__doc__")))


def attribute(declared):
    choices = " or ".join(f"`{choice}`" for choice in declared.choices)
    default = "" if declared.default is REQUIRED else f" = `{declared.default!r}`"
    demand = f" ({declared.must_be.wording})" if declared.must_be else ""
    return f"`{declared.name}`: {choices or declared.kind.__name__}{default}{demand}"


def row(kind):
    traits = [name for name in EFFECTS if getattr(kind, name)] + ["regions"] * bool(kind.region_count)
    attributes = "<br>".join(map(attribute, kind.declared.values()))
    return f"`{kind.name}`", f"`{kind.typing.text}`", attributes, ", ".join(traits), meaning(kind)


def page():
    traits = [*EFFECTS.items(), ("regions", "it holds other operations")]
    parts = [HEAD, f"## Types\n\n{typing_rules.__doc__}", f"## Traits\n\n{table(('trait', 'meaning'), traits)}"]
    kinds = sorted(OPERATIONS.values(), key=lambda kind: kind.name.partition(".")[0])
    for dialect, members in itertools.groupby(kinds, lambda kind: kind.name.partition(".")[0]):
        members = list(members)
        about = inspect.getdoc(sys.modules[members[0].__module__]) + "\n\n" if dialect != "module" else ""
        heads = ("operation", "types", "attributes", "traits", "meaning")
        parts.append(f"## {dialect}\n\n{about}{table(heads, map(row, members))}")
    return "\n".join(parts)


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
