// Tasks: a call that is answered with a handle, and whose result is fetched later. 2025-11-25 has them in its core, and
// the modern era in an extension.
import { isObject, type JsonObject, objectOf, stringOf } from "../base/json.js";
import type { Exchange } from "../model/history.js";
import { LATEST_LEGACY, META, type ServerInfo } from "../model/mcp.js";

export const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";

/** What a request has come to. */
export type Outcome = { result: JsonObject } | { error: JsonObject };

const isModernCall = (params: JsonObject): boolean => META.version in objectOf(params._meta);

export function declaresTasks(params: JsonObject): boolean {
  return TASKS_EXTENSION in objectOf(objectOf(objectOf(params._meta)[META.capabilities]).extensions);
}

/** Whether a tool can be called only as a task. Where that is optional, most hosts call it plainly, and so do we. */
export function needsTask(server: ServerInfo | undefined, name: unknown): boolean {
  const offered = objectOf(objectOf(objectOf(server?.capabilities.tasks).requests).tools).call;
  if (server?.protocol !== LATEST_LEGACY || !offered) return false;
  return objectOf(server.tools.find((tool) => tool.name === name)?.execution).taskSupport === "required";
}

/** The task that a call's result hands out in place of an outcome, if it does. */
export function taskIn(params: JsonObject, result: JsonObject): JsonObject | undefined {
  if (isModernCall(params)) return result.resultType === "task" && declaresTasks(params) ? result : undefined;
  return params.task !== undefined && isObject(result.task) ? result.task : undefined;
}

export function isOver({ status }: JsonObject): boolean {
  return status !== "working" && status !== "input_required";
}

/** The call's outcome that a result holds; `undefined` where it only tells of a task. */
export function outcomeIn(method: string, params: JsonObject, result: JsonObject): Outcome | undefined {
  if (method !== "tasks/get") return method === "tools/call" && taskIn(params, result) ? undefined : { result };
  // Only the modern era has the outcome in the task itself.
  if (!isModernCall(params) || !isOver(result)) return undefined;
  if (result.status === "completed") return { result: objectOf(result.result) };
  return {
    error: isObject(result.error) ? result.error : { message: `The task ended as ${stringOf(result.status)}.` },
  };
}

/** The tool calls among exchanges. One that became a task has, as its response, the outcome that was fetched for it. */
export function toolExchanges(exchanges: readonly Exchange[]): Exchange[] {
  const outcomes = new Map<string, Exchange["responses"]>();
  for (const { request, method, params, responses } of exchanges) {
    const [response] = responses;
    const key = `${request.session}:${params.taskId}`;
    if (method === "tasks/result") outcomes.set(key, responses);
    const outcome = method === "tasks/get" && response && outcomeIn(method, params, objectOf(response.message.result));
    if (outcome && isObject(response.message.result)) outcomes.set(key, [{ ...response, message: outcome }]);
  }
  return exchanges
    .filter(({ method }) => method === "tools/call")
    .map((call) => {
      const task = taskIn(call.params, objectOf(call.responses[0]?.message.result));
      return task ? { ...call, responses: outcomes.get(`${call.request.session}:${task.taskId}`) ?? [] } : call;
    });
}
