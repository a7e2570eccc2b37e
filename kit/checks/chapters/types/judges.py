"""Verdicts on chapter 11's answers, each with a witness."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from kit.checks.chapters.types.definitions import least_facts, safe_checks, unmet, verify_compiled
from kit.checks.chapters.types.faulty import infer_with_fewer_visits
from kit.checks.chapters.types.given import covers, least_upper_bound
from kit.checks.chapters.types.inputs import ASKED, PUZZLE
from kit.checks.exercise import Flaw, listed
from kit.checks.subjects.dynamic_code import DYNAMIC_CODE, not_dynamic
from kit.checks.subjects.dynamic_runs import Run, argument_lists, runs, type_seen
from kit.frontend.dynamic import dynamic
from kit.ir import Function, Instr, Literal, ParseError, Phi, Type, Var, VerifyError, predecessors
from kit.ir.ops import printed
from kit.support.lattice import Facts
from kit.support.overloads import BOX, OVERLOADS, TRUE, TYPES, UNSET, is_check, select

Types = dict[Var, Type]
Counts = dict[str, int]  # a number for each run, by the words that describe the run


def judge_join(joined: Type, a: Type, b: Type) -> Flaw | None:
    claim = f"The join of `{a}` and `{b}` cannot be `{joined}`"
    if joined not in TYPES:
        return Flaw("not a type", f"{claim}: the types are {listed(TYPES)}.")
    for side in a, b:
        if not covers(joined, side):
            return Flaw("upper bound", f"{claim}, which does not cover `{side}`.")
    least = least_upper_bound(a, b)
    if joined != least:
        return Flaw("least", f"{claim}: `{least}` covers both, and is lower.")
    return None


def completed(facts: Facts, function: Function) -> Facts:
    """The facts, with `unset` for each variable that they leave out."""
    return Facts(dict.fromkeys(function.types(), UNSET) | facts.values, facts.edges)


def judge_facts(facts: Facts, function: Function, arg_types: Types, join: object) -> Flaw | None:
    facts, least = completed(facts, function), least_facts(function, arg_types)
    for var, type in facts.values.items():
        if var not in least.values:
            return Flaw("not a variable", f"`{var}` is not a variable of the function.")
        if type not in TYPES:
            return Flaw("not a type", f"`{var}` has `{type!r}`; the types are {listed(TYPES)}.")
    if facts == least:
        return None
    flaw = uncovered(facts, function, arg_types) or _unmet(facts, function)
    return flaw or _not_least(facts, least)


def uncovered(facts: Facts, function: Function, arg_types: Types) -> Flaw | None:
    """A value or an edge that a run shows, and that the facts rule out."""
    checks = {each.dest for each in function.statements() if is_check(each)}
    for args in argument_lists(list(arg_types.values())):
        run = Run(function, args)
        for var, value in [*zip(function.params, args, strict=True), *run.assigned]:
            seen = TRUE if var in checks and value else type_seen(value)
            if not covers(facts.values[var], seen):
                type = facts.values[var]
                message = f"`{var}` holds {printed(value)}, which the type `{type}` does not cover"
                message += ": it is for checks that cannot fail" * (type == TRUE)
                return Flaw("too low", _during(run, message), (var,))
        for edge in run.edges:
            if edge not in facts.edges:
                message = f"control goes from `{edge[0]}` to `{edge[1]}`, which you call dead"
                return Flaw("too low", _during(run, message), (edge,))
    return None


def _unmet(facts: Facts, function: Function) -> Flaw | None:
    for label, statement, demand in unmet(function, facts):
        if isinstance(demand, tuple):
            message = f"By your own facts, `{statement}` in `{label}` can go to `{demand[1]}`"
            return Flaw("too low", f"{message}, but you call that edge dead.", (demand,))
        var = statement.dest or ""
        message = f"By your own facts, `{statement}` gives `{demand}`"
        return Flaw("too low", f"{message}, but you have `{facts.values[var]}`.", (var,))
    return None


def _not_least(facts: Facts, least: Facts) -> Flaw:
    for var, type in least.values.items():
        if (yours := facts.values[var]) != type:
            message = f"`{var}` is `{type}` in the least fixpoint, but you have `{yours}`."
            return Flaw("least", message, (var,))
    edge = min(facts.edges ^ least.edges)
    message = f"No rule makes an edge from `{edge[0]}` to `{edge[1]}` live, but you have it."
    return Flaw("least", message, (edge,))


def judge_pruned(pruned: Function, function: Function, facts: Facts) -> Flaw | None:
    if pruned.params != function.params or pruned.type != function.type:
        return Flaw("signature", f"{function.signature()} became {pruned.signature()}.")
    for copy in pruned.statements():
        if copy.op == "id":
            return Flaw("phi", f"`{copy}` only repeats a variable.", (copy.dest or "",))
    if cause := not_dynamic(pruned):
        return Flaw("form", f"The result is not dynamic code in SSA: {cause}.")
    arg_types = {param: facts.values[param] for param in function.params}
    for check in sorted(safe_checks(least_facts(pruned, arg_types).values)):
        return Flaw("check", f"The check `{check}` cannot fail, but is still there.", (check,))
    needed = _checks(function, {var for var, type in facts.values.items() if type == "bool"})
    for name in sorted(needed - _checks(pruned, pruned.types())):
        return Flaw("lost check", f"A call of `@{name}` that can fail has been deleted.")
    if flaw := _judge_runs(pruned, function, [*arg_types.values()], safe_checks(facts.values)):
        return flaw
    for phi in pruned.statements():
        if isinstance(phi, Phi) and len(set(phi.args) - {phi.dest}) == 1:
            return Flaw("phi", f"`{phi}` is trivial: it only repeats one variable.", (phi.dest,))
    for label, preds in predecessors(pruned.graph()).items():
        if len(preds) == 1 and pruned.blocks[pred := preds[0]].terminator.op == "jmp":
            message = f"`{pred}` jumps to `{label}`, which has no other predecessor"
            return Flaw("merge", f"{message}, so the two should be one block.", ((pred, label),))
    return None


def _checks(function: Function, among: Collection[Var]) -> Counter[str]:
    code = (instr for block in function.blocks.values() for instr in block.body)
    return Counter(instr.funcs[0] for instr in code if is_check(instr) and instr.dest in among)


def judge_specialised(compiled: Function, function: Function, types: Types) -> Flaw | None:
    arg_types = [types[param] for param in function.params]

    def selected(instr: Instr) -> Instr:
        overload = select(instr.funcs[0], [types[var] for var in instr.args])
        return (overload.check if is_check(instr) else overload.perform)(instr.dest, instr.args)

    def same_calls(expected: Run, run: Run) -> Flaw | None:
        """Those of the library, that is: a run does not list opcodes."""
        wanted, came = _overloads(map(selected, expected.calls)), _overloads(run.calls)
        for one, other in zip_longest(wanted, came, fillvalue="nothing more"):
            if one != other:
                message = f"the types call for {one} next, but the result calls {other}"
                return Flaw("dispatch", _during(expected, message))
        return None

    flaw = _judge_form(compiled, function)
    if flaw := flaw or _judge_runs(compiled, function, arg_types, further=same_calls):
        return flaw
    written = Counter(_code(instr) for block in compiled.blocks.values() for instr in block.body)
    if written["@release"] or written["@retain"]:
        return Flaw("released", "The result retains or releases a box: that is for the next pass.")
    for instr in [i for block in function.blocks.values() for i in block.body if i.funcs]:
        written[code := _code(selected(instr))] -= 1
        if written[code] < 0:
            return Flaw("overload", f"`{instr}` must become a `{code}`, but the result lacks one.")
    return None


def _overloads(code: Iterable[Instr]) -> list[str]:
    names = (name for instr in code for name in instr.funcs)
    return [f"`@{name}`" for name in names if name.split(".")[0] in OVERLOADS]


def _code(instr: Instr) -> str:
    return f"@{instr.funcs[0]}" if instr.funcs else instr.op


def boxes_made(compiled: Function, function: Function, types: Types) -> Counts:
    lists = argument_lists([types[param] for param in function.params])
    return {_opening(function, args): Run(compiled, args).boxes - len(args) for args in lists}


def judge_released(released: Function, function: Function) -> Flaw | None:
    ints = ["int"] * len(function.params)
    return _judge_form(released, function) or _judge_runs(released, function, ints, counted=True)


def peaks(released: Function, function: Function) -> Counts:
    lists = argument_lists(["int"] * len(function.params))
    return {_opening(function, args): Run(released, args, counted=True).peak for args in lists}


def _judge_form(compiled: Function, function: Function) -> Flaw | None:
    if [*compiled.params.values(), compiled.type] != [BOX] * (len(function.params) + 1):
        wanted = f"take {len(function.params)} box(es) and return one, each a `{BOX}`"
        return Flaw("signature", f"The result must {wanted}, but is `{compiled.signature()}`.")
    for each in compiled.statements():
        if each.dest and each.type not in ("int", "float", "bool", BOX):
            message = f"`{each}` needs the type `int`, `float`, `bool` or `{BOX}`."
            return Flaw("untyped", message, (each.dest,))
    try:
        verify_compiled(compiled)
    except VerifyError as error:
        message = f"The result is not valid SSA: at {error.place}, {error.cause}."
        return Flaw(error.rule, message, tuple(filter(None, (error.block, error.variable))))
    return None


def _judge_runs(
    after: Function,
    before: Function,
    arg_types: Sequence[Type],
    safe: Collection[Var] = (),
    counted: bool = False,
    further: Callable[[Run, Run], Flaw | None] = lambda expected, got: None,
) -> Flaw | None:
    for expected in runs(before, arg_types, safe):
        got = Run(after, expected.args, expected.fail, counted=counted)
        if got.fault:
            return Flaw(got.fault.rule, _during(expected, got.fault.message), got.fault.marked)
        for wanted, came in zip_longest(expected.output, got.output):
            if wanted != came:
                message = f"the input goes on to `{wanted}`, but the result to `{came}`"
                return Flaw("behaviour", _during(expected, message))
        if flaw := further(expected, got):
            return flaw
    return None


def _during(run: Run, message: str) -> str:
    """A sentence that opens with the run's arguments, and the check that was made to fail."""
    forced = []
    if run.fail is not None:
        check = run.checks[run.fail]
        again = " on its second turn" if check in run.checks[: run.fail] else ""
        forced.append(f"the check `{check}` made to fail{again}")
    return f"{_opening(run.function, run.args, *forced)}, {message}."


