-- Shows someone's change or a merge as a diff layout in a tab of its own, and their files read-only.

---@class elbow.Diff
---@field title string
---@field path string
---@field before string
---@field after string
---@field line integer
---@field versions? { label: string, text: string }[] For a merge: mine, the base and theirs.

local M = {}

--- Fills the current buffer with someone else's text.
---@param text string
---@param path string
local function fill(text, path)
  vim.bo.modifiable = true
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split((text:gsub("\r?\n$", "")), "\r?\n"))
  -- The text is someone else's, so it may not set options.
  vim.bo.modeline = false
  vim.bo.buftype = "nofile"
  vim.bo.bufhidden = "wipe"
  vim.bo.buflisted = false
  vim.bo.swapfile = false
  vim.bo.modifiable = false
  vim.bo.filetype = vim.filetype.match({ filename = path }) or ""
end

--- Fills the current window, which holds a new buffer, with one side.
---@param text string
---@param path string
---@param heading string
local function show_side(text, path, heading)
  vim.api.nvim_buf_set_name(0, ("elbow://%d/%s"):format(vim.api.nvim_get_current_buf(), path))
  fill(text, path)
  vim.wo[0][0].winbar = heading:gsub("%%", "%%%%")
  vim.keymap.set("n", "q", "<Cmd>tabclose<CR>", { buffer = true, desc = "Close their change" })
  vim.cmd.diffthis()
end

--- A merge has its three versions side by side, and the result below them.
---@param diff elbow.Diff
function M.show(diff)
  -- Before the current tab, so that closing it leads back.
  vim.cmd("-tabnew")
  local versions = diff.versions or { { label = "Before", text = diff.before } }
  for index, version in ipairs(versions) do
    if index > 1 then
      vim.cmd("rightbelow vnew")
    end
    show_side(version.text, diff.path, version.label)
  end
  vim.cmd(diff.versions and "botright new" or "rightbelow vnew")
  show_side(diff.after, diff.path, diff.versions and (diff.title:gsub(" [^:]*↔", "", 1)) or diff.title)
  vim.fn.cursor(diff.line + 1, 1)
end

--- Reads the buffer of an `elbow-copy:` address, to which the links in findings lead.
---@param uri string
function M.read_copy(uri)
  local client = require("elbow.client").get()
  ---@diagnostic disable-next-line: param-type-mismatch
  local answer = client and client:request_sync("elbow/read", { uri = uri }, 5000)
  local failure = answer and answer.err and answer.err.message or "Elbow is not running"
  fill(answer and answer.result and answer.result.text or failure, uri)
end

return M
