"""Counts agree with Wasmtime's fuel, and a module that counts means what the plain one does."""

import os
from functools import partial

import pytest
import wasmtime

from tests.support.outside import SPEC, require_spec
from tests.support.suite import script_id, scripts
from wat_lsp.check.options import ERRORS_ONLY
from wat_lsp.engine import configuration
from wat_lsp.run.counting.host import CountingHost
from wat_lsp.run.host import WasmHost
from wat_lsp.run.instrumenting.sites import find_sites
from wat_lsp.run.records import NamedSource, Request, discard
from wat_lsp.run.scripts.records import Verdict
from wat_lsp.run.scripts.runner import ScriptRunner, plain_host
from wat_lsp.run.scripts.units import IN_STRINGS, ScriptUnits
from wat_lsp.run.wasi import Wasi
from wat_lsp.script.analysis import Script

# In these, every instruction has a fixed price. Filling a memory or an array costs by the byte.
METERED = ("fac", "labels", "switch", "unwind", "br_on_null", "stack", "forward", "func_ptrs")
SAMPLE = ("try_table", "throw_ref", "br_on_cast", "start", "memory_size", "linking0")
IS_WHOLE = os.environ.get("WAT_LSP_WHOLE_SUITE") == "1"
FREE = ("nop", "drop", "block", "loop", "unreachable", "return", "end")
TANK = 1 << 60


def chosen(stems, or_all=False):
    return [one for one in scripts() if or_all or one.stem in stems] or [SPEC / "missing.wast"]


def read(path):
    require_spec()
    script = Script(path.read_bytes().decode(), ERRORS_ONLY)
    return script, Request(NamedSource("", script.text))


def run(script, host, commands, rewrite=None):
    units = ScriptUnits(host.store.engine, host.request, script, rewrite=rewrite)
    runner = ScriptRunner(script, host, units)
    return [runner.run(command).verdict for command in commands]


def run_counted(script, request, commands):
    """Returns the verdicts, the profile, and the modules that it is of."""
    host, modules = plain_host(request, discard, CountingHost), []

    def rewrite(loaded, _):
        if loaded.source is IN_STRINGS:
            return loaded.module
        modules.append(loaded.module)
        return host.rewrite(loaded)

    return run(script, host, commands, rewrite), host.profile(), modules


@pytest.mark.parametrize("path", chosen(METERED), ids=script_id)
def test_the_counts_are_the_fuel_that_a_plain_run_burns(path):
    script, request = read(path)
    # Wasmtime does not settle its account when it traps.
    commands = [one for one in script.commands if one.keyword in ("module", "assert_return")]
    config = configuration._configuration(configuration.PROPOSALS)
    config.consume_fuel = True
    make_wasi = partial(Wasi, request=request, write=discard)
    metered = WasmHost(wasmtime.Engine(config), request, discard, make_wasi)
    metered.store.set_fuel(TANK)
    run(script, metered, [one for one in commands if one.keyword == "module"])
    starting = TANK - metered.store.get_fuel()
    metered.store.set_fuel(TANK + starting)
    run(script, metered, commands)

    _, profile, modules = run_counted(script, request, commands)
    functions = profile.sources[0].functions
    runs = {start: times for one in functions for start, times in one.runs.items()}
    free = sum(
        runs[module.funcs[site.function].span.origin.offset + site.run[0].instr.start]
        for module in modules
        for site in find_sites(module)
        if site.instr.op.name in FREE and not site.instr.op.closes
    )
    calls = sum(one.calls for one in functions)  # each costs 1
    assert profile.instructions - free + calls == TANK - metered.store.get_fuel() > 0


@pytest.mark.parametrize("path", chosen(SAMPLE, IS_WHOLE), ids=script_id)
def test_assertions_give_the_same_results(path):
    script, request = read(path)
    expected = run(script, plain_host(request, discard), script.commands)
    assert Verdict.PASSED in expected
    assert run_counted(script, request, script.commands)[0] == expected
