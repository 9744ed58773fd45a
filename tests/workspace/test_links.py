"""The diagnostics and fixes of imports from other files."""

import json
import pickle
import random

import pytest

from tests.support.cli import run
from tests.support.files import link
from tests.support.markers import read_markers
from tests.support.projects import open_project, write
from wat_lsp.check.options import ERRORS_ONLY
from wat_lsp.ide.actions import code_actions
from wat_lsp.syntax.edits import apply_edits
from wat_lsp.syntax.style import Style
from wat_lsp.workspace import workspace as workspace_module
from wat_lsp.workspace.contents import Kind

LISTED = {"wat-lsp.toml": 'modules.lib = "lib.wat"'}
LIB = """(module
  (type $pair (struct (field $first i32) (field $next (ref null $pair))))
  (memory (export "memory") 2 10)
  (global (export "top") (mut i32) (i32.const 0))
  (func (export "malloc") (param $size i32) (result i32) (local.get $size))
  (func (export "first") (param $of (ref $pair)) (result i32) (i32.const 0)))"""


def found_in(document):
    return [
        (one.severity, one.code, document.text[one.span.start : one.span.end])
        for one in document.diagnostics()
    ]


def links(folder, exporter, importer):
    document, _ = open_project(folder, {**LISTED, "lib.wat": exporter, "main.wat": importer})
    assert {code for _, code, _ in found_in(document)} <= {"import-mismatch"}
    return not document.diagnostics()


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({"lib.wat": LIB}, "warning"),
        ({**LISTED, "lib.wat": "\ufeff" + LIB.replace("\n", "\r\n")}, "error"),
        ({"wat-lsp.toml": 'modules.lib = "out/l.wasm"', "out/l.wasm": LIB}, "error"),
    ],
)
def test_a_listed_module_gives_errors_and_one_beside_warnings(tmp_path, files, severity):
    importer = """(import "lib" "mallco" (func (param i32) (result i32)))
      (func (import "lib" "malloc") (param i64) (result i32))
      (import "lib" "top" (func)) (import "lib" "memory" (memory 1)) (import "env" "f" (func))"""
    document, _ = open_project(tmp_path, {**files, "main.wat": importer})
    assert found_in(document) == [
        (severity, "unmet-import", '"mallco"'),
        (severity, "import-mismatch", "(param i64) (result i32)"),
        (severity, "import-mismatch", '"top"'),
    ]
    assert document.diagnostics()[0].suggestions == ['"malloc"']


SUB = "(type $a (sub (func))) (type $b (sub $a (func)))"
REC = "(rec (type $s (struct (field (ref null $t)))) (type $t (struct)))"


@pytest.mark.parametrize(
    ("exporter", "types", "wanted", "expected"),
    [
        ('(memory (export "x") 2 5)', "", "memory 1 6", True),
        ('(memory (export "x") 2)', "", "memory 1 6", False),
        ('(memory (export "x") 1)', "", "memory 2", False),
        ('(memory (export "x") 1)', "", "memory i64 1", False),
        ('(memory (export "x") 1) (func $grow) (start $grow)', "", "memory 2", True),
        ('(memory (export "x") 1 1) (func $grow) (start $grow)', "", "memory 2", False),
        ('(memory (export "x") (import "env" "m") 1)', "", "memory 2 3", True),
        ('(table (export "x") 1 funcref)', "", "table 1 externref", False),
        ('(global (export "x") (ref i31) (ref.i31 (i32.const 0)))', "", "global anyref", True),
        ('(global (export "x") (mut i32) (i32.const 0))', "", "global i32", False),
        ('(global (export "x") (import "env" "g") anyref)', "", "global eqref", True),
        ('(tag (export "x") (param i32))', "", "tag (param i64)", False),
        (f'{SUB} (func (export "x") (type $b))', SUB, "func (type $a)", True),
        (f'{SUB} (func (export "x") (type $a))', SUB, "func (type $b)", False),
        (f'{SUB} (func (export "x") (type $b))', SUB, "func (exact (type $a))", False),
        (f'{SUB} (func (export "x") (type $a))', "", "func", False),
        (f'{REC} (func (export "x") (param (ref $s)))', SUB + REC, "func (param (ref $s))", True),
        (
            f'{REC} (tag (export "x") (param (ref $t)))',
            "(type (struct))",
            "tag (param (ref 0))",
            False,
        ),
    ],
)
def test_the_rules(tmp_path, exporter, types, wanted, expected):
    assert links(tmp_path, exporter, f'{types} (import "lib" "x" ({wanted}))') == expected


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "does not exist"), ("key = hunter2", "not a core module"), (b"\xff hunter2", "UTF-8")],
)
def test_a_listed_file_that_cannot_serve_is_reported_once_and_not_quoted(tmp_path, content, words):
    importer = '(import "lib" "a" (func)) (import "lib" "b" (func))'
    files = {**LISTED, **({"lib.wat": content} if content else {}), "main.wat": importer}
    document, _ = open_project(tmp_path, files)
    assert found_in(document) == [("error", "unknown-module", '"lib"')]
    assert words in document.diagnostics()[0].message
    assert "hunter2" not in run("check", "--format", "json", tmp_path / "main.wat").stdout


