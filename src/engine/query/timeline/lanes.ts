// Sorts a trial's events into lanes: one for each process and each call, and one each for the readings and the API.
import { objectOf, stringifyJson, stringOf } from "../../base/json.js";
import { clip, named } from "../../base/quote.js";
import type { Call } from "../../model/history.js";
import { isResponse } from "../../model/mcp.js";
import type { StoredEvent } from "../moments.js";
import type { TrialEvents } from "./trial-events.js";

const MOST_CALL_LANES = 24;
/** They are told by the readings, or are our own bookkeeping. */
const UNSHOWN = ["files", "trace", "stored", "change", "written", "template", "remains", "stand-in", "previous"];
const TROUBLE = ["silence", "noise", "linger", "unreachable", "no-start", "no-session", "gave-up", "refused-writes"];

type Tone = "plain" | "ok" | "failed" | "unclear";

export interface Span {
  /** The numbers of its first and last event. One with no length is a mark. */
  from: number;
  to: number;
  tone: Tone;
  label: string;
  /** The events that a click on it shows. */
  frames: number[];
}

export interface Lane {
  kind: "process" | "call" | "state" | "api";
  title: string;
  spans: Span[];
  /** Of a process: from its start to its end. */
  life?: [number, number];
  call?: Call;
}

interface Request {
  sent: StoredEvent;
  reply?: StoredEvent;
}

/** A frame that is kept as a hash still has these beside it. */
const idOf = (event: StoredEvent): unknown => objectOf(event.message).id ?? event.request;
const methodOf = (event: StoredEvent): unknown => objectOf(event.message).method ?? event.method;
const framesOf = ({ sent, reply }: Request): number[] => (reply ? [sent.seq, reply.seq] : [sent.seq]);

function requestsIn(events: readonly StoredEvent[]): Request[] {
  const open = new Map<string, Request>();
  return events.flatMap((event) => {
    const key = `${event.session} ${stringifyJson(idOf(event))}`;
    const isReply = event.message ? isResponse(objectOf(event.message)) : !methodOf(event);
    if (event.kind === "received" && isReply) {
      Object.assign(open.get(key) ?? {}, { reply: event });
      open.delete(key);
    }
    if (event.kind !== "sent" || idOf(event) === undefined || !methodOf(event)) return [];
    open.set(key, { sent: event });
    return open.get(key) ?? [];
  });
}

export class LaneSorter {
  private readonly events: readonly StoredEvent[];
  private readonly requests: Request[];
  /** The events that are in a span already. */
  private readonly placed: Set<number>;

  /** `cuts`: the events that are drawn across all lanes. `proof`: of too many calls, these get lanes first. */
  constructor(
    private readonly trial: TrialEvents,
    cuts: readonly number[],
    private readonly proof: readonly number[],
  ) {
    this.events = trial.events;
    this.requests = requestsIn(trial.events);
    this.placed = new Set(cuts);
  }

  lanes(): Lane[] {
    const known = this.knownCalls();
    const state = this.readings();
    const others = this.unknownCalls();
    const api = this.api();
    return [...this.processes(), ...this.fewer([...known, ...others]), state, api].filter(
      ({ spans }) => spans.length > 0,
    );
  }

  private place(span: Span): Span {
    for (const seq of span.frames) this.placed.add(seq);
    return span;
  }

  private free(events: readonly StoredEvent[]): StoredEvent[] {
    return events.filter(({ seq }) => !this.placed.has(seq));
  }

  private spanOf(request: Request, cancelled: boolean = false): Span {
    const { sent, reply } = request;
    const span = (to: number, tone: Tone, label: string): Span =>
      this.place({ from: sent.seq, to, tone, label, frames: framesOf(request) });
    if (reply) {
      const { error, result } = objectOf(reply.message);
      if (reply.dropped) return span(reply.seq, "unclear", "reply dropped");
      if (!reply.message) return span(reply.seq, "plain", "answered");
      if (error || objectOf(result).isError === true) return span(reply.seq, "failed", "error");
      return span(reply.seq, cancelled ? "unclear" : "ok", cancelled ? "cancelled, then ok" : "ok");
    }
    const later = this.events.filter(({ seq }) => seq > sent.seq);
    const end = later.find(
      (one) =>
        one.session === sent.session &&
        (one.kind === "exit" ||
          (one.kind === "silence" && one.id === idOf(sent)) ||
          (one.kind === "action" && (one.action === "kill" || (cancelled && one.action === "cancel")))),
    );
    const to = (end ?? later.at(-1) ?? sent).seq;
    const isWhole = later.filter(({ seq }) => seq <= to).length === to - sent.seq;
    if (!isWhole && this.trial.calls.every(({ attempts }) => attempts.every(({ seq }) => seq !== sent.seq)))
      return span(sent.seq, "plain", "Its answer is among the events that are left out");
    return span(to, "unclear", cancelled ? "cancelled" : "no answer");
  }

  private knownCalls(): Lane[] {
    const bySeq = new Map(this.events.map((event) => [event.seq, event]));
    const lanes = this.trial.calls.map((call): Lane => {
      const spans = call.attempts.flatMap(({ seq, reply, cancelled }, attempt) => {
        const sent = bySeq.get(seq);
        const span = sent && this.spanOf({ sent, reply: reply && bySeq.get(reply.seq) }, cancelled);
        return span ? { ...span, label: attempt > 0 ? `again: ${span.label}` : span.label } : [];
      });
      const name = call.role === "setup" ? `setup ${call.n}` : call.fresh ? `new call ${call.n}` : `call ${call.n}`;
      return { kind: "call", title: `${name} · ${named(call.tool)}`, spans, call };
    });
    const setup = lanes.filter(({ call }) => call?.role === "setup");
    const joined: Lane = { kind: "call", title: "setup", spans: setup.flatMap(({ spans }) => spans) };
    return setup.length > 2 ? [joined, ...lanes.filter((lane) => !setup.includes(lane))] : lanes;
  }

