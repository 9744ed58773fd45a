import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { folderWith, inSequence, shows } from "./support/common.mjs";
import { configWith, Neovim } from "./support/neovim.mjs";
import { HANGING_SCRIPT, READER, UPPER, UPPER_SCRIPT } from "./support/programs.mjs";

const PROGRAM = `(module
  (import "console" "log" (func $log (param i32)))
  (func $divide (param $a i32) (param $b i32) (result i32)
    (i32.div_s (local.get $a) (local.get $b)))
  (func (export "half") (param $n i32) (param $by i32) (result i32)
    (call $log (local.get $n))
    (call $divide (local.get $n) (local.get $by)))
  (func (export "spin")
    (call $log (i32.const 777))
    (loop $again (br $again))))
`;
const SCRIPT = `(module (func (export "add") (param i32 i32) (result i32)
  (i32.sub (local.get 0) (local.get 1))))
(assert_return (invoke "add" (i32.const 2) (i32.const 0)) (i32.const 2))
(assert_return (invoke "add" (i32.const 2) (i32.const 2)) (i32.const 4))
`;

function quickfix(nvim) {
  return nvim.value(`vim.iter(vim.fn.getqflist()):map(function(item)
    return ("%s:%d: %s"):format(vim.fn.bufname(item.bufnr), item.lnum, item.text)
  end):join("\\n")`);
}

const lastMessage = (nvim) => nvim.value(`_G.messages[#_G.messages] or ""`);

describe("Running in Neovim", () => {
  const workspace = folderWith({
    "main.wat": PROGRAM,
    "add.wast": SCRIPT,
    "upper.wat": UPPER,
    "upper.wast": UPPER_SCRIPT,
    "reader.wat": READER,
    "hang.wast": HANGING_SCRIPT,
  });
  const nvim = new Neovim({ workspace, file: "main.wat" });
  const output = () => nvim.text("wat-output:");
  const beside = () =>
    nvim.value(`vim.iter(vim.api.nvim_buf_get_extmarks(
      0, vim.api.nvim_create_namespace("wat-lsp.results"), 0, -1, { details = true }
    )):map(function(mark) return (mark[2] + 1) .. ": " .. mark[4].virt_text[1][1] end):join("\\n")`);
  const counts = () =>
    nvim.value(`vim.iter(vim.api.nvim_buf_get_extmarks(
      0, vim.api.nvim_create_namespace("wat-lsp.counts"), 0, -1, { details = true }
    )):map(function(mark)
      local label = vim.tbl_get(mark[4], "virt_text", 1, 1) or ""
      return vim.trim(("%d %s %s"):format(mark[2] + 1, mark[4].line_hl_group or mark[4].sign_hl_group, label))
    end):join("\\n")`);
  const step = inSequence();
  after(() => nvim.stop());

  step("asks for the arguments, and shows the result and the output", async () => {
    await nvim.type("6G:WatRun<CR>");
    await shows(() => nvim.value("vim.fn.getcmdprompt()"), /half \(\$n: i32, \$by: i32\)/);
    await nvim.type("84 2<CR>");
    await shows(beside, /^5: half\(84, 2\) → 42$/);
    assert.match(await output(), /console\.log.*84/);
    assert.equal(await nvim.value("vim.fn.bufname()"), "main.wat");
  });

  step("runs the unsaved text with the same arguments", async () => {
    await nvim.type(":4s/div_s/rem_s/<CR>");
    await shows(beside, /^$/);
    await nvim.type("6G:WatRun!<CR>");
    await shows(beside, /^5: half\(84, 2\) → 0$/);
  });

  step("marks a trap at its line until the next edit, and lists the frames", async () => {
    await nvim.type(":WatRun 1 0<CR>");
    await shows(() => quickfix(nvim), /^main.wat:4: .*divide by zero.*\nmain.wat:7: called from/);
    await shows(() => nvim.diagnostics(), /^4: .*divide by zero/m);
    await nvim.type("Go<Esc>");
    await shows(() => nvim.diagnostics(), /^$/);
  });

  step("shows output while a loop goes on, and stops it", async () => {
    await nvim.type("9G:WatRun<CR>");
    await shows(output, /777/);
    await nvim.type(":WatStop<CR>");
    await shows(() => nvim.winbar("wat-output:"), /Stopped/);
    await nvim.type(":WatProfile<CR>");
    await shows(async () => (await nvim.winbar("wat-output:")) + (await output()), /Running.*777/s);
    await nvim.type(":WatStop<CR>");
    await shows(output, /instructions ran.*No plain run was timed/s);
    await nvim.type("3G:WatRun 9 4<CR>");
    await shows(() => lastMessage(nvim), /^\$divide\(9, 4\) → 1$/);
    assert.equal(await quickfix(nvim), "");
  });

  step("stops when its buffer is closed", async () => {
    await nvim.type("9G:WatRun<CR>");
    await shows(output, /777/);
    await nvim.type(":edit!<CR>");
    await shows(() => nvim.winbar("wat-output:"), /Stopped/);
  });

  step("lists a script's failure, and nothing once it passes", async () => {
    await nvim.type(":edit add.wast<CR>");
    await nvim.type(":WatTest<CR>");
    await shows(() => quickfix(nvim), /^add.wast:4: .*4.*0[^\n]*$/);
    await nvim.type(":3WatTest<CR>");
    await shows(() => lastMessage(nvim), /^1 passed$/);
    await nvim.type(":2s/sub/add/<CR>:WatTest<CR>");
    await shows(() => lastMessage(nvim), /^2 passed$/);
    assert.equal(await quickfix(nvim), "");
  });

  step("keeps the failures before a command that hangs, and names that", async () => {
    await nvim.type(":edit! hang.wast<CR>");
    await nvim.type(":WatTest<CR>");
    await shows(() => nvim.value(`vim.fn.getbufvar("wat-output:", "title")`), /line 3/);
    await nvim.type(":WatStop<CR>");
    await shows(() => quickfix(nvim), /^hang.wast:2: .*trap.*\nhang.wast:3: it was stopped here$/);
  });

  step("takes buffers, and profiles with the same ones until the next edit", async () => {
    await nvim.type(":edit upper.wat<CR>");
    await nvim.type("4G:WatRun 8 11 --write 8=a\\21b --read 8:3<CR>");
    await shows(output, /8:3 "A!B"\n.*41 21 42/);
    await nvim.type(":WatProfile!<CR>");
    await shows(output, /"A!B".*\n52 instructions ran. These are counts.*A plain run took/s);
    assert.match(await counts(), /^4 WatHot1 3×, 2% of.*\n5 WatHot5 3×, 29% .*\n7 WatHot4 2×/);
    await nvim.type("Go<Esc>");
    await shows(counts, /^$/);
  });

  step("shows coverage as signs", async () => {
    await nvim.type("u:WatCoverage<CR>");
    await shows(counts, /^4 WatCovered\n5 WatPartlyCovered missed: then\n7 WatNotCovered\n8 WatC/);
    assert.match(await lastMessage(nvim), /^1 passed; covered 4 of 5 lines/);
  });

  step("gives a program that reads a window to type in", async () => {
    const place = () => nvim.value("vim.fn.bufname() .. ' ' .. vim.fn.mode()");
    await nvim.type(":edit reader.wat<CR>");
    await nvim.type(":WatRun<CR>");
    await shows(place, /^wat-input:\S* i$/);
    await nvim.type("héx<BS>y<CR>");
    await shows(output, /^héy\nhéy\n/);
    await nvim.type("ab<C-d><C-d>");
    await shows(() => lastMessage(nvim), /^count\(\) → 7$/);
    await shows(place, /^reader.wat n$/);
  });
});

