"""The analyses that a student's solver is handed. They go to it by name, so they live here.

The second tracks which remainders an int can leave when divided by 4, with false and true as 0
and 1. Its lattice is taller than that of constants, and has neither UNSET nor VARYING.

The third counts the high bits that an int is sure not to need. Its lattice is taller still, and
a value rises as the number falls.

The fourth collects the variables that have gone into a value, with None for "any of them". Every
argument of every opcode counts, and a branch has one way open even at the bottom.

The fifth bounds the size of an int. A counter climbs its lattice one step on each trip.

The sixth is the second turned round: the remainders that are ruled out. Higher sets are smaller.
"""

from collections.abc import Callable
from functools import reduce
from itertools import product
from typing import Any, NamedTuple

from kit.ir import Function, Instr, Label, Var, compute
from kit.passes.dataflow import join
from kit.support.lattice import UNSET, VARYING, Constant, Lattice, Use, Value

Remainders = frozenset[int]
Origins = frozenset[Var] | None

ANY_REMAINDER = frozenset(range(4))
LARGE = 700  # stands for any size
WIDTH = 64  # more bits than any value can spare


class Problem(NamedTuple):
    """The arguments of `propagate`."""

    function: Function
    uses: dict[Var, list[Use]]
    start: dict[Var, Any]
    lattice: Lattice
    transfer: Callable[[Instr, dict[Var, Any]], Any]
    live_successors: Callable[[Instr, dict[Var, Any]], list[Label]]


class Linked(Problem):
    """Arguments reach an answer as copies. These keep each use's statement the function's own."""

    def __new__(cls, function: Function, uses: dict[Var, list[Use]], *rest: Any) -> "Linked":
        own = {(k, str(s)): s for k, block in function.blocks.items() for s in block.statements}
        linked = {
            var: [Use(label, own[label, str(each)], pred) for label, each, pred in found]
            for var, found in uses.items()
        }
        return super().__new__(cls, function, linked, *rest)


def constant_successors(terminator: Instr, values: dict[Var, Value]) -> list[Label]:
    known = values[terminator.args[0]] if terminator.op == "br" else VARYING
    ways = zip(terminator.labels, (True, False), strict=False)
    return [label for label, way in ways if known in (VARYING, Constant(way))]


def union(a: frozenset[Any] | None, b: frozenset[Any] | None) -> frozenset[Any] | None:
    return None if a is None or b is None else a | b


def remainders(instr: Instr, values: dict[Var, Remainders]) -> Remainders:
    args = [values[var] for var in instr.args]
    if isinstance(instr.value, int):
        return frozenset({instr.value % 4})
    if instr.op == "id":
        return args[0]
    if instr.op in ("add", "sub", "mul"):
        results = [compute(instr.op, pair) for pair in product(*args)]
        return frozenset(result % 4 for result in results if isinstance(result, int))
    if instr.op == "eq":
        return frozenset(bit for a, b in product(*args) for bit in (0, int(a == b)))
    return ANY_REMAINDER


def remainder_successors(terminator: Instr, values: dict[Var, Remainders]) -> list[Label]:
    known = values[terminator.args[0]] if terminator.op == "br" else ANY_REMAINDER
    return [label for label, way in zip(terminator.labels, (1, 0), strict=False) if way in known]


def fewer(a: int, b: int) -> int:
    return min(a, b)


def spare_bits(instr: Instr, values: dict[Var, int]) -> int:
    if isinstance(instr.value, int):
        return max(0, WIDTH - 1 - instr.value.bit_length())
    if instr.op not in ("id", "add", "sub"):
        return 0
    least = min(values[var] for var in instr.args)
    return least if least in (0, WIDTH) else least - 1  # even for a copy: only `transfer` knows


def spare_bit_successors(terminator: Instr, values: dict[Var, int]) -> list[Label]:
    waiting = terminator.op == "br" and values[terminator.args[0]] == WIDTH
    return [] if waiting else list(terminator.labels)


def origins(instr: Instr, values: dict[Var, Origins]) -> Origins:
    if not instr.dest or not isinstance(instr, Instr):
        raise ValueError(f"`transfer` is only for an instruction with a result, not for `{instr}`")
    own: Origins = frozenset({instr.dest})
    return reduce(union, [values[var] for var in instr.args], own)


def origin_successors(terminator: Instr, values: dict[Var, Origins]) -> list[Label]:
    waiting = terminator.op == "br" and values[terminator.args[0]] == frozenset()
    return terminator.labels[1:] if waiting else list(terminator.labels)


def larger(a: int, b: int) -> int:
    return max(a, b)


def bound(instr: Instr, values: dict[Var, int]) -> int:
    if isinstance(instr.value, int):
        return min(LARGE, abs(instr.value))
    return min(LARGE, sum(values[var] for var in instr.args)) if instr.op == "add" else LARGE


def all_successors(terminator: Instr, values: dict[Var, Any]) -> list[Label]:
    return list(terminator.labels)


def common(a: Remainders, b: Remainders) -> Remainders:
    return a & b


def ruled_out(instr: Instr, values: dict[Var, Remainders]) -> Remainders:
    possible = {var: ANY_REMAINDER - values[var] for var in instr.args}
    return ANY_REMAINDER - remainders(instr, possible)


RULED_OUT = Lattice(ANY_REMAINDER, common)
BOUNDS = Lattice(0, larger)
CONSTANTS = Lattice(UNSET, join)
SETS = Lattice(frozenset(), union)
SPARE_BITS = Lattice(WIDTH, fewer)
