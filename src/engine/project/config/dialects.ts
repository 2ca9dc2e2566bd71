import { isObject, type JsonObject, objectOf } from "../../base/json.js";
import { platform } from "../../process/platform.js";
import { checkoutOf } from "../files.js";

export type SectionKey = "mcpServers" | "servers" | "mcp_servers" | "context_servers" | "mcp";

/** Where one family of hosts keeps its servers in a config file. */
interface Dialect {
  key: SectionKey;
  /** Claude Code's local scope: one project's servers, in the user's file. */
  isLocal?: boolean;
  servers(config: JsonObject, root: string): unknown;
}

/** Where two have a server of the same name, the earlier wins. */
const DIALECTS: readonly Dialect[] = [
  { key: "mcpServers", isLocal: true, servers: (config, root) => localServers(config, root) },
  // Claude Code files a project under its repository's root, wherever in it it was started.
  { key: "mcpServers", isLocal: true, servers: (config, root) => localServers(config, checkoutOf(root) ?? root) },
  { key: "mcpServers", servers: (config) => config.mcpServers },
  { key: "servers", servers: (config) => config.servers ?? objectOf(config.mcp).servers },
  { key: "mcp_servers", servers: (config) => config.mcp_servers },
  { key: "context_servers", servers: (config) => config.context_servers },
  // Gemini CLI keeps settings under the same key. OpenCode may only switch a server of another file on or off.
  { key: "mcp", servers: (config) => entriesWith(config.mcp, [...ENTRY_KEYS, "enabled"]) },
];

const ENTRY_KEYS = ["command", "args", "url", "serverUrl", "httpUrl"];

function localServers({ projects }: JsonObject, folder: string): unknown {
  const comparable = (path: string): string =>
    platform.userFolders === "windows" ? path.replaceAll("\\", "/").toLowerCase() : path;
  // On Windows one folder may be there in several spellings, most of them with no servers.
  const sections = Object.entries(objectOf(projects))
    .filter(([path]) => comparable(path) === comparable(folder))
    .map(([, project]) => objectOf(project).mcpServers);
  return sections.find((servers) => Object.keys(objectOf(servers)).length > 0);
}

function entriesWith(value: unknown, keys: readonly string[]): JsonObject | undefined {
  const entries = Object.entries(objectOf(value)).filter(
    ([, entry]) => isObject(entry) && keys.some((key) => key in entry),
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** An entry, unread: a broken one must not spoil its neighbours. */
export interface ConfigEntry {
  server: string;
  entry: unknown;
  /** Absent in a file with no wrapper key. */
  key?: SectionKey;
  isLocal?: boolean;
}

/** Each name's entry in a config. With `only`, those under that key, for a file that holds other settings too. */
export function entriesIn(config: unknown, root: string, only?: SectionKey): ConfigEntry[] {
  const sections = DIALECTS.filter(({ key }) => only === undefined || key === only)
    .map(({ key, isLocal, servers }) => ({ key, isLocal, servers: servers(objectOf(config), root) }))
    .filter(({ servers }) => isObject(servers));
  const unwrapped = only === undefined ? [{ servers: entriesWith(config, ENTRY_KEYS) }] : [];
  const entries = new Map<string, ConfigEntry>();
  for (const { servers, ...place } of sections.length > 0 ? sections : unwrapped) {
    for (const [server, entry] of Object.entries(objectOf(servers))) {
      if (!entries.has(server)) entries.set(server, { server, entry, ...place });
    }
  }
  return [...entries.values()];
}

export function entryNamed(config: unknown, root: string, server: string): unknown {
  return entriesIn(config, root).find((one) => one.server === server)?.entry;
}
