"""Chapter 16's known mistakes. Each function is a sign of one, and its docstring the advice."""

from functools import partial

from kit.checks.chapters.calls import definitions, inputs
from kit.checks.chapters.calls.inputs import DEAD_CODE, EACH_OPCODE, RETURNED, SWAP
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.programs import calls
from kit.support.calls import IMPURE

in_components = partial(mistake, "call_components", section="Finding the components", passes=["aa"])
in_effects = partial(mistake, "function_effects", section="What a call may do")
in_tail = partial(mistake, "loop_tail_calls", section="Tail calls", passes=[SWAP])
in_inlining = partial(mistake, "inline_only_calls", section="What to inline", passes=["f() @g"])
in_constants = partial(mistake, "constants_across_calls", section="Constants across calls")

_BEHAVIOUR = ("output", "value", "fails", "no-failure", "endless")
_OPCODES = ("print", "load", "store", "alloc", "free", "div", "int2char")


@in_components("a function left out, or listed twice", passes=["a"])
def left_out(failure: Failure) -> object:
    """Every key of the graph is in exactly one component, however many functions call it. No one
    function need reach all the others."""
    return failure.flaw.rule in ("missing", "twice")


@in_components("a caller before its callee")
def callers_first(failure: Failure) -> object:
    """The components are right, but their order is not. In which order does your method find
    them, and which order was asked for?"""
    return failure.flaw.rule == "order"


@in_components("two components taken for one")
def merged(failure: Failure) -> object:
    """Two functions share a component only if each reaches the other. Follow your code on this
    graph, to see what brings them together. If it searches twice, is the first order right?"""
    return failure.flaw.rule == "merged"


@in_components("a cycle cut in pieces")
def split(failure: Failure) -> object:
    """All the functions on a cycle are in one component, however long the cycle is, and so are
    those on any other cycle that touches it."""
    return failure.flaw.rule == "split"


@in_effects("an opcode overlooked", fails=[EACH_OPCODE])
def opcode_overlooked(failure: Failure) -> object:
    """A `print` or any use of memory, even a `load`, makes a function impure. One with a `div` or
    an `int2char` is not total. The arguments make no difference."""
    return failure.flaw.rule in _OPCODES


@in_effects("an instruction overlooked among others", passes=[EACH_OPCODE])
def overshadowed(failure: Failure) -> object:
    """You know this opcode when it stands alone, but not here. Every instruction of every block
    counts, and the worst one decides, wherever it is."""
    return failure.flaw.rule in _OPCODES and not calls(failure.specimen)


@in_effects("a loop overlooked", passes=["f(x) div"])
def loop_overlooked(failure: Failure) -> object:
    """Any cycle of blocks might run for ever. It may be a single block, have no way out, or have
    two ways in."""
    return failure.flaw.rule == "loop"


@in_effects("recursion overlooked", passes=["f(x) *inc"])
def recursion_overlooked(failure: Failure) -> object:
    """Recursion might never end. A component is recursive if it has several functions, and also
    if its one function calls itself."""
    return failure.flaw.rule == "recursion"


@in_effects("a callee's verdict not passed up", passes=[EACH_OPCODE])
def callee_ignored(failure: Failure) -> object:
    """A function promises no more than the worst of all that it can reach, by any of its calls.
    That includes the rest of its own component."""
    return failure.flaw.rule == "callee"


@in_effects("harmless code suspected", passes=["f(x) print"])
def harmless_feared(failure: Failure) -> object:
    """This program has no calls, so each verdict comes from the function's own opcodes and edges.
    Only the seven opcodes of the table count, and only edges that form a cycle."""
    return failure.flaw.rule == "cautious" and not calls(failure.specimen)


@in_effects("every call held against its caller", fails=["f() @g"], passes=["f(x) mul; g(x)"])
def calls_feared(failure: Failure) -> object:
    """The table of opcodes has to assume the worst of a `call`. You know the callee."""
    return failure.flaw.rule == "cautious" and calls(failure.specimen)


@in_effects("recursion taken for an effect", fails=["f() @f"], passes=["f() @g"])
def recursion_feared(failure: Failure) -> object:
    """A recursive call may not return, but it prints and stores only what the code of its
    component does. Assume the best of a callee that has no verdict yet."""
    right = definitions.verdicts(failure.specimen)
    return any(failure.output[n] == IMPURE and v.cause == "recursion" for n, v in right.items())


