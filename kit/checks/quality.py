"""The ways to hold an answer to the reference: a count not to pass, and things to find."""

from collections.abc import Callable, Collection
from math import floor
from typing import Any

from kit.checks.exercise import Flaw, Quality, listed


def at_most(count: Callable[..., float], what: str, margin: float = 0, spare: int = 0) -> Quality:
    """`count(output, *args)` may pass the reference's by the share `margin`, and `spare` more.

    `what` goes before the count in the message, around `{}`: "The result has {} phis".
    """

    def shortfall(yours: float, best: float) -> Flaw | None:
        allowed = floor(best * (1 + margin)) + spare
        if yours <= allowed:
            return None
        limit = f", and {allowed:g} would be accepted" if allowed > best else ""
        return Flaw("too many", f"{what.format(f'{yours:g}')}; the reference has {best:g}{limit}.")

    return Quality(count, shortfall)


def at_least(found: Callable[..., Collection[Any]], what: str) -> Quality:
    """`found(output, *args)` must include all that the reference finds.

    `what` is the message, around `{}` for what was missed: "The load of {} can go too."
    """

    def shortfall(yours: set[Any], best: set[Any]) -> Flaw | None:
        missed = sorted(best - yours)
        return Flaw("missed", what.format(listed(missed)), tuple(missed)) if missed else None

    return Quality(lambda *args: set(found(*args)), shortfall)


def in_every_run(counts: Callable[..., dict[str, int]], rule: str, what: str) -> Quality:
    """`counts(output, *args)` has a number for each run, by the words that introduce that run.

    None may pass the reference's. `what` is what the result does, around `{}`: "makes {} boxes".
    """

    def shortfall(yours: dict[str, int], best: dict[str, int]) -> Flaw | None:
        for run in (run for run in best if yours[run] > best[run]):
            message = f"the result {what.format(yours[run])}, and the reference only {best[run]}"
            return Flaw(rule, f"{run.rstrip(', ') or 'In a run'}, {message}.")
        return None

    return Quality(counts, shortfall)


def all_of(**parts: Quality) -> Quality:
    """Several comparisons. The first to fall short gives its name as the flaw's rule."""

    def measure(*args: Any) -> dict[str, Any]:
        return {name: part.measure(*args) for name, part in parts.items()}

    def shortfall(yours: dict[str, Any], best: dict[str, Any]) -> Flaw | None:
        for name, part in parts.items():
            if flaw := part.shortfall(yours[name], best[name]):
                return Flaw(name, flaw.message, flaw.marked)
        return None

    return Quality(measure, shortfall)
