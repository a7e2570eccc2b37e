"""The graphs and functions that chapter 10's answers are tried on, and the arguments for them."""

from collections.abc import Callable
from itertools import product
from random import Random

from kit.checks import behaviour
from kit.checks.chapters.dominance.definitions import closest_dominators
from kit.checks.chapters.postdominance import definitions
from kit.checks.chapters.postdominance.definitions import EXIT, ancestors
from kit.checks.exercise import Args
from kit.checks.subjects import shapes
from kit.checks.subjects.function_mistakes import both_arms, first_operands
from kit.checks.subjects.function_traps import every_opcode
from kit.checks.subjects.functions import SsaFunctions
from kit.checks.subjects.graphs import Flow, random_graph, sketch
from kit.checks.subjects.large_functions import on_shape
from kit.checks.subjects.memory import one_cell, without_frees
from kit.checks.subjects.memory_traps import BOX, P, Q, spelled_out
from kit.checks.subjects.random_functions import random_function
from kit.ir import Function, Graph, Label, label_names
from kit.ir.errors import Undefined

PUZZLE = sketch("abcdfb cef eg bh")

EASY = ["ab", "abd acd", "abc ac"]
BRANCHES = ["a", "ab ac", "abcf adf", "abce bde ef af", "abc bd ad", "abd acd ce", "abc xb"]
LOOPS = ["abb bc", "abcb bd", "abcb cd", "abcdb ce bf", "abcb ac cd", "abcdc db be"]
ENDLESS = ["abcb", "abb", "abb ac", "abcb ad", "abcc ad", "abcdb bed", "abb acc", "abd acd cee"]
ODD_GRAPHS = [
    "abcdee bf",  # a long way into a loop with no way out
    "abcg bdd afg",  # such a loop on one arm of a branch
    "a xyzy xw wv",  # and where the entry does not reach
    "abcdec dfg eb bh",  # loops in loops, with exits from the middle
]


def returning_graph(rng: Random) -> Flow:
    """A graph with loops, every node of which can reach a return."""
    graph, entry = random_graph(rng, "irreducible")
    while stuck := definitions.endless(graph):
        graph[stuck[-1]].append("out")
        graph["out"] = []
    return Flow(graph, entry)


def some_exit(rng: Random, flow: Flow) -> Args:
    return (rng.choice([EXIT, EXIT, "the_end", "<exit>"]),)


def with_ipdom(flow: Flow, exit: Label = EXIT) -> Args:
    return flow.graph, definitions.closest_post_dominators(flow.graph, exit)


def diamonds(size: int) -> Args:
    """A chain of diamonds with its analyses, which are too large to find by the definitions."""
    graph = shapes.diamonds(size)
    ipdom = {f"n{n}": f"n{n // 3 * 3 + 3}" for n in range(3 * size)} | {f"n{3 * size}": EXIT}
    above = {f"n{n}": {f"n{n // 3 * 3}"} if n % 3 else set() for n in range(3 * size + 1)}
    return graph, ipdom, above


# A tree is written as a graph whose entry is the exit, with edges that lead away from it.

TWO_ARMS = [("xdb dc", {"b", "c"}), ("xfeb ec", {"b", "c"})]
GROUPS = [
    ("xcba", {"a", "b"}),
    ("xba", {"a"}),
    ("xb xc", {"b", "c"}),
    ("xfec ed fg", {*"cdg"}),
    ("xfb fgd ge", {*"bde"}),
]


def odd_ones_out() -> list[Args]:
    """Several nodes that meet at `u`, and one that does not: under each name, at each depth, and
    with `u` far from the exit or just below it."""
    trees = [("xwvuzy", way) for way in ("v", "wj", "vrs", "xjlm", "vrstk")]
    trees += [("xuzy", way) for way in ("x", "xj", "xjlmr")]
    found: list[Args] = []
    for nodes in "abc", "abcd", "abcde":
        for place, odd in enumerate(nodes):
            first, *rest = [node for node in nodes if node != odd]
            below = " ".join([f"u{first}", *(f"y{node}" for node in rest)])
            found += [
                (f"{top} {way}{odd} {below}", set(nodes)) for top, way in trees[place % 2 :: 2]
            ]
    return found


