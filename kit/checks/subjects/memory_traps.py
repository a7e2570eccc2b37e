"""A short way to write a function with memory, and the awkward ones that every exercise gets."""

import re

_PARAMS = ("n: int", "m: int", "c: bool", "d: bool", "e: bool", "f: float")
_POINTERS = ("this: ptr<int>", "that: ptr<int>", "slot: ptr<ptr<int>>")
_CONSTANTS = {"zero": 0, "one": 1, "two": 2, "back": -1}
_SHORT = {
    r"\bnew (\w+);": r"\1: ptr<int> = alloc one;",
    r"\bnew (\w+) of (\S+);": r"\1: ptr<\2> = alloc one;",
    r"\bcopy (\w+) (\w+);": r"\1: ptr<int> = id \2;",
    r"\bnear (\w+) (\w+);": r"\1: ptr<int> = ptradd \2 zero;",
    r"(?<!@)\bshow (\w+);": r"v: int = load \1; print v;",
    r"(?<!@)\bshow (\w+) of (\w+);": r"v.\2: \2 = load \1; print v.\2;",
    r"\bthrice;": "i: int = const 3;",
    r"\bcount;": "i: int = sub i one; more: bool = ge i one;",
}


def spelled_out(body: str) -> str:
    """A function from a body in the shorthand above, with the inputs and constants it mentions."""
    for short, long in _SHORT.items():
        body = re.sub(short, long, body)
    words = body.replace(";", " ").split()
    params = [each for each in (*_PARAMS, *_POINTERS) if each.partition(":")[0] in words]
    start = [f"{name}: int = const {value};" for name, value in _CONSTANTS.items() if name in words]
    result = ": ptr<int>" if re.search(r"\bret \w", body) else ""
    name = "make" if result or set(params) & set(_POINTERS) else "main"
    return f"@{name}({', '.join(params)}){result} {{ .entry: {' '.join(start)} {body} }}"


P, Q = "new p; store p n;", "new q; store q one;"
BOX = "new box of ptr<int>;"

