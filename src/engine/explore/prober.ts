// Carries out recipes in one trial, and says what came of each.

import { type JsonObject, mapStrings, objectOf } from "../base/json.js";
import { messageOf } from "../base/user-error.js";
import { Inconclusive } from "../model/event.js";
import { eventsOf, type FileChange, replyText, succeeded } from "../model/history.js";
import type { ToolCall } from "../model/plan.js";
import type { Route } from "../model/upstream.js";
import { eachSource } from "../observers/files.js";
import { FolderWatch } from "../observers/folder-watch.js";
import { replyLooksLikeError } from "../oracle/upstream/reply-shape.js";
import type { Request } from "../oracle/upstream/requests.js";
import { escapePlaceholders, type Lookup } from "../plan/placeholders.js";
import { valueInReply } from "../trial/reply-path.js";
import type { Trial } from "../trial/trial.js";
import { type Budget, OutOfBudget } from "./budget.js";
import { callOf, filesOf, type Recipe, routesOf, type Setting, setupCallsOf, setupOf } from "./recipe.js";

/** A tool that takes longer than this for a guess is not explored further. */
const GUESS_MS = 8000;

export interface Reply {
  ok: boolean;
  text: string;
  result: JsonObject;
  /** The target hung or ended. */
  isSilent?: boolean;
}

export interface Outcome extends Reply {
  token: string;
  /** Those whose `calls` is not empty hold the token. */
  files: FileChange[];
  requests: Request[];
}

/** A scenario whose setup has been done. */
export interface Scene {
  /** A token for the next call, which an observer can be asked about before it. */
  newToken(): string;
  ask(recipe: Recipe, token: string): Promise<Reply>;
  call(token: string): Promise<Outcome>;
}

export class Prober {
  private tokens = 0;

  /** `routes` is the list that the trial's stand-in answers from. It is changed for each recipe. */
  constructor(
    readonly trial: Trial,
    private readonly budget: Budget,
    private readonly routes: Route[],
    private readonly planned: readonly Route[],
    /** How long a call is given for a late write. */
    private readonly patienceMs: number = 0,
  ) {}

  /** The outcome of its first call, or of the setup call that failed. */
  async run(recipe: Recipe): Promise<Outcome> {
    const scene = await this.prepare(recipe);
    return "ok" in scene ? { ...scene, token: "", files: [], requests: [] } : scene.call(scene.newToken());
  }

  filesHold(token: string): boolean {
    return [...eachSource(this.trial.dir, this.trial.dir, () => false)].some(
      ({ name, text }) => name.includes(token) || text.includes(token),
    );
  }

  async prepare(recipe: Recipe): Promise<Scene | Reply> {
    const { trial } = this;
    const setting: Setting = { setup: setupOf(recipe), subject: recipe };
    const done: Array<{ token: string; result: JsonObject }> = [];
    const newToken = (): string => trial.caller.token("setup", ++this.tokens);
    let n = 1;
    const lookupWith =
      (token: string): Lookup =>
      (found) => {
        const [, index, field, path = ""] = /^setup\.(\d+)\.(token|result)(.*)$/.exec(found.name) ?? [];
        const step = done[Number(index)];
        if (!step) return trial.caller.lookup({ token, n })(found);
        return field === "token" ? step.token : (valueInReply(step.result, path) ?? "");
      };
    this.routes.splice(0, this.routes.length, ...this.planned, ...routesOf(recipe));
    try {
      trial.writeFiles(filesOf(recipe));
    } catch (error) {
      return { ok: false, text: messageOf(error), result: {} };
    }
    for (const step of setupCallsOf(setting)) {
      const token = newToken();
      const reply = await this.send(step, lookupWith(token));
      if (!reply.ok) return { ...reply, text: `${step.tool}, which it needs first, failed: ${reply.text}` };
      done.push({ token, result: reply.result });
    }
    return {
      newToken,
      ask: (reader, token) => this.send(callOf(reader, setting), lookupWith(token)),
      call: async (token) => {
        const [watch, from] = [new FolderWatch(trial.dir, () => false), trial.historyWriter.seq];
        const reply = await this.send(callOf(recipe, setting), lookupWith(token));
        n++;
        if (reply.ok && this.patienceMs > 0) await trial.pause(this.patienceMs);
        const files = watch.changes([{ token, n: 1 }]);
        return {
          ...reply,
          token,
          files,
          requests: eventsOf(trial.history, "upstream").filter(({ seq }) => seq > from),
        };
      },
    };
  }

  private async send(template: ToolCall, lookup: Lookup): Promise<Reply> {
    const { trial, budget } = this;
    if (budget.calls-- <= 0 || performance.now() > budget.until) throw new OutOfBudget();
    if (trial.session.peer.isClosed || trial.session.over) await trial.start();
    const { caller, session, context } = trial;
    try {
      const given = mapStrings(caller.fill(session, template, lookup), escapePlaceholders);
      const call = caller.prepare(session, "call", { tool: template.tool, arguments: given });
      const pending = trial.send(call, {
        optional: true,
        timeoutMs: Math.min(GUESS_MS, context.plan.limits.timeoutMs),
      });
      const answer = await pending.answer;
      trial.signal.throwIfAborted();
      if (answer.kind === "none") {
        await session.destroy();
        const text = answer.why === "timeout" ? "It gave no answer in time." : "The server ended before it answered.";
        return { ok: false, text, result: {}, isSilent: true };
      }
      const text = replyText(pending.attempt);
      return {
        ok: succeeded(pending.attempt) && !readsAsRefusal(text),
        text,
        result: objectOf(answer.kind === "result" && answer.result),
      };
    } catch (error) {
      if (!(error instanceof Inconclusive) || trial.signal.aborted) throw error;
      return { ok: false, text: error.message, result: {} };
    }
  }
}

/** Many tools say no in an ordinary result. This only makes the search go on: no verdict rests on it. */
const readsAsRefusal = (text: string): boolean =>
  replyLooksLikeError(text.slice(0, 300)) ||
  /^\W*(invalid|unknown|unable|cannot|could not|❌)|"(success|ok)"\s*:\s*false/i.test(text.slice(0, 200));
