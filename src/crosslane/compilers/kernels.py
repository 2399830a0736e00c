"""Modules of kernels: `load`, `compile`, and what they return."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn, Unpack

from crosslane import runtime
from crosslane.abi import textures
from crosslane.abi.executable import LaunchShape
from crosslane.abi.interface import Signature, Variable
from crosslane.compilers import forks
from crosslane.compilers.executables import Loader, executable_for
from crosslane.compilers.hlsl_options import HlslOptions
from crosslane.compilers.lookup import find_kernel
from crosslane.compilers.observed import KernelCode
from crosslane.compilers.pickling import WHOLE, Makings, Pickled
from crosslane.compilers.prepared import Prepared
from crosslane.compilers.request import Request, StrPath, make_request
from crosslane.compilers.shaders import Shader, Shaders
from crosslane.compilers.translation import Unit, translate
from crosslane.errors import CompileError, Diagnostic, Error, LaunchError, Location
from crosslane.runtime import Array, Device, Function, Stream
from crosslane.runtime.geometry import Geometry, check_geometry, check_shared_memory
from crosslane.runtime.texture_launches import TextureLaunch
from crosslane.runtime.tracking import checks_everything, tracking
from crosslane.runtime.variables import Variables


class Options(HlslOptions, total=False):
    """The keywords of `load` and `compile`."""

    defines: Mapping[str, object] | None
    include_dirs: StrPath | Iterable[StrPath] | None
    std: str | int | None
    fast_math: bool
    check: bool
    constants: Mapping[str | int, object] | None
    entry: str | None
    stage: str | None


def load(
    path: StrPath, device: str | Device | None = None, *, language: str | None = None, **options: Unpack[Options]
) -> Module:
    """Compile a file. Its extension tells the language, unless `language` does."""
    return _module(os.fsdecode(path), None, language, device, options)


def compile(
    text: str | bytes,
    language: str = "cuda",
    device: str | Device | None = None,
    *,
    name: str = "<source>",
    **options: Unpack[Options],
) -> Module:
    """Compile source text, which messages call `name`."""
    if not isinstance(text, str | bytes):
        raise TypeError(f"compile takes source text, not a {type(text).__name__}; load takes a path")
    return _module(name, text, language, device, options)


def _module(
    file: str, text: str | bytes | None, language: str | None, device: str | Device | None, options: Mapping[str, Any]
) -> Module:
    if unknown := options.keys() - Options.__annotations__:
        raise TypeError(f"there is no option '{min(unknown)}'; the options are {', '.join(Options.__annotations__)}")
    options = {option: value for option, value in options.items() if value is not None}
    check = options.pop("check", checks_everything())
    constants = options.pop("constants", None)
    return module_from(Makings(make_request(file, text, language, **options), constants, check), device)


def module_from(makings: Makings, device: str | Device | None) -> Module:
    if makings.is_checked:
        from crosslane.compilers.checked import CheckedModule

        return CheckedModule(makings, runtime.device(device))
    tracking.has_loaded_code = True
    return Module(makings, runtime.device(device))


class UnknownVariableError(Error, KeyError):
    """A module has no variable of that name."""

    __str__ = Exception.__str__  # KeyError's would put the message in quotes


class Globals(Mapping[str, Array]):
    """A module's `__constant__` and `__device__` variables, by source name."""

    def __init__(self, device: Device, values: Mapping[str, bytes] | None = None) -> None:
        self._memory = Variables(device, values)
        self._named: dict[str, tuple[str, Mapping[str, Variable]]] = {}

    def declare(self, variables: Iterable[Variable]) -> Callable[[str], Array]:
        """Add those of one translation. The result finds them by symbol."""
        declared = {variable.symbol: variable for variable in variables}
        for symbol, variable in declared.items():
            if variable.name:
                self._named.setdefault(variable.name, (symbol, declared))
        return partial(self._array, declared=declared)

    def _array(self, symbol: str, declared: Mapping[str, Variable]) -> Array:
        with forks.held_off():  # it takes a lock
            return self._memory.array(symbol, declared)

    def __getitem__(self, name: str) -> Array:
        if name not in self._named:
            raise UnknownVariableError(f"no variable is named '{name}'; the module has {', '.join(self) or 'none'}")
        return self._array(*self._named[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._named)

    def __len__(self) -> int:
        return len(self._named)

    def __repr__(self) -> str:
        return f"<variables: {', '.join(self) or 'none'}>"


class Module(Pickled):
    """One source, compiled for one device. `module[name]` is a kernel, or a compute shader."""

    _kind = "Module"

    def __init__(self, makings: Makings, device: Device) -> None:
        request, constants = makings.request, makings.constants
        self.device = device
        self.globals = Globals(device, makings.values)
        self._makings, self._request = makings, request
        self._unit = makings.units[WHOLE] = makings.units.get(WHOLE) or translate(request)
        makings.memory = self.globals._memory
        self._check_runs_here(self._unit)
        self._shaders = Shaders(request, self._unit, constants) if self._unit.interface.entry_points else None
        for_shaders = {"constants": constants, "entry": request.entry, "stage": request.stage}
        if not self._shaders and (option := next(filter(for_shaders.get, for_shaders), None)):
            message = f"the option '{option}' is for shaders, not {request.language}"
            raise CompileError.at(Location(request.file), message)
        self._kernels: dict[str, Kernel | Shader] = {}
        self.globals.declare(self._unit.interface.variables)

    @property
    def kernels(self) -> list[str]:
        """The names of the kernels that need no instantiating, or of the compute shaders."""
        return self._shaders.names if self._shaders else [kernel.name for kernel in self._unit.interface.kernels]

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """Those about a shader's source. They are never printed."""
        return self._unit.located_warnings(self._request)

    def __getitem__(self, name: str) -> Kernel | Shader:
        if name not in self._kernels:
            if not isinstance(name, str):
                raise TypeError(f"a kernel's name is a str, not {name!r}")
            made = self._new_shader(self._shaders, name) if self._shaders else self._kernel(name)
            made._makings, made._asked = self._makings, name
            self._kernels.setdefault(name, made)  # another thread may have been quicker
        return self._kernels[name]

    def _kernel(self, name: str) -> Kernel:
        unit, signature = find_kernel(self._request, self._makings.units.get(name, self._unit), name)
        self._check_runs_here(unit)
        if unit is not self._unit:
            self._makings.units[name] = unit
        return self._new_kernel(unit, signature)

    def _new_kernel(self, unit: Unit, signature: Signature) -> Kernel:
        return Kernel(self._request, unit, signature, self.device, self.globals.declare(unit.interface.variables))

    def _new_shader(self, shaders: Shaders, name: str) -> Shader:
        return Shader(shaders, name, self.device)

    @property
    def _target(self) -> str:
        return self.device.target

    def _check_runs_here(self, unit: Unit) -> None:
        if (obstacle := unit.interface.needs_ptx) and self._target != "ptx":
            with self._request.reporting():
                raise obstacle.refusal()

    def __iter__(self) -> Iterator[str]:
        return iter(self.kernels)

    def __repr__(self) -> str:
        return f"<crosslane.Module {self._request.file} on {self.device.name}: {', '.join(self.kernels)}>"


class Kernel(Loader, Pickled):
    """`kernel[grid, block, shared_bytes, stream](*arguments)` launches it. The last two may be left out."""

    _kind = "Kernel"
    __iter__ = None  # or Python would iterate by subscripts

    def __init__(
        self, request: Request, unit: Unit, signature: Signature, device: Device, find_variable: Callable[[str], Array]
    ) -> None:
        self.name = signature.name
        self.signature = signature
        self.device = device
        self._request = request
        self._unit = unit
        self._find_variable = find_variable
        self._code = KernelCode(signature, unit, request, find_variable)
        self._functions: dict[LaunchShape, tuple[Function, int]] = {}  # with their static shared bytes
        self._prepared = Prepared()
        self._launches = self._prepared.launches

    def __getitem__(self, configuration: Any) -> Callable[..., None]:
        try:
            return self._launches[configuration]
        except KeyError:
            hashable = True
        except TypeError:
            hashable = False
        launch = self._prepare(configuration)
        if hashable:
            self._prepared.keep(configuration, launch, stream=configuration[3:])
        return launch

    def _configuration(self, configuration: Any) -> tuple[Geometry, Stream | None]:
        if not isinstance(configuration, tuple) or not 2 <= len(configuration) <= 4:
            self._refuse_call()
        geometry = check_geometry(self.signature, self.device.limits, *configuration[:3])
        stream = configuration[3] if len(configuration) == 4 else None
        if stream is not None and not (isinstance(stream, Stream) and stream.device is self.device):
            raise LaunchError(f"{self.name}: the stream must be None or one of {self.device.name}, not {stream!r}")
        return geometry, stream

    def _prepare(self, configuration: Any) -> Callable[..., None]:
        geometry, stream = self._configuration(configuration)

        def prepare(texture_modes: tuple[int, ...] = ()) -> Callable[..., None]:
            shape = replace(geometry.shape, texture_modes=texture_modes)
            is_one_too_many = shape not in self._functions and len(self._functions) >= textures.MAX_VARIANTS
            function, static_bytes = self._function(geometry.shape if is_one_too_many else shape)
            check_shared_memory(self.signature, self.device.limits, static_bytes, geometry.shared_bytes)
            return function.prepare(geometry, stream)

        takes_objects = any(textures.holds_objects(parameter.layout) for parameter in self.signature.parameters)
        return TextureLaunch(self.signature, self.device, prepare) if takes_objects else prepare()

    def _function(self, shape: LaunchShape) -> tuple[Function, int]:
        if shape not in self._functions:
            with self._request.reporting():
                instrumented = replace(shape, instrument=self._instrument)
                executable = executable_for(self._unit, self.signature.symbol, instrumented, self.device)
            variables = [self._find_variable(symbol) for symbol in executable.variables]
            function = self._load(executable, self.signature, variables, self._request.locate)
            function.code = self._code
            self._functions[shape] = function, executable.static_shared_bytes
        return self._functions[shape]

    def __call__(self, *arguments: object) -> NoReturn:
        self._refuse_call()

    def _refuse_call(self) -> NoReturn:
        raise LaunchError(
            f"{self.name}: launch it as kernel[grid, block](...) or kernel[grid, block, shared_bytes](...)"
        )

    def __repr__(self) -> str:
        parameters = ", ".join(parameter.name for parameter in self.signature.parameters)
        return f"<crosslane.Kernel {self.name}({parameters}) on {self.device.name}>"
