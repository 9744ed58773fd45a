-- Shows a profile as shaded lines and coverage as signs, in each file until it is edited.
local M = {}

local COUNTS = vim.api.nvim_create_namespace("wat-lsp.counts")
local OPACITIES = { 0.06, 0.14, 0.22, 0.3, 0.4 }
local HOT = { 255, 96, 0 }
local SIGNS = {
  covered = { sign_text = "│", sign_hl_group = "WatCovered" },
  partly = { sign_text = "~", sign_hl_group = "WatPartlyCovered" },
  missed = { sign_text = "✗", sign_hl_group = "WatNotCovered" },
}
local SIGN_PRIORITY = 5 -- below those of diagnostics and breakpoints

local ticks = {} -- each buffer's changedtick when the run began
local pending = {} -- the marks of the files that are not loaded, by their names

local function define_groups()
  local is_dark = vim.o.background == "dark"
  local normal = vim.api.nvim_get_hl(0, { name = "Normal" }).bg or (is_dark and 0 or 0xffffff)
  local terminal_colors = is_dark and { 235, 237, 52, 88, 124 } or { 255, 230, 223, 216, 209 }
  for level, opacity in ipairs(OPACITIES) do
    local color = 0
    for channel, hot in ipairs(HOT) do
      local behind = math.floor(normal / 256 ^ (3 - channel)) % 256
      color = color * 256 + math.floor(behind + (hot - behind) * opacity)
    end
    local shade = { bg = color, ctermbg = terminal_colors[level], default = true }
    vim.api.nvim_set_hl(0, "WatHot" .. level, shade)
  end
  vim.api.nvim_set_hl(0, "WatCovered", { link = "DiagnosticOk", default = true })
  vim.api.nvim_set_hl(0, "WatPartlyCovered", { link = "DiagnosticWarn", default = true })
  vim.api.nvim_set_hl(0, "WatNotCovered", { link = "DiagnosticError", default = true })
end

local function place(buffer, marks)
  for row, mark in pairs(marks) do
    pcall(vim.api.nvim_buf_set_extmark, buffer, COUNTS, row, 0, mark) -- it may have changed on disk
  end
  local function clear()
    vim.api.nvim_buf_clear_namespace(buffer, COUNTS, 0, -1)
    return true
  end
  vim.api.nvim_buf_attach(buffer, false, { on_lines = clear, on_reload = clear, on_detach = clear })
end

--- Shows the marks that `marks_of` gives for each file, by their rows.
local function show(files, marks_of)
  define_groups()
  for _, file in ipairs(files) do
    pending[vim.uri_to_fname(file.uri)] = marks_of(file)
  end
  local function take(buffer)
    local name = vim.api.nvim_buf_get_name(buffer)
    local is_edited = ticks[buffer] and ticks[buffer] ~= vim.b[buffer].changedtick
    if pending[name] and not is_edited then
      place(buffer, pending[name])
    end
    pending[name] = nil
  end
  vim.iter(vim.api.nvim_list_bufs()):filter(vim.api.nvim_buf_is_loaded):each(take)
  vim.api.nvim_create_autocmd("BufReadPost", {
    group = vim.api.nvim_create_augroup("wat-lsp.counts", {}),
    callback = function(event)
      take(event.buf)
    end,
  })
end

--- Clears what the last run has left, as another begins.
function M.begin()
  ticks, pending = {}, {}
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) then
      ticks[buffer] = vim.b[buffer].changedtick
      vim.api.nvim_buf_clear_namespace(buffer, COUNTS, 0, -1)
    end
  end
end

local function with_commas(number)
  return (("%.0f"):format(number):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", ""))
end

function M.show_profile(profile)
  local hottest = 1
  for _, file in ipairs(profile.files) do
    for _, count in ipairs(file.lines) do
      hottest = math.max(hottest, count.instructions)
    end
  end
  show(profile.files, function(file)
    local marks = {}
    for _, count in ipairs(file.lines) do
      local share = math.floor(100 * count.instructions / profile.instructions + 0.5)
      local label = with_commas(count.entered) .. "×"
      marks[count.line] = {
        line_hl_group = "WatHot" .. math.ceil(count.instructions / hottest * #OPACITIES),
        virt_text = {
          { share > 0 and ("%s, %d%% of instructions"):format(label, share) or label, "Comment" },
        },
        hl_mode = "combine",
      }
    end
    return marks
  end)
end

function M.show_coverage(files)
  show(files, function(file)
    local missed_ways, marks = {}, {}
    for _, branch in ipairs(file.branches) do
      local row = branch.position.line
      if branch.taken == 0 then
        missed_ways[row] = vim.list_extend(missed_ways[row] or {}, { branch.label })
      end
    end
    for _, count in ipairs(file.lines) do
      local ways = count.entered > 0 and missed_ways[count.line]
      local sign = count.entered == 0 and SIGNS.missed or ways and SIGNS.partly or SIGNS.covered
      marks[count.line] = vim.tbl_extend("error", sign, {
        priority = SIGN_PRIORITY,
        virt_text = ways and { { "missed: " .. table.concat(ways, "; "), "Comment" } } or nil,
      })
    end
    return marks
  end)
end

return M
