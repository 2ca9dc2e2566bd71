import { resolve } from "node:path";
import { choices } from "../../base/choices.js";
import { readDocument } from "../../base/document.js";
import { isObject, type JsonObject, objectOf, parseJson, stringOf } from "../../base/json.js";
import { count, quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import type { Call, Recording } from "../../model/recording.js";
import { errorFor, resultFor, toolOf } from "../../protocol/messages.js";
import { toolsSeen } from "../../protocol/recorded-calls.js";

/** Answers that stand in for recorded ones, by a tool call's number, a tool's name or a method. */
export class Overrides {
  private readonly answers = new Map<string, JsonObject>();

  /** Each of `given` is `WHICH=FILE`, or `WHICH={…}` with the JSON itself. */
  constructor(
    given: readonly string[],
    private readonly flag: string,
    private readonly recording: Recording,
    root: string,
  ) {
    for (const one of given) {
      const [, which, source] = /^([^=]+)=(.+)$/s.exec(one) ?? [];
      if (!which || !source)
        throw new UserError(
          `${flag} ${quote(one, 60)} needs a call's number or a tool's name, "=", and a file: ${flag} 2=result.json`,
        );
      refuseUnknown(which, flag, recording);
      const inline = source.startsWith("{");
      const answer = inline ? parseJson(source) : readDocument(resolve(root, source), source);
      this.set(which, answer ?? null, inline ? `${flag} ${which}` : source);
    }
  }

  /** `undefined` takes one back. `what` is how a refusal calls the answer. */
  set(which: string, answer: unknown, what: string): void {
    refuseUnknown(which, this.flag, this.recording);
    const { error } = objectOf(answer);
    const isSound =
      error === undefined || (Number.isInteger(objectOf(error).code) && typeof objectOf(error).message === "string");
    if (answer === undefined) this.answers.delete(which);
    else if (isObject(answer) && isSound) this.answers.set(which, answer);
    else {
      throw new UserError(
        `${what} must hold a result, such as {"content": [{"type": "text", "text": "…"}]}, or {"error": {"code": -32603, "message": "…"}}.`,
      );
    }
  }

  replyTo(request: JsonObject, call: Call | undefined): JsonObject | undefined {
    const answer = [call?.n, toolOf(request), request.method]
      .map((key) => key !== undefined && this.answers.get(String(key)))
      .find(isObject);
    if (!answer) return undefined;
    const { code, message, data } = objectOf(answer.error);
    return answer.error
      ? errorFor(request, Number(code), stringOf(message), data as JsonObject | undefined)
      : resultFor(request, isObject(answer.result) ? answer.result : answer);
  }
}

/** An override that can never apply is a mistake, and would let a test pass for the wrong reason. */
function refuseUnknown(which: string, flag: string, { id, calls }: Recording): void {
  const called = calls.flatMap(({ tool }) => tool ?? []);
  if (/^\d+$/.test(which)) {
    if (Number(which) >= 1 && Number(which) <= called.length) return;
    throw new UserError(
      `${flag} ${which}: ${id} has ${count(called.length, "tool call")}, numbered from 1. shakedown inspect shows them.`,
    );
  }
  const tools = [...new Set([...called, ...(toolsSeen(calls) ?? []).map(({ name }) => name)])];
  if (tools.includes(which) || which.includes("/") || calls.some(({ method }) => method === which)) return;
  throw new UserError(`${flag}: ${id} has no tool ${quote(which, 60)}. ${choices(which, tools)}`);
}
