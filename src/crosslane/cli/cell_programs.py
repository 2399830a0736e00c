"""Running a notebook's cell as a program, in a process of its own, and showing its output as it comes."""

from __future__ import annotations

import codecs
import contextlib
import os
import selectors
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TextIO

from crosslane.errors import Error
from crosslane.toolchain import cache

CELL = "cell"  # what messages call the source
EXTENSIONS = {"cuda": ".cu", "hip": ".hip"}
_SECONDS_TO_STOP = 2


def run_program(text: str, language: str, flags: Sequence[str], arguments: Sequence[str]) -> None:
    with _as_file(text.encode(errors="replace"), EXTENSIONS[language]) as source:
        command = [sys.executable, "-P", "-m", "crosslane", "run", "-I.", *flags, source, "--", *arguments]
        status = _run_showing_output(command, source)
    if status < 0:
        raise Error(f"the program was ended by a signal: {signal.strsignal(-status)}")
    if status:
        raise Error(f"the cell ended with status {status}")


@contextlib.contextmanager
def _as_file(content: bytes, extension: str) -> Iterator[str]:
    """The same text gets the same path if the cache can be written, and so is built only once."""
    with tempfile.TemporaryDirectory(prefix="crosslane-") as spare:
        path = cache.root().absolute() / "cells" / (cache.key(content) + extension)
        try:
            cache.write(path, content)
        except OSError:
            (path := Path(spare, path.name)).write_bytes(content)
        yield str(path)


def _run_showing_output(command: Sequence[str], source: str) -> int:
    # A terminal makes the C library write each line as it comes.
    import pty  # not on Windows, where cells of kernels work
    import tty

    output, terminal = pty.openpty()
    tty.setraw(terminal)
    with open(output, "rb", buffering=0):
        with open(terminal, "wb"):
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=terminal, stderr=subprocess.PIPE)
        assert process.stderr
        with process.stderr:
            try:
                _relay({output: sys.stdout, process.stderr.fileno(): sys.stderr}, source)
                return process.wait()
            except KeyboardInterrupt:
                _stop(process)
                raise Error("interrupted") from None
            finally:
                process.kill()
                process.wait()


def _relay(destinations: Mapping[int, TextIO], source: str) -> None:
    """Until every writer has gone."""
    with selectors.DefaultSelector() as selector:
        for descriptor in destinations:
            selector.register(descriptor, selectors.EVENT_READ, codecs.getincrementaldecoder("utf-8")("replace"))
        while selector.get_map():
            for ready, _ in selector.select():
                try:
                    data = os.read(ready.fd, 1 << 16)
                except OSError:  # how a terminal tells that its other end is closed
                    data = b""
                destinations[ready.fd].write(ready.data.decode(data, final=not data).replace(source, CELL))
                if not data:
                    selector.unregister(ready.fd)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Give the program the chance to clean up."""
    process.send_signal(signal.SIGINT)
    try:
        process.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()