def named_like_the_exit() -> list[Args]:
    """Some nodes meet at one that is called `exit` or the like, and another does not."""
    return [
        (Flow({"x": ["u"], "u": [name, odd], name: rest, **{n: [] for n in "abc"}}, "x"), {*"abc"})
        for name in (EXIT, "end")
        for odd, *rest in map(list, ("abc", "bca", "cab"))
    ]


def far_apart(size: int) -> Args:
    """Two nodes at the ends of long arms, which meet well below the exit."""
    tree = {f"{arm}{n}": [f"{arm}{n + 1}"] * (n < size) for arm in "ab" for n in range(size + 1)}
    return Flow({"x": ["u"], "u": ["a0", "b0"], **tree}, "x"), {f"a{size}", f"b{size - 1}"}


def random_tree(rng: Random) -> Flow:
    nodes = rng.sample("abcdefghijklmnop", rng.randint(5, 16))
    tree: Graph = {node: [] for node in nodes}
    for place in range(1, len(nodes)):
        tree[rng.choice(nodes[:place][-3:])].append(nodes[place])
    return Flow(tree, nodes[0])


def some_nodes(rng: Random, flow: Flow) -> Args:
    """Mostly from one subtree, since nodes that are far apart always meet near the root."""
    tree = closest_dominators(*flow)
    top = rng.choice([flow.entry, *list(tree)[:12]])
    below = [node for node in list(tree)[:40] if top in ancestors(tree, node)]
    nodes = rng.sample(below, min(len(below), rng.randint(1, 5)))
    return ({*nodes, *rng.sample(list(tree), min(len(tree), rng.randint(0, 1)))},)


def as_tree(flow: Flow, nodes: set[Label]) -> Args:
    tree = closest_dominators(*flow)
    return tree, nodes & tree.keys()


def two_long_arms(size: int) -> Args:
    ipdom = {f"{arm}{n}": f"{arm}{n + 1}" for arm in "ab" for n in range(size)}
    return ipdom | {f"a{size}": "join", f"b{size}": "join", "join": EXIT}, {"a0", "b0"}


class MayNotEnd(SsaFunctions):
    """A function in SSA that may run for ever. It can be written as in `memory_traps.py`."""

    count = 4
    mistakes = (both_arms, first_operands)  # any nested branch makes a wide join

    def read(self, text: str) -> Function:
        return super().read(text if text.lstrip().startswith("@") else spelled_out(text))

    def unfit(self, specimen: Function) -> str | None:
        return behaviour.malformed(specimen, ssa=True) or behaviour.first_trap(specimen, Undefined)


MAY_NOT_END = MayNotEnd()


def analysed(function: Function) -> Args:
    graph = function.graph()
    ipdom = definitions.closest_post_dominators(graph, label_names(function).fresh(EXIT))
    return function, ipdom, definitions.controllers(graph, ipdom)


def analysed_diamonds(size: int) -> Args:
    return on_shape(shapes.diamonds, True)(size), *diamonds(size)[1:]


def deep_inside(size: int) -> Function:
    """Nested branches, each needed only because it controls the next."""
    tests = " ".join(f"br c .t{n} .z; .t{n}:" for n in range(size))
    return behaviour.function(spelled_out(f"{tests} print c; .z:"))


def quiet(shape: str) -> Callable[[Random], Function]:
    """A source of functions that print so little that some of their code is useless."""

    def make(rng: Random) -> Function:
        features = [each for each in ("division", "calls", "names") if rng.random() < 0.3]
        function = random_function(rng, shape, features, size=7)
        for instr in (instr for block in function.blocks.values() for instr in block.body):
            instr.args = instr.args[:1] if instr.op == "print" else instr.args
        return MAY_NOT_END.normal(function)

    return make


def bare_branches(rng: Random) -> str:
    """Any graph as a function that does little but branch, with its blocks in any order."""
    graph, entry = random_graph(rng, rng.choice(["acyclic", "loops", "irreducible"]), most=8)
    blocks = [f"jmp .{entry};"]
    for label, targets in graph.items():
        body = rng.choice(["", "", "", "", "print n;", "n: int = id m;"])
        ending = ["print n; ret", "jmp", f"br {rng.choice('cde')}"][len(targets[:2])]
        blocks.append(f".{label}: {body} {ending} {' '.join(f'.{k}' for k in targets[:2])};")
    return " ".join(blocks)


