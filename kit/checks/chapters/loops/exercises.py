"""Chapter 15's exercises."""

from random import Random
from typing import Any

from kit import draw
from kit.checks import behaviour
from kit.checks.breaking import Breaker
from kit.checks.chapters.loops import inputs, judges, mistakes
from kit.checks.chapters.loops.faulty import replace_tests
from kit.checks.exercise import Criterion, Failure, Growth, Implement, Question, with_mistakes
from kit.checks.pictures import beside
from kit.checks.subjects.functions import REACHABLE_FUNCTIONS, SSA_FUNCTIONS, UNRUN_FUNCTIONS
from kit.checks.subjects.graphs import GRAPHS
from kit.ir import Function, Label
from kit.support.loops import Forest

PACKAGE = "kit.passes.loops"
IN_A_ROW, IRREGULAR = "many loops in a row", ["irreducible", "loops unreachable"]

PREDICT_DEPTHS = Question(
    "predict_loop_depths",
    2,
    dict[Label, int],
    lambda answer: judges.judge_depths(answer, *inputs.PUZZLE),
    "Give the number of natural loops that contain each node.",
    inputs.PUZZLE,
)


def _draw_forest(failure: Failure) -> Any:
    (graph, entry, _), found = failure.args, failure.output
    return beside(
        draw.graph(graph, entry, title="Input", marked=failure.flaw.marked),
        found and draw.panel(your_loop=found.loop, your_parent=found.parent),
    )


LOOP_FOREST = Implement(
    "loop_forest",
    f"{PACKAGE}.forest",
    GRAPHS,
    params=("graph", "entry", "idom"),
    returns=Forest,
    prepare=inputs.with_idom,
    judge=judges.judge_forest,
    gate=Criterion("one short loop", 0, ["abcb bd", "abcb cd", "abcdc de"]),
    criteria=(
        Criterion("single loops", 2, [*inputs.SINGLE, "a", "abd acd"]),
        Criterion("nests", 2, [*inputs.NESTS, *inputs.FAR_EXITS], "loops"),
        Criterion("irreducible and unreachable parts", 1, inputs.IRREGULAR, IRREGULAR),
    ),
    traps=inputs.ODD_GRAPHS,
    most_disguised=60,
    growth=(Growth(IN_A_ROW, "Finding the forest", inputs.graph_of_loops),),
    picture=_draw_forest,
)

ADD_PREHEADERS = Implement(
    "add_preheaders",
    f"{PACKAGE}.shape",
    UNRUN_FUNCTIONS,
    params=("function", "forest"),
    returns=Function,
    prepare=inputs.with_forest,
    judge=judges.judge_preheaders,
    gate=Criterion("one way in", 0, inputs.ONE_WAY_IN),
    criteria=(
        Criterion("loops entered by a branch", 2, inputs.FROM_BRANCHES),
        Criterion("several ways in", 2, inputs.MANY_WAYS_IN, inputs.random_nest),
    ),
    traps=[*inputs.ODD_WAYS_IN, *map(inputs.random_nest, map(Random, range(25)))],
    most_disguised=40,
    growth=(Growth(IN_A_ROW, "Preheaders", inputs.function_of_loops, 1_024),),
)

CERTAIN_BLOCKS = Implement(
    "certain_blocks",
    f"{PACKAGE}.invariants",
    GRAPHS,
    params=("graph", "idom", "forest"),
    returns=set[Label],
    prepare=inputs.with_tree_and_forest,
    judge=judges.judge_certain,
    gate=Criterion("one exit", 0, ["abcb bd", "abcb cd"]),
    criteria=(
        Criterion("single loops", 1, [*inputs.SINGLE, *inputs.EXITS]),
        Criterion("nests", 2, [*inputs.NESTS, *inputs.FAR_EXITS], ["loops", "irreducible"]),
    ),
    traps=inputs.ODD_GRAPHS,
    most_disguised=60,
    growth=(
        Growth(IN_A_ROW, "Blocks that are certain to run", inputs.loops_in_a_row),
        Growth("one long loop", "Blocks that are certain to run", inputs.one_long_loop, 1_024),
    ),
)

HOIST_INVARIANTS = Implement(
    "hoist_invariants",
    f"{PACKAGE}.invariants",
    UNRUN_FUNCTIONS,
    params=("function", "forest", "hoist_to", "pinned"),
    returns=Function,
    extras=inputs.some_names,
    prepare=inputs.with_targets,
    judge=judges.judge_hoisted,
    gate=Criterion("one invariant", 0, inputs.unpinned(inputs.INVARIANT)),
    criteria=(
        Criterion("chains of invariants", 2, inputs.unpinned(inputs.CHAINS)),
        Criterion("effects and failures", 1, inputs.unpinned(inputs.RISKY), "loops division calls"),
        Criterion("nests", 2, inputs.unpinned(inputs.NESTED), inputs.random_nest),
    ),
    traps=inputs.unpinned([*inputs.ODD_CODE, inputs.deep_nest(4), inputs.deep_nest(11)]),
    most_disguised=40,
    growth=(Growth("a long chain of invariants", "Moving the code", inputs.long_loop, 1_024),),
)


def _draw_order(failure: Failure) -> Any:
    (function, count), order = failure.args, failure.output
    notes = {label: f"runs {times} times" for label, times in count.items()}
    return beside(
        draw.cfg(function, title="Input", notes=notes, marked=failure.flaw.marked),
        order and draw.text("\n".join(order), "Your order"),
    )


ARRANGE_BLOCKS = Implement(
    "arrange_blocks",
    f"{PACKAGE}.layout",
    REACHABLE_FUNCTIONS,
    params=("function", "count"),
    returns=list[Label],
    extras=inputs.some_counts,
    prepare=inputs.with_counts,
    valid=inputs.no_ring_of_jumps,
    judge=judges.judge_order,
    gate=Criterion("no branches", 0, inputs.SCATTERED),
    criteria=(
        Criterion("jumps that compete", 2, inputs.CHOICES),
        Criterion("returns, and any function", 2, inputs.RETURNS, ["loops", "irreducible"]),
    ),
    traps=[*inputs.CHOICES, *inputs.CLOSE_COUNTS],
    growth=(Growth("a chain of diamonds", "Block layout", inputs.counted_diamonds, 1_024),),
    picture=_draw_order,
)

REPLACE_TESTS = Breaker(
    replace_tests,
    SSA_FUNCTIONS,
    lambda function: behaviour.judge_pass(function, replace_tests(function), ssa=True),
    lambda source: SSA_FUNCTIONS.normal(behaviour.read_function(source)),
)

EXERCISES = with_mistakes(
    mistakes,
    PREDICT_DEPTHS,
    LOOP_FOREST,
    ADD_PREHEADERS,
    CERTAIN_BLOCKS,
    HOIST_INVARIANTS,
    ARRANGE_BLOCKS,
    REPLACE_TESTS.question("break_test_replacement", 2),
)
