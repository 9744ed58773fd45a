"""Where WASI does more than Wasmtime's own functions do."""

import pytest

from tests.run.test_launch import printed, run

VECTORED = """
(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
(import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
(import "wasi_snapshot_preview1" "fd_pwrite"
  (func $pwrite (param i32 i32 i32 i64 i32) (result i32)))
(import "wasi_snapshot_preview1" "fd_pread" (func $pread (param i32 i32 i32 i64 i32) (result i32)))
(import "wasi_snapshot_preview1" "path_open"
  (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
(memory (export "memory") {limits})
;; Three buffers: two bytes at 100, none, and three at 120.
(data ({address}.const 0) "\\64\\00\\00\\00\\02\\00\\00\\00" "\\00\\00\\00\\00\\00\\00\\00\\00"
  "\\78\\00\\00\\00\\03\\00\\00\\00")
(data ({address}.const 100) "ab") (data ({address}.const 120) "cde")
(func $print (param $fd i32) (param $out i32) (result i32)
  (call $write (local.get $fd) (i32.const 0) (i32.const 3) (local.get $out)))
"""
PLAIN = VECTORED.format(limits="1", address="i32")


@pytest.mark.parametrize("out", [40, 16, 120])  # the last two are in the third buffer's way
def test_every_buffer_is_written(out):
    text = f"""{PLAIN} (func $f (result i32 i32)
      (call $print (i32.const 1) (i32.const {out})) (i32.load (i32.const {out})))"""
    outcome, events = run(text, "$f")
    assert (printed(events), outcome.results) == ("abcde", ("0", "5"))


@pytest.mark.parametrize(("limits", "address"), [("i64 1", "i64"), ("1000 (pagesize 1)", "i32")])
def test_a_start_function_writes_every_buffer_of_any_memory(limits, address):
    text = VECTORED.format(limits=limits, address=address)
    _, events = run(
        f"{text} (func $f (drop (call $print (i32.const 1) (i32.const 40)))) (start $f)"
    )
    assert printed(events) == "abcde"


def test_a_closed_stream_prints_no_more():
    text = f"""(import "wasi_snapshot_preview1" "fd_close" (func $close (param i32) (result i32)))
      {PLAIN} (func $f (result i32 i32 i32) (call $print (i32.const 1) (i32.const 40))
        (call $close (i32.const 1)) (call $print (i32.const 1) (i32.const 40)))"""
    outcome, events = run(text, "$f")
    assert (printed(events), outcome.results) == ("abcde", ("0", "0", "8"))


def test_an_error_is_returned():
    assert run(PLAIN, "$print", "9", "40")[0].results == ("8",)  # a bad descriptor


@pytest.mark.parametrize(
    ("given", "left"), [(b"123456", "12345"), (b"123", "123de"), (b"", "abcde")]
)
def test_every_buffer_is_read_into(given, left):
    text = f"""{PLAIN} (func $f (result i32)
      (drop (call $read (i32.const 0) (i32.const 0) (i32.const 3) (i32.const 44)))
      (drop (call $print (i32.const 1) (i32.const 40))) (i32.load (i32.const 44)))"""
    outcome, events = run(text, "$f", stdin=given)
    assert (printed(events), outcome.results) == (left, (str(min(len(given), 5)),))


def test_buffers_follow_each_other_in_a_file(tmp_path):
    (tmp_path / "ab").write_bytes(b"0123456789")
    text = f"""{PLAIN} (func $f (local $fd i32)
      (drop (call $open (i32.const 3) (i32.const 0) (i32.const 100) (i32.const 2) (i32.const 0)
        (i64.const 0x46) (i64.const 0) (i32.const 0) (i32.const 48)))
      (local.set $fd (i32.load (i32.const 48)))
      (drop (call $pwrite (local.get $fd) (i32.const 0) (i32.const 3) (i64.const 1) (i32.const 40)))
      (drop (call $pread (local.get $fd) (i32.const 0) (i32.const 3) (i64.const 3) (i32.const 40)))
      (drop (call $print (i32.const 1) (i32.const 40))))"""
    _, events = run(text, "$f", dirs=(str(tmp_path),))
    assert ((tmp_path / "ab").read_bytes(), printed(events)) == (b"0abcde6789", "cde67")
