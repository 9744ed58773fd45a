"""A whole script, checked."""

from __future__ import annotations

import functools
import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import chain
from typing import TYPE_CHECKING, Final

from wat_lsp.analysis.embedding.pool import ModulePool
from wat_lsp.analysis.embedding.source import OuterSource
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.check.options import ERRORS_ONLY, CheckOptions
from wat_lsp.diagnostics.codes import SWALLOWING_CODES, SYNTAX_CODES
from wat_lsp.diagnostics.record import ERROR, Diagnostic, in_order
from wat_lsp.diagnostics.suggest import near_names
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.diagnosis import Budget
from wat_lsp.script import commands
from wat_lsp.script.actions import ScriptAction, check_action, check_values
from wat_lsp.script.commands import DEFINITIONS, Command
from wat_lsp.script.links import LinkedFiles, ScriptLinks
from wat_lsp.script.modules import ScriptModule, outside_module, string_module, written_module
from wat_lsp.script.rejections import why_not_rejected
from wat_lsp.syntax.tree import Node, read_nodes
from wat_lsp.text.buffer import Buffer
from wat_lsp.text.fields import FIELD_KEYWORDS
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.instructions import OPS
from wat_lsp.wasm.limits import MAX_SCRIPT_PARENS
from wat_lsp.wasm.source import FILE_START, Span
from wat_lsp.wasm.spelling import spell_id

if TYPE_CHECKING:
    from wat_lsp.component.analysis import Component
    from wat_lsp.component.verdict import Inquiry, SlowCheck

_STARTS_A_COMMAND: Final = commands.COMMANDS.union(commands.FOREIGN_COMMANDS)
_WITHOUT_FIELDS: Final = re.compile(
    r"\b(?:module|component)\s+(?:definition\s+)?(?:\$\S+\s+)?(?:binary|quote|instance)\b"
)


class Rejection:
    """An assertion that a module is rejected, with the errors that it does have."""

    def __init__(self, span: Span, keyword_span: Span, errors: list[Diagnostic]) -> None:
        self.span = span
        self.keyword_span = keyword_span
        self.errors = errors


