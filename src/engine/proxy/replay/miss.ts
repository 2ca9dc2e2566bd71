import { canonical, type JsonObject, objectOf, stringOf } from "../../base/json.js";
import { clip, named, visible } from "../../base/quote.js";
import type { Call, Recording } from "../../model/recording.js";
import { errorFor, questionOf, toolOf } from "../../protocol/messages.js";
import { Redactor } from "../../secrets/redactor.js";
import { redactEvent } from "../record/redact-event.js";
import { fits, type Strategy, sameQuestion } from "./strategies.js";

const SHOWN = 400;

export interface Miss {
  method: string;
  params: JsonObject;
  message: string;
}

function describeRequest(request: JsonObject): string {
  const tool = toolOf(request);
  const question = questionOf(request);
  const subject = tool === undefined ? named(request.method) : `tools/call ${named(tool)}`;
  return `${subject} ${visible(clip(canonical(tool === undefined ? question : question.arguments), SHOWN))}`;
}

function likeness(call: Call, request: JsonObject): number {
  const fieldsOf = (message: JsonObject): JsonObject =>
    toolOf(message) === undefined ? questionOf(message) : objectOf(questionOf(message).arguments);
  const recorded = fieldsOf(call.request.message);
  const shared = Object.entries(fieldsOf(request)).map(([key, value]): number =>
    fits(recorded[key], value) ? 3 : key in recorded ? 1 : 0,
  );
  return (
    (call.method === request.method ? 1e6 : 0) +
    (call.tool === toolOf(request) ? 1e3 : 0) +
    shared.reduce((sum, one) => sum + one, 0)
  );
}

/** The error for a request that the recording cannot answer, with the recorded call that comes nearest. */
export function missOf(
  recording: Recording,
  strategy: Strategy,
  request: JsonObject,
): { reply: JsonObject; miss: Miss } {
  const ranked = recording.calls
    .filter(({ method }) => method !== "initialize")
    .map((call) => ({ call, score: likeness(call, request) }));
  const nearest = ranked.sort((a, b) => b.score - a.score)[0]?.call;
  const sameMethod = nearest?.method === request.method;
  const { message: asked } = redactEvent({ kind: "sent", message: request }, new Redactor()) as { message: JsonObject };
  const same = nearest && sameMethod && sameQuestion(nearest.request.message, request);
  const why = !same
    ? ""
    : !nearest.reply
      ? " It was never answered."
      : strategy.repeats
        ? " Its _meta differs."
        : " It has been used.";
  const hint = nearest
    ? `The nearest recorded call is ${describeRequest(nearest.request.message)}.${why}`
    : "It has no calls.";
  const message = `No recorded answer in ${visible(recording.id)} matches ${describeRequest(asked)} (match: ${strategy.name}). ${hint}`;
  const data = nearest && {
    nearest: { n: nearest.n, method: nearest.method, params: questionOf(nearest.request.message) },
  };
  return {
    reply: errorFor(request, sameMethod ? -32602 : -32601, message, data),
    miss: { method: stringOf(request.method), params: questionOf(asked), message },
  };
}
