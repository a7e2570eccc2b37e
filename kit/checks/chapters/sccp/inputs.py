"""The functions that chapter 5's answers are tried on, and the arguments that are made of them."""

from itertools import permutations, product
from random import Random

from kit.checks.chapters.sccp import given
from kit.checks.chapters.sccp.definitions import least_constants, uses_of
from kit.checks.exercise import Args, Source
from kit.checks.subjects.function_traps import diamond, main
from kit.checks.subjects.functions import SSA_FUNCTIONS
from kit.checks.subjects.random_functions import random_function
from kit.ir import OPS, Function, Instr, Var
from kit.passes.dataflow import evaluate
from kit.support.lattice import UNSET, VARYING, Constant

PUZZLE = """
@main(n: int) {
.entry: zero: int = const 0;  one: int = const 1;  two: int = const 2;
.loop:
  i: int = phi zero .entry next .join;
  k: int = phi two .entry m .join;
  first: bool = lt i one;
  br first .left .right;
.left: a: int = mul k one;  jmp .join;
.right: b: int = add one one;  odd: bool = lt b k;  br odd .bump .join;
.bump: c: int = add k i;
.join:
  m: int = phi a .left b .right c .bump;
  next: int = add i one;
  more: bool = lt next n;
  br more .loop .done;
.done: print m;
}
"""

