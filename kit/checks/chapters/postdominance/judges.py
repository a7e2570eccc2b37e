"""Verdicts on chapter 10's answers, each with a witness: a path, or a run."""

from collections.abc import Collection, Iterator

from kit.checks import behaviour
from kit.checks.behaviour import BUDGET, Behaviour, behaviours, judge_form, judge_signature, observe
from kit.checks.chapters.postdominance import definitions
from kit.checks.chapters.postdominance.definitions import Controllers, Ipdom, ancestors
from kit.checks.exercise import Flaw, listed
from kit.checks.subjects.memory import with_caller
from kit.ir import Function, Graph, Label, OutOfSteps, find_path
from kit.support.memory_trace import MemoryTrace, trace_memory


def judge_ipdom(ipdom: Ipdom, graph: Graph, exit: Label) -> Flaw | None:
    if flaw := _judge_keys(ipdom, graph):
        return flaw
    if ipdom == (right := definitions.closest_post_dominators(graph, exit)):
        return None
    whole = definitions.with_exit(graph, exit)
    for node in graph:
        claimed = ipdom[node]
        if claimed == node:
            return Flaw("strict", f"`{node}` cannot be its own immediate post-dominator.", (node,))
        if claimed not in whole:
            message = f"`{node}` is mapped to `{claimed}`, which is neither a node nor the exit"
            return Flaw("unknown", f"{message}, here called `{exit}`.", (node,))
        if claimed not in ancestors(right, node):
            path = find_path(whole, node, exit, claimed)
            message = f"`{claimed}` does not post-dominate `{node}`: {' → '.join(path)} avoids it"
            if graph[path[-2]]:
                message += f" (`{path[-2]}` cannot reach a return, so it has an edge to `{exit}`)"
            return Flaw("post-dominates", f"{message}.", (node, *zip(path, path[1:], strict=False)))
    for node in graph:
        if ipdom[node] != right[node]:
            message = f"`{ipdom[node]}` is not the closest strict post-dominator of `{node}`"
            witness = f"every path from `{node}` to `{exit}` meets `{right[node]}` first"
            return Flaw("closest", f"{message}: {witness}.", (node,))
    return None


def judge_nearest(found: Label, ipdom: Ipdom, nodes: set[Label]) -> Flaw | None:
    for node in sorted(nodes):
        if found not in (chain := ancestors(ipdom, node)):
            message = f"`{found}` does not post-dominate `{node}`, whose post-dominators are"
            return Flaw("common", f"{message} {listed(chain)}.", (node, found))
    if found != (right := definitions.nearest_common(ipdom, nodes)):
        message = f"`{found}` post-dominates {listed(nodes)}, but so does `{right}`"
        return Flaw("nearest", f"{message}, which is nearer.", (found,))
    return None


def judge_controllers(found: Controllers, graph: Graph, ipdom: Ipdom) -> Flaw | None:
    if flaw := _judge_keys(found, graph):
        return flaw
    for node, right in definitions.controllers(graph, ipdom).items():
        for branch in sorted(right - found[node]):
            edge = next(target for target in graph[branch] if node in ancestors(ipdom, target))
            message = (
                f"`{branch}` is missing from the controllers of `{node}`: the edge {branch} → "
                f"{edge} commits control to `{node}`, which does not strictly post-dominate "
                f"`{branch}`."
            )
            return Flaw("missing", message, (node, (branch, edge)))
        for branch in sorted(found[node] - right):
            because = f"post-dominates no successor of `{branch}`"
            if node in ancestors(ipdom, branch)[1:]:
                because = f"comes whichever way `{branch}` goes"
            return Flaw("extra", f"`{branch}` does not control `{node}`, which {because}.", (node,))
    return None


