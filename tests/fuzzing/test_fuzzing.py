"""A little fuzzing, what it found before, and whether it notices each kind of failure."""

import re
from pathlib import Path

import pytest
from sampling import THOROUGH

import crosslane as xl
from fuzzing import routes
from fuzzing.mutations import walk
from fuzzing.samples import LANGUAGES, TESTS
from fuzzing.verdicts import ACCEPTED, REFUSED, shrunk, verdict_on

_, *PARTS = re.split(r"^--- (\S+) ?(.*)\n", Path(__file__).with_name("findings.txt").read_text(), flags=re.M)
FINDINGS = list(zip(PARTS[::3], PARTS[1::3], PARTS[2::3], strict=True))


@pytest.mark.parametrize("language", LANGUAGES)
def test_changed_inputs_are_accepted_or_refused(language):
    verdicts = []

    def is_accepted(given):
        verdicts.append(verdict_on(*given))
        assert verdicts[-1] in (ACCEPTED, REFUSED), given
        return verdicts[-1] == ACCEPTED

    for number in range(100):
        if THOROUGH or len({*verdicts}) < 2:
            walk(language, 0, number, is_accepted, longest=80 if THOROUGH else 12)
    assert {*verdicts} == {ACCEPTED, REFUSED}


@pytest.mark.parametrize(("name", "words", "text"), FINDINGS, ids=[f"{name} {words}" for name, words, _ in FINDINGS])
def test_findings(name, words, text):
    if not words:
        return routes.follow(name, text.encode())
    with pytest.raises(xl.CompileError) as raised:
        routes.follow(name, text.encode())
    assert [words in each.message for each in raised.value.diagnostics] == [True], raised.value


SHADER_IR = """!array = !xl.array<{item = f32, length = 4}>
!ref = !xl.ref<{pointee = !array, storage = "Workgroup"}>
"xl.module"() ({
  "xl.shader.header"() {symbol = "xl.header", version = [1, 5]} : () -> ()
  "xl.shader.variable"() {decorations = [["Aliased"]], symbol = "v", type = !ref} : () -> ()
  "xl.flow.function"() ({ "xl.flow.exit"() {depth = 0} : () -> () }) {symbol = "main"} : () -> ()
  "xl.shader.entry_point"() {entry_name = "main", function = "main", interface = ["v"], stage = "GLCompute",
    symbol = "e", workgroup = [1, 1, 1]} : () -> ()
}) {version = 1} : () -> ()"""
HEADER_END = "[1, 5]} : () -> ()"
UNUSED = """ "xl.flow.function"() ({ ^entry(%0: i7): "xl.flow.exit"() {depth = 0} : () -> () })
    {symbol = "f"} : () -> ()"""
KERNEL_IR = """"xl.module"() ({
  "xl.flow.function"() ({ "xl.flow.exit"() {depth = 0} : () -> () })
    {signature = {is = "Signature", name = "k", parameters = [], size = 0, symbol = "k"}, symbol = "k"} : () -> ()
}) {version = 1} : () -> ()"""


@pytest.mark.parametrize(
    ("text", "old", "new", "words"),
    [
        (SHADER_IR, "Aliased", "Tall", "SPIR-V has no 'Tall'"),
        (SHADER_IR, "Aliased", "Block", "no valid shader: OpDecorate"),
        (SHADER_IR, "Workgroup", "", "no StorageClass"),
        (SHADER_IR, "[1, 5]", "[7, 5]", "is not one of SPIR-V"),
        (SHADER_IR, "[1, 1, 1]", f"[1, 1, {2**64}]", "does not fit"),
        (SHADER_IR, "length = 4", 'length = ""', "needs a type, a length"),
        (SHADER_IR, 'symbol = "v"', "symbol = {}", "'symbol' to be of type str"),
        (SHADER_IR.replace(HEADER_END, HEADER_END + UNUSED, 1), "GLCompute", "Other", "no ExecutionModel"),
        (KERNEL_IR, 'name = "k"', "name = i32", "does not describe 'k'"),
        (KERNEL_IR, '0, symbol = "k"', '0, symbol = "other"', "does not describe 'k'"),
        (SHADER_IR, "length = 4", "length = 4, stride = 4.0", "not the parameters of a type 'array'"),
        (KERNEL_IR, "size = 0", "max_threads = -1, size = 0", "does not describe 'k'"),
        (KERNEL_IR, "flow.exit", "flow.unreachable", "takes no 'depth'"),
        (KERNEL_IR, "({\n", "({ ^entry(%0: i32):", "takes and gives no values"),
    ],
    ids=lambda value: value[:24],
)
def test_what_ir_text_only_carries_is_checked_too(text, old, new, words):
    assert xl.compile(text, "ir").kernels
    with pytest.raises(xl.CompileError, match=words):
        xl.compile(text.replace(old, new), "ir")


def test_a_shader_prints_bytes_that_are_not_utf_8():
    text = b'#version 450\n#extension GL_EXT_debug_printf : require\nvoid main() { debugPrintfEXT("caf\xe9"); }'
    routes.follow("a.comp", text)


def test_a_message_does_not_quote_an_endless_token_whole():
    assert verdict_on("a.spvasm", b"x" * 200_000) == REFUSED


def test_warnings_do_not_bury_an_error():
    text = b"[numthreads(1, 1, 1)] void main() { float2 v; float x; " + b"x = v; " * 400 + b"nope; }"
    assert verdict_on("a.hlsl", text) == REFUSED


def test_tensor_algebra_is_left_alone_by_passes_for_kernels():
    assert verdict_on("a.xlir", (TESTS / "transforms/cases/lower-sparse/sum.xlir").read_bytes()) == ACCEPTED


def test_failures_are_noticed_and_shrunk(monkeypatch):
    def follow(name, data):
        while b"spin" in data:
            pass
        if b"wrong" in data:
            raise routes.InvalidOutputError("%7 is undefined")
        if b"silent" in data:
            raise xl.CompileError([])
        return 1 / (b"zero" not in data)

    monkeypatch.setattr(routes, "follow", follow)
    kinds = [verdict_on("a", data, seconds=0.05).kind.partition(":")[0] for data in (b"spin", b"wrong", b"silent")]
    assert kinds == ["OutOfTime", "invalid output", "a refusal with no error"]
    data = b"one two;\nthree zero four;\nfive"
    assert shrunk("a", data, verdict_on("a", data)).strip() == b"zero"