# They have no `free`: the subject adds those, if it wants them.
TRAPS = (
    "print n;",
    "new p; new q; new r;",
    # Each way for an address to get out, by a copy of a copy, with the address as the last operand.
    f"{P} copy q p; copy r q; call @poke n n one r; show p;",
    f"{P} {Q} call @both q p; show p; show q;",
    f"{P} near q p; store q one; store p n; call @bump q; show p; show q;",
    f"{P} copy q p; r: ptr<int> = call @same q; store p m; store r one; show p; show r;",
    f"{P} {BOX} copy q p; call @stash box q; r: ptr<int> = load box; store r one; show p;",
    f"{P} {BOX} store box p; store p m; call @reach box; show p;",
    f"{P} {Q} copy r q; w: int = call @peek p; print w n one r; show q;",
    f"{P} {Q} near unread p; jmp .a; .a: idle: ptr<int> = phi q .entry;",
    f"{P} br c .z .z; .z: q: ptr<int> = phi p .entry; store q one; store p m; show q;",
    f"""{P} {Q} br c .a .z; .a: br d .b .z; .b: .z: r: ptr<int> = phi q .entry q .a p .b;
    store p m; store r two; show p; show q;""",
    # Two unknown pointers that are one; a step away and back again; an offset that is not known.
    f"{P} near q p; near r p; store q one; store r two; show q; show p; store r m; show p;",
    """p: ptr<int> = alloc two; q: ptr<int> = ptradd p one; r: ptr<int> = ptradd q back;
    store p n; store q m; store r two; show p; show q; store p one; show r;""",
    f"{P} k: int = sub m m; q: ptr<int> = ptradd p k; store q two; show p;",
    f"""{P} j: int = sub m m; k: int = sub n n; q: ptr<int> = ptradd p j; r: ptr<int> = ptradd p k;
    store q one; store r two; show q;""",
    # Different steps from different places, and equal steps from different places.
    """p: ptr<int> = alloc two; q: ptr<int> = ptradd p one; near r q; s: ptr<int> = ptradd q back;
    near t p; store q n; store r m; show q; store t n; store s m; show t;
    store r one; store t two; show r;""",
    # A call is given the address only by way of a phi.
    f"""{P} {Q} br c .a .z; .a: .z: r: ptr<int> = phi p .entry q .a;
    store p m; store q m; call @bump r; show p; show q;""",
    # The size is also read by a phi alone, or by a terminator alone.
    f"{P} br c .a .z; .a: .z: w: int = phi one .entry n .a; print w; show p;",
    """@main(n: int): int { .top: k: int = const 1;
    .entry: p: ptr<int> = alloc k; store p n; ret k; }""",
    # An address whose type says less than it might, or nothing.
    f"""{P} q: any = id p; r: ptr<any> = id q; s = id r; store q m; show p; store r one; show p;
    store s two; show p; store p n; show q;""",
    f"""{P} q: ptr<any> = ptradd p zero; br c .z .z; .z: r: any = phi p .entry;
    store p one; store q m; show p; store r two; show p; show q;""",
    "store this n; store that m; show this; show that;",
    f"{Q} store this n; show q; call @bump that; show this; ret q;",
    # Cells of every type, and cells that hold addresses.
    """new p of bool; new q of float; new r of char; new s; k: char = const '1';
    store p c; store q f; store r k; store s one; br d .a .z; .a: store p d;
    .z: show p of bool; show q of float; show r of char; show s;""",
    f"""{P} {BOX} new top of ptr<ptr<int>>; store box p; store top box;
    b: ptr<ptr<int>> = load top; q: ptr<int> = load b; store q one; show p;""",
    f"""{P} {Q} {BOX} store box p; r: ptr<int> = load box; store box q; s: ptr<int> = load box;
    t: ptr<int> = load box; store t two; show r; show s; show q;""",
    # One value in two cells; one cell given a value, another, and the first again.
    f"{P} {Q} store q n; show q; copy r p; store r m; store p n; show r; store p n; show p;",
    f"{P} w: int = load p; store p one; x: int = load p; store p w; y: int = load p; print w x y;",
    f"{P} call @bump p; store p n; show p; call @bump p; store p v; show p;",
    f"{P} w: int = load p; store p one; store p w; show p;",
    f"{P} {Q} x: int = load p; y: int = load q; store p y; store q x; show p; show q;",
    f"{P} call @bump p; x: int = load p; y: int = load p; new q; z: int = load p; print x y z;",
    # What one arm stores, the other must not see.
    f"{P} br c .a .b; .a: show p; store p one; jmp .z; .b: show p; store p two; .z: show p;",
    f"{P} jmp .a; .a: show p; store p m; thrice; .l: show p; store p i; count; br more .l .z; .z:",
    f"{P} thrice; br c .a .b; .a: store p i; .b: show p; count; br more .a .z; .z: show p;",
    "new p; br c .a .b; .a: store p n; .b: br c .y .z; .y: show p; .z:",
    # The size, the cell, its copies and its uses are each listed below what they lead to.
    f"""jmp .w; .z: call @bump s; store r two; store q m; show r; show q; ret;
    .y: copy r p; copy s t; jmp .z; .x: p: ptr<int> = alloc size; copy t q; jmp .y;
    .w: k: int = id one; size: int = id k; {Q} jmp .x;""",
    f"jmp .x; .z: store p m; store q n; show p; call @bump q; ret; .x: {P} {Q} jmp .z;",
    # A new cell on every trip, and a pointer that walks.
    f"thrice; .l: {P} {Q} br c .a .b; .a: store p i; .b: show p; count; br more .l .z; .z: show q;",
    """size: int = const 3; p: ptr<int> = alloc size; copy q p; thrice;
    .l: store q i; show p; q: ptr<int> = ptradd q one; count; br more .l .z; .z: show p;""",
)

# A `free` in the middle of things, one through a copy, and calls that hide what they are given.
WITH_FREES = (
    f"{P} {Q} free q; show p; copy r p; free r;",
    f"{P} show p; free p; {Q} new r; store r m; free r; show q; free q;",
    f"{P} br c .a .b; .a: show p; free p; ret; .b: copy q p; free q; print n;",
    f"""{P} {Q} r: any = id p; s = id q; call @bump r; show p; store q m; call @bump s; show q;
    free r; free s;""",
)
