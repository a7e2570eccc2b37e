"""Next uses and pressure, worked out from their definitions."""

from math import inf

from kit.checks.chapters.out_of_ssa.definitions import births, live_at
from kit.ir import Edge, Function, Label, Var, reverse_postorder
from kit.support.registers import Distances


def distances_of(function: Function, lengths: dict[Edge, int]) -> Distances:
    """Look one block ahead of each block, over and over, until no distance falls."""
    found: Distances = {label: {} for label in function.blocks}
    order, settled = reverse_postorder(function.graph(), function.entry)[::-1], False
    while not settled:
        settled = True
        for label in order:
            for target in function.blocks[label].successors:
                for var, rest in _from_edge(function, label, target, found[target]).items():
                    if lengths[label, target] + rest < found[label].get(var, inf):
                        found[label][var], settled = lengths[label, target] + rest, False
    return found


def _from_edge(
    function: Function, source: Label, target: Label, beyond: dict[Var, int]
) -> dict[Var, int]:
    block = function.blocks[target]
    instrs = block.instrs
    ahead = {var: len(instrs) + distance for var, distance in beyond.items()}
    for index in reversed(range(len(instrs))):
        ahead |= dict.fromkeys(instrs[index].args, index)
    for each in block.statements:
        ahead.pop(each.dest or "", None)
    return ahead | {phi.inputs[source]: 0 for phi in block.phis}


def crowds(function: Function) -> dict[Label, list[set[Var]]]:
    """What is live or has just been assigned, at each block's start and after each instruction."""
    live = live_at(function)
    found = {
        label: [set(live[label, i]) for i in range(len(block.instrs) + 1)]
        for label, block in function.blocks.items()
    }
    for var, (label, i) in births(function).items():
        found[label][i].add(var)
    return found


def block_pressures(function: Function) -> dict[Label, int]:
    return {label: max(map(len, sets)) for label, sets in crowds(function).items()}


def pressure_of(function: Function, variables: set[Var]) -> int:
    """Counting only these variables."""
    return max(len(each & variables) for sets in crowds(function).values() for each in sets)
