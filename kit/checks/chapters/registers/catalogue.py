"""Model-written answers to chapter 17: right ones unlike the reference, and wrong ones."""

from bisect import bisect_left
from collections import defaultdict
from math import inf

from kit.checks.catalogue import Answer
from kit.checks.chapters.registers import mistakes
from kit.ir import Edge, Function, Label, Var, predecessors, reverse_postorder
from kit.passes.out_of_ssa import sequentialize
from kit.support import registers
from kit.support.registers import FAR, Distances, Plan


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
    partners = registers.copy_partners(function)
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
        first = registers.assigned_at_start(function, label)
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
    preds, cheap = predecessors(function.graph()), registers.constants(function)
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
            held = trim(sets[-1], k, i, set(registers.register_operands(instr)))
            result = {instr.dest} if instr.dest else set()
            sets.append(trim(held | result, k, i + 1, result - cheap))
    return plan


MOVES = Answer("order_moves", through_scratch)
USES = Answer("next_uses", round_by_round)
COLOURS = Answer("colour_variables", by_last_reads)
PLAN = Answer("plan_registers", by_use_lists)
_INPUTS = "(phi.inputs[label], 0) for phi in block.phis"
_RESCAN = "sum(x.args.count(var) for x in block.instrs[:i])"

ANSWERS = [
    MOVES,
    MOVES.but(mistakes.slot_misused, {'source[0] in "mc"': 'source[0] == "m"'}),
    MOVES.but(mistakes.wrong_value, {'"t1"': '"t0"'}),
    MOVES.but(None, {"if dest[0]": "if [*map(tuple, moves), 0] and dest[0]"}, slow=True),
    USES,
    USES.but(mistakes.not_live, {_INPUTS: "(v, 0) for p in block.phis for v in p.args"}),
    USES.but(mistakes.wrong_distance, {"len(block.instrs)": "len(block.body)"}),
    USES.but(mistakes.use_missed, {"                        changed = True": ""}),
    USES.but(None, {"[::-1]": ""}, slow=True),
    COLOURS,
    COLOURS.but(mistakes.still_in_use, {"in holders}": "in holders if var in last}"}),
    COLOURS.but(mistakes.freed_late, {"-1) > i": "-1) >= i"}),
    COLOURS.but(mistakes.unbiased, {"*liked, ": ""}),
    COLOURS.but(mistakes.unbiased, {"if var in wish else": "if False else"}),
    COLOURS.but(None, {"in partners[var]": "in registers.copy_partners(function)[var]"}, slow=True),
    PLAN,
    PLAN.but(mistakes.no_room, {"result - cheap": "set()"}),
    PLAN.but(mistakes.wide_operands, {"registers.register_operands(instr)": "instr.args[:k]"}),
    PLAN.but(mistakes.crowded_start, {"trim(live, k, 0": "trim(live, k + 1, 0"}),
    PLAN.but(mistakes.evicted_early, {"held | result, k,": "held | result, k - 1,"}),
    PLAN.but(mistakes.left_out, {"{phi.dest for phi in block.phis}.union": "set().union"}),
    PLAN.but(mistakes.poor_choice, {"(v in cheap, ahead(v, i))": "(v in cheap, -ahead(v, i))"}),
    PLAN.but(mistakes.poor_choice, {"max(0, peaks[label] - k)": "0"}),
    PLAN.but(None, {"bisect_left(reads[var], i)": _RESCAN}, slow=True),
]
