"""Chapter 8's stack code as a subject."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from random import Random
from typing import Any

from kit.checks.behaviour import BUDGET, Behaviour, Runs, argument_lists, function
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects import shapes, stack_traps
from kit.checks.subjects.random_stack_code import SHAPES, damaged_code, random_code, spliced
from kit.checks.subjects.subject import Family, Subject, portions
from kit.draw.stack import stack_cfg
from kit.ir import Function, Graph, Label, Names, Program, Trap, predecessors, reverse_postorder
from kit.support.stack import Operation, StackCode, parse_stack, run_stack

_PARAMS = ("n: int", "m: int", "flag: bool", "other: bool", "k: char")
_LOCALS = ("x: int", "c: char", "p: bool")

# The functions that cases may call: each header, with its body in stack code and in Bril.
_LIBRARY = {
    "@gap(a: int, b: int): int": (
        "load a; dup; print; load b; sub; ret;",
        "print a; d: int = sub a b; ret d;",
    ),
    "@pick(a: int, b: char, c: bool, d: int): char": (
        "load a; print; load d; print; load b; ret;",
        "print a; print d; ret b;",
    ),
    "@flip(c: bool): bool": ("load c; not; ret;", "v: bool = not c; ret v;"),
    "@note(a: int)": ("load a; print;", "print a;"),
    "@seven(): int": ("push 7; dup; print; ret;", "v: int = const 7; print v; ret v;"),
}


@cache
def _library() -> tuple[list[StackCode], list[Function]]:
    return (
        [parse_stack(f"{header} {{ {bodies[0]} }}") for header, bodies in _LIBRARY.items()],
        [function(f"{header} {{ {bodies[1]} }}") for header, bodies in _LIBRARY.items()],
    )


def with_callees(translation: Function) -> Program:
    """A translation of stack code, with whichever of the library's functions it calls."""
    called = {name for b in translation.blocks.values() for each in b.body for name in each.funcs}
    return Program.of(translation, *(each for each in _library()[1] if each.name in called))


def stack_runs(code: StackCode) -> Runs:
    """What the code does on each list of arguments."""
    runs = []
    for args in argument_lists(Function(code.name, code.params)):
        try:
            result = run_stack(code, args, callees=_library()[0], budget=BUDGET)
            runs.append((args, Behaviour(result.output, None, result.steps, result.value)))
        except Trap as trap:
            runs.append((args, Behaviour(trap.output, trap, trap.steps)))
    return runs


def operations(code: StackCode) -> list[Operation]:
    return [operation for ops in code.blocks.values() for operation in ops]


def shuffled(code: StackCode, rng: Random) -> StackCode:
    """The blocks in another order."""
    entry, *rest = code.blocks
    rest = rest[::-1] if rng.random() < 0.5 else rng.sample(rest, len(rest))
    return replace(code, blocks={label: code.blocks[label] for label in [entry, *rest]})


def both_arms(code: StackCode, rng: Random) -> StackCode:
    """Some jumps become branches with both arms to the one block."""
    for label, (*body, last) in code.blocks.items():
        if last.op == "jmp" and rng.random() < 0.6:
            flag = Operation("push", (), "bool", value=rng.random() < 0.5)
            branch = Operation("br", ("bool",), labels=last.labels * 2)
            code = spliced(code, label, len(body), len(body) + 1, [flag, branch])
    return code


def cut_up(code: StackCode, rng: Random) -> StackCode:
    """Some blocks are cut in two, so that more values cross an edge."""
    blocks, labels = dict(code.blocks), Names(code.blocks)
    for label in rng.sample(list(blocks), min(3, len(blocks))):
        rest, cut = labels.fresh("rest"), rng.randrange(len(ops := blocks[label]))
        blocks[label], blocks[rest] = [*ops[:cut], Operation("jmp", labels=(rest,))], ops[cut:]
    return replace(code, blocks=blocks)


def buried(code: StackCode, rng: Random) -> StackCode:
    """Values of every type lie under all the others, from start to finish."""
    values: list[Any] = [("int", 1), ("bool", True), ("char", "1")]
    pushes = [Operation("push", (), type, value=value) for type, value in rng.sample(values, 3)]
    return spliced(code, code.entry, 0, 0, pushes)


def noted(code: StackCode, rng: Random) -> StackCode:
    """Each block stores to a local that nothing loads."""
    spare = Names([*code.params, *code.locals]).fresh("spare")
    store = [Operation("push", (), "int", value=77), Operation("store", ("int",), name=spare)]
    blocks = {}
    for label, ops in code.blocks.items():
        at = rng.randrange(len(ops))
        blocks[label] = [*ops[:at], *store, *ops[at:]]
    return replace(code, locals=code.locals | {spare: "int"}, blocks=blocks)


