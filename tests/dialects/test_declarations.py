"""What each operation refuses."""

import pytest
from building import finish, start

from crosslane.abi.encoding import encode
from crosslane.abi.interface import Parameter, Signature, Variable
from crosslane.abi.layout import Scalar
from crosslane.core.ir import Module
from crosslane.core.types import BOOL, F32, I8, I32, I64, PTR, Space, integer, pointer, vector
from crosslane.core.verifier import InvalidIR, verify
from crosslane.dialects import arith, flow, gpu, math, memory
from crosslane.dialects import vector as vectors
from crosslane.dialects.builder import Builder
from crosslane.dialects.interface import interface_of
from crosslane.dialects.shader_types import Signed

PAIR, QUAD = vector(I32, 2), vector(I32, 4)
PRIVATE = pointer(Space.PRIVATE)
INT32 = Scalar("int32", 4)
SIGNATURE = Signature("k", "f", (Parameter("n", INT32, 0),), 4)


def rejects(module, message):
    with pytest.raises(InvalidIR, match=message):
        verify(module)


@pytest.mark.parametrize(
    ("kind", "operands", "results", "attributes", "message"),
    [
        (arith.Constant, [], [I8], {"bits": 256}, "does not fit its type"),
        (arith.Select, [I32, F32, F32], [F32], {}, "needs one i1"),
        (arith.Select, [vector(BOOL, 2), QUAD, QUAD], [QUAD], {}, "one for each lane"),
        (arith.FAdd, [I32, I32], [I32], {}, "do not fit"),
        (arith.Truncate, [I32], [I64], {}, "narrower"),
        (arith.ZeroExtend, [I32], [I32], {}, "wider"),
        (arith.IntToFloat, [QUAD], [F32], {}, "number of lanes"),
        (arith.Bitcast, [I64], [F32], {}, "keep the width"),
        (flow.Call, [], [], {"callee": "missing"}, "no function"),
        (flow.Call, [I32], [I32], {"callee": "f"}, "does not match"),
        (flow.If, [I32], [], {}, "do not fit"),
        (flow.Loop, [I32], [], {}, "an operand for each argument"),
        (flow.Switch, [I32], [], {"cases": (1, 2)}, "that list as 'cases'"),
        (gpu.ThreadId, [], [I32], {"axis": 3}, "one of 0, 1, 2"),
        (gpu.Shuffle, [I32, PTR, I32, I32], [PTR], {"mode": "up"}, "do not fit"),
        (memory.Address, [], [PTR], {"symbol": "f"}, "no global"),
        (memory.Local, [], [PTR], {"size": 4, "alignment": 4}, "private pointer"),
        (memory.Local, [], [PRIVATE], {"size": 4, "alignment": 3}, "a power of two"),
        (memory.Local, [], [PRIVATE], {"size": -4, "alignment": 4}, "'size' to be from 0"),
        (memory.Offset, [PTR, I32], [PTR], {}, "a stride for each index"),
        (memory.Load, [PTR], [BOOL], {}, "whole bytes"),
        (memory.Store, [PTR, I32], [], {"alignment": 0}, "a power of two"),
        (memory.Atomic, [PTR, I32], [I32], {"kind": "add", "scope": "planet"}, "one of warp"),
        (memory.Atomic, [PTR, I32], [I32], {"kind": "fadd"}, "does not suit"),
        (memory.Atomic, [PTR, F32], [F32], {"kind": "add"}, "does not suit"),
        (memory.Fill, [PTR, I32, I64], [], {}, "with an i8"),
        (arith.Select, [BOOL, Signed(I32), Signed(I32)], [Signed(I32)], {}, "a type that no value has"),
        (flow.Switch, [QUAD], [], {"cases": ()}, "do not fit 'scalar int"),
        (flow.Switch, [I8], [], {"cases": ((256,),)}, "does not fit its operand"),
        (gpu.ThreadId, [], [I32], {"axis": 0, "limit": -1}, "'limit' to be from 0"),
        (gpu.LaneConstant, [], [I32], {"lanes": (0, 1)}, "of the gang around it"),
        (gpu.Print, [PTR, F32], [I32], {}, "promoted"),
        (gpu.Trap, [I32], [], {"message": ""}, "six coordinates or none"),
        (math.Ldexp, [F32, QUAD], [F32], {}, "as many lanes"),
        (math.Exponent, [F32], [I64], {}, "must give an i32"),
        (memory.Offset, [PTR, QUAD], [PTR], {"strides": (4,)}, "those of its base"),
        (memory.Offset, [PTR, I32], [PTR], {"strides": (True,)}, "each is a number"),
        (memory.Load, [vector(PTR, 4)], [QUAD], {}, "do not fit 'scalar address"),
        (memory.Atomic, [PTR, PTR], [PTR], {"kind": "add"}, "does not suit"),
        (memory.AtomicLoad, [PTR], [integer(24)], {}, "size is a power of two"),
        (Module, [], [], {"version": 1}, "inside another operation"),
        (vectors.Splat, [I32], [I32], {}, "do not fit"),
        (vectors.Reduce, [QUAD], [I32], {"kind": "fadd"}, "does not suit"),
        (vectors.Gather, [vector(PTR, 2), vector(BOOL, 4)], [QUAD], {}, "an address for each lane"),
        (vectors.MaskedLoad, [PTR, vector(BOOL, 4)], [QUAD], {"alignment": 3}, "a power of two"),
        (vectors.Literal, [], [PAIR], {"lanes": (1, 2**32)}, "fits its type"),
        (vectors.Literal, [], [QUAD], {"lanes": (1, 2)}, "each lane"),
        (vectors.Concatenate, [PAIR, PAIR], [PAIR], {}, "exactly the lanes"),
        (vectors.Swizzle, [PAIR, PAIR], [PAIR], {"lanes": (0, 4)}, "an operand's lane"),
        (vectors.Reinterpret, [QUAD], [I64], {}, "number of bits"),
        (vectors.MaskedLoad, [PTR, vector(BOOL, 2)], [QUAD], {}, "do not fit"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_malformed_operation_is_rejected(kind, operands, results, attributes, message):
    build, *values = start(*operands)
    build.op(kind, *values, types=results, **attributes)
    rejects(finish(build), message)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"space": "global"}, "needs a 'variable'"),
        ({"space": "private"}, "one of global"),
        ({"space": "constant", "data": "0102030405"}, "malformed"),
        ({"space": "constant", "data": "xy"}, "malformed"),
        ({"space": "global", "variable": encode(INT32)}, "malformed"),
    ],
)
def test_a_malformed_global_is_rejected(attributes, message):
    module = Module.empty()
    Builder(module.body).op(memory.Global, symbol="g", size=4, alignment=4, **attributes)
    rejects(module, message)


