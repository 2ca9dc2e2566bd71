// What a plan can hold. A tool list is under no such limits.
import { mapStrings, nestsDeeper, stringifyJson } from "../../base/json.js";
import type { ToolInfo } from "../../model/mcp.js";
import { escapePlaceholders } from "../placeholders.js";
import { MAX_PLAN_BYTES } from "../plan.js";
import { MOST_SCENARIOS, type ScenarioInput } from "../schema.js";
import { credentialShapeIn } from "../secrets.js";
import { looksReadOnly } from "./names.js";

/** With the levels of a plan and of drafted arguments around it, a value stays within a plan's limit. */
const MOST_VALUE_DEPTH = 32;
const MOST_VALUE_CHARACTERS = 10_000;

/** Whether a name or a value from a tool list may be copied into one. */
export function isCopyable(value: unknown): boolean {
  return (
    !nestsDeeper(value, MOST_VALUE_DEPTH) &&
    stringifyJson(value).length <= MOST_VALUE_CHARACTERS &&
    credentialShapeIn(mapStrings(value, escapePlaceholders)) === undefined
  );
}

const bytesInFile = (plan: unknown): number => Buffer.byteLength(stringifyJson(plan, null, 2)) + 1;

/** As many drafts as fit into one plan file beside its other `fields`, in their order. Those of `tools` that only read are the first to be left out. */
export function draftsThatFit<Draft extends { scenario: ScenarioInput }>(
  drafts: readonly Draft[],
  tools: readonly ToolInfo[],
  fields: object,
): Draft[] {
  const readers = new Set(tools.filter(looksReadOnly).map(({ name }) => escapePlaceholders(name)));
  const reads = ({ scenario }: Draft): number => Number(readers.has(scenario.call.tool));
  let room = MAX_PLAN_BYTES - bytesInFile({ ...fields, scenarios: [] });
  const kept = new Set<Draft>();
  for (const draft of drafts.toSorted((a, b) => reads(a) - reads(b))) {
    if (kept.size === MOST_SCENARIOS) break;
    const bytes = bytesInFile({ scenarios: [draft.scenario] });
    if (bytes > room) continue;
    room -= bytes;
    kept.add(draft);
  }
  return drafts.filter((draft) => kept.has(draft));
}
