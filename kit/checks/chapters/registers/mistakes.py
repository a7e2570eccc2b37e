"""Chapter 17's known mistakes. Each function is a sign of one, and its docstring the advice."""

from functools import partial

from kit.checks.chapters.registers import inputs
from kit.checks.chapters.registers.inputs import no_lengths, placed, whole
from kit.checks.exercise import Args, Failure, mistake
from kit.checks.subjects.functions import phis
from kit.passes.loops import find_loops

in_moves = partial(mistake, "order_moves", section="Phis as permutations", passes=[placed("ab")])
in_uses = partial(mistake, "next_uses", section="How far is the next use?")
in_colours = partial(mistake, "colour_variables", section="Colouring in dominance order")
in_bias = partial(in_colours, section="Biased colouring")
in_block = partial(mistake, "plan_registers", section="Spilling one block", passes=inputs.ROOMY)
in_starts = partial(in_block, section="Where a block starts")


@in_moves("a move that the machine does not have")
def no_register(failure: Failure) -> object:
    """A slot can be written only from a register. That goes for a constant as for another slot."""
    return failure.flaw.rule == "no register"


@in_moves("a source overwritten before it is read")
def too_soon(failure: Failure) -> object:
    """The copies happen all at once. Chapter 7's `sequentialize` puts them in a safe order."""
    source, dest, moves = failure.flaw.marked[0][0], failure.flaw.marked[0][1], failure.output
    first = next((i for i, move in enumerate(moves) if move[0] == source), len(moves))
    return source != dest and any(read == source for _, read in moves[first + 1 :])


@in_moves("a scratch register that holds another value")
def scratch_shared(failure: Failure) -> object:
    """This destination is written from a scratch register, which by then holds something else.
    Each holds one value at a time: that which opened a cycle, or one on its way to a slot."""
    last = dict(failure.output)[failure.flaw.marked[0][1]]
    return failure.flaw.rule == "value" and last[0] == "t" and not too_soon.sign(failure)


@in_moves("a copy that is never made")
def never_made(failure: Failure) -> object:
    """No move writes this destination. There may be several chains and cycles, and a location may
    be copied to several others."""
    return failure.flaw.rule == "value" and failure.flaw.marked[0][1] not in dict(failure.output)


@in_moves("a slot copied to itself")
def slot_to_itself(failure: Failure) -> object:
    """A slot that is copied to itself already has the right value, so it needs no move."""
    slot = failure.flaw.marked[0]
    return failure.flaw.rule == "written" and failure.args[0][slot] == slot


_PLAIN = no_lengths(inputs.THREE_BLOCKS, inputs.ONLY_PHI_INPUTS, inputs.PAST_A_PHI)
_LONG: Args = (inputs.TWO_BLOCKS, {"top": 2**70}, {})


@in_uses("a phi's input not counted on its own edge", passes=[_PLAIN[0], _LONG])
def phi_inputs(failure: Failure) -> object:
    """A phi reads each input at the end of that input's edge, and on no other edge. That holds for
    every input, even one that comes on two edges, or that the phi's own block assigns."""
    label, var = map(str, failure.flaw.marked)
    readers = [phi for phi in phis(failure.specimen) if label in phi.inputs and var in phi.args]
    on_edge = any(phi.inputs[label] == var for phi in readers)
    return readers and failure.flaw.rule == ("missing" if on_edge else "dead")


@in_uses("a distance carried past the definition", passes=no_lengths(inputs.ONLY_PHI_INPUTS))
def past_definition(failure: Failure) -> object:
    """A variable is not live above the instruction or the phi that assigns it."""
    label, var = failure.flaw.marked
    ahead = (failure.specimen.blocks[x] for x in failure.specimen.blocks[label].successors)
    return failure.flaw.rule == "dead" and any(x.dest == var for b in ahead for x in b.statements)


@in_uses(
    "a block's length miscounted",
    fails=no_lengths(inputs.PAST_A_PHI),
    passes=no_lengths(inputs.READ_TWICE, inputs.ONE_PHI),
)
def block_length(failure: Failure) -> object:
    """To cross a block takes `len(block.instrs)` steps: the terminator counts, and phis do not."""
    return failure.flaw.rule in ("near", "far")


@in_uses("the length of an edge left out", fails=[(inputs.ONE_PHI, {"top": 5}, {})], passes=_PLAIN)
def edge_length(failure: Failure) -> object:
    """Every edge on the way adds its entry in `lengths`, even the edge on which a phi reads."""
    return failure.flaw.rule == "near" and any(failure.args[1].values())


