"""The known mistakes of chapter 7. Each function is a sign of one, and its docstring the advice."""

from collections.abc import Iterable
from functools import partial

from kit.checks.chapters.out_of_ssa import definitions, inputs
from kit.checks.chapters.out_of_ssa.definitions import Pair
from kit.checks.chapters.out_of_ssa.inputs import DIAMOND, STRAIGHT, unshared
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.parallel_copies import cycles
from kit.ir import predecessors

EDGE, SHARING = "Where an edge keeps its code", "Who may share a name"
NUMBERS = "Why not drop the numbers?"
_NO_STARTS = """@main: int { x: int = const 1; y: int = const 2; z: int = const 3; u: int = undef;
  v: int = id x; t: bool = const true; w: int = const 4; print w w y; br t .e .e; .e: ret z; }"""

in_moves = partial(mistake, "sequentialize", section="Putting copies in order")
in_edges = partial(mistake, "replace_phis", section=EDGE, passes=unshared(DIAMOND))
in_walk = partial(mistake, "interference", section=SHARING)
in_names = partial(mistake, "coalesce", section="Coalescing", passes=[DIAMOND])


def _real(pairs: Iterable[Pair]) -> list[Pair]:
    return [(dest, source) for dest, source in pairs if dest != source]


@in_moves("a copy made too soon", section="The swap", passes=["ab cd"])
def too_soon(failure: Failure) -> object:
    """A move must wait until no other copy needs the value that it would overwrite, and a source
    may have many readers."""
    copies = failure.specimen.copies
    same = sorted(_real(failure.output)) == sorted(_real(copies.items()))
    return same and not cycles(copies) and len(copies) < 10  # else size is the cause


@in_moves("moves written source first", fails=["ab"])
def turned_round(failure: Failure) -> object:
    """A move has its destination first, as an assignment has."""
    turned = {(source, dest) for dest, source in _real(failure.output)}
    return failure.flaw.rule == "writes" and turned == set(_real(failure.specimen.copies.items()))


@in_moves("a cycle that does not go through the temporary", passes=["ba cb", "cb ba"])
def cycle_unopened(failure: Failure) -> object:
    """Your code is right on chains. Whenever all the copies that remain wait for one another, one
    value has to be saved in `temp`, and the copy that wanted it must then read it from there. No
    other variable is free for that."""
    copies, temp = failure.specimen
    read_back = [source for _, source in failure.output].count(temp)
    return failure.flaw.rule != "too many" and read_back < len(cycles(copies))


@in_moves("a wasted move", passes=["ab cd"])
def wasted_move(failure: Failure) -> object:
    """A variable that is copied to itself needs no move, and is not a cycle. The temporary is
    needed only when no copy at all can be made without it."""
    return failure.flaw.rule == "too many"


@in_edges("phis left in")
def phis_left(failure: Failure) -> object:
    """Every phi goes, even in a block whose edges have nothing to do and are not in `copies`."""
    return failure.flaw.rule == "phi"


@in_edges("copies put before a branch", section="The lost copy")
def no_split(failure: Failure) -> object:
    """Code at the end of a block runs before its branch reads the condition, and whichever way the
    branch then goes."""
    (_, copies), after = failure.args, failure.output
    ends = [(after.blocks[a], code[-1]) for (a, _), code in copies.items() if code]
    early = any(block.terminator.op == "br" and last in block.body[-1:] for block, last in ends)
    return failure.flaw.rule != "phi" and early


@in_edges("copies out of order in their block")
def reordered(failure: Failure) -> object:
    """The copies stand in for the phis, so they run before anything else in the block. They come in
    a safe order, and inserting them one by one at the same place reverses it."""
    (before, copies), after = failure.args, failure.output
    return any(
        got != right and sorted(map(str, got)) == sorted(map(str, right))
        for (a, b), code in copies.items()
        for got, right in [(after.blocks[b].body, code + before.blocks[b].body)]
        if a != b
    )


@in_edges("one new block for edges with different work", passes=unshared(inputs.ONE_ARM))
def one_label(failure: Failure) -> object:
    """Each split needs a fresh label. Edges can share a block only if their copies and their
    targets are the same."""
    (before, copies), after = failure.args, failure.output
    edges = definitions.busy_critical_edges(before, copies)
    return any(
        len({(b, str(copies[a, b])) for a, b in edges if new in after.blocks[a].successors}) > 1
        and len(predecessors(after.graph())[new]) > 1
        for new in after.blocks.keys() - before.blocks.keys()
    )


@in_edges("edges split without need", passes=[("@main { }", {}, False)])
def needless_split(failure: Failure) -> object:
    """Only an edge that has copies, and has neither of its ends to itself, needs a block."""
    return failure.flaw.rule == "too many"


@in_walk("interference recorded in one direction", fails=STRAIGHT[1:])
def one_way(failure: Failure) -> object:
    """Two variables that cannot share a name each belong in the other's set."""
    return failure.flaw.rule == "one way"


def _missed_at_top(failure: Failure) -> bool:
    """Whether the conflict that was left out arises before a block's first instruction."""
    assert failure.flaw.rule.startswith("missing")
    born, live = definitions.births(failure.specimen), definitions.lifetimes(failure.specimen)
    a, b = map(str, failure.flaw.marked)
    return born[b if born[b] in live[a] else a][1] == 0


@in_walk("a conflict of a phi or a parameter missed", passes=[_NO_STARTS])
def starts_skipped(failure: Failure) -> object:
    """The phis of a block are assigned all at once at its top, and so are the parameters. They
    interfere with what is live there and with one another, even if nobody reads them."""
    return _missed_at_top(failure)


@in_walk("a conflict missed at an instruction", passes=["@main(a: int) { print a; }"])
def conflict_missed(failure: Failure) -> object:
    """A result interferes with all that is live after it, whatever the opcode and even if nobody
    reads it. Check too that your live set starts as all of `live_out`, and gains every operand,
    those of the terminator included."""
    return not _missed_at_top(failure)


@in_walk("a variable counted as live where it is not", passes=["@main(a: int) { print a; }"])
def live_too_long(failure: Failure) -> object:
    """What counts is what is live just after an assignment, so no operand's last read is a
    conflict. Going backwards, a variable's life ends where it is assigned; and a phi's inputs are
    read on the edges, not in its block."""
    return failure.flaw.rule == "extra"


@in_names("one name for variables that interfere", section=NUMBERS, fails=[inputs.LOST_COPY])
def merged_regardless(failure: Failure) -> object:
    """After optimisation, two versions of a variable can be needed at the same time, even a phi's
    result and its input. Only `conflicts` can say whether they may share a name."""
    return "conflict" in failure.flaw.rule


@in_names("one name for two groups that conflict", passes=[inputs.LOST_COPY])
def ends_only(failure: Failure) -> object:
    """Each end of a copy may already share its name with others. It brings along the conflicts of
    all of them, however long ago they joined."""
    return "conflict" in failure.flaw.rule


@in_names("variables of different types merged")
def types_ignored(failure: Failure) -> object:
    """The ends of a phi or of an `id` can differ in type, and `any` is a type like the others."""
    return failure.flaw.rule == "type"


@in_names("a copy left that could go")
def copy_skipped(failure: Failure) -> object:
    """Try every `id` and every input of every phi, whatever became of the others. A copy stays
    only if its two groups conflict or their types differ, by `!=`. When groups merge, all their
    members must end with the one name."""
    return failure.flaw.rule == "more copies"
