"""Model-written answers to chapter 3: right ones unlike the reference, and wrong ones."""

from kit.checks.catalogue import Answer
from kit.checks.chapters.dominance import mistakes
from kit.checks.chapters.dominance.faulty import dominators_in_two_sweeps
from kit.ir import Graph, Label, predecessors, reverse_postorder

Idom = dict[Label, Label]
Frontiers = dict[Label, set[Label]]


def by_sweeps(graph: Graph, entry: Label) -> Idom:
    order = reverse_postorder(graph, entry)
    rank, preds = {node: place for place, node in enumerate(order)}, predecessors(graph)
    idom, changed = {entry: entry}, True
    while changed:
        changed = False
        for node in order[1:]:
            a, *others = [pred for pred in preds[node] if pred in idom]
            for b in others:
                while a != b:
                    a, b = (idom[a], b) if rank[a] > rank[b] else (a, idom[b])
            if idom.get(node) != a:
                idom[node], changed = a, True
    return {node: idom[node] for node in order[1:]}


def with_sets(graph: Graph, entry: Label) -> Idom:
    nodes, preds = reverse_postorder(graph, entry), predecessors(graph)
    dom = {node: {entry} if node == entry else set(nodes) for node in nodes}
    for node in nodes[1:] * len(nodes):
        incoming = [dom[pred] for pred in preds[node] if pred in dom]
        dom[node] = {node} | set.intersection(*incoming)
    return {node: max(dom[node] - {node}, key=lambda above: len(dom[above])) for node in nodes[1:]}


def by_search(idom: Idom, entry: Label) -> Graph:
    return {a: sorted(b for b in idom if idom[b] == a) for a in {entry, *idom}}


def by_climbing(graph: Graph, entry: Label, idom: Idom) -> Frontiers:
    frontiers: Frontiers = {node: set() for node in [entry, *idom]}
    for node in frontiers:
        for target in graph[node]:
            runner = node
            while runner != idom[target]:
                frontiers[runner].add(target)
                runner = idom[runner]
    return frontiers


def by_worklist(frontiers: Frontiers, nodes: set[Label]) -> set[Label]:
    found: set[Label] = set()
    worklist = list(nodes)
    while worklist:
        for member in frontiers[worklist.pop()]:
            if member not in found:
                found.add(member)
                worklist.append(member)
    return found


TREE = Answer("dominator_tree", by_search, slow=True)
SWEEPS = Answer("immediate_dominators", by_sweeps)
CLIMBING = Answer("dominance_frontiers", by_climbing)
WORKLIST = Answer("iterated_frontier", by_worklist)
ANSWERS = [
    TREE,
    TREE.but(mistakes.leaves_omitted, {"{entry, *idom}": "idom.values()"}),
    TREE.but(mistakes.descendants_listed, {"idom[b] == a": "a in (idom[b], entry)"}),
    SWEEPS,
    SWEEPS.but(mistakes.single_sweep, {"= a, True": "= a, False"}),
    Answer("immediate_dominators", with_sets, slow=True),
    Answer("immediate_dominators", dominators_in_two_sweeps, mistakes.too_few_sweeps),
    SWEEPS.but(mistakes.unreachable_counted, {"if pred in idom]": "if order[rank[pred]] in idom]"}),
    SWEEPS.but(mistakes.one_predecessor, {"in others:": "in []:", "= a, True": "= a, False"}),
    CLIMBING,
    CLIMBING.but(mistakes.unreachable_counted, {"node in frontiers:": "node in graph:"}),
    CLIMBING.but(mistakes.header_omitted, {"!= idom[target]": "not in (target, idom[target])"}),
    CLIMBING.but(mistakes.no_climb, {"runner = idom[runner]": "break"}),
    CLIMBING.but(mistakes.inside_out, {"[runner].add(target)": "[target].add(runner)"}),
    CLIMBING.but(None, {"in graph[node]:": "in [n for n in idom if n in graph[node]]:"}, slow=True),
    WORKLIST,
    WORKLIST.but(mistakes.not_iterated, {"worklist.append(member)": "pass"}),
    WORKLIST.but(mistakes.start_kept, {": set[Label] = set()": " = set(nodes)"}),
    WORKLIST.but(mistakes.start_barred, {"return found": "return found - nodes"}),
    WORKLIST.but(mistakes.cut_short, {"while worklist:": "while worklist and len(found) < 4:"}),
    WORKLIST.but(None, {"not in found:": "not in list(found):"}, slow=True),
]
