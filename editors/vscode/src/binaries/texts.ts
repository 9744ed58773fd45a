// The text of a .wasm file. It is a source like any other, with hover and views.
import * as vscode from "vscode";
import { GeneratedFiles } from "../generatedFiles";
import { inert, messageOf } from "../messages";
import type { ViewResult } from "../protocol";
import type { Server } from "../server/server";
import {
  BINARY_SCHEME,
  isAt,
  LONGEST_SHARED,
  nameOf,
  storageSchemes,
  tooLong,
  UNREADABLE,
  whyUnreadable,
} from "../sources";

const SUFFIX = ".wat";
const MOST_ARGUMENTS = 8192;

export function registerBinaryTexts(server: Server): vscode.Disposable[] {
  const files = new GeneratedFiles(BINARY_SCHEME, textAt);
  const problems = vscode.languages.createDiagnosticCollection("wat-lsp binaries");
  const watchers = new Map<string, vscode.Disposable>();
  const texts = () => vscode.workspace.textDocuments.filter(isTextOfBinary);

  async function textAt(uri: vscode.Uri): Promise<string> {
    const text = await print(server, uri);
    if (text.length > LONGEST_SHARED) {
      follow(uri); // since no event will tell of its document
      void vscode.window.showWarningMessage(inert(tooLong(uri)));
    }
    return text;
  }

  function follow(uri: vscode.Uri): void {
    if (watchers.has(uri.toString())) return;
    watchers.set(
      uri.toString(),
      watch(binaryOf(uri), () => files.refresh(uri)),
    );
  }

  function track(document: vscode.TextDocument): void {
    if (!isTextOfBinary(document)) return;
    const { uri } = document;
    follow(uri);
    const reason = whyUnreadable(document);
    problems.set(uri, reason ? [new vscode.Diagnostic(document.lineAt(0).range, reason)] : []);
  }

  function forget({ uri }: vscode.TextDocument): void {
    watchers.get(uri.toString())?.dispose();
    if (watchers.delete(uri.toString())) problems.delete(uri);
  }

  texts().forEach(track);
  return [
    files,
    problems,
    vscode.workspace.onDidOpenTextDocument(track),
    vscode.workspace.onDidChangeTextDocument(({ document }) => track(document)),
    vscode.workspace.onDidCloseTextDocument(forget),
    server.onDidStart(() => texts().forEach(({ uri }) => files.refresh(uri))),
  ];
}

function isTextOfBinary({ uri }: vscode.TextDocument): boolean {
  return uri.scheme === BINARY_SCHEME;
}

/**
 * Returns the URI of a binary's text. Its path ends in .wat, so that no editor of binaries claims it.
 * Its query has what package.json has VS Code call it, and the URI of a binary that is not on disk.
 */
export function textOf(binary: vscode.Uri): vscode.Uri {
  const label = storageSchemes().includes(binary.scheme) ? "" : ` (${binary.scheme})`;
  return binary.with({
    scheme: BINARY_SCHEME,
    path: binary.path + label + SUFFIX,
    query: JSON.stringify({
      label: binary.path + label,
      binary: binary.scheme === "file" ? undefined : binary.toString(),
    }),
  });
}

export function binaryOf(text: vscode.Uri): vscode.Uri {
  const { binary } = JSON.parse(text.query || "{}") as { binary?: string };
  if (binary) return vscode.Uri.parse(binary);
  return text.with({ scheme: "file", query: "", path: text.path.slice(0, -SUFFIX.length) });
}

async function print(server: Server, text: vscode.Uri): Promise<string> {
  const binary = binaryOf(text);
  try {
    const data = toBase64(await vscode.workspace.fs.readFile(binary));
    const argument = { uri: binary.toString(), data, textUri: text.toString() };
    return (await server.execute<ViewResult>("print", argument)).text;
  } catch (error) {
    const isGone = error instanceof vscode.FileSystemError && error.code === "FileNotFound";
    const reason = isGone ? `${nameOf(binary)} does not exist.` : messageOf(error);
    return `${UNREADABLE}${reason.replace(/\s+/g, " ")}\n`;
  }
}

export function toBase64(bytes: Uint8Array): string {
  let text = "";
  for (let start = 0; start < bytes.length; start += MOST_ARGUMENTS) {
    text += String.fromCharCode(...bytes.subarray(start, start + MOST_ARGUMENTS));
  }
  return btoa(text);
}

function watch(binary: vscode.Uri, onChange: () => void): vscode.Disposable {
  const beside = new vscode.RelativePattern(vscode.Uri.joinPath(binary, ".."), "*.wasm");
  // The workspace's watcher is the one that sees a whole folder go, and come back.
  const watchers = [beside, "**"].map((files) => vscode.workspace.createFileSystemWatcher(files));
  for (const watcher of watchers) {
    const onPlace = (place: vscode.Uri) => isAt(binary, place) && onChange();
    watcher.onDidChange((uri) => uri.path === binary.path && onPlace(uri));
    watcher.onDidCreate(onPlace);
    watcher.onDidDelete(onPlace);
  }
  return vscode.Disposable.from(...watchers);
}
