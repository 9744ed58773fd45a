"""What the editors repeat from the server. The real editors' tests are the *.test.mjs files."""

import json
import runpy

import pytest

from tests.support.outside import PROJECT
from wat_lsp import __version__
from wat_lsp.workspace.settings import DEFAULT_SETTINGS, KINDS

EDITORS = PROJECT / "editors"
MANIFEST = json.loads((EDITORS / "vscode/package.json").read_text(encoding="utf-8"))
DECLARED = {
    name.removeprefix("wat-lsp."): schema
    for name, schema in MANIFEST["contributes"]["configuration"]["properties"].items()
}
CLIENT_ONLY = {
    "run.maxMemorySize",
    "run.unknownImportsDefault",
    "server.path",
    "trace.server",
}


def test_generated_words_are_current():
    files = runpy.run_path(str(EDITORS / "generate_words.py"))["generated_files"]()
    stale = [path.name for path, text in files.items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run `python editors/generate_words.py`"


def test_extension_has_the_version_of_the_server_it_carries():
    assert MANIFEST["version"] == __version__


def test_vscode_declares_every_setting():
    assert set(DECLARED) == {*KINDS, *CLIENT_ONLY}


@pytest.mark.parametrize("key", KINDS)
def test_vscode_shows_the_servers_default_and_offers_valid_values(key):
    schema = DECLARED[key]
    if schema["default"] in (None, ""):
        assert getattr(DEFAULT_SETTINGS, key.replace(".", "_").replace("-", "_")) is None
    else:
        assert DEFAULT_SETTINGS.updated({key: schema["default"]}) == DEFAULT_SETTINGS
    offered = [*schema.get("enum", []), *schema.get("items", {}).get("enum", [])]
    offered += [schema[bound] for bound in ("minimum", "maximum") if bound in schema]
    assert [value for value in offered if not KINDS[key].accepts(value)] == []


def test_neovim_help_lists_every_setting():
    help_text = (EDITORS / "nvim/doc/wat-lsp.txt").read_text(encoding="utf-8")
    assert [key for key in KINDS if f"`{key}`" not in help_text] == []
