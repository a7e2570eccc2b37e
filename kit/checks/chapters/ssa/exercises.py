"""Chapter 4's exercises."""

from functools import partial
from typing import Any

from kit import draw
from kit.checks.behaviour import function
from kit.checks.breaking import Breaker
from kit.checks.chapters.ssa import definitions, inputs, judges, mistakes
from kit.checks.chapters.ssa.definitions import Placement, Sites
from kit.checks.chapters.ssa.faulty import may_need_phis
from kit.checks.chapters.ssa.inputs import BRANCHES, UNDEFINED, all_defined, in_each_order, placing
from kit.checks.exercise import Criterion, Failure, Flaw, Growth, Implement, Question, with_mistakes
from kit.checks.pictures import beside
from kit.checks.subjects.function_traps import WITH_PHIS
from kit.checks.subjects.functions import FUNCTIONS, REACHABLE_FUNCTIONS
from kit.checks.subjects.graphs import GRAPHS
from kit.checks.subjects.large_functions import relay
from kit.checks.subjects.subject import Family
from kit.ir import Function, KitError, remove_unreachable

MODULE = "kit.passes.ssa"
on_functions = partial(Implement, module=MODULE, subject=REACHABLE_FUNCTIONS)
DIAMONDS, WHERE = "a chain of diamonds", mistakes.WHERE

DEFINITION_SITES = on_functions(
    "definition_sites",
    params=("function",),
    returns=Sites,
    judge=judges.judge_sites,
    expected=definitions.assigned_in,
    gate=Criterion("one block", 0, inputs.ONE_BLOCK),
    criteria=(Criterion("any function", 2, [*BRANCHES, inputs.ROTATION], "loops calls"),),
    traps=WITH_PHIS,
    growth=(Growth("a chain of blocks", WHERE, lambda n: (relay(n),), 1_024),),
)


def _draw_placing(failure: Failure) -> Any:
    def drawn(title: str, found: Placement) -> Any:
        notes = {node: found[node] for node in graph if found.get(node)}
        return draw.graph(*failure.specimen, title=title, notes=notes, marked=failure.flaw.marked)

    graph, _, sites, _ = failure.args
    assigned = {node: {var for var in sites if node in sites[var]} for node in graph}
    return beside(
        drawn("Assignments", assigned), failure.output and drawn("Your phis", failure.output)
    )


PLACE_PHIS = Implement(
    "place_phis",
    MODULE,
    GRAPHS,
    params=("graph", "frontiers", "sites", "wanted"),
    returns=Placement,
    extras=inputs.some_sites,
    prepare=inputs.for_placing,
    valid=lambda graph, frontiers, *_: graph.keys() == frontiers.keys(),
    lacks=("an unreachable node",),
    judge=judges.judge_placement,
    expected=lambda graph, _, sites, wanted: definitions.needed_phis(graph, sites, wanted),
    gate=Criterion("one join", 0, [placing("abd acd", "bc"), placing("abc ac", "ab")]),
    criteria=(
        Criterion("nested joins", 1, inputs.NESTED, inputs.all_wanted("acyclic")),
        Criterion("loops", 2, inputs.LOOPING, inputs.all_wanted("irreducible")),
        Criterion("pruning", 1, inputs.PRUNED, "loops"),
    ),
    traps=inputs.ODD_PLACINGS,
    families=[Family(inputs.nested_joins, 130)],
    growth=(
        Growth(DIAMONDS, WHERE, inputs.assigned_everywhere, 512),
        Growth("nested branches", WHERE, inputs.assigned_innermost, 1_024),
    ),
    picture=_draw_placing,
)

INSERT_PHIS = on_functions(
    "insert_phis",
    params=("function", "placement"),
    returns=Function,
    extras=inputs.some_placement,
    prepare=inputs.for_inserting,
    judge=judges.judge_insertion,
    gate=Criterion("one phi", 0, [(inputs.JOIN, {"j": {"x"}}), (inputs.LOOP, {"loop": {"a"}})]),
    criteria=(Criterion("any placement", 2, BRANCHES + UNDEFINED, "irreducible floats"),),
    traps=[inputs.MANY_PHIS],
    growth=(Growth(DIAMONDS, WHERE, inputs.large_insertion, 256),),
)


RENAME_VARIABLES = on_functions(
    "rename_variables",
    params=("function", "tree"),
    returns=Function,
    extras=inputs.some_orders,
    prepare=inputs.for_renaming,
    judge=judges.judge_renaming,
    gate=Criterion("one block", 0, inputs.ONE_BLOCK),
    criteria=(
        Criterion("straight code", 1, [inputs.INCREMENT, inputs.PARAMETER], "straight calls"),
        Criterion("branches", 3, in_each_order(*BRANCHES), all_defined("branches")),
        Criterion("loops", 2, in_each_order(inputs.LOOP), all_defined("irreducible floats")),
        Criterion("paths with no definition", 1, in_each_order(*UNDEFINED), inputs.unpruned),
        Criterion("awkward names", 1, inputs.NAMES, all_defined("branches names")),
    ),
    traps=inputs.ODD_RENAMINGS,
    families=[Family(inputs.reassigned, 260)],
    growth=(Growth(DIAMONDS, "Renaming", inputs.large_renaming, 256),),
    forbidden=(f"{MODULE}:to_ssa", "kit.checks.chapters.ssa.judges"),
)


def _read_function(source: str) -> Function:
    if len((code := function(source)).blocks) > 20:
        raise KitError("The function may have at most 20 blocks")
    return code


def _overlooked(code: Function) -> Flaw | None:
    remove_unreachable(code := code.copy())
    for label, variables in definitions.phis_for(code).items():
        for var in sorted(variables - may_need_phis(code)):
            return Flaw("overlooked", f"`{var}` is defined once, yet needs a phi in `{label}`.")
    return None


DEFINED_ONCE = Breaker(
    may_need_phis,
    FUNCTIONS,
    _overlooked,
    _read_function,
    "Every variable that needs a phi here is defined more than once.",
)

EXERCISES = with_mistakes(
    mistakes,
    Question(
        "predict_rotation",
        2,
        list[tuple[int, int]],
        judges.judge_rotation,
        "Give the pair of ints on each line that this function prints.",
        function(inputs.ROTATION),
    ),
    Question(
        "predict_phis",
        3,
        Placement,
        judges.judge_predicted_phis,
        "Give the variables that have a phi in each block, in pruned SSA.",
        function(inputs.PUZZLE),
    ),
    DEFINITION_SITES,
    PLACE_PHIS,
    INSERT_PHIS,
    RENAME_VARIABLES,
    DEFINED_ONCE.question("break_defined_once", 3),
)
