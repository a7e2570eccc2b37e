"""Verdicts on chapter 9's answers."""

from kit.checks.chapters.promotion import definitions
from kit.checks.chapters.promotion.definitions import allocations, memory_operations
from kit.checks.exercise import Flaw, listed
from kit.checks.subjects.functions import phis
from kit.checks.subjects.memory import judge_memory_pass
from kit.ir import Function, Type, Var
from kit.ir.ops import fits, pointee
from kit.passes.cleanup import propagate_copies, remove_dead_code
from kit.passes.ssa import to_ssa
from kit.support.cells import origins

# Whether the lesson's rules replace each load of the puzzle, and why.
_LOADS = {
    "a": (True, "`same` is a copy of `p`, and `q` is a different allocation"),
    "b": (False, "`near` is not the result of an `alloc`, so it may be any address"),
    "c": (True, "a load changes nothing, so the last store still stands"),
    "d": (True, "a load teaches us what a cell holds, just as a store does"),
    "e": (False, "a call may store anywhere"),
}


def uses_types_plainly(main: Function) -> bool:
    """No size is `true` or `1.0`, and no cell is used at a type that it visibly does not hold.

    The verifier lets those through by way of `any`, and the workbook does not say what they mean.
    """
    origin, types = origins(main), main.types()
    odd = {e.dest for e in main.statements() if type(getattr(e, "value", 0)) in (bool, float)}
    for block in main.blocks.values():
        held: dict[Var, list[Type | None]] = {}  # the types seen there since the last store
        for each in block.body:
            if each.op == "alloc" and origin[each.args[0]] in odd:
                return False
            if each.op in ("load", "store"):
                cell, its = origin[each.args[0]], types[each.dest or each.args[1]]
                held[cell] = [its, *(held.get(cell, []) if each.dest else [])]
                if not all(fits(its, other) for other in [*held[cell], pointee(types[cell])]):
                    return False
    return True


def has_typed_cells(main: Function, cells: set[Var]) -> bool:
    return all(pointee(e.type) for e in allocations(main).values()) and uses_types_plainly(main)


def judge_cells(answer: set[Var], main: Function) -> Flaw | None:
    allocs = allocations(main)
    for var in sorted(answer - set(allocs)):
        return Flaw("not a cell", f"`{var}` is not the destination of an `alloc`.", (var,))
    for cell, alloc in allocs.items():
        leaks, single = definitions.escapes(main, cell), definitions.is_one_cell(main, alloc)
        if cell in answer and leaks:
            message = f"`{cell}` is not promotable: its address escapes in `{leaks[0]}`."
            return Flaw("escapes", message, (cell,))
        if cell in answer and not single:
            message = f"`{cell}` is not promotable: `{alloc.args[0]}` is not the constant 1."
            return Flaw("size", message, (cell,))
        if cell not in answer and single and not leaks:
            message = f"`{cell}` is missing: it is one cell, and its address does not escape."
            return Flaw("missing", message, (cell,))
    return None


def judge_variables(result: Function, main: Function, cells: set[Var]) -> Flaw | None:
    if flaw := judge_memory_pass(main, result):
        return flaw
    left, allowed = len(memory_operations(result)), len(memory_operations(main, but_for=cells))
    if left > allowed:
        message = f"With {listed(cells)} gone, {allowed} memory operation(s) remain, not {left}."
        return Flaw("memory", message, tuple(sorted(cells)))
    return None


def needed_phis(result: Function, main: Function, cells: set[Var]) -> int:
    return len(phis(remove_dead_code(propagate_copies(to_ssa(result)))))


def judge_forwarding(result: Function, main: Function) -> Flaw | None:
    return judge_memory_pass(main, result, ssa=True)


def count_loads(result: Function, main: Function) -> int:
    return sum(each.op == "load" for each in result.statements())


def judge_predicted_loads(answer: set[Var]) -> Flaw | None:
    for var in sorted(answer - set(_LOADS)):
        return Flaw("not a load", f"`{var}` is not the destination of a load.")
    for var, (replaced, why) in _LOADS.items():
        if replaced != (var in answer):
            return Flaw("wrong", f"Look again at the load of `{var}`: {why}.", (var,))
    return None
