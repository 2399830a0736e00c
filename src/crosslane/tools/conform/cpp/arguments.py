"""Arguments and the module's variables."""

from typing import Any

import numpy as np

from crosslane.tools.conform.cases import Group
from crosslane.tools.conform.launching import Launcher

group = Group(__file__)
source = group.source("arguments.cu")


@group.case("arguments", source("scalars", 3))
def scalars(kernel: Launcher) -> None:
    integers = {"c": -7, "s": -30000, "b": True, "l": -(2**62) - 1, "u": 250, "e": 200, "n": 2**32 - 2}
    values = {**integers, "d": 0.1, "f": 2.5, "h": -0.75}
    given: dict[str, Any] = {name: values[name] for name in "cdsblufehn"}
    kernel.table({**given, "nothing == nullptr": 1}, **given, nothing=None)


@group.case("arguments qualifiers vectors", source("aggregates"))
def aggregates(kernel: Launcher) -> None:
    i, words = kernel.index, kernel.random.integers(0, 2**31, 500)
    mixed = (-3, 1e100, (10, 200, 3000), (True, kernel.device.array(i * i, np.int32)))
    expected = {
        "odd.bytes[i % 3]": i % 3 + 1,
        "gap": 9,
        "four.x + 2 * four.w": 9.0,
        "three.z": -6,
        "mixed.tag": -3,
        "mixed.real": 1e100,
        "mixed.inner.flag": 1,
        "mixed.inner.where[i]": i * i,
        "mixed.row[0] + mixed.row[1] + mixed.row[2]": 3210 + i,
        "word(large, 499 - 7 * i)": words[499 - 7 * i],
    }
    kernel.table(expected, odd=((1, 2, 3),), mixed=mixed, gap=9, four=(1, 2, 3, 4), three=(4, 5, -6), large=(words,))


@group.case("variables templates qualifiers", source("variables", 40), source("scaling::apply<scaling::Twice, 1 + 2>"))
def variables(kernel: Launcher, instance: Launcher) -> None:
    i, named = kernel.index, kernel.module.globals
    named["pairs"].copy_from(np.array([(2, 0), (-3, 1.5)], named["pairs"].dtype))
    named["counter"].copy_from(np.int32(1000))
    named["managed"].copy_from(np.int32(50))
    expected = {
        "weights[i % 4]": np.array([3, 5, 7, 11])[i % 4],
        "pairs[i % 2].low * pairs[1].high": np.where(i % 2, -4.5, 3),
        "initialised[i % 3]": np.array([0.5, -2, 0])[i % 3],
        "*pointed": -2.0,
        "managed": 50,
        "hidden[i % 3] + size_t(hidden) % 64": 6 + i % 3,
    }
    kernel.table(expected)
    kernel.table(expected)
    kernel.expect("a variable after two launches", named["counter"].numpy(), 1080)
    instance.table({"F()(i) + weights[N] + counter": 2 * instance.index + 11 + 1080})
