"""What may be written between the modules of a script."""

import re
from typing import Final

from wat_lsp.ide.completion.cursor import EditorCursor
from wat_lsp.ide.completion.entry import FITS, IMPORT, Completion
from wat_lsp.ide.completion.grammar import HEAP_TYPES, Allowed
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import spell_id, spell_string
from wat_lsp.workspace.document import Document

_REST_OF_STRING: Final = re.compile(r'[^"\r\n()]*"')
_ACTIONS: Final = ("invoke", "get")
_VALUES: Final = (
    "i32.const", "i64.const", "f32.const", "f64.const", "v128.const", "ref.null", "ref.extern",
)  # fmt: skip
_SUBJECTS: Final = {
    "assert_return": _ACTIONS,
    "assert_trap": (*_ACTIONS, "module"),
    "assert_exception": _ACTIONS,
    "assert_suspension": _ACTIONS,
    "assert_exhaustion": _ACTIONS,
    "assert_invalid": ("module", "component"),
    "assert_malformed": ("module", "component"),
    "assert_unlinkable": ("module",),
}
_COMMANDS: Final = ("module", "component", *_SUBJECTS, *_ACTIONS, "register")


def export_entries(document: Document, cursor: EditorCursor) -> tuple[int, list[Completion]] | None:
    """Returns the end of the text to replace where an action names its export, and the names."""
    script = document.script()
    is_in_string = cursor.typed.startswith('"')
    if script is None or cursor.keyword() not in _ACTIONS or cursor.opens:
        return None
    if (cursor.is_prose and not is_in_string) or cursor.typed.startswith("$"):
        return None
    if [node.kind for node in cursor.before] not in ([], [Token.ID]):
        return None
    name = cursor.word(cursor.before[0])[1:] if cursor.before else None
    owner = script.instance_at(cursor.lists[0].start, name)
    if owner is None:
        return None
    module = owner.module
    space = Space.FUNC if cursor.keyword() == "invoke" else Space.GLOBAL
    found = []
    for export in owner.exports.values():
        if export.space == space and 0 <= export.index < len(module.items(space)):
            if space == Space.FUNC:
                detail = module.funcs[export.index].type.signature.clauses()
            else:
                detail = str(module.globals[export.index].type)
            label = spell_string(export.name)
            filter_text = label if is_in_string else export.name
            found.append(Completion(label, space, FITS, detail, filter_text=filter_text))
    is_open = is_in_string and not cursor.typed[1:].endswith('"')
    rest = _REST_OF_STRING.match(cursor.text, cursor.offset) if is_open else None
    return (rest.end() if rest else cursor.offset, found)


def instance_entries(document: Document, cursor: EditorCursor) -> list[Completion]:
    """Returns the names of the script's earlier modules and of the project's, after a `$`."""
    script, before = document.script(), [node.kind for node in cursor.before]
    is_place = before == [Token.STRING] if cursor.keyword() == "register" else not before
    if not (script and cursor.typed.startswith("$") and is_place):
        return []
    if cursor.keyword() not in (*_ACTIONS, "register"):
        return []
    details = {file.name: file.path.name for file in document.links.module_files()}
    earlier = (one for one in script.commands if one.node.end <= cursor.offset)
    details |= {one.name: "" for one in earlier if one.name and one.instantiates}
    entries = [Completion(spell_id(name), IMPORT, FITS, detail) for name, detail in details.items()]
    return [entry for entry in entries if cursor.pattern.match(entry.label)]


def script_allows(cursor: EditorCursor) -> Allowed:
    keyword = cursor.keyword()
    if not cursor.lists:
        return Allowed() if cursor.in_module else Allowed(_COMMANDS)
    if keyword in _SUBJECTS and not cursor.before:
        return Allowed(_SUBJECTS[keyword])
    if keyword == "invoke" or keyword == "assert_return":
        return Allowed(_VALUES)
    return Allowed(words=HEAP_TYPES if keyword == "ref.null" and not cursor.before else ())
