"""Verdicts on chapter 15's answers, each with a witness."""

from collections import Counter

from kit.checks import behaviour
from kit.checks.chapters.dominance.definitions import reachable
from kit.checks.chapters.loops import definitions
from kit.checks.exercise import Flaw, listed
from kit.ir import Block, Function, Graph, Label, Var, defining_blocks, find_path, predecessors
from kit.support.loops import Forest


def judge_forest(found: Forest, graph: Graph, entry: Label, idom: object) -> Flaw | None:
    right, loops = definitions.forest_of(graph, entry), definitions.natural_loops(graph, entry)
    reached = reachable(graph, entry)
    for node, header in found.loop.items():
        if node not in reached:
            return Flaw("unreachable", f"The entry does not reach `{node}`: leave it out.", (node,))
        if header not in loops:
            message = f"`{header}` is no header: it dominates none of its predecessors."
            return Flaw("no header", message, (header,))
        if node not in loops[header]:
            because = "it reaches no latch of that loop without passing the header"
            return Flaw("extra", f"`{node}` is not in the loop of `{header}`: {because}.", (node,))
    for node, header in right.loop.items():
        if found.loop.get(node) != header:
            yours = f"you give `{found.loop[node]}`" if node in found.loop else "you leave it out"
            message = f"The innermost loop of `{node}` is that of `{header}`, which holds"
            return Flaw("missing", f"{message} {listed(loops[header])}; {yours}.", (node,))
    for node in [*right.parent, *found.parent]:
        if found.parent.get(node) != right.parent.get(node):
            truth = f"`{node}` is not the header of a loop inside another"
            if node in right.parent:
                truth = f"The next loop out from that of `{node}` is that of `{right.parent[node]}`"
            yours = f"gives `{found.parent[node]}`" if node in found.parent else "leaves it out"
            return Flaw("parent", f"{truth}, but your `parent` {yours}.", (node,))
    return None


def judge_depths(found: dict[Label, int], graph: Graph, entry: Label) -> Flaw | None:
    loops = definitions.natural_loops(graph, entry)
    for node in [*graph, *found]:
        if node not in graph or node not in found:
            return Flaw("keys", f"The keys must be just the nodes, {listed(set(graph))}.")
        if found[node] != sum(node in loop for loop in loops.values()):
            return Flaw("depth", f"The depth of `{node}` is not {found[node]}.", (node,))
    return None


def judge_certain(
    found: set[Label], graph: Graph, idom: dict[Label, Label], forest: Forest
) -> Flaw | None:
    entry = next((node for node in idom.values() if node not in idom), None)
    escapes = definitions.escapes(graph, entry) if entry is not None else {}
    for node in sorted(found - escapes.keys()):
        return Flaw("no loop", f"`{node}` is in no loop, so it does not belong.", (node,))
    for node, edge in escapes.items():
        header = forest.loop[node]
        if edge and node in found:
            path = " → ".join([*find_path(graph, header, edge[0], avoid=node), edge[1]])
            message = f"`{node}` is not certain: {path} leaves the loop of `{header}` without it."
            return Flaw("extra", message, (node, edge))
        if not edge and node not in found:
            message = f"no path from `{header}` leaves its loop without running `{node}`"
            return Flaw("missing", f"`{node}` is certain: {message}.", (node,))
    return None


def _judge_frame(result: Function, function: Function) -> Flaw | None:
    """The two judges below allow only changes that keep behaviour, so neither runs the code."""
    same = (result.signature(), result.entry) == (function.signature(), function.entry)
    if not same or not function.blocks.keys() <= result.blocks.keys():
        return Flaw("frame", "Keep the signature and every block's label, and the entry first.")
    return behaviour.judge_form(result, ssa=True)


