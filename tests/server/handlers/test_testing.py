import pytest

from tests.server.handlers.test_running import actions, choose, lenses, marks
from tests.server.processes import started_by, wait_until_gone
from tests.support.client import RequestError

MODULE = (
    '(module (func (export "add") (param i32 i32) (result i32) local.get 0 local.get 1 i32.sub))'
)
ASSERTIONS = """
(assert_return (invoke "add" (i32.const 2) (i32.const 0)) (i32.const 2))
(assert_return (invoke "add" (i32.const 2) (i32.const 2)) (i32.const 4))
"""


def test_lists_assertions_without_running(client, tmp_path):
    (path := tmp_path / "a.wast").write_text(
        f"(module (func (loop br 0)) (start 0)){MODULE}{ASSERTIONS}"
    )
    tests = client.command("wat-lsp.tests", uri=path.as_uri())["tests"]
    assert [(one["index"], one["label"], one["range"]["start"]["line"]) for one in tests] == [
        (0, "add(2, 0) → 2", 1),
        (1, "add(2, 2) → 4", 2),
    ]


def test_a_failure_is_marked_until_the_next_edit(client):
    uri = client.open(MODULE + ASSERTIONS, suffix=".wast")
    report = choose(client, *lenses(client, uri, "run"))
    assert (report["passed"], report["failed"], report["success"]) == (1, 1, False)
    assert client.notification("window/showMessage")["message"] == "1 passed, 1 failed"
    assert [lens["title"] for lens in lenses(client, uri, "result")] == ["1 passed, 1 failed"]
    failure = report["results"][1]
    assert "4" in failure["expected"]
    assert "0" in failure["got"]
    only = choose(client, actions(client, uri, "(i32.const 0)")["Run this assertion"])
    assert only["summary"] == "1 passed"
    [mark] = marks(client, uri)
    assert (mark["code"], mark["range"]) == ("assertion-failed", failure["range"])
    at = MODULE.index("sub")
    client.edit(uri, at, at + 3, "add")
    assert marks(client, uri) == []
    assert client.command("wat-lsp.test", uri=uri)["summary"] == "2 passed"


def test_the_tested_module_gets_what_is_preloaded_and_no_zeros(client, tmp_path):
    (tmp_path / "a.wat").write_text(
        '(func (export "add") (import "lib" "add") (param i32 i32) (result i32))'
    )
    (tmp_path / "other.wat").write_text(MODULE.replace("sub", "add"))
    uri = client.open(ASSERTIONS, (tmp_path / "a.wast").as_uri())
    report = client.command("wat-lsp.test", uri=uri, unknownImportsDefault=True)
    assert report["results"][0]["message"].startswith("add(2, 0): lib.add(2, 0) was called, but")
    assert client.command("wat-lsp.test", uri=uri, preload={"lib": "other.wat"})["success"]


def test_tests_the_module_beside_it_saved_or_not(client, tmp_path):
    (module := tmp_path / "a.wat").write_text(MODULE)
    uri = client.open(ASSERTIONS, (tmp_path / "a.wast").as_uri())
    assert client.command("wat-lsp.test", uri=uri)["failed"] == 1
    module.write_text(MODULE.replace("i32.sub", "i32.div_s"))
    [frame] = client.command("wat-lsp.test", uri=uri)["results"][0]["frames"]
    assert frame["uri"] == module.as_uri()
    client.open(MODULE.replace("sub", "add"), module.as_uri())
    assert marks(client, uri) == []
    assert client.command("wat-lsp.test", uri=uri)["summary"] == "2 passed"
    client.open(MODULE.replace("i32.sub", "i64.sub"), module.as_uri())
    report = client.command("wat-lsp.test", uri=uri)
    assert (report["success"], report["errors"][0]["uri"]) == (False, module.as_uri())


def test_an_endless_script_is_stopped(client):
    text = """(module (import "spectest" "print_i32" (func $print (param i32)))
      (func (export "f") (call $print (i32.const 7)) (loop br 0))) (assert_return (invoke "f"))"""
    uri = client.open(text, suffix=".wast")
    request = client.start_command("wat-lsp.test", uri=uri, id="t")
    assert "7" in client.notification("wat-lsp/output", id="t")["text"]
    processes = started_by(client)
    client.command("wat-lsp.stop", uri=uri)
    with pytest.raises(RequestError, match="-32800"):
        client.result(request)
    wait_until_gone(processes)


def test_each_command_refuses_the_other_kind_of_document(client):
    with pytest.raises(RequestError, match=r"only a \.wast script"):
        client.command("wat-lsp.test", uri=client.open(MODULE))
    with pytest.raises(RequestError, match="this is a script"):
        client.command("wat-lsp.run", uri=client.open(MODULE, suffix=".wast"))
