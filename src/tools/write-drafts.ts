import { count, visible } from "../engine/base/quote.js";
import { writeDraftPlan } from "../engine/plan/draft/write.js";
import { planOfRun } from "../engine/query/run.js";
import { runRow } from "./follow.js";
import { callText } from "./reply.js";
import type { Context, Reply } from "./tool.js";
import { draftsOf } from "./views/run.js";

/** Writes the scenarios drafted from a run's tool list as a plan file. */
export function writeDrafts({ id, file }: { id: string; file: string }, context: Context): Reply {
  const run = runRow(id, context);
  const drafts = draftsOf(context.workspace.store, run);
  writeDraftPlan(context.workspace.root, file, planOfRun(context.workspace.store, run), drafts);
  const guesses = drafts.flatMap(({ scenario, guessed }) => [
    scenario.name ?? "",
    ...guessed.map((guess) => `  ${guess}`),
  ]);
  const next = `Check these guesses, remove the scenarios you do not want, see that the target's data is in {{dir}} or under {{trial}}, then: ${callText({ ...context, surface: "cli" }, "run", { file })}`;
  return {
    data: { file, items: drafts, next },
    text: [`Wrote ${count(drafts.length, "scenario")} to ${file}.`, "", ...guesses, "", `Next: ${next}`]
      .map(visible)
      .join("\n"),
  };
}
