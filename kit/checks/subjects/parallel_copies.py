"""Parallel copies, as a subject."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product
from random import Random
from typing import Any, NamedTuple

from kit import draw
from kit.checks.exercise import Args
from kit.checks.subjects.subject import Family, Subject, portions
from kit.ir import Names, Var

Copies = dict[Var, Var]  # from destination to source


class ParallelCopy(NamedTuple):
    copies: Copies
    temp: Var  # a variable that the copies do not mention


def cycles(copies: Copies) -> list[list[Var]]:
    """Each cycle of two or more variables, in which each copies from the next."""
    found, seen = [], set[Var]()
    for var in copies:
        path = []
        while var in copies and var not in seen:
            seen.add(var)
            path.append(var)
            var = copies[var]
        if var in path[:-1]:
            found.append(path[path.index(var) :])
    return found


def chain(size: int) -> ParallelCopy:
    """Each copy has to wait for the one after it."""
    return ParallelCopy({f"v{n + 1}": f"v{n}" for n in range(size)}, "spare")


def ring(size: int) -> ParallelCopy:
    return ParallelCopy(chain(size).copies | {"v0": f"v{size}"}, "spare")


def swaps(size: int) -> ParallelCopy:
    return ParallelCopy({f"v{n}": f"v{n ^ 1}" for n in range(2 * size)}, "spare")


def chains_both_ways(size: int) -> ParallelCopy:
    """Two chains, so that one of them is listed against whichever way an answer looks."""
    backward = {f"w{n}": f"w{n + 1}" for n in range(size)}
    return ParallelCopy(chain(size).copies | backward, "spare")


def shuffled(specimen: ParallelCopy, rng: Random) -> ParallelCopy:
    pairs = list(specimen.copies.items())
    return ParallelCopy(dict(rng.sample(pairs, len(pairs))), specimen.temp)


def _variables(copies: Copies) -> list[Var]:
    return list(dict.fromkeys(var for pair in copies.items() for var in pair))


def _has_tail(copies: Copies) -> bool:
    cyclic = {var for cycle in cycles(copies) for var in cycle}
    return any(source in cyclic and dest not in cyclic for dest, source in copies.items())


def _all_tiny(size: int) -> list[str]:
    """Every parallel copy with this many destinations and one other source, in every order."""
    choices = product("abcd"[: size + 1], repeat=size)
    return [" ".join(map(str.__add__, "abc", sources)) for sources in choices]


# Each after each, for what an answer carries over from one part to the next.
_PARTS = "ab ba", "ab bc ca", "ab ba ca", "cb ab ba", "ab bc", "aa ba"
_PAIRS = [f"{a} {b.upper()}" for a, b in product(_PARTS, repeat=2)]


class ParallelCopies(Subject[ParallelCopy]):
    """The short form "ab bc" is {a: b, b: c}. Random ones are "chains", "cycles" or "any"."""

    count = 30
    varied = 90
    traps = (
        *(each for size in range(4) for each in _all_tiny(size)),
        *_PAIRS,
        ParallelCopy({"a": "b", "b": "a"}, "u"),  # the same copies again, with another temporary
        "aa ba ca da",
        "ba ca da eb fc gd",  # each reader of one source has to wait for another
        "ga fg ba ca dc ax",
        "ab ba cd dc ef fe",
        "ab bc cd da ef fg ge hh",
        "ab ba ca da eb fe",  # copies that hang from a cycle
        "fe eb da ca ab ba",
        "xa ab ba yc cd dc",
        *["ab bc cd de ef fg gh ha"] * 6,  # under many names, so that some begin others
    )
    families = (Family(chains_both_ways, 200), Family(ring, 300), Family(swaps, 50))
    disguises = (shuffled,)
    features = {
        "no copies": lambda each: not each.copies,
        "a variable copied to itself": lambda each: any(a == b for a, b in each.copies.items()),
        "a source with three readers": lambda each: 3 in Counter(each.copies.values()).values(),
        "three cycles": lambda each: len(cycles(each.copies)) > 2,
        "a copy that hangs from a cycle": lambda each: _has_tail(each.copies),
        "a depth of 200": lambda each: len(each.copies) >= 200,
        "a `temp` that is not the temporary": lambda each: {"t", "tmp", "temp"} & {*each.copies},
        "one name that begins another": lambda each: any(
            b.startswith(a) for a, b in pairwise(sorted(each.copies))
        ),
    }

    def read(self, text: str) -> ParallelCopy:
        return ParallelCopy({pair[0]: pair[1] for pair in text.split()}, "t")

    def make(self, rng: Random, *words: str) -> ParallelCopy:
        temp, *variables = rng.sample([*"abcdefghijk", "t", "tmp", "temp"], rng.randint(4, 12))
        if "chains" in words:
            pairs = [(var, rng.choice(variables[:i])) for i, var in enumerate(variables) if i]
        elif "cycles" in words:
            pairs = list(zip(variables, rng.sample(variables, len(variables)), strict=True))
        else:
            pairs = [(var, rng.choice(variables)) for var in variables[1:]]
        return shuffled(ParallelCopy(dict(pairs), temp), rng)

    def vary(self, specimen: ParallelCopy, rng: Random) -> ParallelCopy:
        """One copy more, or another source for one. Either end may be a new variable."""
        copies, temp = specimen
        known = _variables(copies)
        dest, source = rng.choices([*known, Names([*known, temp]).fresh("v")], k=2)
        return shuffled(ParallelCopy(copies | {dest: source}, temp), rng)

    def unfit(self, specimen: ParallelCopy) -> str | None:
        clash = specimen.temp in _variables(specimen.copies)
        return f"the copies mention the temporary, `{specimen.temp}`" if clash else None

    def smaller(self, specimen: ParallelCopy) -> Iterator[ParallelCopy]:
        copies, temp = specimen
        for gone in [*portions(list(copies)), *([dest] for dest in copies)]:
            rest = {dest: source for dest, source in copies.items() if dest not in gone}
            yield ParallelCopy(rest, temp)
            # Or else close the gap, so that a cycle stays one.
            yield ParallelCopy({k: copies[v] if v in gone else v for k, v in rest.items()}, temp)

    def names(self, specimen: ParallelCopy) -> list[list[str]]:
        return [[*_variables(specimen.copies), specimen.temp]]

    def arguments(self, specimen: ParallelCopy, *extras: Any) -> Args:
        return *specimen, *extras

    def draw(self, specimen: ParallelCopy, **overlays: Any) -> Any:
        """An arrow from each source to its destinations."""
        copies = specimen.copies
        graph = {
            var: [dest for dest in copies if copies[dest] == var] for var in _variables(copies)
        }
        return draw.graph(graph, **overlays) if graph else None


PARALLEL_COPIES = ParallelCopies()
