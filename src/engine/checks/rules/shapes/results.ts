// The shapes of the results of every request that Shakedown makes.
import { z } from "zod";
import { objectOf } from "../../../base/json.js";
import { META } from "../../../model/mcp.js";
import { identity, resourceContents, settings, tool, toolResult } from "./content.js";
import { askedParams, meta, task } from "./params.js";
import { flag, type Reading, text, texts } from "./reading.js";

type Shape = Record<string, z.ZodType>;

const implementation = (): z.ZodType => z.object({ ...identity(), version: z.string(), websiteUrl: text() });

function capabilities(reading: Reading): z.ZodType {
  const some = settings(reading).optional();
  const named = z.record(z.string(), settings(reading)).optional();
  const requests = z.object({ tools: z.object({ call: some }).optional() }).optional();
  return z.object({
    experimental: named,
    extensions: named,
    logging: some,
    completions: some,
    prompts: z.object({ listChanged: flag() }).optional(),
    resources: z.object({ listChanged: flag(), subscribe: flag() }).optional(),
    tools: z.object({ listChanged: flag() }).optional(),
    ...(reading.modern ? {} : { tasks: z.object({ list: some, cancel: some, requests }).optional() }),
  });
}

function legacyResults(reading: Reading): Shape {
  const result = (shape: Shape): z.ZodType => z.object({ _meta: meta(), ...shape });
  return {
    initialize: result({
      protocolVersion: z.string(),
      capabilities: capabilities(reading),
      serverInfo: implementation(),
      instructions: text(),
    }),
    // A server of both eras may mark every result, and the newer client then drops the mark.
    ping: z.strictObject({ _meta: meta(), resultType: reading.disputed(z.never("expected none").optional()) }),
    "tools/list": result({ tools: z.array(tool(reading)), nextCursor: text() }),
    "tools/call": result(toolResult(reading)),
    "resources/read": result({ contents: z.array(resourceContents()) }),
    task: result({ task: z.object(task(reading)) }),
    "tasks/get": result(task(reading)),
    "tasks/cancel": result(task(reading)),
  };
}

function modernResults(reading: Reading): Shape {
  const _meta = meta({ [META.server]: reading.disputed(implementation().optional()) });
  const result = (shape: Shape): z.ZodType => z.object({ _meta, ...shape });
  const cached = { ttlMs: z.int().min(0), cacheScope: z.enum(["public", "private"]) };
  const asks = Object.entries(askedParams(reading)).map(([method, params]) =>
    z.object({ method: z.literal(method), params }),
  );
  const inputRequests = z.record(z.string(), z.discriminatedUnion("method", asks as [(typeof asks)[number]]));
  return {
    "server/discover": result({
      supportedVersions: texts(),
      capabilities: capabilities(reading),
      instructions: text(),
      ttlMs: reading.disputed(cached.ttlMs),
      cacheScope: reading.disputed(cached.cacheScope),
    }),
    "tools/list": result({ ...cached, tools: z.array(tool(reading)), nextCursor: text() }),
    "tools/call": result(toolResult(reading)),
    "resources/read": result({ ...cached, contents: z.array(resourceContents()) }),
    input_required: result({
      inputRequests: reading.disputed(inputRequests, z.preprocess(objectOf, inputRequests)).optional(),
      requestState: reading.disputed(text()),
    }),
    task: result(task(reading)),
    "tasks/get": result({ ...task(reading), inputRequests: inputRequests.optional() }),
  };
}

/** By method; and `task` and `input_required`, for the results that stand in for a method's own. */
export function resultShapes(reading: Reading): Shape {
  return reading.modern ? modernResults(reading) : legacyResults(reading);
}
