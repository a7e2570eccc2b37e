"""Verdicts on chapter 5's answers."""

from collections import Counter
from typing import Any

from kit.checks.behaviour import judge_pass
from kit.checks.chapters.sccp import definitions as rules
from kit.checks.chapters.sccp.given import WIDTH, Problem, constant_successors
from kit.checks.exercise import Flaw, Quality, listed
from kit.checks.show import show
from kit.ir import Function, Instr, Label, Phi, Var, definitions, has_literal
from kit.support.lattice import UNSET, VARYING, Constant, Extreme, Facts, Use, Value

# The types that a lattice's values may have, by the type of its bottom.
_KINDS: dict[type, tuple[type, ...]] = {
    Extreme: (Constant, Extreme),
    frozenset: (set, frozenset, type(None)),
    int: (int,),
}


def judge_prediction(answer: dict[Var, Any], puzzle: Function) -> Flaw | None:
    least, statements = rules.least_constants(puzzle), definitions(puzzle)
    for var in "i", "first", "b", "c", "odd", "m", "k":
        if var not in answer:
            return Flaw("no key", f"`{var}` is missing.")
        guess, statement = answer[var], statements[var]
        if not isinstance(guess, int | Constant | Extreme):
            return Flaw("value", f"`{var}` should be an int, a bool, UNSET or VARYING.")
        if (Constant(guess) if isinstance(guess, int) else guess) != least.values[var]:
            ask = "which edges are executable" if statement.op == "phi" else "whether it runs"
            message = f"`{var}` does not end at {guess}. Look at `{statement}`, and ask {ask}"
            return Flaw("wrong", f"{message} and what is known of what it reads.", (var,))
    return None


def judge_uses(uses: dict[Var, list[Use]], function: Function) -> Flaw | None:
    right = rules.uses_of(function)
    for var in sorted(uses.keys() - right.keys()):
        return Flaw("extra key", f"`{var}` is not a variable of the function.")
    for var in right:
        if var not in uses:
            return Flaw("no key", f"`{var}` is a variable, so it must be a key.", (var,))
        if uses[var] == right[var]:
            continue
        found, reads = (Counter(map(repr, each[var])) for each in (uses, right))
        for use in right[var]:
            edge = f" on the edge from .{use.pred}" if use.pred else ""
            message = f"`{use.statement}` in .{use.label} reads `{var}`{edge}"
            if not found[repr(use)]:
                return Flaw("missing", f"{message}, but its list lacks {show(use)}.", (use.label,))
            # A block may hold equal instructions, and each may be listed once for all its reads.
            readers = reads[repr(use)] // (1 if use.pred else use.statement.args.count(var))
            if found[repr(use)] < readers:
                message += f", and the block has {readers} such instructions. Each is a use."
                return Flaw("twins", message, (use.label,))
        for use in uses[var]:
            if not reads[repr(use)]:
                return Flaw("extra", f"{show(use)} is not a place that reads `{var}`.", (var,))
            if found[repr(use)] > reads[repr(use)]:
                return Flaw("repeated", f"{show(use)} is listed more often than it reads `{var}`.")
    return None


def judge_successors(found: set[Label], terminator: Instr, values: dict[Var, Value]) -> Flaw | None:
    right = set(constant_successors(terminator, values))
    if found == right:
        return None
    known = "".join(f"With `{var}` at {values[var]}, " for var in terminator.args)
    message = f"`{terminator}` can go to {listed(right)}, but you give {listed(found)}."
    return Flaw("labels", known + message)


