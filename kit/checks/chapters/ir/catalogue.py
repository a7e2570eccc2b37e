"""Model-written answers to chapter 1: right ones unlike the reference, and wrong ones."""

from kit.checks.catalogue import Answer
from kit.checks.chapters.ir import mistakes
from kit.checks.diagnosis import COLLISION
from kit.ir import TERMINATORS, Block, Graph, Instr, Label, Names
from kit.ir.ops import wrap


def by_correction(a: int, b: int) -> int:
    quotient, remainder = divmod(a, b)
    return wrap(quotient + 1 if remainder and quotient < 0 else quotient)


def by_edges(graph: Graph) -> Graph:
    preds: Graph = {node: [] for node in graph}
    for node in graph:
        for target in graph[node]:
            preds[target].append(node)
    return preds


def with_exit_markers(graph: Graph, entry: Label) -> list[Label]:
    order, seen, stack = [], set(), [(entry, False)]
    while stack:
        node, leaving = stack.pop()
        if leaving:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            stack += [(node, True), *((new, False) for new in graph[node])]
    return order[::-1]


def with_a_queue(graph: Graph, entry: Label) -> list[Label]:
    order = [entry]
    for node in order:
        order += [successor for successor in graph[node] if successor not in order]
    return order


def from_the_start(listing: list[Label | Instr]) -> dict[Label, Block]:
    names = Names(item for item in listing if isinstance(item, str))
    blocks, ended = [Block(names.fresh("start"))], False
    for item in listing:
        if isinstance(item, str):
            if not ended:
                blocks[-1].terminator = Instr("jmp", labels=[item])
            blocks.append(Block(item))
            ended = False
            continue
        if ended:
            blocks.append(Block(names.fresh("dead")))
        if ended := item.op in TERMINATORS:
            blocks[-1].terminator = item
        else:
            blocks[-1].body.append(item)
    return {block.label: block for block in blocks}


DIVIDE = Answer("divide", by_correction)
EDGES = Answer("predecessors", by_edges)
WALK = Answer("reverse_postorder", with_exit_markers)
BLOCKS = Answer("form_blocks", from_the_start)
_CORRECTED = "quotient + 1 if remainder and quotient < 0 else quotient"
_NOT_EMPTY = "{node: preds[node] for node in graph if preds[node]}"
_SEEN_IN_ORDER = {"set()": "[]", "seen.add": "seen.append"}
_NO_FRONT = {"in blocks}": "in blocks[bool(listing) and isinstance(listing[0], str) :]}"}
_FULL = "in blocks if block.body or block.terminator in listing or block.label not in listing}"

ANSWERS = [
    DIVIDE,
    DIVIDE.but(mistakes.rounds_down, {_CORRECTED: "quotient"}),
    DIVIDE.but(mistakes.through_floats, {_CORRECTED: "int(a / b)"}),
    DIVIDE.but(mistakes.at_the_ends, {"return wrap(": "return ("}),
    DIVIDE.but(mistakes.unsigned, {"else quotient)": "else quotient) % 2**64"}),
    DIVIDE.but(mistakes.exact_corrected, {"remainder and ": ""}),
    EDGES,
    EDGES.but(mistakes.sources_omitted, {"return preds": "return " + _NOT_EMPTY}),
    EDGES.but(mistakes.one_kept, {".append(node)": " = [node]"}),
    EDGES.but(mistakes.shared_list, {"{node: [] for node in graph}": "dict.fromkeys(graph, [])"}),
    EDGES.but(None, {"graph[node]:": "[n for n in graph if n in graph[node]]:"}, slow=True),
    WALK,
    WALK.but(None, _SEEN_IN_ORDER, slow=True),
    WALK.but(mistakes.not_reversed, {"order[::-1]": "order"}),
    WALK.but(mistakes.unreachable_listed, {"[::-1]": "[::-1] + list(graph.keys() - seen)"}),
    WALK.but(mistakes.entered_twice, {"elif node not in seen": "elif (node, True) not in stack"}),
    WALK.but(mistakes.preorder, {"return order[::-1]": "return seen"} | _SEEN_IN_ORDER),
    WALK.but(mistakes.marked_early, {"graph[node])": "graph[node] if (new, False) not in stack)"}),
    Answer("reverse_postorder", with_a_queue, mistakes.breadth_first),
    BLOCKS,
    BLOCKS.but(mistakes.no_fall_through, {"if not ended:": "if len(blocks) == 1 and not ended:"}),
    BLOCKS.but(mistakes.terminator_replaced, {"if not ended:": "if True:"}),
    BLOCKS.but(mistakes.empty_dropped, {"in blocks}": _FULL}),
    BLOCKS.but(mistakes.dead_dropped, {'blocks.append(Block(names.fresh("dead")))': "continue"}),
    BLOCKS.but(mistakes.entry_targeted, _NO_FRONT),
    BLOCKS.but(COLLISION, {"(item for item in listing if isinstance(item, str))": "()"}),
    BLOCKS.but(mistakes.altered, {"else:": 'elif item.op != "nop":'}),
    BLOCKS.but(None, {"Block(item)": "Block(listing[listing.index(item)])"}, slow=True),
]