@cache
def _piece(text: str) -> StackCode:
    return STACK_CODE.read(text)


def varied(code: StackCode, rng: Random) -> StackCode:
    """The code with a few more operations, with one more edge, or with a branch turned round."""
    label = rng.choice(list(code.blocks))
    ops, kind = code.blocks[label], rng.choice(["move", "move", "move", "edge", "turn"])
    if kind == "turn" and ops[-1].op == "br":
        turned = replace(ops[-1], labels=ops[-1].labels[::-1])
        return spliced(code, label, len(ops) - 1, len(ops), [turned])
    piece = _piece(stack_traps.COUNT if kind == "edge" else rng.choice(stack_traps.MOVES))
    code = replace(code, params=code.params | piece.params, locals=code.locals | piece.locals)
    at, new = rng.randrange(len(ops)), operations(piece)[:-1]
    if kind != "edge":
        return spliced(code, label, at, at, new)
    rest = Names(code.blocks).fresh("rest")
    code.blocks = code.blocks | {rest: ops[at:]}
    branch = Operation("br", ("bool",), labels=(rng.choice(list(code.blocks)[1:]), rest))
    return spliced(code, label, at, len(ops), [*new, branch])


def on_shape(shape: Callable[[int], Graph], size: int) -> StackCode:
    """Two chars go through every block, and one in the middle adds to one. No loop goes round."""
    graph = shape(size)
    place, lines = {label: index for index, label in enumerate(graph)}, {}
    for label, targets in graph.items():
        body = "push 1; add;" if place[label] == len(graph) // 2 else "swap;"
        flag = "push true" if targets and place[targets[-1]] <= place[label] else "load flag"
        ending = ["print; print; ret", "jmp", f"{flag}; br"][len(targets)]
        lines[label] = f".{label}: {body} {ending} {' '.join(f'.{each}' for each in targets)};"
    return STACK_CODE.read(f"push 'a'; push 'b'; jmp .n0; {' '.join(reversed(lines.values()))}")


def staircase(size: int) -> StackCode:
    """A loop over a stack of chars with an int at the bottom. Each arm copies one slot to the
    next, so a trip widens only one more."""
    arms = (
        f"load flag; br .arm{i} .test{i}; .arm{i}: {'pop; ' * (size - i)} dup;"
        + "push 'b';" * (size - i - 1)
        + f"jmp .head; .test{i}:"
        for i in range(size)
    )
    start = "push 1;" + "push 'a';" * size
    head = ".head: load x; push 1; add; dup; store x; push 3; lt; br .body .done; .body:"
    return STACK_CODE.read(f"{start} {head} {' '.join(arms)} jmp .head; .done: print; print;")


def tower(size: int) -> StackCode:
    """A tall stack crosses a join, and is then added up. Its top slot widens."""
    pushes, adds = "push 1; dup; push 'a';" * size, "add;" * (3 * size - 1)
    return STACK_CODE.read(f"{pushes} push true; br .a .j; .a: push 1; add; .j: {adds} print;")


def smaller_codes(code: StackCode) -> Iterator[StackCode]:
    """Variants with fewer edges, blocks, operations or variables. Many misuse the stack."""
    for part in portions(list(code.blocks)[1:]):
        smaller = code
        for label in part:
            smaller = _absorbed(smaller, label, list(code.blocks))
        yield smaller.pruned()
    for label, ops in code.blocks.items():
        endings = [Operation("jmp", labels=(target,)) for target in code.graph()[label]]
        for ending in [Operation("ret", (code.type,) if code.type else ()), *endings]:
            for cut in range(1, min(len(ops), 4) + 1):  # a branch goes with its condition
                yield spliced(code, label, len(ops) - cut, len(ops), [ending]).pruned()
    for label, preds in list(predecessors(code.graph()).items())[1:]:
        yield _absorbed(code, label, preds).pruned()
    for label, ops in code.blocks.items():
        for width in 8, 4, 3, 2, 1:
            for start in range(len(ops) - width):
                yield spliced(code, label, start, start + width, [])
    # A value that crosses an edge can go only together with what consumes it.
    spots = [(label, i) for label, ops in code.blocks.items() for i in range(len(ops) - 1)]
    for first, (a, i) in enumerate(spots if len(spots) <= 20 else []):
        for b, j in spots[first + 1 :]:
            yield spliced(spliced(code, b, j, j + 1, []), a, i, i + 1, [])
    used = {operation.name for ops in code.blocks.values() for operation in ops}
    params = {name: type for name, type in code.params.items() if name in used}
    yield replace(code, locals={name: type for name, type in code.locals.items() if name in used})
    yield replace(code, params=params)


def _absorbed(code: StackCode, label: Label, preds: list[Label]) -> StackCode:
    """The code with each `jmp` to a block replaced by the block itself."""
    for pred in preds:
        end = len(code.blocks[pred])
        if code.blocks[pred][-1].labels == (label,) and pred != label:
            code = spliced(code, pred, end - 1, end, code.blocks[label])
    return code


