import * as vscode from "vscode";
import { TYPE } from "../debugging/configuration";
import { type AdapterMessage, INPUT } from "../protocol";
import { ProgramTerminal } from "./terminal";

/** Gives a program that is being debugged a terminal, once it reads standard input. */
export function registerDebugInput(): vscode.Disposable[] {
  let finished: ProgramTerminal | undefined;
  const defaults = vscode.debug.registerDebugConfigurationProvider(TYPE, {
    resolveDebugConfiguration: (_, given) => ({ interactive: given.stdin === undefined, ...given }),
  });
  const terminals = vscode.debug.registerDebugAdapterTrackerFactory(TYPE, {
    createDebugAdapterTracker(session) {
      finished?.dispose();
      const terminal = new ProgramTerminal(
        "WAT Debug",
        () => void vscode.debug.stopDebugging(session),
      );
      return {
        onDidSendMessage({ event, body }: AdapterMessage) {
          if (event === "output" && /^std/.test(body?.category ?? "")) {
            terminal.write(body?.output ?? "");
          } else if (event === INPUT) {
            const give = (text: string) => session.customRequest(INPUT, { text });
            terminal
              .read()
              .then(give)
              .catch(() => {}); // the session may have ended
          }
        },
        onWillStopSession() {
          terminal.end();
          finished = terminal;
        },
      };
    },
  });
  return [defaults, terminals];
}
