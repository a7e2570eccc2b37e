"""Bril functions as a subject: in any form, with every block reachable, or in SSA."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from random import Random
from typing import Any

from kit import draw
from kit.checks import behaviour
from kit.checks.exercise import Chosen, Mistake
from kit.checks.subjects import disguises, function_traps, shapes, variations
from kit.checks.subjects.function_mistakes import (
    MISTAKES,
    doubled_targets,
    is_loosely_typed,
    is_wide,
    plainly_typed,
)
from kit.checks.subjects.large_functions import conveyor, copied, idle, on_shape, relay
from kit.checks.subjects.random_functions import any_function, random_function
from kit.checks.subjects.smaller_functions import smaller_functions
from kit.checks.subjects.subject import Family, Subject
from kit.ir import (
    Function,
    Phi,
    is_ssa,
    predecessors,
    remove_unreachable,
    reverse_postorder,
)

Features = dict[str, Callable[[Function], object]]


def phis(function: Function) -> list[Phi]:
    return [phi for block in function.blocks.values() for phi in block.phis]


def rename_function(function: Function, new: Mapping[str, str]) -> Function:
    """A copy with other names for its labels and variables."""

    def name(old: str) -> str:
        return new.get(old, old)

    function = function.copy()
    function.params = {name(var): type for var, type in function.params.items()}
    function.blocks = {name(label): block for label, block in function.blocks.items()}
    for label, block in function.blocks.items():
        block.label = label
        for phi in block.phis:
            phi.dest = name(phi.dest)
            phi.inputs = {name(pred): name(var) for pred, var in phi.inputs.items()}
        for instr in block.instrs:
            instr.dest = instr.dest and name(instr.dest)
            instr.args, instr.labels = [*map(name, instr.args)], [*map(name, instr.labels)]
    return function


def _confusable(function: Function) -> bool:
    values = [each.value for each in function.statements() if each.op == "const"]  # type: ignore
    return len(set(values)) < len(set(map(repr, values)))


def _ops(function: Function) -> set[str]:
    return {each.op for each in function.statements()}


_FEATURES: Features = {
    **{
        name: (lambda code, test=test: test(code.graph(), code.entry))
        for name, test in shapes.FEATURES.items()
        if name != "three successors"
    },
    "both arms to one block": doubled_targets,
    "three operands": is_wide,
    "every type": lambda code: {*code.types().values()} >= {*disguises.CONFUSABLE},
    "values that Python confuses": _confusable,
    "a call": lambda code: "call" in _ops(code),
    "a division": lambda code: "div" in _ops(code),
    "memory": lambda code: "load" in _ops(code),
    "a type that is `any` or unstated": is_loosely_typed,
    "a returned value": lambda code: code.type,
    "a label named like a variable": lambda code: code.blocks.keys() & code.types().keys(),
    "the same twice in a row": lambda code: any(
        (a.op, a.args) == (b.op, b.args) and a.args for a, b in pairwise(code.statements())
    ),
}
_SSA_FEATURES: Features = {
    "a phi with three inputs": lambda code: any(len(phi.inputs) > 2 for phi in phis(code)),
    "a phi with one input": lambda code: any(len(phi.inputs) == 1 for phi in phis(code)),
    "a phi that reads its neighbour": lambda code: any(
        a.dest in b.args for block in code.blocks.values() for a, b in pairwise(block.phis)
    ),
    "both arms to a block with phis": lambda code: any(
        code.blocks[label].phis for label in doubled_targets(code)
    ),
    "an `undef` that is no int": lambda code: any(
        each.op == "undef" and each.type != "int" for each in code.statements()
    ),
}


def _families(ssa: bool) -> tuple[Family, ...]:
    return (
        Family(relay, 220),
        Family(copied, 300),
        Family(idle, 40),
        Family(partial(conveyor, ssa=ssa), 40),
        Family(on_shape(shapes.diamonds, ssa), 24),
        Family(on_shape(shapes.nested_ifs, ssa), 24),
        Family(on_shape(shapes.nested_loops, ssa), 24),
        Family(on_shape(shapes.one_exit, ssa), 24),
    )


@lru_cache(maxsize=512)
def _read(subject: "Functions", text: str) -> Function:
    """Every exercise on a subject reads the same traps."""
    return subject.normal(behaviour.function(text))


class Functions(Subject[Function]):
    """A function with no phis, which finishes and reads nothing unassigned. It may call the
    library of `behaviour.py`. The generator's words are a shape, then any features."""

    count = 8
    varied = 60
    changes = variations.IN_ANY_FORM
    size = 7  # source statements in a random one
    traps: Sequence[Chosen] = function_traps.ANY_FORM
    families: Sequence[Family] = _families(ssa=False)
    disguises: Sequence[Callable[[Function, Random], Function]] = (
        disguises.shuffled,
        disguises.both_arms,
        disguises.widened,
        disguises.doubled,
        disguises.detoured,
        disguises.mixed,
        disguises.upside_down,
    )
    features = _FEATURES
    mistakes: Sequence[Mistake] = MISTAKES

    def normal(self, function: Function) -> Function:
        """A function of any form, made a specimen. It may be edited."""
        return function

    def read(self, text: str) -> Function:
        return _read(self, text).copy()

    def make(self, rng: Random, *words: str) -> Function:
        if not words:
            return self.normal(any_function(rng, self.size))
        return self.normal(random_function(rng, words[0], words[1:], self.size))

    def vary(self, specimen: Function, rng: Random) -> Function:
        return variations.varied(specimen, rng, self.changes)

    def unfit(self, specimen: Function) -> str | None:
        return behaviour.unfit(specimen)

    def smaller(self, specimen: Function) -> Iterable[Function]:
        return smaller_functions(specimen)

    def names(self, specimen: Function) -> list[list[str]]:
        return [list(self.in_order(specimen).blocks), list(specimen.types())]

    def rename(self, specimen: Function, new: Mapping[str, str]) -> Function:
        return rename_function(specimen, new)

    def holding(self, specimen: Function, names: Sequence[str]) -> Iterable[Function]:
        return disguises.holding(specimen, names)

    def in_order(self, specimen: Function) -> Function:
        tidy = specimen.copy()
        order = [*reverse_postorder(tidy.graph(), tidy.entry), *tidy.blocks]
        tidy.blocks = {label: tidy.blocks[label] for label in order}
        for label, preds in predecessors(tidy.graph()).items():
            for phi in tidy.blocks[label].phis:
                phi.inputs = {pred: phi.inputs[pred] for pred in preds}
        return tidy

    def out_of_order(self, specimen: Function) -> Function:
        function = specimen.copy()
        for phi in phis(function):
            phi.inputs = dict(reversed(phi.inputs.items()))
        return function

    def plain(self, specimen: Function) -> Function:
        return plainly_typed(specimen)

    def draw(self, specimen: Function, **overlays: Any) -> Any:
        return draw.cfg(specimen, **overlays)


