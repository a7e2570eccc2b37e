"""The known mistakes of chapter 8. Each function is a sign of one, and its docstring the advice."""

import re
from dataclasses import replace
from functools import partial

from kit.checks.chapters.stack_code.inputs import BRANCHES, CYCLES, EASY, JOINS, REASSIGNED
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.functions import phis
from kit.checks.subjects.stack_code import STACK_CODE, operations
from kit.support.stack import StackCode, parse_stack

TYPES, EDGES, CASTS = "When types disagree", "Across the edges", "Casts on the edges"
NAMES = "A name is not a value"
in_infer = partial(mistake, "infer_stacks", section="The shape of the stack", passes=EASY)
in_translate = partial(mistake, "translate_stack", section="A stack of names", passes=EASY)
in_ssa = partial(mistake, "ssa_on_demand", section="Asking for a value", passes=REASSIGNED)

_CARRIED = "push 'a'; dup; add; push true; dup; push 'a'; swap; dup; pop; load x; load c; .a:"


@in_infer("a slot is left a `char`, though an int reaches it", section=TYPES, passes=[_CARRIED])
def no_widening(failure: Failure) -> object:
    """Any edge may bring a wider type to any slot. What a block passed on was worked out from its
    old stack, so each time that stack changes, however often, the block has to be run again."""
    return failure.flaw.rule == "narrow"


def _without_chars(code: StackCode) -> StackCode:
    text = re.sub("'.'", "1", str(code))
    return parse_stack(text.replace("char", "int").replace("putc", "print"))


@in_infer("a fair use of a `char` refused", section=TYPES, cure=_without_chars)
def char_refused(failure: Failure) -> object:
    """With ints for its chars, this code passes. A char stays a char until it meets an int, and
    will do wherever an int is wanted: as any operand, at a join, in a `store` and at a `ret`."""
    return failure.flaw.rule == "refused"


@in_infer("stacks that cannot meet are accepted", passes=[_CARRIED])
def bad_join(failure: Failure) -> object:
    """Every edge into a block has to bring the same number of values, whatever the block does, and
    a `bool` may share a slot with neither an `int` nor a `char`."""
    return failure.flaw.rule in ("depth", "clash")


@in_infer("an operation is accepted without the values that it takes", passes=[_CARRIED])
def operand_unchecked(failure: Failure) -> object:
    """Every operation, even a shuffle, a `store` or a `ret`, needs as many values as `takes` lists,
    each of which widens to its type. Check that again whenever the block's stack has widened."""
    return failure.flaw.rule in ("underflow", "operand")


@in_translate("operands popped in the wrong order", fails=["push 5; push 2; sub; print;"])
def operands_reversed(failure: Failure) -> object:
    """The value on top was pushed last, so it is the last operand, though it is popped first."""
    ordered = any(len(each.takes) > 1 for each in operations(failure.args[0]))
    return failure.flaw.rule in ("output", "value", "fails", "no-failure") and ordered


def _with_loads_used(code: StackCode) -> StackCode:
    """Each int or bool that is loaded goes at once through operations that leave it as it is."""
    texts = {"int": "push 0; add;", "bool": "not; not;", "char": ""}
    use = {("load", type): operations(STACK_CODE.read(texts[type]))[:-1] for type in texts}
    blocks = {
        label: [new for old in ops for new in [old, *use.get((old.op, old.gives or ""), [])]]
        for label, ops in code.blocks.items()
    }
    return replace(code, blocks=blocks)


def _reloads(code: StackCode) -> bool:
    used = {(each.op, each.name) for each in operations(code)}
    return any(("load", name) in used for op, name in used if op == "store")


@in_translate("a `store` upsets a loaded value", section=NAMES, cure=_with_loads_used)
def name_stacked(failure: Failure) -> object:
    """A stacked value stays what it was, but a local's name means something else after a `store`.
    Look for a place where you take the name and the value for the same thing."""
    return failure.flaw.rule in ("output", "value") and _reloads(failure.args[0])


