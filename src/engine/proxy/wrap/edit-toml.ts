import { parse } from "smol-toml";
import { withBigIntegers } from "../../base/document.js";
import { isObject, type JsonObject, objectOf, stringifyJson } from "../../base/json.js";
import { type Editor, frontChange, type Path } from "./edit.js";

const STRING_OR_COMMENT = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\r\n]*/g;

/** A table's header, a key with its value, or a line with neither. */
interface Statement {
  text: string;
  table: Path;
  isHeader: boolean;
  key?: string;
}

export function parseToml(text: string): JsonObject | undefined {
  try {
    return objectOf(withBigIntegers(parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" })));
  } catch {
    return undefined;
  }
}

function pathIn(value: unknown): string[] {
  const [entry] = Object.entries(objectOf(value));
  return entry ? [entry[0], ...pathIn(entry[1])] : [];
}

/** A statement is the fewest whole lines that parse. */
function statementsOf(source: string): Statement[] {
  const statements: Statement[] = [];
  let table: Path = [];
  let text = "";
  for (const line of source.split(/(?<=\n)/)) {
    text += line;
    const value = parseToml(text);
    if (!value) continue;
    const isHeader = /^\s*\[/.test(text);
    if (isHeader) table = pathIn(value);
    statements.push({ text, table, isHeader, key: isHeader ? undefined : Object.keys(value)[0] });
    text = "";
  }
  return statements;
}

const keyText = (key: string): string => (/^[\w-]+$/.test(key) ? key : stringifyJson(key));

function written(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(written).join(", ")}]`;
  return isObject(value)
    ? `{ ${Object.entries(value)
        .map(([key, item]) => `${keyText(key)} = ${written(item)}`)
        .join(", ")} }`
    : stringifyJson(value);
}

const commentsIn = (text: string): string[] =>
  (text.match(STRING_OR_COMMENT) ?? []).filter((piece) => piece.startsWith("#"));

export const editToml: Editor = (source, table, key, before, after) => {
  const newline = source.includes("\r\n") ? "\r\n" : "\n";
  const statements = statementsOf(source);
  const within = (path: Path): Statement[] =>
    statements.filter((one) => stringifyJson(one.table) === stringifyJson(path));
  const own = within(table);
  const field = after === undefined ? "" : `${keyText(key)} = ${written(after)}`;
  const old = [...own.filter((one) => one.key === key), ...within([...table, key])];
  const grown = frontChange(before, after) ?? 0;
  const [first] = old;
  if (first && grown > 0) {
    first.text = first.text.replace("[", () => `${written([after].flat().slice(0, grown)).slice(0, -1)}, `);
  } else {
    for (const statement of old.filter((one) => one.key !== undefined || one.isHeader)) {
      const comments = commentsIn(statement.text);
      const line = statement === first && !first.isHeader ? [field, comments.pop()].filter(Boolean).join(" ") : "";
      statement.text = [...comments, line]
        .filter(Boolean)
        .map((one) => `${one}${newline}`)
        .join("");
    }
    const last = own.findLast((one) => one.key !== undefined || one.isHeader);
    if (last && field && (!first || first.isHeader))
      last.text = `${last.text}${/(^|\n)$/.test(last.text) ? "" : newline}${field}${newline}`;
  }
  return statements.map(({ text }) => text).join("");
};
