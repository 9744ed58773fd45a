import pytest

from tests.run.components.samples import COMMAND
from tests.run.components.samples import MATH as COMPONENT
from tests.run.test_buffers import CAPITALIZE
from tests.server.processes import started_by, wait_until_gone
from tests.support.client import (
    CAPABILITIES,
    NO_PROCESSES,
    Client,
    RequestError,
    patched_server,
    server_on,
)
from wat_lsp.system.cores import CAN_FORK

PROGRAM = """(module ;; é🙂
  (import "console" "log" (func $log (param i32)))
  (func $divide (param $a i32) (param i32) (result i32)
    (;🙂;) (i32.div_s (local.get $a) (local.get 1)))
  ;; run: 84 2
  ;; run: 1 0
  (func (export "half") (param $n i32) (param $by i32) (result i32)
    (call $log (local.get $n))
    (call $divide (local.get $n) (local.get $by)))
  (func $spin (export "spin") (call $log (i32.const 777)) (loop $again (br $again))))
"""
WASI = """
(import "wasi_snapshot_preview1" "args_sizes_get" (func $sizes (param i32 i32) (result i32)))
(import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
(memory (export "memory") 1)
(func (export "other"))
(func (export "_start")
  (drop (call $sizes (i32.const 0) (i32.const 4))) (call $exit (i32.load (i32.const 0))))"""


def lenses(client, uri, key):
    listed = client.request("textDocument/codeLens", {"textDocument": {"uri": uri}})
    wanted = [lens for lens in listed if lens["data"][2] == key]
    return [client.request("codeLens/resolve", lens)["command"] for lens in wanted]


def actions(client, uri, marker, only=("source.run",)):
    offset = client.texts[uri].index(marker)
    params = {
        "textDocument": {"uri": uri},
        "range": client.range(uri, offset, offset),
        "context": {"diagnostics": [], "only": list(only)},
    }
    found = client.request("textDocument/codeAction", params)
    return {action["title"]: action.get("command") for action in found}


def choose(client, command):
    return client.command(command["command"], **command["arguments"][0])


def marks(client, uri):
    """Returns the errors that were last published."""
    client.sync()
    published = [
        one["params"] for one in client.unclaimed if "diagnostics" in one.get("params", {})
    ]
    last = [one for one in published if one["uri"] == uri][-1]
    return [one for one in last["diagnostics"] if one["severity"] == 1]


def spin(client):
    uri = client.open(PROGRAM)
    request = client.start_command("wat-lsp.run", uri=uri, invoke="spin", id="spin")
    assert "777" in client.notification("wat-lsp/output", id="spin")["text"]
    return uri, request, started_by(client)


def test_lists_functions(client):
    uri = client.open(PROGRAM)
    position = client.position(uri, PROGRAM.index("run: 1 0"))
    found = client.command("wat-lsp.runnables", uri=uri, position=position)
    divide, half, spin = found["functions"]
    assert found["selected"] == 1
    assert (divide["name"], divide["exported"], half["exported"]) == ("$divide", False, True)
    assert divide["params"] == [{"name": "$a", "type": "i32"}, {"name": None, "type": "i32"}]
    assert half["prompt"] == "Arguments of half ($n: i32, $by: i32)"
    assert (spin["prompt"], client.source(uri, spin["range"])) == (None, "$spin")
    assert client.command("wat-lsp.runnables", uri=uri)["selected"] is None


def test_runs_the_unsaved_text_and_remembers_the_arguments(client, tmp_path):
    (path := tmp_path / "a.wat").write_text(PROGRAM.replace("div_s", "mul"), "utf-8-sig")
    from_disk = client.command("wat-lsp.run", uri=path.as_uri(), invoke="half", args=["84", "2"])
    assert (from_disk["results"], from_disk["version"]) == (["168"], None)
    uri = client.open(PROGRAM, path.as_uri())
    result = client.command("wat-lsp.run", uri=uri, invoke="half")
    assert (result["summary"], result["status"], result["trap"]) == ("half(84, 2) → 42", 0, None)
    assert "84" in result["output"]
    assert "console.log" in result["standIns"]
    assert client.command("wat-lsp.runnables", uri=uri)["functions"][1]["args"] == "84 2"
    [lens] = lenses(client, uri, "result")
    assert (lens["title"], lens["arguments"][0]["args"]) == ("half(84, 2) → 42", "84 2")
    client.edit(uri, 0, 0, " ")
    assert lenses(client, uri, "result") == []


