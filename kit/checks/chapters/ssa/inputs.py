"""The functions and graphs that chapter 4's answers are tried on, and the arguments they make."""

from collections.abc import Collection
from random import Random

from kit.checks.chapters.dominance import definitions as dominance
from kit.checks.chapters.ssa.definitions import Placement, Sites, phis_for
from kit.checks.exercise import Args, Source
from kit.checks.subjects import shapes
from kit.checks.subjects.function_traps import UNDEFINED_IN_ENTRY, diamond, main
from kit.checks.subjects.functions import REACHABLE_FUNCTIONS
from kit.checks.subjects.graphs import GRAPHS, Flow
from kit.checks.subjects.large_functions import on_shape
from kit.ir import Function, Graph, Phi, Var, predecessors
from kit.passes.dataflow import live_variables
from kit.passes.dominance import dominance_frontiers, dominator_tree, immediate_dominators

ROTATION = """
@main {
.entry: one: int = const 1;  two: int = const 2;  three: int = const 3;
.loop:
  a: int = phi one .entry b .loop;
  b: int = phi two .entry c .loop;
  c: int = phi three .entry a .loop;
  print a c;
  more: bool = lt a three;
  br more .loop .done;
.done:
}
"""
PUZZLE = """
@main(n: int) {
.a: one: int = const 1;  best: int = const 0;
.b: go: bool = gt n one;  br go .c .f;
.c: t: int = mul n n;  go: bool = gt t best;  br go .d .e;
.d: best: int = id t;  t: int = add t one;  print t;
.e: n: int = sub n one;  jmp .b;
.f: print best;
}
"""

ONE_BLOCK = [
    main("x: int = const 1; x: int = const 2; print x;"),
    main("y: int = const 4; print y; y: int = const 5; z: int = add y y; print z;"),
]
INCREMENT = main("x: int = const 1; x: int = add x x; print x;")
PARAMETER = main("print a; a: int = const 1; jmp .on; .on: print a;")
JOIN = diamond("x: int = const 2;", "x: int = const 3;", "print x;", top="x: int = const 1;")
# Whichever arm is renamed first, the other must not see its name.
FORK = main("""x: int = const 1; br p .l .r;
    .l: print x; x: int = const 2; ret; .r: print x; x: int = const 3;""")
BRANCHES = [
    FORK,
    JOIN,
    # A block that defines a variable twice has two names to take back.
    main("""x: int = const 1; br p .l .r; .l: print x; x: int = const 2; x: int = const 3; ret;
        .r: print x; x: int = const 4; x: int = const 5;"""),
    main("br p .l .j; .l: a: int = const 2; p: bool = not p; .j: br p .x .y; .x: print a; .y:"),
]
LOOP = main("""one: int = const 1; .loop: a: int = sub a one; more: bool = gt a one;
    br more .loop .done; .done: print a;""")
