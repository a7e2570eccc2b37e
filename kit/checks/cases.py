"""An exercise's cases: each criterion's own, and the awkward ones that its subject adds."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import count
from random import Random
from typing import Any

from kit.checks.codec import Json, encode
from kit.checks.exercise import Args, Chosen, Criterion, Implement
from kit.checks.subjects.names import AWKWARD, awkward_names
from kit.checks.subjects.subject import Family, renamed

SEED = 0  # the one that students' checks use
SMALL = 4_000  # characters of a case's text: about forty statements


@dataclass(eq=False)
class Case:
    """One input. Cases are shared, so nothing may edit one."""

    exercise: Implement
    specimen: Any
    extras: Args = ()
    precision: bool = False  # the result must also be as good as the reference's
    family: Family | None = None  # of a large case, which convicts only by a wrong result
    invented: frozenset[str] = frozenset()  # its names that the answer made up
    seeded: bool = False  # another seed gives another in its place
    guarded: bool = False  # the answer must leave its arguments as they were
    accepted: set[bytes] = field(default_factory=set)  # digests of outputs found to be right

    @cached_property
    def args(self) -> Args:
        prepare = self.exercise.prepare or self.exercise.subject.arguments
        return prepare(self.specimen, *self.extras)

    @cached_property
    def sent(self) -> Json:
        # Through text, as a worker gets it: there, two equal names are not the same object.
        return json.loads(json.dumps(encode(self.args)))

    @cached_property
    def text(self) -> str:
        """What tells cases apart, and whose length is a case's size."""
        return json.dumps(encode([self.specimen, self.extras]))

    @cached_property
    def valid(self) -> bool:
        """Whether the exercise's contract covers it."""
        return not self.exercise.subject.unfit(self.specimen) and self.exercise.valid(*self.args)

    @property
    def names(self) -> list[list[str]]:
        return self.exercise.subject.names(self.specimen)

    def of(self, specimen: Any, extras: Args | None = None) -> "Case":
        """A case like this one, with another specimen."""
        extras = self.extras if extras is None else extras
        case = Case(self.exercise, specimen, extras, self.precision, self.family, self.invented)
        case.guarded = self.guarded
        return case

    def renamed(self, new: Mapping[str, str]) -> "Case":
        # A name that has left the specimen must not come back as another one's new name.
        stale = {name: f"{name}?" for name in new.values()}
        specimen = self.exercise.subject.rename(self.specimen, new)
        return self.of(specimen, renamed(self.extras, stale | dict(new)))


def case_of(exercise: Implement, chosen: Chosen, rng: Random, precision: bool = False) -> Case:
    specimen, extras = exercise.subject.split(chosen)
    extras = exercise.extras(rng, specimen) if extras is None else extras
    return Case(exercise, specimen, extras, precision)


@lru_cache(maxsize=64)
def cases_of(exercise: Implement, criterion: Criterion, seed: int) -> list[Case]:
    """A criterion's cases. Only the random ones depend on the seed."""
    fixed, rng = Random(exercise.name), Random(f"{seed}/{exercise.name}/{criterion.name}")
    found = [case_of(exercise, each, fixed, criterion.precision) for each in criterion.chosen]
    sources = criterion.random
    for source in [sources] if isinstance(sources, str) or callable(sources) else sources:
        for _ in range(criterion.count or exercise.subject.count):
            made = source(rng) if callable(source) else exercise.subject.make(rng, *source.split())
            found.append(case_of(exercise, made, rng, criterion.precision))
    return found


