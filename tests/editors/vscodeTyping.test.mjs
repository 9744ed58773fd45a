import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { eventually, folderWith, inSequence, loses, PROJECT, shows } from "./support/common.mjs";
import {
  burst,
  endsInOfferedWord,
  LOOP_HEADER,
  LOOP_LINES,
  pasteOverAll,
  sample,
  typedLines,
  widthAfterEnter,
  withoutMargins,
} from "./support/typing.mjs";
import { VSCode } from "./support/vscode.mjs";

const lines = (...texts) => texts.join("\n");
const HEAD = lines("(module", "  (func (param $n i32) (param $len i32) (local $i i32)");

test("VS Code's guess after Enter, which the server's correction would hide", () => {
  const path = join(PROJECT, "editors/vscode/language-configuration.json");
  const { onEnterRules } = JSON.parse(readFileSync(path, "utf8"));
  for (const [wanted, examples] of Object.entries({
    indent: [
      "(module",
      "(func $f (param (ref $t))",
      "(then",
      "loop $l (result i32)",
      "else ;; end",
    ],
    none: ["block nop end", ";; if (", "nop ;; (", "(i32.add (i32.const 1) (i32.const 2))", "end"],
    outdent: ["(br $done))", "end)"],
  })) {
    for (const line of examples) {
      const rule = onEnterRules.find(({ beforeText }) => new RegExp(beforeText).test(`  ${line}`));
      assert.equal(rule?.action.indent ?? "none", wanted, line);
    }
  }
});

