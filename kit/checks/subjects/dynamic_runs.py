"""What dynamic and compiled code mean. The kit's interpreter runs both, and Python plays the
run-time library, which is quick and can say which box went wrong. Tests hold it to the real one.
"""

import operator
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from typing import Any

from kit.checks.exercise import Flaw
from kit.ir import (
    Block,
    Edge,
    Function,
    Instr,
    Label,
    Literal,
    OutOfSteps,
    Statement,
    Trap,
    Type,
    Var,
    run,
)
from kit.ir.ops import TYPE_NAMES, printed, wrap
from kit.support.boxes import ERROR
from kit.support.overloads import ANY, BOX, OVERLOADS, select

BUDGET = 1_000  # steps in which an input must finish; an output gets twenty times as many

_MEANINGS: dict[str, Callable[[Any, Any], Any]] = {
    "plus": operator.add, "minus": operator.sub, "times": operator.mul,
    "divide": operator.truediv, "quotient": operator.floordiv, "modulo": operator.mod,
    "less": operator.lt, "at_most": operator.le, "equal": operator.eq,
}  # fmt: skip
_ZEROS: dict[Type | None, Literal] = {"int": 0, "float": 0.0, "bool": False, ANY: 0}

# Each parameter takes a row, in turn, and each run takes a column.
_ARGUMENTS: dict[Type, list[list[Literal]]] = {
    "int": [[3, 0, -2], [2, 5, 0]],
    "float": [[2.5, 0.0, -1.5], [0.5, 4.0, 0.0]],
    "bool": [[True, False, True], [False, False, True]],
    ANY: [[3, 1.5, True], [2, 4, 0.5]],
}

_ARGUMENT = "the next argument"  # no code that verifies calls this
_select = cache(select)


def type_seen(value: object) -> Type:
    return ANY if value == ERROR else TYPE_NAMES[type(value)]


def evaluate(name: str, values: Sequence[Any]) -> tuple[Literal, bool]:
    """The result of a generic operation, and whether it succeeded."""
    overload = _select(name, tuple(map(type_seen, values)))
    if ANY in overload.takes or overload.can_fail and values[1] == 0:
        return _ZEROS[overload.gives], False
    result = _MEANINGS[name](*(map(float, values) if "float" in overload.takes else values))
    return wrap(result) if type(result) is int else result, True


@dataclass(eq=False)
class Box:
    value: Literal
    holder: Var  # the last variable to be given it
    count: int = 1


class _Fault(Exception):
    """Carries the Flaw that ends a run."""


def _open(value: Any, var: Var, reader: Statement) -> Any:
    if isinstance(value, Box) and not value.count:
        raise _Fault(Flaw("freed", f"`{reader}` uses a box that is already freed", (var,)))
    return value.value if isinstance(value, Box) else value