@pytest.mark.parametrize("exporter", ['(wibble (export "f"))', '(func (; ) (func (export "f"))'])
def test_an_exporter_with_errors_is_not_said_to_lack_anything(tmp_path, exporter):
    files = {"lib.wat": f"(module {exporter})", "main.wat": '(import "lib" "f" (func))'}
    assert found_in(open_project(tmp_path, files)[0]) == [("warning", "not-checked", '"lib"')]


def test_a_comment_allows_the_warning_and_not_the_error(tmp_path):
    files = {"lib.wat": "", "a.wat": ';; wat-lsp: allow unmet-import\n(import "lib" "f" (func))'}
    assert found_in(open_project(tmp_path, files)[0]) == []
    assert len(found_in(open_project(tmp_path, LISTED | files)[0])) == 1


def test_a_components_core_modules_take_nothing_from_files(tmp_path):
    files = {"lib.wat": "", "a.wat": '(component (core module (import "lib" "f" (func))))'}
    assert found_in(open_project(tmp_path, files)[0]) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('(import "lib" "‸maloc" (func (param i32) (result i32)))', '"lib" "malloc" (func'),
        ('(import "lib" "‸malloc" (func $m))', "(func $m (param $size i32) (result i32))"),
        ('(func $m (import "lib" "‸malloc"))', '"malloc") (param $size i32) (result i32))'),
        ('(import "lib" "top" (global ‸i64))', "(global (mut i32))"),
        ('(import "lib" (item "memory" (memory ‸3)))', "(memory 2 10)"),
        (
            '(type (struct (field i32 (ref null 0))))\n(import "lib" "‸first" (func))',
            "(func (param $of (ref 0)) (result i32))",
        ),
        (
            '(type $pair (array i8))\n(import "lib" "‸first" (func))',
            "(type $pair2 (struct (field $first i32) (field $next (ref null $pair2))))\n(import",
        ),
    ],
)
def test_a_fix_makes_the_import_link(tmp_path, before, after):
    document, cursor = open_project(tmp_path, {"lib.wat": LIB, "main.wat": before})
    (action,) = code_actions(document, Style(), cursor, cursor, ["quickfix"])
    fixed = apply_edits(document.text, action.edits())
    assert after in fixed
    assert not action.is_preferred
    assert document.with_text(fixed).diagnostics() == []


def test_only_a_changed_declaration_outdates_an_importer(tmp_path):
    importer, _ = open_project(tmp_path, {"main.wat": '(import "lib" "malloc" (func))'})
    workspace = importer.project
    exporter = workspace.open(tmp_path / "lib.wat", LIB, Kind.MODULE, ERRORS_ONLY)
    importer.diagnostics()
    for code in ("(local.get $size)", "(i32.const 0)"):
        at = exporter.text.rindex(code) + len(code)
        for typed in " (nop) oops":
            exporter.edit(at, at, typed)
            at += 1
            assert workspace.outdated() == []
    at = exporter.text.index("malloc")
    exporter.edit(at, at, "x")
    assert workspace.outdated() == workspace.outdated(exporter.path) == [importer]


def test_after_any_edits_the_diagnostics_are_those_of_a_fresh_open(tmp_path):
    imports = '(import "lib" "malloc" (func (param i32) (result i32))) (import "lib" "top" (func))'
    importer, _ = open_project(tmp_path, {**LISTED, "main.wat": f"{imports} (func nop nop)"})
    workspace, generator = importer.project, random.Random(1)
    exporter = workspace.open(tmp_path / "lib.wat", LIB, Kind.MODULE, ERRORS_ONLY)
    for _ in range(150):
        document = generator.choice([importer, exporter, exporter])
        at, typed = generator.randrange(document.length), generator.choice([*'()"x ', "(;"])
        for edit in ((at, at, typed), (at, at + len(typed), "")):
            document.edit(*edit)
            for outdated in workspace.outdated():
                outdated.relink()
            assert found_in(importer) == found_in(
                pickle.loads(pickle.dumps(importer.copy())).open()
            )


