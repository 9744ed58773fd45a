import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { eventually, folderWith, inSequence, shows } from "./support/common.mjs";
import { COUNTER } from "./support/programs.mjs";
import { VSCode } from "./support/vscode.mjs";

const MATH = `(module
  (memory 1)

  (func $square (param $x i32) (result i32)
    (i32.mul (local.get $x) (local.get $x)))

  (func (export "norm") (param $a i32) (param $b i32) (result i32)
    (local $a-2 i32)
    (local.set $a-2 (call $square (local.get $a)))
    local.get $a-2
    local.get $b
    call $square
    i32.add))
`;
const SCRIPT = `(assert_return (invoke "norm" (i32.const 1) (i32.const 2)) (i32.const 5))
(assert_return (invoke "norm" (i32.const 6) (i32.const 8)) (i32.const 99))
`;

/** How long after a stop VS Code fills its tree of variables afresh, which closes what is open. */
const VARIABLES_DELAY_MS = 400;

describe("VS Code, debugging", () => {
  const workspace = folderWith({ "math.wat": MATH, "math.wast": SCRIPT, ...COUNTER });
  const code = new VSCode();
  const part = (selector, options) => code.page.locator(selector, options);
  const question = () => code.read(part(".quick-input-message:visible"));
  const variables = () => code.read(part(".debug-variables .monaco-list-row"));
  const output = () => code.read(part(".repl .monaco-list-row"));
  const breakpoints = () => part(".glyph-margin-widgets .codicon-debug-breakpoint");
  const button = (name) => part(".debug-toolbar").getByRole("button", { name });
  const stoppedAt = (line) => shows(() => code.status(), new RegExp(`Ln ${line},`));
  const finish = async () => {
    await button(/^Continue/).click();
    await part(".debug-toolbar").waitFor({ state: "hidden" });
  };
  const step = inSequence();
  before(() => code.start({ workspace, viewport: { width: 1100, height: 900 } }));
  after(() => code.stop());

  step("F5 stops at a breakpoint, with no launch.json, and shows the stack", async () => {
    await code.open("math.wat");
    await shows(() => code.lenses(0), /Run.*Debug/s);
    await code.goTo(13, 5);
    await code.press("F9");
    await breakpoints().waitFor();
    await code.press("F5");
    await shows(question, /Arguments of norm/);
    await part(".quick-input-box input").fill("3 4");
    await code.press("Enter");
    await shows(variables, /0: local.get \$a-2.*9 \(0x9\).*1: call \$square.*16 \(0x10\)/s);
  });

  step("an integer offers the hex view, and a name has its value on hover", async () => {
    const row = part(".debug-variables .monaco-list-row", { hasText: "call $square" });
    await row.hover();
    await row.getByRole("button", { name: "View Binary Data" }).waitFor();
    await code.line(0, "local.get $a-2").getByText("$a-2").hover();
    await shows(() => code.read(part(".debug-hover-widget:visible")), /9 \(0x9\)/);
  });

  step("shows the locals", async () => {
    await code.page.mouse.move(0, 0);
    await code.afterTimers(VARIABLES_DELAY_MS + 1);
    await part(".debug-variables .monaco-list-row", { hasText: "Locals" }).click();
    await shows(variables, /\$a.*3 \(0x3\)/s);
    // SCREENSHOT names the file for the manual's picture.
    const clip = { x: 0, y: 35, width: 1100, height: 358 };
    if (process.env.SCREENSHOT) await code.page.screenshot({ path: process.env.SCREENSHOT, clip });
  });

  step("steps both ways, and finishes", async () => {
    await button(/^Step Back/).click();
    await shows(variables, /1: local.get \$b.*4 \(0x4\)/s);
    await stoppedAt(12);
    await button(/^Step Into/).click();
    await shows(() => code.read(part(".debug-call-stack .stack-frame")), /\$square.*norm/s);
    await stoppedAt(5);
    await button(/^Step Out/).click();
    await shows(variables, /1: call \$square.*16/s);
    await stoppedAt(13);
    await finish();
    await shows(output, /\b25\b/);
  });

  step("an assertion's lens debugs the module beside the script", async () => {
    await code.showExplorer();
    await code.open("math.wast");
    const lenses = code.editor(0).locator(".codelens-decoration a", { hasText: "Debug" });
    await eventually(async () => assert.equal(await lenses.count(), 2));
    await lenses.last().click();
    await part(".debug-toolbar").waitFor();
    await stoppedAt(13);
    await code.command("Run and Debug: Focus on Variables View");
    await shows(variables, /36 \(0x24\).*64 \(0x40\)/s);
    await finish();
    await shows(output, /failed: norm\(6, 8\): expected \(i32.const 99\), got \(i32.const 100\)/);
  });

  step("the Test Explorer debugs one too, from its start if there is no breakpoint", async () => {
    await code.goTo(13, 1);
    await code.press("F9");
    await eventually(async () => assert.equal(await breakpoints().count(), 0));
    await code.command("Test: Debug All Tests");
    await part(".quick-input-list .monaco-list-row", { hasText: "norm(1, 2)" }).click();
    await stoppedAt(9);
    await finish();
    const passed = code.editor(0).locator(".testing-run-glyph.codicon-testing-passed-icon");
    await code.showExplorer();
    await code.open("math.wast");
    await passed.first().waitFor();
  });

  step("Ctrl+F5 shows its result, although the panel was closed", async () => {
    await code.open("main.wat");
    await code.command("View: Hide Panel");
    await part(".part.panel").waitFor({ state: "hidden" });
    await code.goTo(4, 5);
    await code.press("Control+F5");
    await shows(() => code.read(part(".repl .monaco-list-row:visible")), /\b777\b/);
    await part(".debug-toolbar").waitFor({ state: "hidden" });
  });

  step("steps into a linked file, and watches a global from the Variables view", async () => {
    await code.line(0, "i32.const 777").click();
    await code.press("F5");
    await stoppedAt(4);
    await button(/^Step Into/).click();
    await stoppedAt(5);
    await code.command("Run and Debug: Focus on Variables View");
    await code.afterTimers(VARIABLES_DELAY_MS + 1);
    const row = (hasText) => part(".debug-variables .monaco-list-row", { hasText }).first();
    await row("Memory").click();
    await shows(variables, /memory 0.*65,536 bytes/s);
    await row("Globals").click();
    await row(/\$count\s*=/).click({ button: "right" });
    await code.page.getByRole("menuitem", { name: "Break on Value Change" }).hover();
    await code.press("Enter");
    await shows(() => code.read(part(".debug-breakpoints .monaco-list-row")), /\$count/);
    await button(/^Continue/).click();
    await stoppedAt(6);
    await shows(output, /`global.set \$count` on line 5 wrote \$count/);
  });

  step("watches an address, and goes back to its writer", async () => {
    await button(/^Step Out/).click();
    await stoppedAt(5);
    await part(".pane-header", { hasText: "Breakpoints" }).hover();
    await code.page.getByRole("button", { name: "Add Data Breakpoint at Address" }).click();
    await part(".quick-input-box input").fill("0x11");
    await code.press("Enter");
    await shows(() => code.read(part(".debug-breakpoints .monaco-list-row")), /the byte at 0x11/);
    await button(/^Reverse/).click();
    await stoppedAt(6);
  });

  step("an edit at a stop says that a restart is needed", async () => {
    await code.replace(1, 1, 0, "\n");
    await shows(() => code.notifications(), /counter.wat has changed.*restart/);
    await button(/^Step Over/).click();
    await stoppedAt(8);
  });
});
