"""Verdicts on lowered code, which is read by LLVM's rules and interpreted, never run natively."""

from typing import Any

from kit.checks.behaviour import Behaviour, behaviours, difference, with_arguments
from kit.checks.chapters.llvm.definitions import VALUES, origins, settings, value_of
from kit.checks.chapters.llvm.given import PUZZLES
from kit.checks.exercise import Flaw
from kit.ir import OPS, Function, Instr, KitError, Label, Trap, Type, Var, VerifyError
from kit.ir.model import spell
from kit.ir.ops import INT_MAX, INT_MIN, pointee, printed
from kit.support import llvm
from kit.support.llvm import definition, header, llvm_type, register, symbol
from kit.support.llvm.machine import CELL, Address, Machine, UndefinedBehaviour, from_bits, to_bits
from kit.support.llvm.reader import POISON, read_constant

Operands = dict[Var, str]
Bodies = dict[Label, list[str]]

STEPS = 2_000  # for the lines of one instruction; a loop over the 64 bits fits
CELLS = 4  # in the allocation that a pointer operand points into
HARNESS = "@harness"


def shown(value: object) -> str:
    """A value for a message."""
    if type(value) is int:
        return {INT_MIN: "INT_MIN", INT_MAX: "INT_MAX"}.get(value, str(value))
    if isinstance(value, Address):
        return f"a pointer to byte {value.offset}"
    if value is POISON:
        return "poison"
    return ascii(value) if isinstance(value, str) else str(value).lower()


def judge_operands(operands: Operands, function: Function) -> Flaw | None:
    types, right = function.types(), origins(function)
    for var in operands:
        if var not in right:
            return Flaw("extra key", f"`{var}` is not a variable of the function.")
    for var, origin in right.items():
        if var not in operands:
            return Flaw("no key", f"The variable `{var}` has no operand.", (var,))
        text, type = operands[var], types[var] or ""
        stands = f"`{var}` cannot be `{text}`"
        if isinstance(origin, str):
            if text != register(origin):
                rule = "register" if origin == var else "copy"
                message = f"{stands}: its value is in `{register(origin)}`"
                if register(origin) != f"%{origin}":
                    message += f", which is how `register` spells `{origin}`"
                return Flaw(rule, f"{message}.", (var,))
        elif text.startswith("%"):
            rule = "constant" if origin.dest == var else "copy"
            return Flaw(rule, f"{stands}: `{origin}` gives no register a value.", (var,))
        elif read_constant(llvm_type(type), text) is None:
            message = f"{stands}: LLVM does not read that as a constant of type"
            return Flaw(f"{type} spelling", f"{message} `{llvm_type(type)}`.", (var,))
        elif origin.value is not None and repr(value_of(type, text)) != repr(origin.value):
            read = value_of(type, text)
            reading = "" if read is None else f", and LLVM reads that as {shown(read)}"
            message = f"{stands}: its value is exactly {spell(origin.value)}{reading}."
            return Flaw(f"{type} value", message, (var,))
        elif not _is_as_asked(text, origin):
            message = f"{stands}: LLVM would take that, but the contract asks for another spelling."
            return Flaw(f"{type} spelling", message, (var,))
    return None


def _is_as_asked(text: str, origin: Instr) -> bool:
    if isinstance(origin.value, float):
        return "." in text or len(text) == len("0x") + 16
    if isinstance(origin.value, str):
        return text == str(ord(origin.value))
    return text == ("undef" if origin.value is None else str(origin.value).lower())


def judge_operation(lines: list[str], op: str, dest: str, args: list[str]) -> Flaw | None:
    """Try the lines on every combination of some awkward values, against the table of opcodes."""
    entry = OPS[op]
    assert entry.takes and entry.apply and entry.gives
    operands = list(zip(entry.takes, args, strict=True))
    params = {arg: type for type, arg in operands if arg.startswith("%")}
    machine = _harness(lines, params, dest, entry.gives)
    if isinstance(machine, Flaw):
        return machine
    for setting in settings(operands):
        values = [setting[arg] for arg in args]
        expected = _attempt(entry.apply, *values)
        machine.reset()
        got = _attempt(machine.call, HARNESS, [to_bits(setting[arg]) for arg in params], STEPS)
        subject = " ".join([op, *map(shown, values)])
        if flaw := _compare(subject, expected, got, entry.gives):
            return flaw
        if machine.output or machine.words:
            return Flaw("prints", "The code must not print.")
    return None


def judge_division(lines: list[str], dest: str, a: str, b: str) -> Flaw | None:
    return judge_operation(lines, "div", dest, [a, b])


