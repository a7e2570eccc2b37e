"""Chapter 6's puzzle, and more rules for `apply_rules` to be tried with."""

from dataclasses import replace

from kit.ir import Instr, KitError, Literal, Var, compute
from kit.ir.ops import TYPE_NAMES
from kit.support.algebra import Definitions, simpler

PUZZLE = """
@main(n: int) {
.entry: zero: int = const 0;  one: int = const 1;  two: int = const 2;  limit: int = id n;
.loop:  i: int = phi zero .entry next .loop;  stride: int = phi one .entry same .loop;
        power: int = phi one .entry doubled .loop;  doubled: int = mul power two;
        same: int = id stride;  next: int = add i same;  more: bool = lt next limit;
        br more .loop .done;
.done:  gap: int = sub next n;  ratio: int = div n gap;  square: int = mul ratio ratio;  print next;
}
"""


def doubling(instr: Instr, definitions: Definitions) -> Instr | None:
    """x * 2 is x + x."""
    factor = definitions.get(instr.args[1]) if instr.op == "mul" else None
    if isinstance(factor, Instr) and factor.value == 2:
        return Instr("add", instr.dest, instr.type, [instr.args[0]] * 2)
    return None


def far_sighted(instr: Instr, definitions: Definitions) -> Instr | None:
    """An undefined int may be 0; and constants fold, through any number of copies and phis."""
    if instr.op == "undef" and instr.type == "int":
        return Instr("const", instr.dest, instr.type, value=0)
    if instr.op in ("add", "sub", "mul"):
        values = [_only_constant(var, definitions) for var in instr.args]
        result = compute(instr.op, [value for value in values if value is not None])
        return None if result is None else Instr("const", instr.dest, instr.type, value=result)
    return None


def fussy(instr: Instr, definitions: Definitions) -> Instr | None:
    """Changes that gain nothing, to the instructions and fields that other rules leave alone."""
    op, args, others = instr.op, instr.args, definitions.values()
    if instr.value is not None and instr.type != (exact := TYPE_NAMES[type(instr.value)]):
        return replace(instr, type=exact)
    if repr(instr.value) == "0.0":
        return replace(instr, value=-0.0)
    if op == "add" and args != sorted(args):
        return replace(instr, args=sorted(args))
    if op == "and" and args[0] == args[1] and instr.type == "bool":  # once its readers have changed
        waits = any(s.op == "and" and s.type == "bool" and instr.dest in s.args for s in others)
        return None if waits else replace(instr, type="any")
    if instr.funcs == ["note"]:
        return replace(instr, op="print", funcs=[])
    if not instr.dest and args and (copy := definitions.get(args[-1])) and copy.op == "id":
        return replace(instr, args=[*args[:-1], *copy.args])
    if len(set(instr.labels)) == 1:  # it is a branch on a `ceq` if there is one, or else a jump
        tests = [var for var in definitions if definitions[var].op == "ceq"]
        if op == "jmp" and tests:
            return Instr("br", args=tests[:1], labels=instr.labels * 2)
        if op == "br" and not tests:
            return Instr("jmp", labels=instr.labels[:1])
    return None


def watchful(instr: Instr, definitions: Definitions) -> Instr | None:
    """`simpler`, after a look at what it is given. It also gives one `fmul` the type `any`."""
    if not isinstance(instr, Instr):
        raise KitError(f"The rule was offered `{instr}`, which is not an instruction")
    if instr.dest and definitions.get(instr.dest) != instr:
        raise KitError(f"`{instr}` is not in the definitions that the rule was given with it")
    for var, each in definitions.items():
        if not (var and each and each.dest == var):
            raise KitError(f"The definitions have the key `{var}`, for nothing that assigns it")
    loose = sum(each.op == "fmul" and each.type == "any" for each in definitions.values())
    if loose > 1:
        raise KitError("The definitions did not show one rewrite in time for the next")
    if instr.op == "fmul" and not loose:
        return replace(instr, type="any")
    return simpler(instr, definitions)


def _only_constant(var: Var, definitions: Definitions) -> Literal | None:
    sources, values = [var], set()
    for source in sources:
        found = definitions.get(source)
        if found and found.op in ("id", "phi"):
            sources += [each for each in found.args if each not in sources]
        elif isinstance(found, Instr) and type(found.value) is int:
            values.add(found.value)
        else:
            return None
    return values.pop() if len(values) == 1 else None
