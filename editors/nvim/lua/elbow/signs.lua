-- Signs on locked lines and on other people's work.

---@alias elbow.Kind "conflict"|"lock"|"ownLock"|"work"

---@class elbow.Marks
---@field uri string
---@field marks { line: integer, endLine: integer, kind: elbow.Kind, who: string }[]

local M = {}

M.namespace = vim.api.nvim_create_namespace("elbow.signs")

---@type table<elbow.Kind, { group: string, link: string }>
local highlights = {
  conflict = { group = "ElbowConflict", link = "DiagnosticWarn" },
  lock = { group = "ElbowLock", link = "DiagnosticError" },
  ownLock = { group = "ElbowOwnLock", link = "DiagnosticOk" },
  work = { group = "ElbowWork", link = "DiagnosticInfo" },
}
for _, highlight in pairs(highlights) do
  vim.api.nvim_set_hl(0, highlight.group, { link = highlight.link, default = true })
end

---@param file elbow.Marks
function M.set(file)
  local signs = require("elbow").options.signs
  local buffer = vim.uri_to_bufnr(file.uri)
  if not signs or not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  vim.api.nvim_buf_clear_namespace(buffer, M.namespace, 0, -1)
  -- Lines may have been deleted since the server saw the file.
  local last = vim.api.nvim_buf_line_count(buffer) - 1
  for _, mark in ipairs(file.marks) do
    if mark.line <= last then
      vim.api.nvim_buf_set_extmark(buffer, M.namespace, mark.line, 0, {
        end_row = math.min(mark.endLine, last),
        sign_text = signs[mark.kind],
        sign_hl_group = highlights[mark.kind].group,
        priority = 8, -- Over git plugins' signs, under diagnostics.
      })
    end
  end
end

return M
