-- Shows someone's change as a diff split in a tab of its own.

---@class elbow.Diff
---@field title string
---@field path string
---@field before string
---@field after string
---@field line integer

local M = {}

--- Fills the current window, which holds a new buffer, with one side.
---@param text string
---@param path string
---@param heading string
local function show_side(text, path, heading)
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split((text:gsub("\r?\n$", "")), "\r?\n"))
  -- The text is someone else's, so it may not set options.
  vim.bo.modeline = false
  vim.bo.buftype = "nofile"
  vim.bo.bufhidden = "wipe"
  vim.bo.buflisted = false
  vim.bo.swapfile = false
  vim.bo.modifiable = false
  vim.api.nvim_buf_set_name(0, ("elbow://%d/%s"):format(vim.api.nvim_get_current_buf(), path))
  vim.bo.filetype = vim.filetype.match({ filename = path }) or ""
  vim.wo[0][0].winbar = heading:gsub("%%", "%%%%")
  vim.keymap.set("n", "q", "<Cmd>tabclose<CR>", { buffer = true, desc = "Close their change" })
  vim.cmd.diffthis()
end

---@param diff elbow.Diff
function M.show(diff)
  -- Before the current tab, so that closing it leads back.
  vim.cmd("-tabnew")
  show_side(diff.before, diff.path, "Before")
  vim.cmd("rightbelow vnew")
  show_side(diff.after, diff.path, diff.title)
  vim.fn.cursor(diff.line + 1, 1)
end

return M
