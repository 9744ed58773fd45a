"""Value numbering: two trees get the same number only if they are sure to give the same value.

One walk follows the code in order. It knows the number of what each local holds, forgets at a
loop whatever the loop writes, and keeps at a label what all the ways there agree on.
"""

import re
from typing import Final

from mypy_extensions import i64

from wat_lsp.optimizer.effects import (
    GLOBALS,
    MEMORY,
    STATE,
    describe_operator,
    local_bit,
    named_field,
)
from wat_lsp.optimizer.node import BlockScope, CodeNode
from wat_lsp.optimizer.operators import fold_node
from wat_lsp.optimizer.passes.peephole import constant_op
from wat_lsp.optimizer.tree import CodeTree
from wat_lsp.wasm.code import sole_literal
from wat_lsp.wasm.evaluate_integer import signed
from wat_lsp.wasm.instructions import OPS, Imm, Op, State
from wat_lsp.wasm.ops import (
    CALL,
    ELSE,
    GLOBAL_GET,
    GLOBAL_SET,
    I32_CONST,
    IF,
    LOCAL_GET,
    LOOP,
    REF_AS_NON_NULL,
    REF_CAST,
    REF_IS_NULL,
    REF_NULL,
    SELECT,
    STRUCT_GET,
    STRUCT_NEW,
    STRUCT_SET,
    TRY,
    TRY_TABLE,
)
from wat_lsp.wasm.types import FieldType, ValType

UNNUMBERED: Final = 0
NOT_CONSTANT: Final = -1
# Every label copies the state, so it is kept small. Later locals are never known.
_TRACKED_LOCALS: Final = 400
_ARRAY_READS: Final = frozenset([OPS[f"array.get{sign}"] for sign in ("", "_s", "_u")])
# For each store, the loads that read the same bytes.
_LOADS: Final = {
    store: [
        load
        for load in OPS.values()
        if load.width == store.width and re.fullmatch(r"\w+\.load(\d+_[su])?", load.name)
    ]
    for store in OPS.values()
    if re.fullmatch(r"\w+\.store\d*", store.name)
}
# For each store of a whole value, the load that gives it back.
_OPPOSITE_LOADS: Final = {
    store: load
    for store, loads in _LOADS.items()
    for load in loads
    if load.name.replace("load", "store") == store.name
}
_RESULT_BITS: Final = {
    load: 8 * OPS[load.name.partition(".")[0] + ".load"].width
    for loads in _LOADS.values()
    for load in loads
}


def _key(operator: int, first: int, second: int, third: int) -> object:
    """Returns a key for four numbers: where they fit, one word, which is far quicker to find."""
    if 0 <= operator < 0x400 and 0 <= first | second | third < 0x20000:
        return i64(operator) | i64(first) << 10 | i64(second) << 27 | i64(third) << 44
    return operator, first, second, third


