import * as vscode from "vscode";
import { registerBinaryEditor } from "./binaries/editor";
import { registerBinaryTexts } from "./binaries/texts";
import { registerBuild } from "./build";
import { registerDebugging } from "./debugging/debugger";
import { registerGraph } from "./graph/panel";
import { registerOffsets } from "./offsets/goToOffset";
import { registerRunning } from "./running/commands";
import { Server } from "./server/server";
import { registerStatusBar } from "./statusBar";
import { registerTesting } from "./testing/explorer";
import { registerTreemap } from "./treemap/panel";
import { registerIndentation } from "./typing/indentation";
import { registerTextViews } from "./views/commands";
import { closeEmptiedGroups } from "./views/groups";
import { LiveViews } from "./views/liveViews";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context);
  const views = new LiveViews(server);
  context.subscriptions.push(
    ...registerIndentation(server),
    views,
    closeEmptiedGroups(),
    ...registerTextViews(views, server, context.workspaceState),
    ...registerGraph(views, context.extensionUri),
    ...registerTreemap(views, context.extensionUri),
    registerBinaryEditor(),
    ...registerBinaryTexts(server),
    ...registerBuild(server),
    ...registerOffsets(server),
    ...registerRunning(server, views, context.workspaceState),
    ...registerDebugging(server, context.workspaceState),
    ...registerTesting(server),
    ...registerStatusBar(server, views),
  );
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