class Script:
    """A script's commands, with their modules and errors.

    After an edit, every command is read again, and of its modules what changed. A script with no
    `module` command starts with the one that it tests. Any script can name the project's modules.
    """

    def __init__(
        self,
        text: str | Buffer,
        options: CheckOptions,
        files: LinkedFiles | None = None,
        before: Script | None = None,
    ) -> None:
        """Reads a script. If its text is only a fix that is tried, it continues `before`."""
        self._files = files
        self._before = before
        # Test modules are odd on purpose, so lints would only be noise.
        self._options = CheckOptions(options.features, ERRORS_ONLY.lints)
        self._read(ModulePool(Buffer(text) if isinstance(text, str) else text, self._options))

    def edit(self, text: Buffer, start: int, old_end: int, new_end: int) -> None:
        pool = ModulePool(text, self._options)
        pool.inherit(self.analyses, start, old_end, new_end)
        self._read(pool)

    def _read(self, pool: ModulePool) -> None:
        text = pool.text.whole()
        self._pool = pool
        before = self._before
        self._budget = Budget(0) if before else Budget()
        # For each component without errors: its question, and the assertion that it is refused.
        self._inquiries: list[tuple[Callable[[], Inquiry], Span | None]] = []
        self.analyses = pool.taken
        self.valid_analyses: list[Analysis] = []
        self.components: list[Component] = []
        self._checked: list[tuple[int, int]] = []  # what a module or a component has read
        self.commands: list[Command] = []
        self.lacks_module = False
        self.tested: Command | None = None  # stands at the first command, and is not in the list
        self.rejections: list[Rejection] = []
        self.actions: list[ScriptAction] = []
        self.modules: list[ScriptModule] = []  # those that are meant to be valid
        self.module_uses: list[tuple[Span, Span]] = []  # a module's name, and its definition
        self._source = OuterSource(text)
        self.links = ScriptLinks(self._source, self._files)
        self._named: dict[str, Command] = dict(before._named) if before else {}
        self._name_spans: dict[str, Span] = dict(before._name_spans) if before else {}
        self._latest_module: Command | None = before._latest_module if before else None
        self._latest_instance: Command | None = before._latest_instance if before else None
        if text.count("(") + text.count(")") > MAX_SCRIPT_PARENS:
            message = f"a script has at most {MAX_SCRIPT_PARENS:,} parentheses"
            self._source.report("limit-exceeded", Span(FILE_START, 0, 1), message)
            return
        token_errors: list[Diagnostic] = []
        nodes = commands.read_commands(text, token_errors)
        if nodes and nodes[0].keyword in FIELD_KEYWORDS:
            command = Command(nodes[0], "module")
            command.module = self._accept(written_module(pool.take(0, len(text)), self._budget))
            command.errors = command.module.errors
            self._source.diagnostics += self.links.check_imports(command.module, nodes[0])
            self.commands.append(command)
        else:
            self._find_tested(nodes)
            self._commands(nodes)
            self._report_tokens(token_errors)

    @property
    def text(self) -> str:
        return self._source.text

    def diagnostics(self) -> list[Diagnostic]:
        return in_order(self._source.diagnostics)

    def slow_check(self) -> SlowCheck | None:
        """Returns the call that asks Wasmtime about the components in which we find no error."""
        if not self._inquiries:
            return None
        from wat_lsp.component.verdict import Place, slow_check

        return slow_check(
            [
                make()._replace(assertion=Place(head.start, head.end) if head else None)
                for make, head in self._inquiries
            ]
        )

    def instance_at(self, offset: int, name: str | None) -> ScriptModule | None:
        """Returns the module that an action written there would use."""
        if name is not None:
            found = self._named.get(name)
            if found is None and (linked := self.links.project_module(name)) and linked.exporter:
                return outside_module(linked)
        else:
            earlier = [one for one in self.commands if one.node.end <= offset]
            made = [one for one in earlier if one.keyword in DEFINITIONS and one.instantiates]
            found = made[-1] if made else self.tested
        return found.module if found else None

    def _find_tested(self, nodes: list[Node]) -> None:
        members = [child for node in nodes if node.keyword == "script" for child in node.children]
        self.lacks_module = all(one.keyword not in DEFINITIONS for one in nodes + members)
        if self.lacks_module and self._before is None:
            self.tested = self.links.tested(nodes[0] if nodes else Node(Token.END, 0, 0))
            self._latest_module = self._latest_instance = self.tested

    def _commands(self, nodes: list[Node]) -> None:
        pending = nodes[::-1]
        thread: Node | None = None
        while pending:
            node = pending.pop()
            keyword = node.keyword
            command = Command(node, keyword)
            if thread is not None and node.start < thread.end:
                command.thread = thread
            elif keyword == "thread":
                command.thread = thread = node
            first_error = len(self._source.diagnostics)
            if keyword == "module":
                # What follows a `)` too many is still the module's.
                while pending and _is_module_debris(pending[-1]):
                    node.end, node.closed = pending.pop().end, False
                self._definition(command)
            elif keyword == "component":
                while _is_component_debris(self.text, pending):
                    node.end, node.closed = pending.pop().end, False
                self._definition(command)
            elif not node.closed:
                self._report_parens(node)
            elif keyword in commands.GROUPS:
                pending += [child for child in node.children[::-1] if child.kind == Token.OPEN]
            elif keyword in commands.ACTIONS:
                self._action(command, node)
            elif keyword == "register":
                self._register(command)
            elif command.is_assertion:
                self._assertion(command)
            elif keyword not in commands.HARNESS_COMMANDS:
                self._report_unknown(node)
                while pending and pending[-1].keyword not in _STARTS_A_COMMAND:
                    pending.pop()
            if len(self._source.diagnostics) > first_error and keyword not in DEFINITIONS:
                self._explain_habits(node, first_error)
            if command.module and not command.target and keyword != "assert_unlinkable":
                self._source.diagnostics += self.links.check_imports(command.module, node)
            found = self._source.diagnostics[first_error:]
            command.errors = [one for one in found if one.severity == ERROR]
            self.commands.append(command)

    def _explain_habits(self, node: Node, first_error: int) -> None:
        """Puts one error in place of a command's own, if it is written as it is elsewhere."""
        from wat_lsp.script.habits import explain_habits  # valid scripts never need it

        if error := explain_habits(self._source, node, self._named, self._latest_instance):
            self._source.diagnostics[first_error:] = [error]

    def _definition(self, command: Command) -> None:
        source = self._source
        self._valid_module(command, command.node)
        if names := _names(command.node):
            command.name = source.name(names[0])
            self._named[command.name] = command
            self.links.note_definition(command)
            self._name_spans[command.name] = source.span(names[0])
        self._latest_module = command
        if command.instantiates:
            self._latest_instance = command

    def _valid_module(self, command: Command, node: Node) -> None:
        form = node.children[1] if len(node.children) > 1 else node
        word = self._source.word(form) if form.kind == Token.KEYWORD else ""
        command.is_about_component = node.keyword == "component"
        if word == "instance":
            if not node.closed:
                self._report_parens(node)
            names = _names(node)
            name = names[1] if len(names) > 1 else None
            command.target = self._lookup(node, name, self._latest_module)
            command.module = command.target.module if command.target else None
            return
        command.instantiates = word != "definition"
        if command.is_about_component:
            known = len(self.analyses)
            self._source.diagnostics += self._component(node)
            self.valid_analyses += self.analyses[known:]
        else:
            command.module = self._accept(self._module(node, self._budget))

    def _component(self, node: Node, rejection: Span | None = None) -> list[Diagnostic]:
        """Returns a component's errors. `rejection` is the head of an assertion of some."""
        # Imported here, since few scripts have one.
        from wat_lsp.component.analysis import Component
        from wat_lsp.script.components import string_component

        if form := self._string_form(node):
            errors, inquiry = string_component(self._source, node, form, self._options)
        else:
            component = Component(self._pool, node.start, node.end)
            self.components.append(component)
            self._checked.append((node.start, node.end))
            errors = component.diagnostics(Budget(0) if rejection else self._budget)
            inquiry = component.inquiry
        if inquiry and not errors:
            self._inquiries.append((inquiry, rejection))
        return errors

    def _module(self, node: Node, budget: Budget) -> ScriptModule:
        if form := self._string_form(node):
            return string_module(self._source, node, form, self._options, budget)
        self._checked.append((node.start, node.end))
        return written_module(self._pool.take(node.start, node.end), budget)

    def _string_form(self, node: Node) -> Node | None:
        for child in node.children[1:4]:
            if child.kind == Token.KEYWORD and self._source.word(child) in ("binary", "quote"):
                if not node.closed:
                    self._report_parens(node)
                return child
        return None

    def _accept(self, module: ScriptModule) -> ScriptModule:
        self.modules.append(module)
        self.valid_analyses += [module.analysis] if module.analysis else []
        self._source.diagnostics += module.errors
        return module

    def _assertion(self, command: Command) -> None:
        source = self._source
        node = command.node
        keyword = node.keyword
        subject = node.children[1] if len(node.children) > 1 else node
        rest = node.children[2:]
        if subject.keyword in DEFINITIONS and keyword in commands.REJECTIONS:
            head = source.head(node)
            if subject.keyword == "component":
                command.is_about_component = True
                errors = self._component(subject, head)
                # A typo makes no component invalid. Whether one is valid is for Wasmtime to say.
                unread = [error for error in errors if error.code in SYNTAX_CODES]
                is_typo = bool(unread) and keyword == "assert_invalid"
                failure = why_not_rejected(keyword, head, unread) if is_typo else None
            else:
                errors = self._module(subject, Budget(0)).errors
                failure = why_not_rejected(keyword, head, errors)
            self.rejections.append(Rejection(source.span(node), head, errors))
            if failure:
                source.add(failure)
        elif subject.keyword in DEFINITIONS and keyword in commands.MODULE_FAILURES:
            self._valid_module(command, subject)
        elif subject.keyword in commands.ACTIONS and keyword in commands.ACTION_ASSERTIONS:
            self._action(command, subject)
            if keyword == "assert_return":
                if command.is_about_component:
                    _check_component_constants(source, rest)
                else:
                    check_values(source, node, rest, command.action, True)
                return
        else:
            takes_action = keyword in commands.ACTION_ASSERTIONS
            source.report_missing(node, "`(invoke …)` or `(get …)`" if takes_action else "a module")
            return
        if keyword != "assert_exception":
            if not rest or rest[0].kind != Token.STRING:
                source.report_missing(node, "the expected message last, in double quotes")
                return
            source.string(rest.pop(0))
        if rest:
            source.report_unexpected(rest[0], "`)`")

    def _action(self, command: Command, node: Node) -> None:
        operands = node.children[1:]
        name = operands.pop(0) if operands and operands[0].kind == Token.ID else None
        target = command.target = self._instance(node, name)
        known = target or self._latest_module
        if known and known.is_about_component:
            command.is_about_component = True
            _check_component_constants(self._source, operands[1:])
            operands = operands[:1]
        owner = target.module if target else None
        command.action = check_action(self._source, node, operands, owner)
        if command.action is not None:
            self.actions.append(command.action)

    def _register(self, command: Command) -> None:
        node = command.node
        kinds = [child.kind for child in node.children[1:]]
        if kinds in ([Token.STRING], [Token.STRING, Token.ID]):
            self.links.note_registration(self._source.label(node.children[1]), command)
            name = node.children[2] if len(kinds) == 2 else None
            command.target = self._instance(node, name)
        else:
            self._source.report_missing(node, "a name in double quotes, and perhaps a module's")

    def _instance(self, user: Node, name: Node | None) -> Command | None:
        is_foreign = name is not None and self._source.name(name) not in self._named
        if name and is_foreign and (linked := self.links.project_module(self._source.name(name))):
            return self.links.instance(linked, name)
        found = self._lookup(user, name, self._latest_instance)
        if name is not None and found is not None and not found.instantiates:
            word = self._source.word(name)
            message = f"{quote(word)} is only defined, and has no instance"
            error = self._source.report("unknown-module", self._source.span(name), message)
            error.advise("make a `module instance` of it")
        return found

    def _lookup(self, user: Node, name: Node | None, latest: Command | None) -> Command | None:
        source = self._source
        if name is None:
            if latest is None:
                message = f"`{user.keyword}` needs a module before it"
                error = source.report("unknown-module", source.head(user), message)
                if self._latest_module is not None:
                    error.advise("a `module definition` makes no instance")
                elif self.lacks_module:
                    error.advise("a .wat file of the same name beside the script also serves")
            return latest
        if definition := self._name_spans.get(source.name(name)):
            self.module_uses.append((source.span(name), definition))
        else:
            known = chain(self._named, self.links.project_names if user.keyword != "module" else [])
            near = [spell_id(other) for other in source.suggester.near(source.name(name), known)]
            message = f"unknown module {quote(source.word(name))}"
            source.report("unknown-module", source.span(name), message).guess(near)
        return self._named.get(source.name(name))

    def _report_parens(self, command: Node) -> None:
        """Reports the slip in a command whose parentheses do not balance."""
        source = self._source
        if slips := self._paren_slips(command):
            source.diagnostics += slips
            return
        nodes = read_nodes(source.text, command.start, command.end)
        faults = [node for node in nodes if not node.closed or node.kind == Token.CLOSE]
        source.report_unbalanced(faults[0] if faults else command)

    def _paren_slips(self, command: Node) -> list[Diagnostic]:
        # Imported here, so that valid code never pays for them.
        from wat_lsp.component.parens import paren_slips
        from wat_lsp.script.grammar import script_grammar

        @functools.cache
        def codes_of(text: str) -> set[str]:
            found = Script(text, self._options, self._files, self).diagnostics()
            return {error.code for error in found}

        span = self._source.span(command)
        grammar = script_grammar(not _WITHOUT_FIELDS.search(self.text, command.start, command.end))

        def search(reads: Callable[[str], bool]) -> list[Diagnostic]:
            return paren_slips(self.text, span, grammar, reads, self._budget)

        # Only an export's type tells its last argument from the first result that is expected.
        return search(lambda text: not codes_of(text)) or search(
            lambda text: codes_of(text).isdisjoint(SYNTAX_CODES)
        )

    def _report_unknown(self, node: Node) -> None:
        source = self._source
        if node.kind == Token.CLOSE:
            source.report_unbalanced(node)
        elif near := near_names(node.keyword, sorted(commands.COMMANDS)):
            message = f"unknown command {quote(node.keyword)}"
            span = source.span(node.children[0])
            source.report("misspelled-keyword", span, message).guess(near)
        else:
            source.report_unexpected(node, "a command, such as `(module …)`")

    def _report_tokens(self, errors: list[Diagnostic]) -> None:
        """Reports the errors between tokens, but those that a module or a component has seen."""
        source = self._source
        for error in errors:
            reader = bisect_right(self._checked, error.span.start, key=lambda read: read[0]) - 1
            if reader >= 0 and error.span.start < self._checked[reader][1]:
                continue
            source.add(error)
            at = bisect_right(self.commands, error.span.start, key=lambda one: one.node.start) - 1
            if at >= 0 and error.span.start < self.commands[at].node.end:
                self.commands[at].errors.append(error)
        if any(found.code in SWALLOWING_CODES for found in source.diagnostics):
            source.diagnostics = [d for d in source.diagnostics if d.code != "unclosed-paren"]


def _check_component_constants(source: OuterSource, nodes: list[Node]) -> None:
    from wat_lsp.script.component_constants import read_constants  # few scripts have one

    read_constants(source, nodes)


def _names(module: Node) -> list[Node]:
    return [child for child in module.children[1:4] if child.kind == Token.ID]


def _is_module_debris(node: Node) -> bool:
    return node.kind == Token.CLOSE or node.keyword in FIELD_KEYWORDS or node.keyword in OPS


def _is_component_debris(text: str, pending: list[Node]) -> bool:
    """Returns whether a `)` too many comes before the next command. `pending` is reversed."""
    for node in reversed(pending):
        if node.kind == Token.CLOSE:
            return True
        if text[node.start - 1] in "\r\n":
            break
    return False
