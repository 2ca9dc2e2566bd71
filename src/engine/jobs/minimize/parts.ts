// Which parts of a case can be made smaller, and in what order.

import { type JsonObject, mapStrings } from "../../base/json.js";
import { SchemaNode } from "../../base/schema-walk.js";
import type { ToolInfo } from "../../model/mcp.js";
import type { ToolCall } from "../../model/plan.js";
import { WIDTH } from "../../model/plan.js";
import { placeholdersIn } from "../../plan/placeholders.js";
import type { ScenarioInput } from "../../plan/schema.js";
import { type Case, isCommand } from "../case.js";
import type { Input } from "../command/schema.js";
import type { Regression } from "../regression/format.js";
import { CHARACTERS, type Holds, LINES, shrinkJson, shrinkList, shrinkRecord, shrinkText, WORDS } from "./shrink.js";

export interface ShrinkLimits {
  /** Arguments are shrunk only on scratch data: a dropped filter could delete everything. */
  isolated: boolean;
  /** The target's tools, so that no candidate breaks their schemas and fails for that. */
  tools: readonly ToolInfo[];
}

/** What a result shows as `minimized`. */
export function partsOf(one: Case): JsonObject {
  return isCommand(one) ? { ...one.command.input } : { scenario: one.scenario, width: one.width };
}

/** One pass over every part. */
export async function shrinkCase(one: Case, holds: Holds<Case>, limits: ShrinkLimits): Promise<Case> {
  if (isCommand(one)) {
    const withInput = (input: Input): Case => ({ ...one, command: { ...one.command, input } });
    return withInput(await shrinkInput(one.command.input ?? {}, (input) => holds(withInput(input))));
  }
  const scenario =
    one.scenario && (await shrinkScenario(one.scenario, (smaller) => holds({ ...one, scenario: smaller }), limits));
  // Last, because a narrower race shows its bug less often.
  return narrowest({ ...one, scenario }, holds);
}

const byLines = (text: string, holds: Holds<string>): Promise<string> => shrinkText(text, holds, [LINES]);

async function shrinkInput({ text, json, files, env }: Input, holds: Holds<Input>): Promise<Input> {
  if (files) return { files: await shrinkRecord(files, (kept) => holds({ files: kept }), byLines) };
  if (env)
    return {
      env: await shrinkRecord(
        env,
        (kept) => holds({ env: kept }),
        async (value) => value,
      ),
    };
  if (text === undefined) return { json: await shrinkJson(json, (kept) => holds({ json: kept })) };
  const kinds = text.match(LINES)?.length === 1 && text.match(WORDS)?.length === 1 ? [CHARACTERS] : [LINES, WORDS];
  return { text: await shrinkText(text, (kept) => holds({ text: kept }), kinds) };
}

async function narrowest(one: Regression, holds: Holds<Case>): Promise<Regression> {
  for (const width of one.fault === "race" ? [2, 3, 4, 5, 6, 7] : [])
    if (width < (one.width ?? WIDTH) && (await holds({ ...one, width }))) return { ...one, width };
  return one;
}

/** The scenario with only these setup calls, its references renumbered. `undefined` if it needs a dropped one. */
function withSetup(scenario: ScenarioInput, kept: readonly number[]): ScenarioInput | undefined {
  let dangling = false;
  const setup = kept.flatMap((index) => scenario.setup?.[index] ?? []);
  const renumbered = mapStrings({ ...scenario, setup }, (text) =>
    text.replace(/(?<=(?<!\\)\{\{\s*setup\.)\d+/g, (index) => {
      dangling ||= !kept.includes(Number(index));
      return String(kept.indexOf(Number(index)));
    }),
  );
  return dangling ? undefined : renumbered;
}

/** The checks tell one call from another by its token or number, so what carries them stays. */
const mustStay = (part: unknown): boolean => placeholdersIn(part).some(({ name }) => name === "token" || name === "n");

async function shrinkScenario(
  original: ScenarioInput,
  holds: Holds<ScenarioInput>,
  { isolated, tools }: ShrinkLimits,
): Promise<ScenarioInput> {
  let best = original;
  if (original.setup) {
    const kept = await shrinkList([...original.setup.keys()], async (indices) => {
      const candidate = withSetup(original, indices);
      return candidate !== undefined && holds(candidate);
    });
    best = withSetup(original, kept) ?? original;
  }
  if (best.files) {
    const content = isolated ? byLines : async (text: string): Promise<string> => text;
    best = { ...best, files: await shrinkRecord(best.files, (files) => holds({ ...best, files }), content) };
  }
  if (!isolated) return best;

  const shrinkCall = async (call: ToolCall, within: Holds<ToolCall>): Promise<ToolCall> => {
    if (!call.arguments) return call;
    const schema = SchemaNode.of(tools.find(({ name }) => name === call.tool)?.inputSchema);
    const given = (smaller: unknown): ToolCall => ({ ...call, arguments: smaller as JsonObject });
    return given(await shrinkJson(call.arguments, (smaller) => within(given(smaller)), { schema, mustStay }));
  };
  best = { ...best, call: await shrinkCall(best.call, (call) => holds({ ...best, call })) };
  for (const [index, step] of (best.setup ?? []).entries()) {
    const withStep = (call: ToolCall): ScenarioInput => ({ ...best, setup: best.setup?.with(index, call) });
    best = withStep(await shrinkCall(step, (call) => holds(withStep(call))));
  }
  return best;
}
