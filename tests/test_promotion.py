"""Chapter 9: the reference against its definitions, the interpreter and Bril's benchmarks."""

from random import Random

import pytest
import suite
from marking import mark

import kit
from kit.checks.behaviour import function
from kit.checks.chapters.promotion import definitions, inputs, judges
from kit.checks.chapters.promotion.given import FORWARDING_PUZZLE
from kit.checks.subjects.memory import MEMORY_FUNCTIONS
from kit.checks.subjects.random_functions import SHAPES
from kit.frontend.samples import samples
from kit.ir import Instr, Program, variable_names
from kit.passes.promotion import cells_to_variables, forward_stores, promotable_cells, promote
from kit.passes.ssa import to_ssa


def loads(main):
    return {each.dest for each in main.statements() if each.op == "load"}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_passes_keep_behaviour_and_their_input(shape):
    rng = Random(shape)
    for _ in range(30):
        main = MEMORY_FUNCTIONS.make(rng, shape, *inputs.ANY.split())
        text = str(main)
        assert MEMORY_FUNCTIONS.unfit(main) is None, text
        assert promotable_cells(main) == definitions.promotable(main), text
        promoted = promote(main)
        assert definitions.promotable(promoted) == set(), text
        for result in promoted, forward_stores(main):
            assert judges.judge_forwarding(result, main) is None, text
            assert result is not main and str(main) == text


def test_cells_that_never_escape_all_go():
    rng = Random(1)
    for _ in range(30):
        main = MEMORY_FUNCTIONS.make(rng, "irreducible", "copies")
        assert definitions.memory_operations(main)
        assert not definitions.memory_operations(promote(main))


def test_one_round_makes_work_for_the_next():
    main = function("""@main(n: int) { one: int = const 1;
        s: ptr<int> = alloc one; store s one; size: int = load s; free s;
        p: ptr<int> = alloc size; box: ptr<ptr<int>> = alloc one; store box p;
        q: ptr<int> = load box; store q n; v: int = load p; print v; free q; free box; }""")
    assert promotable_cells(main) == {"s", "box"}
    assert not definitions.memory_operations(promote(main))
    assert kit.run(promote(main), [4]).output == "4\n"


def test_a_cell_made_in_a_loop_is_not_carried_round_it():
    promoted = promote(MEMORY_FUNCTIONS.read(inputs.FRESH[0]))
    assert [phi.dest[0] for phi in promoted.blocks["l"].phis] == ["i"]


def test_the_prediction_is_what_the_reference_does():
    main = function(FORWARDING_PUZZLE)
    forwarded = loads(main) - loads(forward_stores(main))
    assert mark("predict_forwarded", forwarded).earned == 2
    for var in loads(main):
        assert mark("predict_forwarded", forwarded ^ {var}).earned == 0


@pytest.mark.parametrize(
    ("ending", "earned"),
    [
        ("store q one; store p n; v: int = load q; print v; free p;", 0),  # it gets this right
        ("store p one; store r n; v: int = load p; print v; free p;", 3),
        ("store p one; store r n; v: int = load p; print v;", 0),  # a leak
        ("store p one; free p; v: int = load p; print v;", 0),
        ("nonsense", 0),
    ],
)
def test_only_a_fair_input_breaks_hopeful_forwarding(ending, earned):
    start = """one: int = const 1; zero: int = const 0; p: ptr<int> = alloc one;
        q: ptr<int> = ptradd p zero; box: ptr<ptr<int>> = alloc one; store box p;
        r: ptr<int> = load box; free box;"""
    assert (
        mark("break_hopeful_forwarding", f"@main(n: int) {{ {start} {ending} }}").earned == earned
    )


def test_the_front_ends_cells_all_go():
    for name, (program, args) in samples(memory=True).items():
        promoted = kit.optimize(program, ["promote"])
        kit.verify(promoted, ssa=True)
        assert kit.run(promoted, args).output == kit.run(program, args).output, name
        assert kit.run(program, args).peak_cells > kit.run(promoted, args).peak_cells == 0, name


