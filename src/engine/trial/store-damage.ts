// Damages a file of a stopped target, and later looks for what was left of it.

import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { sha256 } from "../base/json.js";
import { type Call, callsOf, type FileChange } from "../model/history.js";
import { walk } from "../observers/files.js";
import { pathIn } from "../observers/outer-places.js";
import { SIDECARS } from "../observers/sqlite.js";
import type { Trial } from "./trial.js";

/** It is text, so that a file stays readable as lines, and no format takes it for a record. */
const RUBBISH = '}]"{<<\u007f~rubbish~';

const isText = (bytes: Buffer): boolean => !bytes.includes(0) && isUtf8(bytes);

/** What each kind of damage leaves of a file that holds these calls. */
export const DAMAGES = {
  empty: (): Buffer => Buffer.alloc(0),
  "cut short"(bytes: Buffer, calls: readonly Call[]): Buffer {
    // A text is cut in its last record, just after the token: the others are whole, and no other text begins like it.
    const ends = calls.flatMap(({ token }) => (bytes.includes(token) ? bytes.lastIndexOf(token) + token.length : []));
    const size = isText(bytes) && ends.length > 0 ? Math.max(...ends) : Math.floor(bytes.length / 2);
    return bytes.subarray(0, Math.min(size, bytes.length - 1));
  },
  "ends in rubbish": (bytes: Buffer): Buffer => Buffer.concat([bytes, Buffer.from(RUBBISH)]),
} as const;

export type DamageName = keyof typeof DAMAGES;

/** One file of each kind that holds the data, the fullest first. Of files that each hold one call, the newest. */
export function storeFiles(changed: readonly FileChange[], dir: string): FileChange[] {
  const files = changed.filter(({ name, size }) => size > 0 && lstatSync(pathIn(dir, name)).isFile());
  const byToken = files.some(({ calls }) => calls.length > 0);
  const holding = files.filter(({ calls, form }) => !byToken || calls.length > 0 || form === "opaque");
  const most = Math.max(...holding.map(({ calls }) => calls.length));
  // Beside a file that is rewritten with all the calls, one that is only added to is a log.
  const hasDocument = holding.some(({ appended, calls }) => !appended && calls.length === most);
  const data = holding.filter(({ appended, calls }) => !(hasDocument && appended && calls.length === most));
  const kindOf = ({ name, calls }: FileChange): string =>
    calls.length === 1 ? `${name.split("/").length} ${posix.extname(name)}` : name;
  const sorted = data.toSorted((a, b) => b.calls.length - a.calls.length || (b.calls[0] ?? 0) - (a.calls[0] ?? 0));
  return sorted.filter((file, index) => sorted.findIndex((other) => kindOf(other) === kindOf(file)) === index);
}

function* eachFile(dir: string): Generator<[name: string, bytes: Buffer]> {
  for (const { path, entry } of walk(dir, dir, () => false))
    if (entry.isFile()) yield [path, readFileSync(pathIn(dir, path))];
}

/** Damages the file. The result notes in the history where its remains are by then; call it with the target stopped. */
export function damage(trial: Trial, file: FileChange, how: DamageName): () => void {
  const { dir, historyWriter } = trial;
  const { name } = file;
  const calls = callsOf(trial.history).filter(({ n }) => file.calls.includes(n));
  const holds = (bytes: Buffer): number[] => calls.flatMap(({ token, n }) => (bytes.includes(token) ? n : []));
  const whole = readFileSync(pathIn(dir, name));
  const remains = DAMAGES[how](whole, calls);
  writeFileSync(pathIn(dir, name), remains);
  const hashes = new Map(
    Array.from(eachFile(dir), ([path, bytes]) => [path, { hash: sha256(bytes), size: bytes.length }]),
  );
  historyWriter.record({
    kind: "damage",
    name,
    sizes: [whole.length, remains.length],
    held: file.calls,
    left: holds(remains),
  });
  return () => {
    const files = Array.from(eachFile(dir), ([path, bytes]) => {
      const was = hashes.get(path);
      return {
        name: path,
        isNew: was === undefined,
        appended: was !== undefined && bytes.length > was.size && sha256(bytes.subarray(0, was.size)) === was.hash,
        binary: !isText(bytes) && !SIDECARS.some((ending) => path.endsWith(ending)),
        hasRemains: remains.length > 0 && bytes.includes(remains),
        calls: holds(bytes),
      };
    });
    const telling = files.filter((one) => one.name === name || one.isNew || one.hasRemains || one.calls.length > 0);
    historyWriter.record({ kind: "remains", files: telling });
  };
}
