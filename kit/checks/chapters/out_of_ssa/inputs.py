"""What chapter 7's answers are tried on. Fresh SSA hides the faults, so most is optimised."""

from functools import partial
from itertools import product
from random import Random

from kit.checks.chapters.out_of_ssa import definitions
from kit.checks.exercise import Args, Source
from kit.checks.subjects import shapes
from kit.checks.subjects.function_traps import diamond, main
from kit.checks.subjects.functions import SSA_FUNCTIONS
from kit.checks.subjects.large_functions import on_shape, straight
from kit.ir import Edge, Function, Instr, Var
from kit.passes.cleanup import propagate_copies, simplify
from kit.support.copies import rename

DIAMOND = diamond(
    "x.1: int = add a a;", "x.2: int = mul a a;", "x.3: int = phi x.1 .l x.2 .r; print x.3;"
)
COUNTDOWN = """@main {
  .top: one: int = const 1; i.1: int = const 3;
  .head: i.2: int = phi i.1 .top i.3 .body; more: bool = ge i.2 one; br more .body .done;
  .body: print i.2; i.3: int = sub i.2 one; jmp .head;
  .done: }"""
LOST_COPY = """@main(n: int) {
  .top: one: int = const 1; five: int = const 5;
  .loop: x.1: int = phi n .top x.2 .loop; x.2: int = add x.1 one;
    more: bool = lt x.2 five; br more .loop .done;
  .done: print x.1; }"""
SWAP = """@main(a: int, b: int) {
  .top: one: int = const 1; i.1: int = const 3;
  .loop: a.1: int = phi a .top b.1 .loop; b.1: int = phi b .top a.1 .loop;
    i.2: int = phi i.1 .top i.3 .loop; print a.1 b.1; i.3: int = sub i.2 one;
    more: bool = ge i.3 one; br more .loop .done;
  .done: print a.1; }"""
BRANCH_READS_PHI = """@main {
  .top: yes: bool = const true; no: bool = const false;
  .loop: go: bool = phi yes .top no .loop; print go; br go .loop .done;
  .done: }"""
ONE_ARM = main(".top: br p .l .j; .l: print b; .j: x: int = phi a .top b .l; print x;")
LONE_PREDECESSOR = main(""".top: br p .l .r; .l: x: int = phi a .top; print x; ret;
  .r: y: int = phi b .top; print y;""")
SAME_TARGET = main("br p .l .r; .l: br p .j .j; .r: print b; .j: x: int = phi a .l b .r; print x;")
# Once `r` is called `p`, a copy at the end of `.l` would leave its branch with no condition.
_OVERWRITES = """.top: u: bool = undef; br q .l .r; .l: br p .j .j; .r: print p;
  .j: {} r: bool = phi u .l q .r; {} print q;"""
CONDITION_OVERWRITTEN = main(_OVERWRITES.format("", "")), {"r": "p"}, False
TWO_PHI_TARGETS = LOST_COPY.replace("print x.1;", "z: int = phi x.1 .loop; print z;")
THREE_WAYS_IN = main(""".top: br p .j .m; .m: br q .j .n; .n: r: bool = lt a b; br r .j .end;
  .j: x: int = phi a .top b .m a .n; print x; .end:""")
TAKEN_LABELS = """@main(a: int, b: int, p: bool) {
  .top: br p .top.j .j; .top.j: print a; .top_j: print b; .split: print p; .edge: print a b;
  .j: x: int = phi a .top b .edge; print x; }"""

STRAIGHT = [
    "@main(a: int) { x: int = add a a; y: int = mul x a; print y; }",
    "@main { x: int = const 1; y: int = const 2; print x y; }",
]
LAST_READS = "@main(a: int) { x: int = add a a; y: int = id x; z: int = add x y; print z; }"
UNREAD = "@main { x: int = const 1; unread: int = const 2; print x; }"
READ_BY_TERMINATOR = "@main: int { x: int = const 1; y: int = const 2; print y; ret x; }"
UNREAD_TOGETHER = "@main(a: int, b: int) { .top: .j: x: int = phi a .top; y: int = phi a .top; }"
BOTH_INPUTS_LIVE = diamond("", "", "x: int = phi a .l b .r; print x;")
COPY_CHAIN = "@main(a: int) { x: int = id a; y: int = id x; z: int = id y; print z; }"
GROUPS_MEET = """@main(a: int, p: bool, q: bool) {
  .top: b: int = add a a; c: int = id a; br p .l .r;
  .l: d: int = id c; jmp .j; .r: e: int = id b;
  .j: x: int = phi d .l e .r; y: int = id x; print y; }"""
