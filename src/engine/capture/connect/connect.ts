import { existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { storePath } from "../../../../store/location.js";
import { parseJsonText, readText } from "../../base/document.js";
import { canonical, isObject, type JsonObject, objectOf, stringifyJson } from "../../base/json.js";
import { UserError } from "../../base/user-error.js";
import { writeWhole } from "../../base/write-file.js";
import { shellWord } from "../../process/shell.js";
import { BackedUpFile, parseJsonFile } from "../../project/config/backed-up-file.js";
import { isVersioned, shakedownWords } from "../../project/config/lasting-path.js";
import type { Workspace } from "../../project/workspace.js";
import type { HookHost } from "../hosts/host.js";
import { hookHostNamed } from "../hosts/list.js";
import { hasOurHooks, ourCommandsIn, withOurHooks, withoutOurHooks } from "./hooks-file.js";

export interface ConnectRequest {
  host: string;
  /** Whether the user's prompts are kept. */
  prompts?: boolean;
  write?: boolean;
  undo?: boolean;
}

export interface Connection {
  host: string;
  file: string;
  /** What `write` adds. */
  hooks: Record<string, JsonObject[]>;
  /** Whether the file has hooks of ours, now. */
  connected: boolean;
  changed: boolean;
  backup?: string;
  /** A path in the hooks that an upgrade may take away. */
  versionedPath?: string;
  notes: string[];
}

const isBlank = (text: string): boolean => /^[\s\uFEFF]*$/.test(text);

/** A host's file of hooks, as a value. One that is missing or blank is empty. */
export function readHooksFile(root: string, { file }: HookHost): JsonObject {
  const path = join(root, file);
  const text = existsSync(path) ? readText(path, file) : "";
  const document = isBlank(text) ? {} : parseJsonText(text, file);
  if (!isObject(document)) throw new UserError(`${file} does not hold one JSON object. Correct it and try again.`);
  return document;
}

function refuseOddShape({ hooks }: JsonObject, events: readonly string[], file: string): void {
  const isOdd = hooks !== undefined && hooks !== null && !isObject(hooks);
  const event = events.find((name) => !Array.isArray(objectOf(hooks)[name] ?? []));
  if (isOdd || event)
    throw new UserError(
      `In ${file}, hooks${isOdd ? " is not an object" : `.${event} is not a list`}, so it was left as it is. Correct it and try again.`,
    );
}

function cannotEdit(file: string, what: string): never {
  throw new UserError(`${file} is laid out in a way that cannot be edited safely, and was left as it is. ${what}`);
}

const connectedText = (text: string, host: HookHost, entries: Record<string, JsonObject>): string | undefined =>
  withOurHooks(isBlank(text) ? `${text.trim()}{}\n` : text, entries, host.empty);

/** The file as it was before, where nothing else has changed since. */
function undone(file: BackedUpFile, host: HookHost): string | undefined {
  const bare = withoutOurHooks(file.text);
  const earlier = file.backups().find((text) => ourCommandsIn(parseJsonFile(text)).length === 0);
  if (earlier === undefined) return bare;
  // Our own edit may have laid out the lines beside it anew.
  const again = connectedText(earlier, host, host.entries("shakedown hook host", { prompts: false }));
  const wordsOf = (text: string | undefined): string | undefined => text?.replace(/[\s,]/g, "");
  const thereAndBack = again && withoutOurHooks(again);
  const isSame = canonical(parseJsonFile(thereAndBack ?? "")) === canonical(parseJsonFile(bare ?? ""));
  return isSame && wordsOf(thereAndBack) === wordsOf(bare) ? earlier : bare;
}

function disconnect(path: string, host: HookHost): { backup?: string } {
  const file = new BackedUpFile(path, host.file);
  const text = undone(file, host) ?? cannotEdit(host.file, 'Remove the entries that run "shakedown hook" by hand.');
  const wasMadeByUs =
    file.backups().every((old) => ourCommandsIn(parseJsonFile(old)).length > 0) &&
    text.replace(/\s/g, "") === stringifyJson(host.empty ?? {}) &&
    !lstatSync(path).isSymbolicLink();
  if (!wasMadeByUs) return { backup: file.save(text) };
  rmSync(path);
  return {};
}

function write(path: string, host: HookHost, entries: Record<string, JsonObject>): { backup?: string } {
  const file = existsSync(path) ? new BackedUpFile(path, host.file) : undefined;
  const text =
    connectedText(file?.text ?? "", host, entries) ??
    cannotEdit(host.file, "Add by hand what connect shows without --write.");
  if (file) return { backup: file.save(text) };
  writeWhole(path, host.file, text);
  return {};
}

/** Adds our hooks to a host's file in the project, or takes them away. Only `write` and `undo` touch the file. */
export function connect(workspace: Workspace, request: ConnectRequest): Connection {
  const { root, environment } = workspace;
  const { prompts = false, undo = false } = request;
  if (request.write && undo) throw new UserError("Give --write or --undo, not both.");
  const host = hookHostNamed(request.host);
  const shakedown = shakedownWords(environment.PATH);
  const store = workspace.storePath === storePath(root, undefined) ? [] : ["--store", workspace.storePath];
  const words = [...shakedown, "hook", host.name, ...(prompts ? ["--prompts"] : []), ...store];
  const entries = host.entries(words.map((word) => shellWord(word)).join(" "), { prompts });
  const document = readHooksFile(root, host);
  const wasConnected = ourCommandsIn(document).length > 0;
  const isOff = document.disableAllHooks === true || objectOf(document.hooksConfig).enabled === false;
  const shown = {
    host: host.name,
    file: host.file,
    hooks: Object.fromEntries(Object.entries(entries).map(([event, entry]) => [event, [entry]])),
    versionedPath: undo ? undefined : shakedown.find(isVersioned),
    notes: undo
      ? []
      : [...(isOff ? [`${host.file} switches all hooks off, so nothing is captured until you change that.`] : [])],
  };
  const path = join(root, host.file);
  if (undo) {
    if (!wasConnected) throw new UserError(`${host.file} has no hook of Shakedown's, so there is nothing to undo.`);
    return { ...shown, connected: false, changed: true, ...disconnect(path, host) };
  }
  refuseOddShape(document, Object.keys(entries), host.file);
  if (!request.write || hasOurHooks(document, entries)) return { ...shown, connected: wasConnected, changed: false };
  return { ...shown, connected: true, changed: true, ...write(path, host, entries) };
}
