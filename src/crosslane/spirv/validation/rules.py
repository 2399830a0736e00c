"""How a family of rules says which instructions each of its rules is for."""

from collections.abc import Callable

from .program import Node, Program

Rule = Callable[[Node, Program], None]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def opcodes(text: str) -> frozenset[str]:
    """Instruction names, written without their "Op"."""
    return frozenset("Op" + name for name in text.split())


class Rules:
    def __init__(self, *families: "Rules") -> None:
        self.by_opcode: dict[str, list[Rule]] = {}
        for family in families:
            for name, rules in family.by_opcode.items():
                self.by_opcode.setdefault(name, []).extend(rules)

    def on(self, names: str) -> Callable[[Rule], Rule]:
        def add(rule: Rule) -> Rule:
            for name in opcodes(names):
                self.by_opcode.setdefault(name, []).append(rule)
            return rule

        return add

    def check(self, program: Program) -> None:
        for node in program.nodes:
            for rule in self.by_opcode.get(node.name, ()):
                rule(node, program)
