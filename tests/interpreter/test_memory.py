"""Accesses and their checks, variables, traps and printing."""

import struct

import numpy as np
import pytest
from building import finish, start

from crosslane import interpreter
from crosslane.abi.encoding import encode
from crosslane.abi.interface import Parameter, Relocation, Signature, Variable
from crosslane.abi.layout import Field, Pointer, Scalar, Struct
from crosslane.abi.printing import format_text
from crosslane.core.types import F32, F64, I8, I16, I32, I64, PTR, Space, pointer, vector
from crosslane.core.verifier import verify
from crosslane.dialects import arith, flow, gpu, memory
from crosslane.dialects.builder import Builder
from crosslane.dialects.vector import Concatenate, Extract
from crosslane.errors import LaunchError, Location

INT32 = Scalar("int32", 4)


def declare(build, symbol, space, size, **attributes):
    module = build.region.owner.owner
    Builder(module.body).op(memory.Global, symbol=symbol, space=space, size=size, alignment=8, **attributes)
    return build(memory.Address, type=pointer(space), symbol=symbol)


@pytest.mark.parametrize(
    ("array", "offset", "message"),
    [
        (np.zeros(4, np.int32), 16, "out-of-bounds write of 4 bytes at offset 16 of argument 0"),
        (np.zeros(4, np.int32), -4, "out-of-bounds write of 4 bytes at offset -4"),
        (np.zeros(7, np.int8), 4, "out-of-bounds"),
        (np.zeros(4, np.int32), 2, "misaligned write"),
        (np.zeros(4, np.int32), 2**50, "write through the invalid address"),
        (np.frombuffer(bytes(8)), 0, "write to argument 0, which is read-only"),
        (None, 8, "write through a null pointer"),
    ],
)
def test_a_bad_access_is_an_error_at_its_line(array, offset, message):
    build, base, index = start(PTR, I64)
    build.location = Location("k.cu", 7, 3)
    build.store(build.offset(base, (index, 1)), build.constant(I32, 1))
    with pytest.raises(LaunchError, match=rf"^k\.cu:7:3: {message}"):
        interpreter.call(finish(build), "f", array, offset)


def test_a_pointer_must_be_in_the_space_that_its_type_says():
    (build,) = start()
    build.load(build(memory.Cast, build.variable(I32), type=pointer(Space.SHARED)), I32)
    with pytest.raises(LaunchError, match="in private memory, through a shared pointer"):
        interpreter.call(finish(build), "f")


def test_a_local_ends_with_its_region():
    (build,) = start()
    scope = build.op(flow.Scope, types=[pointer(Space.PRIVATE)])
    with build.inside(scope.body):
        build.exit(scope, build.variable(I32))
    build.load(scope.result, I32)
    with pytest.raises(LaunchError, match="invalid address"):
        interpreter.call(finish(build), "f")


def test_dynamic_shared_memory_is_one_piece_of_the_size_given():
    build, out = start(PTR)
    first, second = (declare(build, name, Space.SHARED, 0, dynamic=True) for name in "ab")
    build.store(build.offset(first, constant=8), build(gpu.DynamicSharedSize))
    build.store(out, build.load(build.offset(second, constant=8), I32))
    module, result = finish(build), np.zeros(1, np.int32)
    interpreter.launch(module, "f", 1, 1, result, shared_bytes=12)
    assert result[0] == 12
    with pytest.raises(LaunchError, match="of the dynamic shared memory"):
        interpreter.launch(module, "f", 1, 1, result, shared_bytes=11)


def test_short_vectors_load_compute_and_store():
    build, data = start(PTR)
    loaded = build.load(data, vector(I16, 3))
    doubled = build(arith.Add, loaded, loaded)
    lanes = [build(Extract, doubled, build.constant(I32, lane)) for lane in (2, 0)]
    build.store(data, build(Concatenate, *lanes, type=vector(I16, 2)))
    array = np.array([1, 2, -3], np.int16)
    interpreter.call(finish(build), "f", array)
    assert array.tolist() == [-6, 2, -3]


def test_copy_and_fill_change_just_their_bytes():
    build, data = start(PTR)
    build.op(memory.Copy, data, declare(build, "text", Space.CONSTANT, 4, data="0102"), build.constant(I64, 3))
    build.op(memory.Fill, build.offset(data, constant=4), build.constant(I8, 7), build.constant(I32, 2))
    array = np.full(7, 9, np.uint8)
    interpreter.call(finish(build), "f", array)
    assert array.tolist() == [1, 2, 0, 9, 7, 7, 9]


