"""Chapter 16's known mistakes. Each function is a sign of one, and its docstring the advice."""

from functools import partial

from kit.checks.chapters.calls import definitions, inputs
from kit.checks.exercise import Failure, mistake
from kit.checks.subjects.programs import calls

in_components = partial(mistake, "call_components", section="Finding the components", passes=["aa"])
in_effects = partial(mistake, "function_effects", section="What a call may do", passes=["f(x) mul"])
in_tail = partial(mistake, "loop_tail_calls", section="Tail calls", passes=[inputs.SWAP])
in_inlining = partial(mistake, "inline_only_calls", section="What to inline", passes=["f()"])
in_constants = partial(mistake, "constants_across_calls", section="Constants across calls")

_BEHAVIOUR = ("output", "value", "fails", "no-failure", "endless")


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


@in_components("functions grouped wrongly")
def wrong_groups(failure: Failure) -> object:
    """Two functions share a component just when each reaches the other, so cycles that touch are in
    one. Follow your code on this graph. If it searches twice, is the first order right? If it keeps
    low links, does every edge to an unfinished component lower one, and no other edge?"""
    return failure.flaw.rule in ("merged", "split")


@in_effects("an instruction overlooked")
def opcode_overlooked(failure: Failure) -> object:
    """A `print` or any use of memory, even a `load`, makes a function impure. One with a `div` or
    an `int2char` is not total. The arguments make no difference, and the worst instruction decides,
    whatever comes before or after it, and in whichever function of a component it is."""
    return failure.flaw.rule == "opcode"


@in_effects("a function called total that might never end")
def cycle_overlooked(failure: Failure) -> object:
    """Any cycle might run for ever. One of blocks may be a single block, have no way out, or have
    two ways in. One of calls may be a component of several functions, or one that calls itself."""
    return failure.flaw.rule == "cycle"


@in_effects("a callee's verdict not passed up")
def callee_ignored(failure: Failure) -> object:
    """A function promises no more than the worst of all that it can reach, by any of its calls.
    That includes the rest of its own component."""
    return failure.flaw.rule == "callee"


@in_effects("a verdict worse than the code deserves", passes=["f(x) print"])
def harmless_feared(failure: Failure) -> object:
    """Find what your code holds against it. Only the seven opcodes of the table count, and only
    edges that form a cycle. A `call` is as good as its callee, and recursion is not an effect."""
    return failure.flaw.rule == "cautious"


@in_tail(
    "a loop that goes wrong when parameters change places",
    section="Arguments are a parallel copy",
    fails=[inputs.SWAP],
    passes=[*inputs.SIMPLE_TAIL, *map(inputs.recursion, ["m m m", "m b one"])],
)
def arguments_mixed(failure: Failure) -> object:
    """The call passes the values of *this* trip. Are all of them read before any parameter changes,
    and is an argument that is itself a parameter read under its new name?"""
    return failure.flaw.rule in _BEHAVIOUR


@in_tail("a call replaced that is not a tail call")
def not_a_tail_call(failure: Failure) -> object:
    """A call has gone that had to stay. A jump will do only if the callee is this function, nothing
    is left to do afterwards, and what is returned is the call's own result."""
    must_stay = len(calls(failure.specimen)) - len(definitions.tail_calls(failure.specimen))
    return failure.flaw.rule in _BEHAVIOUR and len(calls(failure.output)) < must_stay


@in_tail("a tail call missed", passes=inputs.SIMPLE_TAIL[:1])
def tail_call_missed(failure: Failure) -> object:
    """A function may have several tail calls, no parameters, or no result. The `ret` may be some
    blocks away, and on the way there `id`s and phis may give the result several names."""
    return failure.flaw.rule == "left"


@in_tail("a phi with an input for a lost edge", fails=[inputs.THROUGH_A_PHI])
def stale_input(failure: Failure) -> object:
    """The call's block now jumps to the top. The block that it used to jump to has lost an edge,
    and may no longer be reachable at all."""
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


@in_inlining("a function kept that had to go")
def not_inlined(failure: Failure) -> object:
    """Apart from the start, only those with two calls or more may stay. Drop what the start cannot
    reach before you count. Nothing else about a function matters."""
    return failure.flaw.rule in ("left", "uncalled")


@in_inlining("a function deleted, but still called")
def still_called(failure: Failure) -> object:
    """Should that function have stayed, or should this call have been inlined? A call may be in any
    function, not only in the start."""
    return failure.flaw.rule == "call"


@in_inlining("another function has become the start")
def other_start(failure: Failure) -> object:
    """The start stays, however often it is called. Without a `@main`, it also has to stay first."""
    return failure.output.main.name != failure.specimen.main.name


@in_constants("a value that never arrives", passes=["f()"])
def value_lost(failure: Failure) -> object:
    """Follow the missing value from its source, and find the step at which your code loses it. A
    parameter joins every reached call, and a result every reached `ret`. A function is solved when
    it is first called, and again when a parameter or a callee's result rises."""
    return failure.flaw.rule == "too low"


@in_constants("a value raised further than it must be", passes=["f()"])
def too_high(failure: Failure) -> object:
    """Everything starts at `UNSET`. Find the step at which your code raises this value, and ask
    which rule forces that. Only blocks and edges that are reached have a say, and a call's variable
    is no higher than its callee's result."""
    return failure.flaw.rule == "too high"
