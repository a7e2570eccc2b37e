"""The known mistakes of chapter 11. Each is a sign, and its docstring the advice."""

import re
from functools import partial
from itertools import pairwise

from kit.checks.chapters.types import inputs
from kit.checks.chapters.types.definitions import least_facts, unmet
from kit.checks.chapters.types.inputs import EASY, HANDLERS, LOOPS, ONE_BLOCK, ONE_USE, STRAIGHT
from kit.checks.chapters.types.judges import completed
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.functions import phis
from kit.ir import Block, Instr, Statement, predecessors
from kit.passes.dataflow import live_out, live_variables
from kit.support.overloads import ANY, BOX, TRUE, UNSET, is_check, release, type_of

LATTICE, SOLVER = "A lattice of types", "The same solver, with other rules"
in_join = partial(mistake, "join_types", section=LATTICE, passes=[("int", "bool")])
in_infer = partial(mistake, "infer_types", section=SOLVER, passes=EASY)
in_loops = partial(in_infer, section="One trip is not enough")
in_prune = partial(mistake, "prune", section="Pruning", passes=EASY)
in_specialise = partial(mistake, "specialise", section="Choosing representations")
in_release = partial(mistake, "release_boxes", section="Who frees a box?")


def _stale(failure: Failure) -> list[Statement]:
    """The statements that ask for more than the answer's own facts give them."""
    function = failure.args[0]
    return [each for _, each, _ in unmet(function, completed(failure.output, function))]


def _ill_typed(failure: Failure, statement: str) -> bool:
    place = failure.flaw.message.partition(" in .")[0]
    return failure.flaw.rule == "type" and statement in place


def _calls(block: Block, *prefixes: str) -> list[Instr]:
    return [each for each in block.body if each.funcs and each.funcs[0].startswith(prefixes)]


@in_join("`unset` taken for `any`")
def unset_absorbs(failure: Failure) -> object:
    """`unset` does not mean that the value could be anything, but that there is no value yet."""
    return UNSET in failure.args and TRUE not in failure.args and failure.output == ANY


@in_join("an int taken for a kind of float", section="An int is not a float")
def int_promoted(failure: Failure) -> object:
    """Arithmetic may convert an int, but a phi may not: the program can tell 0 from 0.0."""
    return set(failure.args) == {"int", "float"} and failure.output == "float"


@in_join("`true` in the wrong place", passes=[("int", "bool"), (UNSET, "int"), ("int", UNSET)])
def true_unrelated(failure: Failure) -> object:
    """`true` is above `unset` and below `bool`, on whichever side it is passed. It covers itself,
    and is unrelated to the numbers."""
    return TRUE in failure.args


@in_join("two equal types not seen to be equal", fails=[("float", "float")])
def equals_missed(failure: Failure) -> object:
    """A type covers itself. Two equal strings need not be one object, so `is` may say no."""
    return len(set(failure.args)) == 1 and failure.output == ANY


@in_infer("a phi in a loop rises too high", fails=LOOPS[:1])
def pessimistic(failure: Failure) -> object:
    """An input that has no type yet must add nothing to a phi. Types only rise, so an early `any`
    is never taken back."""
    (function, arg_types, _), types = failure.args, failure.output.values
    least = least_facts(function, arg_types).values
    return any(types.get(phi.dest) == ANY != least[phi.dest] for phi in phis(function))


@in_loops("a phi that has not heard from all its live edges", passes=inputs.BRANCHES[:2])
def one_trip(failure: Failure) -> object:
    """Your own facts give this phi an input that its type does not cover. An edge may become live,
    and an input may widen, after the phi's first visit: on a loop's second trip, say."""
    return {each.op for each in _stale(failure)} == {"phi"}


@in_loops("an error edge that wakes late", fails=HANDLERS[4:])
def late_edge(failure: Failure) -> object:
    """When an operand widens, another overload is selected, and that one may be able to fail, even
    if it gives the same type."""
    # Only checks and their branches are out of date, and only where a phi has widened.
    stale, types = _stale(failure), failure.output.values
    widened = any(types[phi.dest] == ANY for phi in phis(failure.args[0]))
    return stale and widened and all(is_check(each) or each.op == "br" for each in stale)


@in_infer("every error edge taken for live", fails=EASY[:1], passes=EASY[2:])
def every_edge(failure: Failure) -> object:
    """The branch on a check that cannot fail goes only one way."""
    function, (types, edges) = failure.args[0], failure.output
    every = {(label, target) for label, targets in function.graph().items() for target in targets}
    return failure.flaw.rule == "least" and edges == every and TRUE in types.values()


