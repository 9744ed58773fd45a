"""What the savings are called, where they are offered, and the text that they give."""

import gc

import pytest

from tests.ide import test_remarks
from tests.ide.savings.support import code_size, drafts_of, finder_of
from tests.support.actions import check_action, errors, offered
from tests.support.markers import read_markers
from wat_lsp.ide.actions import code_actions
from wat_lsp.ide.savings import function
from wat_lsp.ide.savings.actions import TAKE_ALL
from wat_lsp.optimizer.rewrites import bench, rounds
from wat_lsp.optimizer.rewrites.find import Finder
from wat_lsp.syntax.edits import apply_edits
from wat_lsp.syntax.style import Style
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document

AROUND = (
    "(memory 1) (global $k i32 (i32.const 7)) (func $give (result i32) unreachable)"
    " (func $take (param i32))\n(func (param $x i32) (param $y i32) (local $t i32)\n  {})"
)
MASK = "Save 4 bytes: remove the needless `i32.const 255 i32.and`"
TEE = "Save 2 bytes: use `local.tee` for the set and the get of `$t`"
HINT = '(@metadata.code.branch_hint "\\01")'
LONG = "(i32.rotl (i32.rotl (call $give) (local.get $x)) (i32.load offset=4 (local.get $y)))"
CASES = [
    (
        MASK,
        "(i32.store8 (local.get $x) (‸i32.and (local.get $y) (i32.const 0xFF)))",
        "(i32.store8 (local.get $x) (local.get $y))",
    ),
    (
        MASK,
        "local.get $x\n  local.get $y\n  ‸i32.const 255\n  i32.and\n  i32.store8 offset=0x10",
        "local.get $x\n  local.get $y\n  i32.store8 offset=0x10",
    ),
    (
        MASK,
        "(i32.store8 (local.get $x) (‸i32.and (i32.const 255) (local.get $y)))",
        "(i32.store8 (local.get $x) (local.get $y))",
    ),
    (
        TEE,
        "call $give\n  local.set $t\n  ‸local.get $t\n  local.get $t\n  i32.store",
        "call $give\n  local.tee $t\n  local.get $t\n  i32.store",
    ),
    (
        TEE,
        "(‸local.set $t (call $give))\n  (i32.store (local.get $t) (local.get $t))",
        "(i32.store (local.tee $t (call $give)) (local.get $t))",
    ),
    (
        TEE,
        f"(‸local.set $t {LONG})\n  (i32.store (local.get $t) (local.get $t))",
        f"(i32.store\n    (local.tee $t {LONG})\n    (local.get $t))",
    ),
    (
        "Save 2 bytes: keep `$t` on the stack with `local.tee`",
        "call $give\n  ‸local.set $t\n  (call $take (i32.const 1))\n  local.get $t\n  call $take",
        "call $give\n  local.tee $t\n  (call $take (i32.const 1))\n  call $take",
    ),
    (
        "Save 1 byte: remove the write to `$t`, whose value nothing reads",
        "(‸local.set $t (call $give))",
        "(drop (call $give))",
    ),
    (
        "Save 7 bytes: remove the write to `$t`, whose value nothing reads",
        "(call $take (local.get $x))\n  (‸local.set $t (i32.add (local.get $x) (i32.const 1)))",
        "(call $take (local.get $x))",
    ),
    (
        "Save 4 bytes: remove the write to `$t`, which already holds that value",
        "(‸local.set $t (i32.const 0))\n  (call $take (local.get $t))",
        "(call $take (local.get $t))",
    ),
    (
        "Save 6 bytes: replace `f64.const 3` with `i32.const 3 f64.convert_i32_s`",
        "(f64.store (local.get $x) (f64.sqrt (‸f64.const 3.0)))",
        "(f64.store (local.get $x) (f64.sqrt (f64.convert_i32_s (i32.const 3))))",
    ),
    (
        "Save 7 bytes: replace `f64.const 0 f64.store` with `i64.const 0 i64.store`",
        "local.get $x\n  f64.const 0.0\n  ‸f64.store",
        "local.get $x\n  i64.const 0\n  i64.store",
    ),
    (
        "Save 3 bytes: replace `i32.const 16 i32.const 2 i32.add` with `i32.const 18`",
        "(call $take (‸i32.add (i32.const 0x10) (i32.const 2)))",
        "(call $take (i32.const 0x12))",
    ),
    (
        "Save 3 bytes: replace `i32.const 1 i32.const 2 i32.add` with `i32.const 3`",
        "(call $take (i32.add (i32.const 1) (‸i32.add (i32.const 2) (local.get $x))))",
        "(call $take (i32.add (local.get $x) (i32.const 3)))",
    ),
    (
        "Save 3 bytes: remove the needless `i32.const 0 i32.ne`",
        "(loop $again (br_if $again (‸i32.ne (call $give) (i32.const 0))))",
        "(loop $again (br_if $again (call $give)))",
    ),
    (
        "Save 3 bytes: unwrap the `block` that nothing branches to",
        "loop $l\n    ‸block\n      call $give\n      br_table 1 $l 2\n    end\n  end",
        "loop $l\n    call $give\n    br_table $l $l 1\n  end",
    ),
    (
        "Save 3 bytes: replace `if br` with `br_if`",
        "(loop $again\n    (‸if (call $give)\n      (then (br $again))))",
        "(loop $again\n    (br_if $again (call $give)))",
    ),
    (
        "Save 2 bytes: replace `block i32.eq br_if` with `i32.ne if`",
        "‸block $done\n    local.get $x\n    local.get $y\n    i32.eq\n    br_if $done\n"
        "    (call $take (i32.const 1))\n  end $done",
        "local.get $x\n  local.get $y\n  i32.ne\n  if $done\n"
        "    (call $take (i32.const 1))\n  end $done",
    ),
    (
        "Save 3 bytes: replace `if else` with `select`",
        "(call $take (‸if (result i32) (local.get $t)"
        " (then (local.get $x)) (else (local.get $y))))",
        "(call $take (select (local.get $x) (local.get $y) (local.get $t)))",
    ),
    (
        "Save 1 byte: remove the needless `return`",
        "(call $take (local.get $x))\n  ‸return",
        "(call $take (local.get $x))",
    ),
    (
        "Save 4 bytes: remove the code that cannot be reached",
        "unreachable\n  (‸call $take (local.get $x))",
        "unreachable",
    ),
]


