"""Rename, which never changes what the code means."""

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.mentions import mentions_in
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.codes import SYNTAX_CODES
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import one, quote
from wat_lsp.ide.navigation.items import declared_name, field_extent, locals_of
from wat_lsp.ide.navigation.new_name import CannotRename, name_from
from wat_lsp.ide.navigation.skipped import ANY_SPACE, has_errors
from wat_lsp.ide.navigation.target import Target, names_in, target_at
from wat_lsp.ide.rewriting.fields import is_bare_target
from wat_lsp.ide.rewriting.spelling import written_signature
from wat_lsp.syntax.edits import apply_edits, in_order
from wat_lsp.syntax.tree import Node, path_to
from wat_lsp.text.body_parser import parse_body
from wat_lsp.text.reader import Reader
from wat_lsp.text.references import FUNCTION_LABEL, Mention, Reference, Role
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.code import UNRESOLVED
from wat_lsp.wasm.spaces import SPACE_KEYWORDS, SPACE_NOUNS, Space
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.workspace.document import Document


def prepare_rename(document: Document, offset: int) -> Edit:
    """Returns the token at the cursor, with the name to start from."""
    target = _renamable(document, offset)
    if isinstance(target, Node):
        return Edit(target.start, target.end, document.text[target.start : target.end])
    name = _current_name(target)
    return Edit(target.token.start, target.token.end, spell_id(name) if name else "$")


def rename(document: Document, offset: int, typed: str) -> list[Edit]:
    """Returns the edits that rename what the cursor names.

    Uses by number stay numbers, unless this gives the item its first name.
    """
    target = _renamable(document, offset)
    name = name_from(typed)
    spelled = spell_id(name)
    if isinstance(target, Node):
        return [Edit(target.start, target.end, spelled)]
    old_name = _current_name(target)
    if name != old_name and name in _taken_names(target):
        noun = one(SPACE_NOUNS[target.token.space])
        raise CannotRename(f"there is already {noun} named {quote(spelled)}")
    tokens = target.tokens()
    names = {old_name, name} - {""}
    if doubtful := _doubtful_name(target, tokens, names):
        raise CannotRename(_unsure_about(document, doubtful))
    if mention := _unclear_mention(target, names):
        raise CannotRename(
            f"it is unclear what {quote(spell_id(mention.name))} stands for in the annotation on"
            f" line {document.lines.position(mention.start)[0] + 1}: change that by hand first"
        )
    edits = [
        Edit(token.start, token.end, spelled)
        for token in tokens
        if token.name
        or not (old_name or token.role == Role.DEFINITION or is_bare_target(target.analysis, token))
    ]
    if not old_name:
        edits = in_order(edits + _first_name(target, tokens, spelled))
    if target.token.space == Space.LABEL and _moves_a_branch(target, edits):
        raise CannotRename(
            f"a label around or inside this one is named {quote(spelled)}, so a branch would go"
            " to the wrong one"
        )
    return edits


def _renamable(document: Document, offset: int) -> Target | Node:
    target = target_at(document, offset)
    if target is None:
        return _lone_name(document, offset)
    analysis, field, token = target
    if token.space == Space.LABEL and token.index == FUNCTION_LABEL:
        raise CannotRename("this is the function's own label, which cannot have a name")
    if token.space == Space.LABEL and field.body_start < 0:
        raise CannotRename("a constant expression cannot have labels")
    struct = analysis.field_of(Space.TYPE, token.owner) if token.space == Space.FIELD else None
    if struct and (struct.balance > 0 or _is_garbled(analysis, struct)):
        raise CannotRename("its type has a syntax error: mend that first")
    if token.space <= Space.TYPE:
        own = analysis.field_of(token.space, token.index)
        if own is None:
            raise CannotRename("an inline signature defines this type, so it cannot have a name")
        if own.space != token.space:
            noun = SPACE_NOUNS[own.space]
            raise CannotRename(f"a segment that is written inside its {noun} cannot have a name")
    return target


def _lone_name(document: Document, offset: int) -> Node:
    """Finds a name that nothing can refer to: a module's, or a parameter's without a body."""
    analysis, field = document.field_at(offset) or (None, None)
    path = path_to(analysis.tree(field).nodes, offset) if analysis and field else []
    if len(path) < 2 or path[-1].kind != Token.ID or field is None or analysis is None:
        raise CannotRename("there is no name or index here")
    if _is_garbled(analysis, field):
        raise CannotRename(_unsure_about(document, path[-1]))
    keyword = path[-2].keyword
    if keyword == "module" and document.script():
        raise CannotRename("a script's commands may name this module; rename it by hand")
    if keyword != "module" and (keyword != "param" or field.body_start >= 0):
        raise CannotRename(f"{quote(document.text[path[-1].start : path[-1].end])} is not defined")
    return path[-1]