MIXED_TYPES = diamond("c: int = add a a;", "d: float = fadd f f;", "x: any = phi c .l d .r;")
CRITICAL = [LOST_COPY, SWAP, BRANCH_READS_PHI, TWO_PHI_TARGETS]
SPARING = [DIAMOND, LONE_PREDECESSOR, ONE_ARM]
THRIFTY = [*SPARING, CONDITION_OVERWRITTEN]
AT_BRANCHES = [*SPARING, SAME_TARGET, THREE_WAYS_IN, TAKEN_LABELS]
WITH_PHIS = [DIAMOND, COUNTDOWN, *CRITICAL, UNREAD_TOGETHER]
WITH_IDS = [COPY_CHAIN, GROUPS_MEET, MIXED_TYPES]
OPTIMISED = [LOST_COPY, BOTH_INPUTS_LIVE, SWAP]
TANGLED = [*OPTIMISED, GROUPS_MEET]


def _edge_after_edge(choices: list[str]) -> str:
    """A loop that takes another critical edge on each trip. Each choice, a letter for what each of
    three phis reads, has one edge into `.j` and one into `.k`."""
    edges, code = list(enumerate(product("jk", choices))), ""
    for n, (to, _) in edges:
        code += f".t{n}: n{n}: int = const {n}; c{n}: bool = eq i n{n}; br c{n} .{to} .t{n + 1};"
    for label, shown in ("j", ""), ("k", "i"):
        code += f".{label}:"
        for place, var in enumerate("xyz"):
            inputs = [f"{reads[place]} .t{n}" for n, (to, reads) in edges if to == label]
            code += f"{var}{label}: int = phi {' '.join(inputs)};"
        code += f"print x{label} y{label} z{label} {shown}; jmp .next;"
    return main(f""".top: one: int = const 1; zero: int = const 0;
        .h: i: int = phi zero .top more .next; {code} .next: more: int = add i one; jmp .h;
        .t{len(edges)}: print a b;""")


def _sharing(names: str, *sources: str, list_idle: bool = False) -> list[Args]:
    """Cases of `replace_phis` in which, for "x=a", `x` has been given the name of `a`."""
    return [(each, dict(pair.split("=") for pair in names.split()), list_idle) for each in sources]


_CHOICES = ["".join(letters) for letters in product("ab", repeat=3)]
_SAME_COPY = """.top: c: bool = lt a b; d: bool = not c; {0} .m: br c .l .r;
    .l: x: bool = phi d .m {1}; print x a; ret; .r: y: bool = phi d .m {1}; print y b;"""
_TWO_PHIS = main(".top: br p .l .r; .l: x: int = phi b .top; y: int = phi a .top; print x y; .r:")
_ECHOED = main(""".top: u: int = id a; print u; v: int = add a b; print v;
    .j: x: int = phi a .top; print x; w: int = id a; print w a;""")
_ONE_SOURCE = main(""".top: c: int = const 77; br p .l .r; .l: br q .j .k; .r: br q .j .k;
    .j: x: int = phi c .l a .r; y: int = phi b .l c .r; print x y; .k:""")
_UNDEF_SHARED = """.e: u: int = undef; br p .l .j; .l: v: int = add a b;
    .j: x: int = phi u .e v .l; br p .k .d; .k: y: int = phi x .j; print y; .d:"""
ODD_EDGES = [
    # A name that an `undef` assigns also holds a real value, which has to be copied.
    *_sharing("v=u x=u", main(_UNDEF_SHARED)),
    # Edges whose copies differ in any one place, or are the same and lead to different blocks.
    *_sharing("xk=xj yk=yj zk=zj", _edge_after_edge(_CHOICES), _edge_after_edge(_CHOICES[1:3])),
    *_sharing("x=a y=b", _ONE_SOURCE),  # or differ only in their destination
    # The copy that would overwrite a condition is neither the first nor the last.
    *_sharing("r=p", main(_OVERWRITES.format("x = phi a .l b .r;", "y = phi b .l a .r;"))),
    # Both edges of a branch have the same copy, and it overwrites the condition.
    *_sharing("x=c y=c", main(_SAME_COPY.format("", ""))),
    *_sharing("x=c y=c", main(_SAME_COPY.format("br p .m .n; .n: br q .l .r;", "q .n"))),
    *_sharing("x=a y=b", _TWO_PHIS),  # the order matters, though the target has one predecessor
    *_sharing("u=x v=x w=x", _ECHOED),  # both ends of the edge hold a copy equal to its own
    # Edges into a block with phis have nothing to do.
    *_sharing("x.1=x.3 x.2=x.3", DIAMOND),
    *_sharing("x.1=x.3 x.2=x.3 x=a", DIAMOND, ONE_ARM, list_idle=True),
    # Two edges are spelt alike when their ends are joined.
    *(
        main(f""".top: br p .u .u{mark}v; .u: br q .v{mark}w .w; .u{mark}v: br q .w .v{mark}w;
            .w: x: int = phi a .u b .u{mark}v; print x; ret;
            .v{mark}w: y: int = phi b .u a .u{mark}v; print y y;""")
        for mark in (".", "_", "", "_to_", ".to.")
    ),
]

