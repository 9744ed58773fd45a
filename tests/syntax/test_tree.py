import random
import subprocess
import sys

import pytest

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.syntax.positions import is_parenthesis, position_at, position_at_cursor
from wat_lsp.syntax.remarks import Side
from wat_lsp.syntax.tree import (
    ARM,
    CONSTRUCT,
    HEAD,
    LIST,
    SKIPPED,
    KeptTrees,
    Tree,
    all_nodes,
    read_nodes,
)
from wat_lsp.wasm.source import Origin

BRACKETS = {LIST: "()", HEAD: "<>", ARM: "[]", CONSTRUCT: "{}"}


def shape(tree, node):
    if node.kind not in BRACKETS:
        return tree.text_of(node)
    opening, closing = BRACKETS[node.kind]
    inside = " ".join(shape(tree, part) for part in node.parts)
    return opening + inside + (closing if node.closed else "…")


def function_tree(text):
    analysis = Analysis(text)
    field = analysis.fields[-1]
    return Tree(text, field.offset, field.end, analysis.function(field.index).body.instrs)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(func $f nop br 0)", "(func $f <nop> <br 0>)"),
        ("(i32.load offset=4 (local.get 0))", "(<i32.load offset=4> (<local.get 0>))"),
        ("(block $b (result i32) nop)", "(<block $b (result i32)> <nop>)"),
        ("if nop else (nop) end $l drop", "{[<if> <nop>] [<else> (<nop>)] <end $l>} <drop>"),
        ("block loop end end", "{[<block> {[<loop>] <end>}] <end>}"),
        ("try nop catch $e delegate 0", "{[<try> <nop>] [<catch $e>] <delegate 0>}"),
        ("(try_table (catch_ref 0 0) nop)", "(<try_table (catch_ref 0 0)> <nop>)"),
        ("(try (do) (catch $e nop))", "(<try> (do) (<catch $e> <nop>))"),
        ("resume $c (on $t switch) drop", "<resume $c (on $t switch)> <drop>"),
        ("(func loop br 0) nop", "(func {[<loop> <br 0>]…) <nop>"),
        ("(block end else)", "(<block> <end> <else>)"),
        ("local.get 0 i32.ad f32.const nan:0x1", "<local.get 0> <i32.ad> <f32.const nan:0x1>"),
        ("nop) (func (nop", "<nop> ) (func (<nop>……"),
    ],
)
def test_parts(text, expected):
    tree = Tree(text)
    assert " ".join(shape(tree, part) for part in tree.root.parts) == expected


def test_nodes_and_instructions_lead_to_each_other():
    tree = function_tree(
        "(memory 1) (func (if (i32.load (i32.const 0)) (then nop) (else i32.const 1 if else end)))"
    )
    written = [at for at, instr in enumerate(tree.instrs) if not is_parenthesis(instr)]
    paths = {at: tree.around(tree.start + instr.start) for at, instr in enumerate(tree.instrs)}
    nodes = {at: [one for one in paths[at] if tree.position_of(one) == at] for at in paths}
    assert [tree.text_of(nodes[at][0]) for at in written] == [
        "(i32.const 0)",
        "(i32.load (i32.const 0))",
        tree.text[17:-1],
        "nop",
        "(else i32.const 1 if else end)",
        "i32.const 1",
        "if else end",
        "else",
        "end",
    ]
    for at in written:
        head, instr = nodes[at][0].head, tree.instrs[at]
        assert tree.position_of(head) == at
        assert (head.start, head.end) == (tree.start + instr.start, tree.start + instr.end)
    assert not nodes[len(tree.instrs) - 1]
    assert tree.position_of(tree.nodes[0]) is None


@pytest.mark.parametrize(
    ("marked", "character", "cursor"),
    [
        ("(func ‸(drop (i32.const 1)))", "drop", "drop"),
        ("(func (drop (i32.const ‸1)))", "i32.const", "i32.const"),
        ("(func (drop (i32.const 1‸)))", None, "i32.const"),
        ("(func (block nop‸))", "end", "nop"),
        ("(func (block nop)‸)", "end", None),
        ("(func nop ‸ nop)", None, None),
        ("‸(func nop)", None, None),
    ],
)
def test_instruction_at_an_offset(marked, character, cursor):
    instrs = function_tree(marked.replace("‸", "")).instrs
    found = [search(instrs, marked.index("‸")) for search in (position_at, position_at_cursor)]
    assert [None if at is None else instrs[at].op.name for at in found] == [character, cursor]


