// Reads a `.env` file. Node's `util.parseEnv` loses the variable after a line of spaces, and differs between versions,
// which would change digests. `dotenv` skips what it cannot read without saying where.

export interface EnvFile {
  values: Record<string, string>;
  /** The numbers of the lines that set nothing, and are neither blank nor comments. */
  skipped: number[];
}

/** `NAME=value`, or `NAME: value`. */
const ASSIGNMENT = /^\s*(?:export\s+)?([^\s=#]+?)(?:\s*=|:\s)\s*(.*)$/s;
const LINE_END = /^\s*(#|$)/;

/** `text` has `\n` for its line ends. Values are literal: a `$X` in one is not expanded. The last of a name counts. */
export function parseEnvFile(text: string): EnvFile {
  const lines = text.split("\n");
  const values = new Map<string, string>();
  const skipped: number[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    if (LINE_END.test(line)) continue;
    const [, name, rest] = ASSIGNMENT.exec(line) ?? [];
    if (name === undefined || rest === undefined) {
      skipped.push(at + 1);
      continue;
    }
    const quoted = quotedValue(rest, lines, at);
    values.set(name, quoted?.value ?? (/^["'`]/.test(rest) ? rest : (rest.split("#")[0] ?? "")).trim());
    at = quoted?.lastLine ?? at;
  }
  return { values: Object.fromEntries(values), skipped };
}

/** The value that `rest` opens on the line `at`. `undefined` unless it begins with a quote that is closed. */
function quotedValue(
  rest: string,
  lines: readonly string[],
  at: number,
): { value: string; lastLine: number } | undefined {
  const quote = /^["'`]/.exec(rest)?.[0];
  if (quote === undefined) return undefined;
  const inside: string[] = [];
  for (let lastLine = at; lastLine < lines.length; lastLine++) {
    const line = lastLine === at ? rest.slice(1) : (lines[lastLine] ?? "");
    const quotes = [...line.matchAll(new RegExp(quote, "g"))].map(({ index }) => index);
    const isEscaped = (index: number): boolean => line[index - 1] === "\\";
    const endsLine = (index: number): boolean => LINE_END.test(line.slice(index + 1));
    const unescaped = quotes.filter((index) => !isEscaped(index));
    // On the first line an escaped quote may close too, as a Windows folder's does.
    const end = lastLine === at ? (unescaped.find(endsLine) ?? quotes.find(endsLine) ?? unescaped[0]) : unescaped[0];
    if (end === undefined) {
      inside.push(line);
      continue;
    }
    // This quote opens another variable's value, so ours was never closed.
    if (lastLine > at && !endsLine(end)) return undefined;
    const value = [...inside, line.slice(0, end)].join("\n");
    return { value: quote === '"' ? value.replaceAll("\\n", "\n") : value, lastLine };
  }
  return undefined;
}
