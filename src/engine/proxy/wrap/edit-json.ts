import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { stringifyJson } from "../../base/json.js";
import { type Editor, frontChange } from "./edit.js";

const COMMENT = String.raw`//[^\n]*\n|/\*[\s\S]*?\*/`;
const NEXT_COMMA = new RegExp(String.raw`^((?:\s|${COMMENT})*?),`);

const splice = (text: string, from: number, to: number, put: string = ""): string =>
  `${text.slice(0, from)}${put}${text.slice(to)}`;
const endOf = (node: Node): number => node.offset + node.length;
const written = (value: unknown): string =>
  Array.isArray(value) ? `[${value.map(written).join(", ")}]` : stringifyJson(value);

function commentsIn(source: string): string {
  const pieces = source.match(new RegExp(String.raw`"(?:[^"\\]|\\.)*"|${COMMENT}`, "g")) ?? [];
  return pieces
    .filter((piece) => piece.startsWith("/"))
    .map((comment) => `${comment} `)
    .join("");
}

function withoutProperty(text: string, property: Node, siblings: readonly Node[]): string {
  const comments = commentsIn(text.slice(property.offset, endOf(property)));
  const rest = text.slice(endOf(property));
  const head = text.slice(0, property.offset);
  // A line that held nothing else goes too, unless a comment above needs its line end.
  const tail = rest.replace(NEXT_COMMA, "$1");
  const gap = /^[ \t]*\r?\n/.test(tail) ? /(\r?\n)?[ \t]*$/ : /(?<=\S)[ \t]+$/;
  const cut = `${comments === "" ? head.replace(gap, "") : head}${comments}${tail}`;
  const previous = siblings[siblings.indexOf(property) - 1];
  if (tail !== rest || !previous) return cut;
  return `${cut.slice(0, endOf(previous))}${cut.slice(endOf(previous)).replace(NEXT_COMMA, "$1")}`;
}

export const editJson: Editor = (text, table, key, before, after) => {
  const tree = parseTree(text.replace(/^\uFEFF/, " "), [], { allowTrailingComma: true });
  const object = tree && findNodeAtLocation(tree, [...table]);
  const properties = object?.children ?? [];
  const property = properties.find(({ children }) => children?.[0]?.value === key);
  const node = property?.children?.[1];
  if (!object) return text;
  if (!property || !node) {
    const first = properties[0]?.offset ?? object.offset + 1;
    const gap = /\r?\n[ \t]*$/.exec(text.slice(object.offset, first))?.[0] ?? " ";
    const field = `${stringifyJson(key)}: ${written(after)}`;
    const last = properties.at(-1);
    return last ? splice(text, endOf(last), endOf(last), `,${gap}${field}`) : splice(text, first, first, field);
  }
  if (after === undefined) return withoutProperty(text, property, properties);
  const grown = frontChange(before, after) ?? 0;
  const first = node.children?.[0]?.offset ?? 0;
  if (grown > 0) return splice(text, first, first, `${written([after].flat().slice(0, grown)).slice(1, -1)}, `);
  const [from, to] = grown < 0 ? [first, node.children?.[-grown]?.offset ?? first] : [node.offset, endOf(node)];
  return splice(text, from, to, `${commentsIn(text.slice(from, to))}${grown < 0 ? "" : written(after)}`);
};
