"""Output on its way out of a run's process."""

from wat_lsp.run import outbox
from wat_lsp.run.records import Ending, Outcome, Output


def test_writes_are_joined_and_come_before_the_outcome(monkeypatch):
    monkeypatch.setattr(outbox, "call_every", lambda seconds, action: None)
    sent, outcome = [], Outcome(Ending.RETURNED, 0)
    box = outbox.Outbox(sent.append)
    for content in (b"a\xc3", b"\xa9", b"\xc3"):
        box.write("stdout", content)
    box.send(outcome)
    assert sent == [Output("stdout", "aé"), Output("stdout", "\ufffd"), outcome]


def test_output_goes_at_once_if_a_program_has_left_no_memory_for_a_thread(monkeypatch):
    def refuse(seconds, action):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(outbox, "call_every", refuse)
    sent = []
    outbox.Outbox(sent.append).write("stderr", b"full")
    assert sent == [Output("stderr", "full")]
