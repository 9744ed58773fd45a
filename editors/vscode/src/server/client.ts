import { host } from "#host";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient";
import { textOf } from "../binaries/texts";
import type { Launch } from "../host/types";
import { DEBUG, OPEN_VIEW, PROFILE_FUNCTION, RUN_FUNCTION, RUN_SCRIPT } from "../protocol";
import { sourceSchemes } from "../sources";
import { chosenSettings, SECTION } from "./settings";
import { refreshHintsAfter } from "./hintRefresh";
import { LensOrder } from "./lensOrder";
import { PendingAnswers } from "./pendingAnswers";

const lensOrder = new LensOrder();

/** Makes the language client, which is the same for the native server and the built-in one. */
export function createClient(
  launch: Launch,
  log: vscode.LogOutputChannel,
  onCrash: () => void,
): lsp.BaseLanguageClient {
  // Never empty, or the server would go back to those that it started with.
  const settings = () => ({ [SECTION]: chosenSettings() });
  const pendingHints = new PendingAnswers();
  const client: lsp.BaseLanguageClient = host.createClient(SECTION, launch, {
    documentSelector: sourceSchemes().map((scheme) => ({ language: "wat", scheme })),
    outputChannel: log,
    initializationOptions: {
      ...settings(), // or the first diagnostics, and a first run, would come before them
      viewCommand: OPEN_VIEW,
      runCommand: RUN_FUNCTION,
      profileCommand: PROFILE_FUNCTION,
      testCommand: RUN_SCRIPT,
      debugCommand: DEBUG,
    },
    initializationFailedHandler: () => false,
    markdown: { isTrusted: { enabledCommands: [OPEN_VIEW] } },
    middleware: {
      provideCodeLenses: async (document, token, next) => {
        const lenses = await next(document, token);
        // VS Code drops the answer to a cancelled request, and keeps the list that it has.
        return token.isCancellationRequested ? lenses : lensOrder.list(document, lenses);
      },
      resolveCodeLens: async (lens, token, next) =>
        withNativeArguments(await lensOrder.resolve(lens, () => next(lens, token)), client),
      provideInlayHints: (document, range, token, next) =>
        pendingHints.track(next(document, range, token)),
      provideDefinition: async (document, position, token, next) =>
        inText(await next(document, position, token)),
      provideDeclaration: async (document, position, token, next) =>
        inText(await next(document, position, token)),
      workspace: { configuration: ({ items }) => items.map(settings) },
    },
    errorHandler: {
      error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
      closed: () => {
        if (client.isRunning()) onCrash();
        return { action: lsp.CloseAction.DoNotRestart, handled: true };
      },
    },
  });
  refreshHintsAfter(pendingHints, client);
  // To the log alone: the stock client shows several popups for one failure.
  const report = client.error.bind(client);
  client.error = (message, data) => report(message, data, false);
  return client;
}

/** Moves a place in a binary to its text. The binary's own editor would lose the line. */
function inText<Found>(found: Found): Found | vscode.Location {
  const isInBinary = found instanceof vscode.Location && found.uri.path.endsWith(".wasm");
  return isInBinary ? new vscode.Location(textOf(found.uri), found.range) : found;
}

/** Converts a references lens's arguments, since VS Code's command for it rejects plain JSON. */
function withNativeArguments(
  lens: vscode.CodeLens | null | undefined,
  client: lsp.BaseLanguageClient,
): typeof lens {
  if (lens?.command?.command === "editor.action.showReferences") {
    const convert = client.protocol2CodeConverter;
    const [uri, position, locations] = lens.command.arguments as [
      string,
      lsp.Position,
      lsp.Location[],
    ];
    lens.command.arguments = [
      convert.asUri(uri),
      convert.asPosition(position),
      locations.map((location) => convert.asLocation(location)),
    ];
  }
  return lens;
}
