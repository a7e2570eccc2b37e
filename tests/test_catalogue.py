"""Every chapter's checks against its catalogue, on one seed. bench/catalogue.py runs twenty."""

import json
import re
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from marking import chapters, implement_exercises, is_right, mark

from kit.checks.cases import awkward_cases, case_of, cases_of
from kit.checks.catalogue import answers_of, reference_answer
from kit.checks.codec import decode, encode, resolve
from kit.checks.exercise import Implement, Task
from kit.checks.feedback import as_html, as_text
from kit.checks.pictures import failure_picture
from kit.checks.registry import exercises_of
from kit.checks.source import define, source_of, stub_of

ROOT = Path(__file__).parents[1]

# The scope runs one chapter's tests together, while its cases are still in the cache.
by_chapter = pytest.mark.parametrize("chapter", chapters(), ids=lambda c: c.name, scope="module")


class AlwaysEqual:
    def __eq__(self, other):
        return True

    def __hash__(self):
        return 0


def test_exercise_names_are_unique():
    names = Counter(exercise.name for chapter in chapters() for exercise in exercises_of(chapter))
    assert [name for name in names if names[name] > 1] == []


@by_chapter
def test_the_chapter_is_complete(chapter):
    exercises, answers = exercises_of(chapter), answers_of(chapter)
    assert 4 <= len(exercises) <= 7
    assert any(exercise.name.startswith("predict_") for exercise in exercises)
    assert chapter.number < 3 or any(exercise.name.startswith("break_") for exercise in exercises)
    for exercise in implement_exercises(chapter):
        mistakes = [answer.mistake for answer in answers if answer.exercise == exercise.name]
        assert None in mistakes, f"{exercise.name} has no second right answer"
        assert len([mistake for mistake in mistakes if mistake]) >= 2, exercise.name


@by_chapter
def test_every_mistake_has_an_answer_and_every_puzzle_is_shown(chapter):
    made = {answer.mistake for answer in answers_of(chapter)}
    for exercise in exercises_of(chapter):
        if isinstance(exercise, Implement):
            assert [each.name for each in exercise.mistakes if each not in made] == []
        else:
            assert exercise.ask and exercise.puzzle is not None, exercise.name


@by_chapter
def test_advice_links_to_headings_of_the_lesson(chapter):
    lesson = json.loads((ROOT / "notebooks" / f"{chapter.name}.ipynb").read_bytes())
    prose = "\n".join("".join(c["source"]) for c in lesson["cells"] if c["cell_type"] == "markdown")
    sections = {m.section for exercise in exercises_of(chapter) for m in exercise.mistakes}
    sections |= {g.section for exercise in implement_exercises(chapter) for g in exercise.growth}
    assert sections - set(re.findall(r"^#+ (.*)$", prose, re.MULTILINE)) == set()


@by_chapter
def test_cases_are_valid_and_survive_json(chapter):
    for exercise in implement_exercises(chapter):
        for criterion in exercise.gate, *exercise.criteria:
            found = cases_of(exercise, criterion, 1)
            assert found
            for case in found:
                assert case.valid, (exercise.name, criterion.name, case.args)
            assert json.dumps(encode(decode(found[-1].sent, True))) == json.dumps(found[-1].sent)
        for chosen in exercise.traps:  # an invalid one would be left out in silence
            assert case_of(exercise, chosen, Random(0)).valid, (exercise.name, chosen)
        for mistake in exercise.mistakes:
            assert mistake.fails or mistake.passes, f"nothing isolates {mistake.name!r}"
            for chosen in *mistake.fails, *mistake.passes:
                assert case_of(exercise, chosen, Random(0)).valid, (mistake.name, chosen)


@by_chapter
def test_cases_reach_every_feature_that_the_contract_allows(chapter):
    """Counting only the cases that are the same on every seed."""
    for exercise in implement_exercises(chapter):
        features = exercise.subject.features
        cases = [case for case in awkward_cases(exercise, 1) if not case.seeded]
        missing = {n for n, has in features.items() if not any(has(c.specimen) for c in cases)}
        assert missing == set(exercise.lacks), exercise.name


