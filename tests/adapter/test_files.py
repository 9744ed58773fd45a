"""Programs of several files, files that are edited during a session, and URIs."""

import pytest

from tests.adapter.client import Client, values
from wat_lsp.analysis.build import build_module
from wat_lsp.binary.writer import write_module

ALLOC = """(memory (export "memory") 1) (global $next (export "next") (mut i32) (i32.const 0))
(func $begin (global.set $next (i32.const 16))) (start $begin)
(func $alloc (export "alloc") (param $size i32) (result i32)
  (i32.store (global.get $next) (local.get $size))
  (global.get $next)
  (global.set $next (i32.add (global.get $next) (local.get $size))))"""
MAIN = """(import "alloc" "alloc" (func $alloc (param i32) (result i32)))
(import "alloc" "memory" (memory $heap 1)) (import "alloc" "next" (global $top (mut i32)))
(func $main (export "_start") (result i32) (local $p i32)
  (local.set $p (call $alloc (i32.const 8)))
  (i32.store8 (local.get $p) (i32.const 1))
  (call $alloc (i32.const 24)))"""


@pytest.fixture
def alloc(tmp_path):
    (tmp_path / "alloc.wat").write_text(ALLOC)
    return tmp_path / "alloc.wat"


def places(client):
    return [(one["source"]["name"], one["line"]) for one in client.frames()]


def test_linked_files_are_stepped_through(client, launch, alloc):
    launch(MAIN, stopOnEntry="auto")
    (placed,) = client.break_at({"line": 4, "condition": "(i32.eq $size 24)"}, path=alloc)
    assert placed["source"]["path"] == str(alloc)
    client.go("configurationDone")
    assert places(client) == [("alloc.wat", 4), ("a.wat", 6)]
    assert [client.number("$next"), client.number("(i32.load $p)", 1)] == [24, 1]
    assert client.ask("evaluate", expression="$top")["result"] == "24 (0x18)"
    assert "is called `$p`" in client.refusal("evaluate", expression="$p")
    moves = [(client.go(one), places(client))[1] for one in ("stepBack", "stepIn", "stepOut")]
    assert moves == [[("a.wat", 6)], [("alloc.wat", 4), ("a.wat", 6)], [("a.wat", 6)]]
    client.break_at(path=alloc)
    client.watch("$top", "i32.load $p")
    writers = [(client.go("reverseContinue"), places(client)[0])[1] for _ in range(5)]
    assert writers == [
        ("alloc.wat", 6), ("a.wat", 5), ("alloc.wat", 6), ("alloc.wat", 4), ("alloc.wat", 2),
    ]  # fmt: skip
    client.watch()
    named = client.ask("setFunctionBreakpoints", breakpoints=[{"name": "$alloc"}])["breakpoints"]
    assert named[0]["source"]["name"] == "alloc.wat"
    assert client.go("continue")[0] == "function breakpoint"
    assert values(client.scope("Locals")) == {"$size": "8 (0x8)"}


def test_a_scripts_module_calls_a_linked_file(client, alloc, tmp_path):
    (tmp_path / "t.wast").write_text(
        f'(module {MAIN})\n(assert_return (invoke "_start") (i32.const 24))'
    )
    client.launch(tmp_path / "t.wast")
    client.break_at({"line": 2}, {"line": 5, "hitCondition": "2"}, path=alloc)
    client.go("configurationDone")
    assert places(client) == [("alloc.wat", 5), ("t.wast", 6)]
    assert client.finish() == 0


def test_a_watchpoint_says_that_a_binary_is_not_seen(client, launch, tmp_path):
    (tmp_path / "b.wasm").write_bytes(write_module(build_module(ALLOC)[0]))
    launch(MAIN, stopOnEntry="auto", preload={"alloc": str(tmp_path / "b.wasm")})
    assert client.go("configurationDone")[:2] == ("entry", 4)
    described = client.ask("dataBreakpointInfo", name="$top")["description"]
    assert described == "$top (what b.wasm writes is not seen)"


@pytest.mark.parametrize("binary", ["exports", "imports"])
def test_an_address_that_is_watched_before_the_run_says_so_too(client, launch, tmp_path, binary):
    user = '(import "alloc" "memory" (memory 1)) (func (export "f"))'
    (tmp_path / "alloc.wat").write_text(ALLOC)
    name, text = ("alloc", ALLOC) if binary == "exports" else ("user", user)
    (tmp_path / "b.wasm").write_bytes(write_module(build_module(text)[0]))
    launch(MAIN, preload={name: str(tmp_path / "b.wasm")})
    watch_address(client, "100")
    assert client.finish("configurationDone") == 0
    said = "wat-lsp: what b.wasm writes is not seen by the watchpoint on the byte at 0x64\n"
    assert client.output.count(said) == 1


