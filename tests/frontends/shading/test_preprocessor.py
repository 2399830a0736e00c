"""The preprocessor: against C's on random texts, against glslc where GLSL differs, and at its limits."""

import random
import re
import subprocess
from pathlib import Path

import pytest
from sampling import THOROUGH

import crosslane as xl
from crosslane.errors import CompileError
from crosslane.frontends import hlsl
from crosslane.frontends.glsl import Compilation, Settings
from crosslane.frontends.shading import limits
from crosslane.frontends.shading.tokens import DIRECTIVE, END

CASES = 5000 if THOROUGH else 200
WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\w+|\S')


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def preprocessed(text, stage="Vertex"):
    return Compilation("main", text, "", [], Settings(stage))


def words(text, stage="Vertex"):
    return " ".join(token.text for token in preprocessed(text, stage).tokens if token.kind not in (DIRECTIVE, END))


def write(**files):
    for name, text in files.items():
        Path(name).write_text(text)


def random_macros(rng):
    """Uses of macros that refer to each other, or None if they are not well formed."""
    arities = {name: rng.choice([None, 0, 1, 1, 2]) for name in "ABCDE"}

    def phrase(names, depth):
        parts = []
        for _ in range(rng.randrange(4)):
            parts.append(name := rng.choice([*names, *arities, "z", "7", "+"]))
            if arities.get(name) is not None and depth and rng.random() < 0.8:
                parts.append(f"({','.join(phrase(names, depth - 1) for _ in range(arities[name]))})")
            elif name in names and rng.random() < 0.2:
                parts.append(f"## {rng.choice([*names, 'z'])}")
        return rng.choice([" ", " /* */ ", " \\\n"]).join(parts)

    lines = []
    for name, arity in arities.items():
        parameters = ["x", "y"][: arity or 0]
        brackets = "" if arity is None else f"({', '.join(parameters)})"
        lines += [f"#undef {name}", f"#define {name}{brackets} {phrase(parameters, 1)}"]
    return "\n".join([*lines, phrase([], 2), phrase([], 2), ";"])


