/** The URL parser has already rewritten forms such as `127.1` and `0x7f000001`, so these spellings are all there are. */
const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|\[::1\]|\[::ffff:7f[0-9a-f]{2}:[0-9a-f]{1,4}\])$/;

/** Why we may not connect to `url`, or `undefined` if we may. `allowed` holds the values of --allow-remote. */
export function refusalOf(url: URL, allowed: readonly string[]): string | undefined {
  if (url.protocol !== "http:" && url.protocol !== "https:") return `${url.protocol} is not http: or https:.`;
  if (LOOPBACK.test(url.hostname)) return undefined;
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const spellings = [url.hostname, `${url.hostname}:${port}`, url.hostname.replace(/^\[|\]$/g, "")];
  if (allowed.some((host) => spellings.includes(host.toLowerCase()))) return undefined;
  return `${url.hostname} is not this machine. If it is yours to test, start Shakedown with --allow-remote ${url.hostname}.`;
}
