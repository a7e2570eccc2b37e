"""The functions and instructions that chapter 13's answers are tried on."""

from itertools import product
from random import Random
from typing import Any

from kit.checks.chapters.llvm.definitions import origins
from kit.checks.exercise import Args
from kit.checks.subjects.function_traps import diamond, loop, main
from kit.checks.subjects.functions import SSA_FUNCTIONS
from kit.ir import OPS, Function, Instr, Label, Type, Var
from kit.ir.ops import INT_MAX, INT_MIN
from kit.support.llvm import llvm_type, register


def is_typed(function: Function) -> bool:
    return not {None, "any"} & {*function.types().values()}


def _constants(type: Type, *values: object) -> str:
    return main(" ".join(f"k{i}: {type} = const {value};" for i, value in enumerate(values)))


EASY_OPERANDS = [main("k: int = const 1; x: int = add a k;"), main("c: bool = lt a b; print c;")]
LITERALS = [
    _constants("bool", "true", "false"),
    _constants("int", 0, INT_MIN, INT_MAX),
    _constants("char", "'a'", "'é'", "'1'"),
    "@main(%n: int) { u: int = undef; v: float = undef; é: int = add %n %n; }",
    *(_constants("float", *xs) for xs in [(1.5, -0.0), (1e300,), (0.1 + 0.2, 5e-324), (0.0, -0.0)]),
]
COPIES = [
    main("x: int = id a; y: int = id x; z: int = id y; print z;"),
    main("k: int = const 4; x: int = id k; u: int = undef; v: int = id u;"),
    main("jmp .u; .v: z: int = id y; print z; ret; .u: x: int = add a a; y: int = id x; jmp .v;"),
]
# A phi has a register whatever it reads, and so has an operation on constants.
_SOURCES = "u: int = undef; k: int = const 1; c: int = id k; s: int = add k k; m: ptr<int> = undef;"
_MERGED = " ".join(f"{x}.{y}: int = phi {x} .l {y} .r;" for x, y in product("ukca", repeat=2))
_COPIED = "v: int = id u.u; w: int = id k.k; n: ptr<int> = id m;"
ODD_OPERANDS = [
    diamond("", "", _MERGED + _COPIED, _SOURCES),
    _constants("char", "'\U0001f600'", "'\u8061'", r"'\n'", r"'\0'", "'%'", "' '", "'A'"),
    _constants("float", 1e16, 1e22, -1e-7, 2.0**53 + 2, 1.7976931348623157e308, -5e-324, 1e-310, 3),
    _constants("float", 1.2345678901234567e30, -1.2345678901234567e-30, 100.0, 1e100, -1e16, 1e-5),
    _constants("int", 1, -1, 10**18, 2**31, 2**53 + 1),
    "@main(%n: int) { é: int = id %n; %: int = id é; t: bool = const true; u: bool = id t; }",
    # Variables that are named like operands.
    "@main(undef: int) { x: int = id undef; true: int = const 0; y: int = id true; }",
]

INTEGERS = "add sub mul not and or eq lt le gt ge"
FLOATS = "fadd fsub fmul fdiv feq flt fle fgt fge"
CASTS = "ceq clt cle cgt cge char2int float2bits bits2float"

# Those that tempt a shortcut: zeros, ones, powers of two, and the ends of each width.
CONSTANTS = {
    "int": [*map(str, (0, 1, -1, 2, -8, 3, 10, 2**31, 2**32, 2**53 + 1, INT_MAX, INT_MIN))],
    "bool": ["true", "false"],
    "float": ["0.0", "-0.0", "1.0", "2.0", "-2.5e+00"]
    + [f"0x{top:0<16}" for top in ("0", "8", "3FF", "BFF", "4008", "7FF", "7FF8", "FFF8001")],
    "char": ["0", "97", "100", "255", "1114111"],
}
# A result and two operands, whose names are like one another or like other words.
_REGISTERS = [("%q.", "%b", "%a"), ("%x", "%x.1", "%x1"), ("%$25$i64", "%true", "%$31$0")]