def judge_preheaders(result: Function, function: Function, forest: Forest) -> Flaw | None:
    if flaw := _judge_frame(result, function):
        return flaw
    had, has = definitions.preheaders(function), definitions.preheaders(result)
    entered = definitions.ways_in(result.graph(), result.entry)
    for header in forest.headers:
        if header not in entered:
            message = f"`{header}` is no longer a header: its latches must still go straight to it."
            return Flaw("latch", message, (header,))
        if header not in has:
            ways = entered[header]
            why = ", which does not end in a `jmp`" if len(ways) == 1 else ""
            message = f"The loop of `{header}` has no preheader: it is entered from {listed(ways)}"
            return Flaw("no preheader", f"{message}{why}.", (header,))
    wanted = {has[header]: header for header in forest.headers if header not in had}
    for label in sorted(result.blocks.keys() - function.blocks.keys() - wanted.keys()):
        message = f"The new block `{label}` is not the preheader of a loop that lacked one."
        return Flaw("needless block", message, (label,))
    new = {label: result.blocks[label] for label in wanted if label not in function.blocks}
    for block in new.values():
        for phi in block.phis:
            if len(set(phi.args)) == 1:
                return Flaw("needless phi", f"`{phi}` has nothing to choose.", (phi.dest,))
    preds = predecessors(result.graph())
    for label, block in function.blocks.items():
        was, now = _seen_through(block, {}, preds), _seen_through(result.blocks[label], new, preds)
        if was.instrs != now.instrs or len(was.phis) != len(now.phis):
            return Flaw("changed", f"`{label}` must keep its code.", (label,))
        for phi in (phi for phi in was.phis if phi not in now.phis):
            message = f"`{phi}` must still get each value by its edge, and with this type."
            return Flaw("start", message, (label, phi.dest))
        chosen = {var for phi in result.blocks[label].phis for var in phi.args}
        extra = new.get(has.get(label, label))
        if extra and (extra.body or not chosen >= {phi.dest for phi in extra.phis}):
            message = f"`{extra.label}` may hold only phis that those of `{label}` read."
            return Flaw("changed", message, (extra.label,))
    return None


def _seen_through(block: Block, new: dict[Label, Block], preds: Graph) -> Block:
    """A block as it would be if the new blocks were taken off its edges."""
    block = block.copy()
    end = block.terminator
    end.labels = [new[label].successors[0] if label in new else label for label in end.labels]
    for phi in block.phis:
        for label in phi.inputs.keys() & new.keys():
            var = phi.inputs.pop(label)
            behind = {each.dest: each.inputs for each in new[label].phis if each.type == phi.type}
            phi.inputs |= behind.get(var) or dict.fromkeys(preds[label], var)
    return block


def judge_hoisted(
    result: Function,
    function: Function,
    forest: Forest,
    hoist_to: dict[Label, Label],
    pinned: set[Var],
) -> Flaw | None:
    if flaw := _judge_frame(result, function):
        return flaw
    if _contents(result) != _contents(function):
        return Flaw("changed", "Move instructions, but add, delete and rewrite nothing.")
    code = [(label, instr) for label, block in function.blocks.items() for instr in block.body]
    for label, instr in code:
        risk = definitions.risk(instr, function)
        why = risk or ("it is pinned" if instr.dest in pinned else "it gives no value")
        fixed = risk or instr.dest in pinned or not instr.dest
        if fixed and instr not in result.blocks[label].body:
            message = f"`{instr}` must stay in `{label}`: {why}."
            return Flaw("risky" if risk else "kept", message, (instr.dest or label,))
    right, home = definitions.destinations(function, hoist_to, pinned), defining_blocks(result)
    for _, instr in code:
        if instr.dest and (at := home[instr.dest]) != (goal := right[instr.dest]):
            if forest.depth(at) > forest.depth(goal):
                return Flaw("too near", f"`{instr}` can go out as far as `{goal}`.", (instr.dest,))
            message = f"`{instr}` is in `{at}`, but `hoist_to` takes it no further than `{goal}`."
            return Flaw("kept", message, (instr.dest,))
    for label, block in function.blocks.items():
        stays = [each for each in block.body if not each.dest or right[each.dest] == label]
        if [each for each in result.blocks[label].body if each in block.body] != stays:
            return Flaw("changed", f"What stays in `{label}` must keep its order.", (label,))
    return None


def _contents(function: Function) -> object:
    frames = [(b.label, b.phis, b.terminator) for b in function.blocks.values()]
    return sorted(frames, key=lambda frame: frame[0]), Counter(map(str, function.statements()))


def judge_order(order: list[Label], function: Function, count: dict[Label, int]) -> Flaw | None:
    if sorted(order) != sorted(function.blocks):
        odd = {x for x in [*order, *function.blocks] if order.count(x) != (x in function.blocks)}
        return Flaw("blocks", f"List each block once, and nothing else: look at {listed(odd)}.")
    if order[0] != function.entry:
        return Flaw("entry", f"The entry `{function.entry}` must come first.", (order[0],))
    # An order is among the best unless it gives some place to a block with less to gain there.
    holder = dict(zip([*order[1:], None], order, strict=True))
    for label in definitions.paying(function, order):
        wish = definitions.wish(function, label)
        rival = holder[wish[0] if wish else None]
        gain = count[rival] if definitions.wish(function, rival) == wish else 0
        if count[label] > gain:
            place = f"just before `{wish[0]}`" if wish else "last"
            message = f"`{label}` would save {count[label]} if it stood {place}"
            return Flaw("place", f"{message}; `{rival}` stands there, and saves {gain}.", (label,))
    return None
