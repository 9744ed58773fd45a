// No package registry of CI's has nvim-dap. Set NVIM_DAP to a checkout to test with it too.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { folderWith, inSequence, shows } from "./support/common.mjs";
import { configWith, Neovim } from "./support/neovim.mjs";
import { COUNTER } from "./support/programs.mjs";
import { READER } from "./support/programs.mjs";

const FILES = {
  "reader.wat": READER,
  ...COUNTER,
  "math.wat": `(module
  (func (export "area") (param $w i32) (param $h i32) (result i32)
    local.get $w
    local.get $h
    i32.mul))
`,
  "math.wast": `(assert_return (invoke "area" (i32.const 1) (i32.const 2)) (i32.const 2))
(assert_return (invoke "area" (i32.const 5) (i32.const 6)) (i32.const 30))
`,
};
const packages = folderWith({
  "pack/any/opt/nvim-dap/plugin/dap.lua": "",
  "pack/any/opt/nvim-dap/lua/dap.lua":
    "return { adapters = {}, configurations = {}, listeners = vim.defaulttable(), session = function() end }",
});
const WITH_STAND_IN = `vim.opt.packpath:append(${JSON.stringify(packages)})\n`;
// nvim-dap calls an adapter that is a function, when a session starts.
const RESOLVED = `(function(found)
  (vim.tbl_get(package.loaded, "dap", "adapters", "wat") or tostring)(function(one) found = one end)
  return found
end)()`;
const ADAPTER = `vim.inspect(${RESOLVED})`;

function start(t, config, file = "math.wat") {
  const nvim = new Neovim({ workspace: folderWith(FILES), file, config: WITH_STAND_IN + config });
  t.after(() => nvim.stop());
  return nvim;
}

describe("Neovim registers the debugger", () => {
  test("with an nvim-dap that is there, and keeps the user's configurations", async (t) => {
    const own = `vim.cmd("packadd nvim-dap") require("dap").configurations.wat = { "own" }\n`;
    const nvim = start(t, own + configWith(`{ cmd = { "env", "wat-lsp" } }`));
    await shows(
      () => nvim.value(ADAPTER),
      /args = \{ "wat-lsp", "debug" \},\s+command = "\/.*\/env"/,
    );
    assert.deepEqual(await nvim.value(`require("dap").configurations.wat`), ["own"]);
  });

  test("with one that is loaded later, and chooses the assertion at the cursor", async (t) => {
    const nvim = start(t, configWith(`{ run = { max_memory_size = 65536 } }`), "math.wast");
    await shows(() => nvim.value("vim.bo.filetype"), /wat/);
    assert.equal(await nvim.value(ADAPTER), "nil");
    await nvim.type("2G:packadd nvim-dap<CR>");
    await shows(() => nvim.value(ADAPTER), /command = "\/.*\/wat-lsp"/);
    await nvim.value(`${RESOLVED}.enrich_config(
      require("dap").configurations.wat[1], function(chosen) _G.chosen = chosen end)`);
    const chosen = () => nvim.value("vim.inspect(_G.chosen)");
    await shows(chosen, /assertion = 1,.*program = ".*math.wast",.*stopOnEntry = "auto"/s);
    assert.match(await chosen(), /maxMemorySize = 65536/);
  });

  test("with one that an autocommand loads", async (t) => {
    const lazily = `\nvim.cmd("autocmd FileType wat packadd nvim-dap")`;
    const nvim = start(t, configWith() + lazily);
    await shows(() => nvim.value(ADAPTER), /command = "\/.*\/wat-lsp"/);
  });
});

