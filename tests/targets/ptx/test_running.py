from pathlib import Path


def test_on_the_emulator(stand_in):
    result = stand_in("cuda").python(str(Path(__file__).with_name("on_a_card.py")))
    assert (result.returncode, result.stdout) == (0, "x 0.5 27 end\n" * 2), result.stderr