def test_start_is_the_default_and_has_a_command_line(client):
    result = client.command("wat-lsp.run", uri=client.open(WASI), args="a 'b c'")
    assert (result["outcome"], result["status"]) == ("exited", 3)


def test_a_start_function_runs_once(client):
    uri = client.open('(import "a" "tick" (func $tick)) (func $main call $tick) (start $main)')
    assert client.command("wat-lsp.run", uri=uri)["output"].count("tick") == 1


def test_a_missing_global_is_marked_unless_zeros_are_asked_for(client):
    text = """(import "js" "g" (global $g i32)) (memory 1)
      (func (export "f") (result i32) (memory.grow (i32.add (global.get $g) (i32.const 1))))"""
    uri = client.open(text)
    assert client.command("wat-lsp.run", uri=uri)["status"] == 134
    [mark] = marks(client, uri)
    assert client.source(uri, mark["range"]) == "global.get $g"
    assert "`unknownImportsDefault`" in mark["message"]
    result = client.command("wat-lsp.run", uri=uri, unknownImportsDefault=True, maxMemorySize=65536)
    assert (result["results"], "`maxMemorySize`" in result["output"]) == (["-1"], True)


def test_preloads_the_unsaved_text_of_another_module(client, tmp_path):
    library = client.open('(func (export "f") unreachable)', (tmp_path / "lib.wat").as_uri())
    text = '(import "lib" "f" (func $f)) (func (export "g") call $f)'
    uri = client.open(text, (tmp_path / "main.wat").as_uri())
    result = client.command("wat-lsp.run", uri=uri, preload={"lib": "lib.wat"})
    assert [frame["uri"] for frame in result["trap"]["frames"]] == [library, uri]
    assert client.source(uri, marks(client, uri)[0]["range"]).startswith("call")


@pytest.mark.parametrize("trigger", ["change", "save"])
def test_a_trap_is_marked_until_the_next_edit(client, trigger):
    client.configure({"diagnostics": {"trigger": trigger}})
    uri = client.open(PROGRAM.replace("\n", "\r\n"))
    result = client.command("wat-lsp.run", uri=uri, invoke="half", args="1 0")
    inner, outer = result["trap"]["frames"]
    assert (result["outcome"], inner["name"], outer["name"]) == ("trapped", "$divide", "half")
    [mark] = marks(client, uri)
    assert mark["message"] == "integer divide by zero, when running half(1, 0)"
    assert mark["range"] == inner["range"]
    assert client.source(uri, mark["range"]).lstrip("(").startswith("i32.div_s")
    assert mark["relatedInformation"][0]["location"]["range"] == outer["range"]
    client.edit(uri, 0, 0, " ")
    assert marks(client, uri) == []


@pytest.mark.parametrize(
    ("text", "members", "message"),
    [
        (PROGRAM, {}, "-32803: there is no `_start`"),
        (PROGRAM, {"invoke": "halve"}, "-32803: .* called `halve`"),
        (PROGRAM, {"invoke": "half"}, "-32803: `half` takes 2 arguments: write `;; run: 0 0`"),
        (PROGRAM, {"invoke": "half", "args": "1 x"}, "-32803: .*cannot be `x`"),
        (PROGRAM, {"invoke": "half", "args": "1 '"}, "-32803: cannot read the arguments"),
        (PROGRAM, {"invoke": "half", "args": [1, 2]}, "-32602: `args` must be a list of strings"),
        (PROGRAM, {"invoke": "spin", "maxMemorySize": -1}, "-32602: `maxMemorySize`"),
        (PROGRAM, {"invoke": "spin", "timeout": "1"}, "-32602: `timeout`"),
        ('\n(func (export "f") call $g)', {}, "-32803: the module has an error on line 2"),
        ("", {}, "-32803: there is no `_start`"),
    ],
)
def test_refusals(client, text, members, message):
    with pytest.raises(RequestError, match=message):
        client.command("wat-lsp.run", uri=client.open(text), **members)


