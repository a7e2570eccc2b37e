"""Ways to make a function more awkward. Each returns a copy, which runs for as long as before."""

from collections.abc import Iterator, Sequence
from random import Random

from kit.ir import (
    Block,
    Function,
    Instr,
    Label,
    Literal,
    Phi,
    Type,
    Var,
    jump,
    label_names,
    predecessors,
    reverse_postorder,
    split_edge,
    variable_names,
)

# Python takes the first of each row for the first of the next, and so on; Bril does not.
CONFUSABLE: dict[Type, list[Literal]] = {
    "int": [0, 1, -1, -2, 2**61 - 1],
    "bool": [False, True],
    "float": [0.0, 1.0, -1.0, -0.0],
    "char": ["0", "1"],
}


def shuffled(function: Function, rng: Random) -> Function:
    """Blocks, phis and the inputs of each phi in another order."""
    function = function.copy()
    entry, *rest = function.blocks
    rest = rest[::-1] if rng.random() < 0.5 else rng.sample(rest, len(rest))
    function.blocks = {label: function.blocks[label] for label in [entry, *rest]}
    for block in function.blocks.values():
        rng.shuffle(block.phis)
        for phi in block.phis:
            phi.inputs = dict(rng.sample(list(phi.inputs.items()), len(phi.inputs)))
    return function


def upside_down(function: Function, rng: Random) -> Function:
    """Each block is listed below those that it leads to. So is the entry's code, in two parts."""
    function, labels = function.copy(), label_names(function)
    old = function.blocks[function.entry]
    entry, first = labels.fresh("start"), labels.fresh("first")
    cut = rng.randint(0, len(old.body))
    function.blocks[first] = Block(first, body=old.body[:cut], terminator=jump(old.label))
    del old.body[:cut]
    order = [*reverse_postorder(function.graph(), first)[::-1], *function.blocks]
    blocks = {label: function.blocks[label] for label in order}
    function.blocks = {entry: Block(entry, terminator=jump(first)), **blocks}
    return function


def both_arms(function: Function, rng: Random) -> Function:
    """Some jumps become branches with both arms to the one block."""
    function, names = function.copy(), variable_names(function)
    flags = [var for var, type in function.params.items() if type == "bool"]
    for block in function.blocks.values():
        if block.terminator.op == "jmp" and rng.random() < 0.6:
            flag = rng.choice(flags) if flags and rng.random() < 0.7 else names.fresh("either")
            if flag not in flags:
                block.body.append(Instr("const", flag, "bool", value=rng.random() < 0.5))
            block.terminator = Instr("br", args=[flag], labels=block.terminator.labels * 2)
    return function


def widened(function: Function, rng: Random) -> Function:
    """Each `print` and each call of `@show` gets more operands, with its own ones last."""
    function, filler = function.copy(), variable_names(function).fresh("filler")
    for each in function.statements():
        if isinstance(each, Instr) and (each.op == "print" or each.funcs == ["show"]):
            each.args = [filler] * 3 + each.args + each.args[:1] * (each.op == "print")
            each.funcs = ["last"] * len(each.funcs)
    function.blocks[function.entry].body.insert(0, Instr("const", filler, "int", value=7))
    return function


def doubled(function: Function, rng: Random) -> Function:
    """Some statements come twice in a row, the second under a new name, which may be printed."""
    function, names = function.copy(), variable_names(function)
    for block in function.blocks.values():
        statements = block.statements[:-1]
        block.phis, block.body = [], []
        shown = []
        for each in statements:
            twins = [each]
            if each.op not in ("alloc", "free", "get") and rng.random() < 0.5:
                twins.append(twin := each.copy())
                if twin.dest:
                    twin.dest = names.fresh(twin.dest)
                    twins.reverse()  # first, since `each` may assign one of its own operands
                    printable = twin.type in CONFUSABLE and twin.op not in ("phi", "undef", "id")
                    shown += [twin.dest] * (printable and rng.random() < 0.5)
            block.phis += [each for each in twins if isinstance(each, Phi)]
            block.body += [each for each in twins if isinstance(each, Instr)]
        block.body += [Instr("print", args=shown)] if shown else []
    return function


def detoured(function: Function, rng: Random) -> Function:
    """Empty blocks on some edges, often two in a row."""
    function, labels = function.copy(), label_names(function)
    edges = [(a, b) for a, successors in function.graph().items() for b in successors]
    for source, target in rng.sample(edges, min(3, len(edges))):
        for _ in range(rng.randint(1, 2)):
            source = split_edge(function, source, target, labels.fresh("spare")).label
    return function


def mixed(function: Function, rng: Random) -> Function:
    """Constants of every type that Python would take for one another, all printed."""
    function, names = function.copy(), variable_names(function)
    values = [(type, value) for type in CONFUSABLE for value in CONFUSABLE[type]]
    added = [Instr("const", names.fresh("k"), t, value=v) for t, v in rng.sample(values, 8)]
    function.blocks[function.entry].body[:0] = added
    block = function.blocks[rng.choice(list(function.blocks))]
    block.body.append(Instr("print", args=[str(each.dest) for each in added]))
    return function


def tangled(function: Function, rng: Random) -> Function:
    """More phis, such as only optimised code has: they read one another, copies and constants."""
    function, names = function.copy(), variable_names(function)
    graph, entry = function.graph(), function.entry
    preds, type = predecessors(graph), rng.choice(["int", "int", *CONFUSABLE])
    seeds = [Instr("const", names.fresh("k"), type, value=v) for v in CONFUSABLE[type][-4:]]
    function.blocks[entry].body[:0] = seeds
    made: dict[Label, list[Var]] = {label: [] for label in graph}
    made[entry] = [str(each.dest) for each in seeds]
    made[entry] += [var for var in function.params if function.params[var] == type]

    spared = {a: set(reverse_postorder(graph | {a: []}, entry)) - {a} for a in graph}

    def available(label: Label) -> Var:
        above = [a for a in graph if label not in spared[a]]
        near = made[label] if rng.random() < 0.6 else []
        return rng.choice(near or [var for a in above for var in made[a]])

    phis = []
    for label in reverse_postorder(graph, entry)[1:]:
        block = function.blocks[label]
        for _ in range(rng.randint(1, 3) if len(preds[label]) > 1 else rng.random() < 0.3):
            block.phis.append(Phi(names.fresh("w"), type))
            phis.append((label, block.phis[-1]))
            made[label].append(block.phis[-1].dest)
        if rng.random() < 0.4:
            block.body.append(Instr("id", names.fresh("c"), type, [available(label)]))
            made[label].append(str(block.body[-1].dest))
        if rng.random() < 0.7:
            block.body.append(Instr("print", args=[available(label), available(label)]))
    for label, phi in phis:
        phi.inputs = {pred: available(pred) for pred in preds[label]}
    return function


def holding(function: Function, names: Sequence[str]) -> Iterator[Function]:
    """With these names on unread parameters; on variables live throughout; on blocks at the end."""
    unread = function.copy()
    unread.params |= dict.fromkeys(names, "int")
    yield unread
    live, late = function.copy(), function.copy()
    live.blocks[live.entry].body[:0] = [Instr("const", var, "int", value=77) for var in names]
    exits = [label for label, block in function.blocks.items() if not block.successors]
    for label in exits:
        live.blocks[label].body.append(Instr("print", args=list(names)))
    yield live
    for label in exits[-1:]:
        for name in names:
            ending, late.blocks[label].terminator = late.blocks[label].terminator, jump(name)
            late.blocks[label := name] = Block(name, body=[Instr("print")], terminator=ending)
        yield late
