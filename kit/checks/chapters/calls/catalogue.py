"""Model-written answers to chapter 16: right ones unlike the reference, and wrong ones."""

from collections import Counter, deque
from typing import Any

from kit import ir
from kit.checks.catalogue import Answer
from kit.checks.chapters.calls import mistakes
from kit.ir import Block, Function, Graph, Instr, Phi, Program, Var
from kit.passes.dataflow import evaluate, join
from kit.passes.sccp import live_successors, propagate, use_lists
from kit.support.calls import Summary, call_graph, calls, inline, without_uncalled
from kit.support.lattice import UNSET, VARYING, Lattice, Value


def by_reversed_search(graph: Graph) -> list[list[str]]:
    order = ir.reverse_postorder(ir.predecessors(graph) | {"": list(graph)}, "")[1:]
    left, found = set(order), []
    for start in order:
        if start in left:
            left.remove(start)
            found.append(group := [start])
            for name in group:
                group += [callee for callee in graph[name] if callee in left]
                left.difference_update(graph[name])
    return found


def by_levels(program: Program, components: list[list[str]]) -> dict[str, str]:
    own = {"div": 1, "int2char": 1, "print": 2, "load": 2, "store": 2, "alloc": 2, "free": 2}
    level: dict[str, int] = {}
    for group in components:
        found = [0]
        for name in group:
            flow = program.functions[name].graph()
            found += [1 for a in flow for b in flow[a] if ir.find_path(flow, b, a)]
            found += [own.get(each.op, 0) for each in program.functions[name].statements()]
            found += [level.get(call.funcs[0], 1) for call in calls(program.functions[name])]
        level.update(dict.fromkeys(group, max(found)))
    return {name: ["total", "pure", "impure"][level[name]] for name in level}


def _returns_at_once(function: Function, block: Block, index: int) -> bool:
    same, rest, passed = {block.body[index].dest}, block.body[index + 1 :], set()
    while all(each.op == "id" for each in rest) and block.label not in passed:
        passed.add(block.label)
        for each in rest:
            same |= {each.dest} if each.args[0] in same else set()
        if block.terminator.op != "jmp":
            returned = next(iter(block.terminator.args), None)
            return block.terminator.op == "ret" and returned in same
        source, block = block.label, function.blocks[block.successors[0]]
        same |= {phi.dest for phi in block.phis if phi.inputs[source] in same}
        rest = block.body
    return False


def by_phis(function: Function) -> Function:
    names, top = ir.variable_names(function), function.blocks[function.entry]
    start = Block(ir.label_names(function).fresh("start"), terminator=ir.jump(top.label))
    sites = [
        (block, index)
        for block in function.blocks.values()
        for index, call in enumerate(block.body)
        if call.funcs == [function.name] and _returns_at_once(function, block, index)
    ]
    new = {param: names.fresh(param) for param in function.params}
    ir.replace_uses(function, new)
    top.phis = [Phi(new[p], type, {start.label: p}) for p, type in function.params.items()]
    for block, index in sites:
        for phi, arg in zip(top.phis, block.body[index].args, strict=False):
            phi.inputs[block.label] = arg
        block.body, block.terminator = block.body[:index], ir.jump(top.label)
    function.blocks = {start.label: start} | function.blocks
    ir.remove_unreachable(function)
    return function


def from_the_top(program: Program) -> Program:
    live = without_uncalled(program).functions
    sites = Counter(call.funcs[0] for f in live.values() for call in calls(f))
    gone = {name for name in live if sites[name] == 1 and name != program.main.name}
    for name in live.keys() - gone:
        inline(live[name], lambda call: live[call.funcs[0]] if call.funcs[0] in gone else None)
    return Program({name: f for name, f in live.items() if name not in gone})


