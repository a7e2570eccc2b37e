"""Chapter 12's judges: a division is consistent and least; a residual program keeps its meaning."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kit.checks import behaviour
from kit.checks.behaviour import argument_lists, judge_form, judge_pass, observe, with_library
from kit.checks.chapters.partial_evaluation import definitions
from kit.checks.chapters.partial_evaluation.definitions import division, points, without_lifts
from kit.checks.chapters.partial_evaluation.faulty import guard_loop_tests
from kit.checks.chapters.partial_evaluation.given import PUZZLE
from kit.checks.exercise import Flaw, listed
from kit.checks.quality import all_of, at_most
from kit.ir import Function, Label, Program, Statement, Trap, Var, parse, run, verify
from kit.passes.ssa import to_ssa
from kit.support.staging import ALWAYS_DYNAMIC, State, bind, is_static, literals, source_name

MARGIN = 0.25
_PLUMBING = ("jmp", "id", "phi", "undef")  # how much of it there is depends on style alone
_NOT_WORK = (*_PLUMBING, "const", "bits2float")


def judge_division(dynamic: set[Var], function: Function, unknown: set[Var]) -> Flaw | None:
    if strangers := sorted(dynamic - function.types().keys()):
        return Flaw("stranger", f"`{strangers[0]}` is not a variable of the function.")
    if missing := sorted(unknown - dynamic):
        message = f"`{missing[0]}` is one of the unknown variables, so it must be dynamic."
        return Flaw("unknown", message, (missing[0],))
    for each in function.statements():
        if each.dest and each.dest not in dynamic:
            start = f"`{each.dest}` cannot be static"
            if each.op in ALWAYS_DYNAMIC:
                message = f"{start}: the specialiser never runs `{each.op}`, whatever it reads."
                return Flaw("source", message, (each.dest,))
            if read := [var for var in each.args if var in dynamic]:
                message = f"{start}: `{each}` reads `{read[0]}`, which you made dynamic."
                return Flaw("inconsistent", message, (each.dest,))
    least = division(function, unknown)
    for var in function.types():
        if var in dynamic and var not in least:
            cause = "no unknown variable, `call`, `alloc` or `undef` reaches it by a chain of reads"
            return Flaw("not least", f"`{var}` can be static: {cause}.", (var,))
    return None


def judge_lifts(result: Function, function: Function, dynamic: set[Var]) -> Flaw | None:
    runnable = result.copy()
    for instr in [i for block in runnable.blocks.values() for i in block.body if i.op == "lift"]:
        instr.op = "id"
    if flaw := judge_form(runnable, ssa=True):
        return Flaw(flaw.rule, flaw.message.replace("= id ", "= lift "), flaw.marked)
    if (erased := without_lifts(result)) != function:
        labels = [k for k, block in function.blocks.items() if erased.blocks.get(k) != block][:1]
        what = f".{labels[0]}" if labels else "the function"
        return Flaw("changed", f"Lifts aside, {what} is not as it was.", tuple(labels))
    lifts = {each.dest: each for each in result.statements() if each.dest and each.op == "lift"}
    read = {var for each in result.statements() for var in each.args}
    types = function.types()
    for dest, lift in lifts.items():
        if lift.args[0] in dynamic or lift.args[0] in lifts:
            return Flaw("needless", f"`{lift}` lifts a variable that is dynamic already.", (dest,))
        if lift.type != types[lift.args[0]]:
            return Flaw("type", f"`{lift}` should have the type of `{lift.args[0]}`.", (dest,))
        if dest not in read:
            return Flaw("unread", f"Nothing reads the result of `{lift}`.", (dest,))
    for label, block in result.blocks.items():
        for each in block.statements:
            static = is_static(each, dynamic)
            for var in each.args if each.op != "lift" else ():
                if static and var in lifts:
                    message = f"`{each}` is static, so it must not read the lifted `{var}`."
                    return Flaw("static reader", message, (label, var))
                if not static and var not in lifts and var not in dynamic:
                    cause = f"but reads the static `{var}`, which will not exist at run time"
                    return Flaw("unlifted", f"`{each}` is residual, {cause}.", (label, var))
    return None


def judge_residual(
    residual: Function, function: Function, dynamic: set[Var], static: State
) -> Flaw | None:
    source = bind(without_lifts(function), static)
    if flaw := _wrong_signature(residual, source) or judge_pass(source, residual):
        return flaw
    for args, did in behaviour.behaviours(source):
        trap = did.trap and observe(residual, args, 20 * did.steps + 200).trap
        if trap and did.trap and _kind(trap) != _kind(did.trap):
            message = f"The input fails with “{did.trap.cause}”, the result with “{trap.cause}”."
            return Flaw("other failure", message)
    _, *callees = with_library(source).functions.values()
    theirs = [id(each) for callee in callees for each in callee.statements()]

    def is_work(each: Statement) -> bool:
        return each.op not in _NOT_WORK and id(each) not in theirs

    done = _count(residual, is_work)
    needed = _count(source, lambda each: is_work(each) and not is_static(each, dynamic), 1)
    if done > needed:
        counts = f"{done} operations on the test runs, where the residual statements account for"
        return Flaw("static work", f"Static work is left: the result performs {counts} {needed}.")
    return None


def _kind(trap: Trap) -> str:
    """The cause, less any names, which a specialiser may change."""
    return re.sub("`.*`", "", trap.cause)


def judge_program(residual: Program, program: Program, static: State, _: object) -> Flaw | None:
    if not residual.functions:
        return Flaw("empty", "The result has no functions.")
    for name, function in residual.functions.items():
        if name != function.name:
            return Flaw("name", f"The function @{function.name} is stored under the key `{name}`.")
    source = definitions.bound(program, static)
    if residual.main.name != source.main.name:
        wanted = f"The variant of @{source.main.name} must keep its name and come first"
        return Flaw("order", f"{wanted}, but a run of the result starts at @{residual.main.name}.")
    flaw = _wrong_signature(residual.main, source.main) or judge_pass(source, residual)
    return flaw or _static_argument(residual)


def _wrong_signature(residual: Function, source: Function) -> Flaw | None:
    yours, wanted = ((f.name, [*f.params.values()], f.type) for f in (residual, source))
    if yours == wanted:
        return None
    message = f"With only the dynamic parameters, the signature should be `{source.signature()}`"
    return Flaw("signature", f"{message}, but it is `{residual.signature()}`.")


def _static_argument(residual: Program) -> Flaw | None:
    for function in residual.functions.values():
        known = literals(function)
        assignments = Counter([*function.params, *(each.dest for each in function.statements())])
        for call in (each for each in function.statements() if each.op == "call"):
            for var in call.args:
                if var in known and assignments[var] == 1:
                    cause = f"still passes `{var}`, which is static: a `const` assigns it"
                    rule = "static argument" if known[var] else "static zero"
                    return Flaw(rule, f"In @{function.name}, `{call}` {cause}.", (var,))
    return None


def _steps(residual: Function | Program, *_: object) -> int:
    return _count(residual, lambda each: each.op not in _PLUMBING)


def _working(residual: Function, *_: object) -> int:
    return sum(any(i.op not in _NOT_WORK for i in b.instrs) for b in residual.blocks.values())


_STEPS = at_most(_steps, "The result takes {} steps on the test runs", MARGIN)
_FUNCTIONS = at_most(lambda code, *_: len(code.functions), "The result has {} functions", MARGIN)
FEW_BLOCKS = all_of(steps=_STEPS, variants=at_most(_working, "{} blocks do work", MARGIN))
FEW_FUNCTIONS = all_of(steps=_STEPS, variants=_FUNCTIONS)


def _count(code: Function | Program, counts: Callable[[Statement], bool], per_trap: int = 0) -> int:
    """How many of the statements that the test runs execute are ones that count."""
    total = 0

    def watch(function: Function, block: Any, each: Statement, env: Any) -> None:
        nonlocal total
        total += counts(each)

    program = with_library(code)
    for args in argument_lists(program):
        total += per_trap  # what fails may have been static, and has to be left in
        with suppress(Trap):
            run(program, args, budget=20 * behaviour.BUDGET, watch=watch)
            total -= per_trap
    return total


def judge_copies(answer: dict[Label, int]) -> Flaw | None:
    found = points(PUZZLE, division(PUZZLE, {"x"}), {"n": 3}, 100)
    copies = Counter(label for label, _ in found)
    if strangers := sorted(answer.keys() - copies.keys()):
        return Flaw("stranger", f"There is no block `{strangers[0]}`.")
    for label in PUZZLE.blocks:
        if label not in answer:
            return Flaw("no key", f"The count for `{label}` is missing.", (label,))
        if answer[label] != copies[label]:
            names = sorted(var for var, _ in next(s for at, s in found if at == label))
            held = ", ".join(f"`{var}`" for var in names)
            verdict = f"{answer[label]} is too {'few' if answer[label] < copies[label] else 'many'}"
            rule = f"it has one copy for each different state of {held} that reaches it"
            return Flaw("count", f"For `{label}`, {verdict}: {rule}.", (label,))
    return None


def judge_runaway(text: str) -> Flaw | str:
    program = parse(text)
    verify(program)
    function = program.main
    if len(program.functions) > 1 or len(list(function.statements())) > 60:
        return Flaw("invalid", "Write one function, of at most 60 instructions.")
    if any(each.op == "call" for each in function.statements()):
        return Flaw("invalid", "Write a function that makes no calls.")
    for args in argument_lists(program):
        if trap := observe(program, args, 300).trap:
            return Flaw("invalid", f"Run on the arguments {list(args)}, it fails: {trap.cause}.")
    function = to_ssa(function)
    dynamic = division(function, function.params)
    while not (risky := guard_loop_tests(function, dynamic)) <= dynamic:
        dynamic = division(function, dynamic | risky)
    labels = [label for label, _ in points(function, dynamic, {}, 1_000)]
    if len(labels) <= 1_000:
        found = {source_name(var) for var in dynamic - division(function, function.params)}
        ending = f"specialisation ends after {len(labels)} point{'s' * (len(labels) > 1)}"
        return Flaw("survived", f"The guard generalises {listed(found)}, and {ending}.")
    label, count = Counter(labels).most_common(1)[0]
    return f"You broke `guard_loop_tests`: .{label} has {count} copies, and more are waiting."
