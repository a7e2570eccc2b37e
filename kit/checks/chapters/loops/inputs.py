"""What chapter 15's answers are tried on, and the arguments that are made from it."""

from collections.abc import Collection, Sequence
from itertools import product
from random import Random

from kit.checks.chapters.dominance.definitions import closest_dominators
from kit.checks.chapters.loops import definitions
from kit.checks.exercise import Args, Chosen
from kit.checks.subjects import shapes
from kit.checks.subjects.function_traps import loop, main
from kit.checks.subjects.graphs import Flow, shuffled, sketch
from kit.checks.subjects.large_functions import on_shape
from kit.ir import OPS, Function, Graph, Instr, Label, Phi, Var, predecessors, reverse_postorder
from kit.support.loops import Forest

PUZZLE = sketch("abcdcb dee eb bfghg fh hi")

SINGLE = ["abb bc", "abcb bd", "abcdb de", "abceb bde ef", "abcb bdb be", "abcb ad"]
NESTS = ["abcdc db be", "abcdc ceb bf", "abcded dfc cgb bh", "abcc cdd db de", "abcb bded df"]
IRREGULAR = ["abcb ac", "abcdc bd db de", "abcdb dc ac ce", "abcc cb ac bd", "abcb bd xc xyx yb"]
EXITS = ["abcdb ce df", "abcdb de bdf", "abcdeb bd cf eg", "abcfb bdf bef cx dy ez", "abcdb cx dx"]
# An edge leaves two loops at once; or, in the last, only the inner one.
FAR_EXITS = ["abcdc db df bf", "abcdc de cb", "abcdc db cx", "abcdc deb dx ey", "abcdc deb ey"]


def tangled(rng: Random, most: int = 9) -> Flow:
    """A chain with more edges, most of them backward. No node has over `most` successors."""
    size = rng.randint(5, 13)
    graph = shapes.chain(size)
    for _ in range(rng.randint(3, 9)):
        a, b = sorted(rng.choices(range(1, size + 1), k=2))
        source, target = (a - 1, b) if rng.random() < 0.25 else (b, a)
        graph[f"n{source}"] = [*dict.fromkeys([*graph[f"n{source}"], f"n{target}"])][:most]
    return Flow(graph, shapes.ENTRY)


ODD_GRAPHS = [
    *IRREGULAR,
    "abcdb bd",  # a branch, and no exit
    *(shuffled(tangled(rng), rng) for rng in map(Random, range(120))),
    *((edges, set(edges.replace(" ", ""))) for edges in [*SINGLE, *NESTS, *FAR_EXITS]),
    # Five loops deep, and an edge from the innermost to each other node.
    *(f"abcdeff fge ghd hic ijb jk f{target}" for target in "bcdehijk"),
]


def _repeating(graph: Graph, twice: Collection[Label]) -> Graph:
    return {node: targets * (1 + (node in twice)) for node, targets in graph.items()}


def with_idom(flow: Flow, twice: Collection[Label] = ()) -> Args:
    """The nodes in `twice` list each successor twice."""
    return _repeating(flow.graph, twice), flow.entry, closest_dominators(*flow)


def with_tree_and_forest(flow: Flow, twice: Collection[Label] = ()) -> Args:
    return _repeating(flow.graph, twice), closest_dominators(*flow), definitions.forest_of(*flow)


def with_forest(function: Function) -> Args:
    return function, definitions.forest_of(function.graph(), function.entry)


def some_names(rng: Random, function: Function) -> Args:
    share = rng.choice([0, 0, 0.2])
    return ({name for name in [*function.types(), *function.blocks] if rng.random() < share},)


def unpinned(cases: Sequence[Chosen]) -> list[Chosen]:
    """Chosen cases in which nothing is held back, unless they say so."""
    return [case if isinstance(case, tuple) else (case, set()) for case in cases]


def with_targets(function: Function, held: set[str]) -> Args:
    """The variables in `held` are pinned, and the blocks in it are no keys of `hoist_to`."""
    (_, forest), before = with_forest(function), definitions.preheaders(function)
    hoist_to = {x: before[h] for x, h in forest.loop.items() if h in before and x not in held}
    return function, forest, hoist_to, held & function.types().keys()


def some_counts(rng: Random, function: Function) -> Args:
    counts = rng.choice([range(3), range(40), [0, 1, 9, 10, 11, 100, 10**6, 10**6 + 1]])
    return ({label: rng.choice(counts) for label in function.blocks},)


def with_counts(function: Function, counts: dict[Label, int]) -> Args:
    return function, {label: counts.get(label, 1) for label in function.blocks}


