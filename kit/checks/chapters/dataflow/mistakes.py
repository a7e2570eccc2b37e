"""The known mistakes of chapter 2. Each function is a sign, and its docstring the advice."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any

from kit.checks.chapters.dataflow import definitions, given
from kit.checks.chapters.dataflow.definitions import arriving, least_fixpoint
from kit.checks.chapters.dataflow.inputs import NUMBERS, SOME, block, operation, pairs, problem
from kit.checks.exercise import Failure, mistake
from kit.ir import Block, Instr, predecessors
from kit.support.lattice import UNSET, VARYING, Constant, Lattice

USED_AFTER = block("x: int = id a; print x;")
USUAL = block("a: int = add a b; x: int = id a; print x; br p .l .r;", "xq")
TWICE = block("x: int = id a; print x; x: int = id a; print b; b: int = id a; print b;")
CHAIN, LOOP = problem("abc", SOME, a=1, b=2), problem("abcb", SOME, a=1, c=2)
DIAMOND, COUNT = problem("abd acd", SOME, b=1, c=2), problem("abb", NUMBERS, b=1)
TWO_SOURCES = problem("ab cb", SOME, "abc", a=1, c=2)
SUMS, UNKNOWN = [operation("add", 2, 3)], [operation("add", VARYING, 2)]

LATTICE, ONCE = "A lattice of constants", "Why once is not enough"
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


@in_live("the result removed after the arguments are added", fails=[block("a: int = add a b;")])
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


def _is_plain(lattice: Lattice) -> bool:
    return lattice.join in (given.union, given.larger)


@in_solver("stopping below the fixpoint", section=ONCE, passes=[CHAIN, DIAMOND])
def not_settled(failure: Failure) -> object:
    """Some facts have further to rise. Check that every node is visited at least once, even if
    nothing arrives there, and again whenever a predecessor's fact changes, even if that is the node
    itself. No fixed number of visits is enough."""
    lattice, right = failure.args[2], least_fixpoint(*failure.args)
    below = all(lattice.join(fact, right[n]) == right[n] for n, fact in failure.output.items())
    return _is_plain(lattice) and below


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


@in_solver("facts taken before the transfer", fails=[CHAIN], passes=[problem("ab", SOME)])
def incoming_returned(failure: Failure) -> object:
    """The result is what arrives at each node. The contract asks for what leaves it."""
    graph, order, lattice, _ = failure.args
    right, preds = least_fixpoint(*failure.args), predecessors(graph)
    return all(failure.output[node] == arriving(preds, lattice, right, node) for node in order)


@in_join("`UNSET` taken for `VARYING`", passes=pairs(1, 2))
def unset_varies(failure: Failure) -> object:
    """`UNSET` says that no value has been seen yet, which is no evidence against a constant."""
    return failure.output is VARYING and any(each is UNSET for each in failure.args)


@in_folder("arithmetic that is not the machine's", passes=[*SUMS, operation("sub", 5, 2)])
def other_arithmetic(failure: Failure) -> object:
    """`div` rounds toward zero, integers wrap at 64 bits, and floats have two zeros, two infinities
    and NaN. `compute` knows all that. Python's operators, a shortcut or a table of earlier results
    can each be right for ordinary numbers and wrong for these."""
    return failure.flaw.rule == "value" and failure.args[0].args and None not in _operands(failure)


@in_folder("a trap mishandled", fails=[operation("div", 1, 0)])
def divides_by_zero(failure: Failure) -> object:
    """The division may never run, so it is for the program to fail, not the compiler. `compute`
    gives `None` for a trap, and `None` is not a value."""
    return failure.args[0].op == "div" and _operands(failure)[1] == 0 and failure.output is None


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


@in_folder("an opcode that escapes rule 2", section=LATTICE)
def not_opaque(failure: Failure) -> object:
    """Rule 2 covers every opcode that has no `apply`, whatever its arguments are, even if it has
    none."""
    return failure.flaw.rule == "opaque"


@in_join("constants not compared exactly", passes=pairs(UNSET, VARYING))
def by_proxy(failure: Failure) -> object:
    """`==` on the `Constant`s themselves is exact. `is` parts two objects that hold one constant.
    A text, a hash or a bare value can err either way: Python calls `0.0` and `-0.0` equal, and
    `True` and `1`, but not NaN and itself."""
    return all(isinstance(each, Constant) for each in failure.args)


@in_solver("an assumption about what facts are like", passes=[LOOP, COUNT, DIAMOND, TWO_SOURCES])
def facts_inspected(failure: Failure) -> object:
    """Your solver is right on growing sets and on numbers. But a higher set may be a smaller one,
    and a fact may be any value: `None`, false, a table, with no hash, size or order. Use only
    `lattice.bottom`, `lattice.join` and `==`."""
    return not _is_plain(failure.args[2])


@in_folder("a known result not folded", passes=SUMS)
def not_folded(failure: Failure) -> object:
    """All the arguments are constants and the interpreter does not trap on them, so the result is a
    constant, however unusual. `compute` gives `None` only for a trap; beware that Python's `if`
    treats `0`, `0.0` and `False` as it does `None`."""
    return failure.flaw.rule == "imprecise" and None not in _operands(failure)
