-- The plugin's user commands.
local server = require("wat-lsp.server")

local M = {}

--- Creates a command that takes a bang, and any of `words`.
local function create_with_words(name, words, description, action)
  vim.api.nvim_create_user_command(name, function(call)
    for _, word in ipairs(call.fargs) do
      if not vim.list_contains(words, word) then
        local message = (":%s takes %s, not `%s`."):format(name, table.concat(words, " or "), word)
        return vim.notify(message, vim.log.levels.ERROR)
      end
    end
    action(call)
  end, {
    desc = description,
    bang = true,
    nargs = "*",
    complete = function(prefix)
      return vim.tbl_filter(function(word)
        return vim.startswith(word, prefix)
      end, words)
    end,
  })
end

local function create_view_command(name, kind, words, description)
  create_with_words(name, words, description, function(call)
    local stack_ir = vim.list_contains(call.fargs, "stack-ir")
    require("wat-lsp.views").open(kind, {
      optimize = call.bang and "full" or stack_ir and "stack-ir" or "none",
      module = vim.list_contains(call.fargs, "module"),
      passes = vim.list_contains(call.fargs, "passes"),
      modifiers = call.smods,
    })
  end)
end

local function compare(call)
  require("wat-lsp.views").open("diff", {
    optimize = call.bang and "full" or "none",
    module = true,
    old = call.args ~= "" and vim.fn.fnamemodify(call.fargs[1], ":p"),
    modifiers = call.smods,
  })
end

local function build(call)
  local argument = {
    optimize = call.bang and "full" or "none",
    debug = vim.list_contains(call.fargs, "debug"),
    sourceMap = vim.list_contains(call.fargs, "source-map"),
    dts = vim.list_contains(call.fargs, "dts"),
  }
  server.execute(server.ready_buffer(), "build", argument, function(err, result)
    if err then
      vim.notify("Nothing was built: " .. err.message, vim.log.levels.ERROR)
    else
      vim.notify(
        ("Wrote %s: %d bytes."):format(vim.fn.fnamemodify(result.path, ":."), result.bytes)
      )
    end
  end)
end

local function open_log()
  vim.cmd.split({ vim.lsp.log.get_filename(), magic = { file = false } })
  vim.cmd("normal! G")
end

local function restart()
  server.restart()
  require("wat-lsp.binaries").reattach()
end

--- Creates the autocommands through which `:edit`, and so a session, opens a binary or a view.
local function create_readers()
  local group = vim.api.nvim_create_augroup("wat-lsp.readers", {})
  vim.api.nvim_create_autocmd("BufReadCmd", {
    group = group,
    pattern = { "*.wasm", "wat-lsp://*" },
    nested = true,
    callback = function(event)
      if vim.startswith(event.match, "wat-lsp://") then
        require("wat-lsp.views").restore(event.buf)
      elseif not event.match:find("^%a[%w+.-]*://") then -- a URL is another plugin's to read
        require("wat-lsp.binaries").read(event.buf)
      end
    end,
  })
end

local function test(call, members)
  require("wat-lsp.running").test(call.range > 0 and { call.line1, call.line2 } or nil, members)
end

local function create_running_commands()
  vim.api.nvim_create_user_command("WatRun", function(call)
    require("wat-lsp.running").run(call.args, call.bang)
  end, { desc = "Run a function", nargs = "*", bang = true })
  vim.api.nvim_create_user_command("WatProfile", function(call)
    require("wat-lsp.running").run(call.args, call.bang, true)
  end, { desc = "Run a function, and count its instructions", nargs = "*", bang = true })
  vim.api.nvim_create_user_command("WatTest", function(call)
    test(call, { optimize = call.bang and "full" or "none" })
  end, { desc = "Run a script's assertions", range = true, bang = true })
  vim.api.nvim_create_user_command("WatCoverage", function(call)
    test(call, { coverage = true })
  end, { desc = "Run a script's assertions, and show what they cover", range = true })
  vim.api.nvim_create_user_command("WatStop", function()
    require("wat-lsp.running").stop()
  end, { desc = "Stop the running program" })
  vim.api.nvim_create_user_command("WatWatch", function(call)
    require("wat-lsp.watchpoints").change(vim.trim(call.args), call.bang)
  end, { desc = "Stop the debugger at writes to a global or to memory", nargs = "*", bang = true })
end

function M.create()
  create_readers()
  create_running_commands()
  create_view_command("WatStackIR", "stackIR", { "module", "stack-ir", "passes" }, "Show StackIR")
  create_view_command("WatSize", "size", { "module" }, "Show the binary size")
  create_view_command("WatMIR", "mir", { "module", "passes" }, "Show MIR")
  create_view_command("WatAsm", "asm", { "module" }, "Show machine code")
  vim.api.nvim_create_user_command("WatDiff", compare, {
    desc = "Compare with a file, or with the last commit",
    bang = true,
    nargs = "?",
    complete = "file",
  })
  create_with_words("WatBuild", { "debug", "source-map", "dts" }, "Write a .wasm file", build)
  vim.api.nvim_create_user_command("WatLocate", function(call)
    require("wat-lsp.locate").run(call)
  end, { desc = "Go to an offset in the binary", nargs = "*", range = true })
  vim.api.nvim_create_user_command("WatRestart", restart, { desc = "Restart wat-lsp" })
  vim.api.nvim_create_user_command("WatLog", open_log, { desc = "Open the LSP log" })
end

return M
