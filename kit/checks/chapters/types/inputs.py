"""What chapter 11's answers are tried on, and how each exercise's arguments are made from it."""

from itertools import product

from kit.checks.chapters.types.definitions import least_facts, safe_checks
from kit.checks.chapters.types.given import least_upper_bound, unspecialised
from kit.checks.exercise import Args
from kit.checks.subjects.dynamic_code import erased
from kit.checks.subjects.dynamic_runs import runs
from kit.checks.subjects.dynamic_traps import bril, python
from kit.ir import Function, Instr, Phi, jump, predecessors, remove_unreachable, variable_names
from kit.passes.cleanup import merge_blocks, propagate_copies
from kit.support.overloads import ANY, OVERLOADS, cast


def to_infer(specimen: Function) -> Args:
    arg_types = dict(sorted(specimen.params.items(), reverse=True))  # seldom the parameters' order
    return erased(specimen), arg_types, least_upper_bound


def to_prune(specimen: Function) -> Args:
    return erased(specimen), least_facts(specimen, specimen.params)


def to_specialise(specimen: Function, stale: bool = False) -> Args:
    """The function as pruning leaves it, and its types: with `stale`, the deleted ones too."""
    function, types = erased(specimen).copy(), least_facts(specimen, specimen.params).values
    safe = safe_checks(types)
    for block in function.blocks.values():
        block.body = [instr for instr in block.body if instr.dest not in safe]
        if safe.intersection(block.terminator.args):
            block.terminator = jump(block.terminator.labels[0])
    remove_unreachable(function)
    function = propagate_copies(merge_blocks(propagate_copies(function)))
    return function, types if stale else {var: types[var] for var in function.types()}


def to_release(specimen: Function, plain: bool = False) -> Args:
    """The function with every value boxed. With `plain`, it also unboxes its last parameter, and
    each join prints the number of the edge that led there: a phi that holds no box."""
    function = unspecialised(specimen)
    if plain:
        names, start = variable_names(function), function.blocks[function.entry].body
        for param in list(function.params)[-1:]:
            unboxing = cast(opened := names.fresh("opened"), param, ANY, "int")
            start[:0] = [unboxing, Instr("print", args=[opened])]
        for label, preds in predecessors(function.graph()).items():
            if len(preds) > 1:
                phi = Phi(names.fresh("way"), "int", {pred: names.fresh("k") for pred in preds})
                start[:0] = [Instr("const", var, "int", value=n) for n, var in enumerate(phi.args)]
                function.blocks[label].phis.insert(0, phi)
                function.blocks[label].body.append(Instr("print", args=[phi.dest]))
    return (function,)


def returns_on_ints(function: Function) -> bool:
    return not any(run.fault for run in runs(function, ["int"] * len(function.params)))


EASY = [
    python("int int", "return a + b"),
    python("float float", "return a < b"),
    python("any any", "return a * b"),
]
ONE_PARAMETER = python("any", "return a")
STRAIGHT = [
    python("int float", "return a + b"),
    python("int int", "return a / b"),
    python("any int", "return a // b + a % b"),
    python("any float", "x = a * a", "print(x)", "return x - b"),
    python("bool any", "print(a)", "print(True)", "return b"),
    python("bool int", "return a <= b"),
    # One block needs `a` both as a float and as a box.
    python("int float", "print(a + b)", "return a"),
]
BRANCHES = [
    python("int int", "if a < b:", " a = b", "return a + 1"),
    python("int float", "if a < b:", " a = b", "return a + 1"),
    python("int int", "x = a < b", "if a == 0:", " x = 1", "print(x)", "return x"),
    python("any any", "x = a // b", "return x / 2"),
    python("int int", "x, y = a, a", "if a < 1:", " x, y = 0.5, 2", "print(x)", "return y"),
    # Both arms need the same cast, and neither can use the other's.
    python("int float", "if a < 1:", " print(a + b)", "else:", " print(a * b)", "return b"),
    python("int int", "if a < 1:", " return a", "print(b)", "return a"),
    python("int int", "x = True", "if a < b:", " x = False", "return x"),
]
_CLIMB = python(
    "int int", "x = 0", "while x < a:", " x = x + b", " if x == 0:", "  break", "return x"
)
LOOPS = [
    python("int", "x = 0", "while x < a:", " x = x + 1", "return x"),
    python("int", "x = 0", "while x < a:", " x = x + 1.5", "return x"),
    python("int", "x = 0", "while x < 1:", " x = 1.5", "return x"),
    _CLIMB,
    # The float moves one variable further on each trip.
    python("int", "x, y, z = 0, 0, 0", "while x < 1:", " x, y, z = y, z, 1.5", "return x * a"),
]
_CATCH = ("try:", " x = a + b", "except:", " x = 0.5", "return x * 2")
HANDLERS = [
    python("int int", *_CATCH),
    python("any int", *_CATCH),
    python("int int", "try:", " x = a // b", "except:", " x = 0.5", "return x"),
    python("int int", "try:", " a = a + 1", " a = a // b", "except:", " print(a)", "return a"),
    # The handler wakes on the second trip, and only then does `y` widen.
    python(
        "int",
        *("x, y = 0, 0", "while a < 4:", " try:", "  print(x < 1)", " except:", "  y = 0.5"),
        *(" x, a = True, a + 2", "return y"),
    ),
]
# Every operation and check, on every pair of types.
_CHECKS = " ".join(
    f"{name} = call @{name} a b; {name}.ok = call @{name}.ok a b;"
    for name in OVERLOADS
    if name not in ("print", "error")
)
ODD_PAIRS = [
    bril(f"{a} {b}", f"{_CHECKS} ret a;")
    for a, b in product(["int", "float", "bool", ANY], repeat=2)
]
THRIFT = [
    python("any int", "return a + b"),
    python("int int", "print(a)", "return a * a + b"),
    python("int int", "x = 0.5", "if a < b:", " x = a", " print(b)", " b = 1", "return x"),
    python("int int", "if a < b:", " if a < 0:", "  return b", " a = 0.5", "return a"),
]
# One block needs a box of each type twice, with much in between.
_ROUND = "p{0} = call @plus a x; q{0} = call @less y a; r{0} = call @equal a z; k{0} = const 2;"
_ROUNDS = " call @print a; ".join(map(_ROUND.format, range(2)))
REBOXING = bril("any", f"x = const 1; y = const 0.5; z = const true; {_ROUNDS} ret y;")

