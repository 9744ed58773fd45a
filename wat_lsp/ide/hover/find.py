"""Finds the token at an offset, and what there is to say about it."""

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.ide.hover.declarations import (
    describe_definition,
    describe_field,
    describe_item,
    describe_local,
    describe_wasi,
    wasi_function,
)
from wat_lsp.ide.hover.exports import describe_origin
from wat_lsp.ide.hover.glossary import GLOSSARY, sense_in_place
from wat_lsp.ide.hover.instructions import CodeDescriber, describe_operator
from wat_lsp.ide.hover.markdown import Hover, code_block, paragraphs
from wat_lsp.ide.hover.numbers import describe_number, is_number
from wat_lsp.syntax.positions import position_at, position_at_cursor
from wat_lsp.syntax.tree import Node, Tree, path_to
from wat_lsp.text.number_lists import NUMBER_LISTS
from wat_lsp.text.references import Reference
from wat_lsp.text.scanner import Token
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import UNRESOLVED
from wat_lsp.wasm.instructions import OPS
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.workspace.document import Document


def hover(document: Document, offset: int) -> Hover | None:
    """Describes the word that a cursor is on or directly after, or the `)` of a construct."""
    place = document.field_at(offset)
    if place is None:
        return None
    analysis, field = place
    if offset < field.offset + field.body_start:
        # A function's keyword and name need nothing of its body, which may be huge.
        token = Tree(analysis.text, field.offset, field.offset + field.body_start).token_at(offset)
        name = analysis.module.funcs[field.index].span
        if token and token.start in (name.start, field.offset + 1):
            markdown = describe_definition(analysis, field)
            return Hover(token.start, token.end, markdown, field, is_on_definition=True)
    return _hover_in_field(document, analysis, field, offset)


def _hover_in_field(
    document: Document, analysis: Analysis, field: Field, offset: int
) -> Hover | None:
    # This comes first, so that a body is read once, with its references.
    reference = analysis.reference_at(offset)
    code = CodeDescriber(document, analysis, field) if field.body_start >= 0 else None
    tree = analysis.tree(field)
    instrs = tree.instrs if code else []
    position = position_at_cursor(instrs, offset - field.offset)
    if position is not None:
        # Nothing outside an instruction matters to its words, and the function may be huge.
        head = instrs[position]
        tree = Tree(tree.text, field.offset + head.start, field.offset + head.end)
    node = tree.token_at(offset)
    start, end = (node.start, node.end) if node else (offset, offset + 1)
    if node is None and tree.text.startswith(")", offset):
        position = position_at(instrs[:-1], offset - field.offset)
    if code and position is not None:
        instr = instrs[position]
        if field.offset + instr.start == start and instr.op is not ops.INVALID:
            markdown = code.instruction(position)
            return Hover(start, end, markdown, instruction=(field.index, position))
    if node is None and reference and reference.start == offset:
        node = path_to(tree.nodes, offset)[-1]  # a type that stands for an unnamed local or field
    if node is None:
        return None
    token = _HoveredWord(tree, node)
    item: tuple[IndexSpace, int] | None = None
    if reference and reference.start == token.start and reference.index != UNRESOLVED:
        item = (reference.space, reference.index)
        markdown = _describe_reference(analysis, field, reference, code)
        if reference.space in (Space.LOCAL, Space.FIELD):  # one without a name is its type
            markdown = paragraphs(markdown, GLOSSARY.get(token.word, ""))
    elif token.start == field.offset + 1 and field.space >= 0 and token.word != "rec":
        item = (field.space, field.index)
        markdown = describe_item(analysis, *item)
    elif token.word.startswith('"'):
        markdown = _describe_string(analysis, field, token)
    else:
        markdown = _describe_word(token)
        if analysis.module.datas and is_number(token.word) and not token.word.startswith("align"):
            from wat_lsp.ide.hover.addresses import describe_address

            markdown = paragraphs(markdown, describe_address(analysis, field, token.start))
    if not markdown:
        return None
    if item:
        markdown = paragraphs(markdown, describe_origin(document, analysis, *item))
    declaration = analysis.field_of(*item) if item else None
    function = declaration if declaration and declaration.body_start >= 0 else None
    return Hover(token.start, token.end, markdown, function)


class _HoveredWord:
    """A word or string, with what leads up to it."""

    def __init__(self, tree: Tree, token: Node) -> None:
        self.word = tree.text_of(token)
        self.start = token.start
        self.end = token.end
        around = path_to(tree.nodes, token.start)[:-1]
        siblings = around[-1].children if around else tree.nodes
        before = siblings[: siblings.index(token)]
        keywords = (tree.text_of(one) for one in reversed(before) if one.kind == Token.KEYWORD)
        self.keyword = next((word for word in keywords if not is_number(word)), "")  # the last
        self.previous = tree.text_of(before[-1]) if before else ""
        if around and not before:
            self.previous = "("
            around.pop()
        self.lists = [node.keyword for node in around]  # without the one that it is the keyword of


def _describe_reference(
    analysis: Analysis, field: Field, reference: Reference, code: CodeDescriber | None
) -> str:
    if reference.space == Space.LABEL:
        return code.label(reference.index) if code else ""
    if reference.space == Space.LOCAL:
        return describe_local(analysis, field, reference.index)
    if reference.space == Space.FIELD:
        return describe_field(analysis, reference.owner, reference.index)
    return describe_item(analysis, reference.space, reference.index)


def _describe_string(analysis: Analysis, field: Field, token: _HoveredWord) -> str:
    if token.lists[-1:] == ["data"]:
        from wat_lsp.ide.hover.addresses import describe_string

        return describe_string(analysis, field, token.start)
    imports = analysis.module.imports if "import" in token.lists else []
    entry = next((one for one in imports if one.span.start <= token.start < one.span.end), None)
    is_function = entry is not None and entry.space == Space.FUNC
    wasi = wasi_function(analysis.module, entry.index) if entry and is_function else None
    return describe_wasi(wasi) if wasi else ""


def _describe_word(token: _HoveredWord) -> str:
    if is_number(token.word):
        # In `(memory i64 1)`, the keyword is not the number's type.
        is_foreign = token.keyword in NUMBER_LISTS and token.lists[-1:] != [token.keyword]
        return describe_number(token.word, "" if is_foreign else token.keyword)
    meaning = sense_in_place(token.word, token.previous, token.lists)
    if not meaning and token.word in OPS:
        return describe_operator(OPS[token.word])
    meaning = meaning or GLOSSARY.get(token.word, "")
    return paragraphs(code_block(token.word), meaning) if meaning else ""
