import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { eventually, folderWith, GOOD, inSequence, shows } from "./support/common.mjs";
import { VSCode } from "./support/vscode.mjs";

const MARKUP = '(module (func $"<img src=x> [a](command:b)" (export "f") (call 0)))\n';
const CASES = [0, 1, 2, 3, 4, 5];
// A wide row of blocks, above a long chain of them.
const SPRAWLING = `(module (func $sprawling (export "f") (param i32)
  block $out ${CASES.map(() => "block").join(" ")}
  local.get 0 br_table ${CASES.join(" ")}
  ${CASES.map((value) => `end i32.const ${value} call $sprawling br $out`).join("\n")}
  end
  ${"local.get 0 if i32.const 1 call $sprawling end\n".repeat(20)}))
`;

describe("VS Code's graph", () => {
  const workspace = folderWith({ "main.wat": GOOD, "markup.wat": MARKUP, "sprawl.wat": SPRAWLING });
  const code = new VSCode();
  const part = (selector, options) => code.graph().locator(selector, options);
  const title = () => part("#title").innerText();
  const notice = () => part("#notice").innerText();
  const button = (name) => code.graph().getByRole("button", { name, exact: true });
  const isInSight = (locator) =>
    locator.evaluate((element) => {
      const inner = element.getBoundingClientRect();
      const { left, top, right, bottom } = element.closest("main").getBoundingClientRect();
      return (
        inner.left >= left && inner.top >= top && inner.right <= right && inner.bottom <= bottom
      );
    });
  const jump = async (block, place) => {
    await part(".node", { hasText: block }).click();
    await code.hasJumpedTo(place);
  };
  const step = inSequence();
  before(() => code.start({ workspace }));
  after(() => code.stop());

  step("draws the function, and a click goes to a block's source", async () => {
    await code.open("main.wat");
    await code.goTo(8, 5);
    await code.action(0, "Show Control Flow Graph").click();
    await eventually(async () => assert.equal(await part(".node").count(), 4));
    await code.replace(10, 17, 2, "32");
    await code.goTo(8, 5);
    await jump("0x20", /Ln 10, Col 7\b/);
  });

  step("links a stale graph to where its source has moved, and keeps its switches", async () => {
    await code.replace(13, 7, 3, "i64");
    await code.replace(8, 1, 0, "\n".repeat(8));
    await shows(notice, /^Stale: \$pick has an error on line 2\d/);
    await jump("0x20", /Ln 18, Col 7\b/);
    assert.ok(await button("show the module").isVisible());
    await code.replace(21, 7, 3, "i32");
    await shows(notice, /^$/);
  });

  step("switches between the function and the module", async () => {
    await button("show the module").click();
    await shows(title, /^MIR of the module in main.wat$/);
    assert.equal(await part(".cluster").count(), 2);
    await button("show the function").click();
    await shows(title, /^MIR of \$pick/);
  });

  step("opens a large graph at its entry block, and fits it on request", async () => {
    await code.preview("sprawl.wat");
    await code.goTo(3, 3);
    await shows(title, /\$sprawling/);
    const entry = part(".node", { hasText: "Block0:" });
    await eventually(async () => assert.ok(await isInSight(entry)));
    assert.ok(!(await isInSight(part("svg"))));
    await button("fit").click();
    await eventually(async () => assert.ok(await isInSight(part("svg"))));
    await button("Zoom in").click();
    await eventually(async () => assert.ok(!(await isInSight(part("svg")))));
  });

  step("keeps markup in a name as text", async () => {
    await code.preview("markup.wat");
    await shows(title, /markup.wat/);
    await code.clickInLine(0, "module", 120);
    await shows(title, /<img src=x>/);
    assert.equal(await part("img, a").count(), 0);
  });

  step("stays with its file when locked, also after a reload", async () => {
    await code.graph().getByLabel("optimized").check();
    await code.graph().getByLabel("pinned").check();
    await shows(() => code.tabs(1), /^Graph: markup.wat$/);
    await code.preview("main.wat");
    await code.reload();
    await shows(title, /<img src=x>.*\(optimized\) in markup.wat$/);
    await code.graph().getByLabel("pinned").uncheck();
    await shows(title, /in main.wat$/);
  });
});
