// The shapes of what a server sends unasked: its notifications, and what it asks of the client.
import { z } from "zod";
import { role, samplingBlock, settings, tool } from "./content.js";
import { amount, fields, flag, idOrToken, type Reading, share, text, texts } from "./reading.js";

type Shape = Record<string, z.ZodType>;

const LOG_LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"] as const;

/** The `_meta` of any message. */
export function meta(known: Shape = {}): z.ZodType {
  const task = z.object({ taskId: z.string() });
  return z
    .object({
      progressToken: idOrToken().optional(),
      "io.modelcontextprotocol/related-task": task.optional(),
      ...known,
    })
    .optional();
}

/** A task of 2025-11-25, or of the extension that took its place. */
export function task({ modern }: Reading): Shape {
  return {
    taskId: z.string(),
    status: z.enum(["working", "input_required", "completed", "failed", "cancelled"]),
    statusMessage: text(),
    createdAt: z.string(),
    lastUpdatedAt: z.string(),
    [modern ? "ttlMs" : "ttl"]: z.number().nullable(),
    [modern ? "pollIntervalMs" : "pollInterval"]: amount(),
  };
}

function sampling(reading: Reading): Shape {
  const block = samplingBlock(reading);
  const content = z.union([block, z.array(block)], "expected a block of content, or an array of them");
  const preferences = z.object({
    hints: z.array(z.object({ name: text() })).optional(),
    costPriority: share(),
    speedPriority: share(),
    intelligencePriority: share(),
  });
  return {
    messages: z.array(z.object({ role: role(), content, _meta: fields().optional() })),
    modelPreferences: preferences.optional(),
    systemPrompt: text(),
    includeContext: z.enum(["none", "thisServer", "allServers"]).optional(),
    temperature: amount(),
    maxTokens: z.int(),
    stopSequences: texts().optional(),
    metadata: settings(reading).optional(),
    tools: z.array(tool(reading)).optional(),
    toolChoice: z.object({ mode: z.enum(["auto", "required", "none"]).optional() }).optional(),
  };
}

function formField(): z.ZodType {
  const field = (types: string[], shape: Shape): z.ZodType =>
    z.object({ type: z.enum(types), title: text(), description: text(), ...shape });
  const titled = z.array(z.object({ const: z.string(), title: z.string() }));
  const format = z.enum(["email", "uri", "date", "date-time"]).optional();
  const items = z.union([z.object({ type: z.literal("string"), enum: texts() }), z.object({ anyOf: titled })]);
  return z.union(
    [
      field(["string"], { minLength: amount(), maxLength: amount(), format, default: text() }),
      field(["string"], { enum: texts(), default: text() }),
      field(["string"], { oneOf: titled, default: text() }),
      field(["number", "integer"], { minimum: amount(), maximum: amount(), default: amount() }),
      field(["boolean"], { default: flag() }),
      field(["array"], { items, minItems: amount(), maxItems: amount(), default: texts().optional() }),
    ],
    "expected the schema of a string, a number, a boolean or a choice",
  );
}

function elicitation({ modern }: Reading, common: Shape): z.ZodType {
  const requestedSchema = z.object({
    type: z.literal("object"),
    properties: z.record(z.string(), formField()),
    required: texts().optional(),
  });
  const id = modern ? {} : { elicitationId: z.string() };
  return z.discriminatedUnion("mode", [
    z.object({ ...common, mode: z.literal("form").optional(), message: z.string(), requestedSchema }),
    z.object({ ...common, mode: z.literal("url"), message: z.string(), url: z.url(), ...id }),
  ]);
}

/** The params of what a server may ask for: by a request of its own, or in the modern era within a result. */
export function askedParams(reading: Reading): Shape {
  const common: Shape = reading.modern ? {} : { _meta: meta(), task: z.object({ ttl: amount() }).optional() };
  return {
    "roots/list": reading.modern ? reading.disputed(fields().optional()) : anyParams(),
    "sampling/createMessage": z.object({ ...common, ...sampling(reading) }),
    "elicitation/create": elicitation(reading, common),
  };
}

/** The params of any other method. */
export const anyParams = (): z.ZodType => z.object({ _meta: meta() }).optional();

/** By method. */
export function paramsShapes(reading: Reading): Shape {
  const params = (shape: Shape): z.ZodType => z.object({ _meta: meta(), ...shape });
  const requestId = reading.modern ? idOrToken() : idOrToken().optional();
  const progress = { progressToken: idOrToken(), progress: z.number(), total: amount(), message: text() };
  const inBothEras = {
    "notifications/cancelled": params({ requestId, reason: text() }),
    "notifications/progress": params(progress),
    "notifications/message": params({ level: z.enum(LOG_LEVELS), logger: text(), data: z.unknown() }),
    "notifications/resources/updated": params({ uri: z.string() }),
  };
  if (reading.modern) return inBothEras;
  return {
    ...inBothEras,
    ...askedParams(reading),
    "notifications/tasks/status": params(task(reading)),
    "notifications/elicitation/complete": params({ elicitationId: z.string() }),
  };
}
