"""Chapter 8's definitions, run literally."""

from kit.ir import Label, Type
from kit.support.stack import Operation, StackCode, Stacks

Path = tuple[Label, ...]
Arrivals = dict[Label, dict[tuple[Type, ...], Path]]  # every stack that a block can start with


def arrivals(code: StackCode) -> tuple[Arrivals, tuple[str, Label, str] | None]:
    """Follow every path, joining nothing. The first fault, if any, is (rule, block, sentence)."""
    found: Arrivals = {label: {} for label in code.blocks}
    graph = code.graph()
    queue: list[tuple[Path, tuple[Type, ...]]] = [((code.entry,), ())]
    for path, stack in queue:
        label = path[-1]
        if stack in found[label]:
            continue
        for other, way in list(found[label].items())[:1]:
            if [t == "bool" for t in other] != [t == "bool" for t in stack]:
                rule = "clash" if len(other) == len(stack) else "depth"
                return found, (rule, label, f"{brings(way, other)}, but {brings(path, stack)}")
        found[label][stack] = path
        for operation in code.blocks[label]:
            if rule := _obstacle(operation, stack):
                where = f"after {' → '.join(path)}, `{operation}` finds {spelled(stack)}"
                return found, (rule, label, where)
            stack = _after(operation, stack)
        queue += [((*path, successor), stack) for successor in graph[label]]
    return found, None


def _obstacle(operation: Operation, stack: tuple[Type, ...]) -> str:
    if len(stack) < len(operation.takes):
        return "underflow"
    for actual, wanted in zip(stack[::-1], operation.takes[::-1], strict=False):
        if wanted not in ("any", actual, "int" if actual == "char" else actual):
            return "operand"
    return ""


def _after(operation: Operation, stack: tuple[Type, ...]) -> tuple[Type, ...]:
    start = len(stack) - len(operation.takes)
    taken, given = stack[start:], (operation.gives,) if operation.gives else ()
    return stack[:start] + {"dup": taken * 2, "swap": taken[::-1]}.get(operation.op, given)


def stacks_of(code: StackCode) -> Stacks | str:
    """A slot is an `int` if any path puts one there."""
    found, fault = arrivals(code)
    if fault:
        return fault[2]
    return {
        label: ["int" if "int" in slot else slot[0] for slot in zip(*stacks, strict=True)]
        for label, stacks in found.items()
    }


def spelled(stack: tuple[Type, ...] | list[Type]) -> str:
    return f"`[{', '.join(stack)}]`"


def brings(path: Path, stack: tuple[Type, ...]) -> str:
    return f"{' → '.join(path)} brings {spelled(stack)}"
