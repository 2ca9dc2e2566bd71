import { choices } from "../../base/choices.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import type { Environment } from "../../model/plan.js";
import {
  type ConfiguredServer,
  namedPlace,
  PROJECT_FILES,
  type Project,
  search,
  serversAt,
  usualPlaces,
} from "./files.js";
import { isFragment, rivalNotes } from "./rivals.js";

export interface FoundServer extends ConfiguredServer {
  /** Where a host would choose another entry, and which files that come first could not be read. */
  notes: string[];
}

/**
 * The entry that `config` and `server` name. Either may be left out; what cannot be settled is refused with a list.
 * The user's own files are those that `environment` leads to.
 */
export function findServer(
  root: string,
  config: string | undefined,
  server: string | undefined,
  environment: Environment = {},
): FoundServer {
  const project = { root, environment };
  return config === undefined ? findByName(project, server) : findIn(project, config, server);
}

function findIn(project: Project, config: string, server: string | undefined): FoundServer {
  const place = namedPlace(project, config);
  const servers = serversAt(place, project.root);
  const whole = servers.filter((one) => !isFragment(one));
  const found = server === undefined && whole.length === 1 ? whole[0] : servers.find((one) => one.server === server);
  if (!found) throw notFound(server, config, servers);
  // Naming a file chooses its host, so only that host's other files matter.
  const usual = usualPlaces(project);
  const owner = usual.find(({ path }) => path === place.path)?.owner;
  const hosts = owner ? usual.filter((other) => other.owner === owner) : [];
  const all = hosts.length > 1 ? search(hosts, project.root).flatMap((file) => file.servers) : [];
  return { ...found, notes: rivalNotes(found, all) };
}

function findByName(project: Project, server: string | undefined): FoundServer {
  const files = search(usualPlaces(project), project.root);
  const servers = files.flatMap((file) => file.servers);
  const problemsOf = (some: typeof files): string[] => some.flatMap(({ problem }) => problem ?? []);
  const named = servers.filter((one) => one.server === server);
  const found = named.find((one) => !isFragment(one)) ?? named[0];
  if (found) {
    const earlier = files.slice(
      0,
      files.findIndex(({ path }) => path === found.path),
    );
    return { ...found, notes: [...problemsOf(earlier), ...rivalNotes(found, servers)] };
  }
  const users = files.flatMap(({ config, isUsers }) => (isUsers ? config : []));
  const where = `the project's configs (${PROJECT_FILES.join(", ")}) or the user's (${users.join(", ") || "none exists"})`;
  throw notFound(server, where, servers, problemsOf(files));
}

function notFound(
  server: string | undefined,
  where: string,
  servers: readonly ConfiguredServer[],
  problems: readonly string[] = [],
): UserError {
  const names = [...new Set(servers.map((candidate) => candidate.server))];
  const lines =
    server === undefined
      ? [
          `The target needs a "command", a "url" or a "server". ${servers.length > 0 ? "Name one of these" : "No server was found"} in ${where}${servers.length > 0 ? ":" : "."}`,
          ...servers.map((one) => `- {"config": ${quote(one.config)}, "server": ${quote(one.server)}}`),
        ]
      : [`There is no server ${quote(server)} in ${where}. ${choices(server, names)}`];
  return new UserError([...lines, ...problems].join("\n"));
}

/** Which entry a name alone led to, and what else its user should know. For replies that have no review. */
export function originLines({ server, config, notes }: FoundServer, wasNamed: boolean): string[] {
  return [...(wasNamed ? [] : [`The server ${quote(server)} is the entry in ${config}.`]), ...notes];
}
