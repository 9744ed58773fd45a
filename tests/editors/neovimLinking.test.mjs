import assert from "node:assert/strict";
import { after, describe } from "node:test";
import { eventually, folderWith, inSequence, shows, THREE_MODULES } from "./support/common.mjs";
import { Neovim } from "./support/neovim.mjs";

const DEFINITION = "<Cmd>lua vim.lsp.buf.definition()<CR>";

describe("A program of three modules in Neovim", () => {
  const nvim = new Neovim({ workspace: folderWith(THREE_MODULES), file: "main.wat" });
  const step = inSequence();
  after(() => nvim.stop());
  const is = (expression, value) =>
    eventually(async () => assert.deepEqual(await nvim.value(expression), value));
  const hasErrors = (count) => is("#vim.diagnostic.get(nil, { severity = 1 })", count);

  step("a misspelled import is an error, with a fix", async () => {
    await shows(() => nvim.diagnostics(), /2: lib\/alloc.wat has no export `"maloc"`/);
    const only = 'context = { only = { "quickfix" } }';
    await nvim.type(`2G0fm;<Cmd>lua vim.lsp.buf.code_action({ apply = true, ${only} })<CR>`);
    await shows(() => nvim.text(), /"alloc" "malloc"/);
    await hasErrors(0);
  });

  step("completion writes a whole import", async () => {
    await nvim.type('3Gcc(import "list" "pu<C-x><C-o>');
    const whole = /\(import "list" "push" \(func \$push \(param \$value i32\) \(result i32\)\)\)$/m;
    await shows(() => nvim.text(), whole);
    await nvim.type("<Esc>");
  });

  step("hover shows the exporter's comment, and definition opens its file", async () => {
    await nvim.type("5G0f$K");
    await shows(() => nvim.floats(), /Returns the address of new bytes/);
    await nvim.type(DEFINITION);
    await is("{ vim.fn.expand('%:t'), vim.fn.line('.'), vim.fn.col('.') }", ["alloc.wat", 3, 9]);
    await is("#vim.lsp.get_clients({ bufnr = 0 })", 1);
  });

  step("the importer follows an unsaved edit", async () => {
    await nvim.type('f"ax<Esc>');
    await hasErrors(1);
    await nvim.type("x");
    await hasErrors(0);
  });

  step("references and a rename reach a file that is not open", async () => {
    await nvim.type("grr");
    await is("#vim.fn.getqflist()", 5);
    await nvim.type("<Cmd>cclose<CR><Cmd>lua vim.lsp.buf.rename('reserve')<CR>");
    for (const name of ["alloc.wat", "list.wat", "main.wat"])
      await shows(() => nvim.text(name), /"reserve"/);
    await hasErrors(0);
  });

  step("definition leads into a binary's text", async () => {
    await nvim.type("<Cmd>hide edit user.wat<CR>");
    await is("{ vim.fn.expand('%:t'), #vim.lsp.get_clients({ bufnr = 0 }) }", ["user.wat", 1]);
    await nvim.type(`2G0f$${DEFINITION}`);
    await is("{ vim.fn.expand('%:t'), vim.fn.line('.') }", ["built.wasm", 4]);
  });
});
