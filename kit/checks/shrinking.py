"""Making a failing case small and plain, while it stays valid and breaks the same rule."""

from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import Any

from kit.checks.cases import Case, case_of
from kit.checks.runner import Runner
from kit.checks.subjects.names import plain_names
from kit.checks.trial import SECONDS, Trial, try_case

MAX_TRIES = 1_500  # smaller cases offered to an answer
MAX_TEXT = 3_000_000  # characters in all of those, which is what bounds a large case
MAX_COSTLY_TRIES = 30  # of those, the ones that hang or lose the worker


def shrink(runner: Runner, trial: Trial, seconds: float = SECONDS) -> Trial:
    """Keep taking a smaller case that fails in the same way, until there is none."""
    shrinker = _Shrinker(runner, trial, seconds)
    if trial.case.family:
        shrinker.descend()
    shrinker.reduce()
    if shrinker.tidy():  # which may have unlocked a further step
        shrinker.reduce()
        shrinker.tidy()
    best = shrinker.best
    if trial.rule == "hang" and best is not trial:  # the short limit may have wronged a slow answer
        again = try_case(runner, best.case, seconds / 4)
        return again if again.rule == "hang" else trial
    return best


class _Shrinker:
    def __init__(self, runner: Runner, trial: Trial, seconds: float) -> None:
        self.runner, self.best = runner, trial
        self.seconds = seconds / (4 if trial.case.family else 50)
        self.tried = {trial.case.text}
        self.spent = self.costly = 0

    @property
    def tired(self) -> bool:
        limits = (
            (len(self.tried), MAX_TRIES),
            (self.spent, MAX_TEXT),
            (self.costly, MAX_COSTLY_TRIES),
        )
        return any(used >= limit for used, limit in limits)

    def take(self, case: Case) -> bool:
        """Make this the best case, if it will do."""
        if case.text in self.tried:
            return False
        self.tried.add(case.text)
        self.spent += len(case.text)
        case.precision = self.best.imprecise
        if not case.valid:
            return False
        result = try_case(self.runner, case, self.seconds)
        self.costly += result.rule in ("hang", "died")
        if result.rule == self.best.rule:
            self.best = result
        return self.best is result

    def descend(self) -> None:
        """Look for the smallest member of a large case's family that fails."""
        case = self.best.case
        assert case.family
        passes, fails = 0, case.family.deep
        while fails - passes > 1:
            size = min(2 * passes + 1, (passes + fails) // 2)
            member = case_of(case.exercise, case.family.make(size), Random(0))
            member.family = case.family
            passes, fails = (passes, size) if self.take(member) else (size, fails)

    def reduce(self) -> None:
        start = 0
        while not self.tired:
            case = self.best.case
            for position, smaller in enumerate(islice(_smaller(case), start, None), start):
                if self.tired or len(smaller.text) < len(case.text) and self.take(smaller):
                    # What came earlier in the list has just failed to help, so carry on from here.
                    start = position
                    break
            else:
                if start == 0:
                    return
                start = 0

    def tidy(self) -> bool:
        """Put things in their natural order and under plain names, as far as the failure allows."""
        before = case = self.best.case
        self.take(case.of(case.exercise.subject.in_order(case.specimen)))
        case = self.best.case
        self.take(case.of(case.exercise.subject.plain(case.specimen)))
        case = self.best.case
        plain = plain_names(case.names)
        if not plain or all(old == new for old, new in plain.items()):
            return self.best.case is not before
        if not self.take(case.renamed(plain)):
            for old in [name for name in plain if len(name) > 1][:20]:
                taken = {name for space in self.best.case.names for name in space}
                for new in [name for name in plain.values() if name not in taken][:1]:
                    self.take(self.best.case.renamed({old: new}))
        return self.best.case is not before


def _smaller(case: Case) -> Iterator[Case]:
    for specimen in case.exercise.subject.smaller(case.specimen):
        yield case.of(specimen)
    for index, extra in enumerate(case.extras):
        for less in _less(extra):
            yield case.of(case.specimen, (*case.extras[:index], less, *case.extras[index + 1 :]))


def _less(value: Any) -> Iterator[Any]:
    """An extra with one item fewer, at any depth."""
    if isinstance(value, set):
        yield from (value - {item} for item in sorted(value))
    elif isinstance(value, dict):
        yield from ({key: value[key] for key in value if key != gone} for gone in value)
        yield from (value | {key: less} for key in value for less in _less(value[key]))
