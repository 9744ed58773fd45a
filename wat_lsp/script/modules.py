"""The modules of a script: written out, quoted or binary."""

from bisect import bisect_right
from itertools import accumulate

from wat_lsp.analysis.embedding.source import OuterSource
from wat_lsp.analysis.exporter import Exporter, LinkedModule
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.binary.reader import read_module
from wat_lsp.check.options import CheckOptions
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.repair.diagnosis import Budget, diagnose
from wat_lsp.syntax.tree import Node
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.module import Export, Module
from wat_lsp.wasm.source import FILE_START, Span


class ScriptModule:
    """A module that a script's commands use, with its errors.

    `analysis` is there if the module is written out, so that its offsets are the script's.
    `content` is what the strings of a quoted or binary module spell. `linked` is there for a module
    from another file.
    """

    def __init__(
        self,
        module: Module,
        errors: list[Diagnostic],
        analysis: Analysis | None = None,
        content: str | bytes = "",
        linked: LinkedModule | None = None,
    ) -> None:
        self.module = module
        self.errors = errors
        self.analysis = analysis
        self.content = content
        self.linked = linked
        self.file_name = linked.title if linked else ""
        self.exports: dict[str, Export] = {export.name: export for export in module.exports}

    @property
    def exporter(self) -> Exporter | None:
        return self.linked.exporter if self.linked else None

    @property
    def is_complete(self) -> bool:
        """Whether no error can have hidden an export."""
        return self.exporter.is_complete if self.exporter else not self.errors


def written_module(analysis: Analysis, budget: Budget) -> ScriptModule:
    errors = diagnose(analysis, budget)  # first, since checking may renumber the module's types
    return ScriptModule(analysis.module, errors, analysis)


def outside_module(linked: LinkedModule) -> ScriptModule:
    """Returns the module of another file. A script sees only its declarations, not its bodies."""
    assert linked.exporter is not None
    return ScriptModule(linked.exporter.module, [], linked=linked)


def string_module(
    source: OuterSource, node: Node, form: Node, options: CheckOptions, budget: Budget
) -> ScriptModule:
    """Reads `(module binary …)` or `(module quote …)`. `form` is that second word."""
    strings = Strings(source, node, form)
    if strings.content is None:
        return ScriptModule(Module(), [strings.not_utf8()])
    if isinstance(strings.content, bytes):
        module, errors = read_module(strings.content, options.features)
    else:
        analysis = Analysis(strings.content, options=options)
        module, errors = analysis.module, diagnose(analysis, budget)
    return ScriptModule(module, strings.placed(errors), content=strings.content)


class Strings:
    """What the strings after `binary` or `quote` spell: None for text that is not UTF-8."""

    def __init__(self, source: OuterSource, node: Node, form: Node) -> None:
        self._keyword = node.keyword
        self._form = source.span(form)
        rest = node.children[node.children.index(form) + 1 :]
        for other in rest:
            if other.kind != Token.STRING:
                source.report_unexpected(other, "a string")
        self._strings = [string for string in rest if string.kind == Token.STRING]
        pieces = [source.string(string) for string in self._strings]
        self.content: str | bytes | None = b"".join(pieces)
        lengths = [len(piece) for piece in pieces]
        if source.word(form) == "quote":
            lengths = [len(piece.decode(errors="ignore")) for piece in pieces]
            try:
                self.content = b"".join(pieces).decode()
            except UnicodeDecodeError:
                self.content = None
        self._starts = list(accumulate(lengths, initial=0))  # of each piece, and then the end

    def not_utf8(self) -> Diagnostic:
        return Diagnostic("not-utf8", self._form, f"the quoted {self._keyword} is not UTF-8")

    def placed(self, errors: list[Diagnostic], lead: int = 0) -> list[Diagnostic]:
        """Returns errors moved to the strings. The content had `lead` characters before it."""

        def place(span: Span) -> Span:
            inside = Span(FILE_START, max(span.start - lead, 0), max(span.end - lead, 0))
            return _in_strings(inside, self._strings, self._starts) if self._strings else self._form

        moved = [error.moved(place) for error in errors]
        for error, original in zip(moved, errors, strict=True):
            # An offset counts within the content, and no fix can be made among the strings.
            error.summary, error.is_in_binary = original.headline, False
            error.related, error.suggestions, error.declaration = [], [], None
        return moved


def _in_strings(span: Span, strings: list[Node], starts: list[int]) -> Span:
    """Maps a range of the content to its string; within it, if the string has no escapes."""
    position = min(bisect_right(starts, span.start), len(strings)) - 1
    string = strings[position]
    if string.end - string.start - 2 != starts[position + 1] - starts[position]:
        return Span(FILE_START, string.start, string.end)
    shift = string.start + 1 - starts[position]
    return Span(FILE_START, min(span.start + shift, string.end), min(span.end + shift, string.end))