@in_uses("not the nearest use", passes=[*_PLAIN, _LONG])
def not_nearest(failure: Failure) -> object:
    """The distance is the least over all uses and all paths. The first one found need not be the
    least, nor need the last."""
    code, var = failure.specimen, failure.flaw.marked[1]
    uses = sum(each.args.count(var) for each in code.statements())
    choice = uses > 1 or any(len(set(targets)) > 1 for targets in code.graph().values())
    return failure.flaw.rule == "far" and choice


@in_uses("a use round a loop missed", fails=no_lengths(inputs.ROUND_A_LOOP), passes=_PLAIN)
def one_pass(failure: Failure) -> object:
    """A distance also flows along a back edge, and from there on to the rest of the loop."""
    return failure.flaw.rule == "missing" and find_loops(failure.specimen).loop


@in_colours("one colour for two variables that interfere", passes=whole(inputs.ONE_SUM))
def still_in_use(failure: Failure) -> object:
    """A colour is taken until its variable's last read, in this block or beyond it, even if a
    partner would like it. A variable that nothing reads is still written, and so takes one too."""
    return failure.flaw.rule in ("value", "shared")


@in_colours("a register held when it is not needed", passes=[(inputs.ONE_SUM, {"a", "b"})])
def freed_late(failure: Failure) -> object:
    """An operand's register is free for the result of the instruction that reads it last. An unread
    variable's is free at once, and only the live ones among `variables` hold any at the start."""
    return failure.flaw.rule == "range"


@in_bias("a partner's colour passed over", fails=whole(inputs.CROSSED))
def unbiased(failure: Failure) -> object:
    """The input of a phi may be coloured after the phi's result. It should ask for that colour."""
    return failure.flaw.rule == "too many"


@in_bias("only phis counted as copies", fails=whole(inputs.COPIED), passes=inputs.PARTNERS[:2])
def ids_ignored(failure: Failure) -> object:
    """An `id` is a move too, unless its two ends have one colour."""
    return failure.flaw.rule == "too many"


@in_bias("distant partners not asked", fails=whole(inputs.CROSSED_TWICE), passes=inputs.PARTNERS)
def direct_only(failure: Failure) -> object:
    """A variable's partners may have no colour yet, although others further along the copies do."""
    return failure.flaw.rule == "too many"


@in_block("no room left for an operand")
def operand_evicted(failure: Failure) -> object:
    """Make room twice. First the operands come in, and none of them may go. Only when they have
    been read may one of them give way to the result."""
    return failure.flaw.rule == "operands"


@in_block("a result with no register", passes=[("@main(a: int) { print a; }", 2)])
def result_evicted(failure: Failure) -> object:
    """A result is written to a register, even if its next use is far away or it has none. Only
    those of a `const` and an `undef` need not be."""
    return failure.flaw.rule == "result"


@in_block("operands of a call or a print reloaded")
def wide_operands(failure: Failure) -> object:
    """These two take their operands from wherever they are, and may have more than `k` of them."""
    return failure.flaw.rule == "wide"


@in_block("a live variable evicted while there is room", passes=[("@main { nop; }", 2)])
def evicted_early(failure: Failure) -> object:
    """Evict only when more than `k` different variables need a register. One that is dead needs
    none, and one that a later block reads is not dead, however far off that is."""
    return failure.flaw.rule == "evicted"


@in_starts("a dead variable carried into a block")
def dead_at_start(failure: Failure) -> object:
    """What a predecessor ends with need not be live here. A phi's input, for one, may not be."""
    return failure.flaw.rule == "start"


@in_starts("a live variable left out of a block's start")
def left_out(failure: Failure) -> object:
    """If all that is live at a block's start fits in `k` registers, none of it should be left in a
    slot. Follow the variable named above through your choice of the first set."""
    return failure.flaw.rule == "left out"


@in_block("evictions that do not go by the next use", fails=[inputs.IN_TURN])
def not_furthest(failure: Failure) -> object:
    """Evict the variable whose next use is furthest away, and bring that distance up to date each
    time that the variable is read."""
    return failure.flaw.rule == "too many"


@in_block(
    "a variable spilled where a constant could go",
    section="Constants need no slot",
    fails=[inputs.CONSTANTS],
    passes=[inputs.IN_TURN, inputs.IN_TURN_BY_BLOCKS, (inputs.SWAP, inputs.FIT)],
)
def constants_kept(failure: Failure) -> object:
    """A constant comes back without a load, so evict it first, however soon it is needed."""
    return failure.flaw.rule == "too many"


@in_starts("a reload on every trip round a loop", passes=inputs.EVICTIONS)
def loop_start(failure: Failure) -> object:
    """Choose a block's first set with the loop in mind. A header starts with what its loop reads,
    and without what the loop would evict unread. A join keeps what any predecessor has, as far
    as there is room."""
    return failure.flaw.rule == "too many" and find_loops(failure.specimen).loop
