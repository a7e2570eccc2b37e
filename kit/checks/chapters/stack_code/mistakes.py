"""The known mistakes of chapter 8. Each function is a sign of one, and its docstring the advice."""

import re
from dataclasses import replace
from functools import partial

from kit.checks.chapters.stack_code.definitions import arrivals
from kit.checks.chapters.stack_code.inputs import BRANCHES, CYCLES, EASY, JOINS, REASSIGNED
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.functions import phis
from kit.checks.subjects.stack_code import STACK_CODE, operations
from kit.ir import predecessors, reverse_postorder
from kit.passes.ssa import to_ssa
from kit.support.stack import StackCode, parse_stack

TYPES, EDGES, CASTS = "When types disagree", "Across the edges", "Casts on the edges"
in_infer = partial(mistake, "infer_stacks", section="The shape of the stack", passes=EASY)
in_translate = partial(mistake, "translate_stack", section="A stack of names", passes=EASY)
in_ssa = partial(mistake, "ssa_on_demand", section="Asking for a value", passes=REASSIGNED)

# The types cross an edge; two slots widen at one join; and a char is wanted where there is none.
_CARRIED = "push 'a'; dup; add; push true; dup; push 'a'; swap; dup; pop; load x; load c; .a:"
_CROSSED = "load p; br .a .b; .a: push 'a'; push 1; jmp .j; .b: load n; load k; .j:"
_PLAIN = [_CARRIED, _CROSSED, "push 1; putc;", "push 1; store c;", "@main: char { push 1; }"]


@in_infer("a slot not widened at a join", section=TYPES, fails=[_CROSSED], passes=[_CARRIED])
def no_widening(failure: Failure) -> object:
    """Each edge may bring a wider type to any slot, and the block must allow for them all."""
    return failure.flaw.rule == "narrow"


def _widened(failure: Failure) -> bool:
    """Whether several stacks reach the block that is at fault, or one just before it."""
    code, label = failure.args[0], str(failure.flaw.marked[0])
    blocks = [label] if failure.flaw.rule == "operand" else predecessors(code.graph())[label]
    return any(len(arrivals(code)[0][each]) > 1 for each in blocks)


@in_infer("a widened block not visited again", section=TYPES, passes=_PLAIN)
def not_revisited(failure: Failure) -> object:
    """What a block passed on was worked out from its old stack. Each time that a stack changes,
    however often that is, its block has to be run and checked again."""
    return failure.flaw.rule in ("narrow", "operand") and _widened(failure)


def _without_chars(code: StackCode) -> StackCode:
    text = re.sub("'.'", "1", str(code))
    return parse_stack(text.replace("char", "int").replace("putc", "print"))


@in_infer("a fair use of a `char` refused", section=TYPES, cure=_without_chars)
def char_refused(failure: Failure) -> object:
    """With ints for its chars, this code passes. A char stays a char until it meets an int, and
    will do wherever an int is wanted: as any operand, at a join, in a `store` and at a `ret`."""
    return failure.flaw.rule == "refused"


@in_infer("stacks of unequal depth accepted at a join", passes=[_CARRIED])
def unequal_depths(failure: Failure) -> object:
    """Every edge into a block has to bring the same number of values, whatever the block does."""
    return failure.flaw.rule == "depth"


@in_infer("underflow not noticed", passes=[_CARRIED])
def underflow_allowed(failure: Failure) -> object:
    """Every operation, even a shuffle or a terminator, needs as many values as `takes` lists."""
    return failure.flaw.rule == "underflow"


@in_infer("an operand's type not checked", passes=[_CARRIED, _CROSSED])
def operand_unchecked(failure: Failure) -> object:
    """Each value that an operation takes, in a `store` or a `ret` too, has to widen to the type
    that `takes` lists for it."""
    return failure.flaw.rule == "operand" and not _widened(failure)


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


_STALE = "a local overwritten while its old value is stacked"


@in_translate(_STALE, section="A name is not a value", cure=_with_loads_used)
def name_stacked(failure: Failure) -> object:
    """A stacked value stays what it was. A local's name will mean something else after a `store`,
    so it cannot stand for that value."""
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


