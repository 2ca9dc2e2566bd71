// Who may talk to the UI: a browser on this machine that has the printed address, from the UI's own page.
import { randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";

export const LOOPBACK = "127.0.0.1";

/** With every answer. The page loads only its own files, and no string can become markup or script in it. */
export const SECURITY_HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  // Under no-referrer, some browsers send a POST's Origin as null.
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
} as const;

export class Refused extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const newSecret = (): string => randomBytes(24).toString("base64url");

function isSecret(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}

export class Guard {
  private readonly secret = newSecret();
  private ticket: string | undefined;

  constructor(private readonly port: number) {}

  get address(): string {
    return `http://${LOOPBACK}:${this.port}/${this.secret}/`;
  }

  /** An address that leads to the real one, once. */
  newTicket(): string {
    this.ticket = newSecret();
    return `http://${LOOPBACK}:${this.port}/${this.ticket}`;
  }

  /** The request's path after the secret, or where to send it instead. */
  admit({ url = "", method, headers }: IncomingMessage): { path: string } | { redirect: string } {
    const { host = "", origin } = headers;
    // Another name that leads here is a page that has had its DNS changed.
    const hosts = [LOOPBACK, "localhost"].map((name) => new URL(`http://${name}:${this.port}`).host);
    if (!hosts.includes(host.toLowerCase())) throw new Refused(403, `This UI answers only as ${hosts.join(" or ")}.`);
    const isOwnPage = origin === `http://${host.toLowerCase()}`;
    if (!isOwnPage && (origin !== undefined || !["GET", "HEAD"].includes(method ?? "")))
      throw new Refused(403, "This UI answers only its own page.");
    const [, first = "", path] = /^\/([^/?]*)(?:\/(.*))?/s.exec(url) ?? [];
    if (isSecret(first, this.secret)) return path === undefined ? { redirect: `/${this.secret}/` } : { path };
    if (!this.ticket || !isSecret(first, this.ticket))
      throw new Refused(403, "Open the whole address that shakedown ui printed. It is new at every start.");
    this.ticket = undefined;
    return { redirect: `/${this.secret}/` };
  }
}
