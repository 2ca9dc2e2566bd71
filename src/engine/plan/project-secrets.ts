// The credentials that a server may read for itself, from a `.env` file that its entry does not name.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { evidentSecretsIn } from "../secrets/names.js";
import type { Secret } from "../secrets/values.js";
import { parseEnvFile } from "./env-file.js";

const ENV_FILE = /^\.env(?!.*\.(example|sample|template)$)(\..+)?$/;
const MOST_BYTES = 1 << 20;

/** What cannot be read has none. */
function orNone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function secretsInFile(path: string): Secret[] {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > MOST_BYTES) return [];
  const { values } = parseEnvFile(readFileSync(path, "utf8").replaceAll("\r\n", "\n"));
  return Object.entries(values).flatMap(([name, value]) => evidentSecretsIn(name, value));
}

export function secretsInEnvFiles(folders: readonly string[]): Secret[] {
  return [...new Set(folders)].flatMap((folder) =>
    orNone(() => readdirSync(folder))
      .filter((name) => ENV_FILE.test(name))
      .flatMap((name) => orNone(() => secretsInFile(join(folder, name)))),
  );
}
