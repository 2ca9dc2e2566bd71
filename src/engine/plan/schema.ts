import { z } from "zod/v3";
import { isNumeric } from "../base/json.js";
import { REVISIONS } from "../model/mcp.js";
import { FAULT_NAMES, MODEL_NAMES } from "../model/plan.js";
import { EFFECTS } from "../model/upstream.js";

export const PLAN_VERSION = 1;
export const MOST_SCENARIOS = 500;
export const MOST_NAME_LENGTH = 120;

const text = z.string().min(1);
const strings = z.record(z.string());
const freeForm = z.object({}).passthrough();
/** People write `"PORT": 3000` and `"args": [5]`; a process only ever gets text. */
const spelled = z.preprocess(
  (value) => (isNumeric(value) || typeof value === "boolean" ? String(value) : value),
  z.string(),
);

const target = z
  .object({
    command: text,
    args: z.array(spelled),
    env: z.record(spelled),
    envFile: text,
    cwd: text,
    config: text.describe("A host's config file; args and env here override its entry's"),
    server: text.describe("The entry's name. Alone, it is looked up in the hosts' configs"),
    url: text.describe("With command, Shakedown starts the HTTP server on {{port}}"),
    headers: strings,
    transport: z.enum(["http", "sse"]),
    protocol: z.enum(REVISIONS).describe("Default: detected"),
    prepare: z.array(spelled).min(1).describe('Before each trial: ["createdb", "t_{{trial}}"]'),
    cleanup: z.array(spelled).min(1).describe("After it"),
    template: text.describe("A folder copied into each {{dir}}"),
    previous: z
      .object({ command: text, args: z.array(spelled), env: z.record(spelled), cwd: text })
      .partial()
      .strict()
      .describe("The old version, for upgrade"),
  })
  .partial()
  .strict();

const toolCall = z.object({ tool: text, arguments: freeForm.optional() }).strict();

const observe = z
  .object({
    tool: text,
    arguments: freeForm,
    files: text.describe("A file or folder in {{dir}}"),
    resource: text,
    command: z.array(z.string()).min(1),
    ignore: z.array(text).max(200).describe("Globs of fields, columns or files that are not state"),
  })
  .partial()
  .strict()
  .refine(
    (given) =>
      [given.tool, given.files, given.resource, given.command].filter(Boolean).length === 1 ||
      Object.keys(given).join() === "ignore",
    {
      message: "needs exactly one of tool, files, resource and command, or ignore alone",
    },
  )
  .refine((given) => given.tool || !given.arguments, { message: "has arguments, which go with tool" });

const expect = z
  .object({
    retrySafe: z.boolean().describe("A retry that applies twice is an error"),
    succeeds: z.boolean().describe("An error reply to the plain call is a finding"),
    replyContains: text,
    stateContains: text,
    stateLacks: text,
    fails: z.union([z.boolean(), text]).describe("An error reply is the right one; or text that it holds"),
    durable: z.boolean().describe("false: it keeps its state in memory on purpose"),
    private: z.boolean().describe("Each HTTP session has a state of its own"),
    invariant: z
      .union([text, z.object({ command: z.array(z.string()).min(1) }).strict()])
      .describe("JSONata that is true of every state, or {command: [...]} that exits 0"),
    model: z.enum(MODEL_NAMES).describe("What a call does to the state. Default: inferred"),
  })
  .partial()
  .strict()
  .refine((given) => !(given.fails && given.succeeds), { message: "has both fails and succeeds. Keep one" })
  .refine((given) => !(given.private && given.durable), {
    message: "has both private and durable, but a restart ends every session. Keep one",
  });

export const scenarioSchema = z
  .object({
    name: text.max(MOST_NAME_LENGTH).optional(),
    files: strings.optional().describe("Path to content, written into {{dir}} before the target starts"),
    setup: z.array(toolCall).max(200).optional(),
    call: toolCall.describe("The call under test. Put {{token}} in text that it stores"),
    alongside: z.array(toolCall).max(20).optional().describe("Other calls, each raced with call"),
    observe: observe.optional().describe("How to read the state back. Default: the files in {{dir}}"),
    expect: expect.optional(),
  })
  .strict();

const limits = z
  .object({
    timeoutMs: z.number().int().min(1).max(3_600_000).describe("For each answer. Default 10000"),
    startMs: z.number().int().min(1).max(3_600_000).describe("For the handshake. Default timeoutMs, at least 10000"),
    retries: z.number().int().min(0).max(10).describe("Default 1"),
    repeat: z.number().int().min(1).max(1000).describe("Rounds of every trial. Default 1"),
    slowStartMs: z.number().int().min(1).describe("Default 3000"),
    exitMs: z.number().int().min(1).max(600_000).describe("To exit after its client. Default 5000"),
  })
  .partial()
  .strict();

const route = z
  .object({
    method: text.optional(),
    url: text.describe("* matches anything"),
    status: z.number().int().min(200).max(599).optional(),
    headers: z.record(spelled).optional(),
    json: z.union([freeForm, z.unknown()]).describe("Or any other JSON"),
    text: z.string().optional(),
    effect: z.enum(EFFECTS).optional(),
  })
  .strict();

const upstream = z
  .object({ routes: z.array(route).max(1000), har: text, openapi: text, forward: text })
  .partial()
  .strict();

export const planSchema = z
  .object({
    target,
    scenarios: z.array(scenarioSchema).max(MOST_SCENARIOS).optional().describe("None: a survey, which calls no tool"),
    upstream: upstream
      .optional()
      .describe("For a server that wraps an API. {}: an offline stand-in answers its HTTP; {{upstream}} is its URL"),
    confine: z.boolean().optional().describe("Whatever the target writes, anywhere, is scratch and is its state"),
    faults: z.array(z.enum(FAULT_NAMES)).optional().describe("Default: all that apply. []: the control alone"),
    limits: limits.optional(),
    seed: z.number().int().optional(),
    evidence: z.enum(["full", "hashes"]).optional().describe("hashes: store no bodies"),
    accepted: text.optional().describe("File of accepted findings. Default shakedown.accepted.json"),
    version: z.literal(PLAN_VERSION).optional(),
  })
  .strict();

/** In place of the scenarios: they are learnt by calling the tools. */
export const AUTO = "auto";
export const DEFAULT_BUDGET_MS = 120_000;

/** A plan, or one that is yet to be learnt. */
export const planOrAutoSchema = planSchema.extend({
  scenarios: z
    .union([planSchema.shape.scenarios.unwrap(), z.literal(AUTO)])
    .optional()
    .describe('A list, or "auto" to learn them; limits.budgetMs alone means auto. None: a survey'),
  limits: limits.extend({ budgetMs: z.number().int().optional().describe("For auto. Default 120000") }).optional(),
});

/** A plan as its author wrote it. */
export type PlanInput = z.infer<typeof planSchema>;
export type ScenarioInput = z.infer<typeof scenarioSchema>;
