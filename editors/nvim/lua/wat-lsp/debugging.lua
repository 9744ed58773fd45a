-- Registers `wat-lsp debug` with nvim-dap.
local config = require("wat-lsp.config")
local server = require("wat-lsp.server")

local M = {}

--- Adds the option `run` of setup() to a launch, and lets the user type unless it has `stdin`.
local function with_run_options(launch)
  return vim.tbl_extend("keep", launch, config.run_members(), { interactive = not launch.stdin })
end

--- Completes a configuration. One without a `program` debugs what is at the cursor.
local function complete(given, on_complete)
  if given.program then
    return on_complete(with_run_options(given))
  end
  local path = vim.api.nvim_buf_get_name(0)
  if vim.bo.modified or vim.fn.filereadable(path) == 0 then
    local message = "Write the buffer first: the debugger reads the file."
    return vim.notify(message, vim.log.levels.ERROR)
  end
  require("wat-lsp.choice").for_debugger(function(chosen)
    local defaults = { program = path, stopOnEntry = "auto" }
    on_complete(with_run_options(vim.tbl_extend("keep", given, chosen, defaults)))
  end)
end

--- Tells a session of an edit, so that it keeps breakpoints on their code and asks for a restart.
local function report_edit(session, buffer)
  if session and session.config.type == "wat" and vim.bo[buffer].filetype == "wat" then
    local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
    session:request("wat-lsp/edited", {
      source = { path = vim.api.nvim_buf_get_name(buffer) },
      text = table.concat(lines, "\n") .. "\n",
    })
  end
end

local function follow_edits()
  vim.api.nvim_create_autocmd({ "TextChanged", "InsertLeave" }, {
    group = vim.api.nvim_create_augroup("wat-lsp.edits", {}),
    callback = function(event)
      report_edit(require("dap").session(), event.buf)
    end,
  })
  -- A linked file may be unwritten. This comes before its breakpoints are sent.
  require("dap").listeners.before.event_initialized["wat-lsp"] = function(session)
    for _, buffer in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
      report_edit(session, buffer.bufnr)
    end
  end
  -- nvim-dap would show the answer only in its REPL, which may be closed.
  require("dap").listeners.after.event_output["wat-lsp"] = function(session, body)
    if session.config.type == "wat" and body.category == "important" then
      vim.notify(vim.trim(body.output), vim.log.levels.WARN)
    end
  end
end

--- Gives nvim-dap the command of the debugger, when a session starts.
local function adapter(on_adapter)
  local cmd = server.command()
  if not cmd then
    return vim.notify(server.missing_message() .. ".", vim.log.levels.ERROR)
  end
  follow_edits()
  on_adapter({
    type = "executable",
    command = cmd[1],
    args = vim.list_extend(vim.list_slice(cmd, 2), { "debug" }),
    enrich_config = complete,
  })
end

--- Registers what the user has not defined, and returns whether nvim-dap is there.
local function register()
  if not (package.loaded.dap or vim.api.nvim_get_runtime_file("lua/dap.lua", false)[1]) then
    return false
  end
  local dap = require("dap")
  require("wat-lsp.input").serve_debugger(dap)
  dap.adapters.wat = dap.adapters.wat or adapter
  dap.configurations.wat = dap.configurations.wat
    or { { type = "wat", request = "launch", name = "Debug at the cursor" } }
  return true
end

--- Registers the debugger now, or once a plugin manager has loaded nvim-dap.
function M.register_when_loaded()
  local group = vim.api.nvim_create_augroup("wat-lsp.debugging", {})
  if not register() then
    local when = { group = group, callback = register, pattern = "*/plugin/dap.lua" }
    vim.api.nvim_create_autocmd("SourcePost", when)
    -- There is no SourcePost for a plugin that another autocommand loads.
    vim.api.nvim_create_autocmd({ "BufEnter", "CursorMoved" }, {
      group = group,
      callback = function()
        return vim.bo.filetype == "wat" and register()
      end,
    })
  end
end

return M