def savings(marked, kind=Kind.MODULE, wanted=("Save", TAKE_ALL)):
    text, cursor, _ = read_markers(marked)
    actions = code_actions(Document(text, kind), Style(), cursor, cursor)
    return {
        action.title: apply_edits(text, action.edits())
        for action in actions
        if action.title.startswith(wanted)
    }


@pytest.mark.parametrize(("title", "before", "after"), CASES)
def test_a_saving(title, before, after):
    before, after = AROUND.format(before), AROUND.format(after)
    check_action(title, before, after)
    assert code_size(before.replace("‸", "")) - code_size(after) == int(title.split()[1])


@pytest.mark.parametrize(("title", "before", "after"), CASES)
def test_a_remark_anywhere_is_kept_once(title, before, after):
    text, _, _ = read_markers(before)
    for variant, remark, *_ in test_remarks.variants(text, test_remarks.FREE):
        draft = drafts_of(AROUND.format(variant))[-1]
        for rewrite in finder_of(draft).everywhere():
            assert draft.taking([rewrite]).text.count(remark) == 1, variant


@pytest.mark.parametrize(
    ("title", "before", "after"),
    [
        (
            MASK,
            "(i32.store8 (local.get $x) ;; where\n    (‸i32.and\n      (local.get $y) ;; what\n"
            "      (i32.const 255)))",
            "(i32.store8 (local.get $x) ;; where\n    (local.get $y)) ;; what\n",
        ),
        (
            MASK,
            "local.get $x\n  local.get $y ;; what\n  i32.const 255 ;; low\n"
            "  ‸i32.and\n  i32.store8",
            "local.get $x\n  local.get $y ;; what\n  ;; low\n  i32.store8",
        ),
        (
            TEE,
            ";; Ask.\n  (‸local.set $t (call $give)) ;; once\n  ;; Use.\n"
            "  (i32.store (local.get $t) (local.get $t))",
            ";; Ask.\n  ;; Use.\n  (i32.store (local.tee $t (call $give)) ;; once\n"
            "    (local.get $t))",
        ),
        (
            "Save 1 byte: remove the needless `i32.eqz`",
            "(‸if (i32.eqz (local.get $x))\n    (then ;; zero\n      (call $take (local.get $y)))\n"
            "    (else ;; other\n      (drop (call $give))))",
            "(if (local.get $x)\n    (then ;; other\n      (drop (call $give)))\n"
            "    (else ;; zero\n      (call $take (local.get $y))))",
        ),
    ],
)
def test_where_comments_go(title, before, after):
    after = AROUND.format(after.removesuffix("\n") + "\n  nop")
    check_action(title, AROUND.format(before + "\n  nop"), after)


