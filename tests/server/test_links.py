"""An importer's diagnostics follow the other file, and the settings."""

from tests.support.files import link
from tests.support.projects import write

IMPORTER = '(import "lib" "f" (func $f)) (start $f)'
EXPORTER = '(func (export "f") nop nop)'


def published(client):
    """Returns the last codes and severities of each file that has had diagnostics since before."""
    client.sync()
    method = "textDocument/publishDiagnostics"
    messages = [one["params"] for one in client.unclaimed if one.get("method") == method]
    client.unclaimed.clear()
    return {
        message["uri"]: [(one["code"], one["severity"]) for one in message["diagnostics"]]
        for message in messages
    }


def test_they_follow_unsaved_declarations_and_no_edit_of_a_body(client, tmp_path):
    write(tmp_path, {"lib.wat": EXPORTER})
    importer = client.open(IMPORTER, (tmp_path / "main.wat").as_uri())
    exporter = client.open(EXPORTER, (tmp_path / "lib.wat").as_uri())
    published(client)
    client.edit(exporter, len(EXPORTER) - 1, len(EXPORTER) - 1, " (")
    assert [*published(client)] == [exporter]
    client.edit(exporter, 0, len(client.texts[exporter]), EXPORTER.replace('"f"', '"g"'))
    assert published(client)[importer] == [("unmet-import", 2)]
    client.close(exporter)
    assert published(client)[importer] == []


def test_they_follow_the_disk_and_the_table(client, tmp_path):
    importer = client.open(IMPORTER, (tmp_path / "main.wat").as_uri())
    assert published(client)[importer] == []
    other = client.open("", (tmp_path / "other.wat").as_uri())
    for files, expected in [
        ({"lib.wat": "(module)"}, [("unmet-import", 2)]),
        ({"wat-lsp.toml": 'modules.lib = "l.wasm"'}, [("unknown-module", 1)]),
        ({"l.wasm": '(func (export "f") (param i32))'}, [("import-mismatch", 1)]),
    ]:
        write(tmp_path, files)
        client.save(other)  # which spares waiting for the next look at the disk
        assert published(client)[importer] == expected


def test_a_symbolic_link_leads_to_the_unsaved_text(client, tmp_path):
    write(tmp_path, {"real.wat": EXPORTER})
    link(tmp_path / "lib.wat", "real.wat")
    client.open("(module)", (tmp_path / "real.wat").as_uri())
    importer = client.open(IMPORTER, (tmp_path / "main.wat").as_uri())
    assert published(client)[importer] == [("unmet-import", 2)]


def test_a_fix_exports_the_function_from_a_file_that_is_not_open(client, tmp_path):
    write(tmp_path, {"lib.wat": "\ufeff;; é\r\n(func $f (param i32))"})
    importer = client.open(IMPORTER, (tmp_path / "main.wat").as_uri())
    (error,) = client.diagnostics(importer)
    assert "its `$f` is not exported" in error["message"]
    context = {"diagnostics": [], "only": ["quickfix"]}
    params = {"textDocument": {"uri": importer}, "range": error["range"], "context": context}
    (action,) = client.request("textDocument/codeAction", params)
    (change,) = action["edit"]["documentChanges"]
    assert change["textDocument"] == {"uri": (tmp_path / "lib.wat").as_uri(), "version": None}
    at = {"line": 1, "character": len("(func $f")}
    assert change["edits"] == [{"range": {"start": at, "end": at}, "newText": ' (export "f")'}]
