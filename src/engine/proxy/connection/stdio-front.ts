import type { Readable, Writable } from "node:stream";
import { lineOf } from "../../protocol/messages.js";
import type { Connect } from "./ends.js";
import { readLines, TOO_LONG, writeLine } from "./lines.js";

/** Serves the client on a stdin and stdout until one side ends it or `signal` aborts. Says who did. */
export async function serveStdio(
  connect: Connect,
  warn: (text: string) => void,
  signal: AbortSignal | undefined,
  { stdin, stdout }: { stdin: Readable; stdout: Writable },
): Promise<"client" | "server"> {
  let open = true;
  let by: "client" | "server" | undefined;
  let end = (): void => {};
  const ended = new Promise<void>((resolve) => {
    end = () => {
      open = false;
      resolve();
    };
  });
  const sendLine = (line: Buffer): void => {
    if (open) writeLine(stdout, line);
  };
  const server = connect({
    send: (message) => sendLine(lineOf(message)),
    sendLine,
    hangUp() {
      by ??= "server";
      end();
    },
  });
  readLines(stdin, {
    message: (message) => open && server.send(message),
    other: (line) => open && server.sendLine?.(line),
    tooLong: () => warn(`${TOO_LONG}, and was not passed to the server.`),
  });
  const leave = (): void => {
    if (by) return;
    by = "client";
    void server.finish().then(end);
  };
  stdin.once("end", leave).on("error", leave);
  stdout.once("error", leave);
  signal?.addEventListener("abort", end);
  if (signal?.aborted) end();
  await ended;
  by ??= "client";
  stdin.destroy();
  await server.destroy();
  return by;
}
