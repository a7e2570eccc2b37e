"""`kit.check`: marking an answer in the student's own kernel."""

import os
import sys
from typing import Any

from kit.checks.assess import SEED, Cost, assess
from kit.checks.borrowed import borrowing
from kit.checks.feedback import as_html, as_text, headline
from kit.checks.handout import cost_counts
from kit.checks.registry import find_exercise, forbidden
from kit.checks.replay import replay
from kit.checks.runner import LocalRunner

__all__ = ["CheckFailed", "check", "replay"]


class CheckFailed(AssertionError):
    """An answer did not get all of its points. The message is the whole report."""

    def _render_traceback_(self) -> list[str]:
        # A notebook has just shown the report; nbval shows only this.
        whole = "PYTEST_VERSION" in os.environ
        return [f"CheckFailed: {self if whole else str(self).splitlines()[0]}"]


class Interrupted(KeyboardInterrupt):
    """The student pressed Stop."""

    def _render_traceback_(self) -> list[str]:
        return [f"KeyboardInterrupt: {self}"]


def check(exercise: str, answer: object, *, seed: int = SEED, cost: bool = False) -> None:
    """Mark an answer and show the report. Raise CheckFailed unless it gets all of its points.

    A right answer whose time grows too fast gets a remark; with `cost`, it loses a point.
    """
    chapter, found = find_exercise(exercise)
    runner = LocalRunner(answer, forbidden(chapter, found))
    cost = cost or cost_counts(chapter.name)
    try:
        report = assess(found, runner, seed, cost=Cost.COUNT if cost else Cost.REMARK)
    except KeyboardInterrupt:
        raise Interrupted(f"the check of {exercise} was stopped, and gave no mark") from None
    if report.earned:
        report.remark = f"{report.remark} {borrowing(answer, chapter)}".strip()
    text = as_text(report, chapter)
    shell: Any = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if hasattr(shell, "kernel"):  # a notebook's, and not a terminal's
        from IPython.display import display

        shell.events.register("post_run_cell", _carry_on)  # which takes a function only once
        display({"text/html": as_html(report, chapter), "text/plain": text}, raw=True)
    elif report.failure:
        print(headline(report))  # the exception carries the rest
    else:
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding))
    if report.failure:
        raise CheckFailed(text)


def _carry_on(result: Any) -> None:
    """Let Run All go on past a failed check, whose error the cell has shown by now.

    Only a front end with a person at it offers standard input. For nbval and nbclient, which
    do not, the cell fails as any other would.
    """
    request = getattr(sys.modules["IPython"].get_ipython(), "parent_header", {})
    failed = result and isinstance(result.error_in_exec, CheckFailed)
    if failed and request.get("content", {}).get("allow_stdin"):
        result.error_in_exec = None
