"""The known mistakes of chapter 9. Each function is a sign of one, and its docstring the advice."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from kit.checks.chapters.promotion.definitions import allocations, copies, escapes
from kit.checks.chapters.promotion.inputs import CERTAIN, COPIES, EASY, ESCAPES, FLOW, SIZES
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.memory_traps import P, Q
from kit.ir import Instr, Statement, find_path
from kit.ir.ops import pointee
from kit.support.cells import origins

SEEING, TWO_NAMES = "Seeing through copies", "Two names for one cell"
in_cells = partial(mistake, "promotable_cells", section="When an address escapes", passes=EASY)
in_rewrite = partial(mistake, "cells_to_variables", section="From cells to variables", passes=EASY)
in_forward = partial(mistake, "forward_stores", section="What a block knows", passes=EASY)


def _cell(failure: Failure) -> str:
    return str(failure.flaw.marked[0])


@in_cells("promoting a cell whose address is taken")
def address_taken(failure: Failure) -> object:
    """Listing the ways out is easy to get wrong. List the few uses that are harmless: every other
    operand of every statement is an escape. Mind which operand of a `store` the address is."""
    uses = escapes(failure.args[0], _cell(failure))
    return failure.flaw.rule == "escapes" and any(_cell(failure) in each.args for each in uses)


@in_cells("an escape through a copy missed", section=SEEING, fails=COPIES[1:2], passes=ESCAPES[:1])
def escape_by_copy(failure: Failure) -> object:
    """A copy of an address is the same address, and so is a copy of that copy. What is done to
    it is done to the cell."""
    uses = escapes(failure.args[0], _cell(failure))
    return failure.flaw.rule == "escapes" and all(_cell(failure) not in each.args for each in uses)


@in_cells("a copy taken for an escape", section=SEEING, fails=COPIES[:1])
def copy_feared(failure: Failure) -> object:
    """In SSA a copy always equals its original, so it hides nothing from you."""
    return failure.flaw.rule == "missing" and len(copies(failure.args[0], _cell(failure))) > 1


@in_cells("a size other than the constant 1 accepted")
def size_ignored(failure: Failure) -> object:
    """The rule asks for exactly one cell, and for a size whose origin is a `const 1`."""
    return failure.flaw.rule == "size"


@in_cells("a size not followed through its copies", section=SEEING, fails=SIZES[3:4])
def copied_size(failure: Failure) -> object:
    """A copy of the constant 1 is the constant 1. Ask about the origin of the size."""
    size = allocations(failure.args[0])[_cell(failure)].args[0]
    return failure.flaw.rule == "missing" and origins(failure.args[0])[size] != size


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


@in_rewrite("a store that left no copy behind")
def store_lost(failure: Failure) -> object:
    """A load sees the wrong value, and fewer statements read a stored value than before. Every
    `store` to a promoted cell has to become an assignment of its variable."""
    (function, cells), origin = failure.args, origins(failure.args[0])
    stores = [each for each in function.statements() if each.op == "store"]
    before, after = (
        Counter(var for each in code.statements() for var in each.args)
        for code in (function, failure.output)
    )
    values = {each.args[1] for each in stores if origin[each.args[0]] in cells}
    return failure.flaw.rule == "output" and any(after[var] < before[var] for var in values)


@in_rewrite("a cell's variable given the wrong type")
def wrong_type(failure: Failure) -> object:
    """A cell of type `ptr<T>` holds a `T`, and that may be any type, even another pointer."""
    function, cells = failure.args
    types = function.types()
    held = {pointee(types[cell]) for cell in cells}
    made = {e.type for e in failure.output.statements() if e.dest in cells or e.dest not in types}
    return held - {"int"} and held - made and not _left(failure) and failure.flaw.rule == "type"


@in_rewrite("a value kept for the next `alloc`", section="A new cell every time", passes=FLOW)
def last_value_kept(failure: Failure) -> object:
    """Each trip makes a new, empty cell. Unless each `alloc` says so, the old value flows on."""
    function, cells = failure.args
    graph = function.graph()
    homes = [k for k, block in function.blocks.items() if cells & {e.dest for e in block.body}]
    in_loop = any(find_path(graph, after, home) for home in homes for after in graph[home])
    return failure.flaw.rule == "too many" and in_loop


class _Load(NamedTuple):
    now: Statement | None  # what assigns its destination in the result
    source: Instr | None  # the last access to the same origin in its block
    between: set[str]  # the opcodes since then, with "alias" for a store that may be to the cell


def _loads(failure: Failure) -> Iterator[_Load]:
    function = failure.args[0]
    origin, allocs = origins(function), allocations(function).keys()
    now = {each.dest: each for each in failure.output.statements()}
    for block in function.blocks.values():
        for index, load in (pair for pair in enumerate(block.body) if pair[1].op == "load"):
            source, between = None, set()
            for each in reversed(block.body[:index]):
                both = {origin[var] for var in [load.args[0], *each.args[:1]]}
                if each.op in ("load", "store") and len(both) == 1:
                    source = each
                    break
                between.add("alias" if each.op == "store" and not both <= allocs else each.op)
            yield _Load(now.get(load.dest), source, between)


def _replaced(failure: Failure) -> list[_Load]:
    wrong = failure.flaw.rule in ("output", "value", "fails", "endless", "undefined", "type")
    return [each for each in _loads(failure) if wrong and each.now and each.now.op == "id"]


def _missed(failure: Failure) -> list[_Load]:
    weak = failure.flaw.rule == "too many"
    kept = (each for each in _loads(failure) if weak and each.now and each.now.op == "load")
    return [each for each in kept if each.source and not each.between & {"alias", "call"}]


@in_forward("a value carried past a store through an alias", section=TWO_NAMES)
def past_an_alias(failure: Failure) -> object:
    """Two different names can be one address. When can you be sure that they are not?"""
    return any(each.source and "alias" in each.between for each in _replaced(failure))


@in_forward("a value carried past a call")
def past_a_call(failure: Failure) -> object:
    """A callee can store through any address that it can reach, and you cannot see it do so."""
    return any(each.source and "call" in each.between for each in _replaced(failure))


@in_forward("a value carried into another block")
def past_an_edge(failure: Failure) -> object:
    """What one block knows need not hold in another: control may have come by a different way."""
    accesses = {"load", "store", "alias"}
    return any(not each.source and not each.between & accesses for each in _replaced(failure))


@in_forward("the latest store to a cell overlooked")
def store_overlooked(failure: Failure) -> object:
    """A load has become a copy of an older value. Every store has to replace what is known of
    its cell, under whichever name the address goes."""
    origin = origins(failure.args[0])
    return any(
        origin[now.args[0]] != origin[source.args[1]]
        for now, source, between in _replaced(failure)
        if now and source and source.op == "store" and not between & {"alias", "call"}
    )


@in_forward("nothing learnt from a load", fails=CERTAIN[2:3])
def loads_forgotten(failure: Failure) -> object:
    """A load that has to stay still shows what the cell holds, just as a store does."""
    return any(each.source and each.source.op == "load" for each in _missed(failure))


@in_forward("every store taken for an alias", section=TWO_NAMES, fails=CERTAIN[:1])
def all_forgotten(failure: Failure) -> object:
    """The results of two different `alloc` instructions are never the same cell."""
    return any("store" in each.between for each in _missed(failure))


@in_forward("values forgotten at a `free`", fails=[f"{Q} {P} free q; show p; free p;"])
def free_feared(failure: Failure) -> object:
    """Only a `store` or a `call` can change what a cell holds."""
    return any("free" in each.between for each in _missed(failure))
