"""The known mistakes of chapter 15. Each function is a sign of one; its docstring is advice."""

from functools import partial

from kit.checks.chapters.dominance.definitions import reachable
from kit.checks.chapters.loops import definitions, inputs
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects import shapes

_INVARIANT, _TRIVIAL = inputs.unpinned(inputs.INVARIANT), ["@main { nop; }"]
_READY = [inputs.entered("")]
in_forest = partial(mistake, "loop_forest", section="Finding the forest", passes=["abcb bd"])
in_preheaders = partial(mistake, "add_preheaders", section="Preheaders", passes=inputs.ONE_WAY_IN)
in_certain = partial(mistake, "certain_blocks", section="Blocks that are certain to run")
in_hoist = partial(mistake, "hoist_invariants", section="Moving the code", passes=_INVARIANT)
in_layout = partial(mistake, "arrange_blocks", section="Block layout")


@in_forest("a cycle with two entries taken for a loop", section="Cycles that are not loops")
def any_cycle(failure: Failure) -> object:
    """An edge that goes back in some order of the nodes need not be a back edge. Its target has to
    dominate its source."""
    irreducible = shapes.FEATURES["an irreducible loop"](*failure.specimen)
    return failure.flaw.rule in ("no header", "extra") and irreducible


@in_forest("unreachable nodes counted")
def unreachable_counted(failure: Failure) -> object:
    """A walk backwards can come to a node that the entry does not reach. Such a node is in no
    loop, and is not a key of `idom`."""
    graph, entry = failure.specimen
    crashed = failure.output is None and len(reachable(graph, entry)) < len(graph)
    return crashed or failure.flaw.rule == "unreachable"


@in_forest("a node left out of its nearest loop")
def part_left_out(failure: Failure) -> object:
    """Find where your code loses it. The walk backwards has to start from every back edge, follow
    every predecessor, and go on past inner loops. And no outer loop may take the node over, in
    whatever order `graph` and `idom` list the headers."""
    node, right = str(failure.flaw.marked[0]), definitions.forest_of(*failure.specimen)
    if failure.flaw.rule == "parent":
        yours, loops = failure.output.parent.get(node), definitions.natural_loops(*failure.specimen)
        return node in right.parent and (yours is None or right.parent[node] in loops[yours])
    return failure.flaw.rule in ("missing", "not innermost")


@in_preheaders("a branch taken for a preheader", fails=inputs.ONE_WAY_IN, passes=_READY)
def branch_as_preheader(failure: Failure) -> object:
    """A block that ends in a `br` is no preheader, even if it is the only way in. Code that is
    put there would also run when the loop does not."""
    return failure.flaw.rule == "no preheader" and "does not end in" in failure.flaw.message


def _confused(failure: Failure) -> bool:
    """Whether an edge to a header from another loop was treated as the other kind of edge."""
    function, forest = failure.args
    lacking = set(forest.headers) - definitions.preheaders(function).keys()
    for a, header in forest.loop.items():
        for b in {*function.blocks[a].successors} & {*forest.headers} - {header}:
            moved = b not in failure.output.blocks[a].successors
            if moved if forest.contains(b, a) else b in lacking and not moved:
                return True
    return False


@in_preheaders("ways in confused with latches", passes=inputs.FROM_BRANCHES[:4])
def wrong_ways_in(failure: Failure) -> object:
    """A predecessor of a header is a way in unless the loop contains it. A way in may be in another
    loop, and a latch may be in an inner one. `forest.contains` allows for both."""
    return _confused(failure)


@in_preheaders("phis out of step with the edges", passes=_READY)
def stale_phis(failure: Failure) -> object:
    """A phi has one input for each predecessor. Every edge from outside the loop moves to the new
    block, and its input with it. The header keeps its latches' inputs, and gains one."""
    return failure.flaw.rule in ("phi-extra", "phi-missing") and not _confused(failure)


@in_preheaders("a phi that starts from the wrong value or type")
def one_start(failure: Failure) -> object:
    """Where any two ways in bring different variables to a phi, a phi in the new block has to
    choose. It takes the old phi's type, and on each edge the variable that the old one had."""
    ways = definitions.ways_in(failure.specimen.graph(), failure.specimen.entry)
    phis = [(phi, ways[h]) for h in ways for phi in failure.specimen.blocks[h].phis]
    differ = any(len({phi.inputs[pred] for pred in preds}) > 1 for phi, preds in phis)
    return failure.flaw.rule in ("undefined", "start") and differ


@in_preheaders("more added than is needed", passes=_TRIVIAL)
def too_much_added(failure: Failure) -> object:
    """A loop may have a preheader already, and the ways in may all bring a phi the same variable.
    A new block or a new phi would then only cost steps."""
    return failure.flaw.rule in ("needless block", "needless phi") and not _confused(failure)


@in_certain("an exit from an inner loop overlooked", passes=["abcdb ce df", "abcdeb bd cf eg"])
def inner_exit(failure: Failure) -> object:
    """The blocks of an inner loop are in the outer loop too, and one edge can leave both."""
    (node, edge), forest = failure.flaw.marked, failure.args[2]
    return forest.loop[edge[0]] != forest.loop[node]


@in_certain("one of a loop's own exits overlooked", passes=["abcb cd"])
def own_exit(failure: Failure) -> object:
    """A block is certain only if it dominates every block from which its innermost loop can be
    left, wherever that edge leads."""
    return failure.flaw.rule == "extra" and not inner_exit.sign(failure)


@in_certain("a block left out that dominates every exit", passes=["abcb bd"])
def too_strict(failure: Failure) -> object:
    """Only the edges that leave a block's innermost loop count, and only the blocks that they come
    from. A block dominates itself, and in a loop with no exit there is nothing to dominate."""
    return failure.flaw.rule == "missing"


@in_hoist("an instruction moved that can fail or has an effect", section="What may move")
def risky_move(failure: Failure) -> object:
    """Invariant arguments are not enough. An effect must happen on every trip, a `load` may read
    something new, and a failure must not come before what the loop would have printed."""
    return failure.flaw.rule == "risky"


@in_hoist("an instruction moved that the contract keeps in place", section="What may move")
def kept_moved(failure: Failure) -> object:
    """The result may behave well, but only an instruction with a destination that is not pinned
    may move, and only from a block that is in `hoist_to`."""
    return failure.flaw.rule == "kept"


@in_hoist("a use moved above its definition")
def above_its_definition(failure: Failure) -> object:
    """An instruction can leave a loop only if nothing that it reads is assigned in that loop, by a
    phi or in an inner loop either. In the preheader it goes after what is there already."""
    return failure.flaw.rule == "undefined"


@in_hoist("an instruction that could go further")
def stopped_early(failure: Failure) -> object:
    """Hold the instruction to each condition in turn. Its arguments count where they are now, after
    any moves; and a preheader may be in another loop, and in `hoist_to` itself."""
    return failure.flaw.rule == "too near"


@in_layout("a place given to a block that gains less", passes=inputs.SCATTERED)
def wrong_neighbour(failure: Failure) -> object:
    """Only one block can stand just before each target. Ask which of them has most to gain there:
    a `jmp` gains its own count, and a `br` nothing."""
    return failure.flaw.rule == "jump"


@in_layout("the last place wasted", passes=_TRIVIAL)
def last_place(failure: Failure) -> object:
    """A `ret` with no value is free in the last block. The blocks that end so compete for that
    place, as jumps do for the place before their target."""
    return failure.flaw.rule == "ret"
