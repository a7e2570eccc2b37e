"""Chapter 15's passes, against the definitions, brute force and the interpreter."""

from itertools import count, permutations
from random import Random

import pytest

import kit
from kit.checks import behaviour
from kit.checks.chapters.dominance.definitions import closest_dominators
from kit.checks.chapters.loops import definitions, inputs, judges
from kit.checks.subjects.function_traps import main
from kit.checks.subjects.functions import SSA_FUNCTIONS
from kit.checks.subjects.graphs import GRAPHS
from kit.ir import Block, Function, Instr, is_ssa, remove_unreachable
from kit.passes import load_pass, loops
from kit.passes.loops.layout import GROWTH, LONGEST_COPY
from kit.passes.loops.shape import LONGEST_HEADER, MOST_LEVELS

read = SSA_FUNCTIONS.read


def counting(body, start="const 0", step="add i one"):
    return read(
        main(f"""one: int = const 1; n: int = const 4; i: int = {start}; k: int = const 0;
        .h: c: bool = lt k n; br c .b .e;
        .b: {body} i: int = {step}; k: int = add k one; jmp .h; .e: print i;""")
    )


def random_nest(rng):
    """Short loops inside and after one another, with many ways in and much that is invariant."""
    number = count()

    def code(known, depth, ends):
        lines = []
        for _ in range(rng.randint(2, 4)):
            n, roll = next(number), rng.random()
            if roll < 0.45 - 0.12 * depth or not (lines or depth):
                lines.append(one_loop(n, known, depth, ends))
            elif roll < 0.5 and depth:
                leave = rng.choice(["", f"jmp .{rng.choice(ends)};"])
                arm = f"v{n}: int = add a {rng.choice(known)}; s: int = add s v{n}; {leave}"
                lines.append(f"br {rng.choice('pq')} .y{n} .n{n}; .y{n}: {arm} .n{n}:")
            else:
                op, first = rng.choice(["add", "sub", "mul", "div"]), rng.choice(known[-3:])
                second = "two" if op == "div" else rng.choice(known)
                lines.append(f"v{n}: int = {op} {first} {second}; s: int = sub v{n} s;")
                known.append(f"v{n}")
        return " ".join(lines)

    def one_loop(n, known, depth, ends):
        way_in = rng.choice(["", "", "", f"br p .h{n} .e{n};", f"br q .h{n} .w{n}; .w{n}: {other}"])
        body = code([f"i{n}", *known], depth + 1, [*ends, f"e{n}"])
        test = f"i{n}: int = sub i{n} one; c{n}: bool = ge i{n} one;"
        top, bottom = "", f"{test} br c{n} .h{n} .e{n};"
        if rng.random() < 0.25:
            top, bottom = f"{test} br c{n} .b{n} .e{n}; .b{n}:", f"jmp .h{n};"
        return f"i{n}: int = const 2; {way_in} .h{n}: {top} {body} {bottom} .e{n}:"

    other = "s: int = add s one;"
    start = "one: int = const 1; two: int = const 2; s: int = id a;"
    return main(f"{start} {code(['a', 'b', 'two'], 0, [])} print s;")


def size(function):
    return sum(1 for _ in function.statements())


def ops_in_loops(function):
    return [x.op for label in loops.find_loops(function).loop for x in function.blocks[label].body]


def steps(function):
    """On each run that ends well, with the phis turned into copies."""
    runs = behaviour.behaviours(load_pass("from-ssa")(function))
    return [did.steps for _, did in runs if not did.trap]


def test_forests_depths_and_certain_blocks_meet_their_definitions():
    rng = Random(0)
    for _ in range(300):
        graph, entry = GRAPHS.make(rng)
        idom = closest_dominators(graph, entry)
        forest = loops.loop_forest(graph, entry, idom)
        assert forest == definitions.forest_of(graph, entry)
        assert judges.judge_depths({n: forest.depth(n) for n in graph}, graph, entry) is None
        escapes = definitions.escapes(graph, entry)
        assert loops.certain_blocks(graph, idom, forest) == {n for n in escapes if not escapes[n]}


@pytest.mark.parametrize("seed", range(30))
def test_each_pass_keeps_behaviour_and_leaves_its_input_alone(seed):
    rng = Random(seed)
    function = original = read(random_nest(rng)) if seed % 2 else SSA_FUNCTIONS.make(rng)
    for name in "rotate", "licm", "strength", "layout", "copy-targets":
        text, before, function = str(function), function, load_pass(name)(function)
        assert str(before) == text
        assert behaviour.judge_pass(original, function, ssa=name != "copy-targets") is None, name


