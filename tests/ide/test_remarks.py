"""Every code action, with a comment or an annotation between every pair of tokens."""

import re
from itertools import pairwise
from pathlib import Path

import pytest

from tests.ide.action_samples import LIB, REFACTORINGS, SAMPLES
from tests.support.actions import EVERY_LINT, check_action, errors
from tests.support.markers import read_markers
from tests.support.modules import build
from tests.support.origins import every_origin, noting_origins
from wat_lsp.binary.writer import write_module
from wat_lsp.ide.actions import code_actions
from wat_lsp.syntax.edits import apply_edits
from wat_lsp.syntax.style import Style
from wat_lsp.text import reader
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.workspace import Workspace

TOKEN = re.compile(r'"[^"]*"|[()]|[^\s()"]+')
REMARK = re.compile(r";;.*|\(;.*?;\)|\(@[^()]*\)")
FREE = [" ;; note\n{}", "\n{};; note\n{}", " (;note;) ", " (@note) "]
# These are valid only where the text before and after matches, and must end up in such a place.
BOUND = {
    ' (@name "note") ': (
        r"\b(func|memory|global|param|local|block|loop|if)( \$\w+)?\Z",
        r"(?!\s*\$)",
    ),
    ' (@metadata.code.branch_hint "\\01") ': ("", r"([\s()]|then)*(br_)?if\b"),
}
# These move code or write a clause anew, which changes a remark's neighbors. It stays on its line.
MOVERS = re.compile("Inline this|Extract|Move|Declare|Change to `offset")
# These copy code, or move it to other lines. The tests of each say where its comments go.
RESHAPERS = re.compile("Inline (this call|every call|local)|Extract a (function|local|constant)")
DELETERS = re.compile("Remove|Turn the `try")


def project():
    workspace = Workspace()
    workspace.open(Path("samples/lib.wat"), LIB, Kind.MODULE, EVERY_LINT)
    return workspace


def results(text, cursor, kind, selected=0):
    kinds = [kind, "refactor.saving"] if kind == "refactor" else [kind]
    document = Document(text, Kind.MODULE, EVERY_LINT, Path("samples/main.wat"), project())
    actions = code_actions(document, Style(), cursor, cursor + selected, kinds)
    found = [(action, apply_edits(text, action.edits())) for action in reversed(actions)]
    return {action.title: result for action, result in found if not action.refusal}


def read(sample):
    text, cursor, deleted = read_markers(sample)
    cursor = errors(text)[0].span.start if cursor is None else cursor
    return text, cursor, deleted, "refactor" if sample in REFACTORINGS else "quickfix"


def code_of(text):
    return TOKEN.findall(REMARK.sub(" ", text))


def builds_the_same(one, other):
    is_valid = not errors(one) and not errors(other)
    return is_valid and write_module(build(one)) == write_module(build(other))


def neighbors(text, remark, among):
    before, _, after = text.partition(remark)
    before, after = ([word for word in code_of(side) if word in among] for side in (before, after))
    return before[-1:], after[:1]


def variants(text, forms):
    """Yields each text with one remark, the remark, and where the gap was."""
    tokens = list(TOKEN.finditer(text))
    for previous, following in pairwise(tokens):
        start, end = previous.end(), following.start()
        line = text[text.rfind("\n", 0, end) + 1 :]
        indent = line[: len(line) - len(line.lstrip())] + "  " * ("\n" not in text[start:end])
        for form in forms:
            gap = form.format(indent, indent)
            gap = gap[:-1] + text[start:end] if gap.endswith(") ") and start < end else gap
            yield text[:start] + gap + text[end:], REMARK.search(gap).group(), start, end


def fault(title, text, expected, variant, result, remark, gap, deleted):
    """Returns what is wrong with one result, if anything."""
    if code_of(result) != code_of(expected) and not builds_the_same(result, expected):
        return "gives another program"
    is_deleting = DELETERS.match(title)
    if is_deleting and any(start < gap[0] and gap[1] < end for start, end in deleted):
        return "leaves the remark of deleted code" if remark in result else None
    if remark not in result:
        is_beside = is_deleting and any(
            start == gap[1] or (end <= gap[0] and not text[end : gap[0]].strip(")"))
            for start, end in deleted
        )
        return None if is_beside else "loses the remark"
    if RESHAPERS.match(title):
        return None
    if result.count(remark) > 1:
        return "repeats the remark"
    if "old " in title:
        return None  # test_fold_unfold.py follows each comment to its instruction
    old, new = code_of(text), code_of(expected)
    words = set(old + new) - {"(", ")"}
    for among in (words, {word for word in words if old.count(word) == new.count(word)}):
        was, now = neighbors(variant, remark, among), neighbors(result, remark, among)
        if was[0] == now[0] or was[1] == now[1]:
            return None
    lines = text[text.rfind("\n", 0, gap[0]) + 1 : (text + "\n").index("\n", gap[1])]
    is_with_line = set(code_of(lines)) & {*now[0], *now[1]}
    return None if MOVERS.match(title) and is_with_line else "parts the remark from its code"


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_remark_anywhere_stays_with_its_code(sample):
    text, cursor, deleted, kind = read(sample)
    plain = results(text, cursor, kind)
    faults = []
    for variant, remark, *gap in variants(text, FREE):
        moved = cursor + (len(variant) - len(text)) * (cursor >= gap[1])
        found = results(variant, moved, kind)
        for title in found.keys() - plain.keys():
            if remark not in found[title] and not DELETERS.match(title):
                faults.append(f"{title} loses the remark:\n{variant}\n-->\n{found[title]}")
        for title, expected in plain.items():
            result = found.get(title)
            if result is None:
                # The guess at a syntax error may depend on the lines, which a comment breaks.
                problem = None if errors(text) else "is not offered"
            else:
                problem = fault(title, text, expected, variant, result, remark, gap, deleted)
            faults += [f"{title} {problem}:\n{variant}\n-->\n{result}"] if problem else []
    assert not faults, f"{len(faults)} faults, the first: {faults[0]}"


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_name_or_a_hint_stays_valid(sample):
    text, cursor, _, kind = read(sample)
    codes = [error.code for error in errors(text)]
    for variant, remark, start, end in variants(text, BOUND):
        before, after = BOUND[f" {remark} "]
        if not (re.search(before, text[:start]) and re.match(after, text[end:])):
            continue
        if [error.code for error in errors(variant)] == codes and "unclosed-paren" not in codes:
            moved = cursor + (len(variant) - len(text)) * (cursor >= end)
            for title, result in results(variant, moved, kind).items():
                assert "invalid-annotation" not in [one.code for one in errors(result)], result
                assert remark in result or DELETERS.match(title), result


