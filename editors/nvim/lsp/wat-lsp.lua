local server = require("wat-lsp.server")

--- Returns a handler that opens our window when a lens or code action names a view's command.
local function open_view(kind)
  return function(command, context)
    require("wat-lsp.views").open_from_server(kind, command.arguments[1], context.client_id)
  end
end

local function running(action)
  return function(command)
    require("wat-lsp.running")[action](command.arguments[1])
  end
end

local function take_event(_, params, context)
  require("wat-lsp.running").take_event(context.method, params)
end

local function show_references(command, context)
  local encoding = vim.lsp.get_client_by_id(context.client_id).offset_encoding
  local items = vim.lsp.util.locations_to_items(command.arguments[3], encoding)
  vim.fn.setqflist({}, " ", { title = "References", items = items })
  vim.cmd("botright copen")
end

return {
  cmd = server.start,
  root_dir = server.find_root,
  filetypes = { "wat" },
  init_options = {
    runCommand = "wat-lsp.nvim.run",
    profileCommand = "wat-lsp.nvim.profile",
    testCommand = "wat-lsp.nvim.test",
  },
  handlers = {
    ["wat-lsp/output"] = take_event,
    ["wat-lsp/input"] = take_event,
    ["wat-lsp/began"] = take_event,
    ["wat-lsp/result"] = take_event,
  },
  commands = {
    ["wat-lsp.nvim.run"] = running("run_from_server"),
    ["wat-lsp.nvim.profile"] = running("profile_from_server"),
    ["wat-lsp.nvim.test"] = running("test_from_server"),
    ["wat-lsp.stop"] = running("stop"),
    ["editor.action.showReferences"] = show_references,
    ["wat-lsp.references"] = show_references,
    ["wat-lsp.stackIR"] = open_view("stackIR"),
    ["wat-lsp.size"] = open_view("size"),
    ["wat-lsp.mir"] = open_view("mir"),
  },
}