@pytest.mark.parametrize(
    "code",
    [
        # The global may change its value, or become mutable.
        "(call $take (‸i32.add (global.get $k) (i32.const 1)))",
        "(local.set $t (i32.const 7)) (call $take (local.get $t))\n"
        "(‸local.set $t (global.get $k))\n(call $take (call $give))\n(block (br_if 0 (call $give))"
        " (drop (call $give)))\n(loop (br_if 0 (local.get $t)))",
        # The memory may shrink, and the load then trap.
        "(‸drop (i32.load (i32.const 8)))",
        "(i32.store8 (local.get $x) (‸i32.and (local.get $y) (i32.const 127)))",
        # The handler reads the value that the first set leaves.
        "(block $h (try_table (catch_all $h)\n(‸local.set $t (i32.const 1))\n"
        "(local.set $t (call $give))))\n(call $take (local.get $t))",
        # Without the `return`, the dead code after the block would run.
        "(block (call $take (local.get $x))\n‸return)\n(call $take (local.get $y))",
        '(loop $l\n(@metadata.code.branch_hint "\\01") (‸if (call $give) (then (br $l))))',
        '(‸block $b (@name "kept") (call $take (local.get $x)))',
        # This signature declares a type, which a number may stand for.
        "(local.get $x)\n(‸block (param i32) (result i32 i32) (local.get $y))\n(i32.store)",
        "(‸local.set $t (i32.const 1)) (i32.add)",
    ],
)
def test_what_does_not_hold_as_written_is_not_offered(code):
    assert savings(AROUND.format(code)) == {}


def test_a_hint_stays_on_its_branch():
    before = '(loop $l (@metadata.code.branch_hint "\\01") (br_if $l {}))'
    check_action(
        "Save 2 bytes: replace `i32.const 0 i32.eq` with `i32.eqz`",
        AROUND.format(before.format("(‸i32.eq (call $give) (i32.const 0))")),
        AROUND.format(before.format("(i32.eqz (call $give))")),
    )


def test_a_write_that_validation_needs_stays():
    text = "(func (param (ref any)) (local $r (ref any))\n(‸local.set $r (local.get 0))\n{})"
    assert savings(text.format("unreachable (drop (local.get $r))")) == {}
    assert len(savings(text.format(""))) == 2


def test_every_saving_at_once_from_the_header():
    before = """
    (‸func $f (param $n i32) (result i32) (local $sum i32)
      (local.set $sum (i32.const 0))
      (block $unused
        ;; Twice, less nothing.
        (local.set $sum (i32.sub (i32.mul (local.get $n) (local.get $n)) (i32.const 0))))
      (return (local.get $sum)))
    """
    after = """
    (func $f (param $n i32) (result i32) (local $sum i32)
      ;; Twice, less nothing.
      (i32.mul (local.get $n) (local.get $n)))
    """
    check_action(TAKE_ALL, before, after)
    assert TAKE_ALL not in offered(after.replace("func", "‸func"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '(block $b (@name "kept") (block (call $take (local.get $x))))',
            '(block $b (@name "kept") (call $take (local.get $x)))',
        ),
        (
            "(block\n    (call $take (i32.add (i32.const 0x10) (i32.const 2)))\n"
            "    (call $take (i32.add (i32.const 10) (i32.const 2))))",
            "(call $take (i32.const 0x12))\n  (call $take (i32.const 12))",
        ),
        (
            f"(local.set $t (i32.clz {LONG}))\n  (i32.store (local.get $t) (local.get $y))",
            f"(i32.store\n    (i32.clz {LONG})\n    (local.get $y))",
        ),
    ],
)
def test_every_saving_at_once_is_written_as_each_would_be(before, after):
    check_action(
        TAKE_ALL, AROUND.format(before).replace("\n(func", "\n(‸func"), AROUND.format(after)
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '(if (@name "n") (i32.eqz (i32.gt_s (call $give) (call $give))) (then (unreachable)))',
            '(if (@name "n") (i32.le_s (call $give) (call $give)) (then (unreachable)))',
        ),
        *[
            (
                f"{hint}(br_if 0 (block (result i32) (call $take (call $give)) (call $give)))",
                f"(call $take (call $give))\n  {hint}(br_if 0 (call $give))",
            )
            for hint in (f"{HINT} ", f"{HINT}\n  ")
        ],
        (
            f"(call $take (call $give)) {HINT}\n  (br_if 0 (i32.eq (call $give) (i32.const 0)))",
            f"(call $take (call $give)) {HINT}\n  (br_if 0 (i32.eqz (call $give)))",
        ),
    ],
)
def test_a_name_or_a_hint_stays_with_its_instruction(before, after):
    before, after = (AROUND.format(f"{code}\n  (unreachable)") for code in (before, after))
    check_action(TAKE_ALL, before.replace("\n(func", "\n(‸func"), after)


