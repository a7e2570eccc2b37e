"""What chapter 12's answers are tried on.

A case is some code, the values of its static parameters, and perhaps variables to generalise.
"""

from collections.abc import Callable, Collection
from itertools import product
from random import Random
from typing import Any

from kit.checks.behaviour import unfit
from kit.checks.chapters.partial_evaluation import definitions
from kit.checks.chapters.partial_evaluation.definitions import MOST_POINTS, division, points
from kit.checks.chapters.partial_evaluation.given import fold
from kit.checks.exercise import Args
from kit.checks.subjects.function_traps import WITH_PHIS, diamond, every_opcode, loop, main
from kit.checks.subjects.functions import phis
from kit.checks.subjects.subject import Subject
from kit.ir import OPS, Function, Instr, Program, Var
from kit.support.staging import State, bind

# A char goes by its number, since the engine takes any string in a case for a name.
_VALUES: dict[str, list[Any]] = {
    "int": [0, 1, 2, 3, -1],
    "bool": [True, False],
    "float": [0.0, -0.0, 1.5],
    "char": [48, 97],
}


def some_static(rng: Random, code: Function | Program) -> Args:
    """Values for about half of the parameters, in any order. A large function's are all dynamic."""
    function = code.main if isinstance(code, Program) else code
    params = rng.sample(list(function.params.items()), len(function.params))
    share = 0.5 if sum(1 for _ in function.statements()) < 80 else 0
    static = {v: rng.choice(_VALUES[t]) for v, t in params if t in _VALUES and rng.random() < share}
    return (static,)


def some_generalised(rng: Random, function: Function) -> Args:
    """Static values, and a phi or two that is to be dynamic whatever it reads."""
    chosen = {phi.dest for phi in phis(function) if rng.random() < 0.15}
    return *some_static(rng, function), chosen


def _state(function: Function, static: State) -> State:
    known = {var: value for var, value in static.items() if var in function.params}
    return {v: chr(x) if function.params[v] == "char" else x for v, x in known.items()}


def _unknown(function: Function, static: State, generalised: Collection[Var]) -> set[Var]:
    merged = {phi.dest for phi in phis(function)}
    return function.params.keys() - static.keys() | merged.intersection(generalised)


def to_divide(function: Function, static: State, generalised: Collection[Var] = ()) -> Args:
    """A copy that is generalised becomes a lift."""
    function = function.copy()
    for each in function.statements():
        if isinstance(each, Instr) and each.op == "id" and each.dest in generalised:
            each.op = "lift"
    return function, _unknown(function, static, generalised)


def to_lift(function: Function, static: State, generalised: Collection[Var] = ()) -> Args:
    unknown = function.params.keys() - static.keys() | function.types().keys() & generalised
    return function, division(function, unknown)


def to_specialise(function: Function, static: State, generalised: Collection[Var] = ()) -> Args:
    dynamic = division(function, _unknown(function, static, generalised))
    return *definitions.staged(function, dynamic), _state(function, static)


def to_link(program: Program, static: State) -> Args:
    return program, _state(program.main, static), fold


def is_bounded(function: Function, dynamic: set[Var], static: State) -> bool:
    """Few points, and not too many for an answer that keeps dead variables to finish."""
    bounds = (MOST_POINTS, False), (5 * MOST_POINTS, True)
    few = all(len(points(function, dynamic, static, n, dead)) <= n for n, dead in bounds)
    return few and not unfit(bind(definitions.without_lifts(function), static))


def has_few_variants(program: Program, static: State, specialise: object) -> bool:
    few = len(definitions.variants(program, static)) <= definitions.MOST_VARIANTS
    return few and not unfit(definitions.bound(program, static))


def random_cases(
    subject: Subject[Any], fit: Callable[..., bool], words: str
) -> Callable[[Random], Args]:
    """A source of random cases in which nothing is generalised."""

    def make(rng: Random) -> Args:
        code: Any = subject.make(rng, *words.split())
        case: Args = code, *some_static(rng, code)
        return case if fit(*case) else make(rng)

    return make


