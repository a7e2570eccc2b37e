"""Functions that repeat themselves, and ones that only seem to."""

from collections.abc import Callable
from itertools import product
from random import Random

from kit.checks import behaviour
from kit.checks.chapters.value_numbering import definitions
from kit.checks.chapters.value_numbering.given import ByResult, key_with_zero, operands_only
from kit.checks.exercise import Args
from kit.checks.subjects import shapes
from kit.checks.subjects.function_traps import diamond, loop, main
from kit.checks.subjects.large_functions import on_shape, straight
from kit.checks.subjects.random_functions import random_function
from kit.ir import OPS, Function, Graph, Instr, Phi, replace_args, replace_uses
from kit.passes.dominance import dominator_tree, immediate_dominators
from kit.passes.ssa import to_ssa
from kit.support.expressions import MIRRORED, Key, is_pure, value_key

PUZZLE = behaviour.function("""
@main(a: int, b: int, p: bool) {
.entry: s: int = add a b;  br p .left .right;
.left:  t: int = add b a;  d: int = sub a b;  u: int = mul t t;  jmp .join;
.right: e: int = sub b a;  v: int = mul s s;
.join:  x: int = phi t .left s .right;  y: int = phi d .left e .right;
        z: int = phi u .left v .right;  f: int = sub a b;  w: int = mul x s;
        c: bool = lt y w;  g: bool = gt w y;  print z f c g;
}""")

X, Y, Z = "x: int = add a b;", "y: int = add a b;", "z: int = add a b;"
_CELL = "one: int = const 1; m: ptr<int> = alloc one; store m a;"
_COUNT = "one: int = const 1; i: int = const 3;"
_AGAIN = "i: int = sub i one; more: bool = ge i one;"
TWICE = [main(f"{X} {Y} print x y;"), main("x: int = mul a a; y: int = mul a a; print y;")]


def _every_opcode(type: str, u: str = "id u0", v: str = "id v0") -> str:
    """Each operation on one type, both ways round, twice."""
    code = f"u: {type} = {u}; v: {type} = {v};"
    for turn, (op, entry), order in product("12", OPS.items(), ("uv", "vu")):
        if entry.apply and entry.takes and entry.takes[0] == type:
            args, dest = " ".join(order[: len(entry.takes)]), f"{op}.{order[0]}{turn}"
            code += f"{dest}: {entry.gives} = {op} {args}; print {dest};"
    return f"@main(a: int, u0: {type}, v0: {type}) {{ {code} }}"


EVERY_OPCODE = [*map(_every_opcode, ("bool", "float", "char"))]
EVERY_OPCODE += [_every_opcode("int", "const 72", "mul u0 u0")]

# Equal text, and different values.
_SQUARES = "u: int = mul x x; v: int = mul y y; print u v;"
LOOK_ALIKES = [
    main(f"x: int = call @show a; y: int = call @show a; {_SQUARES}"),
    *(
        main(f"{_CELL} x: int = load m; {write}; y: int = load m; {_SQUARES} free m;")
        for write in ("store m b", "call @bump m", "k: ptr<int> = id m; store k b")
    ),
    main(f"{_CELL} k: ptr<int> = alloc one; store k b; x: int = load m; print x; free m; free k;"),
    main("""u: float = const 0.0; v: float = const -0.0; x: float = fmul f u; y: float = fmul f v;
        i: int = const 1; t: bool = const true; g: float = const 1; print u v x y i t g;"""),
    main("u: int = undef; v: float = undef; x: int = sub a b; y: int = sub b a; print x y;"),
]
REPEATS = [
    main(f"{X} y: int = add b a; u: bool = lt x a; v: bool = gt a y; print x y u v;"),
    main(f"{X} {Y} {Z} u: int = mul x x; v: int = mul y z; w: int = sub v u; print w;"),
    main(f"c: int = id a; d: int = id c; {X} y: int = add d b; print x y;"),
    main("u: int = const 2; v: int = const 2; x: int = mul a u; y: int = mul a v; print x y;"),
    main("x: int = div a b; print x; y: int = div a b; print y;"),
    main(f"""{_CELL} o: int = const 0; j: ptr<int> = ptradd m o; k: ptr<int> = ptradd m o;
        store j b; x: int = load k; u: int = add x x; v: int = add x x; print u v; free m;"""),
    main("x: int = call @show a; c: int = id x; u: int = mul x b; v: int = mul b c; print u v;"),
    main(f"""{_CELL} k: ptr<int> = alloc one; {X} u: ptr<int> = ptradd m x; d: int = div one x;
        print x; call @bump m; store m x; w: int = load m; o: ptr<int> = alloc one; free k; nop;
        {Y} v: ptr<int> = ptradd m x; e: int = div one x; print y d e; free m; free o;"""),
    "@f(a: int): int { x: int = mul a a; y: int = mul a a; ret y; }",
    main("u: bool = lt a b; v: bool = lt a b; br v .l .r; .l: print u; .r:"),
]

