// `lost-write`, of one argument: the one-call control wrote to its files, and they lack a text that it was given.

import { isObject, stringsIn } from "../../base/json.js";
import { named, quote } from "../../base/quote.js";
import { SchemaNode } from "../../base/schema-walk.js";
import type { Violation } from "../../model/finding.js";
import { type Call, callsOf, eventsOf, framesOf, lastReply, setupOf } from "../../model/history.js";
import { decodeNested } from "../../oracle/decoders/text.js";
import { decodings } from "../../oracle/decodings.js";
import { afterOneCall } from "../../oracle/reader.js";
import { valuesIn } from "../../oracle/words.js";
import { onlyLooksUp } from "../../plan/draft/names.js";
import type { Evidence } from "../evidence.js";

interface Argument {
  /** Its own key, and its path from the top. */
  key: string;
  path: string;
  text: string;
}

/** The arguments that are free text. One of a fixed set of values is a choice, which need not be stored. */
function freeTextIn(value: unknown, schema: SchemaNode, keys: readonly string[] = []): Argument[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => freeTextIn(item, schema.item(index), keys));
  if (isObject(value))
    return Object.entries(value).flatMap(([key, item]) => freeTextIn(item, schema.property(key), [...keys, key]));
  const isChoice = ["enum", "const", "format"].some((rule) => rule in schema.rules);
  return typeof value === "string" && !isChoice ? [{ key: keys.at(-1) ?? "", path: keys.join("."), text: value }] : [];
}

/** Any word of it counts, as a text may be stored as a slug, or cut short. */
function isIn(haystack: string, { text }: Argument, { token }: Call): boolean {
  const words = text.includes(token) ? [token] : (text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? []);
  return words.length === 0 || words.some((word) => haystack.includes(word));
}

const searchable = (texts: readonly string[]): string => texts.flatMap(decodings).join("\n").toLowerCase();

/** The values of every field with this key, at any depth. */
function fieldsNamed(key: string, value: unknown): unknown[] {
  if (typeof value === "string") return (decodeNested(value) ?? []).flatMap((item) => fieldsNamed(key, item));
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, item]) => (name === key ? [item] : fieldsNamed(key, item)));
}

const isBlank = (value: unknown): boolean => value === null || value === "" || JSON.stringify(value) === "[]";

export function droppedArgument({ history, baseline, controls }: Evidence): Violation[] {
  const [call] = callsOf(history);
  const [written] = eventsOf(history, "written");
  const state = afterOneCall(history);
  if (history !== controls.once || !baseline.works || baseline.readsOnly || !call || !written || !state) return [];
  const readings = eventsOf(history, "state").flatMap(({ parts }) => parts.filter(({ failed }) => !failed));
  const anywhere = searchable([...stringsIn(written.files), ...readings.flatMap(({ name, text }) => [name, text])]);
  // What the plan says elsewhere, such as the name of a vault, picks what the call acts on.
  const { call: _, expect: __, name: ___, ...scenario } = history.scenario ?? {};
  const setup = setupOf(history);
  const picks = searchable([
    ...stringsIn(scenario),
    ...setup.flatMap((one) => [...stringsIn(one.arguments), lastReply(one)]),
    history.dir,
  ]);
  const given = freeTextIn(call.arguments, SchemaNode.of(baseline.tool?.inputSchema));
  const absent = given.filter((one) => !isIn(anywhere, one, call) && !isIn(picks, one, call));

  const hasBlankField = ({ key }: Argument): boolean => {
    const fields = state.parts.flatMap(({ text }) => fieldsNamed(key, text));
    return fields.length > 0 && fields.every(isBlank);
  };
  // Where a call adds to the state, its token may be the key of the request. An update needs none.
  const values = new Set(valuesIn(call.arguments).filter((value) => typeof value === "string"));
  const updates = (baseline.samples?.reader.changes(history, state) ?? [])
    .flatMap(({ changes }) => changes)
    .some(
      (change) =>
        change.kind === "value" &&
        change.from !== undefined &&
        [...values].some((value) => String(change.to).endsWith(value) && !String(change.from).endsWith(value)),
    );
  // A field that comes with the first update, such as its time, shows nothing of what the call said.
  const showsNothing =
    baseline.tokens.length === 0 && baseline.amounts.every(({ feature }) => feature.kind === "records");
  // A search may make the store that it looks into, and keeps nothing of its query.
  const isMeantToStore = !baseline.tool || !onlyLooksUp(baseline.tool);
  const dropped = absent.find(
    (one) => (showsNothing && isMeantToStore) || hasBlankField(one) || (one.text.includes(call.token) && updates),
  );
  if (!dropped) return [];
  const names = Object.keys(written.files).slice(0, 3);
  return [
    {
      level: "warning",
      cause: "dropped-argument",
      summary: `${named(call.tool)} acknowledges ${quote(dropped.path)}, and does not store it.`,
      expected: "An argument is stored, or the reply says that it was not.",
      observed: `The call wrote to ${names.map((name) => quote(name)).join(", ")}. No file that it changed, and no reading, has ${quote(dropped.text, 60)}.`,
      basis: "Practice: a client that is told a write succeeded does not make it again.",
      fix: "Store the argument, or take it out of the tool's schema. If it is not meant to be kept as it is, as with a password, put {{token}} in one that is.",
      events: [...framesOf([call]), written.seq],
    },
  ];
}
