"""One assertion of a script, as `test` runs it. Earlier commands run first, and never stop."""

from wat_lsp.diagnostics.record import ERROR
from wat_lsp.diagnostics.wording import count
from wat_lsp.engine import configuration
from wat_lsp.run.debug.debuggee import Debuggee
from wat_lsp.run.debug.records import Ready, ScriptRequest, TextRange
from wat_lsp.run.host import OnInstance, WasmHost
from wat_lsp.run.instrumenting.sites import StopSite
from wat_lsp.run.loading import LoadedModule, load_named
from wat_lsp.run.records import CannotRun, Ending, NamedSource, Outcome, Write
from wat_lsp.run.scripts.records import Verdict
from wat_lsp.run.scripts.runner import UNREJECTED, ScriptRunner
from wat_lsp.run.scripts.units import ScriptUnits
from wat_lsp.script.analysis import Script
from wat_lsp.script.assertions import stepped_module, title
from wat_lsp.script.commands import Command
from wat_lsp.script.modules import ScriptModule
from wat_lsp.text.lines import LineIndex
from wat_lsp.views.subject import describe_errors


class DebuggedAssertion(Debuggee):
    """An assertion whose module is stepped through. Its status is 0 if it passes."""

    def __init__(self, request: ScriptRequest, write: Write) -> None:
        self._script, tested = _read_script(request)
        self._command, module = _choose(self._script, request.assertion)
        self._analysis = module.analysis
        self._index = LineIndex(self._script.text)
        engine = configuration.engine()
        self._units = ScriptUnits(engine, request, self._script, tested, rewrite=self._instrument)
        loaded = self._units.loaded(module) if module.analysis else tested
        assert loaded is not None
        super().__init__(engine, request, loaded, write)
        if loaded is tested:
            self._units.of_tested()
        else:
            self._units.of_module(module)
        self.ready = Ready(self.loaded.source.name, None)

    def breakpoint(
        self, source: str, line: int, column: int | None
    ) -> list[StopSite] | TextRange | str:
        if source != self.request.source.name:
            return super().breakpoint(source, line, column)
        if self._analysis and line in self._lines(self._analysis.start, self._analysis.end):
            return super().breakpoint(source, line, column)
        if line in self._lines(self._command.node.start, self._command.node.end):
            return TextRange(line, 0, line, 0)
        return "only the assertion that is being debugged, and its module, can stop"

    def _run(self, host: WasmHost, attach: OnInstance) -> Outcome:
        def note(sentence: str | NamedSource) -> None:
            if isinstance(sentence, str):
                host.write("stderr", f"{sentence}\n".encode())

        script = self._script
        runner = ScriptRunner(script, host, self._units, note)
        earlier = script.commands[: script.commands.index(self._command)]
        for command in [script.tested, *earlier] if script.tested else earlier:
            result = runner.run(command)
            if not command.is_assertion and result.diagnostic():
                note(result.message)
        result = runner.run(self._command, on_instance=attach)
        has_passed = result.verdict is Verdict.PASSED
        said = title(script.text, self._command) if has_passed else result.message
        return Outcome(
            Ending.RETURNED if runner.fault is None else Ending.TRAPPED,
            0 if has_passed else 1,
            results=(f"{result.verdict}: {said}",),
            message=runner.fault or "",
        )

    def _lines(self, start: int, end: int) -> range:
        return range(self._index.position(start)[0], self._index.position(end)[0] + 1)


def _read_script(request: ScriptRequest) -> tuple[Script, LoadedModule | None]:
    """Returns the script, and the NAME.wat that it tests. Raises CannotRun if one has errors."""
    if not isinstance(request.source.content, str):
        raise CannotRun("this is a binary module, not a script")
    document, loaded = request.script.open(), None
    if tested := document.tested():  # first, or its errors would show as the script's
        features = request.source.features
        source = NamedSource(str(tested.path), tested.document.text, features, tested.path)
        loaded = load_named(source)
    script = document.script()
    assert script is not None
    found = script.diagnostics()
    if errors := [one for one in found if one.severity == ERROR and one.code != UNREJECTED]:
        raise CannotRun(describe_errors("the script", errors, document.lines), 1)
    return script, loaded


def _choose(script: Script, index: int | None) -> tuple[Command, ScriptModule]:
    assertions = [command for command in script.commands if command.is_assertion]
    if not assertions:
        raise CannotRun("the script has no assertion to debug")
    if index is None and len(assertions) == 1:
        index = 0
    if index is None or not 0 <= index < len(assertions):
        raise CannotRun(
            f"the script has {count(len(assertions), 'assertion')}, "
            f"so `assertion` has to be from 0 to {len(assertions) - 1}"
        )
    command = assertions[index]
    module = stepped_module(command)
    if isinstance(module, str):
        raise CannotRun(f"cannot step through `{title(script.text, command)}`: {module}")
    return command, module
