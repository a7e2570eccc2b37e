"""What chapter 17's answers are tried on.

Allocators are heuristics, so quality is compared only on kernels, where no tie decides it.
"""

from collections import defaultdict
from itertools import count, product
from random import Random

from kit.checks.chapters.out_of_ssa.definitions import live_at_ends
from kit.checks.chapters.out_of_ssa.inputs import optimised_ssa
from kit.checks.chapters.registers import definitions
from kit.checks.exercise import Args
from kit.checks.subjects import shapes
from kit.checks.subjects.function_traps import diamond, loop, main
from kit.checks.subjects.large_functions import on_shape, straight
from kit.checks.subjects.parallel_copies import ParallelCopy, chains_both_ways
from kit.ir import Function, Instr, Var
from kit.passes.loops import find_loops
from kit.support.registers import FAR
from kit.support.registers.pressure import edge_lengths, loop_peaks

FIT = 0  # in place of `k`: just as many registers as the function needs


def no_lengths(*sources: str) -> list[Args]:
    return [(source, {}, {}) for source in sources]


def whole(*sources: str) -> list[Args]:
    return [(source, set()) for source in sources]


def placed(copies: str, slots: str = "", constants: str = "") -> Args:
    return copies, set(slots), set(constants)


def _values(names: str) -> str:
    return " ".join(f"{name}: int = mul a a;" for name in names.split())


def _sums(names: str, start: str, result: str, between: str = "") -> str:
    """Add these to `start`, one at a time. `between` may hold a label."""
    reads = names.split()
    totals = [start, *(f"{result}{i}" for i in range(1, len(reads))), result]
    return " ".join(
        f"{between.format(i)} {totals[i + 1]}: int = add {totals[i]} {name};"
        for i, name in enumerate(reads)
    )


def _trips(phis: str, body: str, after: str = "", before: str = "") -> str:
    """Twelve trips round a loop, which the count `i` and its two constants also live in."""
    return main(f""".top: {before} one: int = const 1; trips: int = const 12; .pre:
        .loop: i: int = phi trips .pre j .latch; {phis} {body}
        .latch: j: int = sub i one; more: bool = ge j one; br more .loop .done; .done: {after}""")


TWO_BLOCKS = main(".top: x: int = add a a; .next: y: int = add x x; print y a;")
THREE_BLOCKS = main(".top: x: int = add a a; .mid: y: int = add x x; .end: print y a;")
READ_TWICE = main(".top: x: int = add a a; .next: print x; print a; print x;")
_NEAR, _FAR = "print a;", "print p; print p; print a;"
PHI_INPUTS = diamond("print p;", "print p;", "x: int = phi a .l b .r; print p; print x;")
SWAP = loop("x: int = phi a .top y .loop; y: int = phi b .top x .loop;", "print x y;", "")
BRANCHES = no_lengths(THREE_BLOCKS, diamond(_NEAR, _FAR, ""), diamond(_FAR, _NEAR, ""), PHI_INPUTS)
LOOPS = [
    *no_lengths(_trips("", "print a; .mid: print i;"), SWAP),
    # The edge that leaves the loop at once is longer than the way round.
    (_trips("", "print i; print i; print a; .mid: print i;", "print a;"), {}, {"done": 9}),
]


def _nest(depth: int) -> Args:
    """Each loop has a long way out to a use, and a short one by one back edge after another."""
    heads = " ".join(f".h{i + 1}: br no .l{i} .h{i + 2};" for i in range(depth))
    latches = " ".join(f".l{i}: br no .h{i} .done;" for i in range(depth))
    code = f""".top: no: bool = const false; .h0: print a; {heads} .h{depth + 1}: jmp .done;
        {latches} .done: print a no;"""
    return main(code), {}, {"done": 90}