def no_ring_of_jumps(function: Function, counts: object) -> bool:
    jumps = {label: definitions.wish(function, label) or [] for label in function.blocks}
    return not any(x in reverse_postorder(jumps, y) for x in jumps for y in jumps[x])


def repeated(body: str, before: str = "", after: str = "") -> str:
    """A loop of one block with a preheader, which runs three times. It counts with `i`."""
    return loop("", body, after, before)


def nest(inner: str, outer: str = "", way_in: str = "", after: str = "") -> str:
    """Two loops that test at the bottom, and count with `i` and, inside, `j`."""
    return main(f"""
        one: int = const 1; i: int = const 2; .outer: j: int = const 2; {outer} {way_in}
        .inner: {inner} j: int = sub j one; c: bool = ge j one; br c .inner .next;
        .next: {after} i: int = sub i one; d: bool = ge i one; br d .outer .end; .end:""")


def entered(ways: str, again: str = "br q .h .e;") -> str:
    """A loop `.h` with a phi for `x`, after some code that leads to it and may assign `x`."""
    return main(f"x: int = const 7; {ways} .h: x: int = add x x; {again} .e:")


_LATCHES = "br p .k .e; .k: br q .h .n; .n: x: int = id a; jmp .h;"
ONE_WAY_IN = [entered("br p .h .e;"), entered("br p .e .h;")]
FROM_BRANCHES = [
    *ONE_WAY_IN,
    entered(""),
    entered("br p .h .h;"),
    entered("br p .h .e;", _LATCHES),
    entered("br p .h .e;", "br p .k .e; .k: br q .k .h;"),  # a latch in an inner loop
    entered("br p .g .e; .g: br q .g .h;"),  # and a way in from another loop, or a deeper one
    entered(".o: .g: br p .h .m; .m: br q .g .n; .n: br q .o .e;"),
    nest("print i j;", way_in="br p .inner .next;"),
]
MANY_WAYS_IN = [
    entered("br p .l .r; .l: x: int = const 8; jmp .h; .r:"),
    entered("br p .h .m; .m: x: int = id a; br q .h .r; .r: x: int = id b;", _LATCHES),
    *(  # Three ways in, which agree or differ in every way.
        main(f"""u: int = undef; .s: br p .h .m; .m: br q .h .r; .r:
            .h: x: int = phi {first} .s {second} .m a .r a .h; br p .h .e; .e:""")
        for first, second in product("au", "aub")
    ),
]
ODD_WAYS_IN = [
    entered("br p .k .e; .k: jmp .h; .m: jmp .h;", "br q .m .e;"),  # an empty preheader
    # Phis that look alike: the same variables on other edges, another type, another latch input.
    main(""".s: br p .h .m; .m: .h: u: int = phi a .s b .m u .h; v: int = phi b .s a .m v .h;
        w: any = phi a .s b .m w .h; x: int = phi a .s b .m v .h; y = phi a .s b .m a .h;
        z: bool = phi p .s q .m z .h; br z .h .e; .e:"""),
    entered(  # many ways in, and many phis
        "".join(f"y{n}: int = id a;" for n in range(8))
        + "".join(f"br p .h .w{n}; .w{n}: y{n}: int = id b;" for n in range(8)),
        "print y0 y1 y2 y3 y4 y5 y6 y7; br q .h .e;",
    ),
    # Parameters that nothing reads, with the names that an answer might make up.
    """@main(a: int, b: int, p: bool, x.1: int, x.2: int, x.pre: int, x_pre: int) {
        .s: br p .h .m; .m: .h: x: int = phi a .s b .m x .h; br p .h .e; .e: }""",
]

