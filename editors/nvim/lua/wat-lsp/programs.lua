-- Finds programs. Neovim's own search follows relative entries of PATH, and on Windows starts in
-- the current folder, so it would let a checkout choose what runs.
local M = {}

local IS_WINDOWS = vim.fn.has("win32") == 1

local function is_absolute(path)
  if IS_WINDOWS then
    return path:find("^%a:[/\\]") ~= nil or path:find("^[/\\][/\\]") ~= nil
  end
  return vim.startswith(path, "/")
end

local function existing(path)
  local found = vim.fn.exepath(path) -- on Windows, this adds a suffix such as .exe
  return found ~= "" and found or nil
end

--- Returns the full path of a program, or nil. A bare name is sought in PATH's absolute entries.
function M.find(name)
  if name:find(IS_WINDOWS and "[/\\]" or "/") then
    return existing(name)
  end
  for folder in vim.gsplit(vim.env.PATH or "", IS_WINDOWS and ";" or ":") do
    local path = is_absolute(folder) and existing(vim.fs.joinpath(folder, name))
    if path then
      return path
    end
  end
end

return M
