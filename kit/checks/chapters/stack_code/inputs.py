"""The code that chapter 8's answers are tried on: each is the shortest that springs some trap."""

from itertools import product
from random import Random

from kit.checks.exercise import Args
from kit.checks.subjects import shapes
from kit.checks.subjects.function_traps import UNDEFINED_IN_ENTRY, WITH_PHIS, diamond, loop, main
from kit.checks.subjects.functions import REACHABLE_FUNCTIONS, SSA_FUNCTIONS, rename_function
from kit.checks.subjects.large_functions import on_shape
from kit.checks.subjects.stack_code import STACK_CODE
from kit.checks.subjects.stack_traps import COUNT, tangle
from kit.ir import Function
from kit.support.stack import Operation, StackCode

EASY = ["push 1; print;", "push 2; load n; add; print;"]
STRAIGHT = [
    "load n; push 1; sub; print;",
    "load n; load m; call @gap(int, int): int; print;",
    "load n; push 9; store n; print;",
    "load n; load m; store n; store m; load n; print; load m; print;",
    "load x; dup; push 7; store x; load x; swap; sub; add; print;",
    "push 1; push 2; pop; print; push 6; load n; div; pop;",
    "load c; load x; print; print;",
    *(f"local {t}: int; push 1; push 2; load {t}; print; sub; print;" for t in ("t", "t0", "t1")),
]
BRANCHES = [
    "push 7; load flag; br .a .b; .a: print; ret; .b: push 1; add; print;",
    "push 7; load flag; br .a .b; .a: push 1; add; jmp .j; .b: push 2; mul; .j: print;",
    "push 1; push 2; load flag; br .a .j; .a: swap; .j: sub; print;",
    "load n; load flag; br .a .j; .a: push 9; store n; .j: print;",
    "push 7; load flag; br .j .j; .j: print;",
    "local s: int; push 1; load flag; br .a .j; .a: pop; push 2; .j: load s; print; print;",
    *(
        f"load flag; br {arms}; .a: load n; load m; lt; br .p .q; .p: push 1; jmp .k; .q: push 2;"
        ".k: jmp .j; .b: push 3; .j: print;"
        for arms in (".a .b", ".b .a")
    ),
]
LOOPS = [
    f"push 1; .h: dup; add; {COUNT} br .h .d; .d: print;",
    f"push 1; push 2; .h: swap; dup; print; {COUNT} br .h .d; .d: print; print;",
    f"push 1; load flag; br .h .b; .h: push 2; mul; .b: {COUNT} br .h .d; .d: print;",
]
WIDENING = [
    "load flag; br .a .b; .a: push 'a'; jmp .j; .b: push 1; .j: print;",
    "load flag; br .a .b; .a: push 1; jmp .j; .b: push 'a'; .j: print;",
    "load flag; br .a .b; .a: push 'a'; jmp .j; .b: push 'b'; .j: putc;",
    f"push 'a'; .h: {COUNT} br .b .d; .b: push 1; add; jmp .h; .d: print;",
    f"push 'a'; dup; .h: {COUNT} br .b .d; .b: push 1; add; swap; jmp .h; .d: print; print;",
    "push 'a'; load flag; br .a .j; .a: dup; putc; push 1; add; .j: print;",
    "push 'a'; dup; store c; store x; load x; load c; sub; print;",
]
# Locals with the names that a cast might be given.
_CAST_NAMES = [f"{var}{end}" for var in ("t", "t.1", "t0") for end in (".int", "_int")]
ODD_CASTS = [f"local {var}: int; push 'a'; print; load {var}; print;" for var in _CAST_NAMES]
REFUSED = [
    *("pop;", "push 1; add;", "push 1; swap;", "push 1; putc;", "push 1; br .a .a; .a:"),
    *("push true; push 1; add;", "push 1; push true; add;", ".h: push 1; load p; br .h .d; .d:"),
    *("load flag; br .a .j; .a: push 1; .j:", "push 1; load flag; br .a .j; .a: pop; .j:"),
    "load flag; br .a .b; .a: push true; jmp .j; .b: push 1; .j: pop;",
    "push 'a'; .h: dup; putc; push 1; add; load flag; br .h .d; .d:",
]