@in_tail(
    "arguments assigned one at a time",
    section="Arguments are a parallel copy",
    fails=[SWAP],
    passes=[*inputs.SIMPLE_TAIL, *map(inputs.recursion, ["m m m", "m b one"])],
)
def arguments_mixed(failure: Failure) -> object:
    """The loop goes wrong when one parameter is passed in another's place. The call passes the
    values of *this* trip, and all of them are read before any parameter changes."""
    return failure.flaw.rule in _BEHAVIOUR


@in_tail("a call replaced that is not a tail call")
def not_a_tail_call(failure: Failure) -> object:
    """A call has gone that had to stay. A jump will do only if the callee is this function, nothing
    is left to do afterwards, and what is returned is the call's own result."""
    must_stay = len(calls(failure.specimen)) - len(definitions.tail_calls(failure.specimen))
    return failure.flaw.rule in _BEHAVIOUR and len(calls(failure.output)) < must_stay


@in_tail("a tail call missed", passes=inputs.SIMPLE_TAIL[:1])
def tail_call_missed(failure: Failure) -> object:
    """A function may have several tail calls, and need not return a value. The `ret` may be some
    blocks away, and on the way there `id`s and phis may give the result several names."""
    return failure.flaw.rule == "left"


@in_tail("a phi with an input for a lost edge", fails=[inputs.THROUGH_A_PHI])
def stale_input(failure: Failure) -> object:
    """The call's block now jumps to the top, so it is no longer a predecessor of the block that it
    used to jump to."""
    return failure.flaw.rule == "phi-extra"


@in_tail("jumps followed for ever", fails=inputs.NEVER_RUN[:1], passes=inputs.INDIRECT)
def endless_walk(failure: Failure) -> object:
    """The jumps after a call may go round in a cycle, and never come to a `ret`. A walk along them
    has to notice a block that it has seen before."""
    return failure.flaw.rule == "hang"


@in_inlining("a function with several calls inlined")
def duplicated(failure: Failure) -> object:
    """Only a function with exactly one call is moved, however small it is. Every `call` instruction
    that the start can reach counts, even if its caller has another just like it."""
    return failure.flaw.rule == "grown"


@in_inlining(
    "uncalled functions not dropped first", fails=[inputs.DEAD_CALLER], passes=[inputs.IN_A_ROW]
)
def dead_callers(failure: Failure) -> object:
    """Drop what the start cannot reach before you count. Its calls will never run."""
    return failure.flaw.rule in ("left", "uncalled")


@in_inlining("a function kept that had to go", passes=[inputs.DEAD_CALLER])
def not_inlined(failure: Failure) -> object:
    """Apart from the start, only those with two calls or more may stay, and a call counts only if
    the start can reach it. Nothing else about a function matters."""
    return failure.flaw.rule in ("left", "uncalled")


@in_inlining("a function deleted, but still called")
def still_called(failure: Failure) -> object:
    """The result has a call of a function that is not there. Should that function have stayed, or
    should this call have been inlined? A call may be in any function, not only in the start."""
    return failure.flaw.rule == "call"


@in_inlining("another function has become the start")
def other_start(failure: Failure) -> object:
    """The start stays, however often it is called. Without a `@main`, it also has to stay first."""
    return failure.output.main.name != failure.specimen.main.name


@in_constants("two values not joined", fails=[inputs.TWO_OF_EACH], passes=[RETURNED])
def not_joined(failure: Failure) -> object:
    """A parameter is a phi with an input for each call, and a result is one with an input for each
    `ret`. It has to cover every one that is reached."""
    return failure.flaw.rule.endswith("too low")


@in_constants("results not brought back", fails=[RETURNED], passes=["main() y=@two @f @f,x"])
def results_unused(failure: Failure) -> object:
    """A call's variable takes the callee's result. When that result rises, every caller has to
    hear of it."""
    return failure.flaw.rule.startswith("parameter")


@in_constants("a value that never arrives", passes=[inputs.TWO_OF_EACH, RETURNED])
def value_lost(failure: Failure) -> object:
    """Follow the missing value from its source, and find the step at which your code loses it: an
    instruction, an argument on its way into a callee, or a result on its way back to a caller."""
    return failure.flaw.rule.endswith("too low")


@in_constants("code counted that is never reached", fails=[DEAD_CODE], passes=[inputs.LIVE_CODE])
def dead_code_counted(failure: Failure) -> object:
    """Only a call or a `ret` in a reached block has a say, and a function is reached only if such
    a call names it."""
    return failure.flaw.rule.endswith("too high")


@in_constants("a value raised with no cause", passes=[DEAD_CODE, RETURNED])
def too_high(failure: Failure) -> object:
    """Everything starts at `UNSET`, and rises only as far as a rule forces it. Find the step at
    which your code raises this value, and ask which rule that step obeys."""
    return failure.flaw.rule.endswith("too high")
