import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { named } from "../base/quote.js";
import { messageOf } from "../base/user-error.js";
import { sleep } from "../base/wait.js";
import { Inconclusive } from "../model/event.js";
import { type Call, type FileChange, type History, isPortTaken } from "../model/history.js";
import type { Observe, Scenario, ToolCall } from "../model/plan.js";
import type { Baseline } from "../oracle/baseline.js";
import { isContained } from "../plan/containment.js";
import { fillText, usesSlot } from "../plan/placeholders.js";
import { observerOf } from "../plan/plan.js";
import { onceIdle } from "../process/idle.js";
import { freePort } from "../process/ports.js";
import type { Command } from "../process/process-tree.js";
import type { Scratch } from "../process/scratch.js";
import { NoHandshake, Redial } from "../protocol/handshake.js";
import { Session, type SessionOwner } from "../protocol/session.js";
import { OFFLINE_LAUNCHERS, scratchHome } from "../upstream/environment.js";
import type { UpstreamNetwork } from "../upstream/network.js";
import type { StandIn } from "../upstream/stand-in.js";
import { Caller, type CallOptions, type PendingCall } from "./caller.js";
import { type Confinement, startedIn } from "./confinement.js";
import { type EventSink, HistoryWriter } from "./history-writer.js";
import type { Resource } from "./resources.js";
import { startAgain } from "./restart.js";
import type { RunContext } from "./run-context.js";
import { setUpAgain } from "./setup.js";
import type { Handover, Spare } from "./spare.js";
import type { Stepper } from "./stepper.js";
import { TrialObserver } from "./trial-observer.js";
import type { Turn } from "./turn.js";

const MOST_PORTS = 3;

export interface TrialSetting {
  context: RunContext;
  scratch: Scratch;
  /** What the controls have taught so far. */
  baseline: Baseline;
  sink: EventSink;
  signal: AbortSignal;
  /** Gives the target a home and a temporary folder of its own. */
  scratchHome?: boolean;
  /** Declares roots, sampling and elicitation, and answers none. */
  ignoreRequests?: boolean;
  /** Where the plan has `upstream`. */
  network?: UpstreamNetwork;
  /** Where it takes turns with other trials on the same data. */
  turn?: Turn;
  /** Of the trials that wait to start, those of the lowest rank go first. Default 0. */
  rank?: number;
  handover?: Handover;
}

/** What differs in one start. */
export interface StartOptions {
  wrap?(command: Command): Command;
  startMs?: number;
}

/** What a workload acts through. It owns the trial's sessions; the runner releases them, and its resources. */
export class Trial {
  readonly context: RunContext;
  readonly scratch: Scratch;
  readonly baseline: Baseline;
  readonly dir: string;
  readonly historyWriter: HistoryWriter;
  readonly caller: Caller;
  readonly observer: Observe | undefined;
  readonly sessions: Session[] = [];
  /** Aborts when the run is stopped or the trial cannot go on. */
  readonly signal: AbortSignal;
  readonly reader: TrialObserver;
  /** Where the workload asks for tracing. Every start of the target then goes through it. */
  stepper: Stepper | undefined;
  /** Where the plan has `upstream`. */
  standIn: StandIn | undefined;
  /** Where the plan has `confine`. */
  confinement: Confinement | undefined;
  /** Of several sessions of one server, the one that steps act through. */
  chosen: Session | undefined;
  /** The numbers of the setup calls that each process after the first is given too. */
  setupAgain: readonly number[];
  /** Whether a start is one of `target.previous`. */
  runsPrevious = false;
  /** Set where the state rightly need not be one that `expect.invariant` is true of. */
  skipsInvariant = false;
  private readonly controller = new AbortController();
  private port: number | undefined;

  constructor(
    readonly history: History,
    private readonly setting: TrialSetting,
    resources: readonly Resource[],
  ) {
    ({ context: this.context, scratch: this.scratch, baseline: this.baseline } = setting);
    this.dir = history.dir;
    this.setupAgain = this.baseline.setupAgain;
    this.signal = AbortSignal.any([setting.signal, this.controller.signal]);
    this.historyWriter = new HistoryWriter(history, this.context.redactor, setting.sink, (reason) =>
      this.abort(reason),
    );
    this.caller = new Caller(this.context, this.historyWriter, () =>
      Object.assign({ port: this.port }, ...resources.map(({ slots }) => slots)),
    );
    this.observer = history.scenario && observerOf(this.context.plan, history.scenario);
    this.reader = new TrialObserver(this, this.observer);
  }

