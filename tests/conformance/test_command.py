"""`crosslane conform`: its report, and that a wrong device fails it."""

import dataclasses
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import crosslane as xl
from crosslane import registry
from crosslane.cli import main
from crosslane.core.parser import parse_module
from crosslane.core.printer import print_module
from crosslane.dialects import gpu
from crosslane.runtime.cpu import CpuDevice
from crosslane.tools import conform
from crosslane.tools.conform.comparing import Expected, differs

WRONG_SHUFFLE = (
    r"warps.cu:(\d+): __shfl_up_sync\(ALL, a, 1\) is wrong in 64 of 64 threads\n"
    r" +thread 0, a = (\d+).*: got (\d+).*, expected (\d+)"
)


def compile_wrongly(module, symbol, shape, machine):
    module = parse_module(print_module(module))
    for shuffle in module.walk(gpu.Shuffle):
        shuffle.attributes["mode"] = {"up": "down"}.get(shuffle.attributes["mode"], shuffle.attributes["mode"])
    return registry.targets["cpu"](module, symbol, shape, machine)


class WrongDevice(CpuDevice):
    """It shuffles down when it should shuffle up, promises nothing, and breaks on some kernels."""

    kind = target = identity = "wrong"
    promises = frozenset()

    def load(self, executable, signature, variables, locate):
        if signature.name == "separate_masks":
            raise RuntimeError(f"cannot open {Path.home() / 'secret'}")
        if signature.name == "in_step":
            raise KeyboardInterrupt
        return super().load(executable, signature, variables, locate)


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.setitem(registry.targets._entries, "wrong", compile_wrongly)
    monkeypatch.setitem(registry.devices._entries, "wrong", lambda: [WrongDevice()])
    monkeypatch.setenv("HOME", "/home/someone")

    def run(*words):
        try:
            status = main(["conform", *words])
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


def test_a_report_of_success(run):
    status, report, errors = run("warps/absent-lanes", "volatile-order")
    assert (status, errors) == (0, "")
    assert f"crosslane {xl.__version__}" in report and xl.device("cpu").description in report
    assert re.search(r"\nwarps +2 passed\n\n2 passed on cpu\n$", report)


def test_a_wrong_device_fails(run):
    names = ["shuffles", "separate-masks", "independent", "two-arms"]
    status, report, errors = run("--device", "wrong", *(f"warps/{name}" for name in names))
    assert (status, errors) == (1, "crosslane: error: wrong failed 2 of 4 cases\n")
    assert "1 passed, 2 failed, 1 skipped on wrong" in report
    assert "SKIPPED warps/two-arms: wrong does not promise that" in report
    assert "RuntimeError: cannot open ~/secret" in report
    assert "crosslane conform --device wrong warps/shuffles" in report

    line, a, got, expected = map(int, re.search(WRONG_SHUFFLE, report).groups())
    (case,) = conform.select(["warps/shuffles"])
    assert "__shfl_up_sync(ALL, a, 1)" in case.kernels[0].source.path.read_text().splitlines()[line - 1]
    assert a == expected != got
    assert set(re.findall(r"warps.cu:\d+: (\w+)", report)) == {"__shfl_up_sync", "__shfl_up"}


def test_an_interrupt_names_the_case(run):
    status, report, _ = run("--device", "wrong", "warps/in-step", "warps/two-arms")
    assert status == 130 and "interrupted in warps/in-step, with 2 cases unfinished" in report


def test_progress_is_shown_on_a_terminal(run, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    status, report, progress = run("services/lines")
    assert status == 0 and "services/lines" in progress and "odd" not in report


def test_listing_and_bad_names(run):
    status, listing, _ = run("--list", "--device", "absent")
    assert status == 0 and len(listing.splitlines()) == len(conform.all_cases())
    status, _, errors = run("wraps")
    assert status == 2 and "no case, group or rule is named 'wraps'" in errors
    status, report, errors = run("--device", "absent")
    assert (status, report) == (1, "") and "there is no device 'absent'" in errors


def test_a_table_notices_rows_that_are_missing_or_astray():
    (case,) = conform.select(["warps/absent-lanes"])

    def check(kernel):
        kernel.table({"__shfl_xor(a, 1)": 0, "never": 1}, a=np.ones(42, np.int32))

    outcome = conform.Runner(xl.device("cpu")).run(dataclasses.replace(case, check=check))
    unexpected, partial, missing = outcome.reasons
    assert "__shfl_down_sync(ALL, a, 4) was stored by a thread that should not be there" in unexpected
    assert "21 of 42 threads\n  thread 0, a = 1: got nothing, expected a value" in partial
    assert missing == "no thread stored never"


@pytest.mark.parametrize(
    ("got", "wanted", "slack", "is_wrong"),
    [
        (np.nan, np.nan, {}, False),
        (np.nan, 1, {"ulps": 9, "absolute": 9}, True),
        (np.inf, np.nan, {"ulps": 2**30}, True),
        (-0.0, 0.0, {"ulps": 1}, True),
        (1 + 2**-30, 1, {}, True),
        (1 + 2**-22, 1, {"ulps": 2}, False),
        (1 + 2**-22, 1, {"ulps": 1}, True),
        (float(np.finfo(np.float32).max), np.inf, {"ulps": 1}, True),
        (-1e-7, 1e-7, {"absolute": 1e-6}, False),
        (2, 1, {"judged": False}, False),
    ],
)
def test_how_floats_compare(got, wanted, slack, is_wrong):
    wanted = np.array([wanted], np.float32)
    with np.errstate(all="ignore"):
        assert differs(np.array([got], np.float64), wanted, Expected(wanted, **slack)) == is_wrong
