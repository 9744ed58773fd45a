import * as vscode from "vscode";
import { inert, messageOf, withoutIcons } from "../messages";
import type { DebugArgument, TestsResult } from "../protocol";
import { askForArguments, chooseFunction } from "../running/choice";
import { runOptions } from "../running/options";
import { mayRun, requireTrust } from "../running/trust";
import type { Server } from "../server/server";
import { activeSourceEditor, isScript, nameOf } from "../sources";

export const TYPE = "wat";
const AT_CURSOR = { type: TYPE, request: "launch", name: "Debug at the cursor" };

export async function startDebugging(
  target: DebugArgument,
  options?: vscode.DebugSessionOptions,
): Promise<boolean> {
  if (!requireTrust()) return false;
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(target.uri));
  // Encoded, since VS Code would expand a `${…}` in a file's or an export's name.
  const encoded = encodeURIComponent(JSON.stringify(target));
  return vscode.debug.startDebugging(folder, { ...AT_CURSOR, target: encoded }, options);
}

/** Completes a configuration that has no `program`, from a lens or from the cursor. */
export class Configurations implements vscode.DebugConfigurationProvider {
  constructor(
    private readonly server: Server,
    private readonly saved: vscode.Memento,
  ) {}

  /** Fills in the empty configuration that F5 gives when there is no launch.json. */
  resolveDebugConfiguration(
    _folder: vscode.WorkspaceFolder | undefined,
    given: vscode.DebugConfiguration,
  ): vscode.DebugConfiguration {
    return given.type ? given : { ...given, ...AT_CURSOR };
  }

  async resolveDebugConfigurationWithSubstitutedVariables(
    folder: vscode.WorkspaceFolder | undefined,
    given: vscode.DebugConfiguration,
  ): Promise<vscode.DebugConfiguration | undefined> {
    if (!(await mayRun(this.server))) return undefined;
    try {
      const chosen = given.program ? {} : await this.choose(given.target as string | undefined);
      if (!chosen) return undefined;
      const launch: vscode.DebugConfiguration = { cwd: folder?.uri.fsPath, ...chosen, ...given };
      // Without a stop to look at, the result in the Debug Console is all that there is to see.
      if (launch.noDebug) launch.internalConsoleOptions ??= "openOnSessionStart";
      return { ...runOptions(vscode.Uri.file(launch.program as string)), ...launch };
    } catch (error) {
      void vscode.window.showErrorMessage(inert(messageOf(error)));
      return undefined;
    }
  }

  private async choose(encoded: string | undefined): Promise<object | undefined> {
    const target = encoded
      ? (JSON.parse(decodeURIComponent(encoded)) as DebugArgument)
      : await this.atCursor();
    if (!target) return undefined;
    const uri = vscode.Uri.parse(target.uri);
    const common = { program: uri.fsPath, stopOnEntry: "auto" };
    if ("assertion" in target) return { ...common, assertion: target.assertion };
    const args = await askForArguments(this.saved, target);
    if (args === undefined) return undefined;
    return { ...common, invoke: target.runsByItself ? null : target.invoke, args };
  }

  private async atCursor(): Promise<DebugArgument | undefined> {
    const editor = activeSourceEditor();
    if (!editor) throw new Error("Open the .wat or .wast file to debug.");
    const { uri } = editor.document;
    if (uri.scheme !== "file") throw new Error(`Save ${nameOf(uri)} as a .wat file to debug it.`);
    if (isScript(uri)) return this.assertionAt(uri, editor.selection.active.line);
    const chosen = await chooseFunction(this.server, editor);
    return chosen && { ...chosen, uri: uri.toString(), invoke: chosen.name };
  }

  private async assertionAt(script: vscode.Uri, line: number): Promise<DebugArgument | undefined> {
    const uri = script.toString();
    const { tests } = await this.server.execute<TestsResult>("tests", { uri });
    if (tests.length === 0) throw new Error(`${nameOf(script)} has no assertion to debug.`);
    const here = tests.filter(({ range }) => range.start.line <= line && line <= range.end.line);
    const chosen = await chooseAssertion(
      (here.length > 0 ? here : tests).map(({ index, label, range }) => ({
        label: withoutIcons(label),
        description: `line ${range.start.line + 1}`,
        target: { uri, assertion: index },
      })),
    );
    return chosen?.target;
  }
}

/** Returns the only assertion, or the one that the user picks. */
export async function chooseAssertion<Item extends vscode.QuickPickItem>(
  items: Item[],
): Promise<Item | undefined> {
  if (items.length === 1) return items[0];
  return vscode.window.showQuickPick(items, { placeHolder: "Assertion to debug" });
}
