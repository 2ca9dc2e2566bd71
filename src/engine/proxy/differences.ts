import { diffArrays } from "diff";
import {
  arrayOf,
  BigInteger,
  canonical,
  isObject,
  type JsonObject,
  objectOf,
  parseJson,
  sha256,
} from "../base/json.js";
import { maskVolatile } from "../base/mask.js";
import { duration, quote } from "../base/quote.js";
import type { Call, Frame } from "../model/recording.js";
import { OPENINGS, questionOf } from "../protocol/messages.js";
import { answerText, latencyOf } from "../protocol/recorded-calls.js";
import { withoutNotice } from "./replay/notice.js";

const ANY_KEY = "*";

/** A call is slower when it takes this many times as long, and this much longer: less is noise. */
const SLOWER_TIMES = 2;
const SLOWER_MS = 50;
const ALIGN_MS = 2000;

export interface Difference {
  kind: string;
  /** Whether something that worked may now not. */
  worse: boolean;
  detail: string;
}

/** One row of the timeline: a call of either recording, or the same call in both. */
export interface Pairing {
  a?: Call;
  b?: Call;
  differences: Difference[];
}

const typeOf = (value: unknown): string =>
  value === null ? "null" : value instanceof BigInteger ? "number" : Array.isArray(value) ? "array" : typeof value;

/** A key that is an id, a date or a number is data, and no field. */
const fieldOf = (key: string): string => (/^\d+$/.test(key) || maskVolatile(key) !== key ? ANY_KEY : key);

/** The types at each path of a result. JSON inside text counts, since that is how most tools answer. */
function shapeOf(call: Call): Map<string, Set<string>> {
  const shape = new Map<string, Set<string>>();
  const visit = (given: unknown, path: string): void => {
    const value =
      typeof given === "string" && path.endsWith(".text") && /^\s*[{[]/.test(given)
        ? (parseJson(given) ?? given)
        : given;
    shape.set(path, (shape.get(path) ?? new Set<string>()).add(typeOf(value)));
    for (const item of arrayOf(value)) visit(item, `${path}[]`);
    if (isObject(value)) for (const [key, item] of Object.entries(value)) visit(item, `${path}.${fieldOf(key)}`);
  };
  visit(payloadOf(call), "result");
  return shape;
}

/** A result without what the protocol's era adds to it. */
function payloadOf(call: Call): unknown {
  const {
    _meta,
    resultType: _,
    ttlMs: __,
    cacheScope: ___,
    isError: ____,
    ...payload
  } = objectOf(call.reply?.message.result);
  return payload;
}

/** The outermost fields that `from` has and `to` lacks. An empty list says nothing about its items. */
function fieldsOnlyIn(from: Map<string, unknown>, to: Map<string, Set<string>>): string[] {
  return [...from.keys()].filter(
    (path) =>
      !to.has(path) &&
      !path.endsWith("[]") &&
      !path.endsWith(ANY_KEY) &&
      to.get(path.replace(/\.[^.]*$/, ""))?.has("object"),
  );
}

function inShape(a: Call, b: Call): Difference[] {
  const [before, after] = [shapeOf(a), shapeOf(b)];
  const retyped = [...before].filter(
    ([path, types]) => after.has(path) && ![...(after.get(path) ?? [])].some((type) => types.has(type)),
  );
  const types = (set: Set<string> | undefined): string => [...(set ?? [])].join(" or ");
  return [
    ...fieldsOnlyIn(before, after).map((path) => ({
      kind: "field-removed",
      worse: true,
      detail: `${quote(path, 120)} is gone`,
    })),
    ...retyped.map(([path, was]) => ({
      kind: "type-changed",
      worse: true,
      detail: `${quote(path, 120)} is ${types(after.get(path))}, was ${types(was)}`,
    })),
    ...fieldsOnlyIn(after, before).map((path) => ({
      kind: "field-added",
      worse: false,
      detail: `${quote(path, 120)} is new`,
    })),
  ];
}

function inAnswer(a: Call, b: Call): Difference[] {
  const [was, is] = [a.outcome, b.outcome];
  const said = b.reply ? `: ${quote(answerText(b), 160)}` : "";
  if (was !== is) {
    const kind =
      was !== "ok" ? (is === "ok" ? "now-succeeds" : "outcome-changed") : b.reply ? "now-error" : "now-unanswered";
    return [{ kind, worse: was === "ok", detail: `${is}, was ${was}${said}` }];
  }
  // What differs in a tool list is told better by the contract.
  const isList = a.method === "tools/list";
  const shaped = is === "ok" && !isList ? inShape(a, b) : [];
  const [before, after] = [a, b].map((call) => maskVolatile(canonical(call.reply?.message.error ?? payloadOf(call))));
  if (shaped.length > 0 || before === after) return shaped;
  const detail = isList
    ? "the tools differ; see the view contract"
    : `${quote(answerText(b), 120)}, was ${quote(answerText(a), 120)}`;
  return [{ kind: "result-changed", worse: false, detail }];
}

const askedOf = (call: Call): string =>
  sha256(maskVolatile(canonical([call.method, questionOf(call.request.message)])));

function differencesOf(a: Call, b: Call): Difference[] {
  const [before = 0, after = 0] = [latencyOf(a), latencyOf(b)];
  const slower = a.reply && after >= before * SLOWER_TIMES && after - before >= SLOWER_MS;
  return [
    ...inAnswer(a, b),
    ...(slower ? [{ kind: "slower", worse: true, detail: `${duration(after)}, was ${duration(before)}` }] : []),
  ];
}

function unmarked(reply: Frame): Frame {
  return {
    seq: reply.seq,
    at: reply.at,
    get message(): JsonObject {
      return withoutNotice(reply.message);
    },
  };
}

/** Lines up the calls of two recordings, with times and ids masked. A call that only moved is still paired. */
export function timelineOf(first: readonly Call[], second: readonly Call[]): Pairing[] {
  const [left = [], right = []] = [first, second].map((calls) =>
    calls
      .filter(({ method }) => !OPENINGS.includes(method) && method !== "ping")
      .map(
        (call): Call => ({
          ...call,
          reply: call.reply && unmarked(call.reply),
        }),
      ),
  );
  const keys = new Map([...left, ...right].map((call) => [call, askedOf(call)]));
  const keysOf = (calls: Call[]): unknown[] => calls.map((call) => keys.get(call));
  const parts = diffArrays(keysOf(left), keysOf(right), { timeout: ALIGN_MS }) ?? [
    { count: left.length, added: false, removed: true },
    { count: right.length, added: true, removed: false },
  ];
  const [restA, restB] = [left.values(), right.values()];
  const rows: Array<Omit<Pairing, "differences">> = parts.flatMap(({ count, added, removed }) =>
    Array.from({ length: count }, () => ({
      a: added ? undefined : restA.next().value,
      b: removed ? undefined : restB.next().value,
    })),
  );
  const spare = new Map<unknown, typeof rows>();
  for (const row of rows) if (!row.a && row.b) spare.set(keys.get(row.b), [...(spare.get(keys.get(row.b)) ?? []), row]);
  for (const row of rows) {
    const moved = row.a && !row.b ? spare.get(keys.get(row.a))?.shift() : undefined;
    if (moved) [row.b, moved.b] = [moved.b, undefined];
  }
  return rows
    .filter(({ a, b }) => a || b)
    .map(({ a, b }) => ({
      a,
      b,
      differences:
        a && b
          ? differencesOf(a, b)
          : [{ kind: a ? "only-in-a" : "only-in-b", worse: false, detail: `only in the ${a ? "first" : "second"}` }],
    }));
}
