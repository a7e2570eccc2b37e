"""Model-written answers to chapter 14: right ones unlike the reference, and wrong ones."""

from typing import Any

from kit.checks.catalogue import Answer
from kit.checks.chapters.value_numbering import mistakes
from kit.ir import Function, Graph, Instr, Label, Var, predecessors, replace_uses, reverse_postorder
from kit.support.expressions import Expression, Key, expression, value_key


def with_sets_of_holders(function: Function) -> Function:
    number: dict[Var, str] = {}
    table: dict[Any, str] = {}
    holders: dict[str, set[Var]] = {}
    for label, block in function.blocks.items():
        number, table, holders = {}, {}, {}
        for place, instr in enumerate(block.body):
            for var in instr.args:
                number.setdefault(var, var)
            if not instr.dest:
                continue
            key, value = value_key(instr, label, number), f"{label} {place}"
            if instr.op == "id":
                value = number[instr.args[0]]
            elif key is not None:
                value = table.setdefault(key, value)
                if holders.get(value):
                    block.body[place] = Instr("id", instr.dest, instr.type, [min(holders[value])])
            holders.get(number.get(instr.dest, ""), set()).discard(instr.dest)
            holders.setdefault(value, set()).add(instr.dest)
            number[instr.dest] = value
    return function


def in_sweeps(function: Function) -> dict[Label, set[Expression]]:
    preds = predecessors(function.graph())
    start: dict[Label, set[Expression]] = {}
    end: dict[Label, set[Expression]] = {}
    changed = True
    while changed:
        changed = False
        for label in reverse_postorder(function.graph(), function.entry):
            known = [end[pred] for pred in preds[label] if pred in end]
            facts = start[label] = set.intersection(*known) if known else set()
            for instr in function.blocks[label].body:
                new = {found} if (found := expression(instr)) else set()
                facts = {each for each in facts | new if instr.dest not in each[1:]}
            changed, end[label] = changed or end.get(label) != facts, facts
    return start


def with_a_table_each(function: Function, tree: Graph, key: Key) -> Function:
    same = {var: var for var in function.types()}
    pending: list[tuple[Label, dict[Any, Var]]] = [(function.entry, {})]
    while pending:
        label, table = pending.pop()
        block = function.blocks[label]
        for each in block.statements:
            if not each.dest:
                continue
            sources = {same[var] for var in each.args if var != each.dest}
            found = key(each, label, same)
            if each.op in ("id", "phi") and len(sources) == 1:
                same[each.dest] = min(sources)
            elif found is not None:
                same[each.dest] = table.setdefault(found, each.dest)
        block.phis = [each for each in block.phis if same[each.dest] == each.dest]
        block.body = [each for each in block.body if same.get(each.dest or "") == each.dest]
        pending += [(child, dict(table)) for child in reversed(tree[label])]
    replace_uses(function, same)
    return function


def in_rounds(function: Function, key: Key) -> dict[Var, int]:
    number = dict.fromkeys(function.types(), 0)
    while True:
        marks: dict[Var, Any] = {var: var for var in function.params}
        for label, block in function.blocks.items():
            for each in block.statements:
                if each.dest:
                    found = key(each, label, number)
                    marks[each.dest] = each.dest if found is None else (found,)
        ids: dict[Any, int] = {}
        new = {var: ids.setdefault(mark, len(ids)) for var, mark in marks.items()}
        if len(ids) == len(set(number.values())):
            return new
        number = new


LOCAL = Answer("number_locally", with_sets_of_holders)
AVAILABLE = Answer("available_expressions", in_sweeps)
REMOVE = Answer("remove_redundant", with_a_table_each)
CLASSES = Answer("congruence_classes", in_rounds)

_FORGET = 'holders.get(number.get(instr.dest, ""), set()).discard(instr.dest)'
_SCAN = "[var for var in number if number[var] == value]"
_ALL_APART = "{var: n for n, var in enumerate(function.types())}"
_IN_LAYOUT_ORDER = {
    "reverse_postorder(function.graph(), function.entry)": "function.blocks",
    "end[pred] for pred in preds[label] if pred in end": "end.get(p, every) for p in preds[label]",
    "while ": "every = set(filter(None, map(expression, function.statements())))\n    while ",
}

ANSWERS = [
    LOCAL,
    LOCAL.but(None, {"holders.get(value):": f"{_SCAN}:"}, slow=True),
    LOCAL.but(mistakes.stale_holder, {_FORGET: "pass"}),
    LOCAL.but(mistakes.stale_argument, {"[instr.dest] = value": ".setdefault(instr.dest, value)"}),
    LOCAL.but(mistakes.other_block, {"number, table, holders = {}, {}, {}": "pass"}),
    LOCAL.but(mistakes.one_holder, {".add(instr.dest)": ".clear(); holders[value] = {instr.dest}"}),
    LOCAL.but(mistakes.keyless_merged, {"elif key is not None": "else"}),
    LOCAL.but(mistakes.repeat_left, {"is not None": 'and instr.op != "div"'}),
    AVAILABLE,
    AVAILABLE.but(mistakes.opcode_as_argument, {"each[1:]": "each"}),
    AVAILABLE.but(None, _IN_LAYOUT_ORDER, slow=True),
    AVAILABLE.but(mistakes.not_spoilt, {"in each[1:]}": 'in each[1:] or instr.op == "const"}'}),
    AVAILABLE.but(mistakes.some_path, {"set.intersection": "set.union"}),
    AVAILABLE.but(mistakes.empty_start, {"d[pred]": "d.get(pred, set())", " if pred in end": ""}),
    REMOVE,
    REMOVE.but(None, {"min(sources)": "min(sources); replace_uses(function, same)"}, slow=True),
    REMOVE.but(mistakes.not_dominating, {"dict(table)": "table"}),
    REMOVE.but(mistakes.reader_missed, {"replace_uses(function, same)": "pass"}),
    REMOVE.but(mistakes.repeat_left, {"label, same)": "label, {var: var for var in each.args})"}),
    REMOVE.but(mistakes.phi_left, {"reversed(tree[label])": "tree[label]"}),
    REMOVE.but(mistakes.key_assumed, {"found is not None": "found"}),
    CLASSES,
    CLASSES.but(None, {"(mark, len(ids))": "(mark, [*marks.values()].index(mark))"}, slow=True),
    CLASSES.but(mistakes.keyless_together, {"each.dest if found is None else (found,)": "found"}),
    CLASSES.but(mistakes.stops_early, {"if len(ids) ==": "if len(ids) - 1 <="}),
    CLASSES.but(mistakes.pessimistic, {"dict.fromkeys(function.types(), 0)": _ALL_APART}),
    CLASSES.but(mistakes.key_assumed, {"(found,)": "found"}),
]
