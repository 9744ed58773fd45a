"""`wat-lsp run`."""

import os
import sys
from pathlib import Path
from typing import Any, Final

import click

from wat_lsp.cli.shared import run_options
from wat_lsp.cli.shared.arguments import PATH
from wat_lsp.cli.shared.batch import run_on_inputs
from wat_lsp.cli.shared.console import Failure, complain, printable, wants_color, write, write_error
from wat_lsp.cli.shared.inputs import InputFile
from wat_lsp.cli.shared.loading import options_for
from wat_lsp.run.buffers import names_file, parse_read, parse_write, spell_buffer
from wat_lsp.run.counts import Profile
from wat_lsp.run.launch import Counting, launch
from wat_lsp.run.records import CannotRun, InputWanted, Output, Request, StoodIn
from wat_lsp.views.reading import read_subjects

_READER_LEFT: Final = 141  # as a shell reports a death by SIGPIPE
_HIGHEST_STATUS: Final = 255
_REACHING_GRANTS: Final = ("--preload", "--write", "--read")  # can use or reveal what is granted


class _RunCommand(click.Command):
    """A command that tells its own flags after FILE from the arguments of the program."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Moves the flags that follow FILE before it, and parses the result."""
        options = [one for one in self.get_params(ctx) if isinstance(one, click.Option)]
        takes_value = {name: not option.is_flag for option in options for name in option.opts}
        ours: list[str] = []
        positional: list[str] = []
        words, has_grants = iter(args), False
        for word in words:
            name, equals, joined = word.partition("=") if word.startswith("--") else (word, "", "")
            if word == "--":
                positional += words
            elif name in takes_value or (not positional and word.startswith("-") and word != "-"):
                ours.append(word)
                value = next(words, None) if takes_value.get(name) and not equals else joined
                if positional:
                    _refuse_late_grant(ctx, name, value or "", has_grants)
                if value is None:
                    raise click.BadOptionUsage(name, f"{name} needs a value", ctx)
                if takes_value.get(name) and not equals:
                    ours.append(value)
                has_grants = has_grants or _grants(name, value)
            else:
                positional.append(word)
        return super().parse_args(ctx, [*ours, "--", *positional])


def _grants(flag: str, value: str) -> bool:
    """Returns whether a flag gives the program a folder, a variable or a file's content."""
    return flag in ("--dir", "--env") or (flag == "--write" and names_file(value))


def _refuse_late_grant(ctx: click.Context, flag: str, value: str, has_grants: bool) -> None:
    """Keeps a word after FILE, which may come from anyone, from getting or using any access."""
    if _grants(flag, value):
        reason = "grants access"
    elif has_grants and flag in _REACHING_GRANTS:
        reason = "reaches what is granted"
    else:
        return
    advice = "to pass it to the program, put `--` before it"
    raise click.UsageError(f"{flag} {reason}, so it goes before FILE; {advice}", ctx)


