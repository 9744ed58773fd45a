-- The options of setup().
local M = {}

local DEFAULTS = {
  cmd = { "wat-lsp" },
  settings = vim.empty_dict(),
  inlay_hints = true,
  code_lens = false,
  format_on_save = false,
  run = {},
}
local RUN_OPTIONS = {
  max_memory_size = { type = "number", member = "maxMemorySize" },
  unknown_imports_default = { type = "boolean", member = "unknownImportsDefault" },
}

M.options = DEFAULTS

--- Raises an error unless a value has its option's type. An unknown option has the type "nil".
local function check(name, value, wanted_type)
  if wanted_type == "nil" then
    error(("wat-lsp: unknown option `%s`. See :help wat-lsp.setup()"):format(name), 0)
  elseif type(value) ~= wanted_type then
    error(("wat-lsp: the option `%s` must be a %s"):format(name, wanted_type), 0)
  end
end

function M.set(options)
  for name, value in pairs(options) do
    check(name, value, type(DEFAULTS[name]))
  end
  for name, value in pairs(options.run or {}) do
    check("run." .. name, value, RUN_OPTIONS[name] and RUN_OPTIONS[name].type or "nil")
  end
  M.options = vim.tbl_extend("force", DEFAULTS, options)
end

--- Returns the option `run`, as members of the server's commands and of a debugger's launch.
function M.run_members()
  local members = {}
  for name, value in pairs(M.options.run) do
    members[RUN_OPTIONS[name].member] = value
  end
  return members
end

return M