def _mixed_operands() -> str:
    """Each binary opcode on a constant and a dynamic operand, both ways round, and on one twice."""
    operands = {"int": "k a", "bool": "t p", "float": "z f", "char": "c d"}
    code = """k: int = const 0; t: bool = const false; z: float = const 0; c: char = const 'c';
        n: int = mul a a; d: char = int2char n;"""
    for name, op in OPS.items():
        if op.apply and op.takes and len(op.takes) == 2 and not op.may_fail:
            s, d = operands[op.takes[0]].split()
            for x, y in (s, d), (d, s), (d, d):
                code += f"{name}.{x}{y}: {op.gives} = {name} {x} {y}; print {name}.{x}{y};"
    return main(code)


EASY = [
    ("@main(n: int, x: int) { k: int = add n n; y: int = mul x k; print y; }", {"n": 3}),
    ("@main(a: int, b: int) { c: int = mul b b; d: int = sub a c; print d c; }", {"b": -2}),
]
STRAIGHT = [
    (main("k: int = sub a a; t: bool = lt a k; print k t;"), {"a": 4}),
    ("@main(a: int, b: int): int { x: int = add b b; print x a; ret a; }", {"a": 4}),
    ("@main(n: int): int { k: int = mul n n; ret k; }", {"n": 4}),
    (main("k: int = call @show a; j: int = add k a; print j;"), {"a": 4}),
    (main("m: ptr<int> = alloc a; store m a; x: int = load m; free m; print x a;"), {"a": 1}),
    (main("z: float = const 0.0; g: float = fdiv f z; print g;"), {"f": -1.0}),
]
# `i` turns dynamic late, and its last reader comes after some that are dynamic by then.
_LATE = """@main(x: int, n: int) { .e: no: bool = lt n n; .h: i: int = phi n .e y .h;
    a: int = add i i; b: int = add i x; c: int = add i n; y: int = add x n; br no .h .d; .d: }"""
WOKEN_LATE = (_LATE, {"n": 3})
# One block with a different state from each side of a branch, whichever goes first.
FORKS: list[Args] = [
    (main(f"k: int = const 1; br p {arms}; .set: k: int = const 2; .join: {join} print k;"), {})
    for arms in (".set .join", ".join .set")
    for join in ("", "br q .yes .no; .yes: print k; ret; .no: print a;")
]
BRANCHES = [
    *FORKS,
    (main("br p .l .r; .l: print a; ret; .r: print a a;"), {"a": 7}),
    *((main("br p .l .j; .l: print a; .j: print p;"), {"p": p}) for p in (False, True)),
    (main("br p .l .j; .l: a: int = const 5; .j: print a;"), {}),
    (main("br p .l .j; .l: k: int = const 5; .j: br p .c .d; .c: print k; .d:"), {}),
]
_COUNT_DOWN = "one: int = const 1; a: int = sub a one; go: bool = ge a one; br go .loop .done;"
_SWAP = "x: int = phi b .top y .loop; y: int = phi a .top x .loop;"
UNROLLED = (main(f".loop: print a; {_COUNT_DOWN} .done:"), {"a": 2})
# A static value that goes round and round under dynamic control.
TOGGLED = (main(f".loop: print p; p: bool = not p; {_COUNT_DOWN} .done:"), {"p": True})
_RELAY = "x: int = phi a .top y .loop; y: int = phi a .top z .loop; z: int = phi a .top b .loop;"
RELAYED = (loop(_RELAY, "", "print x;"), {"a": 3})  # it takes three trips for `b` to reach `x`
LOOPS = [
    *(UNROLLED, TOGGLED, RELAYED),
    (loop("x: int = phi one .top y .loop;", "y: int = mul x b;", "print y;"), {}),
    *((loop(_SWAP, "print x y;", ""), static) for static in ({"a": 1, "b": 2}, {})),
]
# Values that a careless key takes for one.
_TWINS: list[tuple[str, Any, Any]] = [
    *(("float", 0.0, -0.0), ("any", 1, "true"), ("any", 1, 1.0), ("float", 0.3, 0.1 + 0.2)),
    *(("int", 2**53, 2**53 + 1), ("int", -1, -2)),
]
_EITHER: list[Args] = [
    (diamond(f"v: {type} = const {x};", f"v: {type} = const {y};", "print v;"), {})
    for type, x, y in _TWINS
]
AWKWARD = [
    *_EITHER[:2],
    (main("print b; x: int = div a a; print b;"), {"a": 0}),
    (
        "@f(a: int, p: bool): int { br p .l .j; .l: print p; a: int = div a a; .j: ret a; }",
        {"a": 0},
    ),
    (main("c: char = int2char a; print a;"), {"a": -1}),
]
DEAD: list[Args] = [
    (main("br p .set .join; .set: k: int = const 2; .join: print p;"), {}),
    (diamond("k: int = const 1;", "k: int = const 2;", "print k; .t: print a; .e: print a;"), {}),
]
GENERALISED = [
    (loop("", "print i;", ""), {}, {"i"}),
    (loop("k: int = phi a .top m .loop;", "m: int = add k k;", "print m;"), {"a": 1}, {"k"}),
    (diamond("", "", "x: int = phi a .l b .r; y: int = id x; print y;"), {"a": 1, "b": 2}, {"x"}),
]

