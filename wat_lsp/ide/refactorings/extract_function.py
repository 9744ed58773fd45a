"""Extracts a function from a selection.

The new function takes the stack values and the locals that the code reads. It returns the values
that the code leaves, then what its exits need, and last the locals that are read later.
"""

from collections.abc import Iterator
from functools import partial

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.ide.rewriting.action import EXTRACT_FUNCTION, Action, Refusal
from wat_lsp.ide.rewriting.fields import (
    field_end,
    last_declaring,
    numbered_references,
    renumber,
)
from wat_lsp.ide.rewriting.locals import NewLocals, declaration_of, default_value
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.ide.rewriting.soundness import require_known_code, require_named_types, with_locals_set
from wat_lsp.ide.rewriting.spelling import writable_type
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.patch import Patch, enclosed, instruction, placed
from wat_lsp.syntax.stretch import Stretch, selected_stretch
from wat_lsp.text.references import FUNCTION_LABEL, Reference, Role
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import FUNCTION, label_types
from wat_lsp.wasm.flow import Flow
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.liveness import live_locals
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import fresh_name, spell_id
from wat_lsp.wasm.subtyping import all_match
from wat_lsp.wasm.types import I32, ValType


def offer(site: Site) -> Iterator[Action]:
    is_inside = site.field.offset < site.start and site.end <= site.field.end
    if site.code and site.selected and is_inside and site.code_is_valid:
        name = spell_id(fresh_name("extracted", site.analysis.scope.spaces[Space.FUNC].indices))
        edits = partial(_extract, site, site.code, name)
        action = Action("Extract a function", edits, EXTRACT_FUNCTION, len(site.text))
        yield action.naming(name, site.field.offset)


def _extract(site: Site, code: Code, name: str) -> list[Edit]:
    require_known_code(site.analysis, site.field)
    require_named_types(site.analysis)
    stretch = selected_stretch(code, site.selected)
    if not stretch.stands_together():
        raise Refusal("the selection holds only a part of a folded instruction")
    return _Extraction(site, stretch, name).edits()


class _Exit:
    """A label outside the stretch that its code branches to. A block stands in for it."""

    def __init__(self, label: str, types: tuple[ValType, ...], branch: str) -> None:
        self.label = label
        self.types = types
        self.branch = branch  # what the caller does
        self.holders: list[str] = []  # the new function's locals for what the branch carries


