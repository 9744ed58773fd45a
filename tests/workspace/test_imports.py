import os

import pytest

from tests.support.projects import write
from wat_lsp.check.options import DEFAULT_OPTIONS
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.imports import NotAModule
from wat_lsp.workspace.settings import read_settings_file, validate
from wat_lsp.workspace.workspace import Workspace

EMPTY_BINARY = b"\0asm\1\0\0\0"


def find(folder, name, importer="main.wat"):
    found = Workspace().find_module(name, folder / importer)
    return found and (found[0].path.relative_to(folder).as_posix(), found[0].is_listed, found[1])


def test_a_listed_file_goes_before_the_one_beside(tmp_path):
    settings = '[modules]\na = "lib/../lib/a.wasm"\n"b.c" = \'lib\\b.wat\'\nMath = "src/a.wat"'
    files = {"lib/a.wasm": EMPTY_BINARY, "lib/b.wat": "(func)", "src/a.wat": "", "src/d.wat": ""}
    write(tmp_path, {"wat-lsp.toml": settings, **files})
    assert find(tmp_path, "a", "src/main.wat") == ("lib/a.wasm", True, EMPTY_BINARY)
    assert find(tmp_path, "b.c", "src/main.wat") == ("lib/b.wat", True, "(func)")
    assert find(tmp_path, "Math", "src/main.wat") == ("src/a.wat", True, "")
    assert find(tmp_path, "d", "src/main.wat") == ("src/d.wat", False, "")


@pytest.mark.parametrize(
    "name", ["main", "absent", "sub/a", "../a", ".a", "", "a\0", "Math", "spectest", "notes", "c"]
)
def test_any_other_module_is_the_hosts(tmp_path, name):
    modules = ["main", "sub/a", "../a", ".a", "", "Math", "spectest"]
    write(tmp_path / "src", {f"{one}.wat": "(module)" for one in modules})
    write(tmp_path / "src", {"notes.wat": "my notes", "c.wat": "(component)"})
    assert find(tmp_path / "src", name) is None


def test_an_unsaved_text_stands_for_its_file(tmp_path):
    workspace = Workspace()
    workspace.open(tmp_path / "a.wat", "(func)", Kind.MODULE, DEFAULT_OPTIONS)
    assert workspace.find_module("a", tmp_path / "main.wat")[1] == "(func)"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, "does not exist"),
        ("token = hunter2", "is not a core module"),
        ("(hunter2)", "is not a core module"),
        ("(component)", "is not a core module"),
        (b"\0asm\x0d\0\1\0", "is not a core module"),
        (b"(module hunter2 \xff)", "is not UTF-8"),
    ],
)
def test_a_listed_file_that_is_no_module_is_refused_and_not_quoted(tmp_path, content, reason):
    write(
        tmp_path, {"wat-lsp.toml": 'modules.a = "a.wat"', **({"a.wat": content} if content else {})}
    )
    with pytest.raises(NotAModule, match=reason) as refusal:
        find(tmp_path, "a")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="the platform has no named pipes")
def test_a_pipe_is_not_read(tmp_path):
    os.mkfifo(tmp_path / "a.wat")
    assert find(tmp_path, "a") is None


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("a = 1", "must be the path of a .wat or .wasm file, but is 1"),
        ('a = "run.sh"', "must be the path of a .wat or .wasm file"),
        ('a = "/lib/a.wat"', "relative to wat-lsp.toml"),
        ('a = "C:a.wat"', "relative to wat-lsp.toml"),
        ('a.b = "a.wat"', "write a name with a dot in quotes"),
    ],
)
def test_a_wrong_entry_is_reported_and_the_others_apply(tmp_path, entry, words):
    write(tmp_path, {"wat-lsp.toml": f'[modules]\ngood = "g.wat"\n{entry}'})
    found = read_settings_file(tmp_path / "wat-lsp.toml")
    (problem,) = found.problems
    assert words in problem.message
    assert found.text[problem.span.start : problem.span.end] == "a"
    assert found.values == {"modules": {"good": tmp_path / "g.wat"}}


def test_an_editor_cannot_list_modules():
    values, faults = validate({"modules": {"a": "a.wat"}})
    assert values == {}
    assert "only be set in wat-lsp.toml" in faults["modules"]
