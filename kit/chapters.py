"""The table of contents. The registry, `--passes`, bundles and workers all read it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from kit import own
from kit.ir import KitError


@dataclass(frozen=True)
class Chapter:
    """All that the rest of the kit knows of a chapter."""

    name: str  # the stem of its three notebooks
    title: str
    passes: tuple[str, ...] = ()  # the modules or packages under kit.passes that hold its answers
    needs: tuple[int, ...] = ()  # the chapters to read first, less those that they need in turn
    # What it adds to `--passes`: each name, and its "module:function" under kit.passes.
    named: Mapping[str, str] = field(default_factory=dict, hash=False)
    # The same, for passes that take and return a whole program.
    whole: Mapping[str, str] = field(default_factory=dict, hash=False)
    extras: tuple[str, ...] = ()  # the extras in pyproject.toml that its checks need
    optional: tuple[str, ...] = ()  # exercises added since its release; only [points] counts them

    @property
    def number(self) -> int:
        return int(self.name[:2])

    @property
    def topic(self) -> str:
        return self.name[3:]

    @property
    def checks(self) -> str:
        """The package whose `exercises` module lists its `EXERCISES`."""
        return f"kit.checks.chapters.{self.topic}"

    @property
    def own(self) -> str:
        """The package for what an instructor adds. It is laid out as `checks` is."""
        return f"kit.own.{self.topic}"

    @property
    def folder(self) -> Path | None:
        """Where that package is, if there is one."""
        return own.folders().get(self.topic)

    @property
    def modules(self) -> list[str]:
        """Every module that holds its answers."""
        added = [f"{self.own}.reference"] if self.folder else []
        return [*(f"kit.passes.{module}" for module in self.passes), *added]


CHAPTERS = (
    Chapter("01_ir", "The intermediate representation"),
    Chapter("02_dataflow", "Dataflow analysis", passes=("dataflow",), needs=(1,)),
    Chapter("03_dominance", "Dominance", passes=("dominance",), needs=(2,)),
    Chapter(
        "04_ssa",
        "Static single assignment",
        passes=("ssa",),
        needs=(3,),
        named={"to-ssa": "ssa:to_ssa"},
    ),
    Chapter(
        "05_sccp",
        "Sparse conditional constant propagation",
        passes=("sccp",),
        needs=(4,),
        named={"sccp": "sccp:sccp"},
    ),
    Chapter(
        "06_cleanup",
        "Cleaning up",
        passes=("cleanup",),
        needs=(5,),
        named={
            "copyprop": "cleanup:propagate_copies",
            "dce": "cleanup:remove_dead_code",
            "simplify": "cleanup:simplify",
            "rewrite": "cleanup:rewrite",
        },
    ),
    Chapter(
        "07_out_of_ssa",
        "Out of SSA",
        passes=("out_of_ssa",),
        needs=(6,),
        named={"from-ssa": "out_of_ssa:from_ssa"},
    ),
    Chapter("08_stack_code", "From stack code to SSA", passes=("stack_code",), needs=(6,)),
    Chapter(
        "09_promotion",
        "Promoting memory to variables",
        passes=("promotion",),
        needs=(6,),
        named={"promote": "promotion:promote"},
    ),
    Chapter("10_postdominance", "Post-dominance", passes=("postdominance",), needs=(7, 9)),
    Chapter("11_types", "Type inference", passes=("types",), needs=(7,)),
    Chapter(
        "12_partial_evaluation", "Partial evaluation", passes=("partial_evaluation",), needs=(7, 9)
    ),
    Chapter("13_llvm", "Native code with LLVM", passes=("llvm",), needs=(7,), extras=("native",)),
    Chapter(
        "14_value_numbering",
        "Value numbering",
        passes=("value_numbering",),
        needs=(7,),
        named={"cse": "value_numbering:cse", "gvn": "value_numbering:gvn"},
    ),
    Chapter(
        "15_loops",
        "Loops",
        passes=("loops",),
        needs=(7,),
        named={
            "preheaders": "loops:with_preheaders",
            "rotate": "loops:rotate",
            "licm": "loops:move_invariants",
            "strength": "loops:reduce_strength",
            "layout": "loops:lay_out",
            "copy-targets": "loops:copy_targets",
        },
    ),
    Chapter(
        "16_calls",
        "Calls",
        passes=("calls", "polish"),
        needs=(14, 15),
        named={
            "tail-calls": "calls:loop_tail_calls",
            "accumulate": "calls:accumulate",
            "reassociate": "polish:reassociate",
            "loads": "polish:reuse_loads",
            "thread": "polish:thread_jumps",
            "unroll": "polish:unroll",
        },
        whole={
            "inline": "calls:inline_calls",
            "pure-calls": "calls:remove_pure_calls",
            "ipsccp": "calls:propagate_arguments",
        },
    ),
    Chapter("17_registers", "Register allocation", passes=("registers",), needs=(16,)),
    Chapter("18_project", "The project", passes=("project",), needs=(16,)),
)


def all_chapters() -> list[Chapter]:
    """The kit's chapters, and then any of an instructor's own."""
    paths = [folder / own.DECLARATION for folder in own.folders().values()]
    added = sorted((_declared(path) for path in paths if path.exists()), key=lambda c: c.number)
    return [*CHAPTERS, *added]


def needed_by(chapter: Chapter) -> list[Chapter]:
    """The chapters that this one needs, directly or not, in their order."""
    numbers = set(chapter.needs)
    for each in reversed(all_chapters()):  # a chapter needs only earlier ones
        if each.number in numbers:
            numbers.update(each.needs)
    return [each for each in all_chapters() if each.number in numbers]


def usable_in(chapter: Chapter) -> Sequence[Chapter]:
    """The chapters whose passes an answer may use when it is graded."""
    # Bundles up to chapter 13 once held every earlier pass. Answers that used one keep their marks.
    return CHAPTERS[: chapter.number - 1] if chapter.number <= 13 else needed_by(chapter)


def is_within(name: str, modules: Sequence[str]) -> bool:
    return any(f"{name}.".startswith(f"{module}.") for module in modules)


def passes_outside(chapters: Sequence[Chapter]) -> list[str]:
    return [module for each in all_chapters() if each not in chapters for module in each.modules]


def is_given(module: str) -> bool:
    """Whether this is a chapter's `given`: the one part of its checks that answers may use."""
    return module.endswith(".given") and any(
        module.removesuffix(".given") in (chapter.checks, chapter.own) for chapter in all_chapters()
    )


