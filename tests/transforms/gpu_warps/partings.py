"""Random kernels whose threads part in every way, and meet in between. Each comes with what the rules say it gives.

A thread folds all that it learns into its `h`. The model runs the whole block in step, on lists of thread numbers.
"""

import random
from typing import NamedTuple

import numpy as np

BLOCKS = [(64, 1, 1), (96, 1, 1), (32, 3, 1), (16, 4, 1), (72, 1, 1), (20, 2, 2), (128, 1, 1)]
# These read the same in C and in Python.
CONDITIONS = [
    *["(h >> 7 & 1) == 0", "(h >> 9 & 3) == 0", "(h >> 5 & 7) != 0", "(t & 3) == i", "(t & 31) < 20", "x < 40"],
    *["x < 32", "x > 63", "x + 1 < 32", "(x >> 5) == 1", "(x >> 4) == 1", "y == 1", "(x + 32 * i & 64) == 0"],
    *["n > 2", "i == 1", "x < 16", "(x & 1) == 0"],
]
_WORD = 0xFFFFFFFF


class Statement(NamedTuple):
    text: str
    run: object  # takes the model and the active threads, and gives those that go on to the next statement
    jumps: bool = False


class Model:
    def __init__(self, block):
        self.block, self.count = block, int(np.prod(block))
        self.h = [t * 2654435761 & _WORD for t in range(self.count)]
        self.memory = {"v": [0] * 128, "s": [0] * 128}
        self.jumped, self.turns = {}, [0]

    def holds(self, condition, t):
        x, y = t % self.block[0], t // self.block[0] % self.block[1]
        return eval(condition, {"h": self.h[t], "t": t, "x": x, "y": y, "n": 3, "i": self.turns[-1]})

    def learn(self, threads, fact):
        for t, bits in [(t, fact(t, [u for u in threads if u // 32 == t // 32])) for t in threads]:
            self.h[t] = ((self.h[t] ^ self.h[t] >> 13) * 40503 + bits + 1) & _WORD
        return threads

    def run(self, statements, threads):
        for statement in statements:
            threads = threads and statement.run(self, threads)
        return threads


def _bits(threads):
    return sum(1 << t % 32 for t in threads)


def _learning(text, fact):
    return Statement(f"learn(h, {text});", lambda m, threads: m.learn(threads, lambda t, warp: fact(m, t, warp)))


def _shuffle(name, operand, width):
    def fact(m, t, warp):
        first = t - t % width
        source = {"": first + operand % width, "_up": t - operand, "_down": t + operand, "_xor": t ^ operand}[name]
        if source >= first + width or (name == "_up" and source < first):
            source = t
        return m.h[source] if source in warp else 0

    return _learning(f"__shfl{name}(h, {operand}, {width})", fact)


def _store(array):
    def run(m, threads):
        for t in threads:
            m.memory[array][t] = m.h[t]
        return threads

    return Statement(f"{array}[t] = h;", run)


def _text(statements):
    return "{\n" + "".join(f"{statement.text}\n" for statement in statements) + "}"


class Generator:
    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.block = self.dice.choice(BLOCKS)
        self.kinds = self.dice.choice(["w", "w", "wv", "v", "wb", "b", "wvb"])
        self.labels = 0

    def warp_operation(self):
        dice, condition = self.dice, self.dice.choice(CONDITIONS)
        shuffle = _shuffle(dice.choice(["", "_up", "_down", "_xor"]), dice.randrange(20), dice.choice([32, 32, 8]))
        return dice.choice(
            [
                shuffle,
                shuffle,
                _learning("__activemask()", lambda m, t, warp: _bits(warp)),
                _learning(f"__ballot({condition})", lambda m, t, warp: _bits(u for u in warp if m.holds(condition, u))),
                _learning(
                    "__match_any(h & 3)", lambda m, t, warp: _bits(u for u in warp if (m.h[u] - m.h[t]) % 4 == 0)
                ),
                _learning(
                    "__reduce_add_sync(__activemask() & 0xffffu << (t & 16), h)",
                    lambda m, t, warp: sum(m.h[u] for u in warp if u // 16 == t // 16),
                ),
            ]
        )

    def exchange(self, kind):
        flip = self.dice.randrange(1, 32 if kind == "v" else 128)
        if kind == "w":
            return [self.warp_operation()]
        if kind == "v":
            return [
                self.dice.choice([_store("v"), _learning(f"v[t ^ {flip}]", lambda m, t, _: m.memory["v"][t ^ flip])])
            ]
        count = Statement(
            "learn(h, __syncthreads_count(h & 1));",
            lambda m, threads: m.learn(threads, lambda *_: sum(m.h[t] & 1 for t in threads)),
        )
        barrier = Statement("__syncthreads();", lambda m, threads: threads)
        load = _learning(f"s[t ^ {flip}]", lambda m, t, _: m.memory["s"][t ^ flip])
        return [_store("s"), barrier, load, self.dice.choice([barrier, count])]

    def jump(self, labels):
        label = self.dice.choice(labels)

        def run(m, threads):
            m.jumped.setdefault(label, []).extend(threads)
            return []

        return Statement("{ out[t] = h; return; }" if label == "return" else f"goto {label};", run, jumps=True)

    def branch(self, depth, labels, kinds):
        condition = self.dice.choice(CONDITIONS)
        first = self.statements(depth + 1, labels, kinds, may_jump=True)
        # Nothing says which arm runs first, so only one of them shares memory.
        has_else = self.dice.random() < 0.5 and not any(statement.jumps for statement in first)
        second = self.statements(depth + 1, labels, kinds.strip("vb")) if has_else else []

        def run(m, threads):
            taking = [t for t in threads if m.holds(condition, t)]
            return m.run(first, taking) + m.run(second, [t for t in threads if t not in taking])

        return Statement(f"if ({condition}) {_text(first)}" + f" else {_text(second)}" * bool(second), run)

    def loop(self, depth, labels, kinds):
        self.labels += 1
        end, again = f"end{self.labels}", f"again{self.labels}"
        limit = self.dice.choice(["i < n", "i < 2", "i < (t & 3)", "i < (x >> 5) + 1"])
        body = self.statements(depth + 1, [*labels, end, again], kinds)

        def run(m, threads):
            m.turns.append(0)
            while threads:
                staying = [t for t in threads if m.holds(limit, t)]
                m.jumped.setdefault(end, []).extend(t for t in threads if t not in staying)
                threads = m.run(body, staying) + m.jumped.pop(again, [])
                m.turns[-1] += 1
            m.turns.pop()
            return m.jumped.pop(end)

        return Statement(f"for (unsigned i = 0; {limit}; i++) {{ {_text(body)} {again}:; }} {end}:;", run)

    def statements(self, depth, labels, kinds, may_jump=False):
        found = []
        for _ in range(self.dice.randint(3, 5) if depth == 0 else self.dice.randint(0 if may_jump else 2, 3)):
            if depth < 3 and self.dice.random() < 0.55 - 0.1 * depth:
                found.append(self.dice.choice([self.branch, self.branch, self.loop])(depth, labels, kinds))
            elif kinds:
                found += self.exchange(self.dice.choice(kinds))
        return found + [self.jump(labels)] * (may_jump and self.dice.random() < 0.2 + 0.1 * len(labels))


def generate(seed):
    """The source of `k(out, n)`, its block, and `out` for an `n` of 3."""
    generator = Generator(seed)
    statements = generator.statements(0, ["return"], generator.kinds)
    source = f"""
__device__ void learn(unsigned& h, unsigned fact) {{ h = (h ^ h >> 13) * 40503 + fact + 1; }}
__global__ void k(unsigned* out, unsigned n) {{
__shared__ volatile unsigned v[128];
__shared__ unsigned s[128];
unsigned x = threadIdx.x, y = threadIdx.y, t = x + blockDim.x * (y + blockDim.y * threadIdx.z);
unsigned h = t * 2654435761u, i = 0;
if (t < 32) for (int j = t; j < 128; j += 32) v[j] = s[j] = 0;
__syncthreads();
{_text(statements)}
out[t] = h;
}}"""
    model = Model(generator.block)
    model.run(statements, list(range(model.count)))
    return source, generator.block, model.h
