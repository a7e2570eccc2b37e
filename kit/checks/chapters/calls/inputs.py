"""What chapter 16's answers are tried on. `subjects/program_sketches.py` has the short form."""

from itertools import permutations, product
from random import Random

from kit.checks import behaviour
from kit.checks.chapters.calls.definitions import components_of
from kit.checks.exercise import Args
from kit.checks.subjects.graphs import Flow
from kit.checks.subjects.program_sketches import PIECES, expand
from kit.checks.subjects.program_traps import call_chain
from kit.checks.subjects.programs import SsaPrograms
from kit.ir import Program, parse
from kit.support.calls import call_graph

PUZZLE = """
@main(n: int) { a: int = call @mean n n;  b: bool = call @even n;  c: int = call @sum n;
                print a b c; }
@double(x: int): int { y: int = add x x;  ret y; }
@larger(x: int, y: int): int {
  less: bool = lt x y;  br less .second .first;
.first: ret x;
.second: z: int = call @double y;  ret z;
}
@mean(x: int, y: int): int { s: int = call @larger x y;  m: int = div s y;  ret m; }
@even(x: int): bool {
  zero: int = const 0;  done: bool = le x zero;  br done .yes .no;
.yes: ret done;
.no: r: bool = call @odd x;  ret r;
}
@odd(x: int): bool { two: int = const 2;  y: int = sub x two;  r: bool = call @even y;  ret r; }
@first(p: ptr<int>): int { x: int = load p;  ret x; }
@sum(x: int): int { y: int = call @double x;  z: int = call @double y;  ret z; }
"""

NO_CYCLES = ["a", "abc", "abd acd", "ab c", "ab cb", "abc ac", "ac abc", "ab ac cb", "ab cd"]
CYCLES = ["aa", "aba", "abca", "abcb cd", "abcdb", "aba bc cdc", "abca bd ded ae", "aba ca"]
CYCLES += ["aa bb", "aa bcb", "aba cdc", "abca ded", "aba c"]
TANGLES = ["abcda db ce efe", "abcb bdb", "abca acdc", "ab ac cb bdb", "abcdea cfb", "abca cded eb"]

# Names that an answer might give to a node of its own.
_WORDS = ("root", "start", "entry", "super", "virtual", "top", "all")
_ROOTS = [form.format(word) for word in _WORDS for form in ("{}", "_{}", "__{}", "__{}__")]
LIKELY_NAMES = Flow({name: [] for name in [*_ROOTS, *map(str.upper, _ROOTS)]}, "root")


def random_calls(rng: Random) -> Flow:
    """A few rings, or none, and then a few edges anywhere."""
    names = rng.sample("abcdefg", rng.randint(3, 7))
    pairs = list(zip(names, rng.sample(names, len(names)), strict=True)) * rng.randint(0, 1)
    pairs += rng.sample(list(product(names, names)), rng.randint(0, len(names) + 3))
    return Flow({a: [*dict.fromkeys(b for x, b in pairs if x == a)] for a in names}, names[0])


class Analysed(SsaPrograms):
    """A program that is only looked at, so it need not finish, and may use any opcode anywhere."""

    pieces = PIECES | {
        "nop": "nop;",
        "floats": "f%: float = const 0.0; g%: float = fdiv f% f%; b%: int = float2bits g%;",
        "chars": "k%: char = const 'k'; i%: int = char2int k%;",
        "ptradd": "q%: ptr<int> = ptradd p x;",
        "halve": "two%: int = const 2; x: int = div x two%;",
        "int2char": "k%: char = int2char x;",
        "newline": "print;",
        "load": "v%: int = load p;",
        "store": "store p x;",
        "alloc": "q%: ptr<int> = alloc x;",
        "free": "free p;",
    }

    def unfit(self, specimen: Program) -> str | None:
        return behaviour.malformed(specimen, ssa=True)


def library(*bodies: str) -> str:
    """The functions `@f`, `@g` and so on, with these words in them."""
    named = zip("fghijklmnopqrstu", bodies, strict=False)
    return "; ".join(f"{name}(xcp) {body}" for name, body in named)


