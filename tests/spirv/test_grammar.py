"""The table is what the script makes of the pinned grammars, and all of it loads."""

import json
import runpy
from pathlib import Path

import pytest

from crosslane.spirv import grammar

TABLE = Path(grammar.__file__).with_name("grammar.json")
SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "spirv_grammar.py"


def test_the_table_is_current(reference_tool):
    prefix = reference_tool("spirv-as").parents[1]
    if not (prefix / "conda-meta").is_dir():
        pytest.skip("needs the version of spirv-headers that `make test` installs")
    table = runpy.run_path(str(SCRIPT))["table"](prefix / "include" / "spirv" / "unified1")
    assert table.splitlines() == TABLE.read_text().splitlines()


def test_every_extended_set_loads():
    for name in json.loads(TABLE.read_text())["extended"]:
        assert grammar.extended_set(name).by_number
    assert grammar.extended_set("NonSemantic.ClspvReflection.5").by_name["Kernel"].number == 1
    assert not grammar.extended_set("NonSemantic.Unheard.Of").by_number
    assert grammar.extended_set("GLSL.std.451") is None
