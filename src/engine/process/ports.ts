import { createSocket } from "node:dgram";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { within } from "../base/wait.js";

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

/** Connects to a port of another network's loopback. It rejects as the system refuses. */
export type Dial = (host: string, port: number) => Promise<Socket>;

export interface Address {
  /** It must have passed the gate. */
  url: URL;
  /** Absent where it is in our own network. */
  dial?: Dial;
}

export const hostAndPort = (url: URL): [host: string, port: number] => [
  url.hostname.replace(/^\[|\]$/g, ""),
  Number(url.port || (url.protocol === "https:" ? 443 : 80)),
];

/** Whether anything accepts connections at a URL's host and port. */
export async function isListening(address: Address): Promise<boolean> {
  return (await tryConnecting(address, 1000)) === "accepted";
}

/** Whether the system says that nothing listens there. Silence does not: a server that is frozen or busy has a full queue. */
export async function isRefusing(address: Address): Promise<boolean> {
  // Windows tries for two seconds before it says so.
  return (await tryConnecting(address, 2500)) === "refused";
}

type Outcome = "accepted" | "refused" | "unknown";

const outcomeOf = ({ code }: NodeJS.ErrnoException): Outcome => (code === "ECONNREFUSED" ? "refused" : "unknown");

async function tryConnecting({ url, dial }: Address, timeout: number): Promise<Outcome> {
  const [host, port] = hostAndPort(url);
  const dialled = dial?.(host, port).then((socket): Outcome => socket.destroy() && "accepted", outcomeOf);
  if (dialled) return (await within(dialled, timeout)) ?? "unknown";
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout });
    const end: typeof resolve = (outcome) => {
      socket.destroy();
      resolve(outcome);
    };
    socket
      .once("connect", () => end("accepted"))
      .once("error", (error) => end(outcomeOf(error)))
      .once("timeout", () => end("unknown"));
  });
}