def _libraries(bodies: list[str]) -> list[str]:
    many = len(bodies) // 12 + 1
    return [library(*bodies[first::many]) for first in range(many)]


_HARMLESS = ["mul", "floats", "chars", "ptradd", "y=undef", "nop", "?inc", "/b//a", "/aa/"]
_RISKY = ["div", "halve", "int2char", "/a/a", "*inc", "/ab/bc/ac/"]
_EFFECTS = ["print", "newline", "load", "store", "alloc", "free"]
_THREE_BLOCKS = product(["a", "aa", "ab", "ba"], *[["", "a", "b", "aa", "ab", "bb"]] * 2)
_LEVELS = ["mul", "div", "print"]

LEAVES = [
    *(library(body) for body in ("floats", "?inc", "div", "*inc", "load")),
    *_libraries([*_HARMLESS, *_RISKY, *_EFFECTS]),
    *_libraries([guard + word for guard in "?!*" for word in [*_RISKY, *_EFFECTS]]),
    *_libraries([f"{a} {b}" for a, b in permutations([*_RISKY[1:5], "?ret", "print", "free"], 2)]),
    *_libraries(["/" + "/".join(ends) for ends in _THREE_BLOCKS]),
]
_WAYS = ["@{} @{}", "y=@{} x=@{}", "@{} ?@{}", "!@{}+@{}", "@{} *@{}"]
_WAYS += ["div @{} @{}", "@{} @{} free"]
_PARTS = ["f() print", "g() div", "h() @f @g", "i() @h"]
CALLERS = [
    *(library("@g", "@h", body) for body in ("?inc", "div", "*inc", "print", "load")),
    library("@g @h", "@i", "@i @i", ""),
    # `@f`, `@g` and `@h` have one verdict each, and the rest call them.
    *(library(*_LEVELS, *(way.format(*two) for two in product("fgh", "fgh"))) for way in _WAYS),
    library(*_LEVELS, *map(" ".join, permutations(["@f", "@g", "@h"]))),
    *map("; ".join, permutations(_PARTS)),
]
_RING = ["@g", "@h", "@i", "@j", "@f"]
RECURSIVE = [
    *(library(body) for body in ("@f", "@f print", "x=@f", "!@f")),
    *(library("@g", body, "") for body in ("@g", "@f", "@f @h", "@h @g")),
    *("main() @main", "main() print; f() @main", "main() @f; f() @main", "f() @f @g; g() newline"),
    library("@g", "@f @h store", "@i", "@h"),
    # Each member of a ring in turn is the one that makes a difference.
    *(
        library(*(f"{call} {word * (call == one)}" for call in _RING), "alloc", "@g")
        for word, one in product(["load", "@k"], _RING)
    ),
]


def random_library(rng: Random, recursive: bool = True) -> str:
    names, functions = [rng.choice(["main", "e"]), *"fghijk"], []
    for index, name in enumerate(names):
        others = names if recursive and rng.random() < 0.3 else names[index + 1 :]
        callees = rng.choices(others, k=rng.randint(0, 3)) if others else []
        words = [f"{rng.choice(['', 'x=', 'y='])}@{callee}" for callee in callees]
        blocks = "/" + "/".join("".join(rng.choices("abc", k=rng.randrange(3))) for _ in range(4))
        words.append(rng.choice([*_HARMLESS * 3, *_RISKY, *_EFFECTS, *[blocks] * 6]))
        words = [rng.choice(["", "", "", "?"]) + word for word in rng.sample(words, len(words))]
        functions.append(f"{name}(xcp) {' '.join(words)}")
    return "; ".join(rng.sample(functions, len(functions)))


def with_components(program: Program) -> Args:
    """Any right order may be given, so this one has nothing to do with the program's."""
    graph = call_graph(program)
    names = Random(str(graph)).sample(list(graph), len(graph))
    return program, components_of({name: graph[name] for name in names})


def long_chain(size: int) -> Args:
    return call_chain(size), [[f"f{n}"] for n in range(size, 0, -1)] + [["main"]]


def long_function(size: int) -> Args:
    return parse("@main {" + "".join(f"jmp .b{n}; .b{n}: " for n in range(size)) + "}"), [["main"]]


