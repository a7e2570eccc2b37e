"""Model-written answers to chapter 9: right ones unlike the reference, and wrong ones."""

from kit.checks.catalogue import Answer
from kit.checks.chapters.promotion import mistakes
from kit.ir import Function, Instr, Var, variable_names
from kit.passes.ssa import to_ssa
from kit.support.cells import origins


def by_striking_out(function: Function) -> set[Var]:
    origin, code = origins(function), list(function.statements())
    constant = {each.dest: each.value for each in code if isinstance(each, Instr)}
    harmless = {"load": 1, "free": 1, "id": 1, "store": 1}  # how many operands
    taken = {origin[var] for each in code for var in each.args[harmless.get(each.op, 0) :]}
    sizes = {each.dest: each.args[0] for each in code if each.dest and each.op == "alloc"}
    return {cell for cell in sizes if constant.get(origin[sizes[cell]]) == 1 and cell not in taken}


def with_new_names(function: Function, cells: set[Var]) -> Function:
    """Each cell gets a new variable, what is not wanted becomes a `nop`, and the result is SSA."""
    names, origin, types = variable_names(function), origins(function), function.types()
    held = {cell: (names.fresh("held"), str(types[cell])[4:-1]) for cell in sorted(cells)}
    for block in function.blocks.values():
        for index, each in enumerate(block.body):
            for cell in cells & {origin[var] for var in [each.dest, *each.args] if var}:
                var, type = held[cell]
                block.body[index] = {
                    "alloc": Instr("undef", var, type),
                    "store": Instr("id", var, type, each.args[1:]),
                    "load": Instr("id", each.dest, each.type, [var]),
                }.get(each.op, Instr("nop"))
    return to_ssa(function)


def with_two_tables(function: Function) -> Function:
    """One table is for allocations, and one for all other addresses."""
    origin = origins(function)
    allocs = {each.dest for each in function.statements() if each.op == "alloc"}
    own: dict[Var, Var] = {}
    for block in function.blocks.values():
        own, other = {}, dict[Var, Var]()
        for each in block.body:
            address = origin[each.args[0]] if each.args else ""
            if each.op == "call" or each.op == "store" and address not in allocs:
                own = {}
            if each.op in ("call", "store"):
                other = {}
            table = own if address in allocs else other
            if each.op == "load" and address in table:
                each.op, each.args = "id", [table[address]]
            elif each.op in ("load", "store"):
                table[address] = each.dest or each.args[1]
    return function


STRIKING = Answer("promotable_cells", by_striking_out)
RENAMING = Answer("cells_to_variables", with_new_names)
PLAIN = RENAMING.but(None, {"to_ssa(function)": "function"})
TABLES = Answer("forward_stores", with_two_tables)
_AGAIN = {"origin[var]": "origins(old)[var]", "    held =": "    old = function.copy()\n    held ="}
_IN_ENTRY = '"store" if block.label == function.entry else "": Instr'
ANSWERS = [
    STRIKING,
    STRIKING.but(None, {"not in taken": "not in [*taken, *map(str, code)]"}, slow=True),
    STRIKING.but(mistakes.address_taken, {'"store": 1': '"store": 2'}),
    STRIKING.but(mistakes.cell_missed, {'"id": 1, ': ""}),
    STRIKING.but(mistakes.size_ignored, {"== 1": "is not None"}),
    RENAMING,
    RENAMING.but(None, _AGAIN, slow=True),
    PLAIN.but(mistakes.address_used, {"origin[var]": "var"}),
    PLAIN.but(mistakes.store_lost, {'"store": Instr': _IN_ENTRY}),
    PLAIN.but(mistakes.wrong_type, {"str(types[cell])[4:-1]": '"int"'}),
    PLAIN.but(mistakes.last_value_kept, {'Instr("undef", var, type)': 'Instr("nop")'}),
    TABLES,
    TABLES.but(None, {"own, other = {},": "own, other = origins(function) and {},"}, slow=True),
    TABLES.but(mistakes.past_an_alias, {"address not in allocs": "False"}),
    TABLES.but(mistakes.past_a_call, {'each.op == "call" or ': ""}),
    TABLES.but(mistakes.stale_value, {"own, other = {},": "own, other = own,"}),
    TABLES.but(mistakes.load_kept, {'in ("load", "store")': '== "store"'}),
]
