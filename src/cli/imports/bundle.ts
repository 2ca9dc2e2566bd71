import type { Reply } from "../../tools/tool.js";
import type { Invocation } from "../invocation.js";

export async function importBundle(path: string, _invocation: Invocation<{ name?: string }>): Promise<Reply> {
  throw new Error(path);
}
