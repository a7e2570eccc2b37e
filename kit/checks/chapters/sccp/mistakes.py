"""The known mistakes of chapter 5. Each function is a sign of one, and its docstring the advice."""

from functools import partial

from kit.checks.chapters.sccp import inputs
from kit.checks.chapters.sccp.definitions import consequences, reached, uses_of
from kit.checks.chapters.sccp.given import Problem
from kit.checks.chapters.sccp.inputs import CONSTANTS, ONE_BLOCK, branches, under
from kit.checks.exercise import Args, Failure, mistake
from kit.ir import Function, definitions
from kit.support.lattice import UNSET, VARYING, Constant

EDGES, WORKLISTS, REWRITING = "Edges that can be taken", "Two worklists", "Rewriting the function"
SIMPLE = under(CONSTANTS, ONE_BLOCK)
_SQUARING = under(CONSTANTS, inputs.OPTIMISM[:1])
_EMPTY = under(CONSTANTS, ["@main { }"])
_ALL_CHOSEN = under(CONSTANTS, inputs.BRANCHES + inputs.LOOPS + inputs.OPTIMISM + inputs.DEAD_EDGES)
_ALL_CHOSEN += inputs.ODD_ORDERS

in_uses = partial(mistake, "use_lists", section="Use lists", passes=ONE_BLOCK)
in_successors = partial(mistake, "live_successors", section=EDGES)
in_solver = partial(mistake, "propagate", section=WORKLISTS, passes=SIMPLE)
in_folder = partial(mistake, "apply_facts", section=REWRITING, passes=ONE_BLOCK)


@mistake("predict_sccp", "stopping after the first trip", "Assume the best")
def first_trip_only(failure: Failure) -> object:
    """That is what the solver believes until the back edge is executable. It is not finished."""
    return failure.flaw.marked == ("i",) and failure.output["i"] in (0, Constant(0))


@in_uses("a use missing from its list")
def use_lost(failure: Failure) -> object:
    """Every operand counts: a terminator's, those of two equal instructions, and each input of a
    phi, under the phi's own block and that input's predecessor. A use may be laid out before its
    definition, so a list must never be started again."""
    return failure.flaw.rule in ("missing", "twins")


@in_uses("unread variables left out")
def unread_omitted(failure: Failure) -> object:
    """The solver asks for the uses of every variable that changes, even if it has none."""
    lost = [uses for var, uses in uses_of(failure.specimen).items() if var not in failure.output]
    return failure.flaw.rule == "no key" and not any(lost)


@in_successors("UNSET taken for VARYING", fails=branches("yes no", UNSET))
def unset_as_varying(failure: Failure) -> object:
    """No value has reached this branch yet, and an edge once marked can never be unmarked."""
    terminator, values = failure.args
    return values[terminator.args[0]] is UNSET and failure.output == set(terminator.labels)


@in_successors("a false constant taken for true", passes=branches("a b", Constant(True), VARYING))
def always_true(failure: Failure) -> object:
    """To Python every `Constant` object is true. It is the value inside that decides."""
    terminator, values = failure.args
    known = values[terminator.args[0]]
    return known == Constant(False) and failure.output == {terminator.labels[0]}


@in_successors("right only on an ordinary branch", passes=branches("yes no"))
def only_ordinary(failure: Failure) -> object:
    """A `br` may name one label twice, and its condition still says whether it goes there at all.
    A `jmp` has no condition. A `ret` may have an argument, but goes to no label. And the other
    variables in `values` have no say."""
    terminator, values = failure.args
    return len(set(terminator.labels)) < 2 or values.keys() - set(terminator.args)


def _unfounded(failure: Failure) -> tuple[bool, bool]:
    """Whether the facts say something of a block that they do not reach; and whether a phi holds
    more than its executable edges bring."""
    problem, facts = Problem(*failure.args), failure.output
    assert failure.flaw.rule == "imprecise"
    blocks, follows = problem.function.blocks, consequences(problem, facts).values
    dead = set(blocks) - set(reached(problem.function, facts))
    results = [each.dest for label in dead for each in blocks[label].statements if each.dest]
    learnt = any(facts.values[var] != problem.lattice.bottom for var in results)
    phis = [phi.dest for block in blocks.values() for phi in block.phis]
    return learnt or any(source in dead for source, _ in facts.edges), any(
        facts.values[var] != follows[var] for var in phis
    )


