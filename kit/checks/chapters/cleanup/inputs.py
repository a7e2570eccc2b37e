"""The functions that chapter 6's answers are tried on: chosen traps, and random ones."""

from functools import partial
from itertools import permutations, product
from random import Random

from kit.checks import behaviour
from kit.checks.chapters.cleanup.given import doubling, far_sighted, fussy, watchful
from kit.checks.exercise import Args
from kit.checks.subjects import shapes
from kit.checks.subjects.disguises import detoured, shuffled
from kit.checks.subjects.function_traps import diamond, every_opcode, loop, main
from kit.checks.subjects.functions import SSA_FUNCTIONS, SsaFunctions
from kit.checks.subjects.large_functions import copied, on_shape
from kit.checks.subjects.subject import Family
from kit.ir import Function, Instr, Phi, predecessors, split_edge, variable_names
from kit.ir.errors import OutOfSteps, Undefined
from kit.passes.sccp import sccp
from kit.support.algebra import Rule


class MayLackASet(SsaFunctions):
    """A function in SSA whose runs may also fail at a `get` that no `set` has come before."""

    def unfit(self, specimen: Function) -> str | None:
        cause = behaviour.malformed(specimen, ssa=True)
        return cause or behaviour.first_trap(specimen, Undefined, OutOfSteps)


def _belt(link: str, end: str, before: str, step: int, size: int) -> str:
    """A loop in which `x0` waits on `x1`, and so on: a sweep settles just one."""
    links = [*(link.format(n, n + 1) for n in range(size)), end.format(size)][::step]
    phis, body = (" ".join(each.partition("|")[part] for each in links) for part in (0, 2))
    return loop(phis, body, "print x0;", before)


def _belts(link: str, end: str, deep: int, before: str = "") -> list[Family]:
    return [Family(partial(_belt, link, end, before, step), deep) for step in (1, -1)]


def _in_every_order(top: str, *blocks: str) -> list[str]:
    return [main(" ".join([top, *order])) for order in permutations(blocks)]


_ZERO, _CELL = "zero: int = const 0;", "one: int = const 1; m: ptr<int> = alloc one;"
_SPIN = "no: bool = lt a a; br no .x .end; .end: print a; ret;"  # no run gets to `.x`
_LOOK_ALIKES = [  # a type, two ways to make it that might be taken for one, and a use of their phi
    ("float", "const 0.0", "const -0.0", "print x;"),
    ("any", "const 1", "const true", "print x;"),
    ("int", "const 1", "const 1", "print x;"),
    ("int", "call @show a", "call @show a", "print x;"),
    ("int", "undef", "undef", "br q .m .k; .m: .k: y: int = phi x .j a .m;"),
    ("int", "add a a", "undef", "br p .use .end; .use: print x; .end:"),
    ("int", "undef", "add a a", "br p .end .use; .use: print x; .end:"),
]
_TWINS = [(t, f"u: {t} = {u};", f"v: {t} = {v};", use) for t, u, v, use in _LOOK_ALIKES]

ONE_COPY = [main("x: int = id a; print x;"), main("y: int = id b; z: int = add a y; print z;")]
COPIES = [
    main("x: int = id a; y: int = id x; z: int = id y; print z y;"),
    diamond("x: int = id a;", "y: int = id b;", "z: int = phi x .l y .r; print z;"),
    main("r: bool = id p; br r .l .r; .l: print a; .r: print b;"),
    "@main(a: int): int { x: int = id a; ret x; }",
    main("jmp .first; .second: y: int = id x; print y; ret; .first: x: int = id a; jmp .second;"),
]
TRIVIAL_PHIS = [
    loop("x: int = phi a .top x .loop;", "", "print x;"),
    diamond("", "", "z: int = phi a .l a .r; print z;"),
    diamond("x: int = id a;", "", "z: int = phi x .l a .r; print z;"),
    main(".top: jmp .next; .next: x: int = phi a .top; print x;"),
    diamond("x: int = add a b;", "u: int = undef;", "z: int = phi x .l u .r; print a;"),
]
_LINKS = "x{0}: int = phi a .top x{1} .loop;", "x{0}: int = phi a .top x{0} .loop;"
CASCADES = [
    loop("x: int = phi a .top y .loop; y: int = phi a .top y .loop;", "", "print x;"),
    _belt(*_LINKS, "", 1, 3),
    loop("x: int = phi a .top y .loop;", "y: int = id x;", "print y;"),
    loop("x: int = phi a .top y .loop; y: int = phi b .top x .loop;", "", "print x y;"),
]
_VIA_COPIES = "x{0}: int = phi a .top y{0} .loop; | y{0}: int = id x{1};"
LONG_CASCADES = [*_belts(*_LINKS, 140), *_belts(_VIA_COPIES, _LINKS[1], 30)]
ODD_COPIES = [
    main("x: int = id a; print x; print x; y: int = add x x; z: int = add x x; print y z;"),
    main(""".top: x: int = id a; y: int = id a; br p .l .j; .l: br q .m .j;
        .m: .j: z: int = phi a .top x .l y .m; print z;"""),
    diamond("", "", "x: int = phi u .l u .r; print a;", top="u: int = undef;"),
    "@main(a: any) { x: int = id a; k: any = const 1; y: int = id k; print x y; }",
    *(diamond(u, v, f"x: {t} = phi u .l v .r; {use}") for t, u, v, use in _TWINS),
]

