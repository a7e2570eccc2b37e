"""Verdicts on chapter 4's answers."""

from typing import NamedTuple

from kit.checks.behaviour import function as read
from kit.checks.behaviour import judge_behaviour, judge_form
from kit.checks.chapters.ssa import definitions
from kit.checks.chapters.ssa.definitions import Placement, Reading, Sites, reaching, readings
from kit.checks.chapters.ssa.inputs import PUZZLE, ROTATION
from kit.checks.exercise import Flaw, listed
from kit.ir import Function, Graph, Phi, Statement, Var, predecessors, run
from kit.passes.dataflow import live_variables


def judge_rotation(lines: list[tuple[int, int]]) -> Flaw | None:
    right = [tuple(map(int, line.split())) for line in run(read(ROTATION)).output.splitlines()]
    for number, (line, wanted) in enumerate(zip(lines, right, strict=False), 1):
        if line != wanted:
            edge = "the entry" if number == 1 else "`.loop` itself"
            message = f"Line {number} is not {line}: on that trip control comes from {edge}."
            return Flaw("line", message)
    if len(lines) != len(right):
        return Flaw("length", f"The loop does not run {len(lines)} time(s): follow `more`.")
    return None


def judge_predicted_phis(answer: Placement) -> Flaw | None:
    puzzle = read(PUZZLE)
    placement = {label: set[Var]() for label in puzzle.blocks}
    placement |= {label.removeprefix("."): variables for label, variables in answer.items()}
    sites, live = definitions.assigned_in(puzzle), live_variables(puzzle)
    flaw = judge_placement(placement, puzzle.graph(), None, sites, live)
    return flaw and Flaw(flaw.rule, flaw.message.replace("wanted", "live"), flaw.marked)


def judge_sites(sites: Sites, function: Function) -> Flaw | None:
    right = definitions.assigned_in(function)
    for var in right:
        for label in sorted(right[var] - sites.get(var, set())):
            is_param = label == function.entry and var in function.params
            because = "it is a parameter" if is_param else "a statement there assigns it"
            return Flaw("missing", f"`{var}` gets a value in `{label}`: {because}.", (label, var))
    for var in sites:
        if var not in right:
            return Flaw("key", f"`{var}` is not a variable of the function.")
        for label in sorted(sites[var] - right[var]):
            return Flaw("extra", f"Nothing in `{label}` assigns `{var}`.", (label,))
    return None


def judge_placement(
    placement: Placement, graph: Graph, frontiers: object, sites: Sites, wanted: Placement
) -> Flaw | None:
    if placement.keys() != graph.keys():
        return Flaw("key", f"The keys must be exactly the blocks: {listed(sorted(graph))}.")
    for var in sorted(set(sites).union(*placement.values())):
        meetings = definitions.meeting_points(graph, sites.get(var, set()))
        origin = f"`{var}` has definitions in {listed(sites.get(var, set()))}"
        for label in graph:
            placed = var in placement[label]
            if label in meetings and var in wanted[label] and not placed:
                because = f"{origin}, and the edges into `{label}` do not all bring the same one"
                return Flaw("missing", f"`{label}` needs a phi for `{var}`: {because}.", (label,))
            if placed and label not in meetings:
                because = f"{origin}, so every edge into `{label}` brings the same one"
                return Flaw("extra", f"`{label}` needs no phi for `{var}`: {because}.", (label,))
            if placed and var not in wanted[label]:
                message = f"Definitions of `{var}` meet at `{label}`, but it is not wanted there."
                return Flaw("unwanted", message, (label,))
    return None


def judge_insertion(result: Function, function: Function, placement: Placement) -> Flaw | None:
    if definitions.without_phis(result) != function:
        return Flaw("changed", "Something other than the blocks' lists of phis has changed.")
    if list(result.blocks) != list(function.blocks):
        return Flaw("order", "The blocks have changed their order, and the first is the entry.")
    preds, types = predecessors(function.graph()), function.types()
    for label, block in result.blocks.items():
        found = sorted(phi.dest for phi in block.phis)
        if found != sorted(placement[label]):
            message = f"`{label}` should have phis for {listed(placement[label])}"
            return Flaw("phis", f"{message}, but has them for {listed(found)}.", (label,))
        for phi in block.phis:
            if phi.inputs != dict.fromkeys(preds[label], phi.dest):
                message = f"`{phi}` must read `{phi.dest}` from each of {listed(preds[label])}."
                return Flaw("inputs", message, (label, phi.dest))
            if phi.type != types[phi.dest]:
                return Flaw("type", f"`{phi}` should have type {types[phi.dest]}.", (phi.dest,))
    return None


