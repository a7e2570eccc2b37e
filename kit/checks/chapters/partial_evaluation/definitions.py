"""Chapter 12's terms, computed literally: dynamic, lift, point and variant."""

from collections.abc import Collection

from kit.checks.chapters.partial_evaluation.given import fold
from kit.checks.subjects.programs import calls
from kit.ir import Function, Instr, Names, Program, Var, reverse_postorder, variable_names
from kit.ir.renaming import renamed
from kit.passes.dataflow import live_variables
from kit.support.lattice import Constant
from kit.support.staging import ALWAYS_DYNAMIC, Key, State, bind, evaluate, is_static, literals

MOST_POINTS, MOST_VARIANTS = 60, 25  # in any case that the checks use


def division(function: Function, unknown: Collection[Var]) -> set[Var]:
    """Start from the unknown variables, and apply the rules until they add no more."""
    order = dict.fromkeys([*reverse_postorder(function.graph(), function.entry), *function.blocks])
    code = [each for label in order for each in function.blocks[label].statements]
    dynamic, size = set(unknown), -1
    while size < (size := len(dynamic)):
        for each in code:
            if each.dest and (each.op in ALWAYS_DYNAMIC or not dynamic.isdisjoint(each.args)):
                dynamic.add(each.dest)
    return dynamic


def bound(program: Program, static: State) -> Program:
    """A program that takes only the dynamic arguments. Calls of its start go to a copy."""
    start = program.main.name
    new = {start: Names([*program.functions, "main"]).fresh(start)}
    first = bind(renamed(program.main, {}, {}, new), static)
    first.name = start
    return Program.of(first, *(renamed(f, {}, {}, new) for f in program.functions.values()))


def without_lifts(function: Function) -> Function:
    """The function with its lifts deleted, and their readers reading what was lifted."""
    function = function.copy()
    source = {each.dest: each.args[0] for each in function.statements() if each.op == "lift"}
    for block in function.blocks.values():
        block.body = [instr for instr in block.body if instr.op != "lift"]
        for phi in block.phis:
            phi.inputs = {pred: source.get(var, var) for pred, var in phi.inputs.items()}
        for instr in block.instrs:
            instr.args = [source.get(var, var) for var in instr.args]
    return function


def staged(function: Function, dynamic: set[Var]) -> tuple[Function, set[Var]]:
    """The function with a lift for every read that needs one, and its dynamic variables."""
    function, names, types = function.copy(), variable_names(function), function.types()
    dynamic = set(dynamic)

    def lift(var: Var, code: list[Instr]) -> Var:
        if var not in dynamic:
            code.append(Instr("lift", names.fresh(f"{var}.lifted"), types[var], [var]))
            dynamic.add(var := str(code[-1].dest))
        return var

    for block in function.blocks.values():
        code: list[Instr] = []
        for instr in block.instrs:
            if not is_static(instr, dynamic):
                instr.args = [lift(var, code) for var in instr.args]
            code.append(instr)
        block.body = code[:-1]
    for phi in [p for b in function.blocks.values() for p in b.phis if p.dest in dynamic]:
        phi.inputs = {pred: lift(v, function.blocks[pred].body) for pred, v in phi.inputs.items()}
    return function, dynamic


def points(
    function: Function, dynamic: set[Var], static: State, most: int, keep_dead: bool = False
) -> list[Key]:
    """Follow every path that the static values allow, until there are more than `most` points."""
    live, found = live_variables(function), [_key(function.entry, static)]
    for label, frozen in found:
        if len(found) > most:
            break
        block, state = function.blocks[label], {var: known.value for var, known in frozen}
        targets = block.successors
        for instr in [each for each in block.instrs if is_static(each, dynamic)]:
            if instr.op == "br":
                targets = [instr.labels[not state[instr.args[0]]]]
            elif instr.dest:
                state[instr.dest] = evaluate(instr, state)
                if state[instr.dest] is None:
                    targets = []
                    break
        for target in targets:
            phis = [phi for phi in function.blocks[target].phis if phi.dest not in dynamic]
            kept = {var: state[var] for var in state if keep_dead or var in live[target]}
            point = _key(target, kept | {phi.dest: state[phi.inputs[label]] for phi in phis})
            found += [] if point in found else [point]
    return found


def variants(program: Program, static: State) -> list[Key]:
    """The variants that can be reached, until there are more than a case may have."""
    found = [_key(program.main.name, static)]
    for name, frozen in found:
        if len(found) > MOST_VARIANTS:
            break
        body = fold(program.functions[name], {var: known.value for var, known in frozen})
        values = literals(body)
        for call in calls(body):
            pairs = zip(program.functions[call.funcs[0]].params, call.args, strict=True)
            key = _key(call.funcs[0], {param: values[v] for param, v in pairs if v in values})
            found += [] if key in found else [key]
    return found


def _key(where: str, state: State) -> Key:
    return where, frozenset((var, Constant(value)) for var, value in state.items())
