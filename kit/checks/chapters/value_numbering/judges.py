"""Verdicts on chapter 14's answers."""

from itertools import chain

from kit.checks.behaviour import judge_pass
from kit.checks.chapters.value_numbering import definitions
from kit.checks.exercise import Flaw, listed
from kit.ir import Function, Graph, Label, Var
from kit.support.expressions import Expression, Key


def judge_in_place(after: Function, before: Function, ssa: bool = True) -> Flaw | None:
    """What both passes owe: the same behaviour, from the same blocks and edges."""
    if not after.blocks:
        return Flaw("graph", "The result has no blocks.")
    if flaw := judge_pass(before, after, ssa):
        return flaw
    old, new = ({label: {*f.graph()[label]} for label in f.blocks} for f in (before, after))
    if old != new:
        return Flaw("graph", "The result should have the same blocks and edges as the input.")
    return None


def judge_local(after: Function, before: Function) -> Flaw | None:
    if flaw := judge_in_place(after, before, ssa=False):
        return flaw
    for label, block in after.blocks.items():
        for instr, holder in definitions.recomputed(block):
            message = f"`{instr}` is still in `{label}`, though `{holder}` holds that value."
            return Flaw("recomputed", message, (str(instr.dest), holder))
    return None


def judge_available(answer: dict[Label, set[Expression]], function: Function) -> Flaw | None:
    if odd := answer.keys() ^ function.blocks.keys():
        return Flaw("keys", f"The keys should be just the blocks; they differ in {listed(odd)}.")
    right = definitions.available(function)
    for label in function.blocks:
        for each in sorted(answer[label] - right[label]):
            if each not in definitions.expressions(function):
                return Flaw("unknown", f"`{each}` is not an expression of this function.")
            path = definitions.paths_without(function, each)[label]
            route = f"along {' → '.join(f'`{step}`' for step in path)}"
            why = f"{route}, it is not computed, or an argument is assigned after it"
            why = why if path[1:] else "nothing has been computed yet"
            message = f"`{' '.join(each)}` is not available at the start of `{label}`: {why}."
            return Flaw("unavailable", message, (label,))
    for label in function.blocks:
        for each in sorted(right[label] - answer[label]):
            why = "every path to it computes that, and assigns no argument afterwards"
            return Flaw("missed", f"`{label}` lacks `{' '.join(each)}`, but {why}.", (label,))
    return None


def judge_removed(after: Function, before: Function, tree: Graph, key: Key) -> Flaw | None:
    if flaw := judge_in_place(after, before):
        return flaw
    if new := after.types().keys() - before.types().keys():
        return Flaw("renamed", f"The result has {listed(new)}, which the input does not.")
    seen = definitions.as_the_walk_sees(after, before, tree)
    for each, other in chain(definitions.copies(seen), definitions.repeats(seen, key)):
        rule = each.op if each.op in ("id", "phi") else "instruction"
        message = f"`{each.dest}` is still assigned, though it only repeats `{other}`."
        return Flaw(f"{rule} left", message, (str(each.dest), other))
    return None


def judge_classes(number: dict[Var, int], function: Function, key: Key) -> Flaw | None:
    if odd := number.keys() ^ function.types().keys():
        return Flaw("keys", f"The keys should be just the variables; they differ in {listed(odd)}.")
    keys, first = definitions.keys_under(function, key, number), dict[int, Var]()
    for var in keys:
        other = first.setdefault(number[var], var)
        pair = f"`{other}` and `{var}` have the same number"
        if other != var and None in (keys[var], keys[other]):
            alone = var if keys[var] is None else other
            return Flaw("keyless", f"{pair}, but `{alone}` has no key.", (other, var))
        if keys[other] != keys[var]:
            why = f"under your numbers their keys are `{keys[other]}` and `{keys[var]}`"
            return Flaw("unequal", f"{pair}, but {why}.", (other, var))
    first = {}
    for var, right in definitions.congruence(function, key).items():
        if number[other := first.setdefault(right, var)] != number[var]:
            message = f"`{other}` and `{var}` are congruent, but have different numbers."
            return Flaw("apart", message, (other, var))
    return None
