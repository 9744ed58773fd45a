// Runs and debugs scripts for the Test Explorer.
import * as vscode from "vscode";
import { chooseAssertion } from "../debugging/configuration";
import { forTerminal, messageOf, withoutIcons } from "../messages";
import {
  type FileCounts,
  type Place,
  type RunEvents,
  RUN_SCRIPT,
  type RunScriptArgument,
  type TestResult,
  type Verdict,
} from "../protocol";
import { runOptions } from "../running/options";
import { mayRun } from "../running/trust";
import { Cancelled, type Server } from "../server/server";
import { toRange } from "../sources";
import { addCoverage, loadDetails } from "./coverage";
import { debugInRun } from "./debugging";
import { Scripts } from "./scripts";

export function registerTesting(server: Server): vscode.Disposable[] {
  const controller = vscode.tests.createTestController("wat-lsp", "WebAssembly Scripts");
  const scripts = new Scripts(server, controller);
  const profile = controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, runTests, true);
  const optimized = controller.createRunProfile("Run Optimized", profile.kind, runTests);
  const { Coverage } = vscode.TestRunProfileKind;
  const covering = controller.createRunProfile("Coverage", Coverage, runTests, true);
  covering.loadDetailedCoverage = loadDetails;
  controller.createRunProfile("Debug", vscode.TestRunProfileKind.Debug, debugTest, true);

  async function runTests(request: vscode.TestRunRequest): Promise<void> {
    if (!(await mayRun(server))) return;
    // "Run All Tests" does not wait for the scripts to be found.
    if (!request.include) await scripts.find();
    const run = controller.createTestRun(request);
    const included = new Set(request.include ?? scripts.all);
    const excluded = new Set(request.exclude);
    const optimize = request.profile === optimized ? "full" : "none";
    const options = { optimize, coverage: request.profile === covering };
    const counted: FileCounts[] = [];
    for (const script of new Set([...included].map((item) => item.parent ?? item))) {
      if (excluded.has(script) || run.token.isCancellationRequested) continue;
      const isChosen = (assertion: vscode.TestItem) =>
        (included.has(script) || included.has(assertion)) && !excluded.has(assertion);
      await runScript(run, script, isChosen, options).then(
        (coverage) => counted.push(...coverage),
        (error) => run.errored(script, new vscode.TestMessage(messageOf(error))),
      );
    }
    addCoverage(run, counted);
    run.end();
  }

  /** Runs a script, reports each verdict as it comes, and returns what it has covered. */
  async function runScript(
    run: vscode.TestRun,
    script: vscode.TestItem,
    isChosen: (assertion: vscode.TestItem) => boolean,
    options: object,
  ): Promise<FileCounts[]> {
    const { version, assertions } = await scripts.list(script);
    const chosen = assertions.flatMap((assertion, index) => (isChosen(assertion) ? index : []));
    for (const index of chosen) run.enqueued(assertions[index]!);
    const only = chosen.length < assertions.length ? chosen : null;
    const argument = { uri: script.id, only, ...options, ...runOptions(script.uri!) };
    const write = (text: string) => run.appendOutput(forTerminal(text));
    const itemOf = (index: number | null) => {
      const assertion = assertions[index ?? -1];
      return assertion && isChosen(assertion) ? assertion : script;
    };
    let running: Pick<Verdict, "index" | "range"> | undefined;
    const events: RunEvents = {
      "wat-lsp/output": ({ text }) => write(text),
      "wat-lsp/began": (command) => {
        if (command.version !== version) return;
        running = command;
        if (itemOf(command.index) !== script) run.started(itemOf(command.index));
      },
      "wat-lsp/result": (verdict) => {
        running = undefined;
        if (verdict.version === version) report(run, itemOf(verdict.index), verdict);
      },
    };
    let result: TestResult;
    try {
      result = await server.stream<TestResult>("test", argument, events, run.token);
    } catch (error) {
      if (!(error instanceof Cancelled)) throw error;
      if (running) {
        const place = { uri: script.id, range: running.range };
        const text = `It was stopped in the command on line ${place.range.start.line + 1}.`;
        run.errored(itemOf(running.index), messageAt(place, text));
      }
      return [];
    }
    if (result.version !== version)
      throw new Error("The script changed as it began. Run it again.");
    for (const error of result.errors) run.errored(script, messageAt(error, error.message));
    if (result.success && assertions.length === 0) run.passed(script);
    write(`${script.label}: ${result.summary}\n`);
    return result.coverage ?? [];
  }

  /** Debugs one assertion of a request, which the user picks if there are several. */
  async function debugTest(request: vscode.TestRunRequest): Promise<void> {
    if (!(await mayRun(server))) return;
    if (!request.include) await scripts.find();
    const included = new Set(request.include ?? scripts.all);
    const items = [];
    for (const script of new Set([...included].map((item) => item.parent ?? item))) {
      for (const [assertion, item] of (await scripts.list(script)).assertions.entries()) {
        if (!included.has(script) && !included.has(item)) continue;
        const target = { uri: script.id, assertion };
        items.push({ label: item.label, description: script.label, item, target });
      }
    }
    const chosen = await chooseAssertion(items);
    if (!chosen) return;
    const only = new vscode.TestRunRequest([chosen.item], undefined, request.profile);
    await debugInRun(controller.createTestRun(only), chosen.item, chosen.target);
  }

  async function runFromLens({ uri, only }: RunScriptArgument): Promise<void> {
    const script = scripts.add(vscode.Uri.parse(uri));
    const { assertions } = await scripts.list(script);
    const include = only?.flatMap((index) => assertions[index] ?? []) ?? [script];
    await runTests(new vscode.TestRunRequest(include, undefined, profile, false, false));
  }

  return [controller, scripts, vscode.commands.registerCommand(RUN_SCRIPT, runFromLens)];
}

function report(run: vscode.TestRun, item: vscode.TestItem, verdict: Verdict): void {
  if (verdict.outcome === "passed") return run.passed(item);
  if (verdict.outcome === "skipped") {
    run.appendOutput(forTerminal(`${item.label}: ${verdict.message}\n`), undefined, item);
    return run.skipped(item);
  }
  const place = { uri: String(item.uri), range: verdict.range };
  const message = messageAt(place, verdict.message ?? "Failed.");
  message.expectedOutput = verdict.expected ?? undefined;
  message.actualOutput = verdict.got ?? undefined;
  message.stackTrace = verdict.frames.map(
    ({ name, uri, range }) =>
      new vscode.TestMessageStackFrame(
        withoutIcons(name),
        vscode.Uri.parse(uri),
        toRange(range).start,
      ),
  );
  run.failed(item, message);
}

function messageAt({ uri, range }: Place, text: string): vscode.TestMessage {
  const message = new vscode.TestMessage(text);
  message.location = new vscode.Location(vscode.Uri.parse(uri), toRange(range));
  return message;
}