@pytest.mark.parametrize("seed", range(15))
def test_copying_targets_never_adds_a_step_and_keeps_to_its_budget(seed):
    before = behaviour.function(random_nest(Random(seed)))
    after = loops.copy_targets(before)
    assert size(after) - size(before) <= max(LONGEST_COPY, GROWTH * size(before))
    runs = zip(behaviour.behaviours(before), behaviour.behaviours(after), strict=True)
    assert all(new.steps <= old.steps for (_, old), (_, new) in runs)


def test_rotation_saves_a_jump_a_trip_and_then_lets_an_invariant_out():
    before = counting("x: int = mul a a; print x;")
    rotated = loops.rotate(before)
    assert "mul" in ops_in_loops(loops.move_invariants(before))
    assert "mul" not in ops_in_loops(hoisted := loops.move_invariants(rotated))
    assert [steps(f)[0] - steps(before)[0] for f in (rotated, hoisted)] == [-4, -7]
    assert loops.rotate(rotated) == rotated


def test_rotation_leaves_long_headers_and_the_outside_of_deep_nests():
    long = read(
        main(f".h: {'print a;' * LONGEST_HEADER} c: bool = lt a a; br c .b .e; .b: jmp .h; .e:")
    )
    assert loops.rotate(long) == long
    heads = "".join(f".h{n}: br no .h{n + 1} .e{n};" for n in range(20))
    ends = "".join(f"jmp .h{n}; .e{n}:" for n in reversed(range(20)))
    nest = read(main(f"no: bool = lt a a; {heads} .h20: {ends}"))
    assert set(loops.shape.tested_at_top(nest, loops.find_loops(nest))) == {
        f"h{19 - n}" for n in range(MOST_LEVELS)
    }


def test_nothing_that_may_read_undef_moves_above_a_failure():
    function = read(
        inputs.repeated(
            "print i; x: int = div i z; y: int = add u u;", "u: int = undef; z: int = const 0;"
        )
    )
    assert behaviour.judge_pass(function, loops.move_invariants(function), ssa=True) is None


def test_the_start_of_an_inner_counter_stays_where_it_is():
    function = read(inputs.nest("print j;"))
    assert steps(loops.move_invariants(function)) == steps(function)


@pytest.mark.parametrize("step", ["add i a", "add a i", "sub i a"])
def test_a_chain_of_derived_variables_becomes_one_counter_even_if_it_wraps(step):
    body = "x: int = mul big i; y: int = add x a; print y;"
    before = counting(body, "id b; big: int = const 4611686018427387905", step)
    after = loops.reduce_strength(before)
    assert behaviour.judge_pass(before, after, ssa=True) is None
    assert "mul" not in ops_in_loops(after)
    assert len(ops_in_loops(after)) == len(ops_in_loops(before)) - 1


@pytest.mark.parametrize(
    ("body", "step"),
    [
        ("x: int = mul i a; print x;", "sub a i"),
        ("x: int = mul i a; print x;", "add i k"),
        ("x: int = mul i k; print x;", "add i one"),
        ("br p .y .n; .y: x: int = mul i a; print x; .n:", "add i one"),
    ],
)
def test_other_products_stay(body, step):
    assert "mul" in ops_in_loops(loops.reduce_strength(counting(body, step=step)))


def test_no_order_is_cheaper_than_the_one_arranged_and_the_judge_knows_it():
    rng = Random(0)
    for _ in range(150):
        function, labels = Function("main", {"p": "bool"}), "abcdef"
        for label in labels:
            op, ways = rng.choice([("jmp", 1), ("jmp", 1), ("br", 2), ("br", 2), ("ret", 0)])
            end = Instr(op, args=["p"] * (op == "br"), labels=rng.choices(labels[1:], k=ways))
            function.blocks[label] = Block(label, terminator=end)
        remove_unreachable(function)
        count = {label: rng.randrange(5) for label in function.blocks}
        order = loops.arrange_blocks(function, count)
        assert order[0] == "a" and sorted(order) == list(function.blocks)
        if inputs.no_ring_of_jumps(function, count):
            orders = [["a", *rest] for rest in permutations(order[1:])]  # ours comes first
            costs = [sum(count[x] for x in definitions.paying(function, each)) for each in orders]
            assert costs[0] == min(costs)
            accepted = [not judges.judge_order(each, function, count) for each in orders]
            assert accepted == [cost == costs[0] for cost in costs]


def test_layout_and_copying_work_after_ssa_without_going_back_to_it():
    program = behaviour.with_library(counting("print i;"))
    result = kit.optimize(program, ["from-ssa", "layout", "copy-targets"])
    assert not is_ssa(result.main) and "phi" not in str(result)
    assert kit.run(result).steps == steps(program.main)[0] - 4
