"""The text of random dynamic functions that always finish."""

from random import Random

from kit.ir import Graph, predecessors, reverse_postorder

KINDS = ["int"] * 6 + ["float", "float", "any", "any", "bool"]  # of arguments
SHAPES = ("straight", "branches", "loops", "handlers")  # each adds to the one before

_OPERATORS = ["+", "+", "+", "-", "*", "*", "/", "//", "%"]
_COMPARISONS = ["<", "<", "<=", ">", "=="]
_LITERALS = ["0", "1", "1", "2", "3", "-1", "0.5", "2.0"]


def random_source(rng: Random, shape: str, size: int = 4) -> str:
    """The text of a function of `a` and `b`, with about `size` statements of this shape."""
    level = SHAPES.index(shape)

    def atom() -> str:
        return rng.choice(_LITERALS) if rng.random() < 0.25 else rng.choice("abxxy")

    def simple() -> str:
        target, roll = rng.choice("xxyya"), rng.random()
        if roll < 0.3:
            return rng.choice([f"{target} = {atom()}", "x, y = y, x", f"print({atom()})"])
        operator = rng.choice(_OPERATORS if roll < 0.95 else _COMPARISONS)
        return f"{target} = {atom()} {operator} {atom()}"

    def body(size: int, depth: int) -> list[str]:
        lines: list[str] = []
        while size > 0:
            spent = rng.randint(2, size) if level and size > 1 and rng.random() < 0.4 else 1
            lines += compound(rng.randint(1, level), spent - 1, depth) if spent > 1 else [simple()]
            size -= spent
        return lines

    def compound(kind: int, size: int, depth: int) -> list[str]:
        inner = [f"    {line}" for line in body(size, depth + 1)]
        if kind == 1:
            other = rng.choice([[], ["else:", f"    {simple()}"], [f"    return {atom()}"]])
            return [f"if {atom()} {rng.choice(_COMPARISONS)} {atom()}:", *inner, *other]
        if kind == 2:
            return [f"i{depth} = 0", f"while i{depth} < 2:", *inner, f"    i{depth} += 1"]
        return ["try:", *inner, "except:", f"    {simple()}"]

    lines = [f"x = {rng.choice(_LITERALS)}", f"y = {rng.choice([*_LITERALS, 'a', 'b', 'True'])}"]
    lines += compound(level, size - 1, 0) if level else body(size - 1, 0)
    lines += [simple(), "print(y)", "return x"]
    return "def f(a, b):" + "".join(f"\n    {line}" for line in lines)


def random_web(rng: Random) -> str:
    """Bril text that no Python gives: a few values, passed through phis along any edges at all.

    An edge leads back only from a check that succeeds unless it is made to fail.
    """
    labels = "stuvwx"[: rng.randint(4, 6)]
    graph: Graph = {label: [] for label in labels}
    for place, label in enumerate(labels[:-1]):
        later = labels[place + 1 : place + 4]
        if not place or rng.random() < 0.9:
            graph[label] = [rng.choice(later[:2])]
            others = later if not place or rng.random() < 0.7 else [label, labels[1]]
            graph[label] += [rng.choice(others)] * (not place or rng.random() < 0.75)
    graph = {label: graph[label] for label in sorted(reverse_postorder(graph, "s"))}
    shared = rng.choice(["akk", "abk", "khh", "akh", "aab"])
    preds = predecessors({label: [*dict.fromkeys(graph[label])] for label in graph})
    phis = {k: [f"{k}{n}" for n in range(rng.randint(0, 2) if preds[k] else 0)] for k in graph}
    values = {label: [*shared, *phis[label]] for label in graph}
    lines = []
    for label, targets in graph.items():
        lines.append(".s: k = const 1; h = const 0.5;" if label == "s" else f".{label}:")
        for phi in phis[label]:
            inputs = [f"{rng.choice(values[pred])} .{pred}" for pred in preds[label]]
            lines.append(f"{phi} = phi {' '.join(inputs)};")
        lines += [f"call @print {phi};" for phi in phis[label] if rng.random() < 0.7]
        x, y = rng.choices(values[label], k=2)
        lines += [f"{label}.sum = call @plus {x} {y};"] * (rng.random() < 0.3)
        if len(targets) < 2:
            lines.append(f"jmp .{targets[0]};" if targets else f"ret {x};")
            continue
        test = rng.choice([f"less {x} {y}", f"less {x} h", f"plus.ok {x} {y}"])
        if targets[1] <= label or rng.random() < 0.5:
            lines.append(f"{label}.two = const 2;")
            test = f"modulo.ok {label}.two {label}.two"
        lines.append(f"{label}.c = call @{test}; br {label}.c .{targets[0]} .{targets[1]};")
    return f"@f(a: {rng.choice(KINDS)}, b: {rng.choice(KINDS)}): any {{ {' '.join(lines)} }}"
