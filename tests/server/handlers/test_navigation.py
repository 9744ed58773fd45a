import pytest

from tests.support.client import CAPABILITIES, Client, RequestError
from tests.support.markers import read_markers
from wat_lsp.server.scheduler import MOST_QUICK_COST

TEXT = """\ufeff(module\r
  (type $base (sub (struct))) (type $derived (sub $base (struct)))\r
  (; 😀 ;) (func $"𝒇" (param $x (ref $derived))\r
    (; é ;) (call $"𝒇" (local.get $x)))\r
  (func $main (export "main") unreachable call $"𝒇"))"""
NAME = '$"𝒇"'
# What is in a large function is worked out in a worker.
LARGE = TEXT.replace("unreachable", "unreachable" + " " * MOST_QUICK_COST)
any_size = pytest.mark.parametrize("text", [TEXT, LARGE], ids=["small", "large"])


def ask(client, uri, method, at=None, **params):
    place = client.at(uri, client.texts[uri].rindex(at)) if at else {"textDocument": {"uri": uri}}
    return client.request(f"textDocument/{method}", place | params)


def test_definitions_and_highlights(client):
    uri = client.open(TEXT)
    for method in ("definition", "declaration"):
        assert client.offsets(uri, ask(client, uri, method, NAME)["range"])[0] == TEXT.index(NAME)
    assert client.source(uri, ask(client, uri, "typeDefinition", "$x")["range"]) == "$derived"
    assert ask(client, uri, "definition", "unreachable") is None
    found = ask(client, uri, "documentHighlight", "$x")
    assert [(client.source(uri, h["range"]), h["kind"]) for h in found] == [("$x", 1), ("$x", 2)]


@any_size
def test_references_and_rename(client, text):
    uri = client.open(text)
    found = ask(client, uri, "references", NAME, context={"includeDeclaration": False})
    assert [client.source(uri, location["range"]) for location in found] == [NAME] * 2
    assert ask(client, uri, "prepareRename", NAME)["placeholder"] == NAME
    edits = ask(client, uri, "rename", NAME, newName="g")["changes"][uri]
    assert client.edited(uri, edits) == text.replace(NAME, "$g")
    with pytest.raises(RequestError, match="-32803: there is already a function named"):
        ask(client, uri, "rename", NAME, newName="main")


@any_size
def test_structure(client, text):
    uri = client.open(text)
    [module] = ask(client, uri, "documentSymbol")
    names = [client.source(uri, child["selectionRange"]) for child in module["children"]]
    assert names == ["$base", "$derived", NAME, "$main"]
    folds = [(fold["startLine"], fold["endLine"]) for fold in ask(client, uri, "foldingRange")]
    assert folds == [(0, 4), (2, 3)]
    [step] = ask(client, uri, "selectionRange", positions=[client.position(uri, text.rindex("$x"))])
    assert client.source(uri, step["parent"]["range"]) == "local.get $x"


@any_size
def test_call_hierarchy(client, text):
    uri = client.open(text)
    [item] = ask(client, uri, "prepareCallHierarchy", NAME)
    callers = client.request("callHierarchy/incomingCalls", {"item": item})
    assert [call["from"]["name"] for call in callers] == [NAME, "$main"]
    [call] = client.request("callHierarchy/outgoingCalls", {"item": callers[1]["from"]})
    assert (call["to"], client.source(uri, *call["fromRanges"])) == (item, f"call {NAME}")


def test_type_hierarchy(client):
    [base] = ask(client, client.open(TEXT), "prepareTypeHierarchy", "$base")
    [derived] = client.request("typeHierarchy/subtypes", {"item": base})
    assert derived["name"] == "$derived"
    assert client.request("typeHierarchy/supertypes", {"item": derived}) == [base]


def decoded(client, uri, tokens):
    names = client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
    line = character = 0
    for down, right, length, type, _ in zip(*[iter(tokens["data"])] * 5, strict=True):
        line, character = line + down, right + character * (not down)
        start, end = ({"line": line, "character": character + n} for n in (0, length))
        yield client.source(uri, {"start": start, "end": end}), names[type]


@any_size
def test_semantic_tokens(client, text):
    uri = client.open(text)
    tokens = list(decoded(client, uri, ask(client, uri, "semanticTokens/full")))
    assert (tokens[0], tokens[-1]) == (("module", "keyword"), (NAME, "function"))
    visible = client.range(uri, text.index("(; é"), text.index("(local.get"))
    tokens = decoded(client, uri, ask(client, uri, "semanticTokens/range", range=visible))
    assert list(tokens) == [("(; é ;)", "comment"), ("call", "operator"), (NAME, "function")]


