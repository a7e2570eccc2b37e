"""The known mistakes of chapter 5. Each function is a sign of one, and its docstring the advice."""

from functools import partial

from kit.checks.chapters.sccp import inputs
from kit.checks.chapters.sccp.definitions import consequences, reached, uses_of
from kit.checks.chapters.sccp.given import Problem
from kit.checks.chapters.sccp.inputs import CONSTANTS, ONE_BLOCK, branches, under
from kit.checks.exercise import Args, Failure, mistake
from kit.checks.subjects.function_traps import main
from kit.ir import Function, definitions
from kit.support.lattice import UNSET, VARYING, Constant, Use

EDGES, WORKLISTS, REWRITING = "Edges that can be taken", "Two worklists", "Rewriting the function"
SIMPLE = under(CONSTANTS, ONE_BLOCK)
_PLAIN, _SQUARING = branches("yes no"), under(CONSTANTS, inputs.OPTIMISM[:1])
_ONE_CONSTANT = under(CONSTANTS, [main("x: int = const 1;")])
_ALL_CHOSEN = under(CONSTANTS, inputs.BRANCHES + inputs.LOOPS + inputs.OPTIMISM + inputs.DEAD_EDGES)

in_uses = partial(mistake, "use_lists", section="Use lists", passes=ONE_BLOCK)
in_successors = partial(mistake, "live_successors", section=EDGES)
in_solver = partial(mistake, "propagate", section=WORKLISTS, passes=SIMPLE)
in_folder = partial(mistake, "apply_facts", section=REWRITING, passes=ONE_BLOCK)


@mistake("predict_sccp", "stopping after the first trip", "Assume the best")
def first_trip_only(failure: Failure) -> object:
    """That is what the solver believes until the back edge is executable. It is not finished."""
    return failure.flaw.marked == ("i",) and failure.output["i"] in (0, Constant(0))


def _missing_uses(failure: Failure) -> list[Use]:
    right = uses_of(failure.specimen)
    return [use for var in right for use in right[var] if use not in failure.output.get(var, [])]


@in_uses("a terminator not counted as a use", fails=["@main(a: int): int { ret a; }"])
def terminators_skipped(failure: Failure) -> object:
    """A `br` and a `ret` read variables too, and they are not in a block's body."""
    ops = {use.statement.op for use in _missing_uses(failure)}
    return ops and ops <= {"br", "ret"}


@in_uses("a phi's input without a use of its own")
def phi_use_lost(failure: Failure) -> object:
    """Every input of a phi is a use, whichever variable it reads. It matters only on one edge, so
    the use names both ends: the phi's own block, and the predecessor."""
    return {use.statement.op for use in _missing_uses(failure)} == {"phi"}


@in_uses("unread variables left out")
def unread_omitted(failure: Failure) -> object:
    """The solver asks for the uses of every variable that changes, even if it has none."""
    return failure.flaw.rule == "no key" and not _missing_uses(failure)


@in_uses("equal instructions taken for one", fails=[main("print a; print a;")])
def twins_merged(failure: Failure) -> object:
    """Two instructions that look alike are equal to `==` and to `in`, but they are two uses."""
    code, missing = list(failure.specimen.statements()), _missing_uses(failure)
    alike = missing and all(code.count(use.statement) > 1 for use in missing)
    return failure.flaw.rule == "twins" or alike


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


@in_successors("a branch with two equal labels", passes=_PLAIN)
def equal_labels(failure: Failure) -> object:
    """The same table holds for it: its condition says whether it goes anywhere at all."""
    yes, no = failure.args[0].labels
    return yes == no


@in_successors("other variables given a say", passes=_PLAIN + inputs.JUMPS)
def other_variables(failure: Failure) -> object:
    """`values` may hold any number of variables. Only the branch's own condition matters."""
    terminator, values = failure.args
    return values.keys() - set(terminator.args)


@in_successors("a return taken for a branch", passes=_PLAIN)
def return_as_branch(failure: Failure) -> object:
    """A `ret` may have an argument too, but it goes to no label, whatever the value."""
    terminator, _ = failure.args
    return terminator.op == "ret" and terminator.args and failure.output is None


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


@in_solver("a phi that lacks one of its inputs")
def phi_not_revisited(failure: Failure) -> object:
    """A phi must be visited for each new edge into its block, and for each input that rises. What
    it gets is joined with what it has already."""
    return failure.flaw.rule == "stale phi" and _on_plain_constants(failure)


@in_solver("an instruction that misses a call of `transfer`", passes=_ONE_CONSTANT)
def uses_not_revisited(failure: Failure) -> object:
    """Each instruction with a result gets it from `transfer`, whatever its opcode: once when its
    block is reached, and again whenever an argument rises."""
    return failure.flaw.rule == "stale" and _on_plain_constants(failure)


@in_solver("an executable edge missed")
def branch_not_revisited(failure: Failure) -> object:
    """Each label that a terminator can go to makes an edge, even to a block that is reached
    already. Ask when the terminator's block is reached, and again whenever its condition rises."""
    return failure.flaw.rule == "edge" and _on_plain_constants(failure)


@in_solver("the entry never visited", fails=SIMPLE, passes=())
def entry_not_visited(failure: Failure) -> object:
    """Nothing at all has been learnt. No edge leads to the entry, so none will take you there."""
    problem = Problem(*failure.args)
    nothing = dict.fromkeys(problem.uses, problem.lattice.bottom) | problem.start
    return failure.output == (nothing, set())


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


def _constants(failure: Failure) -> list[tuple[object, object, bool]]:
    """For each `const` of the result: its value, the right one, and whether it kept its type."""
    before, values = definitions(failure.specimen), failure.args[1].values
    return [
        (each.value, values[each.dest].value, each.type == before[each.dest].type)
        for each in failure.output.statements()
        if each.op == "const"
    ]


@in_folder("a constant given another type")
def retyped(failure: Failure) -> object:
    """The `const` keeps the type of the statement that it replaces, whatever Python calls it."""
    return not all(same for _, _, same in _constants(failure))


@in_folder("constants that Python takes for one another")
def confused(failure: Failure) -> object:
    """To Python, `0.0` equals `-0.0` and `1` equals `True`. Write the very value that is known."""
    return any(got == right and repr(got) != repr(right) for got, right, _ in _constants(failure))
