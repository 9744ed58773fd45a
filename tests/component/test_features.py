"""Editing features, in a component's own text and in its core modules."""

import json
import re

import pytest

from tests.component.samples import GREETER, errors, wasm_tools
from tests.ide.navigation.test_anywhere import check_document, check_mutations
from tests.support.actions import offered
from tests.support.client import Client
from tests.support.markers import read_markers
from tests.support.outside import PROJECT
from wat_lsp.component import abi, canon, fields, types
from wat_lsp.ide.features import features_at, outline
from wat_lsp.ide.navigation.folding_ranges import folds
from wat_lsp.ide.navigation.new_name import CannotRename
from wat_lsp.ide.navigation.semantic_tokens import TOKEN_TYPES, name_tokens
from wat_lsp.syntax.edits import apply_edits
from wat_lsp.workspace.document import Document


def at(marked):
    """Returns GREETER, and the offset of the ‸ in a piece of it."""
    return Document(GREETER), GREETER.index(marked.replace("‸", "")) + marked.index("‸")


@pytest.mark.parametrize(
    ("use", "place"),
    [
        ("(instantiate ‸$libc", "(core module ‸$libc"),
        ("(instance ‸$libc", "(core instance ‸$libc"),
        ('"log" (func ‸$log))', "(core func ‸$log"),
        ("(call ‸$log", "(func ‸$log (param"),
        ("outer ‸$greeter", "(component ‸$greeter"),
        ("$greeter ‸$name", "(type ‸$name"),
        ('$libc "‸realloc"', '(‸func (export "realloc'),
    ],
)
def test_definition(use, place):
    assert features_at(*at(use)).definition().start == at(place)[1]


@pytest.mark.parametrize(
    "marked",
    [
        '(component (type «$‸t» u8) (core type $t (func)) (import "f" (func (result «$t»))))',
        "(component (type «$t» u8) (type (list «0»)) (component (type (list «$‸t»))))",
        "(component (type $t u8) (component (type «$t» s8) (type (list «‸$t»))))",
        "(component (core type «$‸t» (func)) (core type (module (alias outer 1 «$t» (type $t)))))",
    ],
)
def test_references(marked):
    text, cursor, ranges = read_markers(marked)
    assert [
        (one.start, one.end) for one in features_at(Document(text), cursor).references(True)
    ] == ranges


def test_renaming_anything_keeps_the_bytes():
    def stripped(text):
        return wasm_tools("strip", wasm_tools("parse", text))

    before = stripped(GREETER)
    document = Document(GREETER)
    for mention in document.components()[0].mentions:
        if mention.is_definition or mention.name == "name":
            renamed = apply_edits(
                GREETER, features_at(document, mention.span.start).rename("fresh name")
            )
            assert '$"fresh name"' in renamed and stripped(renamed) == before


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("(component (type $a u8) (type $‸b u8))", "already a type"),
        ("(component (type $‸b u8) (component (type $a s8) (type (list $b))))", "wrong one"),
        ("(component (type $a u8) (component (type $‸b s8) (type (list $a))))", "wrong one"),
        ("(component $a (type u8) (component $‸b (alias outer $a 0 (type))))", "wrong one"),
        ("(component (type $‸b u8) (type (lst $b)))", "syntax error"),
        ("(component (type (list $‸b)))", "not defined"),
    ],
)
def test_rename_refuses(marked, reason):
    text, cursor, _ = read_markers(marked)
    with pytest.raises(CannotRename, match=reason):
        features_at(Document(text), cursor).rename("a")


def test_outline():
    def lines(symbols, depth=0):
        for symbol in symbols:
            yield f"{'  ' * depth}{symbol.name}"
            yield from lines(symbol.children, depth + 1)

    assert "|".join(lines(outline(Document(GREETER), with_members=False))) == (
        "component $greeter|  $name|  $person|  $host|  core module $libc"
        '|    memory 0 "memory"|    $next|    func 0 "realloc"|  $libc|  $memory|  $log'
        '|  core module $main|    $log|    memory 0 "memory"|    $twice|    func 2 "greet"'
        "|  $main|  $greet|  component $inner|    $again|    core module $spare|      $idle"
        '|  func 2 "greet"'
    )


def test_folding_survives_a_missing_paren():
    expected = folds(Document(GREETER), 100)
    assert {(1, 33), (6, 11), (15, 22), (28, 32), (30, 32)} <= {fold[:2] for fold in expected}
    assert folds(Document(GREETER.replace("$size)))))", "$size))))")), 100) == expected


