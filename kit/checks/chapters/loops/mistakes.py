"""The known mistakes of chapter 15. Each function is a sign of one; its docstring is advice."""

from functools import partial

from kit.checks.chapters.dominance.definitions import reachable
from kit.checks.chapters.loops import inputs
from kit.checks.exercise import Failure, mistake

_INVARIANT, _TRIVIAL = inputs.unpinned(inputs.INVARIANT), ["@main { nop; }"]
in_forest = partial(mistake, "loop_forest", section="Finding the forest", passes=["abcb bd"])
in_preheaders = partial(mistake, "add_preheaders", section="Preheaders", passes=_TRIVIAL)
in_certain = partial(mistake, "certain_blocks", section="Blocks that are certain to run")
in_hoist = partial(mistake, "hoist_invariants", section="Moving the code", passes=_INVARIANT)
in_layout = partial(mistake, "arrange_blocks", section="Block layout")


@in_forest("a node put in a loop that does not hold it", section="Cycles that are not loops")
def too_large(failure: Failure) -> object:
    """An edge is a back edge only if its target dominates its source, whatever the order of the
    nodes. A loop holds what reaches such an edge without passing the header, and nothing else."""
    return failure.flaw.rule in ("no header", "extra")


@in_forest("unreachable nodes counted")
def unreachable_counted(failure: Failure) -> object:
    """A walk backwards can come to a node that the entry does not reach. Such a node is in no
    loop, and is not a key of `idom`."""
    graph, entry = failure.specimen
    crashed = failure.output is None and len(reachable(graph, entry)) < len(graph)
    return crashed or failure.flaw.rule == "unreachable"


@in_forest("a node or a loop not given its nearest loop")
def part_left_out(failure: Failure) -> object:
    """Does the walk backwards start from every back edge, follow every predecessor, and go on past
    inner loops? Can a later step overwrite a right entry, for some order of the headers? `parent`
    has only the next loop out, and nothing for an outermost one."""
    return failure.flaw.rule in ("missing", "parent")


@in_preheaders("a loop with no preheader of its own")
def wrong_ways_in(failure: Failure) -> object:
    """Every way in goes through it, and no latch does. A way in may be in another loop, and a latch
    in an inner one: ask `forest.contains`. A block that ends in a `br` is no preheader, even if it
    is the only way in, and it may enter two loops."""
    return failure.flaw.rule in ("no preheader", "latch")


@in_preheaders("a phi that does not fit the new edges")
def wrong_phi(failure: Failure) -> object:
    """Each edge from outside the loop moves to the new block, with its input. The header keeps its
    latches' inputs, and gains one. Where any two ways in bring different variables, a new phi has
    to choose, with the old one's type and on each edge the variable that the old one had."""
    return failure.flaw.rule in ("phi-extra", "phi-missing", "undefined", "type", "start")


@in_preheaders("more added than is needed")
def too_much_added(failure: Failure) -> object:
    """A loop needs no new block if its one way in ends in a `jmp`; a latch is no way in, even from
    an inner loop. And no new phi is needed where all the ways in bring the same variable."""
    return failure.flaw.rule in ("needless block", "needless phi")


@in_certain("a block counted that can be avoided", passes=["abcb cd"])
def too_generous(failure: Failure) -> object:
    """A block has to dominate every block from which its own innermost loop can be left. Check that
    your code finds the edge above, and holds this block to it. An exit may start in an inner loop,
    leave several loops at once, or lead straight into another."""
    return failure.flaw.rule == "extra"


@in_certain("a block left out that dominates every exit", passes=["abcb bd"])
def too_strict(failure: Failure) -> object:
    """Only the edges that leave a block's innermost loop count, and only the blocks that they come
    from. A block dominates itself, and in a loop with no exit there is nothing to dominate."""
    return failure.flaw.rule == "missing"


@in_hoist("an instruction moved that may fail or has an effect", section="What may move")
def risky_move(failure: Failure) -> object:
    """Invariant arguments are not enough. An effect must happen on every trip, and a failure must
    not come early. Of all that can fail, only a `div` by a `const` other than 0 may move."""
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


@in_layout("a place given to a block that gains less", passes=_TRIVIAL)
def wrong_place(failure: Failure) -> object:
    """The blocks that end in a `jmp` compete for the place before its target, and those that end in
    a `ret` with no value for the last place. Each gains its own count there, and a `br` nothing."""
    return failure.flaw.rule == "place"
