"""`run` and `test` on programs of several files."""

import json

import pytest

from tests.support.cli import run, run_process
from tests.support.files import link

ALLOC = """(module
  (memory (export "memory") 1)
  (global $next (mut i32) (i32.const 16))
  (func $alloc (export "alloc") (param $size i32) (result i32)
    (drop (i32.div_u (i32.const 1) (local.get $size)))
    (global.get $next)
    (global.set $next (i32.add (global.get $next) (local.get $size)))))
"""
LIST = """(import "alloc" "alloc" (func $alloc (param i32) (result i32)))
(func (export "node") (result i32) (call $alloc (i32.const 8)))
"""
MAIN = """(import "list" "node" (func $node (result i32)))
(import "alloc" "alloc" (func $alloc (param i32) (result i32)))
(func (export "main") (param i32) (result i32 i32) (call $node) (call $alloc (local.get 0)))
"""
LOGS = '(import "env" "log" (func (param i32))) (func (export "_start") (call 0 (i32.const 7)))'


@pytest.fixture
def project(put):
    put("alloc.wat", ALLOC)
    put("list.wat", LIST)
    put("main.wat", MAIN)
    return put


def test_files_beside_are_linked_and_each_has_one_instance(project):
    result = run("run", "main.wat", "--invoke", "main", "4")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "16\n24\n", "")


def test_a_trap_leads_to_its_line_in_each_file(project):
    result = run("run", "main.wat", "--invoke", "main", "0")
    assert result.exit_code == 134
    assert result.stderr.endswith("  at alloc.wat:5:12 in $alloc\n  at main.wat:3:66 in main\n")


def test_a_listed_binary_is_one_instance_under_two_names(put):
    put("heap.wat", ALLOC)
    assert run("build", "heap.wat").exit_code == 0
    put("wat-lsp.toml", '[modules]\nalloc = "heap.wasm"\nheap = "heap.wasm"\nlist = "lib/l.wat"\n')
    put("lib/l.wat", "\ufeff" + LIST.replace('(import "alloc"', '(import "heap"'))
    put("src/main.wat", MAIN)
    assert run("run", "src/main.wat", "--invoke", "main", "4").stdout == "16\n24\n"
    assert "at heap.wasm:0x" in run("run", "src/main.wat", "--invoke", "main", "0").stderr


def test_a_file_is_one_instance_also_through_a_symbolic_link(project):
    link("heap.wat", "alloc.wat")
    project("list.wat", LIST.replace('(import "alloc"', '(import "heap"'))
    assert run("run", "main.wat", "--invoke", "main", "4").stdout == "16\n24\n"


def test_a_name_means_the_file_beside_each_importer(put):
    uses = '(import "n" "n" (global $n i32)) (global (export "n") i32 (global.get $n))'
    put("wat-lsp.toml", '[modules]\nlib = "lib/lib.wat"\n')
    put("lib/lib.wat", uses)
    put("lib/n.wat", '(global (export "n") i32 (i32.const 1))')
    put("n.wat", '(global (export "n") i32 (i32.const 2))')
    imports = '(import "lib" "n" (global i32)) (import "n" "n" (global i32))'
    put("main.wat", imports + "(func $f (result i32 i32) global.get 0 global.get 1)")
    assert run("run", "main.wat", "--invoke", "$f").stdout == "1\n2\n"


def test_a_preloaded_module_wins_for_every_importer(project):
    project("fake.wat", '(func (export "alloc") (param i32) (result i32) i32.const 5)')
    result = run("run", "--preload", "alloc=fake.wat", "main.wat", "--invoke", "main", "0")
    assert result.stdout == "5\n5\n"


def test_a_cycle_is_spelled_out(project):
    project(
        "alloc.wat", ALLOC.replace("(memory", '(import "list" "node" (func (result i32))) (memory')
    )
    result = run("run", "main.wat", "--invoke", "main", "1")
    assert result.exit_code == 1
    assert "list.wat imports from alloc.wat, which imports from list.wat" in result.stderr


def test_a_long_chain_of_files_links(put):
    for at in range(40):
        put(f"m{at}.wat", f'(func (export "f") (import "m{at + 1}" "f") (result i32))')
    put("m40.wat", '(func (export "f") (result i32) i32.const 9)')
    assert run("run", "m0.wat", "--invoke", "f").stdout == "9\n"


@pytest.mark.parametrize(
    ("beside", "why"),
    [
        ("(func $trap unreachable) (start $trap)", " (env.wat has no such export)"),
        ('(import "main" "_start" (func))', " (env.wat has no such export)"),
        ('(func (export "logs"))', " (env.wat has no such export; did you mean `logs`?)"),
        ('(memory (export "log") 1)', " (env.wat exports it with another type)"),
        ('(func (export "log") (param f64))', " (env.wat exports it with another type)"),
        ("(module (fnuc", " (env.wat has errors)"),
        ("(component)", " (env.wat is not a core module, but a component)"),
        ("PASSWORD=1", " (env.wat is not a core module)"),
    ],
)
def test_a_file_that_only_has_the_name_of_a_host_module_is_left_out(put, beside, why):
    put("env.wat", beside)
    result = run_process("run", put("main.wat", LOGS), text=True)
    assert (result.returncode, result.stdout) == (0, "env.log(7)\n")
    assert result.stderr == f"wat-lsp: stood in for missing imports: function env.log{why}\n"


