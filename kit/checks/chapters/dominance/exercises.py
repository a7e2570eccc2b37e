"""Chapter 3's exercises."""

from typing import Any

from kit import draw
from kit.checks.breaking import Breaker, as_answer_to
from kit.checks.chapters.dominance import definitions, inputs, judges, mistakes
from kit.checks.chapters.dominance.faulty import dominators_in_two_sweeps
from kit.checks.chapters.dominance.inputs import PUZZLE
from kit.checks.chapters.dominance.judges import Frontiers
from kit.checks.exercise import Criterion, Failure, Flaw, Growth, Implement, Question, with_mistakes
from kit.checks.pictures import beside, tree_picture
from kit.checks.subjects.graphs import GRAPHS, Flow
from kit.ir import Graph, KitError, Label

MODULE = "kit.passes.dominance"
DIAMONDS = "a chain of diamonds"


def _by_shape(*points: int) -> tuple[Criterion, ...]:
    return (
        Criterion("branches and joins", points[0], inputs.ACYCLIC, "acyclic"),
        Criterion("loops", points[1], inputs.LOOPS, "loops"),
        Criterion("irreducible graphs", points[2], inputs.IRREDUCIBLE, "irreducible"),
        Criterion("unreachable nodes", points[3], inputs.UNREACHABLE, "loops unreachable"),
    )


def _draw_tree(failure: Failure) -> Any:
    marked, tree = failure.flaw.marked, failure.output
    return beside(
        draw.tree(*failure.args, title="Input, as a tree", marked=marked),
        tree and draw.graph(tree, title="Your result", marked=marked),
    )


DOMINATOR_TREE = Implement(
    "dominator_tree",
    MODULE,
    GRAPHS,
    params=("idom", "entry"),
    returns=Graph,
    prepare=inputs.only_idom,
    judge=judges.judge_tree,
    gate=Criterion("trees of one level", 0, ["ab", "ab ac"]),
    criteria=(Criterion("any tree", 2, inputs.ACYCLIC, "loops"),),
    growth=(Growth(DIAMONDS, "The dominator tree", lambda n: inputs.diamonds(n)[:0:-1]),),
    picture=_draw_tree,
)

IMMEDIATE_DOMINATORS = Implement(
    "immediate_dominators",
    MODULE,
    GRAPHS,
    params=("graph", "entry"),
    returns=dict[Label, Label],
    judge=judges.judge_idom,
    expected=definitions.closest_dominators,
    gate=Criterion("graphs with no joins", 0, inputs.NO_JOINS),
    criteria=_by_shape(3, 2, 2, 1),
    traps=inputs.TANGLES,
    growth=(Growth(DIAMONDS, "Finding the tree", lambda n: inputs.diamonds(n)[:2], 1_024),),
    picture=tree_picture,
)

DOMINANCE_FRONTIERS = Implement(
    "dominance_frontiers",
    MODULE,
    GRAPHS,
    params=("graph", "entry", "idom"),
    returns=Frontiers,
    prepare=inputs.with_idom,
    judge=judges.judge_frontiers,
    expected=lambda graph, entry, idom: definitions.frontiers(graph, entry),
    gate=Criterion("one join", 0, inputs.ONE_JOIN),
    criteria=_by_shape(2, 2, 1, 1),
    traps=inputs.TANGLES[:16],
    growth=(Growth(DIAMONDS, "Computing frontiers", inputs.diamonds, 1_024),),
)


def _draw_starts(failure: Failure) -> Any:
    (frontiers, nodes), found = failure.args, failure.output
    return beside(
        draw.graph(frontiers, title="Arrows to each frontier; start shaded", shaded=nodes),
        found is not None
        and draw.graph(frontiers, title="Your result", shaded=found, marked=failure.flaw.marked),
    )


ITERATED_FRONTIER = Implement(
    "iterated_frontier",
    MODULE,
    GRAPHS,
    params=("frontiers", "nodes"),
    returns=set[Label],
    extras=inputs.some_nodes,
    prepare=inputs.with_frontiers,
    judge=judges.judge_iterated,
    expected=definitions.closure,
    gate=Criterion("one round", 0, [("abd acd", {"b"}), ("abc ac ade ae", {"b", "d"})]),
    criteria=(
        Criterion("nested joins", 2, [("abcdefg ce bf ag", {"d"}), ("ab", set())], "acyclic"),
        Criterion("loops", 2, [("abcb bd", {"b", "c"}), ("abceb bde", {"d"})], "irreducible"),
    ),
    # The last two take a round for nearly every node.
    traps=[*inputs.STARTS, *((inputs.IRREDUCIBLE[-1], {end}) for end in "bh")],
    growth=(Growth("deeply nested joins", "Iterated frontiers", inputs.nested_joins, 4_096),),
    picture=_draw_starts,
)

PREDICT_IDOM = Question(
    "predict_idom",
    2,
    dict[Label, Label],
    lambda answer: judges.judge_idom(answer, *PUZZLE),
    "Give the immediate dominator of each node but the entry.",
    PUZZLE,
)


def _judge_predicted_frontiers(answer: Frontiers) -> Flaw | None:
    for node in "bcef":
        if node not in answer:
            return Flaw("no key", f"The frontier of `{node}` is missing.")
    return judges.judge_frontiers(definitions.frontiers(*PUZZLE) | answer, *PUZZLE, {})


PREDICT_FRONTIERS = Question(
    "predict_frontiers",
    2,
    Frontiers,
    _judge_predicted_frontiers,
    "Give the dominance frontiers of `b`, `c`, `e` and `f`.",
    PUZZLE,
)


def _read_graph(graph: Graph) -> Flow:
    if len(graph) > 20:
        raise KitError(f"The graph has {len(graph)} nodes, and may have at most 20")
    return Flow(graph, "entry")


TWO_SWEEPS = Breaker(
    dominators_in_two_sweeps,
    GRAPHS,
    as_answer_to(IMMEDIATE_DOMINATORS, dominators_in_two_sweeps),
    _read_graph,
    result=lambda flow: draw.tree(dominators_in_two_sweeps(*flow), flow.entry, title="Its answer"),
)

EXERCISES = with_mistakes(
    mistakes,
    PREDICT_IDOM,
    DOMINATOR_TREE,
    IMMEDIATE_DOMINATORS,
    PREDICT_FRONTIERS,
    DOMINANCE_FRONTIERS,
    ITERATED_FRONTIER,
    TWO_SWEEPS.question("break_two_sweeps", 3, Graph),
)