ODD_LIFETIMES = [
    # Up to three parameters that nothing reads, in the smallest functions.
    *(
        f"@main({', '.join(f'{var}: int' for var in params)}) {{ {body} }}"
        for params, body in product(["a", "ab", "abc"], ["", "jmp .e; .e:", "x: int = const 1;"])
    ),
    # A variable's last reader has an equal one before it.
    main("print a; x: int = const 1; print a; call @note b; y: int = id x; call @note b;"),
    # Variables of all types are live together.
    main("""m: ptr<int> = alloc a; n: ptr<bool> = alloc a; k: ptr<any> = id m; c: char = const 'c';
        x: any = id a; y = id f; free k; free n; print x y c p f;"""),
]


def _pairs_then_all(rival: str) -> str:
    """Four variables meet in pairs, then all together, and then meet one that `rival` cannot."""
    arms = [
        f".{var}: {var}: int = add a a; "
        + (f"k: int = mul a a; br p .{to} .end;" if var == rival else f"jmp .{to};")
        for var, to in zip("wxyz", "uuvv", strict=True)
    ]
    return main(f"""br p .l .r; .l: br q .w .x; .r: br q .y .z; {" ".join(arms)}
        .u: u: int = phi w .w x .x; jmp .j; .v: v: int = phi y .y z .z;
        .j: all: int = phi u .u v .v; .end: last: int = phi all .j k .{rival}; print last;""")


ODD_COPIES = [
    # Two copies of one variable, which can both go.
    main("x: int = add a b; br p .l .r; .l: y: int = id x; print y; ret; .r: z: int = id x;"),
    *map(_pairs_then_all, "wxyz"),
    main("x: any = id a; y: any = id x; print y;"),
    # Types that fit one another, and still differ.
    main("x = id a; y = id x; z: any = id y; w: int = id z; print w;"),
    main("""one: int = const 1; m: ptr<int> = alloc one; k: ptr<any> = id m; n: ptr<any> = id k;
        free n; u: ptr<ptr<int>> = alloc one; v: ptr<ptr<any>> = id u; w: ptr<any> = id v;
        free w;"""),
    diamond("x: any = id a;", "y: any = id f;", "z: any = phi x .l y .r; print z;"),
    diamond("x: int = undef;", "y: int = add a a;", "z: int = phi x .l y .r;"),
    # Copies that can go stand before and after each kind that cannot: among a phi's inputs,
    main(""".top: no: bool = lt a a; rival: any = id b; first: any = id b;
        .h: x: any = phi first .top x .s a .t rival .u twice .v twice .w last .z;
        .s: br no .h .t; .t: br no .h .u; .u: br no .h .v; .v: twice: any = id a; br no .h .w;
        .w: br no .h .z; .z: last: any = id b; br no .h .e; .e: print rival;"""),
    # and among the phis and the `id`s of a block.
    main(""".top: c: int = add a a; d: int = add b b; e: int = mul a b;
        .j: u: int = phi c .top; v: int = phi a .top; w: any = phi e .top; x: int = phi d .top;
        g: int = id u; h: int = id a; i: any = id v; k: int = id x; print a g h i k w;"""),
]


def optimised_ssa(rng: Random, shape: str) -> Function:
    features = [each for each in ("floats", "names", "undefined") if rng.random() < 0.4]
    return simplify(propagate_copies(SSA_FUNCTIONS.make(rng, shape, *features)))


def optimised(shapes: str) -> list[Source]:
    return [partial(optimised_ssa, shape=shape) for shape in shapes.split()]


def unshared(*sources: str) -> list[Args]:
    return _sharing("", *sources)


def some_sharing(rng: Random, function: Function) -> Args:
    """Names to share between the ends of some copies; and whether idle edges are to be listed."""
    copies = definitions.copies_of(function)
    count = rng.choice([0, len(copies) // 2, len(copies)])
    return dict(rng.sample(copies, count)), rng.random() < 0.5


def with_copies(function: Function, shared: dict[Var, Var], list_idle: bool) -> Args:
    """The function with those names shared that safely can be, and the copies for its edges."""
    types, name = function.types(), dict[Var, Var]()
    conflicts = definitions.conflicts_of(function) if shared else {}
    for old, new in shared.items():
        group = [new, *(var for var in name if name[var] == new)]
        free = old not in name.values() and new not in name
        if free and {old, new} <= types.keys() and types[old] == types[new]:
            name |= {old: new} if conflicts[old].isdisjoint(group) else {}
    function = rename(function, name)
    idle: dict[Edge, list[Instr]] = {
        (a, b): [] for a, targets in function.graph().items() for b in targets if list_idle
    }
    busy = {edge: code for edge, code in definitions.plain_edge_copies(function).items() if code}
    return function, idle | busy


def with_liveness(function: Function) -> Args:
    return function, definitions.live_at_ends(function)


def with_conflicts(function: Function) -> Args:
    return function, definitions.conflicts_of(function)


def many_loops(size: int) -> Args:
    return with_copies(on_shape(shapes.loops, ssa=True)(size), {}, False)


def long_block(size: int) -> Args:
    return with_liveness(straight(size))
