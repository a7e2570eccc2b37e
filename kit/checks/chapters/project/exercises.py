"""Chapter 18's exercises."""

from collections.abc import Callable
from typing import Any

from kit.chapters import CHAPTERS
from kit.checks.behaviour import judge_pass
from kit.checks.breaking import Breaker
from kit.checks.chapters.project import given, inputs, mistakes
from kit.checks.chapters.project.faulty import forward_stores
from kit.checks.chapters.project.inputs import WHOLE_PROGRAMS
from kit.checks.exercise import Criterion, Failure, Flaw, Question, Task, Workload, with_mistakes
from kit.checks.pictures import beside, picture_of
from kit.checks.registry import modules_within
from kit.ir import Program, parse
from kit.support.calls import size
from kit.support.profile import profile

PUZZLE = parse(inputs.PUZZLE)
DRAWABLE = 40  # instructions

# Every reference past the core, but for `promote`, which `kit.optimize` runs wherever it is there.
FORBIDDEN = tuple(
    name
    for chapter in CHAPTERS
    if chapter.number > 7 and chapter.topic != "promotion"
    for module in chapter.modules
    for name in modules_within(module)
)


def _judge_profile(answer: dict[str, int]) -> Flaw | None:
    steps = {label: count for (_, label), count in profile(PUZZLE, [5]).items()}
    answer = {label.removeprefix("."): count for label, count in answer.items()}
    if set(answer) != set(steps):
        return Flaw("keys", f"Give a number for each of {', '.join(steps)}, and for nothing else.")
    for label in steps:
        if answer[label] != steps[label]:
            return Flaw(
                "count", f"The run does not take {answer[label]} steps in `{label}`.", (label,)
            )
    return None


def _draw(failure: Failure) -> Any:
    if size(failure.specimen) > DRAWABLE:
        return None
    result = picture_of(failure.output, title="Your result", marked=failure.flaw.marked)
    return beside(picture_of(failure.specimen, title="Input"), result)


def _task(name: str, points: int, workload: Callable[[int], Workload]) -> Task:
    return Task(
        name,
        "kit.passes.project",
        WHOLE_PROGRAMS,
        params=("program",),
        returns=Program,
        judge=lambda result, program: judge_pass(program, result),
        gate=Criterion("small programs", 0, [inputs.UNUSED_SUM, inputs.UNTOUCHED, inputs.PUZZLE]),
        criteria=(Criterion("steps saved", points, [inputs.ALIASED], WHOLE_PROGRAMS.make),),
        lacks=("a chain of 200 calls",),
        most_disguised=100,
        picture=_draw,
        forbidden=FORBIDDEN,
        workload=workload,
    )


FORWARDING = Breaker(
    forward_stores,
    WHOLE_PROGRAMS,
    lambda program: judge_pass(program, forward_stores(program)),
    parse,
    "The result prints the same as your program.",
)

EXERCISES = with_mistakes(
    mistakes,
    Question(
        "predict_profile",
        2,
        dict[str, int],
        _judge_profile,
        "Say how many steps are taken in each block when `n` is 5.",
        PUZZLE,
    ),
    FORWARDING.question("break_forwarding", 2),
    _task("fewer_loads", 4, given.with_loads),
    _task("fewer_branches", 5, given.with_branches),
    _task("optimise", 12, given.real_programs),
)
