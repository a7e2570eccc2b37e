"""Naming the mistake behind a failure, by experiment. A false name is worse than none."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from random import Random
from typing import Any

from kit.checks.cases import SEED, Case, awkward_cases, case_of, cases_of, under_unseen_names
from kit.checks.codec import decode
from kit.checks.collisions import names_in
from kit.checks.exercise import Chosen, Failure, Flaw, Implement, Mistake
from kit.checks.reference import is_withheld
from kit.checks.runner import Runner
from kit.checks.subjects.names import plain_names
from kit.checks.trial import EXHAUSTED, Trial, try_case

WITNESSES = 4  # further failing cases on which a cure is tried

STATE = Mistake(
    "something kept from an earlier call",
    "The result depends on what your function was called with before. Look for a list, set or dict "
    "that outlives a call: a default argument, a global variable or a cache.",
)
COLLISION = Mistake(
    "a new name that the input already has",
    "This input has a name that your code also makes up. With other names it passes. A new name "
    "has to be checked against all those in use.",
)
SPELLING = Mistake(
    "the result depends on how names are spelt",
    "With other names, of one letter each, this same input passes. A name may be any string. Look "
    "for one that is split into letters, searched, joined to another, compared with `is`, "
    "expected to mean something, or taken to be free for your own use.",
)
ORDER = Mistake(
    "the result depends on the order of listing",
    "This same input passes when everything is listed in the order of the flow. Blocks, keys and "
    "the inputs of a phi may come in any order. Look for an order that is taken for granted, or "
    "for a loop that stops early or keeps only the first or last thing that it meets.",
)
DEPTH = Mistake(
    "right only up to some size",
    "Smaller inputs of this shape pass. Look for a fixed number of rounds, or a limit on depth.",
)
EDITED = Mistake(
    "an argument that is edited in place",
    "The caller may still need what it passed. Copy it before you change it. A new list or dict "
    "still shares what it holds, such as blocks, instructions and the inputs of a phi.",
)


def shows(mistake: Mistake, failure: Failure | None) -> bool:
    with suppress(Exception):  # a sign that cannot even be read is not there
        return bool(failure and mistake.sign(failure))
    return False


def only(mistakes: Sequence[Mistake]) -> Mistake | None:
    return mistakes[0] if len(mistakes) == 1 else None


def keeps_state(runner: Runner, trial: Trial, seconds: float) -> bool:
    """Whether one input gets two verdicts, or a result holds a name from another call."""
    if trial.imprecise or trial.rule in EXHAUSTED:
        return False
    exercise = trial.case.exercise
    easy = cases_of(exercise, exercise.gate, SEED)[-1]
    prefix, probes = under_unseen_names(easy, trial.case)
    for probe in probes:
        probe.precision = False
    passed = [not try_case(runner, probe, seconds / 4).failure for probe in probes * 2]
    again = try_case(runner, trial.case, seconds / 4)
    return passed[:2] != passed[2:] or prefix in json.dumps(again.output)


def diagnose(runner: Runner, first: Trial, shrunk: Trial, seconds: float) -> Mistake | None:
    """The mistake behind a failure, as it was first seen and as it was shrunk.

    One of the chapter's is named if its sign shows on both, the cases that isolate it fail with
    that sign, their near twins pass, and all this holds of no other. The rest are found by
    changing one thing about the shrunk case and seeing it pass.
    """
    if shrunk.rule == "edited":
        return EDITED
    case = shrunk.case
    exercise, subject = case.exercise, case.exercise.subject
    if shrunk.imprecise and is_withheld(exercise):  # no experiment can be judged
        return only([each for each in exercise.mistakes if shows(each, shrunk.failure)])
    trials = _Experiments(runner, shrunk, seconds / 10)

    def known(mistakes: Sequence[Mistake], *failures: Failure | None) -> list[Mistake]:
        seen = [m for m in mistakes if all(shows(m, each) for each in failures)]
        return list(filter(trials.confirm, seen))

    spelt = any(len(name) > 1 for space in case.names for name in space) and not case.family
    if spelt and trials.all_pass(
        case.renamed(plain_names(case.names, Random(n))) for n in range(8)
    ):
        # A chapter's mistake can be about names only if cases with such names isolate it.
        own = only([each for each in known(exercise.mistakes, shrunk.failure) if each.fails])
        return own or (COLLISION if trials.names_collide() else SPELLING)
    if found := known(exercise.mistakes, first.failure, shrunk.failure):
        return only(found)
    if case.names and not case.family and trials.all_pass(under_unseen_names(case)[1]):
        return None  # it may keep a cache, and then any change at all would look like a cure
    tidy = case.of(subject.in_order(case.specimen))
    if tidy.text != case.text and trials.all_pass([tidy]):
        return ORDER if trials.others_are_cured(subject.in_order) else None
    if case.family and len(case.text) > len(case_of(exercise, case.family.make(4), Random(0)).text):
        return DEPTH
    return only(list(filter(trials.explains_all, known(subject.mistakes, shrunk.failure))))


class _Experiments:
    """More calls of an answer, judged as its shrunk case was."""

    def __init__(self, runner: Runner, shrunk: Trial, seconds: float) -> None:
        self.runner, self.seconds = runner, seconds
        self.case, self.precision = shrunk.case, shrunk.imprecise

    def trial(self, case: Case) -> Trial:
        if case.precision != self.precision or case.guarded:
            case = replace(case, precision=self.precision, guarded=False, accepted=set())
        return try_case(self.runner, case, self.seconds)

    def failure(self, case: Case) -> Failure | None:
        return self.trial(case).failure

    def all_pass(self, cases: Iterable[Case]) -> bool:
        return all(each.valid and not self.failure(each) for each in cases)

    def confirm(self, mistake: Mistake) -> bool:
        """Whether the cases that isolate it fail with its sign, and their near twins pass."""
        case = self.case
        fails, passes = (_chosen(case.exercise, mistake, failing) for failing in (True, False))
        split = case.exercise.subject.split  # a cure may give other extras too
        cured = [case.of(*split(mistake.cure(case.specimen)))] if mistake.cure else []
        isolated = all(shows(mistake, self.failure(each)) for each in fails)
        return isolated and self.all_pass([*passes, *cured])

    def explains_all(self, mistake: Mistake) -> bool:
        """Whether the answer fails only where the input has what a subject's mistake is about."""

        def has_it(case: Case) -> bool:
            return shows(mistake, Failure(case.args, None, Flaw("", ""), case.specimen))

        if any(not has_it(each) and self.failure(each) for each in self._others()):
            return False
        return not mistake.cure or self.others_are_cured(mistake.cure)

    def others_are_cured(self, cure: Callable[[Any], Any]) -> bool:
        """Whether what made the shrunk case pass does so for the next few that fail."""
        failing = islice(filter(self.failure, self._others()), WITNESSES)
        twins = (each.of(cure(each.specimen)) for each in failing)
        return self.all_pass(each for each in twins if each.valid)

    def names_collide(self) -> bool:
        """Whether it passes once some name is a little longer, and then makes that name up."""
        for name in [name for space in self.case.names for name in space if len(name) > 1][:20]:
            twin = self.case.renamed({name: f"{name}77"})
            trial = self.trial(twin)
            if not trial.failure and name in names_in(decode(trial.output)):
                return True
        return False

    def _others(self) -> list[Case]:
        return [each for each in awkward_cases(self.case.exercise, SEED) if not each.family]


@cache
def _chosen(exercise: Implement, mistake: Mistake, failing: bool) -> list[Case]:
    chosen: Sequence[Chosen] = mistake.fails if failing else mistake.passes
    cases = (case_of(exercise, each, Random(0)) for each in chosen)
    return [case for case in cases if case.valid]
