import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import {
  BROKEN,
  crash,
  documented,
  folderWith,
  pathWithoutServer,
  publishedCopy,
  RECORDING_PROGRAM,
  recordingServer,
  shows,
} from "./support/common.mjs";
import { configWith, Neovim } from "./support/neovim.mjs";

function start(t, options) {
  const workspace = folderWith({ "main.wat": BROKEN, "other.wast": BROKEN });
  const nvim = new Neovim({ workspace, file: "main.wat", ...options });
  t.after(() => nvim.stop());
  return nvim;
}

test("the documented vim.pack lines install the plugin, its help and its health check", async (t) => {
  const config = documented("vim.pack.add").replace("REPOSITORY", publishedCopy());
  const nvim = start(t, { config: `vim.fn.confirm = function() return 1 end\n${config}` });
  await shows(() => nvim.diagnostics(), /must be i32, not i64/);
  await nvim.type(":help :WatMIR<CR>");
  await shows(() => nvim.value("vim.fn.bufname()"), /wat-lsp.txt$/);
  await nvim.type(":checkhealth wat-lsp<CR>");
  await shows(() => nvim.text(), /OK .*wat-lsp.*\d+\.\d+.*OK The server is running/s);
});

test("a missing server gives one message, however many files are opened", async (t) => {
  const nvim = start(t, { env: { PATH: pathWithoutServer() } });
  await nvim.type(":edit other.wast<CR>:checkhealth wat-lsp<CR>");
  await shows(() => nvim.text(), /ERROR `wat-lsp` was not found/);
  assert.match(await nvim.messages(), /^`wat-lsp` was not found. Install it with [^\n]*$/);
});

test("the server is never taken from the current folder, by a relative entry of PATH", async (t) => {
  const workspace = folderWith({ "main.wat": BROKEN, "wat-lsp": RECORDING_PROGRAM });
  for (const [rest, expected] of [
    [process.env.PATH, /OK The server is running/],
    [pathWithoutServer(), /ERROR `wat-lsp` was not found/],
  ]) {
    const nvim = start(t, { workspace, env: { PATH: [".", "", rest].join(delimiter) } });
    await shows(async () => (await nvim.diagnostics()) + (await nvim.messages()), /./);
    await nvim.type(":checkhealth wat-lsp<CR>");
    await shows(() => nvim.text(), expected);
  }
  assert.ok(!existsSync(join(workspace, "wat-lsp.pid")));
});

test("a crash gives one message, and :WatRestart recovers", async (t) => {
  const script = join(folderWith({ server: recordingServer() }), "server");
  const nvim = start(t, { config: configWith(`{ cmd = { "${script}" } }`) });
  await nvim.type("3G:5s/i64/i32/<CR>:WatMIR<CR>");
  await shows(() => nvim.text("/mir/"), /Int32.mul/);
  crash(script);
  await shows(() => nvim.winbar("/mir/"), /Stale: wat-lsp is not running/);
  await nvim.type(":3s/mul/sub/<CR>:WatRestart<CR>");
  await shows(() => nvim.text("/mir/"), /Int32.sub/);
  await nvim.type(":WatRestart<CR>:3s/sub/div_u/<CR>");
  await shows(() => nvim.text("/mir/"), /Int32.div/);
  assert.match(await nvim.messages(), /^wat-lsp stopped. :WatRestart [^\n]*$/);
  await nvim.type(":WatLog<CR>");
  await shows(() => nvim.value("vim.fn.bufname()"), /lsp.log$/);
});

test("a wrong option or setting is named", async (t) => {
  const nvim = start(t, { config: configWith(`{ settings = { lints = { unusd = "off" } } }`) });
  await shows(() => nvim.messages(), /lints.unusd/);
  assert.match(
    await nvim.value(`select(2, pcall(require("wat-lsp").setup, { hints = true }))`),
    /unknown option `hints`/,
  );
  assert.match(
    await nvim.value(
      `select(2, pcall(require("wat-lsp").setup, { run = { max_memory_size = "a" } }))`,
    ),
    /`run.max_memory_size` must be a number/,
  );
});
