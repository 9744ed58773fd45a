"""What only Windows asks of the server and the command line."""

import os
import sys
from pathlib import Path

import pytest

from tests.support.cli import run_process
from tests.support.client import Client
from wat_lsp.system.paths import path_of

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///c%3A/My%20Work/a.wat", r"C:\my work\A.WAT"),
        ("file:///C:/a.wat", r"c:\a.wat"),
        ("file://server/share/a.wat", r"\\server\share\a.wat"),
    ],
)
def test_a_uri_as_a_path(uri, path):
    assert path_of(uri) == Path(path)


def test_one_file_under_two_spellings(tmp_path):
    (tmp_path / "Main.wat").write_text('(func $saved (export "f"))')
    (tmp_path / "Main.wast").write_text('(assert_return (invoke "g"))')
    as_vs_code = tmp_path.as_uri().lower().replace(":/", "%3A/").replace("file%3A", "file:")
    with Client(rootUri=tmp_path.as_uri()) as client:
        uri = client.open('(func $edited (export "g"))', f"{as_vs_code}/main.wat")
        found = client.request("workspace/symbol", {"query": "$"})
        assert [(one["name"], one["location"]["uri"]) for one in found] == [("$edited", uri)]
        assert client.command("wat-lsp.test", uri=(tmp_path / "Main.wast").as_uri())["success"]


def test_wildcards_are_expanded_and_variables_are_not(tmp_path):
    for name in ("a[1].wat", "b.wat"):
        (tmp_path / name).write_text("(func $path nop)")
    assert "PATH" in os.environ
    result = run_process("stackir", "*.wat", "--func", "$path", cwd=tmp_path)
    assert (result.returncode, result.stdout.count(b"(func $path")) == (0, 2)
    assert b"\r" not in result.stdout


def test_a_binary_crosses_the_standard_streams_unchanged():
    data = b'(memory 1) (data "\\0d\\0a\\1a\\0a")'
    binary = run_process("build", "-", "-o", "-", input=data).stdout
    assert binary.endswith(b"\r\n\x1a\n")
    assert b"\\1a" in run_process("print", "-", input=binary).stdout