def test_inlay_hints_follow_their_switches(client):
    uri = client.open("(func $f i32.const 1 call 0)")

    def hints():
        found = ask(client, uri, "inlayHint", range=client.range(uri, 0, 28))
        return [(client.offset(uri, hint["position"]), hint["label"]) for hint in found]

    assert hints() == [(20, "[i32]"), (27, "$f"), (27, "[i32]")]
    client.configure({"inlay-hints": {"stack": False}})
    assert hints() == [(27, "$f")]


@any_size
def test_code_lenses(client, text):
    uri = client.open(text)
    lenses = ask(client, uri, "codeLens")
    assert not any("command" in lens for lens in lenses)
    commands = [client.request("codeLens/resolve", lens)["command"] for lens in lenses[-11:]]
    titles = [command["title"] for command in commands]
    assert titles[:4] == ["2 references", "StackIR", "Size", "MIR"]
    assert titles[4:8] == ["▶ Run", "Profile", "5 bytes, 3 optimized", "no references, exported"]
    assert [client.source(uri, use["range"]) for use in commands[0]["arguments"][2]] == [NAME] * 2
    assert (
        "unreachable"
        in client.command(commands[8]["command"], **commands[8]["arguments"][0] | {"show": False})[
            "text"
        ]
    )
    client.edit(uri, 1, 1, " ")
    with pytest.raises(RequestError, match="-32801"):
        client.request("codeLens/resolve", lenses[0])


def test_an_edit_voids_a_large_refresh(client):
    uri = client.open(LARGE)
    request = client.request_message("textDocument/foldingRange", {"textDocument": {"uri": uri}})
    client.send(request, client.change_message(uri, [(1, 1, " ")]))
    with pytest.raises(RequestError, match="-32801"):
        client.result(request["id"])


def test_completion_and_its_documentation(client):
    text, cursor, _ = read_markers(';; Greets.\n(func $"hé") (func (; 😀 ;) call $h‸)')
    uri = client.open(text)
    [item] = client.request("textDocument/completion", client.at(uri, cursor))["items"]
    assert client.edited(uri, [item["textEdit"]]).endswith('call $"hé")')
    assert ";; Greets." in client.request("completionItem/resolve", item)["documentation"]["value"]


def test_signature_help_counts_utf16(client):
    uri = client.open(TEXT)
    found = ask(client, uri, "signatureHelp", " (local.get")
    [signature] = found["signatures"]
    start, end = signature["parameters"][found["activeParameter"]]["label"]
    label = signature["label"].encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")
    assert label == "$x: (ref $derived)"


def test_a_workspace_and_another_kind_of_client(tmp_path):
    (tmp_path / "node_modules").mkdir()
    for name in ("open.wat", "closed.wat", "node_modules/other.wat"):
        (tmp_path / name).write_text("\ufeff(module (func $resize) (func $other))", "utf-8")
    (tmp_path / "binary.wat").write_bytes(b"\xff\xfe")
    features = {
        "completion": {"completionList": {"itemDefaults": ["editRange"]}},
        "semanticTokens": {"augmentsSyntaxTokens": True},
    }
    capabilities = CAPABILITIES | {"textDocument": features}
    with Client(capabilities=capabilities, encoding="utf-8", rootUri=tmp_path.as_uri()) as client:
        uri = client.open("(func $size (; é ;) (drop i32.eq))", (tmp_path / "open.wat").as_uri())

        def search():
            found = client.request("workspace/symbol", {"query": "size"})
            return [(s["name"], s["location"]["uri"].rpartition("/")[2]) for s in found]

        assert search() == search() == [("$size", "open.wat"), ("$resize", "closed.wat")]
        (tmp_path / "closed.wat").write_text("(tag $sized)")
        client.edit(uri, 7, 7, "my")
        assert search() == [("$sized", "closed.wat"), ("$mysize", "open.wat")]

        assert [symbol["location"]["uri"] for symbol in ask(client, uri, "documentSymbol")] == [uri]
        tokens = decoded(client, uri, ask(client, uri, "semanticTokens/full"))
        assert list(tokens) == [("$mysize", "function")]
        found = ask(client, uri, "completion", "))")
        assert client.source(uri, found["itemDefaults"]["editRange"]) == "i32.eq"
        assert found["items"][0]["textEditText"] == "(i32.eqz"