def find_chapter(name: str) -> Chapter:
    """The chapter called `3`, `03`, `dominance` or `03_dominance`."""
    wanted = name.lower().removesuffix(".ipynb")
    for chapter in all_chapters():
        if wanted in (chapter.name, chapter.topic, str(chapter.number), chapter.name[:2]):
            return chapter
    known = ", ".join(chapter.name for chapter in all_chapters())
    raise KitError(f"there is no chapter {name!r}; the chapters are {known}")


@cache
def _declared(path: Path) -> Chapter:
    """The chapter that a `chapter.toml` declares."""
    import tomllib

    try:
        text = path.read_text(encoding="utf-8-sig")
        table: dict[str, Any] = {"needs": [], "extras": []} | tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise KitError(str(error), str(path)) from None

    def require(holds: object, key: str, cause: str) -> None:
        if not holds:
            found = re.search(rf"^[ \t]*{re.escape(key)}\b", text, re.MULTILINE)
            line = text[: found.start() if found else 0].count("\n") + 1
            raise KitError(cause, f"{path}:{line}")

    kinds = {"number": int, "title": str, "needs": list, "extras": list}
    examples = {"number": "50", "title": '"Intervals"', "needs": "[3]", "extras": '["native"]'}
    for key in table:
        require(key in kinds, key, f"there is no {key!r}; a chapter has {', '.join(kinds)}")
    for key, kind in kinds.items():
        require(type(table.get(key)) is kind, key, f"write it as in: {key} = {examples[key]}")
    number, topic, last = table["number"], path.parent.name, CHAPTERS[-1].number
    require(last < number < 100, "number", f"the number must be from {last + 1} to 99")
    require(topic not in [c.topic for c in CHAPTERS], "number", "the kit has this chapter already")
    needs = tuple(table["needs"])
    earlier = all(type(each) is int and 0 < each < number for each in needs)
    require(earlier, "needs", "needs must list the numbers of earlier chapters")
    extras = {extra for chapter in CHAPTERS for extra in chapter.extras}
    known = all(each in list(extras) for each in table["extras"])
    require(known, "extras", f"the extras are {', '.join(sorted(extras))}")
    return Chapter(f"{number}_{topic}", table["title"], needs=needs, extras=tuple(table["extras"]))
