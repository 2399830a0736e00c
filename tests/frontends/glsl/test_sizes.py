"""Deep and large shaders: below each limit they run, and past it they are refused."""

import gc
import weakref

import numpy as np
import pytest
from frontends.glsl.language_tables import compilation_of, errors_of
from sampling import THOROUGH

import crosslane as xl
from crosslane.frontends.shading import limits, types
from crosslane.targets.spirv import binary_of


def shader(body, declarations=""):
    return (
        f"#version 450\nlayout(binding = 0) buffer B {{ int x; int y[]; }};\n{declarations}\nvoid main() {{ {body} }}"
    )


def each(count, text):
    return "".join(text.replace("#+", str(number + 1)).replace("#", str(number)) for number in range(count))


def run(text, *numbers, device="cpu"):
    data = np.array(numbers, np.int32)
    xl.compile(text, language="glsl", device=device)["main"][1](data)
    return data.tolist()


# The limit, and a shader that is about so deep.
DEEP = {
    "brackets": (limits.MAX_NESTING, lambda n: shader(f"x = {'(' * n}x{')' * n};")),
    "arguments": (limits.MAX_NESTING, lambda n: shader(f"x = {'abs(' * n}x{')' * n};")),
    "indices": (limits.MAX_NESTING, lambda n: shader(f"x = {'y[' * n}0{']' * n};")),
    "assignments": (limits.MAX_NESTING, lambda n: shader("x = " * n + "1;")),
    "choices": (limits.MAX_NESTING, lambda n: shader(f"x = {each(n, 'x == # ? y[#] : ')}0;")),
    "blocks": (limits.MAX_NESTING, lambda n: shader("{" * n + "x++;" + "}" * n)),
    "loops": (limits.MAX_NESTING, lambda n: shader("while (x < 3) " * n + "x++;")),
    "prefixes": (limits.MAX_CHAIN, lambda n: shader(f"x = {'+ ' * n}x;")),
    "swizzles": (limits.MAX_CHAIN, lambda n: shader(f"ivec2 v; v{'.yx' * n} = v;")),
    "sums": (limits.MAX_CHAIN, lambda n: shader(f"x = abs(1{' + 1' * (n // 2)}){' + 1' * (n // 2)};")),
    "lists": (limits.MAX_TYPE_DEPTH, lambda n: shader(f"int a{'[1]' * n} = {'{' * n}x{'}' * n}; x = a{'[0]' * n};")),
    "structs": (
        limits.MAX_TYPE_DEPTH,
        lambda n: shader(f"S{n} a, b; x = int(a == b);", "struct S0 { int a; };" + each(n, "struct S#+ { S# a; };")),
    ),
    "calls": (limits.MAX_CALL_DEPTH, lambda n: shader(f"f{n}();", "void f0() { }" + each(n, "void f#+() { f#(); }"))),
    "parameters": (limits.MAX_PARAMETERS, lambda n: shader("", f"void f({', '.join(['int'] * n)}) {{ }}")),
    "name": (limits.MAX_NAME_LENGTH, lambda n: shader(f"int {'a' * n};")),
    "number": (limits.MAX_NAME_LENGTH, lambda n: shader(f"x = {'0' * n};")),
    "variable": (limits.MAX_VARIABLE_NUMBERS, lambda n: shader(f"int a[{n}]; a[x] = 1;")),
    "value": (limits.MAX_VALUE_NUMBERS, lambda n: shader(f"int a[{n}], b[{n}]; x = int(a == b);")),
}


@pytest.mark.parametrize("kind", DEEP)
def test_a_limit_is_stated_and_what_is_below_it_compiles(kind):
    limit, text_of = DEEP[kind]
    assert binary_of(compilation_of(text_of(limit - 4)).module(), checked=THOROUGH)
    assert f"more than {limit:,}" in errors_of(text_of(limit + 4))[0].message


def test_a_constant_that_doubles_at_each_step_is_refused():
    steps = each(60, "struct S#+ { S# a, b; }; const S#+ c#+ = S#+(c#, c#);")
    (error,) = errors_of(shader("x = int(c60 == c60);", "struct S0 { int a; }; const S0 c0 = S0(1);" + steps))
    assert f"more than {limits.MAX_VALUE_NUMBERS:,} numbers" in error.message


def test_a_long_chain_of_else_if_runs_one_arm():
    count = 1000 if THOROUGH else 2 * limits.NESTED_ARMS + 10
    arms = each(count, "if (k <= #) { y[i] = 3 * #; if (k == 70) continue; if (k == 130) break; } else ")
    text = shader(f"for (int i = 0; i < x; i++) {{ int k = y[i]; {arms} y[i] = -1; y[i]++; }}")
    keys = [0, 63, 64, 70, 128, count - 1, count, 130, 5]
    assert run(text, len(keys), *keys)[1:] == [1, 190, 193, 210, 385, 3 * count - 2, 0, 390, 5]


def test_a_thousand_arms_are_valid_spirv():
    assert binary_of(compilation_of(shader(each(1100, "if (x == #) ; else ") + "x = 0;")).module())


def test_a_table_too_long_for_one_instruction(monkeypatch):
    count = 100_000 if THOROUGH else 5000
    if not THOROUGH:
        monkeypatch.setattr(limits, "MAX_PARTS", 4500)
    declarations = f"const int table[] = {{{each(count, '#+, ')}}}; int copy[] = table;"
    text = shader(
        "copy[x]++; y[0] = table[x]; y[1] = copy[x]; y[2] = table[x - 4096]; x = int(copy != table);", declarations
    )
    assert binary_of(compilation_of(text).module())
    assert run(text, count - 1, 0, 0, 0) == [1, count, count + 1, count - 4096]


def test_large_arrays_are_compared_in_full():
    fill = "int a[2][80], b[2][80]; for (int i = 0; i < 160; i++) a[i / 80][i % 80] = b[i / 80][i % 80] = i;"
    text = shader(fill + "y[0] = int(a == b); y[1] = int(a != b); b[1][x]++; y[2] = int(a == b); y[3] = int(a != b);")
    assert run(text, 79, 7, 7, 7, 7) == [79, 1, 0, 0, 1]


def test_the_types_of_a_shader_go_with_it():
    struct = types.Struct(None, "S", [])
    array = types.Array(types.Array(struct, 2), 3)
    assert types.Array(types.Array(struct, 2), 3) is array
    assert types.count_numbers(array) == 6
    alive = weakref.ref(struct)
    del struct, array
    gc.collect()
    assert alive() is None
