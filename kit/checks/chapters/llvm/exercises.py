"""Chapter 13's exercises."""

from functools import partial
from inspect import getsource
from itertools import product

from kit.checks.breaking import as_answer_to
from kit.checks.chapters.llvm import inputs, judges, mistakes
from kit.checks.chapters.llvm.faulty import divide_magnitudes
from kit.checks.chapters.llvm.given import PUZZLES
from kit.checks.chapters.llvm.inputs import CASTS, FLOATS, INTEGERS
from kit.checks.exercise import Args, Criterion, Flaw, Growth, Implement, Question, with_mistakes
from kit.checks.subjects import shapes
from kit.checks.subjects.functions import SSA_FUNCTIONS
from kit.checks.subjects.large_functions import on_shape, relay
from kit.checks.subjects.subject import Values
from kit.ir import Var
from kit.ir.ops import INT_MAX, INT_MIN

MODULE = "kit.passes.llvm"
UNTYPED = "a type that is `any` or unstated"
_lowering = partial(Implement, module=MODULE, subject=Values(), returns=list[str])

LLVM_OPERANDS = Implement(
    "llvm_operands",
    MODULE,
    SSA_FUNCTIONS,
    params=("function",),
    returns=dict[Var, str],
    valid=inputs.is_typed,
    judge=judges.judge_operands,
    gate=Criterion("registers and an integer", 0, inputs.EASY_OPERANDS),
    criteria=(
        Criterion("constants", 2, inputs.LITERALS),
        Criterion("copies", 2, inputs.COPIES, "irreducible undefined wide"),
    ),
    traps=inputs.ODD_OPERANDS,
    lacks=(UNTYPED,),
    growth=(Growth("a chain of copies", mistakes.VALUES, lambda n: (relay(n),)),),
)


def _operations(name: str, points: int, ops: str) -> Criterion:
    odd = inputs.odd_operations(ops)
    return Criterion(name, points, inputs.on_registers(ops), lambda rng: rng.choice(odd), count=10)


LOWER_OPERATION = _lowering(
    "lower_operation",
    params=("op", "dest", "args"),
    judge=judges.judge_operation,
    gate=Criterion("small sums", 0, [("add", "%x", ["2", "3"]), ("sub", "%y.1", ["9", "4"])]),
    criteria=(
        _operations("integers and booleans", 2, INTEGERS),
        _operations("floats", 1, FLOATS),
        _operations("characters and casts", 1, CASTS),
    ),
    traps=inputs.odd_operations(f"{INTEGERS} {FLOATS} {CASTS}"),
)

LOWER_DIVISION = _lowering(
    "lower_division",
    params=("dest", "a", "b"),
    judge=judges.judge_division,
    gate=Criterion("exact quotients", 0, [("%q", "6", "3"), ("%half.1", "8", "2")]),
    criteria=(
        Criterion("safe divisors", 1, [("%q", "%a", str(b)) for b in (2, -2, 1, 7, INT_MIN)]),
        Criterion("zero", 1, [("%q", "7", "%b"), ("%q", "%a", "0"), ("%x.2", "%a", "%a")]),
        Criterion("every pair", 2, [*product(["%q"], ["%a", str(INT_MIN)], ["%b", "-1"])]),
    ),
    traps=inputs.ODD_DIVISIONS,
)

LOWER_EFFECT = _lowering(
    "lower_effect",
    params=("instr", "operands", "types"),
    judge=judges.judge_effect,
    gate=Criterion("printing an integer", 0, inputs.effects("print n; print k")),
    criteria=(Criterion("print and calls", 2, inputs.CALLS), Criterion("memory", 2, inputs.MEMORY)),
    traps=inputs.ODD_EFFECTS,
)


def _diamonds(size: int) -> Args:
    return inputs.to_control(on_shape(shapes.diamonds, ssa=True)(size), {})


LOWER_CONTROL = Implement(
    "lower_control",
    MODULE,
    SSA_FUNCTIONS,
    params=("function", "operands", "bodies"),
    returns=list[str],
    extras=inputs.some_splits,
    prepare=inputs.to_control,
    valid=lambda function, operands, bodies: bool(bodies),
    judge=judges.judge_control,
    gate=Criterion("no phis", 0, inputs.NO_PHIS),
    criteria=(
        Criterion("phis and returns", 2, inputs.PLAIN, inputs.random_unsplit, count=5),
        Criterion("split blocks", 2, inputs.SPLIT, "loops division", count=5),
        Criterion("parallel edges", 1, inputs.DOUBLED),
    ),
    traps=inputs.ODD_CONTROL,
    lacks=(UNTYPED, "a call", "memory"),  # the answer never looks at a body's instructions
    growth=(Growth("a chain of diamonds", mistakes.PHIS, _diamonds, 1_024),),
)


def _judge_magnitudes(pair: tuple[int, int]) -> Flaw | str:
    if not all(INT_MIN <= number <= INT_MAX for number in pair):
        return Flaw("invalid", "Both numbers must fit in 64 bits: from -2**63 to 2**63 - 1.")
    if flaw := as_answer_to(LOWER_DIVISION, divide_magnitudes)(("%q", *map(str, pair))):
        return f"You broke `divide_magnitudes`. {flaw.message.replace('your code', 'it')}"
    why = " The quotient is 0, which has no sign." * (abs(pair[0]) < abs(pair[1]))
    return Flaw("survived", f"`divide_magnitudes` gets this input right.{why}")


PREDICT_POISON = Question(
    "predict_poison",
    2,
    dict[str, int | str],
    judges.judge_prediction,
    'Say what each function comes to: an integer, "poison" or "undefined".',
    "\n".join(PUZZLES.values()),
)

BREAK_MAGNITUDES = Question(
    "break_magnitudes",
    2,
    tuple[int, int],
    _judge_magnitudes,
    "Find two 64-bit integers that `divide_magnitudes` divides wrongly.",
    getsource(divide_magnitudes),
)

EXERCISES = with_mistakes(
    mistakes,
    PREDICT_POISON,
    LLVM_OPERANDS,
    LOWER_OPERATION,
    BREAK_MAGNITUDES,
    LOWER_DIVISION,
    LOWER_EFFECT,
    LOWER_CONTROL,
)
