"""The known mistakes of chapter 9. Each function is a sign of one, and its docstring the advice."""

from collections.abc import Iterator
from functools import partial

from kit.checks.chapters.promotion.definitions import allocations, copies
from kit.checks.chapters.promotion.inputs import EASY, FLOW
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.memory_traps import P
from kit.support.cells import origins

SEEING, TWO_NAMES = "Seeing through copies", "Two names for one cell"
WRONG = ("output", "value", "fails", "endless", "undefined", "type")
in_cells = partial(mistake, "promotable_cells", section="When an address escapes", passes=EASY)
in_rewrite = partial(mistake, "cells_to_variables", section="From cells to variables", passes=EASY)
in_forward = partial(mistake, "forward_stores", section="What a block knows", passes=EASY)


@in_cells("promoting a cell whose address is taken")
def address_taken(failure: Failure) -> object:
    """List the few uses that are harmless: every other operand of every statement is an escape,
    whatever its type. Mind which operand of a `store` the address is, and that what is done to a
    copy, or to a copy of that, is done to the cell."""
    return failure.flaw.rule == "escapes"


@in_cells("a size other than the constant 1 accepted")
def size_ignored(failure: Failure) -> object:
    """The rule asks for exactly one cell, and for a size whose origin is a `const 1`."""
    return failure.flaw.rule == "size"


@in_cells("a promotable cell left out", section=SEEING, passes=["k = const 1; p: any = alloc k;"])
def cell_missed(failure: Failure) -> object:
    """Check how you treat copies: a copy of the address is no escape, and a copy of the constant 1
    is the constant 1. Nor does it matter where the `alloc` is, or whether anything uses it."""
    return failure.flaw.rule == "missing"


def _left(failure: Failure) -> bool:
    """Whether a promoted cell, under any of its names, is still treated as an address."""
    function, cells = failure.args
    names, types = copies(function, *cells), function.types()
    return any(
        each.dest in names - cells and each.type == types[each.dest]
        if each.op == "id"
        else each.op in ("load", "store", "free") and each.args[0] in names
        for each in failure.output.statements()
    )


@in_rewrite("a promoted cell's address still in use", passes=["print n;"])
def address_used(failure: Failure) -> object:
    """There is no address any more. Each `load`, `store`, `free` and copy of it has to become
    something else, or nothing, whether it names the cell itself or a copy, in any block."""
    return failure.flaw.rule in ("type", "undefined", "fails", "memory") and _left(failure)


@in_rewrite("a load sees the wrong value")
def store_lost(failure: Failure) -> object:
    """Check that each promoted cell has a variable of its own, that every `store` to it becomes an
    assignment of that variable, and that every `load` copies the variable there and then."""
    return failure.flaw.rule in ("output", "value") and not _left(failure)


@in_rewrite("a new instruction does not fit its types")
def wrong_type(failure: Failure) -> object:
    """A cell of type `ptr<T>` holds a `T`, and that may be any type, even another pointer. Take it
    from the `alloc`. The result of a load keeps the type that it had."""
    return failure.flaw.rule == "type" and not _left(failure)


@in_rewrite("a value lives longer than its cell", section="A new cell every time", passes=FLOW)
def last_value_kept(failure: Failure) -> object:
    """Each trip makes a new, empty cell. Unless each `alloc` says so, the old value flows on, and
    needs a phi."""
    return failure.flaw.rule == "too many"


def _crossed(failure: Failure) -> Iterator[set[str]]:
    """For each load that a wrong result has replaced, the opcodes since the last access to the same
    origin in its block, if there is one. "alias" is a store that may be to the same cell."""
    function = failure.args[0]
    origin, allocs = origins(function), allocations(function).keys()
    kept = {each.dest for each in failure.output.statements() if each.op == "load"}
    for block in function.blocks.values() if failure.flaw.rule in WRONG else ():
        since: dict[str, set[str]] = {}
        for each in block.body:
            address = origin[each.args[0]] if each.op in ("load", "store") else ""
            if each.op == "load" and each.dest not in kept:
                yield since.get(address, set())
            for other, ops in since.items():
                apart = {address, other} <= allocs
                ops.add("alias" if each.op == "store" and not apart else each.op)
            since[address] = set()


@in_forward("a value carried past a store through an alias", section=TWO_NAMES)
def past_an_alias(failure: Failure) -> object:
    """Two different names can be one address. When can you be sure that they are not?"""
    return any("alias" in ops for ops in _crossed(failure))


@in_forward("a value carried past a call")
def past_a_call(failure: Failure) -> object:
    """A callee can store through any address that it can reach, and you cannot see it do so."""
    return any("call" in ops for ops in _crossed(failure))


@in_forward("a load replaced by a value that its cell need not hold")
def stale_value(failure: Failure) -> object:
    """Check that each block starts with nothing known, since control may have come by another way;
    and that every store replaces what is known of its cell, under whichever name."""
    crossed = list(_crossed(failure))
    return crossed and not any(ops & {"alias", "call"} for ops in crossed)


@in_forward("a load kept although its value is known", passes=[*EASY, f"{P} show p of any;"])
def load_kept(failure: Failure) -> object:
    """Check what you forget: only a `call` or a `store` changes a cell, and the results of two
    `alloc`s are never one cell. Check what you learn, too: a load that stays shows what its cell
    holds, just as a store does."""
    return failure.flaw.rule == "too many"