_PUSH = {"i": "push 1;", "c": "push 'a';", "b": "push true;", "-": ""}
_PICK = "call @pick(int, char, bool, int): char;"
_TAKES = {
    **{f"{op};": "ii" for op in ("add", "sub", "mul", "div", "eq", "lt", "le", "gt", "ge")},
    **dict.fromkeys(["print;", "store x;", "call @note(int);", "dup; pop;", "pop; push 1;"], "i"),
    **dict.fromkeys(
        ["not;", "not; not;", "store flag;", "br .a .a; .a:", "br .a .b; .a: .b:"], "b"
    ),
    **{"putc;": "c", "store c; load c;": "c", "store k;": "c", "swap; swap;": "ic", _PICK: "icbi"},
}
_STACKS = ["-", *"icb", *map("".join, product("icb", repeat=2))]
_WIDENS = "push 'a'; .h: load flag; br .b .d; .b: push 1; add; jmp .h; .d:"


def _pushes(types: str) -> str:
    return "".join(map(_PUSH.__getitem__, types))


ODD_STACKS = [
    # Each operation finds another type in one position, or a value too few; and so does `ret`.
    *(
        _pushes(takes[:i] + other + takes[i + 1 :]) + op
        for op, takes in _TAKES.items()
        for i, other in product(range(len(takes)), "ib-")
        if other != takes[i] and (other != "-" or not i)
    ),
    *(f"push true; dup; {op}" for op, takes in _TAKES.items() if takes == "ii"),
    *(f"@main: {type} {{ {v} }}" for type in ("int", "char", "bool") for v in _PUSH.values()),
    # Every two short stacks meet, and every two values meet by a back edge.
    *(
        f"load flag; br .a .b; .a: {_pushes(a)} jmp .j; .b: {_pushes(b)} .j:"
        for a, b in product(_STACKS, repeat=2)
        if len(a) == len(b) or "b" not in a + b
    ),
    *(f"{_PUSH[a]} .h: pop; {_PUSH[b]} load p; br .h .d; .d:" for a, b in product("icb", _PUSH)),
    # What is made from chars is an int; and only a later visit finds that a char has become one.
    *("push 'a'; store x; load x; putc;", "push 'a'; dup; add; putc;", "push 'a'; not;"),
    *(f"{_WIDENS} {use}" for use in (".e: store c;", f"push 1; swap; load p; push 1; {_PICK}")),
    f"@main(flag: bool): char {{ {_WIDENS} }}",
    # A fault deep in the stack, on a third edge, or on a way that no run takes.
    "push 1; load flag; br .a .j; .a: load other; br .b .j; .b: dup; .j:",
    f"load p; br .a .b; .a: {_pushes('biiii')} jmp .j; .b: {_pushes('ciiii')} .j:",
    "push true; br .a .b; .b: pop; .a:",
    *map(tangle, range(100, 160)),
]


def backwash(size: int) -> str:
    """An int that arises in the last block of a chain, and goes back by one edge at a time."""
    links = (f".n{n}: load flag; br .n{n + 1} .n{max(0, n - 1)};" for n in range(size))
    return f"push 'a'; {' '.join(links)} .n{size}: push 1; add; jmp .n{size - 1};"


def mixed(size: int) -> Args:
    """Each diamond adds a slot, so there are twice as many stacks that some path brings."""
    diamond = "load flag; br .a# .b#; .a#: push 1; jmp .j#; .b#: push 'a'; .j#:"
    return (STACK_CODE.read(" ".join(diamond.replace("#", str(n)) for n in range(size))),)


def diamonds(size: int) -> Args:
    """A chain of diamonds that one int goes through, with its stacks."""
    graph, blocks = shapes.diamonds(size), {}
    for label, targets in graph.items():
        op, takes = [("ret", ()), ("jmp", ()), ("br", ("bool",))][len(targets)]
        flag = [Operation("load", (), "bool", "flag")] * len(takes)
        blocks[label] = [*flag, Operation(op, takes, labels=tuple(targets))]
    blocks[shapes.ENTRY].insert(0, Operation("push", (), "int", value=1))
    stacks = {label: ["int"] * (label != shapes.ENTRY) for label in graph}
    return StackCode("main", {"flag": "bool"}, None, {}, blocks), stacks


