import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { objectOf } from "../../engine/base/json.js";
import { count, visible } from "../../engine/base/quote.js";
import { messageOf, UserError } from "../../engine/base/user-error.js";
import { PLAN_VERSION } from "../../engine/plan/schema.js";
import { runRow } from "../../tools/follow.js";
import { inspect } from "../../tools/inspect.js";
import { invoke } from "../../tools/invoke.js";
import type { Context, Reply } from "../../tools/tool.js";
import { draftsOf } from "../../tools/views/run.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

interface Flags {
  view?: string;
  cursor?: string;
  limit?: number;
  waitMs?: number;
  out?: string;
}

export async function execute({ args: [id], flags, context, print }: Invocation<Flags>): Promise<number> {
  const { view, cursor, limit, waitMs, out } = flags;
  if (out && (view !== "scenarios" || !id))
    throw new UserError(
      "--out writes drafted scenarios. Use it as: shakedown inspect RUN --view scenarios --out plan.json",
    );
  print(
    out && id ? writeDrafts(id, out, context) : await invoke(inspect, { id, view, cursor, limit, waitMs }, context),
  );
  return EXIT.passed;
}

function writeDrafts(id: string, file: string, context: Context): Reply {
  const run = runRow(id, context);
  const drafts = draftsOf(context.workspace.store, run);
  const plan = {
    version: PLAN_VERSION,
    target: objectOf(run.plan).target,
    scenarios: drafts.map(({ scenario }) => scenario),
  };
  const path = resolve(context.workspace.root, file);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${JSON.stringify(plan, null, 2)}\n`, { flag: "wx" });
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === "EEXIST";
    throw new UserError(
      `${file} ${exists ? "exists, and was left as it is" : `cannot be written: ${messageOf(error)}`}. Choose another file.`,
    );
  }
  const guesses = drafts.flatMap(({ scenario, guessed }) => [
    scenario.name ?? "",
    ...guessed.map((guess) => `  ${guess}`),
  ]);
  const next = `Check these guesses, remove the scenarios you do not want, see that the target's data is in {{dir}}, then: shakedown run ${file}`;
  return {
    data: { file, items: drafts, next },
    text: [`Wrote ${count(drafts.length, "scenario")} to ${file}.`, "", ...guesses, "", `Next: ${next}`]
      .map(visible)
      .join("\n"),
  };
}
