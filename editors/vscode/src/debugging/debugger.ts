import * as vscode from "vscode";
import { DEBUG } from "../protocol";
import type { Server } from "../server/server";
import { Configurations, startDebugging, TYPE } from "./configuration";
import { reportEdits } from "./edits";

// VS Code's own idea of a word would cut a name at `-` or `/`.
const VARIABLE = /(?:local|global)\.get \d+|\$"(?:[^"\\]|\\.)*"|\$[^\s()";]+/;

export function registerDebugging(server: Server, saved: vscode.Memento): vscode.Disposable[] {
  return [
    ...reportEdits(),
    vscode.commands.registerCommand(DEBUG, startDebugging),
    vscode.debug.registerDebugConfigurationProvider(TYPE, new Configurations(server, saved)),
    vscode.debug.registerDebugAdapterDescriptorFactory(TYPE, {
      createDebugAdapterDescriptor: () =>
        new vscode.DebugAdapterExecutable(server.program(), ["debug"]),
    }),
    vscode.languages.registerEvaluatableExpressionProvider("wat", {
      provideEvaluatableExpression(document, position) {
        const range = document.getWordRangeAtPosition(position, VARIABLE);
        return range && new vscode.EvaluatableExpression(range);
      },
    }),
  ];
}
