import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe } from "node:test";
import { folderWith, inSequence, loses, shows, writeFiles } from "./support/common.mjs";
import { HANGING_SCRIPT, READER, UPPER, UPPER_SCRIPT } from "./support/programs.mjs";
import { UNTRUSTING, VSCode } from "./support/vscode.mjs";

const MATH = `(module
  (func $ratio (export "ratio") (param $a i32) (param $b i32) (result i32)
    (call $divide (local.get $a) (local.get $b)))
  (func $divide (param i32 i32) (result i32)
    (i32.div_s (local.get 0) (local.get 1))))
`;
const MATH_SCRIPT = `(assert_return (invoke "ratio" (i32.const 12) (i32.const 4)) (i32.const 3))
(assert_trap (invoke "ratio" (i32.const 1) (i32.const 0)) "integer divide by zero")
`;
const WRONG_SCRIPT = `(module
  (func (export "add") (param i32 i32) (result i32) (i32.sub (local.get 0) (local.get 1))))
(assert_return (invoke "add" (i32.const 2) (i32.const 0)) (i32.const 2))
(assert_return (invoke "add" (i32.const 2) (i32.const 2)) (i32.const 4))
`;
const ENDLESS = `(module
  (import "console" "log" (func $log (param i32)))
  (func (export "spin") (call $log (i32.const 77)) (loop (br 0)))
  (func $deep (call $deep)))
`;
const IMPORTING = `(module
  (import "lib" "ratio" (func $ratio (param i32 i32) (result i32)))
  (import "env" "seed" (func $seed (result i32)))
  (func (export "main") (result i32)
    (i32.add (call $ratio (i32.const 84) (i32.const 2)) (call $seed))))
`;
const SETTINGS = {
  ...UNTRUSTING,
  "testing.automaticallyOpenPeekView": "never",
  "terminal.integrated.gpuAcceleration": "off", // so that its text is in the page
};
const FOR_IMPORTS = {
  "wat-lsp.run.unknownImportsDefault": true,
};

