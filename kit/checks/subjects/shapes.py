"""Shapes of control flow, at any size; and tests for the features that a graph may have."""

from collections.abc import Callable, Iterable
from itertools import pairwise

from kit.ir import Graph, Label, find_path, predecessors, reverse_postorder

ENTRY = "n0"


def chain(size: int) -> Graph:
    return _graph([range(size + 1)])


def tree(size: int) -> Graph:
    """Branches that never join, so that no path is long."""
    return _graph([(n - 1) // 2, n] for n in range(1, size + 1))


def diamonds(size: int) -> Graph:
    return _graph([n, n + arm, n + 3] for n in range(0, 3 * size, 3) for arm in (1, 2))


def loops(size: int) -> Graph:
    """Loops of two nodes, one after another."""
    return _graph([range(2 * size + 2), *([n + 1, n] for n in range(1, 2 * size, 2))])


def nested_ifs(size: int) -> Graph:
    return _graph([range(2 * size + 1), *([n, 2 * size - n] for n in range(size))])


def nested_loops(size: int) -> Graph:
    return _graph([range(2 * size + 2), *([2 * size + 1 - n, n] for n in range(1, size + 1))])


def two_way_chain(size: int) -> Graph:
    """A loop entered at both ends, along which a fact moves back by one node a sweep."""
    return _graph([range(size + 2), range(size + 1, 0, -1), [0, size + 1]])


def one_exit(size: int) -> Graph:
    """A chain in which every node can also go straight to the last."""
    return _graph([range(size + 2), *([n, size + 1] for n in range(size))])


def fan(size: int) -> Graph:
    """One branch with many arms, which all join again."""
    return _graph([0, n, size + 1] for n in range(1, size + 1))


def _graph(paths: Iterable[Iterable[int]]) -> Graph:
    successors: dict[int, list[Label]] = {}
    for path in paths:
        for source, target in pairwise(path):
            successors.setdefault(source, []).append(f"n{target}")
            successors.setdefault(target, [])
    return {f"n{node}": successors[node] for node in sorted(successors)}


def has_self_loop(graph: Graph) -> bool:
    return any(node in targets for node, targets in graph.items())


def widest(graph: Graph) -> int:
    return max(map(len, graph.values()), default=0)


def _retreating(graph: Graph, entry: Label) -> list[tuple[Label, Label]]:
    rank = {node: place for place, node in enumerate(reverse_postorder(graph, entry))}
    return [(a, b) for a in rank for b in graph[a] if rank[b] <= rank[a]]


def _against_the_flow(graph: Graph, entry: Label) -> bool:
    """Whether a node is listed before its only predecessor."""
    place = {node: index for index, node in enumerate(graph)}
    return any(len(ps) == 1 and place[ps[0]] > place[n] for n, ps in predecessors(graph).items())


FEATURES: dict[str, Callable[[Graph, Label], object]] = {
    "a loop": _retreating,
    "a self-loop": lambda graph, entry: has_self_loop(graph),
    "an irreducible loop": lambda graph, entry: any(
        find_path(graph, entry, tail, avoid=head) for tail, head in _retreating(graph, entry)
    ),
    "an unreachable node": lambda graph, entry: len(reverse_postorder(graph, entry)) < len(graph),
    "three predecessors": lambda graph, entry: widest(predecessors(graph)) > 2,
    "three successors": lambda graph, entry: widest(graph) > 2,
    "a layout against the flow": _against_the_flow,
    "a depth of 200": lambda graph, entry: len(reverse_postorder(graph, entry)) >= 200,
    "one name that begins another": lambda graph, entry: any(
        b.startswith(a) for a, b in pairwise(sorted(graph))
    ),
    "an `entry` that is not the entry": lambda graph, entry: "entry" in graph.keys() - {entry},
}
