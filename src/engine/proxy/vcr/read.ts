import type { Tags } from "../../../../store/recordings.js";
import { readDocument } from "../../base/document.js";
import { arrayOf, type JsonObject, objectOf, stringifyJson } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { validate } from "../../base/validate.js";
import { RECORDING_VERSION, type TrafficEvent } from "../../model/recording.js";
import { refuseNewer } from "../../plan/plan.js";
import { secretsInArguments } from "../../secrets/names.js";
import type { Secret } from "../../secrets/values.js";
import { type Step, TIMELINE_VERSION, timeOf, VCR_VERSION, type Vcr, vcrSchema } from "./format.js";

const MAX_VCR_BYTES = 256 * 1024 * 1024;

export interface Timed {
  at: number;
  event: TrafficEvent;
}

/** A message of the session, with the name by which a timeline points to it. */
type Placed = { at: number; ref: string; event: Extract<TrafficEvent, { message: JsonObject }> };

/** Reads and checks a whole .vcr file, as a recording's events. They are not redacted yet. */
export function readVcr(path: string, name: string): Timed[] {
  const document = objectOf(readDocument(path, name, MAX_VCR_BYTES));
  const version = document.format_version;
  if (typeof version !== "string")
    throw new UserError(`${name} is not a .vcr file: it has no "format_version" at the top. Name another file.`);
  if (!/^1(\.|$)/.test(version)) {
    throw new UserError(
      `${name} has the format_version ${quote(version, 40)}; this Shakedown reads ${VCR_VERSION}. Upgrade Shakedown.`,
    );
  }
  refuseNewer(objectOf(document.shakedown), TIMELINE_VERSION, `"shakedown" in ${name}`);
  const vcr = validate(vcrSchema, document, name);
  const { recorded_at, server_command, server_args } = vcr.metadata;
  const began = timeOf(recorded_at ?? vcr.session.interactions[0]?.timestamp ?? new Date().toISOString());
  const placed = messagesOf(vcr, began);
  const [command, ...leading] = server_command?.split(" ").filter(Boolean) ?? [];
  const header: TrafficEvent = {
    kind: "start",
    version: RECORDING_VERSION,
    time: new Date(began).toISOString(),
    target: command ? { command, args: [...leading, ...(server_args ?? [])] } : undefined,
    tags: tagsOf(vcr),
    vcr: { metadata: withoutNulls(vcr.metadata), capabilities: vcr.session.capabilities ?? undefined },
  };
  return (vcr.shakedown && alongTimeline(vcr.shakedown.steps, placed)) ?? [{ at: 0, event: header }, ...placed];
}

/** The credentials in the server's command line, which other recorders write as they are. */
export function secretsOfVcr([first]: readonly Timed[]): Secret[] {
  const args = first?.event.kind === "start" ? arrayOf(first.event.target?.args).map(String) : [];
  return secretsInArguments(args).filter(({ value }) => !value.includes("[redacted"));
}

function tagsOf({ metadata }: Vcr): Tags | undefined {
  const tags = Object.entries(withoutNulls(metadata.tags ?? {}));
  const asText = (value: unknown): string => (typeof value === "string" ? value : stringifyJson(value));
  return tags.length > 0 ? Object.fromEntries(tags.map(([name, value]) => [name, asText(value)])) : undefined;
}

function withoutNulls(fields: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null && value !== undefined));
}

/** Nulls go from the envelope only: inside arguments and results they are data. */
function tidy(message: JsonObject, answering?: JsonObject): JsonObject {
  const kept = { jsonrpc: "2.0", ...withoutNulls(message), ...(answering ? { id: answering.id } : {}) };
  if (message.error) return { ...kept, error: withoutNulls(objectOf(message.error)) };
  return answering ? { ...kept, result: message.result ?? {} } : kept;
}

function messagesOf({ session }: Vcr, began: number): Placed[] {
  const opening = { ...session.initialize_request, id: session.initialize_request.id ?? 0 };
  const placed: Placed[] = [
    { at: 0, ref: "initialize.request", event: { kind: "sent", message: tidy(opening) } },
    {
      at: 0,
      ref: "initialize.response",
      event: { kind: "received", message: tidy(session.initialize_response, opening) },
    },
  ];
  for (const [index, one] of session.interactions.entries()) {
    const at = one.timestamp ? timeOf(one.timestamp) - began : (placed.at(-1)?.at ?? 0);
    const [asked, answered] =
      one.direction === "server_to_client" ? (["received", "sent"] as const) : (["sent", "received"] as const);
    const request = tidy({
      ...one.request,
      id: one.request.id ?? (one.response ? (one.response.id ?? `vcr-${index}`) : undefined),
    });
    placed.push({
      at,
      ref: `${index}.request`,
      event: { kind: asked, message: request, listed: request.id === undefined || undefined },
    });
    for (const [number, message] of (one.notifications ?? []).entries()) {
      placed.push({ at, ref: `${index}.notifications.${number}`, event: { kind: "received", message: tidy(message) } });
    }
    if (one.response) {
      placed.push({
        at: at + (one.latency_ms ?? 0),
        ref: `${index}.response`,
        event: { kind: answered, message: tidy(one.response, request) },
      });
    }
  }
  return placed;
}

/** The events in their recorded order; `undefined` where interactions were added or removed since, and so prevail. */
function alongTimeline(steps: readonly Step[], placed: readonly Placed[]): Timed[] | undefined {
  const left = new Map(placed.map(({ ref, event }) => [ref, event]));
  const events: Timed[] = [];
  for (const { at, ref, boxed, event } of steps) {
    const found = ref === undefined ? (event as TrafficEvent | undefined) : left.get(ref);
    if (!found) return undefined;
    left.delete(ref ?? "");
    events.push({ at, event: boxed && "message" in found ? { ...found, message: unboxed(found.message) } : found });
  }
  const isWhole = events[0]?.event.kind === "start" && [...left.keys()].every((ref) => ref.startsWith("initialize."));
  return isWhole ? events : undefined;
}

function unboxed(message: JsonObject): JsonObject {
  const error = objectOf(message.error);
  return { ...message, error: { ...error, data: objectOf(error.data).value ?? null } };
}