ONE_USE = [python("int int", "print(a)", "return b")]
ONE_BLOCK = [
    python("int int", "return a"),
    python("int int", "print(a)", "print(b)", "print(a)", "return 1"),
    python("int", "print(1)", "print(2)", "print(3)", "return a"),
    # A box that its last reader names twice, and a result that nothing reads.
    bril("int int", "x = call @times a a; y = call @plus x b; ret x;"),
]
SHARING = [
    python("int int", "x = a", "if b < 1:", " x = b", "print(x)", "return a"),
    python("int int", "x, y = a, a", "if b < 1:", " x, y = b, 1", "print(x)", "return y"),
    python(
        "int int", "x, y = a, a", "if b < 1:", " x, y = b, 1", "print(x)", "print(y)", "return a"
    ),
    python("int int", "while a < b:", " a, b = b, a", "return a"),
    python("int int", "if b < 1:", " a = 1", "return a"),
    python("int int", "x = b", "if b < 1:", " print(b)", " x = a", "print(x)", "return a"),
    *HANDLERS[2:],
    (_CLIMB, True),
]
# Each way for a box to die, just before the moment at which most are held.
_BURST = "k = const 1; l = const 2; m = const 3; n = const 4; call @print k; call @print l;"
_BURST += " call @print m; ret n;"
_TEST = "c = call @less a b;"
DEATHS = [
    (bril("int int", f".t: {start} {_BURST}"), plain)
    for plain in (False, True)
    for start in (
        "",
        "x = call @plus a b;",
        "e = call @error; u = const 0.5; call @print a; ok = call @plus.ok b b;",
        "jmp .j; .j: x = phi a .t; y = phi b .t; call @print y;",
        "jmp .j; .j: w = phi a .t; x = phi a .t; y = phi b .t; z = phi a .t;",
        f"{_TEST} br c .l .j; .l: ret a; .j:",
        f"{_TEST} br c .l .j; .l: call @print a; .j:",
        ".h: call @print a; c = call @less b b; br c .h .j; .j:",
        # On two edges into one block; and on the way into a block that leads to itself.
        f"{_TEST} br c .j .m; .m: d = call @equal a a; br d .j .r; .r: ret b; .j:",
        f"{_TEST} br c .h .r; .r: ret b; .h: ok = call @plus.ok a a; br ok .j .h; .j:",
    )
]
# The very first instruction of a block makes a box.
DEATHS += [
    (bril("int int", f".t: {start} x = call @plus a a; ret x;"), False)
    for start in ("", "jmp .j; .j: y = phi b .t;")
]

# The function that the workbook's prediction is about, and the variables that it asks for.
PUZZLE = """
def puzzle(n):
    x, y = 1, 1
    while 0 < n:
        x, y = y, y / 2
        n = x // 1
    return x
"""
ASKED = ("n.1", "x.1", "y.1", "y.2", "n.2", "c", "ok", "ok.1")
