"""The known mistakes of chapter 3. Each function is a sign of one, and its docstring the advice."""

from collections.abc import Iterator
from functools import partial

from kit.checks.chapters.dominance import definitions
from kit.checks.chapters.dominance.definitions import closest_dominators, closure, frontiers
from kit.checks.exercise import Failure, mistake
from kit.ir import Graph, Label, find_path, reverse_postorder

IDOM, FRONTIERS = "immediate_dominators", "dominance_frontiers"
STRAYS, ENDS = "Nodes that nothing reaches", "Where dominance ends"
ONE_ARM, NESTED, HEADER = ("abd acd", {"b"}), ("abcde bd ae", {"c"}), ("abcb bd", {"b"})
in_idom = partial(mistake, IDOM, section="Finding the tree")
in_sweeps = partial(in_idom, section="Is one sweep enough?")
in_tree = partial(mistake, "dominator_tree", section="The dominator tree")
in_frontiers = partial(mistake, FRONTIERS, section="Computing frontiers", passes=["abd acd"])
in_iterated = partial(mistake, "iterated_frontier", section="Iterated frontiers", passes=[ONE_ARM])


def _forward_graphs(graph: Graph, entry: Label) -> Iterator[Graph]:
    """The graph less the edges that go back, in each of the two usual reverse postorders."""
    for flip in 1, -1:
        order = reverse_postorder({node: graph[node][::flip] for node in graph}, entry)
        yield {a: [b for b in graph[a] if b in order[i + 1 :]] for i, a in enumerate(order)}


@in_sweeps("a single sweep", fails=["abcdcb ad"], passes=["abcb bd"])
def single_sweep(failure: Failure) -> object:
    """The result ignores an edge from a node that comes later in reverse postorder. In a loop with
    two entries, that edge changes the answer."""
    graph, entry = failure.args
    forward = _forward_graphs(graph, entry)
    return any(failure.output == closest_dominators(each, entry) for each in forward)


@in_sweeps("a tree that one more sweep would change", passes=["abcdcb ad", "abcb bd", "abd acd"])
def too_few_sweeps(failure: Failure) -> object:
    """Your code is right on simpler loops, but here a node is too low: a path round a loop with
    several entries avoids its parent. If you sweep, how do you decide that you are done, and which
    nodes do you look at again? If not, follow that path through your method."""
    (graph, entry), idom = failure.args, failure.output
    right = closest_dominators(graph, entry)
    # Every node is somewhere between where the first sweep puts it and where it belongs.
    return failure.flaw.rule == "dominates" and any(
        all(idom[n] in below[right[n]] and n in below[idom[n]] - {idom[n]} for n in right)
        for below in (definitions.dominated(each, entry) for each in _forward_graphs(graph, entry))
    )


@mistake(f"{IDOM} {FRONTIERS}", "unreachable nodes counted", STRAYS, passes=["abc ac", "abcb bd"])
def unreachable_counted(failure: Failure) -> object:
    """No path from the entry goes through an unreachable node, so it must not be in the result,
    and its edges must have no say."""
    graph, entry, *idom = failure.args
    strays = set(graph) - definitions.reachable(graph, entry)
    if failure.output is None:
        return strays
    right = frontiers(graph, entry) if idom else closest_dominators(graph, entry)
    wrong = [node for node in graph if failure.output.get(node) != right.get(node)]
    return wrong and all(any(find_path(graph, stray, node) for stray in strays) for node in wrong)


@in_idom("one predecessor taken for the dominator", fails=["abd acd"], passes=["abc ad"])
def one_predecessor(failure: Failure) -> object:
    """That is right when there is only one. At a join, look for what all of them share."""
    graph, _ = failure.args
    parents = all(node in graph[parent] for node, parent in failure.output.items())
    return failure.flaw.rule == "dominates" and parents


@in_tree("leaves left out", fails=["a"])
def leaves_omitted(failure: Failure) -> object:
    """A walk over the tree will ask every node for its children, including those with none. The
    entry is one of those if it is the only node."""
    idom, _ = failure.args
    return failure.flaw.rule == "no key" and set(failure.output) == set(idom.values())


@in_tree("descendants listed as children", fails=["abc"], passes=["ab"])
def descendants_listed(failure: Failure) -> object:
    """A node dominates its whole subtree, but it is the immediate dominator of one level only."""
    idom, entry = failure.args
    return failure.flaw.rule == "children" and set(failure.output[entry]) == set(idom)


@in_frontiers("a loop header missing from its own frontier", section=ENDS, fails=["abcb bd ad"])
def header_omitted(failure: Failure) -> object:
    """A node dominates itself, but never strictly. Read the definition again with that in mind."""
    right = frontiers(*failure.specimen)
    return failure.output == {node: frontier - {node} for node, frontier in right.items()}


@in_frontiers("only predecessors get a frontier", fails=["abcd ad"])
def no_climb(failure: Failure) -> object:
    """An edge can also leave the regions of the nodes above its source in the tree."""
    graph, right = failure.args[0], frontiers(*failure.specimen)
    return failure.output == {node: found & set(graph[node]) for node, found in right.items()}


@in_frontiers("the relation the wrong way round", fails=["abd acd"], passes=["abc"])
def inside_out(failure: Failure) -> object:
    """Each node lists the frontiers that it is in. It should list the nodes that are in its own."""
    right = frontiers(*failure.specimen)
    return failure.output == {a: {b for b in right if a in right[b]} for a in right}


@in_iterated("frontiers not iterated", fails=[NESTED])
def not_iterated(failure: Failure) -> object:
    """A node where values meet is itself a source of a new value, and has a frontier of its own."""
    frontier, nodes = failure.args
    return failure.output == {member for node in nodes for member in frontier[node]}


@in_iterated("a chain of frontiers not followed to its end", passes=[NESTED, HEADER])
def cut_short(failure: Failure) -> object:
    """Your code follows short chains, but here it leaves one too soon. Every node that is reached
    has its frontier read, and nothing but running out of new nodes ends the search."""
    frontier, nodes = failure.args
    lost = closure(frontier, nodes) - failure.output - nodes
    return failure.flaw.rule == "missing" and lost and len(frontier) < 50  # or it is about size


@in_iterated("the starting nodes put in the result", fails=[ONE_ARM], passes=[HEADER])
def start_kept(failure: Failure) -> object:
    """A starting node belongs in the result only if it lies in one of the frontiers."""
    frontier, nodes = failure.args
    return failure.output == closure(frontier, nodes) | nodes


@in_iterated("the starting nodes kept out of the result", fails=[("abd acd", {"b", "d"})])
def start_barred(failure: Failure) -> object:
    """Having been on the worklist and being in the result are two different things."""
    frontier, nodes = failure.args
    return failure.output == closure(frontier, nodes) - nodes
