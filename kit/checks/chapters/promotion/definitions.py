"""Chapter 9's definitions, run literally."""

from collections import defaultdict
from collections.abc import Collection

from kit.ir import Function, Instr, Statement, Var

MEMORY_OPS = ("alloc", "load", "store", "free")


def copies(function: Function, *variables: Var) -> set[Var]:
    """Some variables, their copies, the copies of those, and so on."""
    ids = defaultdict[Var, list[Var]](list)
    for each in function.statements():
        if each.dest and each.op == "id":
            ids[each.args[0]].append(each.dest)
    found = list(variables)
    for var in found:  # which grows as we go
        found += ids[var]
    return set(found)


def allocations(function: Function) -> dict[Var, Statement]:
    return {each.dest: each for each in function.statements() if each.dest and each.op == "alloc"}


def is_one_cell(function: Function, alloc: Statement) -> bool:
    ones = (e.dest for e in function.statements() if isinstance(e, Instr) and e.value == 1)
    return alloc.args[0] in copies(function, *filter(None, ones))


def escapes(function: Function, cell: Var) -> list[Statement]:
    """The statements that do something with the address other than go to it, or copy it."""
    names = copies(function, cell)
    return [
        each
        for each in function.statements()
        if each.op not in ("load", "free", "id")
        and names.intersection(each.args[1:] if each.op == "store" else each.args)
    ]


def promotable(function: Function) -> set[Var]:
    single = (cell for cell, alloc in allocations(function).items() if is_one_cell(function, alloc))
    return {cell for cell in single if not escapes(function, cell)}


def memory_operations(function: Function, but_for: Collection[Var] = ()) -> list[Statement]:
    """The allocations, loads, stores and frees, other than those of these cells."""
    names = copies(function, *but_for)
    found = (each for each in function.statements() if each.op in MEMORY_OPS)
    return [e for e in found if (e.dest if e.op == "alloc" else e.args[0]) not in names]
