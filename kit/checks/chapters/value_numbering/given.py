"""Other keys for answers to be tried with. They go to them by name, so they live here."""

from collections.abc import Hashable
from typing import NamedTuple

from kit.ir import Label, Statement, Var
from kit.support.expressions import Numbers, value_key


def key_with_zero(statement: Statement, label: Label, number: Numbers) -> Hashable | None:
    """`value_key`, except that `x - x` and the int constant 0 both have the key 0."""
    found = value_key(statement, label, number)
    cancels = statement.op == "sub" and len({number[var] for var in statement.args}) == 1
    return 0 if cancels or found == ("const", "0") else found


def operands_only(statement: Statement, label: Label, number: Numbers) -> Hashable:
    """A key for every statement, whatever its opcode. It says nothing true about values."""
    return tuple(number[var] for var in statement.args)


class ByResult(NamedTuple):
    """A key that is looked up by the statement's result. One that is not listed has none."""

    keys: dict[Var, Hashable]

    def __call__(self, statement: Statement, label: Label, number: Numbers) -> Hashable | None:
        return self.keys.get(statement.dest or "")
