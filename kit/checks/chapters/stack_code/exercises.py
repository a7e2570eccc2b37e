"""Chapter 8's exercises."""

from functools import partial
from typing import Any

from kit import draw
from kit.checks.behaviour import function, judge_pass
from kit.checks.breaking import Breaker
from kit.checks.chapters.stack_code import inputs, judges, mistakes
from kit.checks.chapters.stack_code.definitions import stacks_of
from kit.checks.chapters.stack_code.faulty import translate_lazily
from kit.checks.chapters.stack_code.given import LOCALS_PUZZLE, STACK_PUZZLE
from kit.checks.exercise import Criterion, Failure, Growth, Implement, Question, with_mistakes
from kit.checks.quality import at_most
from kit.checks.subjects import shapes
from kit.checks.subjects.functions import REACHABLE_FUNCTIONS, phis
from kit.checks.subjects.large_functions import idle, on_shape
from kit.checks.subjects.stack_code import STACK_CODE, operations
from kit.checks.subjects.subject import Family
from kit.draw.stack import stack_cfg
from kit.ir import Function, KitError, Label, Var
from kit.support.stack import StackCode, Stacks, parse_stack

DIAMONDS = "a chain of diamonds"
implement = partial(Implement, module="kit.passes.stack_code", subject=STACK_CODE)


def _draw_stacks(failure: Failure) -> Any:
    stacks = failure.output if isinstance(failure.output, dict) else None
    title = "Input, with your stacks" if stacks else "Input"
    return stack_cfg(failure.args[0], stacks, title=title, marked=failure.flaw.marked)


INFER_STACKS = implement(
    "infer_stacks",
    params=("code",),
    returns=Stacks | str,
    judge=judges.judge_stacks,
    expected=stacks_of,
    gate=Criterion("no joins", 0, [*inputs.EASY, "push 1; .a: push true; .b:"]),
    criteria=(
        Criterion("branches and loops", 2, inputs.BRANCHES + inputs.LOOPS, "loops"),
        Criterion("widening", 2, inputs.WIDENING, "loops chars"),
        Criterion("refusals", 2, inputs.REFUSED, "damaged"),
    ),
    traps=inputs.ODD_STACKS,
    most_disguised=100,
    families=[Family(inputs.backwash, 220)],
    growth=(
        Growth(DIAMONDS, "The shape of the stack", lambda n: inputs.diamonds(n)[:1], 1_024),
        Growth("diamonds that each push a char or an int", "When types disagree", inputs.mixed, 16),
    ),
    picture=_draw_stacks,
)

TRANSLATE_STACK = implement(
    "translate_stack",
    params=("code", "stacks"),
    returns=Function,
    prepare=lambda code: (code, stacks_of(code)),
    valid=lambda code, stacks: not judges.unfit_code(code),
    judge=judges.judge_translation,
    gate=Criterion("push, add and print", 0, inputs.EASY),
    criteria=(
        Criterion("straight code", 3, inputs.STRAIGHT, "straight", count=5),
        Criterion("branches", 2, inputs.BRANCHES, "branches", count=5),
        Criterion("loops", 1, inputs.LOOPS, "loops", count=5),
        Criterion("widening", 2, inputs.WIDENING, "loops chars", count=5),
    ),
    traps=inputs.ODD_CASTS,
    growth=(Growth(DIAMONDS, "Across the edges", inputs.diamonds, 512),),
)

SSA_ON_DEMAND = implement(
    "ssa_on_demand",
    subject=REACHABLE_FUNCTIONS,
    params=("function",),
    returns=Function,
    valid=judges.fit_for_ssa,
    judge=lambda result, given: judge_pass(given, result, ssa=True),
    gate=Criterion("no joins", 0, inputs.REASSIGNED),
    criteria=(
        Criterion("branches", 2, inputs.JOINS, "branches undefined calls", count=5),
        Criterion("loops", 2, inputs.CYCLES, ["irreducible names", inputs.partly_ssa], count=4),
        Criterion("only phis asked for", 1, inputs.JOINS, "loops", precision=True, count=5),
    ),
    traps=inputs.ODD_FUNCTIONS,
    families=[Family(idle, 260), Family(on_shape(shapes.diamonds, False), 70)],
    quality=at_most(lambda result, _: len(phis(result)), "The result is right, but has {} phi(s)"),
    growth=(Growth("a chain of reads of one variable", "Asking for a value", inputs.chain),),
    forbidden=("kit.passes.ssa:to_ssa", "kit.passes.ssa:rename_variables"),
)

PREDICT_STACKS = Question(
    "predict_stacks",
    2,
    Stacks,
    lambda answer: judges.judge_stacks(answer, parse_stack(STACK_PUZZLE)),
    "Give the entry stack of each block, bottom first.",
    STACK_PUZZLE,
)

PREDICT_SURVIVING_PHIS = Question(
    "predict_surviving_phis",
    2,
    dict[Label, set[Var]],
    judges.judge_predicted_phis,
    "Give the variables that keep a phi in `head` and in `join`, once the trivial phis are gone.",
    function(LOCALS_PUZZLE),
)


def _read_block(text: str) -> StackCode:
    code = parse_stack(text)
    ops = operations(code)
    types = {*code.params.values(), *code.locals.values(), *(each.gives for each in ops)}
    calls = any(each.op == "call" for each in ops)
    if len(code.blocks) > 1 or len(ops) > 30 or types - {"int", None} or calls:
        raise KitError("Use one block of at most 30 operations, only `int`, and no call")
    if reason := judges.unfit_code(code):
        raise KitError(f"This code is not a fair input: {reason}")
    return code


LAZY = Breaker(
    translate_lazily,
    STACK_CODE,
    lambda code: judges.judge_runs(translate_lazily(code), code),
    _read_block,
    result=lambda code: draw.cfg(translate_lazily(code), title="Its result"),
)

EXERCISES = with_mistakes(
    mistakes,
    PREDICT_STACKS,
    INFER_STACKS,
    TRANSLATE_STACK,
    LAZY.question("break_lazy_loads", 2),
    PREDICT_SURVIVING_PHIS,
    SSA_ON_DEMAND,
)
