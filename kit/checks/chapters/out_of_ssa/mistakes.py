"""The known mistakes of chapter 7. Each function is a sign of one, and its docstring the advice."""

from collections.abc import Iterable
from functools import partial

from kit.checks.chapters.out_of_ssa import definitions, inputs
from kit.checks.chapters.out_of_ssa.definitions import Pair, births, conflicts_of, lifetimes
from kit.checks.chapters.out_of_ssa.inputs import DIAMOND, LOST_COPY, STRAIGHT, UNREAD, unshared
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.parallel_copies import cycles
from kit.ir import Var, predecessors

EDGE, SHARING = "Where an edge keeps its code", "Who may share a name"
NUMBERS = "Why not drop the numbers?"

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
    return failure.flaw.rule == "value" and same and len(copies) < 10  # else size is the cause


@in_moves("moves written source first", fails=["ab"])
def turned_round(failure: Failure) -> object:
    """A move has its destination first, as an assignment has."""
    turned = {(source, dest) for dest, source in _real(failure.output)}
    return failure.flaw.rule == "writes" and turned == set(_real(failure.specimen.copies.items()))


@in_moves("a cycle left undone", passes=["ba cb", "cb ba"])
def cycles_skipped(failure: Failure) -> object:
    """When every copy that remains is waiting for another, the work is not over."""
    written = {dest for dest, _ in failure.output}
    return any(written.isdisjoint(cycle) for cycle in cycles(failure.specimen.copies))


@in_moves("a value saved but never read back", fails=["ab ba"], passes=["ba cb"])
def saved_unused(failure: Failure) -> object:
    """The copy that wanted the saved variable must now get that value from where it was put."""
    dests, sources = zip(*failure.output, strict=True)
    return failure.flaw.rule == "value" and failure.specimen.temp in set(dests) - set(sources)


@in_moves("a temporary other than the one given", passes=["ba cb", "ab cd"])
def wrong_temporary(failure: Failure) -> object:
    """The temporary is the variable whose name is in `temp`. Any other may be in use."""
    copies, temp = failure.specimen
    written = [dest for dest, _ in failure.output]
    borrowed = len(set(written)) < len(written) or set(written) - {*copies, *copies.values()}
    return temp not in written and borrowed and cycles(copies)


@in_moves("moves spent on a variable copied to itself", passes=["ab ba", "ba cb"])
def self_copies(failure: Failure) -> object:
    """Such a copy changes nothing, and is common after coalescing. Find it with `==`."""
    idle = {dest for dest, source in failure.specimen.copies.items() if dest == source}
    return failure.flaw.rule == "too many" and idle & {dest for dest, _ in failure.output}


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


@in_edges("a new block that nothing leads to")
def branch_left(failure: Failure) -> object:
    """Making the block is half of splitting an edge. The branch has to go through it."""
    preds = predecessors(failure.output.graph())
    return any(not preds[label] for label in preds if label not in failure.specimen.blocks)


@in_edges("copies put after the code that reads them")
def too_late(failure: Failure) -> object:
    """The copies stand in for the phis, which ran before anything else in their block."""
    (before, copies), after = failure.args, failure.output
    return failure.flaw.rule != "phi" and any(
        code and old and after.blocks[label].body[: len(old) + len(code)] == old + code
        for (_, label), code in copies.items()
        for old in [before.blocks[label].body]
        if label not in before.blocks[label].successors
    )


@in_edges("an edge's copies put in backwards")
def reordered(failure: Failure) -> object:
    """They come in a safe order. Inserting them one by one at the same place reverses it."""
    bodies = [block.body for block in failure.output.blocks.values()]
    lists = [code[::-1] for code in failure.args[1].values() if len(code) > 1]
    return any(code in (body[: len(code)], body[-len(code) :]) for code in lists for body in bodies)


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


def _pairs(conflicts: dict[Var, set[Var]]) -> set[frozenset[Var]]:
    return {frozenset((a, b)) for a in conflicts for b in conflicts[a]}


def _missing(failure: Failure) -> set[frozenset[Var]]:
    """The pairs that were left out. A sign that asks is there only if nothing else is wrong."""
    right, found = _pairs(conflicts_of(failure.specimen)), _pairs(failure.output)
    assert found < right
    return right - found


def _extra(failure: Failure) -> set[frozenset[Var]]:
    right, found = _pairs(conflicts_of(failure.specimen)), _pairs(failure.output)
    assert found > right
    return found - right


