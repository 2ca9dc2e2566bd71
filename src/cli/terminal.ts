import type { Context } from "../tools/tool.js";
import type { Host, Output } from "./host.js";

/** Where there is no terminal to redraw, as in CI, a line this often shows that the run is alive. */
const LOG_EVERY_MS = 10_000;

const BAR_WIDTH = 20;

/** One line of progress on stderr. */
export class ProgressLine {
  private loggedAt = performance.now();
  private drawn = false;

  constructor(
    private readonly stderr: Output,
    private readonly silent: boolean,
  ) {}

  announce(line: string): void {
    if (this.silent) return;
    this.clear();
    this.stderr.write(`${colour(line, this.stderr)}\n`);
  }

  /** `share`: how much is done, from 0 to 1. */
  show(message: string, share: number = 0, leftMs?: number): void {
    if (this.silent) return;
    if (this.stderr.isTTY) {
      const bar = "#".repeat(Math.round(BAR_WIDTH * Math.min(1, share))).padEnd(BAR_WIDTH, "-");
      const line = `[${bar}] ${leftMs === undefined ? "" : `${Math.ceil(leftMs / 1000)} s left · `}${message}`;
      this.stderr.write(`\r\x1b[2K${line.slice(0, (this.stderr.columns || 80) - 1)}`);
      this.drawn = true;
    } else if (performance.now() - this.loggedAt > LOG_EVERY_MS) {
      this.stderr.write(`${message}\n`);
      this.loggedAt = performance.now();
    }
  }

  clear(): void {
    if (this.drawn) this.stderr.write("\r\x1b[2K");
    this.drawn = false;
  }
}

const COLOURS: ReadonlyArray<readonly [RegExp, number]> = [
  [/^(FAIL|REPRODUCED|error|REAL DATA)(?= {2}|:)/gm, 31],
  [/^(PASS|NOT-REPRODUCED)(?= {2})/gm, 32],
  [/^(INCONCLUSIVE|warning)(?= {2})/gm, 33],
];

export function colour(text: string, stdout: Output): string {
  if (!stdout.isTTY || !stdout.hasColors?.()) return text;
  return COLOURS.reduce((painted, [words, code]) => painted.replace(words, `\x1b[1;${code}m$1\x1b[0m`), text);
}

export async function askAtTerminal(
  review: string,
  { stdin, stderr }: Host,
  signal: AbortSignal,
): ReturnType<NonNullable<Context["ask"]>> {
  const { createInterface } = await import("node:readline");
  // Not as a terminal, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: stdin, terminal: false, signal });
  stderr.write(`${review}\n\nRun this? [y/N] `);
  const typed = await new Promise<string>((resolve) => lines.once("line", resolve).once("close", () => resolve("")));
  lines.close();
  return { answer: /^y(es)?$/i.test(typed.trim()) ? "accept" : "decline", by: "terminal" };
}