@in_translate("two phis with one name", section=EDGES)
def inner_phi(failure: Failure) -> object:
    """A phi that arrives in a slot is a value like any other. Each join needs phis of its own."""
    dests = [phi.dest for phi in phis(failure.output)]
    return failure.flaw.rule == "reassigned" and dests.count(str(failure.flaw.marked[-1])) > 1


@in_translate("a phi given the wrong value", section=EDGES, passes=[*BRANCHES[:2], *BRANCHES[3:]])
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


@in_translate("a cast that has not run when it is needed", section=CASTS, passes=BRANCHES[:3])
def cast_misplaced(failure: Failure) -> object:
    """A cast has to run on every path to its use. For a phi, that use is at the end of the
    predecessor."""
    casts = [each for each in failure.output.statements() if each.op == "char2int"]
    involved = any(failure.flaw.marked[-1] in (each.dest, *each.args) for each in casts)
    return failure.flaw.rule == "undefined" and involved


@in_ssa("a phi left incomplete")
def left_incomplete(failure: Failure) -> object:
    """Each input of a phi needs a search from the end of its predecessor. That search can make new
    phis further back, which need their inputs too."""
    old = failure.args[0].types().keys() - failure.output.types().keys()
    waiting = any(not phi.args or old.intersection(phi.args) for phi in phis(failure.output))
    return waiting and not phis(failure.args[0]) and not _needs_undef(failure)


@in_ssa("a phi of the input mishandled", passes=[*JOINS[:4], *CYCLES])
def given_phi_ignored(failure: Failure) -> object:
    """The smallest failing input has a phi already. Like any other, it assigns a new version at the
    top of its block, and each input is read at the end of its predecessor, even if there is only
    one."""
    return phis(failure.args[0]) and failure.flaw.rule != "too many"


def _needs_undef(failure: Failure) -> bool:
    return any(each.op == "undef" for each in to_ssa(failure.args[0]).statements())


@in_ssa("no definition where a path assigns nothing", passes=[JOINS[0], *CYCLES])
def no_undef(failure: Failure) -> object:
    """In SSA every name that is read has a definition on every path, even where the program gave
    it no value. A search that reaches the entry has to make one."""
    made = any(each.op == "undef" for each in failure.output.statements())
    return failure.flaw.rule == "undefined" and _needs_undef(failure) and not made


@in_ssa("an `undef` of the wrong type", passes=JOINS)
def undef_mistyped(failure: Failure) -> object:
    """An `undef` stands for one variable, and has that variable's type."""
    undefs = {each.dest for each in failure.output.statements() if each.op == "undef"}
    return failure.flaw.rule == "type" and failure.flaw.marked[-1] in undefs


@in_ssa("a loop's phi completed too early", fails=CYCLES[:1], passes=JOINS)
def completed_early(failure: Failure) -> object:
    """What a back edge carries is not known until the whole body of the loop has been filled."""
    result = failure.output
    order = reverse_postorder(result.graph(), result.entry)
    return failure.flaw.rule in ("output", "value", "endless") and any(
        len(set(phi.args) - {phi.dest}) == 1
        and max(map(order.index, phi.inputs)) >= order.index(label)
        for label, block in result.blocks.items()
        for phi in block.phis
    )


@in_ssa("phis that nothing asked for")
def unasked_phis(failure: Failure) -> object:
    """A join needs a phi for a variable only when the search for some read arrives there."""
    read = {var for each in failure.output.statements() for var in each.args if var != each.dest}
    return failure.flaw.rule == "too many" and any(p.dest not in read for p in phis(failure.output))


@in_ssa("a phi in a block with one predecessor")
def one_input(failure: Failure) -> object:
    """With one way in there is nothing to choose, even if both arms of a branch come that way. The
    predecessor's answer will do."""
    given, made = ([len(p.inputs) for p in phis(f)] for f in (*failure.args, failure.output))
    return failure.flaw.rule == "too many" and made.count(1) > given.count(1)
