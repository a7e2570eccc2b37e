"""The known mistakes of chapter 10. Each function is a sign of one; its docstring is the advice."""

from functools import partial

from kit.checks.chapters.dominance.definitions import reachable
from kit.checks.chapters.postdominance import definitions, inputs
from kit.checks.chapters.postdominance.definitions import controllers, endless, escapes, family
from kit.checks.chapters.postdominance.inputs import DO_WHILE, EASY, STRAIGHT, TWO_ARMS, UNREAD
from kit.checks.chapters.postdominance.judges import count_branches
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.graphs import Flow
from kit.ir import OPS, Block, Var, find_path, predecessors

WHO, DYING = "Who decides whether a block runs?", "Free where the pointer dies"
DERIVING, AWAY = "Pointers made from pointers", "Pointers that get away"
in_ipdom = partial(mistake, "immediate_post_dominators", section="One way out")
in_nearest = partial(mistake, "nearest_common_post_dominator", section="Where paths meet again")
in_control = partial(mistake, "control_dependences", section=WHO, passes=EASY)
in_removal = partial(mistake, "remove_useless_code", section="Deleting branches", passes=UNREAD)
in_frees = partial(mistake, "insert_frees", section=DYING, passes=STRAIGHT)


def _with_one_return(flow: Flow) -> Flow:
    return Flow(definitions.with_exit(flow.graph, "last"), flow.entry)


def _all_reached(flow: Flow) -> Flow:
    return Flow({"first": list(flow.graph)} | flow.graph, "first")


@in_ipdom("a return not joined to the exit", passes=EASY, cure=_with_one_return)
def one_return(failure: Failure) -> object:
    """Every node without successors is a return. There may be several, reached or not."""
    graph = failure.args[0]
    return sum(not targets for targets in graph.values()) > 1 and not endless(graph)


@in_ipdom("a name of your own for the exit", fails=[("ab", "the_end")])
def exit_misnamed(failure: Failure) -> object:
    """A block may be called anything, so the caller chooses the virtual exit's name."""
    return failure.flaw.rule == "unknown"


@in_ipdom(
    "the wrong nodes joined to the exit",
    section="Loops with no way out",
    passes=["abd ace", "abcb bd"],
    cure=_with_one_return,
)
def endless_mishandled(failure: Failure) -> object:
    """The smallest failing input has a loop with no way out. Each node that cannot reach a return
    gets an edge to the exit, no other does, and those edges count when the tree is built."""
    return endless(failure.args[0])


@in_nearest("the nodes themselves ruled out", fails=inputs.GROUPS[:1], passes=TWO_ARMS)
def strict_only(failure: Failure) -> object:
    """Every node post-dominates itself, so the answer may be one of the given nodes."""
    ipdom, nodes = failure.args
    right = definitions.nearest_common(ipdom, nodes)
    return right in nodes and failure.output == ipdom[right]


@in_nearest("one of the nodes has no say", passes=TWO_ARMS)
def node_ignored(failure: Failure) -> object:
    """The result suits some of the nodes. Each of the others may push it higher up the tree, and
    none may pull it back down."""
    ipdom, nodes = failure.args
    suited = {node for node in nodes if failure.output in definitions.ancestors(ipdom, node)}
    return suited != nodes and failure.output == definitions.nearest_common(ipdom, suited)


def _missing(failure: Failure) -> list[tuple[str, str]]:
    """Each controller that the answer lacks, with the node that it controls."""
    right = controllers(*failure.args)
    return [(a, b) for b in right for a in right[b] - failure.output[b]]


@in_control("the climb from an edge ends too soon")
def short_climb(failure: Failure) -> object:
    """Taking an edge also commits control to whatever post-dominates the edge's target, all the
    way up to the branch's own immediate post-dominator."""
    graph, missing = failure.args[0], _missing(failure)
    return any(a != b for a, b in missing) and all(b not in graph[a] for a, b in missing)


@in_control("a loop's test missing from its own controllers", fails=["abcb bd"])
def self_omitted(failure: Failure) -> object:
    """The test of a loop decides whether the test will run again. Look for the word 'strictly'."""
    return failure.output == {b: found - {b} for b, found in controllers(*failure.args).items()}


@in_control("nodes with one successor skipped", fails=["abcb ad"], passes=["abcb bd"])
def jumps_skipped(failure: Failure) -> object:
    """A node that cannot reach a return has a second way to go: its edge to the virtual exit."""
    return {len(failure.args[0][a]) for a, _ in _missing(failure)} == {1}


@in_control("only what one node reaches is looked at", fails=["a xy xz"], cure=_all_reached)
def part_ignored(failure: Failure) -> object:
    """Post-dominance takes no notice of the entry. Every key of the graph counts, whether or not
    the first one reaches it."""
    graph = failure.args[0]
    return len(reachable(graph, next(iter(graph)))) < len(graph)


@in_control("nodes without a controller left out", fails=["abd acd"], passes=())
def empty_omitted(failure: Failure) -> object:
    """A node that runs whatever happens is still a key, with an empty set."""
    return failure.output == {b: found for b, found in controllers(*failure.args).items() if found}


@in_control("the relation the wrong way round", fails=["abd acd"], passes=())
def inverted(failure: Failure) -> object:
    """Each node maps to the branches that decide about it, not to the nodes that it decides."""
    right = controllers(*failure.args)
    return failure.output == {a: {b for b in right if a in right[b]} for a in right}


