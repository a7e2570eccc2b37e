"""The known mistakes of chapter 13. Each is a sign, and its docstring the advice."""

import re
from dataclasses import replace
from functools import partial

from kit.checks.chapters.llvm import inputs
from kit.checks.chapters.llvm.inputs import ANY_DIVISION, COPIES, LITERALS, effects, on_registers
from kit.checks.exercise import Failure, mistake
from kit.support.llvm import register, symbol

VALUES, PROMISES = "Values without instructions", "Promises and poison"
PHIS = "Phis map to phis, nearly"
SPECIAL = "wrong only on a constant, or on one operand twice"

in_operands = partial(mistake, "llvm_operands", section=VALUES, passes=inputs.EASY_OPERANDS)
in_operation = partial(mistake, "lower_operation", section="Signs and NaNs")
in_division = partial(mistake, "lower_division", section="Guarding a division")
in_effect = partial(mistake, "lower_effect", section="Memory and the run-time library")
in_control = partial(mistake, "lower_control", section=PHIS, passes=inputs.PHIS)

_PRINT = effects("print n")


def _shows(failure: Failure, rule: str, pattern: str) -> bool:
    """Whether this rule is broken, by lines among which the pattern occurs."""
    return failure.flaw.rule == rule and bool(re.search(pattern, "\n".join(failure.output)))


@in_operands("copies resolved in layout order", passes=COPIES[:2])
def layout_order(failure: Failure) -> object:
    """The source of a copy dominates it, but need not be written above it."""
    code = list(failure.args[0].statements())
    place = {each.dest: index for index, each in enumerate(code)}
    return any(e.op == "id" and place.get(e.args[0], 0) > place[e.dest] for e in code)


@in_operands("a copy that does not get its source's operand", fails=COPIES[1:2])
def one_hop(failure: Failure) -> object:
    """The source of a copy may itself be a copy, a constant or an `undef`. Then neither of the two
    has a register."""
    return failure.flaw.rule == "copy"


@in_operands("a phi without a register of its own")
def phi_folded(failure: Failure) -> object:
    """Only `const`, `undef` and `id` vanish. A phi stays, whatever its inputs are."""
    phis = {each.dest for each in failure.args[0].statements() if each.op == "phi"}
    var = failure.flaw.marked[0]
    return var in phis and failure.output.get(var) != f"%{var}"


@in_operands("a float that is not written exactly")
def decimal_floats(failure: Failure) -> object:
    """LLVM's decimal form needs a point, and 17 digits. The other form needs all 16, the most
    significant first. If you keep a cache, remember that Python takes `0.0` for `-0.0`."""
    return failure.flaw.rule.startswith("float")


@in_operands("a constant with the wrong value or spelling")
def wrong_char(failure: Failure) -> object:
    """A character, even a digit, is its one Unicode number, and a bool is `true` or `false`. Python
    takes `True` for an int, and in a cache for `1` and `1.0`. If the value is from another
    function, look for a cache that outlives the call, such as a default argument."""
    return failure.flaw.rule.startswith(("char", "bool", "int"))


@in_operands("a register not spelt by `register`", section="Reading LLVM", fails=LITERALS[3:4])
def bare_register(failure: Failure) -> object:
    """A variable or a parameter may have a name that LLVM does not allow."""
    return "how `register` spells" in failure.flaw.message and failure.flaw.rule == "register"


@in_operation("a promise that Bril does not make", section=PROMISES, passes=on_registers("and"))
def no_wrap_promised(failure: Failure) -> object:
    """A flag is a promise about the operands, and Bril's arithmetic is defined on all of them."""
    flagged = re.search(r" (nsw|nuw|exact|fast|nnan|ninf) ", " ".join(failure.output))
    return flagged and "poison" in failure.flaw.message


@in_operation("integers compared as unsigned", passes=on_registers("eq"))
def unsigned_comparison(failure: Failure) -> object:
    """An `i64` has no sign of its own. The predicate decides how its top bit is read."""
    return _shows(failure, "value", r"icmp u\w\w i64") and failure.args[0][0] in "lg"


@in_operation("a comparison that NaN passes", passes=on_registers("fadd"))
def unordered_comparison(failure: Failure) -> object:
    """What does Bril say of a comparison with NaN? For floats, the `u` of a predicate does not
    mean unsigned, and "not less" is not "at least"."""
    passed = re.match(r"`f[^`]* nan[^`]*` should give false", failure.flaw.message)
    return passed and failure.args[2] == ["%a", "%b"]


@in_operation(
    SPECIAL, passes=on_registers("add"), cure=lambda c: (*c[:2], ["%a", "%b"][: len(c[2])])
)
def shortcut(failure: Failure) -> object:
    """On two different registers your code is right. Look for a shortcut that does not hold for
    every value, or for text that you build from the way an operand is spelt."""
    return _is_special(*failure.args[2]) and not no_wrap_promised.sign(failure)


def _is_special(*operands: str) -> bool:
    return len({each for each in operands if each[0] == "%"}) < len(operands)


