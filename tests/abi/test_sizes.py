"""Simplifying keeps a value, and whatever is proved is true."""

import copy
import operator
import pickle
import random

import pytest

from crosslane.abi import sizes

M, N = sizes.Variable("m"), sizes.Variable("n")
INDICES = tuple(map(sizes.Variable, "ijk", (12, N.dim, 4 * M.dim)))
OPERATIONS = [(f, f) for f in (operator.add, operator.add, operator.sub, operator.mul)]
OPERATIONS += [(sizes.minimum, min), (sizes.maximum, max)]


def random_point(source):
    point = {M: source.randint(1, 5), N: source.randint(1, 9)}
    return point | {index: source.randrange(sizes.evaluate(index.extent, point)) for index in INDICES}


def random_expression(source, depth):
    """It, and a function that works it out with Python's own numbers."""
    if not depth:
        leaf = source.choice([*INDICES, M, N, source.randint(-3, 12), source.choice([2, 4, 12])])
        return (leaf, lambda point: leaf) if isinstance(leaf, int) else (leaf.dim, lambda point: point[leaf])
    a, first = random_expression(source, depth - 1)
    if source.random() < 0.4:
        function, b = (
            source.choice([operator.floordiv, operator.mod]),
            source.choice([2, 4, 6, 24, N.dim, 4 * N.dim, M.dim + 1]),
        )
        return function(a, b), lambda point: function(first(point), sizes.evaluate(b, point))
    (ours, theirs), (b, second) = source.choice(OPERATIONS), random_expression(source, source.randrange(depth))
    return ours(a, b), lambda point: theirs(first(point), second(point))


@pytest.mark.parametrize("seed", range(3))
def test_random_expressions(seed):
    source = random.Random(seed)
    for _ in range(200):
        dim, meaning = random_expression(source, source.randint(1, 4))
        span, again = sizes.bounds(dim), sizes.parse(str(dim), INDICES)
        for point in (random_point(source) for _ in range(8)):
            value = meaning(point)
            assert sizes.evaluate(dim, point) == sizes.evaluate(again, point) == value, dim
            assert sizes.evaluator(dim)({variable.text: number for variable, number in point.items()}) == value, dim
            assert not span or sizes.evaluate(span[0], point) <= value <= sizes.evaluate(span[1], point), dim
            assert value >= 0 or not sizes.is_at_most(0, dim), dim


@pytest.mark.parametrize("shape", [(M.dim, N.dim, 12), (3, 1, 4, N.dim), (M.dim, N.dim + 2, N.dim + 2, 8)])
def test_a_reshape_and_its_inverse_cancel(shape):
    at = [sizes.Variable(f"i{axis}", extent).dim for axis, extent in enumerate(shape)]
    whole = sizes.Variable("whole", sizes.product(shape)).dim
    assert sizes.linear(sizes.coordinates_of(whole, shape), shape) == whole
    assert sizes.coordinates_of(sizes.linear(at, shape), shape) == at


@pytest.mark.parametrize("text", ["", "1 / n", "n // 0", "f(n)", "n.real", "1.5", "(" * 3000, "n + " * 2000 + "1"])
def test_other_text_is_refused(text):
    with pytest.raises(ValueError, match="no expression"):
        sizes.parse(text)


def test_a_copy_is_equal():
    dim = sizes.parse("min(m, j // 2) * n + 1", INDICES)
    assert {dim, copy.deepcopy(dim), pickle.loads(pickle.dumps(dim))} == {dim}