def judge_facts(facts: Facts, *args: Any) -> Flaw | None:
    """Whether the facts satisfy every rule. Such facts are safe, if not always the least."""
    problem = Problem(*args)
    function, values = problem.function, facts.values
    for var in problem.uses:
        if var not in values:
            return Flaw("no key", f"`{var}` has no value. Each variable needs one, if only bottom.")
        if type(values[var]) not in _KINDS[type(problem.lattice.bottom)]:
            return Flaw("value", f"`{var}` is {show(values[var])}, which is not in this lattice.")
    for var in sorted(values.keys() - problem.uses.keys()):
        return Flaw("extra key", f"`{var}` is not a variable of the function.")
    graph = function.graph()
    for source, target in sorted(facts.edges):
        if target not in graph.get(source, ()):
            return Flaw("no edge", f"`{source}` → `{target}` is not an edge of the function.")
    for var, value in problem.start.items():
        if problem.lattice.join(values[var], value) != values[var]:
            return Flaw("start", f"`{var}` starts at {show(value)}, not {show(values[var])}.")
    for label in rules.reached(function, facts):
        block = function.blocks[label]
        for var, each in [(each.dest, each) for each in block.statements if each.dest]:
            value, claimed = rules.required(problem, facts, label, each), values[var]
            if problem.lattice.join(claimed, value) != claimed:
                basis = "executable edges" if isinstance(each, Phi) else "values for its arguments"
                message = f"By your own {basis}, `{each}` gives {show(value)}"
                rule = "stale phi" if isinstance(each, Phi) else "stale"
                return Flaw(rule, f"{message}, but you leave it at {show(claimed)}.", (var,))
        for target in problem.live_successors(block.terminator, values):
            if (label, target) not in facts.edges:
                message = f"By your own values, `{block.terminator}` in .{label} can go to"
                message += f" .{target}, but that edge is not executable."
                return Flaw("edge", message, ((label, target),))
    return None


def _shortfall(found: Facts, least: Facts) -> Flaw | None:
    """Facts that satisfy the rules and are not the least know less, somewhere."""
    for var, value in least.values.items():
        if found.values[var] != value and value not in (UNSET, frozenset(), WIDTH):
            message = f"Safe, but not the least: `{var}` can be shown to be {show(value)}"
            return Flaw("imprecise", f"{message}, and you have {show(found.values[var])}.", (var,))
    for edge in sorted(found.edges - least.edges):
        message = f"Safe, but not the least: control can never go from .{edge[0]} to .{edge[1]}."
        return Flaw("imprecise", message, (edge,))
    for var, value in least.values.items():
        if found.values[var] != value:
            message = f"No value ever reaches `{var}`, so it should stay at bottom."
            return Flaw("imprecise", message, (var,))
    return None


LEAST = Quality(lambda facts, *args: facts, _shortfall)


def judge_rewriting(result: Function, function: Function, facts: Facts) -> Flaw | None:
    if flaw := judge_pass(function, result, ssa=True):
        return flaw
    live, graph = set(rules.reached(function, facts)), function.graph()
    before = definitions(function)
    for label, block in result.blocks.items():
        if label in graph and label not in live:
            return Flaw("dead block", f"No executable edge leads to .{label}: delete it.", (label,))
        # The branch is judged, not the edge: tidying may rightly join the ends of a dead edge.
        if len(block.successors) > 1:
            branch = block.terminator
            condition = facts.values.get(branch.args[0])
            if isinstance(condition, Constant):
                target = branch.labels[1 if condition.value else 0]
                message = f"`{branch}` in .{label} never goes to .{target}, but is still a branch."
                return Flaw("dead edge", message, ((label, target),))
        for each in block.statements:
            known = facts.values.get(each.dest or "", VARYING)
            if isinstance(known, Constant) and has_literal(known.value):
                if not isinstance(each, Instr) or each.op != "const":
                    message = f"`{each}` is still there, though its result is {known}."
                    return Flaw("not folded", message, (each.dest or label,))
                if each.value is None or Constant(each.value) != known:
                    return Flaw("wrong constant", f"`{each}` should hold {known}.", (label,))
                if each.dest in before and each.type != (type := before[each.dest].type):
                    return Flaw("retyped", f"`{each}` should keep its type, {type}.", (label,))
    return None
