"""Cases that already hold the names which an answer makes up."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from random import Random
from typing import Any

from kit.checks.cases import Case
from kit.checks.codec import Json, decode
from kit.checks.subjects.names import colliding_names

MOST = 24  # earlier cases that one round draws on

_NAME = re.compile(r"[A-Za-z_%][\w%.]{0,60}", re.ASCII)
_WORD = re.compile("[A-Za-z]+")
_NOT_NAMES = ("op", "type", "funcs", "value", "place")  # fields of the kit's data classes


def collisions(passed: Iterable[tuple[Case, Json]]) -> Iterator[Case]:
    """New cases, from those that an answer passed and its outputs on them."""
    distinct = {case.text: (case, output) for case, output in passed if not case.family}
    results = [distinct[text] for text in sorted(distinct, key=len)]
    yield from islice(_with_rare_names(results), MOST)
    yield from islice(_with_names_added(results), MOST)
    # The smallest make the best witnesses, but have too few names to give away.
    spread = [*results[:4], *results[4 :: len(results) // MOST + 1]]
    clashes = (_with_invented_names(case, decode(output)) for case, output in spread)
    yield from islice((case for each in clashes for case in each), 2 * MOST)


def _with_invented_names(case: Case, output: Any) -> Iterator[Case]:
    """The case again, already holding the names that the answer made up for it."""
    invented = _invented(case, output)
    spaces = [[name for name in space if name not in case.invented] for space in case.names]
    if invented:
        for new in islice(colliding_names(spaces, invented, Random(case.text)), 2):
            yield from _clash(case, new)


def _invented(case: Case, output: Any) -> list[str]:
    found = sorted(names_in(output) - names_in(case.args)) if case.names else []
    return [name for name in found if _NAME.fullmatch(name)]


def _with_names_added(results: Iterable[tuple[Case, Json]]) -> Iterator[Case]:
    """For each pattern of made-up name, the two smallest cases that show it, holding those too."""
    seen = Counter[str]()
    for case, sent in results:
        invented = _invented(case, decode(sent))
        known = {word for space in case.names for name in space for word in _WORD.findall(name)}
        patterns = {" ".join(sorted({*_WORD.findall(name)} - known)) for name in invented}
        if patterns := {each for each in patterns if seen[each] < 2}:
            seen.update(patterns)
            for specimen in case.exercise.subject.holding(case.specimen, invented[:20]):
                clash = case.of(specimen)
                clash.precision, clash.invented = False, case.invented.union(invented)
                if clash.valid:
                    yield clash


def _with_rare_names(results: Iterable[tuple[Case, Json]]) -> Iterator[Case]:
    """Cases that hold a name such as `x.undef`, with a word that few earlier outputs had.

    It goes to names that the answer kept, since only those can meet it in the result.
    """
    seen = Counter[str]()
    for case, sent in results:
        words = {*_WORD.findall(str(sent))} - {*_WORD.findall(case.text)}
        words = {word for word in words if seen[word] < 3}
        seen.update(words)
        found = names_in(decode(sent)) if words else set()
        rare = [name for name in sorted(found) if words & {*_WORD.findall(name)}]
        for name in filter(_NAME.fullmatch, rare[:2]):
            for space in case.names:
                for kept in [old for old in space if old in found and name not in space][:2]:
                    yield from _clash(case, {kept: name})


def _clash(case: Case, new: Mapping[str, str]) -> Iterator[Case]:
    if any(len({new.get(old, old) for old in space}) < len(space) for space in case.names):
        return  # a label and a variable were renamed together, and one of them met its neighbour
    clash = case.renamed(new)
    clash.precision = False  # no bundle can have recorded it
    clash.invented = case.invented.union(new.values())
    if clash.valid:
        yield clash


def names_in(value: Any) -> set[str]:
    """The strings in some data that may be names, and so no opcodes or types."""
    if isinstance(value, str):
        return {value.strip(" .:") if value.endswith(":") else value}  # a line may define a label
    parts: Iterable[Any] = ()
    if isinstance(value, dict):
        parts = [*value, *value.values()]
    elif isinstance(value, list | tuple | set | frozenset):
        parts = value
    elif dataclasses.is_dataclass(value):
        fields = (each.name for each in dataclasses.fields(value))
        parts = [getattr(value, name) for name in fields if name not in _NOT_NAMES]
    return set[str]().union(*map(names_in, parts))