class _Extraction:
    """The edits of one extraction: the new function, and the call that replaces the stretch."""

    def __init__(self, site: Site, stretch: Stretch, name: str) -> None:
        self.site = site
        self.stretch = stretch
        self.code = code = stretch.code
        self.name = name
        self.patch = Patch(site.source)
        self.write = partial(instruction, stretch.is_folded)
        self.references = site.analysis.references_in(site.field)
        self.names = set(code.body.local_names.values())
        self.left = stretch.signature.results
        self.exits: list[_Exit] = []
        self.new_locals: list[str] = []
        instrs = [code.instrs[at] for at in stretch.positions]
        self.has_tail_call = any(one.op.calls and one.op.terminates for one in instrs)
        self.used = sorted({one.index for one in instrs if one.op.imm == Imm.LOCAL})

    def edits(self) -> list[Edit]:
        code, stretch = self.code, self.stretch
        self._redirect_exits()
        passed, returned = self._shared_locals()
        taken = [self._fresh("value") for _ in stretch.signature.params]
        own = [local for local in self.used if local not in passed]
        names = {local: self._local_name(local) for local in self.used}
        for use in self._uses_inside(Space.LOCAL):
            if not use.name:
                self.patch.edits.append(Edit(use.start, use.end, names[use.index]))
        params = [*zip(taken, stretch.signature.params, strict=True)]
        params += [(names[local], code.locals[local]) for local in passed]
        head = [f"func {self.name}", *(f"(param {a} {writable_type(b)})" for a, b in params)]
        if results := self._results(returned):
            head.append(f"(result {' '.join(map(writable_type, results))})")
        start, end = self._moved_range()
        body = [*(self.write(f"local.get {one}") for one in taken), self.patch.block(start, end)]
        if not (stretch.falls_through or code.instrs[stretch.outermost[-1]].op.terminates):
            body.append(self.write("unreachable"))  # its dead code may leave any values
        body = self._with_endings(body, [self.write(f"local.get {names[i]}") for i in returned])
        declarations = [self._declaration(local, names[local]) for local in own] + self.new_locals
        self.patch.put(start, end, self._call(passed, returned))
        self._add_function(enclosed(self.site.source, " ".join(head), declarations + body))
        return with_locals_set(self.site.analysis, self.patch.edits, code.locals)

    def _redirect_exits(self) -> None:
        """Makes each branch that leaves the stretch go to a block that stands for its label."""
        code, stretch = self.code, self.stretch
        around = code.around(stretch.first)
        openers = {FUNCTION_LABEL if at == FUNCTION else code.instrs[at].start: at for at in around}
        branches = [use for use in self._uses_inside(Space.LABEL) if use.index in openers]
        returns = [at for at in stretch.positions if code.instrs[at].op is ops.RETURN]
        is_last = stretch.last == len(code.instrs) - 2
        # At its end, the function's own way out serves the new one too.
        if is_last and (returns or branches or self.has_tail_call) and not self._keeps_values():
            self.left = code.func.type.signature.results
            return
        if self.has_tail_call:
            raise Refusal("a tail call can be extracted only with all the code after it")
        exits: dict[int, _Exit] = {}
        labels = {code.instrs[at].detail.label for at in stretch.positions}
        for opener in [openers[use.index] for use in branches] + [FUNCTION for _ in returns[:1]]:
            if opener not in exits:
                exits[opener] = self._new_exit(opener, around, labels)
        for use in branches:
            at = code.holding(use.start) or 0
            op, carried = code.instrs[at].op, exits[openers[use.index]].types
            if op is ops.BR_TABLE and not all_match(code.pops(at)[:-1], carried):
                raise Refusal("this code is unreachable, so the types of its values are unknown")
            if op is ops.RETHROW or op is ops.DELEGATE:
                raise Refusal(f"the `{op.name}` refers to a label outside the selection")
            self.patch.edits.append(Edit(use.start, use.end, exits[openers[use.index]].label))
        self.patch.edits += [code.rename(at, f"br {exits[FUNCTION].label}") for at in returns]
        self.exits = list(exits.values())

    def _keeps_values(self) -> bool:
        """Returns whether the stack holds values under those that the stretch takes."""
        return len(self.code.stack(self.stretch.first)) > len(self.stretch.signature.params)

    def _new_exit(self, opener: int, around: list[int], labels: set[str]) -> _Exit:
        if opener == FUNCTION:
            own, types, branch = "return", self.code.func.type.signature.results, "return"
        else:
            instr = self.code.instrs[opener]
            own, types = instr.detail.label, label_types(instr.op, instr.detail.signature)
            depth = around.index(opener)
            is_hidden = any(self.code.instrs[at].detail.label == own for at in around[:depth])
            branch = f"br {spell_id(own) if own and not is_hidden else depth}"
        label = fresh_name(own or "exit", labels)
        labels.add(label)
        return _Exit(spell_id(label), types, branch)

    def _shared_locals(self) -> tuple[list[int], list[int]]:
        """Returns the locals that the new function takes, and those that it returns."""
        code, positions = self.code, self.stretch.positions
        flow = Flow(code.instrs)
        live = live_locals(code.instrs)
        written = needed = 0
        for at in positions:
            instr = code.instrs[at]
            if instr.op is ops.LOCAL_SET or instr.op is ops.LOCAL_TEE:
                written |= 1 << instr.index
            for later in flow.successors[at]:
                if later not in positions and later not in flow.handlers[at]:
                    needed |= live[later]
        caught = {later for at in positions for later in flow.handlers[at]}
        outer = flow.handlers_around[positions.start]
        for handler in caught - set(positions):
            if handler not in outer:
                needed |= live[handler]
            elif lost := [local for local in self.used if (written & live[handler]) >> local & 1]:
                raise Refusal(
                    f"a handler may read local {quote(code.spell_local(lost[0]))}, whose value an"
                    " exception would not carry out of the new function"
                )
        returned = written & needed
        passed = live_locals(code.instrs[positions.start : positions.stop + 1], returned)[0]
        return (
            [local for local in self.used if passed >> local & 1],
            [local for local in self.used if returned >> local & 1],
        )

    def _results(self, returned: list[int]) -> list[ValType]:
        carried = [type for one in self.exits for type in one.types]
        choice = [I32] if self._has_choice else []
        return [*self.left, *choice, *carried, *(self.code.locals[local] for local in returned)]

    @property
    def _has_choice(self) -> bool:
        """Whether the code can end in several ways, so that the caller must be told which."""
        return len(self.exits) + self.stretch.falls_through > 1

    def _with_endings(self, body: list[str], returned: list[str]) -> list[str]:
        """Adds what gives the results, after the code and after the block of each exit."""
        write = self.write
        if not self._has_choice:
            return ([self._in_block(self.exits[0], body)] if self.exits else body) + returned
        for one in self.exits:
            one.holders = [self._new_local("carried", type) for type in one.types]
        carried = [write(f"local.get {holder}") for one in self.exits for holder in one.holders]
        ending = [write("i32.const 0"), *carried, *returned] if self.stretch.falls_through else []
        for number, one in enumerate(self.exits, 1):
            leaving = self._handing(ending, "return") if ending else []
            body = [self._in_block(one, body + leaving)]
            body += [write(f"local.set {holder}") for holder in reversed(one.holders)]
            ending = [write(default_value(type)) for type in self.left]
            ending += [write(f"i32.const {number}"), *carried, *returned]
        return body + ending

    def _handing(self, values: list[str], head: str) -> list[str]:
        """Returns an instruction after its last operands, folded with them if it has no others."""
        return [*values, self.write(head)] if self.left else [self.write(head, *values)]

    def _in_block(self, target: _Exit, body: list[str]) -> str:
        result = f" (result {' '.join(map(writable_type, target.types))})" if target.types else ""
        head = f"block {target.label}{result}"
        return enclosed(self.site.source, head, body, self.stretch.is_folded)

    def _call(self, passed: list[int], returned: list[int]) -> list[str]:
        """Returns the code that takes the place of the stretch."""
        code, write = self.code, self.write
        arguments = [write(f"local.get {code.spell_local(local)}") for local in passed]
        call = write(f"{'return_call' if self.has_tail_call else 'call'} {self.name}", *arguments)
        sets = [f"local.set {code.spell_local(local)}" for local in reversed(returned)]
        if len(self._results(returned)) == len(sets) == 1:
            lines = [write(sets[0], call)]
        else:
            lines = [call, *map(write, sets)]
        if self._has_choice:
            return self._with_dispatch(lines)
        if self.exits:
            return [*lines, write(self.exits[0].branch)]
        is_dead_end = not (self.stretch.falls_through or self.stretch.last == len(code.instrs) - 2)
        return [*lines, write("unreachable")] if is_dead_end or self._lacks_results() else lines

    def _lacks_results(self) -> bool:
        ends_function = not self.stretch.falls_through and not self.has_tail_call
        wanted = self.code.func.type.signature.results
        return ends_function and (self.left != wanted or self._keeps_values())

    def _with_dispatch(self, lines: list[str]) -> list[str]:
        """Adds the code that takes the exit whose number the call gave."""
        write, added = self.write, NewLocals(self.code)
        holders = [[added.add("carried", type) for type in one.types] for one in self.exits]
        lines += [write(f"local.set {name}") for names in holders[::-1] for name in names[::-1]]
        tests = [[lines.pop()] if len(lines) == 1 and not self.left else []]
        if len(self.exits) > 1:
            chosen = added.add("exit", I32)
            lines.append(write(f"local.set {chosen}", *tests[0]))
            numbers = [write(f"i32.const {index + 1}") for index in range(len(self.exits))]
            tests = [[write("i32.eq", write(f"local.get {chosen}"), one)] for one in numbers]
        for one, names, test in zip(self.exits, holders, tests, strict=True):
            values = [write(f"local.get {name}") for name in names]
            keyword, _, label = one.branch.partition(" ")
            if one is self.exits[-1] and not self.stretch.falls_through:
                lines.append(write(one.branch, *values))
            elif label and not names:
                lines.append(write(f"br_if {label}", *test))
            else:
                deeper = f"{keyword} {int(label) + 1}" if label.isdigit() else one.branch
                lines.append(self._conditional(test, write(deeper, *values)))
        self.patch.edits += added.declarations(self.site.node)
        return lines

    def _conditional(self, test: list[str], action: str) -> str:
        if self.stretch.is_folded:
            return self.write("if", *test, f"(then {action})")
        return "\n".join([*test, enclosed(self.site.source, "if", [action], False)])

    def _moved_range(self) -> tuple[int, int]:
        """Returns the stretch's text, with the selected comments above and those beside it."""
        site, (start, end) = self.site, self.stretch.range
        if site.source.starts_line(start):
            end = site.source.line_rest_end(end) or end
            above = site.source.remarks(self.code.floor(start), start) if site.start < start else []
            for remark in reversed(above):
                is_next = not site.text[remark.end : start].strip()
                if is_next and remark.start >= site.start and site.source.starts_line(remark.start):
                    start = remark.start
        return start, site.source.blanks_start(end)

    def _declaration(self, local: int, name: str) -> str:
        """Declares a local in the new function. One that only it uses moves, with its comments."""
        start, end = self.stretch.range
        uses = [one for one in self.references if one.space == Space.LOCAL]
        outside = [one for one in uses if one.index == local and not start <= one.start < end]
        is_parameter = local < len(self.code.func.type.signature.params)
        if is_parameter or len(outside) > 1 or not all(one.name for one in uses):
            return f"(local {name} {writable_type(self.code.locals[local])})"
        site = self.site
        declaration = declaration_of(site.source, site.header, outside[0].start, outside[0].end)
        self.patch.edits += declaration.removal()
        clause = Patch(site.source).block(declaration.start, declaration.end)
        return clause + site.text[slice(*declaration.trailing)]

    def _add_function(self, function: str) -> None:
        """Puts the function after its caller, or last if that would shift an index."""
        site, field = self.site, self.site.field

        def shifted(index: int) -> int:
            return index + (index > site.field.index)

        numbered = numbered_references(site.analysis, Space.FUNC)
        if any(renumber(site.text, [one], Space.FUNC, shifted) for one in numbered):
            field = last_declaring(site.analysis, Space.FUNC) or field
        source, end = site.source, field_end(site.text, field)
        at = source.line_rest_end(end) or end
        text = placed(source, "\n\n" + function, source.indent_at(field.offset))
        self.patch.edits.append(Edit(at, at, text))

    def _uses_inside(self, space: int) -> list[Reference]:
        start, end = self.stretch.range
        inside = (one for one in self.references if one.space == space and start <= one.start < end)
        return [one for one in inside if one.role in (Role.USE, Role.WRITE)]

    def _local_name(self, local: int) -> str:
        name = self.code.body.local_names.get(local)
        return spell_id(name) if name else self._fresh(f"local{local}")

    def _fresh(self, stem: str) -> str:
        name = fresh_name(stem, self.names)
        self.names.add(name)
        return spell_id(name)

    def _new_local(self, stem: str, type: ValType) -> str:
        default_value(type)  # refuses a type without one: the local may be read before it is set
        name = self._fresh(stem)
        self.new_locals.append(f"(local {name} {writable_type(type)})")
        return name