ONE_DEAD = [main("x: int = add a b; print a;"), main("x: int = mul a a; y: int = id b; print y;")]
DEAD_CHAINS = [
    main("x: int = add a b; y: int = mul x x; z: int = sub y a; print b;"),
    main("nop; u: int = undef; print a;"),
    diamond("x: int = add a a;", "", "z: int = phi x .l b .r; print a;"),
    diamond("x: int = add a a;", "", "z: int = phi x .l b .r; print z;"),
    "@main(a: int): int { x: int = add a a; y: int = mul x x; ret x; }",
]
EFFECTS = [
    main("x: int = add a b; y: int = call @show x; print b;"),
    main("x: int = add a a; y: int = div b x; print b;"),
    main("x: int = sub a b; c: char = int2char x; print a;"),
    main(f"{_CELL} x: int = add a b; store m x; y: int = load m; free m; print y;"),
]
# Nothing reads these results. Most of the instructions may fail or leak, though they look safe.
_LOADED = f"{_CELL} store m a; x: int = load m; print x;"
_UNREAD = [
    "k: int = const 1; x: int = div k k; y: int = div k a;",
    *(f"{_ZERO} x: int = div {rest};" for rest in ("a a", "zero a", "a b; y: int = div b a")),
    *(f"k: int = const {code}; x: char = int2char k;" for code in (-1, 0xD800, 0x110000)),
    "br p .l .j; .l: x: int = div b a; .j: y: int = div b a;",
    "k: int = const 0; br p .l .j; .l: k: int = const 1; .j: x: int = div a k;",
    "k: int = const 1; br p .l .j; .l: k: int = const 0; .j: x: int = div a k;",
    "m: ptr<int> = alloc a;",
    _CELL,
    f"{_CELL} x: int = load m; free m;",
    f"{_LOADED} free m; y: int = load m;",
    f"{_LOADED} k: ptr<int> = ptradd m b; y: int = load k; free m;",
    f"{_CELL} k: ptr<int> = ptradd m b; store k a; free m;",
    f"{_CELL} k: ptr<int> = ptradd m b; free m; br p .l .r; .l: free m; .r:",
    f"{_CELL} k: ptr<int> = ptradd m b; w: ptr<int> = id k; u: ptr<int> = undef; free m;",
    "br p .l .j; .l: set x a; .j: x: int = get;",
    "print a; x: int = get;",
    "x: int = add a b; set a x;",
    "note: int = add a a; int: int = id a; print: int = id a; main: int = id a; call @note a;",
]
QUIET_ROOTS = [
    *(main(f"{code} print b;") for code in _UNREAD),
    main("y: int = add a a; set x y; x: int = get; print x;"),
    every_opcode("a p f", shown=False),
]
DEAD_CYCLES = [
    loop("x: int = phi a .top y .loop;", "y: int = add x b;", "print a;"),
    loop("x: int = phi a .top x .loop;", "", "print a;"),
    loop("x: int = phi a .top y .loop;", "y: int = add x b;", "print x;"),
]

