// Passes on the server's request to refresh the inlay hints once VS Code can hear it. While VS Code
// waits for hints it does not listen, so it would keep an answer that was made with old settings.
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient";

export class HintRefresh {
  private readonly answers = new Set<Promise<unknown>>();

  /** Returns the answer to a request for hints, and holds back any refresh until it has come. */
  async answer<Hints>(asked: vscode.ProviderResult<Hints>): Promise<Hints | null | undefined> {
    const answer = Promise.resolve(asked);
    this.answers.add(answer);
    try {
      return await answer;
    } finally {
      this.answers.delete(answer);
    }
  }

  /** Replaces a client's own handler, which is set each time that it starts. */
  takeOver(client: lsp.BaseLanguageClient): void {
    client.registerFeature({
      initialize: () => client.onRequest(lsp.InlayHintRefreshRequest.type, () => this.send(client)),
      fillClientCapabilities: () => {},
      getState: () => ({ kind: "static" }),
      clear: () => {},
    });
  }

  private async send(client: lsp.BaseLanguageClient): Promise<void> {
    await Promise.allSettled(this.answers);
    await new Promise((resume) => setTimeout(resume)); // those answers leave first
    await vscode.commands.executeCommand("noop"); // and the window has taken them when this returns
    const hints = client.getFeature(lsp.InlayHintRequest.method);
    for (const { document } of vscode.window.visibleTextEditors) {
      hints.getProvider(document)?.onDidChangeInlayHints.fire();
    }
  }
}