# Every way to assign a variable, done to the one that holds a value and to an argument.
_WAYS = ["const 9", "id c", "mul c c", "call @show c", "call @seven", "load m", "add a b"]
OVERWRITTEN = [
    main(f"{_CELL} c: int = const 7; store m c; {X} {var}: int = {way}; {Y} print x y; free m;")
    for way in _WAYS
    for var in "xb"
] + [
    main(f"{X} x: int = undef; {Y} print y;"),
    main(f"""{_CELL} o: int = const 0; j: ptr<int> = ptradd m o; m: ptr<int> = alloc one;
        k: ptr<int> = ptradd m o; store k b; x: int = load j; print x; free j; free m;"""),
    main(f"a: int = add a b; {X} a: int = add a b; a: int = add a b; print a x;"),
    main(f"{X} b: int = id b; x: int = id x; {Y} print x y;"),
    main(f"c: int = id a; a: int = id b; {X} y: int = add c b; print x y;"),
]
ANOTHER_HOLDER = [
    main(f"{X} c: int = id x; x: int = const 0; {Y} print c x y;"),
    main(f"{X} {Y} x: int = const 0; {Z} print x y z;"),
    main(f"{X} {Y} y: int = const 0; {Z} print x y z;"),
    main(f"{X} {Y} {Z} x: int = id a; z: int = id a; w: int = add a b; print w x y z;"),
    main(f"{X} x: int = const 0; {Y} {Z} print x y z;"),
    main(f"{X} u: int = mul x x; x: int = id a; {Y} v: int = mul y y; print u v x;"),
    main(f"{X} c: int = id a; a: int = const 0; y: int = add c b; print a x y;"),
    main(f"{X} t: int = id a; a: int = id b; b: int = id t; {Y} {X} print x y;"),
]

BRANCHES = [
    diamond(X, "", f"{Y} print y;"),
    diamond(X, Y, f"{Z} print z;"),
    diamond(f"{X} print x;", f"{Y} print y;", ""),
    diamond(f"{Y} print y;", "", f"{Z} print x z;", top=X),
    diamond("a: int = id b;", "", f"{Y} print x y;", top=X),
    diamond(f"a: int = id b; {Y}", "x: int = id a;", f"{Z} print x z;", top=X),
    diamond(f"{Y} u: int = mul y y; print u;", f"{Z} print z;", "v: int = mul x x; print v;", X),
    diamond("a: int = add a b;", X, f"{Y} print y;"),
    diamond("x: int = add b a;", X, f"{Y} print x y;"),
    diamond("a: int = call @show b;", "", f"{Y} print x y;", top=X),
]
# Four ways meet, and each in turn is the one that differs.
WIDE = [
    main(f"""{X} br p .u .v; .u: br q .w .x; .v: br q .y .z;
        .w: {w} jmp .j; .x: {x} jmp .j; .y: {y} jmp .j; .z: {z} .j: {Y} print x y;""")
    for w, x, y, z in (["a: int = id b;" * (i == odd) for i in range(4)] for odd in range(4))
]
OPCODE_AS_NAME = main(f"{X} y: bool = not p; add: int = const 1; not: int = const 1; .next:")
LOOPS = [
    main(f"{_COUNT} {X} .h: {Y} print y; {_AGAIN} br more .h .e; .e: {Z} print x z;"),
    main(f"{_COUNT} {X} .h: {_AGAIN} br more .h .e; .e: {Z} print x z;"),
    main(f"{_COUNT} {X} .h: {Y} print y; a: int = id i; {_AGAIN} br more .h .e; .e: print x;"),
    main(f"{_COUNT} .h: {_AGAIN} br more .k .e; .k: {X} print x; jmp .h; .e: {Y} print y;"),
    main(f"{_COUNT} {X} br p .u .v; .u: print x; .v: {_AGAIN} br more .u .e; .e: {Y} print y;"),
    main(f"{X} o: bool = lt a a; br o .u .e; .u: jmp .v; .v: jmp .u; .e: {Y} print x y;"),
]