def test_semantic_tokens():
    found = {one[0]: TOKEN_TYPES[one[2]] for one in name_tokens(Document(GREETER), 0, len(GREETER))}
    places = ("(eq ‸$name", "(func ‸$greet))", "(instantiate ‸$main", "(local.get ‸$n)")
    assert [found[at(place)[1]] for place in places] == [
        "type",
        "function",
        "namespace",
        "parameter",
    ]
    assert list(found) == sorted(found)


@pytest.mark.parametrize(
    ("place", "phrase"),
    [
        ("(eq $‸name", '(type $name (record (field "first" string)'),
        ('"log" (func $‸log))', "Core function 0"),
        ('$main "gr‸eet"', "(param $age i32)"),
        ("(canon li‸ft", "component function"),
        ("(call $tw‸ice", "(param $n i32)"),
    ],
)
def test_hover(place, phrase):
    assert phrase in features_at(*at(place)).hover().markdown


@pytest.mark.parametrize(
    ("fields", "some", "never"),
    [
        ("(‸)", "core instance", "module"),
        ("(‸", "canon", "memory"),
        ("(core ‸)", "core module", "module"),
        ("(core instance (instantiate $‸))", "$m", "$i"),
        ('(alias core export $i "‸" (core func))', '"f"', '"mem"'),
        ("(type (list st‸))", "string", "i32"),
        ('(func (canon lift (core func $i "f") (‸)))', "post-return", "func"),
        ("(core module (‸))", "memory", "module"),
        ("(core module (func (param $p i32) (local.get $‸)))", "$p", "$m"),
    ],
)
def test_completion(fields, some, never):
    text, cursor, _ = read_markers(
        '(component\n  (core module $m (func (export "f")) (memory (export "mem") 1))\n'
        f"  (core instance $i (instantiate $m))\n  {fields}\n)"
    )
    labels = [one.label for one in features_at(Document(text), cursor).completions().entries]
    assert some in labels and never not in labels


@pytest.mark.parametrize(
    "fields",
    [
        "(func (call $‸g))",
        '(func (export "f") (drop (i32.‸load (i32.const 0))))',
        '(func (export "f") (drop (global.get $‸g)))',
        '(func $‸f (export "f") (param i32) (drop (local.get 0)))',
        '(func (export "f")) (func $‸unused)',
    ],
)
@pytest.mark.parametrize("gap", [" ", "\n    "])
def test_a_core_module_has_the_actions_of_a_plain_one(fields, gap):
    actions = offered(f"(component\n  (core module $m{gap}{fields}))")
    plain = offered(f"(module{gap}{fields})")
    assert actions and list(actions) == list(plain)
    for title, text in actions.items():
        assert len(errors(text)) == len(errors(plain[title])), text


def test_the_server_gives_views_and_lenses(tmp_path):
    with Client() as client:
        uri = client.open(GREETER, (tmp_path / "greeter.wat").as_uri())
        assert client.diagnostics(uri) == []
        for view, word in (("stackIR", "i32.load"), ("mir", "wasmload"), ("size", "bytes")):
            position = client.position(uri, at("(func $tw‸ice")[1])
            assert word in client.command(f"wat-lsp.{view}", uri=uri, position=position)["text"]
        position = client.position(uri, at("(core mo‸dule $main")[1])
        assert "$twice" in client.command("wat-lsp.stackIR", uri=uri, position=position)["text"]
        lenses = client.request("textDocument/codeLens", {"textDocument": {"uri": uri}})
        titles = [client.request("codeLens/resolve", one)["command"]["title"] for one in lenses]
        assert "1 reference" in titles and "▶ Run" in titles


def test_the_grammar_of_vs_code_knows_every_keyword():
    grammar = json.loads((PROJECT / "editors/vscode/syntaxes/words.tmLanguage.json").read_bytes())
    patterns = [re.compile(rule["match"]) for rule in grammar["patterns"]]
    words = [*abi.BUILTINS, *abi.PRIMITIVES, *canon.FLAGS, *canon.OPTIONS, *types.COMPOUND_TYPES]
    words += " ".join(fields.FIELDS).split()
    assert [word for word in words if not any(one.fullmatch(word) for one in patterns)] == []


def test_features_work_anywhere_in_broken_text():
    check_mutations(GREETER, 0, 25)
    check_document(Document(GREETER.replace("(memory (export", "(; (memory (export")))
