"""The awkward dynamic functions that every exercise on them gets, and some of any size."""

from random import Random

from kit.checks.subjects import shapes
from kit.checks.subjects.random_dynamic import random_web
from kit.ir import Block, Function, Instr, Phi, jump
from kit.support.overloads import ANY


def python(types: str, *lines: str) -> str:
    """A function of `a`, or of `a` and `b`, whose arguments have these types."""
    params = ", ".join(f"{var}: {type}" for var, type in zip("ab", types.split(), strict=False))
    return "\n ".join([f"def f({params}):", *lines])


def bril(types: str, body: str) -> str:
    """The same in Bril text, for what `dynamic` never writes."""
    return f"@{python(types)[4:-1]}: any {{ {body} }}"


def _caught(expression: str) -> list[str]:
    return ["try:", f" print({expression})", "except:", " print(b)"]


_EVERY = [f"print(a {op} b)" for op in ("+", "-", "*", "<", "<=", "==", "/", "//", "%")]
_PAIRS = "int int,int float,float float,bool int,any float"
_LITERALS = ("1", "1.0", "True", "0", "0.0", "False")
_LESS = "c = call @less a b;"
_SURE = "ok = call @modulo.ok k k;"
_TWICE = "zero = const 0; one = const 1; two = const 2; .h: i = phi zero .t j .h;"
_AGAIN = "j = call @plus i one; more = call @less j two; br more .h .e; .e:"

TRAPS = (
    "def f(): return 1",
    python("any float", "return a"),
    # Many parameters, of every type: one unread, one only returned, and one that only a phi reads.
    """@f(a: float, idle: int, b: any, c: bool, d: int, e: int): any {
        .t: call @print c; less = call @less a b; br less .l .j; .l: ret e;
        .j: x = phi d .t; ret x; }""",
    # The names that `dynamic` gives to one kind of thing, on another.
    bril(
        "int any",
        """.error: ok = call @plus a a; t = call @plus.ok a a; br t .handler .next;
        .handler: ok.1 = call @less a ok; br ok.1 .entry .next;
        .entry: e = const 1; ok.2 = const true; c = call @times.ok ok b; br c .except .next;
        .except: call @print ok.2; ret e; .next: x.ok = call @error; ret x.ok;""",
    ),
    # Literals that a float cannot hold, that overflow, and that differ only in sign.
    bril(
        "int",
        """k = const 9007199254740993; z = const 0.0; m = const -0.0; x = call @times k k;
        y = call @plus k z; call @print x; call @print y; call @print z; call @print m; ret k;""",
    ),
    # Every operation, on many pairs of types; on literals; and on one variable twice.
    *(python(types, *_EVERY, "return a") for types in _PAIRS.split(",")),
    python("int", *(f"print({each})" for each in _LITERALS), "return False"),
    python("bool int", *_caught("a / 2"), *_caught("b // 2"), *_caught("1 + True"), "return 1 % 0"),
    python("any int", "x = a * a", "y = b / b", "print(y + y)", "return x"),
    # One value wanted as an int, a float and a box, in blocks that do not dominate one another.
    python(
        "int any",
        "k = 1",
        "if a < 1:",
        " print(k + 0.5)",
        " print(k + b)",
        "print(k / 2)",
        "return k",
    ),
    # Phis that share an input, that nothing reads, and that three and four edges reach.
    python(
        "int int",
        "x, y, z = a, a, a",
        "if b < 1:",
        " x, y, z = 0.5, b, True",
        "print(x)",
        "print(y)",
        "print(z)",
        "return a",
    ),
    python(
        "int int",
        "x = a",
        "if a < 0:",
        " x = 1",
        "elif a < 1:",
        " x = b",
        "elif b < 3:",
        " x = 0.5",
        "return x",
    ),
    python(
        "int int",
        "x = 1",
        "try:",
        " x = a // b",
        " x = b % a",
        " x = a / b",
        " x = a // 1",
        "except:",
        " pass",
        "return x",
    ),
    bril("int any", f".t: {_LESS} br c .l .j; .l: jmp .j; .j: x = phi a .t b .l; ret a;"),
    bril("any any", ".t: jmp .j; .j: x = phi a .t; y = phi a .t; jmp .k; .k: z = phi x .j; ret z;"),
    bril("any any", f".t: {_LESS} br c .l .r; .l: x = phi a .t; ret a; .r: y = phi b .t; ret y;"),
    # Phis that swap, that read themselves, and that are trivial only once a later one has gone.
    bril("int float", f".t: {_TWICE} x = phi a .t y .h; y = phi b .t x .h; {_AGAIN} ret x;"),
    bril(
        "any any",
        f".t: {_TWICE} x = phi a .t x .h; y = phi b .t x .h; call @print y; {_AGAIN} ret x;",
    ),
    bril(
        "int",
        f""".t: {_TWICE} w = phi a .t x .h; x = phi a .t y .h; y = phi a .t z .h;
        z = phi a .t z .h; v = phi one .t w .h; {_AGAIN} call @print v; ret w;""",
    ),
    # A block that leads to itself, and whose phis need boxes on that edge alone; two share one.
    bril(
        "int any",
        f""".t: {_TWICE} x = phi b .t j .h; y = phi b .t j .h; call @print x; call @print y;
        {_AGAIN} ret a;""",
    ),
    # A phi that is trivial once an error edge has gone, where no blocks can be merged.
    bril(
        "int any",
        """.t: one = const 1; .h: x = phi a .t x .h b .k; c = call @less one one; br c .h .e;
        .e: br c .n .z; .n: ok = call @plus.ok one one; br ok .z .k; .k: jmp .h; .z: ret x;""",
    ),
    # An error edge straight into a phi, from a block that is live although that edge is not.
    *(
        bril(
            types,
            """.t: h = const 0.5; x = call @plus a b; ok = call @plus.ok a b; br ok .n .j;
            .n: jmp .j; .j: y = phi h .t x .n; ret y;""",
        )
        for types in ("int int", "any int")
    ),
    # Checks that come first, that no branch reads, that two read, and that are read further on.
    *(
        bril(types, body)
        for types in ("int int", "any int")
        for body in (
            "ok = call @plus.ok a b; no = call @times.ok a b; x = call @plus a b; ret x;",
            "ok = call @plus.ok a b; x = call @plus a b; br ok .j .j; .j: ret x;",
            """ok = call @minus.ok a b; call @print a; jmp .m; .m: br ok .n .e;
            .n: br ok .y .e; .y: ret b; .e: e = call @error; u = call @error; ret e;""",
        )
    ),
    # Both arms to a block with phis; and results that nothing reads, two in a row.
    bril(
        "int any", f".t: {_LESS} br c .j .j; .j: x = phi a .t; y = phi a .t; call @print y; ret a;"
    ),
    bril(
        "int any",
        f""".t: {_LESS} br c .l .j; .l: d = call @equal a a; br d .j .j;
        .j: x = phi b .t a .l; y = phi a .t a .l; call @print y; ret x;""",
    ),
    bril("any any", "x = call @plus a b; y = call @plus a b; e = call @error; k = const 1; ret a;"),
    # A comparison that is both a condition and a value; and a loop with two entries.
    bril("int int", f".t: {_LESS} br c .l .j; .l: call @print c; .j: x = phi c .t a .l; ret x;"),
    bril(
        "int int",
        f""".t: one = const 1; h = const 1.5; {_LESS} br c .x .y; .x: u = phi a .t w .y;
        .y: v = phi u .x h .t; w = call @plus v one; d = call @less w b; br d .x .e; .e: ret w;""",
    ),
    # A value that an edge must box is wanted again: by the other edge, by a third, or further on.
    # Or the edge is a loop's, and the last trip does not take it. No other box can be saved.
    *(
        bril("int int", f".t: k = const 1; h = const 0.5; {_LESS} d = call @less k a; {body}")
        for body in (
            """br c .m .n; .m: br d .x .y; .n: br d .y .x;
            .x: p = phi h .m k .n; ret p; .y: q = phi h .m k .n; ret q;""",
            "br c .j .t.j; .t.j: jmp .j; .j: x = phi k .t h .t.j; call @print x; ret k;",
            "br c .j .m; .m: br d .j .n; .n: jmp .j; .j: x = phi k .t k .m h .n; ret x;",
            "br c .j .m; .m: br d .j .n; .n: ret h; .j: x = phi k .t c .m; ret x;",
            f".l: x = phi h .t k .l; {_SURE} br ok .z .l; .z: ret x;",
            f".l: x = phi h .t k .m; br d .m .z; .m: {_SURE} br ok .z .l; .z: ret x;",
        )
    ),
    # An operation and a check that are not a pair, although they look like one.
    bril(
        "int int",
        """x = call @quotient a b; ok = call @quotient.ok b a; br ok .m .z;
        .m: y = call @modulo b a; no = call @divide.ok b a; br no .y .z;
        .y: call @print y; ret x; .z: ret b;""",
    ),
    *(random_web(Random(seed)) for seed in range(24)),
)