def test_code_actions_work_without_a_plugin(client):
    uri = client.open(PROGRAM)
    offered = actions(client, uri, "(call $log")
    assert list(offered) == ["Run half with 84 2", "Run half with 1 0"]
    choose(client, offered["Run half with 84 2"])
    told = client.notification("window/showMessage")["message"]
    assert told.startswith("half(84, 2) → 42. ")
    assert "Output: console.log" in told
    assert not any(title.startswith("Run") for title in actions(client, uri, "$spin", ["source"]))


def test_the_lens_names_the_clients_command():
    with Client(initializationOptions={"runCommand": "my.run"}) as client:
        uri = client.open(PROGRAM)
        half, _ = lenses(client, uri, "run")
        prompt = "Arguments of half ($n: i32, $by: i32)"
        argument = {"uri": uri, "invoke": "half", "prompt": prompt, "args": None}
        assert half == {"title": "▶ Run", "command": "my.run", "arguments": [argument]}
        assert not any(one.get("method") == "window/showMessage" for one in client.unclaimed)


def test_debug_lenses_are_for_a_client_with_a_debugger(client, tmp_path):
    script = """(module (func (export "f")) (global (export "g") i32 (i32.const 0)))
      (assert_invalid (module (func nop drop)) "type mismatch")
      (assert_return (get "g") (i32.const 0)) (assert_return (invoke "f"))"""
    uris = [(tmp_path / name).as_uri() for name in ("a.wat", "b.wast")]
    assert lenses(client, client.open(PROGRAM, uri=uris[0]), "debug") == []
    with Client(initializationOptions={"debugCommand": "my.debug"}) as able:
        half, _ = lenses(able, able.open(PROGRAM, uri=uris[0]), "debug")
        assert (half["command"], half["arguments"][0]["invoke"]) == ("my.debug", "half")
        (only,) = lenses(able, able.open(script, uri=uris[1]), "debug")
        assert only["arguments"] == [{"uri": uris[1], "assertion": 2}]
        assert lenses(able, able.open(PROGRAM, uri="untitled:1"), "debug") == []


@pytest.mark.parametrize("how", ["cancel", "progress", "lens", "close", "another"])
def test_an_endless_loop_is_ended(client, how):
    uri, request, processes = spin(client)
    client.edit(uri, 0, 0, " ")
    assert client.request("textDocument/hover", client.at(uri, PROGRAM.index("div_s") + 1))
    if how == "cancel":
        client.notify("$/cancelRequest", {"id": request})
    elif how == "progress":
        token = client.notification("$/progress")["token"]
        client.notify("window/workDoneProgress/cancel", {"token": token})
    elif how == "lens":
        stop = lenses(client, uri, "run")[1]
        assert stop["title"] == "■ Stop"
        choose(client, stop)
    elif how == "close":
        client.close(uri)
    else:
        client.command("wat-lsp.run", uri=uri, invoke="$divide", args="1 1")
    with pytest.raises(RequestError, match="-32800"):
        client.result(request)
    wait_until_gone(processes)


@pytest.mark.parametrize("how", ["exit", "kill"])
def test_a_program_has_its_own_process_which_ends_with_the_server(how):
    with Client(server_on("inline")) as client:
        _, _, processes = spin(client)
        client.notify("exit") if how == "exit" else client.process.kill()
        client.process.wait(30)
        wait_until_gone(processes)


def test_nothing_runs_if_the_system_refuses_a_process():
    server = patched_server(NO_PROCESSES)
    with Client(server) as client, pytest.raises(RequestError, match="cannot start a process"):
        client.command("wat-lsp.run", uri=client.open(PROGRAM), invoke="spin")


