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
  reads:
    /^(get|list|read|search|find|query|show|fetch|view|describe|dump|export|recall|retrieve|lookup|open|count|all)$/,
  creates: /^(create|add|insert|new|save|store|put|write|append|remember|record|log|post|set|push|make|register)$/,
  changes:
    /^(update|edit|modify|patch|rename|move|complete|toggle|mark|replace|close|delete|remove|forget|drop|clear|archive)$/,
};

export type Verb = keyof typeof VERBS;

export function verbOf(name: string): Verb | undefined {
  const verbs = Object.keys(VERBS) as Verb[];
  return wordsOfName(name)
    .map((word) => verbs.find((verb) => VERBS[verb].test(word)))
    .find(Boolean);
}

export const looksReadOnly = (tool: ToolInfo): boolean =>
  hint(tool, "readOnlyHint") || (!("readOnlyHint" in objectOf(tool.annotations)) && verbOf(tool.name) === "reads");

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
    .filter((word) => !Object.values(VERBS).some((verb) => verb.test(word)))
    .map((word) => word.replace(/ies$/, "y").replace(/(?<!s)s$/, ""));
}

export const isPath = (name: string): boolean =>
  /^(path|file|filename|filepath|dir|directory|folder|source|destination|src|dest)$/.test(nounsOf(name).at(-1) ?? "");
export const isId = (name: string): boolean => /^(id|uuid)$/.test(nounsOf(name).at(-1) ?? "");
export const isIdentifier = (name: string): boolean =>
  /^(id|uuid|name|key|title|slug)$/.test(nounsOf(name).at(-1) ?? "");
