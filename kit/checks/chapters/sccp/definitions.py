"""The rules of conditional propagation, applied to the whole function at once: no worklists."""

from functools import reduce
from typing import Any

from kit.checks.chapters.sccp.given import CONSTANTS, Linked, Problem, constant_successors
from kit.ir import Function, Instr, Label, Phi, Statement, Var, reverse_postorder
from kit.passes.dataflow import evaluate
from kit.support.lattice import VARYING, Facts, Use


def uses_of(function: Function) -> dict[Var, list[Use]]:
    uses: dict[Var, list[Use]] = {var: [] for var in function.types()}
    for label, block in function.blocks.items():
        for each in block.statements:
            preds = list(each.inputs) if isinstance(each, Phi) else [None] * len(each.args)
            for pred, var in zip(preds, each.args, strict=True):
                uses[var].append(Use(label, each, pred))
    return uses


def constants_problem(function: Function) -> Problem:
    start = dict.fromkeys(function.params, VARYING)
    return Linked(function, uses_of(function), start, CONSTANTS, evaluate, constant_successors)


def reached(function: Function, facts: Facts) -> list[Label]:
    targets = {function.entry, *(target for _, target in facts.edges)}
    return [label for label in function.blocks if label in targets]


def required(problem: Problem, facts: Facts, label: Label, statement: Statement) -> Any:
    """The least value that the rules allow a statement's result, given these facts."""
    if isinstance(statement, Instr):
        return problem.transfer(statement, facts.values)
    inputs = [var for pred, var in statement.inputs.items() if (pred, label) in facts.edges]
    return reduce(problem.lattice.join, map(facts.values.get, inputs), problem.lattice.bottom)


def consequences(problem: Problem, facts: Facts) -> Facts:
    """What follows from these facts in one sweep over the blocks that they reach."""
    function, found = problem.function, Facts(dict(facts.values), set(facts.edges))
    live = set(reached(function, facts))
    for label in reverse_postorder(function.graph(), function.entry):
        if label in live:
            block = function.blocks[label]
            for each in block.statements:
                if each.dest:
                    found.values[each.dest] = required(problem, found, label, each)
            targets = problem.live_successors(block.terminator, found.values)
            found.edges.update((label, target) for target in targets)
            live.update(targets)
    return found


def least_solution(problem: Problem) -> Facts:
    """Start from nothing, and sweep until nothing is new."""
    facts = Facts(dict.fromkeys(problem.uses, problem.lattice.bottom) | problem.start, set())
    while facts != (more := consequences(problem, facts)):
        facts = more
    return facts


def least_constants(function: Function) -> Facts:
    return least_solution(constants_problem(function))
