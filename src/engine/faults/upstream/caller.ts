// The calls of a trial whose API fails. They share a process for as long as that is fit for the next.

import { until } from "../../base/wait.js";
import { WAITS } from "../../base/waits.js";
import { Inconclusive } from "../../model/event.js";
import { setupOf } from "../../model/history.js";
import { FAILURES, type FailureName } from "../../model/upstream.js";
import { type Episode, episodeOf, worked } from "../../oracle/upstream/episodes.js";
import type { ApiUse, Need } from "../../oracle/upstream/needs.js";
import { isIndirect } from "../../oracle/upstream/needs.js";
import { usesSlot } from "../../plan/placeholders.js";
import type { PendingCall } from "../../trial/caller.js";
import { repeatSetupCall } from "../../trial/setup.js";
import { terminate } from "../../trial/steps.js";
import type { Trial } from "../../trial/trial.js";
import { Injection } from "../../upstream/injection.js";
import type { StandIn } from "../../upstream/stand-in.js";

/**
 * The most that one failure comes to. `callFailing` makes its call again in a new process. `recover` calls at once and
 * after each pause, and then in a new process.
 */
export const MOST_PER_FAILURE: { calls: number; starts: number } = { calls: 2 + WAITS.lockMs.length + 2, starts: 2 };

export class ApiCaller {
  readonly api: ApiUse;
  readonly standIn: StandIn;
  /** How many calls got no answer. */
  hangs = 0;
  /** The process is not to be called again. */
  private isSpent = false;
  /** It has made no call, so it remembers no answer. */
  private isFresh = false;
  /** A call was seen to be served from memory. */
  private remembers = false;
  private isPatient = true;
  private readonly restore: (() => void) | undefined;

  constructor(readonly trial: Trial) {
    const { standIn, baseline, history } = trial;
    if (!standIn || !baseline.api) throw new Error("A fault of the API needs a stand-in, and a call that uses it.");
    [this.api, this.standIn] = [baseline.api, standIn];
    // Alike calls, such as the delete of one record, must each find the API as setup left it.
    this.restore = usesSlot(history.scenario?.call, "token") ? undefined : standIn.api.snapshot();
  }

  /** Makes a call in which `need` fails `most` times. Absent where the call did not send that request. */
  async callFailing(need: Need, failure: FailureName, most: number): Promise<Episode | undefined> {
    for (;;) {
      const { pending, injection, wasFresh } = await this.send(need, failure, most);
      const episode = await this.finish(pending, () => failure === "refused" || injection.hits > 0);
      if (episode.failure || !episode.attempt.reply) return episode;
      if (wasFresh || isIndirect(need)) return undefined;
      this.remembers = true;
    }
  }

  /** Sends a call, with the failure in force. */
  async send(
    need: Need,
    failure: FailureName,
    most: number,
  ): Promise<{ pending: PendingCall; injection: Injection; wasFresh: boolean }> {
    const { standIn, trial } = this;
    await this.prepare(this.remembers && !this.isFresh);
    const wasFresh = this.isFresh;
    const before = this.api.needs.slice(0, this.api.needs.indexOf(need)).findLast((need) => !isIndirect(need));
    const injection = new Injection(failure === "refused" ? (before ?? need) : need, failure, most);
    if (failure === "refused") {
      standIn.closeIdle();
      if (!before) standIn.refuse();
      // By its answer, the target has seen its connections close.
      await trial.session.roundTrip();
    }
    standIn.injection = injection;
    trial.fired(
      `For the next call, ${most === 1 ? "once" : "for good"}: to ${need.endpoint}, the API ${FAILURES[failure].told}.`,
    );
    this.isFresh = false;
    return { pending: trial.send(), injection, wasFresh };
  }

  /** With the API healthy, calls until one works. A breaker gets time to close; after that, a new process is tried. */
  async recover(): Promise<void> {
    if (this.isSpent) return;
    for (const ms of [0, ...(this.isPatient ? this.trial.context.waits.lockMs : [])]) {
      if (ms > 0) await this.trial.whileIdle(this.trial.pause(ms));
      if (worked(await this.callHealthy()) || this.isSpent) return;
    }
    [this.isPatient, this.isSpent] = [false, true];
    if (!worked(await this.callHealthy()))
      throw new Inconclusive(
        "With the API healthy, the call fails when it is made again, even in a new process. Make each call succeed, as with {{token}}.",
      );
  }

  /** For a process that may rightly remember what it was just told. */
  retire(): void {
    this.isSpent = true;
  }

  /** A timer that a failure left behind says nothing of how the target treats its client's leaving. */
  async end(): Promise<void> {
    await this.trial.session.leave({ briefly: true });
  }

  private async callHealthy(): Promise<Episode> {
    await this.prepare(false);
    this.isFresh = false;
    const pending = this.trial.send();
    return this.finish(pending, () => episodeOf(this.trial.history, pending.call, this.api).unmet.length === 0);
  }

  private async prepare(needsNewProcess: boolean): Promise<void> {
    const { trial } = this;
    if (this.isSpent || needsNewProcess) {
      await this.end();
      await trial.start();
      for (const call of setupOf(trial.history).filter(({ n }) => !trial.setupAgain.includes(n)))
        await repeatSetupCall(trial, call);
      [this.isSpent, this.isFresh] = [false, true];
    }
    this.restore?.();
  }

  /** `hasArrived`: whether the requests that the call sends after its reply have. */
  private async finish(pending: PendingCall, hasArrived: () => boolean): Promise<Episode> {
    const { trial, standIn } = this;
    const answer = await trial.whileIdle(pending.answer);
    trial.signal.throwIfAborted();
    if (answer.kind === "none" && answer.why !== "timeout") await trial.answered(pending);
    if (answer.kind === "none") {
      this.hangs++;
      this.isSpent = true;
      await terminate(trial);
    } else if (this.api.needs.some(({ isLate }) => isLate)) {
      const { lagMs } = trial.baseline;
      await until(hasArrived, 2 * lagMs + trial.context.waits.settleMs.reduce((sum, ms) => sum + ms, 0), trial.signal);
      // A refused request leaves no trace, so it gets the time that it took in the control.
      if (standIn.injection?.failure === "refused") await trial.pause(2 * lagMs + 100);
    }
    standIn.endSilence();
    await standIn.heal();
    return episodeOf(trial.history, pending.call, this.api);
  }
}
