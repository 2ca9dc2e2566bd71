// jsonc-parser removes the comments around a value with it. They are the user's, and have to stay.
import { findNodeAtLocation, type JSONPath, parseTree, visit } from "jsonc-parser";

interface Span {
  start: number;
  end: number;
}

function marksIn(text: string): { comments: Span[]; commas: number[] } {
  const [comments, commas]: [Span[], number[]] = [[], []];
  visit(
    text,
    {
      onComment: (start, length) => void comments.push({ start, end: start + length }),
      onSeparator: (character, at) => void (character === "," && commas.push(at)),
    },
    { allowTrailingComma: true },
  );
  return { comments, commas };
}

export const commentsIn = (text: string): Span[] => marksIn(text).comments;

/** The text without one item or property and its comma. Comments inside it take its place. */
export function withoutValue(text: string, path: JSONPath, eol: string): string {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const value = tree && findNodeAtLocation(tree, path);
  const node = value?.parent?.type === "property" ? value.parent : value;
  if (!node?.parent) return text;
  const [start, end] = [node.offset, node.offset + node.length];
  const { comments, commas } = marksIn(text);
  const comma =
    commas.find((at) => at >= end && at < (node.parent?.offset ?? 0) + (node.parent?.length ?? 0)) ??
    (node.parent.children?.[0] === node ? undefined : commas.findLast((at) => at < start));
  const blanked = comma === undefined ? text : `${text.slice(0, comma)} ${text.slice(comma + 1)}`;
  const inner = comments.filter((one) => one.start >= start && one.end <= end);
  return `${blanked.slice(0, start)}${inner.map((one) => `${text.slice(one.start, one.end)}${eol}`).join("")}${blanked.slice(end)}`;
}