def on_registers(ops: str) -> list[Args]:
    return [(op, "%r", ["%a", "%b"][: len(OPS[op].takes or ())]) for op in ops.split()]


def odd_operations(ops: str) -> list[Args]:
    """Odd names, one register twice, each constant on each side, and pairs of constants."""
    found: list[Args] = []
    for op in ops.split():
        takes = OPS[op].takes or ()
        constants = CONSTANTS[takes[0]]
        pairs = [("%a", "%a"), *product(["%a"], constants), *product(constants, ["%a"])]
        pairs += [(a, constants[i - back]) for i, a in enumerate(constants) for back in (0, 1, 2)]
        found += [(op, dest, args[: len(takes)]) for dest, *args in _REGISTERS]
        found += [(op, "%x.12", [*args]) for args in dict.fromkeys(p[: len(takes)] for p in pairs)]
    return found


ANY_DIVISION = ("%q", "%a", "%b")
ODD_DIVISIONS = [
    *(*_REGISTERS, ("%_", "%a", "%b"), ("%x.1.2", "%x.1", "%x")),
    *(("%q.1", *pair) for pair in product(["%a", "-7", *CONSTANTS["int"]], repeat=2)),
    *(("%q", "%a", str(divisor)) for divisor in (4, -3, -(2**31), 2**32 + 1, 2**40, 2**62)),
]

# A type and an operand for each variable. Some differ from the variable's own register.
_KNOWN = {
    **{"n": ("int", "%n"), "m": ("int", "%source"), "copy": ("int", "%n"), "k": ("int", "3")},
    **{"b": ("bool", "%b"), "f": ("float", "%f"), "c": ("char", "%c"), "nul": ("char", "0")},
    **{"yes": ("bool", "true"), "half": ("float", "0x3FE0000000000000"), "z": ("char", "122")},
    **{"no": ("bool", "false"), "zero": ("float", "0.0"), "é": ("int", "%$e9$")},
}


def _known(word: str) -> tuple[Var, Type, str]:
    """A variable, its type and its operand. `*b` points to a bool, and a number is a constant."""
    if word[0] == "*":
        var, type, _ = _known(word[1:])
        return f"p{var}", f"ptr<{type}>", register(f"base.{var}")
    return (word, *_KNOWN[word]) if word in _KNOWN else (f"k{word}".replace("-", "_"), "int", word)


def effects(texts: str) -> list[Args]:
    """Instructions such as "x = int load *n; print 7"."""
    return [_effect(*text.split()) for text in texts.split(";") if text.strip()]


def _effect(*words: str) -> Args:
    dest, type = (words[0], words[2]) if "=" in words else (None, None)
    op, *rest = words[3:] if dest else words
    known = [_known(word) for word in rest if word[0] != "@"]
    funcs = [word[1:] for word in rest if word[0] == "@"]
    instr = Instr(op, dest, type, [var for var, _, _ in known], funcs=funcs)
    known += [(dest, type, register(dest))] if dest and type else []
    return instr, {var: text for var, _, text in known}, {var: kind for var, kind, _ in known}


def _for_each(words: str, texts: str) -> list[Args]:
    """The instructions with each word in place of `{0}`, and its type in place of `{1}`."""
    return effects(";".join(texts.format(word, _known(word)[1]) for word in words.split()))


_PASSED = "print {0}; call @f {0}; x.1 = {1} call @g {0} n"
_STORED = """x = ptr<{1}> alloc k; x = ptr<{1}> alloc n; free *{0}; x = {1} load *{0};
    store *{0} {0}; x = ptr<{1}> ptradd *{0} k; x = ptr<{1}> ptradd *{0} m"""
