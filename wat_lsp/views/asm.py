"""The machine code view: what Cranelift makes of each function, under the lines it comes from."""

from bisect import bisect_right
from functools import partial
from importlib.util import find_spec
from typing import Final

from wat_lsp.binary.offsets import BodyOffsets, offsets_as_written
from wat_lsp.binary.writer import encode_module
from wat_lsp.diagnostics.wording import count
from wat_lsp.engine.machine_records import MachineCode, MachineFunction, MachineInstr
from wat_lsp.printing.function import FunctionHead
from wat_lsp.printing.instructions import spell_code
from wat_lsp.printing.printed_names import PrintedNames
from wat_lsp.size.lines_view import shown_source
from wat_lsp.system.progress import Progress
from wat_lsp.text.lines import LineIndex
from wat_lsp.views.compile import compile
from wat_lsp.views.excerpt import excerpt_around, plain_imports
from wat_lsp.views.level import Level
from wat_lsp.views.refusals import NoSubject
from wat_lsp.views.rendering import Rendering, ViewOptions
from wat_lsp.views.stored import AnalysedText, FunctionCode
from wat_lsp.views.subject import Subject
from wat_lsp.views.wasmtime_child import ask_wasmtime
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.listing import Listing
from wat_lsp.wasm.source import Span

_LONGEST_LINE: Final = 200  # of a longer one, a heading shows only the instruction
_NO_SOURCE: Final = ";; (no line)"


def render(subject: Subject, options: ViewOptions, progress: Progress) -> Rendering:
    """Returns the view. Raises NoSubject if Wasmtime is absent, or cannot compile the code."""
    if find_spec("wasmtime") is None:
        raise NoSubject("machine code comes from Wasmtime, which only the installed server has")
    stored = subject.stored
    lines = LineIndex(stored.analysis.text) if isinstance(stored, AnalysedText) else None
    compiled = compile(subject, options.level, progress, skipped=options.skipped)
    if subject.function is None:
        whole = module = compiled.written_module
        indices = list(range(len(module.funcs)))
        module.imports = plain_imports(module)
        wanted = [index for index in indices if not module.funcs[index].imported]
    else:
        code = compiled.written_code()
        whole, (module, indices) = code.module, excerpt_around(code)
        wanted = [indices.index(subject.function)]
    encoded = encode_module(module, customs=[])
    machine = ask_wasmtime(partial(_ask, encoded.data, wanted))
    if machine.functions is None:
        raise NoSubject(f"Wasmtime cannot compile {subject.name}: {machine.refusal}")

    listing, names = Listing(), PrintedNames(whole, invent=False)
    offsets = offsets_as_written(module, encoded)
    for place, function in machine.functions.items():
        index = indices[place]
        if subject.function is None:
            body = module.funcs[index].body
            assert body is not None
            code = FunctionCode(whole, index, body)
        if listing.lines:
            listing.add("")
        func = whole.funcs[index]
        size = count(function.size, "byte")
        listing.add(f";; func {func.spell(index)}: {size} of {machine.architecture}", func.span)
        _Lister(code, offsets[place], indices, names, lines).add(listing, function)
    if not wanted:
        listing.add(";; the module defines no function")
    title = f"Machine code of {subject.name}{' (optimized)' if options.level is Level.FULL else ''}"
    return Rendering(title, listing, warnings=compiled.warnings)


def _ask(binary: bytes, wanted: list[int]) -> MachineCode:
    from wat_lsp.engine.machine_code import machine_code  # only the child may load Wasmtime

    return machine_code(binary, wanted)


class _Lister:
    """Lists one function. `lines` are those of the source, if that is text."""

    def __init__(
        self,
        code: FunctionCode,
        offsets: BodyOffsets,
        indices: list[int],
        names: PrintedNames,
        lines: LineIndex | None,
    ) -> None:
        self._module, index, body = code
        self._span = self._module.funcs[index].span
        self._instrs = body.instrs
        self._offsets = offsets.instrs
        self._indices = indices
        self._lines = lines
        locals = FunctionHead(names, index, body).locals
        self._spellings = spell_code(names, body.instrs, locals, {})

    def add(self, listing: Listing, function: MachineFunction) -> None:
        instrs = function.instrs
        targets = sorted({instr.target for instr in instrs if instr.target is not None})
        labels = {address: f"L{number}" for number, address in enumerate(targets, 1)}
        # A trap that lies out of line belongs to the instruction that branches to it.
        branches = {one.target: one for one in instrs if one.target is not None}
        stubs = {one.address: one.trap for one in instrs if one.trap and one.mnemonic[:2] == "ud"}
        width, last_heading = len(f"{function.size:x}"), _NO_SOURCE
        for instr in instrs:
            offset = instr.source
            if offset is None and instr.address in stubs and instr.address in branches:
                offset = branches[instr.address].source
            position = -1 if offset is None else bisect_right(self._offsets, offset) - 1
            source = self._instrs[position] if position >= 0 else None
            span, heading = self._span, _NO_SOURCE
            if source is not None and source.end > source.start:
                span = Span(span.origin, source.start, source.end)
                heading = self._heading(span, position)
            if heading != last_heading:
                listing.add(heading, span)
                last_heading = heading
            if instr.address in labels:
                listing.add(f"{labels[instr.address]}:", span)
            line = f"  {instr.address:0{width}x}  {self._spell(instr, labels)}"
            remark = self._remark(instr, source, stubs)
            listing.add(f"{line}  ;; {remark}" if remark else line, span)

    def _heading(self, span: Span, position: int) -> str:
        if self._lines is None:
            return f";; {span.start:#x}: {self._spellings[position]}"
        line = self._lines.position(span.start)[0]
        start, end = self._lines.line_start(line), self._lines.line_end(line)
        if end - start > _LONGEST_LINE:
            return f";; {line + 1}: {self._spellings[position]}"
        return f";; {line + 1}: {shown_source(self._lines.buffer.whole()[start:end].strip())}"

    def _spell(self, instr: MachineInstr, labels: dict[int, str]) -> str:
        destination = "" if instr.target is None else labels[instr.target]
        if isinstance(instr.callee, int):
            destination = self._function_name(self._indices[instr.callee])
        elif instr.callee:
            destination = instr.callee
        return f"{instr.mnemonic:7} {instr.operands}{destination}".rstrip()

    def _remark(self, instr: MachineInstr, source: Instr | None, stubs: dict[int, str]) -> str:
        if instr.trap:
            return f"{'trap' if instr.address in stubs else 'may trap'}: {instr.trap}"
        if instr.target is not None and instr.target in stubs:
            return f"to trap: {stubs[instr.target]}"
        if instr.constant:
            return hex(int.from_bytes(instr.constant, "little"))
        if instr.is_call and instr.callee is None and source and source.op.imm == Imm.FUNC:
            return self._function_name(source.index)  # an import, through the instance
        return ""

    def _function_name(self, index: int) -> str:
        spelled = self._module.funcs[index].spell(index)
        return spelled if spelled.startswith("$") else f"func[{index}]"
