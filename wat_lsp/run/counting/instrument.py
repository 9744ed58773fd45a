"""Rewrites a module so that it counts what it executes, in the memory that all modules share.

Each straight run has a counter. For the totals there is a clock of all instructions, and a chain of
the functions that are under way. A recursive call finds its function in the chain already, so no
instruction counts twice. A call keeps its own ticks in a local until it calls or returns.
"""

from dataclasses import dataclass, field
from typing import Final

from wat_lsp.run.code import CodeBuilder, add_function, add_type, extensible_copy
from wat_lsp.run.counting.lines import CodeLine, find_lines
from wat_lsp.run.image import add_common_memory
from wat_lsp.run.instrumenting.rewriter import Rewriter, rewrite_functions
from wat_lsp.run.instrumenting.sites import StopSite, find_sites
from wat_lsp.text.lines import LineIndex
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import FUNCTION, all_openers
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.module import DEFAULT_PAGE_SIZE_LOG2, Func, Module
from wat_lsp.wasm.types import I32, I64

CELL: Final = 8  # the bytes of a counter. Each address is a cell's.
_CLOCK: Final = 0
_INNERMOST: Final = CELL  # the record of the last function in the chain, or 0
FIRST_FREE: Final = 2 * CELL
# A function's record. While the function is in the chain, its total lacks the time that it leaves.
TOTAL: Final = 0
OUTER: Final = CELL  # 1 more than the record before it in the chain, or 0 if it is not there


@dataclass
class CountedModule:
    """An instrumented module, and the addresses of its counters."""

    module: Module
    sites: list[StopSite]
    index: LineIndex | None  # of its text, if it has one
    end: int  # the first address that it does not use
    records: dict[int, int] = field(default_factory=dict)  # by function
    runs: dict[int, int] = field(default_factory=dict)  # by the number of a run's first site
    # By a branch's site: how often it went on to the next instruction, or each case of a table.
    branches: dict[int, int] = field(default_factory=dict)
    lines: dict[int, list[CodeLine]] = field(default_factory=dict)  # by function
    entered: dict[int, int] = field(default_factory=dict)  # by a reentered line's first site

    def allocate(self, cells: int = 1) -> int:
        self.end += cells * CELL
        return self.end - cells * CELL


def instrument(original: Module, index: LineIndex | None, start: int) -> CountedModule:
    """Returns a counting copy of a valid module with its bodies. Its cells begin at `start`."""
    module = extensible_copy(original)
    counted = CountedModule(module, find_sites(original), index, start)
    memory = add_common_memory(module, 1)
    unwind = _add_unwind(module, memory)
    rewrite_functions(module, counted.sites, lambda func: _Rewriter(counted, memory, unwind, func))
    module.memories[memory].limits.minimum += counted.end >> DEFAULT_PAGE_SIZE_LOG2
    return counted


def _is_conditional(instr: Instr) -> bool:
    """Returns whether an instruction chooses between the next one and one other place."""
    return instr.op is ops.IF or (instr.op.branches and not instr.op.terminates)


class _Code(CodeBuilder):
    def __init__(self, memory: int, param_count: int, func: Func | None = None) -> None:
        super().__init__(param_count, func.body.locals if func and func.body else ())
        self._memory = memory

    def load(self, name: str, address: int, base: int | None = None) -> "_Code":
        """Pushes the cell at an address, to which the local `base` is added."""
        return self.base(base).op(name, self._memory, address)

    def store(self, name: str, address: int) -> "_Code":
        """Pops a value, and a `base` below it."""
        return self.op(name, self._memory, address)

    def base(self, local: int | None = None) -> "_Code":
        return self.i32(0) if local is None else self.get(local)

    def increment(self, address: int, base: int | None = None) -> None:
        self.base(base).load("i64.load", address, base).op("i64.const", value=1).op("i64.add")
        self.store("i64.store", address)


def _add_unwind(module: Module, memory: int) -> int:
    """Adds a function that takes records off the chain, until the one that it gets is the last."""
    code, kept = _Code(memory, 1), 0
    record = code.new_local(I32)
    code.op("loop").load("i32.load", _INNERMOST).op("local.tee", record)
    code.get(kept).op("i32.eq").op("br_if", 1)
    code.get(record).load("i64.load", TOTAL, record).load("i64.load", _CLOCK).op("i64.add")
    code.store("i64.store", TOTAL)
    code.base().load("i32.load", OUTER, record).i32(1).op("i32.sub").store("i32.store", _INNERMOST)
    code.get(record).i32(0).store("i32.store", OUTER).op("br", 0).op("end")
    return add_function(module, add_type(module, [I32], []), code)


