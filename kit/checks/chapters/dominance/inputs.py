"""The graphs that chapter 3's answers are tried on, and the arguments that are made from them."""

from itertools import combinations
from random import Random

from kit.checks.chapters.dominance.definitions import closest_dominators, frontiers
from kit.checks.exercise import Args
from kit.checks.subjects import shapes
from kit.checks.subjects.graphs import Flow, random_graph, sketch
from kit.ir import Label

PUZZLE = sketch("abcdfb cef egh fg bh")

NO_JOINS = ["ab", "abcd", "abc ad"]
ONE_JOIN = ["abd acd", "abc ac"]
ACYCLIC = ["a", *ONE_JOIN, "abcf adf bef", "abce bde ef af"]
LOOPS = ["abb", "abcb bd", "abcdc db be", "abcb bdb ae be", "abceb bdef"]
# Each needs more sweeps than the last, in any depth-first order.
IRREDUCIBLE = ["abcb ac", "abcdcb ad", "abcdedcb ae", "abcdefedcb af", "abcdefghgfedcb ah"]
# A shortcut in the sweeps shows only where a late change has to travel far, which few graphs need.
TANGLES = [
    "ab af bc cd de ec ef fd",
    "ab af bc cd de ef ec fd",
    *(random_graph(Random(seed), "irreducible", most=16) for seed in range(40)),
]
# Every choice of starting nodes, where frontiers form a chain, cycles, and loops within loops.
STARTS = [
    (edges, set(nodes))
    for edges in ("abcde bd ae", "abcdcb ad", "abcdb ac ad", "abccdbe ae")
    for size in range(5)
    for nodes in combinations("abcd", size)
]
UNREACHABLE = ["abc xc", "abc xyxb", "abcd ac xd xb", "ab x"]


def only_idom(flow: Flow) -> Args:
    return closest_dominators(*flow), flow.entry


def with_idom(flow: Flow) -> Args:
    return *flow, closest_dominators(*flow)


def some_nodes(rng: Random, flow: Flow) -> Args:
    size = len(flow.graph)
    if size > 40:  # the middle of a nest, from which the way out is longest
        return ({f"n{size // 2}"},)
    return (set(rng.sample(list(flow.graph), min(size, rng.choice([1, 2, 3, size - 1, size])))),)


def with_frontiers(flow: Flow, nodes: set[Label]) -> Args:
    found = frontiers(*flow)
    return found, nodes & found.keys()


def diamonds(size: int) -> Args:
    """A chain of diamonds with its tree, which is too large to find by the definition."""
    idom = {f"n{n}": f"n{(n - 1) // 3 * 3}" for n in range(1, 3 * size + 1)}
    return shapes.diamonds(size), shapes.ENTRY, idom


def nested_joins(size: int) -> Args:
    """Frontiers that lead from one join to the next, as those of nested `if`s do."""
    return {node: set(targets) for node, targets in shapes.chain(size).items()}, {shapes.ENTRY}
