import { delimiter } from "node:path";
import { asWritten, type JsonObject, objectOf } from "../../base/json.js";
import { UserError } from "../../base/user-error.js";
import { findProgram } from "../../process/find-program.js";
import type { Captured } from "./captured.js";
import { Literals } from "./literals.js";

/** Agents write for bash, and `shell` is the system's `sh`. These are what that lacks, or reads otherwise. */
const NEEDS_BASH =
  /\[\[|[<>]\(|&>|\|&|<<<|\$'|\w=\(|\{[^\s{}]*(,|\.\.)[^\s{}]*\}|\$\{[^}]*[/:^,[]|\b(source|pipefail|function|declare|shopt|pushd|time|echo -e|RANDOM|PIPESTATUS)\b/;

/** The command plan that a captured shell command stands for. The given fields of `command` prevail. */
export function commandFrom(
  { conversation, call }: Captured,
  given: JsonObject,
): { plan: JsonObject; notes: string[] } {
  const id = `${conversation.id}.${call.seq}`;
  const { input, cwd } = call.report();
  if (typeof input !== "string" || input === "") throw new UserError(`The host did not say which command ${id} was.`);
  const other = Object.keys(given).find(
    (field) => !["command", "version"].includes(field) && given[field] !== undefined,
  );
  if (other)
    throw new UserError(
      `${id} is a shell command, so "${other}" does not go with it. Use: shakedown repeat --from ${id}`,
    );
  const literals = new Literals();
  const script = literals.of(input);
  const usesBash = NEEDS_BASH.test(input) && findProgram("bash", (process.env.PATH ?? "").split(delimiter));
  const fields = objectOf(given.command);
  const isNamed = Object.keys(objectOf(fields.failure)).length > 0;
  const command = {
    ...(usesBash ? { run: ["bash", "-c", script] } : { shell: script }),
    cwd: cwd === "." ? undefined : literals.of(cwd),
    ...fields,
    failure: isNamed ? fields.failure : { exitCode: call.exitCode || undefined },
  };
  const variables = [...literals.variables];
  return {
    plan: asWritten({ ...given, command }),
    notes: [
      `Made from ${id}, captured as ${call.outcome}. It runs on the project as that is now, with Shakedown's environment and not the agent's.`,
      ...(variables.length > 0
        ? [`The conversation holds no secrets. Set ${variables.join(", ")} before the run.`]
        : []),
    ],
  };
}
