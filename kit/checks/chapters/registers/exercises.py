"""Chapter 17's exercises."""

from functools import partial
from typing import Any

from kit import draw
from kit.checks.behaviour import function, read_function
from kit.checks.breaking import Breaker
from kit.checks.chapters.out_of_ssa.inputs import optimised
from kit.checks.chapters.registers import definitions, inputs, judges, mistakes
from kit.checks.chapters.registers.faulty import colour_by_intervals
from kit.checks.chapters.registers.given import PUZZLE
from kit.checks.chapters.registers.inputs import FIT, no_lengths, placed, whole
from kit.checks.exercise import Criterion, Failure, Growth, Implement, Question, with_mistakes
from kit.checks.pictures import beside
from kit.checks.subjects.functions import SSA_FUNCTIONS, UNRUN_FUNCTIONS
from kit.checks.subjects.parallel_copies import PARALLEL_COPIES, ParallelCopy
from kit.ir import Label, Var
from kit.support.registers import Distances, Plan

SPILLING, COLOURING = "kit.passes.registers.spilling", "kit.passes.registers.colouring"
BLOCK = "one long block"


def _draw_distances(failure: Failure) -> Any:
    (code, lengths), marked = failure.args, failure.flaw.marked
    long = {f"{a}→{b}": length for (a, b), length in lengths.items() if length}
    found = {label: each for label, each in (failure.output or {}).items() if label in code.blocks}
    picture = draw.cfg(code, title="Input, with your distances", footnotes=found, marked=marked)
    return beside(picture, long and draw.panel(edges_with_a_length=long))


NEXT_USES = Implement(
    "next_uses",
    SPILLING,
    UNRUN_FUNCTIONS,
    params=("function", "lengths"),
    returns=Distances,
    extras=inputs.some_lengths,
    prepare=inputs.with_lengths,
    judge=judges.judge_distances,
    expected=definitions.distances_of,
    gate=Criterion("two blocks", 0, no_lengths(inputs.TWO_BLOCKS, inputs.READ_TWICE)),
    criteria=(
        Criterion("branches and phis", 2, inputs.BRANCHES, optimised("branches")),
        Criterion("loops", 2, inputs.LOOPS, optimised("loops irreducible")),
    ),
    traps=inputs.ODD_PATHS,
    growth=(Growth("a chain of loops", "How far is the next use?", inputs.many_loops, 256),),
    picture=_draw_distances,
)


def _draw_plan(failure: Failure) -> Any:
    (code, k, *_), marked = failure.args, failure.flaw.marked
    plan = {label: sets for label, sets in (failure.output or {}).items() if label in code.blocks}
    first = draw.cfg(code, title=f"Input, with k = {k}", marked=marked)
    if failure.flaw.rule in ("left out", "evicted", "too many"):
        return beside(first, draw.cfg(judges.spilled_by(plan, code), title="By your plan"))
    return beside(first, plan and draw.panel(your_plan=plan))


PLAN_REGISTERS = Implement(
    "plan_registers",
    SPILLING,
    UNRUN_FUNCTIONS,
    params=("function", "k", "distances", "peaks"),
    returns=Plan,
    extras=lambda rng, code: (rng.choice([FIT, FIT, FIT, 2, 2, 3, 4]),),
    prepare=inputs.with_distances,
    judge=judges.judge_plan,
    gate=Criterion("room for everything", 0, inputs.ROOMY),
    criteria=(
        Criterion("valid plans", 3, inputs.CROWDED, inputs.crowded),
        Criterion("no needless spill", 1, inputs.FITTING, inputs.just_fitting),
        Criterion("good evictions", 2, inputs.EVICTIONS, precision=True),
        Criterion("good starts", 2, inputs.STARTS, precision=True),
    ),
    traps=[(each, FIT) for each in [*inputs.WAITING, *inputs.SHORT_LIVES]],
    most_disguised=60,
    quality=judges.FEW_SPILLS,
    heuristic=True,
    growth=(Growth(BLOCK, "Spilling one block", inputs.long_block_to_plan, 768),),
    picture=_draw_plan,
)


def _draw_colours(failure: Failure) -> Any:
    """The code over registers, under its signature, so that the parameters' colours show too."""
    code, _, variables = failure.args
    rest = set(code.types()) - variables
    return beside(
        draw.cfg(code, marked=failure.flaw.marked),
        failure.output and draw.cfg(judges.coloured_by(failure.output, code)),
        draw.panel(your_colours=failure.output or {}, not_to_be_coloured=rest),
    )


COLOUR_VARIABLES = Implement(
    "colour_variables",
    COLOURING,
    UNRUN_FUNCTIONS,
    params=("function", "live_out", "variables"),
    returns=dict[Var, int],
    extras=inputs.some_left_out,
    prepare=inputs.with_variables,
    judge=judges.judge_colours,
    gate=Criterion("one block", 0, whole(inputs.ONE_SUM, inputs.THREE_LIVE)),
    criteria=(
        Criterion("valid colours", 3, inputs.TO_COLOUR, optimised("branches irreducible"), count=6),
        Criterion("partners", 1, inputs.PARTNERS, precision=True),
        Criterion("distant partners", 2, inputs.DISTANT_PARTNERS, precision=True),
    ),
    traps=whole(*inputs.SHORT_LIVES, *inputs.WAITING),
    quality=judges.FEW_MOVES,
    heuristic=True,
    growth=(Growth(BLOCK, "Colouring in dominance order", inputs.long_block_to_colour, 768),),
    picture=_draw_colours,
)


def _draw_moves(failure: Failure) -> Any:
    wanted, moves = ParallelCopy(failure.args[0], "t0"), failure.output
    return beside(
        PARALLEL_COPIES.draw(wanted, title="Where values must go", marked=failure.flaw.marked),
        moves and draw.text("\n".join(f"{a} ← {b}" for a, b in moves), "Your moves"),
    )


ORDER_MOVES = Implement(
    "order_moves",
    COLOURING,
    PARALLEL_COPIES,
    params=("copies",),
    returns=judges.Moves,
    extras=inputs.some_in_memory,
    prepare=inputs.as_locations,
    judge=judges.judge_moves,
    gate=Criterion("registers", 0, [placed("ab"), placed("ab cd")]),
    criteria=(
        Criterion("chains", 1, inputs.CHAINS, "chains"),
        Criterion("cycles", 1, inputs.CYCLES, ("cycles", "any")),
    ),
    traps=inputs.ALL_SMALL_COPIES,
    most_disguised=60,
    growth=(Growth("long chains", "Phis as permutations", inputs.long_chains),),
    picture=_draw_moves,
)

INTERVALS = Breaker(
    colour_by_intervals,
    SSA_FUNCTIONS,
    lambda code: judges.judge_registers(colour_by_intervals(code), code),
    lambda source: SSA_FUNCTIONS.normal(read_function(source)),
)

EXERCISES = with_mistakes(
    mistakes,
    Question(
        "predict_pressure",
        2,
        dict[Label, int],
        partial(judges.judge_pressures, function=function(PUZZLE)),
        "Give the highest register pressure in each block.",
        function(PUZZLE),
    ),
    ORDER_MOVES,
    NEXT_USES,
    COLOUR_VARIABLES,
    PLAN_REGISTERS,
    INTERVALS.question("break_intervals", 3),
)
