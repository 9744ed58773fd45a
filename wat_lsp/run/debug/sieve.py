"""Tests breakpoints inside the program, since a call of the host costs a thousand instructions.

One instance of this module serves a store. The host gives it a *row* for each site or item that
has a breakpoint, and a *tally* for each breakpoint. It lets through only the hits that the host
has to see, and counts the others.
"""

import functools
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

import wasmtime
from wasmtime._exportable import AsExtern

from wat_lsp.run import binding
from wat_lsp.run.debug import layout
from wat_lsp.run.image import MOST_COMMON_PAGES
from wat_lsp.run.values import ValueKind, WasmValue
from wat_lsp.wasm.module import DEFAULT_PAGE_SIZE_LOG2
from wat_lsp.wasm.types import EMPTY

WOULD_TRAP: Final = 2  # what a condition gives besides 0 and 1
NEVER: Final = 1 << 63  # as a tally's `wanted`
# A row has its instance at 0, key 4, tally's address 8, condition's index 12, start 16 and end 24.
_ROW: Final = struct.Struct("<iiIIQQ")
# A tally has hits at 0, wanted 8, latest 16, until 24, due 32, writer 40 and writer_site 44.
_TALLY: Final = struct.Struct("<QQQQQII")
_END: Final = struct.Struct("<Q")  # of the rows, which follow it. The tallies come after them.
_MODULE: Final = f"""
(import "" "" (memory $shadow 1 {MOST_COMMON_PAGES} shared))
(import "" "" (func $stop))
(memory $rows (export "rows") 1)
(table $conditions (export "conditions") 1 funcref)

;; Calls the host if `$stops`, or if a row is let through.
(func (export "visit") (param $frame i32) (param $site i32) (param $time i64) (param $stops i32)
  (local $row i32)
  (i32.store offset={layout.WAS_WRITTEN} (i32.const 0) (i32.const 0))
  (local.set $row (i32.const {_END.size}))
  (loop $next
    (if (i32.lt_u (local.get $row) (i32.load $rows (i32.const 0)))
      (then
        (if (result i32) (i32.lt_s (i32.load $rows offset=4 (local.get $row)) (i32.const 0))
          (then (i64.eq (local.get $time)
            (i64.load $rows offset=32 (i32.load $rows offset=8 (local.get $row)))))
          (else (call $is_about (local.get $row) (local.get $site)
            (i32.load offset={layout.FRAMES + layout.INSTANCE} (local.get $frame)))))
        (if (then (local.set $stops (i32.or (local.get $stops)
          (call $lets_through (local.get $row) (local.get $frame) (local.get $time))))))
        (local.set $row (i32.add (local.get $row) (i32.const {_ROW.size})))
        (br $next))))
  (if (local.get $stops) (then (call $stop))))

;; Stands for a condition that cannot be read yet.
(func (export "fail") (param i32) (result i32) (i32.const {WOULD_TRAP}))

(func $is_about (param $row i32) (param $key i32) (param $instance i32) (result i32)
  (i32.and (i32.eq (i32.load $rows (local.get $row)) (local.get $instance))
    (i32.eq (i32.load $rows offset=4 (local.get $row)) (local.get $key))))

;; Returns whether the host has to see a hit. If not, it counts one whose condition holds.
(func $lets_through (param $row i32) (param $frame i32) (param $time i64) (result i32)
  (local $tally i32) (local $condition i32) (local $verdict i32) (local $hits i64)
  (local.set $tally (i32.load $rows offset=8 (local.get $row)))
  (if (local.tee $condition (i32.load $rows offset=12 (local.get $row)))
    (then
      (call_indirect (param i32) (result i32) (local.get $frame) (local.get $condition))
      (if (i32.eqz (local.tee $verdict)) (then (return (i32.const 0))))))
  (local.set $hits (i64.add (i64.load $rows (local.get $tally)) (i64.const 1)))
  (if (i64.eqz (i64.load $rows offset=24 (local.get $tally)))
    (then
      (i32.eq (local.get $verdict) (i32.const {WOULD_TRAP}))
      (i64.eqz (i64.load $rows offset=8 (local.get $tally)))
      (if (i32.or) (then (return (i32.const 1))))
      (if (i64.le_u (local.get $time) (i64.load $rows offset=16 (local.get $tally)))
        (then (return (i32.const 0))))
      (if (i64.eq (local.get $hits) (i64.load $rows offset=8 (local.get $tally)))
        (then (return (i32.const 1)))))
    (else
      (if (i64.ge_u (local.get $time) (i64.load $rows offset=24 (local.get $tally)))
        (then (return (i32.const 0))))))
  (i64.store $rows (local.get $tally) (local.get $hits))
  (i64.store $rows offset=16 (local.get $tally) (local.get $time))
  (i32.const 0))

;; The innermost frame has written to an instance's item, `$ahead` instructions behind the clock.
(func (export "wrote") (param $instance i32) (param $key i32) (param $start i64) (param $size i64)
    (param $ahead i32)
  (local $row i32) (local $tally i32) (local $frame i32)
  (br_if 0 (i64.eqz (local.get $size)))
  (local.set $row (i32.const {_END.size}))
  (loop $next
    (br_if 1 (i32.ge_u (local.get $row) (i32.load $rows (i32.const 0))))
    (i64.lt_u (local.get $start) (i64.load $rows offset=24 (local.get $row)))
    (i64.gt_u (i64.add (local.get $start) (local.get $size))
      (i64.load $rows offset=16 (local.get $row)))
    (if (i32.and)
      (then
        (if (call $is_about (local.get $row) (local.get $key) (local.get $instance))
          (then
            (local.set $tally (i32.load $rows offset=8 (local.get $row)))
            (local.set $frame (i32.load offset={layout.TOP} (i32.const 0)))
            (i64.store $rows offset=32 (local.get $tally)
              (i64.add (i64.load offset={layout.CLOCK} (i32.const 0))
                (i64.extend_i32_s (i32.sub (i32.const 1) (local.get $ahead)))))
            (i32.store $rows offset=40 (local.get $tally)
              (i32.load offset={layout.FRAMES + layout.INSTANCE} (local.get $frame)))
            (i32.store $rows offset=44 (local.get $tally)
              (i32.load offset={layout.FRAMES + layout.SITE} (local.get $frame)))
            (i32.store offset={layout.WAS_WRITTEN} (i32.const 0) (i32.const 1))))))
    (local.set $row (i32.add (local.get $row) (i32.const {_ROW.size})))
    (br $next)))
"""


