"""Small random changes to a function, each made in place.

A chosen case lies close to some border, so the functions one or two changes away lie on both sides
of it. Unlike a disguise, a change may alter what the function does, or leave it unfit.
"""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from kit.checks.subjects.disguises import CONFUSABLE, shuffled
from kit.ir import (
    OPS,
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
    rename_predecessor,
    reverse_postorder,
    variable_names,
)
from kit.ir.ops import INT_MAX, INT_MIN

Change = Callable[[Function, Random], None]

_VALUES: dict[Type, list[Literal]] = CONFUSABLE | {"int": [0, 0, 1, 1, -1, 2, INT_MIN, INT_MAX]}
_COMPUTING = {name: op for name, op in OPS.items() if op.apply}
_AS_FLOATS = {name[1:]: name for name in _COMPUTING if name[0] == "f" and name[1:] in OPS}


class Place(NamedTuple):
    """The point just before an instruction, which may be the terminator."""

    block: Block
    position: int

    @property
    def instr(self) -> Instr:
        return self.block.instrs[self.position]


def varied(function: Function, rng: Random, changes: tuple[Change, ...]) -> Function:
    """A copy, after the first of these changes, in a random order, that finds anything to do."""
    copy = function.copy()
    for change in rng.sample(changes, len(changes)):
        change(copy, rng)
        if copy != function or change is reordered:  # `==` does not see the order
            break
    return copy


def _some(function: Function, rng: Random, test: Callable[[Instr], object] = bool) -> list[Place]:
    """A list of one random place whose instruction passes the test, or of none."""
    places = [
        Place(block, position)
        for block in function.blocks.values()
        for position, instr in enumerate(block.instrs)
        if test(instr)
    ]
    return rng.sample(places, min(1, len(places)))


def _dominating(function: Function, label: Label) -> list[Block]:
    graph, entry = function.graph(), function.entry
    order = [each for each in reverse_postorder(graph, entry) if each != label]
    above = (a for a in order if label not in reverse_postorder(graph | {a: []}, entry))
    return [function.blocks[each] for each in above]


def _available(function: Function, place: Place) -> dict[Var, Type | None]:
    """The variables that every path to a place has assigned, the nearest last."""
    block = place.block
    earlier = [each for above in _dominating(function, block.label) for each in above.statements]
    earlier += [*block.phis, *block.body[: place.position]]
    return function.params | {each.dest: each.type for each in earlier if each.dest}


def _operand(function: Function, rng: Random, place: Place, type: Type | None) -> Var:
    """A variable of this type to read at a place. If there is none, the entry gets one."""
    known = [var for var, its in _available(function, place).items() if its == type]
    if known:
        return rng.choice(known[-3:] if rng.random() < 0.5 else known)
    var = variable_names(function).fresh("k")
    new = Instr("undef", var, type)
    if type in _VALUES:
        new.op, new.value = "const", rng.choice(_VALUES[type])
    function.blocks[function.entry].body.insert(0, new)
    return var


def _end_of(function: Function, label: Label) -> Place:
    return Place(function.blocks[label], len(function.blocks[label].body))


def _insert(function: Function, rng: Random, instr: Instr, block: Block, before: Instr) -> None:
    """Add an instruction. Its result is printed, read in place of another, or never read."""
    position = next(i for i, each in enumerate(block.instrs) if each is before)
    block.body.insert(position, instr)
    types = function.types()
    readers = [
        (later, i)
        for later in block.instrs[position + 1 :]
        for i, var in enumerate(later.args)
        if types.get(var) == instr.type
    ]
    if instr.dest and readers and rng.random() < 0.5:
        later, i = rng.choice(readers)
        later.args[i] = instr.dest
    elif instr.dest and instr.type in _VALUES and instr.op != "undef" and rng.random() < 0.8:
        block.body.append(Instr("print", args=[instr.dest]))


def other_opcode(function: Function, rng: Random) -> None:
    for place in _some(function, rng, lambda each: each.op in _COMPUTING):
        old = OPS[place.instr.op]
        alike = [
            n for n, op in _COMPUTING.items() if (op.takes, op.gives) == (old.takes, old.gives)
        ]
        place.instr.op = rng.choice(alike)


def other_operand(function: Function, rng: Random) -> None:
    for place in _some(function, rng, lambda each: each.args):
        args, i = place.instr.args, rng.randrange(len(place.instr.args))
        args[i] = _operand(function, rng, place, function.types().get(args[i]))


def other_input(function: Function, rng: Random) -> None:
    phis = [each for each in function.statements() if isinstance(each, Phi)]
    for phi in rng.sample(phis, min(1, len(phis))):
        pred = rng.choice(list(phi.inputs))
        phi.inputs[pred] = _operand(function, rng, _end_of(function, pred), phi.type)