@lru_cache(maxsize=16)
def awkward_cases(exercise: Implement, seed: int) -> list[Case]:
    """What an answer faces once it has met every criterion. Most do not depend on the seed."""
    subject, criteria = exercise.subject, exercise.criteria
    fixed, rng = Random(exercise.name), Random(f"{seed}/{exercise.name}")
    precision = _always_precise(exercise)

    traps = [
        case_of(exercise, each, fixed, precision) for each in (*exercise.traps, *subject.traps)
    ]
    chosen = [case for c in criteria for case in cases_of(exercise, c, seed)[: len(c.chosen)]]
    if exercise.heuristic:
        chosen = [Case(exercise, case.specimen, case.extras) for case in chosen]
    drawn = [case for c in criteria for case in cases_of(exercise, c, seed)[len(c.chosen) :]]
    drawn = rng.sample(drawn, min(len(drawn), subject.count))
    specimens = (subject.make(rng) for _ in range(subject.count))
    wild = [case_of(exercise, each, rng, precision) for each in specimens if each is not None]

    found = [*traps, *chosen[:2], *chosen[:2]]  # one input twice, for an answer that remembers
    found += [case_of(exercise, each, fixed, precision) for each in subject.tiny()]
    plain = [*chosen, *traps]
    found += _disguised(plain[:: 1 + len(plain) // exercise.most_disguised])
    found += _varied([*chosen, *traps[: len(exercise.traps)]], subject.varied)
    found += _varied(traps[len(exercise.traps) :], subject.varied // 3)
    for case in _disguised([*drawn, *wild], layers=3):
        case.seeded = True
        found.append(case)
    return [case for case in [*found, *_large(exercise, fixed), *_guarded(exercise)] if case.valid]


def _always_precise(exercise: Implement) -> bool:
    return not exercise.heuristic and any(each.precision for each in exercise.criteria)


def _luck(case: Case, turn: int) -> Random:
    """Each case has its own, so that adding one does not change what becomes of the others."""
    return Random(f"{case.exercise.name}/{turn}/{case.text}")


def _disguised(cases: list[Case], layers: int = 1) -> Iterator[Case]:
    """Each case under awkward names and some disguises. A few cases take more than one turn."""
    turns = max(len(cases), 4 * len(AWKWARD)) if cases else 0
    for turn in range(turns):
        original = fair = case = cases[turn % len(cases)]
        if not case.valid:
            continue
        subject, rng = case.exercise.subject, _luck(case, turn // len(cases))
        for disguise in rng.sample(subject.disguises, min(layers, len(subject.disguises))):
            fair = case if case.valid else fair
            specimen = subject.out_of_order(fair.specimen) if fair is original else fair.specimen
            case = fair.of(disguise(specimen, rng))
        # To ask whether a case is valid may mean running it, so the last layer waits for its names.
        for each in case, fair:
            if names := each.names:
                each = each.renamed(awkward_names(names, rng.randrange(len(AWKWARD)), rng))
            if each is not original and each.valid:
                yield each
                break


def _varied(cases: list[Case], wanted: int) -> Iterator[Case]:
    """Cases a few small changes away from the small ones among these, spread evenly over them."""
    small = [case for case in cases if len(case.text) < SMALL and case.valid]
    turns = Counter[Case]()
    for turn in range(wanted if small else 0):
        case = original = small[turn * len(small) // wanted]
        rng = _luck(case, turns[case])
        turns[case] += 1
        for _ in range(rng.randint(2, 5)):
            other = case.of(case.exercise.subject.vary(case.specimen, rng))
            case = other if other.valid else case
        if case is not original:
            yield case


def _guarded(exercise: Implement) -> Iterator[Case]:
    """The first and last case that each criterion chooses, if edits are forbidden."""
    for criterion in exercise.criteria if exercise.keeps_arguments else ():
        chosen = cases_of(exercise, criterion, SEED)[: len(criterion.chosen)]
        for case in [*chosen[:1], *chosen[1:][-1:]]:
            yield replace(case, guarded=True)


def _large(exercise: Implement, rng: Random) -> Iterator[Case]:
    precision = _always_precise(exercise)
    for family in (*exercise.families, *exercise.subject.families):
        case = case_of(exercise, family.make(family.deep), rng, precision)
        case.family = family
        yield case


def precision_cases(exercise: Implement, seed: int) -> Iterator[Case]:
    """Every case on which the reference is consulted, short of shrinking."""
    groups = [cases_of(exercise, each, seed) for each in (exercise.gate, *exercise.criteria)]
    for case in (case for group in [*groups, awkward_cases(exercise, seed)] for case in group):
        if case.precision and exercise.quality and case.valid:
            yield case


_UNSEEN = count(1)


def under_unseen_names(*cases: Case) -> tuple[str, list[Case]]:
    """A prefix that no answer in this process has met, and the cases with it on every name."""
    prefix = f"unseen{next(_UNSEEN)}_"
    return prefix, [
        case.renamed({name: prefix + name for space in case.names for name in space})
        for case in cases
    ]
