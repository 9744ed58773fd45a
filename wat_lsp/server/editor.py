"""The client at the other end: what it has said of itself, and the ways to speak to its user."""

from typing import Any, Final

from lsprotocol import types

from wat_lsp.server.abilities import Abilities
from wat_lsp.server.endpoint import Channel, Endpoint
from wat_lsp.server.uris import legible
from wat_lsp.system.programs import is_known_to_run

# The initializationOptions that name a command of the client's, and are no settings.
OWN_COMMANDS: Final = ("viewCommand", "runCommand", "testCommand", "profileCommand", "debugCommand")


class Editor(Channel):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self.abilities = Abilities({})
        self.options: dict[str, Any] = {}  # its initializationOptions
        self._process_id: int | None = None

    def own_command(self, option: str) -> str | None:
        command = self.options.get(option)
        return command if isinstance(command, str) else None

    def watch(self, process_id: object) -> None:
        # An editor outside our container names a process that we cannot see. The end of our input
        # is then the only sign of its death.
        if isinstance(process_id, int) and process_id > 0 and is_known_to_run(process_id):
            self._process_id = process_id

    def has_died(self) -> bool:
        return self._process_id is not None and not is_known_to_run(self._process_id)

    def warn(self, message: str) -> None:
        self._show_message(types.MessageType.Warning, message)

    def inform(self, message: str) -> None:
        self._show_message(types.MessageType.Info, message)

    def _show_message(self, type: types.MessageType, message: str) -> None:
        self.notify(types.WINDOW_SHOW_MESSAGE, {"type": type.value, "message": legible(message)})
