// How each host is installed, pointed at the scripted model, and told to call a tool.
const NOTES = { command: "node", args: ["notes.mjs"] };

export const HOSTS = [
  {
    name: "claude-code",
    package: `@anthropic-ai/claude-code-linux-${process.arch}`,
    version: "2.1.358",
    bin: "./claude",
    files: () => ({
      "project/.mcp.json": { mcpServers: { "my-notes": NOTES } },
      "project/.claude/settings.json": { enableAllProjectMcpServers: true },
    }),
    env: (model) => ({
      ANTHROPIC_BASE_URL: model,
      ANTHROPIC_API_KEY: "made-up",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    args: ["-p", "go", "--permission-mode", "acceptEdits", "--allowedTools", "mcp__my-notes,Bash"],
    mcp: (tool, input) => ({ name: `mcp__my-notes__${tool.replace(".", "_")}`, input }),
    shell: (command) => ({ name: "Bash", input: { command } }),
    write: (path, content) => ({ name: "Write", input: { file_path: path, content } }),
  },
  {
    name: "codex",
    package: "@openai/codex",
    version: "0.177.3",
    bin: "codex",
    files: (model, project) => ({
      "home/.codex/config.toml": [
        'model = "gpt-5.5"\nmodel_provider = "scripted"',
        `[model_providers.scripted]\nname = "scripted"\nbase_url = "${model}/v1"\nwire_api = "responses"`,
        `[projects.${JSON.stringify(project)}]\ntrust_level = "trusted"`,
        '[mcp_servers.my-notes]\ncommand = "node"\nargs = ["notes.mjs"]\ndefault_tools_approval_mode = "approve"\n',
      ].join("\n\n"),
    }),
    env: () => ({}),
    // Nobody is there to trust the hooks with /hooks, and they are the ones that this script has just written.
    args: ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write", "go"],
    mcp: (tool, input) => ({ namespace: "mcp__my_notes", name: tool.replace(".", "_"), input }),
    shell: (cmd) => ({ name: "exec_command", input: { cmd } }),
    write: (path, content) => ({
      name: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch\n`,
    }),
  },
  {
    name: "gemini",
    package: "@google/gemini-cli",
    version: "0.72.0",
    bin: "gemini",
    files: (_, project) => ({
      "home/.gemini/settings.json": { security: { auth: { selectedType: "gemini-api-key" } } },
      "home/.gemini/trustedFolders.json": { [project]: "TRUST_FOLDER" },
      "project/.gemini/settings.json": { mcpServers: { "my-notes": NOTES } },
    }),
    env: (model) => ({ GOOGLE_GEMINI_BASE_URL: model, GEMINI_API_KEY: "made-up" }),
    args: ["-p", "go", "-m", "gemini-2.5-flash", "--approval-mode", "yolo"],
    mcp: (tool, input) => ({ name: `mcp_my-notes_${tool}`, input }),
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (path, content) => ({ name: "write_file", input: { file_path: path, content } }),
  },
];