def test_a_copy_carries_only_the_texts_that_are_not_saved(tmp_path):
    document, _ = open_project(tmp_path, {"a.wat": "(func)", "b.wat": "(func)", "main.wat": ""})
    for name, text in (("a.wat", "(func)"), ("b.wat", "(tag)")):
        document.project.open(tmp_path / name, text, Kind.MODULE, ERRORS_ONLY)
    assert [*document.copy().project.unsaved] == [tmp_path / "b.wat"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ('(invoke $lib "malloc" (i32.const 1)) (get $lib "top")', []),
        ('(invoke $lib «"free"») (invoke «$none» "f")', ["unknown-export", "unknown-module"]),
        ('(invoke $lib "malloc" «(i64.const 1)»)', ["type-mismatch"]),
        ('(module (import "lib" «"free"» (func)))', ["unmet-import"]),
        ('(module (import "lib" "memory" (memory 3)))', []),  # an action may have grown it
        ('(register "as" $lib) (module (import "as" «"free"» (func)))', ["unmet-import"]),
        ('(module $lib) (module (import "lib" "free" (func)))', []),
        ('(module) (register "lib") (module (import "lib" "free" (func)))', []),
        ('(module (import "lib" «"free"» (func))) (module $lib)', ["unmet-import"]),
        ('(assert_unlinkable (module (import "lib" "free" (func))) "unknown import")', []),
        ('«(module» quote "(import \\"lib\\" \\"free\\" (func))")', ["unmet-import"]),
    ],
)
def test_a_script_sees_the_projects_modules(tmp_path, script, expected):
    document, _ = open_project(tmp_path, {**LISTED, "lib.wat": LIB, "tests/a.wast": script})
    found = [(one.code, (one.span.start, one.span.end)) for one in document.diagnostics()]
    assert found == list(zip(expected, read_markers(script).ranges, strict=True))


def test_check_reads_an_exporter_once_for_all_its_importers(tmp_path, monkeypatch):
    importers = {f"src/{number}.wat": '(import "lib" "maloc" (func))' for number in range(20)}
    write(tmp_path, {**LISTED, "lib.wat": LIB, **importers})
    read, read_source = [], workspace_module.read_source
    monkeypatch.setattr(
        workspace_module, "read_source", lambda path: read.append(path) or read_source(path)
    )
    result = run("check", "--format", "json", tmp_path / "src")
    errors = [one for one in json.loads(result.stdout) if one["severity"] == "error"]
    assert (result.exit_code, len(errors), read) == (1, 20, [tmp_path / "lib.wat"])
    assert errors[0]["message"].startswith('../lib.wat has no export `"maloc"`')
    assert errors[0]["fixes"][0]["edits"][0]["text"] == '"malloc"'


def test_a_binarys_imports_are_checked_and_a_build_needs_no_link(tmp_path):
    importer = '(import "lib" "free" (func))'
    write(tmp_path, {**LISTED, "lib.wat": LIB, "a.wasm": importer, "b.wat": importer})
    assert "unmet-import" in run("check", tmp_path / "a.wasm").stdout
    assert run("build", tmp_path / "b.wat").exit_code == 0


def test_a_module_name_that_is_close_to_a_listed_one_is_questioned(tmp_path):
    files = {"wat-lsp.toml": 'modules.alloc = "lib.wat"', "lib.wat": LIB}
    importer = '(import "‸aloc" "memory" (memory 1)) (import "allocs" "free" (func))'
    document, cursor = open_project(tmp_path, files | {"a.wat": importer})
    assert found_in(document) == [("warning", "unknown-module", '"aloc"')]
    (action,) = code_actions(document, Style(), cursor, cursor, ["quickfix"])
    assert [edit.text for edit in action.edits()] == ['"alloc"']
    script, _ = open_project(tmp_path, {"b.wast": '(get $aloc "top")'})
    assert script.diagnostics()[0].suggestions == ["$alloc"]


def test_an_item_that_is_imported_by_its_own_name_leads_to_its_export(tmp_path):
    files = {"lib.wat": '(func $free (export "release"))', "a.wat": '(import "lib" "free" (func))'}
    (warning,) = open_project(tmp_path, files)[0].diagnostics()
    assert warning.suggestions == ['"release"']


def test_types_that_are_copied_into_one_line_lose_their_indentation(tmp_path):
    exporter = REC + '(global (export "x") (ref null $s) (ref.null $s))'
    importer = '(module (import "lib" "x" (global i32)))'
    document, _ = open_project(tmp_path, {"lib.wat": exporter, "main.wat": importer})
    at = importer.index("i32")
    (action,) = code_actions(document, Style(), at, at, ["quickfix"])
    fixed = f'(module {REC} (import "lib" "x" (global (ref null $s))))'
    assert apply_edits(importer, action.edits()) == fixed


def test_a_file_and_a_link_to_it_run_as_one_instance(tmp_path):
    counter = """(global $n (mut i32) (i32.const 0))
      (func (export "set") (global.set $n (i32.const 7)))
      (func (export "get") (result i32) (global.get $n))"""
    main = """(import "lib" "set" (func $set)) (import "again" "get" (func $get (result i32)))
      (func (export "main") (result i32) (call $set) (call $get))"""
    write(tmp_path, {"lib.wat": counter, "main.wat": main})
    link(tmp_path / "again.wat", "lib.wat")
    assert run("run", tmp_path / "main.wat", "--invoke", "main").stdout == "7\n"