@in_division(SPECIAL, passes=[ANY_DIVISION], cure=lambda args: (args[0], "%a", "%b"))
def division_shortcut(failure: Failure) -> object:
    """On two different registers your code is right. Look for a shortcut that fails on 0, on -1 or
    on large numbers, or for text that you build from the way an operand is spelt."""
    other = failure.flaw.rule == "name" or no_wrap_promised.sign(failure)
    return _is_special(*failure.args[1:]) and not other


@in_division("a division that LLVM leaves undefined", fails=[ANY_DIVISION])
def unguarded(failure: Failure) -> object:
    """LLVM reports neither a zero divisor nor INT_MIN divided by -1. Neither may ever be executed,
    even if the quotient is then thrown away."""
    return re.search("divisor is zero|overflows", failure.flaw.message)


@in_division("a name that another division could define too", fails=[("%q.1", "%a", "%b")])
def fixed_names(failure: Failure) -> object:
    """A function may hold many divisions, and LLVM lets it define each name only once. Build
    your names on the whole of `dest`."""
    return failure.flaw.rule == "name"


division_promised = replace(
    no_wrap_promised, exercises=("lower_division",), passes=[("%q", "6", "3")]
)


@in_effect("a variable's register in place of its operand", section=VALUES, passes=_PRINT)
def register_for_operand(failure: Failure) -> object:
    """A constant or a copy has no register of its own. To use a variable, look up its operand."""
    absent = [register(var) for var, operand in failure.args[1].items() if operand != register(var)]
    return any(f"`{name}` is never defined" in failure.flaw.message for name in absent)


@in_effect("an offset counted in the wrong unit", passes=_PRINT)
def bytes_for_cells(failure: Failure) -> object:
    """Bril counts cells, and `getelementptr` counts in units of the type that it is given."""
    narrow = _shows(failure, "value", r"getelementptr (inbounds )?i(1|8|32),")
    return narrow and failure.args[0].args[1] == "k"  # a small offset, so nothing overflowed


@in_effect("a promise about a pointer that Bril does not make", passes=_PRINT)
def inbounds_promised(failure: Failure) -> object:
    """A Bril pointer may go any distance from its allocation, as long as nothing is read or written
    through it. So neither `inbounds` nor a flag on the offset holds."""
    return _shows(failure, "poison", " (inbounds|nsw|nuw) ")


@in_effect("a store written in Bril's order", fails=effects("store *k k"))
def address_first(failure: Failure) -> object:
    """LLVM's `store` takes the value first and the address second."""
    instr, operands, _ = failure.args
    return f"store ptr {operands[instr.args[0]]}," in " ".join(failure.output)


@in_effect("a callee not spelt by `symbol`", section="Reading LLVM", passes=_PRINT)
def bare_callee(failure: Failure) -> object:
    """Every function of the program has a prefix in LLVM, to keep it apart from the C
    library's and the run-time library's, whatever its name."""
    callee = symbol(failure.args[0].funcs[0])
    return failure.output and f"{callee}(" not in "".join(failure.output).replace(" (", "(")


@in_effect("a `print` that does not end one line", passes=_PRINT)
def line_per_value(failure: Failure) -> object:
    """One `print` makes one line, however many values it has, even none."""
    return failure.args[0].op == "print" and "".join(failure.output).count("end_line") != 1


@in_effect("two arguments taken for one", passes=effects("print m b; call @f m k; print nul"))
def named_twice(failure: Failure) -> object:
    """Two arguments may be one variable, or be spelt alike and yet differ in type. So neither a
    variable nor an operand is a safe key: go through `instr.args` in order."""
    instr, operands, _ = failure.args
    return len({operands[var] for var in instr.args}) < len(instr.args) < 9


@in_effect("a check that the library makes, skipped", passes=_PRINT)
def check_skipped(failure: Failure) -> object:
    """`int2char` and `alloc` can fail, on constants too. The library's functions see to that."""
    return failure.flaw.rule == "no-failure" and "@rt." not in "".join(failure.output)


@in_control("a phi does not name the last piece of a split block")
def wrong_piece(failure: Failure) -> object:
    """When a body holds labels of its own, its edges leave from the last of them. That goes for
    every entry of a phi, whatever the label is called, and on whichever line it stands."""
    found = re.search(r"`%([^`]+)` does not branch", failure.flaw.message)
    bodies = failure.args[2].items()
    pieces = [[f".{label}:", *(x for x in body if x.endswith(":"))] for label, body in bodies]
    return found and any(f"{found[1]}:" in labels[:-1] for labels in pieces)


@in_control("a phi whose entries do not match its edges", passes=inputs.NO_PHIS)
def entry_missing(failure: Failure) -> object:
    """LLVM's phi has an entry for every edge that arrives, naming the block that it leaves: two for
    a `br` with both arms here, one even for an `undef`, and none for an edge that you folded."""
    mismatch = "needs 2 entries .* has 1|needs .* has none|does not branch"
    return re.search(mismatch, failure.flaw.message) and not wrong_piece.sign(failure)


register_in_phi = replace(register_for_operand, exercises=("lower_control",), passes=inputs.NO_PHIS)
