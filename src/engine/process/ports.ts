import { type AddressInfo, connect, createServer } from "node:net";

/** Ports handed out lately. The system may offer one again before its first taker has bound it. */
const recent: number[] = [];

export async function freePort(): Promise<number> {
  for (;;) {
    const server = createServer();
    await new Promise<void>((resolve, reject) => server.once("error", reject).listen(0, "127.0.0.1", resolve));
    const { port } = server.address() as AddressInfo;
    await new Promise((resolve) => server.close(resolve));
    if (recent.includes(port)) continue;
    if (recent.push(port) > 200) recent.shift();
    return port;
  }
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
