"""A short form for programs, which keeps their calls in sight and hides the rest.

In "main(c) x=2 ?@f; f(x) print", `@main` sets `x` and, if `c`, passes it to `@f`, which prints it.
Each word after a function's name and parameters is one of these:

    print, div   a piece of code from `PIECES`
    x=2, x=y     an assignment
    @f, x=@f     a call, with the variables that `@f` has as parameters; or with others: @f,y,x
    /ab/b/       blocks, by their successors: this one, then `a`, `b` and so on
    ?inc+ret     words under a guard from `GUARDS`

A function returns `x` if it has a `ret`, or some call keeps its result.
"""

import re
from collections.abc import Iterator
from itertools import count

from kit.checks import behaviour
from kit.checks.subjects.programs import SsaPrograms
from kit.ir import Program

# In all of these, `%` becomes a number that the function has not used yet.
PIECES = {
    "nop": "nop;",
    "inc": "one%: int = const 1; x: int = add x one%;",
    "double": "x: int = add x x;",
    "mul": "x: int = mul x y;",
    "ret": "ret x; .dead%:",
    "bare": "ret; .dead%:",
    "floats": "f%: float = const 0.0; g%: float = fdiv f% f%; b%: int = float2bits g%;",
    "chars": "k%: char = const 'k'; i%: int = char2int k%;",
    "ptradd": "q%: ptr<int> = ptradd p x;",
    "div": "d%: int = div x x;",
    "halve": "two%: int = const 2; x: int = div x two%;",
    "int2char": "k%: char = int2char x;",
    "print": "print x;",
    "newline": "print;",
    "load": "v%: int = load p;",
    "store": "store p x;",
    "alloc": "q%: ptr<int> = alloc x;",
    "cell": "k%: int = const 1; q%: ptr<int> = alloc k%; store q% x; free q%;",
    "free": "free p;",
}
GUARDS = {
    "?": "br c .on% .end%; .on%: {} .end%:",
    "!": "no%: bool = const false; br no% .on% .end%; .on%: {} .end%:",
    "<": "less%: bool = lt x y; br less% .on% .end%; .on%: {} .end%:",
    # Twice, in a loop.
    "*": """more%: bool = const false; .on%: {}
        more%: bool = not more%; br more% .on% .end%; .end%:""",
    # While `n` lasts, which is what ends a recursion.
    ">": """k%: int = const 3; go%: bool = ge n k%; br go% .on% .end%;
        .on%: n: int = sub n k%; {} .end%:""",
}
_TYPES = {"n": "int", "x": "int", "y": "int", "c": "bool", "p": "ptr<int>"}
_UNLESS_PASSED = {"n": "const 0", "x": "const 1", "y": "const 5", "c": "const true", "p": "undef"}
_READY_MADE = {"spin": "() /a/a", "two": "() x=2", "show": "(x) print"}


def expand(sketch: str) -> str:
    """Bril text. A callee that is not there is ready made, or else takes `x` and does nothing."""
    defined, kept = (set(re.findall(form, sketch)) for form in (r"(\w+)\(", r"=@(\w+)"))
    for name in sorted({*re.findall(r"@(\w+)", sketch)} - defined):
        sketch += f"; {name}{_READY_MADE.get(name, '(x)')}"
    functions = re.findall(r"(\w+)\((\w*)\)([^;]*)", sketch)
    params = {name: letters for name, letters, _ in functions}
    texts = []
    for name, letters, words in functions:
        typed, numbers = "ret" in words or name in kept, count()
        code = " ".join(_code(word, params, numbers) for word in words.split())
        code += " ret x;" if typed else ""
        unset = sorted({*re.findall(r" ([nxycp])(?=[ ;])", code)} - {*letters})
        start = "".join(f"{var}: {_TYPES[var]} = {_UNLESS_PASSED[var]}; " for var in unset)
        signature = ", ".join(f"{var}: {_TYPES[var]}" for var in letters)
        texts.append(f"@{name}({signature}){': int' if typed else ''} {{ {start}{code} }}")
    return "\n".join(texts)


def _code(word: str, params: dict[str, str], numbers: Iterator[int]) -> str:
    number = str(next(numbers))
    if word[0] in GUARDS:
        inside = " ".join(_code(each, params, numbers) for each in word[1:].split("+"))
        return GUARDS[word[0]].replace("%", number).format(inside)
    if word[0] == "/":
        code = ""
        for targets, following in zip(word.split("/")[1:], "abcdef", strict=False):
            labels = " ".join(f".{target}%" for target in targets) or ".end%"
            code += f"{'br c' if len(targets) == 2 else 'jmp'} {labels}; .{following}%: "
        return f"{code} .end%:".replace("%", number)
    dest, _, source = word.rpartition("=")
    if source[0] == "@":
        callee, *args = source[1:].split(",")
        source = f"call @{callee} {' '.join(args or params[callee])}"
    elif not dest:
        return PIECES[word].replace("%", number)
    elif source != "undef":
        source = f"const {source}" if source.isdigit() else f"id {source}"
    return f"{dest}: int = {source};" if dest else f"{source};"


class Sketched(SsaPrograms):
    """A program in SSA, which may be given in the short form."""

    def read(self, text: str) -> Program:
        return super().read(text if "{" in text else expand(text))


class Analysed(Sketched):
    """One that is only looked at, so it need not finish."""

    def unfit(self, specimen: Program) -> str | None:
        return behaviour.malformed(specimen, ssa=True)


SKETCHED, ANALYSED = Sketched(), Analysed()
