import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe } from "node:test";
import { eventually, folderWith, inSequence, shows } from "./support/common.mjs";
import { VSCode } from "./support/vscode.mjs";

const MODULE = `(module
  (func $app.main (export "main") (call $lib.large) (call $"<img src=x>"))
  (func $lib.large (call $lib.small) ${"nop ".repeat(30)})
  (func $lib.small nop nop nop nop nop nop)
  (func $"<img src=x>" nop nop nop nop))
`;

const SAVED = /small( nop){7}/;

describe("VS Code's treemap", () => {
  const workspace = folderWith({ "main.wat": MODULE });
  const code = new VSCode();
  const part = (selector) => code.graph().locator(selector);
  const tile = (name) => part("#map").getByRole("button", { name });
  const text = (selector) => () => part(selector).innerText();
  const step = inSequence();
  before(() => code.start({ workspace }));
  after(() => code.stop());

  step("gives each function an area by its bytes, and keeps names as text", async () => {
    await code.open("main.wat");
    await code.command("WAT: Show Size Treemap");
    const area = async (name) => {
      const { width, height } = await tile(name).boundingBox();
      return width * height;
    };
    await eventually(async () => {
      const ratio = (await area("$lib.large, 34 bytes")) / (await area("$lib.small, 8 bytes"));
      assert.ok(Math.abs(ratio - 34 / 8) < 0.1, `the ratio is ${ratio}`);
    });
    assert.match(await tile("<img src=x>").innerText(), /<img src=x>/);
    assert.equal(await part("img").count(), 0);
  });

  step("says what keeps a function, and a click goes to its source", async () => {
    await tile("$lib.small").hover();
    await shows(text("#why"), /^Kept by \$app.main \(exported as "main"\) → \$lib.large$/);
    await tile("$lib.small").click();
    await code.hasJumpedTo(/Ln 4, Col 9\b/);
  });

  step("works by keyboard", async () => {
    await tile(/^lib,/).press("Enter");
    await shows(text("#path"), /lib$/);
    await shows(text("#facts"), /^\$lib.large: 34 bytes, .*; retains 42$/);
    await code.press("Escape");
    await shows(text("#path"), /code$/);
    await shows(text("#facts"), /^lib: 42 bytes/);
    await code.press("ArrowDown");
    await shows(text("#facts"), /^\$lib.large/);
    await code.press("Enter");
    await code.hasJumpedTo(/Ln 3, Col 9\b/);
  });

  step("follows an edit, and keeps its zoom across a reload", async () => {
    await code.replace(4, 20, 0, "nop ");
    await tile("$lib.small, 9 bytes").waitFor();
    await code.press("Control+s");
    await eventually(() => assert.match(readFileSync(join(workspace, "main.wat"), "utf8"), SAVED));
    await code.reload();
    await tile("$lib.small, 9 bytes").waitFor();
    await shows(text("#path"), /code$/);
  });
});