@in_solver("a phi reads an edge that is not executable", section="Why edges, and not blocks?")
def blocks_not_edges(failure: Failure) -> object:
    """A predecessor can run and yet never take the edge that leads to this phi. Ask about the edge
    each time that you visit the phi."""
    blocks = failure.specimen.blocks
    read = {(pred, k) for k in blocks for phi in blocks[k].phis for pred in phi.inputs}
    return _unfounded(failure) == (False, True) and read - failure.output.edges


@in_solver("uses visited in blocks that never run")
def dead_blocks_visited(failure: Failure) -> object:
    """A use list reaches into blocks that no executable edge does. Those uses have to wait."""
    return _unfounded(failure)[0]


@in_solver("a pessimistic start", section="Assume the best", fails=_SQUARING)
def pessimistic(failure: Failure) -> object:
    """These facts hold only because they assume each other, round a loop. Start with nothing known
    and nothing executable, and add only what is forced."""
    return _unfounded(failure) == (False, False)


def _on_plain_constants(failure: Failure) -> bool:
    problem = Problem(*failure.args)
    return problem.lattice.bottom is UNSET and UNSET not in problem.start.values()


@in_solver("a phi's value not kept up to date")
def phi_not_revisited(failure: Failure) -> object:
    """Every phi of a block must be visited for each new edge into it, and for each input that
    rises. What it gets is joined with what it has already, and `!=` says whether that is a rise."""
    return failure.flaw.rule == "stale phi" and _on_plain_constants(failure)


@in_solver("an instruction's result not kept up to date", passes=_EMPTY)
def uses_not_revisited(failure: Failure) -> object:
    """Each instruction with a `dest` gets its value from `transfer`, whatever its opcode: once when
    its block is reached, and again whenever an argument rises. The entry is reached from the start,
    though no edge leads to it."""
    return failure.flaw.rule == "stale" and _on_plain_constants(failure)


@in_solver("an executable edge missed")
def branch_not_revisited(failure: Failure) -> object:
    """Each label that a terminator can go to makes an edge, even to a block that is reached
    already. Ask when the terminator's block is reached, and again whenever its condition rises."""
    return failure.flaw.rule == "edge" and _on_plain_constants(failure)


def _with_constants(function: Function) -> Args:
    return function, CONSTANTS, set(), set()


@in_solver("something assumed about the analysis", passes=_ALL_CHOSEN, cure=_with_constants)
def lattice_assumed(failure: Failure) -> object:
    """This same function passes on constants, with parameters that vary. Another lattice may be
    much taller, `start` may hold any value, and any argument of any instruction may matter. Leave
    every decision to `lattice`, `transfer` and `live_successors`."""
    return not _on_plain_constants(failure)


@in_folder("stale phi inputs")
def stale_inputs(failure: Failure) -> object:
    """When an edge goes, so must its input in every phi of its target, even if the block that it
    came from stays."""
    return failure.flaw.rule == "phi-extra"


@in_folder("a constant that cannot be written")
def no_literal(failure: Failure) -> object:
    """The analysis may know that a float is infinite or NaN, but no `const` can say so. Ask
    `has_literal` about the value inside the `Constant`, for phis as for instructions."""
    return "infinity and NaN have no literal" in failure.flaw.message


@in_folder("a constant result left unfolded")
def not_folded(failure: Failure) -> object:
    """Whatever has a constant result that can be written is replaced, of any type and in any
    function: a phi, whose `const` belongs in the body, and a `div` too."""
    return failure.flaw.rule == "not folded"


@in_folder("a `const` with another type or value")
def wrong_constant(failure: Failure) -> object:
    """It keeps the type of the statement that it replaces, whatever Python calls it, and holds the
    very value that is known. To Python, `0.0` equals `-0.0` and `1` equals `True`."""
    before, values = definitions(failure.specimen), failure.args[1].values
    return any(
        (each.type, Constant(each.value)) != (before[each.dest].type, values[each.dest])
        for each in failure.output.statements()
        if each.op == "const" and isinstance(values[each.dest], Constant)
    )
