"""One launch on one runtime: compile it, check it, time it."""

import time

import numpy as np

from kernelbench.launch import Launch, Output
from kernelbench.runtimes import Runtime

LONG_LAUNCH_SECONDS = 0.1
AUDITION_SECONDS = 0.06


class WrongResult(Exception):
    pass


class Trial:
    """Only a launch whose first result was right can be timed."""

    def __init__(self, runtime: Runtime, launch: Launch, source: str) -> None:
        self.launch, self.source = launch, source
        values = [item.before_launch() if isinstance(item, Output) else item for item in launch.arguments]
        # OpenCL kernels do not keep their buffers alive.
        self.arguments = [runtime.upload(value) if isinstance(value, np.ndarray) else value for value in values]

        start = time.perf_counter()
        self.launch_and_wait = runtime.compile(source, launch, self.arguments)
        self.launch_and_wait()
        self.seconds_to_first_result = time.perf_counter() - start

        for position, (item, buffer) in enumerate(zip(launch.arguments, self.arguments, strict=True)):
            if isinstance(item, Output) and (mismatch := item.mismatch(runtime.download(buffer, item.expected))):
                raise WrongResult(f"argument {position}: {mismatch}")

    def time_launches(self, seconds: float) -> list[float]:
        """Launch for about `seconds`. A short launch runs at least twice: the first wakes threads and fills caches."""
        times: list[float] = []
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline or (len(times) < 2 and sum(times) < LONG_LAUNCH_SECONDS):
            start = time.perf_counter()
            self.launch_and_wait()
            times.append(time.perf_counter() - start)
        return times


def fastest_trial(runtime: Runtime, launch: Launch) -> Trial:
    """A trial of the spelling that runs fastest, among those that the runtime gets right."""
    trials, errors = [], []
    for source in runtime.spellings(launch):
        try:
            trials.append(Trial(runtime, launch, source))
        except Exception as error:  # a peer may lack sub-groups of 32, or miscompile them
            errors.append(error)
    if not trials:
        raise errors[0]
    if len(trials) == 1:
        return trials[0]
    return min(trials, key=lambda trial: min(trial.time_launches(AUDITION_SECONDS)))