CALLS = _for_each("m b f c *n **n", _PASSED) + effects(
    """print m b; print n n k; print; call @f; x = int call @abs m k; x = float call @g f b *n;
    é = bool call @é c; x = char int2char n; y = char int2char k"""
)
MEMORY = _for_each("k m b f c *n", _STORED)
ODD_EFFECTS = [
    *_for_each("yes no half zero z nul 0 -1 é", _PASSED + "; store *{0} {0}"),
    *_for_each("*b *f *c **f", f"{_PASSED}; {_STORED}"),
    *_for_each(
        f"0 1 -1 9 {0xD800} {0xDFFF} {0x10FFFF} {0x110000} {2**32 + 97} {2**61} {INT_MIN}",
        "x = char int2char {0}; x = ptr<int> ptradd *n {0}; x = ptr<int> alloc {0}",
    ),
    *_for_each(
        "alloc free int2char print print_int end_line rt.alloc main bril.f f.1",
        "call @{0} n; x = int call @{0} k",
    ),
    *effects(
        f"""print nul 0; call @f 0 nul; print n copy b n; call @f n n; call @f n copy; print *n *n;
        call @f 1 yes half z n copy **n c; x = char call @f; x = float call @f; x = bool call @f;
        é = int load *n; %x = ptr<int> ptradd *n n; é = ptr<int> alloc n; x. = char int2char m;
        print {"k 1 " * 130} b; call @f {"k 1 " * 20} b"""
    ),
]

_ARITHMETIC = f"{INTEGERS} div fadd fsub fmul fdiv"
_LOWERED = set(f"const id undef nop print phi jmp br ret {_ARITHMETIC}".split())
# Labels for the pieces of a body. None is a register's name, or a block's.
_PIECES = ("z${}", "n{}-ok", "${}.next", "a{}-fail", ".$.{}", "br-{}", "unreachable-{}", "ret-{}")


def some_splits(rng: Random, function: Function) -> Args:
    """How many more pieces some of the blocks are cut into."""
    return ({label: rng.randint(1, 4) for label in function.blocks if rng.random() < 0.4},)


def to_control(function: Function, splits: dict[Label, int]) -> Args:
    """The function, its operands, and its bodies' lines."""
    if not is_typed(function) or not {each.op for each in function.statements()} <= _LOWERED:
        return function, {}, {}
    operands = {var: _operand(origin) for var, origin in origins(function).items()}
    types, bodies = function.types(), {}
    for number, (label, block) in enumerate(function.blocks.items()):
        parts = [_lines(instr, operands, types) for instr in block.body]
        for cut in range(splits.get(label, 0)):
            name = _PIECES[(number + cut) % len(_PIECES)].format(f"{number}.{cut}")
            piece = [f"br label %{name}", f"{name}:"]
            if cut == 2:  # a body may have phis of its own
                piece += [f"br label %{name}-j", f"{name}-j:", f"%{name}-v = phi i1 [0, %{name}]"]
            parts.insert(len(parts) - cut % 2, piece)
        bodies[label] = [line for part in parts for line in part]
    return function, operands, bodies


def _operand(origin: Var | Instr) -> str:
    match origin:
        case str(var):
            return register(var)
        case Instr(value=float(value)):
            return f"{value:.17e}"
        case Instr(value=str(value)):
            return str(ord(value))
    return "undef" if origin.value is None else str(origin.value).lower()


def _lines(instr: Instr, operands: dict[Var, str], types: dict[Var, Any]) -> list[str]:
    """Enough of a lowering for the opcodes in `_LOWERED`."""
    dest, args = register(instr.dest or ""), ", ".join(operands[var] for var in instr.args)
    match instr.op:
        case "const" | "id" | "undef" | "nop":
            return []
        case "print":
            calls = [f"print_{types[v]}({llvm_type(types[v])} {operands[v]})" for v in instr.args]
            return [f"call void @rt.{call}" for call in [*calls, "end_line()"]]
        case "div":
            return [
                f"{dest}-zero = icmp eq i64 {operands[instr.args[1]]}, 0",
                f"br i1 {dest}-zero, label {dest}-fail, label {dest}-ok",
                f"{dest[1:]}-fail:",
                "call void @rt.division_by_zero()",
                "unreachable",
                f"{dest[1:]}-ok:",
                f"{dest} = sdiv i64 {args}",
            ]
        case "not":
            return [f"{dest} = icmp eq i1 {args}, false"]
        case "eq" | "lt" | "le" | "gt" | "ge":
            return [f"{dest} = icmp {'s' * (instr.op != 'eq')}{instr.op} i64 {args}"]
    return [f"{dest} = {instr.op} {llvm_type(instr.type)} {args}"]


