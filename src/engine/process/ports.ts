import { createSocket } from "node:dgram";
import { type AddressInfo, connect, createServer } from "node:net";

/** Long enough for a target to start on a busy machine. */
const CLAIM_MS = 60_000;

/** A port that nothing listens on, and that no Shakedown process has lately given to a target that is still starting. */
export async function freePort(): Promise<number> {
  for (;;) {
    const server = createServer();
    await new Promise<void>((resolve, reject) => server.once("error", reject).listen(0, "127.0.0.1", resolve));
    const { port } = server.address() as AddressInfo;
    const isOurs = await claim(port);
    await new Promise((resolve) => server.close(resolve));
    if (isOurs) return port;
  }
}

/**
 * The system may offer a port again before its first taker has bound it, also to another run. So a UDP port stands for
 * it meanwhile, which only one can hold: that of the number beside it, since a target may want its own for HTTP/3.
 * Where UDP is not allowed, nothing is claimed.
 */
function claim(port: number): Promise<boolean> {
  const socket = createSocket("udp4").unref();
  return new Promise((resolve) => {
    socket.once("error", ({ code }: NodeJS.ErrnoException) => {
      socket.close();
      resolve(code !== "EADDRINUSE");
    });
    socket.bind(port ^ 1, "127.0.0.1", () => {
      setTimeout(() => socket.close(), CLAIM_MS).unref();
      resolve(true);
    });
  });
}

/** Whether anything accepts connections at a URL's host and port. The URL must have passed the gate. */
export async function isListening(url: URL): Promise<boolean> {
  return (await tryConnecting(url, 1000)) === "accepted";
}

/**
 * Whether the system says that nothing listens there. Silence does not: a server that is frozen or busy has a full
 * queue. The URL must have passed the gate.
 */
export async function isRefusing(url: URL): Promise<boolean> {
  // Windows tries for two seconds before it says so.
  return (await tryConnecting(url, 2500)) === "refused";
}

function tryConnecting(url: URL, timeout: number): Promise<"accepted" | "refused" | "unknown"> {
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  return new Promise((resolve) => {
    const socket = connect({ host: url.hostname.replace(/^\[|\]$/g, ""), port, timeout });
    const end: typeof resolve = (outcome) => {
      socket.destroy();
      resolve(outcome);
    };
    socket
      .once("connect", () => end("accepted"))
      .once("error", ({ code }: NodeJS.ErrnoException) => end(code === "ECONNREFUSED" ? "refused" : "unknown"))
      .once("timeout", () => end("unknown"));
  });
}