class ReachableFunctions(Functions):
    """One in which the entry reaches every block."""

    features = {name: test for name, test in _FEATURES.items() if name != "an unreachable node"}

    def normal(self, function: Function) -> Function:
        if shapes.FEATURES["an unreachable node"](function.graph(), function.entry):
            remove_unreachable(function)  # which would also put each phi's inputs in order
        return function

    def unfit(self, specimen: Function) -> str | None:
        return behaviour.unfit(specimen, reachable=True)


class SsaFunctions(ReachableFunctions):
    """One in SSA. Text that is not in SSA is converted, so this needs chapter 4's pass."""

    traps: Sequence[Chosen] = (*function_traps.ANY_FORM, *function_traps.WITH_PHIS)
    changes = variations.IN_SSA
    families: Sequence[Family] = _families(ssa=True)
    disguises = (*Functions.disguises, disguises.tangled, disguises.tangled)
    features = ReachableFunctions.features | _SSA_FEATURES

    def normal(self, function: Function) -> Function:
        from kit.passes.ssa import to_ssa  # which the bundles of chapters 1 to 4 lack

        function = super().normal(function)
        return function if is_ssa(function) else to_ssa(function)

    def unfit(self, specimen: Function) -> str | None:
        return behaviour.unfit(specimen, ssa=True)


class UnrunFunctions(SsaFunctions):
    """One in SSA that need not finish, for a judge that reads the code and does not run it."""

    def read(self, text: str) -> Function:
        return SSA_FUNCTIONS.read(text)

    def unfit(self, specimen: Function) -> str | None:
        return behaviour.malformed(specimen, ssa=True)


FUNCTIONS, REACHABLE_FUNCTIONS, SSA_FUNCTIONS = Functions(), ReachableFunctions(), SsaFunctions()
UNRUN_FUNCTIONS = UnrunFunctions()
