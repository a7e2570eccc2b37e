"""The known mistakes of chapter 2. Each function is a sign, and its docstring the advice."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any

from kit.checks.chapters.dataflow import definitions, inputs
from kit.checks.chapters.dataflow.definitions import arriving, least_fixpoint
from kit.checks.chapters.dataflow.given import CountUp, Later, union
from kit.checks.chapters.dataflow.inputs import NUMBERS, SOME, block, operation, pairs, problem
from kit.checks.exercise import Failure, mistake
from kit.ir import Block, Instr, predecessors
from kit.ir.ops import INT_MAX, INT_MIN
from kit.support.lattice import UNSET, VARYING, Constant, Lattice

USED_AFTER = block("x: int = id a; print x;")
USUAL = block("a: int = add a b; x: int = id a; print x; br p .l .r;", "xq")
TWICE = block("x: int = id a; print x; x: int = id a; print b; b: int = id a; print b;")
CHAIN, LOOP = problem("abc", SOME, a=1, b=2), problem("abcb", SOME, a=1, c=2)
DIAMOND, SHRINKING = problem("abd acd", SOME, b=1, c=2), problem("abd acd", inputs.EVERY, b=5)
TWO_SOURCES, CLIMB = problem("ab cb", SOME, "abc", a=1, c=2), problem("abcb", inputs.TALL, c=1)
COUNT = problem("abb", NUMBERS, b=1)
SUMS, UNKNOWN = [operation("add", 2, 3)], [operation("add", VARYING, 2)]

LATTICE, STOPS = "A lattice of constants", "Why it stops, and why it is right"
FOLDING = "Folding as the machine would"
in_live = partial(mistake, "live_before", section="Liveness", passes=[USED_AFTER])
in_solver = partial(mistake, "solve", section="The worklist algorithm", passes=[CHAIN])
in_join = partial(mistake, "join", section=LATTICE)
in_folder = partial(mistake, "evaluate", section=FOLDING, passes=[operation("div", 7, 2)])


def _as_if(failure: Failure, instrs: Iterable[Instr]) -> object:
    """Whether the result is right for this other sequence of instructions."""
    live_after = failure.args[1]
    return failure.output == definitions.live_at_start(Block("", body=list(instrs)), live_after)


def _operands(failure: Failure) -> list[Any]:
    instr, values = failure.args
    return [values[var].value if isinstance(values[var], Constant) else None for var in instr.args]


@in_live("the block walked forwards", fails=[USED_AFTER], passes=[block("x: int = id a;", "x")])
def forwards(failure: Failure) -> object:
    """Liveness is about what comes later, so it is known first at the end of the block."""
    return _as_if(failure, reversed(failure.args[0].instrs))


@in_live(
    "the destination removed after the arguments are added", fails=[block("a: int = add a b;")]
)
def removed_last(failure: Failure) -> object:
    """An instruction may read the very variable that it assigns. Which happens first?"""
    instrs = failure.args[0].instrs
    halves = [(Instr("get", each.dest), Instr("print", args=each.args)) for each in instrs]
    return _as_if(failure, chain(*halves))


@in_live("the terminator skipped", fails=[block("br p .l .r;")], passes=[block("print p;")])
def terminator_skipped(failure: Failure) -> object:
    """A `br` or a `ret` reads variables too, and is not in the block's `body`."""
    return failure.args[0].terminator.args and _as_if(failure, failure.args[0].body)


@in_live("every read counted", fails=[USED_AFTER], passes=[block("print a; a: int = id b;")])
def every_read_counted(failure: Failure) -> object:
    """A read that follows an assignment in the same block needs nothing from outside it."""
    instrs = failure.args[0].instrs
    return _as_if(failure, [*(Instr("print", args=each.args) for each in instrs), *instrs])


@in_live("one kind of instruction treated differently", passes=[USUAL, TWICE])
def special_case(failure: Failure) -> object:
    """Your rule is right for the usual instructions. It holds for every one, whatever its opcode
    and however many arguments it has."""
    code = failure.args[0]
    # A long block, or a variable that is named like a label, is another matter.
    return len(code.body) < 100 and not {*code.successors} & {*failure.flaw.marked}