def recursion(
    call: str, then: str = "ret r;", end: str = "ret a;", name: str = "main", type: str = "int"
) -> str:
    """A function that prints its arguments and, until `n` runs out, runs `call` and `then`."""
    return f"""@{name}(n: int, a: int, b: int){f": {type}" if type else ""} {{
        print n a b; one: int = const 1; m: int = sub n one; go: bool = ge m one; br go .on .end;
        .on: {f"r: {type} = " if type else ""}call @{name} {call}; {then} .end: {end} }}"""


SIMPLE_TAIL = [recursion("m a b"), recursion("m a b", "ret;", "ret;", type="")]
SWAP, THROUGH_A_PHI = recursion("m b a"), recursion("m a b", "a: int = id r;")
_TWICE = "c: bool = lt a b; br c .x .y; .x: s: int = call @main m b r; ret s; .y:"
ARGUMENTS = [
    *SIMPLE_TAIL[1:],
    *map(recursion, ["m b a", "m n a", "m m m", "m one b"]),
    recursion("m b a", name="flip"),
    recursion("m b a", f"{_TWICE} t: int = call @main m r a; ret t;"),
    *(recursion("m b a", f"call @main m {args}; ret;", "", type="") for args in ("a a", "b a")),
]
_MORE = ["r: int = add r one;", "r: int = id b;", "print r;", "r: int = call @show r;"]
LOOKALIKES = [
    *(recursion("m b a", f"{more} ret r;") for more in _MORE),
    *(recursion("m b a", then) for then in ("ret b;", "call @main m a b; ret b;")),
    recursion("m a b", end="s: int = call @show a; ret s;"),
    recursion("m a b", "print n; ret;", "", type=""),
    recursion("m a b", "call @note n; ret;", "call @note a;", name="no", type=""),
]
_ONWARD = [
    "a: int = id r;",
    "b: int = id r;",
    "s: int = id r; t: int = id s; u: int = id a; ret t;",
    "a: int = id r; jmp .x; .x: jmp .y; .y:",
    "c: bool = lt a b; br c .x .end; .x: ret r;",
    "br go .end .x; .x: ret r;",
    # The result has several names at once, and an older one is returned; or a phi passes it over.
    "s: int = id r; t: int = id r; .x: u: int = phi t .on; ret s;",
    "s: int = id r; .x: t: int = phi a .on; u: int = id s; ret r;",
    *(f".x: s: int = phi r .on; t: int = phi a .on; ret {var};" for var in "st"),
]
INDIRECT = [
    *(recursion("m b a", then) for then in _ONWARD),
    *(recursion("m b a", _ONWARD[0], f"{end} ret a;") for end in ("print a;", "a: int = id a;")),
    *(recursion("m b a", "a: int = id b;", end, type="") for end in ("b: int = id a;", "print a;")),
]
_START = "one: int = const 1; m: int = sub n one; go: bool = ge m one;"
_CELL = "p: ptr<int> = alloc one; store p n;"
# The jumps after these calls go round for ever, or no value is returned.
NEVER_RUN = [
    f"@main(n: int): int {{ no: bool = lt n n; br no .on .end; .end: ret n; .on: {code} }}"
    for code in [
        "r: int = call @main n; .w: jmp .x; .x: r: int = id r; jmp .y; .y: jmp .x;",
        "r: int = call @main n; .x: jmp .x;",
        "call @main n; .x: jmp .y; .y: jmp .x;",
        "call @main n; ret;",
        "r: int = call @main n; ret;",
    ]
]
ODD_RECURSIONS = [
    # What is left to do has no result that is used, but can be noticed.
    *(
        recursion("m a b", f"{after} ret r;").replace(".on:", f".on: {before}")
        for before, after in [
            ("z: int = sub a a;", "q: int = div one z;"),
            (_CELL, "free p;"),
            (f"{_CELL} free p;", "store p n;"),
            (f"{_CELL} free p;", "x: int = load p;"),
            ("", "p: ptr<int> = alloc one;"),
            ("k: int = const -1;", "c: char = int2char k;"),
        ]
    ),
    # The result goes the long way round, and is copied in every block.
    recursion("m b a", "".join(f"r: int = id r; jmp .b{i}; .b{i}: " for i in range(20)) + "ret r;"),
    # The call's own block starts with a phi, and has a copy.
    recursion("m b a").replace(".on:", ".on: br go .x .y; .x: a: int = id n; .y: b: int = id b;"),
    *NEVER_RUN,
    # The call is in the entry, so only a failure can end the run.
    *(
        f"""@main(n: int): int {{ print n; two: int = const 2; d: int = div two n;
        m: int = div n two; r: int = call @main m; {then} ret r; }}"""
        for then in ("", ".x: r: int = id r;")
    ),
    # Either of two phis takes the call's result, or both do, and either is returned.
    *(
        f"""@main(n: int, a: int, b: int): int {{ .e: {_START} br go .on .out;
        .on: r: int = call @main m b a; jmp .out;
        .out: x: int = phi a .e {x} .on; y: int = phi b .e {y} .on; ret {returned}; }}"""
        for x, y in ("rn", "nr", "rr")
        for returned in "xy"
    ),
    # Parameters of other types, one of which a branch reads, and one that nothing reads.
    f"""@main(n: int, p: bool, x: float, c: char, idle: int): float {{ {_START} print x c;
        br p .on .end; .on: y: float = fadd x x; r: float = call @main m go y c n; ret r;
        .end: ret x; }}""",
    # A loop of its own, which starts again on each call.
    f"""@main(n: int, a: int) {{ i: int = id n; .top: {_START} print i a; i: int = sub i one;
        more: bool = gt i one; br more .top .next; .next: br go .on .end;
        .on: call @main m i; .end: }}""",
    # A tail call that never runs, in a function with no parameters.
    "@main { no: bool = const false; print no; br no .on .end; .on: call @main; .end: }",
]


