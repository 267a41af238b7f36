-- Offers the status to statuslines, as variables and an event.

local M = {}

---@param status { text: string, level: "clear"|"information"|"warning"|"unchecked" }
function M.set(status)
  vim.g.elbow_status = status.text
  vim.g.elbow_level = status.level
  vim.api.nvim_exec_autocmds("User", { pattern = "ElbowStatus", modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

function M.stopped()
  M.set({ text = "not running", level = "unchecked" })
end

return M
