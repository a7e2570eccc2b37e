"""Two phis of one loop, in each way that they can read themselves and one another."""

from itertools import product

from kit.checks.subjects.function_traps import main

_ROUND_THE_LOOP = ("x#", "y#", "a", "x#.copy", "y#.copy", "y#.next")
_MADE_BY = {"x#.copy": "id x#", "y#.copy": "id y#", "y#.next": "add y# one"}


def _pairs(for_x: str) -> str:
    """A pair for each thing that `y` can take. Their inputs are listed in various orders."""
    phis = body = ""
    for n, (start, for_y) in enumerate(product("ab", _ROUND_THE_LOOP)):
        x = ["a .top", f"{'ac'[n % 2]} .side", f"{for_x} .h"]
        y = [f"{start} .top", f"{start} .side", f"{for_y} .h"]
        both = [f"x#: int = phi {' '.join(x[n % 3 :] + x[: n % 3])};"]
        both += [f"y#: int = phi {' '.join(y[:: 1 if n % 4 else -1])};"]
        made = [f"{var}: int = {how};" for var, how in _MADE_BY.items() if var in (for_x, for_y)]
        phis += " ".join(both).replace("#", str(n))
        body += " ".join([*made, "print x#;"]).replace("#", str(n))
    return main(f"""
        .top: one: int = const 1; three: int = const 3; c: int = id a; br p .side .h; .side:
        .h: i: int = phi three .top three .side j .h; {phis} {body}
          j: int = sub i one; more: bool = ge j one; br more .h .done; .done:""")


PHI_PAIRS = [_pairs(each) for each in _ROUND_THE_LOOP]
