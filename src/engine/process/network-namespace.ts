// A network that has only loopback, for targets that must reach nothing but what we put there. A holder process lives in
// it, and makes sockets for us: a socket stays in the network that it was made in, whoever is handed it.
import { type ChildProcess, spawn } from "node:child_process";
import type { Server, Socket } from "node:net";
import { fileURLToPath } from "node:url";
import { quoteEnd } from "../base/quote.js";
import { platform } from "./platform.js";
import { runSystemTool } from "./system-tool.js";

const HOLDER = fileURLToPath(new URL("./namespace-holder.js", import.meta.url));
const WITH_LOOPBACK = '"$0" link set lo up && exec "$@"';

/** How one is made, and how it is entered. Where it can, the target stays the user that it is. */
const WAYS = [
  { make: ["--net"], enter: ["--net"] },
  { make: ["--map-current-user", "--keep-caps", "--net"], enter: ["--user", "--net", "--preserve-credentials"] },
  { make: ["--map-root-user", "--net"], enter: ["--user", "--net", "--preserve-credentials"] },
];
type Way = (typeof WAYS)[number];

export interface SocketOrder {
  id: number;
  action: "listen" | "connect";
  host: string;
  port: number;
}

/** `code` is the system's error. */
export type SocketReply = { id: number; code?: string };

let tried: { way?: Way } | undefined;

/** Many containers and some distributions forbid it, so it is tried, once. */
function wayHere(): Way | undefined {
  const ip = platform.tool("ip");
  if (!ip || !platform.tool("unshare") || !platform.tool("nsenter")) return undefined;
  const works = ({ make }: Way): boolean =>
    runSystemTool("unshare", [...make, "/bin/sh", "-c", WITH_LOOPBACK, ip, "/bin/sh", "-c", ":"]) !== undefined;
  tried ??= { way: WAYS.find(works) };
  return tried.way;
}

export const hasNetworkNamespaces = (): boolean => wayHere() !== undefined;

/** The flags of `unshare` that give this user the right to make a namespace. Root needs none. */
export const userNamespaceFlags = (): string[] => wayHere()?.make.filter((flag) => flag !== "--net") ?? [];

/** Whoever makes one calls `release`. If we are killed, the holder ends by itself. */
export class NetworkNamespace {
  /** The words before a command that start it in the namespace, under the same pid. */
  readonly entrance: string[];
  private readonly holder: ChildProcess;
  private readonly waiting = new Map<number, (reply: SocketReply, handle?: unknown) => void>();
  private readonly ended: Promise<void>;
  private failure: string | undefined;
  private orders = 0;

  constructor() {
    const { make, enter } = wayHere() ?? { make: [], enter: [] };
    const [unshare = "", nsenter = "", ip = ""] = (["unshare", "nsenter", "ip"] as const).map((name) =>
      platform.tool(name),
    );
    this.holder = spawn(unshare, [...make, "/bin/sh", "-c", WITH_LOOPBACK, ip, process.execPath, HOLDER], {
      cwd: "/",
      env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
      detached: true,
      stdio: ["pipe", "ignore", "pipe", "ipc"],
    });
    this.entrance = [nsenter, `--target=${this.holder.pid}`, ...enter, "--"];
    let log = "";
    this.holder.stderr?.on("data", (chunk: Buffer) => {
      log += chunk;
    });
    this.holder.on("message", (reply: SocketReply, handle) => this.waiting.get(reply.id)?.(reply, handle));
    this.ended = new Promise((resolve) => {
      const end = (): void => {
        this.failure ??= `The network namespace has ended. ${log && quoteEnd(log, 300)}`.trim();
        for (const [id, settle] of this.waiting) settle({ id, code: this.failure });
        resolve();
      };
      this.holder.once("exit", end).on("error", end);
    });
  }

  /** Until the first of these has resolved, `entrance` must not be used: the holder may not be inside yet. */
  listen(host: string, port: number): Promise<Server> {
    return this.order("listen", host, port) as Promise<Server>;
  }

  connect(host: string, port: number): Promise<Socket> {
    return this.order("connect", host, port) as Promise<Socket>;
  }

  async release(): Promise<void> {
    this.holder.kill("SIGKILL");
    await this.ended;
  }

  private order(action: SocketOrder["action"], host: string, port: number): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const id = ++this.orders;
      const settle = ({ code }: SocketReply, handle?: unknown): void => {
        this.waiting.delete(id);
        if (handle) resolve(handle);
        else
          reject(
            Object.assign(new Error(`${action} ${code ?? "ECONNRESET"} ${host}:${port}`), {
              code: code ?? "ECONNRESET",
            }),
          );
      };
      this.waiting.set(id, settle);
      if (this.failure) settle({ id, code: this.failure });
      else this.holder.send({ id, action, host, port } satisfies SocketOrder);
    });
  }
}
