import { resolve } from "node:path";
import { canonical, type JsonObject, objectOf, stringifyJson } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { readLock } from "../../contract/contract.js";
import { readEntry } from "../../project/config/entry.js";
import { type Project, usualPlaces } from "../../project/config/files.js";
import type { Host } from "../../project/config/hosts.js";
import { isVersioned, shakedownWords } from "../../project/config/lasting-path.js";
import { isWrapped, unwrapped } from "../../project/config/wrapped.js";
import type { Workspace } from "../../project/workspace.js";
import { refusalOf } from "../../protocol/http/gate.js";
import { secretsIn, secretsInArguments } from "../../secrets/names.js";
import { Redactor } from "../../secrets/redactor.js";
import { serverToWrap } from "./choose.js";
import { ConfigFile } from "./config-file.js";
import { wrapped } from "./entry.js";

export interface WrapRequest {
  config?: string;
  server?: string;
  lock?: string;
  write?: boolean;
  undo?: boolean;
}

export interface Wrapped {
  config: string;
  server: string;
  /** Redacted. */
  entry: JsonObject;
  /** Whether `entry` has credentials left out. */
  redacted: boolean;
  /** A path in the entry that an upgrade may take away. */
  versionedPath?: string;
  /** Where a host would choose another entry, or uses this one in other projects too. */
  notes: string[];
  /** Set if the file was written. */
  backup?: string;
}

function redacted(entry: JsonObject, plain: JsonObject, what: string, host?: Host): JsonObject {
  const { args = [], env, headers, url = "", command = "" } = readEntry(plain, what, host).target;
  const named = Object.entries({ ...env, ...headers, url }).flatMap(([name, value]) => secretsIn(name, value));
  const secrets = [...named, ...secretsInArguments([command, ...args])].filter(({ value }) => !value.includes("${"));
  return new Redactor(secrets).value(entry);
}

/** The entry as it was before it was wrapped, and the whole file as it was where nothing else has changed since. */
function restored(
  file: ConfigFile,
  entry: JsonObject,
  project: Project,
  what: string,
): { entry: JsonObject; text?: string } {
  const bare = unwrapped(entry, file.isToml);
  for (const backup of file.backups()) {
    const old = file.entryIn(backup);
    if (!old || isWrapped(old) || !isSame(old, bare, file.isToml, project, what)) continue;
    return { entry: old, text: file.edited(backup, entry) === file.text ? backup : file.edited(file.text, old) };
  }
  return { entry: bare, text: file.edited(file.text, bare) };
}

function isSame(old: JsonObject, bare: JsonObject, isToml: boolean, project: Project, what: string): boolean {
  try {
    return canonical(unwrapped(wrapped(old, ["shakedown", "proxy"], project, what), isToml)) === canonical(bare);
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

/** Puts the proxy in front of a config's entry, or takes it away. Only `write` and `undo` touch the file. */
export function wrap(workspace: Workspace, { lock, write, undo, ...which }: WrapRequest): Wrapped {
  const { root, storePath, allowRemote } = workspace;
  const {
    config,
    server,
    path,
    entry: found,
    host,
    isLocal,
    notes,
  } = serverToWrap(workspace, which.config, which.server);
  const what = `The server ${quote(server)} in ${config}`;
  const { url, command } = readEntry(found, what).target;
  const file = new ConfigFile(path, config, server, root);
  const current = objectOf(found);
  if (isWrapped(current) !== Boolean(undo)) {
    throw new UserError(
      undo
        ? `${what} is not wrapped, so there is nothing to undo.`
        : `${what} is wrapped already. Use --undo first to wrap it differently.`,
    );
  }
  const refusal = !command && url && URL.canParse(url) && !url.includes("${") && refusalOf(new URL(url), allowRemote);
  if (refusal) throw new UserError(`${what} cannot be wrapped: ${refusal}`);
  if (lock) readLock(root, lock);
  const shakedown = shakedownWords(workspace.environment.PATH);
  const proxy = [
    ...[...shakedown, "proxy"],
    ...["--name", server, "--store", storePath, "--entry-in", path],
    ...(lock ? ["--lock", resolve(root, lock)] : []),
    ...allowRemote.flatMap((host) => ["--allow-remote", host]),
  ];
  const back = undo ? restored(file, current, workspace, what) : undefined;
  const entry = back?.entry ?? wrapped(current, proxy, workspace, what);
  const shown = redacted(entry, back?.entry ?? current, what, host);
  const versionedPath = undo ? undefined : shakedown.find(isVersioned);
  const isShared = !undo && !isLocal && usualPlaces(workspace).some((place) => place.isUsers && place.path === path);
  const shared = "This entry counts in all your projects. What it does in any of them is recorded in this one's store.";
  const result = {
    config,
    server,
    notes: [...notes, ...(isShared ? [shared] : [])],
    entry: shown,
    redacted: canonical(shown) !== canonical(entry),
    versionedPath,
  };
  if (!write && !undo) return result;
  const text = back ? back.text : file.edited(file.text, entry);
  if (text === undefined) {
    throw new UserError(
      `${what} is laid out in a way that cannot be edited safely, and was left as it is. Change it by hand to: ${stringifyJson(shown)}`,
    );
  }
  return { ...result, backup: file.save(text) };
}
