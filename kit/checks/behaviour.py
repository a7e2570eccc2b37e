"""The definition of a right pass: the verifier accepts its output, which behaves as its input."""

from collections.abc import Sequence
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from kit.checks.exercise import Flaw
from kit.ir import (
    Function,
    KitError,
    Literal,
    OutOfSteps,
    Program,
    Trap,
    VerifyError,
    parse,
    reverse_postorder,
    run,
    verify,
)
from kit.ir.errors import Undefined
from kit.ir.ops import printed

BUDGET = 2_000  # steps in which an input must finish; an output gets twenty times its input's
RUNS = 6

# Each parameter takes a row, in turn, and each run takes a column.
_ARGUMENTS: dict[str, list[list[Literal]]] = {
    "int": [[3, 0, 5, -2, 1, 2], [4, 2, -3, 0, 1, 7], [1, 6, 0, 3, -1, 2]],
    "bool": [[bit == "1" for bit in row] for row in ("101010", "110001", "000111")],
    "float": [[1.5, 0.0, -0.0, -2.0, 0.25, 3.0], [2.0, -1.0, 0.0, 0.5, -0.0, 3.0]],
    "char": [list("abzA0 ")],
    "any": [[3, True, 1.5, 0, False, -2]],
}


class Behaviour(NamedTuple):
    """What one run did. `trap` is None if it ended well."""

    output: str
    trap: Trap | None
    steps: int
    value: object = None


Runs = list[tuple[tuple[Literal, ...], Behaviour]]

_KNOWN: dict[str, Runs] = {}


@cache
def _library() -> Program:
    return parse("""
        @show(v: int): int { print v; w: int = add v v; ret w; }
        @last(a: int, b: int, c: int, v: int): int { print a b c v; w: int = add v v; ret w; }
        @note(v: int) { print v; }
        @seven: int { v: int = const 7; ret v; }
        @bump(p: ptr<int>) {
          old: int = load p; one: int = const 1; new: int = add old one; store p new;
        }
        @peek(p: ptr<int>): int { v: int = load p; ret v; }
        @trade(p: ptr<int>, v: int): int { old: int = load p; store p v; ret old; }
        @same(p: ptr<int>): ptr<int> { ret p; }
        @fetch(box: ptr<ptr<int>>): ptr<int> { p: ptr<int> = load box; ret p; }
        @stash(box: ptr<ptr<int>>, p: ptr<int>) { store box p; }
        @bury(top: ptr<ptr<ptr<int>>>, p: ptr<int>) { box: ptr<ptr<int>> = load top; store box p; }
        @stash_in(p: ptr<int>, k: int, box: ptr<ptr<int>>) { store box p; }
        @stash_amid(j: int, box: ptr<ptr<int>>, k: int, p: ptr<int>) { store box p; }
        @is_small(p: ptr<int>): bool { v: int = load p; t: bool = lt v v; ret t; }
        @as_float(p: ptr<int>): float { v: int = load p; x: float = bits2float v; ret x; }
        @as_char(p: ptr<int>): char { v: int = load p; k: char = const 'k'; ret k; }
        @blur(p: ptr<int>): ptr<any> { ret p; }
        @poke(a: int, b: int, v: int, p: ptr<int>) { store p v; }
        @both(p: ptr<int>, q: ptr<int>) { v: int = load p; w: int = add v v; store q w; }
        @reach(box: ptr<ptr<int>>) { p: ptr<int> = load box; v: int = const 9; store p v; }
    """)


def with_library(code: Function | Program) -> Program:
    """A program that starts at this function, with whichever of the library's it calls."""
    if isinstance(code, Program):
        return code
    called = {name for block in code.blocks.values() for each in block.body for name in each.funcs}
    library = _library().functions
    return Program.of(code, *(library[name] for name in library if name in called - {code.name}))


def function(source: str) -> Function:
    """The first function of some Bril text: the short way to write a chosen case."""
    return next(iter(parse(source).functions.values()))


def argument_lists(code: Function | Program) -> list[tuple[Literal, ...]]:
    """The arguments that the judges run this code on. They depend only on its signature."""
    rows = []
    types = list(with_library(code).main.params.values())
    for i, type in enumerate(types):
        if type not in _ARGUMENTS:
            raise KitError(f"a parameter of type {type} cannot be given an argument")
        rows.append(_ARGUMENTS[type][types[:i].count(type) % len(_ARGUMENTS[type])])
    return list(dict.fromkeys(tuple(row[run] for row in rows) for run in range(RUNS)))


def observe(code: Function | Program, args: Sequence[Literal], budget: int = BUDGET) -> Behaviour:
    """Run the code, and report a trap instead of raising it."""
    try:
        result = run(with_library(code), args, budget=budget)
    except Trap as trap:
        return Behaviour(trap.output, trap.with_traceback(None), trap.steps)
    return Behaviour(result.output, None, result.steps, result.value)


def behaviours(code: Function | Program) -> Runs:
    """What an input does on each list of arguments. Many outputs are held to it, so it is kept."""
    text = str(code)
    if text not in _KNOWN:
        if len(_KNOWN) > 1_000:
            _KNOWN.clear()
        _KNOWN[text] = [(args, observe(code, args)) for args in _telling_arguments(code)]
    return _KNOWN[text]


