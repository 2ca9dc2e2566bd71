import type { Readable, Writable } from "node:stream";
import type { Stdio } from "../../base/stdio.js";
import { LogLines } from "../../secrets/log-lines.js";
import type { Recorder } from "../record/recorder.js";
import type { Child } from "./child.js";
import { readLines, TOO_LONG } from "./lines.js";

/** Passes each chunk on as it comes, and makes the writer wait for a slow reader while `holds` says so. */
function pump(from: Readable, to: Writable, holds: () => boolean): void {
  from.on("data", (chunk: Buffer) => {
    if (to.writable && !to.write(chunk) && holds()) from.pause();
  });
  for (const event of ["drain", "close"]) to.on(event, () => from.resume());
}

/** Joins our pipes to the child's, byte for byte, and only listens in. Resolves when the child has ended. */
export async function passThrough(child: Child, recorder: Recorder, ours: Stdio): Promise<void> {
  const { stdin, stdout } = child.tree.child;
  const { note } = recorder;
  const isRunning = (): boolean => child.tree.exit === undefined;
  pump(ours.stdin, stdin, isRunning);
  pump(stdout, ours.stdout, isRunning);
  const logs = (
    [
      ["client", "sent", ours.stdin],
      ["server", "received", stdout],
    ] as const
  ).map(([from, kind, stream]) => {
    const noise = new LogLines((text) => note({ kind: "noise", from, text: text.replace(/\n$/, "") }));
    readLines(stream, {
      message: (message) => note({ kind, message }),
      other: (line) => noise.push(`${line}\n`),
      tooLong: () =>
        note({ kind: "action", action: "left-out", detail: `${TOO_LONG}. It was passed on, but not recorded.` }),
    });
    return noise;
  });
  let left = false;
  const leave = (): void => {
    if (left || !isRunning()) return;
    left = true;
    note({ kind: "end", by: "client" });
    void child.leave(() => recorder.awaited);
  };
  ours.stdin.once("end", leave).on("error", leave);
  // The server learns that nobody reads it just as it would without us.
  ours.stdout.once("error", () => stdout.destroy());
  void child.tree.exited.then(() => stdout.resume());
  await child.ended;
  for (const noise of logs) noise.end();
  if (!left) note({ kind: "end", by: "server" });
  ours.stdin.destroy();
  await child.destroy();
}
