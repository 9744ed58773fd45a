import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { folderWith, GOOD, inSequence, loses, shows } from "./support/common.mjs";
import { VSCode } from "./support/vscode.mjs";

const SPREAD = `(module
  (func $first (export "a") (result i32) i32.const 1)

  (func $last (export "b") (result i32) i32.const 2)
)
`;

describe("VS Code's text views", () => {
  const workspace = folderWith({
    ".vscode/settings.json": "{}",
    "main.wat": GOOD,
    "spread.wat": SPREAD,
  });
  const code = new VSCode();
  const view = () => code.text(1);
  const step = inSequence();
  before(async () => {
    await code.start({ workspace, settings: { "editor.minimap.enabled": true } });
    await code.open("main.wat");
  });
  after(() => code.stop());

  step("opens StackIR from a link in a function's hover, read-only", async () => {
    await code.hover(2, 11, /\$scale.*bytes/s);
    await code.page.locator(".monaco-hover:visible a", { hasText: "StackIR" }).click();
    await shows(view, /i32.const 4\s+i32.add\s+i32.mul/);
    assert.doesNotMatch(await view(), /\$pick/);
    assert.match(await view(), /^;; StackIR of \$scale in main.wat/);
  });

  step("highlights the lines that come from the cursor's", async () => {
    await code.goTo(5, 9);
    await shows(() => code.highlighted(1), /^i32.const 3\ni32.const 4\ni32.add\n\)$/);
  });

  step("follows an edit, and keeps the last good text while the code is broken", async () => {
    await code.replace(5, 41, 1, "5");
    await shows(view, /i32.const 5/);
    await code.replace(5, 41, 1, "x");
    await shows(view, /Stale: .*line 5/);
    await shows(() => code.dimmed(1), /i32.const 5/);
    await shows(() => code.lenses(1), /plain.*optimized.*show the module/s);
    await code.replace(5, 41, 1, "6");
    await shows(view, /i32.const 6/);
    await loses(view, /Stale/);
    await shows(() => code.dimmed(1), /^$/);
  });

  step("follows the cursor to another function, and stays there between functions", async () => {
    await code.goTo(8, 5);
    await shows(view, /func \$pick/);
    await code.replace(1, 8, 0, " ;; moves every function");
    await code.goTo(10, 7);
    await code.goTo(6, 1);
    assert.doesNotMatch(await view(), /func \$scale/);
    await code.goTo(3, 5);
    await shows(view, /func \$scale/);
  });

  step("switches to optimized and to the module, and jumps to a line's source", async () => {
    await code.lens(1, "optimized").click();
    await shows(view, /i32.const 9/);
    await code.lens(1, "plain").click();
    await shows(view, /i32.const 6/);
    await code.lens(1, "show the module").click();
    await shows(view, /\(module.*\$pick/s);
    await code.line(1, /i32.const\s20/).click();
    await shows(() => code.highlighted(0), /^i32.const 20/);
    await code.press("Enter");
    await shows(() => code.status(), /Ln 13, Col 7/);
  });

  step(
    "opens size from the status bar and MIR from the palette, which follow an edit too",
    async () => {
      await code.page.locator(".statusbar-item", { hasText: "bytes optimized" }).click();
      await shows(view, /optimized.*\$scale/s);
      assert.equal(await code.editor(1).locator(".minimap-slider:visible").count(), 0);
      const [, size] = /as written +(\d+)/.exec(await view());
      await code.replace(5, 41, 1, "65536");
      await shows(view, new RegExp(`as written +${Number(size) + 2} `));
      await code.command("WAT: Show MIR");
      await shows(view, /Block0:.*Int32.constant 0x10000/s);
      await code.replace(3, 10, 3, "sub");
      await shows(view, /Int32.sub/);
    },
  );

  step("links a stale view to where its source has moved", async () => {
    await code.goTo(10, 7);
    await shows(view, /MIR of \$pick.*\n\n/);
    await code.replace(10, 7, 3, "i64");
    await code.replace(13, 7, 0, "nop ");
    await code.replace(8, 1, 0, "\n".repeat(8));
    await shows(view, /Stale: .*line 19/);
    await code.line(1, /0x14/).click();
    await shows(() => code.highlighted(0), /^nop.*i32.const 20/);
    await code.press("Enter");
    await shows(() => code.status(), /Ln 21, Col 11\b/);
  });

  step("says that the cursor is in no function, and shows the next that it enters", async () => {
    await code.open("spread.wat");
    await code.goTo(3, 1);
    await code.command("WAT: Show StackIR");
    await shows(view, /StackIR of the module in spread.wat\n\n/);
    await code.lens(1, "show the function").click();
    await shows(view, /The cursor is in no function/);
    await code.clickInLine(0, "$last", 60);
    await shows(view, /StackIR of \$last in spread.wat\n\n/);
  });

  step("comes back to a function that was commented out", async () => {
    await code.press("Control+/");
    await shows(view, /StackIR of the module.*in no function/s);
    await code.press("Control+z");
    await shows(view, /StackIR of \$last/);
    await code.goTo(2, 9);
    await shows(view, /StackIR of \$first/);
  });

  step("says why it is empty with code lenses off, and has switches in its title", async () => {
    code.configure({ "editor.codeLens": false });
    await shows(() => code.lenses(1), /^$/);
    await code.line(1, "i32.const").click();
    await code.action(1, "Switch Between Function and Module").click();
    await shows(view, /StackIR of the module/);
    await code.preview("main.wat");
    await shows(view, /^;; StackIR of main.wat\n;; the module has an error on line 19.*\s*$/);
  });

  step("a tab's menu acts on its own file, whichever has the focus", async () => {
    await code.open("spread.wat");
    await code.line(1, /in\sspread.wat/).click();
    await code.hasFocus(1);
    await code.chooseInTabMenu(0, "Build .wasm");
    await shows(() => code.notifications(), /Wrote spread.wasm/);
  });
});
