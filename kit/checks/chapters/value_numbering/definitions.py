"""What is redundant in a function, found by reading chapter 14's definitions literally."""

from collections.abc import Iterator
from itertools import combinations

from kit import ir
from kit.ir import Block, Function, Graph, Instr, Label, Phi, Statement, Var
from kit.support.expressions import Expression, Key, expression, value_key


def recomputed(block: Block) -> Iterator[tuple[Instr, Var]]:
    """Each pure instruction whose value a variable holds just then, with that variable."""
    origin: dict[Var, str] = {}  # where each variable's value first appeared
    seen: list[tuple[object, str]] = []
    for place, instr in enumerate(block.body):
        origin = {var: f"{var} at the start" for var in instr.args} | origin
        key = value_key(instr, block.label, origin)
        first = next((at for other, at in seen if key and other == key), f"line {place}")
        seen.append((key, first))
        if expression(instr):
            yield from ((instr, var) for var in origin if origin[var] == first)
        if instr.dest:
            origin[instr.dest] = origin[instr.args[0]] if instr.op == "id" else first


def paths_without(function: Function, wanted: Expression) -> dict[Label, list[Label]]:
    """For each block where `wanted` is not available, the end of a path that shows it.

    The path starts at the entry, or in a block that assigns an argument.
    """
    last: dict[Label, str] = {}
    for label, block in function.blocks.items():
        for instr in block.body:
            if instr.dest in wanted[1:] or expression(instr) == wanted:
                last[label] = "spoils" if instr.dest in wanted[1:] else "computes"
    graph = function.graph()
    paths = {function.entry: [function.entry]}
    paths |= {b: [a, b] for a in last if last[a] == "spoils" for b in graph[a]}
    queue = list(paths)
    for label in queue:
        for successor in [] if label in last else graph[label]:
            if successor not in paths:
                paths[successor] = [*paths[label], successor]
                queue.append(successor)
    return paths


def expressions(function: Function) -> list[Expression]:
    blocks = function.blocks.values()
    return sorted({found for block in blocks for each in block.body if (found := expression(each))})


def available(function: Function) -> dict[Label, set[Expression]]:
    lacking = {each: paths_without(function, each) for each in expressions(function)}
    return {label: {e for e in lacking if label not in lacking[e]} for label in function.blocks}


def as_the_walk_sees(after: Function, before: Function, tree: Graph) -> Function:
    """The result, with only the phis that a walk has to judge, reading what they read just then."""
    seen = after.copy()
    home, old = ir.defining_blocks(before), ir.definitions(before)
    order = [label for label, entering in ir.walk_tree(tree, before.entry) if entering]
    for place, label in enumerate(order):
        neighbours, kept = {phi.dest for phi in before.blocks[label].phis}, []
        for phi in seen.blocks[label].phis:
            was = old[phi.dest]
            if isinstance(was, Phi) and not neighbours & set(was.args) - {phi.dest}:
                phi.inputs |= {p: v for p, v in was.inputs.items() if home[v] not in order[:place]}
                kept.append(phi)
        seen.blocks[label].phis = kept
    return seen


def copies(function: Function) -> Iterator[tuple[Statement, Var]]:
    """Each copy or trivial phi, and the variable that it repeats."""
    for each in function.statements():
        if each.op in ("id", "phi") and len(others := set(each.args) - {each.dest}) == 1:
            yield each, others.pop()


def repeats(function: Function, key: Key) -> Iterator[tuple[Statement, Var]]:
    """Each statement with the key of one that dominates it, and the result of that one."""
    twins: dict[object, list[tuple[Label, Statement]]] = {}
    for label, block in function.blocks.items():
        for each in (each for each in block.statements if each.dest):
            if (found := key(each, label, {var: var for var in each.args})) is not None:
                twins.setdefault(found, []).append((label, each))
    graph = function.graph()
    for pair in (pair for group in twins.values() for pair in combinations(group, 2)):
        for (above, first), (below, second) in pair, pair[::-1]:
            if not ir.find_path(graph, function.entry, below, avoid=above):
                yield second, str(first.dest)
                break


def keys_under(function: Function, key: Key, number: dict[Var, int]) -> dict[Var, object]:
    """Each variable's key, which for a parameter is None."""
    found: dict[Var, object] = dict.fromkeys(function.params)
    for label, block in function.blocks.items():
        found |= {each.dest: key(each, label, number) for each in block.statements if each.dest}
    return found


def congruence(function: Function, key: Key) -> dict[Var, int]:
    """Start with one class, and split every class by key until none splits."""
    number, count = dict.fromkeys(function.types(), 0), 0
    while count != (count := len(set(number.values()))):
        ids: dict[object, int] = {}
        number = {
            var: ids.setdefault(var if found is None else (number[var], found), len(ids))
            for var, found in keys_under(function, key, number).items()
        }
    return number
