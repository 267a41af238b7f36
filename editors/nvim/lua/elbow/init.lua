-- The plugin's options.

---@class elbow.Options
---@field path? string The `elbow` binary.
---@field lenses? boolean Whether to say, beside a symbol, who is there.
---@field signs? table<elbow.Kind, string>|false The sign for each kind of mark.
---@field diagnostics? vim.diagnostic.Opts How Elbow's diagnostics are drawn. Other servers' are left alone.

local M = {}

local warnings = { severity = { min = vim.diagnostic.severity.WARN } }

---@type elbow.Options
local defaults = {
  path = "elbow",
  lenses = true,
  signs = { conflict = "┃", lock = "┃", ownLock = "│", work = "┆" },
  -- Neovim's own defaults would hold a warning back until insert mode ends, and show no text.
  diagnostics = { update_in_insert = true, virtual_text = warnings, underline = warnings, signs = warnings },
}

M.options = defaults

--- Optional. A server that is already running takes the options at `:Elbow restart`.
---@param options? elbow.Options
function M.setup(options)
  vim.validate("options", options, "table", true)
  for name in pairs(options or {}) do
    assert(defaults[name] ~= nil, ("elbow: there is no option %q; see :help elbow-options"):format(name))
  end
  M.options = vim.tbl_deep_extend("force", defaults, options or {})
  vim.cmd.runtime("plugin/elbow.lua")
end

return M