_ANY_KIND = "nop; u: int = undef; k: int = const 1; x: int = id k; call @note k; print k; print k;"
ODD_PATHS = [
    *map(_nest, (2, 3, 12)),
    main(f".top: .mid: {_ANY_KIND} .next: nop; print a; .end: print b;"),
    main(".top: .h: print a; .m: print b; .t: jmp .h;"),  # a loop with no branch
    (PHI_INPUTS, {"top": 2**70 + 1, "l": 2**70}, {"l": 1}),  # too long for a word, or a float
]

NO_PARAMETERS = main("k: int = const 1; x: int = add k k; y: int = add x k; print x y;")
ONE_SUM = main("x: int = add a b; print x;")
THREE_LIVE = main("x: int = add a b; y: int = add a x; z: int = add b y; print z;")
BOTH_FAR = main("x: int = add a a; y: int = mul a b; print x y; print x y; print a b;")
UNREAD = main("x: int = add a b; unread: int = add a a; print x a;")
WIDE_CALL = main(f"{_values('u v w')} x: int = call @last a u v w; print a u v w x;")
DYING = main(f"{_values('u')} print u; {_values('v')} print v; {_values('w')} print w;")
JOIN = diamond("x: int = add a a;", "y: int = add b b;", "z: int = phi x .l y .r; print z;")
UNREAD_PHI = diamond("", "", "x: int = phi a .l a .r; y: int = phi a .l a .r; print a;")
UNREAD_PARAMETER = "@main(a: int, b: int) { x: int = add b b; print x b; }"
ROOMY = [(NO_PARAMETERS, 2), (NO_PARAMETERS, 4)]
FITTING = [(each, FIT) for each in (ONE_SUM, THREE_LIVE, DYING, JOIN, SWAP, UNREAD_PHI)]
# Each way to assign `x`, with each way for it and for `a` to end, and then a register to find.
_MAKERS = ["const 1", "undef", "id a", "add a a", "call @show a", "phi a .top"]
_ENDINGS = ["{}", "{} print a;", "print x; {} print a;", "print a; {} print x;"]
SHORT_LIVES = [
    main(f"print a; .top: .mid: x: int = {maker}; {ending.format('y: int = const 2; print y;')}")
    for maker, ending in product(_MAKERS, _ENDINGS)
    if maker != "undef" or "x" not in ending
] + [main(f"m: ptr<int> = alloc a; store m a; x: int = load m; print {xs};") for xs in ("x a", "a")]
_MEMORY = ["m: ptr<int> = alloc one", "store m one", "x: int = load m", "free m", "y: int = id x"]
# Each kind of instruction, when the variables that it does not read are those needed soonest.
ELBOWED = main(
    "one: int = const 1;"
    + "".join(f"{each}; s{n}: int = add a b;" for n, each in enumerate(_MEMORY))
    + "print y;"
)
# `d` is read from its slot while registers are free, and is needed again.
_FROM_SLOT = [
    f"@main(a: int, b: int, d: int) {{ print a b; {reader} d; print d; }}"
    for reader in ("call @note", "x: int = call @show", "print")
]
CROWDED = [(each, 2) for each in (BOTH_FAR, UNREAD, WIDE_CALL, SWAP, ELBOWED, *_FROM_SLOT)]
# Each has a variable that waits while a loop uses every other register.
WAITING = [
    main(".top: no: bool = lt b b; .h: br no .h .done; .done: print a;"),
    main(".top: no: bool = lt b b; .o: .i: br no .t .done; .t: br no .i .o; .done: print a;"),
    main(".top: no: bool = lt b b; br p .l .r; .l: br no .r .e; .r: br no .l .e; .e: print a;"),
    diamond("k: int = const 1;", "u: int = const 2;", "x: int = phi k .l u .r; print x a;"),
    _trips("", "x: int = id i; .in: c: bool = lt i i; br c .in .out; .out: print x;", "print a;"),
]

