"""Chapter 5's exercises."""

from contextlib import suppress
from functools import partial
from typing import Any

from kit import draw
from kit.checks.behaviour import BUDGET, argument_lists, function, with_library
from kit.checks.breaking import Breaker
from kit.checks.chapters.sccp import given, inputs, judges, mistakes
from kit.checks.chapters.sccp.definitions import constants_problem, least_solution
from kit.checks.chapters.sccp.faulty import constants_in_three_rounds
from kit.checks.chapters.sccp.given import Problem
from kit.checks.chapters.sccp.inputs import DEAD_EDGES, partly_known, under, with_facts
from kit.checks.exercise import Criterion, Failure, Flaw, Growth, Implement, Question, with_mistakes
from kit.checks.pictures import beside, picture_of
from kit.checks.subjects.functions import FUNCTIONS, SSA_FUNCTIONS
from kit.checks.subjects.large_functions import conveyor, relay, straight
from kit.checks.subjects.subject import Family, Values
from kit.ir import Block, Function, Label, Statement, Trap, Var, run
from kit.passes.ssa import to_ssa
from kit.support.lattice import Constant, Facts, Use, brief

MODULE = "kit.passes.sccp"
on_functions = partial(Implement, module=MODULE, subject=SSA_FUNCTIONS)
PUZZLE = function(inputs.PUZZLE)

USE_LISTS = on_functions(
    "use_lists",
    params=("function",),
    returns=dict[Var, list[Use]],
    judge=judges.judge_uses,
    gate=Criterion("one block", 0, inputs.ONE_BLOCK),
    criteria=(
        Criterion("instructions", 1, inputs.UNWRITABLE, "straight calls"),
        Criterion("branches and phis", 2, inputs.BRANCHES, "loops"),
    ),
    traps=inputs.ODD_USES,
    growth=(Growth("one long block", "Use lists", lambda n: (straight(n),), 512),),
)

LIVE_SUCCESSORS = Implement(
    "live_successors",
    MODULE,
    Values(lambda terminator, values: [(terminator, {v: values[v] for v in terminator.args})]),
    params=("terminator", "values"),
    returns=set[Label],
    judge=judges.judge_successors,
    gate=Criterion("jumps and returns", 0, inputs.JUMPS),
    criteria=(Criterion("branches", 2, inputs.branches("yes no") + inputs.branches("a b")),),
    traps=inputs.ODD_TERMINATORS,
    forbidden=(f"{given.__name__}:constant_successors",),
)


def _draw_facts(failure: Failure) -> Any:
    code, marked = failure.specimen, failure.flaw.marked
    least = least_solution(Problem(*failure.args))
    return beside(
        picture_of(least, code, title="The least solution", marked=marked),
        picture_of(failure.output, code, title="Yours", marked=marked),
    )


def _solving(
    name: str, points: int, chosen: list[str], words: str, analysis: int = inputs.CONSTANTS
) -> Criterion:
    cases = under(analysis, chosen, low="n" if analysis else "")
    return Criterion(name, points, cases, partly_known(words, analysis), name.startswith("least"))


_growth = partial(Growth, section=mistakes.WORKLISTS, largest=1_024)
PROPAGATE = on_functions(
    "propagate",
    params=Problem._fields,
    returns=Facts,
    extras=inputs.some_problem,
    prepare=inputs.problem,
    judge=judges.judge_facts,
    gate=Criterion("one block", 0, mistakes.SIMPLE, precision=True),
    criteria=(
        _solving("safe on branches", 2, inputs.BRANCHES, "branches floats"),
        _solving("safe on loops", 3, inputs.LOOPS, "irreducible calls"),
        _solving("least on branches", 2, DEAD_EDGES, "branches"),
        _solving("least on loops", 2, inputs.OPTIMISM, "irreducible"),
        _solving("least on another lattice", 1, inputs.PARITY, "loops", inputs.REMAINDERS),
    ),
    traps=inputs.OTHER_PROBLEMS,
    families=[Family(inputs.climbing, given.LARGE)],
    quality=judges.LEAST,
    growth=(
        _growth("a loop of many phis", make=lambda n: constants_problem(conveyor(n, ssa=True))),
        _growth("one long block", make=lambda n: constants_problem(straight(n))),
    ),
    picture=_draw_facts,
)

APPLY_FACTS = on_functions(
    "apply_facts",
    params=("function", "facts"),
    returns=Function,
    prepare=with_facts,
    judge=judges.judge_rewriting,
    gate=Criterion("one block", 0, inputs.ONE_BLOCK),
    criteria=(
        Criterion("constants", 1, inputs.UNWRITABLE, partly_known("straight floats division")),
        Criterion("branches", 2, DEAD_EDGES + inputs.BRANCHES, partly_known("branches calls")),
        Criterion("loops", 2, inputs.OPTIMISM, partly_known("irreducible wide")),
    ),
    traps=inputs.ODD_CONSTANTS,
    growth=(Growth("a chain of blocks", mistakes.REWRITING, lambda n: with_facts(relay(n))),),
    picture=lambda failure: beside(
        picture_of(failure.args[1], failure.specimen, title="Input"),
        picture_of(failure.output, title="Your result", marked=failure.flaw.marked),
    ),
    forbidden=(f"{MODULE}:sccp",),
)


def _false_claim(code: Function) -> Flaw | None:
    code = to_ssa(code)
    claims, lies = constants_in_three_rounds(code), []

    def watch(owner: Function, block: Block, statement: Statement, env: dict[Var, Any]) -> None:
        for var, claim in claims.items() if owner is code else ():
            if isinstance(claim, Constant) and var in env and Constant(env[var]) != claim:
                said, seen = brief(claim), brief(Constant(env[var]))
                lies.append(f"It says that `{var}` is always {said}, but a run makes it {seen}.")

    for args in argument_lists(code):
        with suppress(Trap):
            run(with_library(code), args, budget=5 * BUDGET, watch=watch)
        if lies:
            return Flaw("false claim", lies[0])
    return None


def _draw_claims(code: Function) -> Any:
    code = to_ssa(code)
    return draw.cfg(code, title="What it claims", values=constants_in_three_rounds(code))


THREE_ROUNDS = Breaker(
    constants_in_three_rounds,
    FUNCTIONS,
    _false_claim,
    function,
    "Every constant that it claims holds when the function is run.",
    _draw_claims,
)

EXERCISES = with_mistakes(
    mistakes,
    Question(
        "predict_sccp",
        3,
        dict[Var, Any],
        lambda answer: judges.judge_prediction(answer, PUZZLE),
        "Give the values of `i`, `first`, `b`, `c`, `odd`, `m` and `k` when SCCP finishes.",
        PUZZLE,
    ),
    USE_LISTS,
    LIVE_SUCCESSORS,
    PROPAGATE,
    APPLY_FACTS,
    THREE_ROUNDS.question("break_three_rounds", 3),
)
