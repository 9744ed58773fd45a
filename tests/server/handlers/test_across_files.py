"""Definition, references, calls and rename in a project, most of whose files are not open."""

import json
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest

from tests.support.client import Client, RequestError, patched_server
from tests.support.files import link
from tests.support.markers import read_markers
from tests.support.projects import write
from wat_lsp.check.options import ERRORS_ONLY
from wat_lsp.workspace.files import read_source

FILES = {
    "wat-lsp.toml": 'modules.heap = "lib/alloc.wat"',
    "lib/alloc.wat": '(func $malloc (export "malloc"))\n(func $twice (call $malloc))',
    "lib/list.wat": '\ufeff;; é\r\n(func $new (export "new") (import "alloc" "malloc"))\r\n'
    "(func $push (call $new))",
    "lib/user.wat": '(import "list" "new" (func $n))\n(func $use (call $n))',
    "main.wat": '(import "heap" "malloc" (func $m))\n(func $main (call $m))',
    "other.wat": '(import "env" "malloc" (func $m))\n(func (call $m))',
    "lib/alloc.wast": '(invoke "malloc")',
    "tests/a.wast": '(invoke $heap "malloc")\n(module (import "heap" "m\\61lloc" (func)))',
}


@pytest.fixture(scope="module", params=["in place", "in a worker"])
def served(request):
    """A client of a server that does every job in one way. Its workers get only what pickles."""
    code = """
import os; os.environ["WAT_LSP_FORK"] = "0"
import wat_lsp.server.scheduler as scheduler; scheduler.is_quick = lambda cost: False"""
    with Client(patched_server(code if request.param == "in a worker" else "")) as client:
        yield client


@pytest.fixture
def at(served, tmp_path):
    """Opens a file of the project, and returns the params for the start of some text in it."""
    write(tmp_path, FILES)

    def params(name, text, unsaved=None):
        uri = served.open(unsaved or read_source(tmp_path / name).text, (tmp_path / name).as_uri())
        return served.at(uri, served.texts[uri].rindex(text))

    yield params
    for uri in list(served.texts):
        served.close(uri)


def path_of(uri):
    return Path(url2pathname(urlparse(uri).path))


def shown(client, uri, range):
    """Returns a file's name, and its text in a range of one line."""
    text = client.texts.get(uri) or read_source(path_of(uri)).text
    line = text.splitlines()[range["start"]["line"]]
    return path_of(uri).name, line[range["start"]["character"] : range["end"]["character"]]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("main.wat", "$m)", ("alloc.wat", "$malloc")),
        ("main.wat", "malloc", ("alloc.wat", "$malloc")),
        ("main.wat", "heap", ("alloc.wat", "")),
        ("lib/user.wat", "$n", ("alloc.wat", "$malloc")),
        ("tests/a.wast", "$heap", ("alloc.wat", "")),
        ("tests/a.wast", "malloc", ("alloc.wat", "$malloc")),
        ("other.wat", "$m", ("other.wat", "$m")),
    ],
)
def test_definition(served, at, name, text, expected):
    assert shown(served, **served.request("textDocument/definition", at(name, text))) == expected


def test_the_declaration_is_the_import(served, at):
    found = served.request("textDocument/declaration", at("main.wat", "$m)"))
    assert shown(served, **found) == ("main.wat", "$m")


def test_a_definition_in_a_binary_is_in_its_printed_text(served, at, tmp_path):
    write(tmp_path, {"wat-lsp.toml": 'modules.heap = "a.wasm"', "a.wasm": FILES["lib/alloc.wat"]})
    params = at("main.wat", "malloc")
    found = served.request("textDocument/definition", params)
    source = read_source(tmp_path / "a.wasm")
    source.print_binary(ERRORS_ONLY)
    assert found["uri"] == (tmp_path / "a.wasm").as_uri()
    assert "(func $malloc" in source.text.splitlines()[found["range"]["start"]["line"]]
    with pytest.raises(RequestError, match="is a binary"):
        served.request("textDocument/prepareRename", params)


@pytest.mark.parametrize(("name", "text"), [("lib/alloc.wat", "$malloc"), ("lib/user.wat", "$n")])
def test_references(served, at, name, text):
    params = at(name, text) | {"context": {"includeDeclaration": False}}
    found = [shown(served, **one) for one in served.request("textDocument/references", params)]
    assert sorted(found) == [
        ("a.wast", '"m\\61lloc"'),
        ("a.wast", '"malloc"'),
        ("alloc.wast", '"malloc"'),
        ("alloc.wat", "$malloc"),
        ("list.wat", '"malloc"'),
        ("list.wat", "$new"),
        ("main.wat", '"malloc"'),
        ("main.wat", "$m"),
        ("user.wat", '"new"'),
        ("user.wat", "$n"),
    ]


def test_calls_lead_into_closed_files_and_on_from_there(served, at):
    (item,) = served.request("textDocument/prepareCallHierarchy", at("main.wat", "$m)"))
    assert shown(served, item["uri"], item["selectionRange"]) == ("alloc.wat", "$malloc")
    calls = served.request("callHierarchy/incomingCalls", {"item": item})
    callers = {one["from"]["name"]: one for one in calls}
    assert sorted(callers) == ["$main", "$push", "$twice", "$use"]
    push = callers["$push"]
    assert shown(served, push["from"]["uri"], push["fromRanges"][0]) == ("list.wat", "call $new")
    (call,) = served.request("callHierarchy/outgoingCalls", {"item": push["from"]})
    assert call["to"] == item


