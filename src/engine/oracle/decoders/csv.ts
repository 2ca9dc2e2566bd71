import { createRequire } from "node:module";
import { TOKEN } from "../../base/tokens.js";

const DELIMITERS = [",", "\t", ";"];
const SAMPLE_ROWS = 20;

/** The parser loads only for a text that may be CSV. */
function rowsOf(text: string, options: import("csv-parse/sync").Options): string[][] | undefined {
  const { parse } = createRequire(import.meta.url)("csv-parse/sync") as typeof import("csv-parse/sync");
  try {
    return parse(text, { ...options, bom: true, skip_empty_lines: true }) as string[][];
  } catch {
    return undefined;
  }
}

/**
 * The delimiter that splits every one of these versions of a text into the same columns. One version cannot tell:
 * a sentence with a comma is a row of two.
 */
export function csvDelimiterOf(versions: readonly string[]): string | undefined {
  const texts = versions.filter((text) => text.trim() !== "");
  if (texts.length === 0 || texts.some((text) => /^\s*[{[]/.test(text))) return undefined;
  return DELIMITERS.find((delimiter) => {
    if (!texts.every((text) => text.slice(0, 4096).includes(delimiter))) return false;
    const tables = texts.map((text) => rowsOf(text, { delimiter, to: SAMPLE_ROWS }) ?? []);
    const width = tables[0]?.[0]?.length ?? 0;
    return width > 1 && tables.every(([row]) => row?.length === width) && tables.some((rows) => rows.length > 1);
  });
}

/** One record a row. Columns take their names from the first row where that reads as a header, else their numbers. */
export function decodeCsv(text: string, delimiter: string): unknown[] {
  const lenient = { relax_column_count: true, relax_quotes: true, skip_records_with_error: true };
  const rows = rowsOf(text, { delimiter, ...lenient }) ?? [];
  const [first = []] = rows;
  const isName = (cell: string): boolean => /^\s*[\p{L}_#]/u.test(cell) && cell.search(TOKEN) === -1;
  const header = first.every(isName) && new Set(first).size === first.length ? first : undefined;
  return rows
    .slice(header ? 1 : 0)
    .map((row) => Object.fromEntries(row.map((cell, column) => [header?.[column] ?? `column ${column + 1}`, cell])));
}
