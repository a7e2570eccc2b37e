"""Chapter 11's dynamic code as a subject.

A specimen's parameters are declared with the types of its arguments. `erased` takes those away.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from kit.checks import behaviour
from kit.checks.exercise import Chosen
from kit.checks.subjects import disguises, dynamic_traps, variations
from kit.checks.subjects.dynamic_runs import runs
from kit.checks.subjects.dynamic_traps import belt, sums
from kit.checks.subjects.function_mistakes import both_arms
from kit.checks.subjects.functions import SSA_FUNCTIONS, Functions, phis
from kit.checks.subjects.random_dynamic import KINDS, SHAPES, random_source, random_web
from kit.checks.subjects.smaller_functions import smaller_functions
from kit.checks.subjects.subject import Family
from kit.frontend.dynamic import dynamic
from kit.ir import (
    Function,
    Instr,
    KitError,
    Label,
    Phi,
    Statement,
    Var,
    jump,
    predecessors,
    remove_unreachable,
    reverse_postorder,
    variable_names,
    verify,
)
from kit.support.overloads import ANY, OVERLOADS, is_check, select

_BINARY = [name for name in OVERLOADS if name not in ("print", "error")]


def erased(specimen: Function) -> Function:
    return replace(specimen, params=dict.fromkeys(specimen.params, ANY))


def not_dynamic(function: Function) -> str | None:
    """Why this is not dynamic code in SSA, or None if it is."""
    try:
        verify(function, ssa=True)
        for each in function.statements():
            if isinstance(each, Instr) and each.op == "call":
                overload = select(each.funcs[0], [ANY] * len(each.args))
                if bool(each.dest) != bool(overload.gives):
                    return f"`{each}` has the wrong number of results"
    except KitError as error:
        return str(error)
    definitions = {each.dest: each for each in function.statements()}
    for each in function.statements():
        if each.op not in ("const", "call", "phi", "jmp", "br", "ret"):
            return f"`{each}` is not a constant, a call, a phi or a terminator"
        sources = [definitions[var] for var in each.args if var in definitions]
        if each.op == "br" and not (sources and _is_condition(sources[0])):
            return f"`{each}` reads neither a check nor a comparison"
        if each.op != "br" and any(map(is_check, sources)):
            return f"`{each}` reads a check"
    reachable = set(reverse_postorder(function.graph(), function.entry))
    for label in function.blocks:
        if label not in reachable:
            return f"the entry does not reach .{label}"
    return None


def _is_condition(statement: Statement) -> bool:
    if isinstance(statement, Phi) or not statement.funcs:
        return False
    return is_check(statement) or statement.funcs[0] in ("less", "at_most", "equal")


def _values(function: Function) -> dict[Label, list[Var]]:
    """What may be read at the end of each block: all but checks, on every path to there."""
    graph, entry = function.graph(), function.entry
    found = {label: list(function.params) for label in graph}
    for home, block in function.blocks.items():
        made = [each.dest for each in block.statements if each.dest and not is_check(each)]
        spared = set(reverse_postorder(graph | {home: []}, entry)) - {home}
        for label in graph:
            found[label] += [] if label in spared else made
    return found


def _retyped(function: Function, rng: Random) -> Function:
    return replace(function.copy(), params={var: rng.choice(KINDS) for var in function.params})


def _both_arms(function: Function, rng: Random) -> Function:
    """Some jumps become branches with both arms to the one block."""
    function, names, values = function.copy(), variable_names(function), _values(function)
    for label, block in function.blocks.items():
        if block.terminator.op == "jmp" and values[label] and rng.random() < 0.6:
            flag, name = names.fresh("either"), rng.choice(["less", "plus.ok"])
            block.body.append(
                Instr("call", flag, None, rng.choices(values[label], k=2), [], [name])
            )
            block.terminator = Instr("br", args=[flag], labels=block.terminator.labels * 2)
    return function


def _loosened(function: Function, rng: Random) -> Function:
    """Checks come before their operations, and there are more of both that nothing reads."""
    function, names, values = function.copy(), variable_names(function), _values(function)
    for label, block in function.blocks.items():
        last = block.body[-2:]
        if len(last) == 2 and is_check(last[1]) and last[0].dest not in last[1].args:
            block.body[-2:] = last[::-1]
        for _ in range(rng.randint(0, 2) if values[label] and rng.random() < 0.5 else 0):
            name, args = (
                rng.choice(_BINARY) + rng.choice(["", ".ok"]),
                rng.choices(values[label], k=2),
            )
            block.body.append(Instr("call", names.fresh("idle"), None, args, funcs=[name]))
    return function


def _tangled(function: Function, rng: Random) -> Function:
    """More phis, which read one another and share inputs. Some are printed, and some unread."""
    function, names = function.copy(), variable_names(function)
    added = []
    for label, preds in list(predecessors(function.graph()).items())[1:] if function.params else ():
        block = function.blocks[label]
        for _ in range(rng.randint(1, 3) if len(preds) > 1 else rng.random() < 0.3):
            block.phis.append(phi := Phi(names.fresh("w"), None))
            added.append((phi, preds))
            if rng.random() < 0.6:
                block.body.insert(0, Instr("call", args=[phi.dest], funcs=["print"]))
    values = _values(function)
    for phi, preds in added:
        usual = rng.choice(list(function.params))
        phi.inputs = {p: usual if rng.random() < 0.4 else rng.choice(values[p]) for p in preds}
    return function


def _other_operation(function: Function, rng: Random) -> None:
    calls = [each for block in function.blocks.values() for each in block.body if each.args[1:]]
    for call in rng.sample(calls, min(1, len(calls))):
        call.funcs = [rng.choice(_BINARY) + ".ok" * is_check(call)]


def _typed_alike(specimen: Function) -> Function:
    """A copy for the tools that let a variable stand in for another of the same type."""
    alike = erased(specimen).copy()
    for each in alike.statements():
        each.type = "bool" if is_check(each) else each.dest and ANY
    return alike


def _untyped(function: Function, specimen: Function) -> Function:
    function.params = {var: specimen.params[var] for var in function.params}
    for each in function.statements():
        each.type = None
    return function


def _unread(function: Function) -> list[Statement]:
    read = {var for each in function.statements() for var in each.args}
    return [each for each in function.statements() if each.dest and each.dest not in read]


_SHARED = (
    *("a loop", "a self-loop", "an irreducible loop", "three predecessors", "a depth of 200"),
    *("a layout against the flow", "one name that begins another", "values that Python confuses"),
    *("a phi with three inputs", "a phi with one input", "a phi that reads its neighbour"),
    *("both arms to a block with phis", "the same twice in a row"),
)


class DynamicCode(Functions):
    """A dynamic function that returns, whichever check fails. The generator's word is a shape."""

    count = 7
    varied = 15
    changes = (
        *(_other_operation, variations.other_operand, variations.other_input),
        *(variations.turned_round, variations.moved, variations.one_less, variations.cut_in_two),
    )
    traps: Sequence[Chosen] = dynamic_traps.TRAPS
    families: Sequence[Family] = (
        Family(sums, 220),
        Family(partial(sums, checked=True), 12),
        Family(partial(sums, checked=True, first="b"), 8),
        Family(partial(belt, last="b"), 40),
        Family(partial(belt, last="a"), 40),
    )
    disguises: Sequence[Callable[[Function, Random], Function]] = (
        *(disguises.shuffled, disguises.detoured),
        *(_retyped, _both_arms, _loosened, _tangled, _tangled),
    )
    features = {name: SSA_FUNCTIONS.features[name] for name in _SHARED} | {
        "an unread check": lambda code: any(map(is_check, _unread(code))),
        "an unread phi": lambda code: any(each.op == "phi" for each in _unread(code)),
        "a phi that reads itself": lambda code: any(phi.dest in phi.args for phi in phis(code)),
        "no parameters": lambda code: not code.params,
    }
    mistakes = (both_arms,)

    def read(self, text: str) -> Function:
        """Bril text, or Python's with a type on each parameter."""
        if text.startswith("@"):
            return behaviour.function(text)
        declared = re.compile(r"(\w+): (int|float|bool|any)(?=[,)])")
        return replace(dynamic(declared.sub(r"\1", text)), params=dict(declared.findall(text)))

    def make(self, rng: Random, *words: str) -> Function:
        if not words and rng.random() < 0.5:
            return self.read(random_web(rng))
        shape = words[0] if words else rng.choice(SHAPES[1:])
        return _retyped(dynamic(random_source(rng, shape, rng.randint(2, 4))), rng)

    def vary(self, specimen: Function, rng: Random) -> Function:
        return _untyped(super().vary(_typed_alike(specimen), rng), specimen)

    def unfit(self, specimen: Function) -> str | None:
        if cause := not_dynamic(erased(specimen)):
            return cause
        faults = (run.fault for run in runs(specimen, list(specimen.params.values())))
        return next((fault.message for fault in faults if fault), None)

    def smaller(self, specimen: Function) -> Iterator[Function]:
        """The usual smaller functions, after those that lose every check or return early."""
        unchecked = specimen.copy()
        for block in unchecked.blocks.values():
            if block.body and is_check(block.body[-1]) and block.terminator.op == "br":
                block.body.pop()
                block.terminator = jump(block.terminator.labels[0])
        remove_unreachable(unchecked)
        yield unchecked
        for label, block in specimen.blocks.items():
            results = [each.dest for each in block.statements if each.dest][:2]
            for var in [*list(specimen.params)[:1], *results]:
                smaller = specimen.copy()
                smaller.blocks[label].terminator = Instr("ret", args=[var])
                remove_unreachable(smaller)
                yield smaller
        for smaller in smaller_functions(_typed_alike(specimen)):
            if smaller.params.keys() <= specimen.params.keys():
                yield _untyped(smaller, specimen)


DYNAMIC_CODE = DynamicCode()