def random_condition(rng):
    def expression(depth):
        if not depth or rng.random() < 0.2:
            return rng.choice(
                ["0", "1", "7", "2u", "010", "0x1F", "-3", "T", "UNKNOWN", "defined T", "defined(UNKNOWN)"]
            )
        left, right = expression(depth - 1), expression(depth - 1)
        operator = rng.choice(["+", "-", "*", "/", "%", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|", "&&", "||"])
        shifted = f"(({left}) {rng.choice(['<<', '>>'])} 2)"
        return rng.choice([f"{left} {operator} {right}", f"{rng.choice('-~!+')}({left} {operator} {right})", shifted])

    bits = "".join(f"#if ({value}) >> {bit} & 1\nb{bit}\n#endif\n" for value in [expression(3)] for bit in (0, 2, 9))
    nested = f"#if {expression(2)}\nn\n#else\no\n#endif"
    return f"#define T 1 + 2\n{bits}#if {expression(2)}\na\n#elif {expression(2)}\n{nested}\n#else\nc\n#endif"


@pytest.mark.parametrize("make", [random_macros, random_condition])
def test_random_texts_expand_as_in_c(make, reference_tool):
    texts = [make(random.Random(seed)) for seed in range(CASES)]
    whole = "".join(f'#line 1 "case{number}"\n{text}\n@\n' for number, text in enumerate(texts))
    done = subprocess.run([reference_tool("cpp"), "-P", "-w"], input=whole, capture_output=True, text=True)
    refused = {int(number) for number in re.findall(r"^case(\d+):.*error", done.stderr, re.MULTILINE)}
    assert len(refused) < CASES / 2
    for number, (text, expected) in enumerate(zip(texts, done.stdout.split("@")[:-1], strict=True)):
        if number in refused:
            with pytest.raises(CompileError):
                preprocessed(text)
        else:
            assert WORD.findall(words(text)) == WORD.findall(expected), text
            assert words(preprocessed(text).preprocessed()) == words(text), text


def test_hlsl_is_preprocessed_as_cpp_is(reference_tool):
    conditions = ["ON", "!false", "UNKNOWN", "-1 > 0u", "(0 ? 0u : -1) > 0", "-8 >> 1u < 0", "0x8000000000000000 > 0"]
    text = "#define ON true\n" + "".join(f"#if {each}\nholds{n}\n#endif\n" for n, each in enumerate(conditions))
    text += "#define A 1\n#define A 2\n#ifdef A B\nA\n#else A\n#endif A\n"
    text += "#define F(x, ...) f(x, ##__VA_ARGS__)\nF(1) F(1, A, 3)\n"
    for name in ("A", "UNKNOWN"):
        text += f'#pragma push_macro("{name}")\n#undef {name}\n#define {name} 4\n{name}\n'
        text += f'#pragma pop_macro("{name}")\n{name}\n' * 2
    done = subprocess.run([reference_tool("cpp"), "-P", "-xc++"], input=text, capture_output=True, text=True)
    ours = hlsl.Compilation("main", text, "", [], hlsl.Settings())
    assert [token.text for token in ours.tokens[:-1]] == WORD.findall(done.stdout)
    warned = sorted(map(int, re.findall(r":(\d+)(?::\d+)?: warning: (?:extra|.*redefined)", done.stderr)))
    assert [(each.line, each.severity) for each in ours.reporter.diagnostics] == [(line, "warning") for line in warned]


def test_hlsl_has_the_operators_of_cpps_preprocessor(reference_tool):
    Path("inc").mkdir()
    Path("inc/far.h").write_text('_Pragma("once") far\n')
    Path("near.h").write_text("")
    names = ['"near.h"', "<near.h>", "<far.h>", '"far.h"', '"absent.h"', "NEAR"]
    text = '#define NEAR "near.h"\n#ifdef __has_include\nknown\n#endif\n#include <far.h>\n#include <far.h>\n'
    text += "".join(f"#if __has_include({name})\nhas{n}\n#endif\n" for n, name in enumerate(names))
    text += "#define JOIN(a, b) a ## b\n#define TWICE(n) JOIN(v, n) n\n__COUNTER__ TWICE(__COUNTER__) __COUNTER__\n"
    text += '#define A 1\n#define DO(words) _Pragma(#words)\nDO(push_macro("A"))\n#undef A\nA\nDO(pop_macro("A"))\nA\n'
    done = subprocess.run([reference_tool("cpp"), "-P", "-xc++", "-Iinc"], input=text, capture_output=True, text=True)
    ours = hlsl.Compilation("main", text, "", ["inc"], hlsl.Settings())
    assert [token.text for token in ours.tokens[:-1]] == WORD.findall(done.stdout)


@pytest.mark.parametrize(
    "text", ["_Pragma", "_Pragma(once)", "#if __has_include(1)\n#endif", "#if __has_include()\n#endif"]
)
def test_those_operators_need_their_operands(text):
    with pytest.raises(CompileError, match=r"main:1:\d+: error: .* needs"):
        hlsl.Compilation("main", text, "", [], hlsl.Settings())


def test_a_file_that_was_asked_after_is_noticed_when_it_comes():
    Path("a.hlsl").write_text("""
        #define HAS(name) __has_include(name)
        RWBuffer<int> b;
        [numthreads(1, 1, 1)]
        #if HAS("later.h") && __has_feature(hlsl_vk_buffer_pointer) && !__has_feature(other)
        void found() {}
        #else
        void missed() {}
        #endif""")
    assert xl.load("a.hlsl", device="cpu")["missed"]
    Path("later.h").touch()
    assert xl.load("a.hlsl", device="cpu")["found"]


PROBES = ("GL_ES", "GL_core_profile", "GL_VERTEX_SHADER", "GL_CLOSEST_HIT_SHADER_EXT", "GL_OES_sample_variables")


@pytest.mark.parametrize("version", ["460", "310 es", "140"])
def test_predefined_macros_are_those_of_glslc(version, glslc):
    text = f"#version {version}\nfrom {' '.join(PROBES)} VULKAN __VERSION__ __LINE__\n"
    expected = glslc(text, "-E", "-fshader-stage=vert").decode()
    assert words(text).split() == expected[expected.index("from") :].split()


def test_the_stage_has_a_macro():
    assert words("#version 460\nGL_CLOSEST_HIT_SHADER_EXT GL_VERTEX_SHADER", "ClosestHitKHR") == "1 GL_VERTEX_SHADER"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0xE+1 1.0.xx 2u.xx 1.e-3f .5 1e5.x", "0xE + 1 1.0 . xx 2u . xx 1.e-3f .5 1e5 . x"),
        ("a\\\nb // c \\\n d\ne /* \n # */ f\r__LINE__", "ab e f 6"),
        ("#line 7 3\n__LINE__ __FILE__\n#define N 20\n#line (N + 1) N\n\n__LINE__ __FILE__", "7 3 22 20"),
        ("#define F(x) x\nF(\n#if 0\na\n#else\nb\n#endif\n)", "b"),
        ("#define F(x, ...) __VA_ARGS__ x\nF(1, 2, 3) F(4)", "2 , 3 1 4"),
        ("#if 0\n#nonsense it's \"open\n#if 1 / 0\n#endif\n#endif\n#\nok", "ok"),
        ("#if true\n#else\nok\n#endif", "ok"),
        ("#version 310 es\n#if defined A && A\n#else\nok\n#endif", "ok"),
    ],
)
def test_texts(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("#define A\n#version 450", 2, "must come before"),
        ("#version 450 compatibility", 1, "must be one for Vulkan"),
        ("#version 310", 1, "must be one for Vulkan"),
        ("#version 310 es\n#if A\n#endif", 2, "no macro is named 'A'"),
        ("\n#if 1\n#if 0\n#endif", 2, "has no #endif"),
        ("#if 1\n#else\n#elif 1\n#endif", 3, "follows the #else"),
        ("#if 1\n#endif A", 2, "takes nothing"),
        ("#endif", 1, "has no #if"),
        ("#if 1.5\n#endif", 1, "expected an integer"),
        ("#define A 1\n#define A 2", 2, "defined again"),
        ("#define GL_A", 1, "reserved"),
        ("#undef __VERSION__", 1, "reserved"),
        ("#define F(a, a)", 1, "different names"),
        ("#define F(a) a\nF(1", 2, "no closing"),
        ("#line 40\n#error it's over", 40, "#error it's over"),
        ("#line -1", 1, "no line -1"),
        ("#inclde <a>", 1, "did you mean 'include'"),
        ("a\n/* b", 2, "never closed"),
        ("#extension all : enable", 1, "only 'warn' or 'disable'"),
        ("#extension GL_A_b", 1, "needs a name"),
    ],
)
def test_mistakes(text, line, message):
    with pytest.raises(CompileError) as caught:
        preprocessed(text).preprocessed()
    (error,) = caught.value.diagnostics
    assert error.line == line and message in error.message


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("// about\n#ifndef G\n#define G\n#if 0\n#else\na\n#endif\n#endif\n", "a a"),
        ("#ifndef G\n#define G\na\n#else\nb\n#endif\n", "a b a"),
        ("#ifndef G\n#define G\na\n#endif\nb", "a b b a b"),
        ("b\n#ifndef G\n#define G\na\n#endif", "b a b b a"),
        ("#ifndef G\n#define G\n#endif\n#ifndef H\nh\n#endif", "h h h"),
        ("#pragma once\na", "a"),
    ],
)
def test_guards(header, expected):
    write(h=header)
    assert words('#include "h"\n#include "h"\n#undef G\n#include "./h"\n') == expected