def chain(size: int) -> Args:
    return (on_shape(shapes.chain, False)(size),)


# For ssa_on_demand.
REASSIGNED = [
    main("x: int = id a; x: int = add x x; print x;"),
    main("a: int = id b; .k: print a;"),
]
JOINS = [
    main("br p .l .j; .l: a: int = add a a; .j: print a;"),
    main("br p .l .j; .l: x: int = id a; .j: print p; br p .k .d; .k: print x; .d:"),
    main("x: int = id a; br p .l .j; .l: x: int = add a a; print x; .j: print a;"),
    diamond("a: int = add a a;", "", "print a a.1;", "a.1: int = const 9; a: int = add a a.1;"),
    main(".e: br p .l .j; .l: a: int = add a a; .j: s: int = phi a .e a .l; print s a;"),
    main("x: int = id a; br p .l .j; .l: x: int = add x x; .j: br p .m .k; .m: .k: print x;"),
]
_START = ".e: one: int = const 1; i: int = const 3;"
_AGAIN = "i: int = sub i one; more: bool = gt i one; br more"
CYCLES = [
    main(f"{_START} .h: print a; a: int = add a one; {_AGAIN} .h .d; .d:"),
    main(f"{_START} .h: {_AGAIN} .k .d; .k: a: int = add a one; jmp .h; .d: print a;"),
    main(f"{_START} br p .h .k; .h: a: int = add a one; .k: {_AGAIN} .h .d; .d: print a;"),
]
ODD_FUNCTIONS = [
    # A phi reads its neighbour's variable, which the body of the loop assigns again.
    """@main(n: int) { .e: one: int = const 1;
       .h: a: int = phi n .e c .b; b: int = phi n .e a .b; print a b; g: bool = gt a one;
       br g .b .d; .b: c: int = sub a one; a: int = add a a; jmp .h; .d: }""",
    *WITH_PHIS,
    UNDEFINED_IN_ENTRY,
    main(".top: jmp .x; .x: a: int = phi b .top; b: int = phi a .top; print a b;"),
    # Phis whose variables are also assigned elsewhere.
    loop("x: int = phi a .top x .loop;", "print x; x: int = add x x;", "print x;"),
    loop("a: int = phi a .top b .loop; b: int = phi b .top a .loop;", "print a;", "print a b;"),
    main("""x: int = id b; br p .l .r; .l: a: int = add a a; jmp .j; .r:
        .j: x: int = phi a .l b .r; a: int = phi b .l x .r; print x a;"""),
    main(".top: a: int = add a a; .x: a: int = phi a .top; a: int = add a a; print a;"),
    main("""br p .l .j; .l: a: int = add a a; .j: br q .u .v; .u: jmp .k; .v:
        .k: x: int = phi a .u b .v; print x;"""),
    # Every kind of assignment ends a search, and a read by a terminator starts one.
    *(
        diamond("a: int = id b;", "", f".k: a: int = {new}; br q .u .v; .u: .v: b: int = id a;")
        for new in ("undef", "const 1", "id b", "call @show b", "phi b .j")
    ),
    diamond("a: int = id b;", "", "a: int = undef; b: int = id a;"),
    diamond("x = not p;", "", "br p .u .v; .u: print x; .v:"),
    "@main(a: int, p: bool): int { br p .l .j; .l: p: bool = not p; .j: br p .l .k; .k: ret a; }",
    "@main(a: int, idle: int) { a: int = add a a; a: int = add a a; print a; }",
]


def partly_ssa(rng: Random) -> Function:
    """A function with phis, in which the versions of some variables have one name again."""
    function = REACHABLE_FUNCTIONS.make(rng, "irreducible", "undefined")
    merged = rng.sample(list(function.types()), len(function.types()) // 2)
    ssa = SSA_FUNCTIONS.normal(function.copy())
    versions = ssa.types().keys() - function.types().keys()
    old = {var: base for var in versions if (base := var.rpartition(".")[0]) in merged}
    return rename_function(ssa, old)