class Misreading(NamedTuple):
    """An operand of the input, the name that it was given, and the right one (None: an undef)."""

    reading: Reading
    got: Var
    wanted: Var | None


def judge_renaming(result: Function, function: Function, tree: Graph) -> Flaw | None:
    renamed = without_undefs(result)
    if _skeleton(renamed) != _skeleton(without_undefs(function)):
        message = "More than the names has changed. Only `undef` instructions may be added."
        return judge_form(result) or Flaw("changed", message)
    form = judge_form(result, ssa=True)
    wrong = misreadings(result, function)
    if not wrong or form and form.rule == "reassigned":
        return _judge_undefs(result, function) or form
    (place, pred, var), got, wanted = wrong[0]
    statement = definitions.statement_at(renamed, place)
    where = f"at the end of .{pred}" if pred else "there"
    truth = f"the definition of `{var}` that holds {where} is `{wanted}`"
    if wanted is None:
        truth = f"`{var}` has no definition {where}, so it must read an `undef`"
    effect = None if form else judge_behaviour(definitions.without_phis(function), result)
    message = f"`{statement}` in .{place[0]} reads `{got}`, but {truth}."
    marked = ((pred, place[0]) if pred else place[0], statement.dest or place[0])
    return Flaw("misread", f"{message} {effect.message}" if effect else message, marked)


def _judge_undefs(result: Function, function: Function) -> Flaw | None:
    for label, block in function.blocks.items():
        rest = map(_shape, result.blocks[label].body)
        if not all(_shape(each) in rest for each in block.body):  # each `in` goes on from the last
            return Flaw("changed", f"An `undef` of .{label} has gone, moved or changed.", (label,))
    undefs = {each.dest: each for each in result.statements() if each.op == "undef"}
    preds, types = predecessors(function.graph()), function.types()
    for old, new in zip(readings(function), readings(result), strict=True) if undefs else ():
        undef = undefs.get(new.var)
        if undef and undef.type != types[old.var] and not reaching(function, preds, old):
            message = f"`{undef}` stands for `{old.var}`, whose type is {types[old.var]}."
            return Flaw("undef type", message, (new.var,))
    return None


def misreadings(result: Function, function: Function) -> list[Misreading]:
    """The operands of `result` that do not name the definition that reaches them."""
    # Any `undef` is as good as another, whether it was in the input or has been added.
    renamed, preds = without_undefs(result), predecessors(function.graph())
    moved = {
        (label, old): (label, new)
        for label, block in function.blocks.items()
        for new, old in enumerate(i for i, s in enumerate(block.statements) if s.op != "undef")
    }
    params = dict(zip(function.params, renamed.params, strict=True))
    undefs = {each.dest for each in result.statements() if each.op == "undef"}
    wrong = []
    for old, new in zip(readings(function), readings(renamed), strict=True):
        place, wanted = reaching(function, preds, old), None
        if place in moved:
            wanted = definitions.statement_at(renamed, moved[place]).dest
        elif place and place[1] < 0:
            wanted = params[old.var]
        if new.var != wanted and not (wanted is None and new.var in undefs):
            wrong.append(Misreading(old._replace(place=new.place), new.var, wanted))
    return wrong


def without_undefs(function: Function) -> Function:
    function = function.copy()
    for block in function.blocks.values():
        block.body = [instr for instr in block.body if instr.op != "undef"]
    return function


def _shape(each: Statement) -> object:
    """Everything about a statement but the names of its variables."""
    if isinstance(each, Phi):
        return each.type, sorted(each.inputs)
    operands = len(each.args), each.labels, each.funcs, repr(each.value)
    return each.op, each.type, not each.dest, operands


def _skeleton(function: Function) -> object:
    blocks = {label: [*map(_shape, block.statements)] for label, block in function.blocks.items()}
    return function.name, [*function.params.values()], function.type, [*blocks][:1], blocks
