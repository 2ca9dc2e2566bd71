export const EXIT = { passed: 0, found: 1, usage: 2, inconclusive: 3, SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;

/** One code for several outcomes: a finding outranks a doubt, and a doubt outranks a pass. */
export function worstOf(codes: readonly number[]): number {
  return [EXIT.found, EXIT.inconclusive].find((code) => codes.includes(code)) ?? EXIT.passed;
}

export function exitCodeOf(verdict: string | undefined): number {
  // Like regress, a search has passed when it has what it was asked for.
  if (["pass", "not-reproduced", "minimized", "found"].includes(verdict ?? "")) return EXIT.passed;
  return verdict === "fail" || verdict === "reproduced" ? EXIT.found : EXIT.inconclusive;
}
