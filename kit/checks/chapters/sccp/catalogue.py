"""Model-written answers to chapter 5: right ones unlike the reference, and wrong ones."""

from typing import Any

from kit.checks.catalogue import Answer
from kit.checks.chapters.sccp import mistakes
from kit.ir import Edge, Function, Instr, Label, Var, has_literal, jump, remove_unreachable
from kit.support.lattice import VARYING, Constant, Facts, Lattice, Use


def by_table(terminator: Instr, values: dict[Var, Any]) -> set[Label]:
    if len(terminator.labels) < 2:
        return set(terminator.labels)
    yes, no = terminator.labels
    table = {Constant(True): {yes}, Constant(False): {no}, VARYING: {yes, no}}
    return table.get(values[terminator.args[0]], set())


def constants_first(function: Function, facts: Facts) -> Function:
    """Defines every constant in the entry, and leaves dead blocks and inputs to the kit."""
    known = {
        var: value.value
        for var, value in facts.values.items()
        if isinstance(value, Constant) and has_literal(value.value)
    }
    types = function.types()
    for label, block in function.blocks.items():
        block.phis = [phi for phi in block.phis if phi.dest not in known]
        block.body = [instr for instr in block.body if instr.dest not in known]
        taken = [target for target in block.terminator.labels if (label, target) in facts.edges]
        if len(taken) == 1:
            block.terminator = jump(taken[0])
    constants = [Instr("const", var, types[var], value=value) for var, value in known.items()]
    function.blocks[function.entry].body[:0] = constants
    remove_unreachable(function)
    return function


def in_one_pass(function: Function) -> dict[Var, list[Use]]:
    uses: dict[Var, list[Use]] = {var: [] for var in function.types()}
    for label, block in function.blocks.items():
        reads = [(var, Use(label, instr)) for instr in block.instrs for var in set(instr.args)]
        reads += [(phi.inputs[p], Use(label, phi, p)) for phi in block.phis for p in phi.inputs]
        for var, use in reads:
            uses[var].append(use)
    return uses


def one_worklist(
    function: Function, uses: Any, start: Any, lattice: Lattice, transfer: Any, successors: Any
) -> Facts:
    values = dict.fromkeys(uses, lattice.bottom) | start
    edges: set[Edge] = set()
    reached = {function.entry}
    work: list[Any] = [Use(function.entry, s) for s in function.blocks[function.entry].instrs]
    for label, each, pred in work:
        if label not in reached or pred and (pred, label) not in edges:
            continue
        if each.dest:
            value = transfer(each, values) if isinstance(each, Instr) else values[each.inputs[pred]]
            if values[each.dest] != (value := lattice.join(values[each.dest], value)):
                values[each.dest] = value
                work += uses[each.dest]
        elif each.op in ("jmp", "br"):
            for target in successors(each, values):
                if (label, target) not in edges:
                    edges.add((label, target))
                    block, new = function.blocks[target], target not in reached
                    work += [Use(target, phi, label) for phi in block.phis]
                    work += [Use(target, instr) for instr in block.instrs if new]
                    reached.add(target)
    return Facts(values, edges)


USES = Answer("use_lists", in_one_pass)
TABLE = Answer("live_successors", by_table)
SOLVER = Answer("propagate", one_worklist)
FOLDER = Answer("apply_facts", constants_first)

_IF_READ = "return {var: found for var, found in uses.items() if found}"
_FOLLOW = "work += uses[each.dest]"
_ONLY = "work += [use for use in uses[each.dest] if {}]"
_STRICT = "if each.dest and (pred or lattice.bottom not in map(values.get, each.args)):"
_GIVE_UP = """if pred == label:
                value = transfer(Instr("undef", each.dest), values)
            if values[each.dest] !="""
_DROP_BLOCKS = """    live = {function.entry, *(target for _, target in facts.edges)}
    function.blocks = {label: b for label, b in function.blocks.items() if label in live}
"""
ANSWERS = [
    USES,
    USES.but(mistakes.use_lost, {"block.instrs": "block.body"}),
    USES.but(mistakes.unread_omitted, {"return uses": _IF_READ}),
    USES.but(None, {"in reads:": "in (r for v in uses for r in reads if r[0] == v):"}, slow=True),
    TABLE,
    TABLE.but(mistakes.unset_as_varying, {"]], set())": "]], {yes, no})"}),
    TABLE.but(mistakes.always_true, {"{no},": "{yes},"}),
    TABLE.but(mistakes.only_ordinary, {"{no},": "{yes, no} - {yes},"}),
    SOLVER,
    SOLVER.but(mistakes.blocks_not_edges, {"(pred, label) not in edges": "pred not in reached"}),
    SOLVER.but(mistakes.dead_blocks_visited, {"label not in reached or ": ""}),
    SOLVER.but(mistakes.phi_not_revisited, {"in block.phis]": "in block.phis if new]"}),
    SOLVER.but(mistakes.branch_not_revisited, {_FOLLOW: _ONLY.format("use.statement.dest")}),
    SOLVER.but(mistakes.uses_not_revisited, {_FOLLOW: _ONLY.format("use.pred or not use[1].dest")}),
    SOLVER.but(mistakes.lattice_assumed, {"if each.dest:": _STRICT}),
    SOLVER.but(None, {_FOLLOW: "work += dict([*uses.items()])[each.dest]"}, slow=True),
    SOLVER.but(mistakes.pessimistic, {"if values[each.dest] !=": _GIVE_UP}),
    FOLDER,
    FOLDER.but(mistakes.stale_inputs, {"    remove_unreachable(function)\n": _DROP_BLOCKS}),
    FOLDER.but(mistakes.no_literal, {" and has_literal(value.value)": ""}),
    FOLDER.but(mistakes.not_folded, {"if isinstance(": "if value != Constant(0) and isinstance("}),
    FOLDER.but(mistakes.wrong_constant, {"types[var]": "type(value).__name__"}),
    FOLDER.but(None, {"in facts.edges]": "in list(facts.edges)]"}, slow=True),
]
