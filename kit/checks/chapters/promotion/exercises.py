"""Chapter 9's exercises."""

from functools import partial

from kit.checks.behaviour import function
from kit.checks.breaking import Breaker, as_answer_to
from kit.checks.chapters.promotion import definitions, inputs, judges, mistakes
from kit.checks.chapters.promotion.faulty import forward_hopefully
from kit.checks.chapters.promotion.given import ESCAPE_PUZZLE, FORWARDING_PUZZLE
from kit.checks.chapters.promotion.inputs import ANY
from kit.checks.exercise import Criterion, Growth, Implement, Question, with_mistakes
from kit.checks.quality import at_most
from kit.checks.subjects.memory import ANY_MEMORY, MEMORY_FUNCTIONS, handed_down, many_cells
from kit.checks.subjects.subject import Family
from kit.ir import Function, KitError, Var

MODULE = "kit.passes.promotion"
CELLS = "a chain of blocks with a cell each"
implement = partial(Implement, module=MODULE, params=("function",), returns=Function)

PROMOTABLE_CELLS = implement(
    "promotable_cells",
    subject=ANY_MEMORY,
    returns=set[Var],
    valid=judges.uses_types_plainly,
    judge=judges.judge_cells,
    expected=definitions.promotable,
    gate=Criterion("one plain cell", 0, inputs.EASY),
    criteria=(
        Criterion("sizes", 1, inputs.SIZES),
        Criterion("escapes", 3, inputs.ESCAPES),
        Criterion("copies", 2, inputs.COPIES, f"loops {ANY}"),
    ),
    traps=inputs.ODD_CELLS,
    growth=(
        Growth(CELLS, "When an address escapes", lambda n: (many_cells(n),), 512),
        Growth("a long chain of copies", "Seeing through copies", lambda n: (handed_down(n),), 512),
    ),
    forbidden=(f"{MODULE}:promote",),
)

CELLS_TO_VARIABLES = implement(
    "cells_to_variables",
    subject=MEMORY_FUNCTIONS,
    params=("function", "cells"),
    prepare=lambda main: (main, definitions.promotable(main)),
    valid=judges.has_typed_cells,
    judge=judges.judge_variables,
    gate=Criterion("one plain cell", 0, inputs.EASY),
    criteria=(
        Criterion("straight code", 2, inputs.STRAIGHT, f"straight {ANY}"),
        Criterion("branches and loops", 3, inputs.FLOW, "irreducible copies calls"),
        Criterion("fresh cells", 2, inputs.FRESH, precision=True),
    ),
    traps=inputs.ODD_VARIABLES,
    quality=at_most(judges.needed_phis, "The result is right, but in SSA it needs {} phi(s)"),
    growth=(Growth(CELLS, "From cells to variables", inputs.all_cells, 512),),
    forbidden=(f"{MODULE}:promote",),
)

FORWARD_STORES = implement(
    "forward_stores",
    subject=MEMORY_FUNCTIONS,
    valid=judges.uses_types_plainly,
    judge=judges.judge_forwarding,
    gate=Criterion("a store and its load", 0, inputs.EASY, precision=True),
    criteria=(
        Criterion("aliases", 2, inputs.ALIASES, "straight derived arrays"),
        Criterion("calls and edges", 2, inputs.ELSEWHERE, f"loops {ANY}"),
        Criterion("loads removed", 2, inputs.CERTAIN, f"branches {ANY}", precision=True),
    ),
    traps=inputs.ODD_LOADS,
    families=[Family(inputs.crowded, 130)],
    quality=at_most(judges.count_loads, "The result is right, but keeps {} load(s)"),
    growth=(
        Growth(CELLS, "What a block knows", lambda n: (many_cells(n),), 512),
        Growth("one block that loads from many addresses", "What a block knows", inputs.many_loads),
    ),
)

PREDICT_PROMOTABLE = Question(
    "predict_promotable",
    2,
    set[Var],
    lambda answer: judges.judge_cells(answer, function(ESCAPE_PUZZLE)),
    "Give the allocations that are promotable as the function stands.",
    function(ESCAPE_PUZZLE),
)

PREDICT_FORWARDED = Question(
    "predict_forwarded",
    2,
    set[Var],
    judges.judge_predicted_loads,
    "Give the destinations of the loads that the lesson's rules turn into copies.",
    function(FORWARDING_PUZZLE),
)


def _read_main(text: str) -> Function:
    main = function(text)
    if main.name != "main" or sum(1 for _ in main.statements()) > 40:
        raise KitError("Write a `@main` of at most 40 instructions, before any other")
    return main


HOPEFUL = Breaker(
    forward_hopefully,
    MEMORY_FUNCTIONS,
    as_answer_to(FORWARD_STORES, forward_hopefully),
    _read_main,
)

EXERCISES = with_mistakes(
    mistakes,
    PREDICT_PROMOTABLE,
    PROMOTABLE_CELLS,
    CELLS_TO_VARIABLES,
    PREDICT_FORWARDED,
    FORWARD_STORES,
    HOPEFUL.question("break_hopeful_forwarding", 3),
)
