"""What an exercise is: data that says which inputs to try, how to judge, and what goes wrong."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from types import ModuleType
from typing import TYPE_CHECKING, Any

from kit.ir import Edge, Label, Program, Var

if TYPE_CHECKING:
    from kit.checks.subjects.subject import Family, Subject

Args = tuple[Any, ...]
Workload = dict[str, tuple[Program, Args]]  # programs by name, each with its input

# A specimen of the exercise's subject, or its short form as text; or a tuple of one of those and
# the exercise's extras. On the subject `Values` it is simply the arguments.
Chosen = Any

# Words for the subject's generator, such as "loops calls"; or a generator of the exercise's own.
Source = str | Callable[[Random], Chosen]


@dataclass(frozen=True)
class Flaw:
    """A broken rule, in one sentence with a witness. Code goes between backticks."""

    rule: str  # a short name; shrinking keeps it the same
    message: str
    marked: tuple[Label | Var | Edge, ...] = ()  # what the picture flags


@dataclass(frozen=True)
class Failure:
    """A case that an answer got wrong. `output` is None if it gave none that could be judged."""

    args: Args
    output: Any
    flaw: Flaw
    specimen: Any = None  # what the arguments were made from


Sign = Callable[[Failure], object]


@dataclass(frozen=True, eq=False)
class Mistake:
    """A known mistake. `diagnosis.py` says when it is named."""

    name: str
    advice: str  # what to think about, with no code
    section: str = ""  # a heading of the chapter's lesson
    sign: Sign = lambda failure: True
    exercises: tuple[str, ...] = ()
    fails: Sequence[Chosen] = ()  # cases that isolate it
    passes: Sequence[Chosen] = ()  # their near twins, which only another mistake would spoil
    cure: Callable[[Any], Chosen] | None = None  # makes a twin of the failing specimen itself


def mistake(
    exercises: str,
    name: str,
    section: str = "",
    *,
    fails: Sequence[Chosen] = (),
    passes: Sequence[Chosen] = (),
    cure: Callable[[Any], Any] | None = None,
) -> Callable[[Sign], Mistake]:
    """Make a mistake in these exercises from its sign, a function whose docstring is the advice."""

    def declare(sign: Sign) -> Mistake:
        advice = " ".join((inspect.getdoc(sign) or "").split())
        return Mistake(name, advice, section, sign, tuple(exercises.split()), fails, passes, cure)

    return declare


@dataclass(frozen=True, eq=False)
class Criterion:
    """Points that an answer earns by getting the chosen cases right, and then the random ones."""

    name: str
    points: float
    chosen: Sequence[Chosen] = ()
    random: Source | Sequence[Source] = ()
    precision: bool = False  # the answer must also be as good as the reference
    count: int | None = None  # of cases from each source, if not the subject's usual number


@dataclass(frozen=True)
class Quality:
    """How an answer is compared with the reference."""

    measure: Callable[..., Any]  # (output, *args) to plain data
    shortfall: Callable[[Any, Any], Flaw | None]  # (the answer's measure, the reference's)


@dataclass(frozen=True, eq=False)
class Growth:
    """Inputs on which the lesson's algorithm, plainly written, takes time in step with the size."""

    shape: str  # as a report says it: "a chain of diamonds"
    section: str  # the heading of the lesson that explains the cost
    make: Callable[[int], Args]  # the arguments, at a size
    largest: int = 2_048


@dataclass(frozen=True, eq=False)
class Implement:
    """An exercise whose answer is a function.

    A case is a specimen of the subject, and perhaps extras, such as a set of its nodes. The engine
    disguises and shrinks those two, and `prepare` then makes the answer's arguments from them.
    """

    name: str
    module: str  # where the reference function of that name lives
    subject: "Subject[Any]"
    params: tuple[str, ...]
    returns: Any  # a type, which outputs are checked against before they are judged
    judge: Callable[..., Flaw | None]  # (output, *args), by the definition alone
    gate: Criterion  # easy cases; until they pass, nothing else counts
    criteria: tuple[Criterion, ...]
    extras: Callable[[Random, Any], Args] = lambda rng, specimen: ()  # plain data
    prepare: Callable[..., Args] | None = None  # (specimen, *extras), which may hold stale names
    valid: Callable[..., bool] = lambda *args: True  # what the contract asks beyond the subject
    traps: Sequence[Chosen] = ()  # awkward cases of its own, beside the subject's
    families: Sequence["Family"] = ()  # and large ones, which are deep in what it iterates over
    lacks: tuple[str, ...] = ()  # features of the subject that the contract rules out
    quality: Quality | None = None
    heuristic: bool = False  # luck sways its quality, so awkward cases ask only for a right result
    growth: tuple[Growth, ...] = ()
    mistakes: tuple[Mistake, ...] = ()
    expected: Callable[..., Any] | None = None  # (*args): the right output, if there is only one
    picture: Callable[[Failure], Any] | None = None  # in place of the usual one
    forbidden: tuple[str, ...] = ()  # other "module:function"s that would do the answer's job
    most_disguised: int = 1_000  # of its chosen cases and traps; fewer if each is slow to judge
    keeps_arguments: bool = False  # the contract forbids editing them; awkward cases try that
    penalty: float = 1  # for meeting every criterion but failing on an awkward input, or on cost

    @property
    def points(self) -> float:
        return round(sum(criterion.points for criterion in self.criteria), 2)


@dataclass(frozen=True, eq=False)
class Task(Implement):
    """An open exercise: a pass from program to program, whose points rise with the steps saved.

    Its one criterion holds the cases that it must get right to earn anything at all.
    """

    workload: Callable[[int], Workload] = lambda seed: {}  # the programs on which steps count


@dataclass(frozen=True)
class Question:
    """An exercise whose answer is a value: a prediction, or an input that breaks a faulty pass."""

    name: str
    points: float
    returns: Any
    judge: Callable[[Any], Flaw | str | None]  # a string is a remark on a right answer
    ask: str = ""  # the question in a sentence, for a page that is read without the workbook
    puzzle: Any = None  # what it is about: code, a graph or some text
    mistakes: tuple[Mistake, ...] = ()
    picture: Callable[[Failure], Any] | None = None


Exercise = Implement | Question


def with_mistakes(module: ModuleType, *exercises: Exercise) -> tuple[Exercise, ...]:
    """A chapter's exercises, each with the mistakes in `module` that name it."""
    known = [each for each in vars(module).values() if isinstance(each, Mistake)]
    return tuple(
        replace(exercise, mistakes=tuple(m for m in known if exercise.name in m.exercises))
        for exercise in exercises
    )


def listed(items: Sequence[object] | set[Any]) -> str:
    """Items for a message: `a`, `b` and `c`. A long list ends in a count."""
    words = [f"`{item}`" for item in (sorted(items) if isinstance(items, set) else items)]
    words[12:] = [f"{len(words) - 12} more"] * (len(words) > 12)
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or "nothing"