@by_chapter
def test_right_answers_get_every_point(chapter):
    """The reference is marked in the solutions, by test_exercises.py."""
    right = [answer for answer in answers_of(chapter) if not answer.mistake and not answer.slow]
    for answer in right:
        report = mark(answer.exercise, answer.load(), seed=1)
        if isinstance(report.exercise, Task) and answer in right:
            # An open task has no one algorithm: a right answer earns as much as it saves.
            assert report.standing and report.earned > 0, as_text(report, chapter)
        else:
            assert report.earned == report.exercise.points, as_text(report, chapter)


@by_chapter
def test_mistakes_lose_points_and_are_named_rightly(chapter):
    wrong = [answer for answer in answers_of(chapter) if answer.mistake]
    unnamed = []
    for answer in wrong:
        report = mark(answer.exercise, answer.load(), seed=1)
        exercise, failure = report.exercise, report.failure
        text = f"{answer.title}\n{as_text(report, chapter)}"
        assert report.earned < exercise.points, text
        assert report.earned == 0 or not isinstance(exercise, Task), text
        assert report.mistake not in set(exercise.mistakes) - {answer.mistake}, text
        assert report.rule != "unjudgeable", text
        assert not exercise.subject.unfit(failure.specimen) and exercise.valid(*failure.args), text
        unnamed += [] if report.mistake is answer.mistake else [answer.title]

        assert ("<img" in as_html(report, chapter)) == bool(failure_picture(exercise, failure))
    assert len(unnamed) <= len(wrong) / 5, unnamed


@by_chapter
def test_wrong_answers_that_once_had_full_marks_lose_points(chapter):
    """These are model-written, without sight of the checks. Each says what proves it wrong."""
    names = {exercise.name for exercise in implement_exercises(chapter)}
    for answer in json.loads((ROOT / "tests/once_missed.json").read_bytes()):
        if (name := answer["exercise"]) in names:
            report = mark(name, define(answer["source"], name), seed=1, explain=False)
            assert not is_right(report), answer["about"]


@by_chapter
def test_empty_answers_get_nothing(chapter):
    for exercise in exercises_of(chapter):
        answers = {"None": None, "always equal": AlwaysEqual(), "empty": {}}
        if isinstance(exercise, Implement):
            reference = resolve(f"{exercise.module}:{exercise.name}")
            first = reference(*decode(cases_of(exercise, exercise.gate, 0)[0].sent, True))
            answers["the first case's output"] = first
            answers = {title: lambda *args, v=value: v for title, value in answers.items()}
            for i, name in enumerate(exercise.params):
                answers[f"its {name}"] = lambda *args, i=i: args[i]
            answers["the reference"] = reference
            answers["a call of the reference"] = lambda *args, f=reference: f(*args)
        for title, answer in answers.items():
            assert mark(exercise.name, answer, explain=False).earned == 0, (exercise.name, title)


@by_chapter
def test_a_solution_stands_alone(chapter):
    """It neither pastes in nor imports another answer of its chapter, which a worker withholds."""
    withheld = tuple(f"kit.passes.{module}" for module in chapter.passes)
    names = {exercise.name for exercise in implement_exercises(chapter)}
    for exercise in implement_exercises(chapter):
        source = source_of(resolve(f"{exercise.module}:{exercise.name}"))
        assert callable(define(source, exercise.name))
        stub = stub_of(resolve(f"{exercise.module}:{exercise.name}"))
        assert mark(exercise.name, define(stub, exercise.name)).rule == "unattempted"
        assert set(re.findall(r"^def (\w+)", source, re.MULTILINE)) & names == {exercise.name}
    for answer in [*answers_of(chapter), *map(reference_answer, implement_exercises(chapter))]:
        for module in re.findall(r"^\s*(?:from|import) (kit[\w.]*)", answer.source, re.MULTILINE):
            judge = module.startswith("kit.checks") and not module.endswith(".given")
            assert not module.startswith(withheld) and not judge, (answer.title, module)
