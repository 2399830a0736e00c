import re
from pathlib import Path

import pytest
from building import add_function, finish, start
from hypothesis import example, given, settings
from hypothesis import strategies as st

from crosslane.core.ir import Module
from crosslane.core.limits import MAX_NESTING, deep_recursion
from crosslane.core.parser import parse_module
from crosslane.core.printer import print_module
from crosslane.core.types import BF16, BOOL, F16, F32, F64, I8, I32, I64, PTR, integer, vector
from crosslane.dialects import arith, flow, gpu
from crosslane.errors import CompileError, Location

SAMPLE = Path(__file__).with_name("version_1.xlir")
TYPES = [BOOL, I8, I32, I64, integer(128), integer(512), F16, BF16, F32, F64, PTR, vector(F32, 4), vector(PTR, 2)]
# Bytes that are not UTF-8 reach the IR as surrogate escapes.
STRINGS = st.text() | st.binary().map(lambda data: data.decode("utf-8", "surrogateescape"))


def round_trip(module):
    text = print_module(module)
    parsed = parse_module(text)
    assert text.isascii()
    assert print_module(parsed) == text
    return parsed


@settings(max_examples=400)
@given(st.sampled_from(TYPES).flatmap(lambda type: st.tuples(st.just(type), st.integers(0, type.mask))))
@example((F32, 0x80000000))
@example((F32, 0x7FA00001))
@example((F64, 1))
@example((F64, 0xFFF0000000000000))
@example((F64, F64.encode(1e22)))
@example((I64, 2**63))
def test_a_constant_keeps_its_bits(constant):
    (build,) = start()
    (parsed,) = round_trip(finish(build, build.bits(*constant))).walk(arith.Constant)
    assert (parsed.result.type, parsed.result.constant) == constant


@given(STRINGS)
@example('"\\\n\t\0 // %1 } \\22')
def test_a_string_keeps_its_characters(text):
    (build,) = add_function(Module.empty(), text)
    build.location = Location(f"a{text}", 3, 9)
    build.op(gpu.Trap, message=text)
    (trap,) = round_trip(finish(build)).walk(gpu.Trap)
    assert (trap.message, trap.location, trap.owner.symbol) == (text, build.location, text)


@given(st.data())
def test_any_nest_of_constructs_keeps_its_jumps_and_values(data):
    build, condition, first = start(BOOL, I32)

    def fill(region, values, depth):
        with build.inside(region):
            for _ in range(data.draw(st.integers(0, 2 if depth < 3 else 0))):
                value = data.draw(st.sampled_from(values))
                construct = data.draw(
                    st.sampled_from(
                        [
                            lambda value: build.op(flow.If, condition, types=[I32]),
                            lambda value: build.op(flow.Scope, types=[I32]),
                            lambda value: build.op(flow.Switch, value, types=[I32], cases=((1, 2), ())),
                            lambda value: build.loop(value, types=[I32]),
                        ]
                    )
                )(value)
                for inner in construct.regions:
                    fill(inner, values + inner.arguments, depth + 1)
                values = [*values, construct.result]
            target = data.draw(st.sampled_from([region.owner, *region.owner.ancestors()][:-1]))
            repeats = isinstance(target, flow.Loop) and data.draw(st.booleans())
            (build.continue_ if repeats else build.exit)(target, data.draw(st.sampled_from(values)))

    def shape(module):
        ops = module.walk()
        values = [value for op in ops for value in op.results + [a for r in op.regions for a in r.arguments]]
        return [(op.name, op.target and ops.index(op.target), list(map(values.index, op.operands))) for op in ops]

    fill(build.region, [first], 0)
    module = finish(build)
    assert shape(round_trip(module)) == shape(module)


def test_the_deepest_nest_round_trips_in_text_of_linear_size():
    (build,) = start()
    module = build.region.owner.owner
    for _ in range(MAX_NESTING):
        scope = build.op(flow.Scope)
        build.close(build.region)
        build.region = scope.body
    build.close(build.region)
    assert len(print_module(module)) < 400 * MAX_NESTING
    with deep_recursion():
        assert len(round_trip(module).walk(flow.Scope)) == MAX_NESTING


