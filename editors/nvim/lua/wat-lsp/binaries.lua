-- Shows a .wasm file as read-only text. That is a source like any other, with hover and views.
local read_only = require("wat-lsp.read_only")
local server = require("wat-lsp.server")

local M = {}

local POLL_MS = 500
-- Keeping a text in step with a server takes Neovim ten times its length in memory.
local LONGEST_SHARED = 50 * 2 ^ 20
local TOO_LONG = "This text is over 50 MiB, so it has no hover, navigation or views."
local REFUSE_BINARY_TARGET = [[if expand("<afile>") =~? '\.wasm$'
  throw "wat-lsp: this is text. Write it to a .wat file, and use :WatBuild there."
endif]]
local problems = vim.api.nvim_create_namespace("wat-lsp.binaries")

local binaries = {} -- by buffer: its `watcher`, what will `cancel` its request, and `on_read`
local given -- what the next read is to show

--- Shows a binary's text, its problem, both, or a notice.
--- Two variables tell the views which it is.
local function show(buffer, text, problem)
  vim.b[buffer].wat_lsp_reading = not text and not problem or nil
  vim.b[buffer].wat_lsp_unreadable = problem
  read_only.fill(buffer, text or (";; " .. (problem or "Reading…"):gsub("%s+", " ")))
  vim.diagnostic.set(problems, buffer, { problem and { lnum = 0, col = 0, message = problem } })
  local binary = binaries[buffer]
  if binary and binary.on_read and (text or problem) then
    vim.schedule(binary.on_read)
    binary.on_read = nil
  end
end

--- Shows it by reading the buffer again, which detaches the server. After any other edit that no
--- server sees, Neovim would never again send the buffer's changes to one.
local function show_detached(buffer, text, problem)
  given = { text = text, problem = problem }
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd("silent! edit!")
  end)
  if given then -- nothing can be read while the command-line window is open
    given = nil
    show(buffer, text, problem)
  end
end

--- Attaches the server to a binary's buffer. Neovim itself attaches only to writable ones.
local function attach(buffer)
  if vim.b[buffer].wat_lsp_unreadable then
    show(buffer)
  end
  local is_started = false
  server.find_root(buffer, function(root)
    local config = vim.deepcopy(vim.lsp.config["wat-lsp"])
    config.root_dir = root
    is_started = vim.lsp.start(config, { bufnr = buffer }) ~= nil
  end)
  if not is_started then
    show(buffer, nil, "wat-lsp is needed to show this file. See :checkhealth wat-lsp")
  end
end

local function print_text(buffer)
  local binary = binaries[buffer]
  if not binary then
    return
  elseif vim.b[buffer].wat_lsp_unreadable == TOO_LONG then
    return attach(buffer) -- which prints it
  elseif binary.cancel then
    binary.cancel()
  end
  binary.cancel = server.execute(buffer, "print", {}, function(err, result)
    local text, problem = result and result.text, err and err.message
    if text and #text > LONGEST_SHARED then
      show_detached(buffer, text, TOO_LONG)
    elseif vim.lsp.get_clients({ bufnr = buffer, _uninitialized = true })[1] then
      show(buffer, text, problem)
    else
      show_detached(buffer, text, problem)
    end
  end)
end

local function release(buffer)
  local binary = binaries[buffer]
  binaries[buffer] = nil
  binary.watcher:close()
  if binary.cancel then
    binary.cancel()
  end
  vim.api.nvim_del_augroup_by_id(binary.group)
  vim.diagnostic.reset(problems, buffer)
  vim.b[buffer].wat_lsp_reading, vim.b[buffer].wat_lsp_unreadable = nil, nil
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd("setlocal buftype= modifiable< modeline< swapfile< undolevels<")
  end)
end

local function watch(buffer)
  local group = vim.api.nvim_create_augroup("wat-lsp.binary." .. buffer, {})
  local watcher = vim.uv.new_fs_poll()
  binaries[buffer] = { watcher = watcher, group = group }
  local reprint = vim.schedule_wrap(function()
    print_text(buffer)
  end)
  local function poll()
    watcher:stop()
    watcher:start(vim.api.nvim_buf_get_name(buffer), POLL_MS, reprint)
  end
  local function on(event, callback)
    vim.api.nvim_create_autocmd(event, { group = group, buffer = buffer, callback = callback })
  end
  poll()
  on("LspAttach", reprint)
  on("LspDetach", function()
    if vim.b[buffer].wat_lsp_reading and not given then
      reprint()
    end
  end)
  on("BufUnload", function()
    if not given then
      release(buffer)
    end
  end)
  on("BufFilePost", function()
    if vim.api.nvim_buf_get_name(buffer):find("%.wasm$") then
      poll()
      reprint()
    else
      release(buffer)
    end
  end)
  -- An error in a Lua callback would not stop the write.
  vim.api.nvim_create_autocmd(
    { "BufWritePre", "FileWritePre", "FileAppendPre" },
    { group = group, buffer = buffer, command = REFUSE_BINARY_TARGET }
  )
end

--- Fills the current buffer with the text of the binary that it names.
function M.read(buffer)
  if vim.bo.binary or vim.v.cmdarg:find("++bin", 1, true) then
    return vim.cmd("noautocmd edit! ++bin")
  end
  if not binaries[buffer] then
    watch(buffer)
  end
  read_only.prepare(buffer)
  local shown = given or {}
  given = nil
  show(buffer, shown.text, shown.problem)
  vim.bo.filetype = "wat"
  if shown.text or shown.problem then
    return
  end
  vim.schedule(function()
    if binaries[buffer] then
      attach(buffer)
    end
  end)
end

--- Loads a binary's buffer, and calls `on_read` once that shows its text or its problem.
function M.load(buffer, on_read)
  vim.fn.bufload(buffer)
  if vim.b[buffer].wat_lsp_reading then
    binaries[buffer].on_read = on_read
  else
    on_read()
  end
end

function M.reattach()
  vim.iter(vim.tbl_keys(binaries)):each(attach)
end

return M