UNDEFINED = [
    main("br p .set .join; .set: x: int = const 1; .join: br p .show .end; .show: print x; .end:"),
    main("""again: bool = const false; .loop: br again .show .set;
        .set: g: float = const 2; again: bool = const true; jmp .loop; .show: print g;"""),
]
# Variables of one stem and of every type, with no definition where a phi or a copy reads them.
_TYPES = ": int", ": int", ": bool", ": float", ": any", "", ": ptr<int>", ": ptr<ptr<char>>"
_SET, _READ = (
    " ".join(line.format(n, type) for n, type in enumerate(_TYPES))
    for line in ("t.{0}{1} = undef;", "u.{0}{1} = id t.{0};")
)
ODD_UNDEFINED = [
    main(f"o: bool = lt a a; br o .r .l; .l: {_SET} jmp .j; .r: {end} .j: {_READ} print a;")
    for end in ("jmp .j;", "a: int = id b; br q .j .j;", f"{_READ} ret;")
]
MANY_PHIS = ODD_UNDEFINED[0], {"j": {f"{stem}.{n}" for stem in "tu" for n in range(len(_TYPES))}}
ODD_RENAMINGS = [
    *ODD_UNDEFINED,
    UNDEFINED_IN_ENTRY,
    # Every kind of reader with no definition, where no run goes.
    """@main(a: int): int { o: bool = lt a a; br o .r .l;
        .l: w: int = id a; x: int = id a; y: int = id a; z: int = id a; c: bool = not o; ret a;
        .r: print w; call @note x; v: int = add a y; br c .s .t; .s: ret z; .t: ret v; }""",
    # Blocks that hold only phis: a loop, and an exit.
    (main("o = lt a a; br p .l .h; .l: a = id b; br q .h .e; .h: br o .h .e; .e:"), {"a"}, set()),
]
# Whatever suffix a pass puts on `x`, one of these already has that name.
_SUFFIXED = [f"x{mark}{n}" for mark in (".", "_", "", "%", ".v", "_v") for n in range(3)]
NAMES = [
    f"@main({', '.join(f'{name}: int' for name in _SUFFIXED)}) {{"
    f"x: int = const 1; x: int = add x x; print x {' '.join(_SUFFIXED)}; }}",
    "@main { x1: int = const 1; x1: int = const 2; x: int = const 3;"
    + "x: int = add x x1;" * 12
    + "print x; }",
]

# Two sets of sites that are spelt alike when their names are joined.
ALIKE = Flow({"s": ["a", "b"], "a": ["j"], "b": ["j"], "j": ["ab", "k"], "ab": ["k"], "k": []}, "s")


def placing(edges: str, sites: str, unwanted: str = "") -> Args:
    """A case of `place_phis` with one variable."""
    return edges, {"v1": set(sites)}, {"v1": set(unwanted)}


NESTED = [placing("abcde bd ae", "ac"), placing("abc ac", "b")]
LOOPING = [placing("abb", "ab"), placing("abceb bde", "ad")]
PRUNED = [placing("abd acd", "bc", "d"), placing("abcde bd ae", "ac", "abcd")]
ODD_PLACINGS = [
    (ALIKE, {"v1": {"a", "b"}, "v2": {"ab"}}, {}),
    ("abd acd", {}, {}),
    placing("abd acd", ""),
    placing("abd acd", "bc", "abcd"),
    # The variable is wanted only where it is assigned, or only where its last phi goes.
    placing("abbc", "b", "ac"),
    placing("abcbd", "b", "acd"),
    placing("abcdef bd ae af", "c", "abcde"),
    # Two variables with the same sites, wanted in different places.
    ("abcde bd ae", {"v1": {"c"}, "v2": {"c"}}, {"v1": {"d"}, "v2": {"e"}}),
]


def nested_joins(size: int) -> Args:
    """One definition in the innermost `if`, so that each phi calls for the next."""
    return Flow(shapes.nested_ifs(size), shapes.ENTRY), {"v1": {f"n{size}"}}, {}


def reassigned(size: int) -> Args:
    """An arm with many versions of a variable, none of which the other arms may see."""
    arm = "a: int = add a a;" * size
    code = main(f"br p .l .m; .m: br q .r .s; .l: print a; ret; .r: {arm} ret; .s: print a;")
    return code, set(), set()


