import { host } from "#host";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient";
import { connectToBuiltIn } from "../builtIn/connection";
import { messageOf } from "../messages";
import { RUN_EVENTS, type RunEvents } from "../protocol";
import { storageSchemes } from "../sources";
import { createClient } from "./client";
import { Installation } from "./installation";
import { Outage, type Remedies } from "./outage";
import { SECTION } from "./settings";

const AFTER_FAILURE: Remedies = {
  Restart: ["wat-lsp.restartServer"],
  "Show Log": ["wat-lsp.showLog"],
};

/** The user has cancelled a command, in its progress report. */
export class Cancelled extends Error {
  override readonly message = "The work was cancelled.";
}

/** Runs the native server, or else the built-in one, and says what to do when that fails. */
export class Server {
  private readonly log = vscode.window.createOutputChannel("wat-lsp", { log: true });
  private readonly started = new vscode.EventEmitter<void>();
  private readonly outage = new Outage();
  private readonly installation: Installation;
  private readonly listeners = new Map<string, RunEvents>();
  private streamCount = 0;
  private schemes = "";
  private builtIn: lsp.MessageTransports | undefined;
  private client: Promise<lsp.BaseLanguageClient | undefined>;

  readonly onDidStart = this.started.event;

  constructor(context: vscode.ExtensionContext) {
    this.installation = new Installation(context, this.log, () => this.restart());
    this.client = this.start();
    context.subscriptions.push(
      this.log,
      this.outage,
      this.installation,
      vscode.commands.registerCommand("wat-lsp.installServer", () => this.install()),
      vscode.commands.registerCommand("wat-lsp.restartServer", () => this.restart()),
      vscode.commands.registerCommand("wat-lsp.showLog", () => this.log.show()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => {
        if (this.schemes !== storageSchemes().join()) this.restart();
      }),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration(`${SECTION}.server.path`)) this.restart();
      }),
    );
  }

  /** Runs one of the server's commands. */
  async execute<Result>(
    name: string,
    argument: object,
    token?: vscode.CancellationToken,
  ): Promise<Result> {
    // The client sends an edit or an opening a few promises later, and a command must follow it.
    await new Promise((resume) => setTimeout(resume));
    const client = await this.client;
    if (!client?.isRunning()) {
      throw new Error("wat-lsp is not running. The status bar says why.");
    }
    const params = { command: `wat-lsp.${name}`, arguments: [argument] };
    for (;;) {
      try {
        return (await client.sendRequest(lsp.ExecuteCommandRequest.type, params, token)) as Result;
      } catch (error) {
        const code = error instanceof lsp.ResponseError ? error.code : undefined;
        if (code === lsp.LSPErrorCodes.RequestCancelled) throw new Cancelled();
        const isOvertaken = code === lsp.LSPErrorCodes.ContentModified;
        if (!isOvertaken || token?.isCancellationRequested) throw error;
      }
    }
  }

  /** Runs a command that runs the user's code, and passes on its events as they come. */
  async stream<Result>(
    name: string,
    argument: object,
    events: RunEvents,
    token: vscode.CancellationToken,
  ): Promise<Result> {
    const id = String(++this.streamCount);
    this.listeners.set(id, events);
    try {
      return await this.execute<Result>(name, { ...argument, id }, token);
    } finally {
      this.listeners.delete(id);
    }
  }

  /** Whether the server can run the user's code. The built-in one cannot, so this offers the other. */
  async requireNative(): Promise<boolean> {
    await this.client;
    if (this.builtIn)
      await this.installation.offer("Only the native server runs, tests and debugs code.");
    await this.client;
    return !this.builtIn;
  }

  /** Returns the path of `wat-lsp`, for its other commands. */
  program(): string {
    const found = this.installation.locate();
    if (found === undefined) throw new Error("The native server is not installed.");
    return found;
  }

  stop(): Promise<void> {
    return this.client
      .then((client) => client?.dispose())
      .catch((error) => this.log.warn(messageOf(error)))
      .then(() => this.builtIn?.writer.end());
  }

  private restart(): void {
    this.client = this.stop()
      .then(() => this.outage.end())
      .then(() => this.start());
  }

  private async start(): Promise<lsp.BaseLanguageClient | undefined> {
    const program = this.installation.locate();
    const name = program ?? `the built-in server in ${host.name}`;
    this.log.info(`Starting ${name}`);
    this.schemes = storageSchemes().join();
    this.builtIn = program === undefined ? connectToBuiltIn(this.log) : undefined;
    this.installation.showStandIn(program === undefined);
    const launch = program ?? (() => Promise.resolve(this.builtIn!));
    const client = createClient(launch, this.log, () => {
      const message = "wat-lsp stopped unexpectedly. Restart it, or see the log for why.";
      this.outage.begin("has stopped", message, AFTER_FAILURE);
    });
    for (const method of RUN_EVENTS) {
      client.onNotification(method, (event: { id: string }) =>
        this.listeners.get(event.id)?.[method]?.(event as never),
      );
    }
    try {
      await client.start();
    } catch (error) {
      const advice = program ? "Check the setting wat-lsp.server.path, or see" : "See";
      const message = `Could not start ${name}: ${messageOf(error)}. ${advice} the log.`;
      this.outage.begin("did not start", message, AFTER_FAILURE);
      return undefined;
    }
    this.started.fire();
    return client;
  }

  private async install(): Promise<void> {
    if (!this.builtIn && (await this.client)?.isRunning()) {
      void vscode.window.showInformationMessage("wat-lsp is installed already, and running.");
    } else {
      await this.installation.install();
    }
  }
}
