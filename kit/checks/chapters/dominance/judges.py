"""Verdicts on chapter 3's answers, each with a witness from the graph."""

from collections.abc import Collection
from itertools import pairwise

from kit.checks.chapters.dominance import definitions
from kit.checks.exercise import Flaw, listed
from kit.ir import Graph, Label, find_path

Frontiers = dict[Label, set[Label]]


def judge_idom(idom: dict[Label, Label], graph: Graph, entry: Label) -> Flaw | None:
    if idom == (right := definitions.closest_dominators(graph, entry)):
        return None
    below = definitions.dominated(graph, entry)
    if entry in idom:
        return Flaw("entry", f"The entry `{entry}` has no immediate dominator: leave it out.")
    if flaw := _judge_keys(idom, right):
        return flaw
    for node in right:
        claimed = idom[node]
        if claimed == node:
            return Flaw("strict", f"`{node}` cannot be its own immediate dominator.", (node,))
        if node not in below.get(claimed, ()):
            path = find_path(graph, entry, node, claimed)
            message = f"`{claimed}` does not dominate `{node}`: {' → '.join(path)} avoids it."
            return Flaw("dominates", message, (node, *pairwise(path)))
    for node in right:
        if idom[node] != right[node]:
            message = f"`{idom[node]}` dominates `{node}`, but is not its closest strict dominator"
            witness = f"every path from `{idom[node]}` to `{node}` also passes `{right[node]}`"
            return Flaw("closest", f"{message}: {witness}.", (node,))
    return None


def judge_tree(tree: Graph, idom: dict[Label, Label], entry: Label) -> Flaw | None:
    if flaw := _judge_keys(tree, [entry, *idom]):
        return flaw
    for node, children in tree.items():
        right = [child for child in idom if idom[child] == node]
        if sorted(children) != sorted(right):
            message = f"`{node}` is the immediate dominator of {listed(sorted(right))}"
            return Flaw("children", f"{message}, but you list {listed(children)}.", (node,))
    return None


def judge_frontiers(found: Frontiers, graph: Graph, entry: Label, idom: object) -> Flaw | None:
    if found == (right := definitions.frontiers(graph, entry)):
        return None
    below = definitions.dominated(graph, entry)
    if flaw := _judge_keys(found, right):
        return flaw
    for node in right:
        for member in sorted(right[node] - found[node]):
            pred = min(inside for inside in below[node] if member in graph[inside])
            because = (
                f"there is an edge {pred} → {member}, and `{node}` dominates "
                f"{_naming(pred, node)} but does not strictly dominate {_naming(member, node)}"
            )
            message = f"`{member}` belongs in the frontier of `{node}`: {because}."
            return Flaw("missing", message, (node, (pred, member)))
        for member in sorted(found[node] - right[node]):
            because = f"dominates no predecessor of `{member}`"
            if member in below[node] - {node}:
                because = f"strictly dominates `{member}`"
            message = f"`{member}` is not in the frontier of `{node}`: `{node}` {because}."
            return Flaw("extra", message, (node, member))
    return None


def judge_iterated(found: set[Label], frontier: Frontiers, nodes: set[Label]) -> Flaw | None:
    right = definitions.closure(frontier, nodes)
    for source in sorted(nodes) + sorted(found & right):
        for member in sorted(frontier[source] - found):
            role = "one of the given nodes" if source in nodes else "in your result"
            why = f"it is in the frontier of `{source}`, which is {role}"
            return Flaw("missing", f"`{member}` is missing: {why}.", (member,))
    for member in sorted(found - right):
        message = f"`{member}` does not belong: no chain of frontiers leads to it from"
        return Flaw("extra", f"{message} {listed(nodes)}.", (member,))
    return None


def _naming(node: Label, subject: Label) -> str:
    return "itself" if node == subject else f"`{node}`"


def _judge_keys(found: Collection[Label], right: Collection[Label]) -> Flaw | None:
    for node in right:
        if node not in found:
            message = f"`{node}` is reachable, but is not a key of the result."
            return Flaw("no key", message, (node,))
    for node in found:
        if node not in right:
            message = f"`{node}` is not a node that the entry reaches, so it must not be a key."
            return Flaw("extra key", message, (node,))
    return None
