"""Loops, computed straight from the definitions: slowly, and sharing nothing with the passes."""

from functools import lru_cache

from kit.checks.chapters.dominance.definitions import dominated, reachable
from kit.ir import OPS, Function, Graph, Instr, Label, Var, defining_blocks, predecessors
from kit.support.loops import Forest

Loops = dict[Label, set[Label]]


def natural_loops(graph: Graph, entry: Label) -> Loops:
    """Map each header to itself and the nodes that reach one of its latches without passing it."""
    return _natural_loops(tuple((node, tuple(graph[node])) for node in graph), entry)


@lru_cache(maxsize=256)
def _natural_loops(edges: tuple[tuple[Label, tuple[Label, ...]], ...], entry: Label) -> Loops:
    graph = {node: list(targets) for node, targets in edges}
    preds, loops = predecessors(graph), {}
    for header, below in dominated(graph, entry).items():
        if latches := below.intersection(preds[header]):
            behind = (reachable(preds, latch, without=header) for latch in latches)
            loops[header] = below & {header}.union(*behind)
    return loops


def forest_of(graph: Graph, entry: Label) -> Forest:
    """The smallest loop around each node, and around each loop. Keys are in the graph's order."""
    loops = natural_loops(graph, entry)
    largest_first = sorted(loops, key=lambda header: -len(loops[header]))
    loop = {node: header for header in largest_first for node in loops[header]}
    parent = {node: header for header in largest_first for node in loops[header] - {header}}
    return Forest(
        {node: loop[node] for node in graph if node in loop},
        {node: parent[node] for node in loops if node in parent},
    )


def ways_in(graph: Graph, entry: Label) -> dict[Label, list[Label]]:
    """Map each header to its predecessors outside its loop."""
    preds, loops = predecessors(graph), natural_loops(graph, entry)
    return {h: [pred for pred in preds[h] if pred not in loops[h]] for h in loops}


def preheaders(function: Function) -> dict[Label, Label]:
    """Map each header that has a preheader to it."""
    return {
        header: preds[0]
        for header, preds in ways_in(function.graph(), function.entry).items()
        if len(preds) == 1 and function.blocks[preds[0]].terminator.op == "jmp"
    }


def escapes(graph: Graph, entry: Label) -> dict[Label, tuple[Label, Label] | None]:
    """For each node in a loop, an edge by which its loop can be left before it has run, if any."""
    loops, found = natural_loops(graph, entry), {}
    for node, header in forest_of(graph, entry).loop.items():
        inside = {a: [b for b in graph[a] if b in loops[header]] for a in loops[header]}
        first = sorted(reachable(inside, header, without=node))
        found[node] = next(((a, b) for a in first for b in graph[a] if b not in inside), None)
    return found


def risk(instr: Instr, function: Function) -> str | None:
    """Why it could change what a program does to move this instruction."""
    if OPS[instr.op].effect:
        return "it has an effect"
    code = (each for block in function.blocks.values() for each in block.body)
    divisors = (x.dest for x in code if x.op == "const" and x.value)
    safe = not OPS[instr.op].may_fail or instr.op == "div" and instr.args[1] in divisors
    return None if safe else "it may fail"


def destinations(
    function: Function, hoist_to: dict[Label, Label], pinned: set[Var]
) -> dict[Var, Label]:
    """Where each variable is assigned once no instruction can leave another loop."""
    loops, home = natural_loops(function.graph(), function.entry), defining_blocks(function)
    loop = forest_of(function.graph(), function.entry).loop
    code = [each for label in hoist_to for each in function.blocks[label].body]
    free = {x.dest: x.args for x in code if x.dest and not (x.dest in pinned or risk(x, function))}
    before = None
    while home != before:
        before = dict(home)
        for var, args in free.items():
            if home[var] in hoist_to and all(home[a] not in loops[loop[home[var]]] for a in args):
                home[var] = hoist_to[home[var]]
    return home


def wish(function: Function, label: Label) -> list[Label] | None:
    """What must follow a block for its terminator to be free: [a label], or [] for nothing."""
    end = function.blocks[label].terminator
    return None if end.op == "br" or end.args else end.labels


def paying(function: Function, order: list[Label]) -> list[Label]:
    """The blocks whose terminator could be free, but is not in this order."""
    return [x for i, x in enumerate(order) if wish(function, x) not in (None, order[i + 1 : i + 2])]
