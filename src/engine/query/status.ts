// What is set up in a project. A part that cannot be read is a problem of its own, and spoils no other.

import { Inbox } from "../../../store/inbox.js";
import type { Retention } from "../../../store/retention.js";
import { beginningOf } from "../base/file-start.js";
import { objectOf } from "../base/json.js";
import { isAdvice } from "../base/user-error.js";
import { readHooksFile } from "../capture/connect/connect.js";
import { ourCommandsIn } from "../capture/connect/hooks-file.js";
import { HOOK_HOSTS } from "../capture/hosts/list.js";
import { specFiles } from "../capture/snapshot.js";
import { storeWithCaptures } from "../capture/take-in.js";
import { LOCK_KIND, readLock } from "../contract/contract.js";
import { search, usualPlaces } from "../project/config/files.js";
import { isWrapped, wordsOf } from "../project/config/wrapped.js";
import { filesUnder, isFile, isInside, MOST_SEARCHED, pathFrom, upTo } from "../project/files.js";
import { readSettings, SETTINGS_FILE } from "../project/settings.js";
import type { Workspace } from "../project/workspace.js";

export interface Status {
  project: string;
  wrapped: Array<{ server: string; config: string; lock?: string }>;
  connected: Array<{ host: string; file: string; prompts: boolean }>;
  /** `enforcedFor`: the wrapped servers whose proxy lets only this through. */
  locked: Array<{ file: string; server: string; tools: number; enforcedFor: string[] }>;
  sourceOfTruth: string[];
  /** `waiting`: captures that are not in it yet. */
  store: { path: string; bytes: number; waiting: number } & ReturnType<Retention["counts"]>;
  problems: string[];
}

function lockFilesIn(root: string): string[] {
  return upTo(filesUnder(root, true), MOST_SEARCHED).filter(
    (path) => /lock|\.json$/i.test(pathFrom(root, path)) && beginningOf(path, 200).includes(`"${LOCK_KIND}"`),
  );
}

/** The paths of Node and of Shakedown, with which a wrapped entry and a hook begin. */
function missingIn(words: readonly string[]): string | undefined {
  return words.slice(0, 2).find((word) => /^([/\\]|[a-z]:)/i.test(word) && !isFile(word));
}

const wordsOfCommand = (command: string): string[] =>
  (command.match(/'[^']*'(?=\s)|"[^"]*"(?=\s)|\S+/g) ?? []).map((word) => word.replace(/^(['"])(.*)\1$/s, "$2"));

export function statusOf(workspace: Workspace): Status {
  const { root, storePath } = workspace;
  const problems: string[] = [];
  const orElse = <T>(fallback: T, read: () => T): T => {
    try {
      return read();
    } catch (error) {
      if (!isAdvice(error)) throw error;
      problems.push(error.message);
      return fallback;
    }
  };
  const shown = (path: string): string => (isInside(root, path) ? pathFrom(root, path) : path);

  const files = search(usualPlaces(workspace), root);
  problems.push(...files.flatMap(({ problem }) => problem ?? []));
  const wrapped = files
    .flatMap(({ servers }) => servers.filter(({ entry }) => isWrapped(entry)))
    .map(({ server, config, entry }) => {
      const words = wordsOf(objectOf(entry)).map(String);
      const own = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
      const [lock, missing] = [own.find((_, at) => own[at - 1] === "--lock"), missingIn(words)];
      if (missing)
        problems.push(
          `${server} in ${config} cannot start, since ${missing} is gone. Undo its wrap, and wrap it again.`,
        );
      return { server, config, lock: lock && shown(lock) };
    });

  const connected = HOOK_HOSTS.flatMap((host) => {
    const commands = orElse([], () => ourCommandsIn(readHooksFile(root, host))).map(wordsOfCommand);
    const missing = commands.map(missingIn).find(Boolean);
    if (missing)
      problems.push(
        `The hooks in ${host.file} cannot run, since ${missing} is gone. Run: shakedown connect ${host.name} --write`,
      );
    return commands.length === 0
      ? []
      : { host: host.name, file: host.file, prompts: commands.flat().includes("--prompts") };
  });

  const lockFiles = new Set([...wrapped.flatMap(({ lock }) => lock ?? []), ...lockFilesIn(root).map(shown)]);
  const locked = [...lockFiles].flatMap((file) =>
    orElse([], () => {
      const { name, tools } = readLock(root, file);
      const enforcedFor = wrapped.filter(({ lock }) => lock === file).map(({ server }) => server);
      return [{ file, server: name, tools: tools.length, enforcedFor }];
    }),
  );

  const sourceOfTruth = orElse([], () => readSettings(root).sourceOfTruth);
  for (const pattern of sourceOfTruth)
    if (specFiles(root, [pattern]).next().done) problems.push(`${SETTINGS_FILE}: no file matches ${pattern}.`);

  const store = orElse(undefined, () => storeWithCaptures(workspace));
  const counts = store?.retention.counts() ?? { runs: 0, findings: 0, recordings: 0, conversations: 0 };
  const held = { bytes: store?.retention.bytes() ?? 0, ...counts, waiting: new Inbox(storePath).names().length };
  return { project: root, wrapped, connected, locked, sourceOfTruth, store: { path: storePath, ...held }, problems };
}
