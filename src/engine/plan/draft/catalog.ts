// A tool list, read once and indexed, so that drafting for one tool costs the same however many others there are.
import { SchemaNode } from "../../base/schema-walk.js";
import type { ToolInfo } from "../../model/mcp.js";
import { isId, looksReadOnly, nounsOf, type Verb, verbOf, wordsOfName } from "./names.js";

/** How many tools are considered for one noun or argument. Of a word that more of them share, the rest tell nothing new. */
const MOST_PER_KEY = 24;

export interface Entry {
  tool: ToolInfo;
  verb: Verb | undefined;
  nouns: ReadonlySet<string>;
  required: ReadonlySet<string>;
  writes: boolean;
  /** Whether it is given an id. */
  takesId: boolean;
  /** Whether it needs the id of something other than what it is named for. */
  needsAnother: boolean;
  /** How likely it is to show a whole state, by its name and description. */
  breadth: number;
  /** Its place in the tool list. */
  order: number;
}

function entryOf(tool: ToolInfo, order: number): Entry {
  const { required } = SchemaNode.of(tool.inputSchema);
  const nouns = new Set(nounsOf(tool.name));
  const ids = required.filter(isId).map((name) => new Set(nounsOf(name)));
  const words = wordsOfName(tool.name).join(" ");
  const description = typeof tool.description === "string" ? tool.description : "";
  const whole = /\b(list|all|dump|export|read|entire|every)\b/i.test(`${words} ${description}`);
  const aside = /\b(next|status|health|config|settings|env|version|help|info|stats?|statistics|time|allowed|count)\b/;
  return {
    tool,
    verb: verbOf(tool.name),
    nouns,
    required: new Set(required),
    writes: !looksReadOnly(tool),
    takesId: ids.length > 0,
    needsAnother: ids.some((id) => id.size > 1 && (nouns.size > id.size || ![...nouns].every((noun) => id.has(noun)))),
    breadth: (whole ? 2 : 0) - (aside.test(words) ? 4 : 0),
    order,
  };
}

/** Some tools, the likeliest first. */
class Index {
  private readonly byNoun = new Map<string, number[]>();
  private readonly byArgument = new Map<string, number[]>();

  constructor(private readonly ranked: readonly Entry[]) {
    const add = (lists: Map<string, number[]>, key: string, rank: number): void => {
      const list = lists.get(key) ?? [];
      if (list.length < MOST_PER_KEY) lists.set(key, [...list, rank]);
    };
    for (const [rank, { nouns, required }] of ranked.entries()) {
      for (const noun of nouns) add(this.byNoun, noun, rank);
      for (const name of required) add(this.byArgument, name, rank);
    }
  }

  /** The likeliest of all, of those named for each of `nouns`, and of those that require each of `names`. */
  near(nouns: Iterable<string>, names: readonly string[]): Entry[] {
    const ranks = new Set([
      ...this.ranked.slice(0, MOST_PER_KEY).keys(),
      ...[...nouns].flatMap((noun) => this.byNoun.get(noun) ?? []),
      ...names.flatMap((name) => this.byArgument.get(name) ?? []),
    ]);
    return [...ranks].sort((a, b) => a - b).flatMap((rank) => this.ranked[rank] ?? []);
  }
}

export class Catalog {
  readonly entries: readonly Entry[];
  /** The tools that may make a record from nothing. */
  readonly makers: Index;
  /** The tools that may show a state. */
  readonly readers: Index;

  constructor(tools: readonly ToolInfo[]) {
    this.entries = tools.map(entryOf);
    const ranked = (suits: (entry: Entry) => boolean, worth: (entry: Entry) => number): Index =>
      new Index(this.entries.filter(suits).sort((a, b) => worth(b) - worth(a)));
    this.makers = ranked(
      ({ writes, verb, needsAnother }) => writes && verb !== "changes" && !needsAnother,
      ({ verb }) => Number(verb === "creates"),
    );
    this.readers = ranked(
      ({ writes, verb, required, tool }) =>
        !writes && (verb === "reads" || (required.size === 0 && wordsOfName(tool.name).length <= 2)),
      ({ breadth, required }) => breadth + (required.size === 0 ? 2 : 0),
    );
  }
}
