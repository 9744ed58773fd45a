-- Puts the server's places into the quickfix list: a run's failures, and the frames of a trace.
local panel = require("wat-lsp.panel")

local M = {}

local own_list = -1

--- Returns an item for a `uri` and a `range`. Without a range, it is only text.
function M.item(place, text, encoding)
  local has_range = type(place.range) == "table"
  local item = has_range and vim.lsp.util.locations_to_items({ place }, encoding)[1] or {}
  item.text, item.user_data = text, nil
  return item
end

--- Adds an item for each frame of a trap. The text of the first starts with `innermost`.
function M.add_frames(items, frames, innermost, encoding)
  for depth, frame in ipairs(frames) do
    if not vim.deep_equal(frame, frames[depth - 1]) then -- as a recursion's are
      local text = (depth == 1 and innermost or "called from ") .. frame.name
      table.insert(items, M.item(frame, text, encoding))
    end
  end
end

--- Opens the list's window if it has items, or else closes it. The cursor stays where it is.
function M.show(height)
  local window = vim.api.nvim_get_current_win()
  pcall(vim.cmd, "botright cwindow " .. height)
  pcall(vim.api.nvim_set_current_win, window)
end

--- Lists a run's items. It reuses the last run's list, and with no items leaves another alone.
function M.fill(title, items)
  local is_ours = vim.fn.getqflist({ id = 0 }).id == own_list
  if is_ours or #items > 0 then
    vim.fn.setqflist({}, is_ours and "r" or " ", { title = title, items = items })
    own_list = vim.fn.getqflist({ id = 0 }).id
    M.show(math.min(#items + 1, panel.height()))
  end
end

return M