def test_guarded_files_are_not_read_again(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TOKENS", 3000)
    write(h="#ifndef G\n#define G\n" + "a " * 1000 + "\n#endif")
    assert words('#include "h"\n' * 100) == " ".join("a" * 1000)


def test_where_includes_are_found():
    Path("my lib").mkdir()
    write(**{"my lib/a.h": '#include "b.h"\n#include <b.h>', "my lib/b.h": "beside", "b.h": "listed"})
    text = "#define Q(x) #x\n#define PATH(name) Q(my lib/name.h)\n#include PATH( a )"
    tokens = Compilation("main", text, "", ["."], Settings()).tokens
    assert [(each.text, each.file.name) for each in tokens[:-1]] == [("beside", "my lib/b.h"), ("listed", "./b.h")]
    with pytest.raises(CompileError, match=r"b\.h"):
        preprocessed('#include "B.h"')


def test_a_listing_keeps_each_tokens_line():
    write(h="h\n#pragma debug(on)\n\nh")
    text = "\n" * 20 + '#version 450\n#define M(x) -x\n-M(-\na) b\n#include "h"\n#line 3\nc' + "\n" * 30 + "d"
    first = preprocessed(text)
    places = [
        [(token.text, token.location[:2]) for token in each.tokens[:-1] if token.text != "extension"]
        for each in (first, preprocessed(first.preprocessed()))
    ]
    assert places[0] == places[1]


DOUBLING = "#define A0 x\n" + "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DOUBLING + "A60", "expands to more than"),
        (DOUBLING.replace(" x", "") + "#if A60\n#endif", "expands to more than"),
        ("#define D(x) x x\n" + "D(" * 60 + "x" + ")" * 60, "expands to more than"),
        ("#define P(x) x ## x\n#define D(x) P(x)\n" + "D(" * 60 + "x" + ")" * 60, "makes a token of more than"),
        ("#define I(x) x\n" + "I(" * 5000 + ")" * 5000, "expands to more than"),
        ("#if " + "(" * 5000 + "\n#endif", "nested more than"),
        (DOUBLING + "A10\n" * 1000, "the shader has over"),
        ('#include "cycle"', "include itself"),
        ('#include "fan0"', "included more than"),
    ],
    ids=range(9),
)
def test_explosions_meet_a_limit(text, message, monkeypatch):
    if not THOROUGH:
        for name in ("MAX_EXPANSION", "MAX_TOKENS", "MAX_INCLUDES"):
            monkeypatch.setattr(limits, name, getattr(limits, name) // 20)
    write(cycle='#include "cycle"', fan30="", **{f"fan{n}": f'#include "fan{n + 1}"\n' * 2 for n in range(30)})
    with pytest.raises(CompileError, match=message):
        preprocessed(text)