def watch_address(client, address, **rule):
    info = client.ask("dataBreakpointInfo", name=address, asAddress=True)
    client.ask("setDataBreakpoints", breakpoints=[{"dataId": info["dataId"], **rule}])


STARTS = """(func $begin (i32.store8 $shared (i32.const 7) (i32.const 1))
  (i32.store8 $own (i32.const 7) (i32.const 1))) (start $begin) (func (export "f"))"""
DEFINES = '(memory $own 1) (memory $shared (export "m") 1)'
TAKES = '(import "env" "m" (memory $shared 1)) (memory $own 1)'
ENDS = '(global $g i32 (i32.const 0)) (func $end (export "_start") unreachable)'


@pytest.mark.parametrize(
    ("library", "name", "text"),
    [
        (DEFINES, "a.wat", f'(import "lib" "m" (memory 1)) {ENDS}'),
        (TAKES, "a.wat", f'(import "lib" "f" (func)) (import "env" "m" (memory 1)) {ENDS}'),
        (
            DEFINES,
            "t.wast",
            f'(assert_trap (module (import "lib" "m" (memory 1)) {ENDS} (start $end)) "")',
        ),
    ],
    ids=["the library's memory", "the host's", "in a script"],
)
def test_a_librarys_start_function_is_watched(client, tmp_path, library, name, text):
    (tmp_path / "lib.wat").write_text(library + STARTS)
    (tmp_path / name).write_text(text)
    client.launch(tmp_path / name)
    watch_address(client, "7")
    client.go("configurationDone")
    assert client.stop["text"].endswith("on line 1 wrote the byte at 0x7")
    assert client.go("continue")[0] == "exception"
    watch_address(client, "7", condition="$g")
    assert client.go("reverseContinue")[:2] == ("data breakpoint", 1)
    client.go("continue")
    assert "not instantiated yet" in client.stop["text"]


def test_a_component_is_refused(client, tmp_path):
    (tmp_path / "a.wat").write_text("(component)")
    assert "this is a component" in client.refusal("launch", program=str(tmp_path / "a.wat"))


def test_an_edit_keeps_breakpoints_on_their_code_and_asks_for_a_restart(client, launch, alloc):
    launch(MAIN, stopOnEntry=True)
    client.go("configurationDone")
    alloc.write_bytes(b";; new\r\n\r\n" + ALLOC.replace("(i32.store", "(i32.store8").encode())
    changed, moved = client.break_at({"line": 6}, {"line": 7}, path=alloc)
    assert (changed["verified"], "restart" in changed["message"], moved["line"]) == (False, True, 7)
    assert client.go("continue") == ("breakpoint", 7, 4)
    assert list(values(client.scope("Stack"))) == [] and client.number("i32.load $next") == 8
    client.ask("wat-lsp/edited", source={"path": client.path}, text="\n" + MAIN)
    assert places(client) == [("alloc.wat", 7), ("a.wat", 5)]
    client.break_at(path=alloc)
    client.finish()
    assert [line.split()[0] for line in client.output.splitlines() if "restart" in line] == [
        "alloc.wat", "a.wat",
    ]  # fmt: skip


def test_paths_can_be_uris(tmp_path):
    path = tmp_path / "é #.wat"
    path.write_text('(func (export "_start")\n  nop)')
    client = Client(pathFormat="uri")
    try:
        client.launch(path.as_uri())
        assert client.break_at({"line": 2})[0]["source"] == {"name": path.name, "path": client.path}
        client.go("configurationDone")
        assert client.frames()[0]["source"]["path"] == client.path
    finally:
        client.close()


@pytest.mark.parametrize("is_begun", [False, True])
def test_an_address_is_watched_from_a_module_without_a_memory(client, launch, alloc, is_begun):
    launch(MAIN.splitlines()[0] + '(func (export "_start") (drop (call $alloc (i32.const 8))))')
    if is_begun:
        client.break_at({"line": 1})
        client.go("configurationDone")
        client.break_at()
    assert "cannot be watched" in client.refusal("dataBreakpointInfo", name="-1", asAddress=True)
    info = client.ask("dataBreakpointInfo", name="0x13", bytes=1, asAddress=True)
    wanted = {"dataId": info["dataId"], "condition": "(i32.eq $next 16)"}
    assert client.ask("setDataBreakpoints", breakpoints=[wanted])["breakpoints"][0]["verified"]
    assert client.go("continue" if is_begun else "configurationDone")[:2] == ("data breakpoint", 5)
    assert client.go("reverseContinue")[:2] == ("data breakpoint", 4)
