"""The known mistakes of chapter 4. Each function is a sign of one, and its docstring the advice."""

from functools import partial

from kit.checks.chapters.ssa import inputs
from kit.checks.chapters.ssa.definitions import assigned_in, needed_phis, reaching, readings
from kit.checks.chapters.ssa.inputs import FORK, INCREMENT, JOIN, NESTED, ONE_BLOCK, PRUNED
from kit.checks.chapters.ssa.judges import Misreading, misreadings, without_undefs
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.function_traps import main
from kit.ir import Var, find_path, predecessors

WHERE, MEANING, NO_DEFINITION = "Where phis go", "What a phi means", "When there is no definition"
HOW_MANY = "How many phis?"
_BOTH_ARMS = main("br p .l .r; .r: br p .j .j; .l: x: int = id a; .j: br p .s .e; .s: print x; .e:")

in_sites = partial(mistake, "definition_sites", section=WHERE, passes=ONE_BLOCK)
in_placing = partial(mistake, "place_phis")
in_inserting = partial(mistake, "insert_phis", section=WHERE, passes=[(JOIN, {"j": {"x"}})])
in_renaming = partial(mistake, "rename_variables", section="Renaming")
with_undefs = partial(in_renaming, section=NO_DEFINITION, passes=[JOIN])


@mistake("predict_rotation", "phis run one after another", MEANING)
def in_sequence(failure: Failure) -> object:
    """All the phis of a block read their inputs before any of them assigns."""
    return failure.output[:2] == [(1, 3), (2, 2)]


@mistake("predict_phis", "a phi for a variable that is not live", HOW_MANY)
def dead_phi(failure: Failure) -> object:
    """Pruned SSA keeps a phi only if some path from it reads the variable before assigning it."""
    return failure.flaw.rule == "unwanted"


@in_sites("a definition left out", passes=["@main { }"])
def site_omitted(failure: Failure) -> object:
    """The entry defines each parameter. Whatever has a `dest` defines it, whatever its opcode, type
    and arguments; so does a phi, which is not in the body. A variable may have many sites."""
    return failure.flaw.rule == "missing"


@in_sites("one set shared by several variables", fails=[main("print a b; .on: a = id b;")])
def shared_set(failure: Failure) -> object:
    """A site of one variable has turned up in the set of another. Each needs a set of its own."""
    sites, right = failure.output, assigned_in(failure.specimen)
    wrong = [var for var in right if sites[var] != right[var]]
    twins = all(list(sites.values()).count(sites[var]) > 1 for var in wrong)
    return failure.flaw.rule == "extra" and twins


@mistake("place_phis predict_phis", "phis not counted as definitions", WHERE, fails=NESTED[:1])
def not_iterated(failure: Failure) -> object:
    """A phi is a new definition, which may meet others further on. One round is not enough."""
    if not failure.args:
        placed = {k.removeprefix("."): names for k, names in failure.output.items() if names}
        return placed == {"b": {"n"}, "e": {"best"}}
    graph, frontiers, sites, wanted = failure.args
    near = {var: set().union(*(frontiers[site] for site in sites[var])) for var in sites}
    return failure.output == {k: {v for v in sites if k in near[v]} & wanted[k] for k in graph}


@in_placing("the search stopped at an unwanted phi", HOW_MANY, fails=PRUNED[1:], passes=NESTED)
def pruned_too_soon(failure: Failure) -> object:
    """Such a block gets no phi, but it is in the iterated frontier, and so is its own frontier."""
    return failure.flaw.rule == "missing"


@in_placing("phis placed where they are not wanted", HOW_MANY, fails=PRUNED[:1])
def not_pruned(failure: Failure) -> object:
    """Definitions meet here, but a phi goes in only if its variable is also wanted."""
    return failure.flaw.rule == "unwanted"


@in_placing("a variable with one site skipped", NO_DEFINITION, fails=NESTED[1:])
def single_site_skipped(failure: Failure) -> object:
    """Its one definition can still meet something: the lack of a value, coming from the entry."""
    graph, _, sites, wanted = failure.args
    several = {var: blocks for var, blocks in sites.items() if len(blocks) > 1}
    return failure.output == needed_phis(graph, several, wanted)


@in_inserting("a phi without the right inputs", section=MEANING, passes=[(ONE_BLOCK[0], {})])
def input_missing(failure: Failure) -> object:
    """Each phi has a dict of its own, which reads its variable from every predecessor: even one
    that does not assign it, one that names the block twice, and the block itself in a loop."""
    return failure.flaw.rule == "inputs"


@in_inserting("a phi without its variable's type")
def untyped_phi(failure: Failure) -> object:
    """Take the type from `function.types()`, just as it is there. It may be `any` or `None`."""
    return failure.flaw.rule == "type"