ONE_JUMP = [main("print a; jmp .next; .next: print b;"), main("jmp .on; .on: print p;")]
JUMP_CHAINS = [
    main("print a; .x: print b; .y: print p; .z: print q;"),
    diamond("print a;", "print b;", "print q; .end: print p;"),
    main("jmp .x; .z: print q; ret; .y: print p; jmp .z; .x: print b; jmp .y;"),
    main("br p .x .y; .x: print a; ret; .y: print b;"),
]
JUMPS_AND_PHIS = [
    main(".top: br p .x .j; .x: print a; .y: print b; .j: z: int = phi a .top b .y; print z;"),
    main(".top: print a; .next: x: int = phi a .top; y: int = phi b .top; print x y;"),
    loop("", "print i; .tail:", "print j;").replace("j .loop", "j .tail"),
]
ODD_JUMPS = [
    # A merge makes a block its own predecessor.
    main(f".top: {_SPIN} .x: v: int = phi a .top w .y; jmp .y; .y: w: int = add v v; jmp .x;"),
    # The second block has phis of several types, which later phis read.
    main(""".top: br p .l .j; .l: print a; .m: x: float = phi f .l; y: bool = phi q .l;
        .n: z: float = phi x .m; br q .j .j;
        .j: u: float = phi f .top z .n; v: bool = phi p .top y .n; print u v;"""),
    # Its phi takes a copy or an `undef`, and is read by each kind of reader, in it or after it.
    *(
        f"""@main(a: int, p: bool): int {{ .top: u: int = {source}; br p .l .j; .l: print a;
            .m: x: int = phi u .l; t: bool = phi p .l; {rest} }}"""
        for source, rest in [
            ("id a", "ret x; .j: ret a;"),
            ("id a", "br t .k .j; .k: ret x; .j: ret a;"),
            ("undef", ".j: y: int = phi a .top x .m; ret a;"),
        ]
    ),
    # A phi of one chain of blocks reads a phi of another.
    *_in_every_order(
        ".top: br q .s .end; .end: ret; .s: print a; jmp .t;",
        ".t: x: int = phi a .s; br p .u .end;",
        ".u: y: int = phi x .t; jmp .v;",
        ".v: z: int = phi y .u; w: int = phi x .u; print z w; ret;",
    ),
]

ONE_EMPTY = [
    main("br p .x .e; .e: jmp .y; .x: print a; ret; .y: print b;"),
    main("print a; .e: jmp .y; .y: print q;"),
]
EMPTY_BLOCKS = [
    main("br p .x .e; .x: print a; .e: .f: .g: print b;"),
    diamond("", "", "print a;"),
    *(main(f"{_SPIN} .x: {rest}") for rest in ("jmp .x;", ".y: jmp .x;", ".y: jmp .y;")),
    main("jmp .x; .x: print a; no: bool = const false; br no .x .y; .y: print b;"),
    main("jmp .x; .x: br p .e .y; .e: jmp .y; .y: print a;"),
]
EMPTY_BEFORE_PHIS = [
    main(".top: br p .x .e; .x: print a; jmp .j; .e: .j: z: int = phi a .x b .e; print z;"),
    main(""".top: br p .x .y; .x: br q .e .w; .y: print a; .e: jmp .j; .w: print b;
        .j: z: int = phi a .e b .w; v: int = phi b .e a .w; print z v;"""),
    diamond("print a;", "print b;", "z: int = phi a .l b .r; .end: print z;"),
]
NEEDED_BY_PHIS = [
    diamond("", "", "z: int = phi a .l b .r; print z;"),
    main(".top: br p .e .j; .e: .f: .j: z: int = phi a .top b .f; print z;"),
    *(  # Of three phis, none tells the edges apart, or just one does.
        main(f""".top: br p .e .j; .e: .j: u: int = phi a .top {u} .e; v: int = phi a .top {v} .e;
            w: int = phi a .top {w} .e; print u v w;""")
        for u, v, w in ("aaa", "baa", "aba", "aab")
    ),
]
_TWO_BRANCHES = [  # `.x` and `.y` each have an empty block, which is `.e` or `.f`, on one arm
    ".x: br q .e .j; .y: br q .j .e; .e: jmp .j; .j: z: int = phi a .e {} .x {} .y;",
    ".x: br q .e .j; .y: br q .f .j; .e: jmp .j; .f: .j: z: int = phi a .e {} .x a .f {} .y;",
    ".f: jmp .j; .y: br q .f .j; .x: br q .j .e; .e: .j: z: int = phi a .e {} .x b .f {} .y;",
    ".x: br q .e .f; .e: jmp .j; .f: jmp .j; .y: print a; .j: z: int = phi {} .e {} .f a .y;",
]
ODD_EMPTY_BLOCKS = [
    # A block with only a phi, which only another phi reads.
    main(""".s: br p .l .e; .l: print a; .e: x: int = phi a .s b .l; jmp .j;
        .j: y: int = phi x .e; print y;"""),
    *(
        main(f".top: br p .x .y; {shape.format(*inputs)} print z;")
        for shape, inputs in product(_TWO_BRANCHES, product("ab", repeat=2))
    ),
    *(
        main(f".top: {u} {v} br p .e .j; .e: .j: x: {t} = phi u .e v .top; {use}")
        for t, u, v, use in _TWINS
    ),
    # The target is itself a predecessor of the empty block, and its phi may take its own result.
    *(
        main(f""".top: one: int = const 1; three: int = const 3;
            .h: i: int = phi three .top j .k j .e; x: int = phi a .top {one} .k {other} .e;
            print x; j: int = sub i one; more: bool = ge j one; br more .k .done;
            .k: br p .h .e; .e: jmp .h; .done:""")
        for one, other in ("xb", "bx", "xx")
    ),
    main(""".top: one: int = const 1; o: int = const 0; jmp .e; .e: jmp .j;
        .j: x: int = phi one .e o .j; y: int = div a x; again: bool = lt x x; br again .e .j;"""),
    main(f".top: {_SPIN} .x: jmp .j; .j: print b; jmp .x;"),
]

