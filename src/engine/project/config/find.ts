import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { choices } from "../../base/choices.js";
import { readDocument } from "../../base/document.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { entriesOf } from "./dialects.js";

/** Where hosts keep a project's servers, in the order in which they are searched. */
export const USUAL_PLACES: readonly string[] = [
  ".mcp.json",
  ".cursor/mcp.json",
  ".vscode/mcp.json",
  ".gemini/settings.json",
  ".codex/config.toml",
  ".zed/settings.json",
  "opencode.json",
  "opencode.jsonc",
  "mcp.json",
];

export interface FoundServer {
  config: string;
  server: string;
  entry: unknown;
}

function serversIn(config: string, root: string): FoundServer[] {
  const entries = entriesOf(readDocument(resolve(root, config), config), root);
  return [...entries].map(([server, entry]) => ({ config, server, entry }));
}

/** The entry that `config` and `server` name. Either may be left out; what cannot be settled is refused with a list. */
export function findServer(root: string, config: string | undefined, server: string | undefined): FoundServer {
  const { servers, problems } =
    config === undefined ? discover(root) : { servers: serversIn(config, root), problems: [] };
  const onlyOne = config !== undefined && server === undefined && servers.length === 1;
  const found = onlyOne ? servers[0] : servers.find((candidate) => candidate.server === server);
  if (found) return found;

  const where = config ?? `the project's configs (${USUAL_PLACES.join(", ")})`;
  const names = [...new Set(servers.map((candidate) => candidate.server))];
  const lines =
    server === undefined
      ? [
          `The target needs a "command", a "url" or a "server". ${servers.length > 0 ? "Name one of these" : "No server was found"} in ${where}${servers.length > 0 ? ":" : "."}`,
          ...servers.map((one) => `- {"config": ${quote(one.config)}, "server": ${quote(one.server)}}`),
        ]
      : [`There is no server ${quote(server)} in ${where}. ${choices(server, names)}`];
  throw new UserError([...lines, ...problems].join("\n"));
}

function discover(root: string): { servers: FoundServer[]; problems: string[] } {
  const problems: string[] = [];
  const servers = USUAL_PLACES.filter((place) => existsSync(resolve(root, place))).flatMap((place) => {
    try {
      return serversIn(place, root);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problems.push(`Not searched: ${error.message}`);
      return [];
    }
  });
  return { servers, problems };
}
