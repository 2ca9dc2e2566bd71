import { z } from "zod/v3";
import { canonical, type JsonObject, sha256 } from "../../base/json.js";
import { validate } from "../../base/validate.js";
import { refuseNewer } from "../../plan/plan.js";
import { PLAN_VERSION } from "../../plan/schema.js";
import type { Workspace } from "../../project/workspace.js";
import type { Kind, Planned } from "../../run/planned.js";
import { REGRESSION_FORMAT, REGRESSION_VERSION } from "../regression/format.js";
import { commandReview } from "./review.js";
import { type CommandRegression, type CommandSpec, commandRegressionSchema, commandSchema } from "./schema.js";
import { commandTitle, isIsolatedCommand, readCommand } from "./spec.js";

/** Checks a plan that has one field in place of a target, and returns that field. */
export function readField<Schema extends z.ZodTypeAny>(
  document: JsonObject,
  field: string,
  schema: Schema,
  file: string | undefined,
): z.output<Schema> {
  const what = `The ${field} plan${file ? ` ${file}` : ""}`;
  refuseNewer(document, PLAN_VERSION, what);
  const whole = z.object({ [field]: schema, version: z.literal(PLAN_VERSION).optional() }).strict();
  return validate(whole, document, what)[field];
}

export function readCommandRegression(document: JsonObject, root: string, what: string): CommandRegression {
  refuseNewer(document, REGRESSION_VERSION, what);
  const regression = validate(commandRegressionSchema, document, what);
  return { ...regression, command: readCommand(regression.command, root) };
}

function described(
  command: CommandSpec,
  workspace: Workspace,
  extra?: unknown,
): Omit<Planned, "source" | "kind" | "prepare"> {
  return {
    digest: sha256(canonical({ command, version: PLAN_VERSION, extra })),
    title: commandTitle(command),
    isolated: isIsolatedCommand(command),
    record: { command },
    review: () => commandReview(command, workspace),
    // A command inherits our environment, so any of it may count.
    inputs: () => ({
      values: workspace.environment,
      start: { line: command.shell, words: command.run, cwd: command.cwd },
    }),
  };
}

export const commandKind: Kind = {
  recognises: (document) => document.command !== undefined && document.format === undefined,
  async load(document, workspace, file) {
    const command = readCommand(readField(document, "command", commandSchema, file), workspace.root);
    return {
      ...described(command, workspace),
      kind: "command",
      prepare: async () => (await import("./job.js")).repeatJob(command, workspace),
    };
  },
};

export const commandRegressionKind: Kind = {
  recognises: (document) => document.format === REGRESSION_FORMAT && document.command !== undefined,
  async load(document, workspace, file) {
    const regression = readCommandRegression(document, workspace.root, `The regression${file ? ` ${file}` : ""}`);
    const { command, signatures = [], numbers } = regression;
    const { review, ...rest } = described(command, workspace, { signatures, ...(numbers && { numbers }) });
    return {
      ...rest,
      kind: "regression",
      review: () =>
        `${review()}\nA regression: it stops when the failure shows.${numbers ? " {{n}} takes the baseline's values, first those that failed." : ""}`,
      prepare: async () => (await import("./job.js")).commandRegressionJob(regression, workspace, file),
    };
  },
};
