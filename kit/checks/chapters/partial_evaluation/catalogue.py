"""Model-written answers to chapter 12: right ones unlike the reference, and wrong ones."""

from collections.abc import Callable

from kit.checks.catalogue import Answer
from kit.checks.chapters.partial_evaluation import mistakes
from kit.ir import Block, Function, Instr, Label, Names, Phi, Program, Var, variable_names
from kit.passes.dataflow import live_variables
from kit.support.lattice import Constant
from kit.support.staging import (
    ALWAYS_DYNAMIC,
    State,
    constant,
    evaluate,
    failure,
    is_static,
    literals,
)

Specialiser = Callable[[Function, State], Function]


def by_sweeps(function: Function, unknown: set[Var]) -> set[Var]:
    code = [each for each in function.statements() if each.dest]
    dynamic, size = set(unknown), -1
    while size != len(dynamic):
        size = len(dynamic)
        for each in [*code, *reversed(code)]:
            if each.op in ALWAYS_DYNAMIC or dynamic.intersection(each.args):
                dynamic.add(each.dest or "")
    return dynamic


def lift_at_definitions(function: Function, dynamic: set[Var]) -> Function:
    function, names, types = function.copy(), variable_names(function), function.types()
    twin: dict[Var | None, Var] = {}

    def lifted(var: Var) -> Var:
        return var if var in dynamic else twin.setdefault(var, names.fresh("up"))

    def lifts(*variables: Var | None) -> list[Instr]:
        return [Instr("lift", twin[v], types[v], [v]) for v in variables if v and v in twin]

    for each in function.statements():
        if not is_static(each, dynamic):
            if isinstance(each, Instr):
                each.args = [lifted(var) for var in each.args]
            else:
                each.inputs = {pred: lifted(var) for pred, var in each.inputs.items()}
    for block in function.blocks.values():
        body = [new for instr in block.body for new in (instr, *lifts(instr.dest))]
        block.body = lifts(*(phi.dest for phi in block.phis)) + body
    function.blocks[function.entry].body[:0] = lifts(*function.params)
    return function


def recursively(function: Function, dynamic: set[Var], static: State) -> Function:
    live, names = live_variables(function), variable_names(function)
    params = {var: type for var, type in function.params.items() if var in dynamic}
    result = Function(function.name, params, function.type)
    done: dict[object, Label] = {}

    def edge(source: Label, copy: Label, target: Label, state: State) -> Label:
        after = {var: state[var] for var in state if var in live[target]}
        reads = {phi.dest: phi.inputs[source] for phi in function.blocks[target].phis}
        for dest in [dest for dest in reads if dest not in dynamic]:
            after[dest] = state[reads[dest]]
        arrival = visit(target, after)
        for phi in result.blocks[arrival].phis:
            phi.inputs[copy] = reads[phi.dest]
        return arrival

    def visit(label: Label, state: State) -> Label:
        key = label, *((var, Constant(state[var])) for var in sorted(state))
        if key in done:
            return done[key]
        block, copy = function.blocks[label], Block(f"b{len(result.blocks)}")
        copy.phis = [Phi(phi.dest, phi.type) for phi in block.phis if phi.dest in dynamic]
        result.blocks[copy.label] = copy
        done[key] = copy.label
        for instr in block.body:
            if instr.op == "lift":
                copy.body += constant(str(instr.dest), instr.type, state[instr.args[0]], names)
            elif not is_static(instr, dynamic):
                copy.body.append(instr.copy())
            elif (value := evaluate(instr, state)) is not None:
                state[str(instr.dest)] = value
            else:
                copy.body += failure(instr, state, names)
                return copy.label
        end = copy.terminator = block.terminator.copy()
        if end.op == "br" and end.args[0] in state:
            end.op, end.labels, end.args = "jmp", [end.labels[not state[end.args[0]]]], []
        end.labels = [edge(label, copy.label, target, state) for target in end.labels]
        return copy.label

    visit(function.entry, dict(static))
    return result


