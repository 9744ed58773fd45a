import re
import subprocess
import sys

import pytest

from wat_lsp.check.options import TARGETS
from wat_lsp.diagnostics.codes import DEFAULT_LINTS
from wat_lsp.workspace.settings import (
    DEFAULT_SETTINGS,
    KINDS,
    Settings,
    find_settings_file,
    read_settings_file,
    validate,
)


def read(tmp_path, content):
    path = tmp_path / "wat-lsp.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_settings_file(path)


def test_every_attribute_has_a_key():
    keys = {re.sub("[.-]", "_", key) for key in KINDS if not key.startswith("lints.")}
    assert keys | {"lints", "modules"} == set(Settings._fields)


def test_nearest_file_upward(tmp_path, monkeypatch):
    inner = tmp_path / "a" / "b"
    inner.mkdir(parents=True)
    (inner / "wat-lsp.toml").mkdir()
    monkeypatch.chdir(inner)
    for folder in (tmp_path, tmp_path / "a"):
        (folder / "wat-lsp.toml").touch()
        assert find_settings_file(inner.relative_to(inner)) == folder / "wat-lsp.toml"


def test_file_as_windows_saves_it(tmp_path):
    found = read(tmp_path, '\ufeff# é\r\n[format]\r\nwidth = 80\r\n[lints]\r\nunread = "off"\r\n')
    settings = DEFAULT_SETTINGS.updated(found.values)
    assert found.problems == []
    assert settings.format_width == 80
    assert settings.check_options().lints == DEFAULT_LINTS | {"unread": "off"}


def test_features_add_up():
    values, _ = validate({"features": ["wasm-2.0", "threads"]})
    assert DEFAULT_SETTINGS.updated(values).features == TARGETS["wasm-2.0"] | {"threads"}


@pytest.mark.parametrize(
    ("content", "place", "message"),
    [
        (
            "[format]\nwidht = 1",
            "widht",
            "unknown setting `format.widht`; did you mean `format.width`?",
        ),
        ("indent = 4", "indent", "did you mean `format.indent`?"),
        ("[inlay_hints]\nstack = true", "inlay_hints", "did you mean `inlay-hints`?"),
        ("format = 3", "format", "`format` must be a table; it holds `format.indent`"),
        ("format.indent = true", "indent", "must be a whole number from 1 to 16, but is true"),
        ("format.width = 0", "width", "from 20 to 10000, but is 0"),
        ('format.tabs = "yes"', "tabs", '`format.tabs` must be true or false, but is "yes"'),
        ("diagnostics.trigger = [1]", "trigger", 'must be "change" or "save", but is [1]'),
        ("diagnostics.limit = 2020-01-01", "limit", 'but is "2020-01-01"'),
        ('features = ["gc", {}]', "features", "or a list of those"),
        ('wasm-opt = "evil"', "wasm-opt", "only the editor or a flag may set it"),
        ('"\\u001b" = 1', "", "unknown setting `\\u001b`"),
    ],
)
def test_a_fault_costs_its_own_setting(tmp_path, content, place, message):
    found = read(tmp_path, f"code-lens.size = false\n{content}")
    [problem] = found.problems
    assert problem.code == "invalid-setting"
    assert message in problem.message
    assert found.text[problem.span.start : problem.span.end] == place
    assert found.values == {"code-lens.size": False}


@pytest.mark.parametrize(
    ("content", "offset", "cause"), [("a = 1\nb = = 2", 6, "line 2"), (b"# \xe9", 0, "utf-8")]
)
def test_unreadable_file(tmp_path, content, offset, cause):
    [problem] = read(tmp_path, content).problems
    assert cause in problem.message
    assert problem.span.start == offset


def test_import_is_cheap():
    script = "import sys, wat_lsp.workspace.settings; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pygls", "lsprotocol", "tomllib", "wat_lsp.wasm.instructions"} & set(loaded)
