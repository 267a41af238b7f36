// How to start each real host against a scripted model, and what its tools are called.
import path from "node:path";

const PLATFORM = `${process.platform}-${process.arch}`;
const TRIPLE = `${{ x64: "x86_64", arm64: "aarch64" }[process.arch]}-unknown-linux-musl`;
const KEY = "dummy";
const PROMPT = "Follow the script.";

const installed = (file) => path.join(import.meta.dirname, "node_modules", file);
const extra = (file) => path.join(process.env.ELBOW_EXTRA_HOSTS ?? "", "node_modules", file);
const call = (name, input) => ({ name, input });

function openCode(program, flags, pathField) {
  return {
    wiring: "opencode",
    start({ home, url }) {
      const provider = {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${url}/v1`, apiKey: KEY },
        models: { m: {} },
      };
      home.write(".config/opencode/opencode.json", { model: "script/m", provider: { script: provider } });
      const off = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"].map((it) => [
        `OPENCODE_DISABLE_${it}`,
        "1",
      ]);
      return {
        command: [program, "run", ...flags, PROMPT],
        env: { ...Object.fromEntries(off), npm_config_offline: "true" },
      };
    },
    read: (file) => call("read", { [pathField]: file }),
    edit: (file, oldString, newString) => call("edit", { [pathField]: file, oldString, newString }),
    shell: (command) => call("bash", { command, description: "Run" }),
    mcp: (tool, input) => call(`elbow_${tool}`, input),
  };
}

/** Those that the test command runs. */
export const HOSTS = {
  "Claude Code": {
    wiring: "claude",
    reminds: true,
    start: ({ url }) => ({
      command: [
        installed(`@anthropic-ai/claude-code-${PLATFORM}/claude`),
        ...["-p", PROMPT, "--permission-mode", "acceptEdits", "--allowedTools", "Bash,mcp__elbow"],
      ],
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    }),
    read: (file_path) => call("Read", { file_path }),
    edit: (file_path, old_string, new_string) => call("Edit", { file_path, old_string, new_string }),
    shell: (command) => call("Bash", { command }),
    mcp: (tool, input) => call(`mcp__elbow__${tool}`, input),
  },

  Codex: {
    wiring: "codex",
    reminds: true,
    start({ home, main, url }) {
      const settings = [
        `model = "gpt-5.5"\nmodel_provider = "script"\ncheck_for_update_on_startup = false\nanalytics.enabled = false`,
        home.read(".codex/config.toml"),
        `[model_providers.script]\nname = "script"\nbase_url = "${url}/v1"\nenv_key = "SCRIPT_KEY"\nwire_api = "responses"`,
        `[projects."${main.root}"]\ntrust_level = "trusted"`,
      ];
      home.write(".codex/config.toml", settings.join("\n"));
      const program = installed(`@openai/codex-${PLATFORM}/vendor/${TRIPLE}/bin/codex`);
      const approvals = [
        "--dangerously-bypass-hook-trust",
        "-c",
        'mcp_servers.elbow.default_tools_approval_mode="approve"',
      ];
      return {
        command: [program, "exec", ...approvals, "--sandbox", "workspace-write", PROMPT],
        env: { SCRIPT_KEY: KEY },
      };
    },
    read: (file) => call("exec_command", { cmd: `cat ${file}`, login: false }),
    edit: (file, old, replacement) =>
      call(
        "apply_patch",
        `*** Begin Patch\n*** Update File: ${path.basename(file)}\n@@\n-${old}\n+${replacement}\n*** End Patch\n`,
      ),
    shell: (cmd) => call("exec_command", { cmd, login: false }),
    mcp: (tool, input) => ({ ...call(tool, input), namespace: "mcp__elbow" }),
  },

  OpenCode: openCode(installed(`opencode-${PLATFORM}/bin/opencode`), [], "filePath"),
};

/** Those that run when ELBOW_EXTRA_HOSTS names a folder that npm has installed them into. */
export const EXTRA_HOSTS = {
  "OpenCode 2": {
    ...openCode(extra(`@opencode/cli-${PLATFORM}/bin/opencode`), ["--standalone"], "path"),
    shell: (command) => call("shell", { command }),
    mcp: (tool, input) => call("execute", { code: `return await tools.elbow.${tool}(${JSON.stringify(input)})` }),
  },

  "Gemini CLI": {
    wiring: "gemini",
    reminds: true,
    start({ home, url }) {
      home.write(".gemini/settings.json", {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      });
      return {
        command: [
          "node",
          extra("@google/gemini-cli/bundle/gemini.js"),
          "-m",
          "gemini-2.5-pro",
          "--approval-mode",
          "yolo",
          "-p",
          PROMPT,
        ],
        env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_CLI_TRUST_WORKSPACE: "true" },
      };
    },
    read: (file_path) => call("read_file", { file_path }),
    edit: (file_path, old_string, new_string) =>
      call("replace", { file_path, old_string, new_string, instruction: "Edit" }),
    shell: (command) => call("run_shell_command", { command }),
    mcp: (tool, input) => call(`mcp_elbow_${tool}`, input),
  },

  Copilot: {
    wiring: "copilot",
    reminds: true,
    start({ home, mine, url }) {
      home.write(".copilot/config.json", { trustedFolders: [mine.root] });
      return {
        command: [extra(`@github/copilot-${PLATFORM}/copilot`), "--allow-all-tools", "-p", PROMPT],
        env: { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: "m" },
      };
    },
    read: (file) => call("view", { path: file }),
    edit: (file, old_str, new_str) => call("edit", { path: file, old_str, new_str }),
    shell: (command) => call("bash", { command, description: "Run" }),
    mcp: (tool, input) => call(`elbow-${tool}`, input),
  },
};