@pytest.mark.skipif(not CAN_FORK, reason="needs fork")
def test_the_server_stands_still_while_it_forks():
    code = """
import os, sys, threading, time, traceback
fork = os.fork
def checked():
    time.sleep(0.2)
    stack = traceback.extract_stack(sys._current_frames()[threading.main_thread().ident])
    assert "supervise" in [frame.name for frame in stack]
    return fork()
os.fork = checked"""
    with Client(patched_server(code)) as client:
        assert client.command("wat-lsp.run", uri=client.open(WASI))["status"] == 1


def test_a_run_that_an_edit_overtakes_marks_nothing():
    capabilities = {**CAPABILITIES, "workspace": {"codeLens": {"refreshSupport": True}}}
    with Client(capabilities=capabilities) as client:
        uri = client.open(PROGRAM)
        request = client.start_command("wat-lsp.run", uri=uri, invoke="spin", timeout=1)
        client.wait(lambda message: message.get("method") == "workspace/codeLens/refresh")
        client.edit(uri, 0, 0, "\n")
        result = client.result(request)
        assert (result["outcome"], result["version"]) == ("timedOut", 1)
        assert marks(client, uri) == []


def test_buffers_are_written_and_read(client):
    call = {"uri": client.open(CAPITALIZE), "args": "(i32.const 8) (i32.const 2)"}
    result = client.command("wat-lsp.run", **call, write=["8=hi"], read=["8:2"])
    assert result["summary"] == 'capitalize(8, 2) → 8, 2 ;; 8:2 "Hi"'
    assert (result["read"], result["unread"]) == (['8:2 "Hi"\n  0x00000008  48 69\n'], [])
    with pytest.raises(RequestError, match="is not ADDRESS:LENGTH"):
        client.command("wat-lsp.run", **call, read=["8"])


def test_runs_a_component_from_its_lenses(client):
    uri = client.open(COMPONENT.replace("\n", "\r\n"))
    listed = client.command("wat-lsp.runnables", uri=uri)["functions"]
    assert [(one["name"], one["prompt"]) for one in listed] == [
        ("inverse", "Arguments of inverse (n: u32)"),
        ("my:math/all@1.0.0#ratio", "Arguments of ratio (top: u32, bottom: u32)"),
        ("my:math/all@1.0.0#deep", None),
    ]
    assert len(lenses(client, uri, "run")) == 3
    [argument] = actions(client, uri, '(param "top"')["Run ratio with 84, 2"]["arguments"]
    assert client.command("wat-lsp.run", **argument)["summary"] == "ratio(84, 2) → 42"
    assert [lens["title"] for lens in lenses(client, uri, "result")] == ["ratio(84, 2) → 42"]
    client.command("wat-lsp.run", uri=uri, invoke="inverse", args=["0"])
    assert client.source(uri, marks(client, uri)[0]["range"]) == "i32.div_u"


def test_runs_a_components_command_with_its_command_line(client):
    uri = client.open(COMMAND.read_text("utf-8"))
    result = client.command("wat-lsp.run", uri=uri, args="'a b'", stdin="in")
    assert (result["status"], result["output"].splitlines()[1:]) == (1, ["a b", "in"])


def test_links_the_unsaved_text_of_the_file_beside(client, tmp_path):
    (tmp_path / "lib.wat").write_text('(func (export "f"))')
    library = client.open('(func (export "f") unreachable)', (tmp_path / "lib.wat").as_uri())
    text = '(import "lib" "f" (func $f)) (func (export "g") call $f)'
    uri = client.open(text, (tmp_path / "main.wat").as_uri())
    frames = client.command("wat-lsp.run", uri=uri)["trap"]["frames"]
    assert [frame["uri"] for frame in frames] == [library, uri]
    script = client.open('(invoke $main "g")', (tmp_path / "all.wast").as_uri())
    [failure] = client.command("wat-lsp.test", uri=script)["results"]
    assert [frame["uri"] for frame in failure["frames"]] == [library, uri]
