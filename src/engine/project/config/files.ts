// The config files that a project's hosts read.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { readDocument } from "../../base/document.js";
import { UserError } from "../../base/user-error.js";
import type { Environment } from "../../model/plan.js";
import { type ConfigEntry, entriesIn } from "./dialects.js";
import { HOSTS, type Host, hostOf } from "./hosts.js";
import { expandHome, fromHome, homeIn, userFoldersOf } from "./user-folders.js";

export interface Project {
  root: string;
  environment: Environment;
}

export interface ConfigPlace {
  /** As a plan names it. */
  config: string;
  path: string;
  /** The host that reads it there. */
  owner?: Host;
  /** Set for a file that counts in each of the user's projects. */
  isUsers?: boolean;
}

export interface ConfiguredServer extends ConfigPlace, ConfigEntry {
  /** The host that the entry was written for, where that is known. */
  host?: Host;
}

const PROJECT_PLACES: ReadonlyArray<Omit<ConfigPlace, "path">> = [
  ...HOSTS.flatMap((owner) => owner.projectFiles.map((config) => ({ config, owner }))),
  { config: "mcp.json" },
];

export const PROJECT_FILES: readonly string[] = PROJECT_PLACES.map(({ config }) => config);

/** Those that exist, in the order in which they are searched: the project's, then the user's. */
export function usualPlaces({ root, environment }: Project): ConfigPlace[] {
  const folders = userFoldersOf(environment);
  const own = PROJECT_PLACES.map((place) => ({ ...place, path: resolve(root, place.config) }));
  const users = HOSTS.flatMap((owner) =>
    (folders ? owner.userFiles(folders, environment) : []).flatMap((file) => {
      if (!file || !folders) return [];
      const path = resolve(root, expandHome(file, folders.home));
      return { config: fromHome(path, resolve(folders.home)), path, owner, isUsers: true };
    }),
  );
  // Where the project is the home folder, some files are in both lists.
  return [...own, ...users].filter(
    ({ path }, index, all) => existsSync(path) && all.findIndex((other) => other.path === path) === index,
  );
}

export function namedPlace({ root, environment }: Project, config: string): ConfigPlace {
  return { config, path: resolve(root, expandHome(config, homeIn(environment))) };
}

export function serversAt(place: ConfigPlace, root: string): ConfiguredServer[] {
  const { config, path, owner, isUsers } = place;
  const entries = entriesIn(readDocument(path, config), root, isUsers ? owner?.key : undefined);
  return entries.map((entry) => ({ ...place, ...entry, host: hostOf(path, entry.key) }));
}

/** What a search saw in one file: its servers, or why it could not be read. */
export interface Searched extends ConfigPlace {
  servers: ConfiguredServer[];
  problem?: string;
}

export function search(places: readonly ConfigPlace[], root: string): Searched[] {
  return places.map((place) => {
    try {
      return { ...place, servers: serversAt(place, root) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { ...place, servers: [], problem: `Not searched: ${error.message}` };
    }
  });
}