UNREAD = [
    "x: int = add n n; print n;",
    "x: int = add n n; y: int = mul x x; z: int = sub y n; print x;",
]
EFFECTS = [
    "x: int = div one n; print n;",
    "x: int = call @show n;",
    "p: ptr<int> = alloc one; store p n; x: int = load p; free p; print x;",
    "br c .a .z; .a: print n; .z:",
    "br c .a .z; .a: br d .b .z; .b: print n; .z:",
    "br c .a .z; .a: ret; .z: print n;",
    "br c .a .z; .a: x: int = div one n; .z:",
    "x: int = add n n; br c .a .z; .a: y: int = add x x; br d .b .z; .b: print x; .z: print n;",
]
PHIS = [
    "x: int = const 0; y: int = const 7; br c .a .z; .a: .z: v: int = phi x .entry y .a; print v;",
    "br c .a .b; .a: jmp .z; .b: .z: v: int = phi n .a one .b; print v;",
    "br c .a .z; .a: br d .z .b; .b: .z: v: int = phi n .entry n .a one .b; print v;",
    "br c .z .z; .z: v: int = phi n .entry; print v;",
]
SPINNING = [
    "jmp .l; .l: br c .l .z; .z: print n;",
    # An odd number never reaches zero in steps of two.
    """i: int = mul n n; zero: int = const 0; two: int = const 2;
    .l: done: bool = eq i zero; br done .z .b; .b: i: int = sub i two; jmp .l; .z: print n;""",
    "br c .l .z; .l: jmp .l; .z: print n;",
    "br c .a .z; .a: br d .l .z; .l: br c .l .z; .z: print n;",
    "br c .a .b; .a: br d .b .z; .b: br d .a .z; .z: print n;",
    "jmp .l; .l: br c .a .l; .a: print n; jmp .l;",
    "jmp .l; .l: br c .a .b; .a: jmp .l; .b: br d .l .z; .z: print n;",
]
USELESS = [
    "x: int = const 0; br c .a .z; .a: x: int = add n n; .z: y: int = add x x; print n;",
    "t: bool = lt n one; br t .a .b; .a: br c .z .b; .b: .z: print n;",
    "br c .a .z; .a: br d .b .e; .b: x: int = add n n; .e: print n; .z:",
    """i: int = const 3; s: int = const 0; .l: br c .a .b; .a: s: int = add s i;
    .b: i: int = sub i one; more: bool = ge i one; br more .l .z; .z: print i;""",
]

_ALONE = """x: int = load p; | store p n; | q: ptr<int> = alloc n; | free p; | x: int = get;
| k: char = int2char back; | x: int = call @show n; | call @note n; | x: int = div n zero;
| x: int = div zero zero; | k: int = sub n n; x: int = div zero k;
| print; | nop; near q p; x: int = mul n n; g: float = fdiv f f; u: int = undef;"""
ODD_CODE = [
    # Whatever has an effect or may fail, alone under a branch.
    *(f"new p; br c .a .z; .a: {statement} .z: free p;" for statement in _ALONE.split("|")),
    "br c .a .z; .a: set x n; .z: x: int = get; print x;",
    every_opcode("a p f", shown=False),
    "br c .a .b; .a: ret; .b: ret;",
    *(f"jmp .h; .h: br c .g .z; .g: br d {arms}; .z: print n;" for arms in (".h .g", ".g .h")),
    # Equal statements and equal branches, in blocks with different controllers.
    "br c .a .y; .a: print n; .y: br d .b .z; .b: print n; .z:",
    "br c .p .q; .p: br d .a .z; .q: br e .b .z; .a: br d .x .z; .b: br d .x .z; .x: print n; .z:",
    # Two ways into loops with no way out, where even a jump is a controller.
    *(
        f"br c .x .y; .x: {left} .y: {right} .g: jmp .g; .h: {body} jmp .h;"
        for left, right in product(["jmp .h;", "br d .g .h;"], ["jmp .h;", "br e .x .z; .z: ret;"])
        for body in ("", "print n;")
    ),
    # A phi that gets one variable by several edges: an `undef`, even, or itself.
    *(
        f"""u: int = undef; br c .a .b; .a: br d .x .z; .b: br e .y .z; .x: jmp .z; .y: .z:
        w: int = phi {inputs}; br c .end .p; .p: print w; .end:"""
        for inputs in ("n .a m .x n .b m .y", "n .x n .a m .y m .b", "u .x m .y u .a n .b")
    ),
    """u: int = undef; br c .t .k; .t: br d .x .y; .x: jmp .z; .y: jmp .z; .k:
    .z: w: int = phi u .x u .y n .k; br c .end .p; .p: print w; .end:""",
    """.l: w: int = phi n .entry w .a w .b; print w; br c .t .z; .t: br d .a .b;
    .a: jmp .l; .b: jmp .l; .z:""",
    # A phi whose only use is to decide.
    "br c .a .y; .a: .y: t: bool = phi d .entry e .a; br t .b .z; .b: print n; .z:",
    # A useless branch that is listed below its arms; and some in and after a loop.
    "jmp .t; .z: print n; ret; .a: jmp .z; .b: jmp .z; .t: br c .a .b;",
    "jmp .l; .l: br c .t .z; .t: br d .a .b; .a: jmp .l; .b: jmp .l; .z: print n;",
    "jmp .l; .l: br d .a .b; .a: jmp .t; .b: .t: br c .l .z; .z: br e .x .y; .x: .y: print n;",
    *(bare_branches(Random(seed)) for seed in range(20)),
]