@in_solver("each node visited once", section="Why once is not enough", fails=[LOOP])
def one_sweep(failure: Failure) -> object:
    """When a node's fact grows, what was worked out from the old fact is out of date."""
    graph, order, lattice, transfer = failure.args
    facts: dict[str, Any] = {}
    for node in order:
        facts[node] = transfer(node, arriving(predecessors(graph), lattice, facts, node))
    return failure.output == facts


@in_solver("a worklist that starts with one node", fails=[TWO_SOURCES], passes=[LOOP])
def first_node_only(failure: Failure) -> object:
    """A node can have something to add even though nothing new has arrived at it."""
    graph, order, lattice, _ = failure.args
    wrong = failure.flaw.marked[0]
    return wrong != order[0] and failure.output.get(wrong, lattice.bottom) == lattice.bottom


@in_solver("larger sets taken for higher facts", fails=[SHRINKING], passes=[DIAMOND])
def always_union(failure: Failure) -> object:
    """The solver knows nothing about its facts, so it cannot use `|` to join them or `>` to compare
    them. In this problem, smaller sets are the higher ones."""
    graph, order, lattice, transfer = failure.args
    united = Lattice(lattice.bottom, union)
    return failure.output in (
        least_fixpoint(graph, order, united, transfer),
        least_fixpoint(graph, order, united._replace(bottom=set()), transfer),
    )


@in_solver("one predecessor heard at a join point", fails=[DIAMOND])
def no_join(failure: Failure) -> object:
    """What arrives along one edge must be combined with what the others bring, not replace it."""
    # Each fact follows from a single predecessor's, and the wrong one is at a join point.
    (graph, order, lattice, transfer), found = failure.args, failure.output
    sent = {node: [found[pred] for pred in order if node in graph[pred]] for node in order}
    return len(sent[failure.flaw.marked[0]]) > 1 and all(
        any(found[node] == transfer(node, fact) for fact in sent[node] or [lattice.bottom])
        for node in order
    )


@in_solver("an empty `order` mishandled", fails=[problem("ab", SOME, "?")], passes=[LOOP])
def nothing_listed(failure: Failure) -> object:
    """Only the nodes in `order` take part. If it lists none, there is nothing to solve for."""
    return not failure.args[1]


@in_solver("facts taken before the transfer", fails=[CHAIN], passes=[problem("ab", SOME)])
def incoming_returned(failure: Failure) -> object:
    """The result is what arrives at each node. The contract asks for what leaves it."""
    graph, order, lattice, _ = failure.args
    right, preds = least_fixpoint(*failure.args), predecessors(graph)
    return all(failure.output[node] == arriving(preds, lattice, right, node) for node in order)


@in_join("constants compared by identity", fails=pairs(2**62), passes=pairs(UNSET, VARYING))
def identity(failure: Failure) -> object:
    """Two paths make two separate objects, even when they bring the same constant."""
    a, b = failure.args
    return a == b and isinstance(a, Constant) and failure.output is VARYING


@in_join("`UNSET` taken for `VARYING`", passes=pairs(1, 2))
def unset_varies(failure: Failure) -> object:
    """`UNSET` says that no value has been seen yet, which is no evidence against a constant."""
    return failure.output is VARYING and any(each is UNSET for each in failure.args)


