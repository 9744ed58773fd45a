import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { eventually, folderWith, GOOD, loses, shows, writeFiles } from "./support/common.mjs";
import { VSCode } from "./support/vscode.mjs";

const RELAY = join(import.meta.dirname, "support", "lateHints.mjs");
/** How long after an edit VS Code may still ask for hints, which would bring new ones anyway. */
const HINTS_DELAY_MS = 1500;

describe("VS Code's inlay hints", () => {
  const workspace = folderWith({
    "main.wat": GOOD,
    server: `#!/bin/sh\nexec "${process.execPath}" "${RELAY}" "$0" "$@"\n`,
  });
  const settings = { "wat-lsp.server.path": join(workspace, "server") };
  const code = new VSCode();
  const NAME_HINT = /local.get 0.*\$flag/;
  writeFiles(workspace, { ".vscode/settings.json": JSON.stringify(settings) });
  before(() => code.start({ workspace }));
  after(() => code.stop());

  test("follow a setting that changes while they are on their way", async () => {
    await code.open("main.wat");
    await shows(() => code.text(0), NAME_HINT);
    await code.goTo(6, 1);
    writeFiles(workspace, { "server.hold": "" });
    await code.press("Space");
    await eventually(() => assert.ok(existsSync(join(workspace, "server.held"))));
    await code.afterTimers(HINTS_DELAY_MS);
    code.configure({ ...settings, "wat-lsp.inlay-hints.names": false });
    await loses(() => code.text(0), NAME_HINT);
    await shows(() => code.text(0), /local.get 0\s\[i32\]/);
  });
});
