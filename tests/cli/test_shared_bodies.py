import pytest

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.cli.shared import parallel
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
    parallel.check_bodies_in_parallel(analysis)
    clean = [field for field in analysis.fields if field.body and field.body.has_only_uses()]
    assert len(clean) == 1 + 2 * jobs  # whichever process had them
    assert repr(diagnose(analysis)) == repr(diagnose(Analysis(text)))