_FIVE, _S = "t u v w x", "s: int = phi a .pre sum .latch;"
_THREE = "c: int = const 3; d: int = const 5; e: int = const 7;"
EVICTIONS = [
    # Five values are read in turn, in one block or in many; and constants compete with others.
    (main(f"{_values(_FIVE)} {_sums(f'{_FIVE} ' * 10, 'a', 's')} print s;"), 5),
    (main(f"{_values(_FIVE)} {_sums(f'{_FIVE} ' * 8, 'a', 's', '.b{}:')} print s;"), 5),
    (_trips(_S, _sums("u c v d w e", "s", "sum"), "print sum;", f"{_values('u v w')} {_THREE}"), 6),
]
_BUSY = "y: int = add s s; z: int = add y s; w: int = add y z; " + _sums("y z w", "s", "sum")
# The test is at the top, so what the header keeps is wanted again on leaving.
_LIVE_THROUGH = main(f""".pre: {_values("t u v")} one: int = const 1; trips: int = const 12;
    .loop: i: int = phi trips .pre j .latch; {_S} more: bool = ge i one; br more .latch .done;
    .latch: {_BUSY} j: int = sub i one; jmp .loop; .done: {_sums("t u v", "s", "all")} print all;
""")
_CROWD = f"{_values('c d e g h')} {_sums('c d e g h c d e g h', 'a', 'crowd')} print crowd;"
_EVICTED_BEFORE = _trips(_S, _sums("u v w", "s", "sum"), "", f"{_values('u v w')} {_CROWD}")
# Only the rare arm has to evict `u` and `v`, so it is the one that should reload them.
_RARE_ARM = f"""rare: bool = eq i one; br rare .rare .join; .rare: {_CROWD}
    .join: {_sums("u v", "a", "sum")} print sum;"""
STARTS = [(_LIVE_THROUGH, 6), (_EVICTED_BEFORE, 6), (_trips("", _RARE_ARM, "", _values("u v")), 5)]

_XY = "x: int = phi a .pre x2 .latch; y: int = phi b .pre y2 .latch;"
CROSSED = _trips(_XY, "y2: int = add x y; x2: int = add y2 one;", "print x2 y2;")
CROSSED_PHIS = _trips(
    "",
    """u: int = add i i; v: int = add u i; odd: bool = lt u v; br odd .l .r; .l: jmp .j; .r:
    .j: v2: int = phi v .l v .r; u2: int = phi u .l u .r; print u2 v2;""",
)
COPIED = _trips("", "u: int = add i i; x: int = add u u; print u; y: int = id x; print y;")
_ARMS = """odd: bool = lt x y; br odd .l .r; .l: yl: int = add x y; xl: int = add yl one; jmp .j;
    .r: yr: int = sub x y; xr: int = sub yr one;"""
# One join, or two, lie between the values in the arms and any variable that has a colour.
_JOINS = [
    ".j: x2: int = phi xl .l xr .r; y2: int = phi yl .l yr .r;",
    """.j: xj: int = phi xl .l xr .r; yj: int = phi yl .l yr .r;
    .k: x2: int = phi xj .j; y2: int = phi yj .j;""",
]
COPY_OF_LIVE = loop("x: int = phi a .top y .loop;", "y: int = add x one;", "print x a;")
PARTNERS = whole(CROSSED, CROSSED_PHIS, COPIED)
DISTANT_PARTNERS = whole(*(_trips(_XY, f"{_ARMS} {joins}", "print x2 y2;") for joins in _JOINS))
TO_COLOUR = [
    *whole(UNREAD, UNREAD_PARAMETER, UNREAD_PHI, JOIN, DYING, SWAP, COPY_OF_LIVE),
    (SWAP, {"a", "y"}),
    (ONE_SUM, {"a", "b", "x"}),
    # The same instruction twice, and last reads by each kind of terminator.
    *whole("""@main(a: int, b: int, p: bool): int { print b; x: int = const 1; print x; print b;
        y: int = const 2; br p .l .r; .l: z: int = add y y; print z; ret a; .r: ret y; }"""),
]

