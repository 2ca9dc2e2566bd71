import type { JsonObject } from "../base/json.js";
import { type Call, callsOf, type FileChange, type History, type Observation, type Source } from "../model/history.js";
import { type Observe, WIDTH } from "../model/plan.js";
import type { IsIgnored } from "../observers/files.js";
import { FolderWatch } from "../observers/folder-watch.js";
import { evaluateInvariant } from "../observers/invariant.js";
import { readOnce } from "../observers/list.js";
import type { ObserverHost, Reading } from "../observers/observer.js";
import { readUpstream } from "../observers/upstream.js";
import { ignoreMatcher } from "../oracle/ignore.js";
import { fillText, isPerCall, type Lookup, placeholdersIn } from "../plan/placeholders.js";
import { safeEnvironment } from "../process/environment.js";
import type { Command } from "../process/process-tree.js";
import { runCommand } from "../process/run-command.js";
import type { Scratch } from "../process/scratch.js";
import { FollowedRequest } from "../protocol/followed-request.js";
import { MAX_FRAME_BYTES } from "../protocol/framing.js";
import type { Session } from "../protocol/session.js";
import type { StandIn } from "../upstream/stand-in.js";
import type { Caller } from "./caller.js";
import type { RunContext } from "./run-context.js";

/** What reading needs of a trial. */
export interface Observed {
  history: History;
  context: RunContext;
  scratch: Scratch;
  caller: Pick<Caller, "lookup" | "token" | "fill">;
  session: Session;
  signal: AbortSignal;
  standIn: StandIn | undefined;
  placed(command: Command): Command;
}

/** Takes one trial's readings, and watches its folder. */
export class TrialObserver {
  readonly isIgnored: IsIgnored;
  /** A tool, a resource or a command is being asked for the state. */
  isAsking = false;
  private watch: FolderWatch | undefined;

  constructor(
    private readonly trial: Observed,
    private readonly observe: Observe | undefined,
  ) {
    this.isIgnored = ignoreMatcher(observe?.ignore);
  }

  /** `mayAskAhead`: the trial may make several calls, so its first reading asks about them all. */
  async read(mayAskAhead: boolean): Promise<Pick<Observation, "by" | "parts" | "invariant">> {
    const { observe, trial } = this;
    const invariant = trial.history.scenario?.expect.invariant;
    const parts: Source[] = [];
    let result: Observation["invariant"];
    for (const call of isPerCall(observe) ? this.callsToAskAbout(mayAskAhead) : [undefined]) {
      const host = this.hostWith(trial.caller.lookup(call && { token: call.text, n: call.n }));
      const reading = observe && (await this.readOnce(observe, host));
      parts.push(...(reading?.sources ?? []).map((source) => (call ? { ...source, n: call.n } : source)));
      // A reader that fails gives no state for an expression to be true of.
      const isUnread = typeof invariant === "string" && reading?.sources.some(({ failed }) => failed);
      if (invariant && !isUnread && result?.holds !== false) result = await evaluateInvariant(invariant, reading, host);
    }
    return { by: observe?.files ? "files" : "query", parts, invariant: result };
  }

  /** An observer whose API answers from a file or a route sees no write, so what the stand-in applied is added. */
  private async readOnce(observe: Observe, host: ObserverHost): Promise<Reading> {
    const { standIn } = this.trial;
    const written = (): JsonObject => standIn?.api.store.state() ?? {};
    if (observe.upstream)
      return readUpstream(written(), observe.files ? await readOnce(observe, host, this.isIgnored) : undefined);
    this.isAsking = !observe.files;
    try {
      const reading = await readOnce(observe, host, this.isIgnored);
      return standIn?.answersObserverAlike ? { ...readUpstream(written(), reading), asJson: reading.asJson } : reading;
    } finally {
      this.isAsking = false;
    }
  }

  /** The first look only notes how the files are. */
  changedFiles(): FileChange[] {
    const { history } = this.trial;
    if (this.watch) return this.watch.changes(callsOf(history));
    this.watch = new FolderWatch(history.dir, this.isIgnored);
    return [];
  }

  /** Before any call, a per-call observer is asked what absence looks like: once, unless each call has its own record. */
  private callsToAskAbout(mayAskAhead: boolean): Array<Pick<Call, "text" | "n">> {
    const sent = callsOf(this.trial.history).filter(({ attempts }) => attempts.length > 0);
    if (sent.length > 0) return sent;
    const byNumber = placeholdersIn(this.observe).some(({ name }) => /^(n$|setup\.n\.)/.test(name));
    const length = byNumber && mayAskAhead ? WIDTH : 1;
    return Array.from({ length }, (_, index) => ({ text: this.trial.caller.token("call", index + 1), n: index + 1 }));
  }

  private hostWith(lookup: Lookup): ObserverHost {
    const { trial } = this;
    const { context } = trial;
    return {
      dir: trial.history.dir,
      fill: (text) => fillText(text, lookup),
      argumentsOf: (call) => trial.caller.fill(trial.session, call, lookup),
      ask: (method, params) => new FollowedRequest(trial.session, method, params).answer,
      async run(words) {
        const [command = "", ...args] = words.map((word) => fillText(word, lookup));
        const env = context.command(lookup)?.env ?? safeEnvironment(context.place.environment);
        const bounds = { timeoutMs: context.plan.limits.startMs, maxOutputBytes: MAX_FRAME_BYTES };
        const { scratch, signal } = trial;
        const result = await runCommand(trial.placed({ command, args, cwd: context.place.root, env }), {
          ...bounds,
          scratch,
          signal,
        });
        signal.throwIfAborted();
        return result;
      },
    };
  }
}
