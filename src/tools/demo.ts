import { copyFileSync, existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { UserError } from "../engine/base/user-error.js";
import { PACKAGE_ROOT } from "../engine/base/version.js";
import { Scratch } from "../engine/process/scratch.js";
import { Workspace } from "../engine/project/workspace.js";
import { approve } from "./approve.js";
import { invoke } from "./invoke.js";
import { plan } from "./plan.js";
import { regress } from "./regress.js";
import { callText } from "./reply.js";
import { findingLines } from "./result-text.js";
import { run } from "./run.js";
import type { Context, Reply } from "./tool.js";
import { verify } from "./verify.js";
import { trialRow } from "./views/trial.js";

const bundled = (name: string): string => join(PACKAGE_ROOT, "demo", name);

export interface DemoInput {
  /** A new or empty folder in which the project is kept. Default: a temporary one. */
  out?: string;
  /** Called with the account of each step as it ends. */
  onStep(text: string): void;
}

/** Finds, reproduces and verifies a bug in the bundled server. */
export async function demo({ out, onStep }: DemoInput, context: Context): Promise<Reply> {
  const kept = out && resolve(context.workspace.root, out);
  if (kept && existsSync(kept) && (!statSync(kept).isDirectory() || readdirSync(kept).length > 0)) {
    throw new UserError(`${out} is not an empty folder. Give --out a new one.`);
  }
  const { environment, waits } = context.workspace;
  const scratch = kept ? undefined : new Scratch(environment);
  const root = kept || (scratch?.newFolder() ?? "");
  mkdirSync(root, { recursive: true });
  const workspace = new Workspace({ cwd: root, store: ".shakedown/evidence.db", environment, waits });
  try {
    const say = (...lines: string[]): void => onStep(lines.join("\n"));
    const outcome = await tour({ ...context, workspace, granted: undefined }, say);
    // What is kept has the bug again, so that its finding can be investigated.
    copyFileSync(bundled("orders.mjs"), join(root, "orders.mjs"));
    const where = kept
      ? `The project is kept, with its bug put back. Try: ${callText({ surface: context.surface }, "inspect", { cwd: context.workspace.flags ? kept : out, store: environment.SHAKEDOWN_STORE && workspace.storePath })}`
      : "The temporary folder is removed; --out DIR keeps it.";
    return { data: { ...outcome, out: kept }, text: `Evidence digest: ${outcome.evidence}\n${where}` };
  } finally {
    await workspace.close();
    await scratch?.release();
  }
}

/** The whole loop, through the same handlers as any other use. */
async function tour(context: Context, say: (...lines: string[]) => void): Promise<Record<string, unknown>> {
  const { root, store } = context.workspace;
  for (const name of ["server.mjs", "plan.json", "orders.mjs"]) copyFileSync(bundled(name), join(root, name));
  const input = { file: "plan.json" };
  const { digest, review } = (await invoke(plan, input, context)).data;
  await invoke(approve, { digest, plan: input }, context);
  say("1. Plan. An order server says that place_order is idempotent. This is what gets approved:", "", review);

  const result = (await invoke(run, { digest }, context)).data;
  const [finding] = result.findings;
  const trials = [...store.trials.each(result.run)].map((trial) => trialRow(trial, false).line ?? "");
  if (!finding) throw new Error(`The demo found nothing: ${result.reason}`);
  say(
    "2. Run. The controls learn what one call does; then the fault drops a reply, and the client retries.",
    "",
    ...trials,
    "",
    ...findingLines(finding),
  );

  const regression = (await invoke(regress, { finding: finding.id }, context)).data;
  say(
    `3. Regress. Wrote ${regression.file} and its test.`,
    "",
    `${regression.verdict?.toUpperCase()}  the regression starts the real server and finds the bug again.`,
  );

  copyFileSync(bundled("orders-fixed.mjs"), join(root, "orders.mjs"));
  const fixed = (await invoke(verify, { file: regression.file }, context)).data;
  say(
    "4. Verify. orders.mjs is replaced by its twin, which looks the order id up first.",
    "",
    `${fixed.verdict?.toUpperCase()}  ${fixed.reason}`,
  );
  return {
    run: result.run,
    digest,
    finding,
    file: regression.file,
    regression: regression.verdict,
    fix: fixed.verdict,
    evidence: result.evidence,
  };
}
