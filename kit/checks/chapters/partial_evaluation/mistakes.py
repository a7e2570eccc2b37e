"""The known mistakes of chapter 12. Each is a sign, and its docstring the advice."""

import re
from functools import partial
from itertools import combinations

from kit.checks.chapters.partial_evaluation import inputs
from kit.checks.chapters.partial_evaluation.definitions import division, points, variants
from kit.checks.chapters.partial_evaluation.given import PUZZLE
from kit.checks.chapters.partial_evaluation.inputs import CALLS, EASY, FORKS, SHIFTED, UNROLLED
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.functions import phis
from kit.checks.subjects.programs import calls
from kit.support.staging import Key

DIVISION, MEMO, KEY = "Static and dynamic", "Points and the memo", "What belongs in the key"

in_division = partial(mistake, "binding_times", section=DIVISION, passes=EASY)
in_lifts = partial(mistake, "insert_lifts", section="Lifting", passes=EASY)
in_blocks = partial(mistake, "specialise_blocks", section=MEMO, passes=EASY)
in_failing = partial(in_blocks, section="What must not be run")
in_calls = partial(mistake, "specialise_calls", section="Calls", passes=inputs.ONE_CALL[:1])

_BEHAVES_WRONGLY = ("output", "value", "endless", "fails", "no-failure")
_NEVER_ENDS = ("hang", "raised RecursionError")


@in_division("a variable that turns dynamic further down, missed", passes=[*EASY, inputs.WIDE])
def too_few_sweeps(failure: Failure) -> object:
    """A statement can read a variable that is assigned further down, and that turns out to be
    dynamic only after you have passed it. Every such statement has to be looked at again."""
    code = list((failure.args[0] if failure.args else PUZZLE).statements())
    index = [each.dest for each in code].index(failure.flaw.marked[0])
    below = {each.dest for each in code[index + 1 :]}
    return failure.flaw.rule == "inconsistent" and failure.output & set(code[index].args) <= below


@in_division("a dynamic operand overlooked", passes=[*EASY, inputs.BACKWARDS, inputs.RELAYED])
def operand_missed(failure: Failure) -> object:
    """Any one dynamic operand makes a statement dynamic. That holds for each input of a phi, for
    every opcode whatever its other operand is, and in every block."""
    return failure.flaw.rule == "inconsistent" and not too_few_sweeps.sign(failure)


@in_division("a source of dynamic values missed")
def source_missed(failure: Failure) -> object:
    """Every opcode in `ALWAYS_DYNAMIC` gives a dynamic result: even when all that it reads is
    known, or it reads nothing, or no parameter is unknown, and in whatever block it is."""
    return failure.flaw.rule == "source"


@in_division("an unknown variable left static")
def unknown_left(failure: Failure) -> object:
    """Each member of `unknown` is dynamic, be it a parameter or a phi, and even if nothing reads
    it."""
    return failure.flaw.rule == "unknown"


@in_division("a phi made dynamic by a branch", fails=FORKS[:1], passes=[(FORKS[0][0], {"p": True})])
def control(failure: Failure) -> object:
    """The specialiser makes one copy of the block for each value of the phi, so it need not know
    which way the branch goes. Only a phi's inputs count."""
    (function, unknown), dynamic = failure.args or (PUZZLE, {"x"}), failure.output
    merged = {phi.dest for phi in phis(function)} & dynamic
    return failure.flaw.rule == "not least" and dynamic == division(function, unknown | merged)


@in_lifts("an operand left without its lift")
def operand_not_lifted(failure: Failure) -> object:
    """It is `is_static` that says which statements are residual, even when `dynamic` is empty, and
    they include terminators and phis. Each static operand of one needs a lift: even a pointer, even
    if the others are static too, and each time that it is named."""
    return failure.flaw.rule == "unlifted"


@in_lifts("a lift of the wrong type", passes=EASY[:1])
def lift_type(failure: Failure) -> object:
    """A lift has the type of the variable that it lifts, whatever its reader gives."""
    types = failure.args[0].types()
    return any(e.op == "lift" and e.type != types[e.args[0]] for e in failure.output.statements())


@in_lifts("a lift that is read where it has not run")
def lift_misplaced(failure: Failure) -> object:
    """Every path to a reader has to pass through its lift, and a phi reads each input at the end of
    that input's predecessor. See where the lift went, if it was added to a block at all."""
    is_new = failure.flaw.marked[-1] not in failure.args[0].types()
    return failure.flaw.rule == "undefined" and is_new


def _points(failure: Failure, keep_dead: bool = False) -> list[Key]:
    function, dynamic, static = failure.args
    return points(function, dynamic, static, 300, keep_dead)


def _has_twins(keys: list[Key]) -> bool:
    """Whether two of these are one to `==`, `hash` or `str`, or with the names left out."""
    states = [(where, {var: known.value for var, known in frozen}) for where, frozen in keys]
    return any(
        {*map(alike, a.values())} == {*map(alike, b.values())}
        for (here, a), (there, b) in combinations(states, 2)
        for alike in (hash, str)
        if here == there
    )