VALID = """\
"xl.module"() ({
  "xl.flow.function"() ({  // a comment
  ^entry(%a: i32):
    %b = "xl.arith.constant"() {value = -7} : () -> i32
    %c = "xl.arith.add"(%a, %b) : (i32, i32) -> i32 loc("k.cu":3:4)
    "xl.flow.exit"(%c) {depth = 0} : (i32) -> ()
  }) {symbol = "f"} : () -> ()
}) {version = 1} : () -> ()
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "column", "message"),
    [
        ("arith.add", "arith.plus", 5, 10, "unknown operation 'xl.arith.plus'"),
        ("(%a, %b)", "(%a, %z)", 5, 29, "%z is not defined"),
        ("(%a, %b)", "(%a %b)", 5, 28, "expected ','"),
        ("%c =", "%b =", 5, 5, "%b is defined twice"),
        ("%c =", "%c, %d =", 5, 5, "2 names for 1 results"),
        ("(i32, i32)", "(i32, i64)", 5, 5, "operand types differ"),
        ("%a: i32", "%a: int", 3, 14, "expected a type"),
        ("-7", "seven", 4, 41, "expected a number"),
        ("-7", '"seven"', 4, 5, "do not suit"),
        ("-7", "1.0e999", 4, 41, "too large"),
        ("depth = 0", "depth = 5", 6, 5, "names no enclosing operation"),
        ("depth = 0", "depth = 1", 6, 5, "cannot jump"),
        ("{depth = 0}", "", 6, 5, "names nothing"),
        ("(%a, %b)", "(%a, %b) ({})", 5, 5, "takes 0 regions"),
        ("(%a, %b)", "(%a, %b) {exact = true}", 5, 5, "has no attribute 'exact'"),
        ('"f"', '"f', 7, 16, "expected a quoted string"),
        ('"f"', "[" * 300, 7, 216, "nest more than"),
        ('"f"', "[]", 2, 3, "'symbol' to be of type str"),
        ("version = 1", "version = 2", 1, 1, "format version 2"),
        ("1} : () -> ()\n", "1} : () -> ()\n}", 9, 1, "expected the end of the file"),
        ("}) {version = 1} : () -> ()\n", "", 8, 1, "found the end of the file"),
    ],
)
def test_a_mistake_is_reported_at_its_place(old, new, line, column, message):
    parse_module(VALID)
    with pytest.raises(CompileError, match=re.escape(message)) as caught:
        parse_module(VALID.replace(old, new), "in.xlir")
    (diagnostic,) = caught.value.diagnostics
    assert (diagnostic.file, diagnostic.line, diagnostic.column) == ("in.xlir", line, column)


def test_text_nested_past_the_limit_is_refused():
    with pytest.raises(CompileError, match="nest more than"):
        parse_module('"xl.flow.scope"() ({' * 100_000)


ODD_TOKENS = ["", "-1", "0", "1.5", "1e999", "9" * 5000, "true", '""', '"\\', "[]", "[[]]", "{}", "{a = 1}", "é", "\0"]
ODD_TOKENS += ["i1", "i999", "f64", "vector<2xi32>", "!xl.ptr<shared>", '"xl.module"', "%0", "^", "(", ")"]


@settings(max_examples=300)
@given(st.data())
def test_damaged_text_parses_or_is_a_compile_error(data):
    tokens = re.findall(r'"[^"]*"|[\w%!.<>]+|\s+|.', data.draw(st.sampled_from([VALID, SAMPLE.read_text()])))
    positions = st.sampled_from([index for index, token in enumerate(tokens) if not token.isspace()])
    for _ in range(data.draw(st.integers(1, 2))):
        tokens[data.draw(positions)] = data.draw(st.sampled_from(ODD_TOKENS) | positions.map(tokens.__getitem__))
    text = "".join(tokens)
    try:
        module = parse_module(text)
    except CompileError as error:
        assert 1 <= error.diagnostics[0].line <= text.count("\n") + 1
    else:
        round_trip(module)
