import { choices } from "../base/choices.js";
import { type JsonObject, objectOf } from "../base/json.js";
import { named } from "../base/quote.js";
import { Inconclusive } from "../model/event.js";
import type { Attempt, Call } from "../model/history.js";
import { isSpeltAs, type RequestId, type ToolInfo } from "../model/mcp.js";
import type { ToolCall } from "../model/plan.js";
import { fillArguments, fillText, type Lookup } from "../plan/placeholders.js";
import { FollowedRequest, type FollowOptions } from "../protocol/followed-request.js";
import type { Answer, Request } from "../protocol/peer.js";
import type { Session } from "../protocol/session.js";
import { outcomeIn } from "../protocol/tasks.js";
import type { HistoryWriter } from "./history-writer.js";
import { valueInReply } from "./reply-path.js";
import type { RunContext } from "./run-context.js";

/** A call in flight. */
export interface PendingCall {
  call: Call;
  attempt: Attempt;
  /** Of the latest request: giving input, or following a task, takes new ones. */
  readonly id: RequestId;
  sent: Promise<void>;
  answer: Promise<Answer>;
  abandon(): void;
  cancelTask(): boolean;
}

export interface CallOptions {
  /** Turns the token into the text that stands for `{{token}}`. */
  decorate?(token: string): string;
}

/** Makes one trial's calls: fills in their placeholders, sends them, and keeps them in the history. */
export class Caller {
  readonly token: ReturnType<RunContext["tokens"]["forTrial"]>;
  /** Unredacted, for later calls to quote. Where each session makes the setup calls, those of the one in use. */
  setupResults: JsonObject[] = [];
  private readonly rawArguments = new WeakMap<Call, JsonObject>();
  private made = 0;

  constructor(
    private readonly context: RunContext,
    private readonly historyWriter: HistoryWriter,
    private readonly slots: () => Record<string, unknown>,
  ) {
    this.token = context.tokens.forTrial();
  }

  lookup(own: { token?: string; n?: number } = {}): Lookup {
    return (placeholder) => {
      if (placeholder.kind === "variable") return this.context.variables.value(placeholder);
      const [, which, field, path = ""] = /^setup\.(\d+|n)\.(token|result)(.*)$/.exec(placeholder.name) ?? [];
      if (which === undefined) return { ...this.slots(), ...own }[placeholder.name as "token"];
      const index = which === "n" ? ((own.n ?? 1) - 1) % this.setupResults.length : Number(which);
      if (field === "token") return this.token("setup", index);
      const value = valueInReply(this.setupResults[index] ?? {}, path);
      if (value !== undefined) return value;
      throw new Inconclusive(
        `{{${placeholder.name}}} is not in that setup call's reply. Inspect this trial's frames for the path, or put records with known ids into the scenario's files.`,
      );
    };
  }

  /** The arguments of a call to one of the session's tools. */
  fill(session: Session, { tool, arguments: given }: ToolCall, lookup: Lookup): JsonObject {
    return objectOf(fillArguments(given ?? {}, findTool(session, tool).inputSchema, lookup));
  }

  prepare(session: Session, role: "setup" | "call", template: ToolCall, { decorate }: CallOptions = {}): Call {
    const n = role === "setup" ? this.setupResults.length : ++this.made;
    const token = this.token(role, n);
    const text = decorate?.(token) ?? token;
    const lookup = this.lookup({ token: text, n });
    const { redactor } = this.context;
    const expect = role === "call" ? this.historyWriter.history.scenario?.expect : undefined;
    const filled = (expected?: string): string | undefined => expected && redactor.text(fillText(expected, lookup));
    const error = filled(typeof expect?.fails === "string" ? expect.fails : undefined);
    const expected = {
      reply: filled(expect?.replyContains),
      state: filled(expect?.stateContains),
      lacks: filled(expect?.stateLacks),
      error,
    };
    const raw = this.fill(session, template, lookup);
    const call: Call = {
      role,
      n,
      token,
      text,
      tool: findTool(session, template.tool).name,
      arguments: redactor.value(raw),
      expected,
      attempts: [],
    };
    this.rawArguments.set(call, raw);
    this.historyWriter.history.calls.push(call);
    return call;
  }

  /** Changes a call's arguments before it is sent. */
  mutateArguments(call: Call, mutation: Call["mutation"], change: (given: JsonObject) => JsonObject): void {
    call.mutation = mutation;
    this.rawArguments.set(call, change(this.rawArguments.get(call) ?? {}));
  }

  send(session: Session, index: number, call: Call, options: FollowOptions = {}): PendingCall {
    const params = { name: call.tool, arguments: this.rawArguments.get(call) };
    const attempt: Attempt = { session: index, id: 0, seq: 0 };
    const onRequest = ({ id, seq, method, params: sent }: Request): void => {
      Object.assign(attempt, { id, seq: attempt.seq || seq, reply: undefined });
      this.historyWriter.expect(attempt, (result) => outcomeIn(method, sent, result));
    };
    const request = new FollowedRequest(session, "tools/call", params, { ...options, onRequest });
    call.attempts.push(attempt);
    const answer = request.answer.then((final) => {
      // A refusal by the transport, such as HTTP 413, is no frame.
      if (final.kind === "error") attempt.reply ??= { seq: this.historyWriter.seq, error: final.error };
      // Nor is a task's question that we cannot answer.
      if (final.kind === "result")
        attempt.reply ??= { seq: this.historyWriter.seq, result: this.context.redactor.value(final.result) };
      if (final.kind === "result" && call.role === "setup" && attempt === call.attempts[0])
        this.setupResults.push(final.result);
      return final;
    });
    return {
      call,
      attempt,
      get id() {
        return request.id;
      },
      sent: request.sent,
      answer,
      abandon: () => {
        attempt.cancelled = true;
        request.abandon();
      },
      cancelTask: () => {
        attempt.cancelled = true;
        return request.cancelTask();
      },
    };
  }
}

function findTool(session: Session, name: string): ToolInfo {
  const { tools } = session.peer;
  // A call that a host's hook told of has the name as the model saw it.
  const alike = tools.filter((candidate) => isSpeltAs(candidate.name, name));
  const tool = tools.find((candidate) => candidate.name === name) ?? (alike.length === 1 ? alike[0] : undefined);
  if (tool) return tool;
  const names = tools.map((candidate) => candidate.name);
  throw new Inconclusive(
    `The target has no tool ${named(name)}. ${choices(name, names)} Correct the plan and run it again.`,
  );
}
