"""Chapter 11's exercises."""

from functools import partial
from inspect import getsource
from itertools import product
from typing import Any

from kit import draw
from kit.checks.chapters.types import inputs, judges, mistakes
from kit.checks.chapters.types.faulty import fewer_uses
from kit.checks.chapters.types.given import least_upper_bound
from kit.checks.chapters.types.inputs import BRANCHES, EASY, HANDLERS, LOOPS, STRAIGHT
from kit.checks.exercise import Criterion, Failure, Growth, Implement, Question, with_mistakes
from kit.checks.quality import in_every_run
from kit.checks.subjects.dynamic_code import DYNAMIC_CODE
from kit.checks.subjects.dynamic_traps import belt, sums
from kit.checks.subjects.subject import Family, Values
from kit.frontend.dynamic import dynamic
from kit.ir import Function, Type
from kit.support.lattice import Facts
from kit.support.overloads import TYPES

MODULE = "kit.passes.types"
CHAIN, COST = "a chain of sums", "Why it is right, and what it costs"
GATE = Criterion("one operation", 0, EASY[:2])

_on_code = partial(
    Implement, module=MODULE, subject=DYNAMIC_CODE, returns=Function, gate=GATE, most_disguised=50
)

JOIN_TYPES = Implement(
    "join_types",
    MODULE,
    Values(),
    params=("a", "b"),
    returns=Type,
    judge=judges.judge_join,
    expected=least_upper_bound,
    gate=Criterion("plain types", 0, [("int", "int"), ("bool", "bool"), ("int", "bool")]),
    criteria=(Criterion("every pair", 2, list(product(TYPES, TYPES))),),
    forbidden=("kit.checks.chapters.types.given:least_upper_bound",),
)


def _draw_facts(failure: Failure) -> Any:
    function, arg_types, _ = failure.args
    if failure.output is None:
        return draw.cfg(function)
    types, edges = judges.completed(failure.output, function)
    title = f"Your facts, for ({', '.join(arg_types.values())})"
    return draw.cfg(function, title=title, values=types, edges=edges, marked=failure.flaw.marked)


INFER_TYPES = _on_code(
    "infer_types",
    params=("function", "arg_types", "join"),
    returns=Facts,
    prepare=inputs.to_infer,
    judge=judges.judge_facts,
    gate=Criterion("one operation", 0, EASY),
    criteria=(
        Criterion("branches", 2, BRANCHES, "branches"),
        Criterion("loops", 2, LOOPS, "loops"),
        Criterion("handlers", 2, HANDLERS, "handlers"),
    ),
    traps=inputs.ODD_PAIRS,
    families=(Family(partial(belt, last="b"), 260),),
    growth=(
        Growth(CHAIN, COST, lambda n: inputs.to_infer(sums(n, checked=True)), 1_024),
        Growth(CHAIN, COST, lambda n: inputs.to_infer(DYNAMIC_CODE.in_order(sums(n))), 1_024),
    ),
    picture=_draw_facts,
)

PRUNE = _on_code(
    "prune",
    params=("function", "facts"),
    prepare=inputs.to_prune,
    judge=judges.judge_pruned,
    criteria=(
        Criterion("branches and loops", 2, BRANCHES + LOOPS, "loops"),
        Criterion("handlers", 1, HANDLERS, "handlers"),
    ),
    families=(Family(partial(belt, last="a"), 220), Family(partial(sums, checked=True), 70)),
    growth=(Growth(CHAIN, COST, lambda n: inputs.to_prune(sums(n, checked=True)), 1_024),),
)

SPECIALISE = _on_code(
    "specialise",
    params=("function", "types"),
    prepare=inputs.to_specialise,
    judge=judges.judge_specialised,
    criteria=(
        Criterion("straight code", 2, STRAIGHT, "straight", count=3),
        Criterion("phis", 2, BRANCHES + LOOPS + HANDLERS, "handlers", count=5),
        Criterion("few boxes", 1, inputs.THRIFT, "loops", precision=True, count=4),
    ),
    traps=[inputs.REBOXING, *((each, True) for each in HANDLERS[:2])],
    most_disguised=24,
    quality=in_every_run(judges.boxes_made, "boxes", "makes {} boxes"),
    growth=(Growth(CHAIN, COST, lambda n: inputs.to_specialise(sums(n, True, "b")), 512),),
)

RELEASE_BOXES = _on_code(
    "release_boxes",
    params=("function",),
    extras=lambda rng, specimen: (rng.random() < 0.3,),
    prepare=inputs.to_release,
    valid=inputs.returns_on_ints,
    judge=judges.judge_released,
    gate=Criterion("one use", 0, inputs.ONE_USE),
    criteria=(
        Criterion("one block", 1, inputs.ONE_BLOCK),
        Criterion("error paths", 2, STRAIGHT, "straight", count=4),
        Criterion("phis", 2, inputs.SHARING, "loops", count=5),
        Criterion("no delay", 1, inputs.ONE_BLOCK, "handlers", precision=True, count=4),
    ),
    traps=inputs.DEATHS,
    most_disguised=16,
    quality=in_every_run(judges.peaks, "late", "holds {} boxes at once"),
    growth=(Growth(CHAIN, COST, lambda n: inputs.to_release(sums(n, True)), 512),),
)

PREDICT_TYPES = Question(
    "predict_types",
    2,
    judges.Types,
    judges.judge_prediction,
    f"With `n` an int, which types does inference end with for {', '.join(inputs.ASKED)}?",
    dynamic(inputs.PUZZLE),
)

BREAK_FEWER_VISITS = Question(
    "break_fewer_visits",
    2,
    str,
    judges.judge_fewer_visits,
    "Write a function on which a run contradicts the facts that are found with `fewer_uses`.",
    getsource(fewer_uses),
)

EXERCISES = with_mistakes(
    mistakes,
    PREDICT_TYPES,
    JOIN_TYPES,
    INFER_TYPES,
    BREAK_FEWER_VISITS,
    PRUNE,
    SPECIALISE,
    RELEASE_BOXES,
)