describe("Typing in VS Code, with default settings", () => {
  const workspace = folderWith({
    ".vscode/settings.json": "{}",
    "main.wat": "(module (func i32.ad))",
    "other.lua": "if a then\nb()\nend\n",
  });
  const code = new VSCode();
  const step = inSequence();
  before(() => code.start({ workspace }));
  after(() => code.stop());

  const type = (text) => burst(code, text);
  const choice = () => code.read(code.page.locator(".suggest-widget.visible .focused .label-name"));
  const offers = (word) => eventually(async () => assert.equal(await choice(), word));
  const isAt = (line, width) =>
    shows(() => code.status(), new RegExp(`Ln ${line}, Col ${width + 1}\\b(?! \\()`));
  const saves = (text, name = "main.wat") =>
    eventually(async () => {
      await code.press("Control+s");
      assert.equal(code.saved(name), text);
    });

  /** Pastes a text over the file, and puts the cursor at its `‸`. */
  async function startWith(marked) {
    const text = marked.replace("‸", "");
    await pasteOverAll(code, text);
    await saves(text);
    const above = marked.split("‸")[0].split("\n");
    if (marked.includes("‸")) await code.goTo(above.length, above.at(-1).length + 1);
  }

  step("starts", async () => {
    await code.open("main.wat");
    await shows(() => code.errorCount(), /^1$/);
  });

  for (const name of ["flat.wat", "folded.wat"]) {
    const text = sample(name).trimEnd();

    step(`${name}, waiting for each popup before Enter`, async () => {
      await startWith("");
      for (const [index, line] of text.split("\n").entries()) {
        if (index > 0) await code.press("Enter");
        if (line) await isAt(index + 1, widthAfterEnter(line));
        await type(line.trim());
        if (endsInOfferedWord(line)) await offers(line.split(/[ (]/).at(-1));
      }
      await saves(text);
      await shows(() => code.errorCount(), /^0$/);
    });

    step(`${name}, waiting for nothing`, async () => {
      await startWith("");
      // The bursts end inside words too, where a popup or a correction may get in.
      for (const keys of typedLines(text)
        .join("\n")
        .match(/[^]{1,7}/g))
        await type(keys);
      await saves(text);
    });
  }

  step("Enter takes a word that is not complete, and `end` and `else` move out", async () => {
    await startWith(lines(HEAD, "    local.get $n", "    if‸))"));
    for (const [line, typed, word] of [
      [5, "el", "else"],
      [6, "en", "end"],
    ]) {
      await code.press("Enter");
      await isAt(line, 6);
      await type(typed);
      await offers(word);
      await code.press("Enter");
      await isAt(line, 4 + word.length);
    }
    await saves(lines(HEAD, "    local.get $n", "    if", "    else", "    end))"));
  });

  step("a `)` that was added is stepped over lines later, also in a comment", async () => {
    for (const [first, rest] of [
      ["(; one", "two ;)"],
      ["(module", "  (func))"],
    ]) {
      await startWith("");
      await type(first);
      await saves(`${first})`);
      await type(`\n${rest.trim()}`);
      await saves(lines(first, rest));
    }
  });

  step("a block that ends on its line indents nothing", async () => {
    await startWith(lines(HEAD, "    ‸))"));
    await type("block nop end\nnop");
    await saves(lines(HEAD, "    block nop end", "    nop))"));
  });

  step("a correction is undone with the key that caused it", async () => {
    const text = lines(HEAD, "    (block", "      (loop", "        (nop)))‸))");
    await startWith(text);
    await code.press("Enter");
    await isAt(6, 4);
    await code.press("Control+z");
    await saves(text.replace("‸", ""));
  });

  step("a snippet after `(`, with Tab going from name to name", async () => {
    await startWith(lines(HEAD, "    ‸))"));
    await type("(for");
    await offers("for");
    await code.press("Tab");
    await shows(() => code.text(0), /\$done/);
    for (const name of ["out", "again", "i", "n"]) {
      await type(name);
      await shows(() => code.text(0), new RegExp(`\\$${name}\\b[^]*\\(br `));
      await code.press("Tab");
    }
    await type("(nop)");
    await saves(
      lines(
        HEAD,
        "    (block $out",
        "      (loop $again",
        "        (br_if $out (i32.ge_u (local.get $i) (local.get $n)))",
        "        (nop)",
        "        (local.set $i (i32.add (local.get $i) (i32.const 1)))",
        "        (br $again)))))",
      ),
    );
  });

  step("completing inside a name replaces all of it", async () => {
    await startWith(lines(HEAD, "    (drop (local.get $‸len))))"));
    await code.press("Control+Space");
    await offers("$n");
    await code.press("Enter");
    await saves(lines(HEAD, "    (drop (local.get $n))))"));
  });

  step("Reindent Lines, of a finished and an unfinished module", async () => {
    const text = sample("rare.wat");
    for (const wanted of [text, text.slice(0, text.indexOf("\n    catch_all"))]) {
      await startWith(withoutMargins(wanted).replace(/(?<=remark\n) {4}/, ""));
      await code.command("Reindent Lines");
      await saves(wanted);
    }
  });

  step("a loop has one error after each line, at the opener that lacks its `end`", async () => {
    await startWith(lines(`${lines(...LOOP_HEADER)}‸`, "  )", ")"));
    await code.command("View: Focus Problems");
    await code.press("Control+1");
    await code.hasFocus(0);
    const problems = () => code.read(code.page.locator(".markers-panel .monaco-list-rows"));
    const lineOf = (index) => LOOP_HEADER.length + index + 1;
    for (const [index, [line, opener]] of LOOP_LINES.entries()) {
      await type(`\n${line}`);
      const openerLine = lineOf(LOOP_LINES.findIndex(([typed]) => typed === opener));
      await eventually(async () => {
        const shown = await problems();
        assert.ok(shown.includes(`this \`${opener}\` has no \`end\``), shown);
        // The last place tells this error from that of the line before.
        for (const wanted of [openerLine, lineOf(index)]) {
          assert.match(shown, new RegExp(`Ln ${wanted},`));
        }
        assert.equal(await code.errorCount(), "1");
      });
      await code.press("Escape");
    }
    await type("\nend\nlocal.get $n");
    await shows(() => code.errorCount(), /^0$/);
    await code.press("Escape", "Control+j");
  });

  step("other languages keep their own Reindent Lines", async () => {
    await shows(() => code.status(), /no size/);
    await code.open("other.lua");
    await loses(() => code.status(), /no size/); // the extension has noticed the other editor
    await code.command("Reindent Lines");
    await saves("if a then\n    b()\nend\n", "other.lua");
    await code.open("main.wat");
  });

  step("Reindent Selected Lines", async () => {
    await startWith(lines("(func", "‸block", "nop", "end)"));
    await code.press("Shift+ArrowDown", "Shift+ArrowDown");
    await code.command("Reindent Selected Lines");
    await saves(lines("(func", "  block", "    nop", "end)"));
  });

  step('settings inside "[wat]" apply, also to Enter', async () => {
    await startWith(lines("(module", "  (func‸", "    (local $x i32)))"));
    await shows(() => code.lenses(0), /bytes/);
    code.configure({ "[wat]": { "wat-lsp.format.indent": 5, "wat-lsp.code-lens.size": false } });
    await loses(() => code.lenses(0), /bytes/);
    await code.goTo(2, 8);
    await code.press("Enter");
    await isAt(3, 7);
    await code.press("Control+s");
  });
});
