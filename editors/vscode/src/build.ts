import * as vscode from "vscode";
import { formatBytes, inert, messageOf } from "./messages";
import type { BuildResult, Optimize } from "./protocol";
import type { Server } from "./server/server";
import { commandedEditor, nameOf } from "./sources";

interface BuildOptions {
  optimize: Optimize;
  debug?: boolean;
  dts?: boolean;
}

export function registerBuild(server: Server): vscode.Disposable[] {
  const register = (command: string, options: BuildOptions) =>
    vscode.commands.registerCommand(command, (argument: unknown) => {
      const editor = commandedEditor(argument);
      return editor && build(server, editor.document.uri, options);
    });
  return [
    register("wat-lsp.buildFile", { optimize: "none" }),
    register("wat-lsp.buildFileOptimized", { optimize: "full" }),
    register("wat-lsp.buildFileDebug", { optimize: "none", debug: true }),
    register("wat-lsp.buildFileTyped", { optimize: "none", dts: true }),
  ];
}

async function build(server: Server, source: vscode.Uri, options: BuildOptions): Promise<void> {
  const { optimize, debug, dts } = options;
  try {
    const argument = { uri: source.toString(), optimize, debug, sourceMap: debug, dts };
    const { path, bytes } = await server.execute<BuildResult>("build", argument);
    const binary = vscode.Uri.joinPath(source, "..", nameOf(vscode.Uri.file(path)));
    const rest = debug ? ", and its source map" : dts ? ", and its types" : "";
    const message = inert(`Wrote ${nameOf(binary)}: ${formatBytes(bytes)}${rest}.`);
    if (await vscode.window.showInformationMessage(message, "Open")) {
      await vscode.commands.executeCommand("vscode.open", binary);
    }
  } catch (error) {
    await vscode.window.showErrorMessage(inert(`Nothing was built: ${messageOf(error)}`));
  }
}
