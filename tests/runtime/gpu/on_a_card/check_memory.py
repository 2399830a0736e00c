import ctypes
import gc
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from rig import DEVICE, DRIVER, IS_CUDA, SOURCE, increment, ints, logged, named, peek, settle

import crosslane as xl

PADDED = np.dtype([("a", "u1"), ("b", "f8")], align=True)
SECOND = xl.device(f"{DEVICE.kind}:1")


@pytest.mark.parametrize("dtype", [np.bool_, np.float16, ml_dtypes.bfloat16, np.complex64, PADDED], ids=range(5))
@pytest.mark.parametrize("shape", [(), (0,), (2, 3)], ids=str)
def test_values_go_in_and_out(dtype, shape):
    values = np.ones(shape, dtype)
    array = DEVICE.array(values)
    assert (array.shape, array.dtype, array.address % 256) == (shape, dtype, 0)
    for copy in (array, DEVICE.array(array), SECOND.array(array), xl.device("cpu").array(array)):
        assert (copy.numpy().dtype, copy.numpy().shape, copy.numpy().tolist()) == (dtype, shape, values.tolist())
    assert not any(DEVICE.zeros(shape, dtype).numpy().tobytes())


def test_copies_convert_and_keep_every_byte():
    array = DEVICE.empty((2, 2))
    array.copy_from(np.arange(4.0, dtype=np.float32).reshape(2, 2).T)
    assert array.numpy().tolist() == [[0, 2], [1, 3]]
    array.copy_from(DEVICE.array(np.arange(4.0)))
    assert array.numpy().tolist() == [[0, 1], [2, 3]]
    record = DEVICE.empty((), PADDED)
    record.copy_from(np.arange(16, dtype=np.uint8))
    assert record.numpy().tobytes() == bytes(range(16))
    assert DEVICE.allocate((1,), PADDED, True, 4096).address % 4096 == 0


def test_numpy_gets_a_copy_that_cannot_be_taken_for_a_view():
    array = DEVICE.array(ints(1, 2))
    assert np.asarray(array).tolist() == np.from_dlpack(array, device="cpu").tolist() == [1, 2]
    assert (np.asarray(array).flags.writeable, np.array(array).flags.writeable) == (False, True)
    with pytest.raises(ValueError, match="cannot view"):
        np.asarray(array, copy=False)
    with pytest.raises(ValueError, match="host's memory"):
        DEVICE.from_dlpack(ints(1))
    with pytest.raises(xl.LaunchError, match="another device's memory"):
        xl.load(SOURCE, "cpu")["increment"][1, 1](array, array)


def test_memory_and_code_outlive_the_work_that_uses_them():
    settle()
    source, target = DEVICE.array(ints(1, 2, 3, 4)), DEVICE.empty(4, np.int32)
    address, stream = source.address, DEVICE.stream()
    with logged() as calls:
        xl.load(SOURCE)["increment"][1, 4, 0, stream](source, target)
        del source, stream
        gc.collect()
        assert target.numpy().tolist() == [2, 3, 4, 5]
    assert peek(address) is None
    assert len(named(calls, "ModuleUnload")) == len(named(calls, "StreamDestroy")) == 1


def test_out_of_memory_comes_only_after_all_else_has_been_freed():
    for size in (2**33, 2**70):
        with pytest.raises(xl.DeviceError, match="out of memory"):
            DEVICE.empty(size, np.uint8)
    for _ in range(3):
        cycle = [DEVICE.empty(3 << 30, np.uint8)]
        cycle.append(cycle)
        del cycle
    gc.collect()


def test_an_event_orders_two_streams():
    first, second, start, done = DEVICE.stream(), DEVICE.stream(), DEVICE.event(), DEVICE.event()
    values, result = DEVICE.zeros(4, np.int32), ints(0, 0, 0, 0)
    start.record(first)
    with pytest.raises(xl.DeviceError, match="recorded"):
        done.seconds_since(start)
    increment(values, values, first)
    done.record(first)
    second.wait(done)
    increment(values, result, second)
    assert result.tolist() == [2, 2, 2, 2]
    done.record()
    assert done.seconds_since(start) > 0
    with pytest.raises(xl.DeviceError, match="cannot be recorded"):
        done.record(SECOND.stream())
    with pytest.raises(xl.DeviceError, match="another kind"):
        first.wait(xl.device("cpu").event())


def test_a_second_card_on_any_thread_leaves_the_current_one_alone():
    def current():
        found = ctypes.c_int64()
        (DRIVER.cuCtxGetCurrent if IS_CUDA else DRIVER.hipGetDevice)(ctypes.byref(found))
        return found.value

    def work():
        before, values = current(), ints(1, 2, 3, 4)
        xl.load(SOURCE, SECOND)["increment"][1, 4](SECOND.array(values), values)
        return values.tolist(), current() == before

    with logged() as calls, ThreadPoolExecutor(1) as pool:
        assert pool.submit(work).result() == ([2, 3, 4, 5], True)
        with DEVICE.context:
            assert work() == ([2, 3, 4, 5], True)
    assert {call["card"] for call in named(calls, "Launch")} == {1}