describe(
  "Debugging with nvim-dap",
  { skip: !process.env.NVIM_DAP && "NVIM_DAP is not set" },
  () => {
    const workspace = folderWith(FILES);
    const config = `vim.opt.runtimepath:append(${JSON.stringify(process.env.NVIM_DAP)})\n`;
    const nvim = new Neovim({ workspace, file: "math.wat", config: config + configWith() });
    const stack = () =>
      nvim.value(`vim.iter(
      vim.tbl_get(require("dap").session() or {}, "current_frame", "scopes", 1, "variables") or {}
    ):map(function(one) return one.name .. " = " .. one.value end):join(", ")`);
    const finish = async (pattern) => {
      await nvim.type(":DapContinue<CR>");
      await shows(() => nvim.value(`tostring(require("dap").session())`), /^nil$/);
      await shows(() => nvim.text("dap-repl"), pattern);
    };
    const step = inSequence();
    after(() => nvim.stop());

    step("stops at a breakpoint, steps both ways and finishes", async () => {
      await nvim.type("5G:DapToggleBreakpoint<CR>:DapContinue<CR>");
      await shows(() => nvim.value("vim.fn.getcmdprompt()"), /Arguments of area/);
      await nvim.type("6 7<CR>");
      await shows(stack, /^0: local.get \$w = 6 \(0x6\), 1: local.get \$h = 7 \(0x7\)$/);
      await nvim.type(`:lua require("dap").step_back()<CR>`);
      await shows(stack, /^0: local.get \$w = 6 \(0x6\)$/);
      await nvim.type(":DapStepOver<CR>");
      await shows(stack, /\$h = 7/);
      await finish(/\b42\b/);
    });

    step("debugs an assertion in the module beside the script", async () => {
      await nvim.type(":edit math.wast<CR>2G:DapContinue<CR>");
      await shows(stack, /= 5 .* = 6 /);
      assert.equal(await nvim.value(`vim.fn.expand("%:p")`), join(workspace, "math.wat"));
      await finish(/passed: area\(5, 6\) → 30/);
    });

    step("watches a linked file's memory, in both directions", async () => {
      const place = () => nvim.value(`vim.fn.expand("%:t") .. ":" .. vim.fn.line(".")`);
      await nvim.type(":edit main.wat<CR>4G:DapContinue<CR>");
      const frame = `vim.tbl_get(require("dap").session() or {}, "current_frame", "name") or ""`;
      await shows(() => nvim.value(frame), /_start/);
      await nvim.type(":DapStepInto<CR>");
      await shows(place, /counter.wat:5/);
      await nvim.type(":WatWatch 16:8 if i32.eq $count 2<CR>");
      await shows(() => nvim.messages(), /Watching the 8 bytes at 0x10 if/);
      await nvim.type(":DapContinue<CR>");
      await shows(place, /counter.wat:7/);
      await nvim.type(`:lua require("dap").reverse_continue()<CR>`);
      await shows(stack, /^0: global.get \$count = 2 .* = 65 /);
      await nvim.type(":WatWatch!<CR>");
      await shows(() => nvim.messages(), /Watching nothing/);
    });

    step("says that an edit needs a restart", async () => {
      await nvim.type("ggO<Esc>");
      await shows(() => nvim.messages(), /counter.wat has changed.*restart/);
      await nvim.type("u");
      await finish(/\b777\b/);
    });

    step("gives a program that reads a window to type in", async () => {
      const place = () => nvim.value("vim.fn.bufname() .. ' ' .. vim.fn.mode()");
      await nvim.type(":edit reader.wat<CR>10G:DapToggleBreakpoint<CR>:DapContinue<CR>");
      await shows(place, /^wat-input:\S* i$/);
      await nvim.type("hey<CR>");
      await shows(place, /^reader.wat n$/);
      await nvim.type(":DapContinue<CR>");
      await shows(place, /^wat-input:\S* i$/);
      await nvim.type("<C-d>");
      await shows(place, /^reader.wat n$/);
      await finish(/hey\n.*\b4\b/s);
    });

    step("keeps a breakpoint of an unwritten linked file on its code", async () => {
      await nvim.type(":edit counter.wat<CR>ggO<CR><Esc>7G:DapToggleBreakpoint<CR>");
      await nvim.type(":hide edit main.wat<CR>4G:DapContinue<CR>");
      await shows(() => nvim.value(`vim.fn.expand("%:t") .. vim.fn.getline(".")`), /global.set/);
      await nvim.type(":DapToggleBreakpoint<CR>");
      await finish(/\b777\b/);
    });

    step("asks for an unwritten buffer to be written", async () => {
      await nvim.type("ggO<Esc>:DapContinue<CR>");
      await shows(() => nvim.messages(), /Write the buffer first/);
    });
  },
);
