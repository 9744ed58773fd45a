import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { folderWith, GOOD, inSequence, shows } from "./support/common.mjs";
import { VSCode } from "./support/vscode.mjs";
import { GROWN } from "./support/strings.mjs";

describe("Refactoring in VS Code", () => {
  const workspace = folderWith({ "main.wat": GOOD, "words.wat": GROWN });
  const code = new VSCode();
  const step = inSequence();
  before(() => code.start({ workspace }));
  after(() => code.stop());

  step("the cursor ends on the name of an extracted function", async () => {
    await code.open("main.wat");
    await code.lens(0, /./).waitFor();
    await code.goTo(10, 7);
    await code.press("Shift+End");
    await code.takeAction("Extract a function");
    await shows(() => code.text(0), /\(func \$extracted \(result i32\)/);
    await shows(() => code.status(), /Ln 10, Col 12\b/);
  });

  step("making room shows the numbers that it would change, and asks", async () => {
    await code.open("words.wat");
    await code.lens(0, /./).waitFor();
    await code.goTo(4, 28);
    await code.takeAction("Make room after this segment");
    const preview = code.page.locator(".bulk-edit-panel");
    for (const doubtful of [/\$print.*const 64/, /\$print.*const 6\)/]) {
      const box = preview.locator(".monaco-list-row", { hasText: doubtful }).locator("input");
      await box.waitFor();
      assert.equal(await box.isChecked(), false);
      await box.check();
    }
    await preview.getByRole("button", { name: "Apply" }).click();
    await shows(() => code.text(0), /const 13\)\)\n.*const 77\b/);
  });

  step("completion gives a string's address", async () => {
    await code.hasFocus(0);
    await code.replace(9, 5, 3, "i32.const uni");
    await code.press("Control+Space");
    await code.page.locator(".suggest-widget .focused", { hasText: "address of" }).waitFor();
    await code.press("Enter");
    await shows(() => code.text(0), /^ *i32.const 77\b/m);
  });
});
