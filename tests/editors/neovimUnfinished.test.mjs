import assert from "node:assert/strict";
import { after, describe } from "node:test";
import { eventually, folderWith, inSequence, shows } from "./support/common.mjs";
import { configWith, Neovim } from "./support/neovim.mjs";
import { LOOP_HEADER as HEADER, LOOP_LINES as LINES } from "./support/typing.mjs";

describe("A loop that is being typed in Neovim", () => {
  const workspace = folderWith({ "main.wat": [...HEADER, "  )", ")", ""].join("\n") });
  const nvim = new Neovim({ workspace, file: "main.wat", config: configWith() });
  after(() => nvim.stop());
  const step = inSequence();

  step("starts", async () => {
    await shows(() => nvim.diagnostics(), /^3: /);
    await nvim.type(`${HEADER.length}GA`);
  });

  step("has one error after each line, at the opener that lacks its `end`", async () => {
    for (const [index, [line, opener]] of LINES.entries()) {
      await nvim.type(`<CR>${line}`);
      await eventually(async () => {
        const found = await nvim.value("vim.diagnostic.get()");
        const openerLine = HEADER.length + LINES.findIndex(([typed]) => typed === opener);
        assert.deepEqual(
          found.map((one) => [one.lnum, one.message]),
          [[openerLine, `this \`${opener}\` has no \`end\``]],
        );
        // The place where the code stops tells this error from that of the line before.
        const { range, relatedInformation = [] } = found[0].user_data.lsp;
        const stops = relatedInformation.find((one) => /stops here|after this/.test(one.message));
        assert.equal((stops?.location.range ?? range).start.line, HEADER.length + index);
      });
    }
  });

  step("has none after the last `end` and the result", async () => {
    await nvim.type("<CR>end<CR>local.get $n<Esc>");
    await shows(() => nvim.diagnostics(), /^$/);
  });
});
