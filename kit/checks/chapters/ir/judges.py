"""Verdicts on chapter 1's answers, each with a witness from the input."""

from kit.checks.chapters.ir.definitions import Piece, pieces, quotient, sources
from kit.checks.chapters.ir.inputs import ARITHMETIC, GRAPH
from kit.checks.exercise import Flaw, listed
from kit.checks.subjects.listings import Listing, is_terminator
from kit.ir import Block, Graph, Instr, Label, find_path
from kit.ir.ops import INT_MAX, INT_MIN

Blocks = dict[Label, Block]


def judge_quotient(found: int, a: int, b: int) -> Flaw | None:
    right = quotient(a, b)
    if found == right:
        return None
    if not INT_MIN <= found <= INT_MAX:
        why = "an `int` lies between −2⁶³ and 2⁶³ − 1"
        return Flaw("range", f"{a} divided by {b} cannot be {found}: {why}.")
    how = ", rounded toward zero," if a % b else ""
    return Flaw("quotient", f"{a} divided by {b}{how} is {right}, not {found}.")


def judge_predecessors(found: Graph, graph: Graph) -> Flaw | None:
    for node, right in sources(graph).items():
        if node not in found:
            return Flaw("no key", f"`{node}` is a node, but is not a key of the result.", (node,))
        for pred in sorted(set(right) - set(found[node])):
            message = f"There is an edge {pred} → {node}, but `{node}` does not list `{pred}`."
            return Flaw("missing", message, ((pred, node),))
        for pred in sorted(set(found[node]) - set(right)):
            message = f"`{node}` lists `{pred}`, but there is no edge {pred} → {node}."
            return Flaw("extra", message, (node,))
        if len(found[node]) > len(right):
            return Flaw("twice", f"`{node}` lists a predecessor more than once.", (node,))
    for node in sorted(found.keys() - graph.keys()):
        return Flaw("extra key", f"`{node}` is a key of the result, but is not a node.")
    return None


def judge_order(order: list[Label], graph: Graph, entry: Label) -> Flaw | None:
    """Whether any depth-first walk, with any choice of successors, has this reverse postorder."""
    nodes = {node for node in graph if find_path(graph, entry, node)}
    for node in sorted(nodes - set(order)):
        path = " → ".join(find_path(graph, entry, node))
        return Flaw("missing", f"`{node}` is missing, though the path {path} reaches it.", (node,))
    for node in order:
        if node not in nodes:
            return Flaw("extra", f"`{node}` is listed, but the entry does not reach it.", (node,))
        if order.count(node) > 1:
            return Flaw("twice", f"`{node}` is listed more than once.", (node,))
    if order[0] != entry:
        message = f"A walk leaves the entry `{entry}` last, so it comes first, not `{order[0]}`."
        return Flaw("first", message, (entry,))
    retreating = [(a, b) for i, a in enumerate(order) for b in graph[a] if b in order[:i]]
    for source, target in retreating:
        if not find_path(graph, target, source):
            message = f"`{source}` must come before `{target}`: the edge {source} → {target}"
            return Flaw("order", f"{message} is on no cycle.", ((source, target),))
    return _judge_walk(order, graph)


def _judge_walk(order: list[Label], graph: Graph) -> Flaw | None:
    """Rebuild the walk's tree. Hanging each node as low as possible keeps every option open."""
    path = order[:1]
    for i, node in enumerate(order[1:], 1):
        while path and node not in graph[path[-1]]:
            path.pop()
        if not path:
            message = (
                f"No depth-first walk puts `{node}` after {listed(order[:i])}: the nodes found "
                f"through a node come straight after it, and that leaves none to find `{node}`."
            )
            return Flaw("order", message, (node,))
        path.append(node)
        for target in graph[node]:
            if target in order[:i] and target not in path:
                message = (
                    f"The edge {node} → {target} points backwards in your order, so the walk must "
                    f"have found `{node}` by way of `{target}`, but no walk with this order does."
                )
                return Flaw("order", message, ((node, target),))
    return None


