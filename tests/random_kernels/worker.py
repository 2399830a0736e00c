"""Runs trials in a process of their own, so that a crash or a hang is one more kind of failure."""

import multiprocessing
import re
from typing import NamedTuple

from random_kernels.routes import first_difference


class Failure(NamedTuple):
    kind: str  # stays the same while a kernel shrinks
    detail: str


def _serve(connection):
    while request := connection.recv():
        try:
            difference = first_difference(*request)
            connection.send(difference and Failure("a wrong result", difference))
        except Exception as error:
            detail = f"{type(error).__name__}: {error}"
            connection.send(Failure(re.sub(r"\d+| with the IR in .*", "", detail.splitlines()[0]), detail))


class Worker:
    def __init__(self, timeout):
        self.timeout = timeout
        self.process = None

    def judge(self, trial, route):
        """Gives a Failure, or None."""
        if not self.process:
            context = multiprocessing.get_context("spawn")
            self.connection, theirs = context.Pipe()
            self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
            self.process.start()
            theirs.close()
        self.connection.send((trial, route))
        if not self.connection.poll(self.timeout):
            self.close()
            return Failure("a hang", f"no result after {self.timeout} s")
        try:
            failure = self.connection.recv()
        except EOFError:
            return Failure("a crash", f"the process ended with status {self.close()}")
        if failure and failure.kind.startswith(("LaunchError", "DeviceError")):
            self.close()  # after a fault, a GPU's driver refuses all work
        return failure

    def close(self):
        process, self.process = self.process, None
        if not process:
            return None
        process.kill()
        process.join()
        return process.exitcode