def test_a_jump_carries_what_its_target_takes():
    build, a = start(I32)
    build.close(build.op(flow.Scope, types=[F32]).body, a)
    rejects(finish(build), r"carries \[i32\] where \[f32\] is needed")


def test_no_jump_leaves_a_gang():
    (build,) = start()
    with build.inside(build.op(gpu.Gang, lanes=8).body):
        build.exit(build.region.owner.owner)
    rejects(finish(build), "is left by a jump")


def test_only_a_loop_can_be_continued():
    (build,) = start()
    build.continue_(build.region.owner)
    rejects(finish(build), "names nothing that it can jump to")


def test_a_function_returns_one_list_of_types():
    build, condition, a = start(BOOL, I32)
    with build.when(condition) as branch:
        build.exit(branch.owner)
    rejects(finish(build, a), "differing types")


@pytest.mark.parametrize(
    ("parameters", "returns", "attributes", "message"),
    [
        ([I32], True, {"signature": encode(SIGNATURE)}, "a kernel that returns a value"),
        ([I64], False, {"signature": encode(SIGNATURE)}, "does not describe"),
        ([], False, {"signature": encode(SIGNATURE)}, "does not describe"),
        ([I32], False, {"signature": {"is": "Nothing"}}, "does not describe"),
        ([PTR], False, {"restrict": (1,)}, "an argument that it lacks"),
    ],
)
def test_a_malformed_function_is_rejected(parameters, returns, attributes, message):
    build, *values = start(*parameters)
    build.region.owner.attributes = {"symbol": "f", **attributes}
    rejects(finish(build, *values * returns), message)


def test_the_interface_lists_kernels_and_variables():
    build, _ = start(I32)
    build.region.owner.signature = encode(SIGNATURE)
    module, variable = finish(build), Variable("g", "g", INT32, 4, b"\x07")
    top = Builder(module.body)
    top.op(memory.Global, symbol="g", space="global", size=4, alignment=4, variable=encode(variable))
    top.op(memory.Global, symbol="tile", space="shared", size=4, alignment=4)
    verify(module)
    assert (interface_of(module).kernels, interface_of(module).variables) == ((SIGNATURE,), (variable,))
