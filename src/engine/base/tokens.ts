import { customAlphabet } from "nanoid";

/** Lower-case letters and digits survive JSON, URLs, file names, slugs and case folding. */
const random = customAlphabet("abcdefghijkmnpqrstuvwxyz", 5);

/** `zq`, the run, the trial, then `s` and a setup call's index or `c` and a call's number. Always 15 characters. */
export const TOKEN: RegExp = /zq([a-z]{5})([0-9a-z]{4})([sc])([0-9a-z]{3})/gi;

/** What `{{trial}}` becomes: `zq0`, the run, then the trial. All are 12 characters long, so none begins with another. */
export const TRIAL_NAME: RegExp = /zq0[a-z]{5}[0-9a-z]{4}/gi;

/**
 * Whether a text holds a token or a trial's name. A long random key matches `TOKEN` now and then, so this is stricter:
 * they have one case after their first letter, and the trial's number starts with 0.
 */
export function holdsToken(text: string): boolean {
  return /zq0[a-z]{5}0[0-9a-z]{3}|[zZ]q[a-z]{5}0[0-9a-z]{3}[sc][0-9a-z]{3}|ZQ[A-Z]{5}0[0-9A-Z]{3}[SC][0-9A-Z]{3}/.test(
    text,
  );
}

/** Makes one run's tokens. They are random, not seeded: on real data an earlier run's are still there. */
export class Tokens {
  private readonly run = random();
  private trials = 0;
  private names = 0;

  forTrial(): (role: "setup" | "call", n: number) => string {
    const prefix = `zq${this.run}${(this.trials++).toString(36).padStart(4, "0")}`;
    return (role, n) => `${prefix}${role === "setup" ? "s" : "c"}${n.toString(36).padStart(3, "0")}`;
  }

  trialName(): string {
    return `zq0${this.run}${(this.names++).toString(36).padStart(4, "0")}`;
  }
}

export function sameTrial(a: string, b: string): boolean {
  return a.slice(0, 11).toLowerCase() === b.slice(0, 11).toLowerCase();
}

export function sameRun(a: string, b: string): boolean {
  return a.slice(0, 7).toLowerCase() === b.slice(0, 7).toLowerCase();
}
