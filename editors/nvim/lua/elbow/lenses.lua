-- Keeps Elbow's code lenses fresh, without turning on those of other servers.

local M = {}

M.namespace = vim.api.nvim_create_namespace("elbow.lenses")

---@type lsp.Handler
local function draw(_, lenses, context)
  local buffer = context.bufnr
  if not (lenses and buffer) or not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  local titles = vim.defaulttable() ---@type table<integer, string[]>
  for _, lens in ipairs(lenses) do
    table.insert(titles[lens.range.start.line], lens.command.title)
  end
  vim.api.nvim_buf_clear_namespace(buffer, M.namespace, 0, -1)
  for line, on_line in pairs(titles) do
    local text = { { table.concat(on_line, " | "), "LspCodeLens" } }
    vim.api.nvim_buf_set_extmark(
      buffer,
      M.namespace,
      line,
      0,
      { virt_text = text, hl_mode = "combine", strict = false }
    )
  end
end

-- Neovim 0.11 can draw one server's lenses. 0.12 draws all or none, and ignores refreshes once a buffer
-- has been edited, so there the plugin draws them. vim.lsp.codelens.run() works in both.
local draws_its_own = vim.fn.has("nvim-0.12") == 1

---@param client vim.lsp.Client
---@param buffer integer
local function refresh(client, buffer)
  if require("elbow").options.lenses then
    local params = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
    ---@diagnostic disable-next-line: deprecated
    client:request("textDocument/codeLens", params, draws_its_own and draw or vim.lsp.codelens.on_codelens, buffer)
  end
end

---@param client vim.lsp.Client
---@param buffer integer
function M.attach(client, buffer)
  if draws_its_own then
    vim.lsp.codelens.enable(false, { client_id = client.id })
  end
  refresh(client, buffer)
end

---@param client vim.lsp.Client
function M.refresh_all(client)
  for buffer in pairs(client.attached_buffers) do
    refresh(client, buffer)
  end
end

return M
