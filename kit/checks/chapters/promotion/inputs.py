"""The functions that chapter 9's answers are tried on, in the shorthand of `memory_traps.py`."""

from random import Random

from kit.checks.exercise import Args
from kit.checks.subjects.memory import many_cells
from kit.checks.subjects.memory_traps import BOX, P, Q
from kit.ir import Block, Function, Instr

ANY = "copies arrays derived calls escapes"

EASY = [f"{P} show p;", "new cell; store cell one; w: int = load cell; print w;"]

# For the analysis, which never runs them.
SIZES = [
    "p: ptr<int> = alloc n;",
    "p: ptr<int> = alloc two; new q;",
    "p: ptr<int> = alloc zero; q: ptr<int> = alloc back;",
    "k: int = id one; size: int = id k; p: ptr<int> = alloc size;",
    f"br c .a .b; .a: {P} show p; .b:",
    "print n;",
]
ESCAPES = [
    f"{P} call @bump p; show p;",
    f"new p; {BOX} store box p;",
    "new p; near q p;",
    "new p; new q; br c .a .z; .a: .z: r: ptr<int> = phi p .entry q .a;",
    "new p; print p;",
    f"{P} ret p;",
]
COPIES = [
    "new p; copy q p; copy r q; store r n; show q; free r;",
    f"{P} copy q p; copy r q; call @bump r;",
    "new p; jmp .b; .a: copy r q; call @bump r; ret; .b: copy q p; jmp .a;",
]
# Harmless uses of the address `#`, and then ways out. Its type is `any`, so each opcode takes it.
_USES = [
    *("", "copy r #;", "v = load #;", "store # n;", "free #;", "free #; print #;", "v = eq n #;"),
    *("store # #;", "store box #;", "near r #;", "r = ptradd box #;", "r: ptr<int> = alloc #;"),
    *("print n n #;", "call @both # #;", "v = call @peek #;", "br # .#a .#a; .#a:"),
    *(".#a: .#b: r# = phi # .#a;", "copy r #; copy t #; print r; free t;", "r = id #; store r #;"),
]
_MADE = ("#: any = alloc one;", "new c#; #: any = id c#;", "new c#; k = id c#; # = id k;")
ODD_CELLS = [
    "new p; new q; copy r q; new s; store s n; new t; show t; new u; free u;",
    *(
        " ".join([BOX, *(f"{made} {use}".replace("#", f"p{n}") for n, use in enumerate(uses))])
        for made in _MADE
        for uses in (_USES[:10], _USES[10:])
    ),
    "new p; set s p; s: ptr<int> = get;",
    # The size is 1, but does not come from `const 1`; and it is called `one`, but is not 1.
    *(
        f"new p; store p one; .a: .b: {size}; q: ptr<int> = alloc k;"
        for size in ("k = mul one one", "k = phi one .a", "k = load p", "k = const 1", "k = undef")
    ),
    "@main { one: int = const 11; p: ptr<int> = alloc one; }",
    "@main(one: int) { k: any = const 1; p: ptr<int> = alloc one; q: ptr<int> = alloc k; }",
    "new p; new r; copy s r; ret s;",
    "new p; new q; br c .a .z; .a: .z: r: ptr<int> = phi p .entry p .a; store r n;",
    "new p; jmp .l; .l: q: ptr<int> = phi p .entry q .l; jmp .l;",
]


def _medley(start: str, moves: list[str], seed: int) -> str:
    """Each move once, and some again, in a random order. A `#` makes a label unique."""
    rng = Random(seed)
    order = rng.sample(moves, len(moves)) + rng.choices(moves, k=len(moves))
    return " ".join([start, *(move.replace("#", str(n)) for n, move in enumerate(order))])


_TWO_CELLS = f"{P} {Q} copy r p; show p;"
_MOVES = [f"store {cell} {value};" for cell, value in ("pn", "pn", "pv", "rm", "qm", "qv")]
_MOVES += ["show p;", "show p;", "show q;", "show r;", "w: int = load p; store p two; print w;"]