def random_recursion(rng: Random, steps: int = 1) -> str:
    """`n` picks one of three calls. Each takes a few steps, and returns or joins the others."""
    typed = rng.random() < 0.75
    code, inputs = [], {"mid": ["", ""], "out": ["z .top", "b .top"]}

    def leave(label: str, held: list[str], joins: list[str]) -> str:
        if not (join := rng.choice(["", *joins])):
            return f"ret {rng.choice(held) * typed};"
        inputs[join] = [f"{old} {rng.choice(held)} .{label}" for old in inputs[join]]
        return f"jmp .{join};"

    for arm in range(3):
        label, held = f"arm{arm}", [f"r{arm}" if typed else "b"] * 4 + ["a"]
        call = f"call @main m {' '.join(rng.choices('aabbnz', k=2))};"
        code += [f".{label}:", call * (arm < 2 and rng.random() < 0.3)]
        code.append(f"r{arm}: int = " * typed + call)
        for step in range(rng.randint(0, steps)):
            new, old, other = f"v{arm}{step}", *rng.choices(held, k=2)
            copy = f"{new}: int = id {old};"
            phis = f".{new}: w{new}: int = phi {other} .{label}; {new}: int = phi {old} .{label};"
            work = [f"{new}: int = add {old} one;", f"{copy} print {old};"]
            code.append(rng.choice(work + [copy, phis] * 3 * (steps > 1)))
            label, held = new if code[-1] == phis else label, [*held, new, new]
        code.append(leave(label, held, ["mid", "out"] * (steps > 1)))
    for join, onward in ("mid", ["out"] * 3), ("out", []):
        if inputs[join][0]:
            code += [f".{join}:", *(f"{join}{i}: int = phi {inputs[join][i]};" for i in (0, 1))]
            code.append("print n;" * (rng.random() < 0.15))
            code.append(leave(join, [f"{join}0", f"{join}1"], onward))
    return f"""@main(n: int, a: int, b: int){": int" * typed} {{
        .top: one: int = const 1; m: int = sub n one; k: int = const 100; z: int = add a k;
        print n a b; go: bool = ge n one; br go .on .out; .on: c: bool = eq n one; br c .arm0 .more;
        .more: d: bool = eq m one; br d .arm1 .arm2; {" ".join(code)} }}"""


