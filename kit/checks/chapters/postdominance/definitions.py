"""Post-dominance and escape, straight from their definitions, sharing nothing with the pass."""

from kit.checks.chapters.dominance.definitions import closest_dominators, reachable
from kit.ir import Function, Graph, Label, Phi, Var, predecessors

Ipdom = dict[Label, Label]
Controllers = dict[Label, set[Label]]

EXIT = "exit"


def endless(graph: Graph) -> list[Label]:
    """The nodes from which no path leads to a node without successors."""
    preds = predecessors(graph)
    returning = set[Label]().union(*(reachable(preds, node) for node in graph if not graph[node]))
    return [node for node in graph if node not in returning]


def with_exit(graph: Graph, exit: Label) -> Graph:
    """The graph with its virtual exit, and the edges that lead there."""
    stuck = set(endless(graph))
    extended = {a: [*graph[a], exit] if a in stuck or not graph[a] else graph[a] for a in graph}
    return extended | {exit: []}


def closest_post_dominators(graph: Graph, exit: Label) -> Ipdom:
    """Removing b cuts a off from the exit just when, with every edge turned round, it cuts the
    exit off from a."""
    return closest_dominators(predecessors(with_exit(graph, exit)), exit)


def ancestors(ipdom: Ipdom, node: Label) -> list[Label]:
    """A node's post-dominators, from itself to the exit."""
    chain = [node]
    for each in chain:
        chain += [ipdom[each]] if each in ipdom else []
    return chain


def nearest_common(ipdom: Ipdom, nodes: set[Label]) -> Label:
    """Of the common post-dominators, the first on the way to the exit."""
    common = set.intersection(*(set(ancestors(ipdom, node)) for node in nodes))
    return min(common, key=ancestors(ipdom, min(nodes)).index)


def controllers(graph: Graph, ipdom: Ipdom) -> Controllers:
    """For each b: every a with a successor that b post-dominates, unless b strictly does a."""
    above = {node: set(ancestors(ipdom, node)) for node in graph}
    controlled = {a: {b for s in graph[a] for b in above[s] - (above[a] - {a})} for a in graph}
    return {b: {a for a in graph if b in controlled[a]} for b in graph}


def allocations(function: Function) -> dict[Var, Label]:
    """Map the variable that each `alloc` assigns to its block."""
    code = ((label, instr) for label, block in function.blocks.items() for instr in block.body)
    return {instr.dest: label for label, instr in code if instr.op == "alloc" and instr.dest}


def family(function: Function, owner: Var) -> set[Var]:
    """The owner, and whatever `id`, `ptradd` and phis make from it."""
    copies = [each for each in function.statements() if each.op in ("id", "ptradd", "phi")]
    found = {owner}
    while more := {c.dest for c in copies if c.dest and found.intersection(c.args)} - found:
        found |= more
    return found


def escapes(function: Function, owner: Var) -> bool:
    """Whether one of the workbook's four ways of escaping applies to this allocation."""
    members, home = family(function, owner), allocations(function)[owner]
    types = function.types()
    out_of_scope = reachable(function.graph(), function.entry, home) | {home}
    for label, block in function.blocks.items():
        for each in block.statements:
            handed = members.intersection(each.args[1:] if each.op == "store" else each.args)
            keeps = "ptr" in (each.type or "") or any("<ptr" in (types[v] or "") for v in each.args)
            if handed and (
                each.op in ("store", "ret")
                or (each.op == "call" and keeps)
                or (isinstance(each, Phi) and label in out_of_scope)
            ):
                return True
    return False


def plainly_typed(function: Function) -> bool:
    """Whether rule 3 can be read from the types. It does not say what `any` may hide."""
    types = function.types()
    members = {var for owner in allocations(function) for var in family(function, owner)}
    calls = [s for s in function.statements() if s.op == "call" and members.intersection(s.args)]
    return None not in types.values() and not any(
        call.type == "any" or "any" in str([types[var] for var in call.args]) for call in calls
    )