def depth_first(program: Program, static: State, specialise: Specialiser) -> Program:
    result, names = Program(), Names([program.main.name])
    memo: dict[object, str] = {}

    def build(function: Function, state: State) -> str:
        key = function.name, *((var, Constant(state[var])) for var in sorted(state))
        if key not in memo:
            copy = specialise(function, state)
            copy.name = names.fresh("variant") if result.functions else function.name
            result.functions[copy.name], known = copy, literals(copy)
            memo[key] = copy.name
            for call in copy.statements():
                if isinstance(call, Instr) and call.op == "call":
                    callee = program.functions[call.funcs[0]]
                    passed = dict(zip(callee.params, call.args, strict=True))
                    fixed = {param: known[var] for param, var in passed.items() if var in known}
                    call.args = [var for param, var in passed.items() if param not in fixed]
                    call.funcs = [build(callee, fixed)]
        return memo[key]

    build(program.main, static)
    return result


SWEEPS = Answer("binding_times", by_sweeps)
LIFTS = Answer("insert_lifts", lift_at_definitions)
BLOCKS = Answer("specialise_blocks", recursively)
CALLS = Answer("specialise_calls", depth_first)

_FORKED = 'any(e.op == "br" and e.args[0] in dynamic for e in function.statements())'
_PAIRS = "((var, Constant(state[var])) for var in sorted(state))"
_FAIL = "copy.body += failure(instr, state, names)\n                return copy.label"
_RENAMED = 'names.fresh(variable_names(function).fresh("up"))'
_FORWARDS = SWEEPS.but(None, {", *reversed(code)": ""}, slow=True)
ANSWERS = [
    SWEEPS,
    _FORWARDS,
    _FORWARDS.but(mistakes.too_few_sweeps, {"while size != len(dynamic)": "for _ in range(2)"}),
    SWEEPS.but(mistakes.operand_missed, {"(each.args)": "(each.args[:2])"}),
    SWEEPS.but(mistakes.source_missed, {"in ALWAYS_DYNAMIC": '== "undef"'}),
    SWEEPS.but(mistakes.unknown_left, {"set(unknown)": "unknown & {*function.params}"}),
    SWEEPS.but(mistakes.control, {"if each.op": f'if each.op == "phi" and {_FORKED} or each.op'}),
    LIFTS,
    LIFTS.but(None, {'names.fresh("up")': _RENAMED}, slow=True),
    LIFTS.but(mistakes.operand_not_lifted, {"pred: lifted(var)": "pred: var"}),
    LIFTS.but(mistakes.lift_type, {"types[v]": '"int"'}),
    LIFTS.but(mistakes.lift_misplaced, {"= lifts(*(phi": "= body + lifts(*(phi", ") + body": ")"}),
    BLOCKS,
    BLOCKS.but(None, {"in live[target]": "in live_variables(function)[target]"}, slow=True),
    BLOCKS.but(mistakes.loop_open, {"        done[key] = copy.label\n": ""}),
    BLOCKS.but(mistakes.phi_edges, {"phi.inputs[copy]": "phi.inputs[source]"}),
    BLOCKS.but(mistakes.zero_fails, {" is not None:": ":"}),
    BLOCKS.but(mistakes.failure_lost, {_FAIL: "state[instr.dest] = 0"}),
    BLOCKS.but(mistakes.label_only, {_PAIRS: "()"}),
    BLOCKS.but(mistakes.phis_in_turn, {"= state[reads[dest]]": "= (state | after)[reads[dest]]"}),
    BLOCKS.but(mistakes.states_confused, {"Constant(state[var])": "state[var]"}),
    BLOCKS.but(mistakes.dead_kept, {" if var in live[target]": ""}),
    CALLS,
    CALLS.but(mistakes.variants_confused, {"Constant(state[var])": "state[var]"}),
    CALLS.but(mistakes.too_many, {"sorted(state)": "state"}),
    CALLS.but(mistakes.zero_passed, {"if var in known": "if known.get(var)"}),
    CALLS.but(mistakes.passed_twice, {"call.args, strict=True": "dict.fromkeys(call.args)"}),
    CALLS.but(mistakes.wrong_start, {"(program.main,": "([*program.functions.values()][0],"}),
    CALLS.but(mistakes.no_memo, {"if key not in memo": "if True"}),
]