@click.command("run", cls=_RunCommand)
@click.argument("file", type=PATH)
@click.argument("args", metavar="[ARG...]", nargs=-1, type=click.UNPROCESSED)
@click.option("--invoke", metavar="NAME", help="Call this export, $name or index with the ARGs.")
@click.option("--dir", "dirs", metavar="DIR[::GUEST]", multiple=True, help="Grant a folder.")
@click.option("--env", metavar="NAME[=VALUE]", multiple=True, help="Set or pass on a variable.")
@run_options.preload_option
@click.option(
    "--write",
    "writes",
    metavar="[MEMORY:]ADDRESS=TEXT",
    multiple=True,
    help="Put TEXT, with wat's escapes, or @FILE into memory before the call.",
)
@click.option(
    "--read",
    "reads",
    metavar="[MEMORY:]ADDRESS:LENGTH",
    multiple=True,
    help="Show memory after the call.",
)
@click.option("--profile", is_flag=True, help="Count the instructions that run, and report where.")
@click.option("--argv0", metavar="NAME", help="The program's name for itself.")
@click.option(
    "--timeout", metavar="SECONDS", type=run_options.seconds, help="Stop it after this long."
)
@run_options.wasm_option("; unknown-imports-default, to make up zeros for missing imports")
def command(
    file: str,
    args: tuple[str, ...],
    invoke: str | None,
    dirs: tuple[str, ...],
    env: tuple[str, ...],
    preload: tuple[tuple[str, str], ...],
    writes: tuple[str, ...],
    reads: tuple[str, ...],
    profile: bool,
    argv0: str | None,
    timeout: float | None,
    wasm: tuple[dict[str, Any], ...],
) -> None:
    """Run a WASI program, or call one function of a module or a component, on Wasmtime.

    The ARGs are the program's command line, or the function's arguments as wat literals. --dir,
    --env and --write with @FILE go before FILE, and with them --preload, --write and --read do too.
    Other flags go anywhere. Every word after `--` is an ARG.

    Exit status: the program's own, 134 after a trap or a timeout, and 1 or 2 if it never started.
    """
    for path in [file, *[path for _, path in preload]]:
        if os.path.isdir(path):
            raise click.UsageError(f"{path} is a folder; name one file")
    settings = run_options.merged(timeout, wasm)
    try:
        settings["writes"] = tuple(parse_write(one, Path()) for one in writes)
        settings["reads"] = tuple(map(parse_read, reads))
    except CannotRun as refusal:
        raise click.UsageError(str(refusal)) from None

    def run(main: InputFile) -> int:
        source, preloads = run_options.source_of(main), run_options.preloaded(preload)
        variables = _variables(env)
        request = Request(source, invoke, args, dirs, variables, preloads, argv0=argv0, **settings)
        return _run(request, main, profile)

    sys.exit(run_on_inputs([file], run))


def _variables(flags: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    """Returns the variables of each `--env`. A name alone passes on ours, if that is set."""
    parts = [flag.partition("=") for flag in flags]
    return tuple(
        (name, value if equals else os.environ[name])
        for name, equals, value in parts
        if equals or name in os.environ
    )


def _run(request: Request, main: InputFile, is_counted: bool) -> int:
    counting = Counting() if is_counted else None
    try:
        return _run_and_report(request, main, counting)
    finally:  # also after an interrupt
        if counting and counting.profile:
            _report_profile(counting.profile)


def _report_profile(profile: Profile) -> None:
    from wat_lsp.run.profile_report import FEW_FUNCTIONS, describe_profile

    lines = describe_profile(profile, FEW_FUNCTIONS if sys.stderr.isatty() else None)
    write_error("".join(f"{printable(line)}\n" for line in lines))


def _run_and_report(request: Request, main: InputFile, counting: Counting | None) -> int:
    try:
        outcome = launch(request, _show, inherits_streams=True, counting=counting)
    except BrokenPipeError:
        return _READER_LEFT
    except CannotRun as refusal:
        # Reading a module again here shows its errors in full, with their repairs.
        if refusal.invalid == request.source:
            _check(main)
        elif refusal.invalid and os.path.isfile(refusal.invalid.name):
            return run_on_inputs([refusal.invalid.name], _check)
        raise Failure(f"{request.source.name}: {refusal}", refusal.status) from None
    write("".join(f"{result}\n" for result in outcome.results))
    if outcome.texts:  # apart from the results, which a script may be reading
        write_error(f"{outcome.texts}\n")
    write("".join(map(spell_buffer, outcome.buffers)).encode())
    for sentence in outcome.unread:
        complain(sentence)
    if outcome.message:
        from wat_lsp.cli.shared.backtrace import render_trap  # most runs need no excerpt

        contents = {source.name: source.content for source in (request.source, *outcome.sources)}
        write_error(render_trap(outcome, contents, wants_color(sys.stderr)))
    if not 0 <= outcome.status <= _HIGHEST_STATUS:  # a shell would see only its lowest byte
        complain(f"the program's exit status {outcome.status} is reported as {_HIGHEST_STATUS}")
        return _HIGHEST_STATUS
    return outcome.status


def _show(event: Output | StoodIn | InputWanted) -> None:
    assert not isinstance(event, InputWanted)  # the program has our own standard input
    if isinstance(event, StoodIn):
        complain(event.sentence)
    elif event.stream == "stderr":
        write_error(event.text)
    else:
        write(event.text.encode())


def _check(found: InputFile) -> None:
    read_subjects(found.content, found.kind, options_for(found))
