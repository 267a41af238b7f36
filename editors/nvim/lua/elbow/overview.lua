-- Draws the server's tree of lanes, collisions, locks and the rest in the quickfix list.

---@class elbow.Node
---@field label string
---@field description? string
---@field location? { uri: string, line: integer }
---@field actions lsp.Command[]
---@field expanded boolean
---@field children elbow.Node[]

local M = {}

--- The quickfix list's id, once there is one.
local list ---@type integer?
--- Whether to list what a tree would keep folded, such as each lane's files.
local unfolded = false

---@param nodes elbow.Node[]
---@param indent string
---@param items vim.quickfix.entry[]
---@return vim.quickfix.entry[]
local function flatten(nodes, indent, items)
  for _, node in ipairs(nodes) do
    table.insert(items, {
      text = indent .. node.label .. (node.description and "  " .. node.description or ""),
      filename = node.location and vim.uri_to_fname(node.location.uri),
      lnum = node.location and node.location.line + 1,
      user_data = node.actions,
    })
    if node.expanded or unfolded then
      flatten(node.children, indent .. "  ", items)
    end
  end
  return items
end

---@return boolean
local function is_shown()
  local current = vim.fn.getqflist({ id = 0, winid = 0 })
  return current.id == list and current.winid ~= 0
end

--- The quickfix syntax expects `file|line|text`. It comes back by itself with the next list.
local function colour()
  vim.api.nvim_win_call(vim.fn.getqflist({ winid = 0 }).winid, function()
    vim.cmd([[
      syntax clear
      syntax match Title /^\S.\{-}\ze\(  \|$\)/
      syntax match Comment /\S\@1<=  .*/
    ]])
  end)
end

---@param client vim.lsp.Client
---@param show fun(what: vim.fn.setqflist.what)
local function fetch(client, show)
  ---@diagnostic disable-next-line: param-type-mismatch
  client:request("elbow/overview", vim.empty_dict(), function(failure, overview)
    if failure then
      return require("elbow.dialogs").notify(failure.message, vim.log.levels.ERROR)
    end
    show({
      title = "Elbow",
      items = flatten(overview.nodes, "", {}),
      quickfixtextfunc = function(range)
        return vim.tbl_map(function(item)
          return item.text
        end, vim.list_slice(
          vim.fn.getqflist({ id = range.id, items = 0 }).items,
          range.start_idx,
          range.end_idx
        ))
      end,
    })
    if is_shown() then
      colour()
    end
  end)
end

--- Opens the list, which follows the server for as long as it is shown.
---@param client vim.lsp.Client
---@param argument string
function M.open(client, argument)
  unfolded = argument == "all"
  fetch(client, function(what)
    vim.fn.setqflist({}, vim.fn.getqflist({ id = 0 }).id == list and "r" or " ", what)
    list = vim.fn.getqflist({ id = 0 }).id
    vim.cmd("botright copen")
  end)
  vim.api.nvim_create_autocmd("User", {
    group = vim.api.nvim_create_augroup("elbow.overview", {}),
    pattern = "ElbowStatus",
    callback = function()
      local running = require("elbow.client").get()
      if running and is_shown() then
        fetch(running, function(what)
          vim.fn.setqflist({}, "u", vim.tbl_extend("force", what, { id = list }))
        end)
      end
    end,
  })
end

--- What can be done with the row under the cursor, if the cursor is in the list.
---@return lsp.Command[]?
function M.actions_at_cursor()
  if is_shown() and vim.fn.win_gettype() == "quickfix" then
    local item = vim.fn.getqflist()[vim.fn.line(".")]
    return item and item.user_data or {}
  end
end

return M
