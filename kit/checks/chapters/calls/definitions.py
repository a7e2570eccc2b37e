"""Chapter 16's definitions, applied literally."""

from collections import Counter
from functools import reduce
from typing import NamedTuple

from kit.ir import Function, Graph, Instr, Label, Phi, Program, Var, find_path, reverse_postorder
from kit.passes.dataflow import evaluate, join
from kit.support.calls import IMPURE, PURE, TOTAL, Summary, call_graph, calls, without_uncalled
from kit.support.lattice import UNSET, VARYING, Constant, Value


def components_of(graph: Graph) -> list[list[str]]:
    """Functions that reach each other reach the same ones, and a caller reaches more."""
    groups: dict[frozenset[str], list[str]] = {}
    for name in graph:
        groups.setdefault(frozenset(reverse_postorder(graph, name)), []).append(name)
    return [groups[reach] for reach in sorted(groups, key=len)]


class Verdict(NamedTuple):
    effect: str
    cause: str = ""  # an opcode, "loop" or "recursion"
    culprit: str = ""  # the function that has it


def verdicts(program: Program) -> dict[str, Verdict]:
    """For each function, the worst that is in it or in any function that it can reach."""
    graph = call_graph(program)
    own = {name: _own_verdict(function, graph) for name, function in program.functions.items()}
    rank = [IMPURE, PURE, TOTAL].index
    reached = {name: [own[other] for other in reverse_postorder(graph, name)] for name in graph}
    return {name: min(reached[name], key=lambda each: rank(each.effect)) for name in graph}


def _own_verdict(function: Function, graph: Graph) -> Verdict:
    ops, flow = {each.op for each in function.statements()}, function.graph()
    for op in "print", "alloc", "free", "store", "load", "div", "int2char":
        if op in ops:
            return Verdict(PURE if op in ("div", "int2char") else IMPURE, op, function.name)
    if any(_on_a_cycle(flow, label) for label in flow):
        return Verdict(PURE, "loop", function.name)
    if _on_a_cycle(graph, function.name):
        return Verdict(PURE, "recursion", function.name)
    return Verdict(TOTAL)


def _on_a_cycle(graph: Graph, node: str) -> bool:
    return any(find_path(graph, successor, node) for successor in graph[node])


def own_calls(function: Function) -> list[tuple[Label, Instr]]:
    """A function's calls of itself, in the blocks that its entry reaches."""
    order = reverse_postorder(function.graph(), function.entry)
    code = ((label, instr) for label in order for instr in function.blocks[label].body)
    return [(label, instr) for label, instr in code if instr.funcs == [function.name]]


def tail_calls(function: Function) -> list[Label]:
    return [label for label, call in own_calls(function) if _is_tail_call(function, label, call)]


def _is_tail_call(function: Function, label: Label, call: Instr) -> bool:
    """Go forward from the call, keeping track of the variables that hold its result."""
    block, holders = function.blocks[label], {call.dest}
    rest = block.body[[each is call for each in block.body].index(True) + 1 :]
    for _ in function.blocks:
        for instr in rest:
            if instr.op != "id":
                return False
            holders |= {instr.dest} if instr.args[0] in holders else set()
        if block.terminator.op != "jmp":
            returned = next(iter(block.terminator.args), None)
            return block.terminator.op == "ret" and returned in holders
        source, block = block.label, function.blocks[block.successors[0]]
        holders |= {phi.dest for phi in block.phis if phi.inputs[source] in holders}
        rest = block.body
    return False


def call_sites(program: Program) -> Counter[str]:
    """How many instructions call each function, in the functions that the start can reach."""
    live = without_uncalled(program).functions.values()
    return Counter(call.funcs[0] for function in live for call in calls(function))


def least_summaries(program: Program) -> dict[str, Summary]:
    """Start from nothing, and apply every rule to every reached function until nothing is new."""
    functions = program.functions
    values: dict[str, dict[Var, Value]] = {
        name: dict.fromkeys(function.types(), UNSET) for name, function in functions.items()
    }
    values[program.main.name] |= dict.fromkeys(program.main.params, VARYING)
    results: dict[str, Value] = dict.fromkeys(functions, UNSET)
    edges: dict[str, set[tuple[Label, Label]]] = {name: set() for name in functions}
    entered = {program.main.name}

    def sweep(name: str, function: Function, known: dict[Var, Value]) -> None:
        reached = {function.entry} | {target for _, target in edges[name]}
        for label in reverse_postorder(function.graph(), function.entry):
            for each in function.blocks[label].statements if label in reached else ():
                if isinstance(each, Phi):
                    taken = [v for pred, v in each.inputs.items() if (pred, label) in edges[name]]
                    known[each.dest] = reduce(join, [UNSET, *(known[var] for var in taken)])
                elif each.op == "call":
                    entered.add(callee := each.funcs[0])
                    for param, arg in zip(functions[callee].params, each.args, strict=True):
                        values[callee][param] = join(values[callee][param], known[arg])
                    known |= {each.dest: results[callee]} if each.dest else {}
                elif each.dest:
                    known[each.dest] = evaluate(each, known)
                elif each.op == "ret" and each.args:
                    results[name] = join(results[name], known[each.args[0]])
                elif each.labels:
                    edges[name] |= {(label, target) for target in _targets(each, known)}
                    reached.update(_targets(each, known))

    order, before = reverse_postorder(call_graph(program), program.main.name), ""
    while before != (now := repr((values, results, len(entered), [*map(len, edges.values())]))):
        before = now
        for name in order + order[::-1]:  # arguments go down, and results come up
            if name in entered:
                sweep(name, functions[name], values[name])
    return {
        name: Summary([values[name][param] for param in function.params], results[name])
        for name, function in functions.items()
    }


def _targets(terminator: Instr, known: dict[Var, Value]) -> list[Label]:
    condition = known[terminator.args[0]] if terminator.args else VARYING
    if isinstance(condition, Constant):
        return [terminator.labels[not condition.value]]
    return terminator.labels if condition is VARYING else []