  /** The latest session, unless another has been chosen since. */
  get session(): Session {
    const session = this.chosen ?? this.sessions.at(-1);
    if (!session) throw new Error("No session has been started.");
    return session;
  }

  /** What knows the command and the dialect of the version that is started next. */
  private get version(): RunContext {
    return (this.runsPrevious && this.context.previous) || this.context;
  }

  get retries(): number {
    return this.context.plan.limits.retries;
  }

  abort(reason: string): void {
    this.controller.abort(new Inconclusive(reason));
  }

  /** Marks a fault's step in the timeline. Coverage is derived from what happened, never from this. */
  fired(detail: string): void {
    this.historyWriter.record({ kind: "fired", detail });
  }

  pause(ms: number): Promise<void> {
    return sleep(ms, this.signal);
  }

  /** Waits for what takes long only because the target is waiting too. */
  whileIdle<T>(waiting: Promise<T>): Promise<T> {
    return this.setting.turn?.whileIdle(waiting, 2 * this.baseline.callMs) ?? waiting;
  }

  /** A command as it is run in this trial: beside a stand-in, led to that, and offline with a scratch home. */
  placed(command: Command): Command {
    const { standIn, confinement, context } = this;
    if (!standIn) return command;
    const home =
      context.forward && !confinement
        ? {}
        : scratchHome(this.home(), context.variables.home, context.place.environment);
    const isOwn = ([name]: [string, string]): boolean => name in context.plan.target.env;
    const ours = Object.entries({ ...OFFLINE_LAUNCHERS, ...home }).filter((entry) => !isOwn(entry));
    const led = standIn.lead({ ...command, env: { ...command.env, ...Object.fromEntries(ours) } }, this.port);
    return confinement?.enter(led) ?? led;
  }

  writeFiles(files: Scenario["files"]): void {
    for (const [name, content] of Object.entries(files)) {
      const lookup = this.caller.lookup();
      const path = resolve(this.dir, fillText(name, lookup));
      if (!path.startsWith(this.dir + sep)) throw new Inconclusive(`The file ${named(name)} is not inside {{dir}}.`);
      try {
        mkdirSync(name.endsWith("/") ? path : dirname(path), { recursive: true });
        if (!name.endsWith("/")) writeFileSync(path, fillText(content, lookup));
      } catch (error) {
        throw new Inconclusive(`The file ${named(name)} cannot be written: ${messageOf(error)}`);
      }
    }
  }

  /** Starts the target, or connects to it. Throws `NoHandshake`. */
  async start(options: StartOptions = {}): Promise<Session> {
    const session = await this.open(options);
    await setUpAgain(this);
    return session;
  }

  /** In place of the first start. */
  takeOver(spare: Spare): void {
    const session = spare.handTo(this.ownerOf(1));
    this.sessions.push(session);
    this.history.serverInfo = this.context.redactor.value(session.serverInfo);
  }

  /** Opens a further session on the HTTP server that is running. Throws `NoHandshake`. */
  async join(): Promise<Session> {
    const session = this.addSession(undefined);
    try {
      await session.open();
      return session;
    } catch (error) {
      await session.destroy();
      this.signal.throwIfAborted();
      throw error;
    }
  }

  /** Leaves the sessions still open and starts the target again on the same `{{dir}}`. */
  async restart(): Promise<void> {
    await this.leave();
    await startAgain(this);
  }

  async leave(): Promise<void> {
    await Promise.all(this.sessions.map((session) => session.leave({ briefly: this.context.lingers })));
  }

  /** The next logical call, not yet sent: the scenario's, unless the workload has calls of other tools. */
  nextCall(options?: CallOptions, template: ToolCall | undefined = this.history.scenario?.call): Call {
    if (!template) throw new Error("A survey makes no calls.");
    return this.caller.prepare(this.session, "call", template, options);
  }

  send(
    call: Call = this.nextCall(),
    options?: Parameters<Caller["send"]>[3],
    session: Session = this.session,
  ): PendingCall {
    this.signal.throwIfAborted();
    return this.caller.send(session, this.sessions.indexOf(session) + 1, call, options);
  }

  /** Sends a call and waits. With no answer the trial cannot go on; the checks say whether that is a finding. */
  async call(call: Call = this.nextCall()): Promise<PendingCall> {
    return this.answered(this.send(call));
  }

  async answered(pending: PendingCall): Promise<PendingCall> {
    if ((await pending.answer).kind === "none") throw new Inconclusive(`${named(pending.call.tool)} got no answer.`);
    return pending;
  }

