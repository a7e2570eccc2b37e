"""`kit.check` as a student meets it: what each kind of bad answer is told."""

import threading
from dataclasses import replace

import pytest
from marking import mark

import kit
from kit.checks.assess import assess
from kit.checks.catalogue import reference_answer
from kit.checks.exercise import Criterion
from kit.checks.feedback import as_html
from kit.checks.registry import find_exercise
from kit.checks.runner import LocalRunner
from kit.checks.source import define
from kit.checks.subjects.graphs import Flow

NAME = "immediate_dominators"
CHAPTER, EXERCISE = find_exercise(NAME)


def answer(body):
    return define(f"def {NAME}(graph, entry):\n{body}", NAME)


def told(function):
    with pytest.raises(kit.CheckFailed) as failure:
        kit.check(NAME, function)
    return str(failure.value)


def test_a_pass_shows_its_points_by_criterion(capsys):
    assert kit.check(NAME, reference_answer(EXERCISE).load()) is None
    assert "8 of 8 points" in (shown := capsys.readouterr().out)
    assert "irreducible graphs: 2/2" in shown


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("    raise NotImplementedError", "not attempted"),
        ("    return graph['nowhere']", "at line 2: `return graph['nowhere']`"),
        ("    print('hello there')", "Is a `return` missing?"),
        ("    print('hello there')", "hello there"),
        ("    return [entry]", "`result` should be a `dict`"),
        ("    return object()", "not plain data"),
        ("    raise SystemExit(0)", "raised `SystemExit"),
        ("    return input()", "input() has nobody to ask"),
        (f"    return {NAME}(graph, entry)", "RecursionError"),
        (
            f"    from kit.passes.dominance import {NAME} as f\n    return f(graph, entry)",
            "Write the algorithm yourself",
        ),
        (
            "    from kit.checks.chapters.dominance import definitions\n"
            "    return definitions.closest_dominators(graph, entry)",
            "Write the algorithm yourself",
        ),
    ],
)
def test_what_a_bad_answer_is_told(body, words):
    assert words in told(answer(body))


@pytest.mark.parametrize(
    "body",
    [
        "    while True:\n        pass",
        "    while 1:\n        try:\n            while 1: pass\n        except:\n            pass",
    ],
    ids=["plain", "swallows interrupts"],
)
def test_an_endless_loop_is_stopped(body):
    threads = threading.active_count()
    report = mark(NAME, answer(body), seconds=0.2)
    assert (report.earned, report.rule) == (0, "hang")
    assert threading.active_count() == threads


def test_editing_the_arguments_disturbs_no_later_case():
    right = reference_answer(EXERCISE).load()

    def destructive(graph, entry):
        idom = right(graph, entry)
        graph.clear()
        return idom

    assert mark(NAME, destructive).earned == mark(NAME, right).earned == EXERCISE.points


def test_a_case_outside_the_contract_costs_nothing():
    into_the_entry = {"a": ["b"], "b": ["a"]}, "a"
    stray = replace(EXERCISE, criteria=(Criterion("stray", 1, [Flow(*into_the_entry)]),))
    right = reference_answer(EXERCISE).load()
    runner = LocalRunner(lambda graph, entry: graph != into_the_entry[0] and right(graph, entry))
    assert assess(stray, runner).earned == 1


def test_a_failure_is_shrunk_and_has_a_witness():
    text = told(answer("    return {b: a for a in graph for b in graph[a]}"))
    assert "does not dominate" in text and "avoids it" in text
    pasted = {}
    exec(text.splitlines()[-1].strip(), pasted)
    assert len(pasted["failing_graph"]) == 2


def test_what_an_answer_says_stays_text():
    hostile = answer("    print('<script>')\n    raise ValueError('<img src=x>')")
    page = as_html(mark(NAME, hostile), CHAPTER)
    assert "&lt;script&gt;" in page and "<script>" not in page and "<img src=x>" not in page


def test_a_misspelt_exercise_is_corrected():
    with pytest.raises(kit.KitError, match=f"is it '{NAME}'"):
        kit.check("immediate_dominator", None)


def test_a_damaged_replay_line_is_refused():
    with pytest.raises(kit.KitError, match="damaged"):
        kit.replay("eJyLVsrJLC5R0")


@pytest.mark.parametrize(
    ("head", "line", "module"),
    [
        ("from kit.passes.dominance import dominator_tree as t", "t", "kit.passes.dominance"),
        ("from kit.passes import ssa\ndef f(): return [ssa for _ in ()]", "f", "kit.passes.ssa"),
        ("", "from kit.passes.sccp import sccp", "kit.passes.sccp"),
        ("from kit.passes.dataflow import solve", "solve", None),
        ("from kit.passes.dominance import dominator_tree", "pass", None),
    ],
)
def test_an_answer_is_warned_of_a_pass_that_grading_withholds(capsys, head, line, module):
    right = reference_answer(EXERCISE).source.replace(f"def {NAME}(", "def right(")
    source = f"{head}\n{right}\ndef {NAME}(*args):\n    {line}\n    return right(*args)"
    kit.check(NAME, define(source, NAME))
    shown = capsys.readouterr().out
    assert f"uses `{module}`" in shown if module else "graded" not in shown
