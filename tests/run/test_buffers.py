"""What goes into a call, and the memory that is shown after it."""

from pathlib import Path

import pytest

from wat_lsp.run.buffers import (
    join_words,
    parse_read,
    parse_write,
    read_call,
    reads_file,
    spell_buffer,
    texts_at,
    with_flags,
    without_flags,
)
from wat_lsp.run.launch import launch
from wat_lsp.run.records import Buffer, CannotRun, MemoryRange, NamedSource, Request
from wat_lsp.run.values import ValueKind, WasmValue, group_literals

CAPITALIZE = """(import "console" "log" (func $log (param i32 i32)))
(memory 1)
(func (export "capitalize") (param $at i32) (param $length i32) (result i32 i32)
  (call $log (local.get $at) (local.get $length))
  (i32.store8 (local.get $at) (i32.sub (i32.load8_u (local.get $at)) (i32.const 32)))
  (local.get $at) (local.get $length))"""


def outcome(text, **members):
    return launch(Request(NamedSource("a.wat", text), **members), lambda event: None)


@pytest.mark.parametrize(
    ("words", "literals"),
    [
        (["1,", "2"], ["1", "2"]),
        (["1, i64x2 3 4"], ["1", "i64x2 3 4"]),
        (["(i32.const", "1)", "2"], ["(i32.const 1)", "2"]),
        (["(i32.const 1) (f32.const 2)"], ["(i32.const 1)", "(f32.const 2)"]),
        (["i64x2", "3", "4", "ref.i31", "5", "i64x2 6 7"], ["i64x2 3 4", "ref.i31 5", "i64x2 6 7"]),
        (["(1"], ["(1"]),
    ],
)
def test_words_are_grouped_into_values(words, literals):
    assert group_literals(words) == literals


def test_text_has_wats_escapes():
    assert parse_write('1_0=\\40="\n\\u{e9}', Path()) == Buffer(10, '@="\né'.encode())


@pytest.mark.parametrize("text", ["8", "x=y", "-1=y", "8=@", "8=a\\", "8=\\q", "8=@gone", "8=@."])
def test_a_faulty_write_is_refused(text, tmp_path):
    with pytest.raises(CannotRun):
        parse_write(text, tmp_path)


@pytest.mark.parametrize("text", ["8", "8:", "8:-1", "0:0x100001"])
def test_a_faulty_range_is_refused(text):
    with pytest.raises(CannotRun):
        parse_read(text)


@pytest.mark.parametrize(
    ("numbers", "comment"),
    [
        ([7, 0, 2, 0, 2], ';; 0:2 "ab", 0:2 "ab"'),
        ([0, 1], ""),
        ([0, 3], ""),
        ([3, 2], ""),
        ([5, 3], ""),
    ],
)
def test_only_readable_text_is_shown(numbers, comment):
    values = [WasmValue(ValueKind.I32, number) for number in numbers]
    assert texts_at(values, memoryview(b"ab\x1b\xffcde")) == comment


@pytest.mark.parametrize("memory", ["1", "1 1 shared"])
def test_a_start_function_sees_the_buffer_and_a_trap_leaves_it(memory):
    text = f"""(memory {memory}) (start $f)
      (func $f (i32.store8 (i32.const 1) (i32.load8_u (i32.const 0))) unreachable)"""
    ended = outcome(text, writes=(Buffer(0, b"x"),), reads=(MemoryRange(0, 2),))
    assert (ended.status, ended.buffers) == (134, (Buffer(0, b"xx"),))


def test_a_range_has_to_be_in_the_memory():
    text = '(memory 1) (func (export "_start"))'
    ended = outcome(text, reads=(MemoryRange(65536, 1),))
    assert (ended.status, len(ended.unread), ended.buffers) == (2, 1, ())
    with pytest.raises(CannotRun, match="cannot write 2 bytes at 65535"):
        outcome(text, writes=(Buffer(65535, b"xy"),))
    with pytest.raises(CannotRun, match="no memory"):
        outcome('(func (export "_start"))', reads=(MemoryRange(0, 1),))


def test_a_buffer_can_name_its_memory():
    text = """(memory 1) (memory $heap (export "a:b") 1) (func (export "_start")
      (i32.store8 (i32.const 0) (i32.load8_u $heap (i32.const 3))))"""
    reads = tuple(map(parse_read, ["0:1", "1:3:1", "heap:3:1", "a:b:3:1"]))
    ended = outcome(text, writes=(parse_write("$heap:3=x", Path()),), reads=reads)
    assert [spell_buffer(one).split("\n")[0] for one in ended.buffers] == [
        '0:1 "x"', '1:3:1 "x"', 'heap:3:1 "x"', 'a:b:3:1 "x"',
    ]  # fmt: skip
    with pytest.raises(CannotRun, match=r"no memory is called `2`; the module has `0`, `\$heap`"):
        outcome(text, reads=(parse_read("2:0:1"),))


def test_a_command_line_has_buffers_before_its_two_dashes():
    def read(line):
        return read_call(line, [], [], "_start", Path(), Path())

    line = r"a\ b --write 8=a\00 --write=9=\01 -- --read x"
    assert read(line) == (("a b", "--read", "x"), (Buffer(8, b"a\0"), Buffer(9, b"\1")), ())
    replaced = with_flags(without_flags(line, "_start"), [], ["0:1"])
    assert read(replaced) == (("a b", "--read", "x"), (), (MemoryRange(0, 1),))
    assert read(join_words(["--", "--write=1"])) == (("--", "--write=1"), (), ())


@pytest.mark.parametrize("line", ["--write 0=@a", r"--wr\ite 0=@a", r'"--write"=0=\@a'])
def test_a_file_is_noticed_however_its_flag_is_spelled(line):
    assert reads_file(line)


def test_a_line_has_buffers():
    line = r"8 --write 8=a\00 '--write=9=b c' --read 8:2 2"
    assert read_call(line, [], ["0:1"], "f", Path(), Path()) == (
        ("8", "2"),
        (Buffer(8, b"a\0"), Buffer(9, b"b c")),
        (MemoryRange(8, 2), MemoryRange(0, 1)),
    )
    with pytest.raises(CannotRun, match="is not ADDRESS:LENGTH"):
        read_call("1 --read", [], [], "f", Path(), Path())
