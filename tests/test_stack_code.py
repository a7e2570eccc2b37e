"""Chapter 8: the stack language, and the reference against its definitions and interpreter."""

import re
from random import Random

import pytest
import suite
from marking import mark

from kit.checks.behaviour import judge_pass, read_function
from kit.checks.chapters.stack_code import definitions, judges
from kit.checks.subjects.random_functions import random_function
from kit.checks.subjects.random_stack_code import SHAPES, damaged_code, random_code
from kit.ir import (
    KitError,
    OutOfSteps,
    ParseError,
    Program,
    Trap,
    VerifyError,
    remove_unreachable,
    run,
    verify,
)
from kit.passes.cleanup import propagate_copies
from kit.passes.ssa import to_ssa
from kit.passes.stack_code import from_stack, infer_stacks, ssa_on_demand, translate_stack
from kit.support.stack import parse_stack, run_stack

FACTORIAL = """@fact(n: int): int {
  load n; push 1; le; br .base .step;
.base: push 1; ret;
.step: load n; dup; push 1; sub; call @fact(int): int; mul;
}"""


def phis(function):
    return {label: len(block.phis) for label, block in function.blocks.items()}


@pytest.mark.parametrize(
    ("body", "output"),
    [
        ("push 7; push 2; sub; print;", "5"),
        ("push -7; push 2; div; print;", "-3"),
        ("push 1; push 2; swap; print; print;", "1 2"),
        ("push 1; push 2; pop; dup; add; print;", "2"),
        ("push 'a'; dup; putc; print;", "a 97"),
        ("push ';'; putc; push '#'; putc;  # a comment\n", "; #"),
        ("local x: int; load x; push 'a'; store x; load x; print; print;", "97 0"),
        ("push 1; push 2; lt; not; br .a .b; .a: push 1; print; ret; .b: push 2; print;", "2"),
        ("push 9223372036854775807; push 1; add; print;", "-9223372036854775808"),
        ("jmp .b; pop; .a: pop; .b: push 1; print;", "1"),
    ],
)
def test_what_operations_mean(body, output):
    code = parse_stack(f"@main {{ {body} }}")
    assert run_stack(code).output.split() == run(from_stack(code)).output.split() == output.split()


def test_calls_recurse_and_reach_other_functions():
    fact, main = (
        parse_stack(FACTORIAL),
        parse_stack("@main { push 5; call @fact(int): int; print; }"),
    )
    assert run_stack(main, callees=[fact]).output == "120\n"
    assert run(Program.of(from_stack(main), from_stack(fact))).output == "120\n"
    assert run_stack(fact, [3000]).value == 0  # 2 divides it far more than 64 times


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("@f {\n push; }", "line 2: unexpected `;`"),
        ("@f {\n push 1; $ }", "line 2: unexpected `$`"),
        ("@f { push 1;", "line 1: the text ends too soon"),
        ("", "the text ends too soon"),
        ("@f {\n\n frob; }", "line 3: unknown opcode `frob`"),
        ("@f { load x; }", "line 1: there is no local `x`"),
        ("@f { jmp .a; }", "line 1: there is no block .a"),
        ("@f { .a:\n.a: }", "line 2: the label .a is used twice"),
        ("@f(x: int) { local x: int; }", "line 1: `x` is declared twice"),
        ("@f { push 9223372036854775808; }", "does not fit in 64 bits"),
    ],
)
def test_bad_text_is_refused_with_its_place(source, message):
    with pytest.raises(ParseError, match=re.escape(message)):
        parse_stack(source)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("add;", "too few values"),
        ("push 1; putc;", "1 has type int, not char"),
        ("push 1; push 0; div;", "division by zero"),
        ("call @g();", "there is no function @g"),
        ("push 1; call @f(int);", "does not match"),
    ],
)
def test_a_failing_run_keeps_its_output(body, message):
    with pytest.raises(Trap, match=f"line 1: .*{message}") as caught:
        run_stack(parse_stack(f"@f {{ push 4; print; {body} }}"))
    assert caught.value.output == "4\n"


def test_endless_runs_and_bad_arguments_are_errors():
    with pytest.raises(OutOfSteps):
        run_stack(parse_stack("@f { .a: jmp .a; }"), budget=100)
    with pytest.raises(KitError):
        run_stack(parse_stack(FACTORIAL), [])