def other_constant(function: Function, rng: Random) -> None:
    for place in _some(function, rng, lambda each: each.op == "const" and each.type in _VALUES):
        place.instr.value = rng.choice(_VALUES[place.instr.type or ""])


def other_source(function: Function, rng: Random) -> None:
    """A result comes from a copy, a constant, a call or an `undef` instead."""
    for place in _some(function, rng, lambda each: each.dest and each.type in _VALUES):
        instr, type = place.instr, place.instr.type or ""
        op = rng.choice(["id", "id", "const", "const", "undef", "call" if type == "int" else "id"])
        instr.args = [_operand(function, rng, place, type)] if op in ("id", "call") else []
        instr.op, instr.funcs = op, ["show"] * (op == "call")
        instr.value = rng.choice(_VALUES[type]) if op == "const" else None


def turned_round(function: Function, rng: Random) -> None:
    """The operands of an instruction, or the arms of a branch."""
    for place in _some(function, rng, lambda each: len({*each.args, *each.labels}) > 1):
        place.instr.args.reverse()
        place.instr.labels.reverse()


def loosely_typed(function: Function, rng: Random) -> None:
    results = [each for each in function.statements() if each.dest]
    for each in rng.sample(results, min(2, len(results))):
        each.type = rng.choice(["any", None])


def on_floats(function: Function, rng: Random) -> None:
    """Every int becomes a float."""
    function.params = {var: type.replace("int", "float") for var, type in function.params.items()}
    function.type = function.type and function.type.replace("int", "float")
    for each in function.statements():
        each.type = each.type and each.type.replace("int", "float")
        if isinstance(each, Instr):
            each.op = _AS_FLOATS.get(each.op, each.op)
            each.value = float(each.value) if type(each.value) is int else each.value


def one_more(function: Function, rng: Random) -> None:
    """An instruction with any opcode that computes; more often, one that may fail."""
    for place in _some(function, rng):
        name, before = rng.choice([*_COMPUTING, *["div", "int2char"] * 3]), place.instr
        args = [_operand(function, rng, place, type) for type in OPS[name].takes or ()]
        instr = Instr(name, variable_names(function).fresh("v"), OPS[name].gives, args)
        _insert(function, rng, instr, place.block, before)


def one_copy_more(function: Function, rng: Random) -> None:
    """An operand is read through a copy, a phi's input too."""
    readers = [(b, each) for b in function.blocks.values() for each in b.statements if each.args]
    for block, each in rng.sample(readers, min(1, len(readers))):
        new, i = variable_names(function).fresh("c"), rng.randrange(len(each.args))
        copy = Instr("id", new, function.types().get(each.args[i]), [each.args[i]])
        if isinstance(each, Phi):
            pred = list(each.inputs)[i]
            function.blocks[pred].body.append(copy)
            each.inputs[pred] = new
        else:
            block.body.insert(next(n for n, x in enumerate(block.instrs) if x is each), copy)
            each.args[i] = new


def one_effect_more(function: Function, rng: Random) -> None:
    for place in _some(function, rng):
        before, op = place.instr, rng.choice(["print", "print", "call", "nop"])
        args = [_operand(function, rng, place, "int")] * (op != "nop")
        instr = Instr(op, args=args, funcs=["note"] * (op == "call"))
        _insert(function, rng, instr, place.block, before)


def once_more(function: Function, rng: Random) -> None:
    """An instruction again, at any place where its operands can be read."""
    for old in _some(function, rng, lambda each: each.args and not OPS[each.op].labels):
        twin = old.instr.copy()
        twin.dest = twin.dest and variable_names(function).fresh(twin.dest)
        for place in [place for _ in range(4) for place in _some(function, rng)]:
            if twin.op != "ret" and _available(function, place).keys() >= {*twin.args}:
                return _insert(function, rng, twin, place.block, place.instr)
    return None


def repeated(function: Function, rng: Random) -> None:
    """An equal instruction later in the block. In SSA, only one with no result can be."""
    for place in _some(function, rng, lambda each: not each.labels and each.op != "ret"):
        body = place.block.body
        body.insert(rng.randint(place.position, len(body)), place.instr.copy())


def one_less(function: Function, rng: Random) -> None:
    read = {var for each in function.statements() for var in each.args}
    for block, position in _some(function, rng, lambda each: each.dest not in read):
        del block.body[position : position + 1]


def moved(function: Function, rng: Random) -> None:
    """An instruction goes up or down by one, or to the end of a block that dominates its own."""
    for block, position in _some(function, rng, lambda each: not each.labels and each.op != "ret"):
        instr, above = block.body.pop(position), _dominating(function, block.label)
        if above and rng.random() < 0.5:
            rng.choice(above).body.append(instr)
        else:
            block.body.insert(max(0, position + rng.choice([-1, 1])), instr)


