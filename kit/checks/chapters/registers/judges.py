"""Verdicts on chapter 17's answers. A colouring goes to the checker of the lesson."""

from collections import Counter

from kit.checks.behaviour import RUNS, argument_lists, unfit, with_library
from kit.checks.chapters.registers import definitions
from kit.checks.exercise import Flaw, listed
from kit.checks.quality import at_most
from kit.ir import Edge, Function, Label, Program, Var, VerifyError, reverse_postorder
from kit.passes.ssa import to_ssa
from kit.support.copies import rename
from kit.support.registers import Distances, Location, Plan, constants, register_operands
from kit.support.registers.checker import check_values
from kit.support.registers.rewrite import insert_spills, without_unread_copies
from kit.support.registers.traffic import Traffic, profile, traffic

Moves = list[tuple[Location, Location]]
MARGIN, SPARE = 0.25, 4


def _judge_labels(keys: set[Label], function: Function) -> Flaw | None:
    for label in sorted(keys ^ function.blocks.keys()):
        fault = "is a key of the result, but not a block" if label in keys else "is not a key"
        return Flaw("keys", f"`{label}` {fault}.", (label,))
    return None


def judge_pressures(answer: dict[Label, int], function: Function) -> Flaw | None:
    if flaw := _judge_labels(set(answer), function):
        return flaw
    for label, right in definitions.block_pressures(function).items():
        if answer[label] != right:
            hint = "Each one is live or just assigned, and all at the same point."
            if answer[label] < right:
                hint = "Count what later blocks need, and a result that nothing reads."
            message = f"The pressure in `{label}` is not {answer[label]}. {hint}"
            return Flaw("wrong", message, (label,))
    return None


def judge_distances(found: Distances, function: Function, lengths: dict[Edge, int]) -> Flaw | None:
    if flaw := _judge_labels(set(found), function):
        return flaw
    for label, right in definitions.distances_of(function, lengths).items():
        for var in sorted({*right, *found[label]}):
            yours, where = found[label].get(var), f"At the end of `{label}`,"
            if var not in right:
                return Flaw("dead", f"{where} `{var}` is not live, but is listed.", (label, var))
            if yours != right[var]:
                rule = "missing" if yours is None else "distance"
                said = "it is not listed" if yours is None else f"the result says {yours}"
                message = f"{where} the next use of `{var}` is {right[var]} away, but {said}."
                return Flaw(rule, message, (label, var))
    return None


def _executed(after: Function, before: Function, runs: int = 2) -> Traffic:
    """What an allocation costs. Nothing is counted for a function that does not finish."""
    program, lists = with_library(before), [] if unfit(before) else argument_lists(before)[:runs]
    taken = sum((profile(program, args) for args in lists), Counter())
    own = Counter({edge: times for edge, times in taken.items() if edge[0] == before.name})
    return traffic(Program.of(before), Program.of(after), own)


def spilled_by(plan: Plan, function: Function) -> Function:
    return without_unread_copies(to_ssa(insert_spills(function, plan)))


def judge_plan(plan: Plan, function: Function, k: int, *_: object) -> Flaw | None:
    flaw, crowds = _judge_labels(set(plan), function), definitions.crowds(function)
    free = constants(function)
    for label in crowds:
        flaw = flaw or _judge_block(plan[label], function, label, crowds[label][0], free, k)
    if flaw or any(len(crowd) > k for sets in crowds.values() for crowd in sets):
        return flaw
    # Everything fits. A spill begins at the first set that lacks a variable which will be read.
    costly = {var for each in function.statements() for var in each.args} - free
    for label in reverse_postorder(function.graph(), function.entry):
        for i, (crowd, held) in enumerate(zip(crowds[label], plan[label], strict=True)):
            if lost := crowd & costly - held:
                spills = _executed(spilled_by(plan, function), function, RUNS).spills
                where = f"set after `{function.blocks[label].instrs[i - 1]}`" if i else "first set"
                cost = f"All fits in {k} registers, but {spills} store(s) and reload(s) are run"
                message = f"{cost}. In `{label}`, the {where} lacks {listed(lost)}."
                return Flaw("evicted" if i else "left out", message, (label,)) if spills else None
    return None