INVARIANT = [repeated("x: int = add a b; print x;"), repeated("print i; x: int = const 4;")]
CHAINS = [
    repeated("x: int = add a b; y: int = mul x x; z: int = sub y i; w: int = add z x; print w;"),
    repeated("x: int = add a i; y: int = add i a; z: int = id a; u: int = undef; nop;"),
    loop("x: int = phi a .top a .loop;", "y: int = add x a; print y;", ""),
    (repeated("x: int = add a b; y: int = mul x x; z: int = mul a a; print y z;"), {"x"}),
    (entered("", "u: int = id a; .y: v: int = id a; .n: w: int = id a; br p .h .e;"), {"h"}),
    entered("", "jmp .y; .z: v: int = mul u u; br p .h .e; .y: u: int = id a; jmp .z;"),
    entered("br p .h .e;", "u: int = add a a; br q .h .e;"),
]
_DIVISORS = [*(f"const {k}" for k in (2, -1, 0, -(2**63))), "id three", "add one one", "undef"]
_MEMORY = "m: ptr<int> = alloc one;"
RISKY = [
    repeated("print i; x: int = div a b; y: int = div three a; z: int = add x a;"),
    *(repeated("print i; x: int = div a k;", f"k: int = {each};") for each in _DIVISORS),
    repeated("k: int = const 2; x: int = div a k; y: char = int2char k; z: int = add x a;"),
    repeated(f"x: int = call @show a; call @note a; print a; {_MEMORY} store m i; free m;"),
    repeated("n: ptr<int> = ptradd m one; x: int = load n; store n i; free m;", _MEMORY),
]
_SAMPLE = {"int": "three", "bool": "p", "float": "f", "char": "c"}
_EVERY_OPCODE = "".join(
    f"v.{name}: {op.gives} = {name} {' '.join(_SAMPLE[type] for type in op.takes or ())};"
    for name, op in OPS.items()
    if op.apply
)
ODD_CODE = [
    repeated(_EVERY_OPCODE, "c: char = const 'c'; print p f;"),
    repeated("c: char = const 'c'; x = add a a; y: float = const 0; z: bool = const false;"),
    repeated("x: int = div a k; y: int = div a m;", "k: any = const 2; m = const 2;"),
    loop("k: int = phi one .top one .loop;", "x: int = div a k; y: int = div k one;", ""),
    repeated("x: int = load m; y: int = call @peek m; n: ptr<int> = id m;", _MEMORY),
    entered("br p .g .e; .g: k: int = const 2; br p .g .n; .n:", "y: int = div a k; jmp .h;"),
    repeated("x: int = add u u; y: int = id u; z: int = add a a; w: int = add a a;", "u = undef;"),
    (repeated("x: int = id three; y: int = id a; z: int = div a three;"), {"three", "a"}),
    # Every sort of instruction that could move is pinned.
    (repeated(_EVERY_OPCODE, "c: char = const 'c'; print p f;"), {f"v.{name}" for name in OPS}),
    (repeated("x: int = id a; k: int = const 2; u: int = undef;"), {"x", "k", "u"}),
    (repeated("k: int = const 2; x: int = div a k; n: ptr<int> = ptradd m k;", _MEMORY), {*"xn"}),
]
NESTED = [
    nest("x: int = add a i; y: int = mul a a; z: int = add x y; w: int = add z j; print w;"),
    nest("x: int = add a b;", after="y: int = add x x; z: int = add j a; print y z;"),
    nest("x: int = add a i; y: int = mul x x;", after="z: int = add y a; print z;"),
    *(  # Each step of the way out is closed in turn.
        (nest("y: int = mul x x; z: int = id a;", "x: int = add a b;", ".pre:"), {held})
        for held in ("end", "inner", "pre", "outer", "x")
    ),
    # The second loop reads what the first one computed.
    entered(".g: x: int = add x a; y: int = id x; br p .g .n; .n:", "u: int = id y; br q .h .e;"),
]


def _laid_out(blocks: str, **counts: int) -> tuple[str, dict[Label, int]]:
    return main(f".s: {blocks}"), counts


_TWO_JUMPS, _TWO_RETS = "br p .l .r; .l: jmp .j; .r: jmp .j; .j: ret;", "br p .l .r; .l: ret; .r:"
SCATTERED = [
    _laid_out("jmp .x; .y: ret; .x: jmp .y;"),
    _laid_out("jmp .x; .z: ret; .y: jmp .z; .x: jmp .y;"),
]
CHOICES = [
    *(_laid_out(_TWO_JUMPS, l=left, r=11 - left) for left in (9, 2)),
    _laid_out("br p .l .r; .j: ret; .l: jmp .j; .r: jmp .j;", l=4, r=4, j=8),
    _laid_out("br p .j .entry; .j: ret; .entry: jmp .j;", s=9, entry=1, j=9),
    _laid_out("br p .l .r; .l: br q .j .j; .j: ret; .r: jmp .j;", l=9, r=2),
    _laid_out("br p .l .r; .l: jmp .k; .r: jmp .j; .k: jmp .j; .j: ret;", l=9, k=2, r=5),
    _laid_out("jmp .h; .h: z: bool = lt a a; br z .k .e; .k: jmp .h; .e: ret;", s=1, k=9, h=10),
    _laid_out("jmp .h; .k: jmp .h; .h: z: bool = lt a a; br z .k .e; .e: ret;", s=5, k=2, h=7),
]
CLOSE_COUNTS = [  # too close for floats to tell apart, or as low as they can be
    _laid_out(blocks, l=low + first, r=low + 1 - first)
    for blocks in (_TWO_JUMPS, _TWO_RETS)
    for low in (0, 2**64)
    for first in (0, 1)
]
RETURNS = [
    *(_laid_out("br p .l .r; .l: ret; .r: ret;", l=left, r=11 - left) for left in (9, 2)),
    _laid_out("br p .l .r; .l: jmp .j; .j: ret; .r: ret;", l=1, j=9, r=5),
    _laid_out("br p .l .r; .l: jmp .j; .j: ret; .r: ret;", l=9, j=2, r=5),
    ("@main: bool { .s: t: bool = const true; br t .l .r; .r: ret; .l: ret t; }", {"l": 9}),
    ("@main(p: bool): bool { .s: br p .l .r; .j: ret p; .l: jmp .j; .r: ret p; }", {"r": 5}),
]


