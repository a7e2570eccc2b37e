"""Chapter 10's exercises."""

from functools import partial
from typing import Any

from kit import draw
from kit.checks.breaking import Breaker
from kit.checks.chapters.postdominance import definitions, inputs, judges, mistakes
from kit.checks.chapters.postdominance.definitions import EXIT, Controllers, Ipdom
from kit.checks.chapters.postdominance.faulty import free_at_post_dominator
from kit.checks.chapters.postdominance.inputs import PUZZLE, bare_branches, quiet
from kit.checks.exercise import Criterion, Failure, Flaw, Growth, Implement, Question, with_mistakes
from kit.checks.pictures import beside
from kit.checks.quality import all_of, at_most, in_every_run
from kit.checks.subjects import shapes
from kit.checks.subjects.graphs import GRAPHS, Flow
from kit.checks.subjects.memory import UNFREED_FUNCTIONS
from kit.checks.subjects.subject import Family
from kit.ir import Function, KitError, Label, parse, verify
from kit.passes.ssa import to_ssa

MODULE = "kit.passes.postdominance"
DIAMONDS = "a chain of diamonds"
_on_graphs = partial(Implement, module=MODULE, subject=GRAPHS, extras=inputs.some_exit)


def _draw_ipdom(failure: Failure) -> Any:
    (graph, exit), marked, tree = failure.args, failure.flaw.marked, failure.output
    whole = definitions.with_exit(graph, exit)
    return beside(
        draw.graph(whole, title="Input, with its virtual exit", marked=marked),
        tree is not None and draw.tree(tree, exit, title="Your tree", marked=marked[:1]),
    )


IMMEDIATE_POST_DOMINATORS = _on_graphs(
    "immediate_post_dominators",
    params=("graph", "exit"),
    returns=Ipdom,
    prepare=lambda flow, exit: (flow.graph, exit),
    valid=lambda graph, exit: exit not in graph,
    judge=judges.judge_ipdom,
    expected=definitions.closest_post_dominators,
    gate=Criterion("one return and no loop", 0, [(edges, "the_end") for edges in inputs.EASY]),
    criteria=(
        Criterion("several returns", 2, inputs.BRANCHES, "acyclic"),
        Criterion("loops", 1, inputs.LOOPS, inputs.returning_graph),
        Criterion("endless loops", 1, inputs.ENDLESS, "irreducible"),
    ),
    traps=inputs.ODD_GRAPHS,
    growth=(Growth(DIAMONDS, "One way out", lambda n: (shapes.diamonds(n), EXIT), 1_024),),
    picture=_draw_ipdom,
)


def _draw_group(failure: Failure) -> Any:
    (ipdom, nodes), title = failure.args, "The tree, with the given nodes shaded"
    marked = [failure.output]
    return draw.tree(ipdom, failure.specimen.entry, title=title, shaded=nodes, marked=marked)


NEAREST_COMMON_POST_DOMINATOR = _on_graphs(
    "nearest_common_post_dominator",
    params=("ipdom", "nodes"),
    returns=Label,
    extras=inputs.some_nodes,
    prepare=inputs.as_tree,
    valid=lambda ipdom, nodes: bool(nodes),
    judge=judges.judge_nearest,
    expected=definitions.nearest_common,
    gate=Criterion("two arms", 0, inputs.TWO_ARMS),
    criteria=(Criterion("any nodes", 2, inputs.GROUPS, inputs.random_tree, count=40),),
    traps=[*inputs.odd_ones_out(), *inputs.named_like_the_exit()],
    families=[Family(inputs.far_apart, 130)],
    growth=(Growth("two long arms", "Where paths meet again", inputs.two_long_arms, 4_096),),
    picture=_draw_group,
)

CONTROL_DEPENDENCES = _on_graphs(
    "control_dependences",
    params=("graph", "ipdom"),
    returns=Controllers,
    prepare=inputs.with_ipdom,
    judge=judges.judge_controllers,
    expected=definitions.controllers,
    gate=Criterion("one branch", 0, inputs.EASY[1:]),
    criteria=(
        Criterion("nested branches", 2, inputs.BRANCHES, "acyclic"),
        Criterion("loops", 1, inputs.LOOPS + inputs.ENDLESS, "irreducible"),
    ),
    traps=inputs.ODD_GRAPHS,
    growth=(Growth(DIAMONDS, mistakes.WHO, lambda n: inputs.diamonds(n)[:2], 1_024),),
)