@in_walk("interference recorded in one direction", fails=STRAIGHT[1:])
def one_way(failure: Failure) -> object:
    """Two variables that cannot share a name each belong in the other's set."""
    right = _pairs(conflicts_of(failure.specimen))
    return failure.flaw.rule == "one way" and _pairs(failure.output) == right


@in_walk("phis not counted as assignments", fails=[inputs.EMPTY_JOIN], passes=STRAIGHT)
def starts_skipped(failure: Failure) -> object:
    """They are assigned too, all at once, just before the first instruction of their block, even
    if its body is empty."""
    born, live = births(failure.specimen), lifetimes(failure.specimen)
    missing = _missing(failure)
    return not any(born[a][1] and born[a] in live[b] for p in missing for a in p for b in p - {a})


@in_walk("variables that nobody reads left out", fails=[UNREAD], passes=STRAIGHT)
def unread_skipped(failure: Failure) -> object:
    """Such a variable is never live, but assigning it still overwrites whatever shares its name."""
    live = lifetimes(failure.specimen)
    return not any(live[a] and live[b] for a, b in _missing(failure))


@in_walk("two variables assigned together left apart", passes=[UNREAD, inputs.EMPTY_JOIN])
def twins_skipped(failure: Failure) -> object:
    """Two phis of a block, or two parameters, always interfere: whatever they hold, and even if
    nobody reads them."""
    born = births(failure.specimen)
    return all(born[a] == born[b] for a, b in _missing(failure))


@in_walk("a terminator left out of the walk", fails=[inputs.READ_BY_TERMINATOR], passes=STRAIGHT)
def terminators_skipped(failure: Failure) -> object:
    """A branch and a return read variables too, and they are not in a block's body."""
    read = {var for block in failure.specimen.blocks.values() for var in block.terminator.args}
    return all(pair & read for pair in _missing(failure))


@in_walk("a variable still counted as live above its assignment", fails=[inputs.UNRELATED])
def never_removed(failure: Failure) -> object:
    """Going backwards, a variable's life ends at the instruction that assigns it."""
    born, live = births(failure.specimen), lifetimes(failure.specimen)
    ordered = [sorted(pair, key=born.__getitem__) for pair in _extra(failure)]
    return all(born[a][0] == born[b][0] and live[b] for a, b in ordered)


@in_walk("liveness taken before the instruction", fails=STRAIGHT[:1], passes=[inputs.UNRELATED])
def last_reads(failure: Failure) -> object:
    """An instruction reads first and writes afterwards. What counts is what is live afterwards."""
    code = failure.specimen.statements()
    return _extra(failure) <= {frozenset((each.dest, var)) for each in code for var in each.args}


@in_names("version numbers dropped", section=NUMBERS, fails=[LOST_COPY])
def versions_dropped(failure: Failure) -> object:
    """After optimisation, two versions of one variable can be needed at the same time."""
    name = failure.output
    stems = all(name[var] in (var.split(".")[0], var.rsplit(".", 1)[0]) for var in name)
    return "conflict" in failure.flaw.rule and stems


@in_names("a copy's ends merged without asking", section=NUMBERS, fails=[LOST_COPY])
def merged_regardless(failure: Failure) -> object:
    """A phi's result and its input can interfere. Then the copy between them has to stay."""
    name, copies = failure.output, definitions.copies_of(failure.specimen, ("phi",))
    return failure.flaw.rule == "conflict" and all(name[a] == name[b] for a, b in copies)


@in_names("a group's conflicts not all compared", passes=[LOST_COPY])
def ends_only(failure: Failure) -> object:
    """Each end of a copy may already share its name with others. It brings along the conflicts of
    all of them, however long ago they joined."""
    return "conflict" in failure.flaw.rule


@in_names("variables of different types merged")
def types_ignored(failure: Failure) -> object:
    """The ends of a phi or of an `id` can differ in type, and `any` is a type like the others."""
    return failure.flaw.rule == "type"


@in_names("only phis coalesced", fails=[inputs.COPY_CHAIN])
def ids_ignored(failure: Failure) -> object:
    """An `id` instruction is a copy too, and vanishes in the same way."""
    ids = definitions.copies_of(failure.specimen, ("id",))
    return failure.flaw.rule == "more copies" and failure.flaw.marked in ids


@in_names("a copy passed over, or refused without cause", passes=[DIAMOND, inputs.COPY_CHAIN])
def copy_skipped(failure: Failure) -> object:
    """Try every `id` and every input of every phi, whatever became of the others. A copy stays
    only if its two groups conflict or their types differ, by `!=`."""
    return failure.flaw.rule == "more copies"
