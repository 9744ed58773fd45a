"""A client gets what it says that it understands, and nothing that it does not."""

from pathlib import Path

import pytest

from tests.support.client import CAPABILITIES, Client
from tests.support.files import link
from wat_lsp.ide.hover.markdown import code, code_block, paragraphs, plain_text
from wat_lsp.system.paths import path_of

TEXT = """(type $point (struct))
(memory $m 1)
(tag $oops)
(@deprecated) (func $old (param $idle i32))
;; Calls **it** `twice`.
(func $main (export "main") (call $old (i32.const 1))
  (call $old (i32.const 2)) call $once)
(func $once nopp)
(func (export "wrong") (result i32)
  i64.const 0
  i32.eqz)"""
UNUSED = '(func (export "f")) (func $idle)'
PLAIN = ["plaintext", "markdown"]
FIRST_VERSION = {
    "workspace": {"applyEdit": True},
    "textDocument": {"hover": {"contentFormat": PLAIN}, "codeAction": {}},
}


@pytest.fixture(scope="module")
def old():
    with Client(capabilities=FIRST_VERSION) as client:
        yield client


def ask(client, uri, method, word, **params):
    offset = client.texts[uri].index(word)
    place = client.at(uri, offset) | {"range": client.range(uri, offset, offset)}
    return client.request(f"textDocument/{method}", place | params)


def actions(client, uri, word, **context):
    return ask(client, uri, "codeAction", word, context={"diagnostics": [], **context})


def run(client, command):
    params = {"command": command["command"], "arguments": command["arguments"]}
    return client.request("workspace/executeCommand", params)


@pytest.mark.parametrize("text", ["a", "**a** `b`", "```\n``", "`", "``` x\n\n````"])
def test_plain_text_keeps_what_the_user_wrote(text):
    line = " ".join(text.splitlines())
    markdown = paragraphs(
        code_block(text), f"**2 bytes**, {code(line)} and {code('b')}", code_block(text)
    )
    assert plain_text(markdown) == f"{text}\n\n2 bytes, {line} and b\n\n{text}"


def test_hover_in_plain_text(old):
    uri = old.open(TEXT + "\n(start $main)")
    contents = ask(old, uri, "hover", "$main)")["contents"]
    assert contents["kind"] == "plaintext"
    comment, rest = contents["value"].split("\n", 1)
    assert comment == ";; Calls **it** `twice`."
    rest += ask(old, uri, "hover", "$main")["contents"]["value"]
    assert "StackIR" in rest
    assert "`" not in rest
    assert "**" not in rest


def test_completion_for_an_old_client(old, client):
    text = ";; Old.\n(@deprecated) (func $old (param i32)) (func call $o) (func i32.ad)"
    found = {}
    for each in (old, client):
        uri = each.open(text)
        [name] = each.request("textDocument/completion", each.at(uri, text.index("$o)") + 2))[
            "items"
        ]
        words = each.request("textDocument/completion", each.at(uri, len(text) - 1))["items"]
        resolved = each.request("completionItem/resolve", name)
        found[each] = (name.get("tags"), words[0]["kind"], resolved["documentation"])
    assert found[old][:2] == (None, 14)
    assert found[old][2].startswith("(func $old")
    assert "`" not in found[old][2]
    assert found[client][:2] == ([1], 24)
    assert found[client][2]["kind"] == "markdown"


def test_signature_parameters(old, client):
    text = "(func $f (param $a i32) (param $b i64) (call $f ))"
    labels = []
    for each in (old, client):
        help = each.request("textDocument/signatureHelp", each.at(each.open(text), len(text) - 2))
        [signature] = help["signatures"]
        labels.append([parameter["label"] for parameter in signature["parameters"]])
    assert len(labels[0]) == 2
    assert labels[0] == [signature["label"][start:end] for start, end in labels[1]]


def test_symbols_keep_to_the_first_kinds(old, client):
    for each, newest, mark in ((old, 14, "deprecated"), (client, 24, "tags")):
        uri = each.open(TEXT)
        for symbols in (
            ask(each, uri, "documentSymbol", ""),
            each.request("workspace/symbol", {"query": ""}),
        ):
            assert max(symbol["kind"] for symbol in symbols) <= max(newest, 18)
            by_name = {symbol["name"]: symbol for symbol in symbols}
            assert by_name["$oops"]["kind"] == newest
            assert {"deprecated", "tags"} & set(by_name["$old"]) == {mark}


@pytest.mark.parametrize(("text", "member"), [(UNUSED, "tags"), (TEXT, "relatedInformation")])
def test_diagnostics(old, client, text, member):
    full = client.diagnostics(client.open(text))
    plain = old.diagnostics(old.open(text))
    assert any(member in one for one in full)
    assert not any(member in one for one in plain)
    for rich, poor in zip(full, plain, strict=True):
        notes = [
            f"line {note['location']['range']['start']['line'] + 1}: {note['message']}"
            for note in rich.get("relatedInformation", [])
        ]
        assert poor["message"] == "\n".join([rich["message"], *notes])


def test_actions_as_commands(old):
    assert old.capabilities["codeActionProvider"] is True
    uri = old.open(TEXT)
    found = actions(old, uri, "nopp")
    assert all(set(one) == {"title", "command", "arguments"} for one in found)
    run(old, next(one for one in found if one["title"] == "Change to `nop`"))
    edits = old.notification("workspace/applyEdit")["edit"]["changes"][uri]
    assert old.edited(uri, edits) == TEXT.replace("nopp", "nop")