@in_folder("Python's `//` in the folder", fails=[operation("div", -7, 2)])
def floor_division(failure: Failure) -> object:
    """Python rounds a quotient down, and `div` rounds it toward zero."""
    a, b = _operands(failure)
    return failure.args[0].op == "div" and failure.output == Constant(a // b) and a % b


@in_folder("unbounded integers in the folder")
def unbounded(failure: Failure) -> object:
    """Python's integers grow without limit, and the program's wrap at 64 bits."""
    return type(failure.output.value) is int and not INT_MIN <= failure.output.value <= INT_MAX


@in_folder("a trap mishandled", fails=[operation("div", 1, 0)])
def divides_by_zero(failure: Failure) -> object:
    """The division may never run, so it is for the program to fail, not the compiler. `compute`
    gives `None` for a trap, and `None` is not a value."""
    return failure.args[0].op == "div" and _operands(failure)[1] == 0 and failure.output is None


@in_folder("a zero or a false taken for no result", fails=[operation("sub", 2, 2)])
def zero_is_none(failure: Failure) -> object:
    """Python's `if` treats `0`, `0.0` and `False` as it does `None`, but they are good
    constants."""
    known = failure.flaw.rule == "imprecise" and None not in _operands(failure)
    return known and not definitions.promised(*failure.args).value


@in_folder("`Constant`s passed to `compute`", fails=SUMS, passes=[operation("id", 2)])
def still_wrapped(failure: Failure) -> object:
    """It works on plain Python values, such as the one inside each `Constant`."""
    return failure.flaw.rule == "raised KeyError" and repr(Constant) in failure.flaw.message


@in_folder("an `UNSET` argument that does not come first", section=LATTICE, passes=UNKNOWN)
def unset_overruled(failure: Failure) -> object:
    """`UNSET` says that no value has been seen yet. Until one is, nothing can be said of the
    result, whatever the opcode and the other argument. The order of the rules matters."""
    return failure.flaw.rule == "unset"


@in_folder("a law of algebra that the machine breaks", passes=UNKNOWN)
def false_law(failure: Failure) -> object:
    """A constant has to be right for every value that a `VARYING` argument may have, among them
    zero, the ends of the range, a negative number, infinity and NaN."""
    claimed = failure.flaw.rule in ("value", "fails") and isinstance(failure.output, Constant)
    return claimed and None in _operands(failure)


@in_folder("float arithmetic that is not the machine's", passes=[operation("fsub", 2.5, 1.0)])
def other_floats(failure: Failure) -> object:
    """Floats have two zeros, two infinities and NaN. A shortcut, a rewritten formula or a table of
    earlier results can each be right for ordinary numbers and wrong for those."""
    operands = _operands(failure)
    return failure.flaw.rule == "value" and {*map(type, operands)} == {float}


@in_folder("an opcode that escapes rule 2", section=LATTICE)
def not_opaque(failure: Failure) -> object:
    """Rule 2 covers every opcode that has no `apply`, whatever its arguments are, even if it has
    none."""
    return failure.flaw.rule == "opaque"


@in_join("constants compared through something else", passes=pairs(3, 4, 2**62, UNSET))
def by_proxy(failure: Failure) -> object:
    """A constant's text, its hash and its bare value can each say that two are the same when they
    are not, or the other way round: Python calls `0.0` and `-0.0` equal, and `True` and `1`, but
    not NaN and itself. `==` on the `Constant`s themselves is exact."""
    return all(isinstance(each, Constant) for each in failure.args)


@in_solver("an assumption about what facts are like", passes=[LOOP, COUNT])
def facts_inspected(failure: Failure) -> object:
    """Your solver is right on sets and numbers. But a fact may be any value: `None`, false, a
    table, with no hash, size or order. Use only `lattice.bottom`, `lattice.join` and `==`."""
    return isinstance(failure.args[2].join, Later) or isinstance(failure.args[2].bottom, dict)


@in_solver("a limit on the number of visits", section=STOPS, fails=[CLIMB], passes=[LOOP, COUNT])
def capped(failure: Failure) -> object:
    """The facts were still rising when your solver stopped. How many visits it takes depends on
    the height of the lattice, which the solver cannot know."""
    return isinstance(failure.args[3], CountUp) and failure.flaw.rule == "equation"


@in_folder("a known result not folded", passes=[*SUMS, operation("sub", 2, 2)])
def not_folded(failure: Failure) -> object:
    """All the arguments are constants and the interpreter does not trap on them, so the result is a
    constant, however unusual. `compute` gives `None` only for a trap."""
    return failure.flaw.rule == "imprecise" and None not in _operands(failure)
