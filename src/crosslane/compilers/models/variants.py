"""Finding the variant for a run: in memory, then in the cache, and else by translating with that run as the example."""

from __future__ import annotations

import gc
import json
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crosslane.abi.encoding import decode
from crosslane.compilers import forks
from crosslane.compilers.models import builds, progress
from crosslane.compilers.models.domains import Domain, domain_of, name_of_values
from crosslane.compilers.models.origins import MODELS, Origin
from crosslane.compilers.translation import rename_files
from crosslane.errors import InternalError
from crosslane.frontends.tensors.source import Example, ExampleNeeded, ValueNeeded
from crosslane.runtime import Device
from crosslane.runtime.arrays import to_numpy
from crosslane.runtime.models.programs import Binding, Program
from crosslane.runtime.models.recent import Recent
from crosslane.runtime.models.runners import Input
from crosslane.toolchain import cache

_RECENT_SHAPES = 1024
_RECENT_VALUES = 128
_MOST_VARIANTS = 128  # for the same values


@dataclass
class _Variant:
    """It gives the outputs, or else the value that is `asked` for next. With no domain, that is an input's."""

    asked: str | None
    domain: Domain | None
    is_likeliest: bool = False
    program: Program | None = None

    def serves(self, example: Example | None) -> bool:
        if example is None:
            return self.is_likeliest
        return self.domain.sizes_for(example.shapes) is not None if self.domain else self.asked in example.shapes


class _Choice(NamedTuple):
    asked: str | None
    binding: Binding | None


class Variants:
    """The likeliest is compiled at once, if there is one."""

    def __init__(self, origin: Origin, device: Device) -> None:
        self._origin, self._device = origin, device
        self._key = origin.key and cache.key(origin.key, device.target, device.identity)
        self._lock = threading.RLock()
        self._choices: Recent[object, _Choice] = Recent(_RECENT_SHAPES)
        self._variants: Recent[str, list[_Variant]] = Recent(_RECENT_VALUES)
        self._find("", None)

    def bind(self, inputs: Mapping[str, Input], run: Callable[[Binding], list[NDArray[Any]]]) -> Binding:
        """`run` is called for the values that decide which variant it is."""
        shapes = tuple((name, array.shape) for name, array in inputs.items())
        values: dict[str, NDArray[Any]] = {}
        named = ""
        while True:
            asked, binding = self._choices.get((named, shapes)) or self._choices.put(
                (named, shapes), self._choose(named, Example(dict(shapes), dict(values)))
            )
            if asked is None:
                assert binding
                return binding
            values[asked] = run(binding)[0] if binding else np.array(to_numpy(inputs[asked]))
            named = name_of_values(values)

    @forks.held_off()  # sizes are parsed under a lock
    def _choose(self, named: str, example: Example) -> _Choice:
        ready = (one for one in self._variants.get(named) or () if one.program and one.serves(example))
        variant = next(ready, None) or self._find(named, example)
        if not variant.serves(example) or variant.asked in example.values:
            raise InternalError(f"a bug in crosslane: {self._origin.file} was translated for other inputs than these")
        known = variant.domain.sizes_for(example.shapes) if variant.domain else None
        return _Choice(variant.asked, Binding(variant.program, known or {}) if variant.program else None)

    def _find(self, named: str, example: Example | None) -> _Variant:
        with forks.held_off(), self._lock, self._origin.reporting():
            known = self._variants.get(named) or []
            for variant in (*known, *self._stored(named)):
                if variant.serves(example) and self._is_loaded(named, variant):
                    break
            else:
                variant = self._compile(named, example)
                self._store(named, variant)
            if self._origin.release():
                gc.collect()  # the IR is a cycle, which holds the front end's copy of the weights
            self._variants.put(named, [variant, *(one for one in known if one is not variant)][:_MOST_VARIANTS])
            return variant

    def _compile(self, named: str, example: Example | None) -> _Variant:
        origin, asked = self._origin, None
        try:
            with progress.stage(origin.file, "translating"):
                module = origin.source().translate(example)
        except ExampleNeeded:
            return _Variant(None, None, is_likeliest=True)  # which serves no run
        except ValueNeeded as need:
            if need.module is None:
                return _Variant(need.name, None, example is None)
            asked, module = need.name, need.module
        variant = _Variant(asked, domain_of(module), example is None)
        rename_files(module, origin.portable)
        variant.program = builds.build(module, self._device, origin.file, self._key_of(named, variant))
        return variant

    def _is_loaded(self, named: str, variant: _Variant) -> bool:
        if variant.domain and not variant.program and (key := self._key_of(named, variant)):
            variant.program = builds.restore(key, self._device, self._origin.file)
        return bool(variant.program or not variant.domain)

    def _key_of(self, named: str, variant: _Variant) -> str | None:
        return self._key and cache.key(self._key, named, json.dumps([variant.asked, variant.domain]))

    def _stored(self, named: str) -> list[_Variant]:
        listing = self._key and MODELS.get(cache.key(self._key, named))
        rows = decode(json.loads(listing)) if listing else ()
        return [_Variant(asked, domain and Domain(*domain), is_likeliest) for asked, domain, is_likeliest in rows]

    def _store(self, named: str, variant: _Variant) -> None:
        """Of two processes that do this at once, one may lose its entry, which is then only a miss."""
        if self._key:
            rows = dict.fromkeys((one.asked, one.domain, one.is_likeliest) for one in (variant, *self._stored(named)))
            MODELS.put(cache.key(self._key, named), json.dumps([*rows][:_MOST_VARIANTS]).encode())
