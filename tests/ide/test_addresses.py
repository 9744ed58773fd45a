"""Strings and addresses: navigation, hints, completion, the lint, and moving a segment."""

import pytest

from tests.support.actions import check_action, offered
from tests.support.markers import read_markers
from wat_lsp.ide.actions import code_actions
from wat_lsp.ide.features import features_at
from wat_lsp.ide.inlay_hints import inlay_hints
from wat_lsp.syntax.style import Style
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.settings import Settings

PRINT = "(memory 1) (func $print (param $at i32) (param $len i32))\n"
WORDS = PRINT + '(data (i32.const 64) "words: ") (data $u (i32.const 71) "unique\\n")\n'
MEMORIES = """(memory $a 1) (memory $b 1)
(func $print (param $at i32) (param $len i32) (drop (i32.load $b (local.get $at))))
(data (memory $a) (i32.const 64) "first of all") (data (memory $b) (i32.const 64) "second")
(data (memory $b) (i32.const 80) "last")
"""
NAMED = "(global $u i32 (i32.const {})) (global $n i32 (i32.const {}))"
PRINTING_NAMED = "(func (call $print (global.get $u) (global.get $n)))"
WASI = """(import "wasi_unstable" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
(memory 1) (data (i32.const 0) "\\40\\00\\00\\00\\{:02x}\\00\\00\\00") (data (i32.const 64) "hello")
(func (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))"""


def found_at(marked, ask):
    text, cursor, ranges = read_markers(marked)
    spans = ask(features_at(Document(text), cursor))
    return [(span.start, span.end) for span in spans if span], ranges


def printing(address, length):
    return f"(func (call $print (i32.const {address}) (i32.const {length})))"


@pytest.mark.parametrize(
    "marked",
    [
        WORDS.replace("unique", "u«n»ique") + printing("‸72", 1),
        '(memory 1) (data (i32.const 8) "é\\00" "«\\41»") (global i32 (i32.const ‸11))',
        '(memory 1) (data (i32.const 8) "«a»") (data (i32.const 16) "\\08\\0‸0\\00\\00")',
        WORDS + printing("‸90", 1),
        '(memory 1) (data (i32.const 8) "«a»") (data (i32.const 16) (i16 0 0) (i32 1 ‸8))',
        MEMORIES.replace("second", "«s»econd") + printing("‸64", 6),
    ],
)
def test_definition(marked):
    found, expected = found_at(marked, lambda features: [features.definition()])
    assert found == expected


@pytest.mark.parametrize(
    "marked",
    [
        WORDS.replace("$u", "‸$u") + '(data (i32.const 96) "«\\47\\00\\00\\00»\\07\\00\\00\\00")'
        " (global i32 (i32.const «0x48»))"
        "(func (param i32) (drop (i32.load8_u offset=«73» (local.get 0)))"
        " (drop (i32.mul (i32.const 71) (local.get 0))))" + printing("«71»", 7) + printing(64, 7),
        '(memory 1) (data (i32.const 1024) "no memory\\00bad in‸dex\\00")'
        "(func (drop (i32.const 1024)) (drop (i32.const «1034»)))",
    ],
)
def test_references(marked):
    found, expected = found_at(marked, lambda features: features.references(False))
    assert found == expected


@pytest.mark.parametrize(
    ("code", "labels"),
    [
        (printing(71, 7), ['"unique\\n"']),
        (printing(64, 3), ['"wor"']),
        (NAMED.format(71, 7) + PRINTING_NAMED, ['"unique\\n"', '"unique\\n"']),
        (printing(72, 2), []),  # small numbers that fit no string may be anything
        ("(func (drop (i32.add (i32.const 64) (i32.const 1))))", []),
        ("(global i32 (i32.const 64))", ['"words: "']),
    ],
)
def test_inlay_hint(code, labels):
    hints = inlay_hints(Document(WORDS + code), Settings(), len(WORDS), len(WORDS + code))
    assert [hint.label for hint in hints if hint.label[0] == '"'] == labels


@pytest.mark.parametrize(
    ("code", "labels"),
    [
        ("(i32.const uni‸", ["71", "7"]),
        ("(i32.const 71) (i32.const ‸", ["7", "64", "71", "7"]),
        ("(i32.const 7‸", []),
    ],
)
def test_completion(code, labels):
    text, cursor, _ = read_markers(f"{WORDS}(func (call $print {code})))")
    entries = features_at(Document(text), cursor).completions().entries
    assert [entry.label for entry in entries] == labels


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WORDS + printing(68, 7), "the 7 bytes at address 68 run from one string into the next"),
        (WORDS + printing(71, 9), "the 9 bytes at address 71 run 2 bytes past the end of their"),
        (WORDS.replace("$len", "$n") + printing(64, 7) + printing(71, 9), "the 9 bytes"),
        (WORDS.replace("$len", "$n") + printing(71, 9), ""),
        (WORDS + printing(64, 14), ""),
        (WORDS + printing(71, 8), ""),
        (WORDS + printing(72, 3), ""),
        # Both are out of date after the first string grew, and neither fits a string.
        (WORDS.replace("$len", "$n") + printing(64, 4) + printing(68, 7), "the 7 bytes"),
        (WORDS + NAMED.format(71, 9) + PRINTING_NAMED, "the 9 bytes at address 71"),
        (WORDS + NAMED.format(71, 7) + PRINTING_NAMED, ""),
        (WORDS + NAMED.format(71, 9).replace("$n i32", "$n (mut i32)") + PRINTING_NAMED, ""),
        (MEMORIES + printing(64, 12), "the 12 bytes at address 64 run 6 bytes past"),
        (MEMORIES.replace("load $b", "load $a") + printing(64, 12), ""),
        (MEMORIES + "(func (memory.copy $a $b (i32.const 0) (i32.const 64) (i32.const 9)))", "the"),
        (MEMORIES + "(func (memory.copy $b $a (i32.const 0) (i32.const 64) (i32.const 9)))", ""),
        (WASI.format(9), "the 9 bytes at address 64 run 4 bytes past"),
        (WASI.format(5), ""),
        (PRINT + '(data (i32.const 64) " 0")' + printing(64, 16), ""),
    ],
)
def test_lint(text, message):
    found = [one.message for one in Document(text).diagnostics() if one.code == "string-range"]
    assert [one[: len(message)] for one in found] == ([message] if message else [])


