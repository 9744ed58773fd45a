"""A signature changes in the files that import the function, and in the scripts that invoke it."""

import pytest

from tests.support.actions import offered
from tests.support.projects import open_project
from wat_lsp.ide.actions import code_actions
from wat_lsp.syntax.edits import apply_edits
from wat_lsp.syntax.style import Style
from wat_lsp.workspace.contents import Kind

LIB = '(func (export "f") (param $a i32) (param ‸$b f32))'
IMPORT = '(import "lib" "f" (func $f (param i32 f32)))\n'
CALL = "(func (call $f (i32.const 1) (f32.const 2)))"


def changed(folder, title, files):
    """Returns the new text of each file that changes, or the refusal."""
    document, cursor = open_project(folder, {"lib.wat": LIB, **files})
    actions = code_actions(document, Style(), cursor, cursor)
    action = next(one for one in actions if one.title.startswith(title))
    edits = {document: action.edits(), **action.elsewhere}
    texts = {one.path.name: apply_edits(one.text, own) for one, own in edits.items() if own}
    return action.refusal or texts


@pytest.mark.parametrize(
    ("title", "params", "arguments"),
    [
        ("Move parameter", "(param f32) (param i32)", "(f32.const 2) (i32.const 1)"),
        ("Remove parameter", "(param i32)", "(i32.const 1)"),
        (
            "Add a parameter",
            "(param i32) (param i32) (param f32)",
            "(i32.const 1) (i32.const 0) (f32.const 2)",
        ),
    ],
)
def test_importers_and_scripts_follow(tmp_path, title, params, arguments):
    files = {
        "main.wat": '(import "lib" "f" (func $f {0}))\r\n(func (call $f {1}))',
        "again.wat": '(func (export "g") (import "lib" "f") {0})',
        "last.wat": '(import "again" (item "g" (func $g {0})))\n(import "lib" "f" (func $f {0}))\n'
        "(func (call $g {1}) (call $f {1}))",
        "lib.wast": '(assert_return (invoke "f" {1}))\n(invoke $again "g" {1})',
    }
    old = "(param i32) (param f32)", "(i32.const 1) (f32.const 2)"
    found = changed(tmp_path, title, {name: text.format(*old) for name, text in files.items()})
    assert found.pop("lib.wat")
    assert found == {name: text.format(params, arguments) for name, text in files.items()}


def test_type_of_an_import_is_written_out(tmp_path):
    types = "(type $t (func (param i32 f32)))"
    main = types + '(import "lib" "f" (func (type $t)))'
    found = changed(tmp_path, "Remove parameter", {"main.wat": main})
    assert found["main.wat"] == types + '(import "lib" "f" (func (param i32)))'


def test_importers_follow_a_parameter_that_was_written_by_hand(tmp_path):
    files = {
        "old.wat": '(import "lib" "f" (func $f (param $a i32)))(func (call $f (i32.const 1)))',
        "new.wat": IMPORT + CALL,
    }
    assert changed(tmp_path, "Pass a default value", files) == {
        "old.wat": '(import "lib" "f" (func $f (param $a i32) (param $b f32)))'
        "(func (call $f (i32.const 1) (f32.const 0)))"
    }


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"main.wat": IMPORT + "(table funcref (elem $f))"}, "in main.wat, function `$f` is in a"),
        ({"main.wat": IMPORT + "(func call $f)"}, "in main.wat, function `1` has an error"),
        ({"main.wat": IMPORT.replace(" f32", "")}, "in main.wat, it is given another number"),
        (
            {"main.wasm": IMPORT, "wat-lsp.toml": '[modules]\nmain = "main.wasm"'},
            "the binary main.wasm imports it",
        ),
    ],
)
def test_what_cannot_follow_is_named(tmp_path, files, reason):
    assert changed(tmp_path, "Remove parameter", files).startswith(reason)


def test_script_follows_its_own_module():
    title = "Remove parameter `$b` (exported: its host must follow)"
    script = f'(module {LIB})\n(invoke "f" (i32.const 1) (f32.const 2))'
    assert offered(script, kind=Kind.SCRIPT)[title].endswith('(invoke "f" (i32.const 1))')
    script += f'(register "lib")(module {IMPORT})'
    assert offered(script, kind=Kind.SCRIPT)[title] == "another module of the script may import it"
