"""Running a user's PROGRAM under an observer: HIP or CUDA sources, an executable or a Python script."""

from __future__ import annotations

import contextlib
import os
import runpy
import shutil
import signal
import subprocess
import sys
import traceback
from collections.abc import Iterator, Sequence

from crosslane import runtime
from crosslane.compilers.programs.device_code import ObservedCode
from crosslane.compilers.source_files import read_source
from crosslane.errors import Error
from crosslane.runtime.observing import Observer, observing
from crosslane.runtime.observing.listening import observing_programs
from crosslane.systems import host

_INTERRUPTED = 128 + signal.SIGINT


def run_observed(words: Sequence[str], arguments: Sequence[str], observer: Observer, device: str | None = None) -> int:
    """`words` are a script, an executable, or sources and their flags. Gives the exit status, as a shell would.

    The whole programs that it starts are observed too. Like the program, this changes the process's environment.
    """
    if device is not None:
        runtime.device(device)  # which refuses a wrong name, where a program might go on without one
        os.environ["CROSSLANE_DEVICE"] = device
    is_script = words[0].endswith(".py")
    executable = None if is_script else executable_named(words[0])
    with observing_programs(observer, ObservedCode):
        if is_script:
            read_source(words[0])  # which refuses one that is missing
            process = os.getpid()
            with observing(observer):
                status = _run_script(words[0], arguments)
            if os.getpid() != process:  # the script forked, and only the parent reports
                sys.stdout.flush()
                os._exit(status)
            return status
        host.require_linux("observing a whole program")
        building = [sys.executable, "-P", "-m", "crosslane", "run", *words, "--"]
        return _run_command([*([executable] if executable else building), *arguments])


def executable_named(word: str) -> str | None:
    """Sources may have the bit for execution too, as on a disk from Windows."""
    if word.startswith("-") or not (path := word if os.path.isfile(word) else shutil.which(word)):
        return None
    with open(path, "rb") as file:
        head = file.read(18)
    is_object = head[16:] == b"\1\0"
    if not (head.startswith(b"#!") or (head.startswith(b"\x7fELF") and not is_object)):
        return None
    if not os.access(path, os.X_OK):
        raise Error(f"'{word}' lacks the permission to execute")
    return path if os.sep in path else os.path.join(os.curdir, path)


def _run_command(command: list[str]) -> int:
    sys.stdout.flush()
    with subprocess.Popen(command, close_fds=False) as process, _signals_left_to(process):
        status = process.wait()
    return status if status >= 0 else 128 - status


@contextlib.contextmanager
def _signals_left_to(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """What ends the program does not end its observer. A terminal sends Ctrl-C to both."""
    earlier = {
        signal.SIGINT: signal.signal(signal.SIGINT, signal.SIG_IGN),
        signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: process.terminate()),
    }
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _run_script(path: str, arguments: Sequence[str]) -> int:
    """As `python path arguments` would."""
    earlier = sys.argv, sys.path, os.getcwd()
    sys.argv, sys.path = [path, *arguments], [os.path.dirname(os.path.realpath(path)), *sys.path]
    try:
        runpy.run_path(path, run_name="__main__")
        return 0
    except SystemExit as end:
        if not isinstance(end.code, int | None):
            print(end.code, file=sys.stderr)
        return end.code or 0 if isinstance(end.code, int | None) else 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != path:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        return 1
    finally:
        sys.argv, sys.path, folder = earlier
        os.chdir(folder)
