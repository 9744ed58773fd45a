import * as vscode from "vscode";
import { startDebugging, TYPE } from "../debugging/configuration";
import { forTerminal } from "../messages";
import type { AdapterMessage, DebugArgument } from "../protocol";

/** Debugs an assertion, and gives its output and its verdict to a run of the Test Explorer. */
export async function debugInRun(
  run: vscode.TestRun,
  item: vscode.TestItem,
  target: DebugArgument,
): Promise<void> {
  let verdict = "";
  function hear({ event, body }: AdapterMessage): void {
    if (event === "output" && body?.output) {
      run.appendOutput(forTerminal(body.output));
      if (body.category === "stdout") verdict = body.output.trim(); // it comes last
    } else if (event === "exited") {
      if (body?.exitCode === 0) run.passed(item);
      else run.failed(item, new vscode.TestMessage(verdict));
    }
  }
  const subscriptions: vscode.Disposable[] = [];
  let own: vscode.DebugSession | undefined;
  run.started(item);
  await new Promise<void>((resolve) => {
    subscriptions.push(
      vscode.debug.registerDebugAdapterTrackerFactory(TYPE, {
        createDebugAdapterTracker: (session) =>
          (own ??= session) === session ? { onDidSendMessage: hear } : undefined,
      }),
      vscode.debug.onDidTerminateDebugSession((session) => session.id === own?.id && resolve()),
      run.token.onCancellationRequested(() => own && vscode.debug.stopDebugging(own)),
    );
    startDebugging(target, { testRun: run }).then(
      (hasStarted) => hasStarted || resolve(),
      () => resolve(),
    );
  });
  vscode.Disposable.from(...subscriptions).dispose();
  run.end();
}
