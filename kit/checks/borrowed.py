"""Finding what an answer takes from a pass that will not be there when it is graded."""

from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType

from kit.chapters import Chapter, is_within, passes_outside, usable_in


def borrowing(answer: object, chapter: Chapter) -> str:
    """A warning, or nothing. It reads the names in the code, so it does not see every way."""
    withheld = passes_outside(usable_in(chapter))
    for module in _modules(answer):
        if is_within(module, withheld):
            return (
                f"Your answer uses `{module}`, which is not there when workbooks are graded. "
                "Write what you need of it yourself, or you may get no points."
            )
    return ""


def _modules(answer: object) -> Iterator[str]:
    """Where the names come from that the answer and its own helpers mention."""
    functions = [answer] if isinstance(answer, FunctionType) else []
    for function in functions:  # which grows
        for name in _names(function.__code__):
            value = function.__globals__.get(name)
            if isinstance(value, FunctionType) and value.__globals__ is function.__globals__:
                functions += [value] * (value not in functions)
            elif isinstance(value, FunctionType | type):
                yield value.__module__
            else:  # an import inside a function mentions the module's whole name
                yield value.__name__ if isinstance(value, ModuleType) else name


def _names(code: CodeType) -> list[str]:
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return [*code.co_names, *(name for each in inner for name in _names(each))]
