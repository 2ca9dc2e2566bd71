import { asWritten, type JsonObject } from "../engine/base/json.js";
import { escapeTypedWord } from "../engine/jobs/command/typed-word.js";
import { investigate } from "./investigate.js";
import type { Result } from "./result-shape.js";
import type { Context, Reply } from "./tool.js";

export interface RepeatInput {
  /** The command, as the user's shell passed it on. */
  words: readonly string[];
  /** A captured command, in place of `words`. */
  from?: string;
  /** Whether the words are a shell's script. */
  shell: boolean;
  /** The other fields of a plan's `command`. */
  fields: JsonObject;
}

export function repeat({ words, from, shell, fields }: RepeatInput, context: Context): Promise<Reply<Result>> {
  if (from !== undefined) return investigate({ from, command: asWritten(fields) }, context);
  const escaped = words.map((word) => escapeTypedWord(word, context.workspace.environment));
  return investigate({ command: { ...(shell ? { shell: escaped.join(" ") } : { run: escaped }), ...fields } }, context);
}
