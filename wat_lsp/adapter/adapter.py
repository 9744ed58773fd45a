"""One client's session: its life cycle, and the events of its program."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Final

from wat_lsp.adapter.launching import Launch, Load, read_launch
from wat_lsp.adapter.requests import Exchange, Numbering, Translator
from wat_lsp.adapter.sources import Sources
from wat_lsp.adapter.wire import Call, Wire, read_call
from wat_lsp.run.buffers import spell_buffer
from wat_lsp.run.debug.launch import launch_debugger
from wat_lsp.run.debug.records import Ready, Reason, Refused, Reply, Stopped, WantsInput
from wat_lsp.run.records import ABORTED, CannotRun, Ending, Outcome, Output
from wat_lsp.system.child import Child, Crashed

CAPABILITIES: Final = {
    "supportsConfigurationDoneRequest": True,
    "supportsFunctionBreakpoints": True,
    "supportsConditionalBreakpoints": True,
    "supportsHitConditionalBreakpoints": True,
    "supportsLogPoints": True,
    "supportsDataBreakpoints": True,
    "supportsDataBreakpointBytes": True,
    "supportsBreakpointLocationsRequest": True,
    "supportsSteppingGranularity": True,
    "supportsStepBack": True,
    "supportsDelayedStackTraceLoading": True,
    "supportsEvaluateForHovers": True,
    "supportsReadMemoryRequest": True,
}
_THREAD: Final = 1
_REASONS: Final = {
    Reason.ENTRY: "entry",
    Reason.STEP: "step",
    Reason.BREAKPOINT: "breakpoint",
    Reason.FUNCTION_BREAKPOINT: "function breakpoint",
    Reason.WATCHPOINT: "data breakpoint",
    Reason.PAUSE: "pause",
    Reason.FAULT: "exception",
}


class Adapter:
    """Answers one client's requests, and tells it of its program's events.

    Use it from one thread. `post` hands that thread a task, from any other.
    """

    def __init__(self, wire: Wire, load: Load, post: Callable[[Callable[[], None]], None]) -> None:
        self.is_disconnected = False
        self._wire = wire
        self._load = load
        self._post = post
        self._numbering = Numbering()
        self._launch: Launch | None = None
        self._launching: Call | None = None  # until the program is compiled
        self._early: list[Call] = []  # the requests that came meanwhile
        self._uses_uris = False
        self._translator: Translator | None = None
        self._program: Child | None = None
        # Who waits for each reply, and how to word it.
        self._waiting: deque[tuple[Call, Exchange]] = deque()

    def receive(self, message: str | None) -> None:
        if call := read_call(message):
            self._answer(call)

    def end_program(self) -> None:
        if self._program:
            self._program.close()
            self._program = None
        for call in [self._launching, *self._early, *[call for call, _ in self._waiting]]:
            if call:
                self._wire.refuse(call, "the program has ended")
        self._launching = None
        self._early.clear()
        self._waiting.clear()

    def _answer(self, call: Call) -> None:
        try:
            self._handle(call)
        except (Refused, CannotRun) as refusal:
            self._wire.refuse(call, str(refusal))

    def _handle(self, call: Call) -> None:
        match call.command:
            case "initialize":
                starts = (
                    call.arguments.optional(f"{one}StartAt1", bool) for one in ("lines", "columns")
                )
                self._numbering = Numbering(*[int(start is not False) for start in starts])
                self._uses_uris = call.arguments.optional("pathFormat", str) == "uri"
                self._wire.respond(call, CAPABILITIES)
            case "launch":
                self._start(call)
            case "disconnect":
                self.end_program()
                self.is_disconnected = True
                self._wire.respond(call)
            case "threads":
                self._wire.respond(call, {"threads": [{"id": _THREAD, "name": "main"}]})
            case "setExceptionBreakpoints":  # there are no filters: a fault always stops
                self._wire.respond(call)
            case _:
                self._forward(call)

    def _start(self, call: Call) -> None:
        if self._launch:
            raise Refused("a session debugs one program")
        launch = read_launch(call.arguments, self._load, self._uses_uris)
        self._program = launch_debugger(
            launch.request, lambda one: self._post(partial(self._hear, one)), launch.never_stops
        )
        self._launch, self._launching = launch, call

    def _forward(self, call: Call) -> None:
        if not (self._launch and self._program):
            raise Refused("the program has ended" if self._launch else "no program is launched")
        if self._translator is None:
            self._early.append(call)
        elif isinstance(exchange := self._translator.translate(call), Exchange):
            self._waiting.append((call, exchange))
            self._program.send(exchange.command)
        else:
            self._wire.respond(call, exchange)

    def _hear(self, event: object) -> None:
        if not (self._launch and self._program):
            return
        match event:
            case Ready():
                self._begin(event)
            case Reply(value):
                call, exchange = self._waiting.popleft()
                body = exchange.refused if isinstance(value, Refused) else exchange.body
                if body is None:
                    self._wire.refuse(call, str(value))
                else:
                    self._wire.respond(call, body(value))
            case Output(stream, text):
                self._say(stream, text)
            case WantsInput():
                self._wire.event("wat-lsp/input")
            case Stopped(reason, message):
                if reason is not Reason.FAULT:  # a fault is printed when the run ends
                    self._say("console", message and f"{message}\n")
                why = {"description": message, "text": message} if message else {}
                stop = {"reason": _REASONS[reason], "threadId": _THREAD, "allThreadsStopped": True}
                self._wire.event("stopped", stop | why)
            case Outcome():
                self._say("stdout", "".join(f"{result}\n" for result in event.results))
                self._say("console", event.texts and f"{event.texts}\n")
                self._say("stdout", "".join(map(spell_buffer, event.buffers)))
                self._say("stderr", "".join(f"{sentence}\n" for sentence in event.unread))
                prefix = "trap: " if event.ending is Ending.TRAPPED else ""
                self._finish(event.status, prefix + event.message)
            case CannotRun():
                self._finish(event.status, f"{self._launch.request.source.name}: {event}")
            case Crashed():
                self._finish(ABORTED, f"the process that runs the program died: {event}")

    def _begin(self, ready: Ready) -> None:
        assert self._launch is not None and self._launching is not None
        self._wire.respond(self._launching)
        self._launching = None
        sources = Sources(
            ready.texts, self._uses_uris, lambda one: self._say("important", f"{one}\n")
        )
        self._translator = Translator(self._launch, sources, self._numbering)
        if ready.notice:
            self._say("console", f"{ready.notice}\n")
        self._wire.event("initialized")  # only now can breakpoints be placed
        while self._early:
            self._answer(self._early.pop(0))

    def _finish(self, status: int, message: str) -> None:
        launching, self._launching = self._launching, None
        if launching:
            self._wire.refuse(launching, message)
        self.end_program()
        if not launching:
            self._say("stderr", message and f"{message}\n")
            self._wire.event("exited", {"exitCode": status})
            self._wire.event("terminated")

    def _say(self, category: str, text: str) -> None:
        if text:
            self._wire.event("output", {"category": category, "output": text})
