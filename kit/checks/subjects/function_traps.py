"""Short ways to write a function, and the awkward ones that every exercise on functions gets."""

from kit.ir import OPS

_PARAMS = ("a: int", "b: int", "p: bool", "q: bool", "f: float")


def main(body: str) -> str:
    """A function with this body, and with those of `a b p q f` that it mentions as parameters."""
    words = body.replace(";", " ").split()
    return f"@main({', '.join(each for each in _PARAMS if each[0] in words)}) {{ {body} }}"


def diamond(left: str, right: str, join: str, top: str = "") -> str:
    """The blocks `.top`, `.l`, `.r` and `.j`."""
    return main(f".top: {top} br p .l .r; .l: {left} jmp .j; .r: {right} jmp .j; .j: {join}")


def loop(phis: str, body: str, after: str, before: str = "") -> str:
    """Three trips round the one block `.loop`, in SSA. It counts with `i`, `j` and `more`."""
    return main(f"""
        .top: one: int = const 1; three: int = const 3; {before}
        .loop: i: int = phi three .top j .loop; {phis} {body}
          j: int = sub i one; more: bool = ge j one; br more .loop .done;
        .done: {after}""")


def _four_ways(*arms: str, join: str) -> str:
    return main(f"""
        br p .u .v; .u: br q .w .x; .v: br q .y .z;
        .w: {arms[0]} jmp .j; .x: {arms[1]} jmp .j; .y: {arms[2]} jmp .j; .z: {arms[3]}
        .j: {join}""")


def _choice(type: str, first: str, second: str) -> str:
    return diamond(f"x: {type} = const {first};", f"x: {type} = const {second};", "print x;")


def every_opcode(start: str, shown: bool = True) -> str:
    """Each opcode that computes, on operands made from the int, bool and float that `start` names.
    Those that may fail come last."""
    i, t, g = start.split()
    operands = {"int": "k i", "bool": "t u", "float": "g h", "char": "c d"}
    code = f"""one: int = const 1; yes: bool = const true; half: float = const 0.5;
        k: int = const 98; d: char = const 'z'; i: int = id {i}; t: bool = id {t};
        g: float = id {g}; u: bool = not t; h: float = fsub g half; c: char = id d; nop;"""
    for may_fail in False, True:
        ops = {name: op for name, op in OPS.items() if op.apply and op.may_fail == may_fail}
        for name, op in ops.items():
            assert op.takes
            args = " ".join(operands[op.takes[0]].split()[: len(op.takes)])
            code += f" v.{name}: {op.gives} = {name} {args};"
        code += f" print {' '.join(f'v.{name}' for name in ops)};" * shown
    return main(code)


_ONE, _TWO = "x: int = const 1;", "x: int = const 2;"
_ALL = "x: int = const 1; y: bool = const true; z: float = const 1; c: char = const '1';"
_COUNT = "one: int = const 1; i: int = const 3;"
_AGAIN = "i: int = sub i one; more: bool = ge i one;"

_VERSIONS = [f"a{mark}{n}" for mark in (".", "_", "") for n in range(3)]

