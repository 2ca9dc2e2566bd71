import { canonical, type JsonObject, objectOf, stringOf } from "../base/json.js";
import { count, named, quote } from "../base/quote.js";
import type { ToolInfo } from "../model/mcp.js";
import type { Contract } from "./contract.js";
import { describeHidden, hiddenIn } from "./hidden.js";
import { shown } from "./keywords.js";
import type { SchemaChange } from "./schema-changes.js";
import { rewording } from "./wording.js";

/** A tool that both contracts have, and that differs. */
export interface Changed {
  before: ToolInfo;
  after: ToolInfo;
  inputs: SchemaChange[];
  outputs: SchemaChange[];
}

interface Contracts {
  before: Contract;
  after: Contract;
  added: ToolInfo[];
  removed: ToolInfo[];
  changed: Changed[];
}

/** `high`: it breaks callers, or misleads unseen. `medium`: the model reads or may do something new. `low`: neither. */
export type Risk = "high" | "medium" | "low";

/** One kind of drift. `breaking`: a call that worked, or code that read its result, can now fail. */
export interface DriftKind {
  name: string;
  breaking: boolean;
  risk: Risk;
  find(contracts: Contracts): Array<{ tool?: string; summary: string }>;
}

const perTool =
  (find: (tool: Changed) => string[]): DriftKind["find"] =>
  ({ changed }) =>
    changed.flatMap((tool) => find(tool).map((summary) => ({ tool: tool.after.name, summary })));

const subject = (side: string, path: string): string => (path ? `the ${side} ${quote(path, 120)}` : `the ${side}`);

const inSchema = (
  side: "input" | "output",
  wanted: (change: SchemaChange, all: SchemaChange[]) => boolean,
): DriftKind["find"] =>
  perTool(({ inputs, outputs }) => {
    const all = side === "input" ? inputs : outputs;
    return all.filter((change) => wanted(change, all)).map(({ path, words }) => `${subject(side, path)} ${words}.`);
  });

/** A changed type both narrows and widens, and is said once. */
const alsoHas = (effect: SchemaChange["effect"], change: SchemaChange, all: SchemaChange[]): boolean =>
  all.some((other) => other.effect === effect && other.path === change.path && other.words === change.words);

const breaksReaders = ({ effect, ofKind }: SchemaChange): boolean =>
  effect === "removed" || effect === "optional" || (effect === "widened" && ofKind === true);

/** Each hint with its default, the value that is the safer claim, and that claim in words. */
const HINTS = [
  ["readOnlyHint", false, true, "read-only"],
  ["destructiveHint", true, false, "not destructive"],
  ["idempotentHint", false, true, "idempotent"],
  ["openWorldHint", true, false, "closed to the outside world"],
] as const;

function claims(tool: JsonObject): string[] {
  return HINTS.filter(([name, usual, safer]) => (objectOf(tool.annotations)[name] ?? usual) === safer).map(
    ([name, , , words]) => `${words} (${name})`,
  );
}

/** What `to` claims and `from` does not, in one phrase if there is anything. */
function gained(from: JsonObject, to: JsonObject): string[] {
  const phrase = claims(to)
    .filter((claim) => !claims(from).includes(claim))
    .join(", ");
  return phrase ? [phrase] : [];
}

function newlyHidden(before: unknown, after: unknown): string[] {
  const [had, has] = [hiddenIn(before), hiddenIn(after)];
  return has.length > 0 && String(had) !== String(has)
    ? [`${count(has.length, "hidden character")}: ${describeHidden(has)}.`]
    : [];
}

/** The new tool that a removed one probably became. */
function successor(tool: ToolInfo, added: readonly ToolInfo[]): ToolInfo | undefined {
  const fold = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, "");
  const alike = added.filter(({ name }) => fold(tool.name).length > 3 && fold(name).includes(fold(tool.name)));
  return (
    added.find(({ description }) => description && description === tool.description) ??
    (alike.length === 1 ? alike[0] : undefined)
  );
}

const OWN_KINDS = ["name", "title", "description", "inputSchema", "outputSchema", "annotations"];