def _doubled_targets(code: StackCode) -> bool:
    return any(len(set(each.labels)) < len(each.labels) for each in operations(code))


@mistake("", "a branch with both arms to one block")
def one_target(failure: Failure) -> object:
    """The smallest failing input has a branch that names one label twice. The two arms are a single
    edge, and a phi has one input for it."""
    return _doubled_targets(failure.specimen)


@mistake(
    "",
    "a join with more than two predecessors",
    passes=["push 'a'; load flag; br .a .j; .a: push 1; add; .j: print;"],
)
def third_predecessor(failure: Failure) -> object:
    """The smallest failing input has a block with three predecessors or more. Does your code
    look at all of them?"""
    return shapes.widest(predecessors(failure.specimen.graph())) > 2


class StackCodes(Subject[StackCode]):
    """Stack code, which may misuse its stack. Its short form is a body that uses the parameters and
    locals above. The generator's words are "damaged", or a shape and perhaps "chars"."""

    count = 8
    varied = 45
    traps = stack_traps.TRAPS
    families = (
        Family(partial(on_shape, shapes.chain), 220),
        Family(partial(on_shape, shapes.diamonds), 24),
        Family(partial(on_shape, shapes.nested_loops), 24),
        Family(partial(on_shape, shapes.one_exit), 24),
        Family(staircase, 14),
        Family(tower, 90),
    )
    disguises = (shuffled, both_arms, cut_up, buried, noted)
    features = {
        **{
            name: (lambda code, test=test: test(code.graph(), code.entry))
            for name, test in shapes.FEATURES.items()
            if name not in ("three successors", "an unreachable node")
        },
        "both arms to one block": _doubled_targets,
        "three operands": lambda code: any(len(each.takes) > 2 for each in operations(code)),
        "every type": lambda code: len({each.gives for each in operations(code)} - {None}) == 3,
        "a returned value": lambda code: code.type,
        "the same twice in a row": lambda code: any(a == b for a, b in pairwise(operations(code))),
    }
    mistakes = (one_target, third_predecessor)

    def read(self, text: str) -> StackCode:
        if not text.startswith("@"):
            used = re.findall(r"(?:load|store) (\w+);", text)
            params = ", ".join(each for each in _PARAMS if each.partition(":")[0] in used)
            declared = "".join(f"local {each};" for each in _LOCALS if each[0] in used)
            text = f"@main({params}) {{ {declared} {text} }}"
        return parse_stack(text)

    def make(self, rng: Random, *words: str) -> StackCode:
        shape, *features = words or (rng.choice(SHAPES[1:]), "chars")
        if shape == "damaged":
            return damaged_code(rng)
        return random_code(rng, shape, "chars" in features, size=6)

    def vary(self, specimen: StackCode, rng: Random) -> StackCode:
        return varied(specimen, rng)

    def unfit(self, specimen: StackCode) -> str | None:
        declared = specimen.params | specimen.locals
        if specimen.params.keys() & specimen.locals.keys():
            return "a name is declared twice"
        for each in operations(specimen):
            if each.op in ("load", "store") and declared.get(each.name) != (
                each.gives or each.takes[0]
            ):
                return f"`{each}` does not fit the declarations"
            if specimen.entry in each.labels:
                return f"`{each}` goes to the entry"
        reached = len(specimen.pruned().blocks) == len(specimen.blocks)
        return None if reached else "it has a block that the entry does not reach"

    def smaller(self, specimen: StackCode) -> Iterable[StackCode]:
        return smaller_codes(specimen)

    def names(self, specimen: StackCode) -> list[list[str]]:
        return [list(self.in_order(specimen).blocks), [*specimen.params, *specimen.locals]]

    def rename(self, specimen: StackCode, new: Mapping[str, str]) -> StackCode:
        def name(old: str) -> str:
            return new.get(old, old)

        def renamed(old: Operation) -> Operation:
            local = old.name if old.op == "call" else name(old.name)
            return replace(old, name=local, labels=tuple(map(name, old.labels)))

        return replace(
            specimen,
            params={name(var): type for var, type in specimen.params.items()},
            locals={name(var): type for var, type in specimen.locals.items()},
            blocks={name(label): [*map(renamed, ops)] for label, ops in specimen.blocks.items()},
        )

    def in_order(self, specimen: StackCode) -> StackCode:
        order = reverse_postorder(specimen.graph(), specimen.entry)
        return replace(specimen, blocks={label: specimen.blocks[label] for label in order})

    def draw(self, specimen: StackCode, **overlays: Any) -> Any:
        return stack_cfg(specimen, **overlays)


STACK_CODE = StackCodes()
