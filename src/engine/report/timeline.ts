import type { EventRow } from "../../../store/events.js";
import type { Store } from "../../../store/store.js";
import { arrayOf, type JsonObject, objectOf, parseJson, stringifyJson } from "../base/json.js";
import { clip } from "../base/quote.js";
import type { Finding } from "../model/finding.js";
import { type ApiExchange, FAILURES } from "../model/upstream.js";
import type { Moment, Timeline } from "./report.js";

const MOST_MOMENTS = 80;
const LONGEST_BODY = 600;
const WAYS: Record<string, Moment["way"]> = {
  sent: "to",
  garbage: "to",
  received: "from",
  noise: "from",
  stderr: "from",
  stdout: "from",
  http: "from",
};

function describe(kind: string, event: JsonObject): [title: string, body: unknown] {
  const { kind: _kind, session: _session, message, ...rest } = event;
  if (event.sha256) return [kind, event.start ?? `${event.size} characters, kept as the hash ${event.sha256}`];
  if (kind === "sent" || kind === "received") {
    const { id, method, params, result, error } = objectOf(message);
    const what = method ?? (error ? "error" : "reply");
    const title = [what, id !== undefined && `#${stringifyJson(id)}`, event.dropped && "(dropped)"];
    return [title.filter(Boolean).join(" "), params ?? result ?? error];
  }
  if (kind === "state")
    return [
      `state ${event.label}`,
      arrayOf(event.parts)
        .map((part) => objectOf(part).text)
        .join(" ")
        .replace(/\s+/g, " "),
    ];
  if (kind === "upstream") {
    const { method, url, status, failure, body, answer } = event as Partial<ApiExchange>;
    const outcome = failure ? `The API ${FAILURES[failure]?.told ?? failure}.` : status;
    return [
      `API: ${method} ${url}`,
      [clip(body ?? "", LONGEST_BODY / 2), "→", outcome, answer].filter(Boolean).join(" "),
    ];
  }
  if (kind === "upstream-note") return [`API: ${event.what}`, event.detail];
  if (kind === "paused") return [kind, event.where];
  if (kind === "fired") return ["fault", event.detail];
  if (kind === "action") return [String(event.action), event.detail];
  return [kind, event.text ?? event.command ?? event.url ?? { message, ...rest }];
}

function momentOf({ at, kind, body }: EventRow, proof: boolean, faulted: boolean): Moment {
  const event = objectOf(parseJson(body));
  const [title, shown = ""] = describe(kind, event);
  // Every trial ends with the client leaving. Where that is the fault, a `fired` event says so.
  const acted =
    ["fired", "garbage"].includes(kind) ||
    (kind === "action" && event.action !== "leave") ||
    !!event.dropped ||
    !!event.failure ||
    event.what === "refusing";
  return {
    at,
    way: WAYS[kind] ?? "note",
    session: typeof event.session === "number" ? event.session : undefined,
    title: clip(title, 80),
    body: clip(typeof shown === "string" ? shown.trimEnd() : stringifyJson(shown), LONGEST_BODY),
    fault: faulted && acted,
    proof,
  };
}

/** The trial that proves a finding. Of a long one: the fault, the proof, and what lies nearest to them. */
export function timelineOf(store: Store, { proof, fault }: Finding): Timeline | undefined {
  const all = [...store.events.each(proof.trial)]
    .filter(({ kind }) => kind !== "end")
    .map((event) => momentOf(event, proof.events.includes(event.seq), fault !== undefined));
  if (all.length === 0) return undefined;
  const where = (test: (moment: Moment) => boolean): number[] =>
    all.flatMap((moment, index) => (test(moment) ? index : []));
  const marked = [...where((one) => one.fault).slice(0, MOST_MOMENTS / 4), ...where((one) => one.proof)];
  const kept = new Set(marked.length > 0 ? marked : [all.length - 1]);
  for (const index of kept)
    for (const next of [index - 1, index + 1]) if (all[next] && kept.size < MOST_MOMENTS) kept.add(next);
  const moments: Timeline["moments"] = [];
  for (const [index, moment] of all.entries()) {
    const last = moments.at(-1);
    if (kept.has(index)) moments.push(moment);
    else if (typeof last === "number") moments[moments.length - 1] = last + 1;
    else moments.push(1);
  }
  return { trial: proof.trial, moments };
}