def judge_blocks(found: Blocks, listing: Listing) -> Flaw | None:
    wanted, blocks = pieces(listing), list(found.values())
    if flaw := _judge_form(found, listing):
        return flaw
    if _has_added_entry(blocks, wanted, listing):
        del blocks[0]
    for i, piece in enumerate(wanted):
        block = blocks[i] if i < len(blocks) else None
        if flaw := _judge_block(block, piece, listing, "entry" if i == 0 else "dead"):
            return flaw
    for block in blocks[len(wanted) :]:
        return Flaw("extra", f"Nothing in the listing calls for the block `.{block.label}`.")
    entry = next(iter(found))
    for block in blocks:
        if entry in block.successors:
            message = f"Nothing may jump to the first block, but `{block.terminator}` does."
            return Flaw("entry", message, (entry, (block.label, entry)))
    return None


def _judge_form(found: Blocks, listing: Listing) -> Flaw | None:
    if not found:
        return Flaw("none", "There are no blocks, but even an empty function has an entry.")
    for key, block in found.items():
        if key != block.label:
            return Flaw("key", f"The block `.{block.label}` is stored under the key `{key}`.")
        for instr in filter(is_terminator, block.body):
            message = f"`{instr}` is in the body of `.{key}`, but it is a terminator."
            return Flaw("buried", message, (key,))
        if not is_terminator(block.terminator):
            message = f"`.{key}` ends in `{block.terminator}`, which is not `jmp`, `br` or `ret`."
            return Flaw("unterminated", message, (key,))
        if block.terminator.op == "jmp" and len(block.terminator.labels) != 1:
            message = f"The `jmp` of `.{key}` must have its one target in `labels`"
            return Flaw("no target", f"{message}, which is {block.terminator.labels}.", (key,))
    for item in listing:
        if isinstance(item, str) and item not in found:
            return Flaw("no block", f"The label `.{item}` has no block.")
    return None


def _has_added_entry(blocks: list[Block], wanted: list[Piece], listing: Listing) -> bool:
    if len(blocks) < 2 or blocks[0].label in listing:
        return False
    only_jumps = blocks[0].statements == (Instr("jmp", labels=[blocks[1].label]),)
    return only_jumps and (wanted[0].label is not None or len(blocks) > len(wanted))


def _judge_block(block: Block | None, piece: Piece, listing: Listing, role: str) -> Flaw | None:
    if piece.label is None and (block is None or block.label in listing):
        first = [*piece.body, piece.terminator][0]
        where = "opens the listing" if role == "entry" else "follows a terminator"
        message = f"`{first}` {where}, so it must start a block with a label of its own"
        return Flaw("unlabelled", f"{message}, one that the listing does not use.")
    if block and piece.label and role == "entry" and block.label not in listing:
        message = f"`.{block.label}` is put in front of `.{piece.label}`, so it must do nothing but"
        return Flaw("front", f"{message} `jmp .{piece.label}`.", (block.label,))
    if block is None or piece.label not in (None, block.label):
        instead = f", not `.{block.label}`" if block else ""
        return Flaw("place", f"Going by the listing, the next block is `.{piece.label}`{instead}.")
    name, marked = f"`.{block.label}`", (block.label,)
    held = [*block.phis, *block.body]
    if held != piece.body or [*map(str, held)] != [*map(str, piece.body)]:  # as `0 == False`
        message = f"The body of {name} should be {listed(piece.body)}, not {listed(held)}."
        return Flaw("body", message, marked)
    if block.terminator != piece.terminator:
        ending = f"should end in `{piece.terminator}`, not `{block.terminator}`."
        if piece.falls_through:
            return Flaw("fall", f"{name} has no terminator of its own, and {ending}", marked)
        return Flaw("terminator", f"{name} {ending}", marked)
    return None


def judge_arithmetic(answer: dict[str, int]) -> Flaw | None:
    for var, (value, reason) in ARITHMETIC.items():
        if var not in answer:
            return Flaw("no key", f"The value of `{var}` is missing.")
        if answer[var] != value:
            return Flaw(var, f"`{var}` is not {answer[var]}: {reason}.")
    return None


def judge_graph(answer: dict[Label, set[Label]]) -> Flaw | None:
    for label in sorted(answer.keys() - GRAPH.keys()):
        return Flaw("extra key", f"There is no block `{label}`. Write labels without the dot.")
    for label, (successors, hint) in GRAPH.items():
        if label not in answer:
            return Flaw("no key", f"`{label}` is a block, so it must be a key.")
        for target in sorted(answer[label] - set(successors)):
            return Flaw("edges", f"There is no edge {label} → {target}. {hint}")
        if answer[label] != set(successors):
            return Flaw("edges", f"A successor of `{label}` is missing. {hint}")
    return None
