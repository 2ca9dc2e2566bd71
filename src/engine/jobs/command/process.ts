import { within } from "../../base/wait.js";
import { type Command, type Exit, ProcessTree } from "../../process/process-tree.js";
import type { Scratch } from "../../process/scratch.js";
import { LogLines } from "../../secrets/log-lines.js";

/** How long output may go on arriving after the exit. Past that, a child left behind is holding the pipes. */
const DRAIN_MS = 1000;

export type Stream = "stdout" | "stderr";
export const STREAMS: readonly Stream[] = ["stdout", "stderr"];

/** How one process went. Its output is as it was written, not yet redacted. */
export interface Ran extends Record<Stream, string> {
  /** Absent where we ended it. */
  exit?: Exit;
  /** The streams that went past the limit. */
  cut: Stream[];
}

export interface Bounds {
  timeoutMs: number;
  maxOutputBytes: number;
  scratch: Scratch;
  signal: AbortSignal;
  /** Takes the output as it comes, in whole lines. */
  log?(stream: Stream, text: string): void;
}

/** Runs a command to its end, its time limit or an abort. Nothing that it started outlives the call. */
export async function runProcess(command: Command, bounds: Bounds): Promise<Ran> {
  const ran: Ran = { stdout: "", stderr: "", cut: [] };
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
    if (!bounds.signal.aborted) throw error;
  } finally {
    await tree.destroy();
    for (const end of ends) end();
  }
  return ran;
}
