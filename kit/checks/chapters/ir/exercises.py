"""Chapter 1's exercises. The answers are parts of `kit.ir` itself."""

from typing import Any

from kit import draw
from kit.checks.chapters.ir import definitions, inputs, judges, mistakes
from kit.checks.chapters.ir.inputs import operands
from kit.checks.exercise import Criterion, Failure, Growth, Implement, Question, with_mistakes
from kit.checks.subjects.graphs import ANY_GRAPHS
from kit.checks.subjects.listings import LISTINGS
from kit.checks.subjects.subject import Values
from kit.ir import Function, Graph, Label
from kit.ir.ops import INT_MAX, INT_MIN

_ENDS = [(a, b) for a in (INT_MIN, INT_MAX) for b in (-1, 1, 2, a)]
_ANY_SHAPE = "irreducible unreachable"

DIVIDE = Implement(
    "divide",
    "kit.ir.ops",
    Values(inputs.smaller_operands),
    params=("a", "b"),
    returns=int,
    judge=judges.judge_quotient,
    expected=definitions.quotient,
    valid=lambda a, b: b != 0 and INT_MIN <= min(a, b) <= max(a, b) <= INT_MAX,
    gate=Criterion("positive operands", 0, [(12, 4), (7, 2), (0, 5), (9, 1)], operands(7, 1)),
    criteria=(
        Criterion("any signs", 2, [(-7, 2), (7, -2), (-7, -2), (-1, 1)], operands(7, 1, -1)),
        Criterion("large operands", 1, [(2**53 + 1, 1), (INT_MAX, 1)], operands(63, 1)),
        Criterion("the ends of the range", 1, _ENDS, operands(63, 1, -1)),
    ),
    traps=[*inputs.EDGE_OPERANDS, *inputs.NEAR_MULTIPLES],
)

PREDECESSORS = Implement(
    "predecessors",
    "kit.ir.graph",
    ANY_GRAPHS,
    params=("graph",),
    returns=Graph,
    prepare=lambda flow: (flow.graph,),
    judge=judges.judge_predecessors,
    expected=definitions.sources,
    gate=Criterion("chains", 0, ["abc", "ab", "a"]),
    criteria=(
        Criterion("branches and joins", 2, ["abd acd", "abc ac"], "acyclic"),
        Criterion("cycles and unreachable nodes", 1, ["abb", "aba", "ab xb y"], _ANY_SHAPE),
    ),
    growth=(Growth("many edges to one node", "The control-flow graph", inputs.funnel, 4_096),),
)


def _draw_order(failure: Failure) -> Any:
    (graph, entry), order = failure.args, failure.output or []
    notes = {node: f"#{i}" for i, node in enumerate(order, 1) if node in graph}
    title = "Input, numbered in your order" if notes else "Input"
    return draw.graph(graph, entry, title=title, notes=notes, marked=failure.flaw.marked)


REVERSE_POSTORDER = Implement(
    "reverse_postorder",
    "kit.ir.graph",
    ANY_GRAPHS,
    params=("graph", "entry"),
    returns=list[str],
    judge=judges.judge_order,
    gate=Criterion("chains and forks", 0, ["abcd", "cab", "ab ac", "a"]),
    criteria=(
        Criterion("joins", 3, inputs.JOINS, "acyclic"),
        Criterion("cycles", 2, ["abb", "abcb bd", "abca", "abcb ac", "aa"], "irreducible"),
        Criterion("unreachable nodes", 1, ["ab xb", "ab xyx"], "loops unreachable"),
    ),
    traps=inputs.TANGLES,
    growth=(Growth("a tree of branches", "Why it works", inputs.tree, 4_096),),
    picture=_draw_order,
)


def _draw_blocks(failure: Failure) -> Any:
    blocks = failure.output or {}
    named = {label for block in blocks.values() for label in block.successors}
    if not blocks or not named <= set(blocks):
        return None
    function = Function("main", blocks=blocks)
    return draw.cfg(function, title="Your blocks", marked=failure.flaw.marked)


FORM_BLOCKS = Implement(
    "form_blocks",
    "kit.ir.blocks",
    LISTINGS,
    params=("listing",),
    returns=judges.Blocks,
    judge=judges.judge_blocks,
    gate=Criterion("tidy listings", 0, ["a: 1 print,x ret", "a: >c c: 2 ret"]),
    criteria=(
        Criterion("labels and terminators", 2, ["a: >c,d c: 1 >d d: print,x ret"], "tidy"),
        Criterion("falling through", 2, ["a: 1 c: ret", "a: 1", "a: >c c: d: 1 e:"], "falling"),
        Criterion("code with no label", 1, ["1 a: 2", "a: ret 1 ret 2 c: 3", ""], "unlabelled"),
        Criterion("a loop at the start", 1, ["a: 1 >a", "a: 1 c: >d,a d: ret", "a: >a,c c:"]),
        Criterion("new labels", 1, [inputs.EVERY_INVENTED, "entry: >entry"], "awkward"),
    ),
    growth=(Growth("a listing of many blocks", "Basic blocks", inputs.many_blocks, 1_024),),
    picture=_draw_blocks,
)

EXERCISES = with_mistakes(
    mistakes,
    Question(
        "predict_arithmetic",
        2,
        dict[str, int],
        judges.judge_arithmetic,
        "Work out the four values that this program prints.",
        inputs.ARITHMETIC_PUZZLE,
    ),
    DIVIDE,
    Question(
        "predict_graph",
        3,
        dict[Label, set[Label]],
        judges.judge_graph,
        "Give the successors of each block of this function.",
        inputs.GRAPH_PUZZLE,
    ),
    PREDECESSORS,
    REVERSE_POSTORDER,
    FORM_BLOCKS,
)
