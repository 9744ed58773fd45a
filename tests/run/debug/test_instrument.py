"""An instrumented module means what the plain one does."""

import os

import pytest

from tests.support.outside import SPEC, require_spec
from tests.support.scripts import runner_here
from tests.support.suite import script_id, scripts
from wat_lsp.check.options import ERRORS_ONLY
from wat_lsp.run.debug.instrument import instrument
from wat_lsp.run.scripts.records import Verdict
from wat_lsp.script.analysis import Script

SAMPLE = (
    "fac", "labels", "unwind", "stack", "local_init", "br_on_non_null", "try_table", "throw_ref",
    "struct", "br_on_cast", "extern", "start", "simd_select", "memory_size",
    "memory_copy1", "atomic",
)  # fmt: skip
IS_WHOLE = os.environ.get("WAT_LSP_WHOLE_SUITE") == "1"
CHOSEN = [one for one in scripts() if IS_WHOLE or one.stem in SAMPLE] or [SPEC / "missing.wast"]


def rewrite(loaded, unreadable):
    return instrument(loaded.module, unreadable).module


@pytest.mark.parametrize("path", CHOSEN, ids=script_id)
def test_assertions_give_the_same_results(path):
    require_spec()
    script = Script(path.read_bytes().decode(), ERRORS_ONLY)
    plain, instrumented = runner_here(script), runner_here(script, rewrite=rewrite)
    expected = [plain.run(command).verdict for command in script.commands]
    found = [instrumented.run(command) for command in script.commands]
    assert Verdict.PASSED in expected
    pairs = zip(found, expected, strict=True)
    assert [one.message for one, verdict in pairs if one.verdict is not verdict] == []
