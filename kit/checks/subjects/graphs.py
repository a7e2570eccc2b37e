"""Flow graphs of bare nodes, as a subject."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import compress, product
from random import Random
from string import ascii_lowercase
from typing import Any, NamedTuple

from kit import draw
from kit.checks.exercise import Args, Chosen, Failure, mistake
from kit.checks.subjects import shapes
from kit.checks.subjects.subject import Family, Subject, portions
from kit.ir import Graph, Label, Names, find_path, predecessors, reverse_postorder

SHAPES = ("acyclic", "loops", "irreducible")


class Flow(NamedTuple):
    graph: Graph
    entry: Label


def random_graph(rng: Random, shape: str, unreachable: bool = False, most: int = 12) -> Flow:
    """A graph and its entry. `shape` is "acyclic", "loops" or "irreducible".

    Names, keys and successors are shuffled, so that no answer can lean on their order.
    """
    size = rng.randint(4, most)
    nodes = rng.sample(ascii_lowercase, size + 2)
    nodes, strays = nodes[:size], nodes[size:]
    graph: Graph = {node: [] for node in nodes}

    def connect(source: Label, target: Label) -> None:
        if target not in graph[source]:
            graph[source].append(target)

    for i in range(1, size):
        connect(nodes[rng.randrange(max(0, i - 3), i)], nodes[i])
    for _ in range(rng.randint(1, size // 2 + 1)):
        i, j = sorted(rng.sample(range(size), 2))
        connect(nodes[i], nodes[j])
    for _ in range(0 if shape == "acyclic" else rng.randint(2, size)):
        i = rng.randrange(1, size)
        head, tail = nodes[i], nodes[rng.randrange(i, size)]
        if shape == "irreducible" or not find_path(graph, nodes[0], tail, avoid=head):
            connect(tail, head)
    for stray in strays if unreachable else []:
        graph[stray] = []
        for target in rng.sample(list(graph)[1:], rng.randint(1, 3)):
            connect(stray, target)
    return shuffled(Flow(graph, nodes[0]), rng)


def sketch(edges: str) -> Flow:
    """A graph of one-letter nodes, and its entry, from chains of edges: "abd acd" is a diamond."""
    graph: Graph = {node: [] for node in edges if node != " "}
    for chain in edges.split():
        for source, target in zip(chain, chain[1:], strict=False):
            graph[source].append(target)
    return Flow(graph, edges[0])


def shuffled(flow: Flow, rng: Random) -> Flow:
    """The same graph, with its keys and each list of successors in another order."""
    graph, keys = flow.graph, rng.sample(list(flow.graph), len(flow.graph))
    return Flow({node: rng.sample(graph[node], len(graph[node])) for node in keys}, flow.entry)


def is_flow_graph(graph: Graph, entry: Label) -> bool:
    return not GRAPHS.unfit(Flow(graph, entry))


def smaller_graphs(graph: Graph, entry: Label) -> Iterator[Graph]:
    """The graph less its unreachable part, less many nodes, less one, less an edge."""
    reachable, preds = set(reverse_postorder(graph, entry)), predecessors(graph)
    yield {node: targets for node, targets in graph.items() if node in reachable}
    for part in portions([node for node in graph if node != entry]):
        smaller = graph
        for gone in part:
            smaller = _without(smaller, gone, smaller[gone])
        yield smaller
    for gone in graph:
        for instead in [[], graph[gone]] if gone != entry else []:
            yield _without(graph, gone, instead)
    for source, targets in graph.items():
        for target in targets:
            others = [other for other in targets if other != target]
            yield graph | {source: others}
            # Merge the edge's two ends, unless that would make an edge to the entry.
            if target != source and (source != entry or preds[target] == [entry]):
                yield _without(graph | {source: others + graph[target]}, target, [source])


def _without(graph: Graph, gone: Label, instead: list[Label]) -> Graph:
    smaller = {}
    for node, targets in graph.items():
        if node != gone:
            spliced = (new for old in targets for new in (instead if old == gone else [old]))
            smaller[node] = [target for target in dict.fromkeys(spliced) if target != gone]
    return smaller


def _joined(sources: str, targets: str) -> Flow:
    """An edge from each of some nodes to each of some others, and a loop back from the last."""
    above, below = sources.split(), targets.split()
    graph = {"top": above} | dict.fromkeys(above, below) | dict.fromkeys(below, ["end"])
    return Flow(graph | {below[-1]: [above[0], "end"], "end": []}, "top")


def _side_by_side(*names: str) -> Flow:
    """A fork to these nodes, each with a successor that sorts first and one that sorts last."""
    graph = {"top": list(names)} | {name: [f"0{i}", f"z{i}"] for i, name in enumerate(names)}
    graph |= {f"0{i}": [names[i - 1]] for i in range(len(names))}
    return Flow(graph | {f"z{i}": [] for i in range(len(names))}, "top")


def _every_graph(nodes: str, edges: str) -> Iterator[Graph]:
    """The graph of each subset of these edges."""
    for kept in product([False, True], repeat=len(edges.split())):
        chains = " ".join([*nodes, *compress(edges.split(), kept)])
        yield sketch(chains).graph


@cache
def _tiny(into_the_entry: bool) -> list[Flow]:
    """Every graph of up to three nodes, and every shape of four that has no self-loop."""
    graphs = [*_every_graph("ab", "ab bb"), *_every_graph("abc", "ab ac bb bc cb cc")]
    larger = [*_every_graph("abcd", "ab ac ad bc bd cb cd db dc")]
    if into_the_entry:
        graphs += _every_graph("ab", "aa ab ba bb")
        larger += _every_graph("abc", "ab ac ba bb bc ca cb cc")
    graphs += [each for each in larger if len(each) == 3 and len(reverse_postorder(each, "a")) == 3]
    graphs += [each for each in larger if reverse_postorder(each, "a") == list("abcd")]
    flows = {str(each): Flow(each, "a") for each in graphs}.values()
    # The same graph again from another entry, for an answer that remembers by the graph alone.
    twice = [sketch(edges).graph for edges in ("a b", "acd bdc", "abcd bd ca")]
    return [*flows, *(Flow(graph, entry) for graph in twice for entry in "ab")]


def _with_self_loops(flow: Flow, rng: Random) -> Flow:
    graph = dict(flow.graph)
    for node in graph:
        if node != flow.entry and node not in graph[node] and rng.random() < 0.4:
            graph[node] = [*graph[node], node]
    return shuffled(Flow(graph, flow.entry), rng)


def against_the_flow(shape: Callable[[int], Graph]) -> Callable[[int], Flow]:
    """A shape with its entry as the last key, and every other node before its predecessors."""
    return lambda size: Flow(dict(reversed(shape(size).items())), shapes.ENTRY)


def _seen(failure: Failure) -> Graph:
    """The failing graph, unless the answer was given only something made from it."""
    graph: Graph = failure.specimen.graph
    return graph if graph in failure.args else {}


@mistake("", "a node that is its own successor", fails=["abb bc ac"], passes=["abdb bc ac"])
def self_loop(failure: Failure) -> object:
    """Your code is right on a loop of two nodes, but not on an edge from a node to itself."""
    return shapes.has_self_loop(_seen(failure))


@mistake("", "only two successors looked at", fails=["ab ac ad"], passes=["ab ac", "abd acd"])
def third_successor(failure: Failure) -> object:
    """Your code is right while each node has two successors at most. A node may have more."""
    return shapes.widest(_seen(failure)) > 2


@mistake(
    "",
    "a join with more than two predecessors",
    fails=["ag abcf bdf bef af cg dg eg"],
    passes=["abd acd", "abcb bd", "abcb ac", "abb bc", "abcd ad", "abcdcb ad"],
)
def third_predecessor(failure: Failure) -> object:
    """Your code is right on small graphs whose joins have two predecessors, but not on one with
    more. Does each of them count, wherever it is listed and whatever the others bring?"""
    return shapes.widest(predecessors(_seen(failure))) > 2


class Graphs(Subject[Flow]):
    """A graph and its entry. The generator's words are a shape and, perhaps, "unreachable"."""

    count = 20
    varied = 120
    into_the_entry = False  # whether an edge may lead there
    traps: Sequence[Chosen] = (
        "a",
        "abb bcc cd",  # two self-loops in a row
        "ab ac bd ce",  # listed so that every edge goes forward, but in no walk's order
        "abdeg acd dfg",  # two diamonds in a row
        "abcb cded df",  # two loops in a row
        "abg acg adg aeg afg",
        "abcf bdf bef af",  # the one predecessor that makes a difference comes last,
        "af abcf bdf bef",  # or first,
        "abcf ae ef bdf",  # or between the others
        "abcb bdb beb bf",
        "abcb cdc ded eb ef",
        "abcdb ac ad",  # a loop with three entries
        "abc ade xyzx yc zd",  # an unreachable loop, with two ways out
        "abc xx xb yb zb",
        "abcdefgz gfedcbz",  # a loop left at both ends, which is slow to settle backwards
        "adcbz bcdefgz gfed",
        "abcb ad",  # a loop with no way out
        "abcdc",  # and with no branch before it
        "ab xyy",  # or none that the entry reaches
        "abcee bde ef af",  # a join that heads a loop, inside a branch
        "abcefe bde fg ag",
        "abc ac s t u v w x y z",  # more nodes than edges
        # Names that spell the same when joined, sorted or tidied.
        _joined("a ab a.b a_b a-b a,b a>b", "c bc b.c b_c b-c b,c b>c"),
        _side_by_side("a", "am", "a.m", "a_m", "a m", "a:m"),
        _side_by_side("b1", "b01", "B1", "b1 ", "b.1", "_b1"),
        _side_by_side("n" * 40 + "1", "n" * 40 + "2", "n", "n,m", "n-m", "n->m"),
        _joined("0 1 2 10 11", "-1 1.0 01 True None"),
        _joined("a A .a a. a:", "b B .b b. b:"),
        Flow({"a b": ["a", "b c"], "a": ["b c"], "b c": ["b"], "b": []}, "a b"),
    )
    families = (
        Family(against_the_flow(shapes.chain), 300),
        Family(against_the_flow(shapes.diamonds), 40),
        Family(against_the_flow(shapes.nested_ifs), 110),
        Family(against_the_flow(shapes.nested_loops), 70),
        Family(against_the_flow(shapes.two_way_chain), 40),
        Family(against_the_flow(shapes.one_exit), 40),
        Family(against_the_flow(shapes.fan), 40),
    )
    disguises: Sequence[Callable[[Flow, Random], Flow]] = (shuffled, _with_self_loops)
    features: dict[str, Callable[..., object]] = {
        name: (lambda flow, test=test: test(*flow)) for name, test in shapes.FEATURES.items()
    }
    mistakes = (self_loop, third_successor, third_predecessor)

    def read(self, text: str) -> Flow:
        return sketch(text)

    def make(self, rng: Random, *words: str) -> Flow:
        if not words:
            return random_graph(rng, rng.choice(SHAPES), rng.random() < 0.3, most=18)
        return random_graph(rng, words[0], "unreachable" in words)

    def tiny(self) -> Iterable[Flow]:
        return _tiny(self.into_the_entry)

    def vary(self, specimen: Flow, rng: Random) -> Flow:
        """An edge more or less, or a new node on an edge or at the end of one."""
        graph, entry = specimen
        source, target, new = *rng.choices(list(graph), k=2), Names(graph).fresh("v")
        others = [each for each in graph[source] if each != target]
        toggled = others if target in graph[source] else [*others, target]
        detours = [{source: [*others, new], new: after} for after in ([target], [])]
        change = rng.choice([{source: toggled}] * 4 + detours)
        return shuffled(Flow(graph | change, entry), rng)

    def unfit(self, specimen: Flow) -> str | None:
        graph, entry = specimen
        if entry not in graph:
            return f"the graph has no node called `{entry}`"
        for node, targets in graph.items():
            for target in targets:
                if target not in graph:
                    return f"there is an edge {node} → {target}, so `{target}` must be a key too"
                if target == entry and not self.into_the_entry:
                    return f"no edge may lead to the entry, but {node} → {entry} does"
                if targets.count(target) > 1:
                    return f"the edge {node} → {target} is listed twice"
        return None

    def smaller(self, specimen: Flow) -> Iterable[Flow]:
        return (Flow(graph, specimen.entry) for graph in smaller_graphs(*specimen))

    def names(self, specimen: Flow) -> list[list[str]]:
        return [list(self.in_order(specimen).graph)]

    def in_order(self, specimen: Flow) -> Flow:
        graph, entry = specimen
        return Flow(
            {node: graph[node] for node in [*reverse_postorder(graph, entry), *graph]}, entry
        )

    def arguments(self, specimen: Flow, *extras: Any) -> Args:
        return *specimen, *extras

    def draw(self, specimen: Flow, **overlays: Any) -> Any:
        return draw.graph(*specimen, **overlays)


def _back_to_the_entry(flow: Flow, rng: Random) -> Flow:
    node = rng.choice(list(flow.graph))
    targets = list(dict.fromkeys([flow.entry, *flow.graph[node]]))
    return shuffled(Flow(flow.graph | {node: targets}, flow.entry), rng)


class AnyGraphs(Graphs):
    """One in which edges may lead to the entry too."""

    into_the_entry = True
    traps = (*Graphs.traps, "aa", "aab", "aba ac", "abca bd", "ab ca")
    disguises = (*Graphs.disguises, _back_to_the_entry)
    features = Graphs.features | {"an edge to the entry": lambda f: predecessors(f.graph)[f.entry]}


GRAPHS, ANY_GRAPHS = Graphs(), AnyGraphs()
