import os
import re
import subprocess
import sys

import pytest

from tests.support.cli import run, run_process
from wat_lsp.cli.program import COMMANDS
from wat_lsp.wasm import code


def test_version_says_whether_the_core_is_compiled():
    is_compiled = type(code.Instr.copy).__name__ != "function"
    build = "compiled" if is_compiled else "not compiled"
    assert re.fullmatch(rf"wat-lsp \d+\.\d+\.\d+ \({build}\)\n", run("--version").stdout)


def test_help_lists_every_command():
    assert re.findall(r"^  (\w+)  ", run("--help").stdout, re.MULTILINE) == list(COMMANDS)


@pytest.mark.parametrize("arguments", [["chek"], ["check"], ["check", "--format", "xml", "a"]])
def test_wrong_usage(arguments):
    assert run(*arguments).exit_code == 2


@pytest.mark.parametrize("arguments", [[], ["--stdio"]])
def test_serves_without_a_command(arguments):
    body = b'{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}'
    request = b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
    assert b'"capabilities"' in run_process(*arguments, input=request).stdout


@pytest.mark.parametrize(
    ("arguments", "work", "spared"),
    [
        ("check a.wat", "diagnosing", "wat_lsp.views.compile"),
        ("check a.wasm", "diagnosing", "wat_lsp.text.reader"),
        ("build a.wat", "building", "wat_lsp.views.debug_info"),
        ("build a.wat -o b.wasm", "building", "json"),
    ],
)
def test_a_plain_command_imports_only_what_it_needs(put, arguments, work, spared):
    put("a.wat", "(module (func))"), put("a.wasm", b"\0asm\1\0\0\0")
    script = """
import atexit, sys
atexit.register(lambda: print(*sys.modules))
from wat_lsp.cli.main import main
main()
"""
    command = [sys.executable, "-c", script, *arguments.split()]
    modules = set(subprocess.run(command, capture_output=True, text=True).stdout.split())
    assert f"wat_lsp.cli.shared.{work}" in modules
    unwanted = {
        "click",
        "pygls",
        "lsprotocol",
        "rich",
        "asyncio",
        "multiprocessing",
        "dataclasses",
        "wat_lsp.optimizer",
        spared,
        "wat_lsp.component.analysis",
    }
    assert not modules & unwanted


@pytest.mark.parametrize(
    "arguments",
    ["a.wat bad.wat", "a.wat -o -", "a.wat -o -O", "a.wat -o bad.wat", ". -o b.wasm", "a.wat -o"],
)
def test_a_plain_build_does_what_click_would(put, tmp_path, arguments):
    put("a.wat", "(module (func))"), put("bad.wat", "(func drop)")

    def take_outputs():
        written = {one: one.read_bytes() for one in tmp_path.iterdir() if one.suffix != ".wat"}
        for path in written:
            path.unlink()
        return written

    direct = run_process("build", *arguments.split()), take_outputs()
    parsed = run("build", *arguments.split()), take_outputs()
    assert (direct[0].returncode, direct[0].stdout) == (parsed[0].exit_code, parsed[0].stdout_bytes)
    assert direct[1] == parsed[1]


@pytest.mark.parametrize(("command", "text", "status"), [("stackir", "nop", 0), ("check", "no", 1)])
def test_a_closed_pipe_is_silent_and_keeps_the_status(put, command, text, status):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as output:
        result = run_process(command, put("a.wat", f"(func {text})"), stdout=output)
    assert result.returncode == status
    assert b"pipe" not in result.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs preexec_fn")
@pytest.mark.parametrize("descriptor", [0, 1, 2])
def test_a_closed_standard_stream(descriptor):
    result = run_process("stackir", "-", input=b"", preexec_fn=lambda: os.close(descriptor))
    assert (result.returncode, result.stderr) == (0, b"")


def test_output_that_is_cut_short_is_a_failure(put):
    resource = pytest.importorskip("resource")
    with open("out", "wb") as output:
        result = run_process(
            "stackir",
            put("a.wat", f"(func {'nop ' * 1000})"),
            stdout=output,
            env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
    assert result.returncode == 2
    assert result.stderr == b"wat-lsp: cannot write the output: File too large\n"


@pytest.mark.parametrize("command", ["check", "stackir"])
@pytest.mark.parametrize(("error", "words"), [(MemoryError, "out of memory"), (KeyError, "a bug")])
def test_a_failure_of_ours_costs_one_file(put, monkeypatch, command, error, words):
    def decode(source, data):
        if source.path == "a.wat":
            raise error
        source.text = data.decode()

    monkeypatch.setattr("wat_lsp.cli.shared.inputs.InputFile._decode", decode)
    result = run(command, put("a.wat", ""), put("b.wat", "(func bad)"))
    assert result.exit_code == 2
    assert re.search(f"^wat-lsp: a.wat: .*{words}", result.stderr, re.MULTILINE)
    assert "--> b.wat:1:7" in result.output


def test_output_is_utf8_in_any_locale(put):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    result = run_process("stackir", put("a.wat", '(func (export "é"))'), env=environment)
    assert '"é"' in result.stdout.decode()