ONE_REWRITE = [main("x: int = sub a a; print x;"), main("r: bool = le b b; print r a;")]
REWRITE_CHAINS = [
    main("zero: int = const 0; x: int = id a; y: int = mul x zero; z: int = add b y; print z;"),
    main("x: int = sub a a; y: int = mul b x; z: int = add y y; print z;"),
]
ANY_REWRITES = [
    main("r: bool = not p; br r .x .y; .x: print a; .y: print b;"),
    "@main(a: int): int { x: int = id a; ret x; }",
    diamond("x: int = const 0;", "y: int = const 0;", "z: int = phi x .l y .r; w: int = mul b z;"),
    main("jmp .x; .y: z: int = mul b v; print z; ret; .x: v: int = sub a a; jmp .y;"),
    loop("x: int = phi zero .top y .loop;", "w: int = mul b x; y: int = sub i i;", "", _ZERO),
    (main("two: int = const 2; x: int = mul a two; y: int = mul x two; print y;"), doubling),
]
_VIA_PRODUCTS = "x{0}: int = phi zero .top y{0} .loop; | y{0}: int = "
LONG_REWRITES = [
    *_belts(_VIA_PRODUCTS + "mul b x{1};", _VIA_PRODUCTS + "sub i i;", 70, _ZERO),
    Family(lambda size: (copied(size), fussy), 300),
]
_EVERY_READER = main(f"""{_CELL} k: ptr<int> = id m; x: int = id a; store k x; y: int = load k;
    call @note x; z: int = call @show x; n: int = id one; w: ptr<int> = alloc n; u: int = undef;
    v: ptr<int> = ptradd k n; g: float = fmul f f; h: float = fmul g g; free w; free k;""")
