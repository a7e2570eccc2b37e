"""Chapter 2's exercises."""

import math
from itertools import product
from typing import Any

from kit import draw
from kit.checks.chapters.dataflow import definitions, inputs, judges, mistakes
from kit.checks.chapters.dataflow.given import PUZZLE
from kit.checks.chapters.dataflow.inputs import NUMBERS, SOME, block, operation, pairs, problem
from kit.checks.exercise import Criterion, Growth, Implement, Question, with_mistakes
from kit.checks.subjects.functions import FUNCTIONS
from kit.checks.subjects.graphs import ANY_GRAPHS
from kit.checks.subjects.subject import Values
from kit.ir import Instr, Label, Var
from kit.ir.ops import INT_MAX, INT_MIN
from kit.support.lattice import UNSET, VARYING, Constant, Value

MODULE = "kit.passes.dataflow"

_ENDINGS = [block("br p .l .r;", "a"), ("@main(a: int): int { ret a; }", {"b"}), block("", "ab")]
_WHOLE_BLOCKS = [
    block("a: int = add a b; c: bool = id p; p: bool = not c; print c;", "ap"),
    block("p: bool = lt a b; br p .l .r;", "p"),
]
LIVE_BEFORE = Implement(
    "live_before",
    MODULE,
    FUNCTIONS,
    params=("block", "live_after"),
    returns=set[Var],
    extras=inputs.some_variables,
    prepare=inputs.as_one_block,
    judge=judges.judge_live_before,
    expected=definitions.live_at_start,
    gate=Criterion("one instruction", 0, [block("c: int = add a b;", "cd"), block("print a;")]),
    criteria=(
        Criterion("terminators", 1, _ENDINGS),
        Criterion("whole blocks", 3, _WHOLE_BLOCKS, ["straight calls", "branches"]),
    ),
    traps=[
        *inputs.every_opcode(),
        *((inputs.every_history(), {f"v{n}" for n in range(live)}) for live in (0, 27)),
        block("x: int = call @last a a a b;"),
        block("a: int = id a; b: int = call @show b;"),
        block("x: int = call @show a; y: int = div a b; u: int = undef;", "xyu"),
        block("k: int = const 1; m: ptr<int> = alloc k; store m a; x: int = load m; free m;", "mx"),
    ],
    growth=(Growth("a long block", "Liveness", inputs.long_block, 4_096),),
    picture=lambda failure: draw.text(failure.args[0], "Input"),
)

_JOINS = [problem("ab", SOME, b=1), problem("abd acd", SOME, a=3, b=1, c=2)]
_JOINS += [problem("abd acd", inputs.EVERY, a=5, b=11)]
_LOOPS = [problem("abcb bd", SOME, a=1, c=2), problem("abb", NUMBERS, a=1, b=1)]
_LOOPS += [problem("abcb bd", inputs.EVERY, a=5, c=10)]
_ANY_ORDER = [problem("abcd", SOME, "dcba", a=1, d=2), problem("abca", NUMBERS, a=1)]
_ANY_ORDER += [problem("ab cb", SOME, order, a=1, c=2) for order in ("ab", "abc")]
SOLVE = Implement(
    "solve",
    MODULE,
    ANY_GRAPHS,
    params=("graph", "order", "lattice", "transfer"),
    returns=dict[Label, Any],
    extras=inputs.any_problem,
    prepare=inputs.as_problem,
    valid=inputs.is_problem,
    judge=judges.judge_solution,
    expected=definitions.least_fixpoint,
    gate=Criterion("chains", 0, [problem("abc", SOME, a=1, b=2), problem("ab", NUMBERS, a=1, b=2)]),
    criteria=(
        Criterion("branches and joins", 2, _JOINS, inputs.plain_problem("acyclic")),
        Criterion("loops", 3, _LOOPS, inputs.plain_problem("irreducible")),
        Criterion("any order and shape", 2, _ANY_ORDER, "loops unreachable"),
    ),
    traps=[
        problem("abd acd", inputs.BOTH, b=1, c=2),
        problem("ab", SOME, "?", a=1),  # no node is listed
        problem("abcb", inputs.TALL, c=1),
        problem("aa", inputs.TALL, a=1),
        *(
            problem(edges, kind, order, a=1, b=2)
            for edges, order in product(["aab bc", "abb bc", "abcb ac", "abca"], ["abc", "cba"])
            for kind in (inputs.ADVANCE, inputs.ODD, inputs.FROM_NONE, inputs.TABLES)
        ),
        *(
            problem("abcde", kind, "edcba", **dict.fromkeys(ones, 1))
            for kind, ones in product([inputs.ODD, inputs.FROM_NONE], ["a", "ac", "abcd"])
        ),
    ],
    growth=(
        Growth("a chain of diamonds", "What it costs", inputs.long_problem, 1_024),
        Growth("a chain listed backwards", "The worklist algorithm", inputs.backward_problem, 512),
    ),
)

