"""The measurements. Runtimes take turns, so that a slow spell of the machine falls on all of them."""

import pickle
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kernelbench.launch import Launch
from kernelbench.worker import Worker, WorkerError, wait_until_idle
from kernelbench.workloads import empty

Seconds = dict[str, float]  # by runtime; one that failed is absent

ROUNDS = 7
TURN_SECONDS = 0.04


def is_outclassed(name: str, rounds: dict[str, list[float]]) -> bool:
    """A peer that two rounds found four times slower than the other cannot matter to the ratio, and costs minutes."""
    peers = {peer: min(times) for peer, times in rounds.items() if peer != "crosslane" and len(times) >= 2}
    return name in peers and peers[name] > 4 * min(peers.values())


class Contest:
    def __init__(self, workers: list[Worker], folder: Path, threads: int) -> None:
        self.workers = workers
        self.folder = folder
        self.empty_launch = empty(blocks=threads)
        self.failures: dict[str, dict[str, str]] = {}  # by runtime, then kernel

    def warm_up(self) -> None:
        """Do each runtime's imports and build its one-time parts, with a kernel whose compile is not timed."""
        self.time_to_first_result(self.empty_launch)

    def restart(self) -> None:
        for worker in self.workers:
            worker.restart()
        self.warm_up()

    def time_to_first_result(self, launch: Launch) -> Seconds:
        return self._send(launch, "time_to_first_result")

    def time_kernel(self, launch: Launch) -> Seconds:
        """The fastest launch: other work on the machine only ever adds time."""
        return self._best_round(launch, min)

    def time_kernel_on_gpu(self, launch: Launch) -> Seconds:
        """The median batch of the best round: a GPU's clock rate varies, so its fastest batch is luck."""
        return self._best_round(launch, statistics.median, "prepare_for_events", "time_by_events")

    def time_empty_launch(self) -> Seconds:
        """The median of the best round: one lucky launch in thousands is not the latency that a user sees."""
        return self._best_round(self.empty_launch, statistics.median)

    def _best_round(
        self,
        launch: Launch,
        summarise: Callable[[list[float]], float],
        prepare: str = "prepare",
        measure: str = "time_launches",
    ) -> Seconds:
        rounds: dict[str, list[float]] = {name: [] for name in self._send(launch, prepare)}
        for number in range(ROUNDS):
            first = number % len(self.workers)
            for worker in self.workers[first:] + self.workers[:first]:
                if worker.name not in rounds or is_outclassed(worker.name, rounds):
                    continue
                if turn := self._ask_each([worker], launch, measure, TURN_SECONDS):
                    rounds[worker.name].append(summarise(turn[worker.name]))
                else:
                    del rounds[worker.name]
        return {name: min(times) for name, times in rounds.items()}

    def _send(self, launch: Launch, command: str) -> dict[str, Any]:
        # Inputs run to a hundred megabytes, which a file carries faster than three pipes.
        pickled = self.folder / "launch.pickle"
        pickled.write_bytes(pickle.dumps(launch, pickle.HIGHEST_PROTOCOL))
        wait_until_idle()
        return self._ask_each(self.workers, launch, command, pickled)

    def _ask_each(self, workers: list[Worker], launch: Launch, command: str, argument: Any) -> dict[str, Any]:
        replies = {}
        for worker in workers:
            try:
                replies[worker.name] = worker.ask(command, argument)
            except WorkerError as error:
                self.failures.setdefault(worker.name, {})[launch.kernel] = str(error)
        return replies