CHAINS = [placed("ab", "ab"), placed("ab", "a", "b"), placed("ba cb", "abc"), placed("aa", "a")]
CHAINS += [placed("ax by cx dz ey", "abcd", "xyz")]  # several constants, each read again
CYCLES = [placed("ab ba"), placed("ab ba", "ab"), placed("ab bc ca", "abc")]
ALL_SMALL_COPIES = [
    placed(f"a{x} b{y} c{z}", slots, "d")
    for x, y, z in product("abcd", repeat=3)
    for slots in ("a", "ab", "abc")
]


def some_lengths(rng: Random, function: Function) -> Args:
    """A length for the edges out of each block, and one more for the edges into it."""
    lengths = [0, 0, 1, 3, FAR]
    return tuple({label: rng.choice(lengths) for label in function.blocks} for _ in range(2))


def with_lengths(function: Function, out: dict[str, int], into: dict[str, int]) -> Args:
    edges = [(a, b) for a, targets in function.graph().items() for b in targets]
    return function, {(a, b): out.get(a, 0) + into.get(b, 0) for a, b in edges}


def with_distances(function: Function, k: int) -> Args:
    forest, pressures = find_loops(function), definitions.block_pressures(function)
    distances = definitions.distances_of(function, edge_lengths(function, forest))
    return function, max(2, k or max(pressures.values())), distances, loop_peaks(forest, pressures)


def crowded(rng: Random) -> Args:
    """A function with fewer registers than it needs, so that any valid plan will do."""
    function = optimised_ssa(rng, rng.choice(["branches", "irreducible"]))
    pressure = max(definitions.block_pressures(function).values())
    return (function, rng.randrange(2, min(pressure, 6))) if pressure > 2 else crowded(rng)


def just_fitting(rng: Random) -> Args:
    return optimised_ssa(rng, rng.choice(["loops", "irreducible"])), FIT


def some_left_out(rng: Random, function: Function) -> Args:
    share = rng.choice([0, 0, 0.2, 0.5])
    return ({var for var in function.types() if rng.random() < share},)


def with_variables(function: Function, left_out: set[Var]) -> Args:
    return function, live_at_ends(function), set(function.types()) - left_out


def some_in_memory(rng: Random, specimen: ParallelCopy) -> Args:
    """Which variables are slots, and which are constants if nothing writes them."""
    names = sorted({*specimen.copies, *specimen.copies.values()})
    return tuple({var for var in names if rng.random() < share} for share in (0.55, 0.3))


def as_locations(specimen: ParallelCopy, slots: set[Var], constants: set[Var]) -> Args:
    copies = specimen.copies
    kind = dict.fromkeys(slots, "m") | dict.fromkeys(constants - copies.keys(), "c")
    names = dict.fromkeys(var for pair in copies.items() for var in pair)
    numbers = defaultdict[str | None, "count[int]"](count)
    place = {var: f"{kind.get(var, 'r')}{next(numbers[kind.get(var)])}" for var in names}
    return ({place[dest]: place[source] for dest, source in copies.items()},)


def many_loops(size: int) -> Args:
    """With one use at the very end, which every block has to hear of."""
    function = on_shape(shapes.loops, ssa=True)(size)
    for block in function.blocks.values():
        block.body += [] if block.successors else [Instr("print", args=["n"])]
    return with_lengths(function, {}, {})


def long_block_to_plan(size: int) -> Args:
    """Every instruction causes an eviction, and the next uses are further off in a longer block."""
    function, gap = straight(0), size // 8
    names = [*["n"] * gap, *(f"v{i}" for i in range(size))]
    function.blocks[function.entry].body = [
        Instr("add", names[i], "int", [names[i - 1], names[i - gap]])
        for i in range(gap, len(names))
    ]
    return with_distances(function, 3)


def long_block_to_colour(size: int) -> Args:
    return with_variables(straight(size), set())


def long_chains(size: int) -> Args:
    specimen = chains_both_ways(size)
    return as_locations(specimen, set(list(specimen.copies)[::2]), set())
