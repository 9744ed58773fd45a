-- Data breakpoints, for which nvim-dap has no command of its own.
local M = {}

--- By session: each watchpoint's `dataId`, `condition` and `description`.
local watched = setmetatable({}, { __mode = "k" })

local function complain(message)
  vim.notify(message, vim.log.levels.ERROR)
end

local function list(points)
  local names = vim.tbl_map(function(point)
    return point.description .. (point.condition and " if " .. point.condition or "")
  end, points)
  vim.notify("Watching " .. (#names > 0 and table.concat(names, ", ") or "nothing") .. ".")
end

--- Replaces a session's watchpoints, and keeps those that the debugger accepts.
local function replace(session, points)
  session:request("setDataBreakpoints", { breakpoints = points }, function(err, body)
    if err then
      return complain(err.message)
    end
    watched[session] = {}
    local refusal
    for at, answer in ipairs(body.breakpoints) do
      if answer.verified then
        table.insert(watched[session], points[at])
      else
        refusal = answer.message
      end
    end
    if refusal then
      return complain("Cannot watch that: " .. refusal)
    end
    list(watched[session])
  end)
end

--- Watches `EXPRESSION [if CONDITION]`, or ends that. Without one, lists or ends them all.
function M.change(text, removes)
  local session = package.loaded.dap and require("dap").session()
  if not (session and session.config.type == "wat") then
    return complain("Start the debugger first, with :DapContinue.")
  end
  local points = watched[session] or {}
  if text == "" and removes then
    return replace(session, {})
  elseif text == "" then
    return list(points)
  end
  local name, condition = text:match("^(.-)%s+if%s+(.+)$")
  local frame = session.current_frame
  local question = { name = name or text, frameId = frame and frame.id }
  session:request("dataBreakpointInfo", question, function(err, info)
    if err or type(info.dataId) ~= "string" then
      return complain("Cannot watch that: " .. (err and err.message or info.description))
    end
    local others = vim.tbl_filter(function(point)
      return point.dataId ~= info.dataId
    end, points)
    local point = { dataId = info.dataId, description = info.description, condition = condition }
    replace(session, removes and others or vim.list_extend(others, { point }))
  end)
end

return M