def _telling_arguments(code: Function | Program) -> list[tuple[Literal, ...]]:
    """The lists of arguments, less those that differ only in parameters that nothing reads."""
    main = with_library(code).main
    read = {var for each in main.statements() for var in each.args}
    found: dict[str, tuple[Literal, ...]] = {}
    for args in argument_lists(code):
        pairs = zip(main.params, args, strict=True)
        found.setdefault(repr([value for var, value in pairs if var in read]), args)
    return list(found.values())


def malformed(code: Function | Program, ssa: bool = False, reachable: bool = False) -> str | None:
    """What makes this code unfit without even running it, if anything."""
    try:
        verify(with_library(code), ssa=ssa)
        for each in with_library(code).functions.values() if ssa or reachable else []:
            if len(reverse_postorder(each.graph(), each.entry)) < len(each.blocks):
                return "it has a block that the entry does not reach"
    except KitError as error:
        return str(error)
    return None


def unfit(code: Function | Program, ssa: bool = False, reachable: bool = False) -> str | None:
    """Why no pass is obliged to handle this code, or None if it is a fair input."""
    if cause := malformed(code, ssa, reachable):
        return cause
    try:
        for args, did in behaviours(code):
            if isinstance(did.trap, Undefined | OutOfSteps):
                return with_arguments(code, args).replace("With", "with", 1) + did.trap.cause
    except KitError as error:
        return str(error)
    return None


def first_trap(code: Function, *kinds: type[Trap]) -> str | None:
    """The cause of a run's failure of one of these kinds. A `get` with no `set` does not count."""
    causes = (did.trap.cause for _, did in behaviours(code) if isinstance(did.trap, kinds))
    return next((cause for cause in causes if not cause.startswith("`get`")), None)


def judge_pass(
    before: Function | Program, after: Function | Program, ssa: bool = False
) -> Flaw | None:
    """The first way in which `after` is not a right translation of `before`."""
    return (
        judge_signature(before, after) or judge_form(after, ssa) or judge_behaviour(before, after)
    )


def judge_signature(before: Function | Program, after: Function | Program) -> Flaw | None:
    """Parameters may change their names, and nothing else may change."""
    old, new = with_library(before).main, with_library(after).main
    if (old.name, [*old.params.values()], old.type) != (new.name, [*new.params.values()], new.type):
        return Flaw("signature", f"The signature {old.signature()} became {new.signature()}.")
    return None


def read_function(source: str) -> Function:
    """The one function that a student wrote, for a *break* exercise."""
    functions = list(parse(source).functions.values())
    if len(functions) != 1:
        raise KitError("The program must be exactly one function")
    return functions[0]


def judge_form(code: Function | Program, ssa: bool = False) -> Flaw | None:
    """What the verifier holds against this code. The flaw's rule is the verifier's."""
    try:
        verify(with_library(code), ssa=ssa)
    except VerifyError as error:
        message = f"The result is not valid{' SSA' * ssa}: at {error.place}, {error.cause}."
        return Flaw(error.rule, message, tuple(filter(None, (error.block, error.variable))))
    return None


def judge_behaviour(before: Function | Program, after: Function | Program) -> Flaw | None:
    """The first run on which the two differ."""
    for args, expected in behaviours(before):
        got = observe(after, args, 20 * expected.steps + 200)
        if flaw := difference(expected, got, with_arguments(before, args)):
            return flaw
    return None


def difference(expected: Behaviour, got: Behaviour, given: str = "") -> Flaw | None:
    """How two runs differ, under the rule "endless", "fails", "output", "no-failure" or "value"."""

    def flaw(rule: str, text: str) -> Flaw:
        return Flaw(rule, f"{given}{text}." if given else f"{text[0].upper()}{text[1:]}.")

    if isinstance(got.trap, OutOfSteps):
        return flaw("endless", f"the input ends in {expected.steps} steps, but the result runs on")
    stopped_early = expected.output.startswith(got.output) and expected.output != got.output
    if got.trap and (stopped_early or got.output == expected.output and not expected.trap):
        return flaw("fails", f"the result fails at a point that the input gets past: {got.trap}")
    if expected.trap and not got.trap and got.output.startswith(expected.output):
        return flaw("no-failure", f"the input fails ({expected.trap.cause}); the result does not")
    lines = zip_longest(expected.output.split("\n")[:-1], got.output.split("\n")[:-1])
    for number, pair in enumerate(lines, 1):
        if pair[0] != pair[1]:
            wanted, came = ("nothing" if line is None else f"`{line}`" for line in pair)
            return flaw("output", f"line {number} of the output should be {wanted}, but is {came}")
    wanted, came = printed(expected.value), printed(got.value)
    if wanted != came:
        return flaw("value", f"the value returned should be `{wanted}`, but is `{came}`")
    return None


def with_arguments(code: Function | Program, args: Sequence[Literal]) -> str:
    """The words that introduce a run in a message."""
    pairs = zip(with_library(code).main.params, args, strict=True)
    settings = ", ".join(f"{name} = {str(value).lower()}" for name, value in pairs)
    return f"With {settings}, " if settings else ""
