// The settings `wat-lsp.run.*`, which stand for flags of `wat-lsp run`.
import * as vscode from "vscode";
import { SECTION } from "../server/settings";

interface RunOptions {
  maxMemorySize: number | undefined;
  unknownImportsDefault: boolean;
}

/** Returns the members to add to a run, a test or a launch of the debugger. */
export function runOptions(uri: vscode.Uri): RunOptions {
  const settings = vscode.workspace.getConfiguration(`${SECTION}.run`, { uri, languageId: "wat" });
  return {
    maxMemorySize: settings.get<number | null>("maxMemorySize") ?? undefined,
    unknownImportsDefault: settings.get("unknownImportsDefault", false),
  };
}