@in_removal("an instruction that may fail removed")
def failure_dropped(failure: Failure) -> object:
    """Ending in an error is behaviour too, even if nothing reads the instruction's result. `OPS`
    says which opcodes may fail."""
    kept = {each.dest for each in failure.output.statements()}
    gone = [e for b in failure.args[0].blocks.values() for e in b.body if e.dest not in kept]
    risky = any(OPS[each.op].may_fail and not OPS[each.op].effect for each in gone)
    return risky and failure.flaw.rule in ("no-failure", "output")


@in_removal("only the innermost branch kept", fails=inputs.EFFECTS[4:5], passes=inputs.EFFECTS[3:4])
def outer_branch_lost(failure: Failure) -> object:
    """A useful branch is a statement like any other: something decides whether it runs."""
    (function, _, above), kept = failure.args, failure.output.blocks
    inner = [a for a in function.blocks if function.blocks[a].terminator.op == "br"]
    return any(kept[a].terminator.op != "br" for b in inner for a in above[b] if a in kept)


@in_removal("the branch that feeds a phi lost", section="What a phi needs", passes=inputs.EFFECTS)
def phi_branch_lost(failure: Failure) -> object:
    """A phi's value depends on the edge that control arrives by, even if the blocks are empty.
    That makes every one of its predecessors needed."""
    function, result = failure.args[0], failure.output
    before, after = predecessors(function.graph()), predecessors(result.graph())
    changed = any(block.phis and before[k] != after[k] for k, block in result.blocks.items())
    return changed and failure.flaw.rule != "ends"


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


def _readers(failure: Failure) -> set[str]:
    """The opcodes that read a member of its family."""
    members = family(failure.args[0], _owner(failure))
    return {each.op for each in failure.args[0].statements() if members.intersection(each.args)}


def _freeing(failure: Failure) -> list[Block]:
    """The block of each `free` of it."""
    blocks, args = failure.output.blocks.values(), [_owner(failure)]
    return [b for b in blocks for each in b.body if each.op == "free" and each.args == args]


@in_frees("an allocation that nothing reads never freed", fails=["new p;"])
def unread_leaked(failure: Failure) -> object:
    """A pointer with no reader has no last reader. Where does it die?"""
    return failure.flaw.rule == "leak" and not _readers(failure)


@in_frees("a death on an edge missed", passes=[*STRAIGHT, "new p;"])
def edges_forgotten(failure: Failure) -> object:
    """A pointer can be live at the end of a block and dead at the start of a successor, when a
    branch turns away from its uses. Each that dies on an edge needs a `free` there."""
    forks = any(len(targets) > 1 for targets in failure.args[0].graph().values())
    return failure.flaw.rule == "leak" and forks and not never_freed.sign(failure)


@in_frees("no `free` at all for an allocation that does not escape", section=AWAY)
def never_freed(failure: Failure) -> object:
    """None of the four rules holds of its own family. Does your code take it to escape? If not,
    see where it takes it to die."""
    types = failure.args[0].types().values()
    doubtful = _readers(failure) & {"call", "phi"} or any("<ptr" in type for type in types)
    return failure.flaw.rule == "leak" and doubtful and not _freeing(failure)


@in_frees("a free where paths have already met")
def freed_at_join(failure: Failure) -> object:
    """A join point runs for every edge into it, and on one of them there is nothing to free."""
    function, owner = failure.args[0], _owner(failure)
    preds, members = predecessors(failure.output.graph()), family(function, owner)
    joins = [block.body for block in _freeing(failure) if len(preds[block.label]) > 1]
    read = [{var for each in body if each.op != "free" for var in each.args} for body in joins]
    misplaced = failure.flaw.rule in ("double free", "undefined") and not escapes(function, owner)
    return misplaced and any(map(members.isdisjoint, read))


@in_frees("one free for each pointer that dies", section=DERIVING)
def freed_for_each(failure: Failure) -> object:
    """One block frees the same allocation twice. However many of its pointers die together, the
    allocation dies once."""
    labels = [block.label for block in _freeing(failure)]
    return failure.flaw.rule == "double free" and len(set(labels)) < len(labels)


@in_frees("a free in a loop that still uses it", section="Five ways to go wrong", fails=[DO_WHILE])
def freed_in_loop(failure: Failure) -> object:
    """The last use in the text is not the last in time, if control can come round again."""
    graph, home = failure.output.graph(), definitions.allocations(failure.output)[_owner(failure)]
    again = [find_path(graph, s, b.label, home) for b in _freeing(failure) for s in b.successors]
    return failure.flaw.rule in ("use after free", "double free") and any(again)


@in_frees("freed while a derived pointer is still in use", section=DERIVING, passes=[DO_WHILE])
def alias_ignored(failure: Failure) -> object:
    """The memory is wanted until the last use of any member. A family grows through any number
    of copies, `ptradd`s and phis, and a phi may belong to several."""
    function, owner = failure.args[0], _owner(failure)
    derived = failure.flaw.marked[1] != owner and not escapes(function, owner)
    return failure.flaw.rule == "use after free" and derived


@in_frees("an allocation that escapes freed", section=AWAY)
def escape_freed(failure: Failure) -> object:
    """The pointer has gone where this function's variables no longer show whether it is in use.
    Try each of the four rules on every member of the family."""
    return failure.flaw.rule != "leak" and escapes(failure.args[0], _owner(failure))


@in_frees("memory held longer than it is needed", passes=STRAIGHT[:1])
def freed_late(failure: Failure) -> object:
    """Something dead is still held when an `alloc` runs. Check what counts as a use, and where in
    its block each `free` goes."""
    return failure.flaw.rule == "peak"
