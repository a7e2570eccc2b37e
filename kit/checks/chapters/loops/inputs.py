"""What chapter 15's answers are tried on, and the arguments that are made from it."""

from collections.abc import Collection, Sequence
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
NESTS = [
    "abcdc db be",
    "abcdc ceb bf",  # the inner loop's latch is not on the way to the outer one's
    "abcded dfc cgb bh",
    "abcc cdd db de",
    "abcdc db df bf",  # an exit from two loops at once
    "abcdc de cb",  # and the only exit
    "abcdedfc cgb eh",
    "abcb bded df",
]
IRREGULAR = ["abcb ac", "abcdc bd db de", "abcdb dc ac ce", "abcc cb ac bd", "abcb bd xc xyx yb"]
EXITS = [
    "abcdb ce df",
    "abcdb de bdf",
    "abcdeb bd cf eg",  # only the middle exit avoids `c`
    "abcfb bdf bef cx dy ez",
    "abcdb cx dx",
    "abcde ceb dx bf fb",
    "abcdc db cx",
    "abcdc deb dx ey",  # the inner loop can leave both before `e` runs
    "abcded efc fgb ex gy",
    "abcdc deb ey",  # whereas here it only leaves itself
]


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
    *(shuffled(tangled(rng), rng) for rng in map(Random, range(120))),
    *((edges, set(edges.replace(" ", ""))) for edges in [*SINGLE, *NESTS, *IRREGULAR]),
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


def entered(ways: str, body: str = "", again: str = "br c .h .e;") -> str:
    """A loop `.h` that counts `i` down, after some code that leads to it and may assign `x`."""
    return main(f"""
        one: int = const 1; i: int = const 2; x: int = const 7; {ways}
        .h: print x; {body} i: int = sub i one; c: bool = ge i one; {again} .e: print i;""")


_TWO = "br p .l .r; .l: x: int = const 8; jmp .h; .r:"
_THREE = "br p .h .m; .m: x: int = const 8; br q .h .r; .r: x: int = const 9;"
ONE_WAY_IN = [entered("br p .h .e;"), entered("br p .e .h;")]
FROM_BRANCHES = [
    *ONE_WAY_IN,
    entered(""),
    entered("br p .h .h;"),
    entered("br p .h .e;", again="br c .k .e; .k: br q .h .n; .n: x: int = add x i; jmp .h;"),
    nest("print i j;", way_in="br p .inner .next;"),
    # The outer loop's latch is in an inner loop.
    entered("br p .h .e;", again="br c .k .e; .k: no: bool = lt i i; br no .k .h;"),
    entered("br p .g .e; .g: x: int = sub x one; z: bool = ge x i; br z .g .h;"),
]
MANY_WAYS_IN = [
    main(".s: br p .m .h; .m: .h: x: int = phi a .s b .m a .h; z: bool = lt x x; br z .h .e; .e:"),
    entered("br p .h .m; .m: t: int = const 9; br q .l .r; .l: x: int = id t; jmp .h; .r:"),
    entered("br p .m .h; .m: br q .l .h; .l: x: int = const 9;"),
    entered(_TWO),
    entered(_THREE),
    entered("br p .h .m; .m: br q .h .r; .r: x: int = const 9;"),  # two of three agree
    entered("br p .l .r; .l: jmp .h; .r:"),
    entered("y: bool = id p; br q .h .r; .r: y: bool = not p; f: float = fadd f f;", "print y f;"),
    entered(_THREE, again="br c .k .e; .k: br q .h .n; .n: x: int = add x i; jmp .h;"),
    entered("br p .l .r; .l: u: int = const 8; jmp .h; .r:", "br p .y .n; .y: print u; .n:"),
]

ODD_WAYS_IN = [
    entered("br p .k .e; .k: jmp .h; .m: jmp .h;", again="br c .m .e;"),  # an empty preheader
    *(
        entered(f"y{type} = id a; br p .h .r; .r: y{type} = id b;", "print y;")
        for type in ("", ": any")
    ),
    # Phis that look alike: the same variables on other edges, another type, another latch input.
    main(""".s: br p .h .m; .m: .h: u: int = phi a .s b .m u .h; v: int = phi b .s a .m v .h;
        w: any = phi a .s b .m w .h; x: int = phi a .s b .m v .h;
        print u v w x; z: bool = lt a a; br z .h .e; .e:"""),
    # Parameters that nothing reads, with the names that a supply would give.
    """@main(a: int, b: int, p: bool, x.1: int, x.2: int, x.pre: int, x_pre: int) {
        .s: br p .h .m; .m: .h: x: int = phi a .s b .m x .h; br p .h .e; .e: }""",
]

