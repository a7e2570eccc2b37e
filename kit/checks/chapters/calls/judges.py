"""Verdicts on chapter 16's answers, each with a witness."""

from collections import Counter
from collections.abc import Collection

from kit.checks.behaviour import judge_pass
from kit.checks.chapters.calls import definitions
from kit.checks.exercise import Flaw, listed
from kit.ir import Function, Graph, Program, find_path
from kit.support.calls import IMPURE, PURE, TOTAL, Summary, without_uncalled
from kit.support.lattice import UNSET, VARYING

_CYCLES = {"loop": "has a loop", "recursion": "is recursive"}


def judge_components(found: list[list[str]], graph: Graph) -> Flaw | None:
    times = Counter(name for component in found for name in component)
    if flaw := _judge_names(times, graph):
        return flaw
    if twice := [name for name in times if times[name] > 1]:
        return Flaw("twice", f"`{twice[0]}` is listed more than once.", (twice[0],))
    if [] in found:
        return Flaw("empty", "One of your components is empty.")
    place = {name: index for index, component in enumerate(found) for name in component}
    right = {name: each for each in definitions.components_of(graph) for name in each}
    for first, *others in found:
        for other in (name for name in others if name not in right[first]):
            a, b = (other, first) if find_path(graph, first, other) else (first, other)
            message = f"`{a}` and `{b}` are in one component, but `{a}` cannot reach `{b}`."
            return Flaw("merged", message, (a, b))
    for name in graph:
        if place[name] != place[other := right[name][0]]:
            cycle = " → ".join(find_path(graph, name, other) + find_path(graph, other, name)[1:])
            return Flaw("split", f"`{name}` and `{other}` belong together: {cycle}.", (name, other))
    for caller in graph:
        for callee in (name for name in graph[caller] if place[name] > place[caller]):
            message = f"`{caller}` calls `{callee}`, so the component of `{callee}` must be first."
            return Flaw("order", message, ((caller, callee),))
    return None


def _judge_names(found: Collection[str], right: Collection[str]) -> Flaw | None:
    if missing := [name for name in right if name not in found]:
        return Flaw("missing", f"The result leaves out {listed(missing)}.")
    if extra := [name for name in found if name not in right]:
        return Flaw("extra", f"There is no function called `{extra[0]}`.")
    return None


def judge_effects(found: dict[str, str], program: Program, components: object = ()) -> Flaw | None:
    right = definitions.verdicts(program)
    if flaw := _judge_names(found, right):
        return flaw
    for name in sorted(right, key=lambda name: right[name].culprit != name):  # the cause first
        effect, cause, culprit = right[name]
        if found[name] not in (IMPURE, PURE, TOTAL):
            return Flaw("word", f"{found[name]!r} is not `IMPURE`, `PURE` or `TOTAL`.")
        if found[name] == effect:
            continue
        start = f"`@{name}` is {effect}, but you call it {found[name]}"
        if found[name] == IMPURE or effect == TOTAL:
            what = "print or use memory" if found[name] == IMPURE else "fail or run for ever"
            return Flaw("cautious", f"{start}. Nothing that it reaches can {what}.")
        who = "It" if culprit == name else f"It reaches `@{culprit}`, which"
        rule = "callee" if culprit != name else "cycle" if cause in _CYCLES else "opcode"
        return Flaw(rule, f"{start}. {who} {_CYCLES.get(cause, f'has a `{cause}`')}.")
    return None


def judge_loop(result: Function, function: Function) -> Flaw | None:
    if flaw := judge_pass(function, result, ssa=True):
        return flaw
    sites, tails = definitions.own_calls(function), definitions.tail_calls(function)
    if (left := len(definitions.own_calls(result))) > len(sites) - len(tails):
        had = f"The input calls itself in {len(sites)} place(s), with tail calls in {listed(tails)}"
        return Flaw("left", f"{had}. Your result still calls itself in {left}.")
    return None


def judge_inlined(result: Program, program: Program) -> Flaw | None:
    if not result.functions:
        return Flaw("empty", "The result has no functions.")
    if flaw := judge_pass(program, result, ssa=True):
        return flaw
    sites = definitions.call_sites(program)
    for name, function in result.functions.items():
        if name != function.name or name not in program.functions:
            return Flaw("name", f"The key `{name}` is not the name that its function had.")
        if name != program.main.name and sites[name] == 0:
            return Flaw("uncalled", f"`@{name}` is still there, and the start cannot reach it.")
        if name != program.main.name and sites[name] == 1:
            return Flaw("left", f"`@{name}` is still there, though only one place called it.")
    live = without_uncalled(program).functions
    returning = all([] in function.graph().values() for function in live.values())
    for name in sites if returning else ():  # otherwise `inline` may have deleted calls
        if sites[name] > 1 and name not in result.functions:
            return Flaw("grown", f"`@{name}` has gone, though {sites[name]} places called it.")
    before, after = _work(Program(live)), _work(result)
    for op in sorted(after - before):
        places = f"`{op}` was in {before[op]} place(s), and is in {after[op]}"
        return Flaw("grown", f"Code was duplicated: {places}.")
    return None


def _work(program: Program) -> Counter[str]:
    ops = (each.op for function in program.functions.values() for each in function.statements())
    return Counter(op for op in ops if op not in ("id", "phi", "jmp", "undef"))


def judge_summaries(found: dict[str, Summary], program: Program) -> Flaw | None:
    right = definitions.least_summaries(program)
    if flaw := _judge_names(found, right):
        return flaw
    for name, function in program.functions.items():
        if len(found[name].params) != len(function.params):
            return Flaw("count", f"`@{name}` has {len(function.params)} parameter(s).")
        places = [*(f"parameter `{param}`" for param in function.params), "result"]
        values = ([*each[name].params, each[name].result] for each in (found, right))
        for place, yours, least in zip(places, *values, strict=True):
            if yours != least:
                high = yours is VARYING or least is UNSET
                why = "no rule forces it that high" if high else "it can take more than that"
                message = f"The {place} of `@{name}` is `{least!r}`. You have `{yours!r}`"
                return Flaw("too high" if high else "too low", f"{message}, but {why}.")
    return None