def by_worklist(program: Program) -> dict[str, Summary]:
    functions, callers = program.functions, ir.predecessors(call_graph(program))
    params: dict[str, Any] = {n: dict.fromkeys(f.params, UNSET) for n, f in functions.items()}
    params[program.main.name] = dict.fromkeys(program.main.params, VARYING)
    results: dict[str, Value] = dict.fromkeys(functions, UNSET)
    entered, work = {program.main.name}, deque([program.main.name])

    def transfer(instr: Instr, values: dict[Var, Value]) -> Value:
        return results[instr.funcs[0]] if instr.funcs else evaluate(instr, values)

    while work:
        f = functions[name := work.popleft()]
        lattice = Lattice(UNSET, join)
        values, edges = propagate(f, use_lists(f), params[name], lattice, transfer, live_successors)
        before = results[name]
        for label in sorted({f.entry} | {target for _, target in edges}):
            for instr in f.blocks[label].instrs:
                if instr.op == "ret" and instr.args:
                    results[name] = join(results[name], values[instr.args[0]])
                for callee in instr.funcs:
                    old = params[callee]
                    new = {p: join(old[p], values[v]) for p, v in zip(old, instr.args, strict=True)}
                    if new != old or callee not in entered:
                        params[callee] = new
                        entered.add(callee)
                        work.append(callee)
        if results[name] != before:
            work.extend(caller for caller in callers[name] if caller in entered)
    return {name: Summary(list(params[name].values()), results[name]) for name in functions}


SEARCH = Answer("call_components", by_reversed_search)
LEVELS = Answer("function_effects", by_levels)
PHIS = Answer("loop_tail_calls", by_phis)
TOP = Answer("inline_only_calls", from_the_top)
WORKLIST = Answer("constants_across_calls", by_worklist)
_ALL_AGAIN = "work = deque(n for n in functions if n in entered)"

ANSWERS = [
    SEARCH,
    SEARCH.but(None, {"if start in": "if ir.predecessors(graph) and start in"}, slow=True),
    SEARCH.but(mistakes.left_out, {"start in order": "start in order[:2]"}),
    SEARCH.but(mistakes.callers_first, {"return found": "return found[::-1]"}),
    SEARCH.but(mistakes.wrong_groups, {"start in order": "start in order[::-1]"}),
    LEVELS,
    LEVELS.but(mistakes.opcode_overlooked, {'"load": 2, ': ""}),
    LEVELS.but(mistakes.cycle_overlooked, {"in flow[a]": "in flow[a] if a != b"}),
    LEVELS.but(mistakes.harmless_feared, {'"div": 1': '"div": 1, "fdiv": 1'}),
    LEVELS.but(mistakes.callee_ignored, {"funcs[0], 1)": "funcs[0], 1) > 0"}),
    PHIS,
    PHIS.but(
        mistakes.arguments_mixed,
        {"] = arg": "] = {p.dest: p for p in top.phis}.get(arg, phi).inputs.get(block.label, arg)"},
    ),
    PHIS.but(mistakes.not_a_tail_call, {" and returned in same": ""}),
    PHIS.but(mistakes.tail_call_missed, {"if phi.inputs[source] in same": "if False"}),
    PHIS.but(mistakes.endless_walk, {" and block.label not in passed": ""}),
    PHIS.but(mistakes.stale_input, {"    ir.remove_unreachable(function)\n": ""}),
    TOP,
    TOP.but(None, {"live.keys() - gone": "live"}, slow=True),
    TOP.but(mistakes.duplicated, {"calls(f))": "{c.funcs[0]: c for c in calls(f)}.values())"}),
    TOP.but(mistakes.not_inlined, {"== 1 and": "== 1 and len(live[name].blocks) < 9 and"}),
    TOP.but(mistakes.still_called, {"live.keys() - gone": "[program.main.name]"}),
    TOP.but(mistakes.other_start, {"f in live.items()": "f in reversed(live.items())"}),
    WORKLIST,
    WORKLIST.but(None, {"work.append(callee)": _ALL_AGAIN}, slow=True),
    WORKLIST.but(mistakes.value_lost, {" or callee not in entered": ""}),
    WORKLIST.but(mistakes.too_high, {"{target for _, target in edges}": "{*f.blocks}"}),
]