@dataclass
class Run:
    """One run. Of the checks that are not `safe`, number `fail`, from 0, is made to fail."""

    function: Function
    args: Sequence[Literal]
    fail: int | None = None
    safe: Collection[Var] = ()
    counted: bool = False  # whether boxes are held to their counts of references
    budget: int = 20 * BUDGET

    output: list[str] = field(default_factory=list)  # the last line is the value returned
    fault: Flaw | None = None
    checks: list[Var] = field(default_factory=list)
    assigned: list[tuple[Var, Any]] = field(default_factory=list)
    path: list[Label] = field(default_factory=list)
    calls: list[Instr] = field(default_factory=list)
    live: list[Box] = field(default_factory=list)
    boxes: int = 0
    peak: int = 0

    def __post_init__(self) -> None:
        # Boxes cannot be given to the interpreter as arguments, so the entry fetches each one.
        function, entry = self.function, self.function.blocks[self.function.entry]
        fetches = [Instr("call", var, funcs=[_ARGUMENT]) for var in function.params]
        blocks = function.blocks | {entry.label: replace(entry, body=fetches + entry.body)}
        main = Function("main", {}, ANY, blocks)
        try:
            run(main, budget=self.budget, write=self._write, foreign=self._call, watch=self._watch)
        except _Fault as fault:
            self.fault = fault.args[0]
        except OutOfSteps:
            self.fault = Flaw("endless", "the result runs on and on")
        except Trap as trap:
            self.fault = Flaw("fails", f"the result stops: {trap.cause}")

    @property
    def edges(self) -> list[Edge]:
        return list(pairwise(self.path))

    def _write(self, line: str) -> None:
        self.output.append(f"print {line[:-1]}")

    def _watch(
        self, function: Function, block: Block, each: Statement, env: dict[Var, Any]
    ) -> None:
        if each is block.terminator:
            self.path.append(block.label)
            self.assigned += [(s.dest, env[s.dest]) for s in block.statements if s.dest]
            for phi in block.phis:
                if isinstance(env[phi.dest], Box):
                    env[phi.dest].holder = phi.dest
            if each.op == "ret" and each.args:
                self._leave(each, env[each.args[0]])

    def _leave(self, end: Statement, result: Any) -> None:
        self.output.append(f"return {printed(_open(result, end.args[0], end))}")
        for box in self.live if self.counted else ():
            if extra := box.count - (box is result):
                message = f"the box in `{box.holder}` leaks: its count ends {extra} too high"
                raise _Fault(Flaw("leak", message, (box.holder, *self.edges)))

    def _call(self, instr: Instr, held: list[Any]) -> Any:
        name = instr.funcs[0]
        if name == _ARGUMENT:
            arg = dict(zip(self.function.params, self.args, strict=True))[instr.dest or ""]
            return self._box(arg, instr.dest or "") if self.function.type == BOX else arg
        values = [_open(value, var, instr) for value, var in zip(held, instr.args, strict=True)]
        base, *rest = name.split(".")
        self.calls.append(instr)
        if base == "print":
            return self._write(f"{printed(values[0])}\n")
        if rest[-1:] == ["ok"]:
            return self._check(instr, evaluate(base, values)[1])
        if name in ("error", "box.error"):
            result: Any = ERROR
        elif base in OVERLOADS:
            result = evaluate(base, values)[0]
        elif name in ("box.int", "box.float", "box.bool"):
            result = values[0]
        elif name in ("unbox.int", "unbox.float", "unbox.bool"):
            if type_seen(result := values[0]) != rest[0]:
                raise _Fault(Flaw("unbox", f"`{instr}` opens a box that holds {printed(result)}"))
        elif name == "int.to_float":
            result = float(values[0])
        elif name in ("retain", "release"):
            return self._count(held[0], 1 if name == "retain" else -1)
        else:
            raise _Fault(Flaw("foreign", f"`{instr}` is no overload, cast, retain or release"))
        return self._box(result, instr.dest or "") if instr.type == BOX else result

    def _check(self, instr: Instr, ok: bool) -> bool:
        if instr.dest in self.safe:
            return ok
        self.checks.append(instr.dest or "")
        return ok and len(self.checks) - 1 != self.fail

    def _box(self, value: Literal, holder: Var) -> Box:
        self.live.append(Box(value, holder))
        self.boxes += 1
        self.peak = max(self.peak, len(self.live))
        return self.live[-1]

    def _count(self, box: Box, change: int) -> None:
        box.count += change * self.counted
        if not box.count:
            self.live.remove(box)


def argument_lists(types: Sequence[Type]) -> list[tuple[Literal, ...]]:
    rows = [_ARGUMENTS[type][i % 2] for i, type in enumerate(types)]
    return [tuple(row[turn] for row in rows) for turn in range(3 if rows else 1)]


def runs(function: Function, types: Sequence[Type], safe: Collection[Var] = ()) -> list[Run]:
    """Runs on a few arguments, and runs in which each check fails, its first and second time.
    Many outputs are held to them, so they are kept."""
    key = repr((function, types, sorted(safe)))
    if key not in _KNOWN:
        if len(_KNOWN) > 500:
            _KNOWN.clear()
        _KNOWN[key] = list(_runs(function.copy(), types, safe))
    return _KNOWN[key]


_KNOWN: dict[str, list[Run]] = {}


def _runs(function: Function, types: Sequence[Type], safe: Collection[Var]) -> Iterator[Run]:
    tried: set[tuple[Var, int]] = set()
    for args in argument_lists(types):
        plain = Run(function, args, safe=safe, budget=BUDGET)
        yield plain
        if plain.fault:
            return
        for number, check in enumerate(plain.checks):
            moment = check, min(1, plain.checks[:number].count(check))
            if moment not in tried:
                tried.add(moment)
                yield Run(function, args, number, safe, budget=BUDGET)
