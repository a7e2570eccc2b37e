"""Chapter 9: turning cells of memory into variables. Every function here takes SSA."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from kit.ir import Function, Instr, Label, Statement, Type, Var, step, walk_tree
from kit.ir.ops import fits, pointee
from kit.passes.dominance import (
    dominance_frontiers,
    dominator_tree,
    immediate_dominators,
    iterated_frontier,
)
from kit.passes.ssa import to_ssa
from kit.support.cells import origins


def promote(function: Function) -> Function:
    """SSA in, SSA out, with every promotable cell replaced by variables."""
    function = function.copy()
    # A cell that held an address is gone after one round, so that address may no longer escape.
    while cells := promotable_cells(function):
        function = to_ssa(cells_to_variables(function, cells))
        if promotable_cells(function):  # a chain of pointers, which may be long
            _unlink_chains(function)
    return function


def promotable_cells(function: Function) -> set[Var]:
    """The destinations of the one-cell allocations whose addresses do not escape."""
    sizes = {e.dest: e.args[0] for e in function.statements() if e.dest and e.op == "alloc"}
    if not sizes:
        return set()
    origin = origins(function)
    ones = {e.dest for e in function.statements() if isinstance(e, Instr) and e.value == 1}
    cells = {cell for cell, size in sizes.items() if origin[size] in ones}
    for each in function.statements():
        for var in _exposed(each):
            if origin[var] in cells:
                cells.remove(origin[var])
                step("{cell} escapes in `{use}`", cell=origin[var], use=each)
    return cells


def _exposed(statement: Statement) -> Sequence[Var]:
    """The operands through which an address would escape."""
    if statement.op in ("load", "free", "id"):
        return []
    if statement.op == "store":
        return statement.args[1:]  # the value, and not the address that it goes to
    return statement.args


def cells_to_variables(function: Function, cells: set[Var]) -> Function:
    """Keep the contents of each of these promotable cells in a variable. The result is not SSA."""
    origin, types = origins(function), function.types()
    function = function.copy()
    for label, block in function.blocks.items():
        body = []
        for old in block.body:
            address = _address_of(old, origin)
            if address not in cells:
                body.append(old)
            elif new := _as_copy(old, address, types):
                body.append(new)
                step("the cell is a variable", at=label, before=old, after=new)
        block.body = body
    return function


def _address_of(instr: Instr, origin: dict[Var, Var]) -> Var | None:
    """The address that an instruction makes, goes to or copies, if there is one."""
    if instr.op == "alloc":
        return instr.dest
    if instr.op in ("load", "store", "free", "id"):
        return origin[instr.args[0]]
    return None


def _as_copy(instr: Instr, cell: Var, types: dict[Var, Type | None]) -> Instr | None:
    """With the address gone, its name is free to stand for the contents."""
    type = pointee(types[cell])
    match instr.op:
        case "alloc":
            return Instr("undef", cell, type)  # a new cell holds nothing, even in a loop
        case "store":
            return Instr("id", cell, _fitting(type, types[instr.args[1]]), [instr.args[1]])
        case "load":
            return Instr("id", instr.dest, _fitting(instr.type, type), [cell])
    return None  # a `free`, or a copy of the address


def _fitting(wanted: Type | None, source: Type | None) -> Type | None:
    """The type for a copy. Through a `ptr<any>`, one type can be stored and another loaded."""
    return wanted if fits(source, wanted) else "any"


def forward_stores(function: Function) -> Function:
    """Replace each load by a copy, if its own block has already shown what the cell holds."""
    origin, types = origins(function), function.types()
    allocs = {each.dest for each in function.statements() if each.op == "alloc"}
    function = function.copy()
    for label, block in function.blocks.items():
        known: dict[Var, Var] = {}  # for an address, a variable that equals what is there
        for index, instr in enumerate(block.body):
            if instr.op == "call":
                known = {}
            elif instr.op == "store":
                address = origin[instr.args[0]]
                # Only two different allocations are sure to be two different cells.
                known = {other: known[other] for other in known if {other, address} <= allocs}
                known[address] = instr.args[1]
            elif instr.op == "load" and instr.dest:
                address = origin[instr.args[0]]
                if address in known:
                    type = _fitting(instr.type, types[known[address]])
                    block.body[index] = Instr("id", instr.dest, type, [known[address]])
                known.setdefault(address, instr.dest)
            step("`{instr}`", at=label, instr=instr, index=index, known=known, function=function)
    return function


# The rest is only for speed. Without it, a chain of cells that each hold the address or the size of
# the next would take a round for each cell.

Access = tuple[Label, int, Instr]  # a load or a store, with its block and its position there


def _unlink_chains(function: Function) -> None:
    """Remove, in place, the loads and stores of each promotable cell that needs no phi.

    Only the uses of what was in the cell are then looked at again, to find the next such cell.
    """
    dominance, types = _Dominance(function), function.types()
    readers = defaultdict[Var, list[tuple[Label, int, Statement]]](list)
    for label, block in function.blocks.items():
        for index, each in enumerate(block.statements):
            for var in dict.fromkeys(each.args):
                readers[var].append((label, index, each))
    origin: dict[Var, Var] = {}  # only of the addresses, the constant 1 and their copies
    accesses = defaultdict[Var, list[Access]](list)
    escapes = Counter[Var]()
    ones = [e.dest for e in function.statements() if isinstance(e, Instr) and e.value == 1]
    allocs = [e.dest for e in function.statements() if e.op == "alloc"]
    is_one, single, worklist = set(ones), set(), []

    def follow(var: Var, source: Var) -> None:
        """Note that `var` is a copy of `source`, and count its uses as uses of that."""
        copies = [var]
        for copy in copies:
            origin[copy] = source
            for label, index, each in readers[copy]:
                escapes[source] += _exposed(each).count(copy)
                if each.dest and each.op == "id":
                    copies.append(each.dest)
                elif each.dest and each.op == "alloc" and source in is_one:
                    single.add(each.dest)
                    worklist.append(each.dest)
                elif isinstance(each, Instr) and each.op in ("load", "store"):
                    accesses[source] += [(label, index, each)] if each.args[0] == copy else []

    for var in filter(None, ones + allocs):
        follow(var, var)
    for cell in worklist:  # which grows as we go
        if cell not in single or escapes[cell]:
            continue
        single.remove(cell)
        if (loaded := dominance.values_loaded(accesses[cell])) is None:
            continue
        for (label, index, load), value in loaded:
            load.op, load.type, load.args = "id", _fitting(load.type, types[value]), [value]
            readers[value].append((label, index, load))
            if load.dest and value in origin:
                follow(load.dest, origin[value])
        for _, _, store in accesses[cell]:
            if store.op == "store":
                if held := origin.get(store.args[1]):
                    escapes[held] -= 1
                    worklist.append(held)
                store.op, store.args = "nop", []
    for block in function.blocks.values():
        block.body = [instr for instr in block.body if instr.op != "nop"]


class _Dominance:
    """Chapter 4's renaming for one cell, which visits its accesses and not the whole function."""

    def __init__(self, function: Function) -> None:
        graph, entry = function.graph(), function.entry
        idom = immediate_dominators(graph, entry)
        self.frontiers = dominance_frontiers(graph, entry, idom)
        self.entered: dict[Label, int] = {}
        self.left: dict[Label, int] = {}
        for time, (label, entering) in enumerate(walk_tree(dominator_tree(idom, entry), entry)):
            (self.entered if entering else self.left)[label] = time

    def values_loaded(self, accesses: list[Access]) -> list[tuple[Access, Var]] | None:
        """Pair each load with the value of the one store that it sees; None if one needs a phi."""
        sites = {label for label, _, instr in accesses if instr.op == "store"}
        phis = [(label, -1, Instr("phi")) for label in iterated_frontier(self.frontiers, sites)]
        stack: list[tuple[Label, Instr]] = []  # the stores and phis that dominate this access
        loaded = []
        for access in sorted(accesses + phis, key=lambda each: (self.entered[each[0]], each[1])):
            label, _, instr = access
            while stack and self.left[stack[-1][0]] < self.entered[label]:
                stack.pop()
            if instr.op != "load":
                stack.append((label, instr))
            elif stack and stack[-1][1].op == "store":
                loaded.append((access, stack[-1][1].args[1]))
            else:
                return None
        return loaded
