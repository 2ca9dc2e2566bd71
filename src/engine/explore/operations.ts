// A tool that does one of several things, by an argument such as `action`, is explored as a tool for each.
import { arrayOf, objectOf } from "../base/json.js";
import { hint, type ToolInfo } from "../model/mcp.js";
import { verbOf } from "../plan/draft/names.js";
import { type Slot, slotsOf } from "./slots.js";

/** For each operation, the name of its tool. */
const TOOL_NAMES = new WeakMap<ToolInfo, string>();

/** The name that the server knows it by. */
export const toolNameOf = (operation: ToolInfo): string => TOOL_NAMES.get(operation) ?? operation.name;

export const namesOperation = (name: string): boolean => /^(action|operation|op|command|cmd)$/i.test(name);

function choosesOperation({ path, name, rules, within }: Slot): boolean {
  const values = arrayOf(rules.enum);
  if (path.length > 1 || values.length < 2 || !values.every((value) => typeof value === "string")) return false;
  const verbs = new Set(values.flatMap((value) => verbOf(String(value)) ?? []));
  return namesOperation(name) || (within.length === 0 && verbs.size > 1);
}

export function operationsOf(tool: ToolInfo): ToolInfo[] {
  const slot = hint(tool, "readOnlyHint") || verbOf(tool.name) ? undefined : slotsOf(tool).find(choosesOperation);
  const schema = objectOf(tool.inputSchema);
  if (!slot || !schema.properties) return [tool];
  const required = [...new Set([...arrayOf(schema.required), slot.name])];
  return arrayOf(slot.rules.enum).map((value) => {
    const properties = { ...objectOf(schema.properties), [slot.name]: { type: "string", const: value } };
    // Its annotations are of the most that any operation does.
    const { annotations: _, ...rest } = tool;
    const operation = { ...rest, name: `${tool.name} ${value}`, inputSchema: { ...schema, required, properties } };
    TOOL_NAMES.set(operation, tool.name);
    return operation;
  });
}