def many_tail_calls(size: int) -> Args:
    """A chain of tests, each with a tail call that goes to one shared `ret`."""
    arm = ".t{0}: br p .c{0} .t{1}; .c{0}: r{0}: int = call @main n p; jmp .out;"
    arms = " ".join(arm.format(i, i + 1) for i in range(size))
    inputs = " ".join(f"r{i} .c{i}" for i in range(size))
    end = f".t{size}: .out: r: int = phi n .t{size} {inputs}; ret r;"
    return (parse(f"@main(n: int, p: bool): int {{ {arms} {end} }}").main,)


ONE_CALL = "main(x) @show"
_BODIES = ["", "print", "double", "div", "x=2", "?ret inc", "<ret ?ret inc", "*print", "cell"]
_EVERY_WAY = "main(xc) @f y=@g @show,y @h @h x=@i x=@i *x=@j print"
NESTED = [
    "main(x) @show @show",
    "main(x) @g; g(x) @show inc print",
    *(f"main(x) {calls}; g(x) @show" for calls in ("@g @g", "@show @g")),
    # Each kind of callee is called once or twice, for its result or not, or in a loop.
    *(_EVERY_WAY + "".join(f"; {name}(xc) {body}" for name in "fghij") for body in _BODIES),
    *(f"main(x) {call} print; f(x) div" for call in ("@f", "y=@f")),
]
ONLY_CALLS = [
    "main(x) @show; g(x) @show",
    "main() print; g() print",
    *(f"main(x) @show; g(x) @h @h; h(x) {words}" for words in ("@show @show", "@h", "@g", "@g @g")),
    "main(n) @f; g(n) @show,n @f; f(n) >@g",
    "main(n) @f; f(n) @show,n >@f",
    *(
        f"{start}(n) @show,n >{again}; g(n) @{start}"
        for start in ("main", "go")
        for again in (f"@{start}", "@g", f"@g+@{start}", "@g+@g")
    ),
    # Many functions stay, and each has a callee of its own. Either of the two calls the next.
    "; ".join(f"k{i}(x) @o{i} @k{i + 1} @k{i + 1}; o{i}(x) print" for i in range(5)),
    "; ".join(f"k{i}(x) @o{i}; o{i}(x) print @k{i + 1} @k{i + 1}" for i in range(3)),
    # However large the callee is.
    "main(x) @f; f(x)" + " print /" * 60,
    # The callee never returns, so the calls after it disappear.
    *(f"main(x) {first} !@spin+{then}" for first in ("", "@show") for then in ("@show", "@f+@f")),
    "main(x) !@f+@show; f(x) x=@spin @show @g",
]


def random_inlining(rng: Random) -> str:
    """Functions with up to three calls each, which come from earlier ones unless `n` ends them."""
    names = [rng.choice(["main", "e"]), *"fghi"]
    words = {name: [rng.choice(_BODIES)] for name in names}
    for index, name in enumerate(names):
        for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3] if index else [0, 0, 1])):
            backwards = not index or rng.random() < 0.15
            caller = words[rng.choice(names[index:] if backwards else names[:index])]
            guard = ">" if backwards else rng.choice(["", "", "", "", "?", "!@spin+"])
            caller.insert(rng.randint(0, len(caller)), f"{guard}{rng.choice(['', 'x='])}@{name}")
    words[names[0]].append("print")
    return "; ".join(f"{name}(nxc) {' '.join(words[name])}" for name in names)