class Numbering:
    """Gives equal values equal numbers.

    Call `visit` on each node of the flat code in turn. That sets its `number`.
    """

    def __init__(self, tree: CodeTree) -> None:
        self._context = tree.context
        self._types = tree.function.locals
        self._count = min(len(self._types), _TRACKED_LOCALS)
        # After the locals come two slots for the versions of the globals and of memory.
        self._masks = [local_bit(index) for index in range(self._count)] + [GLOBALS, MEMORY]
        self._state = [UNNUMBERED] * len(self._masks)
        self._reachable = True
        self._entries: list[list[int]] = []  # what a later arm of each open construct starts with
        self._arrivals: dict[BlockScope, list[int]] = {}
        self._known: dict[object, int] = {}
        self._targets: dict[ValType, int] = {}  # numbers for the types that are cast to
        self._fields: dict[tuple[int, ValType | None], int] = {}  # see `_field_key`
        self._holders = [-1]
        self.constants = [NOT_CONSTANT]  # by number
        self.null = self._fresh()
        self._non_null: set[int] = set()
        self._scratch = tree.root.copy()
        for index in range(tree.function.param_count, self._count):
            value_type = self._types[index]
            if value_type.heap is None:
                self._assign(index, self._constant(constant_op(value_type), 0))
            elif value_type.nullable:
                self._assign(index, self.null)

    def held_by(self, index: int) -> int:
        return self._state[index] if index < self._count else UNNUMBERED

    def holder(self, number: int) -> int:
        """Returns the local that has held this value the longest, or -1."""
        index = self._holders[number]
        return index if index >= 0 and self._state[index] == number else -1

    def visit(self, node: CodeNode) -> None:
        op = node.op
        node.number = UNNUMBERED
        if op.imm == Imm.LOCAL:
            number = self.held_by(node.index) if op is LOCAL_GET else node.kids[0].number
            node.number = number or self._fresh()
            self._assign(node.index, node.number)
            if op is not LOCAL_GET and not node.kids[0].type.defaultable:
                self._non_null.add(node.number)
        elif op.is_literal:
            node.number = self._constant(op, node.value)
        elif op.opens or op.closes or op.divides:
            self._control(node)
        else:
            for target in node.targets:
                self._arrive(target, self._state)
            if op.terminates:
                self._reachable = False
            elif not node.inert and node.writes & STATE:
                self._scratch.become(node)
                describe_operator(self._context, self._scratch)
                self._forget_state(self._scratch.writes)
                if not self._scratch.writes and node.pushes == 1:
                    node.number = self._operation(node)
                elif self._context.is_final and node.kids and node.kids[-1].number:
                    self._remember(node)
            elif node.pushes == 1 and not node.targets:
                node.number = self._operation(node)

    def _fresh(self) -> int:
        self._holders.append(-1)
        self.constants.append(NOT_CONSTANT)
        return len(self.constants) - 1

    def _assign(self, index: int, number: int) -> None:
        if index < self._count:
            self._state[index] = number
            if self.holder(number) < 0:
                self._holders[number] = index

    def _look_up(self, key: object) -> int:
        number = self._known.get(key, UNNUMBERED)
        if not number:
            number = self._known[key] = self._fresh()
        return number

    def _constant(self, op: Op, value: int) -> int:
        number = self._look_up(_key(op.number, value, 0, 0))
        self.constants[number] = value
        return number

    def _version(self, slot: int) -> int:
        if not self._state[slot]:
            self._state[slot] = self._fresh()
        return self._state[slot]

    def _operation(self, node: CodeNode) -> int:
        op = node.op
        kids = node.kids
        if op is STRUCT_NEW and self._context.is_final:
            return self._new_struct(node)
        for kid in kids:
            if not kid.number:
                return UNNUMBERED
        if op is REF_NULL:
            return self.null
        if op is REF_IS_NULL and not kids[0].flags:
            is_null = kids[0].number == self.null
            if is_null or kids[0].number in self._non_null:
                return self._constant(I32_CONST, int(is_null))
        if op is GLOBAL_GET:
            return self._global(node)
        if op is CALL and node.type.heap is None:
            return self._call(node)
        if op.imm == Imm.MEMARG and not op.atomic:
            return self._look_up(self._load_key(op, node))
        if op.imm == Imm.FIELD and self._context.is_final:
            if kids[0].op is STRUCT_NEW and kids[0].flags:
                return UNNUMBERED  # its value may be known, but another field may trap
            key = self._field_key(op, kids[0].number, node.source.field, named_field(node))
            return self._look_up(key)
        if op in _ARRAY_READS and self._context.is_final:
            version = self._version(self._count + 1)
            element = node.type if node.type.heap is None else None  # as in `_field_key`
            return self._look_up((op.number, kids[0].number, kids[1].number, version, element))
        if (op is REF_CAST or op is REF_AS_NON_NULL) and self._context.is_final:
            check = self._targets.setdefault(node.type, len(self._targets))
            return self._look_up(_key(op.number, kids[0].number, check, 0))
        if op is SELECT and node.type.heap is None:
            return self._look_up(_key(op.number, kids[0].number, kids[1].number, kids[2].number))
        if op.signature is None or not kids or op.reads & ~State.LENGTHS or op.allocates:
            return UNNUMBERED
        first = kids[0].number
        second = kids[-1].number
        if self.constants[first] != NOT_CONSTANT and self.constants[second] != NOT_CONSTANT:
            operands = [self.constants[kid.number] for kid in kids]
            value = None if NOT_CONSTANT in operands else fold_node(node, operands)
            if value is not None:
                return self._constant(constant_op(node.type), value)
        if op.imm != Imm.NONE or len(kids) > 2:
            return UNNUMBERED
        mirrored = op.mirror
        if mirrored is not None and second < first:
            return self._look_up(_key(mirrored.number, second, first, 0))
        return self._look_up(_key(op.number, first, second, 0))

    def _call(self, node: CodeNode) -> int:
        """Numbers a call that writes nothing by its arguments and the state that it reads."""
        reads = self._context.calls[node.index][1]
        of_globals = self._version(self._count) if reads & GLOBALS else 0
        of_memory = self._version(self._count + 1) if reads & MEMORY else 0
        number = self._look_up(_key(CALL.number, node.index, of_globals, of_memory))
        for kid in node.kids:
            number = self._look_up(_key(CALL.number, -1, number, kid.number))
        return number

    def _load_key(self, load: Op, access: CodeNode) -> object:
        place = load.number + (access.index << 10)
        return _key(place, access.kids[0].number, access.value, self._version(self._count + 1))

    def _field_key(self, op: Op, owner: int, index: int, field: FieldType) -> object:
        """Tells fields apart by their types too, since one null can stand for any two structs.

        An immutable reference is the exception: a subtype may narrow it.
        """
        is_invariant = field.mutable or field.type.heap is None
        identity = (index, field.type if is_invariant else None)
        place = self._fields.setdefault(identity, len(self._fields))
        return _key(op.number, owner, place, self._version(self._count + 1) if field.mutable else 0)

    def _new_struct(self, node: CodeNode) -> int:
        number = self._fresh()
        definition = node.source.type
        assert definition is not None
        for at, kid in enumerate(node.kids):
            if kid.number:
                key = self._field_key(STRUCT_GET, number, at, definition.fields[at])
                self._known[key] = kid.number
        return number

    def _remember(self, write: CodeNode) -> None:
        """Notes what reading gives, just after a write has begun a new version of the state."""
        op = write.op
        number = write.kids[-1].number
        place = write.kids[0].number
        if op is GLOBAL_SET:
            self._known[_key(GLOBAL_GET.number, write.index, self._version(self._count), 0)] = (
                number
            )
        elif op is STRUCT_SET and place:
            key = self._field_key(STRUCT_GET, place, write.source.field, named_field(write))
            self._known[key] = number
        elif op in _LOADS and place:
            if self.constants[number] != NOT_CONSTANT:
                for load in _LOADS[op]:
                    loaded = self._loaded(load, self.constants[number])
                    self._known[self._load_key(load, write)] = loaded
            elif op in _OPPOSITE_LOADS:
                self._known[self._load_key(_OPPOSITE_LOADS[op], write)] = number

    def _loaded(self, load: Op, stored: int) -> int:
        """Returns the number of what a load gives where a constant was stored."""
        assert load.signature is not None
        width = 8 * load.width
        bits = signed(stored, width) if load.name.endswith("_s") else stored & (1 << width) - 1
        mask = (1 << _RESULT_BITS[load]) - 1
        return self._constant(constant_op(load.signature.results[0]), bits & mask)

    def _global(self, node: CodeNode) -> int:
        item = self._context.module.globals[node.index]
        if item.mutable or not self._context.is_final:
            return self._look_up(_key(node.op.number, node.index, self._version(self._count), 0))
        if literal := sole_literal(item.init):
            return self._constant(literal.op, literal.value)
        return self._look_up(_key(node.op.number, node.index, 0, 0))

    def _forget_state(self, writes: int) -> None:
        if writes & GLOBALS:
            self._state[self._count] = UNNUMBERED
        if writes & MEMORY:
            self._state[self._count + 1] = UNNUMBERED

    def _without(self, writes: int) -> list[int]:
        state = self._state.copy()
        for slot in range(len(state)):
            if self._masks[slot] & writes:
                state[slot] = UNNUMBERED
        return state

    def _arrive(self, label: BlockScope, state: list[int]) -> None:
        if label.is_loop or not label.depth:
            return
        merged = self._arrivals.get(label)
        if merged is None:
            self._arrivals[label] = state.copy()
            return
        for slot in range(len(state)):
            if merged[slot] != state[slot]:
                merged[slot] = UNNUMBERED

    def _control(self, node: CodeNode) -> None:
        op = node.op
        scope = node.scope
        if op.opens:
            entry = self._state
            if op is LOOP:
                self._state = self._without(node.writes)
            elif op is TRY or op is TRY_TABLE:
                entry = self._without(node.writes)
                for target in node.targets:
                    self._arrive(target, entry)
            elif op is IF and len(scope.arms) == 1:
                self._arrive(scope, entry)
            elif op is IF:
                entry = entry.copy()
            self._entries.append(entry)
        elif op.divides:
            if self._reachable:
                self._arrive(scope, self._state)
            self._state = self._entries[-1] if op is ELSE else self._entries[-1].copy()
        elif scope.depth:
            self._entries.pop()
            if scope in self._arrivals:
                if self._reachable:
                    self._arrive(scope, self._state)
                self._state = self._arrivals.pop(scope)
        self._reachable = True