# Each block is written above the one that it reads from.
BACKWARDS: Args = (
    main("""jmp .w; .z: z: int = id y; print z; ret; .y: y: int = id x; jmp .z;
        .x: x: int = id w; jmp .y; .w: w: int = add a a; jmp .x;"""),
    {},
)
SHIFTED = (
    loop("x: int = phi a .top b .loop; y: int = phi b .top x .loop;", "print y;", ""),
    {"a": 5, "b": 7},
)
_THREE = "br p .u .v; .u: br q .j .w; .v: jmp .j; .w: jmp .j; .j: x: int = phi a .u a .v b .w;"
WIDE = (main(f"{_THREE} print x;"), {"a": 1})
# A phi for each way to take a static or a dynamic input on three edges, two of them from below.
_WAYS = list(product("ax", "ay", "az"))
_WIDE = f""".top: x: int = id b; t: bool = const true; o: bool = const false;
    .h: c: bool = phi t .top o .l o .r;
    {" ".join(f"{u}{v}{w}: int = phi {u} .top {v} .l {w} .r;" for u, v, w in _WAYS)}
    print {" ".join(map("".join, _WAYS))} ; br c .m .e; .m: br p .l .r;
    .l: y: int = add b b; jmp .h; .r: z: int = mul b b; jmp .h; .e:"""
_UNREAD = "x: int = phi a .l a .r; u: int = undef; k: int = call @show a; v: int = call @seven;"
_EFFECTS = """m: ptr<int> = alloc a; k: ptr<int> = ptradd m b; store k a; nop; call @note b;
    x: int = load k; y: int = call @last a a b a; print a x a; free m;"""
_TRAPS: list[Args] = [
    *(BACKWARDS, SHIFTED, *GENERALISED, (main(_WIDE), {"a": 1}), WIDE, (_mixed_operands(), {})),
    # Phis of every sort, with static values or without.
    *product(WITH_PHIS, [{}, {"a": 1, "b": 11}]),
    (diamond("", "", "x: int = phi a .l b .r; y: int = phi a .l b .r; print x y;"), {"a": 1}),
    (loop(_SWAP, "", "print x y i;"), {}, {"i"}),  # the exit of a dynamic loop reads its phis
    (diamond("", "", "y = phi f .l f .r; print y;"), {"f": 0.0}, {"y"}),
    (diamond("print a;", "print a;", "print a;"), {"a": 1}),
    # What is dynamic, although nothing reads it, or it reads nothing dynamic.
    (diamond("", "", _UNREAD), {"a": 1, "p": True}, {"x"}),
    ("@main(idle: int, a: int, spare: bool) { print a; }", {"a": 1, "spare": False}),
    # Every opcode and every effect on static operands.
    (every_opcode("a p f"), {"a": 7, "p": False, "f": -1.5}),
    (main(_EFFECTS), {"a": 2, "b": 1}),
]
_POINTERS = """@main(m: ptr<int>, box: ptr<ptr<int>>, a: int): ptr<int> { k: ptr<int> = ptradd m a;
    x: int = load m; y: int = load k; store m a; store box k; z: int = call @peek m;
    print x y m; free m; ret m; }"""
