"""The known mistakes of chapter 10. Each function is a sign of one; its docstring is the advice."""

from functools import partial

from kit.checks.chapters.postdominance import definitions, inputs
from kit.checks.chapters.postdominance.definitions import controllers, endless, escapes
from kit.checks.chapters.postdominance.inputs import EASY, STRAIGHT, TWO_ARMS, UNREAD
from kit.checks.chapters.postdominance.judges import count_branches
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.graphs import Flow
from kit.ir import OPS, Instr, Var

WHO, DYING = "Who decides whether a block runs?", "Free where the pointer dies"
DERIVING, AWAY = "Pointers made from pointers", "Pointers that get away"
in_ipdom = partial(mistake, "immediate_post_dominators", section="One way out")
in_nearest = partial(mistake, "nearest_common_post_dominator", section="Where paths meet again")
in_control = partial(mistake, "control_dependences", section=WHO, passes=EASY)
in_removal = partial(mistake, "remove_useless_code", section="Deleting branches", passes=UNREAD)
in_frees = partial(mistake, "insert_frees", section=DYING, passes=STRAIGHT)


def _with_one_return(flow: Flow) -> Flow:
    return Flow(definitions.with_exit(flow.graph, "last"), flow.entry)


@in_ipdom("the wrong nodes joined to the exit", passes=[*EASY, "abcb bd"], cure=_with_one_return)
def endless_mishandled(failure: Failure) -> object:
    """This input passes once every node leads to a single return. Each node without successors gets
    an edge to the exit, and so does each that cannot reach one of those. No other does."""
    graph = failure.args[0]
    return sum(not targets for targets in graph.values()) > 1 or endless(graph)


@in_nearest("too high when a given node is the answer", fails=inputs.GROUPS[:1], passes=TWO_ARMS)
def strict_only(failure: Failure) -> object:
    """Every node post-dominates itself, so the answer may be one of the given nodes. See where
    each climb starts, and whether a node is climbed from twice."""
    ipdom, nodes = failure.args
    right = definitions.nearest_common(ipdom, nodes)
    return right in nodes and failure.output == ipdom[right]


@in_nearest("a result that suits only some of the nodes", passes=TWO_ARMS)
def node_ignored(failure: Failure) -> object:
    """Each node may push the result higher up the tree, and none may pull it back down."""
    ipdom, nodes = failure.args
    suited = {node for node in nodes if failure.output in definitions.ancestors(ipdom, node)}
    return suited != nodes and failure.output == definitions.nearest_common(ipdom, suited)


@in_control("a controller missed")
def short_climb(failure: Failure) -> object:
    """An edge commits control to its target and to all that post-dominates it, up to the source's
    own immediate post-dominator. Check that the climb goes that far, that nothing is overwritten,
    and that every edge counts: even a node's only one, or one that the entry does not reach."""
    return failure.flaw.rule == "missing" and not self_omitted.sign(failure)


@in_control("a loop's test missing from its own controllers", fails=["abcb bd"])
def self_omitted(failure: Failure) -> object:
    """The test of a loop decides whether the test will run again. Look for the word 'strictly'."""
    strict = {b: found - {b} for b, found in controllers(*failure.args).items()}
    return failure.output == strict and not endless(failure.args[0])


@in_control("the relation the wrong way round", fails=["abd acd"], passes=())
def inverted(failure: Failure) -> object:
    """Each node maps to the branches that decide about it, not to the nodes that it decides."""
    right = controllers(*failure.args)
    return failure.output == {a: {b for b in right if a in right[b]} for a in right}


@in_removal("an instruction that may fail removed", passes=[*UNREAD, "br c .a .z; .a: print; .z:"])
def failure_dropped(failure: Failure) -> object:
    """Ending in an error is behaviour too, even if nothing reads the instruction's result. `OPS`
    says which opcodes may fail."""
    kept = failure.output.types()
    gone = [e for b in failure.args[0].blocks.values() for e in b.body if e.dest not in kept]
    risky = any(OPS[each.op].may_fail and not OPS[each.op].effect for each in gone)
    return risky and failure.flaw.rule in ("no-failure", "output")


@in_removal("wrong once a branch has gone")
def branch_lost(failure: Failure) -> object:
    """A `br` must stay if it controls a needed block: one with a useful statement, be it only
    another `br`, or any predecessor of a useful phi. If it may go, see where its jump leads."""
    shown = failure.flaw.rule in ("output", "value", "no-failure", "phi-missing", "phi-extra")
    fewer = count_branches(failure.output) < count_branches(failure.args[0])
    return shown and fewer and not failure_dropped.sign(failure)


@in_removal("a loop that may not end removed", section="A loop that computes nothing")
def loop_deleted(failure: Failure) -> object:
    """The loop computes nothing useful, but it keeps the code after it from running. That holds
    of every loop, even one of a single block, or with two entries."""
    fewer = count_branches(failure.output) < count_branches(failure.args[0])
    return failure.flaw.rule == "ends" or failure.flaw.rule == "endless" and fewer


@in_removal("useless branches kept")
def branches_kept(failure: Failure) -> object:
    """Only a needed block that it controls can save a `br`. Either a block was taken for needed
    that is not, or an unmarked `br` was never turned into a jump."""
    return failure.flaw.rule == "branches"


def _owner(failure: Failure) -> Var:
    """The allocation that the flaw is about."""
    owners = definitions.allocations(failure.args[0])
    return next(each for each in failure.flaw.marked if isinstance(each, str) and each in owners)


def _is_freed(failure: Failure) -> bool:
    return Instr("free", args=[_owner(failure)]) in failure.output.statements()


def _stays(failure: Failure) -> bool:
    return not escapes(failure.args[0], _owner(failure))


@in_frees("an allocation freed on some paths only")
def edges_forgotten(failure: Failure) -> object:
    """Follow the run that leaks. A pointer can be live at the end of a block and dead at the start
    of a successor. Each that dies on an edge needs a `free` there, on every trip of a loop."""
    return failure.flaw.rule == "leak" and _is_freed(failure)


@in_frees("no `free` at all for an allocation that does not escape", section=AWAY)
def never_freed(failure: Failure) -> object:
    """None of the four rules holds of its own family. Does your code take it to escape? If not,
    see where it takes it to die. That may be on an edge or, if nothing reads it, at its `alloc`."""
    return failure.flaw.rule == "leak" and not _is_freed(failure)


@in_frees("a `free` that runs with nothing to free", section="Five ways to go wrong")
def freed_at_join(failure: Failure) -> object:
    """An allocation dies once, however many pointers it has. Look for a `free` for each pointer, or
    one in a loop, or at a join point, which runs for every edge into it."""
    return failure.flaw.rule in ("double free", "undefined") and _stays(failure)


@in_frees("freed while it is still in use", section=DERIVING)
def alias_ignored(failure: Failure) -> object:
    """The memory is wanted until the last use of any member of its family, which grows through any
    number of copies, `ptradd`s and phis. In a loop, the last in the text is not last in time."""
    return failure.flaw.rule == "use after free" and _stays(failure)


@in_frees("an allocation that escapes freed", section=AWAY)
def escape_freed(failure: Failure) -> object:
    """The pointer has gone where this function's variables no longer show whether it is in use.
    Try each of the four rules on every member of the family."""
    return failure.flaw.rule != "leak" and not _stays(failure)


@in_frees("memory held longer than it is needed", passes=STRAIGHT[:1])
def freed_late(failure: Failure) -> object:
    """Something dead is still held when an `alloc` runs. Check what counts as a use, and where in
    its block each `free` goes."""
    return failure.flaw.rule == "peak"
