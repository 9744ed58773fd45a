"""A script's assertions, as an editor lists them. Nothing here runs."""

from dataclasses import dataclass
from typing import Final

from wat_lsp.script import commands
from wat_lsp.script.analysis import Script
from wat_lsp.script.commands import Command
from wat_lsp.script.modules import ScriptModule
from wat_lsp.script.values import options
from wat_lsp.syntax.tree import Node
from wat_lsp.text.scanner import Token

_LONGEST_TITLE: Final = 100
_VERBS: Final = {
    "assert_trap": "traps",
    "assert_uninstantiable": "traps",
    "assert_exhaustion": "runs out",
    "assert_exception": "throws",
    "assert_suspension": "suspends",
    "assert_unlinkable": "does not link",
    "assert_invalid": "is invalid",
    "assert_invalid_custom": "is invalid",
    "assert_malformed": "is malformed",
    "assert_malformed_custom": "is malformed",
}


@dataclass(frozen=True)
class Assertion:
    index: int
    start: int
    end: int
    title: str


def assertions(script: Script) -> list[Assertion]:
    found = [command for command in script.commands if command.is_assertion]
    return [
        Assertion(index, command.node.start, command.node.end, title(script.text, command))
        for index, command in enumerate(found)
    ]


def stepped_module(assertion: Command) -> ScriptModule | str:
    """Returns the module whose code a debugger would step through, or why there is none."""
    if assertion.module is not None:
        module: ScriptModule | None = assertion.module
        runs = assertion.module.module.start is not None
        runs = runs and assertion.keyword != "assert_unlinkable"
    else:
        module = assertion.target.module if assertion.target else None
        runs = assertion.action is not None and assertion.node.children[1].keyword == "invoke"
    if module is None or not runs or assertion.thread:
        return "it runs no function"
    return module if module.analysis or module.file_name else "its module is quoted or binary"


def title(text: str, command: Command) -> str:
    """Returns a title such as `gcd(12, 18) → 6`, or `div(1, 0) traps: integer divide by zero`."""
    rest = command.node.children[2:]
    words = subject(text, command.node)
    if command.keyword == "assert_return":
        words += (
            " → " + ", ".join([spell_value(text, node) for node in rest]) if rest else " returns"
        )
    else:
        words += " " + _VERBS[command.keyword]
        words += "".join([f": {_bare(text, node)}" for node in rest if node.kind == Token.STRING])
    return _shortened(words)


def subject(text: str, node: Node) -> str:
    """Returns what a command runs: `gcd(12, 18)`, a global's name, or `the module`."""
    if node.keyword.startswith("assert_") and len(node.children) > 1:
        node = node.children[1]
    if node.keyword not in commands.ACTIONS:
        return "the component" if node.keyword == "component" else "the module"
    names = [_bare(text, one) for one in node.children if one.kind in (Token.ID, Token.STRING)]
    arguments = [spell_value(text, one) for one in node.children if one.kind == Token.OPEN]
    call = f"({', '.join(arguments)})" if node.keyword == "invoke" else ""
    return _shortened(".".join(names) + call)


def spell_value(text: str, node: Node) -> str:
    """Returns a constant or a pattern without its type."""
    if not node.keyword.startswith(("i32.", "i64.", "f32.", "f64.", "v128.", "ref.", "either")):
        from wat_lsp.script.component_constants import spell_constant  # few scripts have one

        if spelled := spell_constant(text, node):
            return spelled
    return " or ".join([_literal(text, option) for option in options(node)])


def _literal(text: str, node: Node) -> str:
    words = node.children[1:] if node.keyword.endswith(".const") else node.children
    return " ".join([text[word.start : word.end] for word in words if word.kind != Token.OPEN])


def _bare(text: str, node: Node) -> str:
    written = text[node.start : node.end]
    return written[1:].removesuffix('"') if node.kind == Token.STRING else written


def _shortened(words: str) -> str:
    return words if len(words) <= _LONGEST_TITLE else words[: _LONGEST_TITLE - 1] + "…"
