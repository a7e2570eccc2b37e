"""Model-written answers to chapter 11: right ones unlike the reference, and wrong ones."""

from collections.abc import Callable

from kit.checks.catalogue import Answer
from kit.checks.chapters.types import mistakes
from kit.ir import (
    Block,
    Edge,
    Function,
    Instr,
    Type,
    Var,
    jump,
    label_names,
    predecessors,
    remove_unreachable,
    reverse_postorder,
    split_edge,
    variable_names,
)
from kit.passes.cleanup import merge_blocks, propagate_copies
from kit.passes.dataflow import live_out, live_variables
from kit.support.lattice import Facts
from kit.support.overloads import (
    ANY,
    BOX,
    TRUE,
    UNSET,
    cast,
    is_check,
    machine_type,
    release,
    retain,
    select,
    type_of,
)

Types = dict[Var, Type]
Join = Callable[[Type, Type], Type]


def by_sets(a: Type, b: Type) -> Type:
    values = {UNSET: "", TRUE: "t", "bool": "tf", "int": "i", "float": "x", ANY: "tfix"}
    return next(type for type in values if set(values[a] + values[b]) <= set(values[type]))


def by_sweeping(function: Function, arg_types: Types, join: Join) -> Facts:
    types, edges = dict(arg_types), set[Edge]()
    preds, before = predecessors(function.graph()), None
    while before != (types, edges):
        before = dict(types), set(edges)
        for label in reverse_postorder(function.graph(), function.entry):
            if label != function.entry and not any((p, label) in edges for p in preds[label]):
                continue
            block = function.blocks[label]
            for phi in block.phis:
                for pred, var in phi.inputs.items():
                    given = types[var] if (pred, label) in edges else UNSET
                    types[phi.dest] = join(types.get(phi.dest, UNSET), given)
            for instr in block.body:
                if instr.dest and instr.op == "const":
                    types[instr.dest] = type_of(instr.value)
                elif instr.dest:
                    overload = select(instr.funcs[0], [types[var] for var in instr.args])
                    check = "bool" if overload.can_fail else TRUE
                    types[instr.dest] = check if is_check(instr) else str(overload.gives)
            end = block.terminator
            sure = end.op == "br" and types[end.args[0]] == TRUE
            edges |= {(label, target) for target in end.labels[: 1 if sure else 2]}
    return Facts(types, edges)


def by_types_alone(function: Function, facts: Facts) -> Function:
    checks = {var for var, type in facts.values.items() if type == TRUE}
    for block in function.blocks.values():
        block.body = [instr for instr in block.body if instr.dest not in checks]
        if checks.intersection(block.terminator.args):
            block.terminator = jump(block.terminator.labels[0])
    remove_unreachable(function)
    return merge_blocks(propagate_copies(function))


def edges_first(function: Function, types: Types) -> Function:
    """Split every edge into a phi, and then treat each block once, with its outgoing inputs."""
    names, labels = variable_names(function), label_names(function)
    for label, preds in predecessors(function.graph()).items():
        for pred in preds if function.blocks[label].phis else []:
            split_edge(function, pred, label, labels.fresh("edge"))
    code: list[Instr] = []
    held: dict[tuple[Var, Type], Var] = {}

    def get(var: Var, type: Type) -> Var:
        if types[var] != type and (var, type) not in held:
            held[var, type] = names.fresh("t")
            code.append(cast(held[var, type], var, types[var], type))
        return held.get((var, type), var)

    for label, block in function.blocks.items():
        code, held = [], {}
        for instr in block.body:
            if instr.op == "const":
                code.append(Instr("const", instr.dest, types[instr.dest or ""], value=instr.value))
            else:
                chosen = select(instr.funcs[0], [types[var] for var in instr.args])
                args = list(map(get, instr.args, chosen.takes))
                code.append((chosen.check if is_check(instr) else chosen.perform)(instr.dest, args))
        if not block.successors:
            block.terminator.args = [get(block.terminator.args[0], ANY)]
        for target in block.successors:
            for phi in function.blocks[target].phis:
                phi.type = machine_type(types[phi.dest])
                phi.inputs[label] = get(phi.inputs[label], types[phi.dest])
        block.body = code
    start = Block(labels.fresh("start"), terminator=jump(function.entry))
    params = {names.fresh("arg"): param for param in function.params}
    for box, param in params.items():
        copy = Instr("id", param, BOX, [box])
        start.body.append(copy if types[param] == ANY else cast(param, box, ANY, types[param]))
    blocks = {start.label: start} | function.blocks
    return Function(function.name, dict.fromkeys(params, BOX), BOX, blocks)