def some_sites(rng: Random, flow: Flow, pruned: bool = True) -> Args:
    """For each of a few variables, where it is assigned and where it is not wanted."""
    nodes, names = list(flow.graph), rng.sample(["v1", "v10", "v2", "v1.1"], 4)
    counts = [1, 2, 3, rng.choice([0, 1, len(nodes)])]
    sites = {
        v: set(rng.sample(nodes, min(n, len(nodes)))) for v, n in zip(names, counts, strict=True)
    }
    unwanted = [*names, "v3"]  # the last is wanted somewhere, and is not even a key of `sites`
    return sites, {var: set(rng.sample(nodes, pruned * len(nodes) // 3)) for var in unwanted}


def all_wanted(shape: str) -> Source:
    return lambda rng: (flow := GRAPHS.make(rng, shape), *some_sites(rng, flow, pruned=False))


def for_placing(flow: Flow, sites: Sites, unwanted: Sites) -> Args:
    graph = flow.graph
    variables = sites.keys() | unwanted.keys()
    wanted = {node: {v for v in variables if node not in unwanted.get(v, ())} for node in graph}
    sites = {var: sites[var] & graph.keys() for var in sites}
    return graph, dominance.frontiers(*flow), sites, wanted


def some_placement(rng: Random, function: Function) -> Args:
    """Phis for any variables, in any blocks but the entry, listed in any order."""
    variables, labels = list(function.types()), list(function.blocks)[1:]
    most = min(len(variables), 8 if len(labels) < 8 else 2)
    return ({label: set(rng.sample(variables, most)) for label in rng.sample(labels, len(labels))},)


def for_inserting(function: Function, placement: Placement) -> Args:
    variables, labels = function.types(), [*placement, *function.blocks]
    placement = placement | {function.entry: set()}
    found = {k: placement.get(k, set()) & variables.keys() for k in labels if k in function.blocks}
    return function, found


def with_phis(function: Function, placement: Placement, backwards: bool = False) -> Function:
    function, preds, types = function.copy(), predecessors(function.graph()), function.types()
    for label, variables in placement.items():
        sources = preds[label][:: -1 if backwards else 1]
        phis = [Phi(var, types[var], dict.fromkeys(sources, var)) for var in sorted(variables)]
        function.blocks[label].phis = phis[:: -1 if backwards else 1]
    return function


INPUTS, CHILDREN = 0, 1  # orders that may be turned round: phis with their inputs, and the tree


def in_each_order(*sources: str) -> list[Args]:
    return [(each, set(), turned) for each in sources for turned in (set(), {INPUTS}, {CHILDREN})]


def some_orders(rng: Random, function: Function) -> Args:
    return set(), {order for order in (INPUTS, CHILDREN) if rng.random() < 0.5}


def all_defined(words: str) -> Source:
    """Random functions that need no `undef`, which has a criterion of its own."""

    def make(rng: Random) -> Function:
        code = REACHABLE_FUNCTIONS.make(rng, *words.split())
        return code if live_variables(code)[code.entry] <= code.params.keys() else make(rng)

    return make


def unpruned(rng: Random) -> Args:
    """Unpruned phis read many variables that have no value yet."""
    code = REACHABLE_FUNCTIONS.make(rng, "loops", "undefined", "floats")
    return code, {var for var in code.types() if rng.random() < 0.5}, set()


def for_renaming(function: Function, unpruned: set[Var], turned: Collection[int]) -> Args:
    """The function with its phis in, and its tree."""
    idom = dominance.closest_dominators(function.graph(), function.entry)
    tree: dict[str, list[str]] = {label: [] for label in function.blocks}
    for label in list(idom)[:: -1 if CHILDREN in turned else 1]:
        tree[idom[label]].append(label)
    return with_phis(function, phis_for(function, unpruned), INPUTS in turned), tree


def _large_placing(graph: Graph, sites: set[str]) -> Args:
    frontiers = dominance_frontiers(graph, shapes.ENTRY, immediate_dominators(graph, shapes.ENTRY))
    return graph, frontiers, {"x": sites}, {node: {"x"} for node in graph}


def assigned_everywhere(size: int) -> Args:
    return _large_placing(graph := shapes.diamonds(size), set(graph))


def assigned_innermost(size: int) -> Args:
    return _large_placing(shapes.nested_ifs(size), {f"n{size}"})


def large_insertion(size: int) -> Args:
    function = on_shape(shapes.diamonds, ssa=False)(size)
    preds = predecessors(function.graph())
    return function, {label: {"x"} if preds[label][1:] else set() for label in preds}


def large_renaming(size: int) -> Args:
    code = with_phis(*large_insertion(size))
    return code, dominator_tree(immediate_dominators(code.graph(), code.entry), code.entry)