describe("VS Code, running code", () => {
  const workspace = folderWith({
    "math.wat": MATH,
    "math.wast": MATH_SCRIPT,
    "spin.wat": ENDLESS,
    "upper.wat": UPPER,
    "reader.wat": READER,
    "user.wat": IMPORTING,
    "wat-lsp.toml": '[modules]\nlib = "math.wat"\n',
    ".vscode/settings.json": JSON.stringify(FOR_IMPORTS),
    "wrong.wast": WRONG_SCRIPT,
  });
  const code = new VSCode();
  const part = (selector, options) => code.page.locator(selector, options);
  const input = () => part(".quick-input-box input");
  const question = () => code.read(part(".quick-input-message:visible"));
  const panel = () => code.read(part(".output-view .view-lines"));
  const lenses = () => code.lenses(0);
  const row = (name) => part(".test-explorer .monaco-list-row", { hasText: name }).first();
  const rows = async () => {
    const all = await part(".test-explorer .monaco-list-row").all();
    return (await Promise.all(all.map((one) => one.getAttribute("aria-label")))).join("\n");
  };
  const runRow = async (name) => {
    await row(name).hover();
    await row(name).getByRole("button", { name: "Run Test", exact: true }).click();
  };
  const chooseLens = async (name, effect, pattern) => {
    await code.lens(0, name).click();
    await shows(effect, pattern);
  };
  const runWith = async (line) => {
    await chooseLens("Run", question, /Arguments of ratio/);
    await input().fill(line);
    await code.press("Enter");
  };
  const step = inSequence();
  before(() => code.start({ workspace, settings: SETTINGS }));
  after(() => code.stop());

  step("runs nothing until the workspace is trusted", async () => {
    await code.open("math.wat");
    await chooseLens("Run", () => code.notifications(), /Code does not run in Restricted Mode/);
    await code.page.getByRole("button", { name: "Manage Trust" }).click();
    await code.trust();
    await code.logShows(/Starting \S*wat-lsp.*Starting \S*wat-lsp/s); // the old one's lenses are gone
  });

  step("asks for the arguments, and shows the result beside the function", async () => {
    await code.open("math.wat");
    await runWith("12 4");
    await shows(lenses, /ratio\(12, 4\) → 3/);
    await shows(panel, /ratio\(12, 4\) → 3/);
  });

  step("runs the unsaved text, and remembers the arguments", async () => {
    await code.replace(5, 10, 3, "rem");
    await loses(lenses, /→/);
    await code.goTo(3, 5);
    await code.command("WAT: Run");
    await shows(question, /Arguments of ratio/);
    assert.equal(await input().inputValue(), "12 4");
    await code.press("Enter");
    await shows(lenses, /ratio\(12, 4\) → 0/);
    assert.equal(code.saved("math.wat"), MATH);
  });

  step("says what is wrong with an argument", async () => {
    await runWith("12 four");
    await shows(panel, /four/);
  });

  step("marks a trap at its instruction until the next edit", async () => {
    await runWith("1 0");
    await shows(panel, /divide by zero.*\$divide at math.wat:5:.*\$ratio at math.wat:3:/s);
    await shows(() => code.errorCount(), /^1$/);
    await code.hover(5, 8, /divide by zero/);
    await code.replace(5, 10, 3, "div");
    await shows(() => code.errorCount(), /^0$/);
  });

  step("shows output as it comes, and stops an endless loop", async () => {
    await code.open("spin.wat");
    await code.goTo(3, 25);
    await code.action(0, "Run").click();
    await shows(panel, /log.*77/);
    await code.action(0, "Stop").click();
    await shows(panel, /Stopped/);
    await code.lens(0, "Run").waitFor(); // so that the next Stop is the next run's
    await code.action(0, "Run").click();
    await shows(panel, /log.*77\)\s*$/);
    await chooseLens("Stop", panel, /Stopped/);
    await chooseLens("Profile", panel, /^Profiling.*log.*77\)\s*$/s);
    await code.action(0, "Stop").click();
    await shows(() => code.highlighted(0), /export "spin"/);
  });

  step("lists a recursion's frames once", async () => {
    await code.goTo(4, 16);
    await code.command("WAT: Run");
    await shows(panel, /call stack exhausted/);
    await shows(panel, /\$deep at spin.wat:4:\d+, repeatedly/);
  });

  step("supplies imports as the settings say", async () => {
    await code.open("user.wat");
    await code.action(0, "Run").click();
    await shows(panel, /main\(\) → 42/);
  });

  step("takes buffers, and shades the lines by a profile until the next edit", async () => {
    await code.open("upper.wat");
    await chooseLens("Run", question, /Arguments of upper.*--write/);
    await input().fill("8 11 --write 8=a\\21b --read 8:3");
    await code.press("Enter");
    await shows(panel, /8:3 "A!B"/);
    await chooseLens("Profile", question, /Arguments of upper/);
    await code.press("Enter");
    await shows(() => code.highlighted(0), /^\(loop.*\n\(if .*\n\(i32.store8/);
    await shows(panel, /upper.wat:\d+ +\(/);
    await code.goTo(5, 7);
    await code.action(0, "Show Control Flow Graph").click();
    const graph = () => code.graph().locator("#graph").textContent();
    await shows(graph, /ran 1 time.*ran 3 times.*ran 2 times/s);
    await code.replace(5, 62, 2, "98");
    await shows(() => code.highlighted(0), /^$/);
    await loses(graph, /ran \d/);
    await code.closeTab(1, "Graph");
  });

  for (const lens of ["Run", "Debug"]) {
    step(`gives a program that reads a terminal, under ${lens}`, async () => {
      const terminal = () => code.read(part(".xterm-rows:visible > div"));
      await code.open("reader.wat");
      await code.lens(0, lens).click();
      if (lens === "Debug")
        await part(".debug-toolbar")
          .getByRole("button", { name: /^Continue/ })
          .click();
      await shows(terminal, /^The program reads what you type[^\n]*\s*$/);
      await part(".xterm.focus").waitFor();
      await code.page.keyboard.type("hex");
      await code.press("Backspace", "y", "Enter");
      await shows(terminal, /hey\s+hey/);
      await code.press("Control+d");
      if (lens === "Run") await shows(terminal, /count\(\) → 4/);
      else await part(".debug-toolbar").waitFor({ state: "hidden" });
    });
  }

  step("runs a passing and a failing script, before any is open or listed", async () => {
    await code.command("Test: Run All Tests");
    await code.page
      .getByRole("treeitem", { name: /add\(2, 2\)/ })
      .first()
      .waitFor();
    await code.command("Testing: Focus on Test Explorer View");
    await shows(rows, /math.wast \(Passed\)\nwrong.wast \(Failed\)/);
  });

  step("runs one assertion, and shows expected and got", async () => {
    const tally = () => code.read(part(".result-summary"));
    await shows(tally, /3\/4/);
    await row("wrong.wast").locator(".monaco-tl-twistie").click();
    await runRow("add(2, 2)");
    await shows(tally, /0\/1/);
    await shows(rows, /add\(2, 0\) → 2 \(Passed\).*add\(2, 2\) → 4 \(Failed\)/s);
    await part(".result-summary .codicon-testing-failed-icon").waitFor(); // the run has ended
    await row("add(2, 2)").locator(".label").click(); // a second click would open it anew
    await shows(() => code.read(part(".test-output-peek .editor.original .view-lines")), /4/);
    await shows(() => code.read(part(".test-output-peek .editor.modified .view-lines")), /0/);
    await code.press("Escape");
  });

  step("runs the mended, unsaved script from its lens", async () => {
    await code.replace(2, 58, 3, "add");
    await chooseLens("Run script", rows, /wrong.wast \(Passed\)/);
  });

  step("fails a script whose module has an error, until that is mended", async () => {
    await code.replace(2, 54, 3, "i64");
    await code.command("WAT: Run");
    await shows(rows, /wrong.wast \((Errored|Failed)\)/);
    await code.replace(2, 54, 3, "i32");
    await code.command("WAT: Run");
    await shows(rows, /wrong.wast \(Passed\)/);
  });

  step("follows the files, and keeps the verdicts before an assertion that hangs", async () => {
    rmSync(join(workspace, "math.wast"));
    writeFiles(workspace, { "spin.wast": HANGING_SCRIPT, "upper.wast": UPPER_SCRIPT });
    await loses(rows, /math.wast/);
    await shows(rows, /spin.wast \(Not yet run\).*upper.wast/s);
    await row("spin.wast").locator(".monaco-tl-twistie").click();
    await runRow("spin.wast");
    await shows(rows, /\(Failed\).*\nspin\(\).*\(Running\)\nf\(\).*\(Queued\)/);
    await code.command("Test: Cancel Test Run");
    await shows(rows, /\(Failed\).*\nspin\(\).*\(Errored\)/);
  });

  step("shows what a script covers", async () => {
    await row("upper.wast").hover();
    await row("upper.wast").getByRole("button", { name: "Run Test with Coverage" }).click();
    await part(".monaco-list-row", {
      has: part(".test-coverage-bars"),
      hasText: "upper.wat",
    }).click();
    await part(".coverage-deco-gutter.coverage-deco-miss").first().waitFor();
  });
});
