import { fileURLToPath } from "node:url";
import { nodeProblem } from "./cli/node-version.js";
import { UserError } from "./engine/base/user-error.js";
import { Workspace } from "./engine/project/workspace.js";
import replaying from "./replay.cjs";
import { invoke } from "./tools/invoke.js";
import { verify as verifyTool } from "./tools/verify.js";

export interface VerifyOptions {
  /** The regression's digest, as `shakedown plan FILE` prints it. Nothing runs if it is another. */
  approve: string;
  /** The project root. Default: the working directory. */
  cwd?: string | URL;
  /** The evidence store. Default: `$SHAKEDOWN_STORE`, or `.shakedown/evidence.db` in the project. */
  store?: string;
  /** Hosts other than loopback that the target's url may name. */
  allowRemote?: string[];
}

export interface VerifyResult {
  verdict: "reproduced" | "not-reproduced" | "inconclusive";
  /** The run's id, for `shakedown inspect`. */
  run: string;
  /** The result as the CLI prints it. */
  text: string;
}

const pathOf = (place: string | URL): string => (typeof place === "string" ? place : fileURLToPath(place));

/** Runs a regression against the target as it is now. Rejects if the file is invalid or is not what was approved. */
export async function verify(
  file: string | URL,
  { approve, cwd = ".", store, allowRemote }: VerifyOptions,
): Promise<VerifyResult> {
  const problem = nodeProblem();
  if (problem) throw new UserError(problem);
  const workspace = new Workspace({ cwd: pathOf(cwd), store, allowRemote });
  try {
    const context = {
      workspace,
      surface: "cli",
      approval: "auto",
      signal: new AbortController().signal,
      granted: [approve],
    } as const;
    const { data, text } = await invoke(verifyTool, { file: pathOf(file) }, context);
    return { verdict: data.verdict as VerifyResult["verdict"], run: data.run, text };
  } finally {
    await workspace.close();
  }
}

export type ReplayOptions = replaying.ReplayOptions;
export type ReplayServer = replaying.ReplayServer;

/** Serves a recording or a .vcr file to the client under test. From CommonJS, require "mcp-shakedown/replay". */
export const replay: typeof replaying.replay = replaying.replay;

export type LiveServer = replaying.LiveServer;
export type RecordOptions = replaying.RecordOptions;
export type RecordingServer = replaying.RecordingServer;
export type Differences = replaying.Differences;
export type CassetteOptions = replaying.CassetteOptions;

/** Stands before a live server on loopback, and records what clients do with it. */
export const record: typeof replaying.record = replaying.record;

/** Compares two recordings or .vcr files. */
export const diff: typeof replaying.diff = replaying.diff;

/** Records a test's traffic into a .vcr file once, and replays it from then on. */
export const cassette: typeof replaying.cassette = replaying.cassette;
