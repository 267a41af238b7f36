-- Messages and prompts, through vim.notify and vim.ui so that the user's own versions draw them.

---@class elbow.Prompt
---@field title string
---@field placeholder? string
---@field choices? string[]

local M = {}

local GATHER_MS = 50

--- Messages that wait to be shown together, since in the command line each would replace the one before.
local waiting = {} ---@type string[]
local highest = vim.log.levels.INFO

local function show_waiting()
  if vim.fn.mode():match("^[iR]") then
    -- A long message ends in "Press ENTER", which would take the next key that is typed.
    local later = vim.schedule_wrap(show_waiting)
    vim.api.nvim_create_autocmd("ModeChanged", { pattern = "*:n", once = true, callback = later })
  else
    local text, level = table.concat(waiting, "\n"), highest
    waiting, highest = {}, vim.log.levels.INFO
    vim.notify(text, level)
  end
end

---@param message string
---@param level integer
function M.notify(message, level)
  table.insert(waiting, "Elbow: " .. message)
  highest = math.max(highest, level)
  if #waiting == 1 then
    vim.defer_fn(show_waiting, GATHER_MS)
  end
end

---@param params lsp.ShowMessageParams
function M.show_message(params)
  local levels = { vim.log.levels.ERROR, vim.log.levels.WARN }
  M.notify(params.message, levels[params.type] or vim.log.levels.INFO)
end

--- Waits for the answer, in the coroutine that Neovim gives each request from a server.
---@param prompt elbow.Prompt
---@return string? answer Nil when cancelled.
function M.prompt(prompt)
  local request = coroutine.running()
  -- Neovim's own prompts call back before they return, so before there is anything to resume.
  local answer = vim.schedule_wrap(function(text)
    coroutine.resume(request, text)
  end)
  if prompt.choices then
    vim.ui.select(prompt.choices, { prompt = prompt.title, kind = "elbow" }, answer)
  else
    local hint = prompt.placeholder and (" (%s)"):format(prompt.placeholder) or ""
    vim.ui.input({ prompt = prompt.title .. hint .. ": " }, answer)
  end
  return coroutine.yield()
end

return M