# These have no phis. A subject in SSA converts them.
ANY_FORM = (
    "@main { }",
    "@main(unused: int, idle: int) { }",
    "@main(unused: int, idle: float) { nop; nop; }",
    "@twice(a: int): int { x: int = add a a; ret x; }",
    "@choose(p: bool, f: float): float { br p .l .r; .l: ret f; .r: g: float = fmul f f; ret g; }",
    "@late(a: int): int { x: int = id a; jmp .m; .m: y: int = add x x; jmp .e; .e: ret y; }",
    "@met(a: int, p: bool): int { br p .l .e; .l: a: int = add a a; .e: jmp .z; .z: ret a; }",
    # Width, with the one that matters last.
    main("x: int = add a a; y: int = mul b b; z: int = id y; print a a b x z;"),
    main("x: int = add a a; y: int = id x; z: int = call @last a b b y; call @note z;"),
    main("call @note a; call @note a; x: int = call @show a; y: int = call @show a;"),
    _four_ways(_ONE, _ONE, _ONE, _TWO, join="print x;"),
    _four_ways(_TWO, _ONE, _ONE, _ONE, join="print x;"),
    _four_ways(_ONE, _TWO, _ONE, _ONE, join="print x;"),
    _four_ways("", "", "", "a: int = add a b;", join="print a;"),
    # Both arms of a branch go to one block, where values meet.
    main("br p .l .j; .l: a: int = add a b; br q .j .j; .j: print a;"),
    main("br p .l .r; .l: br q .e .e; .e: jmp .j; .r: a: int = id b; .j: print a;"),
    main(f"br p .l .j; .l: {_ONE} a: int = id x; t: bool = const true; br t .j .j; .j: print a;"),
    main(f"{_COUNT} .h: print i; {_AGAIN} br more .t .done; .t: br p .h .h; .done:"),
    # Several types, and values that Python takes for one another.
    main(f"{_ALL} print x y z c;"),
    main(f"br p .set .j; .set: {_ALL} .j: br p .use .end; .use: print x y z c; .end:"),
    _choice("float", "0.0", "-0.0"),
    _choice("int", "-1", "-2"),
    _choice("int", "0", "2305843009213693951"),
    _choice("bool", "false", "false"),
    _choice("char", "'0'", "'0'"),
    main("""o: float = const 0; x: float = fdiv o o; t: bool = feq x x; y: float = fmul f o;
        print x t y;"""),
    main("c: char = int2char a; k: int = char2int c; d: char = int2char b; print k;"),
    main("o: int = const 0; print a; x: int = div a o; y: int = div o o; print b;"),
    # One statement that reads a variable twice and assigns it; parameters assigned again.
    main("a: int = add a a; a: int = id a; a: int = mul a a; p: bool = not p; print a p;"),
    main(f"""{_COUNT} g: float = const 2; .h: t: int = id a; a: int = id b; b: int = id t;
        u: float = id f; f: float = id g; g: float = id u; {_AGAIN} br more .h .e;
        .e: print a b f g;"""),
    # The condition of a loop's branch is also a value that goes round it.
    main(f"{_COUNT} .h: old: bool = id p; {_AGAIN} p: bool = id more; br p .h .e; .e: print old;"),
    # A loop with two entries, code that nothing reaches, and a loop that nothing leaves.
    main(f"{_COUNT} br p .x .y; .x: a: int = add a i; .y: {_AGAIN} br more .x .e; .e: print a;"),
    main("jmp .j; .x: a: int = const 1; br p .y .j; .y: b: int = id a; jmp .x; .j: print a b;"),
    main("o: bool = lt a a; br o .spin .e; .spin: a: int = add a a; jmp .spin; .e: print a;"),
    main("o: bool = lt a a; br o .x .e; .x: jmp .y; .y: jmp .x; .e: print a;"),
    # Equal statements, in one block and in the next; a parameter that is assigned before any use.
    main(".top: print a; print a; .entry: print a; .y: print a;"),
    main("a: int = add b b; br p .x .y; .x: b: int = id b; .y: print b;"),
    # Equal instructions with something between them, and equal branches in two blocks.
    main("x: int = add a b; print a; y: int = id x; print a; print y; print a;"),
    main("br p .l .r; .l: br q .x .y; .r: a: int = id b; br q .x .y; .x: print a; .y: print b;"),
    # Edges whose two labels spell the same when they are joined, where values meet.
    *(
        main(f"""br p .u .u{x}v; .u: a: int = id b; br q .v{x}w .w; .u{x}v: br q .w .v{x}w;
            .w: print a; ret; .v{x}w: print a a;""")
        for x in "._"
    ),
    # Memory, with pointers that meet.
    main("""two: int = const 2; m: ptr<int> = alloc two; store m a; one: int = const 1;
        k: ptr<int> = ptradd m one; store k b; br p .l .j; .l: k: ptr<int> = id m;
        .j: x: int = load k; store k two; y: int = load k; print x y; free m;"""),
    # An `undef` that is there from the start, and is copied.
    main("""x: int = undef; y: int = id x; br p .l .j; .l: x: int = id a; y: int = id b;
        .j: br p .use .end; .use: print x y; .end: x: int = undef;"""),
    # A variable of several types, one of type `any`, and some of no stated type.
    main("br p .l .j; .l: a: bool = const true; .j: print a;"),
    main(f"""br p .l .j; .l: {_ONE} br q .m .j; .m: x: float = const 2;
        .j: br p .use .end; .use: print x; .end:"""),
    main(f"{_ONE} y: any = id x; z: any = id y; w: any = id a; print z w;"),
    main("x = add a a; br p .l .j; .l: x = id b; .j: y = id x; print y;"),
    main("""again: bool = const false; .h: br again .use .set; .use: print x; ret;
        .set: x: int = const 1; x: float = const 2; again: bool = const true; jmp .h;"""),
    # Every opcode, on values that vary and on constants.
    every_opcode("a p f"),
    every_opcode("one yes half"),
    # Parameters that nothing reads, with the names that a new version might take.
    f"""@main(a: int, p: bool, {", ".join(f"{name}: int" for name in _VERSIONS)}) {{
        a: int = add a a; br p .l .j; .l: a: int = mul a a; .j: print a; }}""",
)

