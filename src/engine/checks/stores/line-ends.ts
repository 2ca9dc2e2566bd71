// `garbled-text`, in a file that the plan supplied: a call rewrote it, and half of a CRLF line end became part of a value.
import { quote } from "../../base/quote.js";
import type { Violation } from "../../model/finding.js";
import { callsOf, eventsOf, framesOf, seededFiles } from "../../model/history.js";
import type { Evidence } from "../evidence.js";

/** A word, then a carriage return, as it is or as a format escapes it, that no line feed follows. */
const STRAY =
  /([\p{L}\p{N}]+)[^\p{L}\p{N}\n]{0,3}?(?:\r+(?![\r\n])|(?<!\\)\\(?:r|u000d|x0d)(?!\\(?:n|u000a|x0a))|&#(?:13|x0?d);(?!\n|&#))/giu;
const LAST_WORD = /([\p{L}\p{N}]+)[^\p{L}\p{N}\n]{0,3}\r\n/gu;

export function strayLineEnds({ history, controls }: Evidence): Violation[] {
  const [call] = callsOf(history);
  const [written] = eventsOf(history, "written");
  if (history !== controls.once || !call || !written) return [];
  const sent = JSON.stringify(history.calls.map((one) => one.arguments));
  for (const [name, seed] of Object.entries(seededFiles(history))) {
    const ends = new Set(Array.from(seed.matchAll(LAST_WORD), ([, word]) => word));
    const found = [...(written.files[name] ?? "").matchAll(STRAY)].find(
      ([all, word]) => ends.has(word) && !seed.replaceAll("\r\n", "\n").includes(all) && !sent.includes(`${word}\\r`),
    );
    if (!found) continue;
    return [
      {
        level: "error",
        cause: "line-ends",
        summary: "Rewriting a file with CRLF line ends puts a carriage return into a value.",
        expected: `${quote(found[1] ?? "")} stays as it is. In the plan's file it ends its line.`,
        observed: `After the call, ${quote(name)} has ${quote(found[0])}, with no line feed after it.`,
        basis: "Practice: files that were edited on Windows, or checked out there, end their lines with CRLF.",
        fix: "Split lines at /\\r?\\n/, also before the mark that closes a header.",
        events: [...framesOf([call]), written.seq],
      },
    ];
  }
  return [];
}