ONE_BLOCK = [
    "@main { a: int = const 2; b: int = add a a; print b; }",
    "@main(n: int) { a: int = const 3; b: int = mul a a; c: int = add b n; print b c; }",
]
_ONE, _TRUE = "x: int = const 1;", "t: bool = const true;"
_ONE_TWO = f"{_ONE} y: int = const 2;"
BRANCHES = [
    # A parameter never rises, so only its edge can bring it to the phi. Either edge may be second.
    diamond("", "", "z: int = phi x .l a .r; print z;", top=_ONE),
    diamond("", "", "z: int = phi a .l x .r; print z;", top=_ONE),
    # Both inputs have their values long before either edge is taken.
    main(f"{_ONE_TWO} .test: br p .l .r; .l: jmp .j; .r: .j: z: int = phi x .l y .r; print z;"),
    # The phi rises after its reader has been visited once.
    diamond("", "", "z: int = phi x .l y .r; w: int = add z z;", top=_ONE_TWO),
    """@main(c: bool): int { x: int = const 1; br c .left .join; .left: x: int = const 1;
       .join: y: int = add x x; br c .end .end; .end: ret y; }""",
    main("g: float = const 0.0; br p .l .j; .l: g: float = const -0.0; .j: print g;"),
]
DEAD_EDGES = [
    # The entry runs, but its edge to the join does not.
    main(f"{_ONE} {_TRUE} br t .set .join; .set: x: int = const 7; .join: print x;"),
    """@main(n: int) { no: bool = const false; x: int = const 1; br no .dead .join;
       .dead: x: int = add x x; big: bool = gt x n; br big .worse .join; .worse: print x;
       .join: print x; }""",
    """@main(n: int, c: bool) { x: int = id n; br c .test .join;
       .test: x: int = add x x; no: bool = const false; br no .join .set;
       .set: x: int = mul x x; .join: print x; }""",
    main(f"{_ONE} no: bool = const false; br no .dead .e; .dead: y: int = add x x; print y; .e:"),
]
LOOPS = [
    """@main { i: int = const 0; one: int = const 1; .loop: i: int = add i one;
       done: bool = gt i one; br done .end .loop; .end: print i; }""",
    # The back edge brings a value that is settled already.
    """@main(n: int) { .entry: x: int = const 1; .loop: z: int = phi x .entry n .loop;
       more: bool = lt z n; br more .loop .end; .end: print z; }""",
    # The news that `d` varies takes a trip round the loop for each variable.
    """@main(n: int) { a: int = const 1; b: int = id a; c: int = id a; d: int = id a; e: int = id a;
       .loop: a: int = id b; b: int = id c; c: int = id d; d: int = id e; e: int = add e a;
       more: bool = lt e n; br more .loop .end; .end: print a; }""",
]
OPTIMISM = [
    """@main(n: int) { x: int = const 1; one: int = const 1;
       .loop: x: int = mul x x; n: int = sub n one; more: bool = gt n one; br more .loop .end;
       .end: print x; }""",
    """@main(n: int) { x: int = const 1; one: int = const 1;
       .loop: same: bool = eq x one; br same .next .change; .change: x: int = const 2;
       .next: n: int = sub n one; more: bool = gt n one; br more .loop .end; .end: print x; }""",
    # The input on a dead edge rises after the phi's block is reached, and must still be ignored.
    """@main(n: int) { i: int = const 0; seven: int = const 7; yes: bool = const true;
       .loop: br yes .set .join; .set: .join: x: int = phi i .loop seven .set;
       i: int = add i x; more: bool = lt i seven; br more .loop .end; .end: }""",
]
PARITY = [
    """@main(n: int) { i: int = const 0; two: int = const 2; odd: int = const 7;
       .loop: i: int = add i two; hit: bool = eq i odd; br hit .never .next; .never: i: int = id n;
       .next: more: bool = lt i n; br more .loop .end; .end: print i; }""",
    *LOOPS,
]
# Variables that nothing reads, of each kind of type; and reads that are easy to overlook.
ODD_USES = [
    *(main(f".top: x{t} = id a; .j: y{t} = phi a .top;") for t in ("", ": any", ": int")),
    main("m: ptr<int> = alloc a; store m a; store m a; call @bump m; free m;"),
    main(".top: note: int = id a; j: bool = id p; call @note note; br j .j .j; .j:"),
]
UNWRITABLE = [
    "@main { z: float = const 0; o: float = const 1; f: float = fdiv o z; print f; }",
    "@main { z: float = const 0; f: float = fdiv z z; b: bool = feq f f; print f b; }",
    "@main { z: int = const 0; q: int = div z z; w: int = mul q z; print z; }",
    """@main { z: float = const 0; m: float = const -1; f: float = fmul z m;
       k: int = const 65; c: char = int2char k; print f c; }""",
]
_FLOATS = "z: float = const 0; m: float = const -1; w: float = fdiv m z; v: float = fmul z m;"
ODD_CONSTANTS = [
    main(f"{_FLOATS} u: float = fadd z z; y: float = fdiv z z; print w v u y;"),
    # Phis whose constant cannot be written, with and without a dead edge.
    diamond("", "", "x: float = phi w .l w .r; print x;", top=_FLOATS),
    main(f".top: {_FLOATS} {_TRUE} br t .l .j; .l: .j: x: float = phi z .top w .l; print x;"),
    # Constants among phis that vary, first, last and twice in a row.
    main(""".top: k: int = const 7; br p .l .r; .l: jmp .j; .r:
        .j: x: int = phi k .l k .r; y: int = phi k .l k .r; v: int = phi a .l k .r;
        w: any = phi k .l k .r; z: int = add x y; print x y v w z;"""),
    # The only executable edge closes a loop; and the extreme ints.
    main(f"""{_TRUE} {_ONE} k: int = const 9223372036854775807; y: int = add k x; z: int = id k;
        o: bool = lt a a; br o .spin .e; .spin: br t .spin .e; .e: print y z;"""),
    # A dead edge is the one that closes a loop; and a constant has no stated type.
    main(""".top: no: bool = const false; k = const 4;
        .h: x: int = phi a .top y .h; w = phi k .top k .h; y: int = add x w; br no .h .e;
        .e: v = add w w; print y v;"""),
    main("""k: int = const 98; two: int = const 2; h: int = div k two; c: char = int2char k;
        d: char = id c; t: bool = ceq c d; n: int = char2int d; o: int = sub k k;
        z: int = mul a o; no: bool = not t; y: bool = and p no; print h d t n z y;"""),
]

CONSTANTS, REMAINDERS, SPARE_BITS, ORIGINS, BOUNDS, RULED_OUT = range(6)
_ODD = frozenset({1})
# For each analysis: its rules, its top, and a value between that and its bottom.
_ANALYSES = [
    ((given.CONSTANTS, evaluate, given.constant_successors), VARYING, Constant(1)),
    ((given.SETS, given.remainders, given.remainder_successors), given.ANY_REMAINDER, _ODD),
    ((given.SPARE_BITS, given.spare_bits, given.spare_bit_successors), 0, 40),
    ((given.SETS, given.origins, given.origin_successors), None, frozenset({"outside"})),
    ((given.BOUNDS, given.bound, given.all_successors), given.LARGE, 5),
    ((given.RULED_OUT, given.ruled_out, given.all_successors), frozenset(), _ODD),
]


