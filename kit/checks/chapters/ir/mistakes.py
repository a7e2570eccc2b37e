"""The known mistakes of chapter 1. Each function is a sign, and its docstring the advice."""

from functools import partial

from kit.checks.chapters.ir.definitions import pieces, quotient, sources
from kit.checks.chapters.ir.inputs import NEAR_MULTIPLES
from kit.checks.chapters.ir.judges import judge_order
from kit.checks.exercise import Failure, mistake
from kit.ir import Instr

ARITHMETIC, ALMOST = "The arithmetic of a machine", "Orders that almost work"
in_divide = partial(mistake, "divide", section=ARITHMETIC)
in_preds = partial(mistake, "predecessors", section="The control-flow graph")
in_walk = partial(
    mistake, "reverse_postorder", section="An order for the blocks", passes=["abd ace"]
)
in_blocks = partial(mistake, "form_blocks", section="Basic blocks", passes=["a: 1 c: ret"])
in_awkward = partial(in_blocks, section="Awkward listings")


def _searched(failure: Failure, deep: bool, eager: bool = False) -> bool:
    """Whether the nodes are in the order in which a search comes to them, taking successors either
    way round. An eager one claims all of a node's successors before it enters any."""
    graph, entry = failure.args
    for flip in 1, -1:
        order, pending = [], [entry]
        while pending:
            if (node := pending.pop(-1 if deep else 0)) not in order:
                order.append(node)
                pending += [new for new in graph[node][::flip] if not (eager and new in pending)]
        if failure.output == order:
            return True
    return False


@mistake("divide predict_arithmetic", "rounding down", ARITHMETIC, passes=[(7, 2), (-7, -2)])
def rounds_down(failure: Failure) -> object:
    """Python rounds a quotient toward minus infinity. That differs when the signs do."""
    if not failure.args:
        return failure.output["q"] == -5
    a, b = failure.args
    return failure.flaw.rule == "quotient" and failure.output == a // b and abs(a) < 2**53