def _judge_keys(found: Collection[Label], graph: Graph) -> Flaw | None:
    for node in graph:
        if node not in found:
            return Flaw("no key", f"The node `{node}` is not a key of the result.", (node,))
    for node in found:
        if node not in graph:
            return Flaw("extra key", f"`{node}` is not a node of `graph`, so must not be a key.")
    return None


def judge_removal(result: Function, function: Function, *analyses: object) -> Flaw | None:
    if flaw := judge_signature(function, result) or judge_form(result, ssa=True):
        return flaw
    for args, expected in behaviours(function):
        given = behaviour.with_arguments(function, args)
        got = observe(result, args, BUDGET // 4 if _runs_on(expected) else 4 * BUDGET)
        if _runs_on(expected) and not _runs_on(got):  # the input may only be slower
            expected = observe(function, args, 10 * BUDGET)
        if not _runs_on(expected):
            if flaw := behaviour.difference(expected, got, given):
                return flaw
        elif not _runs_on(got):
            return _flaw("ends", f"{given}the input loops for ever, but the result ends")
        elif got.output != expected.output:
            # Neither run is over, so one may be ahead, if the input is still printing.
            shorter, longer = sorted([expected.output, got.output], key=len)
            silent = observe(function, args, BUDGET // 2).output == expected.output
            far_behind = 20 * len(got.output) < len(expected.output)
            if silent or far_behind or not longer.startswith(shorter):
                return _flaw("output", f"{given}neither ends, but the result prints something else")
    return None


def _runs_on(did: Behaviour) -> bool:
    return isinstance(did.trap, OutOfSteps)


def count_branches(result: Function, *args: object) -> int:
    return sum(block.terminator.op == "br" for block in result.blocks.values())


def count_statements(result: Function, *args: object) -> int:
    return sum(len(block.phis) + len(block.body) for block in result.blocks.values())


def _traces(result: Function, function: Function) -> Iterator[tuple[str, Behaviour, MemoryTrace]]:
    """For each run: the words that introduce it, what the input did, and what the result does."""
    before, after = with_caller(function), with_caller(result)
    for args, did in behaviours(before):
        trace = trace_memory(after, args, 20 * did.steps + 200)
        yield behaviour.with_arguments(before, args), did, trace


def judge_frees(result: Function, function: Function) -> Flaw | None:
    if flaw := judge_signature(function, result) or judge_form(with_caller(result), ssa=True):
        return flaw
    owners = definitions.allocations(function)
    for given, did, trace in _traces(result, function):
        if trace.trap and trace.trap.cause in ("double free", "use after free"):
            pointer, owner = next(iter(trace.dangling.items()))
            fate = "freed twice" if trace.trap.cause == "double free" else "used after it is freed"
            user = ", by the caller" if pointer == "caller.got" else f", through `{pointer}`"
            message = f"{given}the allocation of `{owner}` is {fate}{user * (pointer != owner)}"
            return _flaw(trace.trap.cause, message, owner, pointer)
        if trace.trap:
            return _flaw("fails", f"{given}the result fails: {trace.trap}")
        if trace.output != did.output:
            wanted, came = (listed(each.output.splitlines()) for each in (did, trace))
            return _flaw("output", f"{given}the input prints {wanted}, but the result {came}")
        for owner in dict.fromkeys(trace.leaked):
            if not (owner in owners and definitions.escapes(function, owner)):
                made = trace.made.count(owner)
                freed = made - trace.leaked.count(owner)
                counts = f"its `alloc` runs {_times(made)} and is freed {_times(freed)}"
                if not freed:
                    counts = "it does not escape, and is never freed"
                return _flaw("leak", f"{given}`{owner}` leaks: {counts}", owner)
    return None


def peaks(result: Function, function: Function) -> dict[str, int]:
    """The most cells held at once, in each run."""
    return {given: trace.peak for given, _, trace in _traces(result, function)}


def _flaw(rule: str, text: str, *marked: str) -> Flaw:
    return Flaw(rule, f"{text[0].upper()}{text[1:]}.", marked)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