@in_inserting("the placement not followed")
def placement_overruled(failure: Failure) -> object:
    """Where phis go has been decided already. Put in each one, even if it looks useless."""
    return failure.flaw.rule == "phis"


def _origins(failure: Failure) -> dict[Var, list[Var]]:
    """For each new name, the old names of the definitions that were given it."""
    old, new = (
        [*code.params, *(each.dest for each in code.statements() if each.dest)]
        for code in map(without_undefs, (failure.args[0], failure.output))
    )
    origins: dict[Var, list[Var]] = {}
    for before, after in zip(old, new, strict=True):
        origins.setdefault(after, []).append(before)
    return origins


def _misread(failure: Failure) -> list[Misreading]:
    assert failure.flaw.rule == "misread"
    return misreadings(failure.output, failure.args[0])


@in_renaming("one name for two definitions", section="Names that are really new", passes=ONE_BLOCK)
def name_reused(failure: Failure) -> object:
    """Each definition needs a name that the program does not have and that you have not given
    before. That goes for an `undef` too, and a parameter counts as a definition."""
    return failure.flaw.rule == "reassigned"


@in_renaming("a name kept too long", section="Why a stack?", passes=[INCREMENT, inputs.PARAMETER])
def never_popped(failure: Failure) -> object:
    """A name is in use in a block that its definition does not dominate. The walk must follow the
    tree, and take back all of a block's names once its children are done."""
    graph, entry = failure.specimen.graph(), failure.specimen.entry
    origins, homes = _origins(failure), assigned_in(failure.output)
    return not by_position.sign(failure) and all(
        origins[got] == [var] and find_path(graph, entry, pred or place[0], avoid=min(homes[got]))
        for (place, pred, var), got, _ in _misread(failure)
    )


@in_renaming("phi inputs matched by position", passes=inputs.in_each_order(FORK))
def by_position(failure: Failure) -> object:
    """The right names are there, on the wrong edges. The walk does not meet a block's predecessors
    in the order in which its phis list them."""
    wrong = _misread(failure)
    got = sorted((each.reading.place, each.got) for each in wrong)
    return got == sorted((each.reading.place, each.wanted or "") for each in wrong)


@in_renaming("the result renamed before the arguments", fails=[INCREMENT])
def dest_first(failure: Failure) -> object:
    """An instruction reads its arguments before it assigns its result, even when they are one
    variable."""
    blocks = without_undefs(failure.output).blocks
    return all(
        not pred and got == blocks[label].statements[index].dest
        for ((label, index), pred, _), got, _ in _misread(failure)
    )


@in_renaming("an operand left with its old name", passes=[INCREMENT])
def not_renamed(failure: Failure) -> object:
    """Every operand takes the name of the latest definition. That includes a terminator's, which is
    not in the body, and the block's input to the phis of every successor in the graph, whether or
    not that is its child in the tree."""
    return all(
        wanted and got == var and pred != label  # a self-loop is another matter
        for ((label, _), pred, var), got, wanted in _misread(failure)
    )


@in_renaming("parameters not on the stacks", fails=[main("print a;")], passes=[INCREMENT])
def parameters_undefined(failure: Failure) -> object:
    """A parameter is a definition that holds before the first instruction runs."""
    if failure.output is None:
        return failure.specimen.params and failure.flaw.rule.startswith("raised")
    origins, params = _origins(failure), failure.output.params
    return all(wanted in params and got not in origins for _, got, wanted in _misread(failure))


@with_undefs("no plan for an empty stack", fails=inputs.UNDEFINED[:1])
def no_undef(failure: Failure) -> object:
    """On some edges a variable has no definition yet, and a phi still needs something to read."""
    if failure.flaw.rule == "misread":
        return all(wanted is None for _, _, wanted in _misread(failure))
    function = failure.args[0]
    preds = predecessors(function.graph())
    unreached = any(reaching(function, preds, each) is None for each in readings(function))
    return unreached and failure.flaw.rule in ("raised IndexError", "raised KeyError")


@with_undefs("an `undef` of the wrong type, or in the wrong place", passes=[JOIN, _BOTH_ARMS])
def wrong_undef(failure: Failure) -> object:
    """It takes the type that `function.types()` gave its variable before any renaming. It has to
    come before every statement that reads it, and the start of the entry always does."""
    undefs = {each.dest for each in failure.output.statements() if each.op == "undef"}
    added = all(each.op != "undef" for each in failure.specimen.statements())
    too_late = failure.flaw.rule == "undefined" and added and failure.flaw.marked[-1] in undefs
    return too_late or failure.flaw.rule == "undef type"
