"""Bril programs of several functions as a subject: in any form, or in SSA."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, pairwise
from random import Random
from typing import Any

from kit import draw
from kit.checks import behaviour
from kit.checks.exercise import Chosen
from kit.checks.subjects import disguises, program_sketches, program_traps
from kit.checks.subjects.functions import FUNCTIONS, SSA_FUNCTIONS, Functions
from kit.checks.subjects.random_functions import SHAPES
from kit.checks.subjects.random_programs import random_program
from kit.checks.subjects.smaller_functions import smaller_functions
from kit.checks.subjects.subject import Family, Subject
from kit.ir import (
    Function,
    Graph,
    Instr,
    Names,
    Program,
    find_path,
    parse,
    reverse_postorder,
    variable_names,
)
from kit.ir.renaming import renamed


def calls(code: Function | Program) -> list[Instr]:
    functions = [code] if isinstance(code, Function) else code.functions.values()
    return [i for f in functions for block in f.blocks.values() for i in block.body if i.funcs]


def _copy(program: Program) -> Program:
    return Program.of(*(function.copy() for function in program.functions.values()))


def _throughout(disguise: Callable[..., Function], program: Program, rng: Random) -> Program:
    return Program.of(*(disguise(function, rng) for function in program.functions.values()))


def _reordered(program: Program, rng: Random) -> Program:
    """The functions in another order, with `@main` last."""
    start, rest = program.main, _others(program)
    rng.shuffle(rest)
    return Program.of(*rest, start) if start.name == "main" else Program.of(start, *rest)


def _without_main(program: Program, rng: Random) -> Program:
    """The start comes first, under another name."""
    new = {program.main.name: Names(program.functions).fresh("start")}
    return Program.of(*(renamed(f, {}, {}, new) for f in [program.main, *_others(program)]))


def _with_spare(program: Program, rng: Random) -> Program:
    """One more function, which nothing calls."""
    spare = rng.choice(list(program.functions.values())).copy()
    spare.name = Names([*program.functions, "main"]).fresh(spare.name)
    return Program.of(*program.functions.values(), spare)


def _widened(program: Program, rng: Random) -> Program:
    """Each function but the start takes three more parameters, before its own."""
    program = _copy(program)
    for function in program.functions.values():
        names = variable_names(function)
        filler = names.fresh("filler")
        function.blocks[function.entry].body.insert(0, Instr("const", filler, "int", value=7))
        for call in calls(function):
            call.args[:0] = [filler] * 3 * (call.funcs != [program.main.name])
        if function is not program.main:
            function.params = {names.fresh("idle"): "int" for _ in range(3)} | function.params
    return program


def _other_callee(program: Program, rng: Random) -> None:
    call = rng.choice(calls(program))
    wanted = [*program.functions[call.funcs[0]].params.values()]
    alike = [name for name, f in program.functions.items() if [*f.params.values()] == wanted]
    call.funcs = [rng.choice(alike)]


def _own_callee(program: Program, rng: Random) -> None:
    """One call goes to a copy of its callee."""
    call = rng.choice(calls(program))
    twin = program.functions[call.funcs[0]].copy()
    twin.name = call.funcs[0] = Names([*program.functions, "main"]).fresh(twin.name)
    program.functions[twin.name] = twin


def _one_call_more(program: Program, rng: Random) -> None:
    """A call again, in its own block, with its result dropped and perhaps its arguments mixed."""
    call = rng.choice(calls(program))
    bodies = (block.body for f in program.functions.values() for block in f.blocks.values())
    body, index = next((b, i) for b in bodies for i, each in enumerate(b) if each is call)
    args = rng.choice([list(call.args), rng.choices(call.args, k=len(call.args))])
    body.insert(rng.randint(index, len(body)), Instr("call", args=args, funcs=list(call.funcs)))


def _result_dropped(program: Program, rng: Random) -> None:
    """A call keeps no result. Its variable gets a constant instead."""
    bodies = (block.body for f in program.functions.values() for block in f.blocks.values())
    kept = [(b, i) for b in bodies for i, each in enumerate(b) if each.funcs and each.dest]
    for body, index in rng.sample(kept, min(1, len(kept))):
        body.insert(index + 1, _constant_for(body[index]))
        body[index].dest = body[index].type = None


def _constant_for(call: Instr) -> Instr:
    value = disguises.CONFUSABLE.get(call.type or "", [1])[-1]
    return Instr("const", call.dest, call.type, value=value)


_CHANGES = (_other_callee, _own_callee, _one_call_more, _result_dropped)


def _others(program: Program) -> list[Function]:
    return [function for function in program.functions.values() if function is not program.main]


def _graph(program: Program) -> Graph:
    return {name: [call.funcs[0] for call in calls(f)] for name, f in program.functions.items()}


def _reached(program: Program) -> list[str]:
    return reverse_postorder(_graph(program), program.main.name)


def _is_mutual(graph: Graph) -> bool:
    return any(a != b and find_path(graph, b, a) for a in graph for b in graph[a])


def _calls_in_a_loop(function: Function) -> bool:
    graph = function.graph()
    callers = (b for b in function.blocks.values() if any(instr.funcs for instr in b.body))
    return any(find_path(graph, to, block.label) for block in callers for to in block.successors)


def _some(test: Callable[[Function], object]) -> Callable[[Program], object]:
    return lambda program: any(map(test, program.functions.values()))


_FEATURES: dict[str, Callable[[Program], object]] = {
    "direct recursion": _some(lambda f: [f.name] in (call.funcs for call in calls(f))),
    "mutual recursion": lambda program: _is_mutual(_graph(program)),
    "a call of the start": lambda program: [program.main.name] in (c.funcs for c in calls(program)),
    "a start that is not first": lambda program: program.main.name != [*program.functions][0],
    "no `@main`": lambda program: program.main.name != "main",
    "a function that is never called": lambda p: len(_reached(p)) < len(p.functions),
    "a chain of 200 calls": lambda program: len(_reached(program)) >= 200,
    "no arguments": lambda program: any(not call.args for call in calls(program)),
    "four arguments": lambda program: any(len(call.args) > 3 for call in calls(program)),
    "one argument twice": lambda program: any(len({*c.args}) < len(c.args) for c in calls(program)),
    "parameters of every type": _some(lambda f: {*f.params.values()} >= {*disguises.CONFUSABLE}),
    "several returns": _some(lambda f: sum(each.op == "ret" for each in f.statements()) > 1),
    "a call in a loop": _some(_calls_in_a_loop),
    "one name that begins another": lambda program: any(
        b.startswith(a) for a, b in pairwise(sorted(program.functions))
    ),
}


class Programs(Subject[Program]):
    """A program with no phis, which finishes, reads nothing unassigned and has all that it calls.
    The generator's words are those of `Functions`, and "recursive"."""

    count = 4
    varied = 45
    functions: Functions = FUNCTIONS  # what each function is
    pieces = program_sketches.PIECES  # the words of its short form
    traps: Sequence[Chosen] = program_traps.TRAPS
    families: Sequence[Family] = (
        Family(program_traps.call_chain, 220),
        Family(program_traps.call_fan, 20),
    )
    disguises: Sequence[Callable[[Program, Random], Program]] = (
        _reordered,
        _without_main,
        _with_spare,
        _widened,
        partial(_throughout, disguises.shuffled),
        partial(_throughout, disguises.both_arms),
        partial(_throughout, disguises.detoured),
    )
    features = _FEATURES

    def normal(self, program: Program) -> Program:
        return Program.of(*map(self.functions.normal, program.functions.values()))

    def read(self, text: str) -> Program:
        """Bril text, or the short form of `program_sketches.py`."""
        text = text if "{" in text else program_sketches.expand(text, self.pieces)
        return self.normal(parse(text))

    def make(self, rng: Random, *words: str) -> Program:
        extra = (word for word in ("recursive", "division", "floats") if rng.random() < 0.4)
        words = words or (rng.choice(SHAPES), *extra)
        while self.unfit(program := self.normal(random_program(rng, words))):
            pass  # calls within loops took it past the budget
        return program

    def vary(self, specimen: Program, rng: Random) -> Program:
        program = _copy(specimen)
        if calls(program) and rng.random() < 0.5:
            rng.choice(_CHANGES)(program, rng)
            return program
        function = self.functions.vary(rng.choice(list(program.functions.values())), rng)
        program.functions[function.name] = function
        for name, callee in behaviour.with_library(function).functions.items():
            program.functions.setdefault(name, self.functions.normal(callee.copy()))
        return program

    def unfit(self, specimen: Program) -> str | None:
        return behaviour.unfit(specimen, ssa=self.functions is SSA_FUNCTIONS)

    def smaller(self, specimen: Program) -> Iterator[Program]:
        reached = set(_reached(specimen))
        yield Program.of(*(f for f in specimen.functions.values() if f.name in reached))
        for gone in _others(specimen):
            yield _without(specimen, gone.name)
        for function in specimen.functions.values():
            for smaller in smaller_functions(function):
                yield _replaced(specimen, function, smaller)

    def names(self, specimen: Program) -> list[list[str]]:
        """The functions but `@main`, then the labels, then the variables."""
        spaces = zip(*map(self.functions.names, specimen.functions.values()), strict=True)
        functions = [name for name in specimen.functions if name != "main"]
        return [functions, *(list(dict.fromkeys(chain(*space))) for space in spaces)]

    def rename(self, specimen: Program, new: Mapping[str, str]) -> Program:
        # The name `main` says where a run starts, so no function gains it or loses it.
        functions = {old: "main_" if name == "main" else name for old, name in new.items()}
        functions["main"] = "main"
        return Program.of(*(renamed(f, new, new, functions) for f in specimen.functions.values()))

    def in_order(self, specimen: Program) -> Program:
        order = dict.fromkeys([*_reached(specimen), *specimen.functions])
        return Program.of(*(self.functions.in_order(specimen.functions[name]) for name in order))

    def out_of_order(self, specimen: Program) -> Program:
        return Program.of(*map(self.functions.out_of_order, specimen.functions.values()))

    def draw(self, specimen: Program, **overlays: Any) -> Any:
        return draw.cfg(specimen, **overlays)


class SsaPrograms(Programs):
    """One whose functions are in SSA, with every block reachable."""

    functions = SSA_FUNCTIONS
    disguises = (*Programs.disguises, partial(_throughout, disguises.tangled))


def _without(program: Program, gone: str) -> Program:
    """A call of the function that goes becomes a constant, or nothing."""
    smaller = _copy(program)
    del smaller.functions[gone]
    for block in (b for function in smaller.functions.values() for b in function.blocks.values()):
        block.body = [each for each in block.body if each.dest or each.funcs != [gone]]
        block.body = [_constant_for(each) if each.funcs == [gone] else each for each in block.body]
    return smaller


def _replaced(program: Program, old: Function, new: Function) -> Program:
    """Calls lose the arguments for any parameters that the function has lost."""
    smaller = _copy(Program(program.functions | {old.name: new}))
    for call in calls(smaller):
        if call.funcs == [old.name]:
            pairs = zip(old.params, call.args, strict=True)
            call.args = [var for param, var in pairs if param in new.params]
    return smaller


PROGRAMS, SSA_PROGRAMS = Programs(), SsaPrograms()
