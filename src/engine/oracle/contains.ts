import type { Observation } from "../model/history.js";

/** Whether a text holds `expected`, as it is or inside a JSON string. */
export function textHolds(text: string, expected: string): boolean {
  return text.includes(expected) || text.includes(JSON.stringify(expected).slice(1, -1));
}

export function stateHolds(state: Observation, expected: string): boolean {
  return state.parts
    .filter(({ failed, role }) => !failed && role !== "temporary")
    .some(({ name, text }) => textHolds(text, expected) || (state.by === "files" && name.includes(expected)));
}
