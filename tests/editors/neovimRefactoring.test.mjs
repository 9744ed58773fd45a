import { after, describe } from "node:test";
import { folderWith, GOOD, inSequence, shows } from "./support/common.mjs";
import { Neovim } from "./support/neovim.mjs";
import { GROWN } from "./support/strings.mjs";

describe("Refactoring in Neovim", () => {
  const nvim = new Neovim({
    workspace: folderWith({ "main.wat": GOOD, "words.wat": GROWN }),
    file: "main.wat",
  });
  const choose = (title) =>
    `<Cmd>lua vim.lsp.buf.code_action({ apply = true, filter = function(a) return a.title:find("${title}") end })<CR>`;
  const step = inSequence();
  after(() => nvim.stop());

  step("a refusal gives its reason", async () => {
    await shows(() => nvim.hints(), /\$flag/);
    await nvim.type(`2G0f$;${choose("Remove parameter")}`);
    await shows(() => nvim.messages(), /the function uses parameter `\$x`/);
  });

  step("the cursor ends on the name of an extracted function", async () => {
    await nvim.type(`<Esc>10GVj${choose("Extract a function")}<Esc>`);
    await shows(() => nvim.text(), /\(func \$extracted \(result i32\)\n +i32.const 10\n +call/);
    await shows(
      () => nvim.value(`vim.api.nvim_get_current_line():sub(vim.fn.col("."))`),
      /^\$extracted$/,
    );
  });

  step("making room lists the numbers that it would change, and asks", async () => {
    await nvim.type(":edit! words.wat<CR>");
    await shows(() => nvim.diagnostics(), /^5: this overwrites/m);
    await nvim.client.lua(
      `vim.ui.select = function(items, options, answer) vim.notify(options.prompt) answer(items[1], 1) end`,
    );
    await nvim.type(`5G^l${choose("Make room")}`);
    await shows(() => nvim.text(), /64\) \(i32.const 13\)\)\n.*const 77\) \(i32.const 6\)/);
    await shows(() => nvim.messages(), /line 8: .*\(i32.const 71\).* → 77/);
  });

  step("completion gives a string's address", async () => {
    await nvim.type("9GOi32.const uni<C-x><C-o>");
    await shows(() => nvim.text(), /^ *i32.const 77$/m);
  });
});