TO_ANALYSE = [
    *_TRAPS,
    (every_opcode("a p f"), {}),
    *((_POINTERS, static) for static in ({"m": 0, "box": 0}, {"m": 0, "a": 1}, {"a": 1})),
    # A consistent division need not be the least.
    (main("k: int = const 1; x: int = add a k; y: int = id a; print x y;"), {"a": 1}, {"k", "y"}),
    (every_opcode("a p f"), {"a": 7, "p": False, "f": -1.5}, {f"v.{name}" for name in OPS}),
]

_SWAPPED = "x: int = phi a .l b .r; y: int = phi b .l a .r; print x y;"
_NANS = "x: float = bits2float a; y: float = bits2float b;"
_NAN_BITS = "z: float = phi x .l y .r; k: int = float2bits z; print k;"
# The int 1 and the char '1' print alike, so each has to be used as what it is.
_TOLD_APART = """v: any = phi i .l c .r; .k: w: any = phi v .j; br p .s .t;
    .s: x: int = add w w; print x; ret; .t: y: int = char2int w; print y;"""
_MANY = " ".join(f"{letter}{n}" for letter in "kz" for n in range(6))
_CONSTANTS = " ".join(f"{var}: int = const 1;" for var in _MANY.split())
_NAN = "o: float = const 0; z: float = fdiv o o;"
TO_SPECIALISE = [
    *_TRAPS,
    *((each, {"p": p, "q": not p}) for each in WITH_PHIS[1:4] for p in (True, False)),
    # States that a careless key takes for one.
    *_EITHER[2:],
    (diamond("", "", _SWAPPED), {"a": -1, "b": -2}),
    (diamond("", "", _NAN_BITS, _NANS), {"a": -1, "b": -2}),
    (diamond("", "", _TOLD_APART, "i: int = const 1; c: char = const '1';"), {}, {"w"}),
    (diamond("", "", f"x: int = phi a .l b .r; print x {_MANY};", _CONSTANTS), {"a": 1, "b": 2}),
    # A state that comes round again, though a NaN is not equal to itself.
    (loop("x: float = phi z .top y .loop;", "y: float = fadd x x;", "print y;", _NAN), {}, {"i"}),
    # Values with no literal, beside a variable with the name that `constant` would like for them.
    (
        """@main(c: char, f: float, bits: int) { o: float = const 0; x: float = fdiv f o;
        y: float = fsub o x; z: float = fdiv o o; m: float = fmul o f; print c x y z o m bits; }""",
        {"c": 48, "f": -1.5},
    ),
    # Nearly as many copies of one block as a case may have; many of labels that end in numbers.
    (UNROLLED[0], {"a": 57}),
    *(
        (main(f".loop: print a; .{one}: print a; {_COUNT_DOWN} .done:"), {"a": 13})
        for one in ("loop1", "loop.1", "loop_1")
    ),
    # A failure on one arm, before a phi; and one on a later trip of a loop.
    (diamond("x: int = div a a;", "", "y: int = phi x .l b .r; print y;"), {"a": 0}),
    (loop("", "m: int = sub i one; print b; k: int = div a m;", "print k;"), {"a": 6}),
    # An arm that no run takes, and that would fail or never end. The branch is static, or not.
    *product(
        [
            main(f"o: bool = lt a a; br o .x .e; .x: {arm} .e: print b;")
            for arm in ("jmp .x;", "jmp .y; .y: jmp .x;", "k: int = div b b;")
        ],
        [{"b": 0}, {"a": 0, "b": 0}],
    ),
    (main("o: bool = lt a a; br o .x .e; .x: a: int = add a b; jmp .x; .e:"), {"a": 0, "b": 1}),
]