@in_divide("dividing as floats", passes=[(7, 2), (-7, 2), (7, -2), (-6, 2), (-1, 5), (1, -5)])
def through_floats(failure: Failure) -> object:
    """A float keeps 53 significant bits and these integers have up to 63. Stay with integers."""
    a, b = failure.args
    near = abs(failure.output - quotient(a, b)) <= max(1, abs(a // b) >> 50)
    exact = float(a) == a and float(b) == b
    return not exact and near and failure.flaw.rule == "quotient"


@in_divide("the ends of the range mishandled", passes=[(7, 2), (-7, 2), *NEAR_MULTIPLES])
def at_the_ends(failure: Failure) -> object:
    """There is one more negative integer than there are positive ones. So −2⁶³ has no opposite in
    the range, and a quotient can overflow. Follow this input through each wrap and special case."""
    return any(abs(operand) >= 2**63 - 1 for operand in failure.args)


@in_divide("a result wrapped into the wrong range", fails=[(-6, 2)], passes=[(6, 2)])
def unsigned(failure: Failure) -> object:
    """A remainder by 2⁶⁴ is never negative, but half of the integers are."""
    right = quotient(*failure.args)
    return failure.output == right + 2**64 and right != -(2**63)


@in_divide("an exact quotient corrected", fails=[(-6, 2)], passes=[(-7, 2)])
def exact_corrected(failure: Failure) -> object:
    """Rounding down and rounding toward zero differ only when there is something to round."""
    a, b = failure.args
    return a % b == 0 and (a < 0) != (b < 0) and failure.output == a // b + 1


@in_preds("nodes without predecessors left out", passes=["aba"])
def sources_omitted(failure: Failure) -> object:
    """Later passes ask every node for its predecessors, the entry included."""
    right = sources(*failure.args)
    return failure.flaw.rule == "no key" and all(n in failure.output for n in right if right[n])


@in_preds("one predecessor kept at a join", fails=["abd acd"], passes=["ab ac ad"])
def one_kept(failure: Failure) -> object:
    """Each edge into a node adds to what the earlier ones have recorded."""
    right, found = sources(*failure.args), failure.output
    one_each = all(len(found[node]) == len(right[node][:1]) for node in right)
    return failure.flaw.rule == "missing" and one_each and max(map(len, right.values())) > 1


@in_preds("one list shared by every node", fails=["abc"], passes=["a"])
def shared_list(failure: Failure) -> object:
    """Every node shows every edge. How many list objects does your dictionary hold?"""
    (graph,) = failure.args
    everything = sorted(node for node in graph for _ in graph[node])
    return all(sorted(failure.output[node]) == everything for node in graph)


@in_walk("nodes listed on arrival", section=ALMOST, fails=["abd acd"])
def preorder(failure: Failure) -> object:
    """A walk can arrive at a join before it has seen the other way in. Note when it leaves a
    node."""
    return _searched(failure, deep=True)


@in_walk("a breadth-first order", section=ALMOST, fails=["abd ace"], passes=["abd acd"])
def breadth_first(failure: Failure) -> object:
    """That sorts nodes by their shortest path, but a join has to wait for its longest."""
    return _searched(failure, deep=False)


@in_walk("an order that is back to front", fails=["abc"], passes=["a"])
def not_reversed(failure: Failure) -> object:
    """Here successors come first. When do you list a node, and which way is the list then read?"""
    return judge_order(failure.output[::-1], *failure.args) is None


@in_walk("successors marked as seen before the walk enters them", fails=["abf ac ad aeg bd ec"])
def marked_early(failure: Failure) -> object:
    """A successor that is still waiting its turn may be found sooner by way of another. It is seen
    only once the walk steps into it."""
    return _searched(failure, deep=True, eager=True)


@in_walk("a node entered twice")
def entered_twice(failure: Failure) -> object:
    """The walk can come to a node by several edges. When does it mark the node as seen, and does it
    look for that mark at the very moment of stepping in?"""
    return failure.flaw.rule == "twice"


@in_walk("unreachable nodes listed", fails=["ab xb"], passes=["abd acd"])
def unreachable_listed(failure: Failure) -> object:
    """There is one walk, from the entry. What it never finds has no place in the order."""
    return failure.flaw.rule == "extra" and set(failure.output) == set(failure.args[0])


@in_blocks("fall-through taken for a return", fails=["a: 1 c: ret"], passes=["a: 1 >c c: ret"])
def no_fall_through(failure: Failure) -> object:
    """A label does not stop control, which runs on into the next block."""
    ending = failure.output[failure.flaw.marked[0]].terminator
    return failure.flaw.rule == "fall" and ending.op == "ret"


@in_blocks("a jump added to a block that had already ended", fails=["a: ret c: ret"])
def terminator_replaced(failure: Failure) -> object:
    """Control falls through to a label only if no terminator has sent it elsewhere."""
    # A block with a terminator of its own ends in a jump to the block below it instead.
    labels, label = list(failure.output), failure.flaw.marked[0]
    jump = Instr("jmp", labels=[labels[labels.index(label) + 1]])
    return failure.flaw.rule == "terminator" and failure.output[label].terminator == jump


@in_blocks("an instruction changed or left out", passes=["1 a: 2 >c,d 3 c: ret d: print,x e: >c"])
def altered(failure: Failure) -> object:
    """Your blocks are right for a plain listing. Here an instruction does not come through as it
    was. Each goes into its block whole, whatever it does, and even if it equals another."""
    return failure.flaw.rule in ("body", "terminator")


@in_awkward("empty blocks left out", passes=["a: 1 c: 2 d: ret"])
def empty_dropped(failure: Failure) -> object:
    """A label with no instructions after it can still be the target of a jump."""
    missing = [p for p in pieces(*failure.args) if p.label and p.label not in failure.output]
    return missing and all(piece.falls_through and not piece.body for piece in missing)


@in_awkward("code after a terminator left out", passes=["a: ret c: 1 ret"])
def dead_dropped(failure: Failure) -> object:
    """It can never run, but deleting it is a job for a later pass. Here it is a block like
    others."""
    # Even with the plainest labels, there are fewer blocks than there should be.
    dead = [piece for piece in pieces(*failure.args)[1:] if not piece.label]
    plain = all(len(item) == 1 for item in failure.args[0] if isinstance(item, str))
    return dead and plain and failure.flaw.rule == "unlabelled"


@in_awkward("a loop back to the entry", passes=["1 a: 1 >a"])
def entry_targeted(failure: Failure) -> object:
    """The entry has to run exactly once. What could stand in front of a first block that loops?"""
    return failure.flaw.rule == "entry"
