"""Model-written answers to chapter 17: right ones unlike the reference, and wrong ones."""

from bisect import bisect_left
from collections import defaultdict
from math import inf

from kit.checks.catalogue import Answer
from kit.checks.chapters.registers import mistakes
from kit.ir import Edge, Function, Label, Var, predecessors, reverse_postorder
from kit.passes.out_of_ssa import sequentialize
from kit.support.registers import (
    FAR,
    Distances,
    Plan,
    assigned_at_start,
    constants,
    copy_partners,
    register_operands,
)


def through_scratch(copies: dict[str, str]) -> list[tuple[str, str]]:
    moves = []
    for dest, source in sequentialize(dict(sorted(copies.items())), "t1"):
        if dest[0] == "m" and source[0] in "mc":
            moves.append(("t0", source))
            source = "t0"
        moves.append((dest, source))
    return moves


def round_by_round(function: Function, lengths: dict[Edge, int]) -> Distances:
    ends: Distances = {label: {} for label in function.blocks}
    order = reverse_postorder(function.graph(), function.entry)[::-1]
    changed = True
    while changed:
        changed = False
        for label in order:
            for target in function.blocks[label].successors:
                block = function.blocks[target]
                uses = [(v, d + len(block.instrs)) for v, d in ends[target].items()]
                uses += [(v, i) for i, instr in enumerate(block.instrs) for v in instr.args]
                assigned = {each.dest for each in block.statements}
                uses = [(v, d) for v, d in uses if v not in assigned]
                uses += [(phi.inputs[label], 0) for phi in block.phis]
                for var, distance in uses:
                    distance += lengths[label, target]
                    if distance < ends[label].get(var, inf):
                        ends[label][var] = distance
                        changed = True
    return ends


def by_last_reads(
    function: Function, live_out: dict[Label, set[Var]], variables: set[Var]
) -> dict[Var, int]:
    partners = copy_partners(function)
    colour: dict[Var, int] = {}
    wish: dict[Var, int] = {}  # spreads from a coloured variable to all that copies connect it with

    def give(var: Var, holders: set[Var]) -> None:
        taken = {colour[other] for other in holders}
        liked = [colour[other] for other in partners[var] if other in colour]
        liked += [wish[var]] if var in wish else []
        colour[var] = next(c for c in [*liked, *range(len(taken) + 1)] if c not in taken)
        holders.add(var)
        spreading = [var]
        for each in spreading:
            if each not in wish:
                wish[each] = colour[var]
                spreading += partners[each]

    for label in reverse_postorder(function.graph(), function.entry):
        block = function.blocks[label]
        last: dict[Var, float] = {v: i for i, instr in enumerate(block.instrs) for v in instr.args}
        last |= dict.fromkeys(live_out[label], inf)
        first = assigned_at_start(function, label)
        holders = variables & last.keys() - {*first, *(instr.dest for instr in block.body)}
        for var in first:
            if var in variables:
                give(var, holders)
        for i, instr in enumerate(block.instrs):
            holders = {var for var in holders if last.get(var, -1) > i}
            if instr.dest in variables:
                give(instr.dest, holders)
    return colour


def by_use_lists(function: Function, k: int, distances: Distances, peaks: dict[Label, int]) -> Plan:
    preds, cheap = predecessors(function.graph()), constants(function)
    plan: Plan = {}

    def ahead(var: Var, i: int) -> float:
        n = bisect_left(reads[var], i)
        return reads[var][n] if n < len(reads[var]) else inf

    def trim(held: set[Var], room: int, i: int, safe: set[Var]) -> set[Var]:
        held = {var for var in held if ahead(var, i) < inf} | safe
        while len(held) > room:
            held.remove(max(sorted(held - safe), key=lambda v: (v in cheap, ahead(v, i))))
        return held

    for label in reverse_postorder(function.graph(), function.entry):
        block, reads = function.blocks[label], defaultdict[Var, list[int]](list)
        size = len(block.instrs)
        for i, instr in enumerate(block.instrs):
            for var in instr.args:
                reads[var].append(i)
        for var, distance in distances[label].items():
            reads[var].append(size + distance)
        live = set(reads) - {instr.dest for instr in block.body}
        if label in peaks:
            idle = {var for var in live if var in cheap or ahead(var, 0) >= FAR}
            spare = max(0, len(idle) - max(0, peaks[label] - k))
            live = live - idle | trim(idle, spare, 0, set())
        elif preds[label]:
            known = [plan[pred][-1] for pred in preds[label] if pred in plan]
            live &= {phi.dest for phi in block.phis}.union(*known)
        sets = plan[label] = [trim(live, k, 0, set())]
        for i, instr in enumerate(block.instrs):
            held = trim(sets[-1], k, i, set(register_operands(instr)))
            result = {instr.dest} if instr.dest else set()
            sets.append(trim(held | result, k, i + 1, result - cheap))
    return plan


