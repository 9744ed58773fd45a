"""Runs the commands of a script one at a time, in the calling process."""

from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Final

import wasmtime

from wat_lsp.engine import configuration
from wat_lsp.run import binding
from wat_lsp.run.binding import FailureKind
from wat_lsp.run.host import Fault, WasmHost
from wat_lsp.run.records import CallFrame, CannotRun, Request, Write
from wat_lsp.run.scripts import expectations
from wat_lsp.run.scripts.instances import (
    Faulted,
    FileFailed,
    Instances,
    NoInstance,
    Note,
    UnknownImport,
    WrongCall,
)
from wat_lsp.run.scripts.records import Result, Verdict
from wat_lsp.run.scripts.units import IN_STRINGS, ScriptUnits, registered_name
from wat_lsp.run.values import WasmValue
from wat_lsp.run.wasi import ProgramExit, Wasi
from wat_lsp.script import commands
from wat_lsp.script.analysis import Script
from wat_lsp.script.assertions import spell_value, subject
from wat_lsp.script.commands import Command
from wat_lsp.syntax.tree import Node
from wat_lsp.text.literals import string_bytes
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.spelling import spell_string

if TYPE_CHECKING:
    from wat_lsp.run.scripts.components import ScriptComponents

UNREJECTED: Final = "assertion-does-not-fail"
_MOST_FRAMES: Final = 8
_FAILURE_NAMES: Final = {
    FailureKind.TRAP: "a trap",
    FailureKind.EXHAUSTION: "a stack overflow",
    FailureKind.OVER_CAP: "a lack of memory",
    FailureKind.EXCEPTION: "an exception",
    FailureKind.LINK_ERROR: "a link error",
}
# What each assertion of a failure expects. The cap is ours, so none expects that.
_ENDINGS: Final = {
    "assert_trap": _FAILURE_NAMES[FailureKind.TRAP],
    "assert_uninstantiable": _FAILURE_NAMES[FailureKind.TRAP],
    "assert_exhaustion": _FAILURE_NAMES[FailureKind.EXHAUSTION],
    "assert_exception": _FAILURE_NAMES[FailureKind.EXCEPTION],
    "assert_suspension": "a suspension that nothing handles",
    "assert_unlinkable": _FAILURE_NAMES[FailureKind.LINK_ERROR],
}
_NOT_RUN: Final = {
    "thread": "wat-lsp does not run threads",
    "input": "wat-lsp does not read other files into a script",
    "output": "wat-lsp does not write files from a script",
}


def plain_host(request: Request, write: Write, kind: type[WasmHost] = WasmHost) -> WasmHost:
    """Returns a host for a script that is not being debugged."""
    return kind(configuration.engine(), request, write, partial(Wasi, request=request, write=write))