def _opening(function: Function, args: Sequence[Literal], *more: str) -> str:
    pairs = zip(function.params, args, strict=True)
    given = [*(f"{name} = {str(value).lower()}" for name, value in pairs), *more]
    return f"With {', '.join(given)}" if given else "In a run"


def judge_prediction(answer: Types) -> Flaw | None:
    function = dynamic(PUZZLE)
    right = least_facts(function, {"n": "int"}).values
    statements = {each.dest: each for each in function.statements()}
    for var in ASKED:
        if var not in answer:
            return Flaw("no key", f"The type of `{var}` is missing.")
        if answer[var] not in TYPES:
            return Flaw("not a type", f"`{answer[var]}` is none of {listed(TYPES)}.", (var,))
    for var in ASKED:
        if answer[var] != right[var]:
            advice = f"look at what reaches `{statements[var]}` once nothing changes any more"
            return Flaw("type", f"`{var}` is not `{answer[var]}`: {advice}.", (var,))
    return None


def judge_fewer_visits(source: str) -> Flaw | str:
    try:
        function = dynamic(source)
    except ParseError as error:
        return Flaw("invalid", f"That is not a dynamic function: {error}.")
    arg_types = dict.fromkeys(function.params, "int")
    if len(function.blocks) > 100 or DYNAMIC_CODE.unfit(replace(function, params=arg_types)):
        limits = "at most 100 blocks, and must return within a few hundred steps"
        return Flaw("invalid", f"The function may have {limits} on ints from -2 to 5.")
    facts = infer_with_fewer_visits(function, arg_types, least_upper_bound)
    if flaw := uncovered(facts, function, arg_types):
        return f"You broke `fewer_uses`. {flaw.message}"
    if facts != least_facts(function, arg_types):
        return Flaw("harmless", "Close: the facts come out wrong, but no run contradicts them yet.")
    return Flaw("survived", "Inference with `fewer_uses` gets this function right.")
