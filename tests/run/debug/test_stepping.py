"""Stepping through a seeded sample of the suite's assertions, forwards and backwards."""

import os
import queue
import random

import pytest

from tests.support.outside import SPEC, require_spec
from tests.support.scripts import script_copy
from tests.support.suite import script_id, scripts
from wat_lsp.check.observe import stack_states
from wat_lsp.check.options import ERRORS_ONLY
from wat_lsp.ide.runnables import steppable
from wat_lsp.run.debug import records
from wat_lsp.run.debug.launch import launch_debugger
from wat_lsp.run.debug.records import Motion, Ready, Reason, Resume, ScriptRequest, Stopped
from wat_lsp.run.records import CannotRun, NamedSource, Outcome
from wat_lsp.script.analysis import Script
from wat_lsp.text.lines import LineIndex

# These have what is hardest to mirror. The rest of the sample is drawn from all that are short.
ALWAYS = (
    "fac", "br_on_null", "throw_ref", "try_table", "return_call_ref", "br_on_cast", "unwind",
    "array", "simd_select", "linking",
)  # fmt: skip
DRAWN = 14
LONGEST_SCRIPT = 40_000  # bytes, since each step back runs the commands before the assertion
MOST_STOPS = 30
IS_WHOLE = os.environ.get("WAT_LSP_WHOLE_SUITE") == "1"


def sample():
    short = [
        one
        for one in scripts()
        if one.exists()  # the placeholder for a missing suite does not
        and one.stat().st_size < LONGEST_SCRIPT
        and b"(assert_return (invoke" in one.read_bytes()
    ]
    if IS_WHOLE:
        return short
    standard = [one for one in short if "proposals" not in one.parts and "legacy" not in one.parts]
    rest = [one for one in standard if one.stem not in ALWAYS]
    drawn = random.Random(1).sample(rest, min(DRAWN, len(rest)))
    return [one for one in standard if one.stem in ALWAYS] + drawn


class Debugged:
    def __init__(self, request):
        self._events = queue.Queue()
        self.conversation = launch_debugger(request, self._events.put)

    def next(self):
        while True:
            event = self._events.get(timeout=60)
            if not hasattr(event, "stream"):
                return event

    def ask(self, command):
        self.conversation.send(command)
        return self.next().value

    def go(self, motion):
        self.ask(Resume(motion))
        return self.next()

    def state(self):
        frames, _ = self.ask(records.GetFrames())
        scopes = [self.ask(records.GetScopes(frame)) for frame in range(len(frames))]
        shown = [[self.ask(records.GetVariables(one.children)) for one in own] for own in scopes]
        return frames, shown


def checked_stacks(script):
    """By line and column: what the checker sees in the current block."""
    lines, stacks = LineIndex(script.text), {}
    written = [one.module for one in script.commands if one.module and one.instantiates]
    modules = [one.analysis.build() for one in written if one.analysis]
    for module, func in [(one, func) for one in modules for func in one.funcs if func.body]:
        instrs = func.body.instrs
        states = stack_states(module, func, func.body, 0, len(instrs) - 1)
        for instr, state in zip(instrs, states, strict=False):
            line, column = lines.position(func.span.origin.offset + instr.start)
            stacks[line, column] = list(map(str, state.types))
    return stacks


def step_through(debugged, stacks):
    states, event = [], debugged.go(Motion.ENTER)
    while isinstance(event, Stopped) and len(states) < MOST_STOPS:
        states.append(debugged.state())
        frames, shown = states[-1]
        expected = stacks[frames[0].place.line, frames[0].place.column]
        types = [variable.type for variable in shown[0][0]]
        assert types[len(types) - len(expected) :] == expected
        if len(states) > 1 and event.reason is not Reason.FAULT:
            debugged.go(Motion.BACK)
            earlier = max(at for at, one in enumerate(states[:-1]) if len(one[0]) <= len(frames))
            for state in states[earlier:-1]:
                assert debugged.state() == state
                assert isinstance(debugged.go(Motion.INTO), Stopped)
            assert debugged.state() == states[-1]
        event = debugged.go(Motion.INTO)
    while isinstance(event, Stopped):
        event = debugged.go(Motion.CONTINUE)
    assert isinstance(event, Outcome)
    assert event.status == 0, event.results


@pytest.mark.parametrize("path", sample() or [SPEC / "missing.wast"], ids=script_id)
def test_each_stop_has_the_checkers_stack_and_comes_back(path):
    require_spec()
    text = path.read_bytes().decode()
    script = Script(text, ERRORS_ONLY)
    offered = steppable(script)
    if path.stem.startswith("return_call"):  # or each step back repeats a million earlier calls
        offered = [one for one in offered if "1_000_000" not in text[: one[1].node.end]]
    if IS_WHOLE and not offered:
        pytest.skip("its modules are quoted or binary")
    index, _ = random.Random(path.stem).choice(offered)
    debugged = Debugged(
        ScriptRequest(NamedSource("p.wast", text), script=script_copy(text), assertion=index)
    )
    try:
        ready = debugged.next()
        if IS_WHOLE and isinstance(ready, CannotRun):
            pytest.skip(str(ready))
        assert isinstance(ready, Ready)
        step_through(debugged, checked_stacks(script))
    finally:
        debugged.conversation.close()