describe("Neovim's Run lens", () => {
  const config = configWith(`{ code_lens = true, settings = { ["code-lens"] = {
    size = false, references = false, views = false } } }`);
  const workspace = folderWith({ "main.wat": PROGRAM });
  const nvim = new Neovim({ workspace, file: "main.wat", config });
  const lenses = () =>
    nvim.value(`vim.iter(vim.lsp.codelens.get({ bufnr = 0 })):map(function(item)
      return item.lens.command and item.lens.command.title or ""
    end):join("\\n")`);
  const step = inSequence();
  after(() => nvim.stop());

  step("asks for the arguments, shows the result and remembers them", async () => {
    await shows(lenses, /Run\nProfile/);
    await nvim.value(
      `rawset(vim.ui, "select", function(items, _, choose) choose(items[1]) end) and 1`,
    );
    await nvim.type("5G:lua vim.lsp.codelens.run()<CR>");
    await shows(() => nvim.value("vim.fn.getcmdprompt()"), /Arguments of half/);
    await nvim.type("10 5<CR>");
    await shows(lenses, /half\(10, 5\) → 2/);
    await nvim.type(":WatRun<CR>");
    await shows(() => nvim.value("vim.fn.getcmdline()"), /^10 5$/);
    await nvim.type("<Esc>");
  });
});

test("Neovim: the option `run` supplies imports", async (t) => {
  const workspace = folderWith({
    "app/lib.wat": '(module (func (export "answer") (result i32) i32.const 42))',
    "app/main.wat": `(module
      (import "lib" "answer" (func $answer (result i32)))
      (import "env" "seed" (func $seed (result i32)))
      (func (export "main") (result i32) (i32.add (call $answer) (call $seed))))`,
  });
  const options = `{ run = { unknown_imports_default = true } }`;
  const nvim = new Neovim({ workspace, file: "app/main.wat", config: configWith(options) });
  t.after(() => nvim.stop());
  await nvim.type(":WatRun<CR>");
  await shows(() => lastMessage(nvim), /^main\(\) → 42$/);
});

test("Neovim: a code action runs a comment's arguments", async (t) => {
  const workspace = folderWith({
    "main.wat": ';; run: 7\n(func (export "same") (param i32) (result i32) local.get 0)\n',
  });
  const nvim = new Neovim({ workspace, file: "main.wat" });
  t.after(() => nvim.stop());
  await nvim.type(":WatRun 1<CR>");
  await shows(() => lastMessage(nvim), /^same\(1\) → 1$/);
  const filter = `filter = function(a) return a.title == "Run same with 7" end`;
  await nvim.type(`2G<Cmd>lua vim.lsp.buf.code_action({ apply = true, ${filter} })<CR>`);
  await shows(() => lastMessage(nvim), /^same\(7\) → 7$/);
});

test("Neovim: runs a component's export with its values", async (t) => {
  const workspace = folderWith({
    "main.wat": `(component
      (core module $m (func (export "f") (param i32 i32) (result i32)
        (i32.div_u (local.get 0) (local.get 1))))
      (core instance $i (instantiate $m))
      (func (export "share") (param "of" (tuple char u8)) (result u32)
        (canon lift (core func $i "f"))))`,
  });
  const nvim = new Neovim({ workspace, file: "main.wat" });
  t.after(() => nvim.stop());
  await nvim.type(":WatRun ('T', 2)<CR>");
  await shows(() => lastMessage(nvim), /^share\(\('T', 2\)\) → 42$/);
  await nvim.type(":WatRun ('T', 0)<CR>");
  await shows(() => quickfix(nvim), /main.wat:3: /);
});
