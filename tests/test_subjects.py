"""Each subject makes, disguises and shrinks specimens without leaving its own rules."""

from random import Random

import pytest
from marking import chapters, implement_exercises

from kit.checks.subjects.functions import FUNCTIONS, SSA_FUNCTIONS
from kit.checks.subjects.names import AWKWARD, awkward_names, plain_names
from kit.checks.subjects.programs import PROGRAMS, SSA_PROGRAMS
from kit.checks.subjects.subject import Values

SUBJECTS = {
    type(exercise.subject).__name__: exercise.subject
    for chapter in chapters()
    for exercise in implement_exercises(chapter)
    if not isinstance(exercise.subject, Values)
} | {
    "Functions": FUNCTIONS,
    "SsaFunctions": SSA_FUNCTIONS,
    "Programs": PROGRAMS,
    "SsaPrograms": SSA_PROGRAMS,
}

by_subject = pytest.mark.parametrize("subject", SUBJECTS.values(), ids=SUBJECTS)


@by_subject
def test_traps_and_families_are_fair(subject):
    for chosen in subject.traps:
        assert subject.unfit(subject.split(chosen)[0]) is None, chosen
    for family in subject.families:
        for size in 1, 4, family.deep:
            assert subject.unfit(family.make(size)) is None, (family, size)


@by_subject
def test_disguises_change_a_copy_and_mostly_keep_it_fair(subject):
    rng = Random(1)
    specimens = [subject.make(rng) for _ in range(8)]
    before = repr(specimens)
    for disguise in subject.disguises:
        changed = [disguise(each, rng) for each in specimens]
        assert sum(not subject.unfit(each) for each in changed) >= 6, disguise
        assert repr(changed) != before, disguise
    assert repr(specimens) == before


@by_subject
def test_variations_change_a_copy_and_are_often_fair(subject):
    rng = Random(1)
    specimens = [subject.split(each)[0] for each in subject.traps] * 2
    before = [*map(repr, specimens)]
    varied = [subject.vary(each, rng) for each in specimens]
    fair = [new for new, old in zip(varied, before, strict=True) if repr(new) != old]
    assert sum(not subject.unfit(each) for each in fair) >= len(specimens) / 3
    assert [*map(repr, specimens)] == before


@by_subject
def test_renaming_keeps_a_specimen_fair_and_its_names_apart(subject):
    rng = Random(2)
    for style in range(len(AWKWARD)):
        specimen = subject.make(rng)
        names = subject.names(specimen)
        for new in awkward_names(names, style, rng), plain_names(names):
            renamed = subject.rename(specimen, new)
            assert subject.unfit(renamed) is None
            assert [*map(len, subject.names(renamed))] == [*map(len, names)]
