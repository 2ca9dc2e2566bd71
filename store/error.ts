/** A problem with the store that its user can act on. The message names the cause and the next step. */
export class StoreError extends Error {
  override readonly name = "StoreError";
}

const ELSEWHERE = "or choose another store with --store or SHAKEDOWN_STORE";

const ADVICE: ReadonlyArray<readonly [RegExp, string]> = [
  [
    /^(SQLITE_FULL|SQLITE_IOERR|ENOSPC|EDQUOT|EFBIG)/,
    `cannot be written; the disk may be full. Free some space, ${ELSEWHERE}`,
  ],
  [
    /^(SQLITE_READONLY|SQLITE_CANTOPEN|SQLITE_PERM|EACCES|EPERM|EROFS|ENOTDIR|EEXIST|EISDIR|ENOENT)/,
    `cannot be opened for writing. Make its folder writable, ${ELSEWHERE}`,
  ],
  [
    /^(SQLITE_CORRUPT|SQLITE_NOTADB)/,
    `is damaged or is not a database. It was left as it is. Move it aside, ${ELSEWHERE}`,
  ],
  [/^(SQLITE_BUSY|SQLITE_LOCKED)/, `is locked by another process. Try again, ${ELSEWHERE}`],
];

/** Turns a SQLite or file system failure into advice. Any other error is returned as it is. */
export function explain(error: unknown, path: string): unknown {
  if (!(error instanceof Error) || !("code" in error)) return error;
  const advice = ADVICE.find(([code]) => code.test(String(error.code)))?.[1];
  return advice ? new StoreError(`The store ${path} ${advice}. (${error.message})`, { cause: error }) : error;
}
