"""Cuts a script into commands, so that a missing `)` stays inside its own."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Final

from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.script.actions import ScriptAction
from wat_lsp.script.modules import ScriptModule
from wat_lsp.syntax.tree import Node, read_nodes
from wat_lsp.text.scanner import Token

REJECTIONS: Final = (
    "assert_invalid", "assert_malformed", "assert_invalid_custom", "assert_malformed_custom",
)  # fmt: skip
MODULE_FAILURES: Final = ("assert_unlinkable", "assert_uninstantiable", "assert_trap")
ACTION_ASSERTIONS: Final = (
    "assert_return", "assert_trap", "assert_exhaustion", "assert_exception", "assert_suspension",
)  # fmt: skip
ACTIONS: Final = ("invoke", "get")
# Commands for the harness, about which there is nothing to check.
HARNESS_COMMANDS: Final = ("wait", "input", "output", "shared")
DEFINITIONS: Final = ("module", "component")
GROUPS: Final = ("thread", "script")
COMMANDS: Final = frozenset(
    REJECTIONS + MODULE_FAILURES + ACTION_ASSERTIONS + ACTIONS + HARNESS_COMMANDS + GROUPS
) | {*DEFINITIONS, "register"}
# What old drafts and other test frameworks call them.
FOREIGN_COMMANDS: Final = {
    **dict.fromkeys(["assert", "assert_eq", "assert_equal", "assert_equals"], "assert_return"),
    **{f"assert_return_{kind}nan": "assert_return" for kind in ("", "canonical_", "arithmetic_")},
    "assert_throws": "assert_exception",
}

_COMMAND_AT_MARGIN: Final = re.compile(rf"(?<=[\r\n])\((?:{'|'.join(sorted(COMMANDS))})\b")


class Command:
    """One command, with what its names refer to. Only one without errors is complete."""

    def __init__(self, node: Node, keyword: str) -> None:
        self.node = node
        self.keyword = keyword
        self.errors: list[Diagnostic] = []
        self.module: ScriptModule | None = None  # that it defines, instantiates or asserts about
        self.name = ""  # that it gives a module or an instance, without the `$`
        self.instantiates = True  # unless it is a `module definition`
        self.target: Command | None = None  # the `module` command that it names or implies
        # If so, only a run compares its values with the export's type.
        self.is_about_component = False
        self.why_unchecked = ""  # if Wasmtime has given no verdict on its component
        self.component_path: Path | None = None  # if it stands for a component in another file
        self.action: ScriptAction | None = None
        self.thread: Node | None = None  # that it stands in

    @property
    def extent(self) -> tuple[int, int]:
        """The range to mark: all of the command, but only the head of a module or thread."""
        node = self.node
        is_brief = self.keyword in ("module", "component", "thread") and node.keyword
        return node.start, node.children[0].end if is_brief else node.end

    @property
    def is_file(self) -> bool:
        """Whether it stands for the module of another file, and is not written in the script."""
        return self.module is not None and self.module.linked is not None

    @property
    def file_name(self) -> str:
        """The name of the file that it stands for, be that a module or a component."""
        if self.component_path:
            return self.component_path.name
        return self.module.file_name if self.module else ""

    @property
    def is_assertion(self) -> bool:
        return self.keyword.startswith("assert_") and self.keyword in COMMANDS


def read_commands(text: str, token_errors: list[Diagnostic]) -> list[Node]:
    """Returns a node for each command. One whose parentheses do not balance is not `closed`.

    What follows a `)` too many in a module or a component is left for its reader to take.
    """
    nodes = read_nodes(text, errors=token_errors)
    if nodes and not nodes[-1].closed:
        start = nodes.pop().start
        margins = [match.start() for match in _COMMAND_AT_MARGIN.finditer(text, start + 1)]
        for end in [*margins, len(text)]:
            nodes += read_nodes(text, start, end)
            start = end
    found: list[Node] = []
    latest = -1  # the index of the last command that was found
    for node in nodes:
        keyword = text[node.start : node.end] if node.kind == Token.KEYWORD else node.keyword
        is_subject = latest == len(found) - 1 >= 0 and _lacks_subject(found[latest])
        if keyword in COMMANDS and not is_subject:
            latest = len(found)
        if node.kind == Token.CLOSE and latest >= 0 and found[latest].keyword not in DEFINITIONS:
            found[latest].end, found[latest].closed = node.end, False
            del found[latest + 1 :]
        else:
            found.append(node)
    return found


def _lacks_subject(command: Node) -> bool:
    """Returns whether a command has lost its `(`, or was closed right after its keyword."""
    is_bare = command.keyword.startswith("assert_") and len(command.children) == 1
    return command.closed and (is_bare or command.kind == Token.KEYWORD)
