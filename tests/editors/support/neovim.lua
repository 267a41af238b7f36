-- Loaded into the Neovim under test: reads what is drawn, and stands in for a picker and a notifier.

_G.test = { notifications = {} }

function test.evaluate(encoded)
  local call = vim.json.decode(vim.base64.decode(encoded))
  local value = assert(loadstring("return " .. call.expression))(unpack(call.args))
  return vim.json.encode(value == nil and vim.NIL or value)
end

function vim.notify(message)
  table.insert(test.notifications, message)
end

local waiting

function vim.ui.input(_, confirm)
  waiting = confirm
end

function vim.ui.select(items, options, choose)
  waiting = function(start)
    local titles = vim.tbl_map(options.format_item or tostring, items)
    for index, title in ipairs(titles) do
      if vim.startswith(title, start) then
        return choose(items[index], index)
      end
    end
    error(("no %q among %s"):format(start, vim.inspect(titles)))
  end
end

function test.answer(text)
  local prompt = assert(waiting, "nothing is being asked")
  prompt(text ~= vim.NIL and text or nil)
  if waiting == prompt then
    waiting = nil
  end
end

local function ask_elbow(method, params)
  local client = assert(vim.lsp.get_clients({ name = "elbow", bufnr = 0 })[1], "Elbow is not attached")
  return assert(client:request_sync(method, params(client.offset_encoding), 10000, 0), "no answer").result
end

function test.offered(start)
  local actions = ask_elbow("textDocument/codeAction", function(encoding)
    return vim.tbl_extend("force", vim.lsp.util.make_range_params(0, encoding), { context = { diagnostics = {} } })
  end)
  local function matches(action)
    return vim.startswith(action.title, start)
  end
  assert(vim.iter(actions or {}):any(matches), ("no %q among %s"):format(start, vim.inspect(actions)))
end

function test.act(start)
  local found = false
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      local first = not found and vim.startswith(action.title, start)
      found = found or first
      return first
    end,
  })
end

--- Each diagnostic of a source as `line code message`.
function test.diagnostics(source)
  local lines = {}
  for _, diagnostic in ipairs(vim.diagnostic.get(0)) do
    if diagnostic.source == source then
      table.insert(lines, ("%d %s %s"):format(diagnostic.lnum + 1, diagnostic.code, diagnostic.message))
    end
  end
  return table.concat(lines, "\n")
end

--- Each sign and virtual text in the buffer as `line highlight text`.
function test.drawn()
  vim.cmd.redraw()
  local lines = {}
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
    local line, details = mark[2] + 1, mark[4]
    local chunks = vim.list_extend(details.virt_text or {}, details.virt_lines and details.virt_lines[1] or {})
    chunks[#chunks + 1] = details.sign_text and { details.sign_text, details.sign_hl_group }
    for _, chunk in ipairs(chunks) do
      table.insert(lines, ("%d %s %s"):format(line, chunk[2], chunk[1]))
    end
  end
  return table.concat(lines, "\n")
end

function test.text(window)
  return table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window or 0), 0, -1, true), "\n")
end

function test.said()
  return table.concat(test.notifications, "\n")
end

function test.crash_elbow()
  for _, child in ipairs(vim.api.nvim_get_proc_children(vim.uv.os_getpid())) do
    if vim.api.nvim_get_proc(child).name == "elbow" then
      vim.uv.kill(child, "sigkill")
    end
  end
end