# For the rewriting.
STRAIGHT = [
    f"{P} old: int = load p; store p one; print old; show p;",
    f"{P} {Q} call @bump q; show q; show p;",
    f"new p; {Q} {BOX} store box p; r: ptr<int> = load box; store r one; show p;",
    COPIES[0],
    "new p of bool; store p c; show p of bool;",
]
FLOW = [
    f"{P} br c .a .z; .a: store p one; .z: show p;",
    f"""{P} thrice; .l: w: int = load p; u: int = add w w; store p u; count; br more .l .z;
    .z: print w; show p;""",
]
FRESH = [
    """thrice; .l: new p; br c .a .b; .a: store p i; .b: br c .x .y; .x: show p;
    .y: free p; count; br more .l .z; .z:"""
]
ODD_VARIABLES = [
    # Two cells that are versions of one name.
    """p.1: ptr<int> = alloc one; p.2: ptr<int> = alloc one; store p.1 n; store p.2 m;
    v: int = load p.1; w: int = load p.2; print v w;""",
    """thrice; .l: new p of bool; q: ptr<bool> = id p; br c .a .b; .a: store q d;
    .b: br c .x .y; .x: show p of bool; .y: count; br more .l .z; .z:""",
    # The `alloc` shares its block with a store to another cell, or with a second `alloc`.
    f"""{Q} thrice; .l: new p; new r; store q i; br c .a .b; .a: store p i; store r n;
    .b: br c .x .y; .x: show p; show r; .y: count; br more .l .z; .z: show q;""",
    # Cells that are named after a variable, as a front end would name them.
    *(
        f"{cell}: ptr<int> = alloc one; store {cell} m; v: int = load {cell}; print v n;"
        for cell in ("n.addr", "n.ptr", "n_ptr", "n.1")
    ),
    *(_medley(_TWO_CELLS, [*_MOVES, "br c .a# .b#; .a#: store r one; .b#:"], n) for n in range(3)),
    f"{P} w: int = load p; store p n; store p one; show p; print w;",
    # A load whose result only a phi, or only a terminator, reads.
    f"{P} w: int = load p; br c .a .z; .a: .z: u: int = phi w .entry m .a; print u;",
    "@main: int { k: int = const 1; p: ptr<int> = alloc k; store p k; w: int = load p; ret w; }",
    # A cell's only store is on the first trip, and what it stored has changed since.
    """new p; thrice; .l: k: bool = gt i two; br k .a .b; .a: store p i;
    .b: show p; count; br more .l .z; .z:""",
    # Code that never runs loads what was never stored, or loads or uses it as another type.
    f"""{P} new q; new r of any; store r n; w: any = load p; k: bool = lt n n; br k .a .z;
    .a: show q; show r of bool; u: bool = not w; print u; .z:""",
    # The address that is used has a type that says less than the cell's.
    """new p of bool; q: any = id p; r: ptr<any> = id p; s = id p; store q c; show r of bool;
    store r d; w = load s; print w; store s c; show q of any; new idle; free p; free idle;""",
    "new p of any; store p n; br c .a .z; .a: store p f; .z: show p of any;",
    # A copy of what is no address, and of an address that stays.
    f"{P} k: int = id n; store p k; q: ptr<int> = alloc two; copy r q; store r k; show q; show p;",
    f"{Q} {BOX} store box q; r: ptr<int> = load box; copy s r; show s; free s; free box;",
]

# For forwarding.
CERTAIN = [
    f"{P} {Q} show p;",
    "new p; copy q p; store p one; store q n; show q; show p;",
    f"{P} call @bump p; show p; show p;",
    f"{P} new q; near r q; store r one; show r;",
    f"{P} {Q} show q; free q; show p; free p;",
]
ALIASES = [
    f"new p; {alias} store {first} one; store {second} n; show {first};"
    for alias in (
        "near q p;",
        f"{BOX} store box p; .z: q: ptr<int> = load box;",
        "br c .a .z; .a: .z: q: ptr<int> = phi p .entry p .a;",
    )
    for first, second in ("pq", "qp")
]
ELSEWHERE = [ESCAPES[0], "new p; near q p; store p n; call @bump q; show p;", *FLOW]
# Many names for one cell, each made in another way: `s` by a step, `g` by a phi, and so on.
_NAMES = ["p", "s", "ss", "t", "u", "g", "gs", "sg", "far", "here", "got", "loose"]
_ONE_CELL = f"""{P} {BOX} store box p; near s p; near ss s; k: int = sub n n;
    nought: int = const 0; t: ptr<int> = ptradd p k; u: ptr<int> = ptradd p nought;
    far: ptr<int> = load box; got: ptr<int> = call @fetch box;
    .a: .b: g: ptr<int> = phi p .a; gs: ptr<int> = phi s .a; near sg g;
    loose: ptr<any> = ptradd p zero; store box s; here: ptr<int> = load box;"""
_RISKS = ["store s one;", "show s;", "call @bump s;", "v: int = call @trade r two; print v;"]
ODD_LOADS = [
    _ONE_CELL + "".join(f"copy r {a}; store {a} n; show r;" for a in _NAMES),
    *(
        _ONE_CELL + "".join(f"store {a} one; store {b} two; show {a};" for b in _NAMES)
        for a in _NAMES
    ),
    *(_medley(f"{_TWO_CELLS} near s p;", _MOVES + _RISKS, seed) for seed in range(6)),
    f"{P} near q p; store p n; store q one; store p n; show q;",
    # A phi that takes itself on one way round, and another cell on the other.
    f"""{P} {Q} copy r p; thrice; .l: store q one; store r two; show q; count; br more .a .z;
    .a: br c .l .b; .b: copy r q; jmp .l; .z:""",
    # A cell that holds addresses has two names as well.
    f"""{P} {Q} {BOX} b: ptr<ptr<int>> = ptradd box zero; store b p; store box q;
    r: ptr<int> = load b; show r; store b p; s: ptr<int> = load box; show s;""",
    # What is known only from a load goes stale too.
    f"""{P} near q p; .a: show p; store q m; show p; call @bump q; show p; show q; store p one;
    show q;""",
    # Nothing but a call or a store makes a block forget, and types do not matter.
    f"{P} near q p; show q; new r; k: int = div n two; print q k; free r; show p; show q; free p;",
    f"{P} {Q} r: ptr<int> = alloc two; copy s r; store s m; show p; show q; show r;",
    f"{P} show p of any; new q of any; store q f; show q of float; w = id n; store q w; show q;",
]


def crowded(size: int) -> str:
    """One block that stores to many cells, and only then loads from them."""
    stores = (f"new p{n}; store p{n} one;" for n in range(size))
    loads = (f"v{n}: int = load p{n}; print v{n}; free p{n};" for n in range(size))
    return " ".join([*stores, *loads])


def many_loads(size: int) -> Args:
    body = [Instr("load", f"v{n}", "int", [f"p{n}"]) for n in range(size)]
    params = {each.args[0]: "ptr<int>" for each in body}
    return (Function("main", params, None, {"entry": Block("entry", body=body)}),)


def all_cells(size: int) -> Args:
    """A chain of blocks with their cells, which are too many to find by the definition."""
    function = many_cells(size)
    return function, {each.dest for each in function.statements() if each.op == "alloc"}