WATCHED = (_EVERY_READER, watchful)
_THRICE = "x: bool = id p; y: bool = id x; z: bool = id y;"
_FOR_FUSSY = [  # in each, one kind of change is all that there is to do
    "w: int = const 1; x: any = const 1; y = const true; print w x y;",
    "w: float = const 1; x: float = const 0.0; t: bool = feq x f; print t;",
    "x: int = add a b; y: int = add b a; print x y;",
    *(f"x: bool = and p p; {label} y: bool = and x x; z: bool = and y y;" for label in ("", ".m:")),
    "call @show a; call @note a; call @note a;",
    "c: char = const 'c'; t: bool = ceq c c; .x: print a; .y: print b;",
    "br p .x .x; .x: print a;",
    f"{_THRICE} print z;",
    f"{_THRICE} br z .l .r; .l: print a; .r:",
]
_FAR = "v: int = id x; w: int = add v one; print w; y: int = sub one one; z: int = id y;"
ODD_REWRITES = [
    *((main(code), fussy) for code in _FOR_FUSSY),
    (f"@main(p: bool): bool {{ {_THRICE} ret z; }}", fussy),
    (main("u: int = undef; print a;"), far_sighted),
    WATCHED,
    (ANY_REWRITES[4], watchful),
    # A rewrite that keeps its opcode lets an earlier block's instruction fit.
    main("c: int = id b; jmp .x; .y: s: int = sub t b; ret; .x: t: int = add a c; jmp .y;"),
    # What changes is not an argument of the instruction that it helps, nor in the same block.
    *_in_every_order(
        ".top: jmp .x;",
        ".x: z: int = sub a a; jmp .y;",
        ".y: x: int = phi z .x; jmp .z;",
        ".z: y: int = add b x; print y; ret;",
    ),
    (loop("x: int = phi zero .top z .loop;", _FAR, "", _ZERO), far_sighted),
]


def suits(function: Function, rule: Rule) -> bool:
    """Whether the rule keeps this function's meaning."""
    code = list(function.statements())
    if rule is watchful:
        return not any(each.op == "fmul" and each.type == "any" for each in code)
    zeros = {each.dest for each in code if isinstance(each, Instr) and repr(each.value) == "0.0"}
    signed = any(zeros.intersection(each.args) for each in code if each.op != "feq")
    late = any(each.op == "ceq" for each in code[len(function.blocks[function.entry].statements) :])
    return rule is not fussy or not (signed or late)


def with_spare_blocks(rng: Random) -> Function:
    """A function with loops, after constant propagation, with empty blocks on some edges."""
    return detoured(sccp(SSA_FUNCTIONS.make(rng, "irreducible")), rng)


def padded_diamonds(size: int) -> Args:
    """A chain of diamonds, with an empty block after one arm of each."""
    function = on_shape(shapes.diamonds, ssa=True)(size)
    for top in range(0, 3 * size, 3):
        split_edge(function, f"n{top + 1}", f"n{top + 3}", f"spare{top}")
    return (function,)


def maze(rng: Random, phis: bool) -> Function:
    """Jumps and branches with no loop and little code, laid out in any order."""
    labels, code = list("stuvwxyz")[: rng.randint(5, 8)], ""
    for i, label in enumerate(labels[:-1]):
        later = [f".{each}" for each in labels[i + 1 : i + 4]]
        if len(later) > 1 and rng.random() < 0.5:
            code += f".{label}: br {rng.choice('pqr')} {' '.join(rng.sample(later, 2))};"
        else:
            code += f".{label}: jmp {rng.choice(later[:2])};"
    params = "a: int, b: int, c: int, p: bool, q: bool, r: bool"
    function = SSA_FUNCTIONS.read(f"@main({params}) {{ {code} .{labels[-1]}: ret; }}")
    for label, preds in predecessors(function.graph()).items():
        block, shown = function.blocks[label], rng.choice("abc")
        if block.successors and rng.random() < 0.5:
            continue
        if phis and preds:
            shown = f"{label}.in"
            block.phis.append(Phi(shown, "int", {pred: rng.choice("abc") for pred in preds}))
        block.body.append(Instr("print", args=[shown]))
    return shuffled(function, rng)


def with_identities(rng: Random, shape: str) -> Function:
    """A function in which some integers take a detour: x becomes x + (x - x)."""
    function = SSA_FUNCTIONS.make(rng, shape)
    names, types = variable_names(function), function.types()
    for block in function.blocks.values():
        for i, instr in reversed(list(enumerate(block.body))):
            if instr.args and types[instr.args[0]] == "int" and rng.random() < 0.3:
                x, zero, same = instr.args[0], names.fresh("nil"), names.fresh("same")
                detour = Instr("sub", zero, "int", [x, x]), Instr("add", same, "int", [x, zero])
                block.body[i:i] = detour
                instr.args[0] = same
    return function
