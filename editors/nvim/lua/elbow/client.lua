-- One `elbow lsp` for all buffers, and where each of its messages goes.

local dialogs = require("elbow.dialogs")
local elbow = require("elbow")
local lenses = require("elbow.lenses")
local signs = require("elbow.signs")
local status = require("elbow.status")

local M = {}

-- Neovim copies a buffer's lines as it sends each change, which would slow typing in a huge log.
local FILE_BYTES_MAX = 16 * 1024 * 1024
local RESTARTS_MAX = 4

local crashes = 0

---@param act fun(params: any)
---@return lsp.Handler
local function notification(act)
  return function(_, params)
    act(params)
  end
end

---@return string
function M.binary()
  return vim.fs.normalize(elbow.options.path)
end

--- The server, even if it is still starting.
---@return vim.lsp.Client?
function M.get()
  return vim.iter(vim.lsp.get_clients({ name = "elbow", _uninitialized = true })):find(function(client)
    return not client:is_stopped()
  end)
end

---@param buffer integer
local function erase_in(buffer)
  vim.api.nvim_buf_clear_namespace(buffer, signs.namespace, 0, -1)
  vim.api.nvim_buf_clear_namespace(buffer, lenses.namespace, 0, -1)
end

--- Removes what a server that has gone left on the screen.
local function erase()
  vim.iter(vim.api.nvim_list_bufs()):each(erase_in)
end

---@param crashed boolean
local function on_exit(crashed)
  if M.get() or vim.v.exiting ~= vim.NIL then
    return
  end
  erase()
  status.stopped()
  if crashed then
    crashes = crashes + 1
    if crashes > RESTARTS_MAX then
      dialogs.notify("The server keeps crashing. See :checkhealth elbow, then :Elbow restart", vim.log.levels.ERROR)
    end
    M.attach_all()
  end
end

---@param root string
---@return vim.lsp.ClientConfig
local function config(root)
  return {
    name = "elbow",
    cmd = { M.binary(), "lsp" },
    root_dir = root,
    -- Neovim would show a button as a prompt that takes the next key, so code actions stand in for buttons.
    init_options = { plugin = true, buttons = false, copies = true, terminal = true },
    flags = { debounce_text_changes = 50 },
    handlers = {
      ["elbow/prompt"] = function(_, prompt)
        return dialogs.prompt(prompt) or vim.NIL
      end,
      ["elbow/diff"] = notification(function(diff)
        require("elbow.diff").show(diff)
      end),
      ["elbow/terminal"] = notification(function(program)
        require("elbow.terminal").run(program)
      end),
      ["elbow/marks"] = notification(signs.set),
      ["elbow/status"] = notification(status.set),
      ["window/showMessage"] = notification(dialogs.show_message),
      ["workspace/codeLens/refresh"] = function(_, _, context)
        local client = vim.lsp.get_client_by_id(context.client_id)
        if client then
          lenses.refresh_all(client)
        end
        return vim.NIL
      end,
    },
    on_init = function(client)
      vim.diagnostic.config(elbow.options.diagnostics, vim.lsp.diagnostic.get_namespace(client.id, false))
    end,
    on_attach = lenses.attach,
    on_exit = vim.schedule_wrap(function(code, signal)
      on_exit(code ~= 0 or (signal ~= 0 and signal ~= vim.uv.constants.SIGTERM))
    end),
  }
end

--- Starts the server if `path` is in a repository, and attaches `buffer` to it if there is one.
---@param path string
---@param buffer? integer
local function start(path, buffer)
  local root = vim.fs.root(path, ".git")
  if not root or crashes > RESTARTS_MAX then
    return
  end
  if vim.fn.executable(M.binary()) == 0 then
    status.stopped()
    vim.notify_once(("Elbow: %s was not found. See :checkhealth elbow"):format(M.binary()), vim.log.levels.WARN)
    return
  end
  vim.lsp.start(config(root), {
    bufnr = buffer,
    attach = buffer ~= nil,
    reuse_client = function(client)
      return client == M.get()
    end,
  })
end

---@param buffer integer
function M.attach(buffer)
  if not vim.api.nvim_buf_is_loaded(buffer) or vim.bo[buffer].buftype ~= "" then
    return
  end
  local path = vim.api.nvim_buf_get_name(buffer)
  local bytes = vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer))
  if path ~= "" and vim.startswith(vim.uri_from_bufnr(buffer), "file:") and bytes <= FILE_BYTES_MAX then
    start(path, buffer)
  end
end

---@param buffer integer
function M.detach(buffer)
  local client = M.get()
  if client and vim.lsp.buf_is_attached(buffer, client.id) then
    vim.lsp.buf_detach_client(buffer, client.id)
    erase_in(buffer)
  end
end

function M.attach_all()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    M.attach(buffer)
  end
end

--- The server, ready for requests. With no file open, it starts for the current directory.
---@return vim.lsp.Client?
function M.ready()
  -- A command can come before the scheduled attach, as in `:edit a.py | Elbow lock`.
  M.attach(vim.api.nvim_get_current_buf())
  if not M.get() then
    start(vim.fn.getcwd())
  end
  local client = M.get()
  if client and vim.wait(5000, function()
    return client.initialized == true
  end, 10) then
    return client
  end
  dialogs.notify("Not running here. Open a file in a git repository, or see :checkhealth elbow", vim.log.levels.WARN)
end

function M.restart()
  local client = M.get()
  if client then
    client:stop(true)
  end
  erase()
  crashes = 0
  M.attach_all()
end

return M