@in_infer("a literal given the wrong type", section=LATTICE)
def bool_literal(failure: Failure) -> object:
    """`True` and `False` are plain bools, and `1.0` is a float, although Python takes `1`, `1.0`
    and `True` for equal."""
    types = failure.output.values
    constants = [each for each in failure.args[0].statements() if each.op == "const"]
    return any(types.get(c.dest, UNSET) not in (type_of(c.value), UNSET) for c in constants)


@in_infer("a phi that listens to a dead edge", passes=LOOPS[:1])
def dead_input(failure: Failure) -> object:
    """A phi takes an input only if that edge is live. It is not enough that its predecessor is."""
    (types, edges), function = failure.output, failure.args[0]
    return failure.flaw.rule == "least" and any(
        (pred, label) not in edges and types.get(var, UNSET) != UNSET
        for label, block in function.blocks.items()
        for phi in block.phis
        for pred, var in phi.inputs.items()
        if types.get(phi.dest) == ANY
    )


@in_infer("a check said to be `true` that can fail", passes=[*EASY[:2], HANDLERS[4]])
def check_trusted(failure: Failure) -> object:
    """Whether a check can fail is for the overload that its own operands select to say, and for
    nothing else. Some fail even on numbers."""
    return any(is_check(s) and failure.output.values[s.dest] == TRUE for s in _stale(failure))


@in_prune("a needless check kept", passes=EASY[2:])
def check_kept(failure: Failure) -> object:
    """A check is a call, so dead-code removal leaves it. Only its type shows that it may
    go, wherever in its block it stands."""
    return failure.flaw.rule == "check"


@in_prune("a check dropped that can fail", passes=EASY[:2])
def every_check_dropped(failure: Failure) -> object:
    """Knowing the types does not rule out every failure, and not every type is known. Only
    a check of type `true` may go, even if no branch reads it."""
    return failure.flaw.rule == "lost check"


@in_prune("a trivial phi kept")
def phis_kept(failure: Failure) -> object:
    """A phi that has lost its dead inputs may have nothing left to choose between. Its own
    result does not count as a choice, and removing one phi can make another trivial."""
    return failure.flaw.rule == "phi"


@in_prune("blocks not merged", passes=EASY[2:])
def not_merged(failure: Failure) -> object:
    """Each check that goes leaves a jump to a block with one predecessor, and the input may
    have such jumps already."""
    return failure.flaw.rule == "merge"


@in_prune("a phi deleted that something still reads")
def reader_missed(failure: Failure) -> object:
    """Every reader of a trivial phi has to change: instructions, terminators and other phis."""
    gone = {phi.dest for phi in phis(failure.args[0])} - failure.output.types().keys()
    return any(gone.intersection(each.args) for each in failure.output.statements())


@in_specialise("a cast to one type used for another", fails=STRAIGHT[6:], passes=STRAIGHT[:2])
def wrong_cast(failure: Failure) -> object:
    """One block may want an int both as a float and as a box. An earlier cast will do only if it
    is to the same type."""
    return re.search(f"type (float, not {BOX}|{BOX}, not float)", failure.flaw.message)


@in_specialise("parameters in another order", passes=EASY[:2])
def reordered(failure: Failure) -> object:
    """A caller passes its boxes by position. Deleting a key of `params` and adding another moves
    that parameter to the end."""
    old, new = failure.args[0].params, failure.output.params
    return any(var in new and [*new].index(var) != [*old].index(var) for var in old)


@in_specialise("a phi's input not held as its result is", passes=EASY)
def no_edge_cast(failure: Failure) -> object:
    """Each edge may need a cast of its own. Where can one run for just that edge?"""
    return _ill_typed(failure, " = phi ")


@in_specialise("an int given to a float overload", fails=STRAIGHT[:1])
def no_conversion(failure: Failure) -> object:
    """An overload may accept types other than the ones that it takes."""
    return _ill_typed(failure, " = ") and "type int, not float" in failure.flaw.message


@in_specialise("the result not boxed", fails=EASY[:1])
def result_unboxed(failure: Failure) -> object:
    """The caller does not know which type will come back, so it always expects a box."""
    return _ill_typed(failure, "`ret ")


@in_specialise("a check compiled as its operation", fails=STRAIGHT[1:2])
def check_performed(failure: Failure) -> object:
    """The two select the same overload, but the branch needs to know whether it succeeded."""
    return _ill_typed(failure, "`br ")


@in_specialise("a cast used where it may not have run", passes=EASY)
def cast_not_run(failure: Failure) -> object:
    """A cast is a definition like any other. One in another block helps only if every path to the
    use goes through it."""
    made = {each.dest for each in failure.output.statements()} - failure.args[0].types().keys()
    return "reaches this use without it" in failure.flaw.message and made & {*failure.flaw.marked}