@pytest.mark.parametrize("sample", SAMPLES)
def test_words_stay_apart_where_parentheses_had_no_spaces(sample):
    text, cursor, _, kind = read(sample)
    tight = [re.sub(r"\s*([()])\s*", r"\1", part) for part in (text, text[:cursor])]
    found = results(tight[0], len(tight[1].rstrip() if text[cursor] == "(" else tight[1]), kind)
    for title, expected in results(text, cursor, kind).items():
        if title in found and not errors(text):
            assert code_of(found[title]) == code_of(expected), title


@pytest.mark.skipif(not reader.__file__.endswith(".py"), reason="compiled calls cannot be traced")
def test_the_samples_draw_every_action():
    drawn = set()
    for sample in SAMPLES:
        with noting_origins() as origins:
            text, cursor, _, kind = read(sample)
            titles = [*results(text, cursor, kind), *results(text, cursor, kind, selected=1)]
            drawn.update(*(origins.get(title, ()) for title in titles))
    assert sorted(every_origin() - drawn) == [], "add a snippet to action_samples.py for each"


@pytest.mark.parametrize(
    ("title", "before", "after"),
    [
        (
            "Turn `br_if` into an `if` with a `br`",
            "(func\n  (‸br_if ;; nothing left\n    0 (i32.const 1)))",
            "(func\n  (if ;; nothing left\n    (i32.const 1) (then (br 1))))",
        ),
        (
            "Turn `br_if` into an `if` with a `br`",
            "(func\n  i32.const 1\n  ‸br_if 0 ;; done?\n  nop)",
            "(func\n  i32.const 1\n  if ;; done?\n    br 1\n  end\n  nop)",
        ),
        (
            "Remove local `$x` and its writes",
            "(func (local ‸$x i32)\n  (local.set ;; scratch\n    $x (i32.const 1)))",
            "(func\n  (drop ;; scratch\n    (i32.const 1)))",
        ),
        (
            "Inline this import",
            '(‸import "e" "f" (@meta "keep me") (func $f))',
            '(@meta "keep me") (func $f (import "e" "f"))',
        ),
        (
            "Remove function `$idle`",
            "(module\n  (start $f) ;; a\n  ;; Helpers\n\n  ;; Waits,\n  (; for ever ;)\n"
            "  (@deprecated)\n  (func ‸$idle) ;; old\n  ;; Runs\n  (func $f))",
            "(module\n  (start $f) ;; a\n  ;; Helpers\n\n  ;; Runs\n  (func $f))",
        ),
        (
            "Remove function `$idle`",
            '(start $f)\n(func $f)\n(@custom "c" "")\n(func ‸$idle)\n',
            '(start $f)\n(func $f)\n(@custom "c" "")\n',
        ),
        (
            "Remove local `$x`",
            "(func\n  ;; Does nothing.\n  (local ‸$x i32) ;; spare\n  nop)",
            "(func\n  ;; Does nothing.\n  nop)",
        ),
        (
            "Inline this export",
            '(func $f)\n;; The way in\n(‸export "f" (func $f))\n(tag)',
            ';; The way in\n(func $f (export "f"))\n(tag)',
        ),
        (
            "Extract this export as a field",
            '(func $f\n  (‸export "f") ;; the way in\n  nop)',
            '(func $f\n  nop)\n;; the way in\n(export "f" (func $f))',
        ),
        (
            "Swap the operands",
            "(memory 1) (func\n  (f32.store\n    (f32.const 1) ;; value\n"
            "    (i32.const 0) ;; address\n  ))",
            "(memory 1) (func\n  (f32.store\n    (i32.const 0) ;; address\n"
            "    (f32.const 1) ;; value\n  ))",
        ),
        (
            "Insert `i32.wrap_i64`",
            "(func (param i64) (result i32)\n  local.get 0 (; one ;)\n  ‸i32.eqz)",
            "(func (param i64) (result i32)\n  local.get 0 (; one ;)\n  i32.wrap_i64\n  i32.eqz)",
        ),
    ],
)
def test_where_remarks_go(title, before, after):
    check_action(title, before, after)
