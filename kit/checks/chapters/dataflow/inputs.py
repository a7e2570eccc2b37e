"""What chapter 2's answers are tried on: blocks, dataflow problems, and single operations."""

import math
from collections.abc import Callable, Iterator
from itertools import permutations, product
from random import Random
from typing import Any

from kit.checks.chapters.dataflow import given
from kit.checks.chapters.dataflow.definitions import Values
from kit.checks.exercise import Args
from kit.checks.subjects import shapes
from kit.checks.subjects.function_traps import main
from kit.checks.subjects.graphs import ANY_GRAPHS, Flow
from kit.ir import OPS, TERMINATORS, Block, Function, Instr, Label, Literal, Var, reverse_postorder
from kit.ir.ops import INT_MAX, INT_MIN
from kit.support.lattice import UNSET, VARYING, Constant, Extreme, Lattice, Value


def block(code: str, live_after: str = "") -> Args:
    """A case for `live_before`. The code may jump to `.l` and `.r`."""
    return main(f"{code} .l: .r:"), set(live_after)


def every_history() -> str:
    """Code in which each variable is read and assigned in another sequence of three steps."""
    steps = "print $;", "$: int = const 0;", "$: int = id $;"
    histories = {f"v{n}": history for n, history in enumerate(product(steps, repeat=3))}
    code = (history[i].replace("$", var) for i in range(3) for var, history in histories.items())
    return f"@main({', '.join(f'{var}: int' for var in histories)}) {{ {' '.join(code)} }}"


def every_opcode() -> Iterator[Args]:
    """Each opcode alone, on variables that are named like the block and the function it calls."""
    for name in [name for name in OPS if name not in (*TERMINATORS, "const", "set")]:
        op, funcs = OPS[name], ["f"] * (name == "call")
        args = ["f", "block", "c"][: 3 if op.takes is None else len(op.takes)]
        instr = Instr(name, op.gives and "x", op.gives, args, funcs=funcs)
        yield from ((main(""), {live}, instr) for live in "xy")


def some_variables(rng: Random, function: Function) -> Args:
    return ({var for var in [*function.types(), "other"] if rng.random() < 0.5},)


def as_one_block(function: Function, live_after: set[Var], *more: Instr) -> Args:
    """All of a function's instructions, and the last of its terminators that reads something."""
    body = [instr for each in function.blocks.values() for instr in each.body] + list(more)
    endings = [each.terminator for each in function.blocks.values() if each.terminator.args]
    return Block("block", body=body, terminator=[Instr("ret"), *endings][-1]), live_after


def long_block(size: int) -> Args:
    body = [Instr("print", args=[f"v{number}"]) for number in range(size)]
    return Block("block", body=body), set()


# The kinds of dataflow problem. Each node of one has a number, which chooses what it does.
SOME, EVERY, BOTH, ADVANCE, NUMBERS, TALL, ODD, FROM_NONE, TABLES = KINDS = range(9)
_LETTERS = ["", "x", "y", "z", "xy"]
# Python orders these in no way; and some are false, some have no hash, and some are one size.
_ODD_FACTS: list[Any] = [7, 0, None, "", "b", "a", [], [1], [0], (), {}, -1, -2]
_ODD_FACTS += [VARYING, UNSET, *map(given.Sealed, range(3))]


def problem(edges: str, kind: int, order: str = "", **numbers: int) -> Args:
    """A chosen case for `solve`. Without an `order`, it is the reverse postorder."""
    return edges, kind, numbers, list(order)


def any_problem(rng: Random, flow: Flow, awkward: bool = True) -> Args:
    """An awkward problem has any lattice, and its nodes in any order, with strays or without."""
    large = len(flow.graph) > 20
    kind = rng.choice([SOME, BOTH] if large else KINDS if awkward else [SOME, EVERY, NUMBERS])
    numbers = {node: rng.randint(1, 12) for node in flow.graph if rng.random() < 0.4}
    if large:  # one fact that has to travel all the way, against the order
        return kind, {flow.entry: 4}, list(flow.graph)
    nodes = list(flow.graph) if rng.random() < 0.5 else reverse_postorder(*flow)
    return kind, numbers, rng.sample(nodes, len(nodes)) if awkward else []


def plain_problem(shape: str) -> Callable[[Random], Args]:
    def random(rng: Random) -> Args:
        flow = ANY_GRAPHS.make(rng, shape)
        return flow, *any_problem(rng, flow, awkward=False)

    return random


