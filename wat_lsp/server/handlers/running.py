"""The commands that list, run and stop programs and scripts. Each is imported on first use."""

from __future__ import annotations

from typing import Any

from wat_lsp.server.arguments import CommandArgument
from wat_lsp.server.running.offers import INPUT, RUN, STOP, TEST
from wat_lsp.server.server import WatServer


def register(server: WatServer) -> None:
    server.command("wat-lsp.runnables")(runnables)
    server.command(RUN)(run)
    server.command("wat-lsp.tests")(tests)
    server.command(TEST)(test)
    server.command(STOP)(stop)
    server.command(INPUT)(give_input)


async def runnables(server: WatServer, argument: CommandArgument) -> dict[str, Any]:
    from wat_lsp.server.running.programs import list_functions

    return await list_functions(server, argument)


async def run(server: WatServer, argument: CommandArgument) -> dict[str, Any]:
    from wat_lsp.server.running.programs import run_function

    return await run_function(server, argument)


async def tests(server: WatServer, argument: CommandArgument) -> dict[str, Any]:
    from wat_lsp.server.running.scripts import list_assertions

    return await list_assertions(server, argument)


async def test(server: WatServer, argument: CommandArgument) -> dict[str, Any]:
    from wat_lsp.server.running.scripts import run_assertions

    return await run_assertions(server, argument)


def give_input(server: WatServer, argument: CommandArgument) -> None:
    server.runs.give_input(argument.uri, (argument.text("text") or "").encode(errors="replace"))


async def stop(server: WatServer, argument: CommandArgument) -> None:
    """Ends a document's run.

    It is a task like the runs, so that it comes after one that was asked for just before.
    """
    server.runs.wind_up(argument.uri)