def test_every_saving_of_a_long_function_reads_its_text_again_only_once(monkeypatch):
    read, read_body = [], function.read_edited_body
    monkeypatch.setattr(
        function, "read_edited_body", lambda *args: read.append(1) or read_body(*args)
    )
    # Each write is dead only once the next has gone.
    chain = "(local.set $t (local.get $x))\n  {0}(local.set $y (local.get $t))\n  {0}(nop)"
    filler = "(call $take (local.get $x))\n  " * 300
    draft = drafts_of(AROUND.format(chain.format(filler)))[-1]
    assert "local.set" not in draft.taking_everything().text and len(read) == 1


def test_a_round_takes_the_outer_saving_that_includes_the_inner_ones(monkeypatch):
    checks, check = [], rounds.check_function
    monkeypatch.setattr(rounds, "check_function", lambda *args: checks.append(1) or check(*args))
    total = "(i32.add " * 100 + "(local.get $x)" + " (i32.const 1))" * 100
    draft = drafts_of(AROUND.format(f"(call $take {total})"))[-1]
    assert "(i32.add (local.get $x) (i32.const 100))" in draft.taking_everything().text
    assert len(checks) < 10


@pytest.mark.parametrize(
    ("kind", "around"),
    [
        (Kind.SCRIPT, '(module)\n(module {})\n(assert_return (invoke "f"))'),
        (Kind.COMPONENT, "(component\n  (core module $m {}))"),
    ],
)
def test_in_scripts_and_components(kind, around):
    title, before, after = CASES[0]
    found = savings(around.format(AROUND.format(before)), kind)
    assert found[title] == around.format(AROUND.format(after))


def test_a_long_function_is_worked_on_only_around_the_cursor(monkeypatch):
    lifted, lift = [], bench.lift
    monkeypatch.setattr(bench, "lift", lambda *args: lifted.append(args[1]) or lift(*args))
    filler = "(call $take (local.get $x))\n  " * 300
    for title, before, after in (CASES[0], CASES[1], CASES[8]):
        before, after = (AROUND.format(f"{filler}{one}\n  {filler}") for one in (before, after))
        assert savings(before, wanted="Save")[title] == after
    assert 0 < max(len(body.instrs) for body in lifted) < 20


def test_the_line_that_the_view_marks_offers_the_saving():
    code = "\n  ".join(f"(block {case[1]})" for case in CASES[:-2]).replace("‸", "")
    draft = drafts_of(AROUND.format(code.replace(" (", "\n(")))[-1]
    finder = finder_of(draft)
    found = list(finder.everywhere())
    assert errors(AROUND.format(code)) == [] and len(found) > len(CASES)
    for rewrite in found:
        assert rewrite in finder.at([finder.place(rewrite)])


def test_a_closed_document_leaves_no_finder_behind():
    def finders():
        gc.collect()
        return {one for one in gc.get_objects() if type(one) is Finder}

    text = "(func (param i32) (result i32) (i32.add (local.get 0) (i32.const 0)))"
    document, cursor = Document(text), text.index("i32.add")
    before = finders()
    assert TAKE_ALL in [one.title for one in code_actions(document, Style(), cursor, cursor)]
    assert len(finders() - before) == 1
    del document
    assert finders() == before
