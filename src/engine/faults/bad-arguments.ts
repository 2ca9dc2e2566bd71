import type { JsonObject } from "../base/json.js";
import { named } from "../base/quote.js";
import { SchemaNode } from "../base/schema-walk.js";
import type { ToolInfo } from "../model/mcp.js";
import { checkAlive } from "../trial/steps.js";
import { defineFault } from "./fault.js";

/** For each type, a value that no lenient parser could turn into it. */
const WRONG: Record<string, unknown> = {
  string: { not: "text" },
  number: "not a number",
  integer: "not a number",
  boolean: { not: "a flag" },
  array: 42,
  object: 42,
};

function requiredOf(tool: ToolInfo | undefined): Array<{ name: string; type: string }> {
  const schema = SchemaNode.of(tool?.inputSchema);
  return schema.required.flatMap((name) => {
    const { rules } = schema.property(name);
    // Schema generators list as required an argument that has a default, may be null, or may be anything.
    return "default" in rules || typeof rules.type !== "string" || !(rules.type in WRONG)
      ? []
      : { name, type: rules.type };
  });
}

export const badArguments = defineFault({
  name: "bad-arguments",
  summary: "A required argument is missing, and then has the wrong type.",
  byDefault: "if-isolated",
  requires: ["mutated-call-answered", "served-afterwards"],
  reusesProcess: () => true,
  sends: () => 2,
  skip: (_, { tool }) =>
    requiredOf(tool).length === 0 ? "The tool has no required argument of a fixed type." : undefined,
  async run(trial) {
    const [{ name, type } = { name: "", type: "" }] = requiredOf(trial.baseline.tool);
    const changes: Array<[string, (given: JsonObject) => JsonObject]> = [
      [`the required argument ${named(name)} is missing`, (given) => ({ ...given, [name]: undefined })],
      [`${named(name)} is not of the type ${type}`, (given) => ({ ...given, [name]: WRONG[type] })],
    ];
    for (const [how, change] of changes) {
      const call = trial.nextCall();
      trial.caller.mutateArguments(call, { kind: "invalid", detail: how }, change);
      const pending = trial.send(call);
      trial.fired(`A call was sent in which ${how}.`);
      await trial.answered(pending);
    }
    await checkAlive(trial);
    await trial.observe("after");
  },
});
