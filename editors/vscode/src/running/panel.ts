import * as vscode from "vscode";
import { messageOf } from "../messages";
import { type Frame, INPUT, type Profile, type RunEvents, type RunResult } from "../protocol";
import { Cancelled, type Server } from "../server/server";
import { runOptions } from "./options";
import { Shading } from "./shading";
import { ProgramTerminal } from "./terminal";

interface Call {
  uri: string;
  invoke: string;
  args: string | null;
  profile: boolean;
}

/** Runs one function at a time, and shows what it writes and how it ends. */
export class RunPanel implements vscode.Disposable {
  private readonly channel = vscode.window.createOutputChannel("WAT Run", "plaintext");
  private current: vscode.CancellationTokenSource | undefined;
  private isInsideLine = false;
  private terminal: ProgramTerminal | undefined;
  private readonly shading = new Shading();
  private profiled: string | undefined;
  private hasCounts = false;

  constructor(
    private readonly server: Server,
    private readonly onCountsChange: () => void,
  ) {}

  async run(call: Call): Promise<void> {
    const { uri, invoke } = call;
    this.current?.cancel();
    this.profiled = call.profile ? uri : undefined;
    const run = new vscode.CancellationTokenSource();
    this.setCurrent(run);
    this.shading.begin();
    this.terminal?.dispose();
    const terminal = (this.terminal = new ProgramTerminal("WAT Run", () => this.stop()));
    this.channel.replace(`${call.profile ? "Profiling" : "Running"} ${invoke} of ${pathOf(uri)}\n`);
    this.isInsideLine = false;
    this.channel.show(true);
    const give = (text: string) =>
      this.current === run ? this.server.execute("input", { uri, text }) : undefined;
    const events: RunEvents = {
      "wat-lsp/output": ({ text }) => this.current === run && this.write(text),
      [INPUT]: () => void terminal.read().then(give),
    };
    const argument = { ...call, interactive: true, ...runOptions(vscode.Uri.parse(uri)) };
    const result = await this.server
      .stream<RunResult>("run", argument, events, run.token)
      .catch((error) => (error instanceof Cancelled ? "Stopped." : messageOf(error)));
    terminal.end();
    if (this.current !== run) return;
    const ending = typeof result === "string" ? result : describe(result);
    this.write(`${this.isInsideLine ? "\n" : ""}${ending}\n`);
    this.showCounts(typeof result === "string" ? null : result.profile);
    this.setCurrent(undefined);
  }

  /** Ends the run. A profile is asked first, so that it reports its counts so far. */
  stop(): void {
    const uri = this.current && this.profiled;
    this.profiled = undefined;
    if (uri) this.server.execute("stop", { uri }).catch(() => this.stop());
    else this.current?.cancel();
  }

  dispose(): void {
    this.current?.cancel();
    this.current = undefined;
    this.terminal?.dispose();
    this.shading.dispose();
    this.channel.dispose();
  }

  private showCounts(profile: Profile | null): void {
    if (profile) this.shading.show(profile);
    if (profile || this.hasCounts) this.onCountsChange();
    this.hasCounts = profile !== null;
  }

  private write(text: string): void {
    this.channel.append(text);
    this.terminal?.write(text);
    this.isInsideLine = !text.endsWith("\n");
  }

  private setCurrent(run: vscode.CancellationTokenSource | undefined): void {
    this.current = run;
    void vscode.commands.executeCommand("setContext", "wat-lsp.isRunning", run !== undefined);
  }
}

function describe({ standIns, summary, trap, read, unread, profile }: RunResult): string {
  const frames = trap?.frames.map(describeFrame) ?? [];
  // A recursion's frames would push the cause out of sight.
  const places = [...new Set(frames)].map((frame) =>
    frames.indexOf(frame) < frames.lastIndexOf(frame) ? `${frame}, repeatedly` : frame,
  );
  const ranges = [...read.map((range) => range.trimEnd()), ...unread];
  const report = profile ? ["", profile.report] : [];
  return [...(standIns ? [standIns] : []), summary, ...places, ...ranges, ...report].join("\n");
}

function describeFrame({ name, uri, range }: Frame): string {
  if (!uri || !range) return `  in ${name}`;
  return `  in ${name} at ${pathOf(uri)}:${range.start.line + 1}:${range.start.character + 1}`;
}

function pathOf(uri: string): string {
  return vscode.workspace.asRelativePath(vscode.Uri.parse(uri));
}
