"""The known mistakes of chapter 6. Each function is a sign of one, and its docstring the advice."""

from functools import partial

from kit.checks.chapters.cleanup import definitions, inputs
from kit.checks.chapters.cleanup.given import watchful
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.function_traps import diamond, main
from kit.checks.subjects.functions import phis
from kit.ir import Function, Instr, Var, predecessors
from kit.ir import definitions as table

EITHER = "merge_blocks bypass_blocks"
in_copies = partial(mistake, "propagate_copies", section="Copies", passes=inputs.ONE_COPY)
in_sweep = partial(mistake, "remove_dead_code", section="Mark and sweep", passes=inputs.ONE_DEAD)
in_rules = partial(mistake, "apply_rules", section="Knowing when to stop")
in_merge = partial(mistake, "merge_blocks", section="Merging blocks", passes=inputs.ONE_JUMP)
in_both = partial(mistake, EITHER, section="Merging blocks", passes=inputs.ONE_JUMP)
in_bypass = partial(mistake, "bypass_blocks", section="An empty block that does something")
BEHAVIOUR = ("output", "fails", "no-failure", "endless", "value")  # the rules that a run breaks


def _missing(function: Function) -> set[Var]:
    """The variables that are read, and that nothing assigns."""
    return {var for each in function.statements() for var in each.args} - function.types().keys()


@in_copies("something still reads a variable that has gone")
def reader_missed(failure: Failure) -> object:
    """Every reader must end up with the original. Check phis, branches and returns, which are not
    in a block's body; and a copy whose source is a copy too, and so is on its way out."""
    return _missing(failure.output)


_ODD_PHIS = diamond("", "", "x: int = phi u .l u .r; y: any = phi a .l a .r;", "u: int = undef;")


@in_copies("a trivial phi is left", section="Phis with nothing to choose", passes=[_ODD_PHIS])
def phi_left(failure: Failure) -> object:
    """Check two things. A phi's own result does not count, however many edges it is on. And each
    removal changes the inputs of other phis, even those that you have passed, so go on for as long
    as anything is removed."""
    return failure.flaw.rule == "trivial phi"


@in_sweep("a root deleted", section="What can be noticed")
def root_dropped(failure: Failure) -> object:
    """An instruction that has an effect or may fail stays, even if nothing reads its result. `OPS`
    says which those are."""
    before, after = failure.specimen.statements(), failure.output.statements()
    fewer = sum(map(definitions.is_root, after)) < sum(map(definitions.is_root, before))
    return failure.flaw.rule in BEHAVIOUR and fewer


@in_sweep("dead code is left", passes=[main("print a;")])
def not_swept(failure: Failure) -> object:
    """Having a reader is not the same as being needed: a whole chain or cycle can be dead. Check
    that marking starts only from what `OPS` makes a root, and that the sweep looks at every phi
    and instruction of every block."""
    return failure.flaw.rule in ("unread", "dead cycle")


@in_sweep("a variable deleted, and its reader kept")
def input_lost(failure: Failure) -> object:
    """If the reader is needed, marking has to reach all of its arguments, or every input of a phi.
    If it is not needed, the sweep has passed over it."""
    return _missing(failure.output)


def _gone(failure: Failure) -> set[str]:
    return set(failure.specimen.blocks) - set(failure.output.blocks)


@in_both("a phi still names a deleted block")
def old_labels(failure: Failure) -> object:
    """A phi's inputs go by predecessor. Whenever an edge gets a new source, the phis of its target
    must be told, even if source and target are now one block."""
    named = {pred for phi in phis(failure.output) for pred in phi.inputs}
    return failure.flaw.rule == "phi-extra" and named & _gone(failure)


@in_both("a phi has gone, but its result is still read")
def phis_lost(failure: Failure) -> object:
    """A block with an empty body, or with one predecessor, can still have phis. Instructions,
    terminators and other phis may all read what they assign, and each must still get that value."""
    return _missing(failure.output) & {phi.dest for phi in phis(failure.specimen)}


@in_merge("a join point or a branch lost in a merge")
def not_a_pair(failure: Failure) -> object:
    """The first block of a pair must have no other way out, and the second no other way in."""
    before, after = failure.specimen.graph(), failure.output.graph()
    joins = {label for label, preds in predecessors(before).items() if preds[1:]}
    fewer = sum(len(s) > 1 for s in after.values()) < sum(len(s) > 1 for s in before.values())
    return fewer or failure.flaw.rule == "label" and joins & _gone(failure)


@in_merge("a pair is left unmerged")
def pair_left(failure: Failure) -> object:
    """A block that has swallowed its successor has a new terminator, which may be a jump too. And
    it does not matter where the two are listed, what they hold, or whether they make a loop."""
    return failure.flaw.rule == "unmerged"


@in_bypass("a phi takes another value after a bypass", passes=inputs.EMPTY_BEFORE_PHIS)
def objection_ignored(failure: Failure) -> object:
    """A block can hand a phi only one value. Before a bypass, compare the variables that each phi
    of the target takes, by label, for every predecessor that the two blocks now share."""
    before = failure.specimen
    return failure.flaw.rule in BEHAVIOUR and any(
        before.blocks[target].phis and label in _gone(failure)
        for label, target in definitions.forwarders(before)
    )


@in_bypass("an empty block kept without need", passes=inputs.ONE_EMPTY)
def kept(failure: Failure) -> object:
    """A loop is no obstacle unless the block jumps to itself, and a phi is none unless one
    predecessor would have to give it two variables. One bypass may make another possible."""
    return failure.flaw.rule == "not bypassed"


@in_bypass("the entry bypassed", passes=inputs.ONE_EMPTY)
def entry_bypassed(failure: Failure) -> object:
    """Whichever block is first is the entry, and it may have no predecessors and no phis."""
    return failure.specimen.entry in _gone(failure)


def _untouched(failure: Failure) -> list[Instr]:
    """The instructions that the rule fitted from the start, and that are still as they were."""
    before, rule = failure.args
    after = set(map(str, failure.output.statements()))
    return [s for _, s in definitions.rewritable(before, rule, table(before)) if str(s) in after]


_STEPS = [main("x: int = sub a a; y: int = mul b x; print y;"), inputs.ANY_REWRITES[2]]


@in_rules("a rewrite that was possible from the start is not made", passes=_STEPS[:1])
def passed_over(failure: Failure) -> object:
    """Check that the rule is offered every instruction, terminators too; that the definitions hold
    the phis; and that every offer is taken: `==` cannot even tell 0.0 from -0.0."""
    return failure.flaw.rule == "fits" and _untouched(failure)


@in_rules("the rule is shown the wrong definitions", fails=[inputs.WATCHED])
def wrong_table(failure: Failure) -> object:
    """The table holds every statement that has a result, and nothing else. It must follow each
    rewrite before the rule is called again."""
    if failure.args[1] is watchful:
        return "definitions" in failure.flaw.message
    return failure.flaw.rule == "fits"


@in_rules("stopping before the fixpoint", passes=[*inputs.ONE_REWRITE, *_STEPS, inputs.WATCHED])
def stops_early(failure: Failure) -> object:
    """Any rewrite may let any instruction fit, however far away, and even the same one again. Stop
    only after a whole sweep in which nothing changed."""
    return failure.flaw.rule == "fits" and not _untouched(failure)
