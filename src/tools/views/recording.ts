import type { Tags } from "../../../store/recordings.js";
import { type JsonObject, stringifyJson } from "../../engine/base/json.js";
import { clip, count, duration, named, quote, visible } from "../../engine/base/quote.js";
import { storeWithCaptures } from "../../engine/capture/take-in.js";
import { judgeClient } from "../../engine/checks/client/judge.js";
import { alteredText, type Call, type Recording } from "../../engine/model/recording.js";
import { paramsOf, questionOf } from "../../engine/protocol/messages.js";
import { answerText, hasFailed, introduction, isUnanswered, latencyOf } from "../../engine/protocol/recorded-calls.js";
import { storedRecording } from "../../engine/proxy/record/recording.js";
import { callText } from "../reply.js";
import type { Context, Reply } from "../tool.js";
import { clientListing } from "./client.js";
import { eventRow, eventRows, eventSubject } from "./events.js";
import type { Listing, Row, Subject, Views } from "./view.js";

export const SLOW_MS = 1000;
const SHOWN = 200;

export const callId = ({ id }: Recording, call: Call): string => `${id}.${call.request.seq}`;

/** A call's tool or method, with what it asks. */
export function callTitle(call: Call): string {
  const question = questionOf(call.request.message);
  const asked = call.method === "initialize" ? {} : call.tool === undefined ? question : question.arguments;
  const text = stringifyJson(asked);
  return `${call.n ? `#${call.n} ` : ""}${named(call.tool ?? call.method)}${text === "{}" ? "" : ` ${visible(clip(text, SHOWN))}`}`;
}

function callRow(recording: Recording, call: Call, key: number): Row {
  const [id, outcome, ms] = [callId(recording, call), call.outcome, latencyOf(call)];
  const given = paramsOf(call.request.message).arguments;
  const text = stringifyJson(given) ?? "";
  const answer = call.tool !== undefined || outcome !== "ok" ? answerText(call) : "";
  const faults = [...new Set(call.faults.map(({ fault }) => fault))];
  const item = {
    id,
    n: call.n,
    method: named(call.method),
    tool: call.tool && named(call.tool),
    ...(text.length > SHOWN ? { argumentsStart: clip(text, SHOWN) } : { arguments: given }),
    outcome,
    at: call.request.at,
    ms,
    answer: answer ? clip(answer, SHOWN) : undefined,
    faults: faults.length > 0 ? faults : undefined,
  };
  const facts = [
    ms !== undefined && duration(ms),
    faults.length > 0 && `under ${faults.join(", ")}`,
    answer && quote(answer, SHOWN),
  ];
  return {
    key,
    item,
    line: `${id}  ${outcome.padEnd(10)}  ${[callTitle(call), ...facts].filter(Boolean).join(" · ")}`,
  };
}

export function chainOf(recording: Pick<Recording, "id" | "altered">): { data: JsonObject; lines: string[] } {
  const { altered } = recording;
  if (altered === undefined) return { data: { chain: "intact" }, lines: [] };
  const warning = `${alteredText(recording)} Do not trust what follows it.`;
  return { data: { chain: "altered", alteredAt: altered, warning }, lines: [`ALTERED  ${warning}`] };
}

function nextFor(recording: Recording, call: Call | undefined, context: Context): string | undefined {
  if (call?.tool === undefined || recording.altered !== undefined) return undefined;
  const from = callId(recording, call);
  return `${callText(context, "plan", { from })} to run that call again. Add a target that keeps its data in {{dir}} or under {{trial}}, or it runs on real data.`;
}

function headOf(recording: Recording, context: Context): Reply {
  const { id, status, calls, header } = recording;
  const name = named(recording.name);
  const counts = {
    calls: calls.filter(({ tool }) => tool !== undefined).length,
    failed: calls.filter(hasFailed).length,
    unanswered: calls.filter(isUnanswered).length,
  };
  const exit = [...recording.events(["exit"])].findLast((event) => event.kind === "exit");
  const server = named(introduction(calls).serverInfo.name);
  const { url, command, args = [] } = header.target ?? {};
  const target = visible(clip(url ?? [command ?? "", ...args].join(" "), 300)) || undefined;
  const next = nextFor(
    recording,
    calls.findLast((call) => call.tool !== undefined && call.outcome !== "ok"),
    context,
  );
  const chain = chainOf(recording);
  const client = header.faults && judgeClient([recording]).verdict;
  const facts = [
    name,
    status,
    count(counts.calls, "tool call"),
    `${counts.failed} failed`,
    `${counts.unanswered} unanswered`,
    header.time,
    ...tagsText(header.tags),
  ];
  const ended =
    exit &&
    exit.code !== 0 &&
    `The server ended with ${exit.signal ?? `exit code ${exit.code}`}; the view stderr has its log.`;
  return {
    data: {
      name,
      status,
      server,
      target,
      started: header.time,
      tags: header.tags,
      ...counts,
      exit: exit && { code: exit.code, signal: exit.signal },
      ...chain.data,
      client,
      next,
    },
    text: [
      ...chain.lines,
      `${id}  ${facts.filter(Boolean).join(" · ")}`,
      target && `Server: ${target}`,
      ended,
      client && `The client under faults: ${client}. The view client says why.`,
      next && `Next: ${next}`,
    ]
      .filter(Boolean)
      .join("\n"),
  };
}

