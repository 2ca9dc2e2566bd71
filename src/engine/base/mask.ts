import { TOKEN, TRIAL_NAME } from "./tokens.js";

const VOLATILE = new RegExp(
  [
    String.raw`\d{4}[-/]\d\d[-/]\d\d(?:[T _]\d\d[:-]?\d\d(?:[:-]?\d\d(?:[.,-]\d+)?)?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?)?`,
    String.raw`\b\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?`,
    "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    // Hashes, and counts too large to be anything but a clock.
    String.raw`(?<![0-9a-z])(?:[0-9a-f]{12,}|\d{10,})(?:\.\d+)?(?![0-9a-z])`,
    String.raw`\b\d+(?:\.\d+)? ?(?:ms|µs|ns|s|sec|seconds?)\b`,
  ].join("|"),
  "gi",
);

/** Replaces times, durations and ids of a known form with `~`. Ids of other forms are found by comparing controls. */
export function maskVolatile(text: string): string {
  return text.replace(VOLATILE, "~");
}

export function maskTrialName(text: string): string {
  return text.replace(TRIAL_NAME, "{{trial}}");
}

/** A text as it would read in any trial: its folder, its name, its tokens and what is volatile are named by role. */
export function normalize(text: string, dir: string): string {
  const role = (_: string, _run: string, _trial: string, kind: string, n: string): string =>
    kind.toLowerCase() === "s" ? `§setup${Number.parseInt(n, 36)}§` : "§call§";
  return maskVolatile(maskTrialName((dir ? text.replaceAll(dir, "{{dir}}") : text).replace(TOKEN, role)));
}