def as_problem(flow: Flow, kind: int, numbers: dict[Label, int], order: list[Label]) -> Args:
    graph = flow.graph
    order = [node for node in order if node in graph] if order else reverse_postorder(*flow)
    numbers = {node: numbers[node] for node in graph if node in numbers}
    adds = {node: _LETTERS[n % 5] for node, n in numbers.items() if n % 5}
    removes = {node: _LETTERS[n // 5] for node, n in numbers.items() if n // 5}
    amounts = {node: 2 - n % 2 for node, n in numbers.items()}
    facts = _ODD_FACTS if kind == ODD else [None, *_ODD_FACTS[:2], *_ODD_FACTS[3:]]
    sets, counts = Lattice(set(), given.union), Lattice(0, given.larger)
    odd = Lattice(facts[0], given.Later(facts)), given.MoveUp(amounts, facts)
    lattice, transfer = [
        (sets, given.RemoveAndAdd(removes, adds)),
        (Lattice(set("xyz"), given.intersection), given.RemoveAndAdd(removes, adds)),
        (sets, given.WhenBoth(adds)),
        (sets, given.Advance(adds)),
        (counts, given.CountUp(amounts, 20)),
        (
            counts,
            given.CountUp(amounts, 2_500 if [*numbers.values()] == [1] and len(graph) < 4 else 60),
        ),
        odd,
        odd,
        (Lattice({"i": 0, "j": 0}, given.larger_entries), given.CountEntries(amounts)),
    ][kind]
    return graph, order, lattice, transfer


def is_problem(graph: dict[Label, list[Label]], order: list[Label], *_: object) -> bool:
    """Whether `order` lists the successors of every node that it lists."""
    return all(set(graph[node]) <= set(order) for node in order)


def long_problem(size: int) -> Args:
    return as_problem(Flow(shapes.diamonds(size), shapes.ENTRY), SOME, {shapes.ENTRY: 1}, [])


def backward_problem(size: int) -> Args:
    """One fact that has to go along a chain, whose nodes are listed from the last to the first."""
    graph = shapes.chain(size)
    return as_problem(Flow(graph, shapes.ENTRY), SOME, {shapes.ENTRY: 1}, list(graph)[::-1])


def lifted(value: Literal | Extreme) -> Value:
    return value if isinstance(value, Extreme) else Constant(value)


def pairs(*values: Any) -> list[Args]:
    return list(product(map(lifted, values), repeat=2))


def operation(op: str, *operands: Any, args: str = "ab") -> Args:
    """The instruction `r = op a b`, and the values of its arguments."""
    values = {var: lifted(operand) for var, operand in zip(args, operands, strict=False)}
    type = {"any": "int", "ptr": "ptr<int>"}.get(str(OPS[op].gives), OPS[op].gives)
    if op == "id" and isinstance(operands[0], bool | float):
        type = "bool" if isinstance(operands[0], bool) else "float"
    funcs = ["f"] if op == "call" else []
    return Instr(op, "r", type, list(args[: len(operands)]), funcs=funcs), values


def literal(value: Any, type: str) -> Args:
    return Instr("const", "r", type, value=value), {"r": UNSET, "z": VARYING}


def _operators(types: dict[str, list[Any]]) -> list[str]:
    ops = [name for name, op in OPS.items() if op.apply and op.takes and op.takes[0] in types]
    return [name for name in ops if OPS[name].gives != "char" and "bits" not in name]


def operations(pools: dict[str, list[Any]]) -> Callable[[Random], Args]:
    """Operations on values from these pools, with values for variables that they do not read."""

    def random(rng: Random) -> Args:
        op = rng.choice(_operators(pools) + ["add", "sub", "mul", "div"])
        instr, values = operation(op, *(rng.choice(pools[type]) for type in OPS[op].takes or ()))
        return instr, {var: rng.choice([*Extreme, Constant(0)]) for var in "rz"} | values

    return random


SMALL: dict[str, list[Any]] = {"int": [1, 2, 3, 12], "bool": [False, True]}
AWKWARD: dict[str, list[Any]] = {
    "int": [0, -1, 2, -7, 2**53 + 1, INT_MIN, INT_MAX],
    "float": [0.0, -0.0, 1.0, -2.5, 1e300],
}
UNKNOWN = {type: [*pool[:2], VARYING, VARYING] for type, pool in AWKWARD.items()}
_SPECIAL: dict[str, list[Any]] = {
    "int": [0, 1, -1],
    "bool": [False, True],
    "float": [0.0, -0.0, math.inf, math.nan],
}
# Pairs that are nearly equal, have equal hashes, or give a result that is out of range.
_CLOSE: dict[str, list[Any]] = {
    "int": [(INT_MIN, -1), (INT_MAX, INT_MAX - 1), (INT_MIN, INT_MAX), (-1, -2), (-7, 2)],
    "bool": [],
    "float": [(0.1 + 0.2, 0.3), (1e308, -1e308), (5e-324, 1.0), (-math.inf, 1.0), (-1.0, -0.0)],
}


def every_operation() -> Iterator[Args]:
    """Each opcode on each pair of special values, and on one variable twice."""
    for op in _operators(_SPECIAL):
        takes = OPS[op].takes or ()
        pool = [*_SPECIAL[takes[0]], *Extreme]
        yield from (operation(op, *each) for each in product(pool, repeat=len(takes)))
        yield from (operation(op, *[each] * len(takes), args="rr") for each in pool)
        for a, b in _CLOSE[takes[0]]:
            yield from (operation(op, *each) for each in permutations([a, b]))
            yield from (operation(op, *each) for each in permutations([a, VARYING]))
    yield from (operation("id", value) for pool in _SPECIAL.values() for value in pool)
    yield from (operation(op, UNSET) for op in ("load", "alloc"))
    yield from (operation("call", 1, 2, last, args="abc") for last in (0, UNSET))
    for type, value in ("any", 1), (None, 1), ("char", "0"), ("ptr<int>", UNSET):
        yield Instr("id", "r", type, ["a"]), {"a": lifted(value)}
    yield from (literal(1, "any"), (Instr("add", "r", "any", ["a", "a"]), {"a": Constant(1)}))
    yield from (operation("undef"), operation("get"), literal("0", "char"))
    yield from (operation("ptradd", *each) for each in product(Extreme, [0, *Extreme]))


def fewer_values(instr: Instr, values: Values) -> Iterator[Args]:
    for gone in sorted(values.keys() - instr.args):
        yield instr, {var: value for var, value in values.items() if var != gone}


# For each variable of the puzzle, at the end of `done`: its value, and where to look.
CONSTANTS: dict[Var, tuple[Value, str]] = {
    "a": (Constant(2), "What do the instructions that assign it compute?"),
    "b": (VARYING, "The analysis follows both edges of a branch, whatever its condition."),
    "c": (VARYING, "What does `body` compute once `b` has been round the loop?"),
    "i": (VARYING, "What do the two edges into `test` bring?"),
    "z": (Constant(0), "One argument can settle a product, whatever the other is."),
}
