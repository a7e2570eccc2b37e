"""Model-written answers to chapter 6: right ones unlike the reference, and wrong ones."""

from kit import ir
from kit.checks.catalogue import Answer
from kit.checks.chapters.cleanup import mistakes
from kit.ir import OPS, Function, Instr, Statement, Var, predecessors
from kit.support.algebra import Rule


def by_sweeps(function: Function) -> Function:
    source: dict[Var, Var] = {}

    def original(var: Var) -> Var:
        while var in source:
            var = source[var]
        return var

    known = -1
    while known < (known := len(source)):
        for each in function.statements():
            if each.dest and each.dest not in source and each.op in ("id", "phi"):
                others = set(map(original, each.args)) - {each.dest}
                if len(others) == 1:
                    source[each.dest] = others.pop()
    for block in function.blocks.values():
        block.phis = [phi for phi in block.phis if phi.dest not in source]
        block.body = [instr for instr in block.body if instr.dest not in source]
    ir.replace_uses(function, {var: original(var) for var in source})
    return function


def _removable(each: Statement) -> bool:
    return each.op == "phi" or not (OPS[each.op].effect or OPS[each.op].may_fail)


def by_layers(function: Function) -> Function:
    reads = {each.dest: each.args for each in function.statements() if each.dest}
    newest = {var for each in function.statements() if not _removable(each) for var in each.args}
    needed: set[Var] = set()
    while newest:
        needed |= newest
        newest = {var for each in newest for var in reads.get(each, ())} - needed
    for block in function.blocks.values():
        block.phis = [phi for phi in block.phis if phi.dest in needed]
        block.body = [each for each in block.body if each.dest in needed or not _removable(each)]
    return function


def into_the_head(function: Function) -> Function:
    preds = predecessors(function.graph())
    for label in list(function.blocks):
        head = function.blocks.get(label)
        while head and head.terminator.op == "jmp" and len(preds[head.successors[0]]) == 1:
            tail = function.blocks.pop(head.successors[0])
            copies = [Instr("id", phi.dest, phi.type, [*phi.args]) for phi in tail.phis]
            head.body, head.terminator = head.body + copies + tail.body, tail.terminator
            for successor in tail.successors:
                ir.rename_predecessor(function.blocks[successor], tail.label, label)
    return function


def block_by_block(function: Function) -> Function:
    """Leaves a branch with two equal labels as it is."""
    preds = {label: set(each) for label, each in predecessors(function.graph()).items()}
    before = 0
    while before != (before := len(function.blocks)):
        for label, block in list(function.blocks.items())[1:]:
            if block.phis or block.body or block.terminator.op != "jmp":
                continue
            target = function.blocks[block.successors[0]]
            shared = preds[label] & preds[target.label]
            clash = any(p.inputs[pred] != p.inputs[label] for p in target.phis for pred in shared)
            if clash or target is block:
                continue
            for phi in target.phis:
                phi.inputs |= dict.fromkeys(sorted(preds[label]), phi.inputs.pop(label))
            for pred in preds[label]:
                ir.retarget(function.blocks[pred], label, target.label)
            preds[target.label] = preds[target.label] - {label} | preds[label]
            del function.blocks[label]
    return function


def with_a_flag(function: Function, rule: Rule) -> Function:
    definitions = {each.dest: each for each in function.statements() if each.dest}
    changed = True
    while changed:
        changed = False
        for block in function.blocks.values():
            code = list(block.instrs)
            for i, old in enumerate(code):
                if new := rule(old, definitions):
                    code[i], changed = new, True
                    if new.dest:
                        definitions[new.dest] = new
            *block.body, block.terminator = code
    return function


COPIES = Answer("propagate_copies", by_sweeps)
SWEEP = Answer("remove_dead_code", by_layers)
MERGE = Answer("merge_blocks", into_the_head)
BYPASS = Answer("bypass_blocks", block_by_block)
RULES = Answer("apply_rules", with_a_flag)

_EVERY_TIME = "{s.dest: s.args for s in function.statements()}"
ANSWERS = [
    COPIES,
    COPIES.but(mistakes.reader_missed, {"{var: original(var) for var in source}": "{}"}),
    COPIES.but(mistakes.phi_left, {"while known < (known := len(source)):": "for _ in range(3):"}),
    COPIES.but(None, {"in source and": "in list(source) and"}, slow=True),
    SWEEP,
    SWEEP.but(mistakes.root_dropped, {" or OPS[each.op].may_fail": ""}),
    SWEEP.but(mistakes.input_lost, {"if each.dest}": 'if each.dest and each.op != "phi"}'}),
    SWEEP.but(mistakes.not_swept, {"statements() if not _removable(each)": "statements()"}),
    SWEEP.but(None, {"reads.get(": f"{_EVERY_TIME}.get("}, slow=True),
    MERGE,
    MERGE.but(mistakes.not_a_pair, {'head.terminator.op == "jmp"': "head.successors"}),
    MERGE.but(mistakes.old_labels, {"in tail.successors:": "in []:"}),
    MERGE.but(mistakes.phis_lost, {" + copies": ""}),
    MERGE.but(mistakes.pair_left, {"while head and": "if head and"}),
    MERGE.but(None, {"len(preds[": "len(predecessors(function.graph())["}, slow=True),
    BYPASS,
    BYPASS.but(mistakes.objection_ignored, {"if clash or": "if"}),
    BYPASS.but(mistakes.old_labels, {"phi.inputs.pop(label)": "phi.inputs[label]"}),
    BYPASS.but(mistakes.kept, {"if clash or": "if target.phis and shared or"}),
    BYPASS.but(mistakes.entry_bypassed, {"items())[1:]": "items())"}),
    RULES,
    RULES.but(mistakes.stops_early, {"= new, True": "= new, False"}),
    RULES.but(mistakes.wrong_table, {"definitions[new.dest] = new": "pass"}),
    RULES.but(mistakes.passed_over, {"enumerate(code)": "enumerate(code[:-1])"}),
    RULES.but(None, {"old, definitions)": "old, dict(definitions.items()))"}, slow=True),
]