@pytest.mark.parametrize(
    ("marked", "word"),
    [("(a ‸b)", "b"), ("(a b‸)", "b"), ("(a‸(b))", "a"), ("(a ‸ b)", None), ("(a)‸", None)],
)
def test_token_at(marked, word):
    tree = Tree(marked.replace("‸", ""))
    token = tree.token_at(marked.index("‸"))
    assert (token and tree.text_of(token)) == word


def test_kept_nodes_follow_their_field_until_it_is_edited():
    kept, field = KeptTrees(), Origin(0)
    first = kept.tree(field, "(func nop)", 10, [], 0).nodes[0]
    assert first.parts[1].start == 6
    field.offset = 3
    assert kept.tree(field, "   (func nop)", 13, [], 0).nodes[0] is first
    assert (first.start, first.parts[1].start, first.end) == (3, 9, 13)
    kept.forget(field)
    assert kept.tree(field, "   (func)", 9, [], 0).nodes[0].end == 9


def test_a_skipped_range_is_one_node():
    errors = []
    [outer] = read_nodes('(a (skip ((" ) b \0)', errors=errors, skipped=[(9, 13)])
    assert [(node.kind, node.start, node.end) for node in outer.children[1].children[1:]] == [
        (SKIPPED, 9, 13)
    ]
    assert outer.closed
    assert [error.code for error in errors] == ["illegal-character"]


def test_depth_needs_no_recursion():
    tree = Tree("(block " * 5000 + "block " * 5000 + "nop")
    assert len(tree.around(tree.end)) == 15_002


SAMPLE = """\
(module
  ;; above
  (global $g (mut i32) (i32.const 1)) ;; beside
  (func $f (param i32) (result i32)
    block $b (; inside ;)
      (br_if $b (local.get 0))
    end
    (@metadata.code.branch_hint "\\00")
    (if (result i32) (global.get $g) (then i32.const 1) (else (i32.const 2))))
  (func (call $f (i32.const 0)) drop))
"""
PIECES = ["", "", "(", ")", " ", "\n", ";; c\n", "(;", '"', "(@a", " end ", " loop ", "(func ", "é"]


def edited_analyses(seed):
    """Yields one analysis after each of some random edits."""
    chance = random.Random(seed)
    analysis = Analysis(SAMPLE)
    for _ in range(12):
        yield analysis
        start = chance.randrange(analysis.end)
        end, piece = min(start + chance.randrange(3), analysis.end), chance.choice(PIECES)
        analysis.edit(analysis.buffer.replaced(start, end, piece), start, end, start + len(piece))


def layout(tree):
    lists = [node for node in all_nodes([tree.root]) if node.kind == LIST]
    return [(part.kind, part.start, part.end) for node in lists for part in node.parts]


@pytest.mark.parametrize("seed", range(20))
def test_a_kept_tree_is_the_same_as_a_fresh_one(seed):
    for analysis in edited_analyses(seed):
        for field in analysis.fields:
            fresh = Tree(analysis.text, field.offset, field.end)
            assert layout(analysis.tree(field)) == layout(fresh)


@pytest.mark.parametrize("seed", range(20))
def test_nodes_and_remarks_cover_all_but_white_space(seed):
    for analysis in edited_analyses(seed):
        tree = Tree(analysis.text)
        rest = list(tree.text)
        for node in all_nodes(tree.nodes):
            covered = range(node.start, node.end)
            if node.kind == LIST:
                covered = [node.start, node.end - 1] if node.closed else [node.start]
            for at in covered:
                rest[at] = " "
        for remark in tree.remarks(0, tree.end):
            assert "".join(rest[remark.start : remark.end]) == remark.text
            rest[remark.start : remark.end] = " " * len(remark.text)
            if remark.side is Side.LEADS:
                assert remark.start in [one.start for one in tree.leading(remark.anchor)]
            owner = tree.owner(remark)
            if remark.side is Side.TRAILS and owner and owner.end <= remark.start:
                assert remark.start in [one.start for one in tree.trailing(owner.start, owner.end)]
        assert "".join(rest).strip() == ""


def test_freeing_a_deep_tree_keeps_the_heap_whole():
    """In a compiled build, this holds only through `free_acyclic_objects_at_once` in setup.py."""
    code = "from wat_lsp.syntax.tree import read_nodes; read_nodes('(a ' * 100_000)"
    subprocess.run([sys.executable, "-X", "dev", "-c", code], check=True)
