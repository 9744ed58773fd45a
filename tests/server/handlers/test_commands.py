from pathlib import Path

import pytest
import wasmtime
from pygls.uris import to_fs_path

from tests.support.client import Client, RequestError, patched_server

SUM = """(func $sum (export "sum") (result i32)
    (; 😀 ;) nop
    (i32.add (i32.const 1) (i32.const 2)))"""
TEXT = f"(module\n  {SUM}\n\n  (func $other (result i32) i32.const 7))"
IN_SUM = {"line": 2, "character": 0}
BETWEEN = {"line": 4, "character": 0}
VIEWS = ["wat-lsp.stackIR", "wat-lsp.size", "wat-lsp.mir"]


def sources(client, uri, view):
    lines = view["text"].split("\n")
    return {lines[m["line"]].strip(): client.source(uri, m["range"]) for m in view["mappings"]}


def instructions(view):
    return [line.strip() for line in view["text"].splitlines()[1:-1]]


def test_stack_ir_of_a_function(client):
    uri = client.open(TEXT)
    view = client.command("wat-lsp.stackIR", uri=uri, position=IN_SUM)
    assert view["title"] == "StackIR of $sum"
    assert client.source(uri, view["range"]) == SUM
    assert instructions(view) == ["nop", "i32.const 1", "i32.const 2", "i32.add"]
    assert all(sources(client, uri, view)[line] == line for line in instructions(view))


@pytest.mark.parametrize(
    ("optimize", "expected", "keeps_other"),
    [
        ("stack-ir", ["i32.const 1", "i32.const 2", "i32.add"], True),
        ("full", ["i32.const 3"], False),
    ],
)
def test_optimized_stack_ir(client, optimize, expected, keeps_other):
    uri = client.open(TEXT)
    function = client.command("wat-lsp.stackIR", uri=uri, position=IN_SUM, optimize=optimize)
    assert instructions(function) == expected
    module = client.command("wat-lsp.stackIR", uri=uri, optimize=optimize)
    assert set(expected) < set(instructions(module))
    assert "nop" not in module["text"]
    assert ("$other" in module["text"]) == keeps_other


@pytest.mark.parametrize("command", VIEWS)
def test_outside_a_function_is_the_module(client, command):
    uri = client.open(TEXT)
    view = client.command(command, uri=uri, position=BETWEEN)
    assert view == client.command(command, uri=uri, position=None)
    assert view["title"].endswith("of the module")
    assert "range" not in view
    assert "$other" in sources(client, uri, view).values()
    assert client.command(command, uri=uri, position=BETWEEN, functionOnly=True) is None


def test_size(client):
    uri = client.open(TEXT)
    function = client.command("wat-lsp.size", uri=uri, position=IN_SUM)
    assert function["bytes"] == {"written": 8, "optimized": 4}
    assert client.command("wat-lsp.size", uri=uri)["bytes"] == {
        "written": len(wasmtime.wat2wasm(TEXT.replace("$sum", "").replace("$other", ""))),
        "optimized": len(
            wasmtime.wat2wasm('(module (func (export "sum") (result i32) i32.const 3))')
        ),
    }


def test_mir(client):
    uri = client.open(TEXT)
    view = client.command("wat-lsp.mir", uri=uri, position=IN_SUM)
    [addition] = [source for line, source in sources(client, uri, view).items() if ".add" in line]
    assert addition == "i32.add"
    assert ".add" not in client.command("wat-lsp.mir", uri=uri, optimize="full")["text"]
    graph = client.command("wat-lsp.mir", uri=uri, position=IN_SUM, format="dot")
    assert graph["text"].startswith("digraph")
    assert any(line.startswith("Block0 [") for line in sources(client, uri, graph))


@pytest.mark.parametrize("command", VIEWS)
def test_broken_code(client, command):
    uri = client.open(TEXT.replace("i32.const 7", "call $no"))
    assert client.command(command, uri=uri, position=IN_SUM)["title"].endswith("$sum")
    for position, culprit in (({"line": 5, "character": 5}, r"\$other"), (None, "the module")):
        with pytest.raises(
            RequestError, match=f"^-32803: {culprit} has an error on line 6: unknown"
        ):
            client.command(command, uri=uri, position=position)


@pytest.mark.corpus
@pytest.mark.parametrize("command", VIEWS)
def test_deep_nesting(client, command):
    code = f"{'(if (local.get 0) (then ' * 10_000} call 0 {'))' * 10_000}"
    uri = client.open(f'(func (export "f") (local i32) {code})')
    for position, optimize in ((None, "none"), ({"line": 0, "character": 1}, "full")):
        assert client.command(command, uri=uri, position=position, optimize=optimize)["text"]


def test_module_of_a_script(client):
    text = f'(module (func $first))\n{TEXT}\n(assert_return (invoke "sum") (i32.const 3))'
    uri = client.open(text, suffix=".wast")
    view = client.command("wat-lsp.stackIR", uri=uri, position={"line": 5, "character": 0})
    assert "$first" not in view["text"]
    assert sources(client, uri, view)["i32.add"] == "i32.add"