def problem(function: Function, analysis: int, low: set[Var], unset: set[Var]) -> Args:
    """The arguments of `propagate`. Some parameters start low, and some at the bottom."""
    rules, top, middle = _ANALYSES[analysis]
    ints = {var for var, type in function.params.items() if type == "int"}
    start = {var: middle if var in low & ints else top for var in function.params}
    start |= {var: rules[0].bottom for var in start if var in unset}
    return given.Linked(function, uses_of(function), start, *rules)


def some_problem(rng: Random, function: Function) -> Args:
    low, unset = ({var for var in function.params if rng.random() < odds} for odds in (0.5, 0.3))
    if len(function.types()) < 40 and rng.random() < 0.3:  # its sets grow with the function
        return ORIGINS, low, unset
    return rng.choice([CONSTANTS, CONSTANTS, REMAINDERS, SPARE_BITS]), low, set()


def under(analysis: int, sources: list[str], low: str = "", unset: str = "") -> list[Args]:
    return [(each, analysis, set(low.split()), set(unset.split())) for each in sources]


# Some parameters stay at the bottom. Only the analysis knows what follows from that.
_WAITING = [
    main("x: int = call @show a; y: bool = lt a b; z: int = add a b; br y .l .r; .l: print z; .r:"),
    main("br p .j .j; .j: x: int = const 1; print x;"),
    *(
        main(f""".top: o = lt b b; .h: c: bool = phi p .top q .m; br q {arms}; .t: br c .j .j;
            .m: br o .h .e; .j: br c .e .k; .k: print c; .e:""")
        for arms in (".t .m", ".m .t")
    ),
]
# In some order of these blocks, a round of the solver finds a new edge and nothing else.
_QUIET = [".h: x: int = phi one .top two .t; br no .m .z;", ".m: jmp .t;", ".t: jmp .h;"]
_BEFORE_QUIET = "one: int = const 1; two: int = const 2; no: bool = lt a a;"
_QUIET_ROUNDS = [
    main(f".top: {_BEFORE_QUIET} jmp .h; {' '.join(blocks)} .z: print x;")
    for blocks in permutations(_QUIET)
]
# One variable comes to a phi on a dead edge and on a live one, and rises late.
_DEAD_AND_LIVE = [
    main(f""".top: {_TRUE} one: int = const 1; three: int = const 3;
        .h: i: int = phi one .top k .j; br t {arms}; .l: jmp .j; .r:
        .j: x: int = phi i .l i .r; k: int = add i one; c: bool = lt k three; br c .h .e;
        .e: print x;""")
    for arms in (".l .r", ".r .l")
]


def _late_operands() -> str:
    """A loop in which each operand of each opcode is the only one to rise on the second trip."""
    first = {"int": "const 1", "bool": "const false", "float": "const 1", "char": "const 'c'"}
    first |= {"ptr<int>": "alloc early0", "any": "undef"}
    number = {type: n for n, type in enumerate(first)}
    top = "".join(f"early{n}: {type} = {first[type]};" for type, n in number.items())
    ops = [(name, op.takes, op.gives) for name, op in OPS.items() if op.apply and op.takes]
    ops += [("call @last", ("int",) * 4, "int"), ("alloc", ("int",), "ptr<int>")]
    ops += [("id", ("any",), "any"), ("ptradd", ("ptr<int>", "int"), "ptr<int>")]
    body = "".join(
        f"late{n}: {type} = phi early{n} .top again{n} .h;" for type, n in number.items()
    )
    for k, (name, takes, gives) in enumerate([*ops, ("load", ("ptr<int>",), "int")]):
        for late in range(len(takes)):
            args = [f"{'late' if i == late else 'early'}{number[t]}" for i, t in enumerate(takes)]
            body += f"v{k}.{late}: {gives} = {name} {' '.join(args)};"
    body += "".join(f"again{n}: {type} = id late{n};" for type, n in number.items())
    return main(f".top: {top} store early4 early0; .h: {body} br early1 .h .e; .e:")


