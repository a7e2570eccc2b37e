"""A short form for programs, which keeps their calls in sight and hides the rest.

In "main(c) x=2 ?@f; f(x) print", `@main` sets `x` and, if `c`, passes it to `@f`, which prints it.
Each word after a function's name and parameters is one of these:

    print, div   a piece of code from `PIECES`, to which a subject may add its own
    x=2, x=y     an assignment
    @f, x=@f     a call, with the variables that `@f` has as parameters; or with others: @f,y,x
    /ab/b/       blocks, by their successors: this one, then `a`, `b` and so on
    ?inc+ret     words under a guard from `GUARDS`

A function returns `x` if it has a `ret`, or some call keeps its result.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import count

# In all of these, `%` becomes a number that the function has not used yet.
PIECES = {
    "inc": "one%: int = const 1; x: int = add x one%;",
    "double": "x: int = add x x;",
    "mul": "x: int = mul x y;",
    "ret": "ret x; .dead%:",
    "bare": "ret; .dead%:",
    "div": "d%: int = div x x;",
    "test": "c: bool = lt x y;",
    "print": "print x;",
    "cell": "k%: int = const 1; q%: ptr<int> = alloc k%; store q% x; free q%;",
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


def expand(sketch: str, pieces: Mapping[str, str] = PIECES) -> str:
    """Bril text. A callee that is not there is ready made, or else takes `x` and does nothing."""
    defined, kept = (set(re.findall(form, sketch)) for form in (r"(\w+)\(", r"=@(\w+)"))
    for name in sorted({*re.findall(r"@(\w+)", sketch)} - defined):
        sketch += f"; {name}{_READY_MADE.get(name, '(x)')}"
    functions = re.findall(r"(\w+)\((\w*)\)([^;]*)", sketch)
    params = {name: letters for name, letters, _ in functions}
    texts = []
    for name, letters, words in functions:
        typed, numbers = "ret" in words or name in kept, count()
        code = " ".join(_code(word, pieces, params, numbers) for word in words.split())
        code += " ret x;" if typed else ""
        unset = sorted({*re.findall(r" ([nxycp])(?=[ ;])", code)} - {*letters})
        start = "".join(f"{var}: {_TYPES[var]} = {_UNLESS_PASSED[var]}; " for var in unset)
        signature = ", ".join(f"{var}: {_TYPES[var]}" for var in letters)
        texts.append(f"@{name}({signature}){': int' if typed else ''} {{ {start}{code} }}")
    return "\n".join(texts)


def _code(
    word: str, pieces: Mapping[str, str], params: dict[str, str], numbers: Iterator[int]
) -> str:
    number = str(next(numbers))
    if word[0] in GUARDS:
        inside = " ".join(_code(each, pieces, params, numbers) for each in word[1:].split("+"))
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
        return pieces[word].replace("%", number)
    elif source != "undef":
        source = f"const {source}" if source.isdigit() else f"id {source}"
    return f"{dest}: int = {source};" if dest else f"{source};"