def _harness(
    lines: list[str], params: dict[str, Type], dest: str | None, gives: Type | None, more: str = ""
) -> Machine | Flaw:
    """A machine with a function that runs the lines and returns `dest`."""
    if any(line.split()[:1] == ["ret"] for line in "\n".join(lines).splitlines()):
        message = "The lines must not use `ret`: they may be put in a function of any result type."
        return Flaw("returns", message)
    typed = ", ".join(f"{llvm_type(type)} {name}" for name, type in params.items())
    opening = f"define {llvm_type(gives)} {HARNESS}({typed}) {{"
    ending = f"ret {llvm_type(gives)} {dest or ''}"
    machine = _read(definition(opening, ["-before:", *lines, ending]) + more)
    if isinstance(machine, Flaw):
        if f"`{ending.strip()}`" in machine.message:
            wanted = f"`{dest}` holding the result, as `{llvm_type(gives)}`"
            return Flaw("no result", f"The lines must leave {wanted}, on every path to their end.")
        return machine
    blocks = machine.module[HARNESS].blocks
    names = [*blocks, *(line.dest for block in blocks.values() for line in block)][1:]
    for name in filter(None, names):
        if name.startswith("<"):
            message = "After `br` or `unreachable` a label must follow, or the rest is never run."
            return Flaw("no label", message)
        if name != dest and not name.startswith(f"{dest}-"):
            rule = f"start your own names with `{dest}-`" if dest else "with no result, define none"
            return Flaw("name", f"Another instruction could define `{name}` again: {rule}.")
    return machine


def _read(text: str) -> Machine | Flaw:
    try:
        return Machine(text)
    except KitError as error:
        rule = error.rule if isinstance(error, VerifyError) else "syntax"
        return Flaw(rule, f"The code is not valid: at {error.place or 'its end'}, {error.cause}.")


def _attempt(function: Any, *args: Any) -> Any:
    try:
        return function(*args)
    except Trap as trap:
        return trap


def _in_bril(bits: Any, type: Type | None) -> Any:
    value = from_bits(bits, llvm_type(type))
    is_char = type == "char" and isinstance(value, int) and 0 <= value <= 0x10FFFF
    return chr(value) if is_char else value


def _compare(subject: str, expected: Any, got: Any, type: Type | None) -> Flaw | None:
    """How the outcome of the lines, a value or a Trap, differs from Bril's."""
    if isinstance(expected, Trap):
        should = f"`{subject}` should fail with “{expected.cause}”"
    else:
        should = f"`{subject}` should " + (f"give {shown(expected)}" if type else "succeed")
    if isinstance(got, UndefinedBehaviour):
        return Flaw("undefined", f"{should}, but at {got.place} {got.cause}: undefined behaviour.")
    if isinstance(got, Trap):
        same = isinstance(expected, Trap) and expected.cause == got.cause
        return None if same else Flaw("fails", f"{should}, but your code fails: {got.cause}.")
    got = _in_bril(got, type)
    if repr(got) != repr(expected):  # which tells 0.0 from -0.0, and takes one NaN for another
        rule = "no-failure" if isinstance(expected, Trap) else "value"
        message = f"{should}, but your code gives {shown(got)}."
        return Flaw("poison" if got is POISON else rule, message)
    return None


