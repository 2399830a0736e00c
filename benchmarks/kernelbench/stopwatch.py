"""Times a kernel by the GPU's own clock, with none of the host's time in the figure."""

import time
from collections.abc import Callable

import numpy as np

from kernelbench.launch import Launch
from kernelbench.runtimes import GpuRuntime

BATCH_SECONDS = 0.002
LARGEST_BATCH = 50  # well within a driver's queue, so that no launch blocks
LONGEST_HOLD = 1 << 26

HOLD = """
__global__ void hold(unsigned* state, int steps) {
    unsigned x = *state;
    for (int step = 0; step < steps; ++step) x = (x ^ (x >> 7)) * 2654435761u;
    *state = x;
}
"""


class Stopwatch:
    """A GPU finishes a short kernel sooner than Python launches the next one, so events would time Python.

    Launches therefore queue behind a kernel that holds the GPU, and a batch counts only if the hold outlasted the host.
    """

    def __init__(self, runtime: GpuRuntime) -> None:
        self.runtime = runtime
        self.state = runtime.upload(np.ones(1, np.uint32))
        self.events = [runtime.event() for _ in range(3)]
        self._set_hold(1 << 10)

    def time_launches(self, enqueue: Callable[[], None], seconds: float) -> list[float]:
        """The mean of each batch, over about `seconds`. The first launch warms up, and sizes the batches."""
        count = max(1, min(LARGEST_BATCH, int(BATCH_SECONDS / self._time_batch(enqueue, 1))))
        times: list[float] = []
        deadline = time.perf_counter() + seconds
        while not times or time.perf_counter() < deadline:
            times.append(self._time_batch(enqueue, count) / count)
        return times

    def _time_batch(self, enqueue: Callable[[], None], count: int) -> float:
        held, started, ended = self.events
        while self.steps <= LONGEST_HOLD:
            for _ in range(3):  # the host may only have been interrupted
                before = time.perf_counter()
                held.record()
                self.hold()
                started.record()
                for _ in range(count):
                    enqueue()
                ended.record()
                queueing = time.perf_counter() - before
                ended.synchronize()
                if self.runtime.seconds_between(held, started) > queueing:
                    return self.runtime.seconds_between(started, ended)
            self._set_hold(2 * self.steps)
        raise RuntimeError("launches wait for the GPU, so they cannot be queued ahead of it")

    def _set_hold(self, steps: int) -> None:
        self.steps = steps
        self.hold = self.runtime.launcher(HOLD, Launch("hold", (1,), (1,), []), [self.state, steps])
