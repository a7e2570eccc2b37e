"""What the engine adds to any exercise: awkward inputs, diagnoses by experiment, and cost."""

from dataclasses import replace

import pytest
from marking import mark

from kit.checks import collisions, cost
from kit.checks.assess import Cost, assess
from kit.checks.behaviour import function
from kit.checks.cases import Case
from kit.checks.chapters.dominance.catalogue import CLIMBING, SWEEPS, WORKLIST
from kit.checks.chapters.dominance.exercises import DOMINATOR_TREE
from kit.checks.diagnosis import COLLISION, DEPTH, ORDER, SPELLING, STATE
from kit.checks.exercise import Criterion, Flaw, Implement
from kit.checks.feedback import as_html, as_text
from kit.checks.registry import find_exercise
from kit.checks.runner import LocalRunner, Outcome
from kit.checks.subjects.function_mistakes import both_arms, doubled_targets
from kit.checks.subjects.functions import FUNCTIONS
from kit.checks.subjects.graphs import GRAPHS
from kit.ir import Names
from kit.passes.dominance import dominator_tree

CHAPTER = find_exercise("dominator_tree")[0]


def tree_of(nodes, idom):
    tree = {node: [] for node in nodes}
    for node, parent in idom.items():
        tree[parent].append(node)
    return tree


def splits_the_entry(idom, entry):
    return tree_of([*entry, *idom], idom)


def by_identity(idom, entry):
    return {a: [b for b in idom if idom[b] is a] for a in [entry, *idom]}


def resets_a_list(idom, entry):
    tree = {entry: []}
    for node, parent in idom.items():
        tree[node] = []
        tree.setdefault(parent, []).append(node)
    return tree


def remembers():
    def answer(idom, entry, tree={}):  # noqa: B006
        for node in [entry, *idom]:
            tree.setdefault(node, [])
        for node, parent in idom.items():
            tree[parent].append(node)
        return tree

    return answer


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("answer", [splits_the_entry, by_identity])
def test_a_slip_with_names_costs_one_point_and_keeps_only_the_name_that_matters(answer, seed):
    report = mark("dominator_tree", answer, seed=seed)
    assert (report.earned, report.mistake) == (1, SPELLING)
    assert sum(len(name) > 1 for name in report.failure.specimen.graph) == 1
    assert "✗ awkward inputs: −1" in as_text(report, CHAPTER)


def test_a_slip_with_order_is_named():
    assert mark("dominator_tree", resets_a_list).mistake is ORDER


def test_a_default_argument_is_named_on_every_check():
    answer = remembers()
    assert [mark("dominator_tree", answer).mistake for _ in range(2)] == [STATE, STATE]


def test_a_fixed_number_of_rounds_is_caught_and_shrunk():
    answer = WORKLIST.but(None, {"while worklist:": "for _ in range(50):\n      if worklist:"})
    report = mark("iterated_frontier", answer.load())
    assert (report.earned, report.mistake) == (3, DEPTH)
    assert len(report.failure.specimen.graph) < 110


def test_a_large_case_convicts_only_by_a_wrong_result():
    def tires(idom, entry):
        while len(idom) > 100:
            pass
        return tree_of([entry, *idom], idom)

    assert mark("dominator_tree", tires, seconds=0.2).earned == 2


def test_the_names_that_an_answer_invents_are_used_against_it():
    def judge(name, graph, entry):
        return Flaw("taken", "It is taken.") if name in graph else None

    cases = Criterion("any", 2, ["ab"])
    exercise = Implement("fresh", "", GRAPHS, ("graph", "entry"), str, judge, cases, (cases,))
    report = assess(exercise, LocalRunner(lambda graph, entry: "__block1"))
    assert (report.earned, report.mistake) == (1, COLLISION)
    assert assess(exercise, LocalRunner(lambda graph, entry: "_" + max(graph, key=len))).earned == 2


