// Adds up what the scripts of one run have covered, for VS Code's coverage views.
import * as vscode from "vscode";
import { withoutIcons } from "../messages";
import type { FileCounts } from "../protocol";

const details = new WeakMap<vscode.FileCoverage, vscode.FileCoverageDetail[]>();

export function loadDetails(_: vscode.TestRun, file: vscode.FileCoverage) {
  return Promise.resolve(details.get(file) ?? []);
}

/** Reports each file once, though several scripts may have run it. */
export function addCoverage(run: vscode.TestRun, counted: FileCounts[]): void {
  const uriOf = (file: FileCounts) => vscode.Uri.parse(file.uri).toString();
  for (const uri of new Set(counted.map(uriOf))) {
    const parts = partsOf(counted.filter((file) => uriOf(file) === uri));
    const file = vscode.FileCoverage.fromDetails(vscode.Uri.parse(uri), parts);
    details.set(file, parts);
    run.addCoverage(file);
  }
}

function partsOf(files: FileCounts[]): vscode.FileCoverageDetail[] {
  const parts = new Map<string, { executed: number | boolean }>();
  function add<Part extends { executed: number | boolean }>(key: unknown[], fresh: Part): Part {
    const known = parts.get(JSON.stringify(key)) as Part | undefined;
    if (known) known.executed = Number(known.executed) + Number(fresh.executed);
    else parts.set(JSON.stringify(key), fresh);
    return known ?? fresh;
  }
  const statement = (line: number, entered: number) =>
    add([line], new vscode.StatementCoverage(entered, new vscode.Position(line, 0)));
  for (const { functions, lines, branches } of files) {
    for (const { name, position, calls } of functions) {
      const place = new vscode.Position(position.line, position.character);
      add([position], new vscode.DeclarationCoverage(withoutIcons(name), calls, place));
    }
    for (const { line, entered } of lines) statement(line, entered);
    for (const { position, label, taken } of branches) {
      const fresh = new vscode.BranchCoverage(taken, undefined, label);
      if (add([position, label], fresh) === fresh) statement(position.line, 0).branches.push(fresh);
    }
  }
  return [...parts.values()].filter(
    (part) => !(part instanceof vscode.BranchCoverage),
  ) as vscode.FileCoverageDetail[];
}
