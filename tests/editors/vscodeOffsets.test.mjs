import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe } from "node:test";
import { eventually, folderWith, inSequence, shows, writeFiles } from "./support/common.mjs";
import { PADDED, stackOf, TRAPPING } from "./support/offsets.mjs";
import { VSCode } from "./support/vscode.mjs";

const SETTINGS = {
  "workbench.hover.delay": 500, // a link's tooltip says that it is ready
  "terminal.integrated.gpuAcceleration": "off", // so that its text is in the page
  "terminal.integrated.shellIntegration.enabled": false,
  "terminal.integrated.defaultProfile.linux": "trace",
  "terminal.integrated.profiles.linux": {
    trace: { path: "/bin/sh", args: ["-c", "cat trace.txt -"] },
  },
};

/** Returns the middle of a word in a row of the terminal. It runs in the page. */
function middleOf(row, word) {
  const { left } = row.firstChild.getBoundingClientRect();
  const { right, top, bottom } = row.lastChild.getBoundingClientRect();
  const share = (row.textContent.indexOf(word) + word.length / 2) / row.textContent.length;
  if (bottom === top) throw new Error("the row is not laid out");
  return { x: left + (right - left) * share, y: (top + bottom) / 2 };
}

describe("VS Code's offsets", () => {
  const workspace = folderWith({ "main.wat": TRAPPING, "padded.wasm": PADDED });
  const code = new VSCode();
  const step = inSequence();
  let trace;
  before(() => code.start({ workspace, settings: SETTINGS }));
  after(() => code.stop());

  /** Clicks an offset in the terminal, which looks for links once the pointer is on their line. */
  async function followLink(offset, place) {
    const row = code.page.locator(".xterm-rows > div", { hasText: offset }).first();
    const { x, y } = await eventually(() => row.evaluate(middleOf, offset));
    await code.page.mouse.move(x, y);
    await code.page.getByText("Go to the instruction").waitFor();
    await code.page.keyboard.down("Control");
    await code.page.mouse.down();
    await code.page.mouse.up();
    await code.page.keyboard.up("Control");
    await code.hasJumpedTo(place);
  }

  step("are found from a pasted trace of the debug build", async () => {
    await code.open("main.wat");
    await code.command("WAT: Build Debug .wasm");
    await shows(() => code.notifications(), /Wrote main.wasm: \d+ bytes, and its source map/);
    trace = stackOf(readFileSync(join(workspace, "main.wasm")));
    await code.command("WAT: Go to Offset");
    await code.page.getByPlaceholder("0x1f4").fill(trace);
    await code.press("Enter");
    await code.page.locator(".quick-input-list .monaco-list-row", { hasText: "line 6" }).click();
    await shows(() => code.status(), /Ln 6, Col 5\b/);
  });

  step("are links in the terminal, to the source on show or to the binary named", async () => {
    const frame = trace.split("\n")[1];
    writeFiles(workspace, { "trace.txt": `${frame}\n  0:   0x24 - padded.wasm!f\n` });
    await code.command("Terminal: Create New Terminal");
    await followLink(/0x[\da-f]+/.exec(frame)[0], /Ln 3, Col 6\b/);
    await followLink("0x24", /Ln 7, Col 5\b/);
    await shows(() => code.tabs(0), /padded.wasm$/m);
    await code.hover(7, 6, /at offset 0x24 in the binary/);
  });
});
