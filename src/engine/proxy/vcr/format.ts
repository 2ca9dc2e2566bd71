import { z } from "zod/v3";
import { BigInteger } from "../../base/json.js";

export const VCR_VERSION = "1.0.0";
export const TIMELINE_VERSION = 1;

const object = z.record(z.unknown());
const id = z.union([z.string(), z.number(), z.custom<BigInteger>((value) => value instanceof BigInteger)]).nullish();

/** The Python writer leaves the zone out. Such a time is read as UTC, so that a file means the same everywhere. */
export function timeOf(text: string): number {
  return /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(text)
    ? Date.parse(`${text.replace(" ", "T")}${/(Z|[+-]\d\d:?\d\d)$/i.test(text) ? "" : "Z"}`)
    : Number.NaN;
}

const time = z.string().refine((text) => !Number.isNaN(timeOf(text)), "must be a time such as 2026-02-08T10:30:00Z");
const request = z.object({ id, method: z.string().min(1) }).passthrough();
const response = z
  .object({ id, error: z.object({ code: z.number(), message: z.string() }).passthrough().nullish() })
  .passthrough()
  .refine((given) => "result" in given || given.error, "needs a result or an error");

const interaction = z.object({
  sequence: z.number().int().nullish(),
  timestamp: time.nullish(),
  direction: z.enum(["client_to_server", "server_to_client"]).nullish(),
  request,
  response: response.nullish(),
  notifications: z.array(request).nullish(),
  latency_ms: z.number().min(0).nullish(),
});

/**
 * The order and times of a recording's events, with those that the format has no place for. A step either holds an
 * event or, with `ref`, points to a message of the session. Other readers ignore it.
 */
const timeline = z.object({
  version: z.number(),
  steps: z.array(
    z.object({
      at: z.number(),
      ref: z.string().optional(),
      /** The message's `error.data` is no object, and was written as `{"value": …}`. */
      boxed: z.boolean().optional(),
      event: z
        .object({
          kind: z.enum(["start", "sent", "received", "fired", "noise", "stderr", "action", "exit", "end"]),
          message: object.optional(),
          time: time.optional(),
          target: z
            .object({ command: z.string(), args: z.array(z.string()), url: z.string() })
            .partial()
            .passthrough()
            .optional(),
          faults: z.array(z.string()).optional(),
          tags: z.record(z.string()).optional(),
          inherited: z.array(z.string()).optional(),
          entry: z.object({ config: z.string(), server: z.string() }).optional(),
          text: z.string().optional(),
          canary: z.string().optional(),
        })
        .passthrough()
        .refine(({ kind, message }) => message || (kind !== "sent" && kind !== "received"), "needs a message")
        .optional(),
    }),
  ),
});

export const vcrSchema = z.object({
  format_version: z.string(),
  metadata: z
    .object({
      recorded_at: time.nullish(),
      transport: z.string().nullish(),
      server_command: z.string().nullish(),
      server_args: z.array(z.string()).nullish(),
      tags: object.nullish(),
    })
    .passthrough(),
  session: z.object({
    initialize_request: request,
    initialize_response: response,
    capabilities: object.nullish(),
    interactions: z.array(interaction),
  }),
  shakedown: timeline.optional(),
});

export type Vcr = z.infer<typeof vcrSchema>;
export type Step = z.infer<typeof timeline>["steps"][number];