JOIN = Implement(
    "join",
    MODULE,
    Values(),
    params=("a", "b"),
    returns=Value,
    judge=judges.judge_join,
    expected=definitions.least_cover,
    gate=Criterion("two integers", 0, pairs(3, 4)),
    criteria=(
        Criterion("the whole lattice", 2, pairs(0, UNSET, VARYING, -7, 2**62, 2**62 + 1)),
        Criterion("constants of any type", 1, pairs(0.0, -0.0, 1, True, 1.0, 0, False, "a", UNSET)),
    ),
    traps=[
        *pairs(1, "1", -1, -2, 0, 2**61 - 1),
        *pairs(math.nan, -math.nan, math.inf, 0.1 + 0.2, 0.3, UNSET),
        *pairs(2**53, 2**53 + 1, 2.0**53, INT_MIN, INT_MAX, 5e-324, -math.inf, "0", False),
        *pairs("⊤", "⊥", "a", "A", 97, VARYING, UNSET),
    ],
)

_WITH_UNSET: list[Any] = [(UNSET, 2), (0, UNSET), (VARYING, UNSET), (UNSET, VARYING)]
_KNOWN = [
    *map(inputs.literal, [0, False, -0.0], ["int", "bool", "float"]),
    *(operation("id", 5), operation("sub", 2, 2), operation("not", True)),
    (Instr("add", "a", "int", ["a", "a"]), {"a": Constant(3)}),
]
_MACHINE = [
    *(operation("div", -7, 2), operation("add", INT_MAX, 1), operation("div", 1, 0)),
    *(operation("div", INT_MIN, -1), operation("mul", 2**32, 2**32)),
    *(operation("fmul", 0.0, -2.5), operation("fdiv", 1.0, -0.0)),
]
_UNKNOWN = [
    *(operation(op, x, y) for op in ("add", "mul") for x, y in _WITH_UNSET),
    *(operation("id", UNSET), operation("id", VARYING), operation("not", UNSET)),
    *(operation("call", 1), operation("call", UNSET), operation("call")),
    *(operation("load", VARYING), operation("div", 0, VARYING)),
    *(operation("fmul", VARYING, 0.0), operation("fmul", -0.0, VARYING)),
    *(operation("and", True, VARYING), operation("or", VARYING, False)),
]
_SETTLED = [
    operation(op, *operands)
    for op, value in [("mul", 0), ("and", False), ("or", True)]
    for operands in [(value, VARYING), (VARYING, value)]
]

EVALUATE = Implement(
    "evaluate",
    MODULE,
    Values(inputs.fewer_values),
    params=("instr", "values"),
    returns=Value,
    judge=judges.judge_value,
    expected=definitions.promised,
    gate=Criterion("literals and sums", 0, [inputs.literal(4, "int"), operation("add", 2, 3)]),
    criteria=(
        Criterion("known arguments", 1, _KNOWN, inputs.operations(inputs.SMALL)),
        Criterion("the machine's arithmetic", 2, _MACHINE, inputs.operations(inputs.AWKWARD)),
        Criterion("unknown arguments", 2, _UNKNOWN, inputs.operations(inputs.UNKNOWN)),
        Criterion("arguments that settle the result", 1, _SETTLED),
    ),
    traps=list(inputs.every_operation()),
)

EXERCISES = with_mistakes(
    mistakes,
    Question(
        "predict_liveness",
        3,
        dict[Label, set[Var]],
        lambda answer: judges.judge_liveness(answer, PUZZLE),
        "Give the variables that are live at the start of each block.",
        PUZZLE,
    ),
    LIVE_BEFORE,
    JOIN,
    Question(
        "predict_constants",
        2,
        dict[Var, Value],
        judges.judge_constants,
        "Give what dense propagation finds for `a`, `b`, `c`, `i` and `z` at the end of `done`.",
        PUZZLE,
    ),
    EVALUATE,
    SOLVE,
)
