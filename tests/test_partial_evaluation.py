"""The specialiser against the interpreter and the definitions, up to the Futamura projection."""

import re
from random import Random

import pytest
from marking import mark
from suite import CASES, benchmarks, load, outcome

import kit
from kit.checks.behaviour import difference, judge_pass, observe, with_library
from kit.checks.chapters.partial_evaluation import definitions, judges, mistakes
from kit.checks.subjects.random_functions import any_function
from kit.frontend.samples import samples
from kit.ir import Instr, KitError, Names, verify
from kit.ir.arguments import read_arguments
from kit.passes.partial_evaluation import annotate, binding_times, specialise, specialise_blocks
from kit.passes.ssa import to_ssa
from kit.support import tiny_vm
from kit.support.staging import failure

MEMORY = {"alloc", "free", "load", "store", "ptradd"}


def power(x, n):
    result = 1
    while n > 0:
        result = result * x
        n = n - 1
    return result


def recursive_power(x, n):
    if n == 0:
        return 1
    return x * recursive_power(x, n - 1)


def ackermann(m, n):
    if m == 0:
        return n + 1
    if n == 0:
        return ackermann(m - 1, 1)
    return ackermann(m - 1, ackermann(m, n - 1))


def count_up(n):
    i = 0
    while i < n:
        i = i + 1
    return i


def count_from(i, n):
    if i >= n:
        return i
    return count_from(i + 1, n)


def opcodes(program):
    return [each.op for function in program.functions.values() for each in function.statements()]


def random_subject(seed):
    rng = Random(seed)
    function = to_ssa(any_function(rng))
    values = {"int": [0, 1, 3, -2], "bool": [True, False]}
    chosen = [pair for pair in function.params.items() if rng.random() < 0.5]
    return function, {var: rng.choice(values[type]) for var, type in chosen}


def test_the_division_is_the_least_consistent_one():
    for seed in range(100):
        function, static = random_subject(seed)
        unknown = function.params.keys() - static.keys()
        assert binding_times(function, unknown) == definitions.division(function, unknown), seed


def test_there_is_one_block_for_each_point():
    for seed in range(60):
        function, static = random_subject(seed)
        staged, dynamic = annotate(function, static)
        points = definitions.points(staged, dynamic, static, 10_000)
        assert len(specialise_blocks(staged, dynamic, static).blocks) == len(points), seed


def test_random_programs_keep_their_meaning_and_are_left_untouched():
    for seed in range(100):
        function, static = random_subject(seed)
        program = with_library(function)
        before = str(program)
        residual = specialise(program, static, inline=list(program.functions)[1:] * (seed % 2))
        assert judge_pass(definitions.bound(program, static), residual, ssa=True) is None, seed
        assert str(program) == before


@pytest.mark.parametrize("memory", [False, True])
def test_real_programs_keep_their_meaning(memory):
    for name, (program, args) in samples(memory).items():
        # With every variable generalised nothing can grow, so each of them must specialise.
        variables = {var for function in program.functions.values() for var in function.types()}
        static = dict(zip(list(program.main.params)[:1], args, strict=False))
        residual = specialise(program, static, inline=program.functions, generalise=variables)
        verify(residual, ssa=True)
        expected, got = observe(program, args, 10**6), observe(residual, args[1:], 10**7)
        assert difference(expected, got) is None, name


@pytest.mark.parametrize("path", CASES + benchmarks(2_000), ids=lambda path: path.stem)
def test_following_the_advice_ends_in_a_program_that_behaves_the_same(path):
    program, args = load(path)
    static = dict(zip(program.main.params, read_arguments(program.main, args)[:1], strict=False))
    general = []
    while True:
        try:
            residual = specialise(program, static, generalise=general, limit=600)
            break
        except KitError as error:
            name = re.search(r"generalise=\['(.*?)'\]", str(error))[1]
            assert name not in general
            general.append(name)
    assert outcome(residual, args[1:]) == outcome(program, args)


@pytest.mark.parametrize("source", [power, recursive_power])
def test_power_becomes_a_row_of_multiplications(source):
    residual = specialise(kit.from_python(source), {"n": 5}, inline=[source.__name__])
    assert sorted(opcodes(residual)) == ["const", *["mul"] * 5, "ret"]
    assert [kit.run(residual, [x]).value for x in (-2, 0, 3)] == [-32, 0, 243]


@pytest.mark.parametrize(("generalise", "variants"), [((), 6), (["n"], 3)])
def test_ackermann_has_one_function_for_each_set_of_static_arguments(generalise, variants):
    residual = specialise(kit.from_python(ackermann), {"m": 2}, generalise=generalise)
    assert len(residual.functions) == variants
    assert [kit.run(residual, [n]).value for n in range(6)] == [2 * n + 3 for n in range(6)]


