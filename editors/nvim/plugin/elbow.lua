-- Being on the runtime path is enough. The modules load when a file or a command needs them.

if vim.g.loaded_elbow then
  return
end
vim.g.loaded_elbow = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Elbow needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command("Elbow", function(call)
  require("elbow.commands").run(call.args)
end, {
  desc = "Locks, intents and other people's work",
  nargs = "*",
  complete = function(_, line, column)
    return require("elbow.commands").complete(line:sub(1, column))
  end,
})

local group = vim.api.nvim_create_augroup("elbow", {})

-- Not FileType, as vim.lsp.enable() has it: a file with no type can conflict too.
vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufWritePost", "BufFilePost" }, {
  group = group,
  callback = vim.schedule_wrap(function(event)
    require("elbow.client").attach(event.buf)
  end),
})

-- At :file, Neovim does not close the old name, whose unsaved work would then stay shared.
vim.api.nvim_create_autocmd("BufFilePre", {
  group = group,
  callback = function(event)
    require("elbow.client").detach(event.buf)
  end,
})

vim.api.nvim_create_autocmd("BufReadCmd", {
  group = group,
  pattern = "elbow-copy://*",
  callback = function(event)
    require("elbow.diff").read_copy(event.match)
  end,
})

-- For files that were open first. Scheduled, so that a call to setup() comes before it.
vim.schedule(function()
  require("elbow.client").attach_all()
end)
