"""Chapter 12's exercises."""

from collections.abc import Iterable
from functools import partial
from inspect import getsource
from typing import Any

from kit import draw
from kit.checks.chapters.partial_evaluation import inputs, judges, mistakes
from kit.checks.chapters.partial_evaluation.definitions import division
from kit.checks.chapters.partial_evaluation.faulty import guard_loop_tests
from kit.checks.chapters.partial_evaluation.given import PUZZLE
from kit.checks.chapters.partial_evaluation.inputs import is_bounded, to_link, to_specialise
from kit.checks.exercise import Criterion, Failure, Growth, Implement, Question, with_mistakes
from kit.checks.pictures import beside, picture_of
from kit.checks.subjects import shapes
from kit.checks.subjects.functions import SSA_FUNCTIONS, UNRUN_FUNCTIONS
from kit.checks.subjects.large_functions import both_ways, conveyor, on_shape, relay
from kit.checks.subjects.programs import PROGRAMS
from kit.checks.subjects.subject import Family
from kit.ir import Function, Label, Program, Var
from kit.support.staging import tints

PACKAGE = "kit.passes.partial_evaluation"
CHAIN = "a chain of blocks that is laid out backwards"
_chain = on_shape(shapes.chain, ssa=True)
functions = partial(inputs.random_cases, SSA_FUNCTIONS, lambda *case: True)
_bounded = partial(inputs.random_cases, SSA_FUNCTIONS, lambda *c: is_bounded(*to_specialise(*c)))
programs = partial(inputs.random_cases, PROGRAMS, lambda *c: inputs.has_few_variants(*to_link(*c)))


def _tinted(function: Function, dynamic: Iterable[Var], title: str, **overlays: Any) -> Any:
    title = f"{title}: static blue, residual amber"
    return draw.cfg(function, title=title, tints=tints(function, set(dynamic)), **overlays)


def _draw_division(failure: Failure) -> Any:
    function = failure.args[0] if failure.args else PUZZLE
    if failure.output is None:
        return draw.cfg(function, title="Input")
    return _tinted(function, failure.output, "Your division", marked=failure.flaw.marked)


def _draw_staged(failure: Failure) -> Any:
    result = picture_of(failure.output, title="Your result", marked=failure.flaw.marked)
    return beside(_tinted(failure.args[0], failure.args[1], "Input"), result)


EASY = Criterion("a few operations", 0, inputs.EASY)
SHAPES = (
    Criterion("straight code", 1, inputs.STRAIGHT, functions("straight calls")),
    Criterion("branches", 1, inputs.BRANCHES, functions("branches undefined")),
    Criterion("loops", 1, inputs.LOOPS, functions("irreducible calls")),
)

_analysis = partial(
    Implement,
    module=f"{PACKAGE}.division",
    subject=UNRUN_FUNCTIONS,
    extras=inputs.some_generalised,
    gate=EASY,
    keeps_arguments=True,
    traps=inputs.TO_ANALYSE,
    most_disguised=70,
)

BINDING_TIMES = _analysis(
    "binding_times",
    params=("function", "unknown"),
    returns=set[Var],
    prepare=inputs.to_divide,
    judge=judges.judge_division,
    expected=division,
    criteria=(
        *SHAPES,
        Criterion("unknown phis", 1, [*inputs.GENERALISED, inputs.WOKEN_LATE], "loops"),
    ),
    families=(Family(partial(conveyor, ssa=True), 260), *both_ways(_chain, 260)),
    growth=(Growth(CHAIN, mistakes.DIVISION, lambda n: (_chain(n), {"n"})),),
    picture=_draw_division,
)

INSERT_LIFTS = _analysis(
    "insert_lifts",
    params=("function", "dynamic"),
    returns=Function,
    prepare=inputs.to_lift,
    judge=judges.judge_lifts,
    criteria=SHAPES,
    growth=(Growth(CHAIN, "Lifting", lambda n: inputs.to_lift(_chain(n), {}), 1_024),),
    picture=_draw_staged,
)


SPECIALISE_BLOCKS = Implement(
    "specialise_blocks",
    f"{PACKAGE}.blocks",
    SSA_FUNCTIONS,
    params=("function", "dynamic", "static"),
    returns=Function,
    extras=inputs.some_generalised,
    prepare=to_specialise,
    valid=is_bounded,
    judge=judges.judge_residual,
    gate=EASY,
    criteria=(
        Criterion("straight code", 1, inputs.STRAIGHT, _bounded("straight calls"), count=3),
        Criterion("branches", 2, inputs.BRANCHES, _bounded("branches undefined"), count=4),
        Criterion("loops", 2, inputs.LOOPS, _bounded("irreducible"), count=4),
        Criterion("awkward values", 2, inputs.AWKWARD, _bounded("loops division floats"), count=3),
        Criterion("few copies", 1, inputs.DEAD, _bounded("loops wide"), precision=True, count=3),
    ),
    keeps_arguments=True,
    traps=inputs.TO_SPECIALISE,
    lacks=("a depth of 200",),
    most_disguised=24,
    quality=judges.FEW_BLOCKS,
    growth=(Growth(CHAIN, mistakes.MEMO, lambda n: to_specialise(relay(n), {}), 512),),
    picture=_draw_staged,
)

SPECIALISE_CALLS = Implement(
    "specialise_calls",
    f"{PACKAGE}.calls",
    PROGRAMS,
    params=("program", "static", "specialise"),
    returns=Program,
    extras=inputs.some_static,
    prepare=to_link,
    valid=inputs.has_few_variants,
    judge=judges.judge_program,
    gate=Criterion("one call", 0, inputs.ONE_CALL, precision=True),
    criteria=(
        Criterion("several calls", 1, inputs.CALLS, programs("straight"), precision=True, count=2),
        Criterion("recursion", 2, inputs.RECURSION, programs("recursive"), precision=True, count=2),
        Criterion("awkward values", 1, inputs.LOOKALIKES[:2]),
    ),
    keeps_arguments=True,
    traps=[*inputs.TO_LINK, *inputs.LOOKALIKES[2:]],
    lacks=("a chain of 200 calls",),
    most_disguised=24,
    quality=judges.FEW_FUNCTIONS,
)

PREDICT_DIVISION = Question(
    "predict_division",
    2,
    set[Var],
    lambda answer: judges.judge_division(answer, PUZZLE, {"x"}),
    "Give the dynamic variables of the least consistent division, with `n` static and `x` unknown.",
    PUZZLE,
    (mistakes.too_few_sweeps, mistakes.source_missed, mistakes.control),
    _draw_division,
)

PREDICT_COPIES = Question(
    "predict_copies",
    2,
    dict[Label, int],
    judges.judge_copies,
    "With `n` equal to 3 and `x` unknown, how many copies of each block does the specialiser make?",
    PUZZLE,
)

BREAK_LOOP_GUARD = Question(
    "break_loop_guard",
    3,
    str,
    judges.judge_runaway,
    "Write a function on which the specialiser does not stop, in spite of `guard_loop_tests`.",
    getsource(guard_loop_tests),
)

EXERCISES = (
    PREDICT_DIVISION,
    *with_mistakes(mistakes, BINDING_TIMES, INSERT_LIFTS, PREDICT_COPIES),
    *with_mistakes(mistakes, SPECIALISE_BLOCKS, SPECIALISE_CALLS, BREAK_LOOP_GUARD),
)
