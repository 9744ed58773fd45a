import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import {
  binaryWithLongText,
  eventually,
  folderWith,
  GOOD,
  inSequence,
  loses,
  pathWithoutServer,
  PATIENCE_MS,
  program,
  shows,
} from "./support/common.mjs";
import { Neovim } from "./support/neovim.mjs";

function compiled(text) {
  const cwd = folderWith({ "main.wat": text });
  execFileSync(program("wat-lsp"), ["build", "main.wat"], { cwd, stdio: "pipe" });
  return readFileSync(join(cwd, "main.wasm"));
}

const BINARY = compiled(GOOD);

describe("Neovim, with a .wasm file", () => {
  const workspace = folderWith({ "main.wasm": BINARY, "other.wasm": BINARY });
  const path = join(workspace, "main.wasm");
  const nvim = new Neovim({ workspace, file: "main.wasm" });
  const text = () => nvim.text("^main.wasm");
  const attempt = (command) => nvim.value(`select(2, pcall(vim.cmd, [[${command}]]))`);
  const step = inSequence();
  after(() => nvim.stop());

  step("shows read-only text, with hover and views", async () => {
    await shows(text, /\(module.*i32.mul/s);
    assert.equal(await nvim.value("vim.bo.modifiable or vim.bo.modified"), false);
    await nvim.type("/i32.mul<CR>K");
    await shows(() => nvim.floats(), /i32.mul/);
    await nvim.type(":WatMIR<CR>:WatSize module<CR>");
    await shows(() => nvim.text("/mir/"), /Int32.mul/);
    await shows(() => nvim.text("/size/"), /optimized/);
  });

  step("offers views, but neither a rename nor an action that edits", async () => {
    const answer = (method, params) =>
      nvim.value(`vim.json.encode(vim.lsp.get_clients({ bufnr = 0 })[1]:request_sync(
        "textDocument/${method}", ${params}, ${PATIENCE_MS}, vim.fn.bufnr()))`);
    await nvim.type("/i32.add<CR>");
    await shows(() => nvim.value(`vim.fn.getline(".")`), /i32.add/);
    const range = `vim.lsp.util.make_range_params(0, "utf-8")`;
    const actions = await answer(
      "codeAction",
      `vim.tbl_extend("keep", ${range}, { context = { diagnostics = {} } })`,
    );
    const kinds = JSON.parse(actions).result.map(({ kind }) => kind);
    assert.ok(kinds.includes("source.view"), actions);
    assert.deepEqual(
      kinds.filter((kind) => !/^source\.(view|run)/.test(kind)),
      [],
    );
    await nvim.type("gg/(func<CR>f;lgrn");
    await shows(() => nvim.messages(), /read-only/);
    assert.equal(await nvim.value("vim.v.errmsg"), "");
  });

  step("never writes the text over a binary, but does to a .wat file", async () => {
    for (const command of ["w", "w!", "noautocmd w!", "1,2w!", "w >>", "w! ./main.wasm"]) {
      assert.match(await attempt(command), /E382/, command);
    }
    for (const command of ["w! other.wasm", "1w! other.wasm", "w >> other.wasm"]) {
      assert.match(await attempt(command), /this is text/, command);
    }
    assert.deepEqual(readFileSync(path), BINARY);
    assert.deepEqual(readFileSync(join(workspace, "other.wasm")), BINARY);
    await attempt("w copy.wat");
    assert.match(readFileSync(join(workspace, "copy.wat"), "utf8"), /i32.mul/);
  });

  for (const [name, spoil, reason] of [
    ["empty", () => writeFileSync(path, ""), /main.wasm: .*(empty|end)/],
    ["truncated", () => writeFileSync(path, BINARY.subarray(0, 40)), /main.wasm: .*(end|length)/],
    ["deleted", () => rmSync(path), /cannot read .*main.wasm/],
  ]) {
    step(`says that it is ${name}, and recovers`, async () => {
      spoil();
      await shows(text, reason);
      await shows(() => nvim.diagnostics(), reason);
      await shows(() => nvim.winbar("/size/"), reason);
      writeFileSync(path, BINARY);
      await shows(text, /i32.mul/);
      await loses(() => nvim.diagnostics(), reason);
      await shows(() => nvim.winbar("/size/"), /^ [^:…]* in main.wasm/);
    });
  }

  step("shows a very long text without the server, and recovers", async () => {
    writeFileSync(path, binaryWithLongText());
    await shows(() => nvim.diagnostics(), /over 50 MiB/);
    await shows(() => nvim.winbar("/size/"), /over 50 MiB/);
    assert.equal(await nvim.value(`vim.fn.line("$")`), 60_003);
    assert.equal(await nvim.value("#vim.lsp.get_clients({ bufnr = 0 })"), 0);
    writeFileSync(path, BINARY);
    await loses(() => nvim.diagnostics(), /over 50 MiB/);
    await shows(text, /i32.mul/);
    await shows(() => nvim.winbar("/size/"), /^ [^:…]* in main.wasm/);
    await shows(() => nvim.text("/size/"), /scale/);
  });

  step("follows a change, also after :edit and :WatRestart", async () => {
    await nvim.type(":edit<CR>:WatRestart<CR>");
    writeFileSync(path, compiled(GOOD.replace("i32.mul", "i32.xor")));
    await shows(text, /i32.xor/);
    await nvim.type("/i32.xor<CR>");
    await shows(() => nvim.text("/mir/"), /Xor/);
  });

  step("is in step with a new server after a change that none saw", async () => {
    await nvim.value("vim.lsp.get_clients()[1]:stop(true)");
    await eventually(async () => assert.equal(await nvim.value("#vim.lsp.get_clients()"), 0));
    writeFileSync(path, compiled(GOOD.replace("i32.mul", "i32.xor").replace("i32.add", "i32.or")));
    await shows(text, /not running/);
    await nvim.type(":WatRestart<CR>");
    await shows(text, /i32.or/);
    await nvim.type("/i32.or<CR>");
    await shows(() => nvim.text("/mir/"), /\bOr\b/);
  });

  step("becomes an ordinary source with :saveas", async () => {
    await nvim.type(":saveas mine.wat<CR>:%s/i32.xor/i32.sub/<CR>:w<CR>");
    await shows(() => readFileSync(join(workspace, "mine.wat"), "utf8"), /i32.sub/);
    await shows(() => nvim.text("/mir/"), /Int32.sub/);
  });

  step("leaves the bytes to ++bin", async () => {
    await nvim.type(":edit ++bin other.wasm<CR>:w same.wasm<CR>");
    await eventually(() => assert.deepEqual(readFileSync(join(workspace, "same.wasm")), BINARY));
  });
});

test("Neovim: a .wasm file says that it needs the server", async (t) => {
  const workspace = folderWith({ "main.wasm": BINARY });
  const nvim = new Neovim({ workspace, file: "main.wasm", env: { PATH: pathWithoutServer() } });
  t.after(() => nvim.stop());
  await shows(() => nvim.text(), /^;; wat-lsp is needed/);
});
