import gzip
import json
import re

import pytest

from tests.support.cli import run

TEXT = """(module
  (func $one (result i32) (i32.const 1))
  (func (export "two") (result i32) (i32.add (call $one) (call $one))))"""
FATE = "removed: the calls that led to it became their results"


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))  # no wasm-opt
    path = tmp_path / "two.wat"
    path.write_text(TEXT)
    return path


def test_text(source):
    result = run("size", source)
    assert result.exit_code == 0
    assert f"  $one: {FATE}\n" in result.stdout
    assert "wasm-opt" not in result.stdout


def test_json_agrees_with_build(source):
    (entry,) = json.loads(run("size", "--json", source).stdout)
    assert list(entry) == [
        "file", "written", "stack_ir", "optimized", "gzipped", "sections", "functions", "shared",
        "passes", "warnings", "wasm_opt", "written_gzipped", "packages", "data",
    ]  # fmt: skip
    assert entry["functions"][1] == {
        "index": 0, "name": "one", "written": 4, "stack_ir": 4, "optimized": 0, "alone": None,
        "fate": FATE, "retained": 4, "demangled": None, "package": None,
    }  # fmt: skip
    for key, flags in {"written": [], "optimized": ["-O"]}.items():
        run("build", source, *flags)
        assert entry[key] == source.with_suffix(".wasm").stat().st_size


def test_a_binary_gives_the_sizes_of_its_text(source):
    run("build", source)
    text, binary = json.loads(run("size", "--json", source, source.with_suffix(".wasm")).stdout)
    assert binary["sections"] == text["sections"]


def test_a_bad_file_does_not_stop_the_others(source):
    broken = source.with_name("broken.wat")
    broken.write_text("(func (result i32))")
    result = run("size", "--json", broken, source, "--wasm-opt", source.with_name("missing"))
    assert result.exit_code == 1
    assert "broken.wat" in result.stderr
    (entry,) = json.loads(result.stdout)
    assert entry["wasm_opt"]["size"] is None
    assert entry["wasm_opt"]["error"].startswith("cannot run")


def test_a_binary_starts_from_its_own_size(source):
    run("build", source, "--names")
    data = source.with_suffix(".wasm").read_bytes()
    (entry,) = json.loads(run("size", "--json", "-", input=data).stdout)
    rows = {row["name"]: row["size"] for row in entry["file_sections"]}
    assert entry["file_size"] == len(data) == sum(rows.values())
    assert entry["written"] == len(data) - rows["custom name"] < len(data)
    assert entry["file_gzipped"] == len(gzip.compress(data))


def test_top_leaves_the_json_whole(source):
    assert "1 more function " in run("size", "--top", 1, source).stdout
    (entry,) = json.loads(run("size", "--top", 1, "--json", source).stdout)
    assert len(entry["functions"]) == 2


def test_shared_functions_have_names_and_a_row(source):
    calls = " ".join(f"(call $log (i32.const {n * 1000}))" for n in range(20))
    functions = [
        f'(func $shared-{n} (export "{n}") {calls} (call $log (i32.const {n})))' for n in range(2)
    ]
    source.write_text(f'(module (import "a" "b" (func $log (param i32))) {" ".join(functions)})')
    (entry,) = json.loads(run("size", "--json", source).stdout)
    (shared,) = entry["shared"]
    assert shared["name"] == "shared-2"
    bodies = [each["optimized"] for each in [*entry["functions"], shared]]
    code = next(each for each in entry["sections"] if each["name"] == "code")
    assert sum(bodies) + len(bodies) + 4 == code["optimized"]  # with their lengths and its header
    row = next(line for line in run("size", source).stdout.splitlines() if "shared func" in line)
    assert row.split()[:4] == ["1", "shared", "function", str(shared["optimized"])]
    calls = [
        line for line in run("stackir", "--passes", source).stdout.splitlines() if "+ call" in line
    ]
    assert calls == ["+ call $shared-2"] * 2  # from the pass that makes it on


def test_one_function(source):
    assert run("size", "--func", "one", source).stdout.startswith("$one ")


@pytest.mark.parametrize(
    "flags", [["--no-optimize"], ["--no-optimize", "--json"], ["--why", "one"], ["--diff", "-"]]
)
def test_what_needs_no_optimizer_does_not_run_it(source, monkeypatch, flags):
    monkeypatch.setattr("wat_lsp.views.compile._optimize_module", None)
    result = run("size", *flags, source, input="(module)")
    assert (result.exit_code, result.stderr) == (0, "")


def test_a_budget(source):
    run("build", source)
    binary = source.with_suffix(".wasm")
    size = binary.stat().st_size
    binary.write_bytes(binary.read_bytes() + b"\0\5\4name")
    assert run("size", "--budget", size, source).exit_code == 0
    assert run("size", "--budget", "0.1kB", source, binary).exit_code == 0
    result = run("size", "--budget", size, "--json", binary, source)
    assert result.exit_code == 1 and len(json.loads(result.stdout)) == 2
    excess = f"the file has {size + 7} bytes, 7 over the budget of {size}"
    assert result.stderr == f"wat-lsp: {binary}: {excess}\n"
    assert run("size", "--budget", size - 1, source).exit_code == 1


@pytest.mark.parametrize(
    "flags",
    [["--budget", "large"], ["--budget", "5 parsecs"], ["--top", "-1"], ["--diff"],
     ["--why", "one", "--func", "one"], ["--func", "one", "--json"]],
)  # fmt: skip
def test_wrong_usage(source, flags):
    result = run("size", *flags, source)
    assert result.exit_code == 2 and flags[0] in result.stderr


def test_a_component_is_sized_by_core_module(source):
    run("build", source)
    modules = [source.with_suffix(".wasm").read_bytes(), b"\0asm\1\0\0\0"]
    sections = [bytes([1, len(module)]) + module for module in modules]
    component = b"\0asm\x0d\0\1\0" + b"".join(sections)
    entries = json.loads(run("size", "--json", "-", input=component).stdout)
    assert [(each["module"], each["file_size"], each["component_size"]) for each in entries] == [
        (f"core module {index}", len(module), len(component))
        for index, module in enumerate(modules)
    ]
    result = run("size", "--budget", len(component) - 1, "-", input=component)
    overview = result.stdout.partition("\n\n")[0].splitlines()
    whole, *parts = [int(re.search(r"  (\d+) ", row)[1]) for row in overview[1:]]
    assert (whole, parts) == (len(component), [len(modules[0]), 12, 8])
    assert result.exit_code == 1