def test_misuse_of_the_stack_is_refused():
    with pytest.raises(VerifyError, match=re.escape("@f: .a is reached with [] and with [int]")):
        from_stack(parse_stack("@f { .a: push 1; jmp .a; }"))


def test_inference_agrees_with_following_every_path():
    rng, refused = Random(1), 0
    for _ in range(300):
        code = damaged_code(rng)
        inferred, defined = infer_stacks(code), definitions.stacks_of(code)
        assert isinstance(inferred, str) if isinstance(defined, str) else inferred == defined, code
        refused += isinstance(defined, str)
    assert 50 < refused < 280


@pytest.mark.parametrize("shape", SHAPES)
def test_translation_is_ssa_that_behaves_as_the_stack_code(shape):
    rng = Random(shape)
    for _ in range(50):
        code = random_code(rng, shape, size=12)
        text, stacks = str(code), infer_stacks(code)
        assert parse_stack(text) == code
        assert judges.judge_translation(translate_stack(code, stacks), code, stacks) is None, text
        result = from_stack(code)
        verify(result, ssa=True)
        assert judges.judge_runs(result, code) is None, text
        assert str(code) == text


@pytest.mark.parametrize("shape", ["loops", "irreducible"])
def test_on_demand_finds_the_phis_of_chapter_4(shape):
    rng = Random(shape)
    for _ in range(60):
        function = random_function(rng, shape, ["names", "undefined"])
        reachable = to_ssa(function).blocks
        function.blocks = {label: function.blocks[label] for label in reachable}
        text, result = str(function), ssa_on_demand(function)
        assert judge_pass(function, result, ssa=True) is None, text
        assert str(function) == text
        ours, theirs = (phis(propagate_copies(each)) for each in (result, to_ssa(function)))
        assert all(ours[label] >= theirs[label] for label in ours), text
        assert ours == theirs or shape == "irreducible", text


@pytest.mark.parametrize("path", suite.benchmarks(20_000), ids=lambda path: path.stem)
def test_on_demand_keeps_the_behaviour_of_benchmarks(path):
    program, args = suite.load(path)
    functions = [each.copy() for each in program.functions.values()]
    for each in functions:
        remove_unreachable(each)
    result = Program.of(*map(ssa_on_demand, functions))
    verify(result, ssa=True)
    assert run(result, args).output == suite.expected_output(path)


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        ("a", "trivial"),
        ("flag", "trivial"),
        ("c", "ever made"),
        ("more", "ever made"),
        ("z", "no such"),
    ],
)
def test_a_wrongly_predicted_phi_is_explained(extra, reason):
    report = mark("predict_surviving_phis", {"head": {"n", "b", extra}, "join": {"b"}})
    assert reason in report.failure.flaw.message


def test_nothing_recurses_on_a_long_function():
    diamonds = "".join(f"load p; br .a{i} .b{i}; .a{i}: .b{i}: " for i in range(1200))
    code = parse_stack(f"@main(p: bool, n: int) {{ push 1; {diamonds} load n; add; print; }}")
    assert run(from_stack(code), [True, 2]).output == "3\n"


@pytest.mark.parametrize(
    ("body", "earned"),
    [
        ("load n; dup; push 9; store n; print; print;", 2),
        ("load n; push 9; store n; print;", 0),  # it gets this one right
        ("pop;", 0),
        ("push 'a'; print;", 0),  # outside its contract
        ("jmp .a; .a: push 1; print;", 0),
        ("nonsense", 0),
    ],
)
def test_only_a_fair_input_breaks_the_lazy_translation(body, earned):
    assert mark("break_lazy_loads", f"@main(n: int) {{ {body} }}").earned == earned


@pytest.mark.parametrize(
    "body",
    [
        ".a: no: bool = const false; .b: x: bool = phi no .a nowhere .b; br x .b .c; .c:",
        "x: int = const 1; p: bool = lt x x; br p .a .b; .a: y = not x; .b: x: bool = id p;",
    ],
)
def test_no_answer_is_asked_for_ssa_that_cannot_be_made(body):
    given = read_function(f"@main {{ {body} }}")
    verify(given)
    assert not judges.fit_for_ssa(given)
