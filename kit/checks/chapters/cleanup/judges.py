"""Verdicts on chapter 6's answers: the result behaves as the input, and no work is left undone."""

from kit.checks.behaviour import judge_pass
from kit.checks.chapters.cleanup import definitions
from kit.checks.chapters.cleanup.definitions import is_root, located
from kit.checks.exercise import Flaw, listed
from kit.ir import Function, Var, find_path, predecessors, reverse_postorder
from kit.ir import definitions as table
from kit.support.algebra import Rule


def judge_survivors(answer: set[Var], function: Function) -> Flaw | None:
    statements, feeds = table(function), definitions.feeds(function)
    for var in sorted(answer - set(statements)):
        return Flaw("unknown", f"No instruction or phi assigns `{var}`.")
    for var in statements:
        path = find_path(feeds, var, definitions.NOTICED)
        if var in answer and not path:
            why = "no chain of readers leads from it to a root"
            return Flaw("dead", f"`{var}` goes: {why}.", (var,))
        if var not in answer and path:
            return Flaw("needed", f"`{var}` stays: {_why_needed(function, path[:-1])}.", (var,))
    return None


def _why_needed(function: Function, chain: list[Var]) -> str:
    """In words, a chain of variables, each read by the next and the last by a root."""
    if is_root(first := table(function)[chain[0]]):
        return f"`{first}` is a root"
    root = next(s for s in function.statements() if is_root(s) and chain[-1] in s.args)
    readers = [*(f"`{var}`" for var in chain[1:]), f"the root `{root}`"]
    return "it feeds " + ", which feeds ".join(readers)


def judge_ssa_pass(after: Function, before: Function) -> Flaw | None:
    """What every pass of the chapter owes: the same behaviour, SSA, and every block reachable."""
    if not after.blocks:
        return Flaw("structure", "The result has no blocks.")
    if flaw := judge_pass(before, after, ssa=True):
        return flaw
    reachable = set(reverse_postorder(after.graph(), after.entry))
    for label in after.blocks:
        if label not in reachable:
            return Flaw("unreachable", f"Nothing reaches `{label}` now, but it is kept.", (label,))
    return None


def judge_copies(after: Function, before: Function) -> Flaw | None:
    if flaw := judge_ssa_pass(after, before):
        return flaw
    for label, each in located(after):
        if other := definitions.repeated(each):
            kind = "copy" if each.op == "id" else "trivial phi"
            message = f"The {kind} `{each}` is still in `{label}`; it only repeats `{other}`."
            return Flaw(kind, message, (label, each.dest or label))
    return None


def judge_dead_code(after: Function, before: Function) -> Flaw | None:
    if flaw := judge_ssa_pass(after, before):
        return flaw
    feeds = definitions.feeds(after)
    needed = set(reverse_postorder(predecessors(feeds), definitions.NOTICED))
    dead = [(k, s) for k, s in located(after) if not is_root(s) and s.dest not in needed]
    for label, each in dead:
        if not (each.dest and feeds[each.dest]):
            message = f"`{each}` is still in `{label}`, but it has no effect and nothing reads it."
            return Flaw("unread", message, (label, each.dest or label))
    if dead:
        group = [each.dest for _, each in dead if each.dest]
        message = f"The result still assigns {listed(group)}, which nothing else reads."
        return Flaw("dead cycle", message, tuple(group))
    return None


def judge_merged(after: Function, before: Function) -> Flaw | None:
    if flaw := judge_ssa_pass(after, before):
        return flaw
    for head, tail in definitions.mergeable(after):
        message = f"`{head}` still jumps to `{tail}`, which has no other predecessor."
        return Flaw("unmerged", message, (head, tail, (head, tail)))
    return None


def judge_bypassed(after: Function, before: Function) -> Flaw | None:
    if flaw := judge_ssa_pass(after, before):
        return flaw
    for label, target in definitions.forwarders(after):
        if not definitions.phi_needs(after, label, target):
            preds = listed(predecessors(after.graph())[label])
            message = f"`{label}` only jumps to `{target}`, where {preds} could go directly."
            return Flaw("not bypassed", message, (label,))
    return None


def judge_rewritten(after: Function, before: Function, rule: Rule) -> Flaw | None:
    if flaw := judge_ssa_pass(after, before):
        return flaw
    for label, old in definitions.rewritable(after, rule, table(after)):
        new = rule(old, table(after))
        message = f"The rule still fits in `{label}`: it makes `{new}` of `{old}`."
        return Flaw("fits", message, (label, old.dest or label))
    return None
