// The state as the writes that the stand-in applied.
import { type JsonObject, objectOf, stringifyJson } from "../base/json.js";
import { API_SOURCE } from "../model/upstream.js";
import type { Reading } from "./observer.js";

/** `beside`: what else was read. To an invariant the writes are then one more file, named as their source is. */
export function readUpstream(written: JsonObject, beside: Reading | undefined): Reading {
  return {
    sources: [...(beside?.sources ?? []), { name: API_SOURCE, role: "data", text: stringifyJson(written) }],
    asJson: (expression) => (beside ? { ...objectOf(beside.asJson(expression)), [API_SOURCE]: written } : written),
  };
}
