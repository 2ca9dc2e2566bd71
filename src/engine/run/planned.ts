import type { JsonObject } from "../base/json.js";
import type { RunVerdict } from "../model/summary.js";
import type { Start } from "../project/entry-scripts.js";
import type { Workspace } from "../project/workspace.js";
import type { Redactor } from "../secrets/redactor.js";
import type { RunWriter } from "./writer.js";

/** The `plan` tool's input: enough to read the same thing again in another process. */
export type Source = JsonObject;

/** Something that can be reviewed, approved by its digest, and run. Making one starts nothing and writes nothing. */
export interface Planned {
  /** `plan`, `regression`, or another kind of run. */
  kind: string;
  digest: string;
  /** Why a digest that an earlier release gave it no longer fits, and the step to take. */
  digestChange?: string;
  title: string;
  /** If not, it acts on real data, and an approval covers one run. */
  isolated: boolean;
  source: Source;
  /** What the run keeps of it. This and `source` may hold a literal credential, and are stored through `storable`. */
  record: unknown;
  review(): string;
  /** What decides a run and is not in the digest: the `values` that it is handed, credentials too, and what it starts. */
  inputs(): { values: unknown; start: Start };
  /** Refuses what cannot run here, such as an unset variable, before an approval is used up. */
  prepare(options: RunOptions): Promise<Job>;
}

/** Choices that narrow a run and so need no approval of their own. */
export interface RunOptions {
  /** Run the controls, and part `index` (from 1) of `of` parts of the other trials. */
  shard?: { index: number; of: number };
}

export interface Job {
  redactor: Redactor;
  /** Store hashes in place of bodies. */
  hashesOnly: boolean;
  /** Runs the trials through `writer`, and resolves to the verdict. It winds up quickly once `writer.signal` aborts. */
  execute(writer: RunWriter): Promise<RunVerdict>;
}

/** One kind of thing that `plan` takes. */
export interface Kind {
  /** Whether a document, given inline or read from a file, is of this kind. */
  recognises(document: JsonObject): boolean;
  /** `file` is the path from the project root, where the document came from one. */
  load(document: JsonObject, workspace: Workspace, file: string | undefined): Promise<Omit<Planned, "source">>;
}
