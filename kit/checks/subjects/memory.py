"""SSA functions with memory as a subject: only read, run and freed, or run and never freed."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from random import Random

from kit.checks import behaviour
from kit.checks.exercise import Chosen, Flaw
from kit.checks.subjects import disguises, memory_traps, shapes
from kit.checks.subjects.function_mistakes import both_arms, loose_type
from kit.checks.subjects.functions import SSA_FUNCTIONS, SsaFunctions, phis
from kit.checks.subjects.large_functions import on_shape
from kit.checks.subjects.random_functions import SHAPES
from kit.checks.subjects.random_memory import FEATURES, random_memory, with_frees
from kit.checks.subjects.subject import Family
from kit.ir import Function, Graph, Instr, Program, Statement, Var, variable_names


def is_pointer(type: object) -> bool:
    return str(type).startswith("ptr")


def with_caller(function: Function) -> Program:
    """The program that is run. A function that takes or returns `ptr<int>`s gets a `@main`,
    which passes one cell for all of them, and then shows and frees what it holds. A parameter
    of type `ptr<ptr<int>>` gets an empty cell."""
    program = behaviour.with_library(function)
    plain = {name: type for name, type in function.params.items() if not is_pointer(type)}
    if plain == function.params and not is_pointer(function.type):
        return program
    caller = behaviour.function("""@main { caller.one: int = const 1;
        caller.cell: ptr<int> = alloc caller.one; store caller.cell caller.one;
        caller.v: int = load caller.cell; print caller.v; free caller.cell; }""")
    held = {"ptr<ptr<int>>": "caller.box"}
    args = [v if v in plain else held.get(t, "caller.cell") for v, t in function.params.items()]
    call = [Instr("call", function.type and "caller.got", function.type, args, [], [function.name])]
    if is_pointer(function.type):
        call += [
            Instr("load", "caller.w", "int", ["caller.got"]),
            Instr("print", args=["caller.w"]),
            Instr("free", args=["caller.got"]),
        ]
    elif function.type:
        call.append(Instr("print", args=["caller.got"]))
    if "caller.box" in args:
        call.insert(0, Instr("alloc", "caller.box", "ptr<ptr<int>>", ["caller.one"]))
        call.append(Instr("free", args=["caller.box"]))
    caller.params, caller.blocks[caller.entry].body[3:3] = plain, call
    return Program.of(caller, *program.functions.values())


def judge_memory_pass(before: Function, after: Function, ssa: bool = False) -> Flaw | None:
    """`judge_pass`, for a function that may need a caller."""
    flaw = behaviour.judge_signature(before, after)
    return flaw or behaviour.judge_pass(with_caller(before), with_caller(after), ssa)


def aliased(function: Function, rng: Random) -> Function:
    """Most uses of an address, and of a size, go through a copy or a copy of a copy."""
    function, names, types = function.copy(), variable_names(function), function.types()
    for block in function.blocks.values():
        body, block.body = block.body, []
        for instr in body:
            for index, var in enumerate(instr.args):
                for _ in range(rng.randint(0, 2) * (is_pointer(types[var]) or instr.op == "alloc")):
                    block.body.append(
                        Instr("id", names.fresh(var), types[var], [instr.args[index]])
                    )
                    instr.args[index] = str(block.body[-1].dest)
            block.body.append(instr)
    return function


def one_cell(shape: Callable[[int], Graph], size: int) -> Function:
    """A cell that every block stores to and loads from."""
    function = on_shape(shape, True)(size)
    for label, block in function.blocks.items():
        block.body += _exchange("cell", f"x.{label}", label)
    function.blocks[function.entry].body[:0] = [
        Instr("const", "size", "int", value=1),
        Instr("alloc", "cell", "ptr<int>", ["size"]),
        Instr("store", args=["cell", "n"]),
    ]
    return _freed_at_the_end(function, "cell")


def many_cells(size: int) -> Function:
    """A chain of blocks, each with a cell of its own."""
    function = on_shape(shapes.chain, True)(size)
    for label, block in function.blocks.items():
        cell = f"cell.{label}"
        block.body += [
            Instr("alloc", cell, "ptr<int>", ["one"]),
            Instr("store", args=[cell, "n"]),
            Instr("load", f"v.{label}", "int", [cell]),
            Instr("free", args=[cell]),
        ]
    return function


def handed_down(size: int) -> Function:
    """Two addresses, each copied down a chain of blocks. One of them is then lent to a call."""
    function, last = on_shape(shapes.chain, True)(size), f"n{size}"
    for name in "pq":
        for number in range(size + 1):
            op, source = ("id", f"{name}{number - 1}") if number else ("alloc", "one")
            function.blocks[f"n{number}"].body.append(
                Instr(op, f"{name}{number}", "ptr<int>", [source])
            )
        function.blocks[shapes.ENTRY].body.append(Instr("store", args=[f"{name}0", "n"]))
    function.blocks[last].body += [
        Instr("call", args=[f"p{size}"], funcs=["bump"]),
        *_exchange(f"p{size}", "one", "p"),
        *_exchange(f"q{size}", "one", "q"),
    ]
    return _freed_at_the_end(function, f"p{size}", f"q{size}")


def _exchange(cell: Var, value: Var, suffix: str) -> list[Instr]:
    return [
        Instr("load", f"old.{suffix}", "int", [cell]),
        Instr("store", args=[cell, value]),
        Instr("load", f"new.{suffix}", "int", [cell]),
        Instr("print", args=[f"old.{suffix}", f"new.{suffix}"]),
    ]


def _freed_at_the_end(function: Function, *cells: Var) -> Function:
    for block in function.blocks.values():
        block.body += [Instr("free", args=[cell]) for cell in cells if not block.successors]
    return function


def without_frees(function: Function) -> Function:
    function = function.copy()
    for block in function.blocks.values():
        block.body = [instr for instr in block.body if instr.op != "free"]
    return function


def _without(function: Function, pointer: Var) -> Function:
    """The function less a pointer and the addresses made from it. Its loads become constants."""
    smaller, gone = function.copy(), {pointer}
    pointers = [each for each in function.statements() if is_pointer(each.type)]
    while more := {e.dest for e in pointers if e.dest and gone.intersection(e.args)} - gone:
        gone |= more
    for block in smaller.blocks.values():
        block.phis = [phi for phi in block.phis if phi.dest not in gone]
        body, block.body = block.body, []
        for instr in body:
            if gone.isdisjoint([instr.dest, *instr.args]):
                block.body.append(instr)
            elif instr.dest and instr.type in disguises.CONFUSABLE:
                value = disguises.CONFUSABLE[instr.type][1]
                block.body.append(Instr("const", instr.dest, instr.type, value=value))
    return smaller


def _some(test: Callable[[Statement, set[Var]], object]) -> Callable[[Function], bool]:
    def has(function: Function) -> bool:
        pointers = {var for var, type in function.types().items() if is_pointer(type)}
        return any(test(each, pointers) for each in function.statements())

    return has


_FEATURES = {
    name: test
    for name, test in SSA_FUNCTIONS.features.items()
    if name in shapes.FEATURES or name.startswith(("both arms", "three", "every", "the same"))
} | {
    "a phi of pointers": lambda code: any(is_pointer(phi.type) for phi in phis(code)),
    "a pointer parameter": lambda code: any(map(is_pointer, code.params.values())),
    "a returned pointer": lambda code: is_pointer(code.type),
    "a stored address": _some(lambda each, ps: each.op == "store" and each.args[1] in ps),
    "a printed address": _some(lambda each, ps: each.op == "print" and ps & set(each.args)),
    "an address as a call's last operand": _some(
        lambda each, ps: each.op == "call" and ps & set(each.args[2:])
    ),
    "pointers three deep": _some(lambda each, ps: str(each.type).count("ptr") > 2),
}
_FAMILIES = (
    Family(handed_down, 200),
    Family(many_cells, 30),
    Family(partial(one_cell, shapes.diamonds), 12),
    Family(partial(one_cell, shapes.nested_loops), 12),
)


class AnyMemory(SsaFunctions):
    """A function in SSA that is never run, and so may misuse memory. Its short form is that of
    `memory_traps.py`; the generator's words are a shape, then features of `random_memory.py`."""

    count = 5
    size = 4
    traps: Sequence[Chosen] = (*memory_traps.TRAPS, *memory_traps.WITH_FREES)
    families: Sequence[Family] = _FAMILIES
    disguises = (
        disguises.shuffled,
        aliased,
        disguises.both_arms,
        disguises.doubled,
        disguises.detoured,
        disguises.upside_down,
    )
    features = _FEATURES
    mistakes = (both_arms, loose_type)

    def normal(self, function: Function) -> Function:
        function = super().normal(function)
        freed = any(each.op == "free" for each in function.statements())
        return function if freed else with_frees(function)

    def read(self, text: str) -> Function:
        return super().read(text if text.startswith("@") else memory_traps.spelled_out(text))

    def make(self, rng: Random, *words: str) -> Function:
        shape, *features = words or (rng.choice(SHAPES), *rng.sample(list(FEATURES), 4))
        return self.normal(random_memory(rng, shape, features, self.size))

    def unfit(self, specimen: Function) -> str | None:
        return behaviour.malformed(with_caller(specimen), ssa=True)

    def smaller(self, specimen: Function) -> Iterable[Function]:
        # An `alloc` cannot go without its `free`, nor a branch without the frees on its edges.
        allocs = [each.dest for each in specimen.statements() if each.dest and each.op == "alloc"]
        yield from (_without(specimen, cell) for cell in allocs)
        if is_pointer(specimen.type):
            yield self.normal(_without_result(without_frees(specimen)))
        for smaller in super().smaller(specimen):
            yield smaller
            if smaller.graph() != specimen.graph() and not behaviour.malformed(smaller, ssa=True):
                yield self.normal(without_frees(smaller))