def _doubtful_name(target: Target, tokens: list[Reference], names: set[str]) -> Reference | None:
    """Finds the old or the new name where a syntax error hides what it stands for."""
    analysis, space = target.analysis, target.token.space
    renamed = {token.start for token in tokens}
    for field in _pieces_of(analysis, target.field) if target.is_in_function else target.fields():
        if not has_errors(field):
            continue
        is_garbled = _is_garbled(analysis, field)
        for other in names_in(analysis, field):
            if other.name not in names or other.start in renamed:
                continue
            # Even one that resolves may be misread: the nesting decides what a label means, and
            # whether `(table $t)` defines a table. Only its type tells whose field a name is.
            may_be_meant = other.space == space or (space, other.space) == (Space.FIELD, Space.TYPE)
            # A use that has lost its instruction can pass for the label of the line above.
            may_be_meant |= (other.space, other.role) == (Space.LABEL, Role.DEFINITION)
            if other.space == ANY_SPACE or (is_garbled and may_be_meant):
                return other
    return None


def _unclear_mention(target: Target, names: set[str]) -> Mention | None:
    """Finds the old or the new name in an annotation, where it does not resolve to one thing."""
    analysis = target.analysis
    for field in [target.field] if target.is_in_function else analysis.fields:
        for mention in mentions_in(field):
            if mention.name not in names or mention.space not in (target.token.space, ANY_SPACE):
                continue
            if target.is_in_function and mention.start >= field_extent(analysis.text, field)[1]:
                break
            if analysis.reference_at(mention.start) is None:
                return mention
    return None


def _pieces_of(analysis: Analysis, function: Field) -> list[Field]:
    """Returns a function, and the fields that hold its rest if another field cut that off."""
    later = analysis.fields[analysis.fields.index(function) + 1 :] if function.balance > 0 else []
    return [function, *(field for field in later if field.balance < 0)]


def _is_garbled(analysis: Analysis, field: Field) -> bool:
    in_body = analysis.function(field.index).errors if field.body_start >= 0 else []
    errors = field.declaration.diagnostics + in_body
    return any(error.code in SYNTAX_CODES or error.code == "limit-exceeded" for error in errors)


def _unsure_about(document: Document, name: Reference | Node) -> str:
    return (
        f"a syntax error hides what {quote(document.text[name.start : name.end])} on line"
        f" {document.lines.position(name.start)[0] + 1} stands for: mend that first"
    )


def _current_name(target: Target) -> str:
    analysis, field, token = target
    if target.is_in_function:
        return next((other.name for other in target.tokens_in(field) if other.name), "")
    return declared_name(analysis.module, token)


def _taken_names(target: Target) -> set[str]:
    analysis, field, token = target
    if token.space == Space.LABEL:
        return set()
    if token.space == Space.LOCAL:
        return {local.name for local in locals_of(analysis, field)}
    if token.space == Space.FIELD:
        return {member.name for member in analysis.module.types[token.owner].fields}
    return set(analysis.scope.spaces[token.space].indices)


def _first_name(target: Target, tokens: list[Reference], spelled: str) -> list[Edit]:
    space = target.token.space
    definition = next((token for token in tokens if token.role == Role.DEFINITION), None)
    if definition is None and space == Space.LOCAL:
        func = target.analysis.module.funcs[target.field.index]
        return [written_signature(func, {target.token.index: spelled})]
    if definition is None:
        raise CannotRename("its definition has an error: mend that first")
    written = target.analysis.text[definition.start : definition.end]
    if written.startswith("$") or written.endswith("$"):  # a name that is not usable
        return [Edit(definition.start + written.index("$"), definition.end, spelled)]
    if space in (Space.LOCAL, Space.FIELD):
        return _named_in_clause(target, definition, spelled)
    return [Edit(definition.end, definition.end, f" {spelled}")]


def _named_in_clause(target: Target, definition: Reference, spelled: str) -> list[Edit]:
    """Names a local or a field. `(local i32 i64)` is split, since a name is for one type."""
    start, end = definition.start, definition.end
    field = target.analysis.field_at(start)
    assert field is not None
    path = path_to(target.analysis.tree(field).nodes, start)
    keywords = ("param", SPACE_KEYWORDS[target.token.space])
    clause = next((node for node in reversed(path) if node.keyword in keywords), None)
    if clause is None or definition.start == definition.end:
        raise CannotRename("its definition has an error: mend that first")
    reopen = f") ({clause.keyword}"
    earlier = [node for node in clause.children[1:] if node.end <= start]
    previous_end = (earlier or clause.children[:1])[-1].end
    edits = [Edit(previous_end, previous_end, f"{reopen if earlier else ''} {spelled}")]
    if clause.children[-1].start >= end:
        edits.append(Edit(end, end, reopen))
    return edits


def _moves_a_branch(target: Target, edits: list[Edit]) -> bool:
    """Reads the function as it would be, and compares where its branches go."""
    analysis, field, _ = target
    renamed = apply_edits(analysis.text, edits, field.offset, field.end)
    reader = Reader(renamed, field, analysis.scope, True)
    reader.seek(field.body_start)
    parse_body(reader, analysis.module.funcs[field.index], field.params)
    before, after = _depths(analysis.references_in(field)), _depths(reader.references or [])
    return any(old not in (new, UNRESOLVED) for old, new in zip(before, after, strict=False))


def _depths(references: list[Reference]) -> list[int]:
    return [use.depth for use in references if use.space == Space.LABEL and use.role == Role.USE]
