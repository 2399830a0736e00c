"""The suite, on every device that is present."""

import functools

import pytest

import crosslane as xl
from crosslane.tools import conform


@functools.cache
def runner_for(name):
    return conform.Runner(xl.device(name))


@pytest.mark.parametrize("case", conform.all_cases(), ids=lambda case: case.name)
@pytest.mark.parametrize("device", [device.name for device in xl.devices()])
def test_conformance(device, case):
    outcome = runner_for(device).run(case)
    if outcome.verdict is conform.Verdict.SKIPPED:
        pytest.skip(outcome.reasons[0])
    assert outcome.verdict is conform.Verdict.PASSED, "\n".join(outcome.reasons)