def test_show(client):
    uri = client.open('(func $"../f" call 1) (func)', "file:///nowhere/main.wat")
    view = client.command("wat-lsp.stackIR", uri=uri, position=client.position(uri, 1), show=True)
    shown = client.notification("window/showDocument")["uri"]
    path = Path(to_fs_path(shown))
    assert path.read_text() == view["text"]
    assert path.name.startswith("main.")
    client.open(view["text"], shown)
    client.sync()
    assert not any(message["params"].get("uri") == shown for message in client.unclaimed)


def test_editor_that_cannot_show_is_told_the_path():
    with Client(capabilities={}) as client:
        client.refused_methods.add("window/showDocument")
        client.command("wat-lsp.mir", uri=client.open(TEXT), show=True)
        path = Path(to_fs_path(client.notification("window/showDocument")["uri"]))
        assert (
            Path(client.notification("window/showMessage")["message"].split(" is in ")[1]) == path
        )
    assert not path.exists()


def test_build_and_print(client, tmp_path):
    uri = client.open(TEXT, (tmp_path / "a b.wat").as_uri())
    binary = tmp_path / "a b.wasm"
    sizes = []
    for optimize in ("full", "none"):
        result = client.command("wat-lsp.build", uri=uri, optimize=optimize)
        assert result == {"path": str(binary), "bytes": binary.stat().st_size}
        sizes.append(result["bytes"])
    assert sizes[0] < sizes[1]
    for fold in (False, True):
        text = client.command("wat-lsp.print", uri=binary.as_uri(), fold=fold)["text"]
        assert wasmtime.wat2wasm(text) == binary.read_bytes()
        assert ("(i32.add" in text) == fold

    client.edit(uri, 9, 9, "(func nope)")
    with pytest.raises(RequestError, match="-32803: the module has an error"):
        client.command("wat-lsp.build", uri=uri)
    assert binary.stat().st_size == sizes[1]


def test_a_long_text_loses_its_indentation_and_a_longer_one_is_refused(tmp_path):
    limits = "p._LONGEST_INDENTED, p.MAX_FILE_SIZE = 400, 800"

    def printed(depth, nops):
        binary = wasmtime.wat2wasm(f"(func {'block ' * depth} {'nop ' * nops} {'end ' * depth})")
        (path := tmp_path / "a.wasm").write_bytes(binary)
        text = client.command("wat-lsp.print", uri=path.as_uri())["text"]
        assert wasmtime.wat2wasm(text) == binary
        return text.splitlines()

    with Client(
        patched_server(f"import wat_lsp.server.handlers.printing as p; {limits}")
    ) as client:
        shallow, deep = printed(1, 19), printed(10, 1)
        assert len(shallow) == len(deep)
        assert shallow[0] == "(module" and "      nop" in shallow
        assert "not indented" in deep[0] and "  nop" in deep
        with pytest.raises(RequestError, match=r"a\.wasm is too large for an editor"):
            printed(1, 200)


def test_refusals(client, tmp_path):
    (tmp_path / "bad.wasm").write_bytes(b"\0asm\1\0\0\0\1")
    for command, uri, reason in (
        ("stackIR", "untitled:closed", "is not open"),
        ("build", client.open(TEXT), "save it first"),
        ("build", client.open(TEXT, (tmp_path / "a.wast").as_uri()), "only a .wat file"),
        ("build", client.open(TEXT, (tmp_path / "no" / "a.wat").as_uri()), "cannot write"),
        ("print", (tmp_path / "missing.wasm").as_uri(), "cannot read"),
        ("print", (tmp_path / "bad.wasm").as_uri(), "bad.wasm: .*offset"),
    ):
        with pytest.raises(RequestError, match=f"^-32803: .*{reason}"):
            client.command(f"wat-lsp.{command}", uri=uri)


@pytest.mark.parametrize(
    "member",
    [
        {"optimize": True},
        {"format": "svg"},
        {"show": "yes"},
        {"position": {"line": -1}},
        {"uri": 1},
    ],
)
def test_ill_typed_argument(client, member):
    with pytest.raises(RequestError, match=f"^-32602: .*`{next(iter(member))}`"):
        client.command("wat-lsp.mir", **{"uri": client.open(TEXT), **member})


@pytest.mark.parametrize("params", [{"command": "wat-lsp.mir"}, {"command": "x", "arguments": []}])
def test_ill_formed_command(client, params):
    with pytest.raises(RequestError, match="-32602"):
        client.request("workspace/executeCommand", params)


@pytest.mark.parametrize(
    ("view", "format", "position"),
    [
        ("mir", "json", None),
        ("stackIR", "dot", None),
        ("size", "dot", None),
        ("size", "json", IN_SUM),
    ],
)
def test_a_format_that_the_view_lacks(client, view, format, position):
    with pytest.raises(RequestError, match=f'^-32602: .*"{format}"'):
        client.command(f"wat-lsp.{view}", uri=client.open(TEXT), format=format, position=position)
