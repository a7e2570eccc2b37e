"""The awkward stack code that every exercise on it gets, in the short form of its subject."""

from random import Random

COUNT = "load x; push 1; add; dup; store x; push 3; lt;"  # true on the first two trips

# Each leaves a stack of numbers as deep as it was.
MOVES = (
    *("swap;", "swap;", "dup; print;", "pop; dup;", "push 1; add;", "pop; push 'z';"),
    *("pop; load n;", "pop; load k;", "dup; store n;", "push 'y'; store k;", "dup; putc;"),
)


def tangle(seed: int) -> str:
    """Two chars go through a small graph of any shape, and here and there one becomes an int."""
    rng, lines = Random(seed), ["load k; push 'b';"]
    for here in range(5):
        back, ahead, far = rng.randint(0, here), rng.randint(here + 1, 6), rng.randint(here + 1, 6)
        fork = "load {}; br .n{} .n{};".format(
            rng.choice(["flag", "other"]), *rng.sample([here + 1, far], 2)
        )
        ending = rng.choice([fork, fork, f"{COUNT} br .n{back} .n{ahead};", f"jmp .n{ahead};"])
        lines.append(f".n{here}: {rng.choice(MOVES)} {ending if here else fork}")
    return " ".join([*lines, ".n5: print; print; ret; .n6: sub; print;"])


def _three_ways(*arms: str, join: str) -> str:
    return f"""load flag; br .u .v; .u: load other; br .w .y; .v: {arms[0]} jmp .j;
        .w: {arms[1]} jmp .j; .y: {arms[2]} .j: {join}"""


TRAPS = (
    "",
    "@main(unused: int, idle: char) { local spare: bool; push 1; push true; push 'a'; }",
    # Calls of every width, with a cast for the first operand and for the last.
    "load k; push 'b'; load flag; push 'd'; call @pick(int, char, bool, int): char; putc;",
    "push 5; call @seven(): int; pop; load k; call @note(int); call @seven(): int; sub; print;",
    "load flag; call @flip(bool): bool; .a: not; not; br .y .z; .y: push 1; print; .z:",
    "@code(k: char): int { load k; ret; }",
    "@main(flag: bool): char { push 1; load flag; br .a .b; .a: push 'a'; ret; .b: push 'b'; }",
    "@main(n: int): bool { load n; push 0; gt; not; }",
    # Values that Python takes for one another, and locals that are read before they are written.
    "push 1; push true; push '1'; push 0; push false; pop; print; putc; store p; print;",
    "load x; print; load c; print; load p; br .a .b; .a: push 1; print; .b: push 4; store x;",
    "load x; push 5; store x; load c; push 'z'; store c; load c; putc; print; print;",
    "load k; load flag; push 'q'; store k; push false; store flag; br .a .b; .a: dup; putc; .b:",
    # A local gets its old value back; another has the name of a callee.
    "load n; push 7; store n; store n; load n; print; .a: load n; print;",
    "local seven: int; load seven; call @seven(): int; load seven; print; print; print;",
    # A store that only one path makes; and a char that has been through an int local.
    """load flag; br .a .j; .a: push 1; store x; push 'b'; store c; push true; store p;
    .j: load x; print; load c; print; load p; br .y .z; .y: push 1; print; .z:""",
    ".top: push 'a'; store x; load x; load k; store n; load n; .entry: print; print;",
    # A local is read after each kind of value that needs a name of its own.
    "push 'a'; print; load n; print;",
    "push 'a'; load flag; br .a .j; .a: pop; push 1; .j: print; load n; print;",
    # Each operation that takes ints is given chars, and its result crosses an edge.
    "".join(f"load k; push 'b'; {op}; .{op}: print;" for op in ("add", "sub", "mul", "div")),
    "".join(
        f"load k; push 'b'; {op}; .{op}: br .{op}1 .{op}2; .{op}1: push 1; print; .{op}2:"
        for op in ("eq", "lt", "le", "gt", "ge")
    ),
    # A local that is only written; sums that a translation might work out itself.
    *(f"local {name}: int; push 1; push 2; store {name}; print;" for name in ("t", "v", "tmp")),
    f"push -7; push 2; div; print; push {2**63 - 1}; dup; add; print; push 1; push 0; div;",
    # One char is wanted as both types, in either order and by a single call.
    "".join(
        f"""{char} dup; print; putc; {char} dup; putc; print; {char} dup; store x; store c;
        {char} dup; dup; load flag; swap; call @pick(int, char, bool, int): char; print;"""
        for char in ("push 'a';", "load k;")
    ),
    # The same again: on the same values, on those turned round, and after a store.
    "load k; dup; call @note(int); call @note(int); push 'z'; store k; load k; print;",
    "load n; dup; dup; dup; call @gap(int, int): int; print; call @gap(int, int): int; print;",
    "load n; load m; sub; load m; load n; sub; store n; load n; load m; sub; print; print;",
    # A value that is dropped may still fail; and a name that two slots hold.
    "push 1; load n; div; pop; push 2; print;",
    "load n; push 1; add; dup; store x; push 9; store x; print; load x; print;",
    "load n; dup; dup; push 9; store n; print; print; print;",
    "load n; dup; load flag; br .a .j; .a: push 1; add; .j: print; print;",
    "load n; load m; load flag; br .a .j; .a: pop; dup; .j: print; print;",
    f"load n; dup; .h: push 1; add; {COUNT} br .h .d; .d: print; print;",
    # One char is wanted as an int on one way, and as a char on another.
    "load k; load flag; br .a .b; .a: print; ret; .b: dup; print; putc;",
    "load k; load flag; br .a .b; .a: dup; print; jmp .j; .b: dup; store x; .j: print;",
    *(
        f"""load k; load other; br .u .v; .u: load flag; br {arms};
        .v: load flag; br .w .narrow; .w: push 1; add; .wide: print; ret; .narrow: putc;"""
        for arms in (".wide .narrow", ".narrow .wide")
    ),
    # A branch needs a cast on both of its edges.
    """load flag; br .a .b; .a: load k; load other; br .y .z; .b: push 1; load other; br .y .z;
    .y: print; ret; .z: dup; add; print;""",
    # The edge that matters is each of three; two slots widen, each by its own edge.
    _three_ways("push 1;", "push 'a';", "push 'b';", join="print;"),
    _three_ways("push 'a';", "push 1;", "push 'b';", join="print;"),
    _three_ways("push 'a';", "push 'b';", "push 1;", join=".k: print;"),
    _three_ways("push 'a'; push 1;", "push 2; push 'b';", "load k; dup;", join=".k: sub; print;"),
    "load flag; br .a .b; .a: push 'a'; push 1; jmp .j; .b: push 2; push 'b'; .j: sub; print;",
    # A block that widens itself, twice; phis that swap; a loop in a loop, with two entries.
    f"push 'a'; push 'b'; .h: push 1; add; swap; {COUNT} br .h .d; .d: print; print;",
    f"load n; load m; load flag; .h: not; store p; swap; load p; {COUNT} br .h .d; .d: pop; print;",
    f"""push 'a'; load flag; br .h .g; .h: dup; print; .g: {COUNT} br .i .d;
    .i: push 1; add; load other; br .g .h; .d: print;""",
    "load flag; load other; br .a .j; .a: not; .j: br .y .z; .y: push 1; print; .z:",
    "push 'a'; load flag; br .a .j; .a: push 1; add; load other; br .j .j; .j: print;",
    *map(tangle, range(16)),
)
