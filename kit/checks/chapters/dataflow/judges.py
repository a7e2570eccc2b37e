"""Verdicts on chapter 2's answers, each with a witness."""

from kit.checks.chapters.dataflow import definitions
from kit.checks.chapters.dataflow.definitions import Solution, Transfer, Values, first_mention
from kit.checks.chapters.dataflow.given import Later
from kit.checks.chapters.dataflow.inputs import CONSTANTS
from kit.checks.exercise import Flaw
from kit.checks.show import show
from kit.ir import OPS, Block, Function, Graph, Instr, Label, Literal, Var, predecessors
from kit.ir.model import spell
from kit.support.lattice import UNSET, VARYING, Constant, Lattice, Value


def judge_live_before(found: set[Var], block: Block, live_after: set[Var]) -> Flaw | None:
    right = definitions.live_at_start(block, live_after)
    for var in sorted(right - found):
        first = first_mention(block, var)
        why = "it is live afterwards, and the block does not assign it"
        if first:
            why = f"`{first}` reads the value that it had at the start"
        return Flaw("missing", f"`{var}` is live: {why}.", (var,))
    for var in sorted(found - right):
        first = first_mention(block, var)
        why = "the block does not read it, and it is not live afterwards"
        if first:
            why = f"`{first}` assigns it before anything reads it"
        return Flaw("extra", f"`{var}` is not live: {why}.", (var,))
    return None


def judge_liveness(found: dict[Label, set[Var]], function: Function) -> Flaw | None:
    for label in function.blocks:
        if label not in found:
            return Flaw("no key", f"The block `{label}` is missing.", (label,))
        for var in sorted({*function.types(), *found[label]}):
            path = definitions.path_to_read(function, label, var)
            claim = f"`{var}` is{'' if path else ' not'} live at the start of `{label}`"
            if path and var not in found[label]:
                why = f"the path {' → '.join(path)} reads it before assigning it"
                return Flaw("missing", f"{claim}: {why}.", (label, var))
            if not path and var in found[label]:
                why = "no path from there reads it before assigning it"
                return Flaw("extra", f"{claim}: {why}.", (label, var))
    return None


def judge_solution(
    found: Solution, graph: Graph, order: list[Label], lattice: Lattice, transfer: Transfer
) -> Flaw | None:
    if found == (right := definitions.least_fixpoint(graph, order, lattice, transfer)):
        return None
    preds = predecessors(graph)
    for node in order:
        if node not in found:
            return Flaw("no key", f"`{node}` is in `order`, but has no fact.", (node,))
        if not _is_fact(found[node], lattice):
            message = f"The fact of `{node}`, `{show(found[node])}`, is not in the lattice."
            return Flaw("not a fact", message, (node,))
    for node in sorted(found.keys() - right.keys()):
        return Flaw("extra key", f"`{node}` is not in `order`, so it must not be a key.", (node,))
    for node in order:
        joined = definitions.arriving(preds, lattice, found, node)
        if found[node] != (wanted := transfer(node, joined)):
            message = (
                f"The equation of `{node}` does not hold: by your facts `{show(joined)}` arrives "
                f"there, which transfers to `{show(wanted)}`, not `{show(found[node])}`."
            )
            return Flaw("equation", message, (node,))
    for node in order:
        if found[node] != right[node]:
            message = f"This is a fixpoint, but not the least, in which `{node}` has"
            return Flaw("least", f"{message} `{show(right[node])}`.", (node,))
    return None


def _is_fact(fact: object, lattice: Lattice) -> bool:
    if isinstance(lattice.join, Later):
        return fact in lattice.join.facts
    return isinstance(fact, type(lattice.bottom))


def judge_join(found: Value, a: Value, b: Value) -> Flaw | None:
    for side in a, b:
        if not definitions.covers(found, side):
            message = f"The join of `{a}` and `{b}` cannot be `{found}`, which does not cover"
            return Flaw("covers", f"{message} `{side}`.")
    if found != (right := definitions.least_cover(a, b)):
        return Flaw("least", f"`{found}` covers `{a}` and `{b}`, but so does the lower `{right}`.")
    return None


def judge_value(found: Value, instr: Instr, values: Values) -> Flaw | None:
    """A constant that the rules miss is right too, if no run of the instruction refutes it."""
    right, code = definitions.promised(instr, values), f"`{instr}`"
    if found == right or repr(found) == repr(right):  # a NaN's bits depend on how it was computed
        return None
    if instr.op == "id":
        return Flaw("copy", f"{code} is a copy, so it gives `{right}`, not `{found}`.")
    if instr.op != "const" and OPS[instr.op].apply is None:
        why = "its result depends on more than its arguments"
        return Flaw("opaque", f"{code} gives `VARYING`, not `{found}`: {why}.")
    if right is UNSET:
        unset = next(var for var in instr.args if values[var] is UNSET)
        return Flaw("unset", f"`{unset}` has no value yet, so {code} gives `UNSET`, not `{found}`.")
    if found is VARYING:
        return Flaw("imprecise", f"{code} gives `{right}` whenever it runs, not `VARYING`.")
    for args, result in definitions.runs(instr, values):
        if result != found:
            outcome = f"gives {spell(result.value)}" if isinstance(result, Constant) else "fails"
            rule = "value" if result else "fails"
            return Flaw(rule, f"{_given(args)}{code} {outcome}, so its result is not `{found}`.")
    return None


def _given(args: dict[Var, Literal]) -> str:
    settings = " and ".join(f"{var} = {spell(value)}" for var, value in args.items())
    return f"With {settings}, " if settings else ""


def judge_constants(answer: dict[Var, Value]) -> Flaw | None:
    for var, (value, hint) in CONSTANTS.items():
        if var not in answer:
            return Flaw("no key", f"The value of `{var}` is missing.")
        if answer[var] != value:
            message = f"The analysis does not find `{answer[var]}` for `{var}`. {hint}"
            return Flaw(var, message, (var,))
    return None
