import io
import json
from pathlib import Path

import pytest

from crosslane.cli import main

TEXT = b'OpCapability Shader\r\n%1 = OpString "\xff\r\n"\r\n%2 = OpTypeVoid\r\n'


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a b.spvasm").write_bytes(b"\xef\xbb\xbf" + TEXT)
    assert main(["spirv", "as", "a b.spvasm", "--target-env", "vulkan1.1", "-o", "a.spv"]) == 0


def test_text_and_back(capsysbinary, monkeypatch):
    assert main(["spirv", "dis", "a.spv"]) == 0
    assert b"%void = OpTypeVoid" in capsysbinary.readouterr().out
    assert main(["spirv", "dis", "--raw-id", "a.spv"]) == 0
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(capsysbinary.readouterr().out)))
    assert main(["spirv", "as", "-"]) == 0
    assert capsysbinary.readouterr().out == Path("a.spv").read_bytes()


def test_reflect(capsys):
    assert main(["spirv", "reflect", "a.spv"]) == 0
    described = json.loads(capsys.readouterr().out)
    assert (described["version"], described["capabilities"]) == ("1.3", ["Shader"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["dis", "a b.spvasm", "-o", "out"], "a b.spvasm: error: word 0: not a SPIR-V binary"),
        (["as", "a.spv", "-o", "out"], "a.spv is a SPIR-V binary, not text"),
        (["reflect", "none.spv", "-o", "out"], "none.spv: error: cannot read"),
        (["dis", "a.spv", "-o", "a.spv"], "would replace the input"),
    ],
)
def test_refusals(capsys, words, message):
    assert main(["spirv", *words]) == 1
    assert message in capsys.readouterr().err
    assert not Path("out").exists()