@pytest.mark.parametrize(
    ("kind", "old", "operand", "new"),
    [
        ("add", 5, 3, 11),
        ("sub", 5, 3, -1),
        ("smin", 5, -3, -3),
        ("umin", 5, -3, 5),
        ("fadd", 0.5, 2.0, 4.5),
        ("exchange", 5, 3, 3),
        ("increment", 2, 3, 0),
        ("decrement", 1, 3, 3),
        ("decrement", 9, 3, 2),
    ],
)
def test_an_atomic_applies_once_for_each_lane(kind, old, operand, new):
    build, cell, value = start(PTR, F32 if kind == "fadd" else I32)
    module = finish(build, build(memory.Atomic, cell, value, kind=kind))
    array = np.array([old], np.float32 if kind == "fadd" else np.int32)
    assert interpreter.call(module, "f", array.copy(), operand) == [old]
    interpreter.launch(module, "f", 1, 2, array, operand)
    assert array[0] == new


@pytest.mark.parametrize(("guess", "new"), [(5, 8), (6, 5)])
def test_compare_exchange(guess, new):
    build, cell, expected = start(PTR, I32)
    module = finish(build, build(memory.CompareExchange, cell, expected, build.constant(I32, 8)))
    array = np.array([5], np.int32)
    assert (interpreter.call(module, "f", array, guess), array[0]) == ([5], new)


def test_variables_start_with_their_values_and_last_between_launches():
    (build,) = start()
    link = Variable("link", "_link", Pointer(), 8, relocations=(Relocation(0, "_counts", 4),))
    counts = Variable("counts", "_counts", Scalar("int64", 8), 8, struct.pack("2i", 1, 40))
    target = build.load(declare(build, "_link", Space.CONSTANT, 8, variable=encode(link)), PTR)
    declare(build, "_counts", Space.GLOBAL, 8, variable=encode(counts))
    module = finish(build, build(memory.Atomic, target, build.constant(I32, 1), kind="add"))
    verify(module)
    loaded = interpreter.Interpreter(module)
    loaded.launch("f", 2, 3)
    assert loaded.call("f") == [46]
    assert struct.unpack("2i", loaded.variables["counts"]) == (1, 47)
    assert interpreter.call(module, "f") == [40]


@pytest.mark.parametrize("as_dict", [False, True])
def test_a_struct_is_packed_by_its_layout(as_dict):
    layout = Struct(
        "Job", (Field("low", 0, INT32, 0, 4), Field("high", 0, INT32, 4, 4), Field("out", 8, Pointer())), 16
    )
    build, job = start(pointer(Space.CONSTANT))
    build.region.owner.signature = encode(Signature("run", "f", (Parameter("job", layout, 0),), 16))
    build.store(build.load(build.offset(job, constant=8), PTR), build.load(job, I32))
    out = np.zeros(1, np.int32)
    interpreter.launch(finish(build), "run", 1, 1, {"out": out, "low": -1, "high": 2} if as_dict else (-1, 2, out))
    assert out[0] == 0x2F


def test_a_trap_names_its_line_and_thread():
    (build,) = start()
    build.location = Location("k.cu", 4, 1)
    with build.when(build.compare("eq", build(gpu.ThreadIndex), 35)):
        build.op(gpu.Trap, message="too far")
    with pytest.raises(LaunchError, match=r"k\.cu:4:1: too far, in block \(0, 0, 0\), thread \(3, 4, 0\)"):
        interpreter.launch(finish(build), "f", 2, (8, 8))


def test_printing_goes_in_the_order_of_the_threads(capsys):
    (build,) = start()
    format = declare(build, "format", Space.CONSTANT, 16, data=b"%d:%.1f ".hex())
    build(gpu.Print, format, build(gpu.ThreadIndex), build.constant(F64, 0.5))
    interpreter.launch(finish(build), "f", 2, 2)
    assert capsys.readouterr().out == "0:0.5 1:0.5 " * 2


@pytest.mark.parametrize(
    ("format", "values", "expected"),
    [
        ("%d %u %#x 100%%", (2**32 - 5, 2**32 - 1, 255), "-5 4294967295 0xff 100%"),
        ("%lld %zu %hhd %hu", (2**64 - 1, 2**33, 255, 2**16 + 1), "-1 8589934592 -1 1"),
        ("[%5d][%-5d][%05d][%+d][%.3d]", (1, 2, 3, 4, 5), "[    1][2    ][00003][+4][005]"),
        ("%f %8.1e %g %a", tuple(map(F64.encode, (1.5, 1e10, 1e-7, 1.5))), "1.500000  1.0e+10 1e-07 0x1.8p+0"),
        ("[%*d][%*d][%.*f]", (3, 1, 2**32 - 3, 2, 1, F64.encode(0.25)), "[  1][2  ][0.2]"),
        ("[%s][%.2s][%s][%3c][%p]", (1, 1, 0, 65, 0xAB0), "[text][te][(null)][  A][0xab0]"),
        ("%q %d %d", (7,), "%q 7 %d"),
    ],
)
def test_formats(format, values, expected):
    assert format_text(format.encode(), values, lambda address: b"text").decode() == expected
