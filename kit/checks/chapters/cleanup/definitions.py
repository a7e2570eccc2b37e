"""What there is to clean up in a function, found by reading chapter 6's definitions literally."""

from collections.abc import Iterator

from kit.ir import OPS, Edge, Function, Graph, Instr, Label, Statement, Var, predecessors
from kit.support.algebra import Definitions, Rule

NOTICED = "<noticed>"  # the node of `feeds` that stands for everything a run can show


def located(function: Function) -> list[tuple[Label, Statement]]:
    return [(label, each) for label, block in function.blocks.items() for each in block.statements]


def repeated(statement: Statement) -> Var | None:
    """The one variable that a copy or a trivial phi repeats."""
    others = set(statement.args) - {statement.dest}
    return others.pop() if statement.op in ("id", "phi") and len(others) == 1 else None


def is_root(statement: Statement) -> bool:
    return isinstance(statement, Instr) and (OPS[statement.op].effect or OPS[statement.op].may_fail)


def feeds(function: Function) -> Graph:
    """An edge from each variable to each one computed from it, and to NOTICED from the roots."""
    graph: Graph = {var: [] for var in [NOTICED, *function.types()]}
    for each in function.statements():
        if is_root(each):
            for var in filter(None, [each.dest, *each.args]):
                graph.setdefault(var, []).append(NOTICED)  # a shadow need not be a variable
        elif each.dest:
            for var in each.args:
                graph[var].append(each.dest)
    return graph


def mergeable(function: Function) -> Iterator[Edge]:
    """Each edge that is a `jmp`, and the only way into its target."""
    for label, preds in predecessors(function.graph()).items():
        if len(preds) == 1 and function.blocks[preds[0]].terminator.op == "jmp":
            yield preds[0], label


def forwarders(function: Function) -> Iterator[Edge]:
    """Each block but the entry that only jumps to another block, and that other block."""
    for label, block in list(function.blocks.items())[1:]:
        target = block.terminator.labels
        if len(block.statements) == 1 and block.terminator.op == "jmp" and target != [label]:
            yield label, target[0]


def phi_needs(function: Function, label: Label, target: Label) -> bool:
    """Whether a phi of `target` would need two inputs for one predecessor if `label` were gone."""
    shared = [pred for pred, after in function.graph().items() if {label, target} <= set(after)]
    phis = function.blocks[target].phis
    return any(phi.inputs[pred] != phi.inputs[label] for phi in phis for pred in shared)


def rewritable(function: Function, rule: Rule, table: Definitions) -> list[tuple[Label, Instr]]:
    """Each instruction that the rule fits, with its block."""
    blocks = function.blocks.values()
    return [(block.label, each) for block in blocks for each in block.instrs if rule(each, table)]
