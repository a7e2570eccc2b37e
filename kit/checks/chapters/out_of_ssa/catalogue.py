"""Model-written answers to chapter 7: right ones unlike the reference, and wrong ones."""

from collections import Counter

from kit.checks.catalogue import Answer
from kit.checks.chapters.out_of_ssa import mistakes
from kit.ir import Edge, Function, Instr, Label, Var, jump, label_names, predecessors, split_edge

Moves = list[tuple[Var, Var]]
Conflicts = dict[Var, set[Var]]


def by_counting(copies: dict[Var, Var], temp: Var) -> Moves:
    todo = {dest: source for dest, source in copies.items() if dest != source}
    readers, moves = Counter(todo.values()), []

    def write(dest: Var, saved: Var | None) -> None:
        while dest in todo and (not readers[dest] or dest == saved):
            source = todo.pop(dest)
            moves.append((dest, temp if source == saved else source))
            readers[source] -= 1
            dest = source

    for dest in copies:
        write(dest, None)
    for dest in copies:
        if dest in todo:
            moves.append((temp, dest))
            write(dest, dest)
    return moves


def edge_by_edge(function: Function, copies: dict[Edge, list[Instr]]) -> Function:
    preds, labels = predecessors(function.graph()), label_names(function)
    for (a, b), code in copies.items():
        if len(preds[b]) == 1:
            function.blocks[b].body = code + function.blocks[b].body
        elif len(function.blocks[a].successors) == 1:
            function.blocks[a].body += code
            function.blocks[a].terminator = jump(b)
        elif code:
            split_edge(function, a, b, labels.fresh("edge")).body += code
    for block in function.blocks.values():
        block.phis.clear()
    return function


def backwards(function: Function, live_out: dict[Label, set[Var]]) -> Conflicts:
    conflicts: Conflicts = {var: set() for var in function.types()}

    def record(dest: Var, others: set[Var]) -> None:
        for other in others - {dest}:
            conflicts[dest].add(other)
            conflicts[other].add(dest)

    for label, block in function.blocks.items():
        live = set(live_out[label])
        for instr in block.instrs[::-1]:
            if instr.dest:
                record(instr.dest, live)
                live.discard(instr.dest)
            live |= set(instr.args)
        first = set(function.params if label == function.entry else (p.dest for p in block.phis))
        for var in first:
            record(var, live | first)
    return conflicts


def with_groups(function: Function, conflicts: Conflicts) -> dict[Var, Var]:
    types = function.types()
    group = {var: [var] for var in types}
    copies = [(s.dest, v) for s in function.statements() if s.op in ("phi", "id") for v in s.args]
    for dest, source in copies:
        a, b = group[dest or source], group[source]
        clash = any(conflicts[var].intersection(b) for var in a)
        if a is not b and not clash and types[a[0]] == types[b[0]]:
            b += a
            group |= dict.fromkeys(a, b)
    return {var: group[var][0] for var in types}


MOVES = Answer("sequentialize", by_counting)
EDGES = Answer("replace_phis", edge_by_edge)
WALK = Answer("interference", backwards)
GROUPS = Answer("coalesce", with_groups)

_TOP, _ONE_WAY = "code + function.blocks[b].body", "len(function.blocks[a].successors) == 1"
_CLASH = "any(conflicts[var].intersection(b) for var in a)"
ANSWERS = [
    MOVES,
    MOVES.but(mistakes.cycle_unopened, {"if dest in todo:": "if False:"}),
    MOVES.but(mistakes.wasted_move, {" if dest != source": ""}),
    MOVES.but(mistakes.turned_round, {"return moves": "return [(b, a) for a, b in moves]"}),
    MOVES.but(mistakes.too_soon, {"return moves": "return list(copies.items())"}),
    EDGES,
    EDGES.but(mistakes.reordered, {_TOP: "function.blocks[b].body + code"}),
    EDGES.but(mistakes.one_label, {'labels.fresh("edge")': '"new"'}),
    EDGES.but(mistakes.no_split, {_ONE_WAY: "True", "function.blocks[a].terminator = jump(b)": ""}),
    EDGES.but(mistakes.needless_split, {_ONE_WAY: "False"}),
    EDGES.but(mistakes.phis_left, {"block.phis.clear()": "copies and block.phis.clear()"}),
    EDGES.but(None, {"labels.fresh(": "label_names(function).fresh("}, slow=True),
    WALK,
    WALK.but(mistakes.one_way, {"conflicts[other].add(dest)": ""}),
    WALK.but(mistakes.starts_skipped, {"record(var, live | first)": "pass"}),
    WALK.but(mistakes.conflict_missed, {"if instr.dest:": "if instr.dest in live:"}),
    WALK.but(mistakes.live_too_long, {"live.discard(instr.dest)": ""}),
    WALK.but(None, {"set(instr.args)": "set(instr.args) & set(function.types())"}, slow=True),
    GROUPS,
    GROUPS.but(mistakes.merged_regardless, {_CLASH: "False"}),
    GROUPS.but(mistakes.ends_only, {_CLASH: "dest in conflicts[source]"}),
    GROUPS.but(mistakes.types_ignored, {" and types[a[0]] == types[b[0]]": ""}),
    GROUPS.but(mistakes.copy_skipped, {"in s.args]": "in s.args[:2]]"}),
]