def on_functions(answer):
    """The report on an exercise that asks for a name which the function does not have."""

    def judge(name, code):
        taken = name in {*code.types(), *code.blocks, "wrong"}
        return Flaw("taken", "It is taken.") if taken else None

    cases = Criterion("any", 2, ["@main(a: int) { print a; }"])
    exercise = Implement("fresh", "", FUNCTIONS, ("function",), str, judge, cases, (cases,))
    return assess(exercise, LocalRunner(answer))


def test_an_invented_name_is_hidden_in_an_unread_parameter():
    def avoids_statements(code):
        taken = {var for each in code.statements() for var in [each.dest, *each.args]}
        return Names([*filter(None, taken), *code.blocks]).fresh("novel")

    report = on_functions(avoids_statements)
    assert report.mistake is COLLISION and "novel" in report.failure.specimen.params
    assert on_functions(lambda f: Names([*f.types(), *f.blocks]).fresh("novel")).earned == 2


@pytest.mark.parametrize("also_if_long", [False, True])
def test_a_feature_is_blamed_only_if_it_explains_every_failure(also_if_long):
    def answer(code):
        fails = doubled_targets(code) or also_if_long and len(code.blocks) > 6
        return "wrong" if fails else Names([*code.types(), *code.blocks]).fresh("novel")

    assert on_functions(answer).mistake is (None if also_if_long else both_arms)


def test_two_faults_get_two_explanations_and_one_gets_one():
    headers = {"!= idom[target]": "not in (target, idom[target])"}
    one = mark("dominance_frontiers", CLIMBING.but(None, headers).load())
    assert len(one.findings) == 1 and sum(not score.earned for score in one.scores) == 3

    both = SWEEPS.but(
        None, {"= a, True": "= a, False", "if pred in idom]": "if rank[pred] < rank[node]]"}
    )
    two = mark("immediate_dominators", both.load())
    names = [finding.mistake.name for finding in two.findings]
    assert names == ["a single sweep", "unreachable nodes counted"]
    assert "<details><summary><b>Failure 2 (unreachable nodes)" in as_html(two, CHAPTER)
    assert all(name in as_text(two, CHAPTER) for name in names)


@pytest.mark.parametrize("guess", [{"b": "h"}, {"b": "a"}])
def test_a_page_shows_the_puzzle_and_the_answer(guess):
    report = mark("predict_idom", guess)
    for page in as_html(report, CHAPTER, lessons=None), as_text(report, CHAPTER, standalone=True):
        assert "The puzzle" in page and "Your answer" in page and "predict_idom = {" in page
    assert "The puzzle" not in as_html(report, CHAPTER)


class Clocked(LocalRunner):
    """Reports a time that is a power of the input's size, so that no test reads a clock."""

    power = 1

    def call(self, args, seconds, guarded=False):
        kind, value, *_ = super().call(args, seconds)
        return Outcome(kind, value, spent=1e-6 * len(args[1]) ** self.power)


@pytest.mark.parametrize(
    ("power", "mode", "earned", "told"),
    [(1.1, Cost.COUNT, 2, False), (2, Cost.REMARK, 2, True), (2, Cost.COUNT, 1, True)],
)
def test_growth_is_a_remark_unless_it_is_made_to_count(monkeypatch, power, mode, earned, told):
    monkeypatch.setattr(cost, "LocalRunner", Clocked)
    runner = Clocked(dominator_tree)
    runner.power = power
    report = assess(replace(DOMINATOR_TREE), runner, cost=mode)
    assert (report.earned, bool(report.failure)) == (earned, earned < 2)
    assert ("a chain of diamonds" in as_text(report, CHAPTER)) == told
    assert ("<img" in as_html(report, CHAPTER)) == told


def test_a_collision_never_merges_two_variables():
    exercise = find_exercise("definition_sites")[1]
    code = function("@main(a: int) { .a: x.new: int = add a a; print x.new a; }")
    case = Case(exercise, code)
    assert list(collisions._clash(case, {"a": "x.new"})) == []
    assert len(list(collisions._clash(case, {"a": "y.new"}))) == 1
