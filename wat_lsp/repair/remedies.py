"""Repairs for errors that say themselves what is wrong."""

import re
from collections.abc import Iterator
from typing import Final

from wat_lsp.diagnostics.codes import SYNTAX_CODES
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.payloads import Undefined
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import Sign, Slip
from wat_lsp.repair.operands import zero
from wat_lsp.repair.scene import Scene
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.tree import read_nodes
from wat_lsp.text.scanner import describe_character

_ALIGNMENT: Final = re.compile(r"align=\w+")
# Other proposers weigh what these suggest.
_WEIGHED_CODES: Final = ("missing-then", "extra-paren", "unknown-instruction")


def propose(scene: Scene) -> Iterator[Candidate]:
    error = scene.error
    is_weighed = (
        error.code in _WEIGHED_CODES
        or isinstance(error.payload, Undefined)
        or scene.mismatch.noticed_at >= 0
    )
    if not is_weighed:
        yield from _suggestions(scene)
    remedy = _IN_CODE.get(error.code)
    code = scene.code if remedy else None
    position = code.holding(scene.start) if code else None
    if remedy and code and position is not None:
        yield from remedy(scene, code, position)


def suggestion_title(code: str, written: str, suggestion: str) -> str:
    if not suggestion:
        return f"Remove {quote(written)}"
    if code == "illegal-character" and suggestion == " ":
        return f"Replace {describe_character(written[0])} with a space"
    return f"Change to {quote(suggestion)}"


def _suggestions(scene: Scene) -> Iterator[Candidate]:
    error, place = scene.error, (scene.start, scene.end)
    for suggestion in error.suggestions:
        yield Candidate(
            suggestion_title(error.code, scene.slice(*place), suggestion),
            [Edit(*place, suggestion) if suggestion else scene.source.replace(*place, "")],
            Slip.PARSER_SUGGESTION
            + Sign.MADE_UP_VALUE.when(error.code == "invalid-alignment")
            + Sign.REMOVES_A_DECLARED_NAME.when(not suggestion and _is_declared(scene)),
            may_reveal=error.code in SYNTAX_CODES,
            word=suggestion if error.is_misspelling else "",
        )


def _is_declared(scene: Scene) -> bool:
    name = scene.text[scene.start + 1 : scene.end]
    is_local = f"(local ${name} " in scene.text or f"(param ${name} " in scene.text
    return is_local or scene.has_item_named(name)


def _align_naturally(scene: Scene, code: Code, position: int) -> Iterator[Candidate]:
    if found := _ALIGNMENT.search(code.text, *code.head(position)):
        natural = f"align={code.instrs[position].op.width}"
        yield Candidate(
            f"Change to `{natural}`", [Edit(*found.span(), natural)], Slip.ALIGNMENT_UNNATURAL
        )


def _mend_extension(scene: Scene, code: Code, position: int) -> Iterator[Candidate]:
    name = code.instrs[position].op.name
    for other in [name + "_s", name + "_u"] if name.endswith("get") else [name[: -len("_s")]]:
        evidence = Slip.WRONG_EXTENSION + scene.word_rarity(other)
        yield Candidate(f"Change to `{other}`", [code.rename(position, other)], evidence)


def _add_else(scene: Scene, code: Code, opener: int) -> Iterator[Candidate]:
    """Proposes an else arm that gives zeros, or traps where a type has no zero."""
    text = code.text
    zeros = [zero(type) for type in scene.mismatch.expected]
    arm = ["drop"] * len(scene.mismatch.found) + zeros if all(zeros) else ["unreachable"]
    if code.is_folded(opener):
        then = read_nodes(text, *code.range(opener))[0].children[-1]
        content = " ".join(f"({instruction})" for instruction in arm)
        edit = code.source.insert_after(then.start, then.end, f"(else {content})")
    else:
        closer = code.closers[opener]
        inner = code.source.separator(code.range(closer - 1)[0])
        edit = code.source.insert_before(code.head(closer)[0], inner.join(["else", *arm]))
    yield Candidate("Add an `else` arm", [edit], Slip.ELSE_ARM_MISSING)


_IN_CODE: Final = {
    "invalid-alignment": _align_naturally,
    "wrong-extension": _mend_extension,
    "missing-else": _add_else,
}
