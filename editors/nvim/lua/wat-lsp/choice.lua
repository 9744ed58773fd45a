-- What to run and with which arguments, for :WatRun and the debugger alike.
local positions = require("wat-lsp.positions")
local server = require("wat-lsp.server")

local M = {}

local debugged_with = {} -- the last arguments, by file and function

--- Returns a value of the server's, with nil for JSON's null.
function M.present(value)
  return value ~= vim.NIL and value or nil
end

local function fail(message)
  vim.notify(message, vim.log.levels.ERROR)
end

local function cursor_position(buffer)
  local client = server.client(buffer)
  return client and positions.to_lsp(buffer, positions.cursor(0), client.offset_encoding)
end

local function select_one(items, prompt, key, on_choice)
  vim.ui.select(items, {
    prompt = prompt,
    format_item = function(one)
      return one[key]
    end,
  }, function(one)
    return one and on_choice(one)
  end)
end

--- Chooses the function at the cursor or the likeliest one, or else asks the user.
function M.function_at_cursor(buffer, on_choice)
  server.execute(buffer, "runnables", { position = cursor_position(buffer) }, function(err, found)
    if err or #found.functions == 0 then
      return fail(err and err.message or "There is no function to run.")
    elseif M.present(found.selected) then
      return on_choice(found.functions[found.selected + 1])
    end
    local exported = vim.tbl_filter(function(one)
      return one.exported
    end, found.functions)
    select_one(
      #exported > 0 and exported or found.functions,
      "Run which function?",
      "name",
      on_choice
    )
  end)
end

--- Asks for a function's arguments. The server's `target` has the question and the last answer.
function M.arguments(target, on_answer)
  if not M.present(target.prompt) then
    return on_answer(M.present(target.args))
  end
  vim.ui.input({ prompt = target.prompt .. ": ", default = M.present(target.args) }, function(args)
    if args then
      vim.cmd.redraw() -- or the next message would follow the prompt, and need a key
      on_answer(args)
    end
  end)
end

--- Returns the assertions that touch these lines.
function M.touching(tests, first, last)
  return vim.tbl_filter(function(test)
    return test.range["end"].line + 1 >= first and test.range.start.line + 1 <= last
  end, tests)
end

local function assertion_at_cursor(buffer, on_choice)
  local line = vim.fn.line(".")
  server.execute(buffer, "tests", {}, function(err, found)
    if err or #found.tests == 0 then
      return fail(err and err.message or "There is no assertion to debug.")
    end
    local here = M.touching(found.tests, line, line)
    if #here == 1 then
      return on_choice(here[1])
    end
    select_one(#here > 0 and here or found.tests, "Debug which assertion?", "label", on_choice)
  end)
end

--- Gives the launch arguments for what is at the cursor.
function M.for_debugger(on_choice)
  local buffer = server.ready_buffer()
  local path = vim.api.nvim_buf_get_name(buffer)
  if path:match("%.wast$") then
    return assertion_at_cursor(buffer, function(test)
      on_choice({ assertion = test.index })
    end)
  end
  M.function_at_cursor(buffer, function(target)
    local key = path .. "\0" .. target.name
    M.arguments({ prompt = target.prompt, args = debugged_with[key] or target.args }, function(args)
      debugged_with[key] = args
      on_choice({ invoke = not target.runsByItself and target.name or nil, args = args })
    end)
  end)
end

return M