def _judge_block(
    sets: list[set[Var]], code: Function, label: Label, present: set[Var], free: set[Var], k: int
) -> Flaw | None:
    def flaw(rule: str, message: str) -> Flaw:
        return Flaw(rule, f"In `{label}`, {message}.", (label,))

    instrs, limit = code.blocks[label].instrs, f"there are only {k} registers"
    if len(sets) != len(instrs) + 1:
        wanted = f"{len(instrs) + 1} sets, one for the start and one for each of its `instrs`"
        return flaw("length", f"there should be {wanted}, but there are {len(sets)}")
    if stray := sets[0] - present:
        return flaw("start", f"the first set has {listed(stray)}, which is not live there")
    if len(sets[0]) > k:
        return flaw("full start", f"the first set has {listed(sets[0])}, but {limit}")
    for instr, before, after in zip(instrs, sets, sets[1:], strict=False):
        result, needed = {instr.dest} if instr.dest else set(), set(register_operands(instr))
        if result - after - free:
            return flaw("result", f"`{instr}` has no register to put `{instr.dest}` in")
        if stray := after - before - needed - result:
            cause = "but was not before it, and is not an operand that needs one"
            rule = "wide" if stray <= set(instr.args) else "appears"
            return flaw(rule, f"{listed(stray)} is in a register after `{instr}`, {cause}")
        if len(after) > k:
            return flaw("full", f"the set after `{instr}` has {listed(after)}, but {limit}")
        if len(during := after - result | needed) > k:
            cause = f"while `{instr}` reads its operands, {listed(during)} are all in registers"
            return flaw("operands", f"{cause}, but {limit}")
    return None


FEW_SPILLS = at_most(
    lambda plan, function, *_: _executed(spilled_by(plan, function), function).spills,
    "The plan is valid, but its runs execute {} store(s) and reload(s)",
    MARGIN,
    SPARE,
)


def coloured_by(colour: dict[Var, int], function: Function) -> Function:
    """The function over registers. A variable with no colour gets a slot to itself."""
    places = {var: f"r{colour[var]}" if var in colour else f"m.{var}" for var in function.types()}
    return rename(function, places)


def judge_registers(colour: dict[Var, int], function: Function) -> Flaw | None:
    try:
        check_values(function, coloured_by(colour, function))
    except VerifyError as error:
        marked = tuple(filter(None, [error.block, error.variable]))
        return Flaw(error.rule, f"At {error.place}, {error.cause}.", marked)
    return None


def judge_colours(
    colour: dict[Var, int], function: Function, _: object, variables: set[Var]
) -> Flaw | None:
    for var in sorted(variables - colour.keys()):
        return Flaw("no key", f"`{var}` has no colour.", (var,))
    for var in sorted(colour.keys() - variables):
        return Flaw("extra key", f"`{var}` has a colour, but is not in `variables`.", (var,))
    if flaw := judge_registers(colour, function):
        return flaw
    pressure = definitions.pressure_of(function, variables)
    for var, number in colour.items():
        if not 0 <= number < pressure:
            message = f"`{var}` has the colour {number}, but the pressure is {pressure}"
            return Flaw("range", f"{message}, so 0 to {pressure - 1} are enough.", (var,))
    return None


FEW_MOVES = at_most(
    lambda colour, function, *_: _executed(coloured_by(colour, function), function).moves,
    "The colouring is valid, but its runs execute {} moves",
    MARGIN,
    SPARE,
)


def judge_moves(moves: Moves, copies: dict[Location, Location]) -> Flaw | None:
    holds = {place: place for pair in copies.items() for place in pair}  # whose old value
    for number, (dest, source) in enumerate(moves, 1):
        move = f"Move {number}, `{dest} ← {source}`,"
        if dest not in copies and dest not in ("t0", "t1"):
            return Flaw("writes", f"{move} writes neither a destination nor `t0` or `t1`.", (dest,))
        if source not in holds:
            return Flaw("reads", f"{move} reads `{source}`, which has no value yet.", (source,))
        if dest[0] == "m" and source[0] in "mc":
            return Flaw("no register", f"{move} has a register at neither end.", ((source, dest),))
        holds[dest] = holds[source]
    for dest, source in copies.items():
        if holds[dest] != source:
            message = f"`{dest}` should end with the old value of `{source}`"
            return Flaw("value", f"{message}, but has that of `{holds[dest]}`.", ((source, dest),))
    needed = [(dest, source) for dest, source in copies.items() if dest != source]
    for end, verb in enumerate(["written", "read"]):
        done, allowed = (Counter(pair[end] for pair in each) for each in (moves, needed))
        for slot in (place for place in done - allowed if place[0] == "m"):
            message = f"The result is right, but `{slot}` is {verb} {done[slot]} time(s)"
            return Flaw(verb, f"{message}, and the copies need {allowed[slot]}.", (slot,))
    return None
