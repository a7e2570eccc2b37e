"""Chapter 14's exercises."""

from functools import partial

from kit.checks import behaviour
from kit.checks.breaking import Breaker
from kit.checks.chapters.value_numbering import definitions, inputs, judges, mistakes
from kit.checks.chapters.value_numbering.faulty import merge_equal_phis
from kit.checks.chapters.value_numbering.inputs import PUZZLE, TWICE, X, mirrored, repetitive
from kit.checks.exercise import Criterion, Flaw, Growth, Implement, Question, with_mistakes
from kit.checks.subjects.function_traps import main
from kit.checks.subjects.functions import FUNCTIONS, REACHABLE_FUNCTIONS, SSA_FUNCTIONS
from kit.checks.subjects.large_functions import handed_on
from kit.checks.subjects.phi_pairs import PHI_PAIRS
from kit.ir import Function, Label, Var
from kit.support.expressions import Expression, value_key

MODULE = "kit.passes.value_numbering"
BLOCK, CHAIN = "one long block", "a chain of blocks, listed last first"
ONE_BLOCK = [*inputs.REPEATS, *inputs.LOOK_ALIKES]
OTHER_KEYS = Criterion("another key", 1, inputs.OTHER_KEYS, inputs.with_zero, count=3)
ONE_SUM = Criterion("one sum twice", 0, TWICE)
implement = partial(Implement, module=MODULE, params=("function",), returns=Function, gate=ONE_SUM)
with_a_key = partial(implement, subject=SSA_FUNCTIONS, extras=lambda rng, function: (value_key,))

NUMBER_LOCALLY = implement(
    "number_locally",
    subject=FUNCTIONS,
    judge=judges.judge_local,
    criteria=(
        Criterion("equal values", 2, [*ONE_BLOCK, *inputs.EVERY_OPCODE]),
        Criterion("overwritten variables", 1, inputs.OVERWRITTEN),
        Criterion("another holder", 1, inputs.ANOTHER_HOLDER, repetitive("straight")),
        Criterion("several blocks", 1, [*inputs.BRANCHES, *inputs.LOOPS], repetitive("loops")),
    ),
    traps=inputs.ODD_BLOCKS,
    growth=(Growth(BLOCK, "Numbering one block", lambda n: (inputs.long_block(n),)),),
)

AVAILABLE_EXPRESSIONS = implement(
    "available_expressions",
    subject=REACHABLE_FUNCTIONS,
    returns=dict[Label, set[Expression]],
    judge=judges.judge_available,
    expected=definitions.available,
    gate=Criterion("two blocks", 0, [main(f"{X} .next:"), main("x: bool = not p; .next:")]),
    criteria=(
        Criterion("branches", 2, inputs.BRANCHES, repetitive("branches")),
        Criterion("loops", 2, inputs.LOOPS, [repetitive("loops"), repetitive("irreducible")]),
    ),
    traps=inputs.ODD_FLOWS,
    growth=(Growth(CHAIN, "Available expressions", lambda n: (inputs.spoilt(n),)),),
)

REMOVE_REDUNDANT = with_a_key(
    "remove_redundant",
    params=("function", "tree", "key"),
    prepare=inputs.with_tree,
    valid=inputs.tells_the_truth,
    judge=judges.judge_removed,
    criteria=(
        Criterion("one block", 2, ONE_BLOCK),
        Criterion("dominance", 2, inputs.BRANCHES),
        Criterion("phis", 2, [*inputs.PHIS, *inputs.LOOPS], mirrored("irreducible")),
        OTHER_KEYS,
    ),
    traps=[*inputs.ODD_REPEATS, *PHI_PAIRS],
    growth=(
        Growth(BLOCK, mistakes.TREE, lambda n: inputs.with_tree(inputs.long_block(n))),
        Growth(CHAIN, mistakes.TREE, lambda n: inputs.with_tree(handed_on(n)), 1_024),
    ),
    forbidden=(f"{MODULE}:cse", f"{MODULE}:gvn"),
)

CONGRUENCE_CLASSES = with_a_key(
    "congruence_classes",
    params=("function", "key"),
    returns=dict[Var, int],
    judge=judges.judge_classes,
    gate=Criterion("one sum twice", 0, [main("x: int = mul a a; y: int = mul a a;"), TWICE[0]]),
    criteria=(
        Criterion("without loops", 2, [*ONE_BLOCK, *inputs.BRANCHES]),
        Criterion("loops", 2, [*inputs.COUNTERS, *inputs.PHIS], mirrored("irreducible")),
        OTHER_KEYS,
    ),
    traps=[*PHI_PAIRS, *inputs.ODD_CLASSES],
    growth=(Growth("a loop with many counters", "Assume equal", inputs.many_counters, 1_024),),
)

_GONE = {
    "t": "`add b a` has the key of `s`",
    "x": "once `t` is `s`, both of its inputs are `s`",
    "g": "`gt w y` has the key of `lt y w`",
}


def _judge_prediction(answer: set[Var]) -> Flaw | None:
    for var in sorted(answer - PUZZLE.types().keys()):
        return Flaw("unknown", f"There is no variable `{var}`.")
    for var in sorted(answer - _GONE.keys()):
        why = "it is no copy or trivial phi, and nothing that dominates it has its key"
        return Flaw("stays", f"`{var}` stays: {why}.", (var,))
    for var in sorted(_GONE.keys() - answer):
        return Flaw("goes", f"`{var}` goes: {_GONE[var]}.", (var,))
    return None


EQUAL_PHIS = Breaker(
    merge_equal_phis,
    SSA_FUNCTIONS,
    lambda function: behaviour.judge_pass(function, merge_equal_phis(function), ssa=True),
    behaviour.read_function,
)

EXERCISES = with_mistakes(
    mistakes,
    Question(
        "predict_redundant",
        2,
        set[Var],
        _judge_prediction,
        "Which variables does numbering down the dominator tree delete?",
        PUZZLE,
    ),
    NUMBER_LOCALLY,
    AVAILABLE_EXPRESSIONS,
    REMOVE_REDUNDANT,
    CONGRUENCE_CLASSES,
    EQUAL_PHIS.question("break_equal_phis", 3),
)
