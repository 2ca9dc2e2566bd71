// What says that a call writes, and that a repeat of its request does not.
import { objectOf } from "../../base/json.js";
import type { Request } from "../../oracle/upstream/requests.js";
import { idempotencyKeyOf, requestOf } from "../../upstream/request.js";
import type { Evidence } from "../evidence.js";

export function promiseOfWrite([first]: readonly Request[], { history, baseline }: Evidence): string | undefined {
  const annotations = objectOf(baseline.tool?.annotations);
  if (annotations.readOnlyHint === false) return "The tool's promise: readOnlyHint is false, so the call writes.";
  const hinted = ["destructiveHint", "idempotentHint"].find((name) => annotations[name] !== undefined);
  if (hinted && annotations.readOnlyHint !== true) return `The tool's promise: it has ${hinted}, so the call writes.`;
  const { expect = {}, observe } = history.scenario ?? {};
  const field = (["retrySafe", "stateContains", "model", "durable"] as const).find((name) => expect[name]);
  if (field) return `The plan: expect.${field}.`;
  if (first?.effectIsPlanned) return "The plan: a route says that the request writes.";
  const isObserved = baseline.visible && Object.keys(observe ?? {}).some((key) => key !== "ignore");
  return isObserved ? "The plan: its observer shows that the call writes." : undefined;
}

export function hasSameKey(...requests: [Request, Request]): boolean {
  const [one, other] = requests.map((request) => idempotencyKeyOf(requestOf(request)));
  return one !== undefined && one === other;
}
