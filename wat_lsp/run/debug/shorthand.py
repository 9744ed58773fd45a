"""Spells out the short forms of an expression, such as `i32.load offset=4 $p`, as wat.

A short form is text that would otherwise be an error: a name or a number in place of an operand,
or an instruction that stands before its operands without parentheses.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import quote
from wat_lsp.run.debug.instrument import local_types
from wat_lsp.run.debug.records import Refused
from wat_lsp.syntax.edits import apply_edits
from wat_lsp.syntax.tree import HEAD, LIST, Node, all_nodes, read_nodes
from wat_lsp.text.keywords import CATCH_CLAUSES
from wat_lsp.text.scanner import Token
from wat_lsp.wasm import ops
from wat_lsp.wasm.instructions import Imm, Op
from wat_lsp.wasm.module import Memory, Module, Table
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import name_or_index
from wat_lsp.wasm.types import I32, I64, ValType

_IMMEDIATE_COUNTS: Final = {Imm.NONE: 0, Imm.SELECT: 0, Imm.CAST: 0, Imm.TYPE: 1, Imm.FIELD: 2}
_OPERATORS: Final = {
    "==": "eq", "!=": "ne", "<": "lt_s", "<=": "le_s", ">": "gt_s", ">=": "ge_s",
    "+": "add", "-": "sub", "*": "mul", "/": "div_s", "%": "rem_s", "&&": "and", "||": "or",
}  # fmt: skip
_VALUES: Final = (Token.ID, Token.NUMBER)
_VARIABLE: Final = re.compile(r"\s*(\()?\s*(local|global)\.get\s+(\S+?|\$\".*\")\s*(?(1)\))\s*")
_NUMBER: Final = re.compile(r"[0-9][0-9a-fA-Fx_]*")


class Names:
    """What an expression can name in a function, or outside any if that is None."""

    def __init__(self, module: Module, function: int | None) -> None:
        self._module = module
        body = None if function is None else module.funcs[function].body
        names = body.local_names if body else {}
        self.locals = {name_or_index(name, at): at for at, name in names.items() if name}
        self._local_types = [] if function is None else local_types(module.funcs[function])
        self._globals = {one.spell(at): at for at, one in enumerate(module.globals) if one.name}
        self._memories = {one.spell(at): at for at, one in enumerate(module.memories)}

    def expand(self, text: str) -> str:
        """Returns an expression as plain wat. Raises Refused, also for one that writes or calls."""
        errors: list[Diagnostic] = []
        root = Node(LIST, 0, len(text))
        root.children = read_nodes(text, errors=errors)
        nodes = all_nodes(root.children)
        if errors:
            raise Refused(errors[0].message)
        if any(node.kind == Token.CLOSE or not node.closed for node in nodes):
            raise Refused("a parenthesis of this expression has no partner")
        for node in nodes:
            if (op := node.op) and op.writes and not is_load(op):
                raise Refused(f"an expression may only read, so it cannot have {quote(op.name)}")
            if not node.children and (name := _OPERATORS.get(text[node.start : node.end])):
                raise Refused(f"an expression is wat, with no operators: write `i32.{name} A B`")
        first = root.children[0] if nodes else root
        if first.kind == Token.KEYWORD and _takes_operands(first):
            return self.expand(f"({text}\n)")
        lists = [node for node in nodes if node.op or node.keyword == "then"]
        lists = [node for node in lists if node.keyword not in CATCH_CLAUSES]
        edits = [
            edit for one in (root, *lists) if one.kind == LIST for edit in self._edits(text, one)
        ]
        return apply_edits(text, edits)

    def variable(self, expanded: str) -> tuple[bool, int] | None:
        """Returns whether it is a global, and its index, if plain wat only gets a variable."""
        if found := _VARIABLE.fullmatch(expanded):
            is_global, name = found[2] == "global", found[3]
            index = (self._globals if is_global else self.locals).get(name)
            index = int(name) if re.fullmatch("[0-9]{1,9}", name) else index
            return None if index is None else (is_global, index)
        return None

    def memory(self, word: str) -> int | None:
        """Returns the index of the memory that a word alone means."""
        if word == "memory" and self._memories:
            return 0
        return self._memories.get(word) if word[:1] == "$" and not self._getter(word) else None

    def split_range(self, text: str) -> tuple[str, str] | None:
        """Returns `[MEMORY:]ADDRESS:LENGTH` as what a load takes, and the length."""
        words = text.split()
        if not words or self._getter(words[-1]):
            return None
        memory, _, rest = text.partition(":")
        if ":" in rest and (memory.isdigit() or self.memory(memory) is not None):
            text = f"{memory} {rest}"
        for colon in re.finditer(":", text):
            address, length = text[: colon.start()], text[colon.end() :].strip()
            if _NUMBER.fullmatch(length) or self._getter(length) or length.startswith("("):
                return address, length
        return None

    def _edits(self, text: str, parent: Node) -> Iterator[Edit]:
        parts = parent.parts
        for part in parts:
            if part.kind in _VALUES:
                yield self._operand(text, part, self._last_operand_type(parent))
        at = 0
        while parent.op and at < len(parts):
            head, rest = parts[at], parts[at + 1 :]
            yield from self._operands_in(text, head, has_more=bool(rest))
            if not (head.op and head.op.width and rest and rest[0].kind == HEAD):
                return
            yield Edit(rest[0].start, rest[0].start, "(")  # as in `i32.load local.get $p`
            yield Edit(parent.end, parent.end, ")")
            at += 1

    def _operands_in(self, text: str, head: Node, has_more: bool) -> Iterator[Edit]:
        """Yields edits for the operands that stand where an instruction's immediates do."""
        op = head.op
        assert op is not None
        words = [node for node in head.children[1:] if node.kind in _VALUES]
        if op.imm in (Imm.MEMARG, Imm.TABLE) and _takes_operands(head) and words and not has_more:
            *named, last = [text[word.start : word.end] for word in words]
            items: Sequence[Memory | Table] = self._module.memories
            if op.space == Space.TABLE:
                items = self._module.tables
            types = {
                name: item.limits.address
                for at, item in enumerate(items)
                for name in (item.spell(at), str(at))
            }
            if self._getter(last) or words[-1].kind == Token.NUMBER or last not in types:
                yield self._address(text, words[-1], types.get(named[0] if named else "0", I32))
        elif op.opens or op is ops.ELSE:
            for word in words:
                if op is ops.ELSE or word is not head.children[1]:  # which is the label
                    yield self._operand(text, word, I32)
        elif op.imm in _IMMEDIATE_COUNTS:
            params: Sequence[ValType] = op.signature.params if op.signature else ()
            for at, word in enumerate(words[_IMMEDIATE_COUNTS[op.imm] :]):
                yield self._operand(text, word, params[at] if at < len(params) else I32)

    def _last_operand_type(self, parent: Node) -> ValType:
        signature = parent.op.signature if parent.op else None
        return signature.params[-1] if signature and signature.params else I32

    def _address(self, text: str, word: Node, address_type: ValType) -> Edit:
        """Returns the edit for an address, which may be a narrower variable than it has to be."""
        edit, name = self._operand(text, word, address_type), text[word.start : word.end]
        own = self._module.globals[self._globals[name]].type if name in self._globals else None
        own = self._local_types[self.locals[name]] if name in self.locals else own
        is_narrow = (own, address_type) == (I32, I64)
        return edit._replace(text=f"(i64.extend_i32_u {edit.text})") if is_narrow else edit

    def _operand(self, text: str, word: Node, number_type: ValType) -> Edit:
        written = text[word.start : word.end]
        name = f"{number_type}.const" if word.kind == Token.NUMBER else self._getter(written)
        if not name:
            raise Refused(f"no local, global or memory is called {quote(written)}")
        return Edit(word.start, word.end, f"({name} {written})")

    def _getter(self, name: str) -> str:
        return "local.get" if name in self.locals else "global.get" if name in self._globals else ""


def is_load(op: Op) -> bool:
    """Returns whether an instruction reads memory at an address, and takes no other operand."""
    return bool(op.width) and op.notation.startswith("addr >")


def _takes_operands(word: Node) -> bool:
    op = word.op
    return (
        op is not None and not op.opens and op.notation.partition(">")[0].strip() not in ("", "…")
    )
