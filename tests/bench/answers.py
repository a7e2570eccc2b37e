"""Mark answers that were written without sight of the checks, and count the verdicts.

Usage: python tests/bench/answers.py [--seed N] [--show] [--quick] [--only TEXT] [FILE.json ...]

A file holds a list of {exercise, kind, about, source}, where kind is "right", "wrong" or "slow".
Whether a diagnosis is true is for a reader to say: each is printed beside the true mistake.
"""

import argparse
import json
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from marking import is_right, mark  # noqa: E402

from kit.checks.assess import Cost  # noqa: E402
from kit.checks.feedback import as_text  # noqa: E402
from kit.checks.registry import find_exercise  # noqa: E402
from kit.checks.source import define  # noqa: E402


def verdict(answer, report, timed):
    full = is_right(report)
    if answer["kind"] == "wrong":
        return "MISSED" if full else "named" if report.mistake else "unnamed"
    if not full:
        return "REFUSED"
    if answer["kind"] == "slow" and timed:
        return "told slow" if report.slowness else "NOT TOLD SLOW"
    return "RIGHT, BUT TOLD SLOW" if report.slowness else "right"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--only", default="", help="answers whose exercise, kind or mistake has this"
    )
    parser.add_argument("--show", action="store_true", help="print each report")
    parser.add_argument("--quick", action="store_true", help="neither diagnose nor time")
    options = parser.parse_args()
    counts, seconds = Counter(), []
    for path in options.files or sorted(Path(__file__).with_name("answers").glob("*.json")):
        for answer in json.loads(path.read_bytes()):
            name, about = answer["exercise"], answer["about"]
            if options.only not in f"{name} {answer['kind']} {about}":
                continue
            start = time.process_time()
            cost = Cost.IGNORE if answer["kind"] == "wrong" or options.quick else Cost.REMARK
            code = define(answer["source"], name)
            report = mark(name, code, seed=options.seed, cost=cost, explain=not options.quick)
            seconds.append(time.process_time() - start)
            counts[found := verdict(answer, report, not options.quick)] += 1
            told = f"  => {report.mistake.name}" if report.mistake else ""
            print(f"{found:10} {seconds[-1]:4.1f}s {name}: {about}{told}", flush=True)
            if options.show or found == "REFUSED":
                print(as_text(report, find_exercise(name)[0]))
    print(dict(counts), f"median {median(seconds):.2f} s")


if __name__ == "__main__":
    main()
