// Shades each line by the instructions that ran on it, until its file is edited.
import * as vscode from "vscode";
import type { FileCounts, LineCount, Profile } from "../protocol";

const OPACITIES = [0.06, 0.14, 0.22, 0.3, 0.4];
const MOST_LABELS = 1000; // VS Code makes a rule of CSS for each

export class Shading implements vscode.Disposable {
  private readonly shades = OPACITIES.map((opacity, level) =>
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      backgroundColor: `rgba(255, 96, 0, ${opacity})`,
      overviewRulerColor: level > 0 ? `rgba(255, 96, 0, ${2 * opacity})` : undefined,
      after: { color: new vscode.ThemeColor("editorCodeLens.foreground"), margin: "0 0 0 2em" },
    }),
  );
  /** For each file, the lines of each shade. */
  private readonly shown = new Map<string, vscode.DecorationOptions[][]>();
  private readonly edited = new Set<string>();
  private readonly subscriptions = [
    vscode.window.onDidChangeVisibleTextEditors(() => this.draw()),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) this.forget(document.uri);
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.forget(uri)),
  ];

  /** Clears all shading, as a run begins. */
  begin(): void {
    this.edited.clear();
    if (this.shown.size === 0) return;
    this.shown.clear();
    this.draw();
  }

  /** Shades the files that have not been edited since the run began. */
  show({ files, instructions }: Profile): void {
    const hottest = files
      .flatMap(({ lines }) => lines)
      .reduce((most, line) => Math.max(most, line.instructions), 1);
    for (const file of files) {
      const key = vscode.Uri.parse(file.uri).toString();
      if (!this.edited.has(key)) this.shown.set(key, byShade(file, hottest, instructions));
    }
    this.draw();
  }

  dispose(): void {
    vscode.Disposable.from(...this.shades, ...this.subscriptions).dispose();
  }

  private forget(uri: vscode.Uri): void {
    this.edited.add(uri.toString());
    if (this.shown.delete(uri.toString())) this.draw();
  }

  private draw(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const lines = this.shown.get(editor.document.uri.toString());
      this.shades.forEach((shade, level) => editor.setDecorations(shade, lines?.[level] ?? []));
    }
  }
}

function byShade(file: FileCounts, hottest: number, total: number): vscode.DecorationOptions[][] {
  const shades = OPACITIES.map((): vscode.DecorationOptions[] => []);
  const hottestFirst = file.lines.toSorted((a, b) => b.instructions - a.instructions);
  for (const [rank, count] of hottestFirst.entries()) {
    const after = { contentText: label(count, total) };
    shades[Math.ceil((count.instructions / hottest) * OPACITIES.length) - 1]!.push({
      range: new vscode.Range(count.line, 0, count.line, 0),
      renderOptions: rank < MOST_LABELS ? { after } : undefined,
    });
  }
  return shades;
}

function label({ entered, instructions }: LineCount, total: number): string {
  const share = Math.round((100 * instructions) / total);
  return `${entered.toLocaleString("en-US")}×${share > 0 ? `, ${share}% of instructions` : ""}`;
}
