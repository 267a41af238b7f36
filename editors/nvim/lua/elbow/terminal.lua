-- Runs a program that the user has asked for, such as a rebase, in a terminal window.

local M = {}

---@param run { commands: string[][], cwd: string }
function M.run(run)
  vim.cmd("botright 10new")
  vim.fn.jobstart(run.commands[1], {
    term = true,
    cwd = run.cwd,
    on_exit = function(_, code)
      if code == 0 and #run.commands > 1 then
        return M.run({ commands = vim.list_slice(run.commands, 2), cwd = run.cwd })
      end
      -- The program may have changed open files.
      for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
        if vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].buftype == "" then
          vim.cmd(("checktime %d"):format(buffer))
        end
      end
    end,
  })
  vim.cmd.wincmd("p")
end

return M
