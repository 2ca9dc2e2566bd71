// A trial as lines of text that would read the same in any run.
import { stripVTControlCharacters } from "node:util";
import type { Store } from "../../../../store/store.js";
import { arrayOf, type JsonObject, objectOf, parseJson, stringifyJson } from "../../base/json.js";
import { normalize } from "../../base/mask.js";

export interface Line {
  /** As it was recorded. */
  text: string;
  masked: string;
  /** The event that holds it. */
  event: number;
}

/** What is compared with what. Output on two pipes arrives in any order, so each has its own lines. */
export const CHANNELS = ["state", "frames", "stdout", "stderr", "test", "exit"] as const;
export type Channel = (typeof CHANNELS)[number];
export type Transcript = Record<Channel, Line[]>;

const SCRATCH = /(?:[A-Z]:)?[^\s"'(=:]{0,300}shakedown-\w{6}[/\\]+t\d{6}/g;
const PROCESS_OR_PORT =
  /(\b(?:pid|port|node|localhost|127\.0\.0\.1|\w{0,20}(?:duration|elapsed)\w{0,6})["']?[ :=]{1,3})\d+(?:\.\d+)?/gi;

/** Masks times, ids, tokens, process ids, ports and the trial's own folder. */
export function maskNoise(text: string): string {
  const placeless = text.includes("shakedown-") ? text.replace(SCRATCH, "{{trial}}") : text;
  return normalize(placeless, "").replace(PROCESS_OR_PORT, "$1~");
}

/** JSON is spread over lines, so that a difference is one field and not the whole state. */
function stateText({ parts }: JsonObject): string {
  const spread = (text: string): string => stringifyJson(parseJson(text), null, 1) ?? text;
  return arrayOf(parts)
    .map(objectOf)
    .flatMap(({ name, text, role }) => (role === "data" ? `${name}:\n${spread(String(text))}\n` : []))
    .join("");
}

/** Request ids and progress tokens count calls, so one extra call would make every later frame differ. */
function frameText(kind: string, { message, dropped, detail, action, text, method, status, why }: JsonObject): string {
  const { jsonrpc: _version, id: _id, ...rest } = objectOf(message);
  const plain = (key: string, value: unknown): unknown => (/^(progressToken|requestId)$/.test(key) ? "~" : value);
  const parts = [kind, dropped && "(dropped)", message && stringifyJson(rest, plain), action, method, status, why];
  return [...parts, detail, text].filter(Boolean).join(" ").replaceAll("\n", " ");
}

function placeOf(kind: string, event: JsonObject): [Channel, string] | undefined {
  const whole = (channel: Channel, text: string): [Channel, string] => [channel, `${text}\n`];
  // Of a very large event, and in a run that keeps only hashes, the hash stands for the body.
  if (event.sha256)
    return whole(
      CHANNELS.find((name) => name === kind) ?? "frames",
      `${kind} ${event.size} characters, sha256 ${String(event.sha256).slice(0, 11)}`,
    );
  if (kind === "stdout" || kind === "stderr") return [kind, String(event.text)];
  if (kind === "state") return ["state", stateText(event)];
  if (kind === "test") return whole("test", `${event.status} ${event.message ?? event.reason ?? ""}`.trim());
  if (kind === "exit") return whole("exit", `exit ${event.signal ?? event.code}`);
  return ["start", "ready", "memory", "files", "change", "stored", "end"].includes(kind)
    ? undefined
    : whole("frames", frameText(kind, event));
}

export function transcriptOf(store: Store, trial: string): Transcript {
  const lines: Transcript = { state: [], frames: [], stdout: [], stderr: [], test: [], exit: [] };
  for (const { seq, kind, body } of store.events.each(trial)) {
    const [channel, text = ""] = placeOf(kind, objectOf(parseJson(body))) ?? [];
    if (!channel) continue;
    // The last reading is the one that was judged.
    if (channel === "state") lines.state = [];
    const open = lines[channel].at(-1)?.text.endsWith("\n") === false ? lines[channel].pop() : undefined;
    for (const line of `${open?.text ?? ""}${text}`.match(/[^\n]*\n|[^\n]+/g) ?? [])
      lines[channel].push({ text: line, masked: "", event: seq });
  }
  for (const line of Object.values(lines).flat()) {
    line.text = stripVTControlCharacters(line.text).trimEnd();
    line.masked = maskNoise(line.text);
  }
  return lines;
}