  /** Reads the state into the history, if the scenario has an observer or an invariant. */
  async observe(label: string, judged?: boolean, mayAskAhead: boolean = false): Promise<void> {
    if (!this.observer && !this.history.scenario?.expect.invariant) return;
    const { lagMs } = this.baseline;
    if (lagMs > 0 && this.history.calls.length > 0) await this.pause(lagMs + 50);
    const after = this.historyWriter.seq;
    const reading = await this.reader.read(mayAskAhead);
    const invariant = this.runsPrevious || this.skipsInvariant ? undefined : reading.invariant;
    this.historyWriter.record({ kind: "state", label, ...reading, invariant, after, judged });
  }

  /** Notes which files have changed since the first look. With `unless`, only if they differ from that earlier note. */
  noteFiles(label: string, unless?: readonly FileChange[]): FileChange[] {
    const changed = this.reader.changedFiles();
    if (JSON.stringify(changed) !== JSON.stringify(unless))
      this.historyWriter.record({ kind: "files", label, changed });
    return changed;
  }

  private async open(options: StartOptions): Promise<Session> {
    // A trial that is under way goes first, so that its waits overlap the starts of later ones.
    const release = await this.context.starts.take(this.sessions.length > 0 ? "first" : this.setting.rank);
    const stopWatching = onceIdle(() => this.sessions.at(-1)?.tree, release);
    try {
      for (let portsLost = 0; ; ) {
        const session = await this.newSession(options);
        try {
          const serverInfo = await session.open();
          if (!this.runsPrevious) this.history.serverInfo ??= this.context.redactor.value(serverInfo);
          this.version.dialect = session.dialect;
          return session;
        } catch (error) {
          await session.destroy();
          this.signal.throwIfAborted();
          // Another program may take a free port before the target has bound it.
          const lostPort = error instanceof NoHandshake && this.port !== undefined && isPortTaken(error.message);
          if (lostPort && ++portsLost < MOST_PORTS) continue;
          if (!(error instanceof Redial)) throw error;
          this.version.dialect = { ...this.version.dialect, ...error.dialect };
        }
      }
    } finally {
      stopWatching();
      release();
    }
  }

  private async newSession({ wrap = (command) => command, startMs }: StartOptions): Promise<Session> {
    const { context } = this;
    if (usesSlot([context.plan.target, this.history.scenario], "port")) this.port = await freePort();
    this.signal.throwIfAborted();
    const lookup = this.caller.lookup();
    const own = this.version.command(lookup, this.extraEnv());
    const isInScratch = isContained(context.plan) && this.version.plan.target.cwd === ".";
    const command = own && this.placed(isInScratch ? startedIn(this.dir, own) : own);
    return this.addSession(command && wrap(this.stepper?.tracer.wrap(command) ?? command), startMs);
  }

  private extraEnv(): Record<string, string> {
    if (this.setting.scratchHome) return { HOME: this.home(), TMPDIR: this.home() };
    // Whatever a confined target writes counts as its state. And `slow-start` goes by the quicker start of `once`.
    const isCold =
      isContained(this.context.plan) || (this.history.label.control === "once" && this.sessions.length > 0);
    // From Node 22 on, later starts then skip compiling.
    return isCold ? {} : { NODE_COMPILE_CACHE: join(this.scratch.root, "compile-cache") };
  }

  private home(): string {
    const home = join(dirname(this.dir), "home");
    mkdirSync(home, { recursive: true });
    return home;
  }

  private addSession(command: Command | undefined, startMs: number = this.context.plan.limits.startMs): Session {
    const { context, setting } = this;
    this.signal.throwIfAborted();
    const index = this.sessions.length + 1;
    if (this.runsPrevious) this.historyWriter.record({ kind: "previous", session: index });
    const endpoint = context.endpoint(this.caller.lookup());
    const session = new Session({
      ...context.plan.limits,
      startMs,
      command,
      endpoint: endpoint && { ...endpoint, dial: setting.network?.dial },
      dialect: this.version.dialect,
      pinned: this.version.plan.target.protocol,
      root: this.dir,
      ifUnable: context.plan.faults === "default" ? "skipped" : "inconclusive",
      scratch: this.scratch,
      redactor: context.redactor,
      ignoreRequests: setting.ignoreRequests,
      ...this.ownerOf(index),
    });
    this.sessions.push(session);
    this.chosen = undefined;
    return session;
  }

  private ownerOf(session: number): Required<SessionOwner> {
    const { plan, waits } = this.context;
    return {
      // A call in flight may be finished first.
      exitMs: (plan.limits.exitMs ?? waits.exitMs) + Math.round(this.baseline.callMs),
      signal: this.signal,
      record: (event) => this.historyWriter.record({ ...event, session }),
      abort: (reason) => this.abort(reason),
    };
  }
}
