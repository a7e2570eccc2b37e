"""The known mistakes of chapter 6. Each function is a sign of one, and its docstring the advice."""

from functools import partial

from kit.checks.chapters.cleanup import definitions, inputs
from kit.checks.chapters.cleanup.given import watchful
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.function_traps import main
from kit.ir import Function, Instr, Phi, Var, predecessors
from kit.ir import definitions as table

EITHER = "merge_blocks bypass_blocks"
in_copies = partial(mistake, "propagate_copies", section="Copies")
in_phis = partial(mistake, "propagate_copies", section="Phis with nothing to choose")
in_sweep = partial(mistake, "remove_dead_code", section="Mark and sweep", passes=inputs.ONE_DEAD)
in_rules = partial(mistake, "apply_rules", section="Knowing when to stop")
in_merge = partial(mistake, "merge_blocks", section="Merging blocks", passes=inputs.ONE_JUMP)
in_both = partial(mistake, EITHER, section="Merging blocks", passes=inputs.ONE_JUMP)
in_bypass = partial(mistake, "bypass_blocks", section="An empty block that does something")
BEHAVIOUR = ("output", "fails", "no-failure", "endless", "value")  # the rules that a run breaks


def _missing(function: Function) -> set[Var]:
    """The variables that are read, and that nothing assigns."""
    return {var for each in function.statements() for var in each.args} - function.types().keys()


def _starved(function: Function) -> set[str]:
    """The opcodes that read them."""
    missing = _missing(function)
    return {each.op for each in function.statements() if missing & set(each.args)}


@in_copies("a phi or a terminator still reads what has gone", passes=inputs.COPIES[:1])
def reader_missed(failure: Failure) -> object:
    """Phis, branches and returns read variables too, and they are not in a block's body. Each must
    end up with the original."""
    return (ops := _starved(failure.output)) and ops <= {"phi", "br", "ret"}


@in_copies("a chain of copies not followed to its end", passes=inputs.COPIES[1:4])
def one_link(failure: Failure) -> object:
    """The source of a copy may be a copy itself, and so be on its way out as well."""
    sources = {definitions.repeated(each) for each in failure.specimen.statements()}
    return (missing := _missing(failure.output)) and missing <= sources


def _trivial_phis(function: Function) -> dict[Var, Phi]:
    phis = (phi for block in function.blocks.values() for phi in block.phis)
    return {phi.dest: phi for phi in phis if definitions.repeated(phi)}


@in_phis("a phi counted among its own inputs", passes=inputs.TRIVIAL_PHIS[1:4])
def self_counted(failure: Failure) -> object:
    """An input that is the phi's own result brings no new value, however many edges it is on."""
    left, obvious = _trivial_phis(failure.output), _trivial_phis(failure.specimen)
    return any(var in obvious[var].args for var in left.keys() & obvious.keys())


@in_phis("phis not examined again", passes=inputs.TRIVIAL_PHIS[:2])
def too_few_looks(failure: Failure) -> object:
    """Removing a copy or a phi changes the inputs of other phis, including some that you have
    already passed. Go on for as long as anything is removed."""
    left = _trivial_phis(failure.output)
    return left and not left.keys() & _trivial_phis(failure.specimen).keys()


@in_sweep("a root deleted", section="What can be noticed")
def root_dropped(failure: Failure) -> object:
    """An instruction that has an effect or may fail stays, even if nothing reads its result. `OPS`
    says which those are."""
    before, after = failure.specimen.statements(), failure.output.statements()
    fewer = sum(map(definitions.is_root, after)) < sum(map(definitions.is_root, before))
    return failure.flaw.rule in BEHAVIOUR and fewer


@in_sweep("something kept that is no root, and that nothing ever read", passes=[main("print a;")])
def not_swept(failure: Failure) -> object:
    """Only `OPS` says what is a root. The sweep has to look at every phi and instruction, even if
    all the variables are marked, or none."""
    read = {var for each in failure.specimen.statements() for var in each.args}
    code = (each for each in failure.output.statements() if not definitions.is_root(each))
    return any(each.dest not in read for each in code)


@in_sweep("only the unread instructions deleted", section="Dead code", fails=inputs.DEAD_CHAINS[:1])
def one_sweep(failure: Failure) -> object:
    """When an instruction goes, those that fed it may have no reader left."""
    return failure.flaw.rule == "unread" and not not_swept.sign(failure)


