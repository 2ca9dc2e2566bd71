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
export function isListening(url: URL): Promise<boolean> {
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  return new Promise((resolve) => {
    const socket = connect({ host: url.hostname.replace(/^\[|\]$/g, ""), port, timeout: 1000 });
    const end = (listening: boolean) => (): void => {
      socket.destroy();
      resolve(listening);
    };
    socket.once("connect", end(true)).once("error", end(false)).once("timeout", end(false));
  });
}
