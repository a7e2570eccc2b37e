"""Model-written answers to chapter 10: right ones unlike the reference, and wrong ones."""

from kit.checks.catalogue import Answer
from kit.checks.chapters.postdominance import mistakes
from kit.checks.chapters.postdominance.faulty import free_at_post_dominator
from kit.ir import (
    OPS,
    Function,
    Graph,
    Instr,
    Label,
    Statement,
    Var,
    find_path,
    label_names,
    predecessors,
    remove_unreachable,
    reverse_postorder,
    split_edge,
)
from kit.passes.dominance import immediate_dominators

Ipdom = dict[Label, Label]
Controllers = dict[Label, set[Label]]


def by_reversing(graph: Graph, exit: Label) -> Ipdom:
    ends = [node for node in graph if not graph[node]]
    backwards = predecessors(graph) | {exit: ends}
    returning = set(reverse_postorder(backwards, exit))
    stuck = [node for node in graph if node not in returning]
    return immediate_dominators(backwards | {exit: ends + stuck}, exit)


def by_chains(ipdom: Ipdom, nodes: set[Label]) -> Label:
    chains = [[node] for node in sorted(nodes)]
    for chain in chains:
        while chain[-1] in ipdom:
            chain.append(ipdom[chain[-1]])
    others = [set(chain) for chain in chains[1:]]
    return next(node for node in chains[0] if all(node in other for other in others))


def by_climbing(graph: Graph, ipdom: Ipdom) -> Controllers:
    found: Controllers = {node: set() for node in graph}
    for a in graph:
        for b in graph[a]:
            while b != ipdom[a]:
                found[b].add(a)
                b = ipdom[b]
    return found


def by_sweeps(function: Function, ipdom: Ipdom, controllers: Controllers) -> Function:
    graph = function.graph()
    rank = {label: place for place, label in enumerate(reverse_postorder(graph, function.entry))}
    needed, deciding, read = set[Label](), set[Label](), set[Var]()

    def need(block: Label) -> None:
        needed.add(block)
        deciding.update(controllers[block])

    def useful(each: Statement, label: Label) -> bool:
        if each.op in ("br", "jmp"):
            return label in deciding
        return (
            each.dest in read or each.op != "phi" and (OPS[each.op].effect or OPS[each.op].may_fail)
        )

    for b in [b for a in graph for b in graph[a] if rank[b] <= rank[a]]:
        need(b)
    size = -1
    while size < (size := len(needed) + len(read)):
        for label in reversed(rank):
            for each in reversed(function.blocks[label].statements):
                if useful(each, label):
                    read.update(each.args)
                    need(label)
                    for pred in getattr(each, "inputs", []):
                        need(pred)
    for label, block in function.blocks.items():
        block.phis = [phi for phi in block.phis if useful(phi, label)]
        block.body = [instr for instr in block.body if useful(instr, label)]
        if block.terminator.op == "br" and not useful(block.terminator, label):
            # Either way leads, past nothing useful, to the same place.
            block.terminator = Instr("jmp", labels=block.successors[:1])
    remove_unreachable(function)
    return function


def one_owner_at_a_time(function: Function) -> Function:
    labels, types = label_names(function), function.types()
    homes = {s.dest: k for k, b in function.blocks.items() for s in b.body if s.op == "alloc"}
    for owner, home in homes.items():
        assert owner
        graph, blocks, family = function.graph(), dict(function.blocks), {owner}
        size = 0
        while size < (size := len(family)):
            for each in (s for k in reverse_postorder(graph, home) for s in blocks[k].statements):
                if each.op in ("id", "ptradd", "phi") and each.dest and family & set(each.args):
                    family.add(each.dest)
        readers = [(k, s) for k in blocks for s in blocks[k].statements if family & set(s.args)]
        if any(
            s.op == "ret"
            or (s.op == "store" and s.args[1] in family)
            or (s.op == "call" and "ptr" in str(s.type))
            or (s.op == "call" and any("<ptr" in str(types[var]) for var in s.args))
            or (s.op == "phi" and (k == home or find_path(graph, function.entry, k, home)))
            for k, s in readers
        ):
            continue
        # The memory is wanted on entering a block that reaches a reader without passing the alloc.
        backwards = predecessors(graph) | {home: [], "": [k for k, s in readers if s.op != "phi"]}
        wanted = set(reverse_postorder(backwards, "")) - {home}
        for label in [a for a in graph if a in wanted or a == home]:
            free, body = Instr("free", args=[owner]), blocks[label].body
            if wanted.isdisjoint(graph[label]):
                last = [i for i, s in enumerate(body) if family & {s.dest, *s.args}]
                body.insert(max(last, default=-1) + 1, free)
                continue
            for target in graph[label]:
                if target not in wanted:
                    split_edge(function, label, target, labels.fresh("edge")).body.append(free)
    return function


REVERSING = Answer("immediate_post_dominators", by_reversing)
CHAINS = Answer("nearest_common_post_dominator", by_chains)
CLIMBING = Answer("control_dependences", by_climbing)
SWEEPS = Answer("remove_useless_code", by_sweeps)
OWNERS = Answer("insert_frees", one_owner_at_a_time)
ANSWERS = [
    REVERSING,
    REVERSING.but(None, {"in returning]": "in [*returning]]"}, slow=True),
    REVERSING.but(mistakes.endless_mishandled, {"ends + stuck": "ends"}),
    REVERSING.but(mistakes.endless_mishandled, {"not graph[node]]": "not graph[node]][-1:]"}),
    CHAINS,
    CHAINS.but(None, {"set(chain)": "chain"}, slow=True),
    CHAINS.but(mistakes.strict_only, {"[[node]": "[[ipdom[node]]"}),
    CHAINS.but(mistakes.node_ignored, {"chains[1:]": "chains[1:2]"}),
    CLIMBING,
    CLIMBING.but(None, {"in graph[a]": "in [b for b in graph if b in graph[a]]"}, slow=True),
    CLIMBING.but(mistakes.short_climb, {"b = ipdom[b]": "break"}),
    CLIMBING.but(mistakes.self_omitted, {".add(a)": ".update({a} - {b})"}),
    CLIMBING.but(mistakes.inverted, {"[b].add(a)": "[a].add(b)"}),
    SWEEPS,
    SWEEPS.but(
        None,
        {"label in deciding": "any(label in controllers[k] for k in [*graph] if k in needed)"},
        slow=True,
    ),
    SWEEPS.but(mistakes.failure_dropped, {" or OPS[each.op].may_fail": ""}),
    SWEEPS.but(mistakes.branch_lost, {"need(pred)": "pass"}),
    SWEEPS.but(mistakes.loop_deleted, {"need(b)": "pass"}),
    SWEEPS.but(mistakes.branches_kept, {"label in deciding": 'each.op == "br"'}),
    OWNERS,
    OWNERS.but(None, {"a in wanted or": "function.copy() and a in wanted or"}, slow=True),
    OWNERS.but(mistakes.edges_forgotten, {"if target not in wanted": "if False"}),
    Answer("insert_frees", free_at_post_dominator, mistakes.freed_at_join),
    OWNERS.but(mistakes.alias_ignored, {"family.add(each.dest)": "pass"}),
    OWNERS.but(mistakes.escape_freed, {"s.args[1] in family": "False"}),
    OWNERS.but(mistakes.never_freed, {' and "ptr" in str(s.type)': ""}),
    OWNERS.but(mistakes.freed_late, {"max(last, default=-1) + 1": "len(body)"}),
]