@in_sweep("a dead cycle kept", passes=inputs.DEAD_CHAINS)
def cycle_kept(failure: Failure) -> object:
    """Having a reader is not the same as being needed. Start from what must stay."""
    return failure.flaw.rule == "dead cycle"


@in_sweep("a phi's inputs not all marked", passes=inputs.DEAD_CHAINS[:3])
def stops_at_phis(failure: Failure) -> object:
    """A phi that is needed may pass on any of its inputs, so they are all needed too."""
    return _starved(failure.output) == {"phi"}


def _gone(failure: Failure) -> set[str]:
    return set(failure.specimen.blocks) - set(failure.output.blocks)


@in_both("a phi still names a deleted block")
def old_labels(failure: Failure) -> object:
    """A phi's inputs go by predecessor. Whenever an edge gets a new source, the phis of its target
    must be told, even if source and target are now one block."""
    phis = [phi for block in failure.output.blocks.values() for phi in block.phis]
    return failure.flaw.rule == "phi-extra" and any(_gone(failure) & set(p.inputs) for p in phis)


@in_both("a deleted block's phis lost")
def phis_lost(failure: Failure) -> object:
    """A block with an empty body, or with one predecessor, can still have phis. Later instructions
    and later phis read what they assign."""
    lost = {phi.dest for label in _gone(failure) for phi in failure.specimen.blocks[label].phis}
    return (missing := _missing(failure.output)) and missing <= lost


@in_merge("a join point merged")
def join_merged(failure: Failure) -> object:
    """The block that disappears must have no other way in."""
    preds = predecessors(failure.specimen.graph())
    return failure.flaw.rule == "label" and any(len(preds[label]) > 1 for label in _gone(failure))


@in_merge("a block merged with one arm of its branch")
def branch_merged(failure: Failure) -> object:
    """The block that stays must have no other way out."""
    before, after = failure.specimen.graph().values(), failure.output.graph().values()
    return sum(len(each) > 1 for each in after) < sum(len(each) > 1 for each in before)


@in_merge("a merged block not looked at again")
def pairs_only(failure: Failure) -> object:
    """A block that has swallowed its successor has a new terminator, which may be a jump too."""
    before, after = failure.specimen.blocks, failure.output.blocks
    left = definitions.mergeable(failure.output)
    grown = all(after[head].terminator != before[head].terminator for head, _ in left)
    return failure.flaw.rule == "unmerged" and grown


@in_bypass("two edges made one although a phi tells them apart", passes=inputs.EMPTY_BEFORE_PHIS)
def objection_ignored(failure: Failure) -> object:
    """A block can hand a phi only one value. Compare the variables that each phi of the target
    takes, by label, for every predecessor that the two blocks share."""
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


@in_rules("an instruction not offered, or an offer not taken", section="Rules", passes=_STEPS)
def passed_over(failure: Failure) -> object:
    """The rule may fit a terminator, or an instruction with no arguments or no result. Take every
    offer, however little it changes: `==` cannot even tell 0.0 from -0.0."""
    return failure.flaw.rule == "fits" and _untouched(failure)


@in_rules("phis left out of the definitions", section="Rules", fails=_STEPS[1:], passes=_STEPS[:1])
def phis_hidden(failure: Failure) -> object:
    """A phi is never rewritten, but a rule may look at one to learn about its result."""
    without = {var: each for var, each in table(failure.output).items() if each.op != "phi"}
    fits = definitions.rewritable(failure.output, failure.args[1], without)
    return failure.flaw.rule == "fits" and _untouched(failure) and not fits


@in_rules("the rule is shown the wrong definitions", fails=[inputs.WATCHED])
def wrong_table(failure: Failure) -> object:
    """The table holds every statement that has a result, and nothing else. It must follow each
    rewrite before the rule is called again."""
    if failure.args[1] is watchful:
        return "definitions" in failure.flaw.message
    return failure.flaw.rule == "fits"


@in_rules("stopping before the fixpoint", passes=[*inputs.ONE_REWRITE, *_STEPS])
def stops_early(failure: Failure) -> object:
    """Any rewrite may let any instruction fit, however far away, and even the same one again. Stop
    only after a whole sweep in which nothing changed."""
    return failure.flaw.rule == "fits" and not _untouched(failure)