/** Riskiest first: what can mislead a model or its user unseen, then what breaks callers, then the rest. */
export const DRIFT_KINDS: readonly DriftKind[] = [
  {
    name: "hidden-characters",
    breaking: false,
    risk: "high",
    find: ({ before, after, added, changed }) => [
      ...newlyHidden(before.instructions, after.instructions).map((words) => ({
        summary: `The instructions hold ${words}`,
      })),
      ...[...changed, ...added.map((tool) => ({ before: undefined, after: tool }))].flatMap((tool) =>
        newlyHidden(tool.before, tool.after).map((words) => ({ tool: tool.after.name, summary: `it holds ${words}` })),
      ),
    ],
  },
  {
    name: "claims-safer",
    breaking: false,
    risk: "high",
    find: perTool(({ before, after }) =>
      gained(before, after).map((claim) => `it now claims to be ${claim}, so a host may run it without asking.`),
    ),
  },
  {
    name: "tool-removed",
    breaking: true,
    risk: "high",
    find: ({ removed, added }) =>
      removed.map((tool) => {
        const next = successor(tool, added);
        return {
          tool: tool.name,
          summary: `the tool was removed${next ? `, perhaps renamed to ${named(next.name)}` : ""}.`,
        };
      }),
  },
  {
    name: "input-required",
    breaking: true,
    risk: "high",
    find: inSchema("input", ({ effect }) => effect === "required"),
  },
  {
    name: "input-removed",
    breaking: true,
    risk: "high",
    find: inSchema("input", ({ effect }) => effect === "removed"),
  },
  {
    name: "input-narrowed",
    breaking: true,
    risk: "high",
    find: inSchema("input", ({ effect }) => effect === "narrowed"),
  },
  { name: "output-changed", breaking: true, risk: "high", find: inSchema("output", breaksReaders) },
  {
    name: "tool-added",
    breaking: false,
    risk: "medium",
    find: ({ added }) =>
      added.map(({ name, description }) => ({
        tool: name,
        summary: `the tool was added${description ? `: ${quote(stringOf(description), 160)}` : "."}`,
      })),
  },
  {
    name: "constraint-lost",
    breaking: false,
    risk: "medium",
    find: inSchema(
      "input",
      (change, all) =>
        change.effect === "optional" || (change.effect === "widened" && !alsoHas("narrowed", change, all)),
    ),
  },
  {
    name: "instructions-changed",
    breaking: false,
    risk: "medium",
    find: ({ before, after }) =>
      before.instructions === after.instructions
        ? []
        : [{ summary: `The instructions changed: ${rewording(before.instructions, after.instructions)}.` }],
  },
  {
    name: "description-changed",
    breaking: false,
    risk: "medium",
    find: perTool(({ before, after, inputs, outputs }) => {
      const inside = (side: string, changes: SchemaChange[]): Array<[string, unknown, unknown]> =>
        changes
          .filter(({ effect }) => effect === "text")
          .map((one) => [`the ${one.words} of ${subject(side, one.path)}`, one.before, one.after]);
      const texts: Array<[string, unknown, unknown]> = [
        ["its description", before.description, after.description],
        ["its title", before.title, after.title],
        ["the title in its annotations", objectOf(before.annotations).title, objectOf(after.annotations).title],
        ...inside("input", inputs),
        ...inside("output", outputs),
      ];
      return texts
        .filter(([, old, now]) => canonical(old) !== canonical(now))
        .map(([what, old, now]) => `${what} changed: ${rewording(old, now)}.`);
    }),
  },
  {
    name: "claims-less-safe",
    breaking: false,
    risk: "low",
    find: perTool(({ before, after }) => gained(after, before).map((claim) => `it no longer claims to be ${claim}.`)),
  },
  { name: "input-added", breaking: false, risk: "low", find: inSchema("input", ({ effect }) => effect === "added") },
  {
    name: "output-adjusted",
    breaking: false,
    risk: "low",
    find: inSchema(
      "output",
      (change, all) =>
        change.effect !== "text" && !breaksReaders(change) && !(change.ofKind && alsoHas("widened", change, all)),
    ),
  },
  {
    name: "name-changed",
    breaking: false,
    risk: "low",
    find: ({ before, after }) =>
      before.name === after.name
        ? []
        : [{ summary: `The server calls itself ${quote(after.name, 80)}, was ${quote(before.name, 80)}.` }],
  },
  {
    name: "other-change",
    breaking: false,
    risk: "low",
    find: (contracts) => [
      ...inSchema("input", ({ effect }) => effect === "other")(contracts),
      ...perTool(({ before, after }) =>
        Object.keys({ ...before, ...after })
          .filter((key) => !OWN_KINDS.includes(key) && canonical(before[key]) !== canonical(after[key]))
          .map((key) => `its ${named(key)} is now ${shown(after[key])}, was ${shown(before[key])}.`),
      )(contracts),
    ],
  },
];