def _call(name: str, dest: str | None, *args: str) -> Instr:
    return Instr("call", dest, None, list(args), funcs=[name])


def _function(entry: Block, *rest: Block) -> Function:
    """The blocks are laid out against the flow."""
    blocks = {block.label: block for block in [entry, *rest[::-1]]}
    return Function("f", {"a": "int", "b": ANY}, ANY, blocks)


def sums(size: int, checked: bool = False, first: str = "a") -> Function:
    """A chain of blocks, each of which adds `a` to the sum before. Checks share one handler."""
    blocks, last = [], first
    for label, successors in shapes.chain(size).items():
        block = Block(label, [], [_call("plus", f"x.{label}", last, "a")])
        block.terminator = jump(*successors) if successors else Instr("ret", args=[f"x.{label}"])
        if checked and successors:
            block.body.append(_call("plus.ok", f"ok.{label}", last, "a"))
            block.terminator = Instr("br", args=[f"ok.{label}"], labels=[*successors, "error"])
        blocks.append(block)
        last = f"x.{label}"
    handler = [Block("error", [], [_call("error", "e")], Instr("ret", args=["e"]))]
    return _function(*blocks, *handler * checked)


def belt(size: int, last: str) -> Function:
    """A loop in which `last` moves on by one phi a trip, so a fact takes `size` trips."""
    names = [f"v{number}" for number in range(size)]
    pairs = zip(names, [*names[1:], last], strict=True)
    phis = [Phi(var, None, {"n0": "a", "n1": source}) for var, source in pairs]
    again = Instr("br", args=["c"], labels=["n1", "n2"])
    return _function(
        Block("n0", [], [_call("less", "c", "a", "a")], jump("n1")),
        Block("n1", phis, [], again),
        Block("n2", terminator=Instr("ret", args=names[:1])),
    )