MOVES = Answer("order_moves", through_scratch)
USES = Answer("next_uses", round_by_round)
COLOURS = Answer("colour_variables", by_last_reads)
PLAN = Answer("plan_registers", by_use_lists)
_SORTED = 'sequentialize(dict(sorted(copies.items())), "t1")'
_SAME = "[x for x in copies.items() if x[0] == x[1]]"
_WISH = "[wish[var]] if var in wish else []"

_INPUTS = "(phi.inputs[label], 0) for phi in block.phis"
_NEARER = "distance < ends[label].get(var, inf)"
_OPERANDS, _START = "set(register_operands(instr))", "[trim(live, k, 0, set())]"
_NO_IDS = "function = function.copy()\n    for x in function.statements():\n        "

ANSWERS = [
    MOVES,
    MOVES.but(mistakes.no_register, {'source[0] in "mc"': 'source[0] == "m"'}),
    MOVES.but(mistakes.scratch_shared, {'"t1"': '"t0"'}),
    MOVES.but(mistakes.too_soon, {_SORTED: _SAME.replace("==", "!=")}),
    MOVES.but(mistakes.never_made, {"sorted(copies.items())": "sorted(copies.items())[:1]"}),
    MOVES.but(mistakes.slot_to_itself, {_SORTED: _SORTED + " + " + _SAME}),
    MOVES.but(None, {"if dest[0]": "if [*map(tuple, moves), 0] and dest[0]"}, slow=True),
    USES,
    USES.but(mistakes.phi_inputs, {_INPUTS: "(v, 0) for p in block.phis for v in p.args"}),
    USES.but(mistakes.past_definition, {"in block.statements": "in block.instrs"}),
    USES.but(mistakes.block_length, {"len(block.instrs)": "len(block.body)"}),
    USES.but(mistakes.edge_length, {"distance += lengths[label, target]": ""}),
    USES.but(
        mistakes.not_nearest, {_NEARER: "var not in ends[label]", "in uses:": "in sorted(uses):"}
    ),
    USES.but(mistakes.one_pass, {"                        changed = True": ""}),
    USES.but(None, {"[::-1]": ""}, slow=True),
    COLOURS,
    COLOURS.but(mistakes.still_in_use, {"in holders}": "in holders if var in last}"}),
    COLOURS.but(mistakes.freed_late, {"-1) > i": "-1) >= i"}),
    COLOURS.but(mistakes.unbiased, {"*liked, ": ""}),
    COLOURS.but(
        mistakes.ids_ignored,
        {"partners = ": _NO_IDS + "x.op == 'id' and setattr(x, 'op', 'not')\n    partners = "},
    ),
    COLOURS.but(mistakes.direct_only, {_WISH: "[]"}),
    COLOURS.but(None, {"liked = [": "partners = copy_partners(function); liked = ["}, slow=True),
    PLAN,
    PLAN.but(
        mistakes.operand_evicted, {f"trim(sets[-1], k, i, {_OPERANDS})": f"sets[-1] | {_OPERANDS}"}
    ),
    PLAN.but(mistakes.result_evicted, {"result - cheap": "set()"}),
    PLAN.but(mistakes.wide_operands, {_OPERANDS: "set(instr.args[:k])"}),
    PLAN.but(
        mistakes.dead_at_start,
        {_START: f"[plan[preds[label][0]][-1]] if len(preds[label]) == 1 else {_START}"},
    ),
    PLAN.but(mistakes.evicted_early, {"held | result, k,": "held | result, k - 1,"}),
    PLAN.but(mistakes.left_out, {"{phi.dest for phi in block.phis}.union": "set().union"}),
    PLAN.but(mistakes.not_furthest, {"(v in cheap, ahead(v, i))": "(v in cheap, -ahead(v, i))"}),
    PLAN.but(mistakes.constants_kept, {", constants(function)": ", set()"}),
    PLAN.but(mistakes.loop_start, {"max(0, peaks[label] - k)": "0"}),
    PLAN.but(
        None,
        {"bisect_left(reads[var], i)": "sum(x.args.count(var) for x in block.instrs[:i])"},
        slow=True,
    ),
]
