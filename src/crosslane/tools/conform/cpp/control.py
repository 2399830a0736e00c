"""Where threads part and meet again."""

import numpy as np

from crosslane.tools.conform.cases import Group
from crosslane.tools.conform.comparing import Values, only
from crosslane.tools.conform.cpp.models import ballot, company, within
from crosslane.tools.conform.launching import Launcher

group = Group(__file__)
source = group.source("control.cu")


def turns(kernel: Launcher) -> Values:
    return kernel.random.integers(0, 4, kernel.threads, np.int32)


@group.case("reconvergence", source("leaving_loops", 80))
def leaving_loops(kernel: Launcher) -> None:
    own = turns(kernel)
    inside = ["past_continue", "in_do"]
    inside += [f"before_{exit}" for exit in ("break", "only_break", "goto", "destructor", "inner_return", "return")]
    ends = ("break", "only_break", "while", "do", "goto", "goto_loop", "destructor", "inner_goto", "call")
    expected = dict.fromkeys(inside, company(own)) | {f"after_{end}": ballot(own >= 0) for end in ends}
    kernel.table(expected, own=own, yes=1)


@group.case("reconvergence", source("branches", 80))
def branches(kernel: Launcher) -> None:
    own = turns(kernel)
    counts = [own[0] * own[2] + 1, (1 + own[1]) * own[3], 2, 2]
    expected = {
        **dict.fromkeys(["after_if", "in_or", "between_like_tests", "after_switch"], ballot(own >= 0)),
        "in_like_arms": company(own & 1),
        "in_conditional": ballot(own > 1) * (own > 1),
        "in_and": only(own, ballot(own)),
        "fallen_through": only(own < 2, ballot(own < 2)),
        "in_case": only(own == 2, company(own)),
        "count": np.array(counts)[own],
    }
    kernel.table(expected, own=own, yes=1)


@group.case("reconvergence warp-meeting", source("loops", 80))
def loops(kernel: Launcher) -> None:
    warp, own, a = kernel.index // 32, turns(kernel), kernel.random.integers(0, 99, 80, np.int32)
    own[32:64] %= 2  # so this warp is done before its neighbour
    expected = {
        "company": within(warp, own, lambda v, n: sum(sum(v >= t) << 6 * (v[n] - t) for t in range(v[n] + 1))),
        "sum": lambda i: sum(a[(warp == warp[i]) & (own != turn)].sum() for turn in range(4) if turn != own[i]),
        "last": within(warp, own, lambda v, lane: sum(v >= v[lane])),
        "served_with": company(own),
    }
    kernel.table(expected, own=own, a=a)


@group.case("idle-threads", source("idle_threads", 50))
def idle_threads(kernel: Launcher) -> None:
    own, counter = turns(kernel), np.zeros(1, np.int32)
    expected = {"maybe ? *maybe : -1": np.where(own, own, -1), "12 / own": only(own, 12 // np.maximum(own, 1))}
    kernel.table(expected, own=own, nothing=None, counter=counter, zero=0)
    kernel.expect("the count of an atomic in a branch", counter, sum(own == 1))
