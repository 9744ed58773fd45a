-- The commands and lenses that run code. The server marks traps and failures as diagnostics.
local choice = require("wat-lsp.choice")
local config = require("wat-lsp.config")
local counts = require("wat-lsp.counts")
local input = require("wat-lsp.input")
local panel = require("wat-lsp.panel")
local quickfix = require("wat-lsp.quickfix")
local server = require("wat-lsp.server")

local M = {}

local RESULTS = vim.api.nvim_create_namespace("wat-lsp.results")

local current -- the run in progress
local runs = 0

local present = choice.present

local function fail(message)
  vim.notify(message, vim.log.levels.ERROR)
end

--- Shows a result beside its function, unless a lens has it or the text has changed.
local function show_beside(run, result)
  local buffer = run.buffer
  if config.options.code_lens or vim.b[buffer].changedtick ~= run.changedtick then
    return
  end
  local group = result.status == 0 and "DiagnosticVirtualTextOk" or "DiagnosticVirtualTextError"
  local row = result.range.start.line
  vim.api.nvim_buf_clear_namespace(buffer, RESULTS, row, row + 1)
  local label = { { vim.fn.strtrans(result.summary), group } }
  vim.api.nvim_buf_set_extmark(buffer, RESULTS, row, 0, { virt_text = label })
  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = function()
      vim.api.nvim_buf_clear_namespace(buffer, RESULTS, 0, -1)
      return true
    end,
  })
end

local function finish_run(run, result)
  local items, trap = {}, present(result.trap)
  if trap then
    quickfix.add_frames(items, trap.frames, trap.message .. ", in ", run.encoding)
  end
  if present(result.standIns) then
    panel.add_note(result.standIns)
  end
  for _, note in ipairs(vim.list_extend(result.read, result.unread)) do
    panel.add_note(vim.trim(note))
  end
  if present(result.profile) then
    panel.add_note(result.profile.report)
    counts.show_profile(result.profile)
  end
  show_beside(run, result)
  return items, result.status == 0
end