@dataclass(eq=False)
class Tally:
    """What is known of one breakpoint's hits. Its members are in the order of `_TALLY`."""

    hits: int = 0
    wanted: int = 0  # the next hit to let through, or 0 for every one, also in the past
    latest: int = 0  # the time of the last hit that was counted
    until: int = 0  # if it is not 0, every hit before this time is counted and none let through
    due: int = 0  # of a watchpoint: the time of the instruction after the latest write…
    writer: int = 0  # …and the instance and the site of that write
    writer_site: int = 0


class Row(NamedTuple):
    """A site or an item of one instance, with the breakpoint that is on it."""

    instance: int
    key: int  # a site's number, or `layout.item_key`
    tally: Tally
    condition: AsExtern | None  # (frame) → 0, 1 or WOULD_TRAP
    start: int = 0  # of an item's watched bytes. A global counts as one byte.
    end: int = 0


class Sieve:
    """An instance of the module. It calls `stop` for each hit that it lets through."""

    def __init__(self, store: wasmtime.Store, shadow: AsExtern, stop: Callable[[], None]) -> None:
        self._store = store
        imports = [shadow, binding.new_function(store, EMPTY, stop)]
        exports = binding.instantiate(store, _compile(store.engine), imports)
        self.visit, self.wrote, self.fail = exports["visit"], exports["wrote"], exports["fail"]
        rows, conditions = exports["rows"], exports["conditions"]
        assert isinstance(rows, wasmtime.Memory) and isinstance(conditions, wasmtime.Table)
        self._rows, self._conditions = rows, conditions
        self._bytes = binding.memory_bytes(store, rows)  # which only `fill` grows
        self._addresses: dict[Tally, int] = {}

    def fill(self, rows: Sequence[Row]) -> None:
        """Replaces the rows. Call `store_tallies` afterwards."""
        store, end = self._store, _END.size + _ROW.size * len(rows)
        tallies = dict.fromkeys(row.tally for row in rows)
        self._addresses = {tally: end + _TALLY.size * at for at, tally in enumerate(tallies)}
        pages = (end + _TALLY.size * len(tallies) >> DEFAULT_PAGE_SIZE_LOG2) + 1
        self._rows.grow(store, max(pages - self._rows.size(store), 0))
        self._bytes = binding.memory_bytes(store, self._rows)
        _END.pack_into(self._bytes, 0, end)
        for at, row in enumerate(rows):
            condition = at + 1 if row.condition else 0
            if row.condition:
                lacking = max(condition + 1 - self._conditions.size(store), 0)
                self._conditions.grow(store, lacking, row.condition)
                self._conditions.set(store, condition, row.condition)
            fields = (row.instance, row.key, self._addresses[row.tally], condition)
            _ROW.pack_into(self._bytes, _END.size + _ROW.size * at, *fields, row.start, row.end)

    def store_tallies(self) -> None:
        for tally, address in self._addresses.items():
            _TALLY.pack_into(self._bytes, address, *vars(tally).values())

    def load_tallies(self) -> None:
        for tally, address in self._addresses.items():
            vars(tally).update(
                zip(vars(tally), _TALLY.unpack_from(self._bytes, address), strict=True)
            )

    def note_write(self, instance: int, key: int, start: int, size: int) -> None:
        """Tells of what the host has written, in the call that the innermost frame is making."""
        kinds = (ValueKind.I32, ValueKind.I32, ValueKind.I64, ValueKind.I64, ValueKind.I32)
        numbers = (instance, key & 0xFFFFFFFF, start, size, 0)
        binding.call(self._store, self.wrote, list(map(WasmValue, kinds, numbers)), 0)


@functools.cache
def _compile(engine: wasmtime.Engine) -> wasmtime.Module:
    return wasmtime.Module(engine, _MODULE)
