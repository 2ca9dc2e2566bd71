// Which better-sqlite3 this Node gets. Version 13 ships one binary for every Node that has Node-API 10, and ends an older
// one with a segmentation fault. Version 12 is built for the one Node that installed it, and can abort on Node 24.
import { createRequire } from "node:module";
import { dirname } from "node:path";
import type Sqlite from "better-sqlite3";
import { StoreError } from "./error.js";

/** The first is an alias, so that one lock file holds a version for every Node. */
const PACKAGES = ["better-sqlite3-13", "better-sqlite3"];
const NODE_API_OF_13 = 10;

let loaded: typeof Sqlite | undefined;

/** better-sqlite3's `Database`. Throws a `StoreError` with the step to take where none can run on this Node. */
export function sqliteDriver(): typeof Sqlite {
  loaded ??= loadDriver(createRequire(import.meta.url), process.versions);
  return loaded;
}

/** As `sqliteDriver`, among the packages that `require` finds, for a Node of these versions. */
export function loadDriver(require: NodeJS.Require, { node, napi }: NodeJS.ProcessVersions): typeof Sqlite {
  const takes13 = Number(napi) >= NODE_API_OF_13;
  const installed = PACKAGES.flatMap((name) => installation(require, name) ?? []);
  const chosen = installed.find(({ major }) => major < 13 || takes13);
  if (!chosen) {
    throw new StoreError(
      installed.length === 0
        ? 'better-sqlite3 is not installed. Run "npm install" where Shakedown is installed.'
        : `better-sqlite3 13 crashes Node ${node}. Use Node 22.14 or later, or run "npm install better-sqlite3@12" in ${installed[0]?.project}.`,
    );
  }
  try {
    const Database = require(chosen.name) as typeof Sqlite;
    // Its binary loads with the first database.
    new Database(":memory:").close();
    return Database;
  } catch (error) {
    const forAnother = /NODE_MODULE_VERSION|did not self-register/.test(String(error));
    const problem = forAnother ? "was installed by another version of Node" : "has no binary that loads here";
    const command = takes13 && chosen.major < 13 ? "npm install" : "npm rebuild better-sqlite3";
    throw new StoreError(
      `better-sqlite3 ${problem}. This is Node ${node}, at ${process.execPath}. With this Node, run "${command}" in ` +
        `${chosen.project}; or start Shakedown with the Node that installed it.`,
      { cause: error },
    );
  }
}

interface Installation {
  name: string;
  major: number;
  /** The folder whose node_modules holds it. */
  project: string;
}

function installation(require: NodeJS.Require, name: string): Installation | undefined {
  try {
    const manifest = require.resolve(`${name}/package.json`);
    const { version } = require(manifest) as { version: string };
    return { name, major: Number.parseInt(version, 10), project: dirname(manifest).replace(/[/\\]node_modules.*/, "") };
  } catch {
    return undefined;
  }
}
