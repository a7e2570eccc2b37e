"""Mistakes that any exercise on functions allows: each overlooks one feature of the input.

A feature may be in a failing case by chance, so where it can be, it is taken out again by a cure.
"""

from kit.checks.exercise import Failure, mistake
from kit.checks.subjects import shapes
from kit.checks.subjects.disguises import CONFUSABLE
from kit.checks.subjects.function_traps import main
from kit.ir import OPS, Block, Function, Instr, jump, label_names, split_edge
from kit.ir.ops import TYPE_NAMES

_WIDE_PRINT = main("x: int = add a a; y: int = id x; z: int = id y; print a a a z;")


def doubled_targets(function: Function) -> list[str]:
    endings = (block.terminator.labels for block in function.blocks.values())
    return [labels[0] for labels in endings if len(set(labels)) < len(labels)]


def is_wide(function: Function) -> bool:
    return any(len(each.args) > 2 for each in function.statements() if each.op != "phi")


def is_loosely_typed(function: Function) -> bool:
    return bool({"any", None} & {*function.types().values()})


def _with_latches(function: Function) -> Function:
    """Each block that is its own successor gets there by way of a new one."""
    function, labels = function.copy(), label_names(function)
    for label, successors in function.graph().items():
        if label in successors:
            split_edge(function, label, label, labels.fresh("latch"))
    return function


def _with_arms_apart(function: Function) -> Function:
    """Where both arms go to one block, the second gets there by way of a new one."""
    function, labels = function.copy(), label_names(function)
    for label, block in list(function.blocks.items()):
        if block.terminator.labels[1:] == block.successors[:1] != []:
            target, arm = block.successors[0], labels.fresh("arm")
            function.blocks[arm] = Block(arm, terminator=jump(target))
            block.terminator.labels[1] = arm
            for phi in function.blocks[target].phis:
                phi.inputs[arm] = phi.inputs[label]
    return function


def _all_defined(function: Function) -> Function:
    function = function.copy()
    for each in function.statements():
        if isinstance(each, Instr) and each.op == "undef":
            each.op, each.value = "const", CONFUSABLE.get(each.type or "", [0])[0]
    return function


def plainly_typed(function: Function) -> Function:
    """Each variable has one stated type: that of the first value that it is given."""
    function = function.copy()
    function.params = {var: type.replace("any", "int") for var, type in function.params.items()}
    types = dict(function.params)
    for each in function.statements():
        if not each.dest:
            continue
        own = each.type if each.type != "any" else None
        if isinstance(each, Instr) and each.value is not None:
            own = TYPE_NAMES[type(each.value)]
        elif each.op in ("id", "phi"):
            own = own or next(filter(None, map(types.get, each.args)), None)
        elif OPS[each.op].apply:
            own = OPS[each.op].gives
        each.type = types.setdefault(each.dest, own or "int")
        if isinstance(each, Instr) and each.value is not None and each.type != own:
            each.value = CONFUSABLE.get(each.type, [0])[0]
    return function


@mistake("", "a block that is its own successor", cure=_with_latches)
def self_loop(failure: Failure) -> object:
    """Your code is right on a loop of two blocks, but not on a block with an edge to itself. That
    block is one of its own predecessors, and its phis have an input from it."""
    return shapes.has_self_loop(failure.specimen.graph())


@mistake("", "a branch with both arms to one block", cure=_with_arms_apart)
def both_arms(failure: Failure) -> object:
    """This input has a branch that names one label twice, and it passes if the arms are parted.
    Both labels matter, but the two arms are a single edge, and a phi has one input for it."""
    return doubled_targets(failure.specimen)


@mistake("", "an instruction with more than two operands", fails=[_WIDE_PRINT])
def first_operands(failure: Failure) -> object:
    """A `print` or a `call` may have any number of operands, and the same one many times."""
    return is_wide(failure.specimen)


@mistake("", "an `undef` treated as special", cure=_all_defined)
def undef_apart(failure: Failure) -> object:
    """This input passes with a constant in place of each `undef`. An `undef` assigns its variable
    as any other instruction does, and the value may be copied."""
    return any(each.op == "undef" for each in failure.specimen.statements())


@mistake("", "a type that is `any`, or not stated", cure=plainly_typed)
def loose_type(failure: Failure) -> object:
    """This input passes when each variable has one plain type. A type may also be `any` or `None`,
    and `function.types()` says `any` of a variable that is given several."""
    return is_loosely_typed(failure.specimen)


MISTAKES = self_loop, both_arms, first_operands, undef_apart, loose_type