def unsplit(*sources: str) -> list[Args]:
    return [(source, {}) for source in sources]


def random_unsplit(rng: Random) -> Args:
    return SSA_FUNCTIONS.make(rng, "irreducible", "undefined"), {}


NO_PHIS = unsplit(main("print a;"), main("br p .yes .no; .yes: print p; jmp .no; .no: ret;"))
_SWAP = "x: int = phi a .top y .loop; y: int = phi b .top x .loop;"
PHIS = unsplit(
    loop(_SWAP, "print x y;", ""),
    diamond("t: bool = const true;", "", "x: bool = phi t .l p .r; print x;"),
    """@main(p: bool, x: float, y: float): float { .entry: br p .a .b; .a: jmp .b;
       .b: z: float = phi x .entry y .a; ret z; }""",
)
PLAIN = PHIS + unsplit(
    "@main(p: bool): bool { q: bool = not p; ret q; }",
    "@main: int { four: int = const 4; jmp .b; .b: ret four; }",
    # An edge leads to its end, but no run does.
    "@main(n: int): int { t: bool = const true; br t .yes .no; .yes: ret n; .no: }",
    # Names that LLVM does not allow.
    """@main(p: bool, n: int, m: int) { .é: br p .a% .b%; .a%: jmp .b%;
       .b%: %x: int = phi n .é m .a%; print %x; }""",
)
SPLIT = unsplit(
    main(".top: y: int = div a b; .j: x: int = phi y .top; print x;"),
    main(".top: y: int = div a b; z: int = div y b; .j: x: int = phi z .top; print x;"),
    loop("x: int = phi a .top y .loop;", "y: int = div x three; print y;", ""),
)
DOUBLED = unsplit(
    main(".top: br p .j .j; .j: x: int = phi a .top; print x;"),
    main(""".top: br p .l .j; .l: s: int = add a b; br p .j .j;
        .j: x: int = phi a .top s .l; y: int = phi b .top a .l; print x y;"""),
)
# Each type as an `undef` and as a constant, in a phi and a `ret`; and a `ret` that has no value.
_TYPED = """@main(p: bool, n: int): {0} {{ .top: u: {0} = undef; k: {0} = {1}; t: bool = const true;
    c: bool = undef; br t .j .odd; .odd: br c .j .on; .on: br p .bare .undef; .bare: print n; ret;
    .undef: ret u; .j: x: {0} = phi k .top u .odd; y: {0} = id x; {2} ret y; }}"""
_CONSTANTS = {"bool": "false", "float": "-0.0", "char": "'c'", "int": "0"}
_FAILS = "o: int = const 0; z: int = div n o;"  # since no run may return an `undef`
_MEET = "x: int = phi a .l b .r; print x;"
ODD_CONTROL = [
    *(
        (main(f".l: t: bool = const {value}; br t {arms}; .r: jmp .j; .j: {_MEET}"), {})
        for value, arms in product(["true", "false"], [".r .j", ".j .r"])
    ),
    (diamond("", "", "x: int = phi b .r a .l; print x;"), {"l": 1, "r": 3, "j": 2}),
    *((source, {"top": 2, "l": 3}) for source, _ in DOUBLED),
    *((SPLIT[0][0], {"top": pieces, "j": 1}) for pieces in (*range(1, 10), 259)),
    *((_TYPED.format(t, f"const {k}", ""), {"bare": 1}) for t, k in _CONSTANTS.items()),
    *((_TYPED.format(t, "undef", _FAILS), {"odd": 1}) for t in ("ptr<int>", "ptr<ptr<bool>>")),
    ("@main(é: int, %p: bool): int { br %p .é .%; .é: ret é; .%: jmp .é; }", {"é": 1}),
    (loop(_SWAP, "print x;", "print y;"), {"top": 1, "loop": 2, "done": 1}),
]