@in_blocks("no end to a dynamic loop's copies", fails=[inputs.TOGGLED], passes=[UNROLLED])
def loop_open(failure: Failure) -> object:
    """A loop under dynamic control comes back to a point that it has been at. The memo has to know
    of that point, under an equal key, before the blocks that follow it are written."""
    return failure.flaw.rule in _NEVER_ENDS


@in_blocks("a residual phi whose inputs do not match its edges")
def phi_edges(failure: Failure) -> object:
    """Every edge into a copy brings an input, under the label of the copy that it leaves, not of
    the source's block. That includes an edge to a point that is in the memo already."""
    blocks = failure.output.blocks
    linked = all(label in blocks for block in blocks.values() for label in block.successors)
    return linked and failure.flaw.rule in ("phi-extra", "phi-missing")


@in_failing("zero or false taken for a failure")
def zero_fails(failure: Failure) -> object:
    """Only `None` means that an instruction fails. Python's `if` takes 0 and `False` for false."""
    return re.search(r"does not fail: it gives (-?0(\.0)?|False)`", failure.flaw.message)


@in_failing("a static failure that is not written out where it happens", passes=FORKS)
def failure_lost(failure: Failure) -> object:
    """The residual program has to fail as the original does, even if nothing reads the result: in
    the same way, and only after all that is printed before."""
    function, dynamic, _ = failure.args
    risky = {e.dest for e in function.statements() if e.op in ("div", "int2char")} - dynamic
    shown = failure.flaw.rule in ("no-failure", "other failure", "fails")
    return risky and shown and not zero_fails.sign(failure)


@in_blocks("a block not copied for each state", fails=FORKS[::2], passes=inputs.BRANCHES[4:7])
def label_only(failure: Failure) -> object:
    """The same block with other static values is another point, and needs a copy of its own. Look
    at the memo's key, and at whether two edges share one dict of values."""
    found = _points(failure)
    return failure.flaw.rule in _BEHAVES_WRONGLY and len(dict(found)) < len(found)


@in_blocks("static phis evaluated one after another", fails=[SHIFTED], passes=[*FORKS, UNROLLED])
def phis_in_turn(failure: Failure) -> object:
    """All the phis of a block read before any of them writes, in the specialiser as at run time."""
    static = [phi for phi in phis(failure.args[0]) if phi.dest not in failure.args[1]]
    siblings = any(a.dest in b.args for a in static for b in static)
    return failure.flaw.rule in _BEHAVES_WRONGLY and siblings


@in_blocks("two states that look alike, confused", section=KEY, passes=[*FORKS, SHIFTED])
def states_confused(failure: Failure) -> object:
    """Check that the memo, and any other table, knows which variable has which value. `==`, `hash`
    or `repr` confuses `True` and `1`, `0.0` and `-0.0`, `-1` and `-2`, or two NaNs."""
    return failure.flaw.rule in _BEHAVES_WRONGLY and _has_twins(_points(failure))


@in_blocks("copies that differ only in dead variables", section=KEY, fails=inputs.DEAD[1:])
def dead_kept(failure: Failure) -> object:
    """Two states that differ only in what nobody will read again give the same code twice."""
    return failure.flaw.rule == "variants" and len(_points(failure)) < len(_points(failure, True))


@in_calls("one function for two different variants", section=KEY, passes=inputs.RECURSION[1:])
def variants_confused(failure: Failure) -> object:
    """Each variant needs a key and a name of its own. `f(1, x)` is not `f(x, 1)`, and
    `==` or `hash` confuses `True` and `1`, `0.0` and `-0.0`, or `-1` and `-2`."""
    found = variants(failure.args[0], failure.args[1])
    return _has_twins(found) and len(failure.output.functions) < len(found)


@in_calls("more functions than there are variants")
def too_many(failure: Failure) -> object:
    """Make a function only when a call wants it, with just that call's static arguments. Equal
    states need equal keys, in any order, and the start belongs in the memo like any other."""
    return failure.flaw.rule == "variants"


@in_calls("zero or false taken for an unknown argument", fails=CALLS[2:3], passes=CALLS[:2])
def zero_passed(failure: Failure) -> object:
    """An argument is static if it has a value at all, even one that `if` takes for false."""
    return failure.flaw.rule == "static zero"


@in_calls("an argument passed twice", fails=[inputs.ONE_TWICE], passes=CALLS[:3])
def passed_twice(failure: Failure) -> object:
    """The smallest failing input passes one variable for two parameters. Each gets its value."""
    return any(len(set(call.args)) < len(call.args) for call in calls(failure.args[0]))


@in_calls("the first function taken for the start", fails=[inputs.NOT_FIRST], passes=CALLS)
def wrong_start(failure: Failure) -> object:
    """A run starts at `program.main`, which need not be listed first. In the result it must be."""
    return failure.args[0].main.name != next(iter(failure.args[0].functions))


@in_calls(
    "no end to a recursive function's variants", fails=[inputs.ENDLESS], passes=inputs.RECURSION[1:]
)
def no_memo(failure: Failure) -> object:
    """A variant's body can call that same variant. The memo has to know of it, under an equal
    key, before its body is finished."""
    return failure.flaw.rule in _NEVER_ENDS
