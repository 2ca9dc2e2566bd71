import { within } from "../base/wait.js";
import { LogLines } from "../secrets/log-lines.js";
import { type Command, type Exit, ProcessTree } from "./process-tree.js";
import type { Scratch } from "./scratch.js";

/** How long output may go on arriving after the exit. Past that, a child left behind is holding the pipes. */
const DRAIN_MS = 1000;

export type Stream = "stdout" | "stderr";
const STREAMS: readonly Stream[] = ["stdout", "stderr"];

/** How one process went. Its output is as it was written, not yet redacted. */
export interface CommandResult extends Record<Stream, string> {
  /** Absent where we ended it: its time ran out, or the signal aborted. */
  exit?: Exit;
  /** The streams that went past the limit. */
  cut: Stream[];
}

export interface Bounds {
  timeoutMs: number;
  /** For each stream. The rest is read and dropped. */
  maxOutputBytes: number;
  /** Ends the command if we are killed. Leave it out only for one that ends by itself, soon. */
  scratch?: Scratch;
  signal?: AbortSignal;
  /** Takes the output as it comes, in whole lines. */
  log?(stream: Stream, text: string): void;
}

/** Runs a command to its end, its time limit or an abort. Nothing that it started outlives the call. */
export async function runCommand(command: Command, bounds: Bounds): Promise<CommandResult> {
  const ran: CommandResult = { stdout: "", stderr: "", cut: [] };
  const tree = new ProcessTree(command, bounds.scratch);
  const ends = STREAMS.map((stream) => {
    let room = bounds.maxOutputBytes;
    const lines = new LogLines((whole) => {
      // The last word before a cut may be half of a secret, which redaction would not know.
      const text = room < 0 ? whole.slice(0, Math.max(whole.lastIndexOf(" "), whole.lastIndexOf("\n")) + 1) : whole;
      ran[stream] += text;
      if (text) bounds.log?.(stream, text);
    });
    tree.child[stream]?.on("data", (chunk: Buffer) => {
      if (room < 0) return;
      const kept = chunk.subarray(0, room);
      room -= chunk.length;
      if (room < 0) ran.cut.push(stream);
      lines.push(kept);
    });
    return (): void => lines.end();
  });
  tree.child.stdin?.end();
  try {
    ran.exit = await within(tree.exited, bounds.timeoutMs, bounds.signal);
    if (ran.exit && !ran.exit.error) await within(tree.drained, DRAIN_MS, bounds.signal);
  } catch (error) {
    if (!bounds.signal?.aborted) throw error;
  } finally {
    await tree.destroy();
    for (const end of ends) end();
  }
  return ran;
}
