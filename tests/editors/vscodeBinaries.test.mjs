import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe } from "node:test";
import {
  binaryWithLongText,
  folderWith,
  git,
  GOOD,
  inSequence,
  loses,
  shows,
  writeFiles,
} from "./support/common.mjs";
import { VSCode } from "./support/vscode.mjs";

describe("VS Code's binaries", () => {
  const workspace = folderWith({ "main.wat": GOOD });
  git(workspace, "init", "--quiet");
  const code = new VSCode();
  const text = () => code.text(0);
  const view = () => code.text(1);
  const write = (content) => writeFiles(workspace, { "main.wasm": content });
  const step = inSequence();
  let binary;
  before(() => code.start({ workspace, settings: { "git.enabled": true } }));
  after(() => code.stop());

  step("are built, and open as read-only text with views", async () => {
    await code.open("main.wat");
    await code.command("WAT: Build .wasm");
    await shows(() => code.notifications(), /Wrote main.wasm: \d+ bytes/);
    binary = readFileSync(join(workspace, "main.wasm"));
    assert.equal((await WebAssembly.instantiate(binary)).instance.exports.scale(2), 14);
    await code.command("WAT: Build with Types for TypeScript");
    await shows(() => code.notifications(), /Wrote main.wasm: \d+ bytes, and its types/);
    assert.match(readFileSync(join(workspace, "main.d.ts"), "utf8"), /readonly scale: \(/);
    git(workspace, "add", ".");
    git(workspace, "commit", "--quiet", "--message=Build");
    await code.open("main.wasm");
    await shows(text, /\(module.*i32.mul/s);
    await code.press("x");
    await code.page
      .getByText(/Editor is read-only/)
      .first()
      .waitFor();
    await shows(() => code.tabs(0), /^main.wat\nmain.wasm$/);
    await code.goTo(1, 1);
    await code.command("WAT: Show StackIR");
    await shows(view, /the module in main.wasm.*i32.mul/s);
  });

  step("have the views in their menu, and nothing that edits", async () => {
    await code.line(0, "i32.add").getByText("i32.add").click({ button: "right" });
    const entries = () => code.read(code.page.getByRole("menuitem"));
    await shows(entries, /Show StackIR/);
    assert.doesNotMatch(await entries(), /Rename|Refactor|Source Action|Format/);
    await code.press("Escape");
    await loses(entries, /Show StackIR/);
    await code.goTo(1, 1);
  });

  step("come back after a reload", async () => {
    await code.reload();
    await shows(text, /\(module.*i32.mul/s);
    await shows(view, /the module in main.wasm.*i32.mul/s);
  });

  for (const [fault, spoil, reason] of [
    ["truncated", () => write(binary.subarray(0, 30)), "main.wasm: .*(offset|byte)"],
    ["empty", () => write(""), "main.wasm: "],
    ["deleted", () => rmSync(join(workspace, "main.wasm")), "main.wasm does not exist"],
  ]) {
    step(`have a problem and no size while they are ${fault}`, async () => {
      spoil();
      await shows(text, new RegExp(`^;; unreadable: ${reason}`));
      await shows(() => code.errorCount(), /^1$/);
      await shows(() => code.status(), /no size/);
      await shows(view, new RegExp(`Stale: ${reason}`));
      write(binary);
      await shows(() => code.errorCount(), /^0$/);
      await shows(() => code.status(), /\d+ bytes optimized/);
      await shows(view, /main.wasm\n\n/);
    });
  }

  step("are compared with their revision in Git", async () => {
    const MUL = 0x6c;
    const SUB = 0x6b;
    write(binary.with(binary.lastIndexOf(MUL), SUB));
    await shows(text, /i32.sub/);
    await code.command("View: Close All Editor Groups");
    await code.press("Control+Shift+G");
    // Git's list lags. While it still has the file as deleted, a click opens no comparison.
    await code.page.getByRole("treeitem", { name: /^main.wasm, Modified/ }).click();
    const side = (name) => () => code.read(code.page.locator(`.editor.${name} .view-lines`));
    await shows(side("original"), /i32.mul/);
    await shows(side("modified"), /i32.sub/);
    await shows(() => code.tabs(0), /^main.wasm \(Working Tree\)$/);
  });

  step("say what a very long text goes without", async () => {
    writeFiles(workspace, { "long.wasm": binaryWithLongText() });
    await code.showExplorer();
    await code.page.getByRole("treeitem", { name: /^long.wasm/ }).click();
    await shows(() => code.notifications(), /long.wasm is over 50 MiB/);
  });
});
