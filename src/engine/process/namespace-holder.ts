// Runs inside a network namespace, keeps it alive, and hands sockets out of it: see network-namespace.ts.
import { connect, createServer } from "node:net";
import type { SocketOrder, SocketReply } from "./network-namespace.js";

// Its input closes when we die. Node would hold "disconnect" back for as long as a socket that was sent is unacknowledged.
process.stdin.on("close", () => process.exit(0)).resume();
process.on("message", ({ id, action, host, port }: SocketOrder) => {
  const failed = (error: NodeJS.ErrnoException & { errors?: NodeJS.ErrnoException[] }): void => {
    process.send?.({ id, code: error.code ?? error.errors?.[0]?.code } satisfies SocketReply);
  };
  if (action === "connect") {
    const socket = connect({ host, port }, () => process.send?.({ id }, socket)).on("error", failed);
    return;
  }
  // What connects before our copy is closed would wait for us for ever.
  const server = createServer((early) => early.destroy()).on("error", failed);
  server.listen(port, host, () => process.send?.({ id }, server, undefined, () => server.close()));
});