# For insert_frees.
STRAIGHT = [f"{P} show p;", f"{P} {Q} show p; show q;"]

# The five shapes on which "free at a common post-dominator of the uses" goes wrong.
ONE_ARM = f"br c .a .z; .a: {P} br d .b .z; .b: show p; .z:"
TWO_RETURNS = f"{P} br c .a .b; .a: show p; ret; .b: store p n;"
DO_WHILE = f"{P} thrice; .l: show p; count; br more .l .z; .z:"
CONTINUE = "thrice; .l: count; br more .a .z; .a: new p; br c .l .b; .b: store p i; jmp .l; .z:"
ALIAS = f"{P} copy q p; jmp .z; .z: show q;"

ARMS = [
    "new p; print one;",
    f"{P} br c .a .z; .a: show p; .z:",
    ONE_ARM,
    TWO_RETURNS,
    f"{P} br c .a .b; .a: show p; ret; .b: print one;",
    f"{P} x: int = const 0; br c .a .z; .a: x: int = load p; .z: print x;",
    f"{P} {Q} br c .entry.z .z; .entry.z: show p; br d .b .z; .b: show q; .z:",
]
TRIPS = [
    DO_WHILE,
    CONTINUE,
    f"thrice; .l: {P} count; br more .l .z; .z: show p;",
    f"{P} thrice; .l: count; br more .a .z; .a: show p; br c .z .l; .z:",
]
DERIVED = [
    ALIAS,
    "p: ptr<int> = alloc two; r: ptr<int> = ptradd p one; copy q r; store q one;",
    """size: int = const 3; p: ptr<int> = alloc size; copy q p; thrice;
    .l: store q i; q: ptr<int> = ptradd q one; count; br more .l .z; .z:""",
    f"{P} {Q} br c .a .b; .a: jmp .z; .b: .z: r: ptr<int> = phi p .a q .b; store r n;",
    f"{P} br c .a .z; .a: .z: r: ptr<int> = phi p .entry p .a; store r n;",
]
ESCAPING = [
    f"{P} {BOX} store box p; q: ptr<int> = load box; show q;",
    f"{P} {Q} show q; ret p;",
    f"{Q} copy p q; ret p;",
    f"{P} q: ptr<int> = call @same p; show q;",
    f"{P} {BOX} call @stash box p; q: ptr<int> = load box; show q;",
    f"{P} v: int = call @peek p; print v;",
    f"{P} call @peek p;",
    f"{P} print p;",
    f"{P} v: int = load p; x: int = add v v; store p x;",
    f"br c .a .b; .a: {P} jmp .z; .b: {P} .z: show p;",
    f"{Q} thrice; .l: {P} show q; copy q p; count; br more .l .z; .z:",
]
CROWDED = [
    f"{P} show p; {Q} show q;",
    f"{P} br c .a .b; .a: show p; jmp .z; .b: {Q} show q; .z:",
    f"{P} thrice; .l: show p; count; br more .l .z; .z: {Q}",
    f"new p; {Q}",
]
_BACK = "t: ptr<int> = load box; show t;"
_WAYS_OUT = [
    f"{BOX} store box r; {_BACK}",
    f"{BOX} call @stash_in r n box; {_BACK}",
    f"{BOX} call @stash_amid n box n r; {_BACK}",
    f"{BOX} new top of ptr<ptr<int>>; store top box; call @bury top r; {_BACK}",
    "call @stash slot r; t: ptr<int> = load slot; show t;",
    "t: ptr<any> = call @blur r; show t;",
    "ret r;",
]
# `p` is the one to get out. It shares a phi with an earlier cell and with a later one, which stay.
_AMONG_OTHERS = f"""new o; {P} {Q} br c .a .j; .a: near s p; .j: u: ptr<int> = phi o .entry p .a;
    w: ptr<int> = phi s .a q .entry; k: ptr<int> = phi p .entry s .a; store u n; store w n;"""
