import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { folderWith, inSequence, loses, shows, TWO_MODULES } from "./support/common.mjs";
import { VSCode } from "./support/vscode.mjs";

const COMPONENT = `(component
  (core module $math
    (func $low (export "low") (param $count i32) (result i32)
      (nop) ;; stays
      (i32.and (local.get $cuont) (local.get $count))))
  (core instance $i (instantiate $math))
  (func (export "low") (param "n" u32) (result u32)
    (canon lift (core func $i "low"))))
`;

describe("A component in VS Code", () => {
  const workspace = folderWith({ "main.wat": COMPONENT, "two.wat": TWO_MODULES });
  const code = new VSCode();
  const source = () => code.text(0);
  const step = inSequence();
  before(() => code.start({ workspace }));
  after(() => code.stop());

  step("shows a slip in its core module, and mends it", async () => {
    await code.open("main.wat");
    await shows(() => code.errorCount(), /^1$/);
    await code.hover(5, 28, /unknown local.*\$cuont/s);
    await code.takeAction("$count");
    await shows(source, /and \(local.get \$count\)/);
    await shows(() => code.errorCount(), /^0$/);
  });

  step("follows a core export into the module, and misses one that is renamed", async () => {
    await code.goTo(8, 33);
    await code.press("F12");
    await shows(() => code.status(), /Ln 3,/);
    await code.replace(3, 25, 3, "byte");
    await shows(() => code.errorCount(), /^1$/);
    await code.hover(8, 33, /no export.*"low"/s);
    await code.replace(3, 25, 4, "low");
    await shows(() => code.errorCount(), /^0$/);
  });

  step("offers a saving last, which keeps the comment", async () => {
    await code.goTo(4, 9);
    const menu = (await code.actionMenu()).join("\n");
    assert.match(menu, /Unfold.*More Actions.*Show StackIR.*Save 1 byte.*Take every saving.*$/s);
    await code.press("ArrowUp"); // from the first entry around to the last
    await code.press("ArrowUp");
    await code.page
      .locator(".action-widget .monaco-list-row.focused", { hasText: "Save 1 byte" })
      .waitFor();
    await code.press("Enter");
    await loses(source, /nop/);
    await shows(source, /;; stays/);
  });

  step("runs an export, and shows the result in a lens", async () => {
    const question = () => code.read(code.page.locator(".quick-input-message:visible"));
    await shows(() => code.lenses(0), /Run/);
    await code.goTo(7, 12);
    await code.command("WAT: Run");
    await shows(question, /Arguments of low \(n: u32\)/);
    await code.page.locator(".quick-input-box input").fill("6");
    await code.press("Enter");
    await shows(() => code.lenses(0), /low\(6\) → 6/);
  });

  step("has the views of a function", async () => {
    await code.goTo(3, 12);
    await code.command("WAT: Show MIR");
    await shows(() => code.text(1), /wasmbinarybitwise And/);
  });

  step("has every core module in the status bar and in the views of the module", async () => {
    await code.open("two.wat");
    await shows(() => code.status(), /2 core modules: \d+ bytes optimized/);
    await code.goTo(1, 1);
    await code.command("WAT: Show StackIR");
    await shows(() => code.text(1), /StackIR.*func \$one.*func \$two/s);
    await code.line(1, /i32.const\s2/).click();
    await code.press("Enter");
    await code.hasJumpedTo(/Ln 3,/);
  });

  step("has every core module in the graph and the treemap, with links", async () => {
    const blocks = code.graph().locator(".node");
    await code.goTo(1, 1);
    await code.command("WAT: Show Control Flow Graph");
    await blocks.filter({ hasText: "constant 0x1" }).waitFor();
    await blocks.filter({ hasText: "constant 0x2" }).click();
    await code.hasJumpedTo(/Ln 3,/);
    const tile = (name) => code.graph().locator("#map .item").filter({ hasText: name });
    await code.command("WAT: Show Size Treemap");
    await tile("$two").waitFor();
    await tile("$one").click();
    await code.hasJumpedTo(/Ln 2,/);
  });
});
