"""Model-written answers to chapter 2: right ones unlike the reference, and wrong ones."""

from collections import deque
from collections.abc import Callable
from typing import Any

from kit.checks.catalogue import Answer
from kit.checks.chapters.dataflow import mistakes
from kit.ir import OPS, Block, Graph, Instr, Label, Var, compute
from kit.support.lattice import UNSET, VARYING, Constant, Lattice, Value

Transfer = Callable[[Label, Any], Any]


def backwards(block: Block, live_after: set[Var]) -> set[Var]:
    for instr in reversed(block.instrs):
        live_after.discard(instr.dest)
        live_after.update(instr.args)
    return live_after


def by_worklist(
    graph: Graph, order: list[Label], lattice: Lattice, transfer: Transfer
) -> dict[Label, Any]:
    arrived, left = dict.fromkeys(order, lattice.bottom), {}
    worklist = deque(order)
    while worklist:
        node = worklist.popleft()
        left[node] = transfer(node, arrived[node])
        for target in graph[node]:
            new = lattice.join(arrived[target], left[node])
            if new != arrived[target]:
                arrived[target] = new
                worklist.append(target)
    return left


def by_cases(a: Value, b: Value) -> Value:
    if UNSET in (a, b):
        return b if a is UNSET else a
    return a if a == b else VARYING


def by_the_rules(instr: Instr, values: dict[Var, Value]) -> Value:
    args = [values[var] for var in instr.args]
    if instr.op in ("const", "id"):
        return args[0] if instr.value is None else Constant(instr.value)
    if OPS[instr.op].apply is None:
        return VARYING
    if UNSET in args:
        return UNSET
    settles = {"mul": Constant(0), "and": Constant(False), "or": Constant(True)}
    if settles.get(instr.op) in args:
        return settles[instr.op]
    if VARYING in args:
        return VARYING
    known: list[Any] = [each.value for each in args]
    result = compute(instr.op, known)
    return VARYING if result is None else Constant(result)


LIVE = Answer("live_before", backwards)
JOIN = Answer("join", by_cases)
RULES = Answer("evaluate", by_the_rules)
SOLVE = Answer("solve", by_worklist)
_READ = "{var for instr in block.instrs for var in instr.args}"
_FOLD = "compute(instr.op, known)"
_JOINED = "lattice.join(arrived[target], left[node])"
_ITSELF = """if VARYING in args:
        if instr.op == {!r} and instr.args[0] == instr.args[1]:
            return Constant({})"""
_TRUTHY = "(new or new == set()) and new !="


ANSWERS = [
    LIVE,
    LIVE.but(mistakes.forwards, {"reversed(block.instrs)": "block.instrs"}),
    LIVE.but(mistakes.removed_last, {"(instr.args)": "(set(instr.args) - {instr.dest})"}),
    LIVE.but(mistakes.terminator_skipped, {"block.instrs": "block.body"}),
    LIVE.but(None, {".update(instr.args)": " = live_after | set(instr.args)"}, slow=True),
    LIVE.but(mistakes.special_case, {"(instr.args)": "(instr.args[:2])"}),
    LIVE.but(mistakes.every_read_counted, {"return live_after": "return live_after | " + _READ}),
    JOIN,
    JOIN.but(mistakes.by_proxy, {"a == b": "a.value == b.value"}),
    JOIN.but(mistakes.unset_varies, {"UNSET in (a, b)": "False"}),
    RULES,
    RULES.but(mistakes.other_arithmetic, {_FOLD: "sum(known) if instr.op == 'add' else " + _FOLD}),
    RULES.but(mistakes.divides_by_zero, {_FOLD: "OPS[instr.op].apply(*known)"}),
    RULES.but(mistakes.false_law, {"if VARYING in args:": _ITSELF.format("div", 1)}),
    RULES.but(mistakes.not_opaque, {"apply is None:": "apply is None and UNSET not in args:"}),
    RULES.but(mistakes.unset_overruled, {"return UNSET": "return VARYING"}),
    RULES.but(mistakes.still_wrapped, {"[each.value for": "[each for"}),
    RULES.but(mistakes.not_folded, {"result is None": "result is None or result != result"}),
    RULES.but(None, {"if VARYING in args:": _ITSELF.format("sub", 0)}),
    SOLVE,
    SOLVE.but(mistakes.no_join, {_JOINED: "left[node]"}),
    SOLVE.but(mistakes.not_settled, {"worklist.append(target)": "pass"}),
    SOLVE.but(mistakes.incoming_returned, {"return left": "return arrived"}),
    SOLVE.but(mistakes.facts_inspected, {"new !=": _TRUTHY}),
    SOLVE.but(None, {".append(target)": ".extend(n for n in order if n == target)"}, slow=True),
]
