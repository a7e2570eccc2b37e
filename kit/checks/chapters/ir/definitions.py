"""Division, basic blocks and predecessors, straight from their definitions."""

from fractions import Fraction
from math import trunc
from typing import NamedTuple

from kit.checks.subjects.listings import Listing, is_terminator
from kit.ir import Graph, Instr, Label


class Piece(NamedTuple):
    """A stretch of a listing that makes one block. Its label is None if the listing gives none."""

    label: Label | None
    body: list[Instr]
    terminator: Instr
    falls_through: bool


def quotient(a: int, b: int) -> int:
    """The exact quotient less its fraction, with its low 64 bits read as a signed number."""
    bits = trunc(Fraction(a, b)).to_bytes(16, "little", signed=True)
    return int.from_bytes(bits[:8], "little", signed=True)


def pieces(listing: Listing) -> list[Piece]:
    """The listing, cut before each label and after each terminator."""
    cuts = (i for i, item in enumerate(listing) if i and isinstance(item, str))
    ends = (i for i, item in enumerate(listing[:-1], 1) if is_terminator(item))
    starts = sorted({0, *cuts, *ends})
    found = []
    for start, end in zip(starts, [*starts[1:], len(listing)], strict=True):
        label = next((item for item in listing[start:end] if isinstance(item, str)), None)
        instrs = [item for item in listing[start:end] if isinstance(item, Instr)]
        if instrs and is_terminator(instrs[-1]):
            found.append(Piece(label, instrs[:-1], instrs[-1], False))
        else:
            added = Instr("jmp", labels=[str(listing[end])]) if listing[end:] else Instr("ret")
            found.append(Piece(label, instrs, added, True))
    return found


def sources(graph: Graph) -> Graph:
    """For each node, every node that lists it as a successor."""
    return {node: [other for other in graph if node in graph[other]] for node in graph}