def random_nest(rng: Random) -> Function:
    """Tangled loops, most with a preheader, and code that reads any variable in its reach."""
    graph, entry = tangled(rng, most=2)
    for header, ways in definitions.ways_in(graph, entry).items():
        if rng.random() < 0.7:
            graph |= {a: [f"p{b}" if b == header else b for b in graph[a]] for a in ways}
            graph[f"p{header}"] = [header]
    function = on_shape(lambda _: graph, ssa=True)(0)
    idom, known = closest_dominators(graph, entry), dict[Label, list[Var]]()
    for label in reverse_postorder(graph, entry):
        block = function.blocks[label]
        known[label] = reach = [*known.get(idom.get(label, ""), ["n", "one"])]
        reach += [phi.dest for phi in block.phis]
        op, args = rng.choice(["add", "mul", "div"]), [rng.choice(reach[-3:]), rng.choice(reach)]
        block.body.append(Instr(op, f"v.{label}", "int", args))
        reach.append(f"v.{label}")
    for label, preds in predecessors(graph).items():
        inputs = {pred: rng.choice(known[pred][:2] + known[pred][-1:]) for pred in preds}
        function.blocks[label].phis += [Phi(f"w.{label}", "int", inputs)] if preds[1:] else []
    return function


def deep_nest(depth: int) -> str:
    """Each loop has a phi, and after the loops inside it reads the phi of every loop."""
    code = ""
    for n in reversed(range(depth)):
        head = f".pre{n}: .head{n}: v{n}: int = phi a .pre{n} v{n} .tail{n};"
        reads = "".join(f"x{n}.{m}: int = add a v{m};" for m in range(depth))
        code = f"{head} {code} .tail{n}: {reads} y{n}: int = id a; br p .head{n} .end{n}; .end{n}:"
    return main(f".top: {code}")


def loops_in_a_row(size: int) -> Args:
    """A graph with its tree and its forest, which are too large to find by the definitions."""
    idom = {f"n{n}": f"n{n - 1}" for n in range(1, 2 * size + 2)}
    headers = {f"n{n}": f"n{n - (n + 1) % 2}" for n in range(1, 2 * size + 1)}
    return shapes.loops(size), idom, Forest(headers, {})


def one_long_loop(size: int) -> Args:
    inside = [f"n{n}" for n in range(1, size + 1)]
    graph = shapes.chain(size + 1) | {inside[-1]: [f"n{size + 1}", "n1"]}
    idom = {f"n{n + 1}": f"n{n}" for n in range(size + 1)}
    return graph, idom, Forest(dict.fromkeys(inside, "n1"), {})


def graph_of_loops(size: int) -> Args:
    return shapes.loops(size), shapes.ENTRY, loops_in_a_row(size)[1]


def function_of_loops(size: int) -> Args:
    return on_shape(shapes.loops, ssa=True)(size), loops_in_a_row(size)[2]


def long_loop(size: int) -> Args:
    """One loop with a chain of invariants, in blocks that are listed against the flow."""
    graph, _, forest = one_long_loop(size)
    function = on_shape(lambda _: graph, ssa=True)(size)
    for n, label in enumerate(forest.loop):
        function.blocks[label].body.append(Instr("id", f"v{n + 1}", "int", [f"v{n}" if n else "n"]))
    return function, forest, dict.fromkeys(reversed(forest.loop), "n0"), set()


def counted_diamonds(size: int) -> Args:
    function = on_shape(shapes.diamonds, ssa=False)(size)
    return function, {label: n % 7 for n, label in enumerate(function.blocks)}
