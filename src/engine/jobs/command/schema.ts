import { z } from "zod/v3";
import { MOST_TRIALS } from "../../base/statistics.js";
import { baselineSchema } from "../regression/baseline.js";
import { REGRESSION_FORMAT } from "../regression/format.js";

const text = z.string().min(1);
const strings = z.record(z.string());

const failure = z
  .object({
    exitCode: z.number().int(),
    stdoutContains: text,
    stderrContains: text,
    stdoutMatches: text,
    stderrMatches: text,
    test: text.describe("One test in a JUnit or NUnit 3 report that the command writes to {{report}}"),
    message: text.describe("Text in that test's failure"),
    report: text.describe("The report's path, if not {{report}}"),
  })
  .partial()
  .strict();

const input = z
  .object({ text: z.string(), json: z.unknown(), files: strings, env: strings, path: text })
  .partial()
  .strict()
  .refine((given) => Object.values(given).filter((value) => value !== undefined).length === 1, {
    message: "needs exactly one of text, json, files, env and path",
  });

export const commandSchema = z
  .object({
    run: z.array(z.string()).min(1).describe("The program and its literal arguments"),
    shell: text,
    cwd: text,
    env: strings,
    times: z.number().int().min(1).max(MOST_TRIALS).describe("Default 20"),
    concurrency: z.number().int().min(1).max(64),
    timeoutMs: z.number().int().min(1).max(3_600_000),
    maxOutputBytes: z.number().int().min(1).max(7_000_000),
    maxTotalOutputBytes: z.number().int().min(1),
    keepEnv: z.array(text).max(100),
    failure: failure.describe("All that is given must hold. Default: any exit but 0"),
    marker: text.describe("Output that proves that the check ran"),
    input,
    sources: z.array(text).max(100).describe("Files to watch for changes, beside git"),
  })
  .partial()
  .strict();

export type CommandInput = z.infer<typeof commandSchema>;
export type Failure = z.infer<typeof failure>;
export type Input = z.infer<typeof input>;

/** A command with its defaults filled in and its input read. All of it goes into the digest. */
export type CommandSpec = CommandInput &
  Required<Pick<CommandInput, "times" | "concurrency" | "timeoutMs" | "maxOutputBytes" | "failure">>;

export const commandRegressionSchema = z
  .object({
    format: z.literal(REGRESSION_FORMAT),
    version: z.literal(1),
    summary: z.string().optional(),
    /** `times` is how many clean trials it takes to call it fixed. */
    command: commandSchema,
    /** What tells the baseline's failures from others, where the failure is not named by text. Any other is another failure. */
    signatures: z.array(z.string()).min(1).optional(),
    /** The values that `{{n}}` takes in turn: those that failed in the baseline, then its others. */
    numbers: z.array(z.number().int().min(1)).min(1).max(MOST_TRIALS).optional(),
    baseline: baselineSchema.optional(),
  })
  .strict();

export type CommandRegression = Omit<z.infer<typeof commandRegressionSchema>, "command"> & { command: CommandSpec };
