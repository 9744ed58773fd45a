// Sources: the documents that the server reads.
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";

export const BINARY_SCHEME = "wat-lsp-binary";
/** Starts the text that stands in for a binary that cannot be read. */
export const UNREADABLE = ";; unreadable: ";

/** VS Code shows a longer text, but gives it to no extension. */
export const LONGEST_SHARED = 50 * 2 ** 20;

const MOST_LINES_UNASKED = 20_000;

/** Returns the URI schemes of the user's files, which in a virtual workspace are not on disk. */
export function storageSchemes(): string[] {
  const ofFolders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.scheme) ?? [];
  return [...new Set(["file", "vscode-remote", ...ofFolders])];
}

export function sourceSchemes(): string[] {
  return [...storageSchemes(), "untitled", BINARY_SCHEME];
}

export function isSource(document: vscode.TextDocument): boolean {
  // VS Code's JavaScript debugger gives .wasm files the language wat too.
  const isText = !document.uri.path.endsWith(".wasm");
  return document.languageId === "wat" && sourceSchemes().includes(document.uri.scheme) && isText;
}

export function isScript(uri: vscode.Uri): boolean {
  return uri.path.endsWith(".wast");
}

export function activeSourceEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && isSource(editor.document) ? editor : undefined;
}

/**
 * Returns the source editor that a command is meant for. A tab's menu and buttons pass that tab's
 * URI, which need not be the active editor's. The palette and a key pass none.
 */
export function commandedEditor(argument: unknown): vscode.TextEditor | undefined {
  if (!(argument instanceof vscode.Uri)) return activeSourceEditor();
  const editor = editorOf(argument);
  return editor && isSource(editor.document) ? editor : undefined;
}

/** Whether work on the whole source takes seconds of every core, and so must wait to be asked for. */
export function isLarge(document: vscode.TextDocument): boolean {
  return document.lineCount > MOST_LINES_UNASKED;
}

export function whyUnreadable(document: vscode.TextDocument): string | undefined {
  const { text } = document.lineAt(0);
  const isStandIn = document.uri.scheme === BINARY_SCHEME && text.startsWith(UNREADABLE);
  return isStandIn ? text.slice(UNREADABLE.length) : undefined;
}

/** Opens a source, with or without a tab, so that the server reads it. Throws if it cannot. */
export async function openSource(uri: vscode.Uri): Promise<vscode.TextDocument> {
  let document = documentOf(uri);
  // Opening an untitled document would make a new, empty one.
  if (!document && uri.scheme !== "untitled") {
    document = await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
  }
  if (!document) {
    const stat = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
    const isTooLong = stat && (uri.scheme === BINARY_SCHEME || stat.size > LONGEST_SHARED);
    throw new Error(isTooLong ? tooLong(uri) : `${nameOf(uri)} is gone.`);
  }
  if (!isSource(document)) throw new Error(`${nameOf(uri)} is not WebAssembly text.`);
  const reason = whyUnreadable(document);
  if (reason) throw new Error(reason);
  return document;
}

export function tooLong(uri: vscode.Uri): string {
  return `The text of ${nameOf(uri)} is over 50 MiB, so it has no hover, navigation or views.`;
}

export function documentOf(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((open) => isSame(open.uri, uri));
}

/** Returns a visible editor of a document: the active one, if it has several. */
export function editorOf(uri: vscode.Uri): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find(
    (editor) => editor && isSame(editor.document.uri, uri),
  );
}

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

export function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  return allTabs().filter(
    ({ input }) => input instanceof vscode.TabInputText && isSame(input.uri, uri),
  );
}

export function isSame(first: vscode.Uri, second: vscode.Uri): boolean {
  return first.toString() === second.toString();
}

/** Whether `uri` is `place`, or lies in that folder. */
export function isAt(uri: vscode.Uri, place: vscode.Uri): boolean {
  return uri.scheme === place.scheme && `${uri.path}/`.startsWith(`${place.path}/`);
}

export function nameOf(uri: vscode.Uri): string {
  const name = uri.path.slice(uri.path.lastIndexOf("/") + 1);
  return uri.scheme === BINARY_SCHEME ? name.replace(/\.wat$/, "") : name;
}

export function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