def test_a_wrong_type_does_not_link_to_a_file_that_is_plainly_meant(project):
    project("list.wat", '(import "alloc" "memory" (memory 2))' + LIST)
    result = run("run", "main.wat", "--invoke", "main", "1")
    assert (result.exit_code, "in list.wat: incompatible import type" in result.stderr) == (
        1,
        True,
    )


def test_a_listed_file_has_to_supply_its_imports(put):
    put("wat-lsp.toml", '[modules]\nenv = "host.wat"\n')
    put("main.wat", LOGS)
    assert "names host.wat, which does not exist" in run("run", "main.wat").stderr
    put("host.wat", '(func (export "logs"))')
    result = run("run", "main.wat")
    assert (result.exit_code, "does not export `log`; did you mean" in result.stderr) == (1, True)


def test_the_errors_of_a_linked_file_are_shown(project):
    project("alloc.wat", ALLOC.replace("i32.div_u", "f32.div"))
    result = run("run", "main.wat", "--invoke", "main", "1")
    assert (result.exit_code, "alloc.wat:5:" in result.stderr) == (1, True)


def test_a_run_with_grants_names_the_files_that_share_them(project):
    result = run_process("run", "--env", "A=1", "main.wat", "--invoke", "main", "1", text=True)
    assert "also open to the linked alloc.wat, list.wat" in result.stderr


@pytest.mark.parametrize("flags", [[], ["-O"]])
def test_a_tested_module_is_linked(project, flags):
    returns = '(assert_return (invoke "main" (i32.const {})) (i32.const 16) (i32.const 24))\n'
    project("main.wast", returns.format(4) + returns.format(0))
    result = run("test", "main.wast", "--format", "json", *flags)
    [failure] = json.loads(result.stdout)
    assert [place["file"] for place in failure["related"]] == ["alloc.wat", "main.wat"]


def test_a_script_imports_from_files_and_stubs_their_host(project):
    project("logs.wat", LOGS)
    project("env.wat", '(func (export "log") (param i32) unreachable)')
    script = """
      (module $env (global (export "last") (mut i32) (i32.const 0))
        (func (export "log") (param i32) (global.set 0 (local.get 0))))
      (module
        (func (export "node") (import "list" "node") (result i32))
        (func (export "alloc") (import "alloc" "alloc") (param i32) (result i32))
        (func (export "go") (import "logs" "_start")))
      (assert_return (invoke "node") (i32.const 16))
      (assert_return (invoke "alloc" (i32.const 1)) (i32.const 24))
      (invoke "go")
      (assert_return (get $env "last") (i32.const 7))"""
    result = run("test", project("all.wast", script))
    assert (result.exit_code, result.stderr) == (0, "3 passed in 1 script\n")


@pytest.mark.parametrize("flags", [[], ["-O"]])
def test_a_script_names_files_fills_their_memory_and_compares_it(project, flags):
    project(
        "text.wat",
        """(import "alloc" "memory" (memory 1)) (import "host" "shift" (global $shift i32))
        (func (export "raise") (param $at i32)
          (i32.store8 (local.get $at)
            (i32.sub (i32.load8_u (local.get $at)) (global.get $shift))))""",
    )
    script = """
      (module $host (global (export "shift") i32 (i32.const 32)))
      (assert_return (invoke $alloc "alloc" (i32.const 1)) (i32.const 16))
      (assert_return (invoke $list "node") (i32.const 17))
      (register "heap" $alloc)
      (module (import "heap" "memory" (memory 1)) (data (i32.const 16) "a")
        (func (export "peek") (result i32) (i32.load8_u (i32.const 16))))
      (invoke $text "raise" (i32.const 16))
      (assert_return (invoke "peek") (i32.const 65))
      (assert_trap (invoke $alloc "alloc" (i32.const 0)) "divide by zero")"""
    result = run("test", project("all.wast", script), *flags)
    assert (result.exit_code, result.stderr) == (0, "4 passed in 1 script\n")


def test_the_tested_module_is_the_instance_that_its_name_means(project):
    calls = '(invoke "alloc" (i32.const 4)) (invoke $list "node")'
    project(
        "alloc.wast", calls + '(assert_return (invoke $alloc "alloc" (i32.const 1)) (i32.const 28))'
    )
    assert run("test", "alloc.wast").exit_code == 0


def test_a_file_with_errors_is_reported_once(project):
    project("alloc.wat", ALLOC.replace("i32.div_u", "f32.div"))
    project("a.wast", '(assert_return (invoke $list "node") (i32.const 16))\n' * 3)
    result = run("test", "a.wast", "--format", "concise")
    assert result.stdout.count("in alloc.wat, the module has") == 1
    assert (result.exit_code, result.stderr) == (1, "3 not run in 1 script\n")


@pytest.mark.parametrize("beside", ["(func unreachable) (start 0)", "(module (fnuc"])
def test_a_file_that_lacks_a_scripts_import_is_not_started(put, beside):
    put("env.wat", beside)
    put("a.wast", '(assert_unlinkable (module (import "env" "f" (func))) "unknown import")')
    assert run("test", "a.wast").exit_code == 0


def test_no_assertion_expects_the_trap_of_a_file_that_starts(put):
    put("bad.wat", '(func $f (export "f") unreachable) (start $f)')
    put("a.wast", '(assert_trap (module (import "bad" "f" (func))) "unreachable")')
    result = run("test", "a.wast", "--format", "concise")
    assert (
        "bad.wat did not start: `unreachable` instruction executed, at bad.wat:1" in result.stdout
    )
