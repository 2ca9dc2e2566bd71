import type { JsonObject } from "../base/json.js";
import type { Source } from "../model/history.js";
import type { ToolCall } from "../model/plan.js";
import type { CommandResult } from "../process/run-command.js";
import type { Answer } from "../protocol/peer.js";

/** What an observer may use of its trial. Placeholders are filled for the call that it asks about. */
export interface ObserverHost {
  dir: string;
  fill(text: string): string;
  argumentsOf(call: ToolCall): JsonObject;
  ask(method: string, params: JsonObject): Promise<Answer>;
  /** Runs a command in the project root, with the target's environment. */
  run(words: readonly string[]): Promise<CommandResult>;
}

export interface Reading {
  sources: Source[];
  /** The state as JSON, for an invariant with this text. */
  asJson(expression: string): unknown;
}
