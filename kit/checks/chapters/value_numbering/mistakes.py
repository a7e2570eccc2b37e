"""The known mistakes of chapter 14. Each function is a sign of one; its docstring is the advice."""

from functools import partial

from kit.checks.chapters.value_numbering import definitions, inputs
from kit.checks.chapters.value_numbering.inputs import BRANCHES, LOOPS, REPEATS, TWICE, X, Y
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.function_traps import diamond, main
from kit.ir import Var
from kit.support.expressions import value_key

KEYS, TREE = "What may share a key", "Down the dominator tree"
ONCE = [main(f"{X} .next:")]
in_block = partial(mistake, "number_locally", section="Numbering one block", passes=TWICE)
in_flow = partial(mistake, "available_expressions", section="Available expressions", passes=ONCE)
in_walk = partial(mistake, "remove_redundant", section=TREE, passes=TWICE)
in_both = partial(mistake, "number_locally remove_redundant", section=KEYS, passes=TWICE)
in_classes = partial(mistake, "congruence_classes", section="Assume equal")

NEW_HOLDER = main(f"{X} x: int = const 9; {Y} print x y;")
NEW_ARGUMENT = main(f"{X} a: int = const 9; {Y} print x y;")
PLAIN = [*TWICE, NEW_HOLDER, NEW_ARGUMENT]
SIBLINGS = diamond(f"{X} print x;", f"{Y} print y;", "", "x: int = const 0; y: int = id x;")
MISBEHAVES = ("output", "fails", "no-failure", "value", "endless")


@in_block("a copy of an overwritten variable", fails=[NEW_HOLDER])
def stale_holder(failure: Failure) -> object:
    """Your code copies a variable that did hold the value once, but has been assigned since. Before
    you use it, ask what it holds now."""
    return failure.flaw.rule in MISBEHAVES


@in_block("an argument that has changed", fails=[NEW_ARGUMENT], passes=[*TWICE, NEW_HOLDER])
def stale_argument(failure: Failure) -> object:
    """Two instructions are taken for equal, though an argument is assigned between them. Every
    assignment has to give its variable the number of the new value."""
    return failure.flaw.rule in MISBEHAVES


@in_block("a table that outlives its block", fails=[SIBLINGS], passes=PLAIN)
def other_block(failure: Failure) -> object:
    """A value is copied from another block, which need not have run just before this one. Each
    block starts with nothing known."""
    return failure.flaw.rule in MISBEHAVES


@in_block("a value lost at a reassignment", passes=[*PLAIN, *REPEATS, *inputs.ODD_BLOCKS[:3]])
def one_holder(failure: Failure) -> object:
    """A value can be in several variables at once, and any of them will do: one that computed it,
    a copy, or the very one that is being assigned. It can also come back after it was lost,
    and then has the number that it had before."""
    assigned = [each.dest for each in failure.args[0].statements() if each.dest]
    return failure.flaw.rule == "recomputed" and len(set(assigned)) < len(assigned)


@in_both("merging what has no key")
def keyless_merged(failure: Failure) -> object:
    """A call, a load or an allocation has gone. Its key is `None`, which means that it is equal to
    nothing else, not even to another whose key is `None`."""
    before, after = (
        sum(each.op in ("call", "load", "alloc") for each in code.statements() if each.dest)
        for code in (failure.args[0], failure.output)
    )
    return after < before


@in_both(
    "a repeated computation is left", passes=[*TWICE, main(f"{X} y = add a b; z: any = id a;")]
)
def repeat_left(failure: Failure) -> object:
    """Check that keys are made from the arguments' values, not their names, and that a copy has the
    value of its source. Whatever has a key takes part, even a `const` or a `div`, and the table
    must offer it for as long as it can stand in for another."""
    if failure.flaw.rule == "recomputed":
        return not one_holder.sign(failure)
    return failure.flaw.rule == "instruction left" and failure.args[-1] is value_key


@in_flow("some path instead of every path", fails=BRANCHES[:1])
def some_path(failure: Failure) -> object:
    """An expression is kept at a join although one predecessor lacks it. It has to come in on every
    edge."""
    return failure.flaw.rule == "unavailable"


