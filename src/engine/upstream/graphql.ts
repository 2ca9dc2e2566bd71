// As much of a GraphQL request as a stand-in needs: whether it writes, and which fields its answer must have.
import { type JsonObject, objectOf } from "../base/json.js";

const WORD = /"""[\s\S]*?"""|"(?:[^"\\]|\\.)*"|#.*|\.\.\.|[$@]?\w+|[{}():]/g;
const MOST_FIELDS = 5000;
const MOST_DEPTH = 32;

export interface Field {
  name: string;
  /** Its key in the answer. */
  key: string;
  /** Absent for a plain value. */
  fields?: Field[];
}

export interface GraphqlRequest {
  mutates: boolean;
  fields: Field[];
  variables: JsonObject;
}

/** Absent where the body is no GraphQL request. A search's `query` is none. */
export function graphqlIn(body: unknown): GraphqlRequest | undefined {
  const { query, operationName, variables } = objectOf(body);
  if (typeof query !== "string" || !query.includes("}")) return undefined;
  const words = withoutArguments(query.match(WORD) ?? []);
  if (!/^(query|mutation|fragment|\{)$/.test(words[0] ?? "") || words.length < 3) return undefined;
  const definitions = definitionsIn(words);
  const operations = definitions.filter(({ kind }) => kind !== "fragment");
  const operation = operations.find(({ name }) => name === operationName) ?? operations[0];
  let room = MOST_FIELDS;

  /** The fields between the brace at `open` and its partner. */
  const fieldsAt = (open: number, depth: number): Field[] => {
    const fields: Field[] = [];
    for (let at = open + 1; at < words.length && words[at] !== "}" && depth < MOST_DEPTH && room-- > 0; at++) {
      const key = words[at] ?? "";
      if (key === "..." && (words[at + 1] === "on" || words[at + 1] === "{")) {
        at += words[at + 1] === "on" ? 3 : 1;
        fields.push(...fieldsAt(at, depth + 1));
        at = partnerOf(words, at);
      } else if (key === "...") {
        const name = words[++at];
        const fragment = definitions.find((one) => one.kind === "fragment" && one.name === name);
        if (fragment) fields.push(...fieldsAt(fragment.open, depth + 1));
      } else {
        if (words[at + 1] === ":") at += 2;
        const hasFields = words[at + 1] === "{";
        fields.push({ key, name: words[at] ?? "", fields: hasFields ? fieldsAt(at + 1, depth + 1) : undefined });
        if (hasFields) at = partnerOf(words, at + 1);
      }
    }
    return fields;
  };
  const fields = operation ? fieldsAt(operation.open, 0) : [];
  return fields.length > 0
    ? { mutates: operation?.kind === "mutation", fields, variables: objectOf(variables) }
    : undefined;
}

function withoutArguments(words: readonly string[]): string[] {
  let depth = 0;
  return words.filter((word) => {
    const wasInside = depth > 0;
    depth += word === "(" ? 1 : word === ")" ? -1 : 0;
    return !wasInside && depth === 0 && !/^[#@]/.test(word);
  });
}

function partnerOf(words: readonly string[], open: number): number {
  let at = open;
  for (let depth = 1; depth > 0 && ++at < words.length; ) depth += words[at] === "{" ? 1 : words[at] === "}" ? -1 : 0;
  return at;
}

function definitionsIn(words: readonly string[]): Array<{ kind: string; name?: string; open: number }> {
  const definitions = [];
  for (let at = 0, open = words.indexOf("{"); open !== -1; open = words.indexOf("{", at)) {
    const [kind = "query", name] = words.slice(at, open);
    definitions.push({ kind, name, open });
    at = partnerOf(words, open) + 1;
  }
  return definitions;
}
