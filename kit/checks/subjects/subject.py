"""What the engine asks of a kind of input."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Generic, NamedTuple, TypeVar

from kit.checks.exercise import Args, Chosen, Mistake

T = TypeVar("T")


class Family(NamedTuple):
    """One shape at any size. The checks try it at `deep`, for answers that give up on the way."""

    make: Callable[[int], Any]
    deep: int


class Subject(Generic[T]):
    """A kind of input, whose values are called specimens. Every exercise on it gets all of this."""

    count = 10  # random cases from each source of a criterion
    varied = 0  # cases that are a few small changes away from a chosen one
    traps: Sequence[Chosen] = ()  # one that an exercise's contract rules out is left out there
    families: Sequence[Family] = ()
    disguises: Sequence[Callable[[T, Random], T]] = ()  # each gives a more awkward specimen
    features: Mapping[str, Callable[[T], object]] = {}  # what an exercise's cases must reach
    mistakes: Sequence[Mistake] = ()  # that can be made in any exercise on it

    def read(self, text: str) -> T:
        """A specimen from its short form."""
        raise TypeError(f"{type(self).__name__} has no short form, so {text!r} cannot be a case")

    def make(self, rng: Random, *words: str) -> T | None:
        """A random specimen of the kind that the words name; with no words, of any kind."""
        return None

    def tiny(self) -> Iterable[T]:
        """All the smallest specimens. They share their names, which shows up a careless cache."""
        return ()

    def vary(self, specimen: T, rng: Random) -> T:
        """The specimen after one small change, which may leave it unfit."""
        return specimen

    def unfit(self, specimen: T) -> str | None:
        """Why no answer has to handle this specimen, or None if it is a fair input."""
        return None

    def smaller(self, specimen: T) -> Iterable[T]:
        """Candidates for shrinking, boldest first. Some may be unfit."""
        return ()

    def names(self, specimen: T) -> list[list[str]]:
        """The names that mean nothing, a list for each namespace."""
        return []

    def rename(self, specimen: T, new: Mapping[str, str]) -> T:
        found: T = renamed(specimen, new)
        return found

    def holding(self, specimen: T, names: Sequence[str]) -> Iterable[T]:
        """The specimen with these names added, in each place where they may be overlooked."""
        return ()

    def in_order(self, specimen: T) -> T:
        """The same specimen, listed as a tidy programmer would list it."""
        return specimen

    def out_of_order(self, specimen: T) -> T:
        """The same specimen, with a list reversed whose order means nothing."""
        return specimen

    def plain(self, specimen: T) -> T:
        """One of the same size with nothing odd in its details, for shrinking to try."""
        return specimen

    def split(self, chosen: Chosen) -> tuple[T, Args | None]:
        """The specimen of a chosen case, and its extras if it gives them."""
        first, extras = (chosen[0], chosen[1:]) if type(chosen) is tuple else (chosen, None)
        return self.read(first) if isinstance(first, str) else first, extras

    def arguments(self, specimen: T, *extras: Any) -> Args:
        """What an answer is called with, unless the exercise prepares something else."""
        return specimen, *extras

    def draw(self, specimen: T, **overlays: Any) -> Any:
        """A picture, or None. It takes `title` and `marked`."""
        return None


@dataclass
class Values(Subject[Args]):
    """Arguments too plain for a subject of their own, such as two numbers."""

    simpler: Callable[..., Iterable[Args]] = lambda *args: ()  # (*args): candidates for shrinking
    count: int = 30

    def smaller(self, specimen: Args) -> Iterable[Args]:
        return self.simpler(*specimen)

    def split(self, chosen: Chosen) -> tuple[Args, Args]:
        return chosen, ()

    def arguments(self, specimen: Args, *extras: Any) -> Args:
        return specimen


def renamed(value: Any, new: Mapping[str, str]) -> Any:
    """Plain data with its strings replaced."""
    if isinstance(value, str):
        return new.get(value, value)
    if isinstance(value, dict):
        return {renamed(key, new): renamed(item, new) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        build = getattr(value, "_make", type(value))
        return build(renamed(item, new) for item in value)
    return value


def portions(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """The halves of a long list, then its quarters and so on, for a shrinker to leave out whole."""
    size = len(items) // 2
    while size >= 6:
        yield from (items[start : start + size] for start in range(0, len(items), size))
        size //= 2