def test_a_recursive_variant_is_not_inlined():
    residual = specialise(kit.from_python(ackermann), {"m": 2}, inline=["ackermann"])
    assert len(residual.functions) == 2
    assert kit.run(residual, [4]).value == 11


@pytest.mark.parametrize(("source", "static"), [(count_up, {}), (count_from, {"i": 0})])
def test_growth_ends_in_a_message_whose_advice_works(source, static):
    program = kit.from_python(source)
    with pytest.raises(KitError, match=r"the static `i` has had .* generalise=\['i'\]"):
        specialise(program, static, limit=300)
    assert kit.run(specialise(program, static, generalise=["i"]), [1000]).value == 1000


def test_the_default_limit_stops_growth():
    with pytest.raises(KitError, match="more than 10,000 blocks"):
        specialise(kit.from_python(count_up))


def test_inlining_that_doubles_at_each_level_ends_in_a_message():
    text = "".join(f"@f{i} {{ call @f{i + 1}; call @f{i + 1}; }}" for i in range(40)) + "@f40 {}"
    program = kit.parse(text)
    with pytest.raises(KitError, match="inline less"):
        specialise(program, inline=program.functions)


def test_prints_and_failures_happen_at_run_time(capsys):
    text = "@main(n: int, p: bool) { print n; br p .a .b; .a: k: int = div n n; .b: print p; }"
    residual = specialise(kit.parse(text), {"n": 0})
    assert capsys.readouterr().out == ""
    assert kit.run(residual, [False]).output == "0\nfalse\n"
    failed = observe(residual, [True])
    assert (failed.output, failed.trap.cause) == ("0\n", "division by zero")


@pytest.mark.parametrize("value", [float("inf"), float("-inf"), float("nan"), -0.0])
def test_a_float_is_lifted_bit_for_bit(value):
    program = kit.parse("@main(f: float) { b: int = float2bits f; print f b; }")
    residual = kit.parse(str(specialise(program, {"f": value})))
    assert kit.run(residual).output == kit.run(program, [value]).output


ARRAY = """@main(n: int, x: int) {{
    zero: int = const 0; one: int = const 1; size: int = const {size};
    a: ptr<int> = alloc size; b: ptr<int> = ptradd a one; store a n; store b {stored};
    {extra} p: ptr<int> = ptradd a {index}; v: int = load p; w: int = mul v v; print w; free a;
}} @touch(p: ptr<int>) {{ seven: int = const 7; store p seven; }}"""


@pytest.mark.parametrize(
    ("stored", "index", "extra", "inline", "left"),
    [
        ("n", "one", "", [], set()),  # a static value
        ("x", "one", "", [], {"mul"}),  # plain variables
        ("n", "x", "", [], {"mul", *MEMORY}),  # a dynamic index
        ("n", "one", "call @touch b;", [], {"mul", *MEMORY}),  # it escapes
        ("n", "one", "call @touch b;", ["touch"], set()),
    ],
)
def test_an_array_goes_if_it_stays_at_home_and_is_indexed_statically(
    stored, index, extra, inline, left
):
    program = kit.parse(ARRAY.format(size=2, stored=stored, index=index, extra=extra))
    residual = specialise(program, {"n": 3}, inline=inline)
    assert set(opcodes(residual)) & {"mul", *MEMORY} == left
    for x in 0, 1:
        assert kit.run(residual, [x]).output == kit.run(program, [3, x]).output


