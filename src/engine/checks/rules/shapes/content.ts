// The shapes of what tools and resources hold.
import { z } from "zod";
import { amount, fields, flag, type Reading, share, text, texts } from "./reading.js";

type Shape = Record<string, z.ZodType>;

/** As the official clients decode it: padding is optional, and white space is skipped. */
function isBase64(data: string): boolean {
  try {
    atob(data);
    return true;
  } catch {
    return false;
  }
}

const base64 = (): z.ZodType => z.string().refine(isBase64, "expected base64, with no prefix such as data:");

export const role = (): z.ZodType => z.enum(["user", "assistant"]);

/** What a tool, a resource and a server are each known by. */
export function identity(): Shape {
  const icon = z.object({
    src: z.string(),
    mimeType: text(),
    sizes: texts().optional(),
    theme: z.enum(["light", "dark"]).optional(),
  });
  return { name: z.string(), title: text(), description: text(), icons: z.array(icon).optional() };
}

export function resourceContents(): z.ZodType {
  const common = { uri: z.string(), mimeType: text(), _meta: fields().optional() };
  const bodies = [z.object({ text: z.string() }), z.object({ blob: base64() })];
  return z
    .looseObject(common)
    .refine((given) => bodies.some((body) => body.safeParse(given).success), "expected a text, or a blob in base64");
}

function annotated(reading: Reading): Shape {
  // The revisions name ISO 8601, which has forms with no offset.
  const time = z.iso.datetime({ offset: true, error: "the official clients refuse a time with no seconds or offset" });
  const annotations = z.object({
    audience: z.array(role()).optional(),
    priority: share(),
    lastModified: reading.disputed(time, z.string()).optional(),
  });
  return { annotations: annotations.optional(), _meta: fields().optional() };
}

const block = (type: string, shape: Shape): z.ZodObject => z.object({ type: z.literal(type), ...shape });

function oneOfBlocks(blocks: z.ZodObject[]): z.ZodType {
  return z.discriminatedUnion("type", blocks as [z.ZodObject, ...z.ZodObject[]]);
}

function mediaBlocks(reading: Reading): z.ZodObject[] {
  const common = annotated(reading);
  const media = { ...common, data: base64(), mimeType: z.string() };
  return [
    block("text", { ...common, text: z.string() }),
    block("image", media),
    ...reading.since("2025-03-26", block("audio", media)),
  ];
}

function contentBlock(reading: Reading): z.ZodType {
  const common = annotated(reading);
  const link = { ...common, ...identity(), uri: z.string(), mimeType: text(), size: amount() };
  return oneOfBlocks([
    ...mediaBlocks(reading),
    block("resource", { ...common, resource: resourceContents() }),
    ...reading.since("2025-06-18", block("resource_link", link)),
  ]);
}

export function toolResult(reading: Reading): Shape {
  const content = z.array(contentBlock(reading));
  return {
    // The legacy clients read a result with no content as having an empty array.
    content: reading.modern ? content : reading.disputed(content, content.optional()),
    structuredContent: (reading.modern ? z.unknown() : fields()).optional(),
    isError: flag(),
  };
}

export function samplingBlock(reading: Reading): z.ZodType {
  const _meta = fields().optional();
  return oneOfBlocks([
    ...mediaBlocks(reading),
    ...reading.since("2025-11-25", block("tool_use", { id: z.string(), name: z.string(), input: fields(), _meta })),
    ...reading.since("2025-11-25", block("tool_result", { ...toolResult(reading), toolUseId: z.string(), _meta })),
  ]);
}

/** An object where the revision wants one. The legacy clients also take an array there. */
export function settings(reading: Reading): z.ZodType {
  return reading.modern
    ? fields()
    : reading.disputed(fields(), z.union([fields(), z.array(z.unknown())], "expected an object"));
}

export function tool(reading: Reading): z.ZodType {
  const type = z.literal("object");
  const legacySchema = z.object({
    type,
    properties: z.record(z.string(), settings(reading)).optional(),
    required: texts().optional(),
  });
  const hints = { readOnlyHint: flag(), destructiveHint: flag(), idempotentHint: flag(), openWorldHint: flag() };
  const execution = z.object({ taskSupport: z.enum(["forbidden", "optional", "required"]).optional() });
  return z.object({
    ...identity(),
    inputSchema: reading.modern ? z.object({ type, $schema: text() }) : legacySchema,
    outputSchema: (reading.modern ? z.object({ $schema: text() }) : legacySchema).optional(),
    annotations: z.object({ title: text(), ...hints }).optional(),
    ...(reading.modern ? {} : { execution: execution.optional() }),
    _meta: fields().optional(),
  });
}
