"""A folder in which a test writes a project, builds it and runs it."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from crosslane.cli import main


@dataclass
class Project:
    folder: Path
    capfd: pytest.CaptureFixture

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def cc(self, *words):
        """What it printed. It runs in this process, which saves starting Python."""
        status = main(["cc", *words])
        output = self.capfd.readouterr()
        assert (status, output.err) == (0, ""), output.err
        return output.out

    def refusal(self, *words, status=1):
        before = sorted(self.folder.rglob("*"))
        assert main(["cc", *words]) == status
        assert sorted(self.folder.rglob("*")) == before
        return self.capfd.readouterr().err

    def attempt(self, *command, input="", **variables):
        path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        env = os.environ | {"PATH": path} | variables
        return subprocess.run(command, input=input, capture_output=True, text=True, env=env, timeout=120)

    def run(self, *command, **variables):
        done = self.attempt(*command, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def output_of(self, text, *flags, name="app.cu"):
        self.write({name: text})
        self.cc(name, *flags)
        return self.run("./a.out")


@pytest.fixture
def project(tmp_path, monkeypatch, capfd, reference_tool):
    reference_tool("g++")
    folder = tmp_path / "a project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Project(folder, capfd)
