"""Chapter 6's exercises."""

from functools import partial

from kit.checks.behaviour import function, read_function
from kit.checks.breaking import Breaker
from kit.checks.chapters.cleanup import inputs, judges, mistakes
from kit.checks.chapters.cleanup.faulty import drop_undefined_inputs
from kit.checks.chapters.cleanup.given import PUZZLE
from kit.checks.chapters.cleanup.inputs import maze, with_identities, with_spare_blocks
from kit.checks.exercise import Criterion, Growth, Implement, Question, with_mistakes
from kit.checks.subjects.functions import SSA_FUNCTIONS
from kit.checks.subjects.large_functions import both_ways, conveyor, handed_on, idle, straight
from kit.checks.subjects.phi_pairs import PHI_PAIRS
from kit.checks.subjects.subject import Family
from kit.ir import Function, Var
from kit.support.algebra import simpler

BLOCK, DIAMONDS = "one long block", "a chain of diamonds"
PLAIN_MAZE, MAZES = partial(maze, phis=False), (partial(maze, phis=True), with_spare_blocks)
IN_A_BLOCK, IN_LOOPS = (partial(with_identities, shape=each) for each in ("straight", "loops"))

a_pass = partial(
    Implement,
    module="kit.passes.cleanup",
    subject=SSA_FUNCTIONS,
    params=("function",),
    returns=Function,
)

REMOVE_DEAD_CODE = a_pass(
    "remove_dead_code",
    subject=inputs.MayLackASet(),
    judge=judges.judge_dead_code,
    gate=Criterion("one dead instruction", 0, inputs.ONE_DEAD),
    criteria=(
        Criterion("dead chains", 2, inputs.DEAD_CHAINS, "branches floats"),
        Criterion("effects", 1, inputs.EFFECTS, "branches calls division"),
        Criterion("dead cycles", 1, inputs.DEAD_CYCLES, "irreducible undefined"),
    ),
    traps=[*inputs.QUIET_ROOTS, *PHI_PAIRS],
    families=[Family(idle, 220), Family(partial(conveyor, ssa=True), 220)],
    growth=(Growth(BLOCK, "Mark and sweep", lambda n: (straight(n),), 1_024),),
)

PROPAGATE_COPIES = a_pass(
    "propagate_copies",
    judge=judges.judge_copies,
    gate=Criterion("one copy", 0, inputs.ONE_COPY),
    criteria=(
        Criterion("copies", 2, inputs.COPIES, "straight calls floats"),
        Criterion("trivial phis", 2, inputs.TRIVIAL_PHIS),
        Criterion("phis that become trivial", 1, inputs.CASCADES, "irreducible undefined"),
    ),
    traps=[*inputs.ODD_COPIES, *PHI_PAIRS],
    families=inputs.LONG_CASCADES,
    growth=(Growth(BLOCK, "Copies", lambda n: (straight(n),), 2_048),),
)

APPLY_RULES = a_pass(
    "apply_rules",
    params=("function", "rule"),
    extras=lambda rng, function: (simpler,),
    valid=inputs.suits,
    judge=judges.judge_rewritten,
    gate=Criterion("one rewrite", 0, inputs.ONE_REWRITE),
    criteria=(
        Criterion("one block", 2, inputs.REWRITE_CHAINS, IN_A_BLOCK),
        Criterion("any function and rule", 1, inputs.ANY_REWRITES, IN_LOOPS),
    ),
    traps=inputs.ODD_REWRITES,
    families=inputs.LONG_REWRITES,
    growth=(Growth(BLOCK, "Knowing when to stop", lambda n: (straight(n), simpler), 768),),
)

MERGE_BLOCKS = a_pass(
    "merge_blocks",
    judge=judges.judge_merged,
    gate=Criterion("one jump", 0, inputs.ONE_JUMP),
    criteria=(
        Criterion("without phis", 2, inputs.JUMP_CHAINS, PLAIN_MAZE),
        Criterion("with phis", 2, inputs.JUMPS_AND_PHIS, MAZES),
    ),
    traps=inputs.ODD_JUMPS,
    families=both_ways(handed_on, 220),
    growth=(Growth(DIAMONDS, "Merging blocks", inputs.padded_diamonds, 256),),
)

BYPASS_BLOCKS = a_pass(
    "bypass_blocks",
    judge=judges.judge_bypassed,
    gate=Criterion("one empty block", 0, inputs.ONE_EMPTY),
    criteria=(
        Criterion("without phis", 1, inputs.EMPTY_BLOCKS, PLAIN_MAZE),
        Criterion("moving phi inputs", 1, inputs.EMPTY_BEFORE_PHIS),
        Criterion("blocks that a phi needs", 2, inputs.NEEDED_BY_PHIS, MAZES),
    ),
    traps=inputs.ODD_EMPTY_BLOCKS,
    families=both_ways(idle, 220),
    # It has no family for cost, since the method that the hints give is quadratic.
)

UNDEFINED_INPUTS = Breaker(
    drop_undefined_inputs,
    SSA_FUNCTIONS,
    lambda code: judges.judge_ssa_pass(drop_undefined_inputs(code), code),
    read_function,
)

EXERCISES = with_mistakes(
    mistakes,
    Question(
        "predict_survivors",
        2,
        set[Var],
        partial(judges.judge_survivors, function=function(PUZZLE)),
        "Give the variables that are still assigned after mark and sweep.",
        function(PUZZLE),
    ),
    REMOVE_DEAD_CODE,
    PROPAGATE_COPIES,
    APPLY_RULES,
    MERGE_BLOCKS,
    BYPASS_BLOCKS,
    UNDEFINED_INPUTS.question("break_undefined_inputs", 3),
)
