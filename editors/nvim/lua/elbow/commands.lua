-- The subcommands of :Elbow.

local client = require("elbow.client")
local dialogs = require("elbow.dialogs")
local overview = require("elbow.overview")

local M = {}

--- A subcommand that runs one of the server's commands at the cursor.
---@param command string
---@return fun(server: vim.lsp.Client, text: string)
local function at_cursor(command)
  return function(server, text)
    local arguments = {} ---@type any[]
    if vim.bo.buftype == "" and vim.api.nvim_buf_get_name(0) ~= "" then
      table.insert(arguments, { uri = vim.uri_from_bufnr(0), line = vim.fn.line(".") - 1 })
    end
    if text ~= "" then
      table.insert(arguments, text)
    end
    server:exec_cmd({ title = command, command = command, arguments = arguments })
  end
end

---@param server vim.lsp.Client
local function actions(server)
  local commands = overview.actions_at_cursor()
  if not commands then
    return vim.lsp.buf.code_action({
      filter = function(action)
        return vim.startswith(vim.tbl_get(action, "command", "command") or "", "elbow.")
      end,
    })
  end
  if #commands == 0 then
    return dialogs.notify("This row has no actions", vim.log.levels.INFO)
  end
  local function title(command)
    return command.title
  end
  vim.ui.select(commands, { prompt = "Elbow", kind = "elbow", format_item = title }, function(command)
    if command then
      server:exec_cmd(command)
    end
  end)
end

---@type table<string, fun(server: vim.lsp.Client, text: string)>
local subcommands = {
  status = overview.open,
  actions = actions,
  diff = at_cursor("elbow.showChange"),
  merge = at_cursor("elbow.showMerge"),
  ["step-aside"] = at_cursor("elbow.stepAside"),
  fix = at_cursor("elbow.fix"),
  rebase = at_cursor("elbow.rebase"),
  fetch = at_cursor("elbow.fetch"),
  resolution = at_cursor("elbow.showResolution"),
  resolve = at_cursor("elbow.resolve"),
  doctor = at_cursor("elbow.doctor"),
  undismiss = at_cursor("elbow.undismiss"),
  dismiss = at_cursor("elbow.dismiss"),
  declare = at_cursor("elbow.declare"),
  finish = at_cursor("elbow.finish"),
  abandon = at_cursor("elbow.abandon"),
  lock = at_cursor("elbow.lock"),
  release = at_cursor("elbow.release"),
  ["release-all"] = at_cursor("elbow.releaseAll"),
  notify = at_cursor("elbow.notify"),
  reply = at_cursor("elbow.reply"),
  rely = at_cursor("elbow.rely"),
  ["draft-contract"] = at_cursor("elbow.draftContract"),
  say = at_cursor("elbow.say"),
  ask = at_cursor("elbow.ask"),
  answer = at_cursor("elbow.answer"),
  inbox = at_cursor("elbow.inbox"),
  away = at_cursor("elbow.away"),
  observe = at_cursor("elbow.observe"),
  try = at_cursor("elbow.try"),
}

---@param arguments string
function M.run(arguments)
  local name, text = vim.trim(arguments):match("^(%S*)%s*(.*)$")
  if name == "restart" then
    return client.restart()
  end
  local subcommand = subcommands[name == "" and "status" or name]
  if not subcommand then
    return dialogs.notify(("There is no command %q. See :help :Elbow"):format(name), vim.log.levels.WARN)
  end
  local server = client.ready()
  if server then
    subcommand(server, text)
  end
end

--- The words that may follow those already typed.
---@type table<string, string[]>
local next_words = {
  [""] = { "restart", unpack(vim.tbl_keys(subcommands)) },
  status = { "all" },
  reply = { "compatible", "conflicts", "depends-on", "duplicate" },
}

---@param line string The command line up to the cursor, with any modifiers such as `:vertical`.
---@return string[]
function M.complete(line)
  local before, typed = line:match("%f[%a]E%a*%s+(.-)(%S*)$")
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, typed)
  end, before and next_words[vim.trim(before)] or {})
  table.sort(names)
  return names
end

return M
