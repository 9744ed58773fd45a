import random
import re
from textwrap import dedent

import pytest

from tests.support.actions import check_action, offered
from tests.support.modules import build
from wat_lsp.binary.writer import write_module
from wat_lsp.syntax.remarks import read_remarks


def check_both_ways(flat, folded):
    flat, folded = dedent(flat), dedent(folded)
    check_action("Fold the function", flat.replace("(func", "(‸func"), folded)
    check_action("Unfold the function", folded.replace("(func", "(‸func"), flat)
    assert write_module(build(flat)) == write_module(build(folded))


def test_expressions_and_constructs():
    check_both_ways(
        """
        (func (param $n i32) (result i32)
          block $done
            local.get $n
            i32.eqz
            br_if $done
          end $done
          local.get $n
          if (result i32)
            i32.const 0x10
          else
            nop
            i32.const 2
          end)
        """,
        """
        (func (param $n i32) (result i32)
          (block $done
            (br_if $done (i32.eqz (local.get $n))))
          (if (result i32) (local.get $n)
            (then (i32.const 0x10))
            (else
              (nop)
              (i32.const 2))))
        """,
    )


def test_comments_blank_lines_and_hints():
    check_both_ways(
        """
        (func (param $n i32)
          nop

          ;; add one
          local.get $n ;; old
          i32.const 1
          i32.add
          local.set $n ;; new
          local.get $n
          (@metadata.code.branch_hint "\\00")
          if ;; rare
            nop
            ;; done
          end ;; if
          nop)
        """,
        """
        (func (param $n i32)
          (nop)

          ;; add one
          (local.set $n ;; new
            (i32.add
              (local.get $n) ;; old
              (i32.const 1)))
          (@metadata.code.branch_hint "\\00")
          (if ;; rare
            (local.get $n)
            (then
              (nop)
              ;; done
            )
          ) ;; if
          (nop))
        """,
    )


def test_legacy_try():
    check_both_ways(
        """
        (tag $e)
        (func
          try
            try
              nop
            delegate 0
          catch $e
          catch_all
            nop
          end)
        """,
        """
        (tag $e)
        (func
          (try
            (do
              (try
                (do (nop))
                (delegate 0)))
            (catch $e)
            (catch_all (nop))))
        """,
    )


def test_cursor_takes_its_whole_expression_and_no_more():
    flat = "(func\n  nop\n  i32.const 1\n  {}i32.eqz\n  drop ;; a\n  nop)"
    folded = "(func\n  nop\n  (drop ({}i32.eqz (i32.const 1))) ;; a\n  nop)"
    check_action("Fold these instructions", flat.format("‸"), folded.format(""))
    check_action("Unfold these instructions", folded.format("‸"), flat.format(""))


def test_selection_inside_a_block():
    check_action(
        "Fold these instructions",
        "(func\n  block\n    «nop\n    nop»\n    nop\n  end)",
        "(func\n  block\n    (nop)\n    (nop)\n    nop\n  end)",
    )


def test_code_that_starts_beside_the_header_moves_below_it():
    check_action(
        "Unfold these instructions",
        "\n(func (‸drop (i32.const 1)))",
        "\n(func\n  i32.const 1\n  drop)",
    )


def test_only_what_would_change_is_offered():
    assert list(offered("(func ‸unreachable)")) == ["Fold these instructions", "Fold the function"]
    titles = offered("(module (‸func (unreachable)))")
    assert [title for title in titles if "old" in title] == ["Unfold the function"]
    assert list(offered("(func ‸nop block)", ["refactor", "refactor.saving"])) == []


def test_deep_nesting():
    flat = f"(‸func {'block ' * 2_000}{'end ' * 2_000})"
    folded = offered(flat)["Fold the function"]
    assert folded.count("(block") == 2_000
    unfolded = offered(folded.replace("(func", "(‸func"))["Unfold the function"]
    assert unfolded.replace(")", " )").split() == flat.replace("‸", "").split()


def remarks(text):
    return sorted(remark.text for remark in read_remarks(text, 0, len(text)))


