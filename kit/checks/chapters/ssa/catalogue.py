"""Model-written answers to chapter 4: right ones unlike the reference, and wrong ones."""

from kit.checks.catalogue import Answer
from kit.checks.chapters.ssa import mistakes
from kit.ir import Function, Graph, Instr, Label, Phi, Var, variable_names

Sites = dict[Var, set[Label]]
Placement = dict[Label, set[Var]]


def block_by_block(function: Function) -> Sites:
    sites = {param: {function.entry} for param in function.params}
    for label, block in function.blocks.items():
        for var in [each.dest for each in block.statements if each.dest]:
            sites.setdefault(var, set()).add(label)
    return sites


def by_worklist(graph: Graph, frontiers: Sites, sites: Sites, wanted: Placement) -> Placement:
    phis: Placement = {label: set() for label in graph}
    worklist = [(var, site) for var in sites for site in sites[var]]
    for var, block in worklist:
        for member in frontiers[block]:
            if var not in phis[member]:
                phis[member].add(var)
                worklist.append((var, member))
    return {label: phis[label] & wanted[label] for label in graph}


def edge_by_edge(function: Function, placement: Placement) -> Function:
    types = function.types()
    for label, block in function.blocks.items():
        block.phis = [Phi(var, types[var]) for var in sorted(placement[label], reverse=True)]
    for label, block in function.blocks.items():
        for successor in block.successors:
            for phi in function.blocks[successor].phis:
                phi.inputs[label] = phi.dest
    return function


def with_stacks(function: Function, tree: Graph) -> Function:
    names, types = variable_names(function), function.types()
    stacks = {var: [var] if var in function.params else [] for var in types}
    undefs = []

    def top(var: Var) -> Var:
        if not stacks[var]:
            stacks[var].append(names.fresh(var))
            undefs.append(Instr("undef", stacks[var][0], types[var]))
        return stacks[var][-1]

    def visit(label: Label) -> None:
        block, pushed = function.blocks[label], []
        for each in block.statements:
            if isinstance(each, Instr):
                each.args = [top(var) for var in each.args]
            if old := each.dest:
                each.dest = names.fresh(old)
                stacks[old].append(each.dest)
                pushed.append(old)
        for successor in block.successors:
            for phi in function.blocks[successor].phis:
                phi.inputs[label] = top(phi.inputs[label])
        for child in tree[label]:
            visit(child)
        for var in pushed:
            stacks[var].pop()

    visit(function.entry)
    function.blocks[function.entry].body[:0] = undefs
    return function


SITES = Answer("definition_sites", block_by_block)
PLACE = Answer("place_phis", by_worklist)
INSERT = Answer("insert_phis", edge_by_edge)
RENAME = Answer("rename_variables", with_stacks)

_PARAMS = "{param: {function.entry} for param in function.params}"
_READ = """\
            if isinstance(each, Instr):
                each.args = [top(var) for var in each.args]
"""
_PUSH = "pushed.append(old)\n"
_INPUT = "phi.inputs[label] = top(phi.inputs[label])"
_NEXT = "key = next(k for k in phi.inputs if phi.inputs[k] in types); "
ANSWERS = [
    SITES,
    SITES.but(mistakes.site_omitted, {_PARAMS: "{}"}),
    SITES.but(mistakes.shared_set, {_PARAMS: "dict.fromkeys(function.params, {function.entry})"}),
    SITES.but(None, {"if each.dest]": "if each.dest in function.types()]"}, slow=True),
    PLACE,
    PLACE.but(mistakes.pruned_too_soon, {"not in phis[": "in wanted[member] - phis["}),
    PLACE.but(mistakes.not_iterated, {"worklist.append((var, member))": "pass"}),
    PLACE.but(mistakes.not_pruned, {" & wanted[label]": ""}),
    PLACE.but(mistakes.single_site_skipped, {"sites[var]]": "sites[var] if len(sites[var]) > 1]"}),
    PLACE.but(None, {"var not in phis[member]": "var not in {**phis}[member]"}, slow=True),
    INSERT,
    INSERT.but(mistakes.input_missing, {"block.successors": "set(block.successors) - {label}"}),
    INSERT.but(mistakes.untyped_phi, {"types[var]": '"int"'}),
    INSERT.but(mistakes.placement_overruled, {"reverse=True)": "reverse=True)[:1]"}),
    INSERT.but(None, {"types[var]": "function.types()[var]"}, slow=True),
    RENAME,
    RENAME.but(mistakes.never_popped, {"stacks[var].pop()": "pass"}),
    RENAME.but(mistakes.name_reused, {"names.fresh(old)": 'f"{old}.{len(stacks[old])}"'}),
    RENAME.but(mistakes.by_position, {_INPUT: _NEXT + _INPUT.replace("label", "key")}),
    RENAME.but(mistakes.dest_first, {_READ: "", _PUSH: _PUSH + _READ}),
    RENAME.but(mistakes.parameters_undefined, {"[var] if var in function.params else ": ""}),
    RENAME.but(mistakes.not_renamed, {"block.successors": "{*block.successors} & {*tree[label]}"}),
    RENAME.but(mistakes.no_undef, {"if not stacks[var]:": "if False:"}),
    RENAME.but(mistakes.wrong_undef, {"body[:0] = undefs": "body += undefs"}),
    RENAME.but(None, {"in block.successors": "in function.graph()[label]"}, slow=True),
]
