-- Buffers whose text is made by the plugin, and is never written to the file that they name.
local M = {}

local LINES_AT_ONCE = 500000 -- on its way, a line takes several times its own memory

--- Makes a buffer read-only. It is `nowrite`, since a session keeps no `nofile` buffer's name.
function M.prepare(buffer)
  local options = vim.bo[buffer]
  options.buftype, options.swapfile, options.undolevels = "nowrite", false, -1
  options.modifiable, options.modeline = false, false
end

function M.fill(buffer, text)
  local options = vim.bo[buffer]
  options.modifiable, options.readonly = true, false
  local start, row = 1, 0
  repeat
    local lines = {}
    while start <= #text and #lines < LINES_AT_ONCE do
      local finish = text:find("\n", start, true) or #text + 1
      lines[#lines + 1], start = text:sub(start, finish - 1), finish + 1
    end
    vim.api.nvim_buf_set_lines(buffer, row, -1, false, lines)
    row = row + #lines
  until start > #text
  options.modifiable, options.modified = false, false
end

return M
