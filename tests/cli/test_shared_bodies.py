import pytest

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.cli.shared import bodies as shared_bodies
from wat_lsp.repair.diagnosis import diagnose
from wat_lsp.system import sharing

BODIES = ["call $used", "drop", "(local $x i32)", "i64.const 0 (block (param i64) drop)", "nop"]


@pytest.mark.skipif(not sharing.CAN_FORK, reason="needs fork")
@pytest.mark.parametrize("jobs", [2, 3])
@pytest.mark.parametrize("bodies", [BODIES, [body for body in BODIES if body != "drop"]])
def test_the_result_is_that_of_one_process(monkeypatch, jobs, bodies):
    monkeypatch.setattr(sharing, "SMALLEST_SHARE", 1)
    monkeypatch.setattr(sharing, "available_jobs", lambda: jobs)
    text = "(start 0) (func $used) " + "".join(f"(func {body})" for body in bodies * jobs)
    analysis = Analysis(text)
    shared_bodies.check_bodies_in_parallel(analysis)
    clean = [field for field in analysis.fields if field.body and field.body.has_only_uses()]
    assert len(clean) == 1 + 2 * jobs  # whichever process had them
    assert repr(diagnose(analysis)) == repr(diagnose(Analysis(text)))


@pytest.mark.skipif(not sharing.CAN_FORK, reason="needs fork")
def test_no_body_past_the_limit_on_errors_is_reported(monkeypatch):
    def all_done_here(sizes, work):
        return [(at, work(at)) for at in sizes]

    monkeypatch.setattr(sharing, "SMALLEST_SHARE", 1)
    monkeypatch.setattr(sharing, "available_jobs", lambda: 2)
    monkeypatch.setattr(shared_bodies, "map_by_size", all_done_here)
    # Each open function uses up a tenth of the limit, and is reported once.
    text = "(module\n" + f"(func {'(call $x) ' * 1000}\n" * 10 + "(func drop))"
    analysis = Analysis(text)
    shared_bodies.check_bodies_in_parallel(analysis)
    assert len(analysis.symptoms()) == len(Analysis(text).symptoms()) == 10
