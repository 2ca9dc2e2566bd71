import { count, visible } from "../engine/base/quote.js";
import { writeDraftPlan } from "../engine/plan/draft/write.js";
import { MOST_SCENARIOS } from "../engine/plan/schema.js";
import { planOfRun } from "../engine/query/run.js";
import { runRow } from "./follow.js";
import { callText } from "./reply.js";
import type { Context, Reply } from "./tool.js";
import { toolsSeenBy } from "./views/run.js";

/** Writes the scenarios drafted from a run's tool list as a plan file. */
export function writeDrafts({ id, file }: { id: string; file: string }, context: Context): Reply {
  const run = runRow(id, context);
  const tools = toolsSeenBy(context.workspace.store, run);
  const drafts = writeDraftPlan(context.workspace.root, file, planOfRun(context.workspace.store, run), tools);
  const leftOut = new Set(tools.map(({ name }) => name)).size - drafts.length;
  const why =
    `Left out: ${count(leftOut, "tool")}. A plan holds ${MOST_SCENARIOS} scenarios and 8 MiB, and cannot name a tool whose name is empty, ` +
    `huge or shaped like a credential. ${callText(context, "inspect", { id, view: "scenarios" })} has every draft.`;
  const guesses = drafts.flatMap(({ scenario, guessed }) => [
    scenario.name ?? "",
    ...guessed.map((guess) => `  ${guess}`),
  ]);
  const next = `Check these guesses, remove the scenarios you do not want, see that the target's data is in {{dir}} or under {{trial}}, then: ${callText({ ...context, surface: "cli" }, "run", { file })}`;
  return {
    data: { file, items: drafts, leftOut: leftOut || undefined, next },
    text: [
      `Wrote ${count(drafts.length, "scenario")} to ${file}.`,
      ...(leftOut > 0 ? [why] : []),
      "",
      ...guesses,
      "",
      `Next: ${next}`,
    ]
      .map(visible)
      .join("\n"),
  };
}
