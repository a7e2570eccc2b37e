"""`ssakit release`: a student bundle, with one workbook, the lessons it needs and a partial kit."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from typing import Any

from nbformat.v4 import new_code_cell

from kit import own
from kit.chapters import Chapter, find_chapter, is_within, needed_by
from kit.checks import handout
from kit.checks.cases import SEED, precision_cases
from kit.checks.codec import encode
from kit.checks.exercise import Exercise, Implement
from kit.checks.reference import digest, reference_measure
from kit.checks.registry import exercises_of
from kit.classroom.own_folder import answers_of
from kit.classroom.partial_kit import (
    copy_for_students,
    requirements,
    withheld_modules,
    write_zip,
)
from kit.classroom.settings import Settings
from kit.classroom.site.weekly import write_site
from kit.ir import KitError
from kit.student.stored import first_cell
from kit.workbook.build import serialise
from kit.workbook.own import lesson_of, solution_of
from kit.workbook.subset import choose, remove_hints
from kit.workbook.tags import Notebook, blank, tagged

_README = """\
# Chapter {number}: {title}

You need Python 3.11 or later. In this folder, run:

    python -m venv .venv
    source .venv/bin/activate        (on Windows: .venv\\Scripts\\activate)
    python -m pip install .
    ssakit start .

The last command puts the notebooks here and opens them. Read the lesson in `notebooks/`, then fill
in `exercises/{name}.ipynb` and hand in that one file. `ssakit progress` shows your points so
far. Your instructor may grade on other random cases.

This kit leaves out the passes that you are to write. A lesson's cell that needs one shows its
stored output, and says so.

When the next chapter comes, unpack it over this folder and run the last two commands again. Your
notebooks stay as they are: the zip has nothing in `notebooks/` or `exercises/`.
"""

_PROJECT = """\
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[project]
name = "ssakit"
version = "{version}"
requires-python = ">=3.11"
dependencies = {dependencies}
scripts = {{ ssakit = "kit.cli:main" }}
entry-points = {{ pytest11 = {{ ssakit = "kit.classroom.plugin" }} }}

[tool.hatch.build.targets.wheel]
packages = ["kit"]
ignore-vcs = true
"""


def release(settings: Settings, archive: Path, site: bool = False) -> None:
    """Write the bundle as a zip, or as a site in that folder.

    It holds nothing of the settings but what decides the points.
    """
    assert settings.chapter
    chapter = find_chapter(settings.chapter)
    with tempfile.TemporaryDirectory(prefix="ssakit-") as folder:
        root = Path(folder, "ssakit-course")
        _write_notebooks(root / "kit/course", chapter, settings)
        _write_kit(root, chapter, settings)
        if chapter.folder:
            _try_own_exercises(root, chapter)
        if site:
            return write_site(root / "kit", chapter, archive)
        readme = _README.format(number=chapter.number, title=chapter.title, name=chapter.name)
        (root / "README.md").write_bytes(readme.encode())
        write_zip(Path(folder), archive)


def _write_kit(root: Path, chapter: Chapter, settings: Settings) -> None:
    copy_for_students(root, chapter)
    withheld = withheld_modules(chapter)
    record = {
        exercise.name: _measures(exercise)
        for exercise in _handed_out(chapter, settings)
        if isinstance(exercise, Implement) and is_within(exercise.module, withheld)
    }
    handout.write(root, chapter.name, settings.points, settings.cost, record)
    installed = metadata.distribution("ssakit")
    dependencies = requirements(chapter)
    version = f"{installed.version}+chapter{chapter.number}"
    project = _PROJECT.format(version=version, dependencies=json.dumps(dependencies, indent=4))
    (root / "pyproject.toml").write_bytes(project.encode())
    licences = [file for file in installed.files or [] if file.name == "LICENSE"]
    shutil.copyfile(licences[0].locate(), root / "LICENSE")


def _measures(exercise: Implement) -> dict[str, Any]:
    """How well the reference does on each case where that counts."""
    return {
        digest(case.args): encode(reference_measure(exercise, case.args))
        for case in precision_cases(exercise, SEED)
    }


def _handed_out(chapter: Chapter, settings: Settings) -> tuple[Exercise, ...]:
    """Unless the settings choose, optional exercises go out too, for practice."""
    return settings.exercises(chapter) if settings.points else exercises_of(chapter)


def _write_notebooks(course: Path, chapter: Chapter, settings: Settings) -> None:
    """They go inside the kit, so that unpacking never touches the copies that a student edits."""
    for folder in "notebooks", "exercises":
        (course / folder).mkdir(parents=True)
    for each in [*needed_by(chapter), chapter]:
        if not (lesson := lesson_of(each)):
            continue
        _hide_answers(lesson, withheld_modules(chapter))
        kinds = [cell.cell_type for cell in lesson.cells]
        if "code" in kinds:
            lesson.cells.insert(kinds.index("code"), new_code_cell(first_cell(each.name)))
        (course / f"notebooks/{each.name}.ipynb").write_bytes(serialise(lesson, each))
    # The workbook comes from the solution, since somebody may have worked in `exercises/`.
    workbook = blank(solution_of(chapter))
    choose(workbook, _handed_out(chapter, settings), () if settings.points else chapter.optional)
    if not settings.hints:
        remove_hints(workbook)
    (course / f"exercises/{chapter.name}.ipynb").write_bytes(serialise(workbook, chapter))


def _hide_answers(lesson: Notebook, withheld: list[str]) -> None:
    for cell in lesson.cells:
        module, _, name = (tagged(cell, "source") or "").partition(":")
        if is_within(module, withheld):
            cell.source = f"# The source of {name} is an answer, so it is withheld.\n"
            cell.source += f"from {module} import {name}"


def _try_own_exercises(root: Path, chapter: Chapter) -> None:
    """An instructor's checks must work where the reference and the withheld passes are missing."""
    assert chapter.folder
    done = subprocess.run(
        [sys.executable, "-B", "-m", "kit.classroom.own_folder", chapter.name],
        input=json.dumps(answers_of(chapter)).encode(),
        capture_output=True,
        cwd=root,
        env=os.environ | {own.VARIABLE: "", "PYTHONPATH": os.pathsep.join([str(root), *sys.path])},
    )
    if done.returncode:
        cause, place = json.loads(done.stderr.splitlines()[-1])
        raise KitError(f"in the bundle, {cause}", str(chapter.folder / place))