local function finish_tests(run, result)
  local items = {}
  for _, error in ipairs(result.errors) do
    table.insert(items, quickfix.item(error, error.message, run.encoding))
  end
  for _, one in ipairs(result.results) do
    -- What is skipped is listed only when nothing else says why.
    if one.outcome == "failed" or (one.outcome == "skipped" and #items == 0) then
      local place = { uri = run.uri, range = one.range }
      table.insert(items, quickfix.item(place, present(one.message) or "", run.encoding))
      quickfix.add_frames(items, one.frames, "it stopped in ", run.encoding)
    end
  end
  if present(result.coverage) then
    counts.show_coverage(result.coverage)
  end
  return items, result.success
end

--- Shows a message, cut to the screen's width to avoid a "Press ENTER" prompt.
local function tell(summary, is_good)
  local line = vim.fn.strtrans(summary)
  if vim.fn.strdisplaywidth(line) > vim.v.echospace then
    line = vim.fn.printf("%." .. math.max(vim.v.echospace - 1, 1) .. "S…", line)
  end
  vim.notify(line, is_good and vim.log.levels.INFO or vim.log.levels.WARN)
end

--- Starts one of the server's commands in place of the current run. `finish(run, result)` shows
--- what it gave, and returns the quickfix items and whether it went well.
local function start(buffer, command, argument, finish)
  if current then
    current.cancel()
    input.finish()
  end
  counts.begin()
  runs = runs + 1
  local client = server.client(buffer)
  local run = { id = tostring(runs), buffer = buffer, changedtick = vim.b[buffer].changedtick }
  run.encoding = client and client.offset_encoding
  run.uri = argument.uri or vim.uri_from_bufnr(buffer)
  run.failures, run.is_profile = {}, argument.profile
  current = run
  argument = vim.tbl_extend("keep", argument, { id = run.id }, config.run_members())
  vim.api.nvim_create_autocmd("LspDetach", {
    group = vim.api.nvim_create_augroup("wat-lsp.running", {}),
    buffer = buffer,
    callback = function(event)
      if current == run and client and event.data.client_id == client.id then
        run.is_profile = false
        M.stop()
      end
    end,
  })
  local running = "Running… :WatStop ends it."
  panel.begin(running, M.stop)
  tell(running, true)
  run.cancel = server.execute(buffer, command, argument, function(err, result)
    current = nil
    input.finish()
    if err then
      panel.set_title(err.message)
      return fail(err.message)
    end
    panel.set_title(result.summary)
    if vim.api.nvim_buf_is_loaded(buffer) then
      local items, is_good = finish(run, result)
      quickfix.fill(result.summary, items)
      tell(result.summary, is_good)
    end
  end)
end

local function start_function(buffer, name, args, profile)
  start(
    buffer,
    "run",
    { invoke = name, args = args, profile = profile, interactive = true },
    finish_run
  )
end

local function ask_and_run(buffer, name, target, profile)
  choice.arguments(target, function(args)
    start_function(buffer, name, args, profile)
  end)
end

--- Runs the function at the cursor. With `again`, it takes the remembered arguments without asking.
function M.run(args, again, profile)
  local buffer = server.ready_buffer()
  local function run(target)
    if args ~= "" or (again and present(target.args)) then
      start_function(buffer, target.name, args ~= "" and args or nil, profile)
    else
      ask_and_run(buffer, target.name, target, profile)
    end
  end
  choice.function_at_cursor(buffer, run)
end

--- Runs a script, or its assertions that touch `lines`, a pair of the first and the last.
--- `members` are more of those of the server's command.
function M.test(lines, members)
  local buffer = server.ready_buffer()
  local function start_script(chosen)
    start(buffer, "test", vim.tbl_extend("error", members, chosen), finish_tests)
  end
  local script = vim.api.nvim_buf_get_name(buffer):gsub("%.wat$", ".wast")
  if vim.fn.expand("%:e") == "wat" and vim.fn.filereadable(script) == 1 then
    return start_script({ uri = vim.uri_from_fname(script) })
  elseif not lines then
    return start_script({})
  end
  server.execute(buffer, "tests", {}, function(err, found)
    local only = vim.tbl_map(function(test)
      return test.index
    end, choice.touching(err and {} or found.tests, unpack(lines)))
    if #only == 0 then
      return fail(err and err.message or "There is no assertion on those lines.")
    end
    start_script({ only = only })
  end)
end

function M.stop()
  if not current then
    return vim.notify("Nothing is running.")
  elseif current.is_profile then -- it reports its counts so far, unless it is stopped again
    current.is_profile = false
    return server.execute(current.buffer, "stop", {}, function() end)
  end
  local run, title = current, "Stopped."
  run.cancel()
  current = nil
  input.finish()
  if run.command then
    title = ("Stopped in the command on line %d."):format(run.command.start.line + 1)
    local items = finish_tests(run, { errors = {}, results = run.failures })
    local place = { uri = run.uri, range = run.command }
    table.insert(items, quickfix.item(place, "it was stopped here", run.encoding))
    quickfix.fill(title, items)
  end
  panel.set_title(title)
  vim.notify(title)
end

local EVENTS = {
  ["wat-lsp/output"] = function(_, params)
    panel.append(params.text)
  end,
  ["wat-lsp/input"] = function(run)
    input.read(function(text)
      panel.append(text)
      server.execute(run.buffer, "input", { text = text }, function() end)
    end, M.stop)
  end,
  ["wat-lsp/began"] = function(run, params)
    run.command = params.range
    panel.set_title(("Running line %d… :WatStop ends it."):format(params.range.start.line + 1))
  end,
  ["wat-lsp/result"] = function(run, params)
    if params.outcome == "failed" then
      table.insert(run.failures, params)
    end
  end,
}

--- Takes a notification about a run.
function M.take_event(method, params)
  if current and params.id == current.id then
    EVENTS[method](current, params)
  end
end

function M.run_from_server(argument)
  ask_and_run(vim.uri_to_bufnr(argument.uri), argument.invoke, argument, false)
end

function M.profile_from_server(argument)
  ask_and_run(vim.uri_to_bufnr(argument.uri), argument.invoke, argument, true)
end

function M.test_from_server(argument)
  start(vim.uri_to_bufnr(argument.uri), "test", { only = present(argument.only) }, finish_tests)
end

return M
