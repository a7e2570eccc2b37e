"""Chapter 17's known mistakes. Each function is a sign of one, and its docstring the advice."""

from functools import partial

from kit.checks.chapters.registers import inputs
from kit.checks.chapters.registers.inputs import no_lengths, placed, whole
from kit.checks.exercise import Failure, mistake

_TWO_BLOCKS, _ONE_SUM = no_lengths(inputs.TWO_BLOCKS), whole(inputs.ONE_SUM)
in_moves = partial(mistake, "order_moves", section="Phis as permutations", passes=[placed("ab")])
in_uses = partial(mistake, "next_uses", section="How far is the next use?", passes=_TWO_BLOCKS)
in_colours = partial(mistake, "colour_variables", section="Colouring in dominance order")
in_block = partial(mistake, "plan_registers", section="Spilling one block", passes=inputs.ROOMY)
in_starts = partial(in_block, section="Where a block starts")


@in_moves("a slot used in a way that it must not be")
def slot_misused(failure: Failure) -> object:
    """A slot can be written only from a register, even with a constant. Each copy reads or writes
    its slot once, and a slot that is copied to itself needs no move."""
    return failure.flaw.rule in ("no register", "written", "read")


@in_moves("a destination that ends with the wrong value")
def wrong_value(failure: Failure) -> object:
    """Trace it back through your moves. Is it written at all? Was its source overwritten first?
    Chapter 7's `sequentialize` gives a safe order. Was a scratch register reused too soon? Each
    holds one value at a time: that which opened a cycle, or one on its way to a slot."""
    return failure.flaw.rule == "value"


@in_uses("a variable listed where it is not live")
def not_live(failure: Failure) -> object:
    """A variable is not live above the instruction or the phi that assigns it. A phi reads each
    input on that input's edge, and on no other."""
    return failure.flaw.rule == "dead"


@in_uses("a use that is not found")
def use_missed(failure: Failure) -> object:
    """Follow the path from this block to the use, and see where your code loses it. A phi reads
    every input at the end of its edge, even one that comes on two edges, or that the phi's own
    block assigns. Distances also flow along back edges, and on round the loop."""
    return failure.flaw.rule == "missing"


@in_uses("a distance that is too long or too short")
def wrong_distance(failure: Failure) -> object:
    """Count along the shortest path by hand. A block takes `len(block.instrs)` steps: with the
    terminator, and without phis. Every edge adds its length, however large, even the one on which
    a phi reads. The first use or path that is found need not be the nearest, nor need the last."""
    return failure.flaw.rule == "distance"


@in_colours("one colour for two variables that interfere", passes=_ONE_SUM)
def still_in_use(failure: Failure) -> object:
    """Ask why your code thought it free. A colour is taken until its variable's last read, by any
    instruction, in this block or beyond it. A variable that nothing reads is still written, and so
    takes one too. And what is live into a block must have been coloured before it."""
    return failure.flaw.rule in ("value", "shared")


@in_colours("more colours than the pressure calls for", passes=[(inputs.ONE_SUM, {"a", "b"})])
def freed_late(failure: Failure) -> object:
    """An operand's register is free for the result of the instruction that reads it last. An unread
    variable's is free at once, and only the live ones among `variables` hold any at the start."""
    return failure.flaw.rule == "range"


@in_colours("moves that another colour would save", section="Biased colouring", passes=_ONE_SUM)
def unbiased(failure: Failure) -> object:
    """Each `id` and each input of a phi is a move, unless its ends have one colour. Whichever end
    comes second should ask for the other's. If no partner has a colour yet, others further along
    the copies may."""
    return failure.flaw.rule == "too many"


@in_block("no register for an operand or a result", passes=[("@main(a: int) { print a; }", 2)])
def no_room(failure: Failure) -> object:
    """Make room twice. First the operands come in, and none of them may go. Then the result needs a
    register, even if nothing reads it. Only that of a `const` or an `undef` does not."""
    return failure.flaw.rule in ("operands", "result", "full")


@in_block("operands of a call or a print reloaded")
def wide_operands(failure: Failure) -> object:
    """These two take their operands from wherever they are, and may have more than `k` of them."""
    return failure.flaw.rule == "wide"


@in_block("a live variable evicted while there is room", passes=[("@main { nop; }", 2)])
def evicted_early(failure: Failure) -> object:
    """Evict only when more than `k` different variables need a register. One that is dead needs
    none, and one that a later block reads is not dead, however far off that is."""
    return failure.flaw.rule == "evicted"


@in_starts("too much in a block's first set")
def crowded_start(failure: Failure) -> object:
    """It holds at most `k` variables, all of them live or just assigned. What a predecessor ends
    with need not be live here: a phi's input, for one, may not be."""
    return failure.flaw.rule in ("start", "full start")


@in_starts("a live variable left out of a block's start")
def left_out(failure: Failure) -> object:
    """If all that is live at a block's start fits in `k` registers, none of it should be left in a
    slot. Follow the variable named above through your choice of the first set."""
    return failure.flaw.rule == "left out"


@in_block("more spills and reloads than are needed")
def poor_choice(failure: Failure) -> object:
    """Find the reload that runs most, and where its variable lost its register. If in a block:
    constants go first, and then the furthest next use, counted from that instruction. If at a
    block's start: a header takes what its loop reads, and not what the loop would evict unread;
    a join keeps what any predecessor has, as far as there is room."""
    return failure.flaw.rule == "too many"
