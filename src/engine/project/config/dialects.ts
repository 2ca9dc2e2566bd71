import { isObject, type JsonObject, objectOf } from "../../base/json.js";

/** Where one family of hosts keeps its servers in a config file. */
interface Dialect {
  hosts: string;
  servers(config: JsonObject, root: string): unknown;
}

/** Where two have a server of the same name, the earlier wins. */
const DIALECTS: readonly Dialect[] = [
  {
    hosts: "Claude Code, for one project",
    servers: (config, root) => objectOf(objectOf(config.projects)[root]).mcpServers,
  },
  { hosts: "Claude, Cursor, Windsurf, Gemini CLI, Inspector", servers: (config) => config.mcpServers },
  { hosts: "VS Code", servers: (config) => config.servers ?? objectOf(config.mcp).servers },
  { hosts: "Codex", servers: (config) => config.mcp_servers },
  { hosts: "Zed", servers: (config) => config.context_servers },
  // Gemini CLI keeps settings under the same key.
  { hosts: "OpenCode", servers: (config) => onlyEntries(config.mcp) },
];

function onlyEntries(value: unknown): JsonObject | undefined {
  const isEntry = (entry: unknown): boolean =>
    isObject(entry) && ["command", "args", "url", "serverUrl", "httpUrl"].some((key) => key in entry);
  const entries = Object.entries(objectOf(value)).filter(([, entry]) => isEntry(entry));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** A config's entries by name, unread: a broken one must not spoil its neighbours. */
export function entriesOf(config: unknown, root: string): Map<string, unknown> {
  const sections = DIALECTS.map((dialect) => dialect.servers(objectOf(config), root)).filter(isObject);
  const entries = new Map<string, unknown>();
  for (const section of sections.length > 0 ? sections : [onlyEntries(config) ?? {}]) {
    for (const [name, entry] of Object.entries(section)) if (!entries.has(name)) entries.set(name, entry);
  }
  return entries;
}
