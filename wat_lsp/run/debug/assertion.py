"""One assertion of a script, as `test` runs it. Earlier commands run first, and never stop."""

import contextlib
from collections.abc import Callable, Collection

from wat_lsp.diagnostics.record import ERROR
from wat_lsp.diagnostics.wording import count
from wat_lsp.engine import configuration
from wat_lsp.run.debug.debuggee import Debuggee
from wat_lsp.run.debug.records import ScriptRequest, TextRange
from wat_lsp.run.debug.stepped import Spot, SteppedModule
from wat_lsp.run.host import WasmHost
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
from wat_lsp.wasm.module import Module


class DebuggedAssertion(Debuggee):
    """An assertion, stepped through in each module that it may call. Its status is 0 if it passes.

    Those are its own, the files, and the earlier modules that have a name or are registered.
    """

    def __init__(self, request: ScriptRequest, write: Write, never_stops: bool) -> None:
        script, tested = _read_script(request)
        self._script, self._index = script, LineIndex(script.text)
        self._command, own = _choose(script, request.assertion)
        earlier = script.commands[: script.commands.index(self._command)]
        self._earlier = [script.tested, *earlier] if script.tested else earlier
        super().__init__(configuration.engine(), request, write, never_stops)
        self._is_preparing = True
        self._units = ScriptUnits(self._engine, request, script, tested, rewrite=self._rewrite)
        self._extents: dict[SteppedModule, range] = {}  # the lines of the script's own
        registered = [one.target for one in earlier if one.keyword == "register"]
        for command in self._earlier:
            with contextlib.suppress(CannotRun):  # which the command will report
                self._prepare(command, bool(command.name) or command in registered)
        target = self._command if self._command.module else self._command.target
        assert target is not None
        main = self._prepare(target, is_stepped=True)
        if main is None:
            raise CannotRun(f"{own.file_name} is a binary, which cannot be stepped through")
        self.main, self._is_preparing = main, False

    def breakpoint(
        self, source: str, line: int, column: int | None
    ) -> list[Spot] | TextRange | str:
        if source != self.request.source.name:
            return super().breakpoint(source, line, column)
        if modules := [one for one, lines in self._extents.items() if line in lines]:
            return self._spots(modules, line, column)
        if line in self._lines(self._command.node.start, self._command.node.end):
            return TextRange(source, line, 0, line, 0)
        return "only the debugged assertion, and the modules that it may call, can stop"

    def _prepare(self, command: Command, is_stepped: bool) -> SteppedModule | None:
        """Compiles the files that a command needs, and its module if that is to be stepped."""
        module, files = command.module, self._units.needed_files(command)
        self._origins.add(files)
        if module and module.file_name:
            return self._stepped.get(files[-1].loaded.module)
        if not (module and module.analysis and is_stepped):
            return None
        stepped = self._stepped[self._units.of_module(module).loaded.module]
        imported = self._units.imported_files(command) if files else {}
        for entry in stepped.module.imports:
            if entry.module in imported:
                self._origins.exporters[entry] = imported[entry.module][-1].loaded
        self._extents[stepped] = self._lines(module.analysis.start, module.analysis.end)
        return stepped

    def _rewrite(self, loaded: LoadedModule, unreadable: Collection[int]) -> Module:
        return self._instrument(loaded, unreadable) if self._is_preparing else loaded.module

    def _run(self, host: WasmHost, begin: Callable[[], None]) -> Outcome:
        def note(sentence: str | NamedSource) -> None:
            if isinstance(sentence, str):
                host.write("stderr", f"{sentence}\n".encode())

        script = self._script
        runner = ScriptRunner(script, host, self._units, note)
        for command in self._earlier:
            result = runner.run(command)
            if not command.is_assertion and result.diagnostic():
                note(result.message)
        begin()
        result = runner.run(self._command)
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
    if command.is_about_component:
        raise CannotRun("this assertion is about a component, which can be run but not debugged")
    module = stepped_module(command)
    if isinstance(module, str):
        raise CannotRun(f"cannot step through `{title(script.text, command)}`: {module}")
    return command, module