@pytest.mark.parametrize("name", ["lib/alloc.wat", "lib/list.wat", "tests/a.wast"])
def test_renaming_an_export_reaches_saved_and_unsaved_importers(served, at, name):
    at("main.wat", "heap", unsaved="\n\n" + FILES["main.wat"])
    params = at(name, 'malloc"')
    assert served.request("textDocument/prepareRename", params)["placeholder"] == "malloc"
    changes = served.request("textDocument/rename", params | {"newName": "get"})["documentChanges"]
    edits = [(one["textDocument"], edit) for one in changes for edit in one["edits"]]
    assert {edit["newText"] for _, edit in edits} == {'"get"'}
    assert all(file["version"] == served.versions.get(file["uri"]) for file, _ in edits)
    assert sorted(shown(served, file["uri"], edit["range"]) for file, edit in edits) == [
        ("a.wast", '"m\\61lloc"'),
        ("a.wast", '"malloc"'),
        ("alloc.wast", '"malloc"'),
        ("alloc.wat", '"malloc"'),
        ("list.wat", '"malloc"'),
        ("main.wat", '"malloc"'),
    ]


TAKES_IT = '(import "heap" "malloc" (func))'


@pytest.mark.parametrize(
    ("files", "new_name", "reason"),
    [
        ({}, "", "at least one character"),
        ({}, 'a"b', "write a quote inside"),
        ({}, "\\ff", "not valid UTF-8"),
        ({}, "a\\", "not closed"),
        ({}, "\ud800", "valid Unicode"),
        ({"lib/alloc.wat": '(func (export "get") (export "malloc"))'}, "get", "already an export"),
        ({"b.wat": '(import heap "malloc" (func))'}, "get", "a syntax error in b.wat"),
        ({"b.wat": f"(func (; {TAKES_IT}"}, "get", "a syntax error in b.wat"),
        ({"wat-lsp.toml": FILES["wat-lsp.toml"] + "\n["}, "get", "an error in wat-lsp.toml"),
        ({"wat-lsp.toml": "modules.heap = lib/alloc.wat"}, "get", "an error in wat-lsp.toml"),
        ({"b.wat": TAKES_IT.encode() + b"\xff"}, "get", "b.wat may import it"),
        ({"b.wast": f"(module quote {json.dumps(TAKES_IT)})"}, "get", "quoted or binary module"),
        (
            {"wat-lsp.toml": FILES["wat-lsp.toml"] + '\nmodules.b = "b.wasm"', "b.wasm": TAKES_IT},
            "get",
            "the binary b.wasm imports it",
        ),
    ],
)
def test_a_rename_that_a_use_could_not_follow_is_refused(
    served, at, tmp_path, files, new_name, reason
):
    write(tmp_path, files)
    with pytest.raises(RequestError, match=reason):
        served.request(
            "textDocument/rename", at("lib/alloc.wat", 'malloc"') | {"newName": new_name}
        )


def renamed_files(client, params):
    changes = client.request("textDocument/rename", params | {"newName": "get"})["documentChanges"]
    return sorted(path_of(one["textDocument"]["uri"]).resolve().name for one in changes)


USERS = ["a.wast", "alloc.wast", "alloc.wat", "list.wat", "main.wat"]


@pytest.mark.parametrize(
    "files",
    [
        {"lib/alloc.wat": FILES["lib/alloc.wat"] + "\n;; alloc\n(global i32 oops)"},
        {"wat-lsp.toml": FILES["wat-lsp.toml"] + '\nmodules.b = "alloc.wat"\nunknown = 1'},
    ],
)
def test_an_error_that_hides_no_use_stops_no_rename(served, at, tmp_path, files):
    write(tmp_path, files)
    assert renamed_files(served, at("lib/alloc.wat", 'malloc"')) == USERS


@pytest.mark.parametrize("name", ["lib/alloc.wat", "app/b.wat"])
def test_a_rename_goes_through_symbolic_links_and_edits_each_file_once(served, at, tmp_path, name):
    write(tmp_path, {"app/b.wat": '(import "linked" "malloc" (func))'})
    link(tmp_path / "app/linked.wat", "../lib/alloc.wat")
    link(tmp_path / "again.wat", "main.wat")
    assert renamed_files(served, at(name, 'malloc"')) == sorted([*USERS, "b.wat"])


def test_an_export_is_renamed_in_a_text_without_a_file(client):
    text, cursor, _ = read_markers('(func (export "‸a"))')
    uri = client.open(text)
    edit = client.request("textDocument/rename", client.at(uri, cursor) | {"newName": '"b c"'})
    assert client.edited(uri, edit["documentChanges"][0]["edits"]) == '(func (export "b c"))'


@pytest.mark.parametrize("name", ["$m", "$own"])
def test_the_printed_text_of_a_binary_keeps_its_own_references(served, at, name):
    printed = '(import "heap" "malloc" (func $m))\n(func $own (export "f") call $m call $own)'
    params = at("built.wasm", name, printed) | {"context": {"includeDeclaration": False}}
    found = [shown(served, **one) for one in served.request("textDocument/references", params)]
    assert found[-1] == ("built.wasm", name)
    assert (len(found) > 1) == (name == "$m")