class _Reentries:
    """Counts a reentered line only when a call, or a round of a loop, first reaches it.

    A call numbers the rounds of its loops, and each line keeps the number after its latest one.
    """

    def __init__(self, code: _Code, counted: CountedModule, func: Func, lines: list[CodeLine]):
        assert func.body is not None
        instrs = func.body.instrs
        openers = all_openers(instrs)
        self._code = code
        self._rounds = code.new_local(I64)
        self._began: dict[int, int] = {}  # by a loop's position: the local with its round's number
        self._ways: dict[int, list[tuple[int, int, int]]] = {}  # by position: a cell and two locals
        for line in lines:
            cell = counted.entered[line.sites[0].number] = counted.allocate()
            reached = code.new_local(I64)
            for site in line.ways_in:
                loop = openers[site.position]
                while loop != FUNCTION and instrs[loop].op is not ops.LOOP:
                    loop = openers[loop]
                if loop not in self._began:
                    self._began[loop] = code.new_local(I64)
                self._ways.setdefault(site.position, []).append((cell, reached, self._began[loop]))

    def before(self, site: StopSite) -> None:
        for cell, reached, began in self._ways.get(site.position, ()):
            self._code.get(reached).get(began).op("i64.le_u").op("if").increment(cell)
            self._next_number().set(reached).op("end")

    def after(self, site: StopSite) -> None:
        if site.position in self._began:
            self._next_number().op("local.tee", self._rounds).set(self._began[site.position])

    def _next_number(self) -> _Code:
        return self._code.get(self._rounds).op("i64.const", value=1).op("i64.add")


class _Rewriter(Rewriter):
    code: _Code

    def __init__(self, counted: CountedModule, memory: int, unwind: int, func: Func) -> None:
        assert func.body is not None
        self.code = _Code(memory, len(func.type.signature.params), func)
        self._counted = counted
        self._unwind = unwind
        self._func = func
        self._catches = any(instr.op is ops.TRY_TABLE for instr in func.body.instrs)
        self._reentries: _Reentries | None = None
        self._ticks = self.code.new_local(I64)
        # The chain's last record before this call, and during it. The third local is for a case.
        self._outside, self._inside, self._case = (self.code.new_local(I32) for _ in range(3))

    def enter(self, sites: list[StopSite]) -> None:
        code, counted = self.code, self._counted
        lines = find_lines(self._func, sites, counted.index) if counted.index else []
        counted.lines[sites[0].function] = lines
        if reentered := [line for line in lines if line.is_reentered]:
            self._reentries = _Reentries(code, counted, self._func, reentered)
        record = counted.records[sites[0].function] = counted.allocate(2)
        code.load("i32.load", _INNERMOST).set(self._outside)
        code.load("i32.load", record + OUTER).op("i32.eqz").op("if")
        code.base().get(self._outside).i32(1).op("i32.add").store("i32.store", record + OUTER)
        code.base().i32(record).store("i32.store", _INNERMOST)
        code.base().load("i64.load", record + TOTAL).load("i64.load", _CLOCK).op("i64.sub")
        code.store("i64.store", record + TOTAL).op("end")
        if self._catches:
            code.load("i32.load", _INNERMOST).set(self._inside)

    def before(self, site: StopSite) -> None:
        instr, op = site.instr, site.instr.op
        if site is site.run[0]:
            self._start_run(site)
        if self._reentries:
            self._reentries.before(site)
        if op is ops.BR_TABLE:
            self._count_case(site, len(instr.detail.targets))
        elif op is ops.RETURN or (op.calls and op.terminates):
            self.leave()
        elif op.may_throw:
            self._advance_clock()

    def after(self, site: StopSite) -> None:
        if self._reentries:
            self._reentries.after(site)
        if not _is_conditional(site.instr):
            return
        counted, following = self._counted, self._counted.sites[site.number + 1 : site.number + 2]
        cell = counted.branches[site.number] = counted.allocate()
        if following and following[0].position == site.position + 1:
            counted.runs[following[0].number] = cell
        else:
            self.code.increment(cell)

    def leave(self) -> None:
        self._advance_clock()
        self._unwind_to(self._outside)

    def _start_run(self, site: StopSite) -> None:
        code, counted = self.code, self._counted
        if self._catches:  # the calls that an exception has left never reached their ends
            self._unwind_to(self._inside)
        if site.number not in counted.runs:
            counted.runs[site.number] = counted.allocate()
        code.increment(counted.runs[site.number])
        length = len(site.run) - site.run[-1].instr.op.closes  # a function's end is no instruction
        code.get(self._ticks).op("i64.const", value=length).op("i64.add").set(self._ticks)

    def _count_case(self, site: StopSite, default: int) -> None:
        code, case = self.code, self._case
        first = self._counted.branches[site.number] = self._counted.allocate(default + 1)
        code.op("local.tee", case).get(case).i32(default).get(case).i32(default).op("i32.lt_u")
        code.op("select").i32(CELL).op("i32.mul").set(case).increment(first, case)

    def _advance_clock(self) -> None:
        code = self.code
        code.base().load("i64.load", _CLOCK).get(self._ticks).op("i64.add")
        code.store("i64.store", _CLOCK).op("i64.const").set(self._ticks)

    def _unwind_to(self, record: int) -> None:
        code = self.code
        code.load("i32.load", _INNERMOST).get(record).op("i32.ne").op("if")
        code.get(record).op("call", self._unwind).op("end")