  /** While a trial runs, or where it kept only hashes, a call is known by its request alone. */
  private unknownCalls(): Lane[] {
    return this.requests
      .filter(({ sent }) => methodOf(sent) === "tools/call" && !this.placed.has(sent.seq))
      .map((request) => {
        const tool = objectOf(objectOf(request.sent.message).params).name ?? "tools/call";
        const title = `#${clip(stringOf(idOf(request.sent)), 12)} · ${named(tool)}`;
        return { kind: "call", title, spans: [this.spanOf(request)] };
      });
  }

  private fewer(all: readonly Lane[]): Lane[] {
    const lanes = all.filter(({ spans }) => spans.length > 0);
    const proves = ({ spans }: Lane): number => Number(spans.some(({ from }) => this.proof.includes(from)));
    const merged = lanes.toSorted((a, b) => proves(b) - proves(a)).slice(MOST_CALL_LANES);
    const rest = merged.flatMap(({ spans }) => spans).sort((a, b) => a.from - b.from);
    return [
      ...lanes.filter((lane) => !merged.includes(lane)),
      { kind: "call", title: `${merged.length} more calls`, spans: rest },
    ];
  }

  /** A state that looks wrong is read several times, and that is one span. */
  private readings(): Lane {
    const spans: Span[] = [];
    for (const state of this.events.filter(({ kind }) => kind === "state")) {
      const asked = this.requests.filter(
        ({ sent }) => sent.seq > Number(state.after ?? state.seq) && sent.seq < state.seq && !this.placed.has(sent.seq),
      );
      const span = this.place({
        from: asked[0]?.sent.seq ?? state.seq,
        to: state.seq,
        tone: "plain",
        label: String(state.label),
        frames: [state.seq, ...asked.flatMap(framesOf)],
      });
      const last = spans.at(-1);
      if (last?.label === span.label) Object.assign(last, { to: span.to, frames: span.frames });
      else spans.push(span);
    }
    return { kind: "state", title: "state read", spans };
  }

  private api(): Lane {
    const notes = this.events.filter(({ kind }) => kind === "upstream-note");
    const spans = this.events
      .filter(({ kind }) => kind === "upstream")
      .map(({ seq, method, status, failure, write }) => {
        const end = notes.find(({ request }) => request === seq);
        const label = [method, failure ?? status, write].filter(Boolean).join(" ");
        const tone = failure ? "failed" : write ? "ok" : "plain";
        return this.place({ from: seq, to: end?.seq ?? seq, tone, label, frames: end ? [seq, end.seq] : [seq] });
      });
    const marks = this.free(notes).map(({ seq, what }) =>
      this.place({ from: seq, to: seq, tone: "unclear", label: String(what), frames: [seq] }),
    );
    return { kind: "api", title: "upstream API", spans: [...spans, ...marks].sort((a, b) => a.from - b.from) };
  }

  private processes(): Lane[] {
    const shown = this.events.filter(({ kind }) => !UNSHOWN.includes(kind));
    const sessions = [...new Set(shown.flatMap(({ session }) => session ?? []))];
    // What belongs to no session goes with the one that was at work.
    const sessionOf = (event: StoredEvent): unknown =>
      event.session ?? shown.findLast(({ seq, session }) => session && seq < event.seq)?.session ?? sessions[0];
    return (sessions.length > 0 ? sessions : [undefined]).map((session) => {
      const own = shown.filter((event) => sessionOf(event) === session);
      const [start, ready, exit] = ["start", "ready", "exit"].map((kind) => own.find((one) => one.kind === kind));
      const opening = ready ? this.free(own).filter(({ seq }) => seq >= (start?.seq ?? 0) && seq <= ready.seq) : [];
      const frames = opening.map(({ seq }) => seq);
      const span: Span = { from: frames[0] ?? 0, to: frames.at(-1) ?? 0, tone: "plain", label: "start", frames };
      const spans = [...(frames.length > 0 ? [this.place(span)] : []), ...this.marks(own)];
      const name = start?.url !== undefined && start.command === undefined ? "session" : "process";
      const last = exit ?? own.findLast((one) => one.session === session);
      const life: Lane["life"] = [(start ?? own[0])?.seq ?? 0, last?.seq ?? 0];
      return { kind: "process", title: [name, session].filter(Boolean).join(" "), spans, life };
    });
  }

  /** Events of one kind that follow each other are one mark. */
  private marks(own: readonly StoredEvent[]): Span[] {
    const marks: Span[] = [];
    for (const event of this.free(own)) {
      if (this.placed.has(event.seq)) continue;
      const { seq, kind, code, signal, action } = event;
      const request = this.requests.find(({ sent }) => sent === event);
      const label = String(kind === "exit" ? `exit ${signal ?? code}` : (methodOf(event) ?? action ?? kind));
      const tone = TROUBLE.includes(kind) || (kind === "exit" && code !== 0) ? "failed" : "plain";
      const mark = this.place({
        from: seq,
        to: seq,
        tone,
        label: named(label),
        frames: request ? framesOf(request) : [seq],
      });
      const last = marks.at(-1);
      const follows = this.events[this.events.indexOf(event) - 1]?.seq === last?.frames.at(-1);
      if (last?.label === mark.label && follows) last.frames.push(...mark.frames);
      else marks.push(mark);
    }
    return marks;
  }
}
