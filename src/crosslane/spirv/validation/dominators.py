"""Dominator trees, by Lengauer and Tarjan's method with path compression, without recursion."""

from collections.abc import Callable, Iterable

from .program import Block


class Dominators:
    """`order` lists the blocks that the entry reaches, each after its dominators; `parent` is the nearest of those."""

    def __init__(self, entry: Block, successors: Callable[[Block], Iterable[Block]]) -> None:
        self.order = [entry]
        self.back_edges: list[tuple[Block, Block]] = []
        nearest = _immediate_dominators(*self._search(entry, successors))
        self.parent = {block: self.order[nearest[index]] for index, block in enumerate(self.order) if index}
        size = [1] * len(nearest)
        for index in range(len(nearest) - 1, 0, -1):
            size[nearest[index]] += size[index]
        # Each subtree gets a range of numbers, which makes a query two comparisons.
        start, free = [0] * len(nearest), [1] * len(nearest)
        for index in range(1, len(nearest)):
            start[index] = free[nearest[index]]
            free[nearest[index]] += size[index]
            free[index] = start[index] + 1
        self._range = {block: (start[index], start[index] + size[index]) for index, block in enumerate(self.order)}

    def reaches(self, block: Block) -> bool:
        return block in self._range

    def dominates(self, above: Block, below: Block) -> bool:
        first, end = self._range.get(above, (0, 0))
        return below in self._range and first <= self._range[below][0] < end

    def _search(
        self, entry: Block, successors: Callable[[Block], Iterable[Block]]
    ) -> tuple[list[int], list[list[int]]]:
        number, parent = {entry: 0}, [0]
        predecessors: list[list[int]] = [[]]
        path, on_path = [(entry, iter(successors(entry)))], {entry}
        while path:
            block, remaining = path[-1]
            target = next(remaining, None)
            if target is None:
                on_path.remove(path.pop()[0])
                continue
            if target in on_path:
                self.back_edges.append((block, target))
            elif target not in number:
                number[target] = len(self.order)
                self.order.append(target)
                parent.append(number[block])
                predecessors.append([])
                path.append((target, iter(successors(target))))
                on_path.add(target)
            predecessors[number[target]].append(number[block])
        return parent, predecessors


def _immediate_dominators(parent: list[int], predecessors: list[list[int]]) -> list[int]:
    count = len(parent)
    semi, best, ancestor, nearest = list(range(count)), list(range(count)), [-1] * count, [0] * count
    waiting: list[list[int]] = [[] for _ in range(count)]

    def lowest(vertex: int) -> int:
        chain, top = [], vertex
        while ancestor[top] >= 0 and ancestor[ancestor[top]] >= 0:
            chain.append(top)
            top = ancestor[top]
        for link in reversed(chain):
            if semi[best[ancestor[link]]] < semi[best[link]]:
                best[link] = best[ancestor[link]]
            ancestor[link] = ancestor[ancestor[link]]
        return best[vertex]

    for vertex in range(count - 1, 0, -1):
        semi[vertex] = min(semi[lowest(source)] for source in predecessors[vertex])
        waiting[semi[vertex]].append(vertex)
        above = ancestor[vertex] = parent[vertex]
        while waiting[above]:
            other = waiting[above].pop()
            candidate = lowest(other)
            nearest[other] = candidate if semi[candidate] < semi[other] else above
    for vertex in range(1, count):
        if nearest[vertex] != semi[vertex]:
            nearest[vertex] = nearest[nearest[vertex]]
    return nearest
