import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from rig import DEVICE, DRIVER, IS_CUDA, MODULE, SOURCE, increment, ints, logged, named, peek, settle

import crosslane as xl


def test_argument_bytes_are_the_same_by_the_quick_way_and_by_the_general_one():
    vectors = DEVICE.zeros(8)
    launch = MODULE["numbers"][(3, 2), (4, 1, 2)]
    with logged() as calls:
        for step in range(3):
            launch(True, -2 - step, 0.1, np.uint16(65535), 3, vectors, -(2**40))
    for step, call in enumerate(named(calls, "Launch")):
        values = zip("?bdHfQq", (True, -2 - step, 0.1, 65535, 3, vectors.address, -(2**40)), strict=True)
        assert call["parameters"] == [struct.pack(code, value).hex() for code, value in values]
        assert (call["grid"], call["block"], call["shared"]) == ([3, 2, 1], [4, 1, 2], 0)
    assert step == 2


@pytest.mark.parametrize(
    ("index", "value", "words"),
    [
        (0, 2, "'a': 2 does not fit"),
        (1, 128, "'b': 128 does not fit"),
        (1, 1.0, "'b': wants an integer"),
        (4, 1e39, "'e': .* does not fit"),
        (5, DEVICE.zeros(8, np.int32), "'f': wants an array of dtype float32"),
        (5, xl.device(f"{DEVICE.kind}:1").zeros(8), "'f': it is on .*:1"),
        (5, np.zeros(16, np.float32)[::2], "'f': .* not C-contiguous"),
        (5, 4096, "'f': wants an array"),
    ],
    ids=range(8),
)
def test_a_wrong_argument_is_refused_after_right_ones_too(index, value, words):
    launch, arguments = MODULE["numbers"][1, 1], [1, 1, 1.0, 1, 1.0, DEVICE.zeros(8), 1]
    for first in (True, 1):
        launch(first, *arguments[1:])
    with logged() as calls:
        with pytest.raises(xl.LaunchError, match="takes 7 arguments"):
            launch(*arguments[:2])
        arguments[index] = value
        with pytest.raises(xl.LaunchError, match=words):
            launch(*arguments)
    assert not named(calls, "Launch")


def test_a_launch_on_device_arrays_is_queued_and_calls_nothing_else():
    settle()
    source, target = DEVICE.array(ints(1, 2, 3, 4)), DEVICE.array(ints(0, 0, 0, 0))
    increment(source, target)
    with logged() as calls:
        increment(target, target)
    assert [call["call"] for call in calls] == (
        ["cuCtxPushCurrent", "cuLaunchKernel", "cuCtxPopCurrent"]
        if IS_CUDA
        else ["hipGetDevice", "hipModuleLaunchKernel"]
    )
    assert peek(target.address, 4).tolist() == [0, 0, 0, 0]
    assert target.numpy().tolist() == [3, 4, 5, 6]


def test_host_arrays_go_in_and_only_written_ones_come_back():
    source, target = ints(1, 2, 3, 4), ints(*[9] * 6)
    source.flags.writeable = False
    increment(source, target)
    with logged() as calls:
        increment(source, target[1:], DEVICE.stream())
    assert target.tolist() == [2, 2, 3, 4, 5, 9]
    assert [call["arguments"][0] for call in named(calls, "DtoH")] == [target[1:].ctypes.data]
    assert not named(calls, "Malloc", "MemAlloc")
    on_cpu = xl.device("cpu").zeros(4, np.int32)
    increment(DEVICE.array(source), on_cpu)
    assert on_cpu.numpy().tolist() == [2, 3, 4, 5]


def test_overlapping_views_alias():
    values = ints(0, 1, 2, 3)
    MODULE["chain"][1, 1](values[2:], values[2:3].view(), values[:3])
    assert values.tolist() == [5, 1, 5, 3]


def test_pointers_within_a_struct_are_staged():
    values, result = ints(40, 0), DEVICE.zeros(1, np.int32)
    MODULE["indirect"][1, 1]({"tag": 2, "from": values, "to": (values[:0], values[1:])})
    MODULE["indirect"][1, 1]((3, values, (None, result)))
    assert (values.tolist(), result.numpy().tolist()) == ([40, 42], [43])


def test_variables_are_initialised_and_kept():
    result = ints(0)
    MODULE["biased"][1, 1, 0, DEVICE.stream()](result)
    assert (result[0], MODULE.globals["bias"].numpy()) == (7, 8)
    MODULE.globals["bias"].copy_from(20)
    MODULE["biased"][1, 1](result)
    assert result[0] == 20