REMOVE_USELESS_CODE = Implement(
    "remove_useless_code",
    MODULE,
    inputs.MAY_NOT_END,
    params=("function", "ipdom", "controllers"),
    returns=Function,
    prepare=inputs.analysed,
    judge=judges.judge_removal,
    gate=Criterion("unread results", 0, inputs.UNREAD, precision=True),
    criteria=(
        Criterion("effects under branches", 1, inputs.EFFECTS),
        Criterion("phis", 1, inputs.PHIS, quiet("branches")),
        Criterion("loops", 1, inputs.SPINNING, [quiet("irreducible"), bare_branches]),
        Criterion("useless branches", 3, inputs.USELESS, quiet("loops"), precision=True),
    ),
    traps=inputs.ODD_CODE,
    families=[Family(inputs.deep_inside, 130)],
    most_disguised=70,
    quality=all_of(
        branches=at_most(judges.count_branches, "The result keeps {} branch(es)"),
        statements=at_most(judges.count_statements, "The result keeps {} phis and instructions"),
    ),
    growth=(Growth(DIAMONDS, "Deleting branches", inputs.analysed_diamonds, 512),),
)

INSERT_FREES = Implement(
    "insert_frees",
    MODULE,
    UNFREED_FUNCTIONS,
    params=("function",),
    returns=Function,
    valid=definitions.plainly_typed,
    judge=judges.judge_frees,
    gate=Criterion("straight code", 0, inputs.STRAIGHT),
    criteria=(
        Criterion("branches", 2, inputs.ARMS, "branches", count=3),
        Criterion("loops", 1, inputs.TRIPS, "irreducible", count=3),
        Criterion("derived pointers", 1, inputs.DERIVED, "loops derived", count=3),
        Criterion("escapes", 1, inputs.ESCAPING, "loops derived escapes calls", count=3),
        Criterion("peak memory", 1, inputs.CROWDED, "loops arrays", precision=True, count=3),
    ),
    traps=inputs.ODD_POINTERS,
    most_disguised=60,
    quality=in_every_run(judges.peaks, "peak", "holds {} cells at once"),
    growth=(
        Growth(f"{DIAMONDS} with one allocation", mistakes.DYING, inputs.shared_cell, 256),
        Growth("a chain of derived pointers", mistakes.DERIVING, inputs.walking_pointer, 1_024),
    ),
    forbidden=(f"{MODULE}:free_automatically", f"{MODULE}:pointer_families"),
)


def _judge_prediction(answer: Controllers) -> Flaw | None:
    for node in "bdfh":
        if node not in answer:
            return Flaw("no key", f"The controllers of `{node}` are missing.")
    graph, ipdom = inputs.with_ipdom(PUZZLE)
    return judges.judge_controllers(definitions.controllers(graph, ipdom) | answer, graph, ipdom)


PREDICT_CONTROLLERS = Question(
    "predict_controllers",
    2,
    Controllers,
    _judge_prediction,
    "Give the controllers of `b`, `d`, `f` and `h`.",
    Flow(definitions.with_exit(PUZZLE.graph, EXIT), PUZZLE.entry),
)


def _read_main(source: str) -> Function:
    program = parse(source)
    if list(program.functions) != ["main"] or program.main.type:
        raise KitError("The program must be one function, `@main`, with no result")
    if sum(1 for _ in program.main.statements()) > 60:
        raise KitError("The program may have at most 60 instructions")
    verify(program)
    function = to_ssa(program.main)
    for owner in definitions.allocations(function):
        if definitions.escapes(function, owner):
            raise KitError(f"The allocation of `{owner}` escapes, so no pass need free it")
    return function


def _leak(function: Function) -> Flaw | None:
    flaw = judges.judge_frees(free_at_post_dominator(function), function)
    if flaw and flaw.rule != "leak":
        raise KitError(f"The pass goes wrong, but not by leaking. {flaw.message[:-1]}")
    return flaw


LEAKING = Breaker(free_at_post_dominator, UNFREED_FUNCTIONS, _leak, _read_main)

EXERCISES = with_mistakes(
    mistakes,
    PREDICT_CONTROLLERS,
    IMMEDIATE_POST_DOMINATORS,
    NEAREST_COMMON_POST_DOMINATOR,
    CONTROL_DEPENDENCES,
    REMOVE_USELESS_CODE,
    LEAKING.question("break_post_dominator_free", 3),
    INSERT_FREES,
)