# The back edge brings news to one phi in the middle, from which it may go up the list or down.
_ONE_PHI_RISES = [
    main(f""".top: {_ONE_TWO} no: bool = lt a a;
        .h: s: int = phi x .top {above} .h; t: int = phi x .top {middle} .h;
        u: int = phi x .top y .h; v: int = phi x .top {middle} .h; br no .h .e; .e:""")
    for above, middle in ("xx", "tu")
]
# A variable rises, and its first and last uses are in blocks that never run.
_DEAD_USES = main(f""".top: {_ONE_TWO} no: bool = const false; o: bool = lt a a;
    .h: i: int = phi x .top y .m; br no .d .m; .d: print i; .m: z: int = add i i; br o .h .e;
    .e: br no .k .z; .k: print i; .z:""")
ODD_ORDERS = under(CONSTANTS, [*_QUIET_ROUNDS, *_DEAD_AND_LIVE, *_ONE_PHI_RISES, _DEAD_USES])
OTHER_PROBLEMS = [
    *ODD_ORDERS,
    *under(CONSTANTS, ODD_CONSTANTS),
    *under(CONSTANTS, BRANCHES[:2] + LOOPS, low="a n"),
    *under(SPARE_BITS, [*LOOPS, *OPTIMISM], low="n"),
    *under(RULED_OUT, [*BRANCHES[:2], *LOOPS[:2]], low="a n"),
    *under(ORIGINS, [*BRANCHES[:2], *LOOPS[:2], _late_operands()]),
    *(each for analysis in range(4) for each in under(analysis, _WAITING, unset="a p")),
]


def climbing(size: int) -> Args:
    """A small loop, whose counter rises `size` times before it reaches the top of its lattice."""
    code = main(f"""one: int = const 1; i: int = const {given.LARGE - size};
        .h: i: int = add i one; more: bool = lt i one; br more .h .e; .e: print i;""")
    return code, BOUNDS, set(), set()


def partly_known(words: str, analysis: int | None = None) -> Source:
    """Random functions. Half the time one parameter gets a constant, so that more is known."""

    def make(rng: Random) -> object:
        shape, *features = words.split()
        function = random_function(rng, shape, features, size=7)
        known = [
            Instr("const", rng.choice("nm"), "int", value=rng.randint(0, 3)),
            Instr("const", "flag", "bool", value=rng.random() < 0.5),
        ]
        function.blocks[function.entry].body[:0] = rng.sample(known, rng.randint(0, 1))
        function = SSA_FUNCTIONS.normal(function)
        low = {"n"} if analysis else set()
        return function if analysis is None else (function, analysis, low, set())

    return make


def with_facts(function: Function) -> Args:
    return function, least_constants(function)


_CONDITIONS = VARYING, Constant(True), Constant(False), UNSET
JUMPS: list[Args] = [(Instr("jmp", labels=["on"]), {}), (Instr("ret"), {})]
JUMPS += [(Instr("ret", args=["c"]), {"c": value}) for value in _CONDITIONS[:2]]


def branches(labels: str, *conditions: object) -> list[Args]:
    branch = Instr("br", args=["c"], labels=labels.split())
    return [(branch, {"c": value}) for value in conditions or _CONDITIONS]


_TERMINATORS = [
    *(Instr("br", args=["c.1"], labels=ab.split()) for ab in ("b.1 b", "b b.1", "b b", "c c.1")),
    Instr("ret", args=["c.1"]),
    Instr("jmp", labels=["c.1"]),
]
# The table holds other variables too, as it does in the solver.
ODD_TERMINATORS: list[Args] = [
    (terminator, {"c": other, "c.1": value, "c.10": other})
    for value, other in product(_CONDITIONS, repeat=2)
    for terminator in _TERMINATORS
]
ODD_TERMINATORS[:0] = branches("b b")
ODD_TERMINATORS += [(Instr("ret", args=["c"]), {"c": Constant(v)}) for v in (0, 2, -0.0, "a")]