@in_translate("a local never given its first value")
def locals_unset(failure: Failure) -> object:
    """A declared local starts at zero. A Bril variable starts with nothing."""
    unset = re.findall("`([^`]*)` is (?:never assigned|read before)", failure.flaw.message)
    return failure.args[0].locals.keys() & unset


@in_translate("an operation that may fail left out")
def failure_dropped(failure: Failure) -> object:
    """A division can fail, so it has to run even if its result is known or is thrown away."""
    kept = any(each.op == "div" for each in failure.output.statements())
    return failure.flaw.rule == "no-failure" and not kept


@in_translate("a temporary is assigned twice, or not on every path", section=EDGES)
def not_ssa(failure: Failure) -> object:
    """Each join needs phis with names of their own. And a value, or its cast, has to be made on
    every path to its use. For a phi, that use is at the end of the predecessor."""
    return failure.flaw.rule in ("reassigned", "undefined") and not locals_unset.sign(failure)


@in_translate(
    "stacked values mixed up at a join", section=EDGES, passes=BRANCHES[:2] + BRANCHES[3:]
)
def wrong_slot(failure: Failure) -> object:
    """Each slot has a phi of its own. On every edge, its input is what that edge leaves in that
    same slot, whatever the other edges bring."""
    stacks = failure.args[1]
    deep = any(len(stacks[k]) > 1 and failure.output.blocks[k].phis for k in stacks)
    return failure.flaw.rule == "output" and deep and not _reloads(failure.args[0])


@in_translate("a char and an int confused", section=CASTS, passes=BRANCHES[:3])
def no_cast(failure: Failure) -> object:
    """Stack code widens silently, at an operand or on an edge; Bril has to be told each time. The
    cast is for that one use, and a phi has the type that `stacks` gives."""
    return any(f"type {t}" in failure.flaw.message for t in ("char, not int", "int, not char"))


@in_ssa("a read is left without a definition")
def left_undefined(failure: Failure) -> object:
    """Check that every input of every phi gets a search from the end of its predecessor, even if
    another search made that phi. A search that reaches the entry needs an `undef` at its top."""
    return failure.flaw.rule in ("undefined", "phi-missing") and not phis(failure.specimen)


@in_ssa("a phi of the input mishandled", passes=[*JOINS[:4], *CYCLES])
def given_phi_ignored(failure: Failure) -> object:
    """The smallest failing input has a phi already. Like any other, it assigns a new version at the
    top of its block, and each input is read at the end of its predecessor, even if there is only
    one."""
    return phis(failure.args[0]) and failure.flaw.rule != "too many"


@in_ssa("an `undef` of the wrong type", passes=JOINS)
def undef_mistyped(failure: Failure) -> object:
    """An `undef` stands for one variable, and has that variable's type."""
    undefs = {each.dest for each in failure.output.statements() if each.op == "undef"}
    return failure.flaw.rule == "type" and failure.flaw.marked[-1] in undefs


# A join that reads a variable and then assigns it, as a loop's header does, but with no back edge.
_NO_LOOP = "@main(n: int, p: bool) { br p .a .j; .a: print p; .j: n: int = add n n; .k: print n; }"


@in_ssa("right at a join, but wrong in a loop", fails=CYCLES[:1], passes=[*JOINS, _NO_LOOP])
def completed_early(failure: Failure) -> object:
    """Look at the input that a phi gets from a back edge. What that edge carries is not known until
    the whole body of the loop has been filled."""
    return failure.flaw.rule in ("output", "value", "endless")


@in_ssa("more phis than the reads ask for")
def unasked_phis(failure: Failure) -> object:
    """A block needs a new phi only when the search for some read gets to its top, past no kind of
    assignment, and it has several predecessors. Both arms of one branch count as one."""
    return failure.flaw.rule == "too many"