def test_shared_memory_up_to_the_cards_limit():
    most = {"cuda": 227 << 10, "hip": 64 << 10}[DEVICE.kind] - 1024
    with logged() as calls:
        MODULE["tiled"][1, 1, most](ints(0))
    assert [(call["shared"], call["result"]) for call in named(calls, "Launch")] == [(most, 0)]
    with pytest.raises(xl.LaunchError, match="past the limit"):
        MODULE["tiled"][1, 1, most + 1]


def test_a_barrier_for_the_grid_makes_the_launch_cooperative():
    with logged() as calls:
        MODULE["together"][3, 32]()
        DEVICE.synchronize()
    assert len(named(calls, "LaunchCooperativeKernel")) == 1
    with pytest.raises(xl.LaunchError, match="at most 64 such blocks"):
        MODULE["together"][65, 32]


@pytest.mark.skipif(IS_CUDA, reason="a limit of AMD's")
def test_a_grid_past_32_bits_of_threads():
    with pytest.raises(xl.LaunchError, match="4294967296 threads along x"):
        MODULE["increment"][2**30, 4]


def test_output_comes_at_each_kind_of_wait(capsys):
    say, target, stream, other, event = (
        MODULE["say"],
        DEVICE.array(ints(0)),
        DEVICE.stream(),
        DEVICE.stream(),
        DEVICE.event(),
    )
    waits = [
        DEVICE.synchronize,
        stream.synchronize,
        target.numpy,
        lambda: (event.record(stream), event.synchronize()),
        lambda: (event.record(stream), other.wait(event), other.synchronize()),
        lambda: increment(ints(0, 0, 0, 0), ints(0, 0, 0, 0)),
    ]
    for number, wait in enumerate(waits):
        say[1, 1, 0, stream](number, target)
        say[1, 1, 0, stream](9, target)
        assert capsys.readouterr().out == ""
        wait()
        assert capsys.readouterr().out == f"said {number}\nsaid 9\n"
    say[1, 1](1, None)
    assert capsys.readouterr().out == "said 1\n"


def test_a_failed_assertion_is_raised_once_and_spares_the_device(capsys):
    result = ints(0)
    with pytest.raises(xl.LaunchError, match=rf"{SOURCE}:22.*number >= 0.*kernel 'say'"):
        MODULE["say"][1, 1](-1, result)
    assert (result[0], capsys.readouterr().out) == (-1, "said -1\n")
    MODULE["say"][1, 1, 0, DEVICE.stream()](-2, DEVICE.array(result))
    with pytest.raises(xl.LaunchError, match="number >= 0"):
        DEVICE.synchronize()
    DEVICE.synchronize()


def test_threads_launch_at_once_and_each_gets_its_own_failure():
    def work(number):
        values, failures = DEVICE.array(ints(*[number] * 4)), 0
        for _ in range(20):
            increment(values, values)
            try:
                MODULE["say"][1, 1](-(number % 2), ints(0))
            except xl.LaunchError:
                failures += 1
        return int(values.numpy()[0]), failures

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [(20, 0), (21, 20), (22, 0), (23, 20)]


def test_the_drivers_refusals():
    launch = MODULE["numbers"][2, 1]
    name = b"cuLaunchKernel" if IS_CUDA else b"hipModuleLaunchKernel"
    for result, error in [(701, xl.LaunchError), (1, xl.DeviceError)]:
        DRIVER.stand_in_fail(name, result, 0)
        with pytest.raises(error, match=name.decode()):
            launch(1, 1, 1, 1, 1, None, 1)
    launch(1, 1, 1, 1, 1, None, 1)
    DRIVER.stand_in_fail(b"cuModuleLoadDataEx" if IS_CUDA else b"hipModuleLoadData", 200, 0)
    with pytest.raises(xl.DeviceError, match="cannot load kernel 'numbers'"):
        xl.load(SOURCE)["numbers"][1, 1]


@pytest.mark.skipif(not IS_CUDA, reason="only NVIDIA's driver compiles")
def test_the_drivers_log_is_in_the_error():
    with (
        DEVICE.context as card,
        pytest.raises(xl.DeviceError, match=r"(?s)UNSUPPORTED_PTX_VERSION.*Unsupported \.version"),
    ):
        card.load(b".version 9.0\n.target sm_75\n.address_size 64\n")
