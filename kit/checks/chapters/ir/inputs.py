"""What chapter 1's answers are tried on, and its two puzzles."""

from collections.abc import Callable, Iterator
from itertools import product
from random import Random

from kit.checks.chapters.ir.definitions import quotient
from kit.checks.exercise import Args
from kit.checks.subjects import shapes
from kit.checks.subjects.graphs import random_graph
from kit.checks.subjects.listings import INVENTED, LISTINGS
from kit.ir.ops import INT_MAX, INT_MIN

# Round zero, round the last integer that a float holds exactly, and at the ends of the range.
_EDGES = [1, 2, 3, 2**31, 2**32, 2**53, 2**53 + 1, 2**54 - 1, 2**62, INT_MAX - 1, INT_MAX]
_SIGNED = [0, INT_MIN, *_EDGES, *(-n for n in _EDGES)]
EDGE_OPERANDS = list(product(_SIGNED, _SIGNED[1:]))
EDGE_OPERANDS += product([-127, 127], [*range(-16, 0), *range(1, 17)])
# Just short of a whole quotient, exactly one, and just past it.
NEAR_MULTIPLES = [
    (sign * (times * n + rest), b)
    for n, times, rest, sign in product([3, 2**26 + 1, 2**60 + 1], [1, 7], [-1, 0, 1], [1, -1])
    for b in (n, -n)
]

# The first tells the usual wrong orders apart, whichever way round successors are taken.
JOINS = "abf ac ad aeg bd ec", "abd acd", "abc ac", "ac abc", "abd ace"
# In a tangle, many orders that look right are not ones that a walk can give.
TANGLES = [random_graph(Random(seed), "irreducible", most=18) for seed in range(60)]
EVERY_INVENTED = "1 ret 2 ret 3 ret " + " ".join(f"{label}: ret" for label in INVENTED)


def operands(bits: int, *signs: int) -> Callable[[Random], Args]:
    def random(rng: Random) -> Args:
        a, b = rng.getrandbits(bits), rng.getrandbits(rng.randint(1, bits - 1)) + 1
        return a * rng.choice(signs), b * rng.choice(signs)

    return random


def smaller_operands(a: int, b: int) -> Iterator[Args]:
    for divisor in 10**6, 10:
        yield quotient(a, divisor), b
        yield a, quotient(b, divisor)
    yield abs(a), b
    yield a, abs(b)


def funnel(size: int) -> Args:
    return (shapes.one_exit(size),)


def tree(size: int) -> Args:
    return shapes.tree(size), shapes.ENTRY


def many_blocks(size: int) -> Args:
    return (LISTINGS.families[0].make(size),)


ARITHMETIC_PUZZLE = """\
@main {
  a: int = const -23;
  b: int = const 5;
  q: int = div a b;
  product: int = mul q b;
  r: int = sub a product;
  big: int = const 4611686018427387904;
  twice: int = add big big;
  square: int = mul big big;
  print q r twice square;
}
"""
GRAPH_PUZZLE = """\
@main(n: int, flip: bool) {
.start:
  one: int = const 1;
.test:
  more: bool = gt n one;
  br more .body .done;
.body:
  flip: bool = not flip;
  br flip .even .odd;
.even:
  print n;
  jmp .count;
.odd:
  print one;
.count:
  n: int = sub n one;
  jmp .test;
.spare:
  print flip;
.done:
  print n;
}
"""

# For each variable of the first puzzle: its value, and the rule that decides it.
ARITHMETIC = {
    "q": (-4, "`div` rounds toward zero"),
    "r": (-3, "it is `a` less `q` times `b`, with the `q` that `div` gives"),
    "twice": (INT_MIN, "a result too large for 64 bits wraps round"),
    "square": (0, "only the low 64 bits of a product are kept"),
}


# For each block of the second puzzle: its successors, and where to look for them.
GRAPH = {
    "start": (["test"], "A label does not stop control."),
    "test": (["body", "done"], "A `br` can go to either label, and nowhere else."),
    "body": (["even", "odd"], "A `br` can go to either label, and nowhere else."),
    "even": (["count"], "A `jmp` goes to its label, whatever comes next in the text."),
    "odd": (["count"], "What runs after its last instruction?"),
    "count": (["test"], "A `jmp` goes to its label, whatever comes next in the text."),
    "spare": (["done"], "Even a block that never runs has its edges."),
    "done": ([], "Where does control go after its last instruction?"),
}
