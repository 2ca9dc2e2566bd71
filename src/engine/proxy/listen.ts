import type { Connect } from "./connection/ends.js";
import { serveHttp } from "./connection/http-front.js";
import { type RelayFront, serveRelayed } from "./connection/relay-front.js";

export interface Addresses {
  url: string;
  sseUrl: string;
  stdio?: RelayFront["stdio"];
}

/** Serving on loopback, in place of stdio. `Served` is what its caller is given meanwhile. */
export interface Listen<Served> {
  port: number;
  /** Whether clients that start their server themselves are served too. */
  relay: boolean;
  /** Called once it is served. Serving goes on until this resolves. */
  until(addresses: Addresses, served: Served): Promise<unknown>;
}

export async function serveOnLoopback<Served>(
  connect: Connect,
  listen: Listen<Served>,
  served: Served,
  options: { warn(text: string): void; isLive: boolean },
): Promise<void> {
  const { close, ...urls } = await serveHttp(connect, listen.port, options.isLive);
  let relayed: RelayFront | undefined;
  try {
    relayed = listen.relay ? await serveRelayed(connect, options.warn) : undefined;
    await listen.until({ ...urls, stdio: relayed?.stdio }, served);
  } finally {
    await Promise.all([close(), relayed?.close()]);
  }
}
