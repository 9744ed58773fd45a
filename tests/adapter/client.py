"""A DAP client that talks to `wat-lsp debug` over its standard streams."""

import json
import queue
import subprocess
import threading

from tests.support.cli import PROGRAM

PATIENCE = 60  # seconds, only so that a hang fails


class Client:
    def __init__(self, **initialize):
        self.process = subprocess.Popen(
            [*PROGRAM, "debug"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.output = ""
        self.output_events = 0
        self._seq = 0
        self._events = []
        self._messages = queue.Queue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.capabilities = self.ask("initialize", adapterID="wat", **initialize)

    def close(self):
        """The output ends only when the program's process, which has it too, is gone."""
        self.process.stdin.close()
        assert self.process.wait(PATIENCE) == 0
        self._reader.join(PATIENCE)
        assert not self._reader.is_alive()
        self.process.stdout.close()

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def request(self, command, **arguments):
        self._seq += 1
        message = {"seq": self._seq, "type": "request", "command": command, "arguments": arguments}
        self.write(json.dumps(message).encode())
        while (response := self._next())["type"] != "response":
            self._events.append(response)
        assert (response["request_seq"], response["command"]) == (self._seq, command)
        return response

    def ask(self, command, **arguments):
        response = self.request(command, **arguments)
        assert response["success"], response["message"]
        return response["body"]

    def refusal(self, command, **arguments):
        response = self.request(command, **arguments)
        assert not response["success"]
        return response["message"]

    def event(self, name):
        """Nothing but output may come before it."""
        while True:
            event = self._events.pop(0) if self._events else self._next()
            if event["event"] != "output":
                assert event["event"] == name, (event, self.output)
                return event["body"]
            self.output += event["body"]["output"]
            self.output_events += 1

    def launch(self, path, **arguments):
        self.path = str(path)
        self.ask("launch", program=self.path, **arguments)
        self.event("initialized")

    def break_at(self, *breakpoints, path=None):
        source = {"path": str(path or self.path)}
        body = self.ask("setBreakpoints", source=source, breakpoints=breakpoints)
        return body["breakpoints"]

    def go(self, command, **arguments):
        """Returns why it stopped, and the line and column."""
        self.ask(command, threadId=1, **arguments)
        self.stop = self.event("stopped")
        top = self.frames(levels=1)[0]
        return self.stop["reason"], top["line"], top["column"]

    def finish(self, command="continue"):
        self.ask(command, threadId=1)
        status = self.event("exited")["exitCode"]
        self.event("terminated")
        return status

    def frames(self, **page):
        return self.ask("stackTrace", threadId=1, **page)["stackFrames"]

    def scope(self, name, frame=0):
        scopes = self.ask("scopes", frameId=self.frames()[frame]["id"])["scopes"]
        return self.unfold(next(scope for scope in scopes if scope["name"] == name))

    def unfold(self, parent, **page):
        body = self.ask("variables", variablesReference=parent["variablesReference"], **page)
        return {variable["name"]: variable for variable in body["variables"]}

    def evaluate(self, expression):
        return self.value(expression)["result"]

    def value(self, expression, frame=0):
        return self.ask("evaluate", expression=expression, frameId=frame + 1)

    def number(self, expression, frame=0):
        return int(self.value(expression, frame)["result"].split()[0])

    def watch(self, *names, **rule):
        """Watches what the expressions show, and nothing else."""
        found = [self.ask("dataBreakpointInfo", name=name, frameId=1) for name in names]
        wanted = [{"dataId": one["dataId"], "accessType": "write", **rule} for one in found]
        assert all(
            one["verified"]
            for one in self.ask("setDataBreakpoints", breakpoints=wanted)["breakpoints"]
        )

    def _next(self):
        return self._messages.get(timeout=PATIENCE)

    def _read(self):
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            self._messages.put(json.loads(self.process.stdout.read(int(header.split()[1]))))


def values(variables):
    return {name: variable["value"] for name, variable in variables.items()}
