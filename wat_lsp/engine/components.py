"""Has Wasmtime validate and encode components, without compiling them."""

import re
from bisect import bisect_left
from typing import Final

import wasmtime
from wasmtime.component import Component

from wat_lsp.binary.encoder import Encoder
from wat_lsp.engine.configuration import validating_engine
from wat_lsp.engine.questions import Portion, Question, Refusal

_COMPONENT_SECTION: Final = 4
_UNKNOWN_SECTION: Final = b"\x7f\0"
_OFFSET: Final = re.compile(r" \(at offset (0x[0-9a-f]+)\)")
_RESOURCE_IDS: Final = re.compile(r" \(ResourceId .*?\}\)")  # they differ from one try to the next
_NAME: Final = re.compile(r"`[^`]*`")
# Its errors have no kinds, so only their words tell a missing feature from a broken rule.
_LACKS_FEATURE: Final = re.compile(
    r"\bfeature\b|\bproposal\b|not enabled|must be enabled|custom descriptors"
    r"|no longer supported|historically accepted|immediate must be zero: 1$"
    r"|stack switching|non-empty tag result type"
)
_CONFLICT: Final = re.compile(r"name `([^`]*)` conflicts with previous name `([^`]*)`")


def refusals(questions: list[Question]) -> list[Refusal | None]:
    """Returns Wasmtime's first objection to each component, or None for one that it accepts.

    It does not look into the bodies of functions.
    """
    return [
        _refusal_of_binary(one) if isinstance(one, bytes) else _refusal_of_portions(one)
        for one in questions
    ]


def encode(text: str) -> bytes | str:
    """Returns the binary of a text, or else why Wasmtime cannot read it."""
    try:
        return bytes(wasmtime.wat2wasm(text.encode(errors="replace")))
    except wasmtime.WasmtimeError as error:
        # The place follows, as an excerpt or, in a long line, in words.
        return _on_one_line(re.split(r"\n +--> | at <anon>:", str(error))[0])


def _refusal_of_binary(component: bytes) -> Refusal | None:
    """Nests the component in one that is malformed just after it.

    Wasmtime has no call that only validates a component. This way it validates all of ours, and
    then stops, before it compiles anything or applies its own limits on what can run.
    """
    outer = Encoder()
    outer.raw(bytes(wasmtime.wat2wasm("(component)")))
    outer.byte(_COMPONENT_SECTION)
    outer.sized(component)
    nested = outer.finish()
    try:
        Component(validating_engine(), nested + _UNKNOWN_SECTION)
    except wasmtime.WasmtimeError as error:
        cause = str(error).rpartition("Caused by:")[2]
    offsets = _OFFSET.findall(cause)
    offset = int(offsets[-1], 16) if offsets else 0
    if offset > len(nested):
        return None
    reason = _on_one_line(_RESOURCE_IDS.sub("", _OFFSET.sub("", cause)))
    position = max(offset - (len(nested) - len(component)), 0)
    return Refusal(reason, position, False, _is_undecided(reason))


def _refusal_of_portions(portions: list[Portion]) -> Refusal | None:
    """Finds the portion at fault by bisection, since fields are validated in their order."""
    whole = _refusal_of_text(portions)
    if whole is None:
        return None

    def is_refused_alike(last: int) -> bool:
        found = _refusal_of_text(portions[: last + 1])
        return found is not None and found.reason == whole.reason

    return whole._replace(
        position=bisect_left(range(len(portions) - 1), True, key=is_refused_alike)
    )


def _refusal_of_text(portions: list[Portion]) -> Refusal | None:
    text = "".join([one.text for one in portions]) + ")" * portions[-1].depth
    encoded = encode(text)
    if isinstance(encoded, str):
        return Refusal(encoded, 0, True, _is_undecided(encoded))
    return _refusal_of_binary(encoded)


def _on_one_line(message: str) -> str:
    """Joins the lines of a message. It quotes the user's names, which must not reach a terminal."""
    joined = ": ".join([line.strip() for line in message.strip().split("\n")])
    return "".join([character if character.isprintable() else "�" for character in joined])


def _is_undecided(reason: str) -> bool:
    """Returns whether a refusal is for something that the component model allows, or soon may."""
    if conflict := _CONFLICT.search(reason):
        # The specification's tests allow `a1` beside `a-1`, and Wasmtime does not.
        first, second = (name.lower() for name in conflict.groups())
        return first != second and first.replace("-", "") == second.replace("-", "")
    return _LACKS_FEATURE.search(_NAME.sub("", reason)) is not None
