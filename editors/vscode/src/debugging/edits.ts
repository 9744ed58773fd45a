import * as vscode from "vscode";
import { isSource } from "../sources";
import { TYPE } from "./configuration";

const DELAY_MS = 100;

/** Tells each session of edits, so that it keeps breakpoints on their code and asks for a restart. */
export function reportEdits(): vscode.Disposable[] {
  const sessions = new Set<vscode.DebugSession>();
  const edited = new Set<vscode.TextDocument>();
  let timer: ReturnType<typeof setTimeout> | undefined;

  function report(): void {
    for (const document of edited) {
      const body = { source: { path: document.uri.fsPath }, text: document.getText() };
      for (const session of sessions) {
        // The program may have ended meanwhile.
        session.customRequest("wat-lsp/edited", body).then(undefined, () => undefined);
      }
    }
    edited.clear();
  }

  return [
    vscode.debug.onDidStartDebugSession((session) => {
      if (session.type === TYPE && !session.configuration.noDebug) sessions.add(session);
    }),
    vscode.debug.onDidTerminateDebugSession((session) => sessions.delete(session)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (sessions.size === 0 || !isSource(document)) return;
      edited.add(document);
      clearTimeout(timer);
      timer = setTimeout(report, DELAY_MS);
    }),
  ];
}