PASSING = [
    *(f"main() x=2 @f x={second} @f" for second in (3, 2)),
    "main(y) x=2 @g @g,x,x; g(xy) @f",
    "main() x=2 @g x=3 @h; g(x) @f; h(x) @i; i(x) @g",  # the second value comes late
    "main() @g; g() x=2 @f",
    "main() @f @f,y,y; f(xy)",
    # A parameter rises after its function has been solved, whatever else is known by then.
    *(
        f"main(cn) @f {later}; f(xcn) @g {own}; h(cn) @i; i(cn) x=2 @f"
        for later, own in product(["@h", "y=@two @f,y,c,n"], ["", "x=n ret", "x=3 ret"])
    ),
]
RESULTS = [
    *("main() x=2 x=@f @g", "main(c) x=2 @f ?ret x=3 @f"),
    *("main(c) x=2 ?ret x=2", "main() @f; f(x) ret"),
    *(
        f"""@main(p: bool): {type} {{ k: {type} = const {k}; j: {type} = const {j};
        br p .x .y; .x: ret k; .y: ret j; }}"""
        for type, k, j in [("float", "0.0", "-0.0"), ("any", "1", "true"), ("int", "0", "1")]
    ),
    "main() x=2 @g x=3 @h; g(x) x=@f @i; h(x) x=@f",  # it rises after one caller is done
    "main() x=@f x=@f double ret",
    "main(x) x=@f @g ret",
    "@main(p: ptr<int>): int { r: int = call @f p; ret r; }"
    "@f(p: ptr<int>): int { v: int = load p; ret v; }",
]
# Each way for `x` to get a value, and each way for that value to travel.
_SOURCES = ["x=2", "x=undef", "x=@spin", "x=@two", "?x=3", "!x=3", "*inc", "?bare", "cell div"]
_SOURCES += ["x=undef ?x=2", "x=@spin ?x=2"]
_ROUTES = [
    "main(c) ?x=1 x=@f @g; f(c) {}",
    "main(c) {} x=@f @f @g y=@h @i,y; h(x) x=3",
    "main(c) {} ?ret x=@main @g",
    "main(cn) {} @g @f x=n ret; f(xyc) @h ?@f,y,x,c",
    "main(c) {} <@f+ret y=0 mul @g",
    "main() {} test /aa/ y=@two",
]
OPTIMISM = [
    # An edge is taken in one function, and dead between the same two labels in another.
    """@main(p: bool) { .e: br p .a .b; .a: jmp .b; .b: y: int = call @k; }
    @k: int { .e: z: int = const 0; t: bool = const true; br t .a .b;
        .a: o: int = const 1; jmp .b; .b: x: int = phi z .e o .a; ret x; }""",
    "main() @f x=@g !x=3+@f; g() !ret x=3; h() x=4 @f ret",
    "main(c) @f x=@g ?x=1+@f; g(c) ?ret x=1",
    *("main() !x=@g; g() @f", "main(cx) ?x=2+x=@main+ret x=3"),
    *(
        f"main(c) {dest}@f; f(xc) @see ?{again.replace('@f', callee)}; h(xc) {dest}@f"
        for dest, callee in [("", "@f"), ("x=", "@f"), ("x=", "@h")]
        for again in ("y=1+mul+x=@f", "inc+@f", "x=@f+inc", "y=@f+@g,y")
    ),
    "main() x=@two <@f",
    "main(n) *y=@f,n,x+inc; f(xy)",
    *(route.format(source) for route in _ROUTES for source in _SOURCES),
]


def random_constants(rng: Random) -> str:
    """Functions that pass a few small numbers about. Calls of empty ones show what they hold."""
    names, functions = [rng.choice(["main", "e"]), *"fgh"], []
    for index, name in enumerate(names):
        words = []
        for step in range(4 - index // 2):
            callee = rng.choice(names if rng.random() < 0.25 else names[index + 1 :] or ["two"])
            call = f"{rng.choice(['', 'x=', 'x=', 'y='])}@{callee}"
            plain = rng.choice(["y=2", "x=0", "x=y", "y=x", "inc", "mul", *_SOURCES[:4]])
            word = rng.choice([call, call, call, plain, plain, f"@{name}{step}", "?ret", "<ret"])
            words.append(rng.choice(["", "", "", "", *"?!<*"]) + word)
        params = rng.sample("xyc", rng.randint(0, 3)) if index else rng.choice(["c", "c", "cy"])
        functions.append(f"{name}({''.join(params)}) {' '.join(words)}")
    return "; ".join(functions)


def there_and_back(size: int) -> Args:
    """A constant goes down a chain of calls, and comes back as each one's result."""
    links = "".join(f"f{n}(y) x=@f{n + 1}; " for n in range(size))
    return (parse(expand(f"main() x=@f0; {links}f{size}(y) x=y")),)
