// Puts a conversation's events together as turns and calls. Hooks may be missing, doubled or out of order.
import { canonical, sha256 } from "../base/json.js";
import type {
  AgentCall,
  CallReport,
  Conversation,
  ConversationEvent,
  Turn,
  TurnReport,
} from "../model/conversation.js";
import type { Stamp } from "../model/event.js";

/** Two hooks that tell of one call, and give no id, come within this time of each other. */
const SAME_CALL_MS = 3000;

/** What later reports add to earlier ones. Only an exact name replaces a name, and no doubt replaces an outcome. */
function merged(earlier: CallReport, later: CallReport): CallReport {
  const { tool, server, outcome, diffs, input, snapshot, ...rest } = later;
  const isWeaker = earlier.kind === "result" && (later.kind === "call" || outcome === "unknown");
  // One hook may take a result that has `isError` for a success.
  const hidesFailure = earlier.kind === "result" && outcome === "ok" && earlier.outcome !== "unknown";
  return {
    ...earlier,
    ...Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== undefined)),
    kind: earlier.kind === "result" ? "result" : later.kind,
    tool: later.isExact ? tool : earlier.tool,
    server: (later.isExact ? server : undefined) ?? earlier.server ?? server,
    outcome: isWeaker || hidesFailure ? earlier.outcome : outcome,
    input: earlier.input ?? input,
    diffs: diffs?.some(({ diff }) => diff) ? diffs : (earlier.diffs ?? diffs),
    snapshot: earlier.snapshot ?? snapshot,
  };
}

const hashOf = ({ input }: CallReport): string => sha256(canonical(input)).slice(0, 16);

class Call implements AgentCall {
  readonly seq: number;
  readonly at: number;
  readonly events: number[] = [];
  hostId?: string;
  type: AgentCall["type"];
  tool: string;
  server?: string;
  outcome: AgentCall["outcome"];
  exitCode?: number;
  ms?: number;
  inputHash: string;
  /** The hooks that have told of its end. */
  readonly told: Array<string | undefined> = [];

  constructor(
    readonly n: number,
    readonly turn: number,
    first: CallReport & Stamp,
    private readonly event: Conversation["event"],
  ) {
    this.seq = first.seq;
    // A result alone is told as the call ends.
    this.at = first.kind === "call" ? first.at : first.at - (first.ms ?? 0);
    this.type = first.type;
    this.tool = first.tool;
    this.outcome = first.outcome;
    this.inputHash = hashOf(first);
  }

  add(report: CallReport & Stamp): void {
    const wasAnnounced = this.events.length > 0 && this.told.length === 0;
    this.events.push(report.seq);
    const { id, tool, server, outcome, exitCode, ms } = this.events.length === 1 ? report : this.report();
    Object.assign(this, { hostId: id, tool, server, outcome, exitCode });
    if (report.kind !== "result") return;
    this.told.push(report.via);
    this.ms = ms ?? this.ms ?? (wasAnnounced ? Math.round(report.at - this.at) : undefined);
  }

  report(): CallReport {
    return this.events.map((seq) => this.event(seq) as CallReport).reduce(merged);
  }
}

export class Outline {
  readonly turns: Turn[] = [];
  readonly calls: Call[] = [];
  readonly texts: Map<string, number> = new Map();
  private readonly byId = new Map<string, Call>();
  /** The event with the latest snapshot from outside a turn. */
  private atRest: number | undefined;

  constructor(private readonly event: Conversation["event"]) {}

  /** Whether a report would add nothing: it amends a call that is not known, or its hook has told of the call before. */
  isNeedless({ id, amends, via }: CallReport): boolean {
    const call = id === undefined ? undefined : this.byId.get(id);
    return call ? via !== undefined && call.told.includes(via) : amends === true;
  }

  add(event: ConversationEvent): void {
    if (event.kind === "call" || event.kind === "result") this.addCall(event);
    else if (event.kind === "turn" || event.kind === "turn-end" || event.kind === "idle") this.addTurn(event);
    for (const { hash, text } of Object.values(("snapshot" in event && event.snapshot?.specs) || {}))
      if (text !== undefined && !this.texts.has(hash)) this.texts.set(hash, event.seq);
  }

  private begin({ seq, at, turn: hostId }: Stamp & { turn?: string }): Turn {
    const turn = { n: this.turns.length + 1, seq, at, hostId, hasEnded: false, calls: [], before: this.atRest };
    this.turns.push(turn);
    return turn;
  }

  /** The turn that an event belongs to. Where no hook told of its start, it begins here. */
  private turnOf(event: Stamp & { turn?: string }): Turn {
    const last = this.turns.at(-1);
    if (event.turn === undefined || last?.hostId === undefined)
      return last && !last.hasEnded ? last : this.begin(event);
    return this.turns.findLast(({ hostId }) => hostId === event.turn) ?? this.begin(event);
  }

  private addTurn(event: TurnReport & Stamp): void {
    const snapshot = event.snapshot && event.seq;
    const last = this.turns.at(-1);
    if (event.kind === "turn") {
      const isTold = event.turn !== undefined && last?.hostId === event.turn;
      // A turn that is interrupted has no end of its own.
      if (last && !isTold && !last.hasEnded) last.after = snapshot;
      const turn = isTold && last ? last : this.begin(event);
      if (turn.calls.length === 0) turn.before = snapshot;
      if (event.prompt !== undefined) turn.promptEvent = event.seq;
      return;
    }
    if (event.kind === "turn-end") {
      const isTold = last?.hasEnded && (event.turn === undefined || event.turn === last.hostId);
      Object.assign(isTold ? last : this.turnOf(event), { hasEnded: true, after: snapshot });
    }
    this.atRest = snapshot;
  }

  private addCall(report: CallReport & Stamp): void {
    let call = this.named(report) ?? this.alike(report);
    if (!call) {
      const turn = this.turnOf(report);
      call = new Call(this.calls.length + 1, turn.n, report, this.event);
      this.calls.push(call);
      turn.calls.push(call);
    }
    call.add(report);
    if (report.id !== undefined) this.byId.set(report.id, call);
  }

  /** A model may use an id again. The input can differ only between the start of a call and its end, by another hook. */
  private named(report: CallReport): Call | undefined {
    const call = report.id === undefined ? undefined : this.byId.get(report.id);
    if (!call || report.via !== undefined) return call;
    if (report.kind === "call") return call.told.length === 0 && call.inputHash === hashOf(report) ? call : undefined;
    return call.told.every((via) => via !== undefined) || call.inputHash === hashOf(report) ? call : undefined;
  }

  /** The call of this turn that a result is about, where no id says so. */
  private alike(report: CallReport & Stamp): Call | undefined {
    if (report.kind !== "result" || (report.id !== undefined && report.via === undefined)) return undefined;
    const hash = hashOf(report);
    const isSame = (call: Call): boolean =>
      call.inputHash === hash &&
      call.tool === report.tool &&
      (call.server ?? report.server) === (report.server ?? call.server) &&
      (call.hostId === undefined || report.id === undefined);
    const isOpen = (call: Call): boolean =>
      call.told.length === 0 ||
      (report.via !== undefined &&
        !call.told.includes(report.via) &&
        report.at - call.at - (call.ms ?? 0) < SAME_CALL_MS);
    return (this.turns.at(-1)?.calls as Call[] | undefined)?.findLast((call) => isOpen(call) && isSame(call));
  }
}
