// Where each host keeps its servers, and how it reads an entry.
import { join } from "node:path";
import type { Environment } from "../../model/plan.js";
import type { SectionKey } from "./dialects.js";
import type { UserFolders } from "./user-folders.js";

export interface Host {
  name: string;
  key: SectionKey;
  /** Tells its files from those of other hosts that use the same key. */
  fileName?: RegExp;
  /** From the project root. Each outranks the user's files. */
  projectFiles: readonly string[];
  /** The one that it prefers comes first. */
  userFiles(folders: UserFolders, environment: Environment): Array<string | undefined>;
  /**
   * The variables that it fills: `none`; only those in braces; or `bare`, which is also `$X` in every string.
   * Absent where its maker does not say.
   */
  variables?: "none" | "braced" | "bare";
  /** Whether it takes a leading `~` for the home folder. Absent where its maker does not say. */
  expandsHome?: boolean;
  /** An entry's `PATH` goes after its own, and does not replace it. */
  appendsPath?: boolean;
  /** It lays entries of one name over each other, field by field, where other hosts choose one. */
  merges?: boolean;
}

const DESKTOP_FILE = "Claude/claude_desktop_config.json";

/** In the order in which they are searched. */
export const HOSTS: readonly Host[] = [
  {
    name: "Claude Code",
    key: "mcpServers",
    fileName: /(^|\/)\.(mcp|claude)\.json$/,
    projectFiles: [".mcp.json"],
    userFiles: ({ home }, { CLAUDE_CONFIG_DIR }) => [join(CLAUDE_CONFIG_DIR || home, ".claude.json")],
    variables: "braced",
    expandsHome: false,
  },
  {
    name: "Cursor",
    key: "mcpServers",
    fileName: /(^|\/)\.cursor\/mcp\.json$/,
    projectFiles: [".cursor/mcp.json"],
    userFiles: ({ home }) => [join(home, ".cursor/mcp.json")],
  },
  {
    name: "VS Code",
    key: "servers",
    projectFiles: [".vscode/mcp.json"],
    userFiles: ({ applications }) =>
      ["Code", "Code - Insiders"].flatMap((edition) =>
        ["mcp.json", "settings.json"].map((file) => join(applications, edition, "User", file)),
      ),
    variables: "braced",
    expandsHome: true,
    appendsPath: true,
  },
  {
    name: "Gemini CLI",
    key: "mcpServers",
    fileName: /(^|\/)(\.gemini|gemini-?cli)\/settings\.json$/i,
    projectFiles: [".gemini/settings.json"],
    userFiles: ({ home }, { GEMINI_CLI_HOME }) => [join(GEMINI_CLI_HOME || home, ".gemini/settings.json")],
    variables: "bare",
    expandsHome: false,
  },
  {
    name: "Codex",
    key: "mcp_servers",
    projectFiles: [".codex/config.toml"],
    userFiles: ({ home }, { CODEX_HOME }) => [join(CODEX_HOME || join(home, ".codex"), "config.toml")],
    variables: "none",
    merges: true,
  },
  {
    name: "Zed",
    key: "context_servers",
    projectFiles: [".zed/settings.json"],
    userFiles: ({ kind, home, applications }) => [
      kind === "macos"
        ? join(home, ".config/zed/settings.json")
        : join(applications, kind === "windows" ? "Zed" : "zed", "settings.json"),
    ],
  },
  {
    name: "OpenCode",
    key: "mcp",
    projectFiles: ["opencode.json", "opencode.jsonc"],
    userFiles: ({ xdgConfig }, { OPENCODE_CONFIG }) => [
      OPENCODE_CONFIG,
      ...["opencode.jsonc", "opencode.json", "config.json"].map((file) => join(xdgConfig, "opencode", file)),
    ],
    variables: "braced",
    merges: true,
  },
  {
    name: "Claude Desktop",
    key: "mcpServers",
    fileName: /(^|\/)claude_desktop_config\.json$/,
    projectFiles: [],
    // Installed as a Windows package, it reads a private copy of the usual folder.
    userFiles: ({ localApplications, applications }) => [
      localApplications && join(localApplications, "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming", DESKTOP_FILE),
      join(applications, DESKTOP_FILE),
    ],
    variables: "none",
    expandsHome: false,
  },
  {
    name: "Windsurf",
    key: "mcpServers",
    fileName: /(^|\/)windsurf\/mcp_config\.json$/,
    projectFiles: [],
    userFiles: ({ home }) => [join(home, ".codeium/windsurf/mcp_config.json")],
  },
];

/** The host that an entry was written for, where its file's name or the key that it is under tells. */
export function hostOf(path: string, key: SectionKey | undefined): Host | undefined {
  return HOSTS.find((host) => host.key === key && (host.fileName?.test(path.replaceAll("\\", "/")) ?? true));
}
