"""What an editor can put into a run, and the counts that it gets."""

import re

import pytest

from tests.run.counting.test_profile import CAT
from tests.run.test_buffers import CAPITALIZE
from tests.server.handlers.test_running import actions, choose, lenses
from tests.support.client import Client, RequestError

COUNTING = """(func (export "evens") (param $n i32) (result i32) (local $evens i32)
  (loop $next
    (;🙂;) (if (i32.eqz (i32.and (local.get $n) (i32.const 1)))
      (then (local.set $evens (i32.add (local.get $evens) (i32.const 1)))))
    (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
  (local.get $evens))
(func (export "never") nop)"""
OWN_COMMANDS = {"runCommand": "my.run", "debugCommand": "my.debug", "profileCommand": "my.profile"}


def test_buffers_are_remembered_with_the_arguments(client):
    uri = client.open(CAPITALIZE)
    first = client.command("wat-lsp.run", uri=uri, args="8 2 --write '8=a b'", read=["8:3"])
    assert first["read"] == ['8:3 "A b"\n  0x00000008  41 20 62\n']
    assert client.command("wat-lsp.run", uri=uri)["read"] == first["read"]
    assert choose(client, *lenses(client, uri, "result"))["output"].endswith("41 20 62\n")
    other = client.command("wat-lsp.run", uri=uri, write=["8=z"], read=["8:1"])
    assert (other["call"], len(other["read"])) == ("capitalize(8, 2)", 1)


@pytest.mark.parametrize("name", ["f", "_start"])
def test_a_function_without_parameters_is_asked_for_buffers_once_it_has_some(tmp_path, name):
    with Client(initializationOptions=OWN_COMMANDS) as client:
        uri = client.open(f'(memory 1) (func (export "{name}"))', (tmp_path / "a.wat").as_uri())

        def questions():
            found = [lenses(client, uri, key)[0] for key in ("run", "debug", "profile")]
            return {(one["arguments"][0]["prompt"], one["arguments"][0]["args"]) for one in found}

        assert questions() == {(None, None)}
        prompt = actions(client, uri, "func")[f"Run {name} with buffers…"]["arguments"][0]["prompt"]
        line = "--write 0=a --read 0:1"
        assert client.command("wat-lsp.run", uri=uri, args=line)["read"][0].startswith('0:1 "a"')
        assert questions() == {(prompt, line)}


def test_a_comment_cannot_put_a_file_into_memory(client):
    text = '(memory 1)\n;; run: --write 0=@notes\n;; run: --write 0=a@b\n(func (export "f"))'
    assert list(actions(client, client.open(text), "func")) == ["Run f with --write 0=a@b"]


def test_a_program_waits_for_input_only_if_the_client_can_give_it(client):
    uri = client.open(CAT)
    assert client.command("wat-lsp.run", uri=uri, id="old")["outcome"] == "trapped"
    request = client.start_command("wat-lsp.run", uri=uri, id="new", interactive=True)
    for text in ("é\n", ""):
        client.notification("wat-lsp/input", id="new")
        client.command("wat-lsp.input", uri=uri, text=text)
    assert client.result(request)["status"] == 0
    assert client.notification("wat-lsp/output", id="new")["text"] == "é\n"


@pytest.mark.parametrize(("optimize", "counts"), [("none", "1 5 5 2 5 1 1"), ("full", "1 5 2 5 1")])
def test_a_profile_stays_in_the_graph_until_the_next_edit(client, optimize, counts):
    uri = client.open(COUNTING.replace("\n", "\r\n"))

    def in_graph():
        where = {"position": client.position(uri, 20), "format": "dot", "optimize": optimize}
        return re.findall(
            r"ran (\d+) time", client.command("wat-lsp.mir", uri=uri, **where)["text"]
        )

    client.command("wat-lsp.run", uri=uri, invoke="evens", args="5")
    assert in_graph() == []
    profile = choose(client, lenses(client, uri, "profile")[0])["profile"]
    (file,) = profile["files"]
    assert [one["name"] for one in file["functions"]] == ["evens"]
    assert [(one["line"], one["entered"]) for one in file["lines"]] == [
        (1, 5), (2, 5), (3, 2), (4, 5), (5, 1),
    ]  # fmt: skip
    assert (file["uri"], profile["instructions"]) == (uri, 60)
    assert in_graph() == counts.split()
    client.edit(uri, 0, 0, " ")
    assert in_graph() == []


def test_a_profile_that_is_stopped_has_the_counts_so_far(client):
    uri = client.open(CAT)
    request = client.start_command("wat-lsp.run", uri=uri, id="a", interactive=True, profile=True)
    client.notification("wat-lsp/input")
    client.command("wat-lsp.stop", uri=uri)
    result = client.result(request)
    assert (result["summary"], result["profile"]["instructions"]) == ("_start: stopped", 9)


def test_coverage_is_of_the_unsaved_text(client, tmp_path):
    tested = client.open(COUNTING, (tmp_path / "a.wat").as_uri())
    script = '(assert_return (invoke "evens" (i32.const 1)) (i32.const 0))'
    uri = client.open(script, (tmp_path / "a.wast").as_uri())
    report = client.command("wat-lsp.test", uri=uri, coverage=True)
    (file,) = report["coverage"]
    assert report["summary"] == "1 passed; covered 4 of 6 lines (66%), 2 of 4 branches (50%)"
    assert (file["uri"], [one["calls"] for one in file["functions"]]) == (tested, [1, 0])
    position = client.position(tested, COUNTING.index("if "))
    assert file["branches"][0] == {"position": position, "label": "then", "taken": 0}
    with pytest.raises(RequestError, match="as written"):
        client.command("wat-lsp.test", uri=uri, coverage=True, optimize="full")


def test_each_verdict_comes_before_a_later_assertion_hangs(client):
    script = """(module (func (export "f")) (func (export "spin") (loop (br 0))))
      (assert_trap (invoke "f") "") (assert_return (invoke "spin"))"""
    uri = client.open(script, suffix=".wast")
    request = client.start_command("wat-lsp.test", uri=uri, id="a")
    assert client.notification("wat-lsp/result", index=0)["outcome"] == "failed"
    hanging = client.notification("wat-lsp/began", index=1)["range"]
    assert client.source(uri, hanging) == '(assert_return (invoke "spin"))'
    client.command("wat-lsp.stop", uri=uri)
    with pytest.raises(RequestError):
        client.result(request)
