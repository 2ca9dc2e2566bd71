import type { JsonObject } from "../base/json.js";
import { named } from "../base/quote.js";
import { Inconclusive, Skipped } from "../model/event.js";
import { succeeded } from "../model/history.js";
import { isAnsweredAsUsual } from "../oracle/sessions.js";
import { NoHandshake } from "../protocol/handshake.js";
import { problemOf } from "../protocol/peer.js";
import type { Session } from "../protocol/session.js";
import type { PendingCall } from "./caller.js";
import { allAnswered, queuedLimit } from "./steps.js";
import type { Trial } from "./trial.js";

/** Several clients of one HTTP server. The trial's steps act through whichever was named last. */
export class Clients {
  /** The trial's own session, which has made the setup calls. */
  readonly first: Session;
  private readonly firstSetup: JsonObject[];
  /** The replies of those that made the setup calls for themselves. */
  private readonly ownSetups = new Map<Session, JsonObject[]>();
  /** Set once the first session's setup has not done for another. */
  private needsOwnSetup = false;

  constructor(private readonly trial: Trial) {
    this.first = trial.session;
    this.firstSetup = trial.caller.setupResults;
  }

  use(session: Session): void {
    this.trial.chosen = session;
    this.trial.caller.setupResults = this.ownSetups.get(session) ?? this.firstSetup;
  }

  /** A refusal ends the trial. The checks say whether it is a finding. */
  async join(): Promise<Session> {
    const { trial } = this;
    const before = trial.session;
    const session = await trial.join().catch(async (error) => {
      this.use(before);
      if (!(error instanceof NoHandshake)) throw error;
      trial.historyWriter.record({ kind: "no-session", session: trial.sessions.length, reason: error.message });
      // If the newcomer was the death of it, that should be in the history.
      await before.roundTrip();
      throw new Skipped(`A further session could not be opened: ${error.message}`);
    });
    this.use(session);
    return session;
  }

  /** Makes the setup calls in this session too. One that fails has made something shared, so its first reply stands. */
  async setUp(session: Session): Promise<void> {
    const { trial } = this;
    const results: JsonObject[] = [];
    this.ownSetups.set(session, results);
    this.use(session);
    for (const [index, step] of (trial.history.scenario?.setup ?? []).entries()) {
      const { attempt } = await trial.call(trial.caller.prepare(session, "setup", step));
      if (!succeeded(attempt)) results[index] = this.firstSetup[index] ?? {};
    }
  }

  /**
   * Makes the call. Setup may choose something for its session alone, or make what ends with that session, so on scratch
   * data a refusal is followed by the session's own setup and one more call. Not sooner: where setup makes shared
   * records, a second would get in the way.
   */
  async callWithSetup(session: Session): Promise<PendingCall> {
    const { history, context } = this.trial;
    const lacksSetup = (): boolean => Boolean(history.scenario?.setup.length) && !this.ownSetups.has(session);
    const isOwn = history.scenario?.expect.private || this.needsOwnSetup;
    if (isOwn && lacksSetup()) await this.setUp(session);
    const pending = await this.call(session);
    if (this.wasServed(pending) || !lacksSetup() || !context.isolated) return pending;
    this.needsOwnSetup = true;
    return this.callWithSetup(session);
  }

  wasServed({ call }: PendingCall): boolean {
    return isAnsweredAsUsual(call, this.trial.history, this.trial.baseline);
  }

  /** Ends a session as a client does. The server, which has others, is to stay. */
  async disconnect(session: Session): Promise<void> {
    session.act("disconnect");
    await session.peer.link?.close();
    session.over ||= !session.tree;
  }

  /** Sees that a session is still served, with a request that calls no tool. */
  async check(session: Session): Promise<void> {
    this.use(session);
    const problem = problemOf(await session.roundTrip());
    if (problem) throw new Inconclusive(`A session's request got ${named(problem)}.`);
  }

  call(session: Session): Promise<PendingCall> {
    this.use(session);
    return this.trial.call();
  }

  /** Sends `each` calls from every session at once, under the same request ids, and waits for them. */
  async callTogether(sessions: readonly Session[], each: number): Promise<PendingCall[]> {
    const { trial } = this;
    const timeoutMs = queuedLimit(trial, each * sessions.length);
    const calls = Array.from({ length: each }, () => sessions)
      .flat()
      .map((session) => {
        this.use(session);
        return { session, call: trial.nextCall() };
      });
    alignIds(sessions);
    const pending = calls.map(({ session, call }) => trial.send(call, { timeoutMs }, session));
    await allAnswered(trial, pending);
    return pending;
  }

  async observe(session: Session, label: string): Promise<void> {
    this.use(session);
    await this.trial.observe(label);
  }
}

/** Makes the next request of each session bear the same id. */
export function alignIds(sessions: readonly Session[]): void {
  const id = Math.max(...sessions.map(({ peer }) => peer.nextId));
  for (const { peer } of sessions) peer.nextId = id;
}
