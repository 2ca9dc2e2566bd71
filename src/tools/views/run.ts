import type { RunRow } from "../../../store/runs.js";
import type { Store } from "../../../store/store.js";
import { objectOf, stringifyJson } from "../../engine/base/json.js";
import { visible } from "../../engine/base/quote.js";
import { UserError } from "../../engine/base/user-error.js";
import type { ToolInfo } from "../../engine/model/mcp.js";
import { draftScenarios } from "../../engine/plan/draft/draft.js";
import { planOfRun, storedTools, summaryOf } from "../../engine/query/run.js";
import { stateLines } from "../../engine/report/state-lines.js";
import { exploredIn, findingsOf, resultOf, resultReply, showFinding } from "../result.js";
import { exploredLines, findingLines, toolLine } from "../result-text.js";
import { trialRow } from "./trial.js";
import { type Listing, rowsOf, type Subject } from "./view.js";

/** The tool list that a run saw, to draft from. */
export function toolsSeenBy(store: Store, run: RunRow): ToolInfo[] {
  const { tools } = objectOf(store.runs.attachment(run.id, "contract"));
  if (tools) return tools as ToolInfo[];
  throw new UserError(
    `${run.id} has no tool list: it is still running, its target did not start, or it keeps only hashes. Run a survey first.`,
  );
}

const DRAFT_ADVICE =
  "Drafts, made from the tool list alone. Check what was guessed, see that the target's data is in {{dir}} or under {{trial}}, " +
  "and give the ones you want to plan as scenarios. Nothing runs until that plan is approved.";

/** Short pieces. None ends inside a value, unless that is very long, so they are still JSON with line breaks between. */
function piecesOf(json: string): string[] {
  const pieces = [""];
  for (const [value] of json.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[^"]+/g))
    for (const [part] of value.matchAll(/.{1,800}/gsu))
      if (pieces.at(-1) && `${pieces.at(-1)}${part}`.length > 500) pieces.push(part);
      else pieces.push(`${pieces.pop()}${part}`);
  return pieces;
}

export const runSubject: Subject = (id, context) => {
  const store = context.workspace.existingStore;
  const run = store?.runs.get(id);
  if (!store || !run) return undefined;
  const trials: Listing["rows"] = (after, limit) =>
    store.trials.page(id, after, limit).map((trial) => trialRow(trial, run.status === "running"));
  return {
    summary: () => ({ head: (bytes) => resultReply(resultOf(store, run, context), context, bytes), rows: trials }),
    trials: () => ({ rows: trials }),
    findings: () => ({
      rows: rowsOf(
        findingsOf(store, id).map((finding) => showFinding(finding)),
        (finding) => findingLines(finding).map(visible).join("\n"),
      ),
    }),
    "not-tested": () => ({
      rows: rowsOf(
        resultOf(store, run, context).notTested,
        ({ what, verdict, reason }) => `${what} (${verdict}): ${reason}`,
      ),
    }),
    explored: () => ({
      rows: rowsOf(exploredIn(store, id) ?? [], (tool) => exploredLines(tool).map(visible).join("\n")),
      empty: "This run explored nothing.",
    }),
    tools: () => ({ rows: rowsOf(storedTools(store, id), toolLine) }),
    models: () => ({ rows: rowsOf(summaryOf(run).states ?? [], (state) => stateLines(state).map(visible).join("\n")) }),
    scenarios: () => ({
      head: () => ({
        data: { target: objectOf(run.plan).target, next: DRAFT_ADVICE },
        text: `${DRAFT_ADVICE}\nTarget: ${visible(stringifyJson(objectOf(run.plan).target))}`,
      }),
      rows: rowsOf(draftScenarios(toolsSeenBy(store, run)), ({ scenario, guessed }) =>
        [stringifyJson(scenario), ...guessed.map((guess) => `  guessed: ${guess}`)].join("\n"),
      ),
      empty: "The target has no tools.",
    }),
    plan: () => ({
      rows: rowsOf(
        piecesOf(stringifyJson(planOfRun(store, run))).map((text) => ({ text })),
        ({ text }) => text,
      ),
    }),
  };
};
