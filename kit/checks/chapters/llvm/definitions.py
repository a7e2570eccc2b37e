"""What lowered code must do, found without lowering it: the inputs to try, and Bril's results."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from kit.ir import Function, Instr, Literal, Type, Var
from kit.ir.ops import INT_MAX, INT_MIN
from kit.support.llvm import llvm_type
from kit.support.llvm.machine import from_bits
from kit.support.llvm.reader import read_constant

_LARGE = (2**31, -(2**31), 2**32 + 5, 2**53 + 1, 2**62, INT_MAX, INT_MIN + 1, INT_MIN)
# Mildest first, so that a witness is as plain as it can be.
VALUES: dict[Type, list[Literal]] = {
    "int": [7, 2, 1, 0, -1, -2, -7, *_LARGE],
    "bool": [True, False],
    "float": [1.5, 0.25, -2.0, 0.0, -0.0, 0.1, 5.0, 5e-324, 1e308, math.inf, -math.inf, math.nan],
    "char": ["a", "b", "\0", "é", "\u8061", "\U00010061", "\U0010ffff"],
}


def value_of(type: Type, operand: str) -> Literal | None:
    """The Bril value of an LLVM constant, or None if the operand is not one of this type."""
    bits = read_constant(llvm_type(type), operand)
    if bits is None or isinstance(bits, str):
        return None
    if type == "char":
        return chr(int(bits)) if bits <= 0x10FFFF else None
    value: Literal = from_bits(bits, llvm_type(type))
    return value


def settings(operands: Sequence[tuple[Type, str]]) -> Iterator[dict[str, Any]]:
    """Each way to give the operands values: a constant has one, and a register any of VALUES."""
    choices = {
        operand: VALUES[type] if operand.startswith("%") else [value_of(type, operand)]
        for type, operand in operands
    }
    for values in product(*choices.values()):
        yield dict(zip(choices, values, strict=True))


def origins(function: Function) -> dict[Var, Var | Instr]:
    """Where copies lead back to: a `const`, an `undef`, or a variable that needs a register."""
    assigned = {each.dest: each for each in function.statements() if each.dest}

    def origin(var: Var) -> Var | Instr:
        while (source := assigned.get(var)) and source.op == "id":
            var = source.args[0]
        return source if isinstance(source, Instr) and source.op in ("const", "undef") else var

    return {var: origin(var) for var in function.types()}
