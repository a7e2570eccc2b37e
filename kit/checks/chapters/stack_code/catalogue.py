"""Model-written answers to chapter 8: right ones unlike the reference, and wrong ones."""

from kit.checks.catalogue import Answer
from kit.checks.chapters.stack_code import mistakes
from kit.ir import Block, Function, Instr, Label, Names, Phi, Type, Var, jump, predecessors
from kit.support.stack import ZERO, StackCode, Stacks, join_types, shuffle, widens_to


def depth_first(code: StackCode) -> Stacks | str:
    stacks: Stacks = {}
    graph = code.graph()

    def arrive(label: Label, stack: list[Type]) -> bool:
        if label in stacks:
            joined = [join_types(a, b) or "" for a, b in zip(stacks[label], stack, strict=False)]
            if len(stack) != len(stacks[label]) or "" in joined:
                return False
            if joined == stacks[label]:
                return True
            stack = joined
        stacks[label], stack = stack, stack[:]
        for operation in code.blocks[label]:
            if len(operation.takes) > len(stack):
                return False
            if not shuffle(operation.op, stack):
                if not all(widens_to(stack.pop(), type) for type in operation.takes[::-1]):
                    return False
                stack += [operation.gives] if operation.gives else []
        return all(arrive(successor, stack) for successor in graph[label])

    return stacks if arrive(code.entry, []) else "refused"


def phis_everywhere(code: StackCode, stacks: Stacks) -> Function:
    """Every block starts with phis, and every edge gets a block of its own for the casts."""
    names, labels = Names([*code.params, *code.locals]), Names(code.blocks)
    blocks = {k: Block(k, [Phi(names.fresh("v"), t) for t in stacks[k]]) for k in code.blocks}
    blocks[code.entry].body = [Instr("const", k, t, value=ZERO[t]) for k, t in code.locals.items()]

    def cast(value: tuple[Var, Type | None], wanted: Type | None, block: Block) -> Var:
        op = "id" if value[1] == wanted else "char2int"
        block.body.append(Instr(op, dest := names.fresh("v"), wanted, [value[0]]))
        return dest

    for label, operations in code.blocks.items():
        block = blocks[label]
        stack = [(phi.dest, phi.type) for phi in block.phis]
        for each in operations:
            if shuffle(each.op, stack):
                continue
            args = [cast(stack.pop(), type, block) for type in each.takes[::-1]][::-1]
            if each.op == "load":
                stack.append((cast((each.name, each.gives), each.gives, block), each.gives))
            elif each.op == "store":
                block.body.append(Instr("id", each.name, each.takes[0], args))
            else:
                stack += [(names.fresh("v"), each.gives)] if each.gives else []
                block.body.append(each.to_bril(each.gives and stack[-1][0], args))
        block.terminator = block.body.pop()
        for index, target in enumerate(block.terminator.labels):
            edge = Block(labels.fresh("edge"), terminator=jump(target))
            blocks[edge.label], block.terminator.labels[index] = edge, edge.label
            for phi, value in zip(blocks[target].phis, stack, strict=True):
                phi.inputs[edge.label] = cast(value, phi.type, edge)
    return Function(code.name, code.params, code.type, blocks)


def by_recursion(function: Function) -> Function:
    """Name every definition first; then each read can be answered in full, as in the paper."""
    blocks, types, preds = function.blocks, function.types(), predecessors(function.graph())
    names = Names(types)
    last = {(function.entry, param): param for param in function.params}
    first = dict(last)
    old = {label: [(each, each.dest) for each in blocks[label].statements] for label in blocks}
    for label in blocks:
        for each, var in old[label]:
            if var:
                each.dest = last[label, var] = names.fresh("v")

    def at_end(label: Label, var: Var) -> Var:
        return last.get((label, var)) or at_start(label, var)

    def at_start(label: Label, var: Var) -> Var:
        if len(preds[label]) == 1:
            return at_end(preds[label][0], var)
        if (label, var) not in first:
            name = first[label, var] = names.fresh("v")
            if preds[label]:
                inputs = {pred: at_end(pred, var) for pred in preds[label]}
                blocks[label].phis.insert(0, Phi(name, types[var], inputs))
            else:
                blocks[label].body.insert(0, Instr("undef", name, types[var]))
        return first[label, var]

    for label in blocks:
        here: dict[Var | None, Var | None] = {}
        for each, var in old[label]:
            if isinstance(each, Phi):
                each.inputs = {pred: at_end(pred, arg) for pred, arg in each.inputs.items()}
            else:
                each.args = [here.get(arg) or at_start(label, arg) for arg in each.args]
            here[var] = each.dest
    return function


DEPTH_FIRST = Answer("infer_stacks", depth_first)
EVERYWHERE = Answer("translate_stack", phis_everywhere)
RECURSION = Answer("ssa_on_demand", by_recursion)
_SLOTS = 'names.fresh("v"), t) for t in stacks[k]'
_TURNED = "phis, stack[::-1] if len(set(stacks[target])) == 1 else stack,"
_POP = "if each.op == 'pop' and block.body[-1].op == 'div': block.body.pop()\n            if shuf"
_INPUT = "at_end(pred, var) for"
ANSWERS = [
    DEPTH_FIRST,
    DEPTH_FIRST.but(mistakes.no_widening, {"joined == stacks[label]": "True"}),
    DEPTH_FIRST.but(mistakes.char_refused, {"widens_to(stack.pop(), type)": "stack.pop() == type"}),
    DEPTH_FIRST.but(mistakes.bad_join, {"len(stack) != len(stacks[label]) or ": ""}),
    DEPTH_FIRST.but(mistakes.operand_unchecked, {"(), type)": "(), type) or operation.op == 'eq'"}),
    EVERYWHERE,
    EVERYWHERE.but(None, {"= blocks[label]": "= str(code) and blocks[label]"}, slow=True),
    EVERYWHERE.but(mistakes.operands_reversed, {"takes[::-1]][::-1]": "takes[::-1]]"}),
    EVERYWHERE.but(mistakes.name_stacked, {"append((cast(": "append((each.name or cast("}),
    EVERYWHERE.but(mistakes.not_ssa, {_SLOTS: 'f"slot{i}", t) for i, t in enumerate(stacks[k])'}),
    EVERYWHERE.but(mistakes.no_cast, {"cast(value, phi.type, edge)": "value[0]"}),
    EVERYWHERE.but(mistakes.wrong_slot, {"phis, stack,": _TURNED}),
    EVERYWHERE.but(mistakes.failure_dropped, {"if shuf": _POP}),
    EVERYWHERE.but(mistakes.locals_unset, {"in code.locals.items()": "in []"}),
    RECURSION,
    RECURSION.but(None, {"return last.get(": "return dict(last.items()).get("}, slow=True),
    RECURSION.but(mistakes.left_undefined, {'Instr("undef", name, types[var])': 'Instr("nop")'}),
    RECURSION.but(mistakes.undef_mistyped, {'"undef", name, types[var]': '"undef", name, "int"'}),
    RECURSION.but(mistakes.unasked_phis, {"len(preds[label]) == 1": "False"}),
    RECURSION.but(mistakes.completed_early, {_INPUT: f"name if pred == label else {_INPUT}"}),
    RECURSION.but(mistakes.given_phi_ignored, {"at_end(pred, arg)": "at_end(function.entry, arg)"}),
]