_EVERY_WAY = main("""c = const 1; d = id c; e = id c; g = id c; h = id c; x = add c a; x = add d a;
    x = mul e e; x = add a g; x = add h a; x = add b a; c = const 1; d = id d; e = id a; g = undef;
    h = call @seven; b = mul a a; x = add x x; .next:""")


@in_flow("an assignment that spoils too little", fails=[_EVERY_WAY])
def not_spoilt(failure: Failure) -> object:
    """Every assignment spoils each expression that reads the variable: whatever the instruction,
    and even if the value stays the same. `a = add a b` spoils its own, as it assigns last."""
    return failure.flaw.rule == "unavailable"


@in_flow("an expression lost in a loop that does not touch it", fails=LOOPS[1:2], passes=BRANCHES)
def empty_start(failure: Failure) -> object:
    """Look at what a block claims before it is visited. If a back edge starts with the empty set,
    the intersection can never recover."""
    return failure.flaw.rule == "missed"


@in_flow("the opcode taken for an argument", fails=[inputs.OPCODE_AS_NAME], passes=LOOPS)
def opcode_as_argument(failure: Failure) -> object:
    """This input has a variable with the name of an opcode. The first item of an expression is its
    opcode, and only the rest are variables."""
    opcodes = {each[0] for each in definitions.expressions(failure.args[0])}
    return failure.flaw.rule == "missed" and opcodes & failure.args[0].types().keys()


def _dangling(failure: Failure) -> set[Var]:
    read = {var for each in failure.output.statements() for var in each.args}
    return read - set(failure.output.types())


@in_walk("reusing a value that does not dominate", fails=BRANCHES[2:3])
def not_dominating(failure: Failure) -> object:
    """A statement reads a variable that some path to it never assigns. What a block puts in the
    table holds only for the blocks below it in the tree."""
    return failure.flaw.rule == "undefined" and not _dangling(failure)


@in_walk("a reader that was not updated", passes=[main(X)])
def reader_missed(failure: Failure) -> object:
    """A variable has gone, but something still reads it. Terminators are readers, and so are phis,
    which the walk may pass before it comes to the definitions of their inputs."""
    return _dangling(failure)


@in_walk("a phi that only repeats", passes=[*REPEATS, BRANCHES[3]])
def phi_left(failure: Failure) -> object:
    """A phi goes if its inputs, other than itself, have one leader, or if its block has another
    with its key. To know those leaders, take children in the order that `tree` lists them."""
    return failure.flaw.rule == "phi left" and failure.args[-1] is value_key


@mistake(
    "remove_redundant congruence_classes",
    "more assumed of `key` than is promised",
    KEYS,
    passes=[*REPEATS, *inputs.LOOK_ALIKES, *inputs.PHIS, *BRANCHES, *inputs.COUNTERS],
)
def key_assumed(failure: Failure) -> object:
    """This input comes with another `key` than `value_key`. It may give any statement a key, or
    none, and in `remove_redundant` a copy goes even if it has none. A key may be any hashable
    value, even 0 or a variable's name, and only `None` is no key. Compare the keys that it gives,
    for every phi and opcode, not their hashes or their text."""
    return failure.args[-1] is not value_key


@in_classes("one class for all that has no key", section=KEYS, passes=[main("x: int = mul a a;")])
def keyless_together(failure: Failure) -> object:
    """Nothing is known of a parameter, or of a statement whose key is `None`. Each is in a class by
    itself."""
    keys = definitions.keys_under(failure.args[0], failure.args[1], failure.output)
    return failure.flaw.rule == "keyless" and all(keys[str(v)] is None for v in failure.flaw.marked)


@in_classes("a class is left unsplit", passes=[*inputs.LOOK_ALIKES[-2:], *inputs.PHIS[:2]])
def stops_early(failure: Failure) -> object:
    """One split can cause the next, even in the same class. Check that you stop only when no class
    would split, phis included, and that keys which you compare come from the same numbers."""
    return failure.flaw.rule == "unequal" and failure.args[-1] is value_key


@in_classes("equal counters are kept apart", fails=inputs.COUNTERS[:1], passes=REPEATS)
def pessimistic(failure: Failure) -> object:
    """Each is equal to the other only if something further round the loop is. Merging never gets
    started on such a circle, so check that you begin with one class, and only split."""
    return failure.flaw.rule == "apart"
