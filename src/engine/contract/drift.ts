import { canonical, isObject } from "../base/json.js";
import { named } from "../base/quote.js";
import type { ToolInfo } from "../model/mcp.js";
import { type Contract, spellingOf } from "./contract.js";
import { type Changed, DRIFT_KINDS, type Risk } from "./kinds.js";
import { type SchemaChange, schemaChanges } from "./schema-changes.js";
import { rewording } from "./wording.js";

export interface Drift {
  kind: string;
  breaking: boolean;
  risk: Risk;
  tool?: string;
  summary: string;
}

/** Lists whose order means nothing, and which some servers build from sets. */
const UNORDERED = ["required", "enum", "type", "anyOf", "oneOf"];

function ordered(value: unknown, key: string = ""): unknown {
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, ordered(item, name)]));
  if (!Array.isArray(value)) return value;
  const items = value.map((item) => ordered(item));
  return UNORDERED.includes(key)
    ? items
        .map((item) => [canonical(item), item] as const)
        .sort(([a], [b]) => Number(a > b) - Number(a < b))
        .map(([, item]) => item)
    : items;
}

/** Equal for two definitions of a tool exactly when there is no drift between them. */
export function fingerprint(tool: unknown): string {
  return canonical(ordered(tool));
}

function outputChanges({ outputSchema: before }: ToolInfo, { outputSchema: after }: ToolInfo): SchemaChange[] {
  if (before && after) return schemaChanges(before, after);
  if (before) return [{ path: "", effect: "removed", words: "no longer has a schema" }];
  return after ? [{ path: "", effect: "added", words: "now has a schema" }] : [];
}

/** Every difference between two contracts, riskiest first. */
export function driftBetween(before: Contract, given: Contract): Drift[] {
  const after = spellingOf(before)(given);
  const locked = new Set(before.tools.map(fingerprint));
  const current = new Set(after.tools.map(fingerprint));
  const gone = before.tools.filter((tool) => !current.has(fingerprint(tool)));
  const changed: Changed[] = [];
  const added: ToolInfo[] = [];
  // A name can come twice, so each definition is paired at most once.
  for (const tool of after.tools.filter((one) => !locked.has(fingerprint(one)))) {
    const at = gone.findIndex(({ name }) => name === tool.name);
    const [old] = at === -1 ? [] : gone.splice(at, 1);
    if (old)
      changed.push({
        before: old,
        after: tool,
        inputs: schemaChanges(old.inputSchema, tool.inputSchema),
        outputs: outputChanges(old, tool),
      });
    else added.push(tool);
  }
  const contracts = { before, after, added, removed: gone, changed };
  const found = DRIFT_KINDS.flatMap(({ name: kind, breaking, risk, find }) =>
    find(contracts).map((one) => ({ kind, breaking, risk, ...one })),
  );
  // The model reads the whole definition, so even a change with no effect on callers is drift.
  const unexplained = changed
    .filter((one) => !found.some(({ tool }) => tool === one.after.name))
    .map((one) => ({
      kind: "other-change",
      breaking: false,
      risk: "low" as const,
      tool: one.after.name,
      summary: `its definition is written differently: ${rewording(fingerprint(one.before), fingerprint(one.after))}.`,
    }));
  return [...found, ...unexplained].map((drift) =>
    drift.tool === undefined ? drift : { ...drift, summary: `${named(drift.tool)}: ${drift.summary}` },
  );
}
