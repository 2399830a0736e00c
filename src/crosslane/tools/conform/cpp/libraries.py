"""CUB and libcu++."""

import numpy as np

from crosslane.runtime.promises import Promise
from crosslane.tools.conform.cases import Group
from crosslane.tools.conform.comparing import Values, near, only
from crosslane.tools.conform.cpp.models import within
from crosslane.tools.conform.launching import Launcher

group = Group(__file__)
source = group.source("libraries.cu")


def _last_multiple_of_4(values: Values, rank: int) -> int:
    return int([values[0], *(value for value in values[: rank + 1] if value % 4 == 0)][-1])


@group.case("cub", source("block_collectives", 70))
def block_collectives(kernel: Launcher) -> None:
    i, a, out = kernel.index, kernel.random.integers(1, 100, 140, np.int32), np.full(140, -1, np.int32)
    expected = {
        "sum": only(i == 0, a[:135].sum()),
        "key": only(i == 0, (a[:80:2] // 10).argmax()),
        "last": within(0 * i, np.append(a[:135:2], [0, 0]), _last_multiple_of_4),
        "all": a[:135].sum(),
    }
    kernel.table(expected, a=a, out=out)
    kernel.expect("what BlockStore wrote", out, [0, *a[:135].cumsum(), a[:135].sum(), -1, -1, -1])


@group.case("cub", source("warp_collectives"))
def warp_collectives(kernel: Launcher) -> None:
    i, a = kernel.index, kernel.random.integers(1, 100, 64, np.int32)
    expected = {
        "sum": only(i % 32 == 0, within(i // 32, a, lambda v, _: v.sum())),
        "least": only(i % 8 == 0, within(i // 8, a, lambda v, _: v[:5].min())),
        "segment": only(i % 8 % 3 == 0, within(i // 8, a, lambda v, rank: v[rank : rank + 3].sum())),
        "before": within(i // 16, a, lambda v, rank: v[:rank].sum()),
        "all": within(i // 16, a, lambda v, _: v.sum()),
        "last": within(i // 16, a, _last_multiple_of_4),
        "scan.Broadcast(a, 5)": a[i // 16 * 16 + 5],
    }
    kernel.table(expected, a=a)


@group.case("libcu-utilities", source("utilities", 32))
def utilities(kernel: Launcher) -> None:
    a = kernel.random.integers(1, 2**20, 32, np.uint32)
    z = a * 2.0**-20 + 0.5j
    expected: dict[str, object] = {
        "row[0]": a,
        "cuda::ceil_div(a, 7)": lambda a: -(-a // 7),
        "cuda::round_up(a, 10)": lambda a: a + -a % 10,
        "cuda::ilog2(a)": lambda a: a.bit_length() - 1,
        "cuda::std::bit_ceil(a)": lambda a: 1 << (a - 1).bit_length(),
        "cuda::std::rotr(a, 36)": a >> 4 | a << 28,
        "cuda::maximum<>{}(a, 500000l)": np.maximum(a, 500000),
        "cuda::minimum<>{}(a, 500000l)": np.minimum(a, 500000),
        "cuda::round_down(a, 10)": a - a % 10,
        "cuda::is_power_of_two(a % 9)": np.isin(a % 9, [1, 2, 4, 8]),
        "cuda::next_power_of_two(a)": lambda a: 1 << (a - 1).bit_length(),
        "cuda::prev_power_of_two(a)": lambda a: 1 << a.bit_length() - 1,
        "exchanged": 1,
    }
    of_complex = {
        "(z * z + exp(z)).imag()": (z * z + np.exp(z)).imag,
        "sqrt(conj(z)).imag()": np.sqrt(z.conj()).imag,
        "pow(z, z).real()": (z**z).real,
        "log(z).real()": np.log(z).real,
        "(sin(z) + cos(z) + sinh(z) + cosh(z)).real()": (np.sin(z) + np.cos(z) + np.exp(z)).real,
        "cuda::std::polar(abs(z) + norm(z), arg(z)).imag()": (1 + abs(z)) * z.imag,
    }
    kernel.table(expected | {call: near(values, absolute=1e-14) for call, values in of_complex.items()}, a=a)


@group.case("libcu-atomics atomics", source("orders", grid=2))
def orders(kernel: Launcher) -> None:
    i, totals = kernel.index, np.zeros(6, np.int32)
    expected = {
        "wide.compare_exchange_strong(guess, 1ll << 40)": i % 2,
        "guess": 1,
        "wide.load(cuda::memory_order_acquire)": 1 << 40 * (i % 2),
        "near.exchange(3, cuda::memory_order_acq_rel)": i,
        "near.load()": 3,
    }
    totals[5] = 0x1234
    kernel.table(expected, totals=totals, own=np.zeros(128, np.int64))
    kernel.expect("the count, the greatest or the reduced", totals[[0, 2, 3]], [128, 76, i.sum()])
    kernel.expect("the sum of floats", totals.view(np.float32)[1], i.sum() / 2)
    kernel.expect("a sum in a byte", totals.view(np.uint8)[16:20], [7 * 43 % 256, 7 * 43 % 256, 7 * 42 % 256, 0])
    kernel.expect("16 bits", totals.view(np.uint16)[10:], [0x1234, np.bitwise_xor.reduce(i * i)])


@group.case("libcu-atomics atomics", source("release_acquire", grid=2), needs=Promise.SPINNING_APART)
def release_acquire(kernel: Launcher) -> None:
    expected = {"letters[threadIdx.x]": only(kernel.index >= 64, 3 * (kernel.index - 64))}
    kernel.table(expected, flags=np.zeros(64, np.int32), letters=np.zeros(64, np.int32))


@group.case("libcu-waiting", source("pipelines"))
def pipelines(kernel: Launcher) -> None:
    rows = kernel.random.integers(0, 999, (3, 64), np.int32)
    kernel.table({"sum": rows.sum(0)[::-1]}, rows=rows)


@group.case("libcu-waiting", source("barriers", 128), source("semaphores", 128, 2), needs=Promise.SPINNING_APART)
def barriers_and_semaphores(barriers: Launcher, semaphores: Launcher) -> None:
    i, data, total = barriers.index, barriers.random.integers(0, 999, 128, np.int32), np.zeros(1, np.int32)
    barriers.table({"room[127 - i]": data[::-1], "room[i]": only(i < 64, data[(i + 2) % 64])}, data=data)
    semaphores(total)
    semaphores.expect("what the semaphore guards", total, 40)
