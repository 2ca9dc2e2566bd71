import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { fillText, usesSlot } from "../plan/placeholders.js";
import { observerOf, type Scenario } from "../plan/plan.js";
import type { Observe } from "../plan/schema.js";
import { messageOf } from "../refusal.js";
import type { Baseline } from "../state/baseline.js";
import { named, quote } from "../text/quote.js";
import { sleep } from "../wait.js";
import { Inconclusive } from "../wire/events.js";
import { NoHandshake, Redial } from "../wire/handshake.js";
import { freePort } from "../wire/http/ports.js";
import type { Command } from "../wire/process-tree.js";
import type { Scratch } from "../wire/scratch.js";
import { Session } from "../wire/session.js";
import { Caller, type CallOptions, type Flight } from "./caller.js";
import { type Call, type History, replyText, succeeded } from "./history.js";
import { type EventSink, Journal } from "./journal.js";
import { readState } from "./observer.js";
import type { Stage } from "./stage.js";

/** A start that has not finished by now is waiting, not working, and gives its core to another. */
const BUSY_START_MS = 1000;

export interface TrialSetting {
  stage: Stage;
  scratch: Scratch;
  /** What the controls have taught so far. */
  baseline: Baseline;
  sink: EventSink;
  signal: AbortSignal;
  /** Gives the target a home and a temporary folder of its own. */
  scratchHome?: boolean;
  /** Declares roots, sampling and elicitation, and answers none. */
  ignoreRequests?: boolean;
}

/** What a fault or a control acts through. It owns the trial's folder and sessions; the runner releases them. */
export class Trial {
  readonly stage: Stage;
  readonly scratch: Scratch;
  readonly baseline: Baseline;
  readonly dir: string;
  readonly journal: Journal;
  readonly caller: Caller;
  readonly observer: Observe | undefined;
  readonly sessions: Session[] = [];
  /** Aborts when the run is stopped or the trial cannot go on. */
  readonly signal: AbortSignal;
  private readonly controller = new AbortController();
  private port: number | undefined;

  constructor(
    readonly history: History,
    private readonly setting: TrialSetting,
  ) {
    ({ stage: this.stage, scratch: this.scratch, baseline: this.baseline } = setting);
    this.dir = history.dir;
    this.signal = AbortSignal.any([setting.signal, this.controller.signal]);
    this.journal = new Journal(history, this.stage.redactor, setting.sink, (reason) => this.abort(reason));
    this.caller = new Caller(this.stage, this.journal, () => ({ dir: this.dir, port: this.port }));
    this.observer = history.scenario && observerOf(this.stage.plan, history.scenario);
  }

  /** The latest session. */
  get session(): Session {
    const session = this.sessions.at(-1);
    if (!session) throw new Error("No session has been started.");
    return session;
  }

  get retries(): number {
    return this.stage.plan.limits.retries;
  }

  abort(reason: string): void {
    this.controller.abort(new Inconclusive(reason));
  }

  /** Records that the fault reached the target. A fault's trial without this is inconclusive. */
  fired(detail: string): void {
    this.journal.record({ kind: "fired", detail });
  }

  pause(ms: number): Promise<void> {
    return sleep(ms, this.signal);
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

  /** Starts the target, or connects to it. Throws `NoHandshake`. `wrap` changes the command for this start alone. */
  async start(wrap: (command: Command) => Command = (command) => command): Promise<Session> {
    // A trial that is under way goes first, so that its waits overlap the starts of later ones.
    const release = await this.stage.starts.take(this.sessions.length > 0);
    const timer = setTimeout(release, BUSY_START_MS);
    try {
      for (;;) {
        const session = await this.newSession(wrap);
        try {
          const greeting = await session.open();
          this.history.greeting ??= this.stage.redactor.value(greeting);
          this.stage.dialect = session.dialect;
          return session;
        } catch (error) {
          await session.destroy();
          this.signal.throwIfAborted();
          if (!(error instanceof Redial)) throw error;
          this.stage.dialect = { ...this.stage.dialect, ...error.dialect };
        }
      }
    } finally {
      clearTimeout(timer);
      release();
    }
  }

  /** Leaves the sessions still open and starts the target again on the same `{{dir}}`. */
  async restart(): Promise<void> {
    await this.leave();
    try {
      await this.start();
    } catch (error) {
      if (!(error instanceof NoHandshake)) throw error;
      this.journal.record({ kind: "no-start", session: this.sessions.length, reason: error.message });
      throw new Inconclusive(`The target did not start again: ${error.message}`);
    }
  }

  async leave(): Promise<void> {
    await Promise.all(this.sessions.map((session) => session.leave({ briefly: this.stage.lingers })));
  }

  async runSetup(): Promise<void> {
    for (const [index, step] of (this.history.scenario?.setup ?? []).entries()) {
      const { attempt, answer } = this.send(this.caller.prepare(this.session, "setup", step));
      await answer;
      if (succeeded(attempt)) continue;
      const problem = attempt.reply ? quote(replyText(attempt), 300) : "no answer";
      throw new Inconclusive(`Setup call ${index} (${named(step.tool)}) failed: ${problem}`);
    }
  }

  /** The scenario's next logical call, not yet sent. */
  nextCall(options?: CallOptions): Call {
    if (!this.history.scenario) throw new Error("A survey makes no calls.");
    return this.caller.prepare(this.session, "call", this.history.scenario.call, options);
  }

  send(call: Call = this.nextCall(), options?: Parameters<Caller["send"]>[3], session: Session = this.session): Flight {
    this.signal.throwIfAborted();
    return this.caller.send(session, this.sessions.indexOf(session) + 1, call, options);
  }

  /** Sends a call and waits. With no answer the trial cannot go on; the checks say whether that is a finding. */
  async call(call: Call = this.nextCall()): Promise<Flight> {
    return this.answered(this.send(call));
  }

  async answered(flight: Flight): Promise<Flight> {
    if ((await flight.answer).kind === "none") throw new Inconclusive(`${named(flight.call.tool)} got no answer.`);
    return flight;
  }

  /** Reads the state into the history, if the scenario has an observer. */
  async observe(label: string, judged?: boolean): Promise<void> {
    if (!this.observer) return;
    const { lagMs } = this.baseline;
    if (lagMs > 0 && this.history.calls.length > 0) await this.pause(lagMs + 50);
    const after = this.journal.seq;
    const parts = await readState(this, this.observer);
    this.journal.record({ kind: "state", label, by: this.observer.files ? "files" : "query", parts, after, judged });
  }

  private async newSession(wrap: (command: Command) => Command): Promise<Session> {
    const { stage, setting } = this;
    if (usesSlot([stage.plan.target, this.history.scenario], "port")) this.port = await freePort();
    this.signal.throwIfAborted();
    const lookup = this.caller.lookup();
    const home = join(dirname(this.dir), "home");
    if (setting.scratchHome) mkdirSync(home, { recursive: true });
    const command = stage.command(lookup, setting.scratchHome ? { HOME: home, TMPDIR: home } : {});
    const index = this.sessions.length + 1;
    const session = new Session({
      ...stage.plan.limits,
      command: command && wrap(command),
      endpoint: stage.endpoint(lookup),
      dialect: stage.dialect,
      pinned: stage.plan.target.protocol,
      scratch: this.scratch,
      redactor: stage.redactor,
      signal: this.signal,
      ignoreRequests: setting.ignoreRequests,
      record: (event) => this.journal.record({ ...event, session: index }),
      abort: (reason) => this.abort(reason),
    });
    this.sessions.push(session);
    return session;
  }
}