function recordingViews(recording: Recording, context: Context): Views {
  const head = (): Reply => headOf(recording, context);
  const listing = (calls: readonly Call[], empty: string): Listing => ({
    head,
    empty,
    rows: (after = 0, limit = calls.length) =>
      calls.slice(after, after + limit).map((call, index) => callRow(recording, call, after + index + 1)),
  });
  const raw = (kinds?: string[]): Listing => ({
    head,
    rows: eventRows(context.workspace.store, recording.id, kinds, context),
  });
  const { calls } = recording;
  const msOf = (call: Call): number => latencyOf(call) ?? 0;
  return {
    calls: () => listing(calls, "The client sent no request."),
    failed: () => listing(calls.filter(hasFailed), "No call was answered with an error."),
    slow: () =>
      listing(
        calls.filter((call) => msOf(call) >= SLOW_MS).sort((a, b) => msOf(b) - msOf(a)),
        `No call took ${duration(SLOW_MS)} or longer.`,
      ),
    unanswered: () => listing(calls.filter(isUnanswered), "Every request was answered."),
    client: () => clientListing(judgeClient([recording])),
    events: () => raw(),
    stderr: () => raw(["stderr"]),
  };
}

/** The numbers of a call's frames, and of what the server logged meanwhile. */
export function eventsOfCall(recording: Recording, call: Call): number[] {
  const { request, reply, cancel, around, faults } = call;
  const until = reply?.seq ?? Number.POSITIVE_INFINITY;
  // The two pipes are read independently, so a log line can come just after the reply that it explains.
  const logged: Array<{ seq: number }> = [];
  for (const { seq, at } of recording.events(["stderr", "noise", "exit", "action"], request.seq)) {
    if (seq > until && at - (reply?.at ?? 0) >= 20) break;
    logged.push({ seq });
  }
  return [request, reply, cancel, ...around, ...faults, ...logged]
    .flatMap((frame) => frame?.seq ?? [])
    .sort((a, b) => a - b);
}

function callViews(recording: Recording, call: Call, context: Context): Views {
  const numbers = eventsOfCall(recording, call);
  const { item, line } = callRow(recording, call, 0);
  const [next, chain] = [nextFor(recording, call, context), chainOf(recording)];
  return {
    call: () => ({
      head: () => ({
        data: { ...item, recording: recording.id, ...chain.data, next },
        text: [...chain.lines, line, next && `Next: ${next}`].filter(Boolean).join("\n"),
      }),
      rows: (after = 0, limit = numbers.length) =>
        numbers
          .filter((seq) => seq > after)
          .slice(0, limit)
          .flatMap((seq) => context.workspace.store.events.get(recording.id, seq) ?? [])
          .map((event) => eventRow(event, context)),
    }),
    ...eventSubject(callId(recording, call), context),
  };
}

/** A recording by its id or name, or one of its calls: `rec_abc.12`. */
export const recordingSubject: Subject = (id, context) => {
  const [, source = id, seq] = /^(rec_\w+)\.(\d+)$/.exec(id) ?? [];
  const recording = storedRecording(context.workspace, source);
  if (!recording || seq === undefined) return recording && recordingViews(recording, context);
  const call = recording.calls.find(({ request }) => request.seq === Number(seq));
  return call && callViews(recording, call, context);
};

/** The recordings that have a tag: `NAME=value`. */
export const tagSubject: Subject = (id, context) => {
  const newest = id.includes("=") ? storeWithCaptures(context.workspace)?.recordings.find(id) : undefined;
  return newest && newest.name !== id ? { recordings: () => recordingsListing(context, id) } : undefined;
};

const tagsText = (tags: Tags = {}): string[] => Object.entries(tags).map((tag) => named(tag.join("=")));

export function recordingsListing({ workspace }: Context, tag?: string): Listing {
  return {
    empty: "No recordings yet. Put shakedown proxy between a client and its server; shakedown wrap sets that up.",
    rows: (after, limit) =>
      (storeWithCaptures(workspace)?.recordings.page(after, limit, tag) ?? []).map(
        ({ seq, id, mode, status, calls, failed, tags, ...row }) => {
          const item = {
            id,
            name: named(row.name),
            mode,
            status,
            calls,
            failed,
            started: new Date(row.startedAt).toISOString(),
            tags,
          };
          const facts = [
            item.name,
            mode,
            count(calls, "tool call"),
            `${failed} failed`,
            item.started,
            ...tagsText(tags),
          ];
          return { key: seq, item, line: `${id}  ${status.padEnd(11)}  ${facts.join(" · ")}` };
        },
      ),
  };
}