@in_specialise("a variable boxed twice in a block, or on an edge", passes=EASY[:2])
def boxed_again(failure: Failure) -> object:
    """An operation and its check read the same values, and so may two phis. One box will do."""
    boxed = ([str(each.args) for each in _calls(b, "box.")] for b in failure.output.blocks.values())
    return failure.flaw.rule == "boxes" and any(len(set(each)) < len(each) for each in boxed)


@in_specialise("a phi's input boxed before the branch", passes=EASY)
def boxed_early(failure: Failure) -> object:
    """Code at the end of a block runs whichever edge is taken. This box is needed on only one."""
    # A block with two ways out makes a box that only phis read.
    blocks = failure.output.blocks.values()
    inputs = {var for block in blocks for phi in block.phis for var in phi.args}
    inputs -= {var for block in blocks for instr in block.instrs for var in instr.args}
    return failure.flaw.rule == "boxes" and any(
        each.dest in inputs and len(block.successors) > 1
        for block in blocks
        for each in _calls(block, "box.")
    )


@in_release("the result released before it is returned", fails=ONE_USE)
def result_released(failure: Failure) -> object:
    """`ret` reads its argument too, and hands the reference to the caller."""
    # A `ret` finds its box freed, and its own block has released it.
    return failure.flaw.message.rpartition(", ")[2].startswith("`ret ") and any(
        block.terminator.op == "ret" and release(block.terminator.args[0]) in block.body
        for block in failure.output.blocks.values()
    )


@in_release("an edge's release put in its target", passes=ONE_BLOCK)
def released_at_join(failure: Failure) -> object:
    """The top of a block runs for every edge into it, and the others hold different boxes."""
    # A join point releases a box that is neither live into it nor born in it.
    function, output = failure.args[0], failure.output
    live_in, preds = live_variables(function), predecessors(function.graph())
    return output.graph() == function.graph() and any(
        each.args[0] not in live_in[label] | {born.dest for born in block.statements}
        for label, block in output.blocks.items()
        for each in _calls(block, "release")
        if len(preds[label]) > 1 and each.args[0] in failure.flaw.marked
    )


@in_release("`f(t, t)` releases twice", fails=ONE_BLOCK[3:], passes=ONE_BLOCK[:3])
def released_twice(failure: Failure) -> object:
    """A variable owns one reference, however many times its last reader names it."""
    pairs = pairwise(failure.output.statements())
    return any(a == b and a.op == "call" and a.funcs == ["release"] for a, b in pairs)


@in_release("no release on an edge", passes=ONE_BLOCK)
def edges_leak(failure: Failure) -> object:
    """A box can die without a last use: it is live at a branch, but on one side only. Error edges
    are the usual place."""
    # The box died on an edge of the run, and the answer has put no release there.
    function, output, box = failure.args[0], failure.output, str(failure.flaw.marked[0])
    live_in = live_variables(function)
    at_end = live_out(function, live_in)
    edges = [each for each in failure.flaw.marked if isinstance(each, tuple)]
    return (
        failure.flaw.rule == "leak"
        and output.graph() == function.graph()
        and any(
            box in at_end[source] - live_in[target]
            and all(phi.inputs[source] != box for phi in function.blocks[target].phis)
            and release(box) not in output.blocks[target].body
            for source, target in edges
        )
    )


@in_release("a box that nothing reads is never released", passes=[(ONE_USE[0], False)])
def unread_leaks(failure: Failure) -> object:
    """A parameter, a phi or a result that has no use at all dies where it is born."""
    read = any(failure.flaw.marked[0] in each.args for each in failure.output.statements())
    return failure.flaw.rule == "leak" and not read


@in_release("a shared box retained too few times", passes=ONE_BLOCK)
def no_retain(failure: Failure) -> object:
    """After an edge, one box can be in several variables, and each of them will release it."""
    (function,), live_in = failure.args, live_variables(failure.args[0])
    wanted = max(
        [other.inputs[pred] for other in block.phis].count(var) + (var in live_in[label]) - 1
        for label, block in function.blocks.items()
        for phi in block.phis
        for pred, var in phi.inputs.items()
        if phi.type == BOX
    )
    retains = sum(len(_calls(block, "retain")) for block in failure.output.blocks.values())
    return failure.flaw.rule == "freed" and retains < wanted


@in_release("a box held after its last use", passes=[(ONE_USE[0], False)])
def released_late(failure: Failure) -> object:
    """Every box is released in the end, but a dead one is still held when another is made. One that
    dies on an edge, or that nothing reads, must go before the next block's own code."""
    return failure.flaw.rule == "late"
