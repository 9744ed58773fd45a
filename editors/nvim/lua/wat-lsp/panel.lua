-- The window that shows what a program writes, as it writes it.
local read_only = require("wat-lsp.read_only")

local M = {}

local NOTES = vim.api.nvim_create_namespace("wat-lsp.notes")

local buffer = -1

local function create(on_stop)
  buffer = vim.api.nvim_create_buf(false, true)
  read_only.prepare(buffer)
  vim.bo[buffer].buftype, vim.bo[buffer].filetype = "nofile", "watoutput"
  vim.api.nvim_buf_set_name(buffer, "wat-output://")
  vim.keymap.set("n", "q", "<Cmd>hide<CR>", { buffer = buffer, desc = "Close", nowait = true })
  vim.keymap.set("n", "<C-c>", on_stop, { buffer = buffer, desc = "Stop the program" })
end

local function show_title()
  local title = vim.fn.strtrans(vim.b[buffer].title):gsub("%%", "%%%%")
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.wo[window][0].winbar = title
  end
end

--- Returns a height that leaves half of the screen to the source, even beside a quickfix window.
function M.height()
  return math.max(math.min(math.floor(vim.o.lines / 4) - 1, 10), 2)
end

local function open()
  if vim.fn.bufwinid(buffer) == -1 and vim.fn.getcmdwintype() == "" then
    local layout = { split = "below", win = -1, height = M.height() }
    local window = vim.api.nvim_open_win(buffer, false, layout)
    vim.fn.win_execute(window, "setlocal nonumber norelativenumber nospell nolist winfixheight")
    show_title()
  end
end

--- Empties the panel. It opens once there is something to show.
function M.begin(title, on_stop)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    pcall(vim.api.nvim_buf_delete, buffer, {}) -- an unloaded one still holds the name
    create(on_stop)
  end
  read_only.fill(buffer, "")
  vim.api.nvim_buf_clear_namespace(buffer, NOTES, 0, -1)
  vim.b[buffer].is_empty = true
  M.set_title(title)
end

function M.set_title(title)
  if vim.api.nvim_buf_is_loaded(buffer) then
    vim.b[buffer].title = title
    show_title()
  end
end

--- Adds a program's output. Windows whose cursor is on the last line follow it.
function M.append(text)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  if vim.b[buffer].is_empty then -- only then, so that it stays closed if the user closes it
    vim.b[buffer].is_empty = false
    open()
  end
  local last = vim.api.nvim_buf_line_count(buffer)
  local lines = vim.split(vim.api.nvim_buf_get_lines(buffer, -2, -1, true)[1] .. text, "\r?\n")
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, -2, -1, true, lines)
  vim.bo[buffer].modifiable = false
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    if vim.api.nvim_win_get_cursor(window)[1] == last then
      vim.api.nvim_win_set_cursor(window, { last + #lines - 1, 0 })
    end
  end
end

--- Adds lines of ours, which are set off from the program's.
function M.add_note(text)
  if vim.api.nvim_buf_is_loaded(buffer) then
    M.append((vim.fn.getbufoneline(buffer, "$") == "" and "" or "\n") .. text)
    local last = vim.api.nvim_buf_line_count(buffer) - 1
    local first = last - select(2, text:gsub("\n", ""))
    local mark = { end_row = last, line_hl_group = "Comment" }
    vim.api.nvim_buf_set_extmark(buffer, NOTES, first, 0, mark)
    for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
      if last - first >= vim.fn.winheight(window) then -- its start matters most
        vim.fn.win_execute(window, ("normal! %dGzt"):format(first + 1))
      end
    end
  end
end

return M