ODD_POINTERS = [
    *(f"{_AMONG_OTHERS} {copy} {way}" for copy in ("copy r p;", "near r k;") for way in _WAYS_OUT),
    f"{P} {Q} br c .a .z; .a: .z: r: ptr<int> = phi p .entry q .a; ret r;",
    "new p of any; store p p; q: ptr<any> = load p; r: ptr<any> = load q;",
    # A cell of addresses does not get out with what it holds, nor a cell with what it is next to.
    f"{P} {BOX} store box p; r: ptr<int> = load box; store slot r; {Q} show r; call @bump q;",
    f"{P} {Q} r: ptr<int> = call @same q; call @both r p; call @stash slot r; show p;",
    f"{P} {Q} call @both p this; t: bool = call @is_small p; call @poke n n n p; ret q;",
    f"{P} {Q} x: float = call @as_float p; k: char = call @as_char q;",
    # One instruction is the last to read two members, or one member twice, or two families.
    f"{P} copy q p; print p q; {Q} call @both q q; new r; near s r; {Q} call @both q s;",
    # Four families meet in a phi, and die together: at an instruction, or on an edge.
    *(
        f"""new o; new p; new q; new r; br c .a .b; .a: br d .x .j; .b: br e .y .j; .x: jmp .j; .y:
        .j: s: ptr<int> = phi {inputs}; br e .u .z; .u: store s n; .z: br d .v .w; .v: {end} .w:"""
        for inputs in ("o .a p .b q .x r .y", "r .y q .x p .b o .a")
        for end in ("store s m;", "")
    ),
    # A pointer dies on both arms of one branch.
    f"{P} br c .a .z; .a: br d .y .y; .y: show p; br e .z .z; .z: {Q}",
    # One dies on two edges into a block with a phi, or on the way into a loop of one block.
    f"{P} br c .z .a; .a: br d .z .b; .b: show p; ret; .z: x: int = phi n .entry m .a; print x;",
    f"{P} thrice; br c .l .b; .b: show p; ret; .l: {Q} count; br more .l .z; .z:",
    # Two families change places on every trip.
    f"""{P} {Q} thrice; .l: r: ptr<int> = phi p .entry s .l; s: ptr<int> = phi q .entry r .l;
    show r; count; br more .l .z; .z:""",
    # The next trip reads this one's cell, which was made below the loop's header.
    f"{Q} thrice; .l: count; br more .a .z; .a: {P} show q; near q p; jmp .l; .z: show q;",
    # A phi inside the allocation's own loop; and a copy and a phi that nothing reads.
    f"thrice; .l: {P} copy q p; br c .a .b; .a: near q p; .b: show q; count; br more .l .z; .z:",
    f"{P} show p; copy q p; new r; near s p; new t;",
    *(f"{P} copy r p; {Q} jmp .z; .z: idle: ptr<int> = phi {var} .entry;" for var in "pr"),
]


def walking_pointer(size: int) -> Args:
    steps = " ".join(f"near p{n + 1} p{n};" for n in range(size))
    return (behaviour.function(spelled_out(f"new p0; {steps} store p{size} n;")),)


def shared_cell(size: int) -> Args:
    return (without_frees(one_cell(shapes.diamonds, size)),)
