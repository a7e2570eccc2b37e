"""What chapter 2's workbook is given: its puzzle, and small problems for `solve`."""

from dataclasses import dataclass
from typing import Any

from kit.ir import Label, parse

PUZZLE = parse("""
@main(n: int) {
.entry:
  a: int = const 2;
  b: int = const 3;
  c: int = const 6;
  i: int = const 0;
  z: int = const 0;
.test:
  p: bool = lt i n;
  br p .body .done;
.body:
  c: int = mul a b;
  q: bool = lt a b;
  br q .left .right;
.left:
  z: int = mul z i;
  jmp .next;
.right:
  b: int = const 4;
  z: int = sub a a;
.next:
  i: int = add i a;
  jmp .test;
.done:
  print c;
}
""").main


def union(a: set[str], b: set[str]) -> set[str]:
    return a | b


def intersection(a: set[str], b: set[str]) -> set[str]:
    return a & b


def larger(a: int, b: int) -> int:
    return max(a, b)


@dataclass
class RemoveAndAdd:
    """A transfer function on sets of letters: each node removes some and then adds some."""

    removes: dict[Label, str]
    adds: dict[Label, str]

    def __call__(self, node: Label, fact: set[str]) -> set[str]:
        return fact - set(self.removes.get(node, "")) | set(self.adds.get(node, ""))


@dataclass
class CountUp:
    """A transfer function on numbers: each node adds its amount, but never passes the limit."""

    amounts: dict[Label, int]
    limit: int

    def __call__(self, node: Label, fact: int) -> int:
        return min(self.limit, fact + self.amounts.get(node, 0))


def larger_entries(a: dict[str, int], b: dict[str, int]) -> dict[str, int]:
    return {var: max(a[var], b[var]) for var in b}


@dataclass
class CountEntries:
    """`CountUp` on the entry `i` of a table, which it writes out in the opposite order."""

    amounts: dict[Label, int]

    def __call__(self, node: Label, fact: dict[str, int]) -> dict[str, int]:
        return dict(reversed(fact.items())) | {"i": CountUp(self.amounts, 9)(node, fact["i"])}


@dataclass
class WhenBoth:
    """A transfer function that does not distribute over joins: `x` and `y` together give `z`."""

    adds: dict[Label, str]

    def __call__(self, node: Label, fact: set[str]) -> set[str]:
        return fact | set(self.adds.get(node, "")) | ({"z"} if {"x", "y"} <= fact else set())


@dataclass
class Advance:
    """A transfer function under which `x` becomes `y` and `y` becomes `z`: nothing stays."""

    adds: dict[Label, str]

    def __call__(self, node: Label, fact: set[str]) -> set[str]:
        return {chr(ord(each) + 1) for each in fact - {"z"}} | set(self.adds.get(node, ""))


@dataclass(frozen=True, repr=False)
class Sealed:
    """A fact that `==` can tell from another, and its text cannot."""

    number: int

    def __repr__(self) -> str:
        return "Sealed(…)"


@dataclass
class Later:
    """The join of a lattice that is a list of any values at all, from the lowest to the highest."""

    facts: list[Any]

    def __call__(self, a: Any, b: Any) -> Any:
        return max(a, b, key=self.facts.index)


@dataclass
class MoveUp:
    """A transfer function on such a list: each node moves a fact up by its amount."""

    amounts: dict[Label, int]
    facts: list[Any]

    def __call__(self, node: Label, fact: Any) -> Any:
        place = self.facts.index(fact) + self.amounts.get(node, 0)
        return self.facts[min(place, len(self.facts) - 1)]
