"""Model-written answers to chapter 13: right ones unlike the reference, and wrong ones."""

from kit.checks.catalogue import Answer
from kit.checks.chapters.llvm import mistakes
from kit.ir import OPS, Function, Instr, Label, Statement, Type, Var, reverse_postorder
from kit.support.llvm import block_name, llvm_type, register, symbol

Operands = dict[Var, str]


def in_decimal(function: Function) -> Operands:
    found = {var: register(var) for var in function.params}

    def operand(each: Statement) -> str:
        match each:
            case Instr("id", args=[source]):
                return found[source]
            case Instr("undef"):
                return "undef"
            case Instr("const", value=float(value)):
                return f"{value:.17e}"
            case Instr("const", value=str(value)):
                return str(ord(value))
            case Instr("const", value=int(value)):
                return str(value).lower()
        return register(each.dest or "")

    for label in reverse_postorder(function.graph(), function.entry):
        for each in function.blocks[label].statements:
            if each.dest:
                found[each.dest] = operand(each)
    return found


def by_rule(op: str, dest: str, args: list[str]) -> list[str]:
    """Only "less" and "at most", by swapping the operands; booleans by `select`."""
    takes, gives = llvm_type((OPS[op].takes or ("",))[0]), llvm_type(OPS[op].gives)
    if "2" in op:
        return [f"{dest} = {'sext' if takes == 'i32' else 'bitcast'} {takes} {args[0]} to {gives}"]
    a, b = args[0], args[-1]
    if takes == "i1":
        yes, no = {"not": ("false", "true"), "and": (b, "false"), "or": ("true", b)}[op]
        return [f"{dest} = select i1 {a}, i1 {yes}, i1 {no}"]
    if gives != "i1":
        return [f"{dest} = {op} {takes} {a}, {b}"]
    test = op[-2:]
    if test[0] == "g":
        test, a, b = "l" + test[1], b, a
    if takes == "double":
        opposite = {"eq": "ne", "lt": "ge", "le": "gt"}[test]
        return [f"{dest}-no = fcmp u{opposite} double {a}, {b}", f"{dest} = xor i1 {dest}-no, 1"]
    return [f"{dest} = icmp {'s' * (test != 'eq')}{test} {takes} {a}, {b}"]


def in_128_bits(dest: str, a: str, b: str) -> list[str]:
    return [
        f"{dest}-safe = icmp ne i64 0, {b}",
        f"br i1 {dest}-safe, label {dest}-go, label {dest}-stop",
        f"{dest[1:]}-stop:",
        "  call void @rt.division_by_zero()  ; which never returns",
        f"  br label {dest}-go",
        f"{dest[1:]}-go:",
        f"{dest}-a = sext i64 {a} to i128",
        f"{dest}-b = sext i64 {b} to i128",
        f"{dest}-wide = sdiv i128 {dest}-a, {dest}-b",
        f"{dest} = trunc i128 {dest}-wide to i64",
    ]


def in_bytes(instr: Instr, operands: Operands, types: dict[Var, Type]) -> list[str]:
    dest, gives = register(instr.dest or ""), llvm_type(instr.type)
    values = [operands[var] for var in instr.args]
    typed = [f"{llvm_type(types[var])} {operands[var]}" for var in instr.args]
    if instr.op == "ptradd":
        return [
            f"{dest}-bytes = shl i64 {values[1]}, 3",
            f"{dest} = getelementptr i8, ptr {values[0]}, i64 {dest}-bytes",
        ]
    if instr.op == "load":
        return [f"{dest} = load {gives}, ptr {values[0]}, align 8"]
    if instr.op == "store":
        return [f"store {typed[1]}, ptr {values[0]}, align 8"]
    if instr.op == "print":
        names = {"i64": "int", "i1": "bool", "double": "float", "i32": "char", "ptr": "ptr"}
        lines = [f"call void @rt.print_{names[arg.split()[0]]}({arg})" for arg in typed]
        return lines + ["call void @rt.end_line()"]
    callee = symbol(instr.funcs[0]) if instr.funcs else "@rt." + instr.op
    call = f"call {gives} {callee}({','.join(typed)})"
    return [f"{dest} = {call}" if instr.dest else call]