MIXED = """( func $f ( param i32 ) ( result i32 ) block $b ( result i32 ) ( i32.add ( nop )
( local.get 0 ) ( if ( result i32 ) ( local.get 0 ) ( then i32.const 1 ) ( else ( i32.const 2 ) ) )
) local.get 0 br_if $b end $b if $i try $t nop catch $t $e catch_all end else $i ( try ( do )
( delegate 0 ) ) end ( if ( block ( result i32 ) i32.const 1 ) ( then ) ) i32.const 1 ( i32.eqz ) )
( tag $e )"""


@pytest.mark.parametrize("seed", range(4))
def test_a_comment_anywhere_survives(seed):
    generator = random.Random(seed)
    gaps = [" ;; {}\n", "\n;; {}\n", " (; {} ;) ", "\n(; {} ;) ", " (@a {}) ", "\n\n", "\n"]
    for _ in range(25):
        choices = gaps + [" "] * generator.choice([3, 30])
        words = MIXED.split()
        text = "".join(w + generator.choice(choices).format(i) for i, w in enumerate(words))
        for cursor in [text.index("func"), *generator.sample(range(len(text)), 6)]:
            for title, result in offered(f"{text[:cursor]}‸{text[cursor:]}", ["refactor"]).items():
                if "old " in title:
                    assert remarks(result) == remarks(text)
                    assert write_module(build(result)) == write_module(build(text))


FLAT = """(func $f (param $n i32) (result i32)
  block $done
    loop $again
      local.get $n
      i32.const 1
      i32.sub
      local.tee $n
      br_if $again
    end $again
    block
    end
  end $done
  local.get $n
  if (result i32)
    local.get $n
    i32.const 0x1000000
    i32.const 0x2000000
    i32.const 0x3000000
    i32.const 0x4000000
    select
    i32.mul
    call $f
  else
    try
      nop
    catch_all
    end
    i32.const 2
  end
  i32.eqz)"""


def fold_and_unfold(flat):
    folded = offered(flat.replace("(func", "(‸func"), ["refactor"])["Fold the function"]
    return offered(folded.replace("(func", "(‸func"), ["refactor"])["Unfold the function"]


def instructions_and_comments(text):
    """Pairs each comment with the number of its line of code. One above code belongs to that."""
    code, comments = [], []
    for line in text.split("\n"):
        words = re.sub(r"\(;\d;\)|;; \d+|\(@a\)", "", line).strip(" )")
        comments += [(len(code), found) for found in re.findall(r"\(;\d;\)|;; \d+|\(@a\)", line)]
        code += [words] if words else []
    return code, sorted(comments)


@pytest.mark.parametrize("form", ["{} ;; 1", "{} (;1;)", "{} (;1;) ;; 2", ";; 1\n{}", "(;1;)\n{}"])
def test_folding_and_unfolding_leaves_a_comment_with_its_instruction(form):
    generator = random.Random(1)
    lines = range(1, FLAT.count("\n") + 1)
    choices = [[line] for line in lines] + [generator.sample(lines, 12) for _ in range(6)]
    for chosen in choices:
        flat = [
            form.format(line) if at in chosen else line for at, line in enumerate(FLAT.split("\n"))
        ]
        flat = "\n".join(flat).replace("eqz) (;1;)", "eqz (;1;))")
        assert instructions_and_comments(fold_and_unfold(flat)) == instructions_and_comments(flat)


def test_a_comment_after_parentheses_is_about_the_instruction_on_its_line():
    check_both_ways(
        """
        (func (result i32)
          i32.const 1 ;; one,
                      ;; to start with
          i32.const 2 ;; two
          i32.add)
        """,
        """
        (func (result i32)
          (i32.add
            (i32.const 1) ;; one,
                          ;; to start with
            (i32.const 2))) ;; two
        """,
    )


def test_a_comment_above_an_operator_goes_beside_it():
    check_action(
        "Fold the function",
        "(‸func\n  i32.const 1\n  ;; unused,\n  ;; so far\n  drop\n  nop)",
        "(func\n  (drop (i32.const 1)) ;; unused,\n                       ;; so far\n  (nop))",
    )