_SCALE = "@scale(k: int, v: int): int { s: int = mul k k; r: int = sub s v; ret r; }"
_F = "@f(a: int, b: int) { print a b; }"
ONE_CALL = [
    (main("y: int = call @scale a b; print y;") + _SCALE, {"a": 3}),
    (main("y: int = call @scale b b; print a y;") + _SCALE, {"b": -2}),
]
CALLS = [
    (main("call @f a b; call @f b a;") + _F, {"a": 9}),
    (main("call @f a b; call @f a b; call @f a b;") + _F, {"a": 9}),
    (main("call @g a p;") + "@g(a: int, b: bool) { print a b; }", {"a": 0, "p": False}),
    ("@start(a: int, b: int): int { call @f a b; ret b; }" + _F, {"a": 2}),
    (  # functions with the names that variants might be given
        main("call @f a b; call @f b a; call @f.1 a; call @f_1 a;")
        + f"{_F} @f.1(a: int) {{ print a; }} @f_1(a: int) {{ print a a a; }}",
        {"a": 1},
    ),
]


def _again(params: str, args: str, code: str = "", name: str = "main") -> str:
    """A function that prints `a` and, if `p` holds, calls itself once more."""
    return f"""@{name}({params}, p: bool) {{ print a; br p .x .y;
        .x: q: bool = not p; {code} call @{name} {args} q; .y: }}"""


ENDLESS: Args = (main("call @f a p;") + _again("a: int", "a", name="f"), {})
COUNTED = main(f"print a; {_COUNT_DOWN} .loop: call @main a; .done:")
RECURSION = [
    ENDLESS,
    (
        """@main(x: int, n: int) { r: int = call @power x n; print r; }
        @power(x: int, n: int): int { one: int = const 1; last: bool = le n one;
        br last .base .step; .base: ret x;
        .step: m: int = sub n one; r: int = call @power x m; r: int = mul r x; ret r; }""",
        {"n": 4},
    ),
    (COUNTED.replace("@main", "@start"), {"a": 2}),
]
LOOKALIKES = [(_again(f"a: {t}", "k", f"k: {t} = const {y};"), {"a": x}) for t, x, y in _TWINS]
ONE_TWICE = (main("call @f a a; call @f b b;") + _F, {"a": 1})
NOT_FIRST = (_F + main("call @f a b;"), {"a": 1})
TO_LINK = [
    *(ONE_TWICE, NOT_FIRST, (COUNTED, {"a": 24})),
    # The start calls itself, with the same static arguments or with others.
    *product(
        [_again("a: int, b: int", args) for args in ("a b", "b a", "b b")],
        [{"a": 9}, {"b": 1, "a": 2}],
    ),
    (_again("a: int", "k", "k: int = const 4;"), {}),
    (
        """@main { i: int = const 1; c: char = const '1'; v: any = call @f i; w: any = call @f c;
        x: int = add v v; y: int = char2int w; print x y; } @f(v: any): any { ret v; }""",
        {},
    ),
    (  # arguments that the callee never reads, and that only a phi, a `print` or a `ret` reads too
        """@main(x: int, p: bool): int { i: int = const 1; j: int = const 2; k: int = const 3;
        call @f i x j; call @f x x j; call @f x x k;
        br p .l .j; .l: i: int = id x; .j: print i j; ret k; }
        @f(idle: int, a: int, b: int) { print a b; }""",
        {},
    ),
    (  # calls by way of functions with nothing static, with no parameters, and with no other code
        main("call @g b; call @h; call @g a;")
        + f"""{_F} @g(v: int) {{ k: int = const 5; call @f k v; call @h; }}
        @h {{ k: int = const 6; .later: call @i k; }} @i(v: int) {{ call @f v v; }}""",
        {"a": 1},
    ),
    (  # the same values, or the same digits, for other parameters
        main("call @f a b; call @f b a; call @f a a; call @f b b;") + _F,
        {"a": 1, "b": 11},
    ),
    (  # more than ten variants of functions whose names already end in numbers
        main("call @f a; call @f1 a; call @f.1 a; call @f_1 a;")
        + COUNTED.replace("@main", "@f")
        + "@f1(n: int) { } @f.1(n: int) { } @f_1(n: int) { }",
        {"a": 13},
    ),
]