def phis_retain(function: Function) -> Function:
    """Every phi retains its input, and then whatever is not live any more is released."""
    old, labels = function.copy(), label_names(function)
    boxes = {var for var, type in old.types().items() if type == BOX}
    live_in = live_variables(old)
    at_end = live_out(old, live_in)
    for label, block in old.blocks.items():
        own = [*old.params] if label == old.entry else [phi.dest for phi in block.phis]
        last: dict[Var | None, int] = dict.fromkeys(own, -1)
        for index, instr in enumerate(block.body):
            last |= dict.fromkeys([*instr.args, instr.dest], index)
        kept = at_end[label] | set(block.terminator.args)
        dying = [(last[var], release(var)) for var in sorted(boxes.intersection(last) - kept)]
        code = sorted([*enumerate(block.body), *dying], key=lambda pair: pair[0])
        function.blocks[label].body = [instr for _, instr in code]
        for target in block.successors:
            passed = [phi.inputs[label] for phi in old.blocks[target].phis]
            counts = [retain(var) for var in passed if var in boxes]
            counts += [release(var) for var in sorted(boxes & at_end[label] - live_in[target])]
            split_edge(function, label, target, labels.fresh("edge")).body = counts
    return function


SETS = Answer("join_types", by_sets)
SWEEPS = Answer("infer_types", by_sweeping)
PRUNING = Answer("prune", by_types_alone)
EDGES = Answer("specialise", edges_first)
RETAINING = Answer("release_boxes", phis_retain)

_ORDER = "reverse_postorder(function.graph(), function.entry)"
_TIDY = "merge_blocks(propagate_copies(function))"
_UNPHI = """for block in function.blocks.values():
        block.phis = [phi for phi in block.phis if len(phi.inputs) > 1]
    return merge_blocks(propagate_copies(function))"""
_READS = "sum(each.args.count(var) for each in block.body[last[var] :][:1]) or 1"
_REVERSED = {
    'names.fresh("arg"):': 'param if types[param] == ANY else names.fresh("arg"):',
    "in function.params}": "in [*function.params][::-1]}",
    "in params.items():": "in [pair for pair in params.items() if pair[0] != pair[1]]:",
}
ANSWERS = [
    SETS,
    SETS.but(mistakes.unset_absorbs, {"values[a] +": '(values[a] or "tfix") +'}),
    SETS.but(mistakes.int_promoted, {'"float": "x"': '"float": "ix"'}),
    SETS.but(mistakes.true_unrelated, {'"bool": "tf"': '"bool": "f"'}),
    SETS.but(mistakes.equals_missed, {"    return": "    a = ANY if a == b else a\n    return"}),
    SWEEPS,
    SWEEPS.but(None, {_ORDER: "function.blocks"}, slow=True),
    SWEEPS.but(mistakes.pessimistic, {"in edges else UNSET": 'in edges else "any"'}),
    SWEEPS.but(mistakes.one_trip, {"while before != (types, edges)": "for _ in range(1)"}),
    SWEEPS.but(mistakes.every_edge, {"1 if sure else 2": "2"}),
    SWEEPS.but(mistakes.bool_literal, {"type_of(instr.value)": "type_of(instr.value or 0)"}),
    SWEEPS.but(mistakes.check_trusted, {"overload.can_fail": '"any" in overload.takes'}),
    PRUNING,
    PRUNING.but(
        None, {"not in checks": "not in dict(facts.values.items()).keys() & checks"}, slow=True
    ),
    PRUNING.but(mistakes.check_kept, {" if instr.dest not in checks": ""}),
    PRUNING.but(mistakes.untidy, {_TIDY: "merge_blocks(function)"}),
    PRUNING.but(mistakes.reader_missed, {f"return {_TIDY}": _UNPHI}),
    EDGES,
    EDGES.but(None, {'fresh("t")': 'fresh(variable_names(function).fresh("t"))'}, slow=True),
    EDGES.but(mistakes.no_cast, {"types[var] != type": 'type not in (types[var], "float")'}),
    EDGES.but(mistakes.reordered, _REVERSED),
    EDGES.but(mistakes.cast_not_run, {"code, held = [], {}": "code = []"}),
    EDGES.but(mistakes.more_boxes, {"in preds if function.blocks[label].phis else []": "in []"}),
    RETAINING,
    RETAINING.but(None, {"= at_end[label] |": "= live_out(old, live_in)[label] |"}, slow=True),
    RETAINING.but(mistakes.released_twice, {"- kept)]": f"- kept) for _ in range({_READS})]"}),
    RETAINING.but(mistakes.edges_leak, {".body = counts": ""}),
    RETAINING.but(mistakes.unread_leaks, {"[phi.dest for phi in block.phis]": "[]"}),
    RETAINING.but(mistakes.released_late, {"(last[var], rel": "(len(block.body), rel"}),
    RETAINING.but(mistakes.no_retain, {"in passed if": "in set(passed) if"}),
]