INVARIANT = [
    repeated("x: int = add a b; print x;"),
    repeated("print i; x: int = const 4; print x;"),
]
CHAINS = [
    repeated("x: int = add a b; y: int = mul x x; z: int = sub y i; w: int = add z x; print w;"),
    repeated("x: int = add a i; y: int = add i a; z: int = id a; u: int = undef; print x y z;"),
    repeated("x: bool = not p; y: float = fdiv f f; z: float = fmul y f; nop; print x z;"),
    loop("x: int = phi a .top a .loop;", "y: int = add x a; print y;", ""),
    (repeated("x: int = add a b; y: int = mul x x; z: int = mul a a; print y z;"), {"x"}),
    (entered("", "u: int = id a; br p .y .n; .y: v: int = id a; .n: w: int = id a;"), {"h", "y"}),
    entered("", "jmp .y; .z: v: int = mul u u; print v; jmp .n; .y: u: int = id a; jmp .z; .n:"),
    entered("br p .h .e;", "u: int = add a a; print u;"),
]
RISKY = [
    repeated("print i; x: int = div a b; print x;"),
    repeated("x: int = div a three; y: int = add x a; print y;"),
    repeated("k: int = const -1; x: int = div a k; print x;"),
    entered("br p .y .n; .y: .n: k: int = const 2;", "u: int = div a k; print u;"),
    repeated("print i; x: int = div a k; print x;", "k: int = const 0;"),
    repeated("print i; x: int = div three a; y: int = add x a; print y;"),
    repeated("print i; k: int = sub a a; x: int = div a k; print x;"),
    repeated("print i; x: char = int2char a; y: int = char2int x; print y;"),
    repeated("x: int = call @show a; call @note a; print a; y: int = add x a; print y;"),
    repeated("m: ptr<int> = alloc one; store m i; free m;"),
    repeated(
        "n: ptr<int> = ptradd m one; x: int = load n; print x; store n i;",
        "m: ptr<int> = alloc three; k: ptr<int> = ptradd m one; store k a;",
        "free m;",
    ),
]
_SAMPLE = {"int": "three", "bool": "p", "float": "f", "char": "c"}
ODD_CODE = [
    repeated(  # every operation that depends on its arguments alone
        "".join(
            f"v.{name}: {op.gives} = {name} {' '.join(_SAMPLE[type] for type in op.takes or ())};"
            for name, op in OPS.items()
            if op.apply
        ),
        "c: char = const 'c'; print p f;",
    ),
    repeated("c: char = const 'c'; x = add a a; y: float = const 0; z: bool = const false;"),
    (repeated("x: int = div a three; y: int = div three three; print x y;"), {"three"}),
    repeated("x: int = div a k; y: int = div a m;", "k: int = id three; m: int = add one one;"),
    repeated("x: int = div a k; y: int = div a m;", "k: any = const 2; m = const 2;"),
    loop("k: int = phi one .top one .loop;", "x: int = div a k; y: int = div k one;", ""),
    repeated("x: int = load m; y: int = call @peek m;", "m: ptr<int> = alloc one;"),
    repeated("n: ptr<int> = ptradd m a; store n a; free m;", "m: ptr<int> = alloc one;"),
    repeated("x: int = add u u; y: int = id u; z: int = add a a; w: int = add a a;", "u = undef;"),
    (repeated("x: int = id three; y: int = id a; z: int = const 3;"), {"three", "a"}),
]
NESTED = [
    nest("x: int = add a b; print x;"),
    nest("x: int = add a i; y: int = mul a a; z: int = add x y; w: int = add z j; print w;"),
    nest("y: int = mul x x; print y;", "x: int = add a b;"),
    nest("x: int = add a b; print x;", way_in="br p .pre .next; .pre:"),
    nest("x: int = add a b;", after="y: int = add x x; z: int = add j a; print y z;"),
    nest("x: int = add a i; y: int = mul x x;", after="z: int = add y a; print z;"),
    (nest("y: int = mul x x; print y;", "x: int = add a b;"), {"x"}),
    entered(  # the second loop reads what the first one computed
        ".g: y: int = add x a; x: int = sub x one; z: bool = ge x i; br z .g .n; .n:",
        "u: int = mul y y; print u;",
    ),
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
    _laid_out("br p .l .r; .l: ret; .r: ret;", l=9, r=2),
    _laid_out("br p .l .r; .l: ret; .r: ret;", l=2, r=9),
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
    graph, idom, _ = loops_in_a_row(size)
    return graph, shapes.ENTRY, idom


def function_of_loops(size: int) -> Args:
    return on_shape(shapes.loops, ssa=True)(size), loops_in_a_row(size)[2]


def long_loop(size: int) -> Args:
    """One loop with a chain of invariants, in blocks that are listed against the flow."""
    graph, _, forest = one_long_loop(size)
    function = on_shape(lambda _: graph, ssa=True)(size)
    for n, label in enumerate(forest.loop):
        function.blocks[label].body.append(Instr("id", f"v{n + 1}", "int", [f"v{n}" if n else "n"]))
    return function, forest, dict.fromkeys(forest.loop, "n0"), set()


def counted_diamonds(size: int) -> Args:
    function = on_shape(shapes.diamonds, ssa=False)(size)
    return function, {label: n % 7 for n, label in enumerate(function.blocks)}