_PHI = "u: int = phi a .l b .r;"
PHIS = [
    main(f""".top: br p .l .r; .l: br q .j .k; .r: br q .j .k;
        .j: {_PHI} print u; ret; .k: v: int = phi a .l b .r; print v;"""),
    diamond("", "", f"{_PHI} v: int = phi b .r a .l; w: int = phi b .l a .r; print u v w;"),
    diamond(Y, Z, "u: int = phi y .l z .r; v: int = mul u u; w: int = mul x x; print v w;", X),
    diamond(Y, "", "u: int = phi x .l a .r; v: int = phi y .l a .r; print u v;", X),
    diamond("", Y, "u: int = phi a .l x .r; v: int = phi a .l y .r; print u v;", X),
    diamond("", "", f"{_PHI} br q .s .t; .s: jmp .k; .t: .k: v: int = phi a .s b .t; print u v;"),
    loop("u: int = phi a .top u .loop;", "y: int = add u b; print y;", "print x;", X),
    loop("u: int = phi a .top y .loop;", f"{Y} print u;", "print x;", X),
    loop("u: int = phi a .top y .loop; v: int = phi a .top y .loop;", Y, "print u v;"),
    loop("u: int = phi a .top y .loop;", "y: int = id b; print u;", ""),
]


def _counters(start: str, step: str) -> str:
    phis = f"u: int = phi a .top x .loop; v: int = phi {start} .top y .loop;"
    return loop(phis, f"x: int = add u b; y: int = {step}; print u v;", "", "c: int = id a;")


def _belts(size: int, last: str) -> str:
    """Two rows of phis along which values move. They differ, if at all, at the far end."""
    rows = [[*(f"{row}{n}" for n in range(size)), end] for row, end in [("u", "b"), ("v", last)]]
    phis = [f"{r[n]}: int = phi a .top {r[n + 1]} .loop;" for r in rows for n in range(size)]
    return loop(" ".join(phis), "", "print u0 v0;")


COUNTERS = [
    *(_counters("a", step) for step in ("add v b", "add b v", "add u b")),
    *(_counters(start, "add v b") for start in "bc"),
    *(_counters("a", step) for step in ("add v a", "sub v b", "call @show v")),
    loop("u: int = phi a .top v .loop; v: int = phi a .top u .loop;", "print u v;", ""),
    *(_belts(size, last) for size in (2, 5) for last in "ab"),
]

_ZEROS = [
    main("o: int = const 0; x: int = sub a a; y: int = sub b b; z: int = sub a b; print o z;"),
    main(f"{X} {Y} u: int = sub x y; v: int = sub a a; w: int = sub x a; print u v w;"),
    main("""u: int = mul a a; v: int = mul b b; w: int = mul u u; x: int = mul v v;
        y: int = sub w w; z: int = sub a a; o: int = sub x x; t: int = sub w x; print o t;"""),
    diamond("x: int = sub a a;", "y: int = sub b b;", "z: int = phi x .l y .r; print z;"),
]
# In each, `x` and `y` are equal, though `value_key` does not know it.
_EQUAL = [
    main(f"""{_CELL} x: int = load m; k: ptr<int> = alloc one; store k b; free k; y: int = load m;
        free m;"""),
    main(f"{_CELL} x: ptr<int> = call @same m; y: ptr<int> = call @same m; store y b; free x;"),
    main("one: int = const 1; x: ptr<int> = alloc one; y: ptr<int> = alloc one;"),  # both leak
    main("x: int = undef; y: int = undef; c: int = id a; print c;"),
    diamond(Z, "w: int = add b a;", "y: int = phi z .l w .r; print x y;", X),
    diamond(Z, "w: int = add b a;", f"x: int = phi z .l w .r; {Y} print x y;"),
    diamond("", "", "x: int = phi a .l b .r; br p .s .k; .s: .k: y: int = phi a .s b .j;"),
]
_TWO_PAIRS = main(f"t: int = call @seven; {X} u: int = sub a b; {Y} v: int = sub a b; print t y v;")
# Keys that are equal and print differently, have one hash, are false, or look like a name.
_ODD_KEYS = [(1, 1.0, 2), (-1, -1, -2), (0, 0, ()), ("", "", "a"), ("t", "t", ("t",)), (1, 1, "1")]
OTHER_KEYS = [
    *((each, key_with_zero) for each in _ZEROS),
    *((each, ByResult({"x": 1, "y": 1})) for each in _EQUAL),
    *((_TWO_PAIRS, ByResult({"x": x, "y": y, "u": u, "v": u})) for x, y, u in _ODD_KEYS),
    (diamond("c: int = id a;", "", "u: int = phi c .l a .r; v: int = id u;"), ByResult({})),
]


