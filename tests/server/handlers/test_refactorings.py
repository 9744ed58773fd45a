"""What refactorings need of the protocol: refusals, confirmation, and the cursor's place."""

import pytest

from tests.server.handlers.test_code_actions import actions_at, applied
from tests.support.client import CAPABILITIES, Client, RequestError
from tests.support.projects import write

TEXT = "(func (result i32)\n  i32.const 7\n  i32.const 0x7\n  i32.add)"
EVERYWHERE = "Extract a constant, also elsewhere…"
QUESTION = "window/showMessageRequest"


@pytest.fixture(scope="module")
def plain():
    workspace = {**CAPABILITIES["workspace"], "applyEdit": True}
    with Client(capabilities={**CAPABILITIES, "workspace": workspace}) as client:
        yield client


@pytest.fixture(scope="module")
def annotating():
    capabilities = {
        **CAPABILITIES,
        "workspace": {"workspaceEdit": {"documentChanges": True, "changeAnnotationSupport": {}}},
        "textDocument": {
            "codeAction": {"resolveSupport": {"properties": ["edit"]}, "disabledSupport": True}
        },
    }
    with Client(capabilities=capabilities) as client:
        yield client


def test_cursor_ends_on_the_new_name(annotating):
    uri = annotating.open(TEXT)
    action = actions_at(annotating, uri, "i32.add")["Extract a local"]
    resolved = annotating.request("codeAction/resolve", action)
    text = applied(annotating, uri, resolved)
    annotating.edit(uri, 0, len(TEXT), text)
    annotating.request("workspace/executeCommand", resolved["command"])
    shown = annotating.notification("window/showDocument")
    assert annotating.offset(uri, shown["selection"]["start"]) == text.index("$value")


def test_doubtful_edits_are_annotated(annotating):
    uri = annotating.open(TEXT)
    action = actions_at(annotating, uri, "i32.const 7")[EVERYWHERE]
    edit = annotating.request("codeAction/resolve", action)["edit"]
    (marked,) = [one for one in edit["documentChanges"][0]["edits"] if "annotationId" in one]
    assert annotating.source(uri, marked["range"]) == "i32.const 0x7"
    assert edit["changeAnnotations"][marked["annotationId"]]["needsConfirmation"]


@pytest.mark.parametrize(("answer", "uses"), [("Change these too", 2), ("Leave these", 1)])
def test_doubtful_edits_are_listed_for_other_editors(plain, answer, uses):
    uri = plain.open(TEXT)
    plain.replies[QUESTION] = {"title": answer}
    plain.request(
        "workspace/executeCommand", actions_at(plain, uri, "i32.const 7")[EVERYWHERE]["command"]
    )
    assert plain.notification(QUESTION)["message"].endswith(
        "3: i32.const 0x7 → global.get $constant"
    )
    assert (
        applied(plain, uri, plain.notification("workspace/applyEdit")).count("global.get") == uses
    )


def test_refusal_gives_its_reason(plain):
    uri = plain.open("(func $f call $f)")
    command = actions_at(plain, uri, "call")["Inline every call of `$f`"]["command"]
    with pytest.raises(RequestError, match="the function calls itself"):
        plain.request("workspace/executeCommand", command)


def test_refusal_that_is_known_at_once_disables_the_action(annotating):
    uri = annotating.open("(func (param $a i32) local.get $a drop)")
    actions = actions_at(annotating, uri, "$a")
    assert actions["Remove parameter `$a`"]["disabled"] == {
        "reason": "the function uses parameter `$a`"
    }


def test_signature_changes_in_a_closed_importer(annotating, tmp_path):
    library = '(func (export "f") (param $a i32))'
    write(tmp_path, {"lib.wat": library, "main.wat": '(import "lib" "f" (func (param i32)))'})
    uri = annotating.open(library, (tmp_path / "lib.wat").as_uri())
    action = actions_at(annotating, uri, "$a")[
        "Remove parameter `$a` (exported: its host must follow)"
    ]
    changes = annotating.request("codeAction/resolve", action)["edit"]["documentChanges"]
    assert {one["textDocument"]["uri"] for one in changes} == {
        uri,
        (tmp_path / "main.wat").as_uri(),
    }


@pytest.mark.parametrize(("answer", "count"), [("Go on", 1), ("Cancel", 0)])
def test_lone_doubtful_edit_is_asked_about_in_words(annotating, answer, count):
    uri = annotating.open(
        '(import "" "" (func $f (result i32))) (func (result i32) (local $x i32)\n'
        "  call $f local.set $x call $f local.get $x i32.sub)"
    )
    annotating.replies[QUESTION] = {"title": answer}
    action = actions_at(annotating, uri, "local.set")["Inline local `$x`"]
    changes = annotating.request("codeAction/resolve", action)["edit"]["documentChanges"]
    assert "Inline the local anyway?" in annotating.notification(QUESTION)["message"]
    assert sum(len(one["edits"]) for one in changes) == count
