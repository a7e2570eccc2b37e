"""Two phis of one loop, in each way that they can read themselves and one another."""

from itertools import product
from random import Random

from kit.checks.behaviour import function
from kit.checks.subjects.disguises import shuffled
from kit.checks.subjects.function_traps import main

_ROUND_THE_LOOP = ("x#", "y#", "a", "x#.copy", "y#.copy", "y#.next")
_MADE_BY = {"x#.copy": "id x#", "y#.copy": "id y#", "y#.next": "add y# one"}


def _pairs(for_x: str) -> str:
    """A pair for each thing that `y` can take."""
    top = phis = body = ""
    for n, (start, for_y) in enumerate(product("ab", _ROUND_THE_LOOP)):
        top += f"c{n}: int = id a;"
        both = [f"x#: int = phi a .top {'c#' if n % 2 else 'a'} .side {for_x} .h;"]
        both += [f"y#: int = phi {start} .top {start} .side {for_y} .h;"]
        made = [f"{var}: int = {how};" for var, how in _MADE_BY.items() if var in (for_x, for_y)]
        phis += " ".join(both).replace("#", str(n))
        body += " ".join([*made, "print x#;"]).replace("#", str(n))
    return main(f"""
        .top: one: int = const 1; three: int = const 3; {top} br p .side .h; .side:
        .h: i: int = phi three .top three .side j .h; {phis} {body}
          j: int = sub i one; more: bool = ge j one; br more .h .done; .done:""")


PHI_PAIRS = [shuffled(function(_pairs(each)), Random(each)) for each in _ROUND_THE_LOOP]
