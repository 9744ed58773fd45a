"""Puts the expression that a local was set to in the place of each read of that value."""

from collections.abc import Collection, Iterator
from functools import cached_property, partial
from itertools import takewhile
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.ide.rewriting.action import INLINE_LOCAL, Action, Doubtful, Refusal
from wat_lsp.ide.rewriting.effects import ModuleEffects, access_the_same, branches_out
from wat_lsp.ide.rewriting.fields import renumber
from wat_lsp.ide.rewriting.locals import declaration_of
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.ide.rewriting.soundness import require_known_code, with_locals_set
from wat_lsp.ide.rewriting.spelling import writable_type
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.patch import Patch, enclosed
from wat_lsp.syntax.stretch import Stretch, expression_ending
from wat_lsp.text.references import Role
from wat_lsp.wasm import ops
from wat_lsp.wasm.flow import ENTRY, Flow
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.spaces import Space

# In instructions. Editors list actions at every move of the cursor.
_MOST_JUDGED_WHEN_LISTED: Final = 1_000
_MOVES_A_TRAP: Final = "This may change whether or when the program traps."
_MAY_BE_CHANGED: Final = "This changes the program if {} writes what the value reads."
_TRUSTS_IMPORTS: Final = (
    "This changes the program unless the imported functions that run here only compute a value."
)
_ANYWAY: Final = "Inline the local anyway?"


def offer(site: Site) -> Iterator[Action]:
    code, position, reference = site.code, site.position, site.reference
    if code is None or not site.code_is_valid:
        return
    if position is not None and code.instrs[position].op.imm == Imm.LOCAL:
        local = code.instrs[position].index
    elif reference and reference.space == Space.LOCAL and reference.role == Role.DEFINITION:
        local = reference.index
    else:
        return
    is_write = position is not None and code.instrs[position].op is not ops.LOCAL_GET
    if not is_write and local < len(code.func.type.signature.params):
        return
    inlining = _Inlining(site, code, local, position)
    title = f"Inline local {quote(code.spell_local(local))}"

    def edits() -> list[Edit]:
        found, action.question = inlining.edits()
        return [Doubtful.of_all(site.text, found)] if action.question else found

    action = Action(title, edits, INLINE_LOCAL, site.field.length)
    action.question = _ANYWAY  # so that no editor gets its edits without being asked
    if len(code.instrs) > _MOST_JUDGED_WHEN_LISTED:
        yield action
    elif not inlining.is_updated():
        yield action.requiring(inlining.require_one_value)


