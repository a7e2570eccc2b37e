"""Copies of the kit with parts left out: for a worker, for students, and for Gradescope."""

import py_compile
import re
import shutil
import sys
import zipfile
from collections.abc import Callable, Sequence
from importlib import metadata
from pathlib import Path

from kit import own
from kit.chapters import CHAPTERS, Chapter, is_within, needed_by, passes_outside, usable_in

KIT = Path(__file__).parents[1]

_FOR_A_WORKER = re.compile(
    r"(?!checks/|workbook/|student/|classroom/|cli/).*"
    r"|checks/(__init__|codec|exercise|replay|runner|shield|show|watchdog)\.py"
    r"|checks/chapters/(\w+/)?(__init__|faulty|given)\.py"
    r"|classroom/(__init__|worker)\.py|student/__init__\.py"
    r"|workbook/(__init__|events|replay|saved|serve|shell)\.py"
    r"|workbook/(statements|surroundings|timers|troubles)\.py"
)

# Of an instructor's folder, only files with these names go out, so a stray draft never does.
_OWN_FOR_A_WORKER = ("chapter", "given", "faulty", "reference")
_OWN_FOR_STUDENTS = (*_OWN_FOR_A_WORKER, "exercises", "definitions", "inputs", "judges", "mistakes")


def kit_files() -> dict[str, Path]:
    """The kit's files, an instructor's among them, by their paths within it; but no notebooks."""
    files = {}
    for path in sorted(KIT.rglob("*")):
        parts = path.relative_to(KIT).parts
        if parts[0] != "course" and "__pycache__" not in parts and path.is_file():
            files["/".join(parts)] = path
    for topic, folder in own.folders().items():
        for path in sorted([*folder.glob("*.py"), *folder.glob(own.DECLARATION)]):
            files[f"own/{topic}/{path.name}"] = path
    return files


def withheld_modules(chapter: Chapter) -> list[str]:
    """What a bundle leaves out: the passes of every chapter that this one does not need."""
    return passes_outside(needed_by(chapter))


def copy_for_worker(target: Path, chapter: Chapter) -> None:
    """What an answer may use: no judge, no case, no catalogue, and no reference for the chapter."""
    _copy(target, chapter, usable_in(chapter), _FOR_A_WORKER.fullmatch, _OWN_FOR_A_WORKER)
    # The worker may not write, so without these it would compile the kit for every submission.
    for path in list(target.rglob("*.py")):
        name = f"__pycache__/{path.stem}.{sys.implementation.cache_tag}.pyc"
        (path.parent / "__pycache__").mkdir(exist_ok=True)
        compiled = KIT.parent / path.parent.relative_to(target) / name
        if compiled.exists() and compiled.stat().st_mtime > path.stat().st_mtime:
            shutil.copyfile(compiled, path.parent / name)
        else:
            py_compile.compile(str(path), str(path.parent / name))


def copy_for_students(target: Path, chapter: Chapter) -> None:
    """The kit for this chapter and those that it needs, without this chapter's answers."""
    others = [each for each in CHAPTERS if each not in [*needed_by(chapter), chapter]]
    checks = tuple(f"{each.checks.removeprefix('kit.').replace('.', '/')}/" for each in others)
    answers = re.compile(r"checks/chapters/\w+/catalogue.*")

    def wanted(name: str) -> bool:
        return not name.startswith(checks) and not answers.fullmatch(name)

    _copy(target, chapter, needed_by(chapter), wanted, _OWN_FOR_STUDENTS)


def _copy(
    target: Path,
    chapter: Chapter,
    usable: Sequence[Chapter],
    wanted: Callable[[str], object],
    own_stems: Sequence[str],
) -> None:
    """Copy the wanted files, with the answers of the usable chapters alone."""
    modules = passes_outside(usable)
    # What an instructor adds to one of the kit's chapters goes out with that chapter only.
    topics = [each.topic for each in [chapter, *usable] if each == chapter or each not in CHAPTERS]
    for name, path in kit_files().items():
        if name.startswith("own/") and name.count("/") == 2:
            goes: object = path.parent.name in topics and path.stem in own_stems
        else:
            goes = wanted(name)
        if goes and not is_within(f"kit.{name.removesuffix('.py').replace('/', '.')}", modules):
            (target / "kit" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, target / "kit" / name)
    shutil.copy2(KIT / "classroom/withheld.py", target / "kit/passes/withheld.py")
    with open(target / "kit/passes/__init__.py", "a", encoding="utf-8") as package:
        package.write(f'\n\nimport_module("kit.passes.withheld").withhold({modules!r})\n')


def requirements(chapter: Chapter, only_extras: bool = False) -> list[str]:
    """What pip must install for a chapter: the kit's own libraries, and those of its extras."""
    extras = {extra for each in [*needed_by(chapter), chapter] for extra in each.extras}
    found = []
    for line in metadata.requires("ssakit") or []:
        extra = re.search(r"extra == .([\w-]+)", line)
        if extra[1] in extras if extra else not only_extras:
            found.append(line.partition(";")[0].strip() if extra else line)
    return found


def write_zip(folder: Path, archive: Path) -> None:
    """Pack a folder's files. The same files give the same bytes."""
    archive.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive, "w") as packed:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            entry, content = zipfile.ZipInfo(path.relative_to(folder).as_posix()), path.read_bytes()
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            entry.create_system = 3  # Unix, so that the modes count
            packed.writestr(entry, content, zipfile.ZIP_DEFLATED)