def with_exit_blocks(
    function: Function, operands: Operands, bodies: dict[Label, list[str]]
) -> list[str]:
    """Leave each block through one of a known name, and never by two edges to one target."""
    lines = []
    for label, block in function.blocks.items():
        name, ending = block_name(label), block.terminator
        lines.append(name[1:] + ":")
        for phi in block.phis:
            pairs = [f"[{operands[var]}, {block_name(p)}-exit]" for p, var in phi.inputs.items()]
            lines.append(f"{register(phi.dest)} = phi {llvm_type(phi.type)} " + ", ".join(pairs))
        lines += [*bodies[label], f"br label {name}-exit", name[1:] + "-exit:"]
        labels = block.successors
        targets = ", ".join(f"label {block_name(target)}" for target in labels)
        if len(labels) == 2:
            lines.append(f"br i1 {operands[ending.args[0]]}, {targets}")
        elif targets:
            lines.append(f"br {targets}")
        elif ending.args:
            lines.append(f"ret {llvm_type(function.type)} {operands[ending.args[0]]}")
        else:
            lines.append("unreachable" if function.type else "ret void")
    return lines


DECIMAL = Answer("llvm_operands", in_decimal)
RULE = Answer("lower_operation", by_rule)
WIDE = Answer("lower_division", in_128_bits)
BYTES = Answer("lower_effect", in_bytes)
EXITS = Answer("lower_control", with_exit_blocks)

_FLOAT, _ORDER = 'f"{value:.17e}"', "reverse_postorder(function.graph(), function.entry)"
_TRUNCATED = """if instr.op == "int2char":
        return [f"{dest} = trunc {typed[0]} to i32"]
    callee ="""
_NO_EXITS = {', f"br label {name}-exit", name[1:] + "-exit:"': "", "(p)}-exit": "(p)}"}
ANSWERS = [
    DECIMAL,
    DECIMAL.but(None, {"found[source]": "dict(found.items())[source]"}, slow=True),
    DECIMAL.but(mistakes.layout_order, {_ORDER: "function.blocks"}),
    DECIMAL.but(mistakes.one_hop, {"found[source]": "register(source)"}),
    DECIMAL.but(mistakes.phi_folded, {"if each.dest:": 'if each.dest and each.op != "phi":'}),
    DECIMAL.but(mistakes.decimal_floats, {_FLOAT: "repr(value)"}),
    DECIMAL.but(mistakes.wrong_char, {"ord(value)": "value.encode()[0]"}),
    DECIMAL.but(mistakes.bare_register, {"register(var)": '"%" + var'}),
    RULE,
    RULE.but(mistakes.no_wrap_promised, {"= {op} ": "= {op}{' nsw' * (op == 'mul')} "}),
    RULE.but(mistakes.unsigned_comparison, {"{'s' *": "{'u' *"}),
    RULE.but(mistakes.unordered_comparison, {"fcmp u": "fcmp o"}),
    RULE.but(mistakes.shortcut, {"fcmp u{opposite}": "fcmp {'uo'[a == b]}{opposite}"}),
    WIDE,
    WIDE.but(mistakes.unguarded, {"icmp ne i64 0, {b}": "icmp ne i64 0, 1"}),
    WIDE.but(mistakes.fixed_names, {'"{dest}-safe =': '"%safe =', "i1 {dest}-safe": "i1 %safe"}),
    WIDE.but(mistakes.division_shortcut, {"i64 0, {b}": "i64 0, {1 if a == '0' else b}"}),
    WIDE.but(mistakes.division_promised, {"sdiv": "sdiv exact"}),
    BYTES,
    BYTES.but(mistakes.bytes_for_cells, {", 3": ", 0"}),
    BYTES.but(mistakes.inbounds_promised, {"getelementptr": "getelementptr inbounds"}),
    BYTES.but(mistakes.line_per_value, {'end_line()"]': 'end_line()"] * len(lines)'}),
    BYTES.but(mistakes.address_first, {"{typed[1]}, ptr {values[0]}": "{typed[0]}, {typed[1]}"}),
    BYTES.but(mistakes.bare_callee, {"symbol(instr.funcs[0])": '"@" + instr.funcs[0]'}),
    BYTES.but(mistakes.register_for_operand, {"{operands[var]}": "{register(var)}"}),
    BYTES.but(mistakes.named_twice, {"for arg in typed]": "for arg in dict.fromkeys(typed)]"}),
    BYTES.but(mistakes.check_skipped, {"callee =": _TRUNCATED}),
    EXITS,
    EXITS.but(None, {"ending = ": "ending = [*map(block_name, bodies)] and "}, slow=True),
    EXITS.but(mistakes.wrong_piece, _NO_EXITS),
    EXITS.but(mistakes.register_in_phi, {"{operands[var]}": "{register(var)}"}),
    EXITS.but(mistakes.entry_missing, {"= block.successors": "= ending.labels"}),
]
