import { customAlphabet } from "nanoid";

/** Lower-case letters and digits survive JSON, URLs, file names, slugs and case folding. */
const random = customAlphabet("abcdefghijkmnpqrstuvwxyz", 5);

/** `zq`, the run, the trial, then `s` and a setup call's index or `c` and a call's number. Always 15 characters. */
export const TOKEN: RegExp = /zq([a-z]{5})([0-9a-z]{4})([sc])([0-9a-z]{3})/gi;

/** Makes one run's tokens. They are random, not seeded: on real data an earlier run's are still there. */
export class Tokens {
  private readonly run = random();
  private trials = 0;

  forTrial(): (role: "setup" | "call", n: number) => string {
    const prefix = `zq${this.run}${(this.trials++).toString(36).padStart(4, "0")}`;
    return (role, n) => `${prefix}${role === "setup" ? "s" : "c"}${n.toString(36).padStart(3, "0")}`;
  }
}

export function sameTrial(a: string, b: string): boolean {
  return a.slice(0, 11).toLowerCase() === b.slice(0, 11).toLowerCase();
}

export function sameRun(a: string, b: string): boolean {
  return a.slice(0, 7).toLowerCase() === b.slice(0, 7).toLowerCase();
}