def reassigned(function: Function, rng: Random) -> None:
    """A result goes to a variable that is in use. The function is then not in SSA."""
    for place in _some(function, rng, lambda each: each.dest):
        old, new = place.instr.dest, _operand(function, rng, place, place.instr.type)
        for each in function.statements():
            each.dest = new if each.dest == old else each.dest
            if isinstance(each, Instr):
                each.args = [new if var == old else var for var in each.args]


def returning(function: Function, rng: Random) -> None:
    """It returns a value: where it can, one that it printed last, which `ret` alone then reads."""
    exits = [block for block in function.blocks.values() if not block.successors]
    for block in [] if function.type else exits:
        last, types = block.body[-1] if block.body else block.terminator, function.types()
        shown = last.args[-1:] if last.op == "print" else []
        function.type = function.type or next(map(types.get, shown), None) or "int"
        if [*map(types.get, shown)] == [function.type]:
            last.args.pop()
            block.body = block.body if last.args else block.body[:-1]
        else:
            shown = [_operand(function, rng, _end_of(function, block.label), function.type)]
        block.terminator = Instr("ret", args=shown)


def cut_in_two(function: Function, rng: Random) -> None:
    for block, position in _some(function, rng):
        rest = Block(label_names(function).fresh("rest"), [], block.body[position:])
        rest.terminator, block.terminator = block.terminator, jump(rest.label)
        del block.body[position:]
        for target in rest.successors:
            rename_predecessor(function.blocks[target], block.label, rest.label)
        function.blocks[rest.label] = rest


def one_edge_more(function: Function, rng: Random) -> None:
    """A jump becomes a branch. If that closes a loop, no run takes the new edge."""
    cut_in_two(function, rng)
    for block, _ in _some(function, rng, lambda each: each.op == "jmp"):
        target = rng.choice(list(function.blocks)[1:])
        flag = _operand(function, rng, _end_of(function, block.label), "bool")
        arms = rng.sample([target, *block.successors], 2)
        if block.label in reverse_postorder(function.graph(), target):
            var = _operand(function, rng, _end_of(function, block.label), "int")
            flag, arms = variable_names(function).fresh("never"), [target, *block.successors]
            block.body.append(Instr("lt", flag, "bool", [var, var]))
        block.terminator = Instr("br", args=[flag], labels=arms)
        for phi in function.blocks[target].phis:
            var = _operand(function, rng, _end_of(function, block.label), phi.type)
            phi.inputs.setdefault(block.label, var)


def one_phi_more(function: Function, rng: Random) -> None:
    """A phi whose inputs may be itself. For a function in SSA."""
    for label, preds in rng.sample(list(predecessors(function.graph()).items()), 1):
        block, name = function.blocks[label], variable_names(function).fresh("w")
        type = rng.choice(["int", *(each for each in function.types().values() if each in _VALUES)])
        if preds:
            block.phis.insert(rng.randint(0, len(block.phis)), phi := Phi(name, type))
            phi.inputs = {p: _operand(function, rng, _end_of(function, p), type) for p in preds}
            block.body += [Instr("print", args=[name])] * (rng.random() < 0.7)


def twin_phi(function: Function, rng: Random) -> None:
    """A phi with the inputs of another, listed in another order or taken on other edges."""
    phis = [(block, phi) for block in function.blocks.values() for phi in block.phis]
    for block, phi in rng.sample(phis, min(1, len(phis))):
        preds = rng.sample(list(phi.inputs), len(phi.inputs))
        args = rng.choice([phi.args, [phi.inputs[pred] for pred in preds]])
        inputs = dict(zip(preds, args, strict=True))
        twin = Phi(variable_names(function).fresh("w"), phi.type, inputs)
        block.phis.insert(rng.randint(0, len(block.phis)), twin)
        block.body.append(Instr("print", args=[twin.dest]))


def reordered(function: Function, rng: Random) -> None:
    function.blocks = shuffled(function, rng).blocks


_ALWAYS: tuple[Change, ...] = (
    *(other_opcode, other_operand, other_operand, other_constant, other_source, turned_round),
    *(loosely_typed, on_floats, one_more, one_copy_more, one_effect_more, once_more, one_less),
    *(moved, returning, cut_in_two, one_edge_more, one_edge_more, repeated, reordered),
)
IN_ANY_FORM = (*_ALWAYS, reassigned, reassigned, reassigned)
IN_SSA = (*_ALWAYS, other_input, other_input, one_phi_more, twin_phi)
