import type { EventRow } from "../../../store/events.js";
import type { Store } from "../../../store/store.js";
import { objectOf, parseJson, stringifyJson } from "../../engine/base/json.js";
import { callText } from "../reply.js";
import type { Context } from "../tool.js";
import { type Listing, type Row, rowsOf, type Subject } from "./view.js";

/** In a list, a longer event shows its start, and is read whole by its own id. */
const LISTED_BYTES = 1400;
const PIECE_CHARACTERS = 500;

/** The kinds of event in each view of a trial. */
export const EVENT_VIEWS: Record<string, readonly string[] | undefined> = {
  events: undefined,
  frames: ["sent", "received", "garbage", "noise", "http", "action", "fired", "silence", "upstream", "upstream-note"],
  stderr: ["stderr", "stdout"],
  states: ["state"],
};

export function eventRow({ stream, seq, at, kind, body }: EventRow, context: Context): Row {
  const id = `${stream}.${seq}`;
  const { kind: _, ...fields } = objectOf(parseJson(body));
  const { session, message, ...rest } = fields;
  const lead = `${id}  ${at} ms  ${session === undefined ? "" : `#${session} `}${kind}`;
  if (Buffer.byteLength(body) > LISTED_BYTES) {
    const start = stringifyJson(message ?? rest).slice(0, PIECE_CHARACTERS);
    const cut = `${body.length} characters in all: ${callText(context, "inspect", { id, view: "body" })}`;
    return { key: seq, item: { id, at, kind, session, start, cut }, line: `${lead}  ${start}… (${cut})` };
  }
  const parts = [message, Object.keys(rest).length > 0 ? rest : undefined].filter((part) => part !== undefined);
  return {
    key: seq,
    item: { id, at, kind, ...fields },
    line: `${lead}  ${parts.map((part) => stringifyJson(part)).join(" ")}`,
  };
}

export function eventRows(
  store: Store,
  stream: string,
  kinds: readonly string[] | undefined,
  context: Context,
): Listing["rows"] {
  return (after, limit) => store.events.page(stream, after, limit, kinds).map((event) => eventRow(event, context));
}

/** One event, whole, in pieces: `t_abc.12`. */
export const eventSubject: Subject = (id, { workspace }) => {
  const [, stream = "", seq] = /^(.+)\.(\d{1,12})$/.exec(id) ?? [];
  const event = seq === undefined ? undefined : workspace.existingStore?.events.get(stream, Number(seq));
  if (!event) return undefined;
  const pieces = (event.body.match(new RegExp(`[^]{1,${PIECE_CHARACTERS}}`, "gu")) ?? []).map((text) => ({ text }));
  const { at, kind, hash } = event;
  const head = { data: { at, kind, hash }, text: `${id}  ${at} ms  ${kind}. The pieces below join into its JSON.` };
  return { body: () => ({ head: () => head, rows: rowsOf(pieces, ({ text }) => text) }) };
};
