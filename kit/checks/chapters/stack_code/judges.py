"""Verdicts on chapter 8's answers."""

from kit.checks.behaviour import BUDGET, difference, function, judge_form, observe, with_arguments
from kit.checks.chapters.stack_code.definitions import arrivals, brings, spelled, stacks_of
from kit.checks.chapters.stack_code.given import LOCALS_PUZZLE
from kit.checks.exercise import Flaw
from kit.checks.subjects.stack_code import stack_runs, with_callees
from kit.ir import Function, Label, OutOfSteps, Var, VerifyError, variable_names
from kit.ir.verify import verify_ssa
from kit.passes.ssa import to_ssa
from kit.support.stack import StackCode, Stacks


def unfit_code(code: StackCode) -> str | None:
    """Why no translation is obliged to handle this code, or None if it is a fair input."""
    if isinstance(reason := stacks_of(code), str):
        return reason
    endless = any(isinstance(run.trap, OutOfSteps) for _, run in stack_runs(code))
    return f"it does not finish in {BUDGET:,} steps" if endless else None


def judge_stacks(answer: Stacks | str, code: StackCode) -> Flaw | None:
    found, fault = arrivals(code)
    if fault:
        rule, label, why = fault
        flaw = Flaw(rule, f"This code must be refused: {why}.", (label,))
        return None if isinstance(answer, str) else flaw
    if isinstance(answer, str):
        return Flaw("refused", f"This code is well formed, but you refuse it: {answer!r:.150}.")
    for label in sorted(answer.keys() - found.keys()):
        return Flaw("extra key", f"`{label}` is not a block.")
    for label, stacks in found.items():
        if label not in answer:
            return Flaw("no key", f"The stack of `{label}` is missing.", (label,))
        claim, said = answer[label], f"You give `{label}` the stack {spelled(answer[label])}"
        for stack, path in stacks.items():
            if len(claim) != len(stack):
                return Flaw("height", f"{said}, but {brings(path, stack)}.", (label,))
            for actual, claimed in zip(stack, claim, strict=True):
                if claimed != actual and (actual, claimed) != ("char", "int"):
                    rule = "narrow" if (actual, claimed) == ("int", "char") else "type"
                    return Flaw(rule, f"{said}, but {brings(path, stack)}.", (label,))
        for slot, claimed in enumerate(claim):
            if all(stack[slot] != claimed for stack in stacks):
                return Flaw("wide", f"{said}, but every path leaves slot {slot} a char.", (label,))
    return None


def judge_translation(result: Function, code: StackCode, stacks: Stacks) -> Flaw | None:
    wanted = Function(code.name, code.params, code.type)
    if result.signature() != wanted.signature():
        return Flaw("signature", f"The signature {wanted.signature()} became {result.signature()}.")
    form = judge_form(with_callees(result))
    return form or _judge_temporaries(result, code) or judge_runs(result, code)


def _judge_temporaries(result: Function, code: StackCode) -> Flaw | None:
    """The rules of SSA, on a copy in which the locals are parameters that nothing assigns."""
    copy, names = result.copy(), variable_names(result)
    copy.params |= code.locals
    for each in copy.statements():
        each.place = f"`{each}`"
        if each.dest in copy.params:
            each.dest = names.fresh("stored")
    try:
        verify_ssa(copy)
    except VerifyError as error:
        message = f"Apart from the locals, the result must be SSA: at {error.place}, {error.cause}."
        return Flaw(error.rule, message, (error.block, error.variable))
    return None


def judge_runs(result: Function, code: StackCode) -> Flaw | None:
    """The first run on which a translation differs from the stack interpreter."""
    program = with_callees(result)
    for args, expected in stack_runs(code):
        got = observe(program, args, 20 * expected.steps + 200)
        if flaw := difference(expected, got, with_arguments(result, args)):
            return flaw
    return None


def fit_for_ssa(given: Function) -> bool:
    """Each variable is assigned somewhere, which the verifier does not ask of a phi's input. And no
    read of a variable with several types is sure to find the wrong one."""
    types = given.types()
    if any(var not in types for each in given.statements() for var in each.args):
        return False
    return "any" not in types.values() or not judge_form(to_ssa(given))


def _why_no_phi(var: Var, label: Label) -> str:
    if label not in ("head", "join"):
        return "that is not a join point"
    if var not in function(LOCALS_PUZZLE).types():
        return "the function has no such variable"
    if var in ("c", "more"):
        return "every search for it finds an assignment first, so none is ever made"
    return "one is made, but only one value flows into it, so it is trivial"


def judge_predicted_phis(answer: dict[Label, set[Var]]) -> Flaw | None:
    # On a graph with no irreducible loop, the phis that survive are exactly chapter 4's.
    right = {
        label: {phi.dest.partition(".")[0] for phi in block.phis}
        for label, block in to_ssa(function(LOCALS_PUZZLE)).blocks.items()
    }
    for label in "head", "join":
        if label not in answer:
            return Flaw("no key", f"The answer for `{label}` is missing.")
    for label, variables in answer.items():
        for var in sorted(variables - right.get(label, set())):
            why = _why_no_phi(var, label)
            return Flaw("extra", f"No phi for `{var}` is left in `{label}`: {why}.")
        if right.get(label, set()) - variables:
            return Flaw("missing", f"`{label}` keeps a phi that you lack: what differs by edge?")
    return None