GROWN = """\
(memory 1) (func $print (param i32 i32))
(data (i32.const 64) "total ‸words: ")
(data (i32.const {0}) "unique")
(data (i32.const {1}) "\\{0:02x}\\00\\00\\00")
(data (i32.const 200) "far")
(func (call $print (i32.const 64) (i32.const {2})) (call $print (i32.const {0}) (i32.const 6))
  (drop (i32.load (i32.const {1}))))"""


def test_making_room_moves_what_is_in_the_way_and_keeps_alignment():
    after = GROWN.format(77, 96, 13).replace("‸", "")
    check_action("Make room after this segment", GROWN.format(71, 80, 7), after)


def test_only_an_access_is_changed_unasked():
    text, cursor, _ = read_markers(GROWN.format(71, 80, 7))
    action = code_actions(Document(text), Style(), cursor, cursor, ["refactor"])[0]
    doubtful = sorted(text[edit.start : edit.end] for edit in action.doubtful_edits())
    assert doubtful == ["7", "71", "\\47\\00\\00\\00"]


def test_moving_and_updating_lengths():
    before = WORDS.replace("words", "wo‸rds") + printing("0x40", 5)
    plain = before.replace("‸", "")
    check_action(
        "Update the lengths that go with this segment", before, plain.replace(" 5)", " 7)")
    )
    moved = plain.replace("64", "78").replace("0x40", "0x4e")
    check_action("Move this segment after the last one, to 78", before, moved)


def test_data_is_not_moved_onto_what_code_uses():
    marked = WORDS.replace("words", "wo‸rds") + "(func (i32.store (i32.const 80) (i32.const 1)))"
    refusal = offered(marked)["Move this segment after the last one, to 78"]
    assert refusal == "line 3 uses address 80, where the data would go"


def test_a_move_minds_every_byte_of_an_access():
    def moved(code):
        data = '(data (i32.const 8) "ab") (‸data (i32.const 10) "cd") (data (i32.const 32) "z")'
        actions = offered(f"(memory 1) {data} (func {code})")
        return actions["Move this segment after the last one, to 33"]

    parted = "line 1 uses address 10 together with bytes that would no longer be beside it"
    assert moved("(drop (i32.load (i32.const 8)))") == parted
    assert moved("(memory.copy (i32.const 99) (i32.const 8) (i32.const 4))") == parted
    overwritten = "line 1 uses address 33, where the data would go"
    assert moved("(i64.store (i32.const 28) (i64.const 0))") == overwritten
    assert "load16_u (i32.const 8)" in moved("(drop (i32.load16_u (i32.const 8)))")
    assert "load (i32.const 33)" in moved("(drop (i32.load (i32.const 10)))")


def test_lint_follows_an_edit_of_a_global():
    text = WORDS + NAMED.format(71, 7) + PRINTING_NAMED
    document = Document(text)
    assert "string-range" not in [one.code for one in document.diagnostics()]
    at = text.rindex("7))")
    document.edit(at, at + 1, "9")
    assert "string-range" in [one.code for one in document.diagnostics()]


def test_named_constants_and_lists_of_numbers_follow():
    text = (
        PRINT + "(global $at i32 (i32.const {0})) (global $n i32 (i32.const {1}))\n"
        '(data (i32.const 64) "total ‸words: ") (data (global.get $at) "unique")\n'
        "(data (i32.const 128) (i32 64 {1} {0} 6))\n"
        "(func (call $print (i32.const 64) (global.get $n)))"
    )
    after = text.format(77, 13).replace("‸", "")
    check_action("Make room after this segment", text.format(71, 7), after)


def test_moving_changes_only_what_may_point_into_that_memory():
    other = "(func (drop (i32.load $a (i32.const 64))))"
    before = MEMORIES.replace("second", "sec‸ond") + printing(64, 6) + other
    after = MEMORIES.replace('64) "second', '84) "second') + printing(84, 6) + other
    check_action("Move this segment after the last one, to 84", before, after)


def test_making_room_is_the_first_fix_of_an_overlap():
    marked = (
        GROWN.format(71, 80, 7)
        .replace("‸", "")
        .replace("data (i32.const 71", "‸data (i32.const 71")
    )
    assert list(offered(marked, ["quickfix"])) == [
        "Make room after the segment before",
        "Allow `data-overlap` here",
    ]