def test_a_huge_static_array_ends_in_a_message_whose_advice_works():
    program = kit.parse(ARRAY.format(size=10**6, stored="n", index="one", extra=""))
    with pytest.raises(KitError, match=r"generalise=\['a'\]"):
        specialise(program, {"n": 3})
    assert kit.run(specialise(program, {"n": 3}, generalise=["a"]), [0]).output == "9\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"static": {"m": 1}}, "no parameter of @power called `m`"),
        ({"static": {"n": 1.5}}, "1.5 is not a value for the parameter `n: int`"),
        ({"inline": ["pow"]}, "no function called `pow`"),
        ({"inline": "power"}, "not the string"),
        ({"generalise": ["k"]}, "no variable called `k`"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(KitError, match=message):
        specialise(kit.from_python(power), **options)


@pytest.mark.parametrize(
    "text",
    ["", "fly", "push", "push x", f"push {2**63}", "load 8", "jump there", "b: halt; b: halt"],
)
def test_bad_bytecode_is_refused(text):
    with pytest.raises(KitError):
        tiny_vm.assemble(text)


@pytest.mark.parametrize(
    ("name", "argument", "output"),
    [("collatz", 27, "111\n"), ("fibonacci", 30, "832040\n"), ("factors", 1001, "7\n11\n13\n")],
)
def test_the_first_futamura_projection(name, argument, output):
    bytecode = tiny_vm.assemble(tiny_vm.PROGRAMS[name])
    program = tiny_vm.loaded(bytecode)
    residual = specialise(program, inline=["interpret"])

    # No dispatch: the bytecode is gone, and each branch is one that a `lt` or `jumpz` asks for.
    assert not set(opcodes(residual)) & {"call", *MEMORY}
    source = [tiny_vm.OPCODES[opcode] for opcode in bytecode[::2]]
    assert 0 < opcodes(residual).count("br") <= source.count("lt") + source.count("jumpz")
    assert not any(label.startswith("dispatch") for label in residual.main.blocks)

    compiled, interpreter = kit.optimize(residual), kit.optimize(program)
    for x in range(-1, 12):
        assert kit.run(compiled, [x]).output == kit.run(program, [x]).output
    fast = kit.run(compiled, [argument])
    assert fast.output == output
    assert fast.steps <= tiny_vm.interpreting_steps(interpreter, argument) / 5


def test_a_stack_that_grows_in_a_loop_needs_its_pointer_generalised():
    text = (
        "top: load 0; load 0; push 1; sub; store 0; load 0; jumpz end; jump top; end: print; halt"
    )
    program = tiny_vm.loaded(tiny_vm.assemble(text))
    with pytest.raises(KitError, match=r"generalise=\['sp'\]"):
        specialise(program, inline=["interpret"], limit=2_000)
    assert (
        kit.run(specialise(program, inline=["interpret"], generalise=["sp"]), [5]).output == "1\n"
    )


@pytest.mark.parametrize("ending", ["add", "push 1"], ids=["empty stack", "no halt"])
def test_bad_bytecode_fails_only_when_it_is_reached(ending):
    text = f"load 0; print; load 0; jumpz end; halt; end: {ending}"
    program = tiny_vm.loaded(tiny_vm.assemble(text))
    residual = specialise(program, inline=["interpret"])
    for x in 0, 1:
        assert difference(observe(program, [x]), observe(residual, [x])) is None


def test_no_failure_is_written_for_an_instruction_that_succeeds():
    divide = Instr("div", "q", "int", ["a", "b"])
    assert failure(divide, {"a": 1, "b": 0}, Names())[-1].op == "div"
    with pytest.raises(KitError, match="does not fail: it gives 0"):
        failure(divide, {"a": 0, "b": 1}, Names())


def test_a_wrong_colouring_of_the_puzzle_is_named():
    right = {"x", "big", "term", "more", "sum", "two"}
    assert mark("predict_division", right).failure is None
    for answer, mistake in [
        (right | {"scale"}, mistakes.control),
        (right - {"two"}, mistakes.source_missed),
        (right - {"sum"}, mistakes.too_few_sweeps),
    ]:
        assert mark("predict_division", answer).mistake.name == mistake.name


def test_a_residual_program_starts_at_its_main_and_takes_only_dynamic_arguments():
    program = kit.parse("@start(n: int) { call @f n; } @f(a: int) { print a; }")
    start, callee = "@start { call @f; }", "@f { a: int = const 2; print a; }"
    passes_it = "@start { n: int = const 2; call @f n; } @f(a: int) { print a; }"
    texts = start + callee, callee + start, str(program), passes_it
    flaws = [judges.judge_program(kit.parse(text), program, {"n": 2}, None) for text in texts]
    assert [flaw and flaw.rule for flaw in flaws] == [None, "order", "signature", "static argument"]


def test_the_questions_tell_right_from_wrong():
    copies = {"entry": 1, "head": 4, "body": 3, "left": 3, "right": 3, "join": 5, "done": 1}
    assert mark("predict_copies", copies).failure is None
    assert mark("predict_copies", copies | {"join": 6}).rule == "count"
    loop = """@main(n: int) {{ i: int = const 0; one: int = const 1;
        .loop: i: int = add i one; {} more: bool = lt i n; br more .loop .done; .done: }}"""
    assert mark("break_loop_guard", loop.format(".test:")).failure is None
    assert "generalises `i`" in mark("break_loop_guard", loop.format("")).failure.flaw.message
    assert mark("break_loop_guard", "@main { .loop: jmp .loop; }").rule == "invalid"
