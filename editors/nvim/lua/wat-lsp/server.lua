-- Starts and restarts the server, and says what to do when it is missing or has crashed.
local config = require("wat-lsp.config")
local programs = require("wat-lsp.programs")

local M = {}

M.INSTALL_ADVICE =
  "Install it with `pipx install .` in a checkout of wat-lsp, or give setup() a `cmd`."

local STARTING_MS = 30000
local STOPPING_MS = 2000
local NOT_RUNNING = "wat-lsp is not running for this buffer. See :checkhealth wat-lsp"
local JUMPS = { ["textDocument/definition"] = true, ["textDocument/declaration"] = true }

local reported_missing = false

--- Returns the running client of a buffer, or of any buffer.
function M.client(buffer)
  return vim.iter(vim.lsp.get_clients({ name = "wat-lsp", bufnr = buffer })):find(function(client)
    return not client:is_stopped()
  end)
end

--- Returns the command that starts the server, as the user has given it.
function M.configured_command()
  local cmd = vim.lsp.config["wat-lsp"].cmd
  return type(cmd) == "table" and cmd or config.options.cmd
end

--- Returns that command with the path of its program, or nil if there is no such program.
function M.command()
  local cmd = M.configured_command()
  local path = programs.find(cmd[1])
  return path and vim.list_extend({ path }, cmd, 2)
end

function M.missing_message()
  return ("`%s` was not found"):format(M.configured_command()[1])
end

--- Returns the current buffer, once the server has it. A command may come while the server is
--- starting, or is printing a binary, as in `nvim +WatTest`.
function M.ready_buffer()
  local buffer = vim.api.nvim_get_current_buf()
  if vim.bo.filetype == "wat" and M.command() then
    vim.wait(STARTING_MS, function()
      local state = vim.b[buffer]
      return (M.client(buffer) or state.wat_lsp_unreadable) and not state.wat_lsp_reading or false
    end)
  end
  return buffer
end

--- Gives `on_root` a buffer's root, which starts the server, or says once that it is missing.
function M.find_root(buffer, on_root)
  if M.command() then
    on_root(vim.fs.root(buffer, { "wat-lsp.toml", ".git" }))
  elseif not reported_missing then
    reported_missing = true
    local message = M.missing_message() .. ". " .. M.INSTALL_ADVICE
    vim.schedule(function()
      vim.notify(message, vim.log.levels.WARN)
    end)
  end
end

--- Holds back a place in a binary until that has its text, or Neovim would find no such line.
local function once_readable(callback)
  return function(err, place, ...)
    local answer = vim.F.pack_len(err, place, ...)
    local function pass_on()
      callback(vim.F.unpack_len(answer))
    end
    if type(place) == "table" and (place.uri or ""):find("%.wasm$") then
      require("wat-lsp.binaries").load(vim.uri_to_bufnr(place.uri), pass_on)
    else
      pass_on()
    end
  end
end

function M.start(dispatchers)
  local terminated = false
  local function on_exit(code, signal)
    if (code ~= 0 or signal ~= 0) and not terminated then
      vim.schedule(function()
        local message = "wat-lsp stopped. :WatRestart starts it again; :WatLog says why."
        vim.notify(message, vim.log.levels.ERROR)
      end)
    end
    -- A clean status keeps Neovim from adding a second message.
    dispatchers.on_exit(0, 0)
  end
  local rpc = vim.lsp.rpc.start(
    M.command() or error(M.missing_message(), 0),
    vim.tbl_extend("force", dispatchers, { on_exit = on_exit })
  )
  local terminate = rpc.terminate
  rpc.terminate = function(...)
    terminated = true
    terminate(...)
  end
  local request = rpc.request
  rpc.request = function(method, params, callback, ...)
    return request(method, params, JUMPS[method] and once_readable(callback) or callback, ...)
  end
  return rpc
end

function M.restart()
  reported_missing = false
  for _, client in ipairs(vim.lsp.get_clients({ name = "wat-lsp" })) do
    client:stop(true)
  end
  vim.wait(STOPPING_MS, function()
    return #vim.lsp.get_clients({ name = "wat-lsp" }) == 0
  end)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.bo[buffer].filetype == "wat" then
      vim.api.nvim_exec_autocmds("FileType", { group = "nvim.lsp.enable", buffer = buffer })
    end
  end
end

--- Runs one of the server's commands on a buffer, and calls `on_done(err, result)`.
--- Returns a function that cancels it.
function M.execute(buffer, name, argument, on_done)
  local client = M.client(buffer)
  local params = {
    command = "wat-lsp." .. name,
    arguments = { vim.tbl_extend("keep", argument, { uri = vim.uri_from_bufnr(buffer) }) },
  }
  local finished, id = false, nil
  local function handler(err, result)
    if not finished then
      finished = true
      on_done(err, result)
    end
  end
  if client then
    id = select(2, client:request("workspace/executeCommand", params, handler, buffer))
  end
  if not id then
    local reason = vim.api.nvim_buf_is_valid(buffer) and vim.b[buffer].wat_lsp_unreadable
    handler({ message = reason or NOT_RUNNING })
  end
  return function()
    if not finished then
      finished = true
      client:cancel_request(id)
    end
  end
end

return M
