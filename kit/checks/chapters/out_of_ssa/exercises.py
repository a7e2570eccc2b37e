"""Chapter 7's exercises."""

from functools import partial
from typing import Any

from kit import draw
from kit.checks.behaviour import function, read_function
from kit.checks.breaking import Breaker
from kit.checks.chapters.out_of_ssa import definitions, inputs, judges, mistakes
from kit.checks.chapters.out_of_ssa.definitions import Pair
from kit.checks.chapters.out_of_ssa.faulty import split_only_if_live
from kit.checks.chapters.out_of_ssa.given import PUZZLE
from kit.checks.chapters.out_of_ssa.inputs import COUNTDOWN, DIAMOND, OPTIMISED, optimised, unshared
from kit.checks.chapters.out_of_ssa.judges import Conflicts
from kit.checks.exercise import Criterion, Failure, Growth, Implement, Question, with_mistakes
from kit.checks.pictures import beside
from kit.checks.subjects.functions import SSA_FUNCTIONS
from kit.checks.subjects.parallel_copies import PARALLEL_COPIES
from kit.ir import Function, Var

MODULE = "kit.passes.out_of_ssa"
on_functions = partial(Implement, module=MODULE, subject=SSA_FUNCTIONS)


def _draw_moves(failure: Failure) -> Any:
    moves, marked = failure.output, failure.flaw.marked
    return beside(
        PARALLEL_COPIES.draw(failure.specimen, title="Where values must go", marked=marked),
        moves
        and draw.text("\n".join(f"{dest} ← {source}" for dest, source in moves), "Your moves"),
    )


SEQUENTIALIZE = Implement(
    "sequentialize",
    MODULE,
    PARALLEL_COPIES,
    params=("copies", "temp"),
    returns=list[Pair],
    judge=judges.judge_moves,
    gate=Criterion("unrelated copies", 0, ["ab", "ab cd", "ba ca"]),
    criteria=(
        Criterion("chains", 2, ["ba cb", "cb ba", "ba cb db ed", ""], "chains"),
        Criterion("cycles", 2, ["ab ba", "ab bc ca", "ab ba cd dc", "aa"], "cycles"),
        Criterion("any shape", 1, ["ab ba ca", "ca ab ba dc", "aa ba", "ab ba cb"], "any"),
        Criterion("no wasted move", 1, ["aa", "aa ba", "ba cb", "ab ba"], "any", precision=True),
    ),
    quality=judges.FEW_MOVES,
    # It has no family for cost, since the lesson's pseudocode is quadratic as it stands.
    picture=_draw_moves,
)

REPLACE_PHIS = on_functions(
    "replace_phis",
    params=("function", "copies"),
    returns=Function,
    extras=inputs.some_sharing,
    prepare=inputs.with_copies,
    judge=judges.judge_replaced,
    gate=Criterion("edges that are jumps", 0, unshared(DIAMOND, COUNTDOWN)),
    criteria=(
        Criterion("branches", 1, unshared(*inputs.AT_BRANCHES), optimised("branches")),
        Criterion("loops", 3, unshared(*inputs.CRITICAL), optimised("loops irreducible"), count=5),
        Criterion("no needless block", 1, inputs.THRIFTY, optimised("irreducible"), precision=True),
    ),
    traps=inputs.ODD_EDGES,
    quality=judges.FEW_BLOCKS,
    growth=(Growth("a chain of loops", mistakes.EDGE, inputs.many_loops, 256),),
)


def _draw_conflicts(failure: Failure) -> Any:
    found, marked = failure.output, failure.flaw.marked
    return beside(
        draw.cfg(failure.specimen, title="Input", marked=marked),
        found and draw.graph(found, title="Your result", marked=marked, undirected=True),
    )


INTERFERENCE = on_functions(
    "interference",
    params=("function", "live_out"),
    returns=Conflicts,
    prepare=inputs.with_liveness,
    judge=judges.judge_conflicts,
    expected=lambda code, _: definitions.conflicts_of(code),
    gate=Criterion("two or three variables", 0, inputs.STRAIGHT),
    criteria=(
        Criterion("instructions", 2, [inputs.LAST_READS, inputs.UNREAD, inputs.READ_BY_TERMINATOR]),
        Criterion("phis and parameters", 2, inputs.WITH_PHIS, optimised("branches irreducible")),
    ),
    traps=inputs.ODD_LIFETIMES,
    growth=(Growth("one long block", mistakes.SHARING, inputs.long_block, 768),),
    picture=_draw_conflicts,
)

COALESCE = on_functions(
    "coalesce",
    params=("function", "conflicts"),
    returns=dict[Var, Var],
    prepare=inputs.with_conflicts,
    judge=judges.judge_names,
    gate=Criterion("one phi", 0, [DIAMOND, COUNTDOWN], precision=True),
    criteria=(
        Criterion("safe names", 3, inputs.TANGLED, optimised("loops irreducible")),
        Criterion("few copies", 1, OPTIMISED, optimised("irreducible"), precision=True),
        Criterion("ids and types", 1, inputs.WITH_IDS, "loops", precision=True),
    ),
    traps=inputs.ODD_COPIES,
    quality=judges.FEW_COPIES,
    # Nor has this: the method that the hints give looks at every variable for each copy.
)

THRIFTY_SPLITTING = Breaker(
    split_only_if_live,
    SSA_FUNCTIONS,
    lambda code: judges.judge_replaced(split_only_if_live(code), code),
    read_function,
)

EXERCISES = with_mistakes(
    mistakes,
    Question(
        "predict_interference",
        2,
        set[Var],
        partial(judges.judge_rivals, function=function(PUZZLE)),
        "Give the variables that interfere with `x`.",
        function(PUZZLE),
    ),
    REPLACE_PHIS,
    SEQUENTIALIZE,
    INTERFERENCE,
    COALESCE,
    THRIFTY_SPLITTING.question("break_thrifty_splitting", 3),
)