class ScriptRunner:
    """Runs and judges a script's commands. Give it `script.tested` first, then each in order."""

    def __init__(
        self, script: Script, host: WasmHost, units: ScriptUnits, note: Note = lambda _: None
    ) -> None:
        self.fault: str | None = None  # the trap or exception of the last command, even if expected
        self._text = script.text
        self._script = script
        self._host = host
        self._note = note
        self._instances = Instances(host, units, note)

    def run(self, command: Command, index: int | None = None) -> Result:
        """Runs one command, and returns its result, which has `index`."""
        result = self._run(command, index)
        if command.name and command.instantiates:
            self._instances.offer_by_name(command)
        return result

    def _run(self, command: Command, index: int | None) -> Result:
        self.fault = self._host.refused_growth = None
        passed = Result(index, *command.extent, Verdict.PASSED)
        if command.errors:
            return self._with_errors(command, passed)
        if command.keyword in _NOT_RUN or command.thread:
            reason = _NOT_RUN["thread" if command.thread else command.keyword]
            is_inside = command.thread not in (None, command.node)
            return replace(passed, verdict=Verdict.SKIPPED, message=reason, is_explained=is_inside)
        try:
            if command.is_about_component or (command.target and command.target.is_about_component):
                return self._run_on_component(command, passed)
            values = self._perform(command)
        except NoInstance:
            reason = "the module that it needs could not be run"
            return replace(passed, verdict=Verdict.SKIPPED, message=reason, is_explained=True)
        except CannotRun as refusal:
            message = f"{self._subject(command)}: {refusal}"
            return replace(passed, verdict=Verdict.SKIPPED, message=message)
        except FileFailed as failed:
            message = f"{failed.file.title} did not start: {failed.fault.message}"
            frames = _shown(failed.fault.frames)
            return replace(passed, verdict=Verdict.FAILED, message=message, frames=frames)
        except ProgramExit as exit:
            return self._judge_exit(command, passed, exit.status)
        except (UnknownImport, WrongCall) as error:
            is_import = isinstance(error, UnknownImport)
            kind = FailureKind.LINK_ERROR if is_import else FailureKind.UNSUPPLIED
            return self._judge_fault(command, passed, Fault(kind, str(error), str(error)))
        except Faulted as failed:
            return self._judge_fault(command, passed, failed.fault)
        except binding.FAILURES as error:
            fault = self._host.explain(error)
            self.fault = fault.message
            return self._judge_fault(command, passed, fault)
        return self._judge_values(command, passed, values)

    def _with_errors(self, command: Command, passed: Result) -> Result:
        error = command.errors[0]
        failed = replace(passed, verdict=Verdict.FAILED, message=error.message)
        return replace(failed, is_explained=error.code != UNREJECTED)

    @cached_property
    def _components(self) -> "ScriptComponents":
        from wat_lsp.run.scripts.components import ScriptComponents  # few scripts have one

        return ScriptComponents(self._script, self._host.request, self._host.write, self._note)

    def _run_on_component(self, command: Command, passed: Result) -> Result:
        if command.keyword in commands.REJECTIONS:  # whose failure is among its errors
            if command.why_unchecked:
                raise CannotRun(command.why_unchecked)
            return passed
        if command.keyword == "register":
            raise CannotRun("Wasmtime cannot register a component")
        node = command.node.children[1] if command.is_assertion else command.node
        if "component" in (command.keyword, node.keyword):
            self._components.define(command, node)
            is_wrong = command.keyword in _ENDINGS
            return self._failed(command, passed, "an instance") if is_wrong else passed
        result = self._components.invoke(command, node)
        if command.keyword == "assert_return":
            expected = self._components.constants(command.node.children[2:])
            is_wrong = expected != ([result] if result else [])
        else:
            is_wrong = command.keyword in _ENDINGS
        if not is_wrong:
            return passed
        got = self._components.spell_like(result, command.node.children[2:])
        return self._failed(command, passed, got or "a normal return")

    def _perform(self, command: Command) -> list[WasmValue]:
        node = command.node
        if command.keyword == "register":  # to nothing, in case its file does not start
            self._instances.register(registered_name(self._text, command), None)
        self._instances.start_target(command)
        if command.keyword == "register":
            self._instances.register(registered_name(self._text, command), command.target)
        elif command.keyword == "module" or command.module is not None:
            self._instances.define(command)
        elif command.keyword in commands.ACTIONS:
            return self._act(command, node)
        elif command.is_assertion and command.keyword not in commands.REJECTIONS:
            return self._act(command, node.children[1])
        return []

    def _act(self, command: Command, node: Node) -> list[WasmValue]:
        store, action = self._host.store, command.action
        exports = self._instances.exports(command.target)
        assert action is not None  # or else its module has errors, and so no instance
        export = exports[action.export.name]
        if isinstance(export, wasmtime.Global):
            if reason := self._instances.why_unreadable(command.target, action.export):
                raise WrongCall(reason)
            return [binding.global_value(store, export)]
        constants = [child for child in node.children if child.kind == Token.OPEN]
        arguments = [
            expectations.argument(self._text, constant, declared)
            for constant, declared in zip(constants, action.signature.params, strict=True)
        ]
        return binding.call(store, export, arguments, len(action.signature.results))

    def _judge_values(self, command: Command, passed: Result, values: list[WasmValue]) -> Result:
        text = self._text
        if command.keyword in _ENDINGS:
            got = " ".join([expectations.spell_result(text, value, None) for value in values])
            nothing = "an instance" if command.module else "a normal return"
            return self._failed(command, passed, got or nothing)
        if command.keyword != "assert_return":
            return passed
        pairs = list(zip(command.node.children[2:], values, strict=True))
        if all(expectations.matches(text, pattern, value) for pattern, value in pairs):
            return passed
        got = " ".join([expectations.spell_result(text, value, like) for like, value in pairs])
        return self._failed(command, passed, got)

    def _judge_exit(self, command: Command, passed: Result, status: int) -> Result:
        """Judges WASI's exit: with 0 it is a return of no results, and otherwise a trap."""
        got = f"exit status {status}"
        if status == 0 and command.action and not command.action.signature.results:
            return self._judge_values(command, passed, [])
        if command.keyword == "assert_trap" and self._expected_message(command) == got:
            return passed
        return self._failed(command, passed, got)

    def _judge_fault(self, command: Command, passed: Result, fault: Fault) -> Result:
        frames = _shown(fault.frames)
        if fault.kind is FailureKind.UNSUPPLIED:  # whatever was expected
            message = f"{self._subject(command)}: {fault.message}"
            return replace(passed, verdict=Verdict.FAILED, message=message, frames=frames)
        ending = _FAILURE_NAMES[fault.kind]
        if _ENDINGS.get(command.keyword) == ending and expectations.is_expected_failure(
            self._expected_message(command), fault.cause
        ):
            return passed
        return replace(self._failed(command, passed, f"{ending}: {fault.message}"), frames=frames)

    def _failed(self, command: Command, passed: Result, got: str) -> Result:
        expected = self._expected(command)
        message = f"{self._subject(command)}: expected {expected}, got {got}"
        if self._host.refused_growth:
            message += f", after {self._host.refused_growth}"
        return replace(passed, verdict=Verdict.FAILED, message=message, expected=expected, got=got)

    def _subject(self, command: Command) -> str:
        return command.file_name or subject(self._text, command.node)

    def _expected(self, command: Command) -> str:
        if command.keyword in _ENDINGS:
            wanted = self._expected_message(command)
            return _ENDINGS[command.keyword] + (f" {spell_string(wanted)}" if wanted else "")
        patterns = command.node.children[2:] if command.keyword == "assert_return" else []
        spell = spell_value if command.is_about_component else expectations.spell_expected
        spelled = " ".join([spell(self._text, one) for one in patterns])
        return spelled or (
            "an instance" if command.keyword in commands.DEFINITIONS else "a normal return"
        )

    def _expected_message(self, command: Command) -> str:
        last = command.node.children[-1]
        return self._string(last) if last.kind == Token.STRING else ""

    def _string(self, node: Node) -> str:
        return string_bytes(self._text, node.start, node.end).decode(errors="replace")


def _shown(frames: tuple[CallFrame, ...]) -> tuple[CallFrame, ...]:
    """Returns the innermost frames that have a place, without repeats."""
    placed = [one for one in dict.fromkeys(frames) if one.source != IN_STRINGS.name]
    return tuple(placed[:_MOST_FRAMES])
