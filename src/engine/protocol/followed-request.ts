import { pathToFileURL } from "node:url";
import { canonical, type JsonObject, objectOf } from "../base/json.js";
import { isModern, META, type RequestId } from "../model/mcp.js";
import type { Answer, Request, RequestOptions } from "./peer.js";
import type { Session } from "./session.js";
import { isOver, needsTask, outcomeIn, TASKS_EXTENSION, taskIn } from "./tasks.js";

const MAX_INPUT_ROUNDS = 5;
const MISSING_CAPABILITY = -32021;
/** Between two looks at a task, where the target suggests no interval; and the least that it may suggest. */
const POLL_MS = 100;
const LEAST_POLL_MS = 10;

const ABANDONED: Answer = { kind: "none", why: "abandoned" };

export interface FollowOptions extends RequestOptions {
  /** What the target asks of the client is left unanswered. */
  ignoreInput?: boolean;
  /** Told of each request that may bring the outcome, the first included, before its reply can come. */
  onRequest?(request: Request): void;
}

/**
 * A request, and all that a client sends until it has the outcome: the same again with a capability that the target
 * misses, or with the input that it asks for; and the looks at a task.
 */
export class FollowedRequest {
  /** Resolves once the first request is on its way. */
  readonly sent: Promise<void>;
  /** Never rejects. */
  readonly answer: Promise<Answer>;
  private latest: Request;
  private readonly asTask: boolean;
  private taskId: unknown;
  private state: "wanted" | "abandoned" | "cancelled" | "over" = "wanted";

  constructor(
    private readonly session: Session,
    private readonly method: string,
    params: JsonObject,
    private readonly options: FollowOptions = {},
  ) {
    this.asTask = method === "tools/call" && needsTask(session.serverInfo, params.name);
    const asked = this.asTask ? { ...params, task: {} } : params;
    this.latest = session.peer.request(method, asked, options);
    options.onRequest?.(this.latest);
    this.sent = this.latest.sent;
    this.answer = this.follow(asked).finally(() => {
      this.state = "over";
    });
  }

  /** Of the latest request. */
  get id(): RequestId {
    return this.latest.id;
  }

  /** Stops waiting. */
  abandon(): void {
    this.state = "abandoned";
    this.latest.abandon();
  }

  /** Cancels its task, now or as soon as the handle has come. Returns false if it has no task to cancel. */
  cancelTask(): boolean {
    if (this.state !== "wanted" || (!this.asTask && this.taskId === undefined)) return false;
    this.state = "cancelled";
    if (this.taskId !== undefined) {
      this.latest.abandon();
      this.sendCancel();
    }
    return true;
  }

  private sendCancel(): void {
    this.session.peer.request("tasks/cancel", { taskId: this.taskId }, { optional: true });
  }

  private ask(method: string, params: JsonObject, options?: RequestOptions): Promise<Answer> {
    if (this.state !== "wanted") return Promise.resolve(ABANDONED);
    this.latest = this.session.peer.request(method, params, { ...this.options, ...options });
    this.options.onRequest?.(this.latest);
    return this.latest.answer;
  }

  private async follow(params: JsonObject): Promise<Answer> {
    let answer = await this.latest.answer;
    let extra: JsonObject | undefined = {};
    for (let round = 0; round < MAX_INPUT_ROUNDS; round++) {
      if (!this.declareMissing(answer)) extra = this.inputFor(answer);
      if (!extra) break;
      answer = await this.ask(this.method, { ...params, ...extra });
    }
    const task = answer.kind === "result" && this.method === "tools/call" && taskIn(this.latest.params, answer.result);
    return task ? this.followTask(task) : answer;
  }

  /**
   * Declares what a modern target says that it cannot do without, as far as we can offer it. Nothing is declared
   * sooner, because a target that is offered roots may use them in place of the folders in its plan.
   */
  private declareMissing(answer: Answer): boolean {
    const { peer } = this.session;
    if (answer.kind !== "error" || answer.error.code !== MISSING_CAPABILITY || !isModern(peer.protocol)) return false;
    const { roots, elicitation, extensions } = objectOf(objectOf(answer.error.data).requiredCapabilities);
    if (roots) peer.demanded.roots = {};
    if (elicitation) peer.demanded.elicitation = { form: {}, url: {} };
    if (TASKS_EXTENSION in objectOf(extensions)) peer.demanded.extensions = { [TASKS_EXTENSION]: {} };
    return canonical(peer.declared) !== canonical(objectOf(this.latest.params._meta)[META.capabilities]);
  }

  /** What to add to the request, if the answer asks for input that we can give. */
  private inputFor(answer: Answer): JsonObject | undefined {
    if (answer.kind !== "result" || answer.result.resultType !== "input_required") return undefined;
    const { inputRequests, requestState } = answer.result;
    const responses = this.responsesTo(objectOf(inputRequests));
    return (
      responses && {
        inputResponses: Object.keys(responses).length > 0 ? responses : undefined,
        requestState: requestState ?? undefined,
      }
    );
  }

  /** Elicitations are declined, and the trial's folder is the one root. Sampling has no way to say no. */
  private responsesTo(requests: JsonObject): JsonObject | undefined {
    const { root } = this.session.options;
    const ours = new Map<unknown, JsonObject>([
      ["elicitation/create", { action: "decline" }],
      ["roots/list", { roots: root ? [{ uri: pathToFileURL(root).href }] : [] }],
    ]);
    const responses = Object.entries(requests).map(([key, request]) => [key, ours.get(objectOf(request).method)]);
    return this.options.ignoreInput || responses.some(([, response]) => !response)
      ? undefined
      : Object.fromEntries(responses);
  }

  private async followTask(handle: JsonObject): Promise<Answer> {
    const { peer } = this.session;
    const { taskId } = handle;
    const creation = this.latest;
    const modern = isModern(peer.protocol);
    const answered = new Set<string>();
    this.taskId = taskId;
    if (this.state === "cancelled") this.sendCancel();
    for (let spentMs = 0; ; ) {
      const answer = await this.ask("tasks/get", { taskId });
      if (answer.kind !== "result") return answer;
      const task = answer.result;
      const outcome = outcomeIn("tasks/get", this.latest.params, task);
      if (outcome) return peer.answerOf(outcome);
      // In 2025-11-25 the target's questions come while this request is open.
      if (!modern && task.status !== "working")
        return this.ask("tasks/result", { taskId }, { working: !isOver(task) && !this.options.ignoreInput });
      const open = Object.entries(objectOf(task.inputRequests)).filter(([key]) => !answered.has(key));
      if (open.length > 0) {
        const inputResponses = this.responsesTo(Object.fromEntries(open));
        if (!inputResponses) return { kind: "result", result: { ...task, resultType: "input_required" } };
        for (const [key] of open) answered.add(key);
        peer.request("tasks/update", { taskId, inputResponses }, this.options);
      }
      const leftMs = peer.totalMs(this.options) - spentMs;
      if (leftMs <= 0) return peer.outlasted(creation, this.options);
      const suggested = Number(task.pollIntervalMs ?? task.pollInterval) || POLL_MS;
      const ms = Math.min(Math.max(suggested, LEAST_POLL_MS), leftMs);
      if (!(await peer.pause(ms))) return ABANDONED;
      spentMs += ms;
    }
  }
}
