"""The rules of typing, applied to everything over and over."""

from collections.abc import Iterator
from functools import reduce

from kit.checks.chapters.types.given import covers, least_upper_bound
from kit.ir import Edge, Function, Label, Statement, Type, Var, predecessors, reverse_postorder
from kit.ir.verify import verify, verify_types
from kit.support.boxes import library
from kit.support.lattice import Facts
from kit.support.overloads import TRUE, UNSET, is_check, select, type_of

Demand = tuple[Label, Statement, Type | Edge]


def demands(function: Function, facts: Facts, step: int = 1) -> Iterator[Demand]:
    """What the rules ask for, given these facts: a type for a statement, or an edge."""
    types, edges = facts
    preds = predecessors(function.graph())
    for label in reverse_postorder(function.graph(), function.entry):
        block = function.blocks[label]
        if label != function.entry and not any((pred, label) in edges for pred in preds[label]):
            continue
        for phi in block.phis[::step]:
            inputs = [types[var] for pred, var in phi.inputs.items() if (pred, label) in edges]
            yield label, phi, reduce(least_upper_bound, inputs, UNSET)
        for instr in block.body:
            given = [types[var] for var in instr.args]
            if instr.op == "const":
                yield label, instr, type_of(instr.value)
            elif instr.dest and UNSET not in given:
                overload = select(instr.funcs[0], given)
                check = "bool" if overload.can_fail else TRUE
                yield label, instr, check if is_check(instr) else overload.gives or UNSET
        end = block.terminator
        ways = {UNSET: 0, TRUE: 1}.get(types[end.args[0]], 2) if end.op == "br" else 1
        for target in end.labels[:ways]:
            yield label, end, (label, target)


def unmet(function: Function, facts: Facts) -> Iterator[Demand]:
    """The demands that these facts make, and do not themselves grant."""
    for label, statement, demand in demands(function, facts):
        has = facts.values.get(statement.dest or "", UNSET)
        if not (demand in facts.edges if isinstance(demand, tuple) else covers(has, demand)):
            yield label, statement, demand


def least_facts(function: Function, arg_types: dict[Var, Type]) -> Facts:
    """Start from nothing, and grant every demand until there is no new one."""
    facts = Facts(dict.fromkeys(function.types(), UNSET) | arg_types, set())
    before, step = None, 1
    while facts != before:
        step = -step  # a chain of phis may run either way
        before = Facts(dict(facts.values), set(facts.edges))
        for _, statement, demand in demands(function, facts, step):
            if isinstance(demand, tuple):
                facts.edges.add(demand)
            elif statement.dest:
                facts.values[statement.dest] = demand
    return facts


def safe_checks(types: dict[Var, Type]) -> set[Var]:
    return {var for var in types if types[var] == TRUE}


def verify_compiled(function: Function) -> None:
    """Raise VerifyError unless this is typed SSA whose calls match the run-time library."""
    verify(function, ssa=True)
    verify_types(function, library())
