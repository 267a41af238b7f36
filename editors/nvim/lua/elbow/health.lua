-- :checkhealth elbow, which shows what `elbow doctor` finds.

local client = require("elbow.client")

local M = {}

local function doctor()
  local run = vim.system({ client.binary(), "doctor", "--json" }, { text = true }):wait(30000)
  local parsed, report = pcall(vim.json.decode, run.stdout, { luanil = { object = true } })
  if not parsed then
    return vim.health.error(("elbow doctor exited with %d: %s"):format(run.code, run.stderr))
  end
  if report.error then
    return vim.health.error(report.error.message, report.error.hint)
  end
  local show = { ok = vim.health.ok, warning = vim.health.warn, error = vim.health.error }
  for _, check in ipairs(report.checks) do
    show[check.level](("%s: %s"):format(check.name, check.message), check.hint)
  end
end

function M.check()
  vim.health.start("Server")
  if vim.fn.executable(client.binary()) == 0 then
    return vim.health.error(client.binary() .. " was not found", {
      "Install it as Elbow's docs/install.md describes.",
      'Or name the binary: require("elbow").setup({ path = "..." })',
    })
  end
  vim.health.ok("Binary: " .. vim.fn.exepath(client.binary()))

  if client.get() then
    vim.health.ok("Running")
  else
    vim.health.warn("Not running", {
      "It starts with the first file that you open in a git repository.",
      "After a crash, read " .. vim.lsp.log.get_filename() .. " and run :Elbow restart",
    })
  end

  vim.health.start("elbow doctor in " .. vim.fn.getcwd())
  doctor()
end

return M
