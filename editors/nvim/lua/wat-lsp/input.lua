-- The window in which to type for a program that reads standard input, run or debugged.
local M = {}

local TITLE = "The program reads what you type. CTRL-D ends its input."

local buffer = -1
local typed = {} -- what was typed ahead. An empty text is the end of the input.
local reader -- while the program waits
local is_closed = false

local function give(text)
  local waiting = reader
  reader = nil
  if waiting then
    waiting(text)
  else
    table.insert(typed, text)
  end
end

--- Gives the program the line that is begun, as a terminal does. With none, the input ends.
local function end_input()
  local begun = vim.fn.getbufoneline(buffer, "$")
  vim.api.nvim_buf_set_lines(buffer, -2, -1, true, { "" })
  give(begun)
end

local function open(on_stop)
  buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].buftype, vim.bo[buffer].bufhidden = "prompt", "wipe"
  vim.api.nvim_buf_set_name(buffer, "wat-input://")
  vim.fn.prompt_setprompt(buffer, "")
  vim.fn.prompt_setcallback(buffer, function(line)
    give(line .. "\n")
  end)
  vim.fn.prompt_setinterrupt(buffer, vim.schedule_wrap(on_stop))
  vim.keymap.set({ "i", "n" }, "<C-d>", end_input, { buffer = buffer, desc = "End the input" })
  vim.api.nvim_create_autocmd({ "BufModifiedSet", "InsertLeave" }, {
    buffer = buffer,
    command = "setlocal nomodified", -- or it could not be closed
  })
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = buffer,
    callback = function()
      is_closed = true
      give("")
    end,
  })
  vim.api.nvim_open_win(buffer, false, { split = "below", win = -1, height = 3 })
  local window = vim.fn.bufwinid(buffer)
  vim.fn.win_execute(window, "setlocal nonumber norelativenumber nospell winfixheight")
  vim.wo[window][0].winbar = TITLE
end

--- Gives `on_text` the next line, with its line break, or "" at the end of the input.
function M.read(on_text, on_stop)
  if #typed > 0 or is_closed then
    return on_text(table.remove(typed, 1) or "")
  end
  reader = on_text
  if not vim.api.nvim_buf_is_loaded(buffer) then
    open(on_stop)
  end
  if vim.api.nvim_get_current_buf() ~= buffer and vim.fn.bufwinid(buffer) ~= -1 then
    vim.api.nvim_set_current_win(vim.fn.bufwinid(buffer))
    vim.cmd("normal! G")
    vim.cmd("startinsert!")
  end
end

--- Closes the window and forgets what was typed, once the program has ended.
function M.finish()
  reader = nil
  if vim.api.nvim_get_current_buf() == buffer then
    vim.cmd.stopinsert()
    vim.cmd.wincmd("p")
  end
  pcall(vim.api.nvim_buf_delete, buffer, { force = true })
  typed, is_closed = {}, false
end

--- Gives the window to each program that reads while nvim-dap debugs it.
function M.serve_debugger(dap)
  dap.listeners.after["event_wat-lsp/input"]["wat-lsp"] = function(session)
    session.on_close["wat-lsp.input"] = vim.schedule_wrap(M.finish)
    M.read(function(text)
      session:request("wat-lsp/input", { text = text }, function() end)
    end, dap.terminate)
  end
end

return M