class _Inlining:
    """One value of a local: the write at the cursor, or the one that the read there sees."""

    def __init__(self, site: Site, code: Code, local: int, position: int | None) -> None:
        self.site = site
        self.code = code
        self.local = local
        self.position = position
        self.effects = ModuleEffects(site.analysis)

    @cached_property
    def flow(self) -> Flow:
        return Flow(self.code.instrs)

    @cached_property
    def uses(self) -> list[int]:
        return self.flow.uses_of(self.local)

    @cached_property
    def writes(self) -> list[int]:
        instrs, position = self.code.instrs, self.position
        if position is None:
            return [at for at in self.uses if instrs[at].op is not ops.LOCAL_GET]
        is_read = instrs[position].op is ops.LOCAL_GET
        return self.flow.writes_for([position], self.local) if is_read else [position]

    @cached_property
    def reads(self) -> list[int]:
        return self.flow.reads_of(self.writes, self.local)

    @cached_property
    def rivals(self) -> list[int]:
        """The writes, this one among them, that its reads may see."""
        return self.flow.writes_for(self.reads, self.local)

    def is_updated(self) -> bool:
        """Returns whether the value is one of a counter's or an accumulator's several."""
        if len(self.rivals) < 2:
            return False
        writes = [write for write in self.rivals if write != ENTRY]
        values = filter(None, (expression_ending(self.code, write - 1) for write in writes))
        return any(at in value.positions for value in values for at in self.uses)

    def require_one_value(self) -> Stretch:
        """Returns the value's code. Refuses what the function's own code rules out."""
        if len(self.writes) > 1:
            raise Refusal("the local may have its value from several places")
        if not self.writes or self.writes[0] == ENTRY:
            raise Refusal("nothing sets the local before it is read")
        write, instrs = self.writes[0], self.code.instrs
        if not self.reads and instrs[write].op is not ops.LOCAL_TEE:
            raise Refusal("nothing reads this value")
        if len(self.rivals) > 1:
            raise Refusal("a read of this value may also see another value of the local")
        value = expression_ending(self.code, write - 1)
        if value is None:
            raise Refusal("the value does not come from one expression just before it is set")
        if any(read in value.positions for read in self.reads):
            raise Refusal("the value is made from its own last value")
        # This is called for its refusal, and without calls: reading callees is too slow for a menu.
        self._suspects([at for at in value.positions if not instrs[at].op.calls], False)
        return value

    @cached_property
    def on_the_way(self) -> list[int]:
        """What may run between the write and a read."""
        return sorted(self.flow.before(self.reads, self.local) - set(self.writes))

    def edits(self) -> tuple[list[Edit], str]:
        """Returns the edits, and what to ask the user first if they may change a run."""
        site, code = self.site, self.code
        require_known_code(site.analysis, site.field)
        value = self.require_one_value()
        write, reads = self.writes[0], self.reads
        question = self._doubt(value)
        patch = Patch(site.source)
        is_parameter = self.local < len(code.func.type.signature.params)
        if len(self.uses) == len(reads) + 1 and not is_parameter:
            patch.edits += _without_local(site, self.local)
        moved = Patch(site.source, patch.edits).block(*value.range)
        for read in reads:
            start, end = code.range(read)
            remarks = [remark.text for remark in site.source.remarks(start, end)]
            patch.put(start, end, [*remarks, _fitted(value, moved, read)])
        if code.instrs[write].op is ops.LOCAL_TEE:
            patch.edits += code.unwrap(write)
        else:
            _remove_write(patch, value, write)
        return with_locals_set(site.analysis, patch.edits, code.locals), question

    def _doubt(self, value: Stretch) -> str:
        """Returns what the user has to judge, which is nothing if the change is surely right."""
        try:
            doubts = self._doubts(value)
        except Refusal:
            self.effects = ModuleEffects(self.site.analysis, trusts_imports=True)
            doubts = [_TRUSTS_IMPORTS, *self._doubts(value)]
        return " ".join([*doubts, _ANYWAY]) if doubts else ""

    def _doubts(self, value: Stretch) -> list[str]:
        suspects = [self.code.describe(at) for at in self._suspects(value.positions, True)]
        doubts = [] if self._require_movable(value) else [_MOVES_A_TRAP]
        if suspects:
            others = ", or other code on the way," if len(suspects) > 1 else ""
            doubts.insert(0, _MAY_BE_CHANGED.format(suspects[0] + others))
        return doubts

    def _require_movable(self, value: Stretch) -> bool:
        """Refuses unless the value's effects happen as they did.

        Returns whether that also holds for a run that traps.
        """
        code, write, reads = self.code, self.writes[0], self.reads
        effects_of = partial(self.effects.of, code)
        effects = effects_of(value.positions)
        is_tee = code.instrs[write].op is ops.LOCAL_TEE
        if not reads:
            return True
        if any(branches_out(code, at, value.positions) for at in value.positions):
            raise Refusal("the value has a branch out of it")
        has_effect = bool(effects.writes or effects.leaves)
        if len(reads) + is_tee > 1 and (has_effect or effects.allocates):
            raise Refusal("the value has an effect, which would then happen more than once")
        if is_tee:
            return True
        around = code.around(reads[0])
        entered = {code.instrs[at].op for at in takewhile(lambda at: at > write, around)}
        is_next = write < reads[0] and code.openers[write] in around
        runs_once = is_next and entered <= {ops.BLOCK}
        if (has_effect and not runs_once) or (
            effects.allocates and (not is_next or ops.LOOP in entered)
        ):
            raise Refusal("the value has an effect, and would no longer run exactly once")
        between = effects_of(range(write + 1, reads[0]))
        if has_effect and not effects.commute_unless_trapping(between):
            raise Refusal("the value has an effect, which would then happen in another order")
        return effects.are_none or (runs_once and effects.commute_with(between))

    def _suspects(self, value: Collection[int], with_calls: bool) -> list[int]:
        """Returns what may write, on the way to a read, what the value reads.

        Refuses if the code shows that one of them does.
        """
        code = self.code
        effects = self.effects.of(code, value)
        loads = [at for at in value if code.instrs[at].op.reads and not code.instrs[at].op.calls]
        suspects: list[int] = []
        for at in self.on_the_way if effects.reads else []:
            op = code.instrs[at].op
            if not op.writes or (op.calls and not with_calls):
                continue
            own = self.effects.of(code, [at])
            if not own.change(effects):
                continue
            if own.plainly_change(effects) or any(access_the_same(code, at, one) for one in loads):
                raise Refusal(f"{code.describe(at)} may change what the value is made from")
            suspects.append(at)
        return suspects


def _fitted(value: Stretch, text: str, read: int) -> str:
    """Returns the value's text for the place of a read. A folded operand cannot be flat code."""
    code = value.code
    if all(map(code.is_folded, value.outermost)) or not code.must_be_folded(read):
        return text
    if value.first == value.last and "\n" not in text:
        return f"({text})"
    return enclosed(
        code.source, f"block (result {writable_type(value.signature.results[0])})", [text]
    )


def _remove_write(patch: Patch, value: Stretch, write: int) -> None:
    """Removes a `local.set` and its value. The comments in the value have moved with it."""
    code, source = value.code, patch.source
    (first, last), (start, end) = value.range, code.range(write)
    start, end = min(first, start), max(last, end)
    if not Stretch(code, value.first, write).stands_together():
        raise Refusal("the `local.set` shares its parentheses with other code")
    patch.take(start, end)
    remarks = source.remarks(start, first) + source.remarks(last, end)
    if remarks:
        patch.put(start, end, [remark.text for remark in remarks])
    else:
        patch.edits.append(source.remove(start, end))


def _without_local(site: Site, local: int) -> list[Edit]:
    """Removes a local's declaration, whose comments stay, and renumbers the later ones."""
    references = site.analysis.references_in(site.field)
    definition = next(one for one in references if (one.space, one.index) == (Space.LOCAL, local))
    declaration = declaration_of(site.source, site.header, definition.start, definition.end)
    if site.source.has_name_annotation(declaration.start, declaration.end):
        return []
    removal = site.source.replace(declaration.code_start, declaration.end, "")
    return [removal, *renumber(site.text, references, Space.LOCAL, lambda i: i - (i > local))]
