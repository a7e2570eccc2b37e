"""Model-written answers to chapter 15: right ones unlike the reference, and wrong ones."""

from kit import ir
from kit.checks.catalogue import Answer
from kit.checks.chapters.loops import mistakes
from kit.ir import OPS, Block, Function, Graph, Label, Phi, Var
from kit.support.loops import Ancestry, Forest


def by_painting(graph: Graph, entry: Label, idom: dict[Label, Label]) -> Forest:
    order, preds, tree = ir.reverse_postorder(graph, entry), ir.predecessors(graph), Ancestry(idom)
    loop: dict[Label, Label] = {}
    parent: dict[Label, Label] = {}
    for head in order:  # an inner loop paints over the one around it
        stack = [tail for tail in preds[head] if tree.above(head, tail)]
        body = {head} if stack else set()
        if stack and head in loop:
            parent[head] = loop[head]
        while stack:
            if (node := stack.pop()) not in body and node in idom:
                body.add(node)
                stack += preds[node]
        loop.update(dict.fromkeys(sorted(body), head))
    return Forest(loop, parent)


def header_by_header(function: Function, forest: Forest) -> Function:
    preds, labels = ir.predecessors(function.graph()), ir.label_names(function)
    names = ir.variable_names(function)
    for head in forest.headers:
        outer = [pred for pred in preds[head] if not forest.contains(head, pred)]
        if len(outer) == 1 and function.blocks[outer[0]].terminator.op == "jmp":
            continue
        pre = Block(labels.fresh("pre"), [], [], ir.jump(head))
        function.blocks[pre.label] = pre
        for phi in function.blocks[head].phis:
            starts = {pred: phi.inputs.pop(pred) for pred in outer}
            phi.inputs[pre.label] = starts[outer[0]]
            if len(set(starts.values())) > 1:
                phi.inputs[pre.label] = names.fresh("start")
                pre.phis.append(Phi(phi.inputs[pre.label], phi.type, starts))
        for pred in outer:
            ir.retarget(function.blocks[pred], head, pre.label)
    return function


def by_climbing(graph: Graph, idom: dict[Label, Label], forest: Forest) -> set[Label]:
    exits: dict[Label, list[Label]] = {head: [] for head in forest.headers}
    for node in forest.loop:
        for target in graph[node]:
            head: Label | None = forest.loop[node]
            while head is not None and not forest.contains(head, target):
                exits[head].append(node)
                head = forest.parent.get(head)
    tree = Ancestry(idom)
    return {a for a in forest.loop if all(tree.above(a, b) for b in exits[forest.loop[a]])}


def loop_by_loop(
    function: Function, forest: Forest, hoist_to: dict[Label, Label], pinned: set[Var]
) -> Function:
    home, order = (
        ir.defining_blocks(function),
        ir.reverse_postorder(function.graph(), function.entry),
    )
    code = [instr for block in function.blocks.values() for instr in block.body]
    nonzero = {instr.dest for instr in code if instr.op == "const" and instr.value}
    for label in sorted((x for x in order if x in hoist_to), key=lambda x: -forest.depth(x)):
        block, pre, kept = function.blocks[label], function.blocks[hoist_to[label]], []
        for instr in block.body:
            safe = not OPS[instr.op].may_fail or instr.op == "div" and instr.args[1] in nonzero
            varies = any(forest.contains(forest.loop[label], home[var]) for var in instr.args)
            if instr.dest and safe and instr.dest not in pinned and not varies:
                pre.body.append(instr)
                home[instr.dest] = pre.label
            else:
                kept.append(instr)
        block.body = kept
    return function


def from_the_back(function: Function, count: dict[Label, int]) -> list[Label]:
    best: dict[tuple[Label, ...], Label] = {}
    for label, block in function.blocks.items():
        key = tuple(block.terminator.labels)
        if block.terminator.args:  # a `br`, or a `ret` with a value
            continue
        if key not in best or count[label] > count[best[key]]:
            best[key] = label
    winners = set(best.values())
    ends = [label for label in function.blocks if label not in winners]
    runs = []
    for end in ends + ([best[()]] if () in best else []):
        run = [end]
        while (run[-1],) in best:
            run.append(best[(run[-1],)])
        runs.append(run[::-1])
    runs.sort(key=lambda run: run[0] != function.entry)
    return [label for run in runs for label in run]


_FOREST = Answer("loop_forest", by_painting)
_PREHEADERS = Answer("add_preheaders", header_by_header)
_CERTAIN = Answer("certain_blocks", by_climbing)
_HOIST = Answer("hoist_invariants", loop_by_loop)
_ARRANGE = Answer("arrange_blocks", from_the_back)

_LATCHES = "if tree.above(head, tail)]"
_BACKWARD = "if tail in order and order.index(tail) >= order.index(head)]"
_ONLY_WAY = ' and function.blocks[outer[0]].terminator.op == "jmp"'
_DIFFER = "len(set(starts.values())) > 1"
_EXITS = "exits[forest.loop[a]]"

ANSWERS = [
    _FOREST,
    _FOREST.but(None, {"preds[head] if": "ir.predecessors(graph)[head] if"}, slow=True),
    _FOREST.but(mistakes.too_large, {_LATCHES: _BACKWARD}),
    _FOREST.but(mistakes.unreachable_counted, {" and node in idom": ""}),
    _FOREST.but(mistakes.part_left_out, {_LATCHES: _LATCHES + "[:1]"}),
    _PREHEADERS,
    _PREHEADERS.but(None, {"preds[head]": "ir.predecessors(function.graph())[head]"}, slow=True),
    _PREHEADERS.but(mistakes.wrong_ways_in, {_ONLY_WAY: ""}),
    _PREHEADERS.but(mistakes.wrong_phi, {_DIFFER: "False"}),
    _PREHEADERS.but(mistakes.too_much_added, {_DIFFER: "len(outer) > 1"}),
    _CERTAIN,
    _CERTAIN.but(None, {"in " + _EXITS: f"in graph if b in {_EXITS}"}, slow=True),
    _CERTAIN.but(mistakes.too_generous, {"forest.parent.get(head)": "None"}),
    _CERTAIN.but(mistakes.too_strict, {"if all(": f"if {_EXITS} and all("}),
    _HOIST,
    _HOIST.but(
        None, {"block, pre,": "home = ir.defining_blocks(function); block, pre,"}, slow=True
    ),
    _HOIST.but(mistakes.risky_move, {" and instr.args[1] in nonzero": ""}),
    _HOIST.but(mistakes.kept_moved, {" and instr.dest not in pinned": ""}),
    _HOIST.but(mistakes.above_its_definition, {"body.append(instr)": "body.insert(0, instr)"}),
    _HOIST.but(mistakes.stopped_early, {"-forest.depth(x)": "forest.depth(x)"}),
    _ARRANGE,
    _ARRANGE.but(None, {"set(best.values())": "list(best.values())"}, slow=True),
    _ARRANGE.but(mistakes.wrong_place, {"count[label] >": "count[label] <"}),
    _ARRANGE.but(mistakes.wrong_place, {"if block.terminator.args:": "if len(key) != 1:"}),
]
