"""What a generated file offers to the program that embeds it: its types, its variables and its launch functions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from crosslane.abi.interface import Parameter, Signature, Variable
from crosslane.abi.layout import ArrayOf, Field, Layout, Pointer, Scalar, Struct
from crosslane.core.ir import Module
from crosslane.dialects.interface import interface_of
from crosslane.targets.cpp.names import Scope, identifier
from crosslane.targets.cpp.records import Records
from crosslane.targets.cpp.spelling import comment, indented, listed

_MAX_THREADS = 1024
_GEOMETRY = {"grid": "crosslane::Dim3", "block": "crosslane::Dim3", "shared_bytes": "std::size_t"}


@dataclass(frozen=True)
class LaunchFunction:
    signature: Signature
    name: str  # overloads share it, if their types differ
    unique_name: str
    geometry: tuple[str, ...]  # the names of the parameters that come first
    parameters: tuple[Parameter, ...]  # the kernel's, under their names here
    types: tuple[str, ...]  # of those

    @property
    def max_threads(self) -> int:
        return min(self.signature.max_threads or _MAX_THREADS, _MAX_THREADS)

    def head(self, ending: str) -> list[str]:
        names = [*self.geometry, *(parameter.name for parameter in self.parameters)]
        parameters = map(" ".join, zip([*_GEOMETRY.values(), *self.types], names, strict=True))
        return listed(f"crosslane::Status {self.name}(", parameters, f"){ending}")


class Declarations:
    def __init__(self, module: Module, symbols: Sequence[str], namespace: str) -> None:
        interface = interface_of(module)
        by_symbol = {signature.symbol: signature for signature in interface.kernels}
        signatures = [by_symbol[symbol] for symbol in symbols]
        self.namespace = "::".join(identifier(part, "kernels") for part in namespace.split("::"))
        self.variables = interface.variables
        self._scope, self._unique = Scope(), Scope()
        # Kernels have the first choice of names.
        names = {name: self._scope.claim(name, "kernel") for name in dict.fromkeys(s.name for s in signatures)}
        self.variables_type, self.accessor = self._scope.claim("Variables", ""), self._scope.claim("variables", "")
        self._members = Scope([self.variables_type])
        named_first = sorted(self.variables, key=lambda variable: not variable.name)
        self.members = {v.symbol: self._members.claim(v.name, "unnamed") for v in named_first}
        self._records = Records(self._scope, self.namespace)
        for layout in [p.layout for s in signatures for p in s.parameters] + [v.layout for v in self.named_variables]:
            self._records.alignment(layout)  # defines the structs, which pointers can then name
        self.functions: dict[str, LaunchFunction] = {}
        for signature in signatures:
            self.functions[signature.symbol] = self._function(signature, names[signature.name])

    @property
    def named_variables(self) -> list[Variable]:
        return [variable for variable in self.variables if variable.name]

    def _function(self, signature: Signature, name: str) -> LaunchFunction:
        scope = Scope()
        parameters = tuple(Parameter(scope.claim(p.name, "unnamed"), p.layout, p.offset) for p in signature.parameters)
        geometry = tuple(scope.claim(word, "") for word in _GEOMETRY)
        types = tuple(self._parameter_type(parameter.layout, scope) for parameter in parameters)
        if any((other.name, other.types) == (name, types) for other in self.functions.values()):
            name = self._scope.claim(name, "")
        return LaunchFunction(signature, name, self._unique.claim(name, ""), geometry, parameters, types)

    def _parameter_type(self, layout: Layout, scope: Scope) -> str:
        if isinstance(layout, ArrayOf):
            layout = Struct("Array", (Field("elements", 0, layout),), layout.size)
        type = self._records.declarator(layout, "", scope)
        return type if isinstance(layout, Scalar | Pointer) else f"const {type}&"

    def lines(self) -> list[str]:
        lines = []
        if self.named_variables:
            members = [
                f"alignas({max(v.alignment, self._records.alignment(v.layout))}) "
                f"{self._records.declarator(v.layout, self.members[v.symbol], self._members)};"
                for v in self.named_variables
            ]
            lines += ["// The __device__ and __constant__ variables. Read and write them between launches."]
            lines += [f"struct {self.variables_type} {{", *indented(members), "};"]
            lines += [f"{self.variables_type}& {self.accessor}();", ""]
        for function in self.functions.values():
            if function.name != function.signature.name:
                lines.append(comment(function.signature.name))
            lines += [*map(comment, _opaque_pointers(function)), *function.head(";"), ""]
        return self._records.lines + lines


def _opaque_pointers(function: LaunchFunction) -> list[str]:
    return [
        f"{parameter.name} points at {pointee.name or 'a struct'}" + f", of {pointee.size} bytes" * bool(pointee.size)
        for parameter, type in zip(function.parameters, function.types, strict=True)
        if isinstance(parameter.layout, Pointer) and isinstance(pointee := parameter.layout.pointee, Struct)
        if type.endswith("void*")
    ]
