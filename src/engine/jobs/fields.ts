import { z } from "zod/v3";
import { commandSchema } from "./command/schema.js";

const text = z.string().min(1);
const repeats = z.number().int().min(1).max(1000).optional();

export const minimizeSchema = z
  .object({
    id: text,
    budget: z.number().int().min(1).max(10_000).optional().describe("Most candidates. Default 100"),
    repeats,
  })
  .strict();

export const bisectSchema = z
  .object({
    id: text,
    good: text,
    bad: text.optional().describe("Default HEAD"),
    build: text.optional().describe("A shell command for each revision"),
    copy: z.array(text).optional().describe("Files of the work tree to lay over each revision"),
    repeats,
  })
  .strict();

/** What the `plan` tool's input has for the other kinds of job, beside a plan's own fields. */
export const JOB_FIELDS = {
  from: text
    .optional()
    .describe(
      "A recorded call's id (rec_x.12) to make the scenario of, with earlier calls as setup. target overrides the recorded one",
    ),
  command: commandSchema
    .extend({
      input: z
        .object({})
        .passthrough()
        .optional()
        .describe("One of text, json, files, env and path. {{input}} becomes its path; minimize shrinks it"),
    })
    .optional()
    .describe("In place of target: repeat a test command and give its failure rate"),
  minimize: minimizeSchema.optional().describe("Alone: shrink a finding (id) to what it needs"),
  bisect: bisectSchema.optional().describe("Alone: find the commit that brought in a finding (id)"),
};
