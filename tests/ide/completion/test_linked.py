"""Completion, signature help and hover of what comes from another file."""

import pytest

from tests.support.projects import open_project
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.ide.completion.complete import complete
from wat_lsp.ide.completion.signature_help import signature_help
from wat_lsp.ide.features import features_at
from wat_lsp.syntax.edits import apply_edits, in_order

LIB = """(module
  (rec (type $node (sub (struct (field $next (ref null $list))))) (type $list (array (ref $node))))
  (type $visit (sub (func (param (ref $node)))))
  (memory (export "memory") 1 4)
  (global $top (mut i32) (i32.const 0))
  ;; The end of the heap.
  (export "top" (global $top))
  ;; Returns ``` the <b>address</b>.
  (func $malloc (export "mem.alloc") (param $size i32) (param i64) (result i32) unreachable)
  (func (export "reset"))
  (func (export "visit") (type $visit)))"""
ALLOC = "(param $size i32) (param i64) (result i32)"
BINARY = {"wat-lsp.toml": 'modules.lib = "out/lib.wasm"', "out/lib.wasm": LIB}
IMPORT = '(import "lib" "mem.alloc" (func $m (param i32 i64) (result i32)))'


def completed(folder, typed, files=None, name="main.wat"):
    document, cursor = open_project(folder, {**(files or {"lib.wat": LIB}), name: typed})
    found = complete(document, cursor)
    first = found.entries[0]
    edits = [Edit(found.start, found.end, first.text or first.label), *first.other_edits]
    return document.with_text(apply_edits(document.text, in_order(edits)))


@pytest.mark.parametrize("files", [None, BINARY])
@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ('(import "lib" "mem.a‸")', f'(import "lib" "mem.alloc" (func $mem.alloc {ALLOC}))'),
        ('(import "alloc‸', f'(import "lib" "mem.alloc" (func $mem.alloc {ALLOC}))'),
        ('(import "lib" "res‸', '(import "lib" "reset" (func $reset))'),
        ('(import "lib" "top‸")', '(import "lib" "top" (global $top (mut i32)))'),
        ('(import "li‸" "reset" (func))', '(import "lib" "reset" (func))'),
        ('(import "lib" (item "memory‸"))', '(import "lib" (item "memory" (memory $memory 1 4)))'),
        ('(memory (import "lib" "‸"))', '(memory (import "lib" "memory") 1 4)'),
        ('(func (import "lib" "res‸"))', '(func (import "lib" "reset"))'),
        ('(func $m (import "lib" "all‸', f'(func $m (import "lib" "mem.alloc") {ALLOC})'),
    ],
)
def test_completion_writes_a_whole_import(tmp_path, files, typed, expected):
    document = completed(tmp_path, f"(module\n  {typed}\n)", files)
    assert document.text == f"(module\n  {expected}\n)"
    assert document.diagnostics() == []


@pytest.mark.parametrize("files", [None, BINARY])
@pytest.mark.parametrize("own", ["", "(type $node (func))\n  "])
def test_completion_brings_the_types_that_an_import_needs(tmp_path, files, own):
    document = completed(tmp_path, f'(module\n  {own}(import "lib" "vis‸")\n)', files)
    assert "(func $visit (type $visit) (param (ref $node" in document.text
    assert document.diagnostics() == []


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("(invoke $l‸)", "(invoke $lib)"),
        ('(module $own) (register "a" $o‸)', '(module $own) (register "a" $own)'),
        ('(invoke $lib "‸")', '(invoke $lib "mem.alloc")'),
        ('(module (import "lib" "res‸"))', '(module (import "lib" "reset" (func $reset)))'),
    ],
)
def test_a_script_completes_the_projects_modules(tmp_path, typed, expected):
    assert completed(tmp_path, typed, name="a.wast").text == expected


def test_a_file_that_is_no_module_offers_nothing_of_itself(tmp_path):
    files = {"lib.wat": 'secret (func (export "hunter2"))', "main.wat": '(import "hunter‸")'}
    assert complete(*open_project(tmp_path, files)).entries == []


@pytest.mark.parametrize("files", [{"lib.wat": LIB}, BINARY])
def test_signature_help_names_the_exporters_parameters(tmp_path, files):
    found = signature_help(
        *open_project(tmp_path, {**files, "a.wat": f"{IMPORT} (func (call $m ‸"})
    )
    assert found.label == "call $m [$size: i32, i64] → [i32]"
    assert ALLOC in found.description


DECLARATION = f"""In `lib.wat`:

````wat
;; Returns ``` the <b>address</b>.
(func $malloc (export "mem.alloc") {ALLOC})
````"""


@pytest.mark.parametrize(
    ("name", "marked", "expected"),
    [
        ("a.wat", f"{IMPORT} (func call $‸m)", DECLARATION),
        ("a.wat", IMPORT.replace("mem.", "mem.‸"), DECLARATION),
        ("a.wat", '(import "via" "passed" (func $‸p))', DECLARATION),
        ("a.wast", '(invoke $lib "‸mem.alloc")', DECLARATION),
        ("a.wat", f"{IMPORT} (func ‸call $m)", "call [$size: i32, i64]"),
        ("a.wat", '(import "lib" "top" (global $‸t i32))', ";; The end of the heap."),
        ("a.wat", IMPORT.replace("lib", "l‸ib"), "found beside this file, has 5 exports"),
    ],
)
def test_hover_shows_the_exporters_declaration(tmp_path, name, marked, expected):
    files = {"lib.wat": LIB, "via.wat": f'{IMPORT} (export "passed" (func $m))', name: marked}
    assert expected in features_at(*open_project(tmp_path, files)).hover().markdown
