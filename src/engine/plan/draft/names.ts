// What the names of tools and arguments suggest. These are guesses, and each draft lists the ones it rests on.
import { objectOf } from "../../base/json.js";
import { hint, type ToolInfo } from "../../model/mcp.js";

export function wordsOfName(name: string): string[] {
  return (
    name
      .replace(/([a-z0-9])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? []
  );
}

const VERBS = {
  reads: /^(get|list|read|search|find|query|show|fetch|view|describe|dump|export|recall|retrieve|lookup|open|count)$/,
  creates:
    /^(create|add|insert|upsert|new|save|store|put|write|append|remember|record|log|post|set|push|make|register)$/,
  changes:
    /^(update|edit|modify|patch|rename|move|complete|toggle|mark|replace|close|delete|remove|forget|drop|clear|archive)$/,
};

export type Verb = keyof typeof VERBS;

export function verbOf(name: string): Verb | undefined {
  const words = wordsOfName(name);
  const verbs = words.map((word) => (Object.keys(VERBS) as Verb[]).find((verb) => VERBS[verb].test(word)));
  // As in get_or_create and find_and_delete.
  const joined = verbs.find((verb, at) => verb && verb !== "reads" && /^(and|or)$/.test(words[at - 1] ?? ""));
  const first = words[0] === "all" ? "reads" : verbs.find(Boolean);
  return first === "reads" ? (joined ?? first) : first;
}

export const looksReadOnly = (tool: ToolInfo): boolean =>
  hint(tool, "readOnlyHint") || (!("readOnlyHint" in objectOf(tool.annotations)) && verbOf(tool.name) === "reads");

/** For a tool that was never seen at work. One opens a file to read it, and a ticket by writing it. */
export const mayWrite = (tool: ToolInfo): boolean =>
  !looksReadOnly(tool) || (!hint(tool, "readOnlyHint") && wordsOfName(tool.name).find(verbOf) === "open");

/** No word of its name says that it writes, as the second of list_append does. */
export const onlyLooksUp = (tool: ToolInfo): boolean =>
  !mayWrite(tool) && wordsOfName(tool.name).every((word) => (verbOf(word) ?? "reads") === "reads");

/** Others may work only after it. */
export const isOpening = ({ name }: ToolInfo): boolean =>
  wordsOfName(name).some((word) => /^(init|initiali[sz]e|setup|login|connect|open|select|use|start|table)$/.test(word));

export const isDestructive = ({ name }: ToolInfo): boolean =>
  wordsOfName(name).some((word) =>
    /^(delete|remove|clear|drop|reset|forget|purge|archive|logout|close|stop)$/.test(word),
  );

/** The things that a name speaks of, in the singular. */
export function nounsOf(name: string): string[] {
  return wordsOfName(name)
    .filter((word) => word !== "all" && !Object.values(VERBS).some((verb) => verb.test(word)))
    .map((word) => word.replace(/ies$/, "y").replace(/(?<!s)s$/, ""));
}

export const isPath = (name: string): boolean =>
  /^(path|file|filename|filepath|dir|directory|folder|source|destination|src|dest)$/.test(nounsOf(name).at(-1) ?? "");
export const isId = (name: string): boolean => /^(id|uuid)$/.test(nounsOf(name).at(-1) ?? "");
export const isIdentifier = (name: string): boolean =>
  /^(id|uuid|name|key|title|slug)$/.test(nounsOf(name).at(-1) ?? "");
