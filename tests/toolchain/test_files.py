import pytest

from crosslane.toolchain.files import write_whole


@pytest.mark.parametrize("name", ["absent/page.html", "plain/page.html", "folder"])
def test_a_failure_names_the_file_that_was_asked_for(tmp_path, name):
    (tmp_path / "plain").touch()
    (tmp_path / "folder").mkdir()
    with pytest.raises(OSError, match=name) as failure:
        write_whole(tmp_path / name, b"")
    assert "partial" not in str(failure.value)
    assert len(list(tmp_path.rglob("*"))) == 2
