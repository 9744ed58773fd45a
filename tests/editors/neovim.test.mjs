import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import {
  BROKEN,
  eventually,
  folderWith,
  inSequence,
  GOOD,
  loses,
  shows,
} from "./support/common.mjs";
import { configWith, Neovim } from "./support/neovim.mjs";

describe("Neovim, with no configuration", () => {
  const workspace = folderWith({ "main.wat": BROKEN });
  const nvim = new Neovim({ workspace, file: "main.wat" });
  const stackIR = () => nvim.text("/stackIR/");
  const cursor = () => nvim.value(`vim.fn.bufname() .. ":" .. vim.fn.line(".")`);
  const step = inSequence();
  after(() => nvim.stop());

  step("shows the error, and clears it once it is mended and saved", async () => {
    await shows(
      () => nvim.diagnostics(),
      /^5: the second operand of `i32.add` must be i32, not i64\nhelp: `i32.wrap_i64`/,
    );
    await nvim.type(":5s/i64/i32/<CR>:w<CR>");
    await shows(() => nvim.diagnostics(), /^$/);
    assert.equal(readFileSync(join(workspace, "main.wat"), "utf8"), GOOD);
  });

  step("highlights flat code, and comments with ;;", async () => {
    assert.equal(await nvim.syntaxAt("^main.wat", "local.get 0"), "watInstruction");
    assert.equal(await nvim.value("vim.bo.commentstring"), ";; %s");
  });

  step("hovers, without links that it cannot follow", async () => {
    await nvim.type("2G0f$K");
    await shows(() => nvim.floats(), /\$scale.*bytes/s);
    assert.doesNotMatch(await nvim.floats(), /command:/);
  });

  step("opens StackIR beside the source, read-only and highlighted", async () => {
    await nvim.type("4G:WatStackIR<CR>");
    await shows(stackIR, /i32.const 4\s+i32.add\s+i32.mul/);
    assert.doesNotMatch(await stackIR(), /\$pick/);
    assert.equal(await cursor(), "main.wat:4");
    assert.equal(await nvim.value(`vim.bo[vim.fn.bufnr("/stackIR/")].modifiable`), false);
    assert.equal(await nvim.syntaxAt("/stackIR/", "i32.mul"), "watInstruction");
  });

  step("highlights the lines that come from the cursor's", async () => {
    await shows(() => nvim.highlighted("/stackIR/"), /^local.get \$x$/);
    await nvim.type("j");
    await shows(() => nvim.highlighted("/stackIR/"), /^i32.const 3\ni32.const 4\ni32.add\n\)$/);
  });

  step("follows an edit, and keeps the last good text while the code is broken", async () => {
    await nvim.type(":5s/const 4/const 5/<CR>");
    await shows(stackIR, /i32.const 5/);
    await nvim.type(":5s/const 5/const oops/<CR>");
    await shows(() => nvim.winbar("/stackIR/"), /Stale: .*line 5/);
    assert.match(await stackIR(), /i32.const 5/);
    await nvim.type(":5s/oops/6/<CR>");
    await shows(stackIR, /i32.const 6/);
    await loses(() => nvim.winbar("/stackIR/"), /Stale/);
  });

  step("follows the cursor to another function, and stays there between functions", async () => {
    await nvim.type("8G");
    await shows(stackIR, /func \$pick/);
    await nvim.type("6G:10s/10/11/ | 6<CR>");
    await shows(stackIR, /i32.const 11/);
    assert.doesNotMatch(await stackIR(), /func \$scale/);
    await nvim.type("3G");
    await shows(stackIR, /func \$scale/);
  });

  step("switches to optimized and to the module, and jumps to a line's source", async () => {
    await nvim.type("<C-w>lo");
    await shows(stackIR, /i32.const 9/);
    await nvim.type("oa");
    await shows(stackIR, /\(module.*i32.const 6.*\$pick/s);
    await nvim.type("/const 20<CR>");
    await shows(() => nvim.highlighted("^main.wat"), /^i32.const 20$/);
    await nvim.type("<CR>");
    await shows(cursor, /^main.wat:13$/);
  });

  step("opens size and MIR, which follow an edit too", async () => {
    await nvim.type("3G:WatSize module<CR>:WatMIR<CR>");
    await shows(() => nvim.text("/size/"), /optimized.*\$scale/s);
    await shows(() => nvim.text("/mir/"), /Block0:.*Int32.add/s);
    assert.equal(await nvim.syntaxAt("/mir/", "mul"), "watmirOpcode");
    assert.equal(await nvim.syntaxAt("/size/", "$scale"), "watsizeName");
    const size = await nvim.text("/size/");
    await nvim.type(":5s/const 6/const 65536/<CR>:WatMIR!<CR>");
    await shows(() => nvim.text("/mir/"), /Int32.constant 0x10003/);
    await eventually(async () => assert.notEqual(await nvim.text("/size/"), size));
  });

  step("builds", async () => {
    await nvim.type(":WatBuild! dts<CR>");
    await shows(() => nvim.messages(), /^Wrote main.wasm: \d+ bytes.$/);
    const { instance } = await WebAssembly.instantiate(readFileSync(join(workspace, "main.wasm")));
    assert.equal(instance.exports.scale(2), 2 * 0x10003);
    assert.match(readFileSync(join(workspace, "main.d.ts"), "utf8"), /readonly scale: \(/);
  });

  step("closes the views with their source", async () => {
    await nvim.type(":bdelete!<CR>");
    await loses(() => nvim.value(`vim.fn.execute("ls!")`), /wat-lsp:/);
    assert.equal(await nvim.value("vim.v.errmsg"), "");
  });
});

describe("Neovim's own LSP features", () => {
  const workspace = folderWith({ "main.wat": GOOD });
  const config = configWith(
    "{ format_on_save = true, code_lens = true, settings = { format = { indent = 4 } } }",
  );
  const nvim = new Neovim({ workspace, file: "main.wat", config });
  const source = () => nvim.text("^main.wat");
  const choose = (title) =>
    `:lua vim.lsp.buf.code_action({ apply = true, filter = function(a) return a.title:find("${title}") end })<CR>`;
  const step = inSequence();
  after(() => nvim.stop());

  step("inlay hints", async () => {
    await shows(() => nvim.hints(), /\$flag/);
  });

  step("completion", async () => {
    await nvim.type("11GS call $sc<C-x><C-o>");
    await shows(source, /^ *call \$scale$/m);
    await nvim.type("<Esc>");
  });

  step("a quick fix", async () => {
    await nvim.type(":4s/local.get/get_local/<CR>^l");
    await shows(() => nvim.diagnostics(), /^4: .*local.get/);
    await nvim.type(choose("local.get"));
    await shows(source, /\(local.get \$x\)/);
  });

  step("the menu has refactorings, then the views and Run, and savings last", async () => {
    const keepTitles =
      "vim.ui.select = function(items) vim.g.menu = vim.iter(items):map(function(one) return one.action.title end):join('|') end";
    await nvim.type(`:lua _G.select_ui = vim.ui.select; ${keepTitles}<CR>5G^lgra`);
    await shows(
      () => nvim.value(`vim.g.menu or ""`),
      /^(?!Save|Take|Run|Show).*Unfold.*\|Show StackIR.*\|Run.*\|Save .*\|Take every saving[^|]*$/,
    );
    await nvim.type(":lua vim.ui.select = _G.select_ui<CR>");
  });

  step("rename", async () => {
    await nvim.type(`2G0f$:lua vim.lsp.buf.rename("$times")<CR>`);
    await shows(source, /func \$times .*call \$times/s);
  });

  step("format on save, with the settings given to setup()", async () => {
    await nvim.type(":w<CR>");
    await shows(
      () => readFileSync(join(workspace, "main.wat"), "utf8"),
      /^ {4}\(func \$times.*^ {12}call \$times/ms,
    );
  });

  step("a code action opens the plugin's view", async () => {
    await nvim.type(`2G0f$${choose("MIR")}`);
    await shows(() => nvim.text("wat-lsp:*/mir/"), /Int32.mul/);
  });

  step("code lenses", async () => {
    await shows(
      () =>
        nvim.value(
          "vim.inspect(vim.lsp.codelens.get(vim.fn.has('nvim-0.12') == 1 and { bufnr = 0 } or 0))",
        ),
      /wat-lsp.stackIR/,
    );
  });
});

test("Neovim: one setting holds diagnostics back until a save", async (t) => {
  const config = configWith(`{ settings = { diagnostics = { trigger = "save" } } }`);
  const nvim = new Neovim({
    workspace: folderWith({ "main.wat": BROKEN }),
    file: "main.wat",
    config,
  });
  t.after(() => nvim.stop());
  await shows(() => nvim.diagnostics(), /must be i32, not i64/);
  await nvim.type(":5s/i64/i32/<CR>:WatStackIR<CR>");
  await shows(() => nvim.text("/stackIR/"), /i32.const 4/);
  assert.match(await nvim.diagnostics(), /must be i32, not i64/);
  await nvim.type(":w<CR>");
  await shows(() => nvim.diagnostics(), /^$/);
});

test("Neovim: names and columns survive a BOM, CRLF, other scripts and statusline codes", async (t) => {
  const text = '\ufeff(module\r\n\t(func $"%{1+1}é" (; 日本 🦀 ;) (drop (i32.const 7))))\r\n';
  const nvim = new Neovim({ workspace: folderWith({ "a b%.wat": text }), file: "a b%.wat" });
  t.after(() => nvim.stop());
  await nvim.type("2G$hh:WatStackIR<CR>");
  await shows(() => nvim.winbar("/stackIR/"), /%\{1\+1\}é/);
  await nvim.type("<C-w>l/const 7<CR><CR>");
  await shows(() => nvim.value(`vim.fn.getline("."):sub(vim.fn.col("."))`), /^\(?i32.const 7\)/);
});
