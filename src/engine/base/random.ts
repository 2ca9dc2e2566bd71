import { canonical, sha256 } from "./json.js";

/** Numbers in [0, 1) that depend only on `seed` and `purpose`, so that a seed replays a trial. */
export function seeded(seed: number, purpose: unknown): () => number {
  const key = canonical([seed, purpose]);
  let drawn = 0;
  return () => Number.parseInt(sha256(`${key}${drawn++}`).slice(0, 12), 16) / 2 ** 48;
}
