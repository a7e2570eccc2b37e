"""Chapter 16's exercises."""

from functools import partial
from typing import Any

from kit import draw
from kit.checks.behaviour import judge_pass
from kit.checks.breaking import Breaker
from kit.checks.chapters.calls import definitions, inputs, judges, mistakes
from kit.checks.chapters.calls.faulty import inline_by_substitution
from kit.checks.exercise import Criterion, Failure, Growth, Implement, Question, with_mistakes
from kit.checks.pictures import beside
from kit.checks.subjects import shapes
from kit.checks.subjects.functions import SSA_FUNCTIONS
from kit.checks.subjects.graphs import ANY_GRAPHS
from kit.checks.subjects.program_traps import call_chain
from kit.checks.subjects.programs import PROGRAMS, SSA_PROGRAMS
from kit.ir import Function, Program, parse
from kit.support.calls import Summary, call_graph

MODULE = "kit.passes.calls"
CHAIN = "a chain of calls"
WINDING, ANY_CALLS = partial(inputs.random_recursion, steps=3), inputs.random_inlining
PUZZLE, ANALYSED = parse(inputs.PUZZLE), inputs.Analysed()


def _draw_components(failure: Failure) -> Any:
    notes = {name: f"#{i}" for i, each in enumerate(failure.output or (), 1) for name in each}
    title = "Input, with your components numbered"
    return draw.graph(failure.args[0], title=title, notes=notes, marked=failure.flaw.marked)


def _draw_program(failure: Failure) -> Any:
    program, found = failure.specimen, failure.output
    return beside(
        draw.cfg(program, title="Input"),
        found and draw.graph(call_graph(program), title="Your result", notes=found),
    )


CALL_COMPONENTS = Implement(
    "call_components",
    f"{MODULE}.graph",
    ANY_GRAPHS,
    params=("graph",),
    returns=list[list[str]],
    prepare=lambda flow: (flow.graph,),
    judge=judges.judge_components,
    gate=Criterion("two functions", 0, ["ab", "ba"]),
    criteria=(
        Criterion("no recursion", 1, inputs.NO_CYCLES, "acyclic unreachable"),
        Criterion("recursion", 2, inputs.CYCLES, ["loops", "irreducible unreachable"]),
        Criterion("tangled recursion", 1, inputs.TANGLES, inputs.random_calls, count=200),
    ),
    traps=[inputs.LIKELY_NAMES],
    growth=(Growth(CHAIN, "Finding the components", lambda n: (shapes.chain(n),), 768),),
    picture=_draw_components,
)

FUNCTION_EFFECTS = Implement(
    "function_effects",
    f"{MODULE}.effects",
    ANALYSED,
    params=("program", "components"),
    returns=dict[str, str],
    prepare=inputs.with_components,
    judge=judges.judge_effects,
    gate=Criterion("printing or not", 0, ["f(x) mul", "f(x) print"]),
    criteria=(
        Criterion("functions that call nothing", 1, inputs.LEAVES),
        Criterion("callers", 1, inputs.CALLERS, partial(inputs.random_library, recursive=False)),
        Criterion("recursion", 2, inputs.RECURSIVE, inputs.random_library, count=16),
    ),
    most_disguised=40,
    growth=(
        Growth(CHAIN, "What a call may do", inputs.long_chain, 1_024),
        Growth("a long function", "What a call may do", inputs.long_function, 1_024),
    ),
    picture=_draw_program,
)

LOOP_TAIL_CALLS = Implement(
    "loop_tail_calls",
    f"{MODULE}.tail",
    SSA_FUNCTIONS,
    params=("function",),
    returns=Function,
    judge=judges.judge_loop,
    gate=Criterion("one tail call", 0, inputs.SIMPLE_TAIL[:1]),
    criteria=(
        Criterion("arguments", 2, inputs.ARGUMENTS),
        Criterion("calls that must stay", 1, inputs.LOOKALIKES, inputs.random_recursion),
        Criterion("copies, jumps and phis before the `ret`", 2, inputs.INDIRECT, WINDING, count=32),
    ),
    traps=inputs.ODD_RECURSIONS,
    most_disguised=50,
    growth=(Growth("many tail calls", "Tail calls", inputs.many_tail_calls, 1_024),),
)

INLINE_ONLY_CALLS = Implement(
    "inline_only_calls",
    f"{MODULE}.inlining",
    SSA_PROGRAMS,
    params=("program",),
    returns=Program,
    judge=judges.judge_inlined,
    gate=Criterion("one call", 0, [inputs.ONE_CALL, "main(x) @f; f(x) inc print"]),
    criteria=(
        Criterion("calls within calls", 2, inputs.NESTED, "branches", count=2),
        Criterion("recursion and uncalled functions", 1, inputs.ONLY_CALLS, ANY_CALLS, count=16),
    ),
    most_disguised=40,
    growth=(Growth(CHAIN, "What to inline", lambda n: (call_chain(n),), 512),),
    forbidden=(f"{MODULE}.inlining:inline_calls",),
)

CONSTANTS_ACROSS_CALLS = Implement(
    "constants_across_calls",
    f"{MODULE}.constants",
    ANALYSED,
    params=("program",),
    returns=dict[str, Summary],
    judge=judges.judge_summaries,
    expected=definitions.least_summaries,
    gate=Criterion("one call", 0, ["main() x=2 @f", inputs.ONE_CALL]),
    criteria=(
        Criterion("arguments", 1, inputs.PASSING),
        Criterion("results", 2, inputs.RESULTS),
        Criterion("dead code and recursion", 2, inputs.OPTIMISM, inputs.random_constants, count=40),
    ),
    most_disguised=40,
    growth=(Growth(CHAIN, "Constants across calls", inputs.there_and_back, 512),),
    picture=lambda failure: draw.cfg(failure.specimen, title="Input"),
)

SUBSTITUTION = Breaker(
    inline_by_substitution,
    PROGRAMS,
    lambda program: judge_pass(program, inline_by_substitution(program)),
    parse,
    "The result prints the same as your program, and ends in the same way.",
)

EXERCISES = with_mistakes(
    mistakes,
    Question(
        "predict_effects",
        2,
        dict[str, str],
        lambda answer: judges.judge_effects(answer, PUZZLE),
        "Say whether each function is impure, pure or total.",
        PUZZLE,
    ),
    CALL_COMPONENTS,
    FUNCTION_EFFECTS,
    LOOP_TAIL_CALLS,
    INLINE_ONLY_CALLS,
    CONSTANTS_ACROSS_CALLS,
    SUBSTITUTION.question("break_substitution", 2),
)
