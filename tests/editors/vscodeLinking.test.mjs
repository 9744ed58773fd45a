import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { eventually, folderWith, inSequence, shows, THREE_MODULES } from "./support/common.mjs";
import { VSCode } from "./support/vscode.mjs";

describe("A program of three modules in VS Code", () => {
  const workspace = folderWith(THREE_MODULES);
  const code = new VSCode();
  const step = inSequence();
  before(() => code.start({ workspace }));
  after(() => code.stop());
  const hasErrors = (count) => eventually(async () => assert.equal(await code.errorCount(), count));

  step("a misspelled import is an error, with a fix", async () => {
    await code.open("main.wat");
    await hasErrors("1");
    await code.goTo(2, 22);
    await code.takeAction('"malloc"');
    await hasErrors("0");
  });

  step("completion writes a whole import", async () => {
    await code.goTo(3, 1);
    await code.page.keyboard.type('(import "pus');
    const choice = code.page.locator(".suggest-widget.visible .focused .label-name");
    await shows(() => code.read(choice), /^"push"$/);
    await code.press("Tab");
    const whole = /\(import "list" "push" \(func \$push \(param \$value i32\) \(result i32\)\)\)$/m;
    await shows(() => code.text(0), whole);
  });

  step("hover shows the exporter's comment, and definition opens its file", async () => {
    await code.hover(5, 13, /Returns the address of new bytes/);
    await code.press("Escape", "F12");
    await code.group(0).locator(".tab.active", { hasText: "alloc.wat" }).waitFor();
    await code.hasJumpedTo(/Ln 3, Col 9\b/);
  });

  step("the importer follows an unsaved edit", async () => {
    await code.replace(3, 26, 0, "x");
    await hasErrors("1");
    await code.press("Control+z");
    await hasErrors("0");
  });

  step("renaming the export changes a file that is not open", async () => {
    await code.press("F2");
    const box = code.page.locator(".rename-box input:focus");
    await eventually(async () => assert.equal(await box.inputValue(), "malloc"));
    await box.fill("reserve");
    await code.press("Enter");
    for (const name of ["lib/alloc.wat", "list.wat", "main.wat"])
      await shows(() => code.saved(name), /"reserve"/);
  });

  step("definition leads into a binary's text", async () => {
    await code.open("user.wat");
    await code.goTo(2, 9);
    await code.press("F12");
    await code.group(0).locator(".tab.active", { hasText: "built.wasm" }).waitFor();
    await code.hasJumpedTo(/Ln 4, Col 4\b/);
  });
});
