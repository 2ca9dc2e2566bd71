// What a run notes of itself, so that it can be exported as evidence. The store keeps it, so fields are only ever added.

export const PROVENANCE_VERSION = 1;

export interface HashedFile {
  /** From the deepest folder that holds all of the target's files. */
  name: string;
  bytes: number;
  sha256: string;
}

/** The target's own code, or why that is not known. `isCut`: it has more files than these. */
export type TargetCode = { files: HashedFile[]; isCut?: boolean } | { unknown: string };

/** The checks, run on a real history that was spoilt on purpose. */
export interface NegativeControl {
  mutation: "message-without-version" | "write-removed";
  /** The check that must object, and those that did and had not before. */
  expected: string;
  objected: string[];
  /** The control whose history it was. */
  trial: string;
  startedMs: number;
  ms: number;
}

/** What was still there once the run had ended. `processes` is absent where the system does not list them. */
interface Leftovers {
  folder: boolean;
  processes?: number;
  failedCleanups: number;
}

/** Times are milliseconds since the run began, by a clock that is never set. */
export interface Provenance {
  version: number;
  runner: { version: string; node: string; os: string; architecture: string };
  /** For each trial, in the store's order. */
  trialsStartedMs: number[];
  negativeControls: NegativeControl[];
  /** These three are absent where no server was tested. */
  code?: TargetCode;
  server?: { name?: string; version?: string };
  limits?: { seed: number; retries: number };
  /** Absent until the run has ended. */
  ending?: Leftovers & { startedMs: number; ms: number };
}
