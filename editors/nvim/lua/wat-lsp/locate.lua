-- Goes from an offset, or from the frames of a trace, to the instruction.
local quickfix = require("wat-lsp.quickfix")
local server = require("wat-lsp.server")

local M = {}

local function fail(message)
  vim.notify("No offset was found: " .. message, vim.log.levels.ERROR)
end

--- Returns the source that is on show, or else the one that was used last.
local function latest_source()
  local sources = vim.tbl_filter(function(info)
    return vim.bo[info.bufnr].filetype == "wat" and server.client(info.bufnr) ~= nil
  end, vim.fn.getbufinfo({ bufloaded = 1 }))
  table.sort(sources, function(first, second)
    if (#first.windows > 0) ~= (#second.windows > 0) then
      return #first.windows > 0
    end
    return first.lastused > second.lastused
  end)
  return sources[1] and sources[1].bufnr
end

local function show(buffer, frames)
  local uri, encoding = vim.uri_from_bufnr(buffer), server.client(buffer).offset_encoding
  local items, first = {}, nil
  for depth, frame in ipairs(frames) do
    if not frame.range then
      table.insert(items, { text = frame.problem })
    elseif not vim.deep_equal(frame, frames[depth - 1]) then -- as a recursion's are
      local text = frame["function"] .. ": " .. frame.instruction
      table.insert(items, quickfix.item({ uri = uri, range = frame.range }, text, encoding))
      first = first or frame
    end
  end
  if not first then
    return fail(frames[1].problem)
  end
  if #items > 1 then
    vim.fn.setqflist({}, " ", { title = ":WatLocate", items = items })
    quickfix.show(math.min(#items, 10))
  end
  vim.lsp.util.show_document({ uri = uri, range = first.range }, encoding, { reuse_win = true })
  if type(first.problem) == "string" then
    vim.notify(first.problem, vim.log.levels.WARN)
  end
end

local function locate(buffer, trace)
  server.execute(buffer, "locate", { trace = trace }, function(err, result)
    if err then
      fail(err.message)
    elseif server.client(buffer) then
      show(buffer, result.frames)
    end
  end)
end

--- Runs :WatLocate. Outside a source, the lines of the call's range are the trace.
function M.run(call)
  local is_source = vim.bo.filetype == "wat" and not vim.fn.bufname():find("^wat%-lsp://")
  local buffer = is_source and server.ready_buffer() or latest_source()
  if not buffer then
    fail("open the .wat or .wasm file that the trace is of.")
  elseif call.args ~= "" then
    locate(buffer, call.args)
  elseif call.range > 0 or not is_source then
    locate(buffer, table.concat(vim.fn.getline(call.line1, call.line2), "\n"))
  else
    vim.ui.input({ prompt = "Offset or trace: " }, function(trace)
      if trace and trace ~= "" then
        locate(buffer, trace)
      end
    end)
  end
end

return M