# No run gets past the division, so the entry itself may read what has no definition.
UNDEFINED_IN_ENTRY = main("o: int = const 0; z: int = div o o; print x; x: int = const 1;")

_SWAP = "x: int = phi a .top y .loop; y: int = phi b .top x .loop;"

# What optimised SSA has, and fresh SSA never does.
WITH_PHIS = (
    main(""".top: jmp .x; .x: u: int = phi a .top; v: int = phi b .top;
        .y: w: int = phi u .x; print w v;"""),
    main(".top: br p .j .j; .j: x: int = phi a .top; y: bool = phi q .top; print x y;"),
    main(".top: br p .l .j; .l: br q .j .j; .j: x: int = phi a .top b .l; print x;"),
    main(""".top: br p .l .r; .l: jmp .j; .r: .j: x: int = phi a .l b .r; y: int = phi b .r a .l;
        z: int = phi b .l a .r; print x y z;"""),
    diamond("", "", "x: int = phi a .l a .r; y: bool = phi q .l q .r; br y .e .e; .e: print x;"),
    main(""".top: br p .l .r; .l: x: int = add a b; jmp .j; .r: y: int = id a;
        .j: z: int = phi x .l y .r; w: int = phi x .l a .r; print z w a;"""),
    main(""".top: br p .l .r; .l: u: float = undef; jmp .j; .r: v: bool = undef;
        .j: x: float = phi u .l f .r; y: bool = phi q .l v .r; br p .s .t;
        .s: print y; ret; .t: print x;"""),
    _four_ways("", "", "", "", join="x: int = phi a .w a .x a .y b .z; print x;"),
    loop(_SWAP, "print x;", "print x y;"),
    loop(f"{_SWAP} z: int = phi one .top x .loop;", "", "print z i;"),
    loop(f"{_SWAP} u: bool = phi p .top v .loop; v: bool = phi q .top u .loop;", "print x u;", ""),
    loop("x: int = phi a .top x .loop; y: int = phi a .top x .loop;", "z: int = id y;", "print z;"),
    main(""".top: t: bool = const true; o: bool = const false;
        .h: c: bool = phi t .top o .h; x: int = phi a .top b .h; br c .h .e; .e: print x c;"""),
    # A phi with itself, or one other variable, on several edges; and unread phis.
    main(""".top: t: bool = const true; o: bool = const false;
        .h: c: bool = phi t .top o .l o .r; x: int = phi a .top x .l x .r; br c .m .e;
        .m: br p .l .r; .l: jmp .h; .r: jmp .h; .e: print x;"""),
    diamond("", "", "x: int = phi a .l b .r; y: int = phi b .l a .r; jmp .e; .e: print a;"),
    # Phis whose type is not that of their inputs, or is not stated.
    main(""".top: br p .l .j; .l: print p; .j: x: any = phi a .top a .l; y = phi f .top f .l;
        z: any = phi a .top f .l; .k: w: int = phi x .j; print w y z;"""),
    # A phi that is its own first input, three that take turns, and twins.
    loop("x: int = phi x .loop a .top; y: int = phi j .loop a .top;", "print x y;", ""),
    loop(
        "x: int = phi a .top y .loop; y: int = phi b .top z .loop; z: int = phi one .top x .loop;",
        "print x y z;",
        "",
    ),
    main(""".top: br p .l .j; .l: print p; .j: x: int = phi a .top b .l; y: int = phi a .l b .top;
        z: int = phi a .top b .l; print x y z;"""),
    # Phis of nothing but `undef`s, of two zeros, and one that only `ret` reads.
    main(""".top: br p .l .r; .l: u: int = undef; .m: w: int = phi u .l; jmp .j; .r: v: int = undef;
        .j: x: int = phi w .m v .r; br q .n .k; .n: .k: y: int = phi x .j a .n; print a;"""),
    main(""".top: u: float = const 0.0; v: float = const -0.0; br p .l .j;
        .l: .j: x: float = phi u .top v .l; print x;"""),
    "@f(a: int): int { .top: jmp .m; .m: x: int = phi a .top; ret x; }",
    # Two branches to one block, whose phi wants another variable from each.
    main(""".top: br p .j .m; .m: br q .j .n; .n: print a;
        .j: x: int = phi a .top b .m a .n; print x;"""),
)