def _without_result(function: Function) -> Function:
    function.type = None
    for block in function.blocks.values():
        block.terminator = block.terminator if block.successors else Instr("ret")
    return function


class MemoryFunctions(AnyMemory):
    """One whose runs all end well, having freed everything."""

    allowed: tuple[str, ...] = ()  # the ways in which a run may fail

    def unfit(self, specimen: Function) -> str | None:
        if cause := super().unfit(specimen):
            return cause
        for _, did in behaviour.behaviours(with_caller(specimen)):
            if did.trap and not did.trap.cause.startswith(self.allowed):
                return f"a run fails ({did.trap.cause})"
        return None


class UnfreedFunctions(MemoryFunctions):
    """One that has no `free`, and whose runs end well apart from that."""

    allowed = ("memory leak",)
    traps = memory_traps.TRAPS
    families = tuple(
        Family(lambda size, make=each.make: without_frees(make(size)), each.deep)  # type: ignore
        for each in _FAMILIES
    )

    def normal(self, function: Function) -> Function:
        return SSA_FUNCTIONS.normal(function)

    def unfit(self, specimen: Function) -> str | None:
        if any(each.op == "free" for each in specimen.statements()):
            return "it has a `free` already"
        return super().unfit(specimen)


ANY_MEMORY, MEMORY_FUNCTIONS, UNFREED_FUNCTIONS = AnyMemory(), MemoryFunctions(), UnfreedFunctions()
