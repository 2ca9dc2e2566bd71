import { once, setMaxListeners } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { PassThrough } from "node:stream";
import { fileURLToPath } from "node:url";
import { within } from "../../base/wait.js";
import type { Connect } from "./ends.js";
import { serveStdio } from "./stdio-front.js";

const RELAY = fileURLToPath(new URL("relay.js", import.meta.url));
/** For what a client wrote just before it left. */
const LAST_INPUT_MS = 250;

export interface RelayFront {
  /** What a client starts, as often as it likes. */
  stdio: { command: string; args: string[] };
  close(): Promise<void>;
}

/** Serves clients that start their server themselves, in this process, so that it sees all their connections. */
export async function serveRelayed(connect: Connect, warn: (text: string) => void): Promise<RelayFront> {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const served: Array<Promise<unknown>> = [];
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    // Input of its own, because serving destroys that while the last answers may still be on their way.
    const stdin = new PassThrough();
    socket.on("error", () => stdin.end()).pipe(stdin);
    const session = serveStdio(connect, warn, closing.signal, { stdin, stdout: socket });
    served.push(session.then(() => socket.unref().resume().end()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    stdio: { command: process.execPath, args: [RELAY, String((server.address() as AddressInfo).port)] },
    async close(): Promise<void> {
      server.close();
      await within(Promise.all(served), LAST_INPUT_MS);
      closing.abort();
      await Promise.all(served);
    },
  };
}