def _shuffles(seed: int, end: str = f"{Y} print c d x y;") -> str:
    """A row of blocks, in each of which a sum moves between variables and is overwritten."""
    ways = [*product("xcd", ("add a b", "id x", "id x", "id c", "const 0", "const 1"))]
    ways += [("a", "id a"), ("a", "add a b"), ("b", "const 1"), ("x", "mul c d")]
    rng, steps = Random(seed), [f"{var}: int = {way};" for var, way in ways]
    blocks = (f".n{n}: {X} {' '.join(rng.choices(steps, k=1 + n // 2))} {end}" for n in range(14))
    return main(f"c: int = const 2; d: int = const 3; {' '.join(blocks)}")


_NUMBERED = [f"{stem}{mark}{n}" for stem, mark, n in product("xvn", (".", "_", ""), "012")]
ODD_BLOCKS = [
    main(f"ret; .x: {X} {Y} print x y;"),
    main(f"{X} {Y} print x y; .n: x: bool = id p; y: float = id f; print x y;"),
    main("c: int = const 2; d: any = const 2; x = add a c; y: int = add a d; z: any = add a c;"),
    main(f"{X} c: int = id x; d: int = id x; c: int = id a; d: int = id a; {Y} print y;"),
    *(main(f"x: bool = {op} a b; y: bool = {MIRRORED[op]} b a;") for op in ("gt", "ge")),
    main("x: int = add a b; y: int = add b a; .n: u: bool = not p; v: bool = not p;"),
    # Incoming variables with the names that a new value might be given.
    main(
        "".join(f"{var}: int = const {n};" for n, var in enumerate(_NUMBERED))
        + ".n: x: int = add a a; y: int = mul x a;"
        + "".join(f"z: int = mul {var} a; print z;" for var in _NUMBERED)
    ),
    *map(_shuffles, range(6)),
]
ODD_REPEATS = [
    *WIDE,
    *EVERY_OPCODE[-1:],
    *COUNTERS[:4],
    main("x: int = add a b; y = add a b; z: any = add a b; print x y z;"),
]
# An answer that moves only the smaller parts of a class meets this one, which never moves.
_LARGEST = "".join(f"k{n}: int = const 7;" for n in range(9))
_THREE_WAYS = f".top: {_LARGEST} br p .u .j; .u: br q .v .j; .v: .j:" + "".join(
    f" x{n}: int = phi {first} .top {second} .u {third} .v;"
    for n, (first, second, third) in enumerate(product(("k0", "a", "b"), repeat=3))
)
ODD_CLASSES = [
    _belts(60, "a"),
    _belts(60, "b"),
    main(_THREE_WAYS),
    *(each.replace(".top:", f".top: {_LARGEST}") for each in [*COUNTERS[:3], *PHIS[-4:]]),
    loop("x: int = phi k0 .top x .loop; y: int = phi k0 .top x .loop;", "", "", _LARGEST),
    main("x: int = id a; y: any = id a; z = id a; u: any = add a b; v: int = add a b;"),
    (main(f"{_LARGEST} x: int = sub a a; y: int = sub k0 k0; z: int = sub b b;"), key_with_zero),
    *((each, operands_only) for each in [*LOOK_ALIKES, *PHIS[:3], *COUNTERS[6:9]]),
    (main(f"{_LARGEST} x = call @show a; y = call @show b; z = call @show b;"), operands_only),
]


def repetitive(shape: str) -> Callable[[Random], Function]:
    """Random functions, not in SSA, with a few expressions strewn all over them."""

    def make(rng: Random) -> Function:
        function = random_function(rng, shape, rng.choice([(), ("calls",), ("names",)]), size=5)
        known = ["n", "m", "r0", "r1", "r2"]
        favourites = [(op, rng.choices(known, k=2)) for op in ("add", "sub", "mul")]
        for block in function.blocks.values():
            for _ in range(rng.randint(0, 3) if function.graph()[function.entry] else 10):
                op, args = rng.choice([*favourites, *favourites, ("id", [rng.choice(known)])])
                dest = rng.choice([*known, *known[2:], "r3"])
                place = rng.randint(0, len(block.body))
                new = Instr(op, dest, "int", args[:: rng.choice([1, 1, -1])])
                block.body[place:place] = [new, Instr("print", args=[dest])]
        start = [Instr("const", var, "int", value=n + 2) for n, var in enumerate(known[2:])]
        function.blocks[function.entry].body[:0] = start
        return function

    return make