def judge_effect(
    lines: list[str], instr: Instr, operands: Operands, types: dict[Var, Type]
) -> Flaw | None:
    """Run the lines on a small memory. A callee prints its arguments, to show what it got."""
    typed = [(types[var], operands[var]) for var in instr.args]
    params = {operand: type for type, operand in typed if operand.startswith("%")}
    dest = register(instr.dest) if instr.dest else None
    machine = _harness(lines, params, dest, instr.type, _callee(instr, [t for t, _ in typed]))
    if isinstance(machine, Flaw):
        return machine
    numbers = [(type, operand) for type, operand in typed if not pointee(type)]
    pointers = [(type, operand) for type, operand in typed if pointee(type)]
    cases = list(settings(numbers))
    for setting in cases[:: 1 + len(cases) // 30]:
        for cell in range(CELLS) if pointers and instr.op != "free" else [0]:
            machine.reset()
            setting |= {operand: _filled(machine, type, cell) for type, operand in pointers}
            # Two constants of different types may be spelt alike, so each is read by itself.
            values = [
                setting[operand] if operand in params else value_of(type, operand)
                for type, operand in typed
            ]
            inputs = [to_bits(setting[operand]) for operand in params]
            if flaw := _judge_one_effect(machine, instr, [t for t, _ in typed], values, inputs):
                return flaw
    return None


def _callee(instr: Instr, takes: list[Type]) -> str:
    if instr.op != "call":
        return ""
    params = {f"p{i}": type for i, type in enumerate(takes)}
    lines = [
        f"call void @rt.print_{type.partition('<')[0]}({llvm_type(type)} %{name})"
        for name, type in params.items()
    ]
    result = "%p0" if pointee(instr.type) else {None: "", "float": "1.0"}.get(instr.type, "1")
    lines += ["call void @rt.end_line()", f"ret {llvm_type(instr.type)} {result}"]
    return definition(header(Function(instr.funcs[0], params, instr.type)), lines)


def _filled(machine: Machine, type: Type, cell: int) -> Address:
    """A pointer to one cell of a new allocation, in which neighbours hold different values."""
    region, inner = machine.alloc(CELLS).region, pointee(type) or ""
    for i in range(CELLS):
        value = to_bits((VALUES[inner] * 2)[i]) if inner in VALUES else machine.alloc(i + 1)
        region.contents[CELL * i] = llvm_type(inner), value
    return Address(region, CELL * cell)


def _snapshot(machine: Machine) -> list[tuple[int, bool, dict[int, tuple[str, Any]]]]:
    return [(region.size, region.freed, dict(region.contents)) for region in machine.regions]


def _judge_one_effect(
    machine: Machine, instr: Instr, takes: list[Type], values: list[Any], inputs: list[Any]
) -> Flaw | None:
    """The machine's state, changed as Bril would change it, against what the lines make of it."""
    memory, output = _snapshot(machine), ""
    expected: Any = None
    target = values[0] if values else None
    index = machine.regions.index(target.region) if isinstance(target, Address) else 0
    match instr.op, values:
        case "print" | "call", _:
            words = ["<ptr>" if isinstance(v, Address) else printed(v) for v in values]
            output = " ".join(words) + "\n"
            if pointee(instr.type):
                expected = target
            elif instr.type:
                expected = value_of(instr.type, "1.0" if instr.type == "float" else "1")
        case "int2char", [code]:
            expected = _attempt(OPS["int2char"].apply, code)
        case "alloc", [cells] if cells < 1:
            expected = Trap(f"cannot allocate {cells} cells")
        case "alloc", [cells]:
            memory.append((CELL * cells, False, {}))
        case "free", _:
            memory[index] = CELL * CELLS, True, memory[index][2]
        case "load", [Address(region, offset)]:
            expected = _in_bril(region.contents[offset][1], instr.type)
        case "store", [Address(_, offset), value]:
            memory[index][2][offset] = llvm_type(takes[1]), to_bits(value)
        case "ptradd", [Address(region, offset), cells]:
            expected = Address(region, (offset + CELL * cells + 2**63) % 2**64 - 2**63)
    got = _attempt(machine.call, HARNESS, inputs, STEPS)
    if instr.op == "alloc" and not isinstance(expected, Trap):
        expected = Address(machine.regions[-1], 0) if machine.regions else "a new allocation"
    words = [f"<byte {v.offset}>" if isinstance(v, Address) else shown(v) for v in values]
    subject = " ".join([instr.op, *(f"@{name}" for name in instr.funcs), *words])
    if flaw := _compare(subject, expected, got, instr.type):
        return flaw
    if machine.output != output or machine.words:
        came = machine.output + " ".join(machine.words)
        return Flaw("output", f"`{subject}` should print {output!a}, but yours prints {came!a}.")
    if repr(_snapshot(machine)) != repr(memory):
        return Flaw("memory", f"`{subject}` does not leave memory as Bril's `{instr.op}` would.")
    return None


def judge_control(
    lines: list[str], function: Function, operands: Operands, bodies: Bodies
) -> Flaw | None:
    """The whole function must be valid LLVM, and behave as it does in Bril."""
    machine = _read(definition(header(function), lines))
    if isinstance(machine, Flaw):
        return machine
    for args, expected in behaviours(function):
        machine.reset()
        budget = 40 * expected.steps + 200
        value = _attempt(machine.call, symbol(function.name), [*map(to_bits, args)], budget)
        if isinstance(value, Trap):
            got = Behaviour(machine.output, value, machine.steps)
        else:
            got = Behaviour(machine.output, None, machine.steps, _in_bril(value, function.type))
        given = with_arguments(function, args) or "When it runs, "
        if isinstance(got.trap, UndefinedBehaviour):
            if "overflows" in got.trap.cause:  # the bodies do not guard against INT_MIN / -1
                continue
            message = f"{given}at {got.trap.place} {got.trap.cause}: undefined behaviour."
            return Flaw("undefined", message)
        if flaw := difference(expected, got, given):
            return flaw
    return None


def judge_prediction(answer: dict[str, int | str]) -> Flaw | None:
    for name, text in PUZZLES.items():
        result = _attempt(llvm.machine.evaluate_llvm, text)
        right = "undefined" if isinstance(result, UndefinedBehaviour) else result.value
        if name not in answer:
            return Flaw("no key", f"There is no prediction for `{name}`.")
        if isinstance(answer[name], str) and answer[name] not in ("poison", "undefined"):
            return Flaw("word", f'`{name}` needs an integer, "poison" or "undefined".')
        if answer[name] != right:
            return Flaw("wrong", f"`@{name}` does not come to {answer[name]}: {_NUDGES[name]}.")
    return None


_NUDGES = {
    "a": "see which way `sdiv` rounds, and what `udiv` makes of a negative number's bits",
    "b": "an `i8` holds -128 to 127, and this `add` promises nothing",
    "c": "ask whether `%x` has a value at all before you multiply it",
    "d": "ask which of its operands a `select` depends on",
    "e": "every instruction before the `select` is executed, chosen or not",
    "f": "follow `%x` as far as the branch",
}
