"""The known mistakes of chapter 11. Each is a sign, and its docstring the advice."""

from functools import partial

from kit.checks.chapters.types.definitions import least_facts, unmet
from kit.checks.chapters.types.inputs import BRANCHES, EASY, ONE_BLOCK, ONE_PARAMETER, ONE_USE
from kit.checks.chapters.types.judges import completed
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.function_mistakes import both_arms
from kit.checks.subjects.functions import phis
from kit.ir import Statement
from kit.support.overloads import ANY, TRUE, UNSET, is_check, type_of

LATTICE, SOLVER = "A lattice of types", "The same solver, with other rules"
TRIPS = "One trip is not enough"
in_join = partial(mistake, "join_types", section=LATTICE, passes=[("int", "bool")])
in_infer = partial(mistake, "infer_types", section=SOLVER, passes=EASY)
in_prune = partial(mistake, "prune", section="Pruning", passes=EASY)
in_specialise = partial(mistake, "specialise", section="Choosing representations")
in_release = partial(mistake, "release_boxes", section="Who frees a box?")


def _stale(failure: Failure) -> list[Statement]:
    """The statements that ask for more than the answer's own facts give them."""
    function = failure.args[0]
    return [each for _, each, _ in unmet(function, completed(failure.output, function))]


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


@in_infer("a phi that rises too high")
def pessimistic(failure: Failure) -> object:
    """An input adds nothing to a phi until it has a type and its own edge is live; a live
    predecessor is not enough. Types only rise, so an early `any` is never taken back. If that is
    all in order, see whether an input's type is too high, or an edge is wrongly live."""
    (function, arg_types, _), types = failure.args, failure.output.values
    least = least_facts(function, arg_types).values
    too_high = any(types.get(p.dest) == ANY != least[p.dest] for p in phis(function))
    return too_high and not bool_literal.sign(failure)


@in_infer("a phi that has not heard from all its live edges", section=TRIPS, passes=BRANCHES[:2])
def one_trip(failure: Failure) -> object:
    """Your own facts give this phi an input that its type does not cover. An edge may become live,
    and an input may widen, after the phi's first visit: on a loop's second trip, say."""
    return {each.op for each in _stale(failure)} == {"phi"}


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


@in_infer("a check said to be `true` that can fail", passes=EASY[:2])
def check_trusted(failure: Failure) -> object:
    """Only the overload that its own operands select says whether a check can fail, and some fail
    even on numbers. When an operand widens, the check must be looked at again."""
    return any(is_check(s) and failure.output.values[s.dest] == TRUE for s in _stale(failure))


@in_prune("a check wrongly kept or deleted", passes=[ONE_PARAMETER])
def check_kept(failure: Failure) -> object:
    """A check must go if its type is `true`, wherever in its block it stands, and dead-code removal
    leaves a call alone. Any other check must stay, even if no branch reads it."""
    return failure.flaw.rule in ("check", "lost check")


@in_prune("a trivial phi or a needless jump left", passes=[ONE_PARAMETER])
def untidy(failure: Failure) -> object:
    """Pruning leaves both, and the input may have some already. A phi's own result does not count
    as a choice, and removing one phi can make another trivial."""
    return failure.flaw.rule in ("phi", "merge")


@in_prune("a phi deleted that something still reads")
def reader_missed(failure: Failure) -> object:
    """Every reader of a trivial phi has to change: instructions, terminators and other phis."""
    gone = {phi.dest for phi in phis(failure.args[0])} - failure.output.types().keys()
    return any(gone.intersection(each.args) for each in failure.output.statements())


@in_specialise("parameters in another order", passes=[ONE_PARAMETER])
def reordered(failure: Failure) -> object:
    """A caller passes its boxes by position. Deleting a key of `params` and adding another moves
    that parameter to the end."""
    old, new = failure.args[0].params, failure.output.params
    return any(var in new and [*new].index(var) != [*old].index(var) for var in old)


@in_specialise("a value not held as its reader wants it", passes=[ONE_PARAMETER])
def no_cast(failure: Failure) -> object:
    """An overload wants the types that it takes, a phi its own type on each edge, `ret` a box, and
    `br` a check, not its operation. Look for a cast that is missing, or is from the wrong type, or
    for an earlier one that is used again although it is to another type."""
    return failure.flaw.rule == "type"


@in_specialise("a cast used where it may not have run", passes=EASY)
def cast_not_run(failure: Failure) -> object:
    """A cast is a definition like any other. One in another block helps only if every path to the
    use goes through it."""
    made = {each.dest for each in failure.output.statements()} - failure.args[0].types().keys()
    return "reaches this use without it" in failure.flaw.message and made & {*failure.flaw.marked}


@in_specialise("more boxes than are needed", passes=[ONE_PARAMETER])
def more_boxes(failure: Failure) -> object:
    """One box of a value will do for a whole block, or for all the phis on an edge. Check too for
    a phi's input that is boxed before a branch, and so whichever edge is taken."""
    return failure.flaw.rule == "boxes"


@in_release("a box freed too soon within a block", fails=ONE_BLOCK[3:])
def released_twice(failure: Failure) -> object:
    """A variable owns one reference, however many times its last reader names it, and gives it up
    after that reader. `ret` is a reader too, and hands the reference to the caller."""
    return failure.flaw.rule == "freed"


@in_release("a box leaked on the way between blocks", passes=ONE_BLOCK)
def edges_leak(failure: Failure) -> object:
    """A box can die without a last use: it is live at a branch, but on one side only, as on an
    error edge. If each of those is released, count the retains for the phis."""
    other = unread_leaks.sign(failure) or both_arms.sign(failure)
    return failure.flaw.rule == "leak" and not other


@in_release("a box that nothing reads is never released", passes=[(ONE_USE[0], False)])
def unread_leaks(failure: Failure) -> object:
    """A parameter, a phi or a result that has no use at all dies where it is born."""
    read = any(failure.flaw.marked[0] in each.args for each in failure.output.statements())
    return failure.flaw.rule == "leak" and not read


@in_release("a box freed too soon on the way between blocks", passes=ONE_BLOCK)
def no_retain(failure: Failure) -> object:
    """After an edge, a box needs one reference for each phi that reads it, and one more if its
    variable is still live. Check those counts, that retains come before releases, and that an
    edge's code runs on that edge alone: the top of a block runs for every edge into it."""
    return failure.flaw.rule == "freed" and not both_arms.sign(failure)


@in_release("a box held after its last use", passes=[(ONE_USE[0], False)])
def released_late(failure: Failure) -> object:
    """Every box is released in the end, but a dead one is still held when another is made. One that
    dies on an edge, or that nothing reads, must go before the next block's own code."""
    return failure.flaw.rule == "late"
