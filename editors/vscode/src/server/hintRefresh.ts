// Passes on the server's request to refresh the inlay hints once VS Code can hear it. While VS Code
// waits for hints it does not listen, so it would keep an answer that was made with old settings.
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient";
import type { PendingAnswers } from "./pendingAnswers";

/** Replaces a client's own handler, which is set each time that it starts. */
export function refreshHintsAfter(pending: PendingAnswers, client: lsp.BaseLanguageClient): void {
  async function refresh(): Promise<void> {
    await pending.sent();
    await vscode.commands.executeCommand("noop"); // the window has taken them when this returns
    const hints = client.getFeature(lsp.InlayHintRequest.method);
    for (const { document } of vscode.window.visibleTextEditors) {
      hints.getProvider(document)?.onDidChangeInlayHints.fire();
    }
  }

  client.registerFeature({
    initialize: () => client.onRequest(lsp.InlayHintRefreshRequest.type, refresh),
    fillClientCapabilities: () => {},
    getState: () => ({ kind: "static" }),
    clear: () => {},
  });
}
