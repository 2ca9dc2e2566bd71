// What the stand-ins of one run share: the certificate authority, the hooks, and the targets' network.
import { copyFileSync, writeFileSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import type { DatabasePort } from "../plan/upstream/databases.js";
import { hasNetworkNamespaces, NetworkNamespace } from "../process/network-namespace.js";
import { type Dial, freePort } from "../process/ports.js";
import type { Command } from "../process/process-tree.js";
import type { Scratch } from "../process/scratch.js";
import type { CertificateAuthority } from "./certificates.js";
import { PYTHON_HOOK, redirected } from "./environment.js";
import { isHttpRequest } from "./listener.js";

/** In the namespace, stand-ins take ports below those that the system hands out, so that one which is closed stays free. */
const PORTS = { first: 20_000, count: 6000 };

/** Whoever opens one calls `release`. */
export class UpstreamNetwork {
  private readonly sockets = new Set<Server | Socket>();
  private taken = 0;

  private constructor(
    readonly authority: CertificateAuthority,
    private readonly folder: string,
    private readonly databases: readonly DatabasePort[],
    private readonly namespace: NetworkNamespace | undefined,
  ) {}

  static async open(scratch: Scratch, databases: readonly DatabasePort[]): Promise<UpstreamNetwork> {
    const namespace = hasNetworkNamespaces() ? new NetworkNamespace() : undefined;
    try {
      const authority = await (await import("./certificates.js")).CertificateAuthority.create();
      const folder = scratch.newFolder();
      writeFileSync(join(folder, "authority.pem"), authority.pem);
      // Python writes its compiled form beside it.
      copyFileSync(PYTHON_HOOK, join(folder, "sitecustomize.py"));
      const network = new UpstreamNetwork(authority, folder, databases, namespace);
      await Promise.all(databases.map((database) => network.bridge(database)));
      return network;
    } catch (error) {
      await namespace?.release();
      throw error;
    }
  }

  get confined(): boolean {
    return this.namespace !== undefined;
  }

  /** The words before a command that start it in the targets' network. */
  get entrance(): readonly string[] | undefined {
    return this.namespace?.entrance;
  }

  /** How we reach a target that listens. Absent where it shares our network. */
  get dial(): Dial | undefined {
    const { namespace } = this;
    return namespace && ((host, port) => namespace.connect(host, port));
  }

  /** Listens on the targets' loopback: on `port`, or on a free one. */
  async listen(port?: number): Promise<Server> {
    for (;;) {
      const chosen = port ?? (this.namespace ? PORTS.first + (this.taken++ % PORTS.count) : await freePort());
      try {
        return await (this.namespace?.listen("127.0.0.1", chosen) ?? listenHere(chosen));
      } catch (error) {
        if (port !== undefined || (error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
      }
    }
  }

  /** The command, with its HTTP led to the stand-in on `port`. `own` is the port that the target listens on. */
  lead(command: Command, port: number, own: number | undefined): Command {
    const { folder, namespace } = this;
    const direct = namespace
      ? (["listening"] as const)
      : [...this.databases.map((one) => one.port), ...(own ? [own] : [])];
    const led = redirected(command, { port, folder, authority: join(folder, "authority.pem"), direct });
    return { ...led, entrance: namespace?.entrance };
  }

  async release(): Promise<void> {
    for (const socket of this.sockets) "close" in socket ? socket.close() : socket.destroy();
    await this.namespace?.release();
  }

  /** Passes a port of the namespace on to the same port here. */
  private async bridge({ port, speaksHttp }: DatabasePort): Promise<void> {
    const relay = (inside: Socket): void => {
      const outside = connect({ host: "localhost", port, autoSelectFamily: true, noDelay: true });
      const end = (): void => {
        for (const socket of [inside, outside]) socket.destroy();
      };
      for (const socket of [inside, outside]) {
        this.sockets.add(socket);
        socket.on("error", end).once("close", () => this.sockets.delete(socket));
      }
      outside.pipe(inside.setNoDelay());
      inside.once("end", () => outside.end());
      inside.once("data", (first: Buffer) => {
        if (!speaksHttp && isHttpRequest(first)) return end();
        outside.write(first);
        inside.pipe(outside);
      });
    };
    // A system may have no IPv6, and a port below 1024 may be forbidden. The target is then refused, as by no server.
    for (const host of ["127.0.0.1", "::1"]) {
      const server = await this.namespace?.listen(host, port).catch(() => undefined);
      if (server) this.sockets.add(server.on("connection", relay));
    }
  }
}

function listenHere(port: number): Promise<Server> {
  const server = createServer();
  return new Promise((resolve, reject) =>
    server.once("error", reject).listen(port, "127.0.0.1", () => resolve(server)),
  );
}