def mirrored(shape: str) -> Callable[[Random], Function]:
    """The same in SSA, with a twin for most statements. Now and then a twin goes astray."""

    def make(rng: Random) -> Function:
        function = to_ssa(repetitive(shape)(rng))
        code = [each for each in function.statements() if each.dest and rng.random() < 0.9]
        twin = {str(s.dest): f"{s.dest}.twin" for s in code if s.op == "phi" or is_pure(s.op)}
        for block in function.blocks.values():
            for each in [each.copy() for each in block.statements if each.dest in twin]:
                each.dest = twin[str(each.dest)]
                replace_args(each, twin)
                if each.type == "int" and rng.random() < 0.1:
                    replace_args(each, {each.args[-1]: "n"})
                if isinstance(each, Phi):
                    block.phis.append(each)
                else:
                    block.body.append(each)
            shown = [str(s.dest) for s in block.statements if s.dest in twin.values()]
            block.body += [Instr("print", args=shown)] if shown else []
        return function

    return make


def with_zero(rng: Random) -> Args:
    return mirrored("loops")(rng), key_with_zero


def tells_the_truth(function: Function, tree: Graph, key: Key) -> bool:
    """Whether each statement that a key condemns can really go. Only a `ByResult` is in doubt."""
    in_doubt = isinstance(key, ByResult)
    for gone, leader in definitions.repeats(function, key) if in_doubt else ():
        after = function.copy()
        for block in after.blocks.values():
            block.phis = [each for each in block.phis if each.dest != gone.dest]
            block.body = [each for each in block.body if each.dest != gone.dest]
        replace_uses(after, {str(gone.dest): leader})
        if behaviour.judge_pass(function, after, ssa=True):
            return False
    return True


def with_tree(function: Function, key: Key = value_key) -> Args:
    idom = immediate_dominators(function.graph(), function.entry)
    return function, dominator_tree(idom, function.entry), key


def spoilt(size: int, shape: Callable[[int], Graph] = shapes.chain, label: str = "n1") -> Function:
    """A large function in which one block undoes what the entry computed."""
    function = on_shape(shape, ssa=False)(size)
    function.blocks[label].body.append(Instr("id", "flag", "bool", ["flag"]))
    return function


def _nested_whiles(depth: int) -> Graph:
    """Each loop is left from its head, so news from the innermost takes a sweep a level."""
    heads = {f"n{n}": [f"n{n + 1}", f"n{n - 1}"] for n in range(2, depth + 1)}
    return {"n0": ["n1"], "n1": ["n2"], **heads, f"n{depth + 1}": []}


_LAST_WORDS = [  # what happens last in a block
    f"{_CELL} k: ptr<int> = ptradd m b; free m; .n: m: ptr<int> = alloc one; free m;",
    "c: int = const 1; x: int = add a c; c: int = const 1;",
    f"{X} a: int = undef;",
    f"t: bool = const true; br t .u .j; .u: {X} .j:",
    f"br p .l .r; .l: {X} a: int = id b; jmp .u; .r: a: int = id b; {X} jmp .next; .u: ret;",
]
ODD_FLOWS = [
    OPCODE_AS_NAME,
    *WIDE,
    *(main(f"{code} .next:") for code in _LAST_WORDS),
    *(each.replace(Y, f".next: {Y}") for each in OVERWRITTEN if Y in each),
    *(f"{each[:-1]} .next: }}" for each in [*REPEATS[4:8], *LOOK_ALIKES, *EVERY_OPCODE]),
    *(_shuffles(seed, end="") for seed in range(4)),
    spoilt(80),
    spoilt(40, _nested_whiles, "n40"),
]


def long_block(size: int) -> Function:
    """One block of sums, in SSA. Every second one is copied, and the others are computed again."""
    function = straight(size)
    body = function.blocks[function.entry].body
    for place in [i for i, each in enumerate(body) if each.op == "id"][::2]:
        body[place] = Instr("add", body[place].dest, "int", body[place - 1].args[::-1])
    return function


def many_counters(size: int) -> Args:
    """A loop with this many counters, equal in pairs."""
    function = behaviour.function(loop("", "", ""))
    top, body = function.blocks["top"], function.blocks["loop"]
    for n in range(size):
        top.body.append(Instr("const", f"k{n}", "int", value=n // 2))
        body.phis.append(Phi(f"u{n}", "int", {"top": f"k{n}", "loop": f"v{n}"}))
        body.body.append(Instr("add", f"v{n}", "int", [f"u{n}", "one"]))
    return function, value_key
