// Tells one failed assertion from another, by what stays the same as input shrinks and history moves.
import { readFileSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { sha256 } from "../../base/json.js";
import { isInside, pathFrom } from "../../project/files.js";

const MOST_READ = 20_000;
const MOST_LINES = 12;
const LARGEST_SOURCE = 4 * 1024 * 1024;
const ASSERTION = /Assertion(?:Failed)?(?:Error|Exception)|\bexpect\(|^E +assert |^ *Expected: /m;
const FRAME = /(?:\(|\bat |❯ (?:\S+ )?| in |^)([^\n()]{1,400}?\.\w{1,4}):(?:line )?(\d+)/gm;
const PYTHON_FRAME = /^ *File "([^"\n]+)", line (\d+)/gm;
const COMPARED = [
  /^ *actual: (.+)\n *expected: (.+)/m,
  /^ *expected: (.+)\n *(?:actual|received|but was): +(.+)/im,
  /\bexpected (.{1,200}?) to (?:be|(?:deeply |strictly )?equal) (.+)/,
  /\bassert (.{1,200}?) == (.+)/,
];
const KINDS: ReadonlyArray<[string, RegExp]> = [
  ["number", /^[+-]?(\d|NaN\b|Infinity\b)/],
  ["text", /^["'`]/],
  ["boolean", /^(true|false)\b/i],
  ["nothing", /^(null|undefined|None)\b/],
];

/** Where a command ran. Only the project's own files are read. */
export interface Folders {
  root: string;
  cwd: string;
}

function kindsIn(text: string): string | undefined {
  const values = COMPARED.map((pattern) => pattern.exec(text)).find(Boolean);
  const kindOf = (value: string): string => KINDS.find(([, pattern]) => pattern.test(value))?.[0] ?? "value";
  return values?.slice(1).map(kindOf).join(" and ");
}

/** The statement that begins at a line, without its layout. `undefined` where the file is not the project's own. */
function statementAt(file: string, line: number, { root, cwd }: Folders): string | undefined {
  try {
    const path = realpathSync(file.startsWith("file:") ? fileURLToPath(file) : resolve(cwd, file));
    const stats = statSync(path);
    const own = isInside(root, path) && !/(^|\/)(node_modules|site-packages)\//.test(pathFrom(root, path));
    if (!own || !stats.isFile() || stats.size > LARGEST_SOURCE) return undefined;
    const lines = readFileSync(path, "utf8").split("\n");
    let statement = "";
    for (const text of lines.slice(line - 1, line - 1 + MOST_LINES)) {
      statement += text.replace(/\s(\/\/|#) .*/, "");
      if (statement.split("(").length <= statement.split(")").length) break;
    }
    return statement.replace(/[\s;,"'`]/g, "") || undefined;
  } catch {
    return undefined;
  }
}

/** The kinds of the compared values, and a hash of the assertion's source, as far as `output` gives them. */
export function assertionIn(output: string, folders: Folders): string[] {
  const at = output.search(ASSERTION);
  if (at === -1) return [];
  const [before, after] = [output.slice(Math.max(0, at - MOST_READ), at), output.slice(at, at + MOST_READ)];
  // Python prints its frames before the error, the innermost last.
  const frames = [...[...before.matchAll(PYTHON_FRAME)].reverse(), ...after.matchAll(FRAME)];
  let statement: string | undefined;
  for (const [, file = "", line] of frames)
    statement ??= statementAt(file.replace(/^\s*(?:at (?:async )?|❯ (?:\S+ )?)?/, ""), Number(line), folders);
  return [kindsIn(after), statement && `source ${sha256(statement).slice(0, 8)}`].flatMap((part) => part ?? []);
}
