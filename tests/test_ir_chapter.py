"""Chapter 1's reference against its definitions, and its judges against brute force."""

import json
import re
from itertools import permutations, product
from pathlib import Path
from random import Random

import pytest

import kit
from kit.checks.chapters.ir import definitions, judges
from kit.checks.chapters.ir.inputs import ARITHMETIC, GRAPH
from kit.checks.subjects.listings import random_listing
from kit.ir import Function, form_blocks, predecessors, reverse_postorder
from kit.ir.ops import INT_MAX, INT_MIN, divide
from kit.ir.verify import verify_structure


def test_division():
    numbers = [INT_MIN, INT_MIN + 1, *range(-8, 9), 2**53 + 1, INT_MAX]
    for a, b in product(numbers, filter(None, numbers)):
        assert divide(a, b) == definitions.quotient(a, b)


@pytest.mark.parametrize("level", range(4))
def test_blocks(level):
    rng = Random(level)
    for _ in range(200):
        listing = random_listing(rng, level)
        function = Function("main", blocks=form_blocks(listing))
        assert judges.judge_blocks(function.blocks, listing) is None
        verify_structure(function)
        assert function.listing() == listing


def test_the_judge_accepts_exactly_the_orders_that_some_walk_gives():
    rng = Random(0)
    for _ in range(150):
        graph = {node: rng.sample("abcde", rng.randint(0, 3)) for node in "abcde"}
        assert predecessors(graph) == definitions.sources(graph)
        walks = {
            tuple(reverse_postorder(dict(zip(graph, choice, strict=True)), "a"))
            for choice in product(*map(permutations, graph.values()))
        }
        orders = permutations(next(iter(walks)))
        assert {o for o in orders if not judges.judge_order(list(o), graph, "a")} == walks


def test_the_answers_to_the_predictions_fit_the_programs_in_the_workbook():
    cells = json.loads((Path(__file__).parents[1] / "exercises/01_ir.ipynb").read_bytes())["cells"]
    text = "\n".join("".join(cell["source"]) for cell in cells)
    arithmetic, flow = map(kit.parse, re.findall(r"```\n(@main.*?)```", text, re.DOTALL))
    assert kit.run(arithmetic).output.split() == [str(value) for value, _ in ARITHMETIC.values()]
    assert flow.main.graph() == {label: successors for label, (successors, _) in GRAPH.items()}
