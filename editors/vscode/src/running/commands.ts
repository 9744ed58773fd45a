import * as vscode from "vscode";
import { inert, messageOf } from "../messages";
import { PROFILE_FUNCTION, RUN_FUNCTION, RUN_SCRIPT, type RunFunctionArgument } from "../protocol";
import type { Server } from "../server/server";
import { commandedEditor, isScript } from "../sources";
import type { LiveViews } from "../views/liveViews";
import { askForArguments, chooseFunction } from "./choice";
import { registerDebugInput } from "./debugInput";
import { RunPanel } from "./panel";
import { mayRun } from "./trust";

export function registerRunning(
  server: Server,
  views: LiveViews,
  saved: vscode.Memento,
): vscode.Disposable[] {
  const panel = new RunPanel(server, () => views.refreshGraphs());

  async function runAtCursor(editor: vscode.TextEditor, profile: boolean): Promise<void> {
    const uri = editor.document.uri.toString();
    if (isScript(editor.document.uri) && !profile) {
      return vscode.commands.executeCommand(RUN_SCRIPT, { uri });
    }
    if (!(await mayRun(server))) return;
    const chosen = await chooseFunction(server, editor);
    if (chosen) await run({ ...chosen, uri, invoke: chosen.name }, profile);
  }

  async function run(call: RunFunctionArgument, profile: boolean): Promise<void> {
    if (!(await mayRun(server))) return;
    const args = await askForArguments(saved, call);
    if (args !== undefined) await panel.run({ uri: call.uri, invoke: call.invoke, args, profile });
  }

  function register(atCursor: string, fromServer: string, profile: boolean): vscode.Disposable[] {
    return [
      vscode.commands.registerCommand(atCursor, (argument: unknown) => {
        const editor = commandedEditor(argument);
        return editor && runAtCursor(editor, profile).catch(explain);
      }),
      vscode.commands.registerCommand(fromServer, (call: RunFunctionArgument) =>
        run(call, profile),
      ),
    ];
  }

  return [
    panel,
    ...registerDebugInput(),
    ...register("wat-lsp.runFile", RUN_FUNCTION, false),
    ...register("wat-lsp.profileFile", PROFILE_FUNCTION, true),
    vscode.commands.registerCommand("wat-lsp.stopRunning", () => panel.stop()),
  ];
}

function explain(error: unknown): void {
  void vscode.window.showErrorMessage(inert(messageOf(error)));
}
