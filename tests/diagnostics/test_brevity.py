"""A message's first line gives the cause, and fits beside the code."""

import random
import re
from pathlib import Path

import pytest

from tests.diagnostics.test_catalogue import ROWS, example
from wat_lsp.binary.reader import read_module
from wat_lsp.check.options import FEATURES, CheckOptions
from wat_lsp.diagnostics.codes import DEFAULT_LINTS
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import LONGEST_SUMMARY
from wat_lsp.run.scripts.records import Result, Verdict
from wat_lsp.wasm.source import NOWHERE
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.settings import FILE_NAME, read_settings_file

_TESTS = Path(__file__).parents[1]
_EVERY_LINT = CheckOptions(FEATURES, dict.fromkeys(DEFAULT_LINTS, "warning"))
_LONGEST_HELP = 120
_COMPONENT = """(component
  (core module $m
    (import "host" "log" (func (param i32)))
    (memory (export "mem") 1)
    (func (export "f") (result i32) i32.const 1))
  (import "log" (func $log (param "n" u32)))
  (core func $lowered (canon lower (func $log)))
  (core instance $host (export "log" (func $lowered)))
  (core instance $i (instantiate $m (with "host" (instance $host))))
  (type $point (record (field "x" u32) (field "y" (option (list u8)))))
  (func (export "f") (result u32) (canon lift (core func $i "f"))))"""
_SCRIPT = """(module $m (func (export "f") (param i32) (result i32) local.get 0))
(register "m" $m)
(assert_return (invoke $m "f" (i32.const 1)) (i32.const 1))
(assert_trap (invoke "f" (i32.const 0)) "unreachable")
(assert_invalid (module (func drop)) "type mismatch")
(assert_malformed (module quote "(func") "unexpected")"""


def catalogue():
    for code in ROWS.keys() - {"internal-error", "invalid-setting"}:
        text = example(code)
        yield text, Kind.SCRIPT if text.startswith(("(module", "(assert", "(invoke")) else None


def cases():
    for folder in ("cases", "slips/faults", "repair/mistakes"):
        for path in sorted((_TESTS / folder).rglob("*.wa*t")):
            yield path.read_text(encoding="utf-8"), Kind.of_name(path.name)


def slips(count=25, seed=0):
    """Yields programs in which one token is left out, cut short, doubled or mistaken."""
    generator = random.Random(seed)
    paths = sorted((_TESTS / "slips" / "programs").glob("*.wat"))
    programs = [(path.read_text(encoding="utf-8"), None) for path in paths]
    for text, kind in [*programs, (_COMPONENT, Kind.COMPONENT), (_SCRIPT, Kind.SCRIPT)]:
        tokens = list(re.finditer(r"[()]|[^\s()]+", text))
        for token in generator.choices(tokens, k=count):
            word = token[0]
            wrong = generator.choice(["", word[:-1], f"{word} {word}", generator.choice(tokens)[0]])
            yield text[: token.start()] + wrong + text[token.end() :], kind


def length(words):
    """Counts each of the user's names as a short one, since those are not ours to shorten."""
    return len(re.sub(r"\$[^\s`,()\]]{6,}", "$names", words))


def faults(found):
    prose = re.sub(r"`[^`]*`", "", found.summary)
    if length(found.summary) > LONGEST_SUMMARY:
        yield f"too long; move the details to `advise`: {found.summary}"
    if re.search(r"[;\n]|\. ", prose):
        yield f"more than one clause; move the rest to `advise`: {found.summary}"
    if "type mismatch" in prose:
        yield f"its code says that already: {found.summary}"
    yield from (f"help is too long: {one}" for one in found.help if length(one) > _LONGEST_HELP)


@pytest.mark.parametrize("texts", [catalogue, cases, slips])
def test_summaries_are_one_short_clause(texts):
    found = [
        one
        for text, kind in texts()
        for one in Document(text, kind or Kind.MODULE, _EVERY_LINT).diagnostics()
    ]
    assert len(found) > 50
    assert sorted({fault for one in found for fault in faults(one)}) == []


def test_a_reason_joins_the_summary_only_if_it_fits():
    short, long = (Diagnostic("", NOWHERE, "no").explain("x" * size) for size in (76, 77))
    assert (len(short.summary), short.help) == (LONGEST_SUMMARY, [])
    assert (long.summary, long.help) == ("no", ["x" * 77])


def test_long_lists_of_types_go_to_the_help():
    [error] = Document(f"(func $f (param{' externref' * 9}) call $f)").diagnostics()
    assert error.summary == "`call $f` needs 9 values and finds none"
    assert error.help[0] == f"expected [{' '.join(['externref'] * 9)}], found []"


def test_the_errors_of_binaries_settings_and_assertions_are_short(tmp_path):
    sections = ["01 07 01", "05 01 01", "02 06 00 00 00 00 00 00", "0b 04 01 01 7f 00"]
    binaries = [bytes.fromhex(f"00 61 73 6d 01 00 00 00 {section}") for section in sections]
    found = [error for binary in binaries for error in read_module(binary)[1]]
    assert all(len(error.headline) <= LONGEST_SUMMARY for error in found)
    for text in (
        "lints = 3",
        'features = "x"',
        "[format\n",
        'lints.shadowed-label = "at the loudest"',
    ):
        (tmp_path / FILE_NAME).write_text(text)
        found += read_settings_file(tmp_path / FILE_NAME).problems
    for got in ("a trap: out of bounds memory access", "(i32.const 1) " * 9):
        message = f'boom(): expected a trap "integer divide by zero", got {got}'
        found.append(Result(0, 0, 1, Verdict.FAILED, message, "a trap", got).diagnostic())
        assert message in found[-1].help
    assert len(found) == 10
    assert [one.summary for one in found if len(one.summary) > LONGEST_SUMMARY] == []