def test_which_kinds_bring_the_views_and_run(client):
    uri = client.open(TEXT)
    advertised = client.capabilities["codeActionProvider"]["codeActionKinds"]
    for context, count in (
        ({}, 4),
        ({"only": advertised}, 4),
        ({"only": ["", "quickfix"]}, 4),
        ({"only": ["quickfix", "refactor", "source"], "triggerKind": 2}, 4),
        ({"only": ["source"], "triggerKind": 1}, 4),
        ({"only": ["source"], "triggerKind": 2}, 0),
        ({"only": ["source.fixAll"]}, 0),
        ({"only": ["quickfix"]}, 0),
    ):
        kinds = [one["kind"] for one in actions(client, uri, "$main", **context)]
        assert kinds.count("source.view") == count
        assert ("source.run" in kinds) == (context.get("only", advertised) == advertised)


def references_lens(client, uri, name):
    lenses = ask(client, uri, "codeLens", "")
    lens = next(
        one
        for one in lenses
        if one["data"][2] == "references" and client.source(uri, one["range"]) == name
    )
    return client.request("codeLens/resolve", lens)["command"]


def test_references_lens_runs_on_the_server(client, tmp_path):
    uri = client.open(TEXT, (tmp_path / "a.wat").as_uri())
    command = references_lens(client, uri, "$old")
    assert command["command"] in client.capabilities["executeCommandProvider"]["commands"]
    run(client, command)
    listing = path_of(client.notification("window/showDocument")["uri"]).read_text()
    assert listing.splitlines()[::2] == [
        "2 references",
        f"{tmp_path / 'a.wat'}:7:9: (call $old (i32.const 2)) call $once)",
    ]
    run(client, references_lens(client, uri, "$once"))
    assert (
        client.source(uri, client.notification("window/showDocument", uri=uri)["selection"])
        == "$once"
    )
    run(client, references_lens(client, uri, "$main"))
    assert client.notification("window/showMessage")["message"] == "no references, exported"


@pytest.mark.parametrize(
    "params",
    [
        {"initializationOptions": {"viewCommand": "editor.openView"}},
        {
            "capabilities": {
                "experimental": {"commands": {"commands": ["editor.action.showReferences"]}}
            }
        },
    ],
)
def test_references_lens_runs_in_a_client_that_can(params):
    with Client(**params) as client:
        command = references_lens(client, client.open(TEXT), "$old")
    assert command["command"] == "editor.action.showReferences"


def test_lenses_for_a_client_that_cannot_resolve():
    lens = {"codeLens": {"resolveSupport": {"properties": []}}}
    with Client(capabilities={"textDocument": lens}) as client:
        lenses = ask(client, client.open("(func $f)"), "codeLens", "")
    assert lenses[0]["command"]["title"] == "2 bytes, 2 optimized"
    assert all("command" in lens for lens in lenses)


@pytest.mark.parametrize("reply", [None, {}, {"success": False}, True, []])
def test_any_reply_but_success_gives_the_path(client, monkeypatch, reply):
    monkeypatch.setitem(client.replies, "window/showDocument", reply)
    client.command("wat-lsp.mir", uri=client.open("(func)"), show=True)
    path = path_of(client.notification("window/showDocument")["uri"])
    assert client.notification("window/showMessage")["message"].endswith(str(path))


def test_references_are_told_to_a_client_that_shows_nothing(client, monkeypatch):
    monkeypatch.setitem(client.replies, "window/showDocument", None)
    uri = client.open(TEXT)
    for name, summary in (("$old", "2 references: line 6, 7."), ("$once", "1 reference: line 7.")):
        run(client, references_lens(client, uri, name))
        assert client.notification("window/showMessage")["message"].startswith(summary)


def test_a_client_that_cannot_show_is_not_asked():
    with Client(capabilities={"window": {"showDocument": {"support": False}}}) as client:
        client.command("wat-lsp.mir", uri=client.open("(func)"), show=True)
        assert "It is in" in client.notification("window/showMessage")["message"]
        assert not any("id" in message for message in client.unclaimed)


@pytest.mark.parametrize("reply", [None, [], {}, 1, [None]])
def test_any_reply_about_settings(client, monkeypatch, reply):
    client.configure({"lints": {"unused": "error"}})
    monkeypatch.setitem(client.replies, "workspace/configuration", reply)
    client.configure(None)
    assert [one["severity"] for one in client.diagnostics(client.open(UNUSED))] == [4]


def test_a_view_is_not_checked_by_any_server_under_any_path(client, old, tmp_path):
    uri = client.open("(func call 1) (func)")
    view = client.command("wat-lsp.stackIR", uri=uri, position=client.position(uri, 1), show=True)
    path = path_of(client.notification("window/showDocument")["uri"])
    link(tmp_path / "link", path.parent.parent)
    for each in (client, old):
        for alias in (path, Path(tmp_path, "link", *path.parts[-2:])):
            shown = each.open(view["text"], alias.as_uri())
            whole = each.range(shown, 0, len(view["text"]))
            assert ask(each, shown, "inlayHint", "", range=whole) == []
            assert "error" not in ask(each, shown, "hover", "func")["contents"]["value"]
            assert ask(each, shown, "codeLens", "") == actions(each, shown, "call") == []
            assert not any(message["params"].get("uri") == shown for message in each.unclaimed)


def test_workspace_folders_are_followed(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "x.wat").write_text(f"(func ${name})")
    a, b = [{"uri": (tmp_path / name).as_uri(), "name": name} for name in "ab"]
    with Client(capabilities=CAPABILITIES, workspaceFolders=[a]) as client:
        event = {"added": [b], "removed": [a]}
        client.notify("workspace/didChangeWorkspaceFolders", {"event": event})
        assert [one["name"] for one in client.request("workspace/symbol", {"query": ""})] == ["$b"]