def in_cells(function):
    """Every variable in a cell. As written, Bril's benchmarks have nothing to promote."""
    function, names, types = function.copy(), variable_names(function), function.types()
    cells, one = {var: names.fresh(f"{var}.addr") for var in types}, names.fresh("one")
    body = [Instr("const", one, "int", value=1)]
    body += [Instr("alloc", cells[var], f"ptr<{types[var]}>", [one]) for var in cells]
    body += [Instr("store", args=[cells[param], param]) for param in function.params]
    for block in function.blocks.values():
        for instr in block.instrs:
            reads = [Instr("load", names.fresh("v"), types[v], [cells[v]]) for v in instr.args]
            instr.args = [read.dest for read in reads]
            body += reads
            body += [Instr("free", args=[cell]) for cell in cells.values() if instr.op == "ret"]
            body += [instr]
            body += [Instr("store", args=[cells[instr.dest], instr.dest])] if instr.dest else []
        block.body, body = body[:-1], []
    return to_ssa(function)


@pytest.mark.parametrize("path", suite.benchmarks(20_000), ids=lambda path: path.stem)
def test_benchmarks_come_back_out_of_memory(path):
    program, args = suite.load(path)
    spilled = [in_cells(each) for each in program.functions.values()]
    promoted, forwarded = (Program.of(*map(each, spilled)) for each in (promote, forward_stores))
    for result in promoted, forwarded:
        kit.verify(result, ssa=True)
        assert kit.run(result, args).output == suite.expected_output(path)
    for name, each in program.functions.items():
        left = definitions.memory_operations(promoted.functions[name])
        assert len(left) <= len(definitions.memory_operations(each))


def chain_of_cells(rng, length, branching):
    """Each cell holds the address of the one before. Some are stored to again, under a branch."""
    lines = ["one: int = const 1;", "c0: ptr<int> = alloc one;", "store c0 n;"]
    for i in range(1, length):
        lines += [f"c{i}: ptr<any> = alloc one;", f"d{i}: ptr<any> = alloc one;"]
        lines += [f"store c{i} c{i - 1};", f"store d{i} c{i - 1};"]
        if rng.random() < branching:
            again = f"store c{i} {'d' if i > 1 and rng.random() < 0.5 else 'c'}{i - 1};"
            lines.append(f"br p .a{i} .b{i}; .a{i}: {again} .b{i}:")
        else:
            lines.append(f"jmp .b{i}; .b{i}: store c{i} c{i - 1};")
    lines.append(f"q{length - 1}: any = id c{length - 1};")
    lines += [f"q{i - 1}: any = load q{i};" for i in reversed(range(1, length))]
    lines += ["old: int = load q0; new: int = add old one; store q0 new;"]
    lines += ["v: int = load c0; print v; free c0;"]
    lines += [f"free c{i}; free d{i};" for i in range(1, length)]
    return function("@main(n: int, p: bool) {" + "\n".join(lines) + "}")


def test_a_long_chain_of_cells_takes_two_rounds(monkeypatch):
    rounds = []
    monkeypatch.setattr("kit.passes.promotion.to_ssa", lambda f: rounds.append(f) or to_ssa(f))
    promoted = promote(chain_of_cells(Random(0), 60, branching=0))
    assert len(rounds) == 2 and all(each.op != "alloc" for each in promoted.statements())
    assert kit.run(promoted, [4, True]).output == "5\n"


def test_the_short_cut_promotes_what_plain_rounds_do():
    rng = Random(0)
    for _ in range(40):
        main = plain = chain_of_cells(rng, 8, branching=0.2)
        while cells := promotable_cells(plain):
            plain = to_ssa(cells_to_variables(plain, cells))
        promoted = promote(main)
        kit.verify(promoted, ssa=True)
        allocs = [[e.dest for e in f.statements() if e.op == "alloc"] for f in (plain, promoted)]
        assert allocs[0] == allocs[1]
        assert [kit.run(promoted, [4, p]).output for p in (False, True)] == ["5\n", "5\n"]


@pytest.mark.parametrize(
    "body",
    [
        "new p of any; store p n; show p of bool;",
        "new p; q: ptr<any> = id p; k = lt n n; br k .a .z; .a: store q c; show q of bool; .z:",
        "new p of any; new box of ptr<any>; store box p; .a: q: ptr<any> = load box;"
        "new top of ptr<ptr<any>>; store top box; store q n; show p of bool;",
    ],
)
def test_a_cell_stored_as_one_type_and_loaded_as_another_gives_well_typed_copies(body):
    main = MEMORY_FUNCTIONS.read(body)
    assert MEMORY_FUNCTIONS.unfit(main) is None
    for result in promote(main), forward_stores(main):
        assert judges.judge_forwarding(result, main) is None
