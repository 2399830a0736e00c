import pickle

import crosslane as xl
from crosslane.errors import Finding


def test_a_long_source_line_is_cut_around_the_caret():
    text = "a" * 5000 + "X" + "b" * 5000
    _, shown, caret = str(xl.Diagnostic("k.cu", 1, 5001, "wrong", source_line=text)).splitlines()
    assert len(shown) < 300
    assert shown[len(caret) - 1] == "X"


def test_a_binary_file_is_quoted_without_its_control_characters():
    assert str(xl.Diagnostic("k.spv", 1, 1, "wrong", source_line="\x03\t\x1b[2J\0é")).splitlines()[1] == "?\t?[2J?é"


def test_errors_keep_what_they_carry_when_pickled():
    compile_error = pickle.loads(pickle.dumps(xl.CompileError([xl.Diagnostic("k.cu", 2, 3, "wrong")])))
    check_error = pickle.loads(pickle.dumps(xl.CheckError([Finding("race", "k.cu", 4, "on tile")])))
    assert (str(compile_error), str(check_error)) == ("k.cu:2:3: error: wrong", "k.cu:4: race: on tile")
